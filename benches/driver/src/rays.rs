//! The true hit of each ray, found in double precision by trying every body.

use bench_scenes::{Hit, Rigid, Shape};
use glam::{DQuat, DVec3, Vec3};

/// A hit is right within this many metres, and its normal within this many radians.
const TOLERANCE: [f64; 2] = [1e-3, 1e-2];

enum Solid {
    /// Behind every plane, each an outward normal and an offset.
    Faceted(Vec<(DVec3, f64)>),
    /// Within a radius of the y axis, as far as half a length each way.
    Round { radius: f64, half: f64 },
}

fn double(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).into()
}

impl Solid {
    /// With the radius of a ball around it.
    fn new(shape: &Shape) -> (Self, f64) {
        match *shape {
            Shape::Sphere(radius) => Self::new(&Shape::Capsule { radius, length: 0.0 }),
            Shape::Capsule { radius, length } => {
                let (radius, half) = (f64::from(radius), 0.5 * f64::from(length));
                (Self::Round { radius, half }, radius + half)
            }
            Shape::Cuboid(size) => {
                let corner =
                    |bits: usize| [0, 1, 2].map(|axis| ((bits >> axis & 1) as f32 - 0.5) * size[axis]);
                Self::new(&Shape::Hull((0..8).map(corner).collect()))
            }
            Shape::Mesh { .. } => unreachable!("rays are cast into the pit, whose shapes are convex"),
            Shape::Hull(ref points) => {
                let points = || points.iter().map(|&point| double(point));
                let triples =
                    points().flat_map(|a| points().flat_map(move |b| points().map(move |c| [a, b, c])));
                let planes = triples.filter_map(|[a, b, c]| Some(((b - a).cross(c - a).try_normalize()?, a)));
                let faces =
                    planes.filter(|&(normal, on)| points().all(|point| normal.dot(point - on) < 1e-9));
                let faces = faces.map(|(normal, on)| (normal, normal.dot(on))).collect();
                (Self::Faceted(faces), points().map(DVec3::length).fold(0.0, f64::max))
            }
        }
    }

    /// The distance to where a ray from outside enters, and the normal there.
    fn cast(&self, origin: DVec3, direction: DVec3) -> Option<(f64, DVec3)> {
        // The solid is behind the plane that the point is highest over, so a step onto that plane is safe.
        let highest = |point: DVec3| match *self {
            Self::Faceted(ref faces) => {
                let heights = faces.iter().map(|&(normal, offset)| (normal.dot(point) - offset, normal));
                heights.max_by(|a, b| a.0.total_cmp(&b.0))
            }
            Self::Round { radius, half } => {
                let outward = point - DVec3::Y * point.y.clamp(-half, half);
                Some((outward.length() - radius, outward.normalize()))
            }
        };
        let mut distance = 0.0;
        loop {
            match highest(origin + direction * distance)? {
                (height, normal) if height < 1e-10 => return Some((distance, normal)),
                (_, normal) if normal.dot(direction) >= 0.0 => return None,
                (height, normal) => distance -= height / normal.dot(direction),
            }
        }
    }
}

/// Each ray's point and normal.
pub fn true_hits(rigid: &Rigid, poses: &[[f32; 7]], rays: &[[[f32; 3]; 2]]) -> Vec<Option<[DVec3; 2]>> {
    let solids: Vec<(Solid, f64)> = rigid.shapes.iter().map(Solid::new).collect();
    let placed = rigid.bodies.iter().zip(poses).map(|(body, &[x, y, z, rotation @ ..])| {
        (&solids[body.shape], double([x, y, z]), DQuat::from_array(rotation.map(f64::from)).normalize())
    });
    let placed: Vec<_> = placed.collect();
    let cast = |ends: &[[f32; 3]; 2]| {
        let (origin, direction) = (double(ends[0]), (double(ends[1]) - double(ends[0])).normalize());
        let near = placed
            .iter()
            .filter(|((_, radius), at, _)| direction.cross(at - origin).length_squared() <= radius * radius);
        let hits = near.filter_map(|((solid, _), at, turn)| {
            let (distance, normal) =
                solid.cast(turn.inverse() * (origin - at), turn.inverse() * direction)?;
            Some((distance, *turn * normal))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(distance, normal)| [origin + direction * distance, normal])
    };
    rays.iter().map(cast).collect()
}

/// Part 0 is the point, and part 1 the normal.
pub fn is_right(hit: &Hit, truth: &Option<[DVec3; 2]>, part: usize) -> bool {
    truth.is_some_and(|truth| double(hit[part]).distance(truth[part]) <= TOLERANCE[part])
}

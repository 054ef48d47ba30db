//! Convex figures measured by brute force, from nothing but how far they reach in each direction.

use crate::samples::{self, between, direction, point};
use fastrand::Rng;
use ripplet_geometry::*;

/// A convex figure in the world: the triangles of its core, grown by a ball and by a disc.
#[derive(Clone, Debug)]
pub struct Brute {
    triangles: Vec<[Vec3; 3]>,
    radius: f32,
    /// Its axis times its radius.
    disc: Vec3,
}

impl Brute {
    /// Around every triangle that `corners` can make.
    pub fn around(corners: &[Vec3], radius: f32) -> Self {
        let (count, at) = (corners.len().max(3), |index: usize| corners[index.min(corners.len() - 1)]);
        let triples = (0..count).flat_map(|c| (0..c).flat_map(move |b| (0..b).map(move |a| [a, b, c])));
        Self { triangles: triples.map(|triple| triple.map(at)).collect(), radius, disc: Vec3::ZERO }
    }

    pub fn new(shape: &Shape, pose: &Pose) -> Self {
        let ends = |length: f32| [-0.5, 0.5].map(|y| pose.to_world(Vec3::Y * (y * length)));
        match shape.kind() {
            ShapeKind::Sphere { radius } => Self::around(&[pose.position], radius),
            ShapeKind::Capsule { radius, length } => Self::around(&ends(length), radius),
            ShapeKind::Cylinder { radius, length } => {
                Self { disc: pose.rotation.rotate(Vec3::Y) * radius, ..Self::around(&ends(length), 0.0) }
            }
            _ => Self { triangles: samples::triangles(shape, pose), radius: 0.0, disc: Vec3::ZERO },
        }
    }

    pub fn moved(&self, by: Vec3) -> Self {
        Self { triangles: self.triangles.iter().map(|t| t.map(|corner| corner + by)).collect(), ..*self }
    }

    pub fn reach(&self, axis: Vec3) -> f32 {
        let reaches = self.triangles.as_flattened().iter().map(|corner| corner.dot(axis));
        reaches.max_by(f32::total_cmp).unwrap() + self.radius + self.disc.cross(axis).length()
    }

    pub fn gap(&self, other: &Self, axis: Vec3) -> f32 {
        -other.reach(-axis) - self.reach(axis)
    }

    fn edges(&self) -> impl Iterator<Item = Vec3> {
        self.triangles.iter().flat_map(|&[a, b, c]| [b - a, c - b, a - c])
    }

    fn axes_to_corners<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Vec3> {
        self.triangles.iter().flat_map(|&corners @ [a, b, c]| {
            let offsets = other.triangles.as_flattened().iter().map(move |&at| {
                let weights = closest_on_triangle(at, corners);
                (at - a) * weights.x + (at - b) * weights.y + (at - c) * weights.z
            });
            offsets.chain([(b - a).cross(c - a), (b - a).normalize_or_zero().perpendicular(), self.disc])
        })
    }

    /// The signed distance: the widest gap along any axis that two features can give. With a cylinder
    /// it is the widest that a search from those finds, which is never too wide.
    pub fn separation(&self, other: &Self) -> f32 {
        let across = self.edges().flat_map(|own| other.edges().map(move |edge| own.cross(edge)));
        let axes = across.chain(self.axes_to_corners(other)).chain(other.axes_to_corners(self));
        let axes = axes.map(Vec3::normalize_or_zero).filter(|&axis| axis.length() > 0.5).chain([Vec3::X]);
        let gaps = axes.flat_map(|axis| [axis, -axis]).map(|axis| (self.gap(other, axis), axis));
        let mut best = gaps.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        if self.disc != Vec3::ZERO || other.disc != Vec3::ZERO {
            let (mut rng, mut stride) = (Rng::with_seed(0), 4.0);
            while stride > 1e-5 {
                let axis = (best.1 + point(&mut rng, stride)).normalize_or_zero();
                best = Some((self.gap(other, axis), axis)).filter(|next| next.0 > best.0).unwrap_or(best);
                stride *= 0.99;
            }
        }
        best.0
    }
}

pub struct Figure {
    pub primitive: Box<dyn Primitive>,
    pub placed: Placed<'static>,
    pub brute: Brute,
}

impl Figure {
    pub const KINDS: usize = 8;

    /// A primitive about `size` across. A `degenerate` one has lost one or more of its dimensions.
    pub fn random(rng: &mut Rng, kind: usize, size: f32, degenerate: bool) -> Self {
        fn of<P: Primitive + Into<Placed<'static>> + Copy + 'static>(primitive: P, brute: Brute) -> Figure {
            Figure { primitive: Box::new(primitive), placed: primitive.into(), brute }
        }
        let [a, mut b, mut c, mut d] = [(); 4].map(|()| point(rng, 0.5 * size));
        let (mut radius, mut sides) = (between(rng, 0.1, 0.4) * size, point(rng, size).abs());
        match degenerate.then(|| rng.u8(..4)) {
            Some(0) => (b, c, d, sides) = (a, a, a, Vec3::ZERO),
            Some(1) => (c, d, radius, sides) = (a, b, 0.0, Vec3::X * sides.x),
            Some(2) => (c, d, sides.y) = ((a + b) * 0.5, (a + b + c) / 3.0, 0.0),
            Some(_) => (d, radius, sides.z) = ((a + b + c) / 3.0, 0.0, 0.0),
            None => {}
        }
        let corners = |pose: Pose| -> [Vec3; 8] {
            let signs = |bits: usize| Vec3::from([0, 1, 2].map(|axis| (bits >> axis & 1) as f32 - 0.5));
            std::array::from_fn(|bits| pose.to_world(signs(bits).scale(sides)))
        };
        let cuboid = |pose: Pose| {
            let faces = [[0, 1, 2], [0, 1, 4], [0, 2, 4], [7, 6, 5], [7, 6, 3], [7, 5, 3]];
            let others = [[3, 1, 2], [5, 1, 4], [6, 2, 4], [4, 6, 5], [2, 6, 3], [1, 5, 3]];
            let triangles =
                faces.iter().chain(&others).map(|face| face.map(|at| corners(pose)[at])).collect();
            Brute { triangles, radius: 0.0, disc: Vec3::ZERO }
        };
        let pose =
            Pose { position: a, rotation: Quat::from_axis_angle(direction(rng), between(rng, 0.0, 6.0)) };
        match kind {
            0 => of(a, Brute::around(&[a], 0.0)),
            1 => of(Sphere { center: a, radius }, Brute::around(&[a], radius)),
            2 => of(Capsule { ends: [a, b], radius }, Brute::around(&[a, b], radius)),
            3 => {
                let axis = if a == b { Vec3::Y } else { (b - a).normalize_or_zero() };
                of(
                    Cylinder { ends: [a, b], radius },
                    Brute { disc: axis * radius, ..Brute::around(&[a, b], 0.0) },
                )
            }
            4 => of(Triangle([a, b, c]), Brute::around(&[a, b, c], 0.0)),
            5 => of(Tetrahedron([a, b, c, d]), Brute::around(&[a, b, c, d], 0.0)),
            6 => of(Obb { pose, size: sides }, cuboid(pose)),
            _ => of(Aabb::from_points(corners(Pose::at(a))), cuboid(Pose::at(a))),
        }
    }
}

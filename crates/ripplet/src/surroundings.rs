//! The bodies near a character or a wheel, and the planes that keep a capsule out of them.
//!
//! Each triangle or round solid is convex, so the plane through its nearest point parts it from the capsule. A move that crosses
//! none of those planes meets nothing. A triangle that lies behind a nearer plane adds nothing to that, so it is left out, and
//! with it go the bumps that the seams of a floor would give.

use crate::rigid::RigidBody;
use crate::{Aabb, Pose, Ray, Shape, Vec3};
use ripplet_compute::{Dispatcher, LANES, Lanes, Real, Simd, Wide, dispatch};
use ripplet_geometry::{Capsule, Placed, RayHit, ShapeKind, closest_on_segments, closest_on_triangle};
use smallvec::SmallVec;
use std::cell::RefCell;

/// A gap under this share of the radius is none.
pub(crate) const TOUCHING: f32 = 1e-3;

thread_local! {
    static OWN: RefCell<Surroundings> = RefCell::default();
}

/// A body nearby. Every place is about an origin that the caller has chosen, so that it keeps its digits.
pub(crate) struct Neighbour {
    pub body: u32,
    pub shape: Shape,
    pub pose: Pose,
    pub is_fixed: bool,
}

/// A plane that a capsule must stay in front of.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub neighbour: usize,
    /// Negative for an overlap.
    pub gap: f32,
    /// Towards the capsule.
    pub normal: Vec3,
    pub point: Vec3,
}

pub(crate) type Touches = SmallVec<[Touch; 8]>;

enum Piece {
    Triangle([Vec3; 3]),
    Plane { point: Vec3, normal: Vec3 },
    Round(Shape, Pose),
}

#[derive(Clone)]
struct Batch {
    corners: [Vec3<Lanes>; 3],
    /// The height of the highest.
    top: f32,
}

#[derive(Default)]
pub(crate) struct Surroundings {
    pub neighbours: Vec<Neighbour>,
    /// Each after its neighbour.
    pieces: Vec<(usize, Piece)>,
    /// The triangles among them, sixteen at a time, with their places in `pieces`.
    batches: Vec<Batch>,
    batched: Vec<usize>,
    found: Vec<(usize, Touch)>,
}

impl RigidBody {
    /// The pose of its shape about the centre of mass of `origin`.
    pub fn pose_about(&self, origin: &Self) -> Pose {
        self.pose_at(origin.offset_to(self), self.rotation)
    }
}

impl Surroundings {
    /// Lends this thread's buffers.
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        OWN.with_borrow_mut(|own| {
            let result = work(own);
            own.clear();
            result
        })
    }

    pub fn clear(&mut self) {
        self.neighbours.clear();
        self.pieces.clear();
        self.batches.clear();
        self.batched.clear();
    }

    /// Adds what a body has in `region`, and returns whether its box reaches that.
    pub fn add(&mut self, neighbour: Neighbour, region: &Aabb) -> bool {
        let is_near = neighbour.shape.aabb(&neighbour.pose).overlaps(region);
        if is_near {
            self.add_shape(&neighbour.shape, neighbour.pose, region);
            self.neighbours.push(neighbour);
        }
        is_near
    }

    /// Adds a body as a half-space.
    pub fn add_plane(&mut self, neighbour: Neighbour, point: Vec3, normal: Vec3) {
        self.pieces.push((self.neighbours.len(), Piece::Plane { point, normal }));
        self.neighbours.push(neighbour);
    }

    fn add_shape(&mut self, shape: &Shape, pose: Pose, region: &Aabb) {
        let owner = self.neighbours.len();
        match (shape.kind(), shape.is_solid()) {
            (ShapeKind::Plane { normal }, _) => {
                let normal = pose.rotation.rotate(normal);
                self.pieces.push((owner, Piece::Plane { point: normal * normal.dot(pose.position), normal }));
            }
            (ShapeKind::Sphere { .. } | ShapeKind::Capsule { .. } | ShapeKind::Cylinder { .. }, true) => {
                self.pieces.push((owner, Piece::Round(shape.clone(), pose)));
            }
            _ => {
                let Some(mesh) = shape.surface() else { return };
                mesh.bvh().query(&region.transformed(&Pose::IDENTITY.relative_to(&pose)), |triangle| {
                    let [a, b, c] = mesh.corners(triangle);
                    self.add_triangle([pose.to_world(a), pose.to_world(b), pose.to_world(c)]);
                });
            }
        }
    }

    fn add_triangle(&mut self, corners: [Vec3; 3]) {
        let (batch, lane) = (self.batched.len() / LANES, self.batched.len() % LANES);
        if lane == 0 {
            self.batches.push(Batch { corners: Default::default(), top: f32::MIN });
        }
        let batch = &mut self.batches[batch];
        for (lanes, corner) in batch.corners.iter_mut().zip(corners) {
            lanes.set_lane(lane, corner);
            batch.top = batch.top.at_least(corner.y);
        }
        self.batched.push(self.pieces.len());
        self.pieces.push((self.neighbours.len(), Piece::Triangle(corners)));
    }

    /// The planes within `reach` of an upright capsule, nearest first. They are true while its axis crosses no triangle.
    pub fn touches(&mut self, simd: Dispatcher, capsule: Capsule, reach: f32) -> Touches {
        let Self { neighbours, pieces, batches, batched, found } = self;
        let Capsule { ends, radius } = capsule;
        found.clear();
        let mut note = |piece: usize, distance: f32, normal: Vec3, point: Vec3| {
            let touch = Touch { neighbour: pieces[piece].0, gap: distance - radius, normal, point };
            found.extend((touch.gap <= reach).then_some((piece, touch)));
        };
        for (Batch { corners, top }, places) in batches.iter().zip(batched.chunks(LANES)) {
            // What is all under the lower end is nearest to that.
            let ends = if *top <= ends[0].y { [ends[0]; 2] } else { ends };
            let (distances, normals, points) = dispatch!(simd, simd => nearest(simd, ends, corners));
            for (lane, &piece) in
                places.iter().enumerate().filter(|&(lane, _)| distances[lane] <= radius + reach)
            {
                note(piece, distances[lane], normals.lane(lane), points.lane(lane));
            }
        }
        for (index, (_, piece)) in pieces.iter().enumerate() {
            match *piece {
                Piece::Triangle(_) => {}
                Piece::Plane { point, normal } => {
                    let end = ends[usize::from(normal.dot(ends[1] - ends[0]) < 0.0)];
                    let distance = normal.dot(end - point);
                    note(index, distance, normal, end - normal * distance);
                }
                Piece::Round(ref shape, pose) => {
                    if let Some(apart) = shape.at(pose).separation(capsule, reach) {
                        note(index, apart.distance + radius, apart.normal, apart.points[0]);
                    }
                }
            }
        }

        let mut touches = Touches::new();
        while let Some(nearest) = (0..found.len()).min_by(|&a, &b| found[a].1.gap.total_cmp(&found[b].1.gap))
        {
            let (piece, mut touch) = found.swap_remove(nearest);
            if let Piece::Triangle(corners) = pieces[piece].1 {
                touch.normal = face_normal_if_near(corners, touch.normal);
            }
            // What moves may be squeezed past, so it hides nothing else.
            let hides = |owner: usize| neighbours[touch.neighbour].is_fixed || owner == touch.neighbour;
            let is_behind =
                |corner: &Vec3| touch.normal.dot(*corner - touch.point) <= 0.25 * TOUCHING * radius;
            found.retain(|&(other, _)| {
                !matches!(&pieces[other], (owner, Piece::Triangle(corners)) if hides(*owner) && corners.iter().all(is_behind))
            });
            touches.push(touch);
        }
        touches
    }

    pub fn placed(&self, neighbour: usize) -> Placed<'_> {
        self.neighbours[neighbour].shape.at(self.neighbours[neighbour].pose)
    }

    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<RayHit> {
        let ray = Ray::segment(from, to);
        let hits = (0..self.neighbours.len()).filter_map(|neighbour| self.placed(neighbour).cast_ray(&ray));
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

/// The direction to the nearest point of a large triangle has more rounding in it than the triangle's own normal.
fn face_normal_if_near([a, b, c]: [Vec3; 3], normal: Vec3) -> Vec3 {
    let face = (b - a).cross(c - a).normalize_or_zero();
    match face != Vec3::ZERO && face.cross(normal).length_squared() < 1e-6 {
        true if face.dot(normal) < 0.0 => -face,
        true => face,
        false => normal,
    }
}

/// Each triangle's distance from a segment, the direction from it, and its nearest point.
#[inline(always)]
fn nearest<S: Simd>(
    simd: S,
    ends: [Vec3; 2],
    corners: &[Vec3<Lanes>; 3],
) -> (Lanes, Vec3<Lanes>, Vec3<Lanes>) {
    let (is_ball, ends) = (ends[0] == ends[1], [ends[0].widen(simd), ends[1].widen(simd)]);
    let corners = [corners[0].load(simd), corners[1].load(simd), corners[2].load(simd)];
    let (mut least, mut away, mut point) = (Wide::splat(simd, f32::MAX), ends[0], ends[0]);
    for feature in 0..if is_ball { 1 } else { 5 } {
        let (on_segment, on_triangle) = if feature < 2 {
            let weights = closest_on_triangle(ends[feature], corners);
            (ends[feature], corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z)
        } else {
            let side = [corners[feature - 2], corners[(feature - 1) % 3]];
            let [along, across] = closest_on_segments(ends, side);
            (ends[0] + (ends[1] - ends[0]) * along, side[0] + (side[1] - side[0]) * across)
        };
        let offset = on_segment - on_triangle;
        let is_nearer = offset.length_squared().below(least);
        least = offset.length_squared().at_most(least);
        (away, point) = (Vec3::select(is_nearer, offset, away), Vec3::select(is_nearer, on_triangle, point));
    }
    (least.sqrt().store(), away.normalize_or_zero().store(), point.store())
}

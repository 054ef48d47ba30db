//! The surface of a compound's part that no other part covers.
//!
//! Each triangle is lifted a hair off its part, so that it is inside a part that is flush against it and
//! outside one that is level with it. It is then cut wherever a triangle of another part crosses it,
//! which leaves pieces that are wholly inside that part or wholly outside.

use super::Compound;
use crate::ray::ROUNDING;
use crate::{Aabb, Bvh, Pose, Primitive, Shape, ShapeKind, SurfacePoint, Triangle, TriangleMesh, Vec3};
use smallvec::SmallVec;

/// In roundings of the compound's coordinates: a gap between parts that is none, and the lift.
const CRACK: f32 = 2.0;
const LIFT: f32 = 4.0;
/// No tessellation strays further from its shape than this share of the shape's box.
const SAG: f32 = 3e-3;

/// It is convex.
type Polygon = SmallVec<[Vec3; 8]>;

/// In the compound's frame.
#[derive(Clone)]
pub(super) struct Exposed {
    /// Each with its outward normal, which a sliver's corners cannot give.
    triangles: Vec<(Triangle, Vec3)>,
    bvh: Bvh,
}

impl Exposed {
    pub fn new(compound: &Compound, index: u32) -> Self {
        let ((part, pose), mut triangles) = (&compound.parts[index as usize], Vec::new());
        if let Some(mesh) = part.surface() {
            for triangle in 0..mesh.triangles().len() as u32 {
                let normal = pose.rotation.rotate(mesh.normal(triangle));
                let lift = normal * (LIFT * compound.rounding());
                let lifted = mesh.corners(triangle).map(|corner| pose.to_world(corner) + lift);
                for piece in compound.uncovered(index, lifted, normal) {
                    let fan = piece[1..].windows(2).map(|side| [piece[0], side[0], side[1]]);
                    triangles.extend(fan.map(|corners| (Triangle(corners.map(|at| at - lift)), normal)));
                }
            }
        }
        let boxes: Vec<Aabb> = triangles.iter().map(|(triangle, _)| triangle.bounds()).collect();
        Self { triangles, bvh: Bvh::new(&boxes) }
    }

    /// The closest point within `reach` of one that is inside the compound, and the normal of its face.
    pub fn closest_point(&self, point: Vec3, reach: f32) -> Option<SurfacePoint> {
        let (mut limit, mut best) = (reach, None);
        self.bvh.nearest(point, limit * limit, |index| {
            let (triangle, normal) = self.triangles[index as usize];
            let next = triangle.closest_point(point);
            if next.distance <= limit {
                (limit, best) = (next.distance, Some(SurfacePoint { normal, ..next }));
            }
            limit * limit
        });
        best
    }
}

impl Compound {
    fn rounding(&self) -> f32 {
        ROUNDING * self.bvh.bounds().magnitude()
    }

    /// Parts that are nearer than this are flush.
    pub(super) fn crack(&self) -> f32 {
        CRACK * self.rounding()
    }

    /// The parts in `region` that may cover part `index`. A concave one may cover its own lifted faces.
    fn neighbours(&self, index: u32, region: Aabb) -> impl Iterator<Item = &(Shape, Pose)> {
        self.near(region.expanded(self.crack()))
            .filter(move |(other, (part, _))| *other != index || matches!(part.kind(), ShapeKind::Mesh(_)))
            .map(|(_, part)| part)
    }

    /// Whether a point of the surface of part `index` is on the surface of the whole.
    pub(super) fn is_exposed(&self, index: u32, surface: &SurfacePoint) -> bool {
        let lifted = surface.point + surface.normal * (LIFT * self.rounding());
        !self.neighbours(index, Aabb::from_points([lifted])).any(|(part, pose)| {
            let local = pose.to_local(lifted);
            part.contains(local) || part.closest_point(local, self.crack()).is_some()
        })
    }

    /// The pieces of a lifted triangle of part `index` that are in no part.
    fn uncovered(&self, index: u32, corners: [Vec3; 3], normal: Vec3) -> Vec<Polygon> {
        let (bounds, mut cutters) = (Aabb::from_points(corners), Vec::new());
        for (part, pose) in self.neighbours(index, bounds) {
            let spread =
                0.5 * bounds.size().length() + SAG * part.bounds().size().max_element() + self.crack();
            match part.at(*pose).closest_point(bounds.center(), spread) {
                Some(nearest) if nearest.distance < -spread => return Vec::new(),
                Some(_) => cutters.extend(part.surface().map(|mesh| (mesh, pose))),
                None => {}
            }
        }
        let mut pieces = vec![Polygon::from_slice(&corners)];
        for (mesh, pose) in cutters {
            let cutter = Cutter { mesh, pose, rounding: self.rounding() };
            pieces = cutter.outside(pieces, normal);
        }
        pieces
    }
}

/// A closed mesh at a pose.
struct Cutter<'a> {
    mesh: &'a TriangleMesh,
    pose: &'a Pose,
    rounding: f32,
}

impl Cutter<'_> {
    /// What is outside it of pieces that lie in one plane.
    fn outside(&self, mut pieces: Vec<Polygon>, normal: Vec3) -> Vec<Polygon> {
        let (normal, mut kept) = (self.pose.rotation.inverse().rotate(normal), Vec::new());
        while let Some(piece) = pieces.pop() {
            let local: Polygon = piece.iter().map(|&corner| self.pose.to_local(corner)).collect();
            match self.heights_over_crossing(&local, normal) {
                Some(heights) => pieces.extend([1.0, -1.0].map(|side| cut(&piece, &heights, side))),
                None if self.covers(&local) => {}
                None => kept.push(piece),
            }
        }
        kept
    }

    /// The corners' heights over a triangle that passes through the piece, if one does.
    fn heights_over_crossing(&self, piece: &Polygon, normal: Vec3) -> Option<SmallVec<[f32; 8]>> {
        let region = Aabb::from_points(piece.iter().copied()).expanded(self.rounding);
        let is_near = |bounds: &Aabb| {
            let clearance =
                normal.dot(bounds.center() - piece[0]).abs() - 0.5 * normal.abs().dot(bounds.size());
            bounds.overlaps(&region) && clearance <= self.rounding
        };
        self.mesh.bvh().matching(is_near).find_map(|triangle| {
            let (corners, face) = (self.mesh.corners(triangle), self.mesh.normal(triangle));
            let heights: SmallVec<[f32; 8]> = piece.iter().map(|&at| face.dot(at - corners[0])).collect();
            let chord =
                || Aabb::from_points(sides(piece, &heights).filter_map(crossing)).expanded(self.rounding);
            let crosses = straddles(&heights, self.rounding)
                && straddles(&corners.map(|corner| normal.dot(corner - piece[0])), -self.rounding)
                && chord().overlaps(&Aabb::from_points(corners));
            crosses.then_some(heights)
        })
    }

    /// Whether a piece that no triangle crosses is inside, or is a sliver in a crack.
    fn covers(&self, piece: &Polygon) -> bool {
        let middle = piece.iter().copied().sum::<Vec3>() / piece.len() as f32;
        let touches = |&point: &Vec3| self.mesh.closest_point(point, CRACK * self.rounding, false).is_some();
        self.mesh.contains(middle) || touches(&middle) && piece.iter().all(touches)
    }
}

fn straddles(heights: &[f32], slack: f32) -> bool {
    heights.iter().any(|&height| height > slack) && heights.iter().any(|&height| height < -slack)
}

/// The ends of each side, with their heights.
fn sides<'a>(piece: &'a Polygon, heights: &'a [f32]) -> impl Iterator<Item = [(Vec3, f32); 2]> + 'a {
    (0..piece.len()).map(|from| [from, (from + 1) % piece.len()].map(|end| (piece[end], heights[end])))
}

fn crossing([(from, low), (to, high)]: [(Vec3, f32); 2]) -> Option<Vec3> {
    ((low > 0.0) != (high > 0.0)).then(|| from + (to - from) * (low / (low - high)))
}

/// The part of `piece` whose heights have the sign of `side`.
fn cut(piece: &Polygon, heights: &[f32], side: f32) -> Polygon {
    let kept = |(corner, height): (Vec3, f32)| ((height > 0.0) == (side > 0.0)).then_some(corner);
    sides(piece, heights).flat_map(|ends| [kept(ends[0]), crossing(ends)]).flatten().collect()
}

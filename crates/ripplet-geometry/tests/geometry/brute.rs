//! Convex figures measured by brute force, from nothing but how far they reach in each direction.

use crate::samples::{self, between, direction, point};
use fastrand::Rng;
use ripplet_geometry::*;

/// A convex figure in the world: the triangles of its core, grown by a ball and by a disc.
#[derive(Clone, Debug)]
pub struct Brute {
    triangles: Vec<[Vec3; 3]>,
    /// Those of the triangles, each once.
    corners: Vec<Vec3>,
    edges: Vec<[Vec3; 2]>,
    radius: f32,
    /// Its axis times its radius.
    disc: Vec3,
}

impl Brute {
    fn of(triangles: Vec<[Vec3; 3]>, radius: f32, disc: Vec3) -> Self {
        let bits = |point: &Vec3| point.to_array().map(f32::to_bits);
        let mut corners = triangles.concat();
        corners.sort_by_key(bits);
        corners.dedup();
        let mut edges: Vec<[Vec3; 2]> =
            triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        edges.iter_mut().for_each(|ends| ends.sort_by_key(bits));
        edges.sort_by_key(|ends| ends.each_ref().map(bits));
        edges.dedup();
        Self { triangles, corners, edges, radius, disc }
    }

    /// Around every triangle that `corners` can make.
    pub fn around(corners: &[Vec3], radius: f32) -> Self {
        let (count, at) = (corners.len().max(3), |index: usize| corners[index.min(corners.len() - 1)]);
        let triples = (0..count).flat_map(|c| (0..c).flat_map(move |b| (0..b).map(move |a| [a, b, c])));
        Self::of(triples.map(|triple| triple.map(at)).collect(), radius, Vec3::ZERO)
    }

    pub fn new(shape: &Shape, pose: &Pose) -> Self {
        let ends = |length: f32| [-0.5, 0.5].map(|y| pose.to_world(Vec3::Y * (y * length)));
        match shape.kind() {
            ShapeKind::Sphere { radius } => Self::around(&[pose.position], radius),
            ShapeKind::Capsule { radius, length } => Self::around(&ends(length), radius),
            ShapeKind::Cylinder { radius, length } => {
                Self { disc: pose.rotation.rotate(Vec3::Y) * radius, ..Self::around(&ends(length), 0.0) }
            }
            _ => Self::of(samples::triangles(shape, pose), 0.0, Vec3::ZERO),
        }
    }

    /// The parts of a compound, the triangles of a mesh or a shell, or a convex shape whole.
    pub fn pieces(shape: &Shape, pose: &Pose) -> Vec<Self> {
        match shape.kind() {
            ShapeKind::Compound(parts) => {
                parts.iter().map(|(part, at)| Self::new(part, &(*pose * *at))).collect()
            }
            kind if shape.is_solid() && !matches!(kind, ShapeKind::Mesh(_)) => vec![Self::new(shape, pose)],
            _ => samples::triangles(shape, pose).iter().map(|corners| Self::around(corners, 0.0)).collect(),
        }
    }

    pub fn moved(&self, by: Vec3) -> Self {
        Self::of(self.triangles.iter().map(|t| t.map(|corner| corner + by)).collect(), self.radius, self.disc)
    }

    /// All that it passes through as it moves.
    pub fn swept(&self, by: Vec3) -> Self {
        let walls = self.edges.iter().flat_map(|&[a, b]| [[a, b, b + by], [a, b + by, a + by]]);
        let triangles = self.triangles.iter().copied().chain(self.moved(by).triangles).chain(walls);
        Self::of(triangles.collect(), self.radius, self.disc)
    }

    pub fn reach(&self, axis: Vec3) -> f32 {
        let reaches = self.corners.iter().map(|corner| corner.dot(axis));
        reaches.max_by(f32::total_cmp).unwrap() + self.radius + self.disc.cross(axis).length()
    }

    pub fn gap(&self, other: &Self, axis: Vec3) -> f32 {
        -other.reach(-axis) - self.reach(axis)
    }

    /// The point of the surface that is furthest along the unit vector `axis`.
    pub fn furthest(&self, axis: Vec3) -> Vec3 {
        let rim = self.disc.normalize_or_zero().cross(axis).cross(self.disc.normalize_or_zero());
        self.outermost(axis) + axis * self.radius + rim.normalize_or_zero() * self.disc.length()
    }

    fn outermost(&self, axis: Vec3) -> Vec3 {
        *self.corners.iter().max_by(|a, b| a.dot(axis).total_cmp(&b.dot(axis))).unwrap()
    }

    fn edges(&self) -> impl Iterator<Item = Vec3> {
        self.edges.iter().map(|&[a, b]| b - a)
    }

    fn axes_to_corners<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Vec3> {
        self.triangles.iter().flat_map(|&corners @ [a, b, c]| {
            let offsets = other.corners.iter().map(move |&at| {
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
        let (mut best, mut witnesses) = ((f32::NEG_INFINITY, Vec3::X), Vec::<Vec3>::new());
        for axis in axes.flat_map(|axis| [axis, -axis]) {
            // No gap is wider than that between two corners, which rules out most axes quickly.
            if witnesses.iter().all(|witness| witness.dot(axis) - self.radius - other.radius > best.0) {
                best = Some((self.gap(other, axis), axis)).filter(|next| next.0 > best.0).unwrap_or(best);
                let witness = other.outermost(-axis) - self.outermost(axis);
                witnesses.extend(Some(witness).filter(|witness| !witnesses.contains(witness)));
            }
        }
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

/// The least separation of any piece of one figure from any piece of another.
pub fn least_separation(own: &[Brute], other: &[Brute]) -> f32 {
    let pairs = own.iter().flat_map(|a| other.iter().map(move |b| (a, b)));
    pairs.fold(f32::INFINITY, |least, (a, b)| {
        let is_further =
            [Vec3::X, Vec3::Y, Vec3::Z].iter().any(|&axis| a.gap(b, axis) > least || a.gap(b, -axis) > least);
        if is_further { least } else { Some(a.separation(b)).filter(|&next| next < least).unwrap_or(least) }
    })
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
            Brute::of(triangles, 0.0, Vec3::ZERO)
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

//! The part of a deformable that only a tear changes, which snapshots therefore share.

use super::settings::Settings;
use super::skin::Skin;
use crate::{Aabb, Vec3};
use ripplet_compute::{LANES, Real};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Cloth,
    Rope,
    Solid,
}

pub(crate) struct Structure {
    pub kind: Kind,
    pub settings: Settings,
    /// The vertices with no strain, in a frame of their own.
    pub(super) rest: Vec<Vec3>,
    pub masses: Vec<f32>,
    /// Zero at a pin.
    pub(super) inverse_masses: Vec<f32>,
    pub(super) is_pinned: bool,
    /// Its surface. A rope has none.
    pub triangles: Vec<[u32; 3]>,
    /// How far its vertices keep from other surfaces.
    pub radius: f32,
    /// The usual length of an edge.
    pub(super) cell: f32,
    pub(super) features: Features,
    pub(super) skin: Option<Arc<Skin>>,
    /// The vertex that each was torn from, or itself.
    pub(super) origins: Vec<u32>,
}

/// The vertices, edges and triangles that collide, and then the smooth edges of a solid, with their last corner repeated
/// to make three. Each run of sixteen is close together.
pub(super) type Features = [Vec<[u32; 3]>; 4];

/// The cosine of the sharpest fold that is smooth.
const SMOOTH: f32 = 0.85;

impl Structure {
    /// The caller sets the radius, which may depend on the cell.
    pub(super) fn new(
        kind: Kind,
        settings: Settings,
        rest: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        masses: Vec<f32>,
        pinned: &[bool],
    ) -> Self {
        let mut edges: Vec<[u32; 3]> = match kind {
            Kind::Rope => (1..rest.len() as u32).map(|end| [end - 1, end, end]).collect(),
            _ => (triangles.iter())
                .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
                .map(|[a, b]| [a.min(b), a.max(b), a.max(b)])
                .collect(),
        };
        edges.sort_unstable();
        edges.dedup();
        let mut corners: Vec<[u32; 3]> = edges.iter().flat_map(|&[a, b, _]| [[a; 3], [b; 3]]).collect();
        corners.sort_unstable();
        corners.dedup();
        let lengths = edges.iter().map(|&[a, b, _]| (rest[a as usize] - rest[b as usize]).length());
        let cell = quantile(0.5, lengths);
        let mut smooth = Vec::new();
        if kind == Kind::Solid {
            let ridges = ridges(&rest, &triangles);
            (edges, smooth) = edges.into_iter().partition(|&[a, b, _]| ridges.binary_search(&[a, b]).is_ok());
        }
        let mut features = [corners, edges, triangles.clone(), smooth];
        features.iter_mut().for_each(|features| cluster(features, &rest));
        Self {
            kind,
            settings,
            inverse_masses: (masses.iter().zip(pinned))
                .map(|(mass, &pinned)| if pinned { 0.0 } else { mass.inverse_or_zero() })
                .collect(),
            is_pinned: pinned.contains(&true),
            origins: (0..rest.len() as u32).collect(),
            rest,
            masses,
            triangles,
            radius: 0.0,
            cell,
            features,
            skin: None,
        }
    }

    /// How many vertices it had before it tore.
    pub(super) fn original_count(&self) -> usize {
        self.origins.iter().zip(0..).take_while(|(origin, vertex)| *origin == vertex).count()
    }
}

/// The edges at which a closed surface folds sharply outward, sorted.
fn ridges(rest: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let mut sides: Vec<[u32; 3]> =
        triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]).collect();
    sides.sort_unstable_by_key(|&[a, b, c]| (a.min(b), a.max(b), c));
    let is_ridge = |sides: &&[[u32; 3]]| {
        let [[a, b, c], [x, y, z]] =
            [sides[0], sides[sides.len() - 1]].map(|side| side.map(|vertex| rest[vertex as usize]));
        let normals = [(b - a).cross(c - a), (y - x).cross(z - x)].map(Vec3::normalize_or_zero);
        normals[0].dot(normals[1]) < SMOOTH && normals[0].dot(z - a) < 0.0
    };
    let edges = sides.chunk_by(|[a, b, _], [x, y, _]| (a.min(b), a.max(b)) == (x.min(y), x.max(y)));
    edges.filter(is_ridge).map(|sides| [sides[0][0].min(sides[0][1]), sides[0][0].max(sides[0][1])]).collect()
}

/// The value that this share of them are below.
pub(super) fn quantile(share: f32, values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.collect();
    values.sort_unstable_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).copied().unwrap_or(0.0)
}

/// Halves the features across their longest axis, between runs of sixteen, until one run is left.
fn cluster(features: &mut [[u32; 3]], rest: &[Vec3]) {
    if features.len() > LANES {
        let center = |corners: &[u32; 3]| corners.iter().map(|&vertex| rest[vertex as usize]).sum::<Vec3>();
        let size = Aabb::from_points(features.iter().map(center)).size();
        let axis = (0..3).find(|&axis| size[axis] == size.max_element()).unwrap_or(0);
        let middle = features.len().div_ceil(LANES) / 2 * LANES;
        features.select_nth_unstable_by(middle, |a, b| {
            center(a)[axis].total_cmp(&center(b)[axis]).then(a.cmp(b))
        });
        let (low, high) = features.split_at_mut(middle);
        cluster(low, rest);
        cluster(high, rest);
    } else {
        features.sort_unstable();
    }
}

/// A third of the area vectors of the triangles round each vertex, which is also the gradient of their volume.
pub(super) fn area_vectors(triangles: &[[u32; 3]], position: impl Fn(u32) -> Vec3, sums: &mut [Vec3]) {
    sums.fill(Vec3::ZERO);
    for corners in triangles {
        let [a, b, c] = corners.map(&position);
        let share = (b - a).cross(c - a) * (1.0 / 6.0);
        corners.iter().for_each(|&vertex| sums[vertex as usize] += share);
    }
}

/// The volume that closed triangles hold.
pub(super) fn volume(triangles: &[[u32; 3]], position: impl Fn(u32) -> Vec3) -> f32 {
    let cone = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(&position);
        f64::from((b - a).cross(c - a).dot(a - position(0)))
    };
    (triangles.iter().map(cone).sum::<f64>() / 6.0) as f32
}

//! Solids that are fixed to each other.

use super::exposed::Exposed;
use crate::error::{LARGEST, ShapeError};
use crate::primitive::direction_or;
use crate::{
    Aabb, Bvh, MassProperties, Pose, Ray, RayHit, Shape, ShapeKind, SurfacePoint, TriangleMesh, Vec3,
};
use ripplet_compute::Real;
use std::sync::OnceLock;

const MOST_PARTS: usize = 4096;

#[derive(Clone)]
pub(crate) struct Compound {
    pub parts: Vec<(Shape, Pose)>,
    pub bvh: Bvh,
    surface: OnceLock<TriangleMesh>,
    /// Of each part, made when a point inside first needs it.
    exposed: Vec<OnceLock<Exposed>>,
}

impl Compound {
    /// The parts of a compound among `given` become parts of this one.
    pub(super) fn new(given: impl IntoIterator<Item = (Shape, Pose)>) -> Result<Self, ShapeError> {
        let refuse = |problem: String| Err(ShapeError::new("compound", "parts", problem));
        let mut parts = Vec::new();
        for (index, (shape, pose)) in given.into_iter().enumerate() {
            if !shape.is_solid() || shape.mass_properties().is_none() {
                return refuse(format!("must be solids of finite size, but number {index} is {shape:?}"));
            }
            let is_placed = pose.position.is_finite() && pose.position.abs().max_element() <= LARGEST;
            if !is_placed || !(1e-6..=1e6).contains(&pose.rotation.length()) {
                return refuse(format!(
                    "need a rotation and a place within {LARGEST:e} m, but number {index} has {pose:?}"
                ));
            }
            let pose = Pose { rotation: pose.rotation.normalize(), ..pose };
            match shape.kind() {
                ShapeKind::Compound(inner) => {
                    parts.extend(inner.iter().map(|(part, at)| (part.clone(), pose * *at)))
                }
                _ => parts.push((shape, pose)),
            }
            if parts.len() > MOST_PARTS {
                return refuse(format!("must be at most {MOST_PARTS}"));
            }
        }
        if parts.is_empty() {
            return refuse("is empty".into());
        }
        Ok(Self::of_sound(parts))
    }

    pub(super) fn of_sound(parts: Vec<(Shape, Pose)>) -> Self {
        let boxes: Vec<Aabb> = parts.iter().map(|(shape, pose)| shape.aabb(pose)).collect();
        let exposed = vec![OnceLock::new(); parts.len()];
        Self { parts, bvh: Bvh::new(&boxes), surface: OnceLock::new(), exposed }
    }

    pub(super) fn mass(&self, is_solid: bool) -> MassProperties {
        if !is_solid {
            return MassProperties::of_mesh(self.surface(), false);
        }
        MassProperties::of_parts(
            self.parts.iter().filter_map(|(part, pose)| Some((part.mass_properties()?, *pose))),
        )
    }

    /// The surfaces of all the parts, with what is hidden inside others.
    pub(super) fn surface(&self) -> &TriangleMesh {
        self.surface.get_or_init(|| {
            let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
            for (mesh, pose) in self.parts.iter().filter_map(|(part, pose)| Some((part.surface()?, pose))) {
                let first = vertices.len() as u32;
                vertices.extend(mesh.vertices().iter().map(|&vertex| pose.to_world(vertex)));
                triangles.extend(mesh.triangles().iter().map(|corners| corners.map(|corner| corner + first)));
            }
            TriangleMesh::from_clean(vertices, triangles, true)
        })
    }

    /// The parts whose boxes overlap `region`, each with its index.
    pub(super) fn near(&self, region: Aabb) -> impl Iterator<Item = (u32, &(Shape, Pose))> {
        let indices = self.bvh.matching(move |bounds| bounds.overlaps(&region));
        indices.map(|index| (index, &self.parts[index as usize]))
    }

    pub(super) fn contains(&self, point: Vec3) -> bool {
        self.near(Aabb { min: point, max: point })
            .any(|(_, (part, pose))| part.contains(pose.to_local(point)))
    }

    /// Of the union of the parts.
    pub(super) fn closest_point(&self, point: Vec3, reach: f32) -> Option<SurfacePoint> {
        let (index, nearest) = self.closest_part(point, reach.at_least(self.crack()))?;
        let is_buried = nearest.distance <= self.crack() && !self.is_exposed(index, &nearest);
        let found = is_buried.then(|| self.way_out(point)).flatten().unwrap_or(nearest);
        (found.distance <= reach).then_some(found)
    }

    /// The part that `point` is nearest to or deepest in, and the closest point of that part.
    fn closest_part(&self, point: Vec3, reach: f32) -> Option<(u32, SurfacePoint)> {
        let (mut limit, mut best) = (reach, None);
        let square = |reach: f32| reach.positive_part() * reach.positive_part();
        self.bvh.nearest(point, square(reach), |index| {
            let (part, pose) = &self.parts[index as usize];
            let local = pose.to_local(point);
            // A mesh looks only within its reach, on the inside too.
            let within = if part.contains(local) { f32::INFINITY } else { limit };
            if let Some(next) = part.closest_point(local, within).filter(|next| next.distance <= limit) {
                (limit, best) = (next.distance, Some((index, next.placed(pose))));
            }
            square(limit)
        });
        best
    }

    /// The closest point that no part covers, from a point inside.
    fn way_out(&self, point: Vec3) -> Option<SurfacePoint> {
        let (mut depth, mut best) = (f32::INFINITY, None);
        self.bvh.nearest(point, depth, |index| {
            if let Some(next) = self.closest_exposed(index, point, depth) {
                (depth, best) = (next.distance.abs(), Some(next));
            }
            depth * depth
        });
        let best = best?;
        let normal =
            if depth > self.crack() { direction_or(best.point - point, best.normal) } else { best.normal };
        Some(SurfacePoint { normal, distance: -depth, ..best })
    }

    /// On one part, within `reach` on either side.
    fn closest_exposed(&self, index: u32, point: Vec3, reach: f32) -> Option<SurfacePoint> {
        let (part, pose) = &self.parts[index as usize];
        let own = part
            .closest_point(pose.to_local(point), reach)
            .filter(|own| -own.distance <= reach)?
            .placed(pose);
        if self.is_exposed(index, &own) {
            return Some(own);
        }
        self.exposed[index as usize].get_or_init(|| Exposed::new(self, index)).closest_point(point, reach)
    }

    pub(super) fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        self.bvh.first_hit(ray, |index, ray| {
            let (part, pose) = &self.parts[index as usize];
            part.at(*pose).cast_ray(ray)
        })
    }
}

//! Bounds, inside tests, rays and closest points of shapes.

use super::{Form, Shape};
use crate::closest::closest_on_box;
use crate::primitive::Span;
use crate::ray::ROUNDING;
use crate::{Aabb, Capsule, Cylinder, Pose, Primitive, Ray, RayHit, Sphere, SurfacePoint, Vec3};
use ripplet_compute::Real;

ripplet_compute::shader!("query.wgsl", constants[HORIZON]);

/// How far a plane's box goes.
pub(crate) const HORIZON: f32 = 1e9;
/// From more radii away than this, rounding would blur a shape, so a ray starts again beside it.
const DISTANT: f32 = 1024.0;

impl Shape {
    /// A box around the shape at `pose`. A plane's reaches 1e9 m, except in front of a plane that
    /// faces along an axis.
    pub fn aabb(&self, pose: &Pose) -> Aabb {
        let around = |points: &[Vec3]| {
            let [x, y, z] = pose.rotation.axes();
            Aabb::from_points(
                points.iter().map(|point| x * point.x + y * point.y + z * point.z + pose.position),
            )
        };
        match &self.0.form {
            Form::Plane { normal } => half_space(pose.rotation.rotate(*normal), pose.position),
            Form::Round { core, .. } => around(&core.vertices).expanded(core.radius),
            Form::Cylinder { core, .. } => {
                let ends = core.as_cylinder().ends.map(|end| pose.rotation.rotate(end));
                Aabb::around(pose.position, Cylinder { ends, radius: core.rim }.bounds().max)
            }
            Form::Hull(hull) if hull.vertices().len() <= 32 => around(hull.vertices()),
            _ => self.bounds().transformed(pose),
        }
    }

    /// The closest point of the surface, if it is within `reach`, which may be infinite.
    /// A convex solid also answers for every point inside it.
    pub fn closest_point(&self, point: Vec3, reach: f32) -> Option<SurfacePoint> {
        let along =
            |normal: Vec3, distance: f32| SurfacePoint { point: point - normal * distance, normal, distance };
        let nearest = match &self.0.form {
            Form::Plane { normal } => along(*normal, normal.dot(point)),
            Form::Round { length, core, .. } => {
                let offset = offset_from_axis(point, *length);
                let outward = offset.normalize_or_zero();
                along(if outward == Vec3::ZERO { Vec3::X } else { outward }, offset.length() - core.radius)
            }
            Form::Cylinder { core, .. } => core.as_cylinder().closest_point(point),
            Form::Cuboid { size, .. } => closest_on_box(point, *size * 0.5),
            Form::Hull(hull) => hull.closest_point(point, reach)?,
            Form::Mesh(mesh) => return mesh.closest_point(point, reach, self.is_solid()),
            Form::Compound(compound) if self.is_solid() => return compound.closest_point(point, reach),
            Form::Compound(compound) => return compound.surface().closest_point(point, reach, false),
        };
        let side = if !self.is_solid() && nearest.distance < 0.0 { -1.0 } else { 1.0 };
        let (normal, distance) = (nearest.normal * side, nearest.distance * side);
        (distance <= reach).then_some(SurfacePoint { normal, distance, ..nearest })
    }

    /// Whether `point` is inside. Sheets and shells have no inside.
    pub fn contains(&self, point: Vec3) -> bool {
        self.is_solid()
            && match &self.0.form {
                Form::Plane { normal } => normal.dot(point) <= 0.0,
                Form::Round { length, core, .. } => offset_from_axis(point, *length).length() <= core.radius,
                Form::Cylinder { core, .. } => core.as_cylinder().signed_distance(point) <= 0.0,
                Form::Cuboid { .. } => self.bounds().contains(&Aabb { min: point, max: point }),
                Form::Hull(hull) => hull.contains(point),
                Form::Mesh(mesh) => mesh.contains(point),
                Form::Compound(compound) => compound.contains(point),
            }
    }

    /// A quick test that rules out most rays that miss the shape at `position`, however it is turned.
    #[inline]
    pub(crate) fn may_meet(&self, position: Vec3, ray: &Ray) -> bool {
        let offset = position - ray.origin;
        let reach = self.0.radius + ROUNDING * (self.0.radius + offset.abs().max_element());
        ray.direction.cross(offset).length_squared() <= reach * reach
    }

    /// [`Self::cast_ray`] for the shape at `pose`.
    #[inline]
    pub(crate) fn cast_ray_at(&self, pose: &Pose, ray: &Ray) -> Option<RayHit> {
        let ahead = (pose.position - ray.origin).dot(ray.direction);
        let hit = if ahead.abs() > DISTANT * self.0.radius {
            let hit = self.cast_ray(&ray.advanced(ahead).relative_to(pose))?;
            RayHit { distance: (hit.distance + ahead).at_least(ray.start).at_most(ray.end), ..hit }
        } else {
            self.cast_ray(&ray.relative_to(pose))?
        };
        Some(RayHit { normal: pose.rotation.rotate(hit.normal), ..hit })
    }

    /// The first point of a line, ray or segment that is in the shape, or on a sheet or a shell. The
    /// normal faces the ray.
    pub fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        if !ray.is_valid() {
            return None;
        }
        let span = match &self.0.form {
            Form::Plane { normal } => {
                Span::whole(ray).behind(*normal, normal.dot(ray.origin), normal.dot(ray.direction))
            }
            Form::Round { length: 0.0, core, .. } => {
                Sphere { center: Vec3::ZERO, radius: core.radius }.span(ray)
            }
            Form::Round { core, .. } => {
                Capsule { ends: [core.vertices[0], core.vertices[1]], radius: core.radius }.span(ray)
            }
            Form::Cylinder { core, .. } => core.as_cylinder().span(ray),
            Form::Cuboid { size, .. } => Span::in_box(ray, *size * 0.5),
            Form::Hull(hull) => hull.span(ray),
            Form::Mesh(_) if self.contains(ray.at(ray.start)) => Some(Span::whole(ray)),
            Form::Mesh(mesh) => return mesh.cast_ray(ray),
            Form::Compound(compound) if self.is_solid() => return compound.cast_ray(ray),
            Form::Compound(compound) => return compound.surface().cast_ray(ray),
        }?;
        if self.is_solid() { Some(span.on(ray)?[0]) } else { span.first_crossing(ray) }
    }
}

fn offset_from_axis(point: Vec3, length: f32) -> Vec3 {
    point - Vec3::Y * point.y.at_least(-0.5 * length).at_most(0.5 * length)
}

pub(crate) fn half_space(normal: Vec3, origin: Vec3) -> Aabb {
    let mut bounds = Aabb::around(Vec3::ZERO, Vec3::splat(HORIZON));
    for axis in 0..3 {
        if normal[(axis + 1) % 3] == 0.0 && normal[(axis + 2) % 3] == 0.0 {
            let front = if normal[axis] > 0.0 { &mut bounds.max } else { &mut bounds.min };
            front[axis] = origin[axis];
        }
    }
    bounds
}

//! The scene's planes, or a floor for it to stand on.

use crate::framing::diagonal;
use ripplet::geometry::ShapeKind;
use ripplet::{Aabb, Vec3};
use ripplet_scene::{Color, Frame};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Plane {
    pub normal: Vec3,
    pub point: Vec3,
    /// The directions of its tiles.
    pub axes: [Vec3; 2],
    pub color: Option<Color>,
    /// The number of its body node, unless it is a floor.
    pub group: Option<usize>,
}

impl Plane {
    fn new(normal: Vec3, point: Vec3) -> Self {
        let across = normal.perpendicular().normalize_or_zero();
        Self { normal, point, axes: [across, normal.cross(across)], color: None, group: None }
    }

    pub fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.point)
    }
}

pub(crate) fn planes(frame: &Frame) -> impl Iterator<Item = Plane> {
    let groups = frame.bodies.iter().enumerate().filter_map(|(index, group)| match group.shape.kind() {
        ShapeKind::Plane { normal } => Some((index, group, normal)),
        _ => None,
    });
    groups.flat_map(|(index, group, normal)| {
        let placed =
            group.poses.iter().map(move |pose| Plane::new(pose.rotation.rotate(normal), pose.position));
        placed.map(move |plane| Plane { color: group.color, group: Some(index), ..plane })
    })
}

/// A floor under the lowest fixed body, figure or form, if the scene has no planes and nothing starts below that.
pub(crate) fn stage_floor(frame: &Frame, start: Aabb) -> Option<Plane> {
    let fixed = frame.bodies.iter().filter(|group| group.fixed);
    let figures = frame.figures.iter().map(|figure| Aabb::from_points(figure.surface().positions).min.y);
    let lowest = fixed
        .flat_map(|group| group.poses.iter().map(|pose| group.shape.aabb(pose).min.y))
        .chain(figures)
        .chain(frame.forms.iter().map(|form| Aabb::from_points(form.surface.positions.iter().copied()).min.y))
        .reduce(f32::min)?;
    let stands = planes(frame).next().is_none()
        && lowest <= frame.stage.unwrap_or(start).min.y.max(start.min.y) + 0.01 * diagonal(start);
    stands.then(|| Plane::new(Vec3::Y, Vec3::Y * lowest))
}

/// A power of two that gives about twelve across this width.
pub(crate) fn tiles_per_metre(width: f32) -> f32 {
    (12.0 / width).log2().round().exp2()
}

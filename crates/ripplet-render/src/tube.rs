//! A rope as triangles.

use crate::view::View;
use ripplet::Vec3;
use ripplet_scene::Strand;
use std::f32::consts::TAU;

const TUBE_SIDES: usize = 8;

/// Each corner is a point and its normal. In a view it is at least so many samples wide, or a thin rope would break up into dots.
pub(crate) fn triangles(rope: &Strand, least: Option<(&View, f32)>, mut draw: impl FnMut([(Vec3, Vec3); 3])) {
    let least_radius = |center: Vec3| {
        least.map_or(0.0, |(view, width)| 0.5 * width / view.focal_length * view.to_local(center).z)
    };
    let points = &rope.points;
    let turns: [(f32, f32); TUBE_SIDES] =
        std::array::from_fn(|side| (TAU * side as f32 / TUBE_SIDES as f32).sin_cos());
    let (mut across, mut previous) = (Vec3::ZERO, None::<[(Vec3, Vec3); TUBE_SIDES]>);
    for (at, &center) in points.iter().enumerate() {
        let along =
            (points[(at + 1).min(points.len() - 1)] - points[at.saturating_sub(1)]).normalize_or_zero();
        // Each ring turns as little as it can from the last, so that the tube does not pinch.
        across = (across - along * along.dot(across)).normalize_or_zero();
        if across == Vec3::ZERO {
            across = along.perpendicular();
        }
        let radius = rope.radius.max(least_radius(center));
        let normals = turns.map(|(sin, cos)| across * cos + along.cross(across) * sin);
        let ring = normals.map(|normal| (center + normal * radius, normal));
        for (side, next) in (0..TUBE_SIDES).map(|side| (side, (side + 1) % TUBE_SIDES)) {
            if let Some(previous) = previous {
                draw([previous[side], previous[next], ring[next]]);
                draw([previous[side], ring[next], ring[side]]);
            }
            if at == 0 || at == points.len() - 1 {
                let outward = if at == 0 { -along } else { along };
                draw([ring[side], ring[next], (center + outward * (0.5 * radius), outward)]);
            }
        }
        previous = Some(ring);
    }
}

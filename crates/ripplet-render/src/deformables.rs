//! Draws cloth, soft bodies and ropes.

use crate::canvas::Canvas;
use crate::model::{area_vector, corners};
use crate::paint::Paint;
use crate::shadow::ShadowMap;
use crate::view::SAMPLES;
use ripplet::Vec3;
use ripplet_scene::{Creases, Frame, Strand, Surface};
use std::f32::consts::TAU;

const TUBE_SIDES: usize = 8;
/// In pixels. A thinner rope would break up into dots.
const LEAST_WIDTH: f32 = 1.2;

pub(crate) struct Deformables {
    cloths: Vec<Creases>,
    soft_bodies: Vec<Creases>,
}

impl Deformables {
    pub fn new(first: &Frame) -> Self {
        let creases = |surface: &Surface| Creases::new(&surface.positions, &surface.triangles);
        let [cloths, soft_bodies] =
            [&first.cloths, &first.soft_bodies].map(|surfaces| surfaces.iter().map(creases).collect());
        Self { cloths, soft_bodies }
    }

    pub fn draw(&self, frame: &Frame, canvas: &mut Canvas, shadows: &mut ShadowMap) {
        let cloths = frame.cloths.iter().zip(&self.cloths).enumerate().map(|(index, (cloth, creases))| {
            (cloth, creases, [false, true].map(|underside| Paint::cloth(cloth.color, index, underside)))
        });
        let bodies = (frame.soft_bodies.iter().zip(&self.soft_bodies).enumerate())
            .map(|(index, (body, creases))| (body, creases, [Paint::soft_body(body.color, index); 2]));
        let eye = canvas.view().eye;
        for (surface, creases, paints) in cloths.chain(bodies) {
            let normals = creases.normals(&surface.positions, &surface.triangles);
            for (&triangle, normals) in surface.triangles.iter().zip(normals) {
                let points = corners(&surface.positions, triangle);
                let side = area_vector(points).dot(eye - points[0]).signum();
                canvas.triangle(points, normals.map(|normal| normal * side), paints[usize::from(side < 0.0)]);
                shadows.add_triangle(points);
            }
        }
        frame.ropes.iter().for_each(|rope| draw_tube(rope, canvas, shadows));
    }
}

fn draw_tube(rope: &Strand, canvas: &mut Canvas, shadows: &mut ShadowMap) {
    let (view, points, paint) = (canvas.view(), &rope.points, Paint::rope(rope.color));
    let least_radius = 0.5 * LEAST_WIDTH * SAMPLES as f32 / view.focal_length;
    let turns: [(f32, f32); TUBE_SIDES] =
        std::array::from_fn(|side| (TAU * side as f32 / TUBE_SIDES as f32).sin_cos());
    let (mut across, mut previous) = (Vec3::ZERO, None::<[(Vec3, Vec3); TUBE_SIDES]>);
    let mut draw = |corners: [(Vec3, Vec3); 3]| {
        let points = corners.map(|(point, _)| point);
        canvas.triangle(points, corners.map(|(_, normal)| normal), paint);
        shadows.add_triangle(points);
    };
    for (at, &center) in points.iter().enumerate() {
        let along =
            (points[(at + 1).min(points.len() - 1)] - points[at.saturating_sub(1)]).normalize_or_zero();
        // Each ring turns as little as it can from the last, so that the tube does not pinch.
        across = (across - along * along.dot(across)).normalize_or_zero();
        if across == Vec3::ZERO {
            across = along.perpendicular();
        }
        let radius = rope.radius.max(least_radius * view.to_local(center).z);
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

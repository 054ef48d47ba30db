//! Draws cloth, soft bodies, figures and ropes.

use super::SAMPLES;
use super::canvas::Canvas;
use super::paint::Paint;
use super::shadow::ShadowMap;
use crate::facets::{area_vector, corners};
use crate::tube;
use ripplet_scene::{Creases, Figure, Frame, Strand, Surface};

/// Of a rope, in pixels.
const LEAST_WIDTH: f32 = 1.2;

pub(super) struct Deformables {
    cloths: Vec<Creases>,
    /// With the forms and the figures after them.
    soft_bodies: Vec<Creases>,
}

impl Deformables {
    pub fn new(first: &Frame) -> Self {
        let creases = |surface: &Surface| Creases::new(&surface.positions, &surface.triangles);
        let figures: Vec<_> = first.figures.iter().map(Figure::surface).collect();
        let soft_bodies = first.solid_skins().chain(&figures).map(creases).collect();
        Self { cloths: first.cloths.iter().map(creases).collect(), soft_bodies }
    }

    pub fn draw(&self, frame: &Frame, canvas: &mut Canvas, shadows: &mut ShadowMap) {
        let cloths = frame.cloths.iter().zip(&self.cloths).enumerate().map(|(index, (cloth, creases))| {
            (cloth, creases, [false, true].map(|underside| Paint::cloth(cloth.color, index, underside)))
        });
        let figures: Vec<_> = frame.figures.iter().map(Figure::surface).collect();
        let bodies = (frame.solid_skins().chain(&figures).zip(&self.soft_bodies).enumerate())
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
    let paint = Paint::rope(rope.color);
    tube::triangles(rope, Some((&canvas.view(), LEAST_WIDTH * SAMPLES as f32)), |corners| {
        let points = corners.map(|(point, _)| point);
        canvas.triangle(points, corners.map(|(_, normal)| normal), paint);
        shadows.add_triangle(points);
    });
}

//! Draws frames.

use super::backdrop::{Backdrop, Spot};
use super::canvas::Canvas;
use super::deformables::Deformables;
use super::light::{Lighting, WHOLE, sample};
use super::paint::Paint;
use super::shadow::ShadowMap;
use super::{HEIGHT, SIZE, WIDTH};
use crate::colors::{self, top_speed};
use crate::facets::Facets;
use crate::framing::Framing;
use crate::ground::{Plane, stage_floor};
use crate::view::View;
use ripplet::geometry::ShapeKind;
use ripplet_compute::{Dispatcher, Pool};
use ripplet_scene::{Camera, Color, Frame};

/// In spacings. Spheres this large overlap, so that a liquid looks like one mass.
const PARTICLE_RADIUS: f32 = 0.62;
/// In spacings, away from the eye. Spheres so large would otherwise bulge through the cloth that holds them.
const PARTICLE_SETBACK: f32 = 0.55;
const MOST_THREADS: usize = 16;

/// Draws the frames of one simulation, in order: the camera moves smoothly from each to the next.
pub struct Sketcher {
    camera: Camera,
    lighting: Lighting,
    pub(super) framing: Framing,
    floor: Option<Plane>,
    /// One for each group of bodies.
    models: Vec<Facets>,
    deformables: Deformables,
    /// The speed at which liquid is white.
    foam_speed: f32,
    canvas: Canvas,
    shadows: ShadowMap,
    /// What `spots` were made for.
    backdrop: Option<Backdrop>,
    spots: Vec<Spot>,
    pixels: Vec<Color>,
    pool: Pool,
}

impl Sketcher {
    /// Sets the stage from the `first` frame.
    pub fn new(camera: Camera, first: &Frame, threads: usize) -> Self {
        let (lighting, framing) = (Lighting::new(&camera), Framing::new(first));
        let models = first
            .bodies
            .iter()
            .map(|group| group.shape.surface().map(|mesh| Facets::new(mesh, group.hollow)));
        Self {
            camera,
            floor: stage_floor(first, framing.start()),
            models: models.map(Option::unwrap_or_default).collect(),
            deformables: Deformables::new(first),
            foam_speed: 0.9 * top_speed(first, framing.start()),
            canvas: Canvas::new(View::fitting(&camera, framing.start(), SIZE)),
            framing,
            shadows: ShadowMap::new(lighting.sun),
            lighting,
            backdrop: None,
            spots: vec![Spot::default(); WIDTH * HEIGHT],
            pixels: vec![[0; 3]; WIDTH * HEIGHT],
            pool: Pool::new(threads.min(MOST_THREADS), Dispatcher::default()),
        }
    }

    /// The picture of a frame: [`HEIGHT`] rows of [`WIDTH`] pixels, from the top left.
    pub fn draw(&mut self, frame: &Frame) -> &[Color] {
        let action = self.framing.follow(frame);
        let view = View::fitting(&self.camera.aimed(frame), action, SIZE);
        let backdrop = Backdrop::new(frame, self.floor, view, [self.framing.start(), action], &self.lighting);
        self.canvas.reset(view, &backdrop);
        self.shadows.reset(action);
        self.draw_solids(frame);
        self.deformables.draw(frame, &mut self.canvas, &mut self.shadows);
        self.draw_liquids(frame);
        frame.tethers.iter().flatten().for_each(|&ends| self.canvas.outline(ends, Paint::tether()));
        self.draw_shells(frame);
        self.shadows.finish();

        let Self { canvas, lighting, shadows, spots, pixels, pool, .. } = self;
        let moved = self.backdrop.as_ref() != Some(&backdrop);
        pool.run(|team| {
            team.for_each(
                pixels.chunks_mut(WIDTH).zip(spots.chunks_mut(WIDTH)).enumerate(),
                |(y, (pixels, spots))| {
                    if moved {
                        spots
                            .iter_mut()
                            .enumerate()
                            .for_each(|(x, spot)| *spot = backdrop.spot(x, y, shadows));
                    }
                    canvas.develop(y, spots, lighting, shadows, pixels);
                },
            );
        });
        self.backdrop = Some(backdrop);
        &self.pixels
    }

    fn draw_solids(&mut self, frame: &Frame) {
        let (eye, sunrays) = (self.canvas.view().eye, self.lighting.sun.ahead());
        for (index, (group, model)) in
            frame.bodies.iter().zip(&self.models).enumerate().filter(|(_, (g, _))| !g.hollow)
        {
            for (copy, pose) in group.poses.iter().enumerate() {
                let paint = Paint::body(group, index, copy);
                if let ShapeKind::Sphere { radius } = group.shape.kind()
                    // Close up, a sphere is no longer a disc in the picture.
                    && (pose.position - eye).length() > 60.0 * radius
                {
                    self.canvas.sphere(pose.position, radius, paint);
                    self.shadows.add_sphere(pose.position, radius);
                    continue;
                }
                let (eye, sunrays) = (pose.to_local(eye), pose.rotation.inverse().rotate(sunrays));
                for face in &model.faces {
                    let placed = || face.corners.map(|corner| pose.to_world(corner));
                    let side = face.normal.dot(eye - face.corners[0]).signum();
                    if side > 0.0 || !model.closed {
                        self.canvas.triangle(
                            placed(),
                            face.normals.map(|n| pose.rotation.rotate(n) * side),
                            paint,
                        );
                    }
                    if face.normal.dot(sunrays) < 0.0 || !model.closed {
                        self.shadows.add_triangle(placed());
                    }
                }
            }
        }
    }

    fn draw_liquids(&mut self, frame: &Frame) {
        for (color, liquid) in colors::of_liquids(frame) {
            let radius = PARTICLE_RADIUS * liquid.spacing;
            let setback = self.canvas.view().basis.ahead() * (PARTICLE_SETBACK * liquid.spacing);
            // Later particles tend to be nearer the usual camera, and a hidden sphere costs little.
            for (&position, velocity) in liquid.positions.iter().zip(&liquid.velocities).rev() {
                self.canvas.sphere(
                    position + setback,
                    radius,
                    Paint::liquid(color, velocity.length() / self.foam_speed),
                );
                self.shadows.add_sphere(position, radius);
            }
        }
    }

    /// Hollow bodies: their far walls are tinted, and their edges drawn.
    fn draw_shells(&mut self, frame: &Frame) {
        let eye = self.canvas.view().eye;
        for (group, model) in frame.bodies.iter().zip(&self.models).filter(|(group, _)| group.hollow) {
            for pose in &group.poses {
                let eye = pose.to_local(eye);
                for face in model.faces.iter().filter(|face| face.normal.dot(eye - face.corners[0]) < 0.0) {
                    let sunward = pose.rotation.rotate(face.normal).dot(self.lighting.sun.ahead());
                    self.canvas.glass(
                        face.corners.map(|corner| pose.to_world(corner)),
                        (26.0 + 18.0 * sunward) as u8,
                    );
                }
                for edge in model.edges.iter().filter(|edge| edge.shows_from(eye)) {
                    self.canvas.outline(edge.ends.map(|end| pose.to_world(end)), Paint::body(group, 0, 0));
                }
            }
        }
    }

    /// Colours that later frames may show, though `frame` does not: every paint in every light.
    pub(super) fn swatches(&self, frame: &Frame) -> Vec<Color> {
        let bodies = frame.bodies.iter().enumerate().filter(|(_, group)| group.shape.surface().is_some());
        let bodies = bodies.flat_map(|(i, group)| {
            (0..group.poses.len().min(2)).map(move |copy| Paint::body(group, i, copy))
        });
        let cloths = frame.cloths.iter().enumerate();
        let cloths = cloths
            .flat_map(|(i, cloth)| [false, false, true].map(|under| Paint::cloth(cloth.color, i, under)));
        let soft_bodies = frame
            .solid_skins()
            .map(|body| body.color)
            .chain(frame.figures.iter().map(|_| Some(ripplet_scene::Figure::COLOR)));
        let soft_bodies = soft_bodies.enumerate().flat_map(|(i, color)| [Paint::soft_body(color, i); 2]);
        let ropes = frame.ropes.iter().map(|rope| Paint::rope(rope.color));
        let liquids = colors::of_liquids(frame)
            .flat_map(|(color, _)| (0..=12).map(move |n| Paint::liquid(color, n as f32 / 12.0)));
        let lit = |paint| {
            (0..96).map(move |n| {
                // A sunflower spiral over the half of a sphere that faces the camera.
                let (across, (sin, cos)) = (((n as f32 + 0.5) / 96.0).sqrt(), (n as f32 * 2.4).sin_cos());
                self.lighting
                    .shade(sample(paint, across * cos, across * sin), if n % 4 == 0 { 0 } else { WHOLE })
                    .map(|c| c as u8)
            })
        };
        bodies.chain(cloths).chain(soft_bodies).chain(ropes).chain(liquids).flat_map(lit).collect()
    }
}

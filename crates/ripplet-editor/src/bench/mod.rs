//! The geometry bench: two shapes to move by hand, and what the collision code finds between them.

mod shapes;

use crate::runner::Stage;
use crate::view::{Change, Gizmo, Orbit, Sketch};
use crate::widgets::{ACCENT, FAULT, LIVE, choice, named};
use eframe::egui::{self, Color32, Sense, Slider, Stroke, Ui};
use ripplet::geometry::{Manifold, NarrowPhase, Separation};
use ripplet::{Pose, Quat, Shape, Vec3, vec3};

const COLORS: [Color32; 2] = [Color32::from_rgb(90, 160, 250), Color32::from_rgb(240, 140, 90)];
const NAMES: [&str; 2] = ["A", "B"];
const AXIS: Color32 = Color32::from_rgb(200, 170, 255);
/// A level with more boxes shows only so many.
const MOST_BOXES: usize = 4096;

struct Piece {
    name: String,
    /// As it was chosen, and as it is after scaling.
    original: Shape,
    shape: Shape,
    scale: Vec3,
    pose: Pose,
    level: Option<u32>,
}

pub(crate) struct Bench {
    pieces: Vec<Piece>,
    chosen: usize,
    gizmo: Gizmo,
    gripped: Option<(Pose, Vec3)>,
    orbit: Orbit,
    narrow: NarrowPhase,
    margin: f32,
    /// The closest points, the axis and the manifolds.
    shows: [bool; 3],
}

fn size_of(shape: &Shape) -> f32 {
    shape.aabb(&Pose::IDENTITY).size().max_element()
}

impl Piece {
    fn new(name: &str, shape: Shape, pose: Pose) -> Self {
        Self { name: name.into(), original: shape.clone(), shape, scale: Vec3::splat(1.0), pose, level: None }
    }

    /// It stays as it is if the engine refuses that size.
    fn rescale(&mut self, scale: Vec3) {
        if let Ok(shape) = shapes::scaled(&self.original, scale) {
            (self.shape, self.scale) = (shape, scale);
        }
    }

    /// The ends of its shadow on a line through `origin`.
    fn shadow(&self, origin: Vec3, axis: Vec3) -> [f32; 2] {
        let vertices = self.shape.surface().into_iter().flat_map(|surface| surface.vertices());
        let places = vertices.map(|&vertex| (self.pose.to_world(vertex) - origin).dot(axis));
        places.fold([f32::MAX, f32::MIN], |[low, high], place| [low.min(place), high.max(place)])
    }

    fn depth_of_tree(&self) -> u32 {
        let mut deepest = 0;
        self.shape
            .surface()
            .inspect(|surface| surface.bvh().visit_nodes(|_, depth| deepest = deepest.max(depth)));
        deepest
    }

    /// Returns how many boxes its level has.
    fn draw_tree(&self, sketch: &Sketch, color: Color32) -> usize {
        let (Some(surface), Some(level), mut count) = (self.shape.surface(), self.level, 0) else { return 0 };
        surface.bvh().visit_nodes(|bounds, depth| {
            count += usize::from(depth == level);
            if depth == level && count <= MOST_BOXES {
                sketch.bounds(bounds, self.pose, (1.0, color));
            }
        });
        count
    }
}

impl Bench {
    pub fn new() -> Self {
        let turned = Quat::from_axis_angle([0.3, 1.0, 0.6], 0.7);
        let starts = [
            ("box", Pose::at([-0.8, 0.0, 0.0])),
            ("hull", Pose { position: vec3(0.7, 0.2, 0.0), rotation: turned }),
        ];
        Self {
            pieces: starts
                .into_iter()
                .filter_map(|(name, pose)| Some(Piece::new(name, shapes::build(name).ok()?, pose)))
                .collect(),
            chosen: 1,
            gizmo: Gizmo::default(),
            gripped: None,
            orbit: Orbit { distance: 7.0, azimuth: 15.0, ..Orbit::default() },
            narrow: NarrowPhase::default(),
            margin: 0.02,
            shows: [true; 3],
        }
    }

    pub fn buttons(&mut self, ui: &mut Ui) {
        self.gizmo.buttons(ui, !ui.ctx().text_edit_focused());
    }

    fn findings(&mut self) -> (Option<Separation>, Vec<Manifold>) {
        let [a, b] = &self.pieces[..] else { return (None, Vec::new()) };
        let manifolds = self.narrow.collide(&a.shape, &a.pose, &b.shape, &b.pose, self.margin).to_vec();
        (a.shape.at(a.pose).separation(b.shape.at(b.pose), f32::INFINITY), manifolds)
    }

    /// The choices and the figures. The scene's own shapes are offered too.
    pub fn panel(&mut self, ui: &mut Ui, stage: Option<&Stage>) {
        ui.add_space(4.0);
        ui.heading("geometry bench");
        ui.weak("Click a shape, and move it by its handles.");
        let own = stage.iter().flat_map(|stage| &stage.shapes).filter(|(_, shape)| shape.surface().is_some());
        let names: Vec<&str> = shapes::NAMES.into_iter().chain(own.map(|(path, _)| path.as_str())).collect();
        for (index, piece) in self.pieces.iter_mut().enumerate() {
            ui.separator();
            ui.horizontal(|ui| {
                ui.colored_label(COLORS[index], NAMES[index]);
                if let Some(name) =
                    choice(ui, &format!("Shape {}", NAMES[index]), &piece.name, names.iter().copied())
                    && let Some(shape) = stage
                        .and_then(|stage| stage.shapes.get(name).cloned())
                        .or_else(|| shapes::build(name).ok())
                {
                    *piece = Piece::new(name, shape, piece.pose);
                    // One of the scene's may have any size, so it is brought to that of the others.
                    let size = size_of(&piece.shape);
                    piece.rescale(Vec3::splat(if (0.5..2.0).contains(&size) { 1.0 } else { 1.2 / size }));
                }
                for axis in 0..3 {
                    let field =
                        egui::DragValue::new(&mut piece.pose.position[axis]).speed(0.005).range(-1e3..=1e3);
                    named(
                        ui.add(field.max_decimals(3)),
                        &format!("{} {}", NAMES[index], ["x", "y", "z"][axis]),
                    );
                }
            });
            ui.horizontal(|ui| {
                let mut is_on = piece.level.is_some();
                named(ui.checkbox(&mut is_on, "BVH, level"), &format!("BVH of {}", NAMES[index]));
                let mut level = piece.level.unwrap_or(0);
                ui.add_enabled(is_on, Slider::new(&mut level, 0..=piece.depth_of_tree()));
                piece.level = is_on.then_some(level);
            });
        }
        ui.separator();
        self.figures(ui);
    }

    fn figures(&mut self, ui: &mut Ui) {
        let (separation, manifolds) = self.findings();
        let spelled = |v: Vec3| format!("({:.3}, {:.3}, {:.3})", v.x, v.y, v.z).replace("-0.000", "0.000");
        ui.checkbox(&mut self.shows[0], egui::RichText::new("Closest points").color(LIVE));
        if let Some(Separation { distance, points, .. }) = separation {
            ui.strong(format!(
                "{}: {:.4} m",
                if distance < 0.0 { "Depth" } else { "Distance" },
                distance.abs()
            ));
            points
                .iter()
                .zip(NAMES)
                .for_each(|(&point, name)| _ = ui.label(format!("On {name}: {}", spelled(point))));
        }
        ui.add_space(6.0);
        ui.checkbox(&mut self.shows[1], egui::RichText::new("Separating axis").color(AXIS));
        if let (Some(Separation { normal, .. }), [a, b]) = (separation, &self.pieces[..]) {
            let gap = b.shadow(Vec3::ZERO, normal)[0] - a.shadow(Vec3::ZERO, normal)[1];
            ui.label(format!("Axis: {}", spelled(normal)));
            ui.label(if gap > 0.0 {
                "Their shadows on it are apart."
            } else {
                "Their shadows on it overlap."
            });
        }
        ui.add_space(6.0);
        ui.checkbox(&mut self.shows[2], egui::RichText::new("Manifold").color(ACCENT));
        ui.add(Slider::new(&mut self.margin, 0.0..=0.5).text("m of margin"));
        let points: Vec<_> = manifolds.iter().flat_map(Manifold::points).collect();
        ui.strong(format!("Manifolds: {}, points: {}", manifolds.len(), points.len()));
        for point in points.iter().take(12) {
            ui.label(format!(
                "{} apart {:.4} m",
                spelled(self.pieces[0].pose.position + point.position),
                point.separation
            ));
        }
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let sketch = Sketch { painter: ui.painter_at(rect), lens: self.orbit.lens(rect) };
        sketch.painter.rect_filled(rect, 0.0, Color32::from_gray(24));
        for (place, stroke) in (-4..=4).map(|line| (0.5 * line as f32, (1.0, Color32::from_gray(44)))) {
            sketch.line(vec3(place, -1.0, -2.0), vec3(place, -1.0, 2.0), stroke);
            sketch.line(vec3(-2.0, -1.0, place), vec3(2.0, -1.0, place), stroke);
        }
        let mut order: Vec<_> = self.pieces.iter().zip(COLORS).collect();
        order.sort_by(|a, b| {
            sketch.lens.depth(b.0.pose.position).total_cmp(&sketch.lens.depth(a.0.pose.position))
        });
        for (piece, color) in order {
            sketch.shape(&piece.shape, piece.pose, color.gamma_multiply(0.6));
            if let (Some(level), count) = (piece.level, piece.draw_tree(&sketch, color)) {
                sketch.label(
                    piece.pose.position + Vec3::Y * 0.8,
                    &format!("level {level}: {count} of its boxes"),
                    color,
                );
            }
        }
        self.draw_findings(&sketch);

        if let Some(ray) =
            response.interact_pointer_pos().filter(|_| response.clicked()).map(|place| sketch.lens.ray(place))
        {
            let hits =
                self.pieces.iter().enumerate().filter_map(|(index, own)| {
                    Some((own.shape.at(own.pose).cast_ray(&ray)?.distance, index))
                });
            self.chosen = hits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.chosen, |hit| hit.1);
        }
        let Some(piece) = self.pieces.get_mut(self.chosen) else { return };
        let change = self.gizmo.show(ui, &response, &sketch, piece.pose);
        self.gripped.take_if(|_| !self.gizmo.is_held());
        match change.map(|change| (change, *self.gripped.get_or_insert((piece.pose, piece.scale)))) {
            Some((Change::Moved(shift, _), (pose, _))) => piece.pose.position = pose.position + shift,
            Some((Change::Turned(turn), (pose, _))) => {
                piece.pose.rotation = (turn * pose.rotation).normalize()
            }
            Some((Change::Scaled(factors), (_, scale))) => piece.rescale(scale.scale(factors)),
            None => {}
        }
        self.orbit.steer(&response, !self.gizmo.is_held());
    }

    fn draw_findings(&mut self, sketch: &Sketch) {
        let (separation, manifolds) = self.findings();
        if let Some(Separation { normal, points: [a, b], .. }) = separation.filter(|_| self.shows[1]) {
            let (middle, across) = ((a + b) * 0.5, normal.cross(sketch.lens.ahead).normalize_or_zero());
            sketch.ring(middle, normal, 0.8, (1.0, AXIS));
            // The axis is drawn beside the shapes, with the shadow of each on it.
            let origin = middle + across * (-1.05 * across.dot(sketch.lens.up).signum());
            sketch.arrow(origin - normal * 1.8, origin + normal * 1.8, Stroke::new(1.0, AXIS));
            for ((piece, color), point) in self.pieces.iter().zip(COLORS).zip([a, b]) {
                let [low, high] = piece.shadow(origin, normal);
                sketch.line(origin + normal * low, origin + normal * high, (5.0, color.gamma_multiply(0.75)));
                sketch.line(
                    point,
                    origin + normal * (point - origin).dot(normal),
                    (1.0, AXIS.gamma_multiply(0.4)),
                );
            }
        }
        for manifold in manifolds.iter().filter(|_| self.shows[2]) {
            let points: Vec<Vec3> =
                manifold.points().iter().map(|point| self.pieces[0].pose.position + point.position).collect();
            for (index, &point) in points.iter().enumerate() {
                points[..index].iter().for_each(|&other| sketch.line(other, point, (1.0, ACCENT)));
                sketch.arrow(point, point + manifold.normal * 0.25, Stroke::new(1.5, ACCENT));
                sketch.dot(point, 3.5, ACCENT);
            }
        }
        if let Some(Separation { distance, points: [a, b], .. }) = separation.filter(|_| self.shows[0]) {
            let color = if distance < 0.0 { FAULT } else { LIVE };
            sketch.line(a, b, (2.0, color));
            [a, b].into_iter().for_each(|point| sketch.dot(point, 4.0, color));
            sketch.label((a + b) * 0.5, &format!("{distance:.3} m"), color);
        }
    }
}

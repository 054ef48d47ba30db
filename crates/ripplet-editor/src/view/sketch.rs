//! Lines and see-through shapes, painted over a view.

use super::Lens;
use eframe::egui::{Align2, Color32, FontId, Mesh, Painter, Stroke};
use ripplet::{Aabb, Pose, Shape, Vec3};

/// A finer mesh is shown by its box.
const MOST_TRIANGLES: usize = 100_000;

pub(crate) struct Sketch {
    pub painter: Painter,
    pub lens: Lens,
}

impl Sketch {
    pub fn line(&self, from: Vec3, to: Vec3, stroke: impl Into<Stroke>) {
        if let Some(ends) = self.lens.segment(from, to) {
            self.painter.line_segment(ends, stroke);
        }
    }

    pub fn arrow(&self, from: Vec3, to: Vec3, stroke: Stroke) {
        if let Some([tail, tip]) = self.lens.segment(from, to) {
            let back = (tail - tip).normalized() * 4.5 * stroke.width.max(2.0);
            self.painter.line_segment([tail, tip + back * 0.5], stroke);
            let head = vec![tip, tip + back + back.rot90() * 0.4, tip + back - back.rot90() * 0.4];
            self.painter.add(eframe::egui::Shape::convex_polygon(head, stroke.color, Stroke::NONE));
        }
    }

    pub fn dot(&self, at: Vec3, radius: f32, color: Color32) {
        self.lens.project(at).map(|place| self.painter.circle(place, radius, color, (1.0, Color32::BLACK)));
    }

    pub fn label(&self, at: Vec3, text: &str, color: Color32) {
        if let Some(place) = self.lens.project(at) {
            let galley = self.painter.layout_no_wrap(text.into(), FontId::proportional(12.0), color);
            let rect =
                Align2::LEFT_CENTER.anchor_size(place + eframe::egui::vec2(11.0, -11.0), galley.size());
            self.painter.rect_filled(rect.expand(2.0), 3.0, Color32::from_black_alpha(170));
            self.painter.galley(rect.min, galley, color);
        }
    }

    /// A box in the frame of a pose.
    pub fn bounds(&self, bounds: Aabb, pose: Pose, stroke: impl Into<Stroke> + Copy) {
        let corner = |bits: usize| {
            pose.to_world([0, 1, 2].map(|axis| [bounds.min, bounds.max][bits >> axis & 1][axis]).into())
        };
        for (bits, axis) in (0..8).flat_map(|bits| (0..3).map(move |axis| (bits, axis))) {
            if bits >> axis & 1 == 0 && bounds.size().is_finite() {
                self.line(corner(bits), corner(bits | 1 << axis), stroke);
            }
        }
    }

    /// A circle round a unit axis.
    pub fn ring(&self, center: Vec3, axis: Vec3, radius: f32, stroke: impl Into<Stroke> + Copy) {
        ring(center, axis, radius).windows(2).for_each(|ends| self.line(ends[0], ends[1], stroke));
    }

    /// The triangles that face the eye, lit from there, the furthest first.
    pub fn shape(&self, shape: &Shape, pose: Pose, color: Color32) {
        let Some(surface) = shape.surface() else { return };
        if surface.triangles().len() > MOST_TRIANGLES {
            return self.bounds(shape.aabb(&Pose::IDENTITY), pose, (1.0, color));
        }
        let mut faces = Vec::new();
        for triangle in 0..surface.triangles().len() as u32 {
            let corners = surface.corners(triangle).map(|corner| pose.to_world(corner));
            let normal = pose.rotation.rotate(surface.normal(triangle));
            if let [Some(a), Some(b), Some(c)] = corners.map(|corner| self.lens.project(corner))
                && (normal.dot(self.lens.eye - corners[0]) > 0.0 || !surface.is_closed())
            {
                let light = normal
                    .dot((self.lens.up * 0.7 - self.lens.ahead + self.lens.right * 0.3).normalize_or_zero())
                    .abs();
                let shaded = color.lerp_to_gamma(Color32::from_black_alpha(color.a()), 0.7 * (1.0 - light));
                faces.push((self.lens.depth(corners[0] + corners[1] + corners[2]), [a, b, c], shaded));
            }
        }
        faces.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let mut mesh = Mesh::default();
        for (first, (_, corners, color)) in (0..).step_by(3).zip(faces) {
            corners.into_iter().for_each(|corner| mesh.colored_vertex(corner, color));
            mesh.add_triangle(first, first + 1, first + 2);
        }
        self.painter.add(mesh);
    }
}

/// Its last point is its first.
pub(super) fn ring(center: Vec3, axis: Vec3, radius: f32) -> [Vec3; 49] {
    let across = axis.perpendicular();
    std::array::from_fn(|index| {
        let (sine, cosine) = (std::f32::consts::TAU * index as f32 / 48.0).sin_cos();
        center + (across * cosine + axis.cross(across) * sine) * radius
    })
}

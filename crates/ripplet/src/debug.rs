//! Lines that show what the engine sees, for any renderer to draw.

use crate::{Aabb, Pose, Shape, Vec3, World, vec3};
use ripplet_compute::Real;
use ripplet_geometry::ShapeKind;

/// Segments in a circle.
const SEGMENTS: usize = 24;

/// What [`World::debug_lines`] draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugLayer {
    /// The outlines of the bodies that are not asleep.
    Shapes,
    /// The outlines of those that are.
    SleepingShapes,
    /// Each contact point, as a short line along its normal.
    Contacts,
    /// Each joint's axes, and a line from each anchor to its body's centre and to the other anchor.
    Joints,
    /// The boxes of the broad phase.
    Tree,
}

type Pen<'a> = &'a mut dyn FnMut(Vec3, Vec3);

impl World {
    /// Calls `line` with the two ends of each line of a layer, in the world.
    pub fn debug_lines(&self, layer: DebugLayer, mut line: impl FnMut(Vec3, Vec3)) {
        match layer {
            DebugLayer::Shapes | DebugLayer::SleepingShapes => {
                let is_shown = |asleep: bool| asleep == (layer == DebugLayer::SleepingShapes);
                for body in self.state.bodies.iter().filter(|body| is_shown(body.rest.is_asleep())) {
                    outline(&body.shape, body.pose(), &mut line);
                }
            }
            DebugLayer::Contacts => self.draw_contacts(&mut line),
            DebugLayer::Joints => self.draw_joints(&mut line),
            DebugLayer::Tree => {
                self.state.broad_phase.visit_structure(|bounds, _| draw_box(bounds, &mut line))
            }
        }
    }

    fn draw_contacts(&self, line: Pen<'_>) {
        for contact in self.state.all_contacts() {
            let [Some(a), Some(b)] = contact.bodies.map(|body| self.state.bodies.get(body as usize)) else {
                continue;
            };
            for patch in &contact.patches {
                let normal = a.rotation.rotate(patch.normal.xyz()) * (0.25 * a.radius.at_most(b.radius));
                for [anchor, _] in patch.anchors() {
                    let point = a.center + a.rotation.rotate(anchor.xyz());
                    line(point, point + normal);
                }
            }
        }
    }

    fn draw_joints(&self, line: Pen<'_>) {
        for joint in self.state.joints.all.iter().filter(|joint| !joint.broken) {
            let bodies = joint.bodies.map(|body| &self.state.bodies[body as usize]);
            let frames = [0, 1].map(|end| bodies[end].pose() * joint.frames[end]);
            let size = 0.25 * bodies[0].radius.at_most(bodies[1].radius);
            line(frames[0].position, frames[1].position);
            for (body, frame) in bodies.into_iter().zip(frames) {
                line(frame.position, body.center);
                // The joint's own axis is the long one.
                for axis in [Vec3::X * 2.0, Vec3::Y, Vec3::Z] {
                    line(frame.position, frame.to_world(axis * size));
                }
            }
        }
    }
}

fn outline(shape: &Shape, pose: Pose, line: Pen<'_>) {
    let mut placed = |from: Vec3, to: Vec3| line(pose.to_world(from), pose.to_world(to));
    match shape.kind() {
        ShapeKind::Compound(parts) => parts.iter().for_each(|(part, at)| outline(part, pose * *at, line)),
        ShapeKind::Sphere { radius } => draw_round(radius, 0.0, true, &mut placed),
        ShapeKind::Capsule { radius, length } => draw_round(radius, length, true, &mut placed),
        ShapeKind::Cylinder { radius, length } => draw_round(radius, length, false, &mut placed),
        ShapeKind::Plane { normal } => {
            let (u, v) = (normal.perpendicular(), normal.cross(normal.perpendicular()));
            for metres in (-5..=5).map(|metres| metres as f32) {
                placed(u * metres - v * 5.0, u * metres + v * 5.0);
                placed(v * metres - u * 5.0, v * metres + u * 5.0);
            }
        }
        _ => draw_creases(shape, &mut placed),
    }
}

/// The edges of a surface, but for those between two triangles in one plane.
fn draw_creases(shape: &Shape, line: Pen<'_>) {
    let Some(mesh) = shape.surface() else { return };
    let mut sides = Vec::new();
    for &[a, b, c] in mesh.triangles() {
        let [p, q, r] = [a, b, c].map(|vertex| mesh.vertices()[vertex as usize]);
        let normal = (q - p).cross(r - p).normalize_or_zero();
        sides.extend([[a, b], [b, c], [c, a]].map(|[from, to]| ([from.min(to), from.max(to)], normal)));
    }
    sides.sort_by_key(|side| side.0);
    for edge in sides.chunk_by(|a, b| a.0 == b.0) {
        if !matches!(edge, [left, right] if left.1.dot(right.1) > 0.999_99) {
            line(mesh.vertices()[edge[0].0[0] as usize], mesh.vertices()[edge[0].0[1] as usize]);
        }
    }
}

/// Two rims `length` apart along y, four lines between them, and two arcs over each end if it is `domed`.
fn draw_round(radius: f32, length: f32, domed: bool, line: Pen<'_>) {
    let around = |step: usize| {
        let (sine, cosine) = libm::sincosf(std::f32::consts::TAU * step as f32 / SEGMENTS as f32);
        (sine * radius, cosine * radius)
    };
    for step in 0..SEGMENTS {
        let ((s0, c0), (s1, c1), half) = (around(step), around(step + 1), 0.5 * length);
        line(vec3(c0, half, s0), vec3(c1, half, s1));
        if length > 0.0 {
            line(vec3(c0, -half, s0), vec3(c1, -half, s1));
        }
        if length > 0.0 && step % (SEGMENTS / 4) == 0 {
            line(vec3(c0, -half, s0), vec3(c0, half, s0));
        }
        if domed {
            let end = if step < SEGMENTS / 2 { half } else { -half };
            line(vec3(c0, s0 + end, 0.0), vec3(c1, s1 + end, 0.0));
            line(vec3(0.0, s0 + end, c0), vec3(0.0, s1 + end, c1));
        }
    }
}

fn draw_box(bounds: Aabb, line: Pen<'_>) {
    let corner = |bits: usize| {
        Vec3::from(
            [0, 1, 2].map(|axis| if bits >> axis & 1 == 1 { bounds.max[axis] } else { bounds.min[axis] }),
        )
    };
    for (bits, axis) in (0..8).flat_map(|bits| (0..3).map(move |axis| (bits, axis))) {
        if bits >> axis & 1 == 0 && bounds.min.x <= bounds.max.x {
            line(corner(bits), corner(bits | 1 << axis));
        }
    }
}

//! Handles that move, turn and scale.

use super::Lens;
use super::sketch::{Sketch, ring};
use crate::widgets::ACCENT;
use eframe::egui::{
    self, Color32, Id, Key, Pos2, Rect, Response, Sense, Stroke, Ui, WidgetInfo, WidgetType, vec2,
};
use ripplet::{Pose, Quat, Ray, Vec3};

/// In points.
const SIZE: f32 = 84.0;
const REACH: f32 = 8.0;
const AXES: [(Vec3, &str, Color32); 3] = [
    (Vec3::X, "x", Color32::from_rgb(240, 80, 80)),
    (Vec3::Y, "y", Color32::from_rgb(110, 215, 80)),
    (Vec3::Z, "z", Color32::from_rgb(80, 140, 255)),
];
/// The handle after those of the axes: it moves across the view, or scales evenly.
const MIDDLE: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}

/// All that a drag has done since it began.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// With the precision that it has.
    Moved(Vec3, f32),
    Turned(Quat),
    /// Along its own axes.
    Scaled(Vec3),
}

struct Grip {
    handle: usize,
    pose: Pose,
    pointer: Pos2,
}

#[derive(Default)]
pub(crate) struct Gizmo {
    pub tool: Tool,
    grip: Option<Grip>,
}

fn distance_to(place: Pos2, [from, to]: [Pos2; 2]) -> f32 {
    let share = ((place - from).dot(to - from) / (to - from).length_sq().max(1e-6)).clamp(0.0, 1.0);
    place.distance(from.lerp(to, share))
}

impl Gizmo {
    pub fn buttons(&mut self, ui: &mut Ui, has_keys: bool) {
        for (tool, name, key) in
            [(Tool::Move, "Move", Key::G), (Tool::Turn, "Turn", Key::R), (Tool::Scale, "Scale", Key::S)]
        {
            let is_typed = has_keys && ui.input(|input| input.key_pressed(key) && input.modifiers.is_none());
            let button = ui
                .selectable_label(self.tool == tool, name)
                .on_hover_text(format!("{}; hold Ctrl to snap", key.name()));
            if (button.clicked() || is_typed) && self.grip.is_none() {
                self.tool = tool;
            }
        }
    }

    pub fn is_held(&self) -> bool {
        self.grip.is_some()
    }

    pub fn let_go(&mut self) {
        self.grip = None;
    }

    fn axis(&self, handle: usize, pose: Pose) -> Vec3 {
        if self.tool == Tool::Scale { pose.rotation.rotate(AXES[handle].0) } else { AXES[handle].0 }
    }

    /// The lines of a handle.
    fn outline(&self, handle: usize, pose: Pose, lens: &Lens) -> Vec<Vec3> {
        let (center, size) = (pose.position, SIZE * lens.grain(pose.position));
        match (handle, self.tool) {
            (MIDDLE, Tool::Turn) => Vec::new(),
            (MIDDLE, _) => vec![center; 2],
            (_, Tool::Turn) => ring(center, self.axis(handle, pose), 0.8 * size).into(),
            _ => [0.2, 1.0].map(|share| center + self.axis(handle, pose) * (share * size)).into(),
        }
    }

    fn under(&self, place: Pos2, pose: Pose, lens: &Lens) -> Option<usize> {
        let distance = |handle: usize| {
            let lines = self.outline(handle, pose, lens);
            let distances =
                lines.windows(2).filter_map(|ends| Some(distance_to(place, lens.segment(ends[0], ends[1])?)));
            distances.fold(f32::MAX, f32::min) - if handle == MIDDLE { 4.0 } else { 0.0 }
        };
        (0..=MIDDLE)
            .map(|handle| (distance(handle), handle))
            .filter(|own| own.0 < REACH)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|own| own.1)
    }

    /// Draws the handles at a pose, and follows a drag of one.
    pub fn show(&mut self, ui: &Ui, response: &Response, sketch: &Sketch, pose: Pose) -> Option<Change> {
        let (lens, snaps) = (&sketch.lens, ui.input(|input| input.modifiers.command));
        if let Some(pointer) = ui
            .input(|input| input.pointer.press_origin())
            .filter(|_| response.drag_started_by(egui::PointerButton::Primary))
        {
            self.grip = self.under(pointer, pose, lens).map(|handle| Grip { handle, pose, pointer });
        }
        self.grip.take_if(|_| !response.dragged());
        let hovered = response
            .hover_pos()
            .filter(|_| !response.dragged())
            .and_then(|place| self.under(place, pose, lens));
        let active = self.grip.as_ref().map(|grip| grip.handle).or(hovered);
        (0..=MIDDLE).for_each(|handle| self.draw(ui, sketch, pose, handle, active == Some(handle)));
        self.change(self.grip.as_ref()?, response.interact_pointer_pos()?, lens, snaps)
    }

    fn draw(&self, ui: &Ui, sketch: &Sketch, pose: Pose, handle: usize, is_active: bool) {
        let (_, name, color) = AXES.get(handle).copied().unwrap_or((Vec3::ZERO, "middle", Color32::WHITE));
        let (lines, stroke) = (
            self.outline(handle, pose, &sketch.lens),
            Stroke::new(2.5, if is_active { ACCENT } else { color }),
        );
        let Some(end) =
            lines.get(if self.tool == Tool::Turn { 6 } else { 1 }).and_then(|&end| sketch.lens.project(end))
        else {
            return;
        };
        let knob = Rect::from_center_size(end, vec2(9.0, 9.0));
        match (handle, self.tool) {
            (MIDDLE, _) => _ = sketch.painter.circle_stroke(end, 7.0, stroke),
            (_, Tool::Move) => sketch.arrow(lines[0], lines[1], stroke),
            _ => lines.windows(2).for_each(|ends| sketch.line(ends[0], ends[1], stroke)),
        }
        if self.tool == Tool::Scale && handle != MIDDLE {
            sketch.painter.rect_filled(knob, 1.0, stroke.color);
        }
        ui.interact(knob, Id::new(("handle", handle)), Sense::hover())
            .widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, format!("Handle {name}")));
    }

    fn change(&self, grip: &Grip, pointer: Pos2, lens: &Lens, snaps: bool) -> Option<Change> {
        let (center, grain) = (grip.pose.position, lens.grain(grip.pose.position));
        let snapped = |value: f32, step: f32| if snaps { (value / step).round() * step } else { value };
        let stride = 10f32.powf((50.0 * grain).log10().floor());
        let factor = |exponent: f32| snapped(exponent.clamp(-6.0, 6.0).exp(), 0.25).max(0.01);
        if grip.handle == MIDDLE {
            let shift = lens.beside(center, pointer) - lens.beside(center, grip.pointer);
            return Some(match self.tool {
                Tool::Scale => Change::Scaled(Vec3::splat(factor(
                    (pointer - grip.pointer).dot(vec2(1.0, -1.0)) / (1.5 * SIZE),
                ))),
                _ => Change::Moved(shift.to_array().map(|part| snapped(part, stride)).into(), grain),
            });
        }
        let axis = self.axis(grip.handle, grip.pose);
        // Along the axis, to where it comes nearest to the pointer's ray.
        let along =
            |place: Pos2| (Ray::line(center, axis).closest_to(&lens.ray(place))[0] - center).dot(axis);
        let slide = Some(along(pointer) - along(grip.pointer)).filter(|slide| slide.abs() < 1e5 * grain)?;
        Some(match self.tool {
            Tool::Move => Change::Moved(axis * snapped(slide, stride), grain),
            Tool::Scale => Change::Scaled(
                Vec3::splat(1.0) + AXES[grip.handle].0 * (factor(slide / (SIZE * grain)) - 1.0),
            ),
            Tool::Turn => {
                // The screen's y is down, so its angles are clockwise.
                let middle = lens.project(center)?;
                let angle = ((grip.pointer - middle).angle() - (pointer - middle).angle())
                    * axis.dot(lens.eye - center).signum();
                Change::Turned(Quat::from_axis_angle(
                    axis,
                    snapped(angle.to_degrees().round(), 15.0).to_radians(),
                ))
            }
        })
    }
}

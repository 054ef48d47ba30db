//! The 3D view: the picture, the camera, and what the pointer does there.

mod darkroom;
mod driving;
mod gizmo;
mod markers;
mod orbit;
mod placement;
mod sketch;
#[cfg(test)]
mod tests;
mod things;

pub(crate) use gizmo::{Change, Gizmo};
pub(crate) use orbit::{Lens, Orbit};
pub(crate) use sketch::Sketch;

use crate::document::{Document, NodeRef, Step, Value};
use crate::runner::{Order, Runner, Sight};
use crate::widgets::{ACCENT, FAULT, named};
use darkroom::{Darkroom, Subject};
use driving::Driving;
use eframe::egui::{self, Color32, Key, PointerButton, Rect, Response, RichText, Sense, Ui, pos2};
use gizmo::Tool;
use placement::Placement;
use ripplet::{Aabb, Vec3};
use ripplet_render::{Framing, Overlay};
use std::sync::Arc;
use std::time::Duration;

/// What the view works on in one frame.
pub(crate) struct Scope<'a> {
    pub document: &'a mut Document,
    pub chosen: &'a mut NodeRef,
    pub runner: &'a mut Runner,
    pub sight: Option<&'a Arc<Sight>>,
}

#[derive(Default)]
pub(crate) struct View {
    /// `None` until it is first shown, and for good if it `draws_nothing`.
    darkroom: Option<Darkroom>,
    pub draws_nothing: bool,
    orbit: Orbit,
    /// Until the user moves the camera or a handle, each version of the scene is framed anew.
    is_camera_free: bool,
    seen: Option<(Arc<Sight>, Framing, Aabb)>,
    followed: Option<Vec3>,
    gizmo: Gizmo,
    /// Which of the chosen node's placements has the handles.
    part: Vec<Step>,
    /// What the scene was when a handle was gripped.
    gripped: Option<(Placement, Value)>,
    /// Where something was taken hold of.
    held: Option<Vec3>,
    driving: Driving,
    overlays: Vec<Overlay>,
    wants_frame: bool,
}

impl View {
    /// For another scene.
    pub fn clear(&mut self) {
        (self.is_camera_free, self.seen, self.followed, self.driving.node) = (false, None, None, None);
    }

    pub fn is_driving(&self) -> bool {
        self.driving.node.is_some()
    }

    pub fn is_gripping(&self) -> bool {
        self.gizmo.is_held()
    }

    /// Of the last picture while things moved.
    pub fn drawing_time(&self) -> Option<Duration> {
        self.darkroom.as_ref().map(|darkroom| darkroom.last_time)
    }

    pub fn buttons(&mut self, ui: &mut Ui, scope: &mut Scope<'_>) {
        let has_keys = !ui.ctx().text_edit_focused();
        self.gizmo.buttons(ui, has_keys && !self.is_driving());
        ui.separator();
        let frame = ui.button("Frame").on_hover_text("F: look at what is chosen, or else at everything");
        self.wants_frame |= frame.clicked() || has_keys && ui.input(|input| input.key_pressed(Key::F));
        ui.separator();
        for overlay in Overlay::ALL {
            let mut is_on = self.overlays.contains(&overlay);
            if ui.checkbox(&mut is_on, overlay.name()).changed() {
                self.overlays.retain(|own| *own != overlay);
                self.overlays.extend(is_on.then_some(overlay));
                scope.runner.send(Order::Layers(
                    self.overlays.iter().flat_map(|own| own.layers()).copied().collect(),
                ));
            }
        }
        ui.separator();
        self.driving.button(ui, scope.document, scope.chosen, scope.runner);
    }

    pub fn show(&mut self, ui: &mut Ui, scope: &mut Scope<'_>) {
        let (rect, response) =
            ui.allocate_exact_size(ui.available_size().max(egui::Vec2::splat(8.0)), Sense::click_and_drag());
        let (response, painter) = (named(response, "3D view"), ui.painter_at(rect));
        painter.rect_filled(rect, 0.0, Color32::from_gray(42));
        let Some(sight) = scope.sight else { return };
        let action = self.aim(scope, sight, rect);
        let has_wireframe = self.overlays.contains(&Overlay::Wireframe);
        let mut shown = Subject {
            sight: sight.clone(),
            orbit: self.orbit,
            action,
            size: rect.size() * ui.pixels_per_point(),
            has_wireframe,
        };
        if !self.draws_nothing {
            let darkroom = self.darkroom.get_or_insert_with(|| Darkroom::new(ui.ctx().clone()));
            darkroom.update(ui.ctx(), shown.clone());
            if let Some((texture, subject)) = &darkroom.picture {
                // What is drawn over a picture and picked in it must agree with that picture, which may be behind.
                shown = subject.clone();
                let place =
                    Rect::from_center_size(rect.center(), subject.size * (rect.height() / subject.size.y));
                painter.image(
                    texture.id(),
                    place,
                    Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                    Color32::WHITE,
                );
            } else {
                let text =
                    darkroom.error.as_ref().map_or(RichText::new("Preparing the picture…"), |error| {
                        RichText::new(error).color(FAULT)
                    });
                ui.place(rect, egui::Label::new(text).selectable(false));
            }
        }
        let sketch = Sketch { painter, lens: shown.orbit.lens(rect) };
        self.overlay(ui, &response, &sketch, scope, &shown.sight);
        self.drag(ui, &response, &sketch, scope, &shown.sight);
        self.is_camera_free |= self.orbit.steer(&response, !self.gizmo.is_held() && self.held.is_none());
        self.driving.send_keys(ui, &sketch.lens, scope.runner);
    }

    /// Moves the camera as the scene asks, and returns the box that matters.
    fn aim(&mut self, scope: &Scope<'_>, sight: &Arc<Sight>, rect: Rect) -> Aabb {
        let camera = sight.stage.appearance.camera;
        let is_restaged = self.seen.as_ref().is_none_or(|(seen, ..)| !Arc::ptr_eq(&seen.stage, &sight.stage));
        let is_recast = self
            .seen
            .as_ref()
            .is_some_and(|(seen, ..)| format!("{:?}", seen.stage.appearance.camera) != format!("{camera:?}"));
        let (framing, action) = match self.seen.take() {
            Some((seen, framing, action)) if Arc::ptr_eq(&seen, sight) => (framing, action),
            seen => {
                let goes_on = |(seen, ..): &(Arc<Sight>, _, _)| !is_restaged && seen.step <= sight.step;
                let mut framing =
                    seen.filter(goes_on).map_or_else(|| Framing::new(&sight.stage.first), |seen| seen.1);
                let action = framing.follow(&sight.frame);
                (framing, action)
            }
        };
        self.seen = Some((sight.clone(), framing, action));
        if is_recast || is_restaged && !self.is_camera_free && sight.step == 0 {
            (self.orbit, self.followed) =
                (Orbit::fitting(&camera.aimed(&sight.frame), framing.start(), rect.size()), None);
            // A film's lens is long. This leaves room to work in.
            self.orbit.distance *= 1.15;
        }
        if std::mem::take(&mut self.wants_frame) {
            let boxes = things::boxes_of(&sight.frame, scope.document, scope.chosen);
            let bounds = boxes
                .iter()
                .map(|(bounds, pose)| bounds.transformed(pose))
                .reduce(Aabb::union)
                .unwrap_or(action);
            let narrowest = self.orbit.field_of_view.to_radians() / 2.0 * rect.aspect_ratio().min(1.0);
            (self.orbit.target, self.is_camera_free) = (bounds.center(), true);
            self.orbit.distance = (0.55 * bounds.size().length() / narrowest.sin()).max(1e-3);
        }
        let driven = self.driving.middle(scope.document, &sight.frame);
        let followed = driven.or(camera.follows.and(camera.aimed(&sight.frame).target));
        if let Some((now, before)) = followed.zip(std::mem::replace(&mut self.followed, followed)) {
            self.orbit.target += now - before;
        }
        self.orbit.target = driven.unwrap_or(self.orbit.target);
        action
    }

    /// Markers, the chosen node and its handles, and clicks that choose.
    fn overlay(
        &mut self,
        ui: &Ui,
        response: &Response,
        sketch: &Sketch,
        scope: &mut Scope<'_>,
        shown: &Sight,
    ) {
        let (document, chosen) = (&mut *scope.document, &mut *scope.chosen);
        let markers = markers::all(document, chosen);
        let hovered = response.hover_pos().and_then(|place| markers::under(&markers, sketch, place));
        for marker in &markers {
            markers::draw(marker, sketch, document, hovered.is_some_and(|own| own.path == marker.path));
        }
        for (bounds, pose) in things::boxes_of(&shown.frame, document, chosen) {
            sketch.bounds(bounds, pose, (1.5, ACCENT));
        }
        if let Some(place) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let picked = || {
                things::pick(&shown.frame, document, &sketch.lens.ray(place), spread(&sketch.lens))
                    .map(|picked| picked.node)
            };
            *chosen = hovered.map(|marker| marker.node.clone()).or_else(picked).unwrap_or(NodeRef::SCENE);
            self.part = hovered.map_or(Vec::new(), |marker| marker.path.clone());
        }

        let placements = Placement::of(document, chosen);
        let placement = placements.iter().find(|own| own.path == self.part).or(placements.first());
        // The handles of something that has moved on would only be in the way of dragging it.
        let is_under_way = scope.runner.is_playing() && markers::is_drawn(chosen) && !self.gizmo.is_held();
        let has_handles = |placement: &&Placement| match self.gizmo.tool {
            Tool::Move => true,
            Tool::Turn => placement.can_turn(),
            Tool::Scale => placement.can_scale(document.values()),
        };
        let placement = placement.filter(|_| !is_under_way && document.is_editable());
        if let Some(placement) =
            placement.filter(|_| !markers::is_drawn(chosen) || self.gizmo.is_held() || chosen.kind == "fluid")
        {
            markers::outline(placement, sketch, document, &scope.sight.map_or(shown, |sight| sight).stage);
        }
        let Some(placement) = placement.filter(has_handles) else { return self.gizmo.let_go() };
        let change = self.gizmo.show(ui, response, sketch, placement.pose());
        self.gripped.take_if(|_| !self.gizmo.is_held());
        if let Some(change) = change {
            let (placement, before) =
                self.gripped.get_or_insert_with(|| (placement.clone(), document.values().clone()));
            document.edit(|root| {
                root.clone_from(before);
                placement.apply(root, change);
            });
            self.is_camera_free = true;
        }
    }

    /// While it runs, a drag that starts on something that can move pulls that along.
    fn drag(&mut self, ui: &Ui, response: &Response, sketch: &Sketch, scope: &mut Scope<'_>, shown: &Sight) {
        // One that has merely reached its end runs on.
        let is_running = scope.runner.is_playing() || shown.step == shown.stage.steps.max(1);
        let starts = response.drag_started_by(PointerButton::Primary) && is_running && !self.gizmo.is_held();
        if let Some(place) = ui.input(|input| input.pointer.press_origin()).filter(|_| starts)
            && let Some(picked) =
                things::pick(&shown.frame, scope.document, &sketch.lens.ray(place), spread(&sketch.lens))
            && picked.can_move
        {
            self.held = Some(picked.point);
            scope.runner.send(Order::Grab(picked.node.to_string(), picked.point));
            scope.runner.play(true);
        }
        match (self.held, response.interact_pointer_pos().filter(|_| response.dragged())) {
            (Some(point), Some(place)) => {
                let target = sketch.lens.beside(point, place);
                if self.held.replace(target) != Some(target) && response.drag_delta() != egui::Vec2::ZERO {
                    scope.runner.send(Order::Pull(target));
                }
                sketch.dot(target, 5.0, ACCENT);
                ui.ctx().set_cursor_icon(egui::CursorIcon::Grabbing);
            }
            (Some(_), None) => {
                self.held = None;
                scope.runner.send(Order::Release);
            }
            _ => {}
        }
    }
}

/// The angle, in radians, within which a pointer meets a thin thing.
fn spread(lens: &Lens) -> f32 {
    4.0 * lens.grain(lens.eye + lens.ahead * 1e3) / 1e3
}

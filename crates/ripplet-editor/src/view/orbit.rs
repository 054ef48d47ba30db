//! A camera that goes round a point, and the way between the world and the screen.

use eframe::egui::{PointerButton, Pos2, Rect, Response, Vec2, vec2};
use ripplet::{Aabb, Ray, Vec3, vec3};
use ripplet_render::Shot;
use ripplet_scene::Camera;

const DEGREES_A_POINT: f32 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Orbit {
    pub target: Vec3,
    pub distance: f32,
    /// In degrees, as a scene's camera has them.
    pub azimuth: f32,
    pub elevation: f32,
    pub field_of_view: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { target: Vec3::ZERO, distance: 6.0, azimuth: 24.0, elevation: 20.0, field_of_view: 26.0 }
    }
}

impl Orbit {
    /// Sees all of a box, as far as the camera leaves it the choice.
    pub fn fitting(camera: &Camera, action: Aabb, size: Vec2) -> Self {
        let Shot { eye, azimuth, elevation, field_of_view, .. } =
            Shot::fitting(camera, action, [size.x as u32 + 1, size.y as u32 + 1]);
        let orbit = Self { azimuth, elevation, field_of_view, ..Self::default() };
        let ahead = orbit.axes()[2];
        let distance = (camera.target.unwrap_or(action.center()) - eye).dot(ahead).max(1e-3);
        Self { target: eye + ahead * distance, distance, ..orbit }
    }

    /// To the right, upwards and ahead.
    fn axes(&self) -> [Vec3; 3] {
        let ((sin_a, cos_a), (sin_e, cos_e)) =
            (self.azimuth.to_radians().sin_cos(), self.elevation.to_radians().sin_cos());
        let (right, ahead) = (vec3(cos_a, 0.0, -sin_a), -vec3(sin_a * cos_e, sin_e, cos_a * cos_e));
        [right, right.cross(ahead), ahead]
    }

    pub fn lens(&self, rect: Rect) -> Lens {
        let [right, up, ahead] = self.axes();
        let focal_length = rect.height().max(1.0) / 2.0 / (self.field_of_view.to_radians() / 2.0).tan();
        Lens {
            eye: self.target - ahead * self.distance,
            right,
            up,
            ahead,
            focal_length,
            near: 1e-3 * self.distance,
            rect,
        }
    }

    /// Orbits, pans and zooms. The main button counts only if it `is_free`. Returns whether anything moved.
    pub fn steer(&mut self, response: &Response, is_free: bool) -> bool {
        let (before, lens, drag) = (*self, self.lens(response.rect), response.drag_delta());
        let (shift, scroll, pinch) = response
            .ctx
            .input(|input| (input.modifiers.shift, input.smooth_scroll_delta.y, input.zoom_delta()));
        let is_turning = response.dragged_by(PointerButton::Secondary)
            || (is_free && response.dragged_by(PointerButton::Primary));
        if response.dragged_by(PointerButton::Middle) || (is_turning && shift) {
            self.target += (lens.up * drag.y - lens.right * drag.x) * (self.distance / lens.focal_length);
        } else if is_turning {
            self.azimuth -= DEGREES_A_POINT * drag.x;
            self.elevation = (self.elevation + DEGREES_A_POINT * drag.y).clamp(-90.0, 90.0);
        }
        if response.contains_pointer() {
            self.distance = (self.distance * (-0.003 * scroll).exp() / pinch).clamp(1e-3, 1e6);
        }
        *self != before
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lens {
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub ahead: Vec3,
    /// In points.
    focal_length: f32,
    near: f32,
    pub rect: Rect,
}

impl Lens {
    pub fn depth(&self, point: Vec3) -> f32 {
        (point - self.eye).dot(self.ahead)
    }

    /// `None` behind the eye.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let (arm, depth) = (point - self.eye, self.depth(point));
        let place =
            self.rect.center() + vec2(arm.dot(self.right), -arm.dot(self.up)) * (self.focal_length / depth);
        (depth >= 0.5 * self.near && place.is_finite()).then_some(place)
    }

    /// The part of a line that is ahead.
    pub fn segment(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let cut = |end: Vec3, other: Vec3| match (self.depth(end), self.depth(other)) {
            (own, far) if own < self.near && far > self.near => {
                end + (other - end) * ((self.near - own) / (far - own))
            }
            _ => end,
        };
        Some([self.project(cut(from, to))?, self.project(cut(to, from))?])
    }

    pub fn ray(&self, place: Pos2) -> Ray {
        let offset = (place - self.rect.center()) / self.focal_length;
        Ray::new(self.eye, self.ahead + self.right * offset.x - self.up * offset.y)
    }

    /// The point under a place on the screen that is as deep as another.
    pub fn beside(&self, other: Vec3, place: Pos2) -> Vec3 {
        let ray = self.ray(place);
        ray.at(self.depth(other) / ray.direction().dot(self.ahead))
    }

    /// The metres that a point of the screen covers there.
    pub fn grain(&self, point: Vec3) -> f32 {
        self.depth(point).max(self.near) / self.focal_length
    }
}

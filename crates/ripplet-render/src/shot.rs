//! What one picture shows.

use crate::error::{RenderError, Result};
use crate::framing::diagonal;
use crate::view::{Basis, View, focal_length};
use ripplet::{Aabb, Vec3};
use ripplet_scene::Camera;

const MOST_SAMPLES: u32 = 4;

/// Where a picture is seen from, and how finely it is drawn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shot {
    /// Where the camera is.
    pub eye: Vec3,
    /// Degrees around y, from +z towards +x, of the side that it looks from.
    pub azimuth: f32,
    /// The degrees that it looks down.
    pub elevation: f32,
    /// Degrees from the top of the picture to the bottom.
    pub field_of_view: f32,
    /// What the picture is about. Shadows are finest there, and liquid far outside it is left out.
    pub action: Aabb,
    /// The width and the height, in pixels.
    pub size: [u32; 2],
    /// Samples along each side of a pixel, from 1 to 4. With one, edges are smoothed afterwards.
    pub samples: u32,
    /// Whether the edges of triangles are drawn.
    pub has_wireframe: bool,
}

impl Shot {
    /// Sees all of `action`, as far as the camera leaves it the choice, with two samples along a pixel.
    pub fn fitting(camera: &Camera, action: Aabb, size: [u32; 2]) -> Self {
        let eye = View::fitting(camera, action, size.map(|side| side as f32)).eye;
        let &Camera { azimuth, elevation, field_of_view, .. } = camera;
        Self { eye, azimuth, elevation, field_of_view, action, size, samples: 2, has_wireframe: false }
    }

    /// `largest` is the adapter's limit on the side of a texture.
    pub(crate) fn view(&self, largest: u32) -> Result<View> {
        let &Self { eye, azimuth, elevation, field_of_view, action, size: [width, height], samples, .. } =
            self;
        let refuse = |problem: String| Err(RenderError::Input(problem));
        if !(1..=MOST_SAMPLES).contains(&samples) {
            return refuse(format!("`samples` must be from 1 to {MOST_SAMPLES}, not {samples}"));
        }
        if width.min(height) == 0 || width.max(height) > largest / samples {
            let most = largest / samples;
            return refuse(format!(
                "`size` must be from 1 to {most} pixels a side with {samples} samples, not {width}x{height}"
            ));
        }
        if !(field_of_view > 0.0 && field_of_view < 180.0) {
            return refuse(format!("`field_of_view` must be between 0 and 180 degrees, not {field_of_view}"));
        }
        if !(eye.is_finite() && (azimuth + elevation).is_finite() && diagonal(action).is_normal()) {
            return refuse(
                "the eye, its angles and the action must be finite, and the action must have a size".into(),
            );
        }
        let (basis, size) =
            (Basis::from_angles(azimuth, elevation), [width, height].map(|side| (side * samples) as f32));
        // Depth is stored reversed, in floats, so a close near plane costs no precision.
        Ok(View {
            eye,
            basis,
            focal_length: focal_length(field_of_view, size[1]),
            size,
            near: 1e-4 * diagonal(action),
        })
    }
}

//! How a scene asks to look, as plain data. None of it bears on the physics.

mod compile;
mod mannequin;
mod material;
mod model;

pub(crate) use compile::compile;
pub(crate) use mannequin::mannequin;
pub use material::{Image, Material, Texture, Wrap, linear};
pub use model::{Model, MorphTarget, Part};

use crate::{Figure, Frame};
use ripplet::{Aabb, Vec3, vec3};
use ripplet_animation::Affine;
use std::collections::BTreeMap;
use std::sync::Arc;

/// All that a renderer needs beside the frames. Colours are linear.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Appearance {
    /// Where it is seen from.
    pub camera: Camera,
    /// The name of that, or nothing if the scene has no cameras.
    pub camera_name: String,
    /// What the camera does to the finished picture's colours.
    pub grade: Option<ColorTable>,
    /// By the paths of the nodes that have one, such as `body.crate`.
    pub materials: BTreeMap<String, Material>,
    /// By the names of the bodies that are drawn as a model, each with its place in the body.
    pub models: BTreeMap<String, (Arc<Model>, Affine)>,
    /// By the names of the fluids.
    pub liquids: BTreeMap<String, LiquidLook>,
    /// It casts the shadows, and lights the air.
    pub sun: Option<Sun>,
    /// Points of light.
    pub lamps: Vec<Lamp>,
    /// The light from all around.
    pub sky: Sky,
    /// What dims the distance.
    pub fog: Option<Fog>,
    /// Whether a scene without planes gets a floor to stand on.
    pub has_floor: bool,
    /// What is drawn otherwise than the scene asks, and why.
    pub warnings: Vec<String>,
}

/// How a scene asks to be seen.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Camera {
    /// Degrees around y, from +z towards +x.
    pub azimuth: f32,
    /// Degrees above the level.
    pub elevation: f32,
    /// Degrees from the top of the picture to the bottom.
    pub field_of_view: f32,
    /// The point to look at, or `None` to follow the action.
    pub target: Option<Vec3>,
    /// What to look at in place of that: its number among a frame's figures and then its travellers.
    pub follows: Option<usize>,
    /// Metres from the target, or `None` to fit the action.
    pub distance: Option<f32>,
    /// Seconds of the scene in a second of film.
    pub playback: f64,
    /// Stops above what a light meter in the scene would choose.
    pub exposure: f32,
    /// The share of the light that the lens spreads.
    pub bloom: f32,
}

impl Camera {
    /// With what it follows as its target.
    #[must_use]
    pub fn aimed(self, frame: &Frame) -> Self {
        let middle = |figure: &Figure| {
            // Its limbs would shake the picture, so only its trunk's travel counts.
            let (skeleton, model) = (&figure.model.skeleton, &figure.model);
            let (center, joint) = (
                Aabb::from_points(model.positions(skeleton.rest())).center(),
                model.skin.bones.first().map_or(0, |bone| bone.0),
            );
            let [now, rest] =
                [&figure.posture, skeleton.rest()].map(|posture| skeleton.whole(posture, joint).translation);
            figure.placement.point(center + Vec3 { y: 0.0, ..now - rest })
        };
        let mut middles = frame.figures.iter().map(middle).chain(frame.travellers.iter().copied());
        Self { target: self.follows.and_then(|number| middles.nth(number)).or(self.target), ..self }
    }
}

/// A map of sRGB colours.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ColorTable {
    /// The entries along each side of the cube.
    pub size: u32,
    /// Red changes fastest, and blue slowest.
    pub colors: Vec<Vec3>,
}

/// A distant disc of light.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sun {
    /// Towards it.
    pub direction: Vec3,
    /// In lux, on a surface that faces it above the air.
    pub illuminance: Vec3,
    /// Its width, in degrees.
    pub size: f32,
}

/// A point that shines every way.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Lamp {
    /// Where it is.
    pub position: Vec3,
    /// In candelas.
    pub intensity: Vec3,
}

/// The light from all around.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Sky {
    /// What the air scatters of the sun.
    Air {
        /// The dust and mist in it, as a multiple of a clear day's.
        haze: f32,
        /// The share of it that has thin, sunlit clouds, which cast no shadows.
        clouds: f32,
    },
    /// The same from everywhere, in cd/m².
    Even(Vec3),
    /// A panorama by longitude and latitude.
    Picture {
        /// Its file.
        image: Arc<Image>,
        /// The cd/m² that its mean stands for.
        luminance: f32,
        /// Degrees about y.
        rotation: f32,
    },
}

/// Mist that thins with height.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fog {
    /// The metres over which it leaves 5% of the contrast, at its level.
    pub visibility: f32,
    /// The y of that.
    pub level: f32,
    /// The metres over which it thins by e.
    pub height: f32,
}

/// How one fluid is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LiquidLook {
    /// As what.
    pub form: LiquidForm,
    /// What colours its particles.
    pub color_by: Option<Quantity>,
    /// The values at the two ends of the colours, or `None` to choose them.
    pub color_range: Option<[f32; 2]>,
    /// The metres after which white light has taken its colour, or `None` to suit the scene.
    pub clarity: Option<f32>,
    /// From 0, which scatters nothing, to 1, which hides all that is behind that depth.
    pub cloudiness: f32,
    /// Whether fast spray is white.
    pub has_foam: bool,
    /// Against air.
    pub refractive_index: f32,
}

/// What a liquid is drawn as.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LiquidForm {
    /// One smooth, clear body.
    Surface,
    /// A ball for each particle.
    Spheres,
    /// Those balls, stretched as their neighbours are spread.
    Ellipsoids,
}

/// What particles are coloured by.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Quantity {
    Speed,
    Pressure,
    Density,
}

impl Default for LiquidLook {
    fn default() -> Self {
        Self {
            form: LiquidForm::Surface,
            color_by: None,
            color_range: None,
            clarity: None,
            cloudiness: 0.03,
            has_foam: true,
            refractive_index: 1.33,
        }
    }
}

/// Towards something at these angles in degrees: around y from +z towards +x, and above the level.
pub(crate) fn direction_of(azimuth: f32, elevation: f32) -> Vec3 {
    let [(sin_a, cos_a), (sin_e, cos_e)] =
        [azimuth, elevation].map(|angle| libm::sincosf(angle.to_radians()));
    vec3(sin_a * cos_e, sin_e, cos_a * cos_e)
}

//! What surfaces are made of, in glTF's metallic-roughness terms.

use crate::Color;
use ripplet::Vec3;
use std::sync::Arc;

/// A surface's answer to light. Each texture multiplies the number that it goes with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// Linear, or `None` for the colour of the thing that it is on.
    pub color: Option<Vec3>,
    /// From 0 to 1.
    pub opacity: f32,
    /// Whether what is behind shows through. Otherwise there are holes where the opacity is under `cutoff`.
    pub is_blended: bool,
    /// Zero for no holes.
    pub cutoff: f32,
    /// 0 for paint, and 1 for bare metal.
    pub metallic: f32,
    /// 0 for a mirror, and 1 for chalk.
    pub roughness: f32,
    /// Its own light. One is as bright as a white surface in the scene's light.
    pub glow: Vec3,
    /// Of colour and opacity; of roughness in green and metal in blue; of normals; of occlusion; and of glow.
    pub textures: [Option<Texture>; 5],
    /// Multiplies the slopes in the texture of normals.
    pub relief: f32,
    /// How much of the texture of occlusion counts.
    pub occlusion: f32,
    /// The length that one copy of a texture covers.
    pub tile: f32,
    /// On a height field, other materials that take over above some heights, from the lowest up.
    pub layers: Vec<(f32, Material)>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: None,
            opacity: 1.0,
            is_blended: false,
            cutoff: 0.0,
            metallic: 0.0,
            roughness: 0.5,
            glow: Vec3::ZERO,
            textures: Default::default(),
            relief: 1.0,
            occlusion: 1.0,
            tile: 1.0,
            layers: Vec::new(),
        }
    }
}

/// A picture that has been read, but not decoded.
#[derive(Debug)]
#[non_exhaustive]
pub struct Image {
    /// What an error calls it.
    pub name: String,
    /// Those of its file.
    pub bytes: Vec<u8>,
}

/// An image on a surface.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// What it shows.
    pub image: Arc<Image>,
    /// Across and down.
    pub wraps: [Wrap; 2],
    /// Whether its pixels show as squares from close by.
    pub is_blocky: bool,
}

/// What a texture does past its edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// The light that an sRGB colour stands for.
pub fn linear(color: Color) -> Vec3 {
    let decode =
        |part: f32| if part <= 0.04045 { part / 12.92 } else { libm::powf((part + 0.055) / 1.055, 2.4) };
    color.map(|channel| decode(f32::from(channel) / 255.0)).into()
}

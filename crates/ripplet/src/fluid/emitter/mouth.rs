//! The opening of an emitter, in the plane y = 0, and where it puts the particles of a layer.

use crate::{Vec3, vec3};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};
use std::f32::consts::PI;

/// In radians. Steps of it spread points evenly over a disc, as in a sunflower (Vogel 1979).
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Mouth {
    Disc(f32),
    Rectangle([f32; 2]),
}

fn whole(count: f32) -> f32 {
    count.round().at_least(1.0)
}

impl Mouth {
    pub fn area(self) -> f32 {
        match self {
            Self::Disc(radius) => PI * radius * radius,
            Self::Rectangle([width, depth]) => width * depth,
        }
    }

    pub fn half_size(self) -> Vec3 {
        match self {
            Self::Disc(radius) => vec3(radius, 0.0, radius),
            Self::Rectangle([width, depth]) => vec3(width, 0.0, depth) * 0.5,
        }
    }

    /// The particles in a layer.
    pub fn count(self, spacing: f32) -> f32 {
        match self {
            Self::Disc(_) => whole(self.area() / (spacing * spacing)),
            Self::Rectangle([width, depth]) => whole(width / spacing) * whole(depth / spacing),
        }
    }

    /// The distance between layers at which the jet has its density at rest, and so its exact flow.
    pub fn pitch(self, spacing: f32) -> f32 {
        spacing * (self.count(spacing) * spacing * spacing / self.area())
    }

    pub fn sites(self, spacing: f32) -> impl Iterator<Item = Vec3> {
        let count = self.count(spacing);
        (0..count as u32).map(move |site| match self {
            Self::Disc(_) if count == 1.0 => Vec3::ZERO,
            Self::Disc(radius) => {
                let (sine, cosine) = libm::sincos(f64::from(site) * GOLDEN_ANGLE);
                vec3(cosine as f32, 0.0, sine as f32) * (radius * ((site as f32 + 0.5) / count).sqrt())
            }
            Self::Rectangle([width, depth]) => {
                let [columns, rows] = [width, depth].map(|side| whole(side / spacing) as u32);
                let share = |index: u32, of: u32| (index as f32 + 0.5) / of as f32 - 0.5;
                vec3(width * share(site % columns, columns), 0.0, depth * share(site / columns, rows))
            }
        })
    }
}

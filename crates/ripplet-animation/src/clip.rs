//! Recorded motion.

use crate::{Curve, Posture, vec3};
use ripplet_compute::Real;

/// What a track moves, by the number of the joint or the morph target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Property {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Morph(usize),
}

/// One property over time.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// What it sets.
    pub property: Property,
    /// A rotation is x, y, z and w. The others take its first numbers.
    pub curve: Curve,
}

/// Tracks that play together.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    name: String,
    duration: f32,
    tracks: Vec<Track>,
}

impl Clip {
    /// It lasts from zero to its last key.
    pub fn new(name: impl Into<String>, tracks: Vec<Track>) -> Self {
        let duration = tracks.iter().fold(0.0, |longest, track| track.curve.end().at_least(longest));
        Self { name: name.into(), duration, tracks }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// Sets what it has tracks for, and leaves the rest. A track for what the posture lacks does nothing.
    pub fn sample(&self, time: f32, posture: &mut Posture) {
        self.tracks.iter().for_each(|track| _ = track.apply(time, posture));
    }
}

impl Track {
    fn apply(&self, time: f32, posture: &mut Posture) -> Option<()> {
        let vector = || {
            let [x, y, z, _] = self.curve.at(time);
            vec3(x, y, z)
        };
        match self.property {
            Property::Translation(joint) => posture.joints.get_mut(joint)?.translation = vector(),
            Property::Rotation(joint) => {
                posture.joints.get_mut(joint)?.rotation = self.curve.rotation_at(time)?
            }
            Property::Scale(joint) => posture.joints.get_mut(joint)?.scale = vector(),
            Property::Morph(target) => *posture.morphs.get_mut(target)? = self.curve.at(time)[0],
        }
        Some(())
    }
}

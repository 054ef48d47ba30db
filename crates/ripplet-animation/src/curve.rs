//! Values over time.

use crate::error::{Result, require};
use crate::{nlerp, slerp};
use std::array::from_fn;

/// What a curve does between its keys. These are glTF's three.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds each value until the next.
    Step,
    /// It goes straight, and a rotation by [`slerp`].
    Linear,
    /// The same, with a rotation by the quicker [`nlerp`].
    Nlerp,
    /// Hermite curves. Each key has three values: the slope before it, its own, and the slope after it.
    Cubic,
}

/// Keys of up to four numbers. Before the first and after the last, it holds their values.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub(crate) interpolation: Interpolation,
    pub(crate) times: Vec<f32>,
    pub(crate) values: Vec<[f32; 4]>,
}

impl Curve {
    /// The times are in seconds. Two that are equal make a jump.
    pub fn new(interpolation: Interpolation, times: Vec<f32>, values: Vec<[f32; 4]>) -> Result<Self> {
        let needed = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        require(needed > 0, || "a curve has no keys".into())?;
        require(values.len() == needed, || {
            format!("a curve has {} values, and its keys need {needed}", values.len())
        })?;
        require(times.iter().chain(values.as_flattened()).all(|number| number.is_finite()), || {
            "a curve has a number that is not finite".into()
        })?;
        require(times.is_sorted(), || "a curve's times do not rise".into())?;
        Ok(Self { interpolation, times, values })
    }

    /// The time of its last key.
    pub fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// Its value.
    pub fn at(&self, time: f32) -> [f32; 4] {
        self.sample(time, |from, to, share| from_fn(|part| from[part] + (to[part] - from[part]) * share))
    }

    /// Its value as a rotation, which may be of any length.
    pub(crate) fn rotation_at(&self, time: f32) -> [f32; 4] {
        let mix = if self.interpolation == Interpolation::Nlerp { nlerp } else { slerp };
        self.sample(time, |from, to, share| mix(from.into(), to.into(), share).into())
    }

    fn sample(&self, time: f32, mix: impl Fn([f32; 4], [f32; 4], f32) -> [f32; 4]) -> [f32; 4] {
        let next = self.times.partition_point(|&key| key <= time);
        let (key, is_cubic) = (next.saturating_sub(1), self.interpolation == Interpolation::Cubic);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return self.values[if is_cubic { 3 * key + 1 } else { key }];
        }
        let span = self.times[next] - self.times[key];
        let share = (time - self.times[key]) / span;
        if !is_cubic {
            return mix(self.values[key], self.values[next], share);
        }
        hermite(from_fn(|part| self.values[3 * key + 1 + part]), span, share)
    }
}

/// For a value, the slope after it, the slope before the next, and that.
pub(crate) fn hermite([from, leaving, arriving, to]: [[f32; 4]; 4], span: f32, share: f32) -> [f32; 4] {
    let (left, rise) = (1.0 - share, share * share * (3.0 - 2.0 * share));
    from_fn(|part| {
        let bulge = (leaving[part] * left - arriving[part] * share) * (span * share * left);
        from[part] + (to[part] - from[part]) * rise + bulge
    })
}

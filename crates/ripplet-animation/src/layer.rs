//! How a state machine is described.

use crate::Motion;
use crate::error::{Result, require};
use std::ops::RangeInclusive;

/// One state machine, and how its posture joins those of the layers under it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layer {
    /// It starts in the first.
    pub states: Vec<State>,
    /// The first that applies is taken.
    pub transitions: Vec<Transition>,
    /// Its weight at each joint, or `None` for all of them and the morph targets. See [`Skeleton::mask`](crate::Skeleton::mask).
    pub mask: Option<Vec<f32>>,
    /// The parameter that is its weight, from 0 to 1, or `None` for one.
    pub weight: Option<usize>,
    /// Whether it adds how its motions differ from their own start, and does not replace.
    pub is_additive: bool,
}

/// What a layer plays for a while.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct State {
    /// Its blend tree.
    pub motion: Motion,
    /// Seconds of that in a second.
    pub speed: f32,
    /// Whether it starts again at its end, or stays there.
    pub loops: bool,
}

/// A cross-fade from one state to another, by their places in the layer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transition {
    /// `None` for any other.
    pub from: Option<usize>,
    /// Where it leads.
    pub to: usize,
    /// All must hold.
    pub conditions: Vec<Condition>,
    /// Whether it waits until the state has played through once.
    pub waits: bool,
    /// In seconds.
    pub duration: f32,
    /// The curve of the fade.
    pub easing: Easing,
    /// Whether the two states go through their cycles together. Otherwise the new one starts at its beginning.
    pub is_synchronised: bool,
}

/// A parameter, and the values that it must be among.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Condition {
    pub parameter: usize,
    pub range: RangeInclusive<f32>,
}

/// The weight of the new state, when a share t of a fade has passed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Easing {
    /// t
    Linear,
    /// 3t² − 2t³
    Smooth,
    /// t²
    In,
    /// 1 − (1 − t)²
    Out,
}

impl Easing {
    /// Outside 0 to 1 it holds its ends.
    pub fn at(self, share: f32) -> f32 {
        let t = share.clamp(0.0, 1.0);
        match self {
            Self::Linear => t,
            Self::Smooth => t * t * (3.0 - 2.0 * t),
            Self::In => t * t,
            Self::Out => t * (2.0 - t),
        }
    }
}

impl State {
    /// It loops at its own speed.
    pub fn new(motion: impl Into<Motion>) -> Self {
        Self { motion: motion.into(), speed: 1.0, loops: true }
    }
}

impl Transition {
    /// A smooth one of a fifth of a second, with no conditions.
    pub fn new(from: Option<usize>, to: usize) -> Self {
        Self {
            from,
            to,
            conditions: Vec::new(),
            waits: false,
            duration: 0.2,
            easing: Easing::Smooth,
            is_synchronised: false,
        }
    }
}

impl Layer {
    /// It replaces all that is under it, and has no transitions.
    pub fn new(states: Vec<State>) -> Self {
        Self { states, transitions: Vec::new(), mask: None, weight: None, is_additive: false }
    }

    pub(crate) fn check(&self, number: usize, joints: usize) -> Result<()> {
        let check = |holds: bool, problem: &str| require(holds, || format!("layer {number} {problem}"));
        let (is_state, is_time) =
            (|state: usize| state < self.states.len(), |time: f32| (0.0..=1e6).contains(&time));
        check(is_state(0), "has no states")?;
        check(
            self.states.iter().all(|state| is_time(state.speed)),
            "has a `speed` that is not from 0 to 1e6",
        )?;
        check(
            self.transitions.iter().all(|way| is_state(way.to) && way.from.is_none_or(is_state)),
            "has a transition with a state that it lacks",
        )?;
        check(
            self.transitions.iter().all(|way| is_time(way.duration)),
            "has a `duration` that is not from 0 to 1e6 s",
        )?;
        let fits =
            |mask: &Vec<f32>| mask.len() == joints && mask.iter().all(|weight| (0.0..=1.0).contains(weight));
        check(
            self.mask.as_ref().is_none_or(fits),
            "has a `mask` that is not a weight from 0 to 1 for each joint",
        )
    }
}

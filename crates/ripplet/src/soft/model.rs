//! What holds a deformable's vertices together.

use super::Structure;
use super::cloth::Sheet;
use super::effort::{Load, Schedule};
use super::rope::Rod;
use super::solid::{Cells, Matching, SoftBody};
use super::vertices::Part;
use crate::Vec3;
use ripplet_compute::Team;
use std::sync::Arc;

#[derive(Clone)]
pub(super) enum Model {
    Cloth(Sheet),
    Rope(Box<Rod>),
    Elastic(Arc<SoftBody>, Cells),
    Matched(Arc<SoftBody>, Matching),
}

/// One visit to the elements.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// Measures them, and applies what they carry of their last impulses.
    WarmStart,
    /// Moves each impulse towards its solution. It has the count of those before.
    Solve(u32),
}

impl Model {
    /// Passes in a second.
    pub fn effort(&self, load: Load) -> f32 {
        match self {
            Self::Cloth(sheet) => sheet.effort(load),
            Self::Rope(_) => Rod::effort(load),
            Self::Elastic(_, cells) => cells.effort(load),
            Self::Matched(..) => 0.0,
        }
    }

    /// A rope's passes are its own, since they take in the bodies that it touches.
    pub fn run(
        &mut self,
        team: Team,
        pass: Pass,
        schedule: Schedule,
        structure: &Structure,
        part: &mut Part<'_>,
    ) {
        match self {
            Self::Cloth(sheet) => sheet.run(team, pass, schedule, part),
            Self::Rope(_) => {}
            Self::Elastic(_, cells) => cells.run(team, pass, schedule, part),
            Self::Matched(_, matching) => matching.run(pass, schedule, structure, part),
        }
    }

    /// That of the substep `h` that has just been solved.
    pub fn load(&mut self, team: Team, h: f32) -> Load {
        match self {
            Self::Cloth(sheet) => sheet.load(team, h),
            Self::Elastic(_, cells) => cells.load(team, h),
            Self::Rope(_) | Self::Matched(..) => Load::default(),
        }
    }

    /// Turns the impulses of a substep `h` into forces.
    pub fn store_forces(&mut self, h: f32) {
        match self {
            Self::Cloth(sheet) => sheet.store_forces(h),
            Self::Elastic(_, cells) => cells.store_forces(h),
            Self::Rope(_) | Self::Matched(..) => {}
        }
    }

    /// Forgets all forces.
    pub fn slacken(&mut self) {
        match self {
            Self::Cloth(sheet) => sheet.slacken(),
            Self::Rope(rod) => rod.slacken(),
            Self::Elastic(_, cells) => cells.slacken(),
            Self::Matched(_, matching) => matching.slacken(),
        }
    }

    pub fn energy(&self, structure: &Structure, positions: &[Vec3]) -> f64 {
        match self {
            Self::Cloth(sheet) => sheet.energy(structure, positions),
            Self::Rope(rod) => rod.energy(structure),
            Self::Elastic(_, cells) => cells.energy(positions),
            Self::Matched(_, matching) => matching.energy(structure, positions),
        }
    }
}

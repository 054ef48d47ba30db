//! How long a group's substeps may be, and how many passes each needs.

use super::{SoftSolver, for_members};
use crate::soft::effort::Load;
use crate::soft::model::Model;
use crate::soft::{Deformable, Kind, Vertices};
use crate::solver::Solids;
use crate::world::State;
use ripplet_compute::{Real, Team};

/// Passes in a substep if it is free to choose, and the most in one that a liquid sets.
const PASSES: f32 = 8.0;
const MOST_PASSES: f32 = 64.0;
/// The shortest substep that fast motion may ask for, and the longest of all, in seconds.
const SHORTEST_SUBSTEP: f32 = 1.0 / 7680.0;
pub(in crate::soft) const LONGEST_SUBSTEP: f32 = 1.0 / 240.0;

/// What the elements of some deformables ask for.
#[derive(Clone, Copy, Default)]
pub(crate) struct Effort {
    /// Passes in a second, and the factor on the fewest in a substep.
    rate: f32,
    care: f32,
}

impl Effort {
    pub fn of<'a>(deformables: impl Iterator<Item = &'a Deformable>) -> Self {
        let awake = deformables.filter(|deformable| !deformable.frozen);
        awake.fold(Self::default(), |Self { rate, care }, Deformable { structure, model, load, .. }| {
            let own = structure.settings.effort;
            Self {
                rate: rate.at_least(own * model.effort(load.unwrap_or(Load::UNKNOWN))),
                care: care.at_least(own),
            }
        })
    }

    /// `moving` is the longest that their motion allows.
    pub fn longest_substep(self, moving: f32, wet: bool) -> f32 {
        let passes = if wet { MOST_PASSES } else { PASSES * self.care.at_least(1.0) };
        moving.at_least(SHORTEST_SUBSTEP).at_most(passes / self.rate)
    }

    /// The passes that a substep of `h` seconds needs.
    pub fn passes(self, h: f32) -> f32 {
        (self.rate * h).at_least(PASSES * self.care).at_least(1.0)
    }
}

impl SoftSolver {
    pub fn effort(&self, state: &State) -> Effort {
        Effort::of(self.members.iter().map(|member| &state.deformables[member.index]))
    }

    pub fn longest_substep(&self, state: &State, solids: &Solids, wet: bool) -> f32 {
        let ropes = self.members.iter().map(|member| match &state.deformables[member.index].model {
            Model::Rope(rod) => rod
                .longest_substep(&solids.vertices.velocities[member.vertices.clone()])
                .at_most(LONGEST_SUBSTEP),
            _ => LONGEST_SUBSTEP,
        });
        self.effort(state)
            .longest_substep(ropes.fold(self.collisions.longest_substep(solids), f32::at_most), wet)
    }

    pub(super) fn measure_loads(&mut self, team: Team, state: &mut State, vertices: &mut Vertices) {
        let h = self.schedule.h;
        let lists = (&self.members[..], &mut self.works[..], &mut self.reactions.blocks[..]);
        for_members(team, lists, state, vertices, |Deformable { model, load, .. }, _, _, _| {
            load.get_or_insert_default().follow(model.load(team, h), h);
        });
        if self.members.iter().any(|member| state.deformables[member.index].structure.kind == Kind::Rope) {
            self.pairs.visit_impulses(|vertex, impulse| {
                let place = self.members.partition_point(|member| member.vertices.end <= vertex as usize);
                let Deformable { structure, load, .. } = &mut state.deformables[self.members[place].index];
                if structure.kind == Kind::Rope {
                    let peak =
                        impulse.length() * vertices.velocities[vertex as usize].w() / (h * structure.cell);
                    load.get_or_insert_default().follow(Load { peak, mean: 0.0 }, 0.0);
                }
            });
        }
    }
}

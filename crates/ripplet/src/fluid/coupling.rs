//! The coupled pass: pressure at the particles that touch a moving wall.
//!
//! A wall moving at u changes a particle's constraint at −∇γ·u, and takes the impulse λ·∇γ. The bulk pass
//! leaves each such particle a target t: the λ that it would take if the walls stood still, having stepped
//! by s per unit of residual. This pass solves λ = max(0, t − s·∇γ·u) *implicitly* in u, with the walls'
//! masses split as [`Reactions`] describes, so the lightest wall is as stable as a fixed one. It is cheap,
//! so it runs again between passes over cloth and contacts, while the bulk waits. A light wall that is held
//! takes many such passes, so on cloth they are over-relaxed along with the springs, and their number
//! follows what they leave undone.

use super::bearing::{Bearing, Outcome, Yield};
use super::block::{Block, Pack};
use super::footprint::Foot;
use super::pressure::Iteration;
use super::touches::Touch;
use super::walls::{Owner, Wall, Walls};
use crate::Vec3;
use crate::solver::{Reactions, Shares, Solids};
use ripplet_compute::{LANES, Real, Record};
use std::ops::Range;

ripplet_compute::shader!("coupling.wgsl");

/// What takes the pressure of a touch.
#[derive(Clone, Copy)]
pub(super) enum Reaction {
    /// The wall is too far to push.
    None,
    /// A body at rest. It only needs to know the total, for its force.
    Still { share: u32 },
    /// A [`Press`].
    Coupled,
}

#[derive(Clone, Copy)]
enum Pressed {
    /// The impulse acts at the particle, not at the surface: that conserves angular momentum.
    Body {
        slot: u32,
        share: u32,
        arm: Vec3,
        gradient: Vec3,
    },
    Vertices {
        feet: [u32; 2],
    },
}

/// All that the coupled pass reads of a touch with a moving wall.
#[derive(Clone, Copy)]
pub(super) struct Press {
    particle: u32,
    /// The bound on how much a unit of λ changes the wall's part in Ċ. Until the masses are split, a body's response.
    split: f32,
    on: Pressed,
}

fn between([start, end]: [u32; 2]) -> Range<usize> {
    start as usize..end as usize
}

impl Foot {
    /// √(J M⁻¹ Jᵀ)
    fn response(&self, solids: &Solids) -> f32 {
        (self.gradient.length_squared() * solids.vertices.velocities[self.vertex as usize].w()).sqrt()
    }
}

impl Touch {
    pub fn is_coupled(&self) -> bool {
        matches!(self.reaction, Reaction::Coupled)
    }

    /// Announces it to its wall, and returns its row if that moves.
    fn enlist(
        &mut self,
        position: Vec3,
        wall: &Wall,
        feet: &mut [Foot],
        solids: &Solids,
        shares: &mut Shares,
    ) -> Option<Press> {
        let (split, on) = match wall.owner {
            Owner::Body { slot, .. } if !wall.moves => {
                self.reaction = Reaction::Still { share: shares.enlist(solids.body_node(slot), 0.0) };
                return None;
            }
            Owner::Body { slot, center, .. } => {
                let (arm, index, gradient) = (position - center, slot as usize, self.gradient);
                let lever = arm.cross(gradient);
                let linear = solids.bodies.velocities[index].linear.w() * gradient.length_squared();
                let turning = lever.dot(solids.bodies.properties[index].inverse_inertia() * lever);
                let response = (linear + turning).positive_part().sqrt();
                let share = shares.enlist(solids.body_node(slot), response);
                (response, Pressed::Body { slot, share, arm, gradient })
            }
            Owner::Soft { .. } => {
                for foot in &mut feet[between(self.feet)] {
                    foot.share = shares.enlist(solids.vertex_node(foot.vertex), foot.response(solids));
                }
                (0.0, Pressed::Vertices { feet: self.feet })
            }
        };
        self.reaction = Reaction::Coupled;
        Some(Press { particle: self.particle as u32, split, on })
    }
}

impl Press {
    #[inline(always)]
    fn add_yield(&self, feet: &[Foot], solids: &Solids, relaxation: f32, [rigid, soft]: &mut [Yield; 2]) {
        match self.on {
            Pressed::Body { slot, arm, gradient, .. } => {
                rigid.rate -= gradient.dot(solids.bodies.velocities[slot as usize].at(arm));
                rigid.split += self.split;
            }
            Pressed::Vertices { feet: own } => {
                let part =
                    |foot: &Foot| foot.gradient.scale(solids.vertices.velocities[foot.vertex as usize].xyz());
                let rates: Vec3 = feet[between(own)].iter().map(part).sum();
                soft.rate -= rates.x + rates.y + rates.z;
                soft.split += self.split / relaxation;
            }
        }
    }

    #[inline(always)]
    fn push_wall(&self, feet: &[Foot], [impulse, borne]: [f32; 2], to: &mut Shares) {
        match self.on {
            Pressed::Body { share, arm, gradient, .. } => to.push_body(share, gradient * impulse, arm),
            Pressed::Vertices { feet: own } => {
                feet[between(own)].iter().for_each(|foot| to.push_vertex(foot.share, foot.gradient * borne))
            }
        }
    }
}

fn impulse_in(packs: &[Pack], particle: usize) -> f32 {
    packs[particle / LANES].impulse[particle % LANES]
}

impl Block {
    /// Ties each touch to its wall. `positions` are the block's, in metres.
    pub fn enlist(&mut self, positions: &[Vec3], walls: &Walls, solids: &Solids, shares: &mut Shares) {
        shares.forget_rows();
        self.packs.iter_mut().for_each(|pack| pack.coupled = Default::default());
        self.presses.clear();
        self.bearings.clear();
        for touch in self.touches.iter_mut().filter(|touch| touch.gradient != Vec3::ZERO) {
            let (position, wall) = (positions[touch.particle], &walls.list[touch.wall]);
            if let Some(press) = touch.enlist(position, wall, &mut self.feet, solids, shares) {
                self.packs[touch.particle / LANES].coupled[touch.particle % LANES] = 1.0;
                self.presses.push(press);
                if let Pressed::Vertices { .. } = press.on {
                    if self.bearings.last().is_none_or(|last| last.particle != press.particle) {
                        self.bearings.push(Bearing { particle: press.particle, ..Bearing::default() });
                    }
                    let last = self.bearings.len() - 1;
                    self.bearings[last].share += touch.share;
                    self.bearings[last].gradient += touch.gradient;
                }
            }
        }
        self.coupled = !self.presses.is_empty();
    }

    /// Splits the walls' masses, once every block has enlisted.
    pub fn split_masses(&mut self, reactions: &Reactions, solids: &Solids) {
        for press in &mut self.presses {
            press.split = match press.on {
                Pressed::Body { slot, .. } => press.split * reactions.crowding(solids.body_node(slot)),
                Pressed::Vertices { feet } => (self.feet[between(feet)].iter())
                    .map(|foot| foot.response(solids) * reactions.crowding(solids.vertex_node(foot.vertex)))
                    .sum(),
            };
        }
    }

    pub fn solve_coupled(
        &mut self,
        iteration: &Iteration,
        relaxation: f32,
        (velocities, solids): (&[Record], &Solids),
        changes: &mut [Record],
        shares: &mut Shares,
    ) {
        shares.forget_impulses();

        let (mut shortfall, mut pressed, mut bearings) = (0.0, 0.0, self.bearings.iter_mut().peekable());
        for touches in self.presses.chunk_by(|a, b| a.particle == b.particle) {
            let particle = touches[0].particle as usize;
            let (pack, lane) = (&mut self.packs[particle / LANES], particle % LANES);

            let mut yields = [Yield::default(); 2];
            touches.iter().for_each(|touch| touch.add_yield(&self.feet, solids, relaxation, &mut yields));
            let ([rigid, soft], bearing) =
                (yields, bearings.next_if(|next| next.particle as usize == particle));
            let unborne = bearing.as_ref().map_or(0.0, |bearing| bearing.unborne);
            let (old, step) = (pack.impulse[lane], iteration.gain * pack.mass[lane]);
            let lacking = pack.target[lane] + step * (rigid.rate + soft.rate - soft.split * unborne) - old;
            let change = (old + lacking / (1.0 + step * (rigid.split + soft.split))).positive_part() - old;
            let all_borne = Outcome {
                change,
                borne_change: change + unborne,
                shortfall: lacking.at_least(-old) * step.inverse_or_zero(),
            };
            let Outcome { change, borne_change, shortfall: own } = bearing.map_or(all_borne, |bearing| {
                bearing.limit(pack, velocities[particle].xyz(), iteration, yields, all_borne)
            });
            if change != 0.0 || borne_change != 0.0 {
                shortfall += own;
                pressed += 1.0;
                pack.impulse[lane] += change;
                pack.change[lane] += change;
                changes[particle] =
                    Record::new(pack.position.lane(lane) * pack.change[lane], pack.change[lane]);
                touches.iter().for_each(|touch| touch.push_wall(&self.feet, [change, borne_change], shares));
            }
        }
        (self.shortfall, self.pressed) = (shortfall, pressed);
    }

    /// Gives moving walls the impulses that the density solve starts from.
    pub fn warm_start_walls(&mut self, shares: &mut Shares) {
        shares.forget_impulses();
        self.bearings.iter_mut().for_each(|bearing| bearing.unborne = 0.0);
        for press in &self.presses {
            press.push_wall(&self.feet, [impulse_in(&self.packs, press.particle as usize); 2], shares);
        }
    }

    /// Gives walls at rest all the impulses of the substep.
    pub fn load_still_walls(&self, shares: &mut Shares) {
        shares.forget_impulses();
        for touch in &self.touches {
            if let Reaction::Still { share } = touch.reaction {
                let earlier = self.packs[touch.particle / LANES].divergence_impulse[touch.particle % LANES];
                shares.push_body(
                    share,
                    touch.gradient * (impulse_in(&self.packs, touch.particle) + earlier),
                    Vec3::ZERO,
                );
            }
        }
    }
}

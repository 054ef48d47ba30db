//! What acts on a free axis of a joint: a spring, a motor, friction and limits.
//!
//! A spring gives the impulse λ = −h·k·(x + θ·h·v − rest) − h·c·v, for the velocity v that it leaves. With
//! θ = 0 that conserves energy, and with θ = 1 it is stable at any stiffness, so θ rises with k·h²/m.
//!
//! A position motor asks for the speed from which half its force can stop it at the target, and closes the
//! last of the way as a limit does. Friction is a motor that asks for no speed.

use super::description::Tether;
use crate::rigid::softness::Softness;
use ripplet_compute::{Lanes, Real, Simd, Wide};
use serde::{Deserialize, Serialize};

ripplet_compute::shader!("drive.wgsl", constants[PUSH_SPEED]);

/// Stands for no limit, in metres or radians.
pub(super) const UNLIMITED: f32 = 1e9;
/// A limit that has been passed pushes back no faster than this, in m/s or rad/s.
const PUSH_SPEED: f32 = 4.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Drive {
    pub row: usize,
    pub limits: Option<[f32; 2]>,
    pub stiffness: f32,
    pub damping: f32,
    pub rest: Option<f32>,
    pub motor: Motor,
    pub friction: f32,
    /// Of the spring, the motor, friction and the limits in the last substep. They start the next.
    pub forces: [f32; 4],
    /// Where it was after the last step.
    pub position: f32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Motor {
    pub target: f32,
    /// The range of the speed that it asks for. For a velocity motor both ends are the same.
    pub speeds: [f32; 2],
    pub max_force: f32,
}

/// One row of sixteen joints.
#[derive(Clone, Default)]
pub(super) struct DriveLanes {
    /// Whether any lane has a spring, a motor, friction and limits.
    has: [bool; 4],
    /// In the present substep: where the row is, and its direction among the three slides or turns.
    pub position: Lanes,
    pub direction: [Lanes; 3],
    pub impulses: [Lanes; 4],
    limits: [Lanes; 2],
    friction: Lanes,
    stiffness: Lanes,
    damping: Lanes,
    rest: Lanes,
    /// One where the spring is a rope, which only pulls.
    slack: Lanes,
    target: Lanes,
    speeds: [Lanes; 2],
    max_force: Lanes,
}

/// A row in the course of a pass.
pub(super) struct Row<S: Simd> {
    pub velocity: Wide<S>,
    /// The change of its velocity for a unit impulse.
    pub response: Wide<S>,
    /// The change of its velocity for one of its position's rate.
    pub scale: Wide<S>,
}

/// What a drive amounts to.
pub(super) struct Acting {
    /// Whether it has a spring, a motor, friction and limits.
    pub has: [bool; 4],
    pub limits: Option<[f32; 2]>,
    pub rest: f32,
    /// Whether its spring is a rope, which only pulls.
    pub is_slack: bool,
}

impl Drive {
    /// `tether` is the joint's, if this is the row of its length.
    pub fn acting(&self, tether: Option<Tether>) -> Acting {
        let (length, is_slack) =
            tether.map_or((0.0, false), |tether| (tether.length.unwrap_or(0.0), tether.slack));
        let (has_spring, has_motor) = (self.stiffness + self.damping > 0.0, self.motor.max_force > 0.0);
        let limits = self.limits.or(match tether {
            Some(_) if is_slack && (!has_spring || self.rest.is_some()) => Some([-UNLIMITED, length]),
            Some(_) if !has_spring && !has_motor => Some([length; 2]),
            _ => None,
        });
        let has = [has_spring, has_motor, self.friction > 0.0, limits.is_some()];
        Acting { has, limits, rest: self.rest.unwrap_or(length), is_slack }
    }
}

impl DriveLanes {
    pub fn clear(&mut self) {
        *self = Self { limits: [Lanes([-UNLIMITED; 16]), Lanes([UNLIMITED; 16])], ..Self::default() };
    }

    /// `tether` is the joint's, if this is the row of its length.
    pub fn set_lane(&mut self, lane: usize, drive: &Drive, tether: Option<Tether>) {
        let Acting { has, limits, rest, is_slack } = drive.acting(tether);
        for part in (0..4).filter(|&part| has[part]) {
            (self.has[part], self.impulses[part][lane]) = (true, drive.forces[part]);
        }
        if let Some([lower, upper]) = limits {
            (self.limits[0][lane], self.limits[1][lane]) =
                (lower.at_least(-UNLIMITED), upper.at_most(UNLIMITED));
        }
        (self.stiffness[lane], self.damping[lane], self.rest[lane]) = (drive.stiffness, drive.damping, rest);
        (self.friction[lane], self.target[lane], self.max_force[lane]) =
            (drive.friction, drive.motor.target, drive.motor.max_force.at_most(1e20));
        self.slack[lane] = f32::from(is_slack);
        (self.speeds[0][lane], self.speeds[1][lane]) = (drive.motor.speeds[0], drive.motor.speeds[1]);
    }

    /// Scales the row's impulses, and returns their sum.
    #[inline(always)]
    pub fn rescale<S: Simd>(&mut self, simd: S, scale: f32) -> Wide<S> {
        let mut sum = Wide::splat(simd, 0.0);
        for (impulse, _) in self.impulses.iter_mut().zip(self.has).filter(|(_, has)| *has) {
            *impulse = (impulse.load(simd) * scale).store();
            sum += impulse.load(simd);
        }
        sum
    }

    /// How far past a limit it is, or less than zero.
    #[inline(always)]
    pub fn excess<S: Simd>(&self, simd: S) -> Wide<S> {
        let position = self.position.load(simd);
        (self.limits[0].load(simd) - position).at_least(position - self.limits[1].load(simd))
    }

    /// Returns the change in the row's impulse. `rate` is that at which a motor closes the last of its way.
    /// Springs act only before positions move, when `softness` is not rigid.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        h: f32,
        softness: Softness,
        rate: f32,
        mut row: Row<S>,
    ) -> Wide<S> {
        let (x, mass, zero) =
            (self.position.load(simd), row.response.inverse_or_zero(), Wide::splat(simd, 0.0));
        let mut total = zero;
        for part in 0..4 {
            if !self.has[part] || (part == 0 && softness.rate == 0.0) {
                continue;
            }
            let old = self.impulses[part].load(simd);
            let stopping = old - mass * row.velocity;
            let new = match part {
                0 => {
                    let k = self.stiffness.load(simd) * h;
                    let theta = (k * row.response * (2.0 * h)).at_most(zero + 1.0);
                    let drag = (self.damping.load(simd) + theta * k) * h;
                    let (rest, is_rope) = (self.rest.load(simd), self.slack.load(simd).above(zero));
                    let impulse = (k * (rest - x) + drag * (row.response * old - row.velocity))
                        / (drag * row.response + 1.0);
                    Wide::select(is_rope, impulse.at_most(zero).only(x.above(rest)), impulse)
                }
                1 => {
                    let (way, force) = ((self.target.load(simd) - x) * row.scale, self.max_force.load(simd));
                    let braking = (force * row.response * way.abs()).sqrt();
                    let wanted = (way * rate).at_most(braking).at_least(-braking);
                    let wanted =
                        wanted.at_most(self.speeds[1].load(simd)).at_least(self.speeds[0].load(simd));
                    // It brakes for a limit too, which could not stop a much stronger motor.
                    let room = [x - self.limits[0].load(simd), self.limits[1].load(simd) - x];
                    let wanted = wanted
                        .at_most((room[1] * row.scale * rate).positive_part())
                        .at_least(-(room[0] * row.scale * rate).positive_part());
                    (stopping + mass * wanted).at_most(force * h).at_least(-(force * h))
                }
                2 => {
                    let most = self.friction.load(simd) * h;
                    stopping.at_most(most).at_least(-most)
                }
                _ => {
                    let gaps = [
                        (x - self.limits[0].load(simd)) * row.scale,
                        (self.limits[1].load(simd) - x) * row.scale,
                    ];
                    limit(stopping, gaps[0], mass, h, softness) - limit(-stopping, gaps[1], mass, h, softness)
                }
            };
            self.impulses[part] = new.store();
            row.velocity += (new - old) * row.response;
            total += new - old;
        }
        total
    }
}

/// The impulse of one limit, from the one that would stop the row. Across a gap it only forbids closing it.
#[inline(always)]
fn limit<S: Simd>(stopping: Wide<S>, gap: Wide<S>, mass: Wide<S>, h: f32, softness: Softness) -> Wide<S> {
    let zero = gap.constant(0.0);
    let apart = gap.above(zero);
    let rigid = stopping
        - mass * Wide::select(apart, gap * (1.0 / h), (gap * softness.rate).at_least(zero - PUSH_SPEED));
    Wide::select(apart, rigid, rigid * (1.0 - softness.leak)).positive_part()
}

//! Bending: XPBD rows on the dihedral angle θ across each inner edge, with the energy ½·k·(θ − θ₀)².
//!
//! Corners 0 and 1 are the edge, and 2 and 3 its wings. A wing at height H turns the hinge by −n̂/H for each metre
//! that it moves. The ends of the edge balance that in force and torque (Bridson and others 2003), so no rigid
//! motion bends it. The gradients are those at the start of the substep.

use crate::Vec3;
use crate::soft::batch::{Corners, Shared, lanes};
use crate::soft::effort::Schedule;
use crate::soft::model::Pass;
use crate::soft::structure::quantile;
use crate::soft::tiles::Tiles;
use crate::soft::vertices::Part;
use ripplet_compute::{Lanes, Real, Simd, Team, Wide, dispatch, prefetch};
use serde::{Deserialize, Serialize};
use std::f32::consts::{PI, TAU};

ripplet_compute::shader!("hinges.wgsl", constants [MOST_TURN, STIFF], layouts [device::DeviceHinge]);

#[cfg(feature = "gpu")]
#[path = "hinges_device.rs"]
pub(super) mod device;

/// The most that a hinge alone turns in one substep, in radians, so that its gradients stay true.
const MOST_TURN: f32 = 0.25;
/// The most passes in a second. Stretch that is left unresolved is a small strain, but in a plate it is a sag.
const MOST_EFFORT: f32 = 122_880.0;

/// Hinges that need more passes than this in a substep are stiff.
const STIFF: f32 = 1.2;
/// How many batches ahead memory is asked for.
const AHEAD: usize = 3;

pub(super) struct Hinge {
    pub corners: [u32; 4],
    pub stiffness: f32,
}

struct Batch {
    corners: Corners<4>,
    rest_angle: Lanes,
    stiffness: Lanes,
}

/// The changing part of a batch.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Moment {
    /// Between steps this is the torque.
    impulse: Lanes,
    /// Only hinges that take several passes keep this.
    row: Row<Lanes>,
}

/// Hinges as they were at the start of the substep.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Row<T> {
    /// The gradient at each wing, and how far along the edge that wing stands.
    wings: [(Vec3<T>, T); 2],
    /// (θ − θ₀)/h
    bias: T,
    response: T,
    gain: T,
}

pub(super) struct Hinges {
    batches: Vec<Batch>,
    tiles: Tiles,
    /// The square of the frequency of a stiff hinge alone. A quarter are stiffer.
    frequency_squared: f32,
}

/// The angle, and for each wing its gradient and its place along the edge.
#[inline(always)]
fn measure<T: Real>([start, end, left, right]: [Vec3<T>; 4]) -> (T, [(Vec3<T>, T); 2]) {
    let (edge, left, right) = (end - start, left - start, right - start);
    let (first, second, square) = (edge.cross(left), right.cross(edge), edge.length_squared());
    let (length, per_square) = (square.sqrt(), square.inverse_or_zero());
    // A wing that has been crushed flat counts as a hundredth of the edge high.
    let least = square * square * 1e-4;
    let first_slope = first * (-length * first.length_squared().at_least(least).inverse_or_zero());
    let second_slope = second * (-length * second.length_squared().at_least(least).inverse_or_zero());
    (
        first.cross(second).dot(edge).angle(first.dot(second) * length),
        [(first_slope, left.dot(edge) * per_square), (second_slope, right.dot(edge) * per_square)],
    )
}

#[inline(always)]
fn gradients<T: Real>([(left, at_left), (right, at_right)]: [(Vec3<T>, T); 2]) -> [Vec3<T>; 4] {
    let end = -(left * at_left + right * at_right);
    [-(end + left + right), end, left, right]
}

#[inline(always)]
fn response<T: Real>(slopes: &[Vec3<T>; 4], inverse_masses: [T; 4]) -> T {
    let mut sum = slopes[0].length_squared() * inverse_masses[0];
    for corner in 1..4 {
        sum += slopes[corner].length_squared() * inverse_masses[corner];
    }
    sum
}

/// Every so many passes solve hinges of this effort. None do if they are not stiff.
pub(in crate::soft) fn hinge_stride(effort: f32, schedule: &Schedule) -> Option<u32> {
    (effort * schedule.h > STIFF)
        .then(|| (schedule.passes as f32 / (effort * schedule.h)).at_least(1.0) as u32)
}

impl Hinges {
    pub fn new(hinges: impl Iterator<Item = Hinge>, rest: &[Vec3], inverse_masses: &[f32]) -> Self {
        let at_rest = |hinge: Hinge| {
            let (angle, wings) = measure(hinge.corners.map(|vertex| rest[vertex as usize]));
            let response =
                response(&gradients(wings), hinge.corners.map(|vertex| inverse_masses[vertex as usize]));
            (hinge, angle, response)
        };
        let hinges: Vec<_> = hinges
            .map(at_rest)
            .filter(|(hinge, _, response)| hinge.stiffness > 1e-20 && *response > 0.0)
            .collect();
        let frequencies = || hinges.iter().map(|(hinge, _, response)| hinge.stiffness * response);
        let frequency_squared = quantile(0.75, frequencies());
        let (tiles, members) = Tiles::new(rest, hinges.iter().map(|hinge| hinge.0.corners));
        let batch = |members| Batch {
            corners: Corners::new(members, |index| hinges[index].0.corners),
            rest_angle: lanes(members, |index| hinges[index].1),
            stiffness: lanes(members, |index| hinges[index].0.stiffness),
        };
        Self { batches: members.iter().map(batch).collect(), tiles, frequency_squared }
    }

    pub fn slack(&self) -> Vec<Moment> {
        vec![Moment::default(); self.batches.len()]
    }

    /// Passes in a second.
    pub fn effort(&self) -> f32 {
        (16.0 * self.frequency_squared).sqrt().at_most(MOST_EFFORT)
    }

    pub fn sweep(
        &self,
        team: Team,
        pass: Pass,
        schedule: Schedule,
        moments: &mut [Moment],
        part: &mut Part<'_>,
    ) {
        // Most cloth bends so easily that it is solved as it is measured, or in a few of the passes that stretch needs.
        let (h, positions) = (schedule.h, part.positions);
        let (is_stiff, stride) =
            hinge_stride(self.effort(), &schedule).map_or((false, 1), |stride| (true, stride));
        let schedule = if stride > 1 {
            Schedule { worth: schedule.passes.div_ceil(stride) as f32, relaxation: 1.0, ..schedule }
        } else {
            schedule
        };
        let relaxation = match pass {
            Pass::Solve(count) if !is_stiff || count % stride != 0 => return,
            Pass::Solve(count) => schedule.relaxation_of(count),
            Pass::WarmStart => 1.0,
        };
        self.tiles.sweep(team, moments, part.velocities, |first, moments, velocities| {
            dispatch!(team.simd, simd => for (batch, moment) in self.batches[first..].iter().zip(moments) {
                prefetch(std::ptr::from_ref(batch).wrapping_add(AHEAD));
                prefetch(std::ptr::from_ref(&moment.impulse).wrapping_byte_add(AHEAD * size_of::<Moment>()));
                if is_stiff {
                    prefetch(std::ptr::from_ref(&moment.row).wrapping_byte_add(AHEAD * size_of::<Moment>()));
                }
                let state = batch.corners.read(simd, velocities);
                let row = match pass {
                    Pass::WarmStart => batch.measure(simd, h, batch.corners.gather(simd, positions).0, state.1),
                    Pass::Solve(_) => moment.row.load(simd),
                };
                let (slopes, old) = (gradients(row.wings), moment.impulse.load(simd));
                let (impulse, change);
                if pass != Pass::WarmStart {
                    change = (row.wanted(&slopes, &state.0, old) - old) * relaxation;
                    impulse = old + change;
                } else if is_stiff {
                    moment.row = row.store();
                    impulse = old * schedule.carry(-row.gain * row.response + 1.0);
                    change = impulse;
                } else {
                    impulse = row.wanted(&slopes, &state.0, old.constant(0.0));
                    change = impulse;
                }
                moment.impulse = impulse.store();
                batch.turn(&slopes, state, change, velocities);
            });
        });
    }

    /// Σ M²/2k, between steps.
    pub fn energy(&self, moments: &[Moment]) -> f64 {
        let lanes = self
            .batches
            .iter()
            .zip(moments)
            .flat_map(|(batch, moment)| batch.stiffness.iter().zip(&*moment.impulse));
        lanes.map(|(stiffness, torque)| f64::from(0.5 * torque * torque * stiffness.inverse_or_zero())).sum()
    }
}

impl Moment {
    pub fn store_torque(&mut self, h: f32) {
        self.impulse.iter_mut().for_each(|impulse| *impulse /= h);
    }
}

impl Row<Lanes> {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Row<Wide<S>> {
        let [(left, at_left), (right, at_right)] = &self.wings;
        Row {
            wings: [(left.load(simd), at_left.load(simd)), (right.load(simd), at_right.load(simd))],
            bias: self.bias.load(simd),
            response: self.response.load(simd),
            gain: self.gain.load(simd),
        }
    }
}

impl<S: Simd> Row<Wide<S>> {
    #[inline(always)]
    fn store(self) -> Row<Lanes> {
        let [(left, at_left), (right, at_right)] = self.wings;
        Row {
            wings: [(left.store(), at_left.store()), (right.store(), at_right.store())],
            bias: self.bias.store(),
            response: self.response.store(),
            gain: self.gain.store(),
        }
    }

    /// The impulse that solves each row, of which `old` has been applied.
    #[inline(always)]
    fn wanted(&self, slopes: &[Vec3<Wide<S>>; 4], velocities: &[Vec3<Wide<S>>; 4], old: Wide<S>) -> Wide<S> {
        let mut rate = self.bias + old * self.response;
        for corner in 1..4 {
            rate += slopes[corner].dot(velocities[corner] - velocities[0]);
        }
        rate * self.gain
    }
}

impl Batch {
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        h: f32,
        positions: [Vec3<Wide<S>>; 4],
        inverse_masses: [Wide<S>; 4],
    ) -> Row<Wide<S>> {
        let (angle, wings) = measure(positions);
        let (response, stiffness) =
            (response(&gradients(wings), inverse_masses), self.stiffness.load(simd) * (h * h));
        let gain = stiffness / (stiffness * response + 1.0);
        let (bent, lap) = (angle - self.rest_angle.load(simd), angle.constant(TAU));
        let bent = bent - lap.only(bent.above(bent.constant(PI))) + lap.only(bent.below(bent.constant(-PI)));
        let most = (gain * response).inverse_or_zero() * MOST_TURN;
        Row { wings, bias: bent.at_most(most).at_least(-most) * (1.0 / h), response, gain }
    }

    #[inline(always)]
    fn turn<S: Simd>(
        &self,
        slopes: &[Vec3<Wide<S>>; 4],
        (before, inverse_masses): ([Vec3<Wide<S>>; 4], [Wide<S>; 4]),
        impulse: Wide<S>,
        velocities: &Shared<'_>,
    ) {
        for corner in 0..4 {
            let w = inverse_masses[corner];
            self.corners.write(corner, before[corner] - slopes[corner] * (impulse * w), w, velocities);
        }
    }
}

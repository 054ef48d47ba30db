//! XPBD rows on lanes, for stretch and shear.
//!
//! A spring has the energy ½·k·(|s| − L)² of its span s = x₁ − x₀, and gives its ends the impulses ±P. With w the
//! sum of their inverse masses, the span at the end of a substep h without this spring's impulse would be
//! d = s + h·ṡ + h·w·P, and implicit Euler gives
//!
//! ```text
//! P = d̂ · (|d| − L) / (h·w + 1/(k·h))
//! ```
//!
//! That is XPBD's update with its correction in the velocity. P is kept as a vector, so it stays the
//! spring's exact response as the span turns, and can start the next substep.
//!
//! That holds for a pull. A push along d̂ would turn the span further from where it began, and the passes would run away
//! with it. So a span that is too short is first moved out along s, and P is whatever then makes up both moves.

use super::trios::{SIDES, Trio, trios};
use crate::Vec3;
use crate::soft::batch::{Corners, Shared, lanes};
use crate::soft::effort::{Load, Schedule};
use crate::soft::model::Pass;
use crate::soft::structure::quantile;
use crate::soft::tiles::Tiles;
use crate::soft::vertices::Part;
use ripplet_compute::{Lanes, Real, Record, Simd, Team, Wide, dispatch, prefetch};
use serde::{Deserialize, Serialize};
use std::array::from_fn;

ripplet_compute::shader!("springs.wgsl", constants [SLACK, RECOVERY, CREEP, CREEP_TIME, BILLOWING = super::BILLOWING], layouts [device::DeviceTrio]);

#[cfg(feature = "gpu")]
#[path = "springs_device.rs"]
pub(super) mod device;

/// How much an edge may shorten freely, as the real cloth would wrinkle within a cell.
const SLACK: f32 = 0.002;
/// The part of any more that one substep takes back.
const RECOVERY: f32 = 0.2;
/// Threads are viscoelastic: this share of a stretch comes only with a delay of so many seconds. That is Zener's solid,
/// with a loss factor of about 0.1. Without it a taut sheet would ring for longer the shorter its substeps were.
const CREEP: f32 = 0.2;
const CREEP_TIME: f32 = 0.05;
/// A trio is one long chain of arithmetic, so the processor is given up to this many batches side by side.
const ABREAST: usize = 4;

pub(super) struct Spring {
    pub ends: [u32; 2],
    pub rest_length: f32,
    pub stiffness: f32,
    /// Of the strip of cloth that it stands for.
    pub width: f32,
}

struct Batch {
    corners: Corners<3>,
    /// How many batches from this one on share no vertex.
    abreast: usize,
}

/// One side of a batch, as far as a solving pass does not read it. It is all zero where there is no spring.
struct Material {
    rest_length: Lanes,
    compliance: Lanes,
    /// w, above.
    response: Lanes,
    width: Lanes,
    /// w/L
    load_per_force: Lanes,
}

/// The changing part of one side of a batch.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Pull {
    /// Between steps this is the force.
    impulse: Vec3<Lanes>,
    /// 1 / (h·w + 1/(k·h))
    gain: Lanes,
    /// The length below which it pushes, over |s|.
    floor: Lanes,
    /// Its rest length with the creep, or zero before it is measured.
    relaxed: Lanes,
}

/// The changing part of a batch. Memory sets the speed of a pass over a large cloth, so it holds little.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tension {
    /// Of the first two sides. The third closes the triangle.
    spans: [Vec3<Lanes>; 2],
    sides: [Pull; 3],
}

/// The velocity and the inverse mass at each corner of a batch.
type Motion<S> = ([Vec3<Wide<S>>; 3], [Wide<S>; 3]);

/// One side of a batch, part of the way through its solve.
#[derive(Clone, Copy)]
struct Trial<S: Simd> {
    /// d, once it has been moved out by `push`.
    span: Vec3<Wide<S>>,
    push: Vec3<Wide<S>>,
    /// (|d| − L)/|d|
    excess: Wide<S>,
}

pub(super) struct Springs {
    batches: Vec<Batch>,
    materials: Vec<[Material; 3]>,
    tiles: Tiles,
    count: usize,
    /// k·w, the square of the frequency of a stiff spring alone. A tenth are stiffer.
    pub frequency_squared: f32,
}

impl Springs {
    /// The `springs` lie along sides of the `triangles`, and are sorted by their ends.
    pub fn new(
        springs: impl Iterator<Item = Spring>,
        triangles: &[[u32; 3]],
        rest: &[Vec3],
        inverse_masses: &[f32],
    ) -> Self {
        let response =
            |spring: &Spring| spring.ends.iter().map(|&end| inverse_masses[end as usize]).sum::<f32>();
        let springs: Vec<_> =
            springs.filter(|spring| spring.stiffness > 1e-20 && response(spring) > 0.0).collect();
        let trios: Vec<Trio> = trios(triangles, springs.len(), |ends| {
            springs.binary_search_by_key(&ends, |spring| spring.ends).ok()
        });
        let (tiles, members) = Tiles::new(rest, trios.iter().map(|trio| trio.corners));
        let material = |members, side: usize| {
            let each = |value: &dyn Fn(&Spring) -> f32| {
                lanes(members, |trio| trios[trio].edges[side].map_or(0.0, |edge| value(&springs[edge])))
            };
            Material {
                rest_length: each(&|spring| spring.rest_length),
                compliance: each(&|spring| (1.0 - CREEP) / spring.stiffness),
                response: each(&response),
                width: each(&|spring| spring.width),
                load_per_force: each(&|spring| response(spring) * spring.rest_length.inverse_or_zero()),
            }
        };
        let corners: Vec<_> =
            members.iter().map(|members| Corners::new(members, |trio| trios[trio].corners)).collect();
        let batch = |first: usize| Batch {
            corners: corners[first],
            abreast: count_apart(&corners[first..corners.len().min(first + ABREAST)]),
        };
        Self {
            batches: (0..corners.len()).map(batch).collect(),
            materials: members.iter().map(|members| from_fn(|side| material(members, side))).collect(),
            tiles,
            count: springs.len(),
            frequency_squared: quantile(
                0.9,
                springs.iter().map(|spring| spring.stiffness * response(spring)),
            ),
        }
    }

    pub fn slack(&self) -> Vec<Tension> {
        vec![Tension::default(); self.batches.len()]
    }

    /// The batch, the side, the lane and the ends of each spring.
    fn places(&self) -> impl Iterator<Item = (usize, usize, usize, [u32; 2])> {
        self.batches.iter().zip(&self.materials).enumerate().flat_map(|(index, (batch, materials))| {
            let places = (0..3).flat_map(|side| (0..batch.corners.count).map(move |lane| (side, lane)));
            places.filter(|&(side, lane)| materials[side].response[lane] > 0.0).map(move |(side, lane)| {
                (index, side, lane, SIDES[side].map(|corner| batch.corners.vertices[corner][lane]))
            })
        })
    }

    /// The most that any edge is shortened by, as a share of its length.
    pub fn gathering(&self, positions: &[Record]) -> f32 {
        self.places().fold(0.0, |most, (batch, side, lane, [from, to])| {
            let length = (positions[to as usize].xyz() - positions[from as usize].xyz()).length();
            (1.0 - length / self.materials[batch][side].rest_length[lane]).at_least(most)
        })
    }

    /// Edges may shorten freely by the share `gathering`.
    pub fn sweep(
        &self,
        team: Team,
        pass: Pass,
        schedule: Schedule,
        gathering: f32,
        tensions: &mut [Tension],
        part: &mut Part<'_>,
    ) {
        let (schedule, positions) = (&schedule.suited_to(self.frequency_squared), part.positions);
        self.tiles.sweep(team, tensions, part.velocities, |first, tensions, velocities| {
            let (batches, slack) = (&self.batches[first..], gathering.at_least(SLACK));
            match pass {
                Pass::WarmStart => dispatch!(team.simd, simd => {
                    for ((batch, tension), materials) in batches.iter().zip(tensions).zip(&self.materials[first..]) {
                        let mut motion = batch.corners.read(simd, velocities);
                        let corners = batch.corners.gather(simd, positions).0;
                        tension.warm_start(simd, schedule, slack, materials, corners, &mut motion);
                        batch.write(&motion, velocities);
                    }
                }),
                Pass::Solve(count) => {
                    let relaxation = schedule.relaxation_of(count);
                    dispatch!(team.simd, simd => solve(simd, schedule, relaxation, batches, tensions, velocities));
                }
            }
        });
    }

    pub fn load(&self, team: Team, tensions: &mut [Tension], h: f32) -> Load {
        let tiles = self.tiles.map(team, tensions, |first, tensions| {
            let materials = self.materials[first..].as_flattened();
            dispatch!(team.simd, simd => Load::tally(simd, self.count, 3 * tensions.len(), #[inline(always)] |side| {
                let impulse = tensions[side / 3].sides[side % 3].impulse.load(simd);
                impulse.length() * materials[side].load_per_force.load(simd) * (1.0 / h)
            }))
        });
        tiles.into_iter().fold(Load::default(), Load::join)
    }

    /// The angular impulse that they have given in this substep, which would be none if the passes had converged.
    pub fn twist(&self, team: Team, tensions: &mut [Tension]) -> Vec3 {
        let tiles = self.tiles.map(team, tensions, |_, tensions| {
            let sum = dispatch!(team.simd, simd => {
                let mut sum = Vec3::ZERO.widen(simd);
                for Tension { spans, sides } in &*tensions {
                    let closing = sides[2].impulse.load(simd);
                    for side in 0..2 {
                        sum += (sides[side].impulse.load(simd) - closing).cross(spans[side].load(simd));
                    }
                }
                sum.store()
            });
            Vec3::from([0, 1, 2].map(|axis| sum[axis].sum()))
        });
        tiles.into_iter().sum()
    }

    /// The ends of each spring and its tension for each width, between steps.
    pub fn line_loads(&self, tensions: &[Tension]) -> impl Iterator<Item = ([u32; 2], f32)> {
        self.places().map(|(batch, side, lane, [from, to])| {
            let Tension { spans: [first, second], sides } = &tensions[batch];
            let span = span_of(side, [first.lane(lane), second.lane(lane)]);
            let pull = sides[side].impulse.lane(lane).dot(span.normalize_or_zero());
            ([from.min(to), from.max(to)], pull / self.materials[batch][side].width[lane])
        })
    }

    /// Σ F²/2k, between steps. It leaves out what the creep holds.
    pub fn energy(&self, tensions: &[Tension]) -> f64 {
        let energies = self.places().map(|(batch, side, lane, _)| {
            let force = tensions[batch].sides[side].impulse.lane(lane);
            0.5 * force.length_squared() * self.materials[batch][side].compliance[lane]
        });
        energies.map(f64::from).sum()
    }
}

/// How many of the first `batches` share no vertex.
fn count_apart(batches: &[Corners<3>]) -> usize {
    let meet = |a: &Corners<3>, b: &Corners<3>| {
        a.vertices.as_flattened().iter().any(|vertex| b.vertices.as_flattened().contains(vertex))
    };
    (0..batches.len())
        .take_while(|&last| !batches[..last].iter().any(|own| meet(own, &batches[last])))
        .count()
}

#[inline(always)]
fn span_of<T: Real>(side: usize, [first, second]: [Vec3<T>; 2]) -> Vec3<T> {
    match side {
        0 => first,
        1 => second,
        _ => -(first + second),
    }
}

#[inline(always)]
fn apply<S: Simd>(side: usize, impulse: Vec3<Wide<S>>, (velocities, inverse_masses): &mut Motion<S>) {
    let [from, to] = SIDES[side];
    velocities[from] += impulse * inverse_masses[from];
    velocities[to] -= impulse * inverse_masses[to];
}

#[inline(always)]
fn solve<S: Simd>(
    simd: S,
    schedule: &Schedule,
    relaxation: f32,
    mut batches: &[Batch],
    mut tensions: &mut [Tension],
    velocities: &Shared<'_>,
) {
    let zero = Wide::splat(simd, 0.0);
    let mut motions = [([Vec3::splat(zero); 3], [zero; 3]); ABREAST];
    let mut trials = [Trial { span: Vec3::splat(zero), push: Vec3::splat(zero), excess: zero }; ABREAST];
    while !tensions.is_empty() {
        prefetch(tensions.as_ptr().wrapping_add(ABREAST).cast::<[Tension; 2]>());
        let count = batches[0].abreast.min(tensions.len());
        let (run, own);
        ((run, batches), (own, tensions)) = (batches.split_at(count), tensions.split_at_mut(count));
        for (batch, motion) in run.iter().zip(&mut motions) {
            *motion = batch.corners.read(simd, velocities);
        }
        solve_side::<S, 0>(simd, schedule, relaxation, own, (&mut motions, &mut trials));
        solve_side::<S, 1>(simd, schedule, relaxation, own, (&mut motions, &mut trials));
        solve_side::<S, 2>(simd, schedule, relaxation, own, (&mut motions, &mut trials));
        for (batch, motion) in run.iter().zip(&motions) {
            batch.write(motion, velocities);
        }
    }
}

#[inline(always)]
fn solve_side<S: Simd, const SIDE: usize>(
    simd: S,
    schedule: &Schedule,
    relaxation: f32,
    tensions: &mut [Tension],
    (motions, trials): (&mut [Motion<S>], &mut [Trial<S>]),
) {
    let ([from, to], zero) = (SIDES[SIDE], Wide::splat(simd, 0.0));
    // In one loop, the processor would wait for each root before it looked at the next batch.
    for ((Tension { spans, sides }, (velocities, inverse_masses)), trial) in
        tensions.iter().zip(&*motions).zip(&mut *trials)
    {
        let (pull, start) = (&sides[SIDE], span_of(SIDE, [spans[0].load(simd), spans[1].load(simd)]));
        let own = pull.impulse.load(simd) * (inverse_masses[from] + inverse_masses[to]);
        let mut free = start + (velocities[to] - velocities[from] + own) * schedule.h;
        if let Some(turn) = &schedule.turn {
            free -= turn.of(start);
        }
        let share = free.dot(start) / start.length_squared().at_least(zero.constant(1e-36));
        trial.push = start * (pull.floor.load(simd) - share).positive_part();
        trial.span = free + trial.push;
    }
    for (tension, trial) in tensions.iter().zip(&mut *trials) {
        let length = trial.span.length().at_least(zero.constant(1e-18));
        trial.excess = (length - tension.sides[SIDE].relaxed.load(simd)).positive_part() / length;
    }
    for ((tension, motion), trial) in tensions.iter_mut().zip(motions).zip(&*trials) {
        let pull = &mut tension.sides[SIDE];
        let old = pull.impulse.load(simd);
        let change = ((trial.span * trial.excess - trial.push) * pull.gain.load(simd) - old) * relaxation;
        pull.impulse = (old + change).store();
        apply(SIDE, change, motion);
    }
}

impl Tension {
    /// Measures the springs, and applies what they carry of their last impulses.
    #[inline(always)]
    fn warm_start<S: Simd>(
        &mut self,
        simd: S,
        schedule: &Schedule,
        slack: f32,
        materials: &[Material; 3],
        [a, b, c]: [Vec3<Wide<S>>; 3],
        motion: &mut Motion<S>,
    ) {
        self.spans = [(b - a).store(), (c - b).store()];
        for (side, (pull, material)) in self.sides.iter_mut().zip(materials).enumerate() {
            let length = span_of(side, [b - a, c - b]).length();
            let pace = pull.measure(simd, [schedule.h, slack], material, length);
            let mut impulse = pull.impulse.load(simd) * schedule.carry(pace);
            if let Some(turn) = &schedule.turn {
                impulse += turn.of(impulse);
            }
            pull.impulse = impulse.store();
            apply(side, impulse, motion);
        }
    }

    pub fn store_force(&mut self, h: f32) {
        for pull in &mut self.sides {
            (0..3).for_each(|axis| pull.impulse[axis].iter_mut().for_each(|impulse| *impulse *= 1.0 / h));
        }
    }
}

impl Pull {
    /// Returns the pace at which it converges.
    #[inline(always)]
    fn measure<S: Simd>(
        &mut self,
        simd: S,
        [h, slack]: [f32; 2],
        material: &Material,
        length: Wide<S>,
    ) -> Wide<S> {
        let (rest, give) = (material.rest_length.load(simd), material.compliance.load(simd) * (1.0 / h));
        let gain = (material.response.load(simd) * h + give).inverse_or_zero();
        let (relaxed, stretch) = (self.relaxed.load(simd).at_least(rest), (length - rest).positive_part());
        let floor = rest * length.inverse_or_zero() * (1.0 - slack);
        self.relaxed = (relaxed + (stretch * CREEP - (relaxed - rest)) * (h / (CREEP_TIME + h))).store();
        (self.gain, self.floor) = (gain.store(), floor.at_most((floor - 1.0) * RECOVERY + 1.0).store());
        give * gain
    }
}

impl Batch {
    #[inline(always)]
    fn write<S: Simd>(&self, (motion, inverse_masses): &Motion<S>, velocities: &Shared<'_>) {
        for corner in 0..3 {
            self.corners.write(corner, motion[corner], inverse_masses[corner], velocities);
        }
    }
}

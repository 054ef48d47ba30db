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

use crate::Vec3;
use crate::soft::batch::{Corners, Shared, lanes};
use crate::soft::effort::{Load, Schedule};
use crate::soft::model::Pass;
use crate::soft::structure::quantile;
use crate::soft::tiles::Tiles;
use crate::soft::vertices::Part;
use ripplet_compute::{Lanes, Real, Record, Simd, Team, Wide, dispatch};

/// How much an edge may shorten freely, as the real cloth would wrinkle within a cell.
const SLACK: f32 = 0.002;
/// The part of any more that one substep takes back.
const RECOVERY: f32 = 0.2;
/// Threads are viscoelastic: this share of a stretch comes only with a delay of so many seconds. That is Zener's solid,
/// with a loss factor of about 0.1. Without it a taut sheet would ring for longer the shorter its substeps were.
const CREEP: f32 = 0.2;
const CREEP_TIME: f32 = 0.05;

pub(super) struct Spring {
    pub ends: [u32; 2],
    pub rest_length: f32,
    pub stiffness: f32,

    /// Of the strip of cloth that it stands for.
    pub width: f32,
}

struct Batch {
    ends: Corners<2>,
    /// Whether it shares no vertex with the batch after it.
    is_apart_from_next: bool,
    rest_length: Lanes,
}

/// What a solving pass does not read.
struct Material {
    compliance: Lanes,
    /// w, above.
    response: Lanes,

    width: Lanes,
    /// w/L
    load_per_force: Lanes,
}

/// The changing part of a batch.
#[derive(Clone, Default)]
pub(super) struct Tension {
    /// Between steps this is the force.
    impulse: Vec3<Lanes>,
    span: Vec3<Lanes>,
    /// 1 / (h·w + 1/(k·h))
    gain: Lanes,
    /// 1/|s|², and the length below which it pushes over |s|.
    per_square: Lanes,
    floor: Lanes,
    /// Its rest length with the creep, or zero before it is measured.
    relaxed: Lanes,
}

pub(super) struct Springs {
    batches: Vec<Batch>,
    materials: Vec<Material>,
    tiles: Tiles,
    count: usize,
    /// k·w, the square of the frequency of a stiff spring alone. A tenth are stiffer.
    pub frequency_squared: f32,
}

impl Springs {
    pub fn new(springs: impl Iterator<Item = Spring>, rest: &[Vec3], inverse_masses: &[f32]) -> Self {
        let response =
            |spring: &Spring| spring.ends.iter().map(|&end| inverse_masses[end as usize]).sum::<f32>();
        let springs: Vec<_> =
            springs.filter(|spring| spring.stiffness > 1e-20 && response(spring) > 0.0).collect();
        let (tiles, members) = Tiles::new(rest, springs.iter().map(|spring| spring.ends));
        let batch = |members| Batch {
            is_apart_from_next: false,
            ends: Corners::new(members, |index| springs[index].ends),
            rest_length: lanes(members, |index| springs[index].rest_length),
        };
        let material = |members| Material {
            compliance: lanes(members, |index| (1.0 - CREEP) / springs[index].stiffness),
            response: lanes(members, |index| response(&springs[index])),

            width: lanes(members, |index| springs[index].width),
            load_per_force: lanes(members, |index| {
                response(&springs[index]) * springs[index].rest_length.inverse_or_zero()
            }),
        };
        let mut batches: Vec<Batch> = members.iter().map(batch).collect();
        for next in 1..batches.len() {
            let [own, other] = [next - 1, next].map(|index| batches[index].ends.vertices);
            batches[next - 1].is_apart_from_next =
                !own.as_flattened().iter().any(|vertex| other.as_flattened().contains(vertex));
        }
        Self {
            batches,
            materials: members.iter().map(material).collect(),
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

    /// The most that any edge is shortened by, as a share of its length.
    pub fn gathering(&self, positions: &[Record]) -> f32 {
        let lanes = self.batches.iter().flat_map(|batch| {
            (0..batch.ends.count).map(move |lane| (batch.ends.lane(lane), batch.rest_length[lane]))
        });
        lanes.fold(0.0, |most, ([from, to], rest)| {
            (1.0 - (positions[to as usize].xyz() - positions[from as usize].xyz()).length() / rest)
                .at_least(most)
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
        let (schedule @ Schedule { h, .. }, positions) =
            (schedule.suited_to(self.frequency_squared), part.positions);

        self.tiles.sweep(team, tensions, part.velocities, |first, tensions, velocities| {
            let batches = self.batches[first..].iter().zip(tensions);
            match pass {
                Pass::WarmStart => {
                    dispatch!(team.simd, simd => for ((batch, tension), material) in batches.zip(&self.materials[first..]) {
                        let pace = batch.measure(simd, [h, gathering.at_least(SLACK)], material, positions, tension);
                        let mut impulse = tension.impulse.load(simd) * schedule.carry(pace);
                        if let Some(turn) = &schedule.turn {
                            impulse += turn.of(impulse);
                        }
                        tension.impulse = impulse.store();
                        batch.pull(batch.ends.read(simd, velocities), impulse, velocities);
                    });
                }
                Pass::Solve(count) => {
                    let relaxation = schedule.relaxation_of(count);
                    let mut batches = batches;
                    dispatch!(team.simd, simd => while let Some((batch, tension)) = batches.next() {
                        let ends = batch.ends.read(simd, velocities);
                        // Each is one long chain of arithmetic, so the processor is given two at a time.
                        if batch.is_apart_from_next  && let Some((next, next_tension)) = batches.next() {
                            let next_ends = next.ends.read(simd, velocities);
                            let change = tension.solve(simd, &schedule, relaxation, ends);
                            let next_change = next_tension.solve(simd, &schedule, relaxation, next_ends);
                            batch.pull(ends, change, velocities);
                            next.pull(next_ends, next_change, velocities);
                        } else {
                            batch.pull(ends, tension.solve(simd, &schedule, relaxation, ends), velocities);
                        }
                    })
                }
            }
        });
    }

    pub fn load(&self, team: Team, tensions: &mut [Tension], h: f32) -> Load {
        let tiles = self.tiles.map(team, tensions, |first, tensions| {
            dispatch!(team.simd, simd => Load::tally(simd, self.count, tensions.len(), #[inline(always)] |batch| {
                tensions[batch].impulse.load(simd).length() * self.materials[first + batch].load_per_force.load(simd) * (1.0 / h)
            }))
});
        tiles.into_iter().fold(Load::default(), Load::join)
    }

    /// The ends of each spring and its tension for each width, between steps.
    pub fn line_loads(&self, tensions: &[Tension]) -> impl Iterator<Item = ([u32; 2], f32)> {
        self.batches.iter().zip(&self.materials).zip(tensions).flat_map(|((batch, material), tension)| {
            (0..batch.ends.count).map(|lane| {
                let pull = tension.impulse.lane(lane).dot(tension.span.lane(lane).normalize_or_zero());
                (batch.ends.lane(lane), pull / material.width[lane])
            })
        })
    }

    /// Σ F²/2k, between steps. It leaves out what the creep holds.
    pub fn energy(&self, tensions: &[Tension]) -> f64 {
        let energies = self.materials.iter().zip(tensions).flat_map(|(material, tension)| {
            (material.compliance.iter().enumerate())
                .map(|(lane, compliance)| 0.5 * tension.impulse.lane(lane).length_squared() * compliance)
        });
        energies.map(f64::from).sum()
    }
}

impl Tension {
    /// Returns the change of its impulse, for these velocities and inverse masses of its ends.
    #[inline(always)]
    fn solve<S: Simd>(
        &mut self,
        simd: S,
        schedule: &Schedule,
        relaxation: f32,
        ([from, to], [first, second]): ([Vec3<Wide<S>>; 2], [Wide<S>; 2]),
    ) -> Vec3<Wide<S>> {
        let old = self.impulse.load(simd);
        let start = self.span.load(simd);
        let mut free = start + (to - from + old * (first + second)) * schedule.h;
        if let Some(turn) = &schedule.turn {
            free -= turn.of(start);
        }
        let push =
            start * (self.floor.load(simd) - free.dot(start) * self.per_square.load(simd)).positive_part();
        let length = (free + push).length().at_least(first.constant(1e-18));
        let pull = (free + push) * ((length - self.relaxed.load(simd)).positive_part() / length);
        let change = ((pull - push) * self.gain.load(simd) - old) * relaxation;
        self.impulse = (old + change).store();
        change
    }

    pub fn store_force(&mut self, h: f32) {
        (0..3).for_each(|axis| self.impulse[axis].iter_mut().for_each(|impulse| *impulse *= 1.0 / h));
    }
}

impl Batch {
    /// Returns the pace at which it converges.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        [h, slack]: [f32; 2],
        material: &Material,
        positions: &[Record],
        tension: &mut Tension,
    ) -> Wide<S> {
        let ([from, to], _) = self.ends.gather(simd, positions);
        let (span, give) = (to - from, material.compliance.load(simd) * (1.0 / h));
        let (gain, per_square) = (
            (material.response.load(simd) * h + give).inverse_or_zero(),
            span.length_squared().inverse_or_zero(),
        );
        let rest = self.rest_length.load(simd);
        let (relaxed, stretch) =
            (tension.relaxed.load(simd).at_least(rest), (span.length() - rest).positive_part());
        tension.relaxed = (relaxed + (stretch * CREEP - (relaxed - rest)) * (h / (CREEP_TIME + h))).store();
        let floor = rest * per_square.sqrt() * (1.0 - slack);
        (tension.span, tension.gain, tension.per_square) = (span.store(), gain.store(), per_square.store());
        tension.floor = floor.at_most((floor - 1.0) * RECOVERY + 1.0).store();
        give * gain
    }

    #[inline(always)]
    fn pull<S: Simd>(
        &self,
        ([from, to], [first, second]): ([Vec3<Wide<S>>; 2], [Wide<S>; 2]),
        impulse: Vec3<Wide<S>>,
        velocities: &Shared<'_>,
    ) {
        self.ends.write(0, from + impulse * first, first, velocities);
        self.ends.write(1, to - impulse * second, second, velocities);
    }
}

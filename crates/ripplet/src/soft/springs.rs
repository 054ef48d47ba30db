//! XPBD rows on lanes, for stretch and for bending.
//!
//! A spring has the energy ½·k·(|s| − L)² of its span s = Σ cᵢxᵢ: an edge has c = (−1, 1), and a hinge
//! has four weights and L = 0. It gives vertex i the impulse −cᵢP. With w = Σ cᵢ²/mᵢ, the span at the
//! end of a substep h without this spring's impulse would be d = s + h·ṡ + h·w·P, and implicit Euler gives
//!
//! ```text
//! P = d̂ · (|d| − L) / (h·w + 1/(k·h))
//! ```
//!
//! That is XPBD's update with its correction in the velocity. P is kept as a vector, so it stays the
//! spring's exact response as the span turns, and can start the next substep.

use crate::Vec3;
use ripplet_compute::{
    Colouring, LANES, Lanes, NO_NODE, Real, Record, SharedSlice, Simd, Team, Wide, dispatch, gather, scatter,
};
use std::ops::Range;

/// Batches in a block of parallel work.
const BLOCK: usize = 64;
/// A strut pushes sideways like a spring of negative stiffness F/L. This keeps that well below the
/// inertia 1/(w·h²), where the update is still stable.
const STABLE_COMPRESSION: f32 = 0.05;

pub(super) struct Spring<const N: usize> {
    pub vertices: [u32; N],
    pub weights: [f32; N],
    pub rest_length: f32,
    pub stiffness: f32,
    pub buckling_load: f32,
}

struct Batch<const N: usize> {
    /// Empty lanes repeat the first, with no weight.
    vertices: [[u32; LANES]; N],
    weights: [Lanes; N],
    rest_length: Lanes,
    compliance: Lanes,
    /// w, above.
    response: Lanes,
    buckling_load: Lanes,
    count: usize,
}

/// The changing part of a batch.
#[derive(Clone, Default)]
pub(super) struct Tension {
    /// Between steps this is the force.
    impulse: Vec3<Lanes>,
    span: Vec3<Lanes>,
    /// 1 / (h·w + 1/(k·h))
    gain: Lanes,
    /// The lowest that |d| − L may count as.
    most_compression: Lanes,
}

#[derive(Clone, Copy)]
pub(super) enum Pass<'a> {
    /// Measures the spans, and applies the last impulses times `scale`.
    WarmStart { h: f32, scale: f32, positions: &'a [Record] },
    /// Moves each impulse `relaxation` times the way to its solution.
    Solve { h: f32, relaxation: f32 },
}

pub(super) struct Springs<const N: usize> {
    batches: Vec<Batch<N>>,
    colours: Vec<Range<usize>>,
    /// The largest k·w: the square of the highest frequency that any spring has alone.
    pub frequency_squared: f32,
}

impl<const N: usize> Springs<N> {
    pub fn new(springs: impl Iterator<Item = Spring<N>>, inverse_masses: &[f32]) -> Self {
        let response = |spring: &Spring<N>| -> f32 {
            spring.vertices.iter().zip(spring.weights).map(|(&v, c)| c * c * inverse_masses[v as usize]).sum()
        };
        let springs: Vec<_> =
            springs.filter(|spring| spring.stiffness > 1e-20 && response(spring) > 0.0).collect();
        let mut colouring = Colouring::default();
        colouring.build(inverse_masses.len(), springs.len(), |index| springs[index].vertices);
        let batch = |members: &[u32; LANES]| {
            let count = members.partition_point(|&member| member != NO_NODE);
            let spring = |lane: usize| &springs[members[if lane < count { lane } else { 0 }] as usize];
            let lanes = |value: &dyn Fn(&Spring<N>) -> f32| {
                Lanes(std::array::from_fn(|lane| if lane < count { value(spring(lane)) } else { 0.0 }))
            };
            Batch {
                vertices: std::array::from_fn(|end| std::array::from_fn(|lane| spring(lane).vertices[end])),
                weights: std::array::from_fn(|end| lanes(&|spring| spring.weights[end])),
                rest_length: lanes(&|spring| spring.rest_length),
                compliance: lanes(&|spring| 1.0 / spring.stiffness),
                response: lanes(&response),
                buckling_load: lanes(&|spring| spring.buckling_load),
                count,
            }
        };
        Self {
            batches: colouring.batches().iter().map(batch).collect(),
            colours: colouring.colours().to_vec(),
            frequency_squared: springs
                .iter()
                .fold(0.0, |most, spring| most.at_least(spring.stiffness * response(spring))),
        }
    }

    pub fn slack(&self) -> Vec<Tension> {
        vec![Tension::default(); self.batches.len()]
    }

    /// `velocities` carry the inverse masses.
    pub fn sweep(&self, team: Team, pass: Pass<'_>, tensions: &mut [Tension], velocities: &mut [Record]) {
        #[allow(unsafe_code)]
        // SAFETY: a batch reads and writes only its own vertices, which no other batch of its colour
        // has, and each colour ends before the next begins.
        let velocities = unsafe { SharedSlice::new(velocities) };
        for colour in &self.colours {
            let batches = &self.batches[colour.clone()];
            team.for_chunks(&mut tensions[colour.clone()], BLOCK, |first, tensions| {
                dispatch!(team.simd, simd => for (batch, tension) in batches[first..].iter().zip(tensions) {
                    batch.run(simd, pass, tension, &velocities);
                });
            });
        }
    }

    /// Turns the impulses of a substep `h` into forces, and returns the largest F·w/L: the strain
    /// that any spring's force gives its own vertices in a second, were nothing to oppose it.
    pub fn store_forces(&self, tensions: &mut [Tension], h: f32) -> f32 {
        let mut largest = 0.0;
        for (batch, tension) in self.batches.iter().zip(tensions) {
            for lane in 0..batch.count {
                let force = tension.impulse.lane(lane) / h;
                tension.impulse.set_lane(lane, force);
                largest = (force.length() * batch.response[lane] * batch.rest_length[lane].inverse_or_zero())
                    .at_least(largest);
            }
        }
        largest
    }

    /// Σ F²/2k, between steps.
    pub fn energy(&self, tensions: &[Tension]) -> f64 {
        let energies = self.batches.iter().zip(tensions).flat_map(|(batch, tension)| {
            (0..batch.count)
                .map(|lane| 0.5 * tension.impulse.lane(lane).length_squared() * batch.compliance[lane])
        });
        energies.map(f64::from).sum()
    }
}

impl<const N: usize> Batch<N> {
    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        pass: Pass<'_>,
        tension: &mut Tension,
        velocities: &SharedSlice<'_, Record>,
    ) {
        let zero = Wide::splat(simd, 0.0);
        let mut ends = [(Vec3::splat(zero), zero); N];
        for (end, vertices) in ends.iter_mut().zip(&self.vertices) {
            *end = gather(simd, |lane| velocities.get(vertices[lane] as usize));
        }
        let old = tension.impulse.load(simd);
        let change = match pass {
            Pass::WarmStart { h, scale, positions } => {
                self.measure(simd, h, positions, tension);
                tension.impulse = (old * scale).store();
                old * scale
            }
            Pass::Solve { h, relaxation } => {
                let mut rate = old * self.response.load(simd);
                for (end, weight) in ends.iter().zip(&self.weights) {
                    rate += end.0 * weight.load(simd);
                }
                let span = tension.span.load(simd) + rate * h;
                let length = span.length().at_least(zero.constant(1e-18));
                let stretch =
                    (length - self.rest_length.load(simd)).at_least(tension.most_compression.load(simd));
                let change = (span * (stretch * tension.gain.load(simd) / length) - old) * relaxation;
                tension.impulse = (old + change).store();
                change
            }
        };
        for ((velocity, inverse_mass), (vertices, weight)) in
            ends.into_iter().zip(self.vertices.iter().zip(&self.weights))
        {
            let records = scatter(velocity - change * (weight.load(simd) * inverse_mass), inverse_mass);
            for (lane, record) in records.into_iter().enumerate() {
                if lane < self.count {
                    velocities.set(vertices[lane] as usize, record);
                }
            }
        }
    }

    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S, h: f32, positions: &[Record], tension: &mut Tension) {
        // The weights sum to zero, so measuring from the first vertex only removes rounding.
        let (origin, _) = gather(simd, |lane| positions[self.vertices[0][lane] as usize]);
        let mut span = Vec3::splat(Wide::splat(simd, 0.0));
        for (vertices, weight) in self.vertices.iter().zip(&self.weights).skip(1) {
            span += (gather(simd, |lane| positions[vertices[lane] as usize]).0 - origin) * weight.load(simd);
        }
        let softness = self.response.load(simd) * h + self.compliance.load(simd) * (1.0 / h);
        let stable = self.rest_length.load(simd) * STABLE_COMPRESSION;
        tension.span = span.store();
        tension.gain = softness.inverse_or_zero().store();
        tension.most_compression = (-(self.buckling_load.load(simd) * h * softness).at_most(stable)).store();
    }
}

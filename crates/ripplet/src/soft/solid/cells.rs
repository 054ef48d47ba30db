//! Elastic tetrahedra, as XPBD rows of nine numbers on lanes.
//!
//! A cell has the edges E from its first corner, the inverse B of those at rest, and so F = E·B. Its impulse is a
//! matrix Π, which gives the other three corners the columns of −Π·Bᵀ and the first their opposite. Implicit Euler
//! asks for Π = h·V·P(F + h·Ḟ), and a change δΠ changes that gradient by −h·δΠ·W, where W = Σ bᵢ·bᵢᵀ/mᵢ over the corners.
//! Each visit is a Newton step with the material's bound on its slope, a·I + κ·c⊗c. For the residual R and
//! A = (I + h²·V·a·W)⁻¹, the formula of Sherman and Morrison gives
//!
//! ```text
//! δΠ = (R − s·c)·A,    s = κ·(R : D)/(a + κ·c : D),    D = c − c·A
//! ```
//!
//! The whole stress is one row, so there is no force at rest however few passes there are.

use super::neo_hookean::{Matrix, NeoHookean, cofactors, contract, plus, product, scaled, times, transposed};
use crate::soft::Structure;
use crate::soft::batch::{Corners, Shared, lanes};
use crate::soft::effort::{Load, RESOLVED, Schedule};
use crate::soft::model::Pass;
use crate::soft::structure::quantile;
use crate::soft::tiles::Tiles;
use crate::soft::vertices::Part;
use crate::{Vec3, vec3};
use ripplet_compute::{Lanes, Real, Simd, Sym3, Team, Wide, dispatch};
use serde::{Deserialize, Serialize};

use std::sync::Arc;

ripplet_compute::shader!("cells.wgsl", constants [LONGEST_STEP, STIFF], layouts [device::DeviceCell]);

#[cfg(feature = "gpu")]
#[path = "cells_device.rs"]
pub(super) mod device;

/// The most that one visit may change F by.
const LONGEST_STEP: f32 = 0.5;
/// Above this ω²h², the passes would leave a torque in the cells.
const STIFF: f32 = 15.0;
/// A cell stops yielding when |B|² has grown this many times, before it becomes a sliver.
const MOST_DISTORTION: f32 = 6.0;

struct Batch {
    corners: Corners<4>,
    volume: Lanes,
    /// The limit on |B|².
    flattest: Lanes,
}

struct Mesh {
    tetrahedra: Vec<[u32; 4]>,
    batches: Vec<Batch>,
    tiles: Tiles,
    material: NeoHookean,
    yield_stress: f32,
    frequency_squared: f32,
}

/// The changing part of a batch.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Strain {
    /// Bᵀ, whose columns are the gradients bᵢ. Yielding changes it.
    slopes: Matrix<Lanes>,
    /// Between steps this is V·P.
    impulse: Matrix<Lanes>,
    gradient: Matrix<Lanes>,
    /// h²·V·W
    response: Sym3<Lanes>,
}

#[derive(Clone)]
pub(in crate::soft) struct Cells {
    mesh: Arc<Mesh>,
    pub(super) strains: Vec<Strain>,
    /// The share of its cells that have lately been inside out.
    pub(super) inverted: f32,
}

#[inline(always)]
fn load<S: Simd>(simd: S, [a, b, c]: &Matrix<Lanes>) -> Matrix<Wide<S>> {
    [a.load(simd), b.load(simd), c.load(simd)]
}

#[inline(always)]
fn store<S: Simd>([a, b, c]: Matrix<Wide<S>>) -> Matrix<Lanes> {
    [a.store(), b.store(), c.store()]
}

/// F from the corners' positions, or Ḟ from their velocities.
#[inline(always)]
fn gradient<T: Real>([first, a, b, c]: [Vec3<T>; 4], slopes: &Matrix<T>) -> Matrix<T> {
    product(&[a - first, b - first, c - first], &transposed(slopes))
}

/// W
#[inline(always)]
fn response<T: Real>(&[a, b, c]: &Matrix<T>, w: [T; 4]) -> Sym3<T> {
    Sym3::outer(a + b + c).scaled(w[0])
        + Sym3::outer(a).scaled(w[1])
        + Sym3::outer(b).scaled(w[2])
        + Sym3::outer(c).scaled(w[3])
}

#[inline(always)]
fn trace<T: Real>(matrix: Sym3<T>) -> T {
    matrix.diagonal.x + matrix.diagonal.y + matrix.diagonal.z
}

#[inline(always)]
fn columns<T: Real>(Sym3 { diagonal: d, off_diagonal: o }: Sym3<T>) -> Matrix<T> {
    [vec3(d.x, o.z, o.y), vec3(o.z, d.y, o.x), vec3(o.y, o.x, d.z)]
}

/// The bound on the slope resists turning, which the material does not, so a step leaves a torque Σ fₖ × Πₖ that a
/// stiff cell is slow to lose. This is the change [a]ₓ·F·A that takes it away, and that turns the cell without
/// straining it.
#[inline(always)]
fn balancing<T: Real>(gradient: &Matrix<T>, inverse: &Matrix<T>, impulse: &Matrix<T>) -> Matrix<T> {
    let torque =
        gradient[0].cross(impulse[0]) + gradient[1].cross(impulse[1]) + gradient[2].cross(impulse[2]);
    let arms = product(gradient, inverse);
    let arms = scaled(&arms, contract(&arms, gradient).inverse_or_zero());
    let [x, y, z] = product(&arms, &transposed(gradient));
    // A cell that is crushed to a line has no leverage about it.
    let leverage = Sym3 {
        diagonal: Vec3::splat(x.x.constant(1.01)) - vec3(x.x, y.y, z.z),
        off_diagonal: -vec3(y.z, z.x, x.y),
    };
    let turn = leverage.inverse_or_zero() * torque;
    [arms[0].cross(turn), arms[1].cross(turn), arms[2].cross(turn)]
}

impl Cells {
    pub(super) fn new(
        structure: &Structure,
        tetrahedra: Vec<[u32; 4]>,
        material: NeoHookean,
        yield_stress: f32,
    ) -> Self {
        let at_rest = |corners: &[u32; 4]| {
            let [first, a, b, c] = corners.map(|vertex| structure.rest[vertex as usize]);
            let areas = cofactors(&[a - first, b - first, c - first]);
            let determinant = areas[0].dot(a - first);
            (determinant / 6.0, scaled(&areas, determinant.inverse_or_zero()))
        };
        let shapes: Vec<(f32, Matrix<f32>)> = tetrahedra.iter().map(at_rest).collect();
        let frequencies = tetrahedra.iter().zip(&shapes).map(|(corners, (volume, slopes))| {
            let response = response(slopes, corners.map(|vertex| structure.inverse_masses[vertex as usize]));
            volume * material.longitudinal_modulus() * trace(response)
        });
        let (tiles, members) = Tiles::new(&structure.rest, tetrahedra.iter().copied());
        let batch = |members| Batch {
            corners: Corners::new(members, |index| tetrahedra[index]),
            volume: lanes(members, |index| shapes[index].0),
            flattest: lanes(members, |index| MOST_DISTORTION * contract(&shapes[index].1, &shapes[index].1)),
        };
        let strain = |members| {
            let part = |slope: usize, axis: usize| lanes(members, |index| shapes[index].1[slope][axis]);
            Strain {
                slopes: [0, 1, 2].map(|slope| vec3(part(slope, 0), part(slope, 1), part(slope, 2))),
                ..Strain::default()
            }
        };
        let batches = members.iter().map(batch).collect();

        let frequency_squared = quantile(0.75, frequencies);
        Self {
            inverted: 0.0,
            strains: members.iter().map(strain).collect(),
            mesh: Arc::new(Mesh { tetrahedra, batches, tiles, material, yield_stress, frequency_squared }),
        }
    }

    pub fn tetrahedra(&self) -> &[[u32; 4]] {
        &self.mesh.tetrahedra
    }

    pub fn effort(&self, load: Load) -> f32 {
        // A crushed cell is stiffer than it was at rest, and must not spring far in one substep.
        let crushed = load.peak * if self.inverted > 1e-4 { 64.0 } else { 16.0 };
        load.effort(self.mesh.frequency_squared.at_least(crushed / RESOLVED), f32::MAX)
    }

    /// Keeps the dents of an earlier form of the same body.
    pub fn take_rest_shape(&mut self, old: &Self) {
        self.strains.iter_mut().zip(&old.strains).for_each(|(new, old)| new.slopes = old.slopes);
    }

    /// The batch and the lane of each cell, in the order of their corners, which no layout changes.
    fn places(&self) -> Vec<(usize, usize)> {
        let batches = self.mesh.batches.iter().enumerate();
        let mut places: Vec<_> = batches
            .flat_map(|(index, batch)| (0..batch.corners.count).map(move |lane| (index, lane)))
            .collect();
        places.sort_by_key(|&(batch, lane)| {
            self.mesh.batches[batch].corners.vertices.map(|corner| corner[lane])
        });
        places
    }

    /// B of each cell, as yielding has left it.
    pub(super) fn rest_shapes(&self) -> Vec<Matrix<f32>> {
        let shape = |(batch, lane): (usize, usize)| {
            self.strains[batch].slopes.each_ref().map(|slope| slope.lane(lane))
        };
        self.places().into_iter().map(shape).collect()
    }

    pub(super) fn set_rest_shapes(&mut self, shapes: &[Matrix<f32>]) {
        for ((batch, lane), shape) in self.places().into_iter().zip(shapes) {
            self.strains[batch]
                .slopes
                .iter_mut()
                .zip(shape)
                .for_each(|(slope, &new)| slope.set_lane(lane, new));
        }
    }

    pub fn slacken(&mut self) {
        self.strains
            .iter_mut()
            .for_each(|strain| *strain = Strain { slopes: strain.slopes, ..Strain::default() });
    }

    pub fn run(&mut self, team: Team, pass: Pass, schedule: Schedule, part: &mut Part<'_>) {
        // Cells that keep their volume cannot pass each other, and would lock a tangle in. So while many are inside
        // out they may shrink.
        let material = NeoHookean {
            lambda: self.mesh.material.lambda * (1.0 - 10.0 * self.inverted).positive_part(),
            ..self.mesh.material
        };
        let (mesh, positions) = (&*self.mesh, part.positions);
        let schedule @ Schedule { h, .. } = schedule.suited_to(mesh.frequency_squared);
        mesh.tiles.sweep(team, &mut self.strains,
            part.velocities,
            |first, strains, velocities| {
                let batches = mesh.batches[first..].iter().zip(strains);
                match pass {
                    Pass::WarmStart => {
                        dispatch!(team.simd, simd => for (batch, strain) in batches {
                            let (state, volume) = (batch.corners.read(simd, velocities), batch.volume.load(simd));
                            let (corners, mut slopes) = (batch.corners.gather(simd, positions).0, load(simd, &strain.slopes));
                            let mut impulse = load(simd, &strain.impulse);
                            if let Some(turn) = &schedule.turn {
                                impulse = plus(&impulse, &[turn.of(impulse[0]), turn.of(impulse[1]), turn.of(impulse[2])], volume.constant(1.0));
                            }
                            if mesh.yield_stress.is_finite() {
                                let stress = scaled(&impulse, (volume * h).inverse_or_zero() * schedule.rescale);
                                slopes = mesh.flow(&slopes, &gradient(corners, &slopes), &stress, batch.flattest.load(simd));
                                strain.slopes = store(slopes);
                            }
                            let mut now = gradient(corners, &slopes);
                            if let Some(turn) = &schedule.turn {
                                now = plus(&now, &[turn.of(now[0]), turn.of(now[1]), turn.of(now[2])], volume.constant(-1.0));
                            }
                            strain.gradient = store(now);
                            let response = response(&slopes, state.1).scaled(volume * (h * h));
                            let pace = (trace(response) * mesh.material.stiffest(&now) + 1.0).inverse_or_zero();
                            let impulse = scaled(&impulse, schedule.carry(pace));
                            strain.response = response.store();
                            strain.impulse = store(impulse);
                            batch.push(state, &impulse, &slopes, velocities);
                        })
                    }
                    Pass::Solve(count) => {
                        let (relaxation, is_stiff) = (schedule.relaxation_of(count), mesh.frequency_squared * h * h > STIFF);
                        dispatch!(team.simd, simd => for (batch, strain) in batches {
                            batch.solve(simd, (material, is_stiff), [h, relaxation], strain, velocities);
                        })
                    }
                }
            },
        );
    }

    /// |P|·V·tr W is for a cell what F·w/L is for a spring.
    pub fn load(&mut self, team: Team, h: f32) -> Load {
        let mut inverted = 0;
        dispatch!(team.simd, simd => for strain in &self.strains {
            let [a, b, c] = load(simd, &strain.gradient);
            inverted += a.dot(b.cross(c)).below(a.x.constant(0.0)).bits().count_ones();
        });
        self.inverted =
            (inverted as f32 / self.mesh.tetrahedra.len() as f32).at_least(self.inverted / (1.0 + 10.0 * h));
        dispatch!(team.simd, simd => Load::tally(simd, self.mesh.tetrahedra.len(), self.strains.len(), #[inline(always)] |batch| {
            let (impulse, response) = (load(simd, &self.strains[batch].impulse), self.strains[batch].response.load(simd));
            let scale = self.mesh.batches[batch].volume.load(simd) * (h * h * h);
            contract(&impulse, &impulse).sqrt() * trace(response) * scale.inverse_or_zero()
        }))
    }

    pub fn store_forces(&mut self, h: f32) {
        for column in self.strains.iter_mut().flat_map(|strain| &mut strain.impulse) {
            (0..3).for_each(|axis| column[axis].iter_mut().for_each(|impulse| *impulse *= 1.0 / h));
        }
    }

    pub fn energy(&self, positions: &[Vec3]) -> f64 {
        let cells = self.mesh.batches.iter().zip(&self.strains).flat_map(|(batch, strain)| {
            (0..batch.corners.count).map(|lane| {
                let corners = batch.corners.lane(lane).map(|vertex| positions[vertex as usize]);
                let slopes = strain.slopes.each_ref().map(|slope| slope.lane(lane));
                let (volume, force) =
                    (batch.volume[lane], strain.impulse.each_ref().map(|column| column.lane(lane)));
                let by_strain = f64::from(volume) * self.mesh.material.energy(&gradient(corners, &slopes));
                // A cell too stiff for the passes is strained by more than its stress says, and holds only their product.
                let by_stress =
                    f64::from(contract(&force, &force)) / f64::from(2.0 * self.mesh.material.mu * volume);
                if by_stress < by_strain { (by_stress * by_strain).sqrt() } else { by_strain }
            })
        });
        cells.sum()
    }
}

impl Mesh {
    /// Von Mises yield. What the stress has beyond the yield stress, less its pressure, is taken into the rest shape
    /// as a small strain that keeps the volume. It uses the stress that was carried, so that stretch from
    /// unconverged iteration makes no dent.
    #[inline(always)]
    fn flow<T: Real>(
        &self,
        slopes: &Matrix<T>,
        gradient: &Matrix<T>,
        stress: &Matrix<T>,
        flattest: T,
    ) -> Matrix<T> {
        let mandel = product(&transposed(gradient), stress);
        let mut shear = plus(&mandel, &transposed(&mandel), flattest.constant(1.0));
        let mean = (shear[0].x + shear[1].y + shear[2].z) * (1.0 / 3.0);
        (shear[0].x, shear[1].y, shear[2].z) = (shear[0].x - mean, shear[1].y - mean, shear[2].z - mean);
        // `shear` is twice the deviator.
        let equivalent = (contract(&shear, &shear) * 0.375).sqrt();
        let strain = ((equivalent - self.yield_stress).positive_part() * (0.25 / self.material.mu))
            .at_most(mean.constant(0.05));
        let flow = scaled(&shear, strain * equivalent.inverse_or_zero());
        let new = plus(slopes, &product(&flow, slopes), mean.constant(-1.0));
        let ratio = cofactors(slopes)[0].dot(slopes[0]) * cofactors(&new)[0].dot(new[0]).inverse_or_zero();
        let new = scaled(&new, (ratio - 1.0) * (1.0 / 3.0) + 1.0);
        let yields = strain.above(mean.constant(0.0)) & contract(&new, &new).below(flattest);
        [
            Vec3::select(yields, new[0], slopes[0]),
            Vec3::select(yields, new[1], slopes[1]),
            Vec3::select(yields, new[2], slopes[2]),
        ]
    }
}

impl Batch {
    #[inline(always)]
    fn solve<S: Simd>(
        &self,
        simd: S,
        (material, is_stiff): (NeoHookean, bool),
        [h, relaxation]: [f32; 2],
        strain: &mut Strain,
        velocities: &Shared<'_>,
    ) {
        let (state, slopes, old) =
            (self.corners.read(simd, velocities), load(simd, &strain.slopes), load(simd, &strain.impulse));
        let (scale, response) = (self.volume.load(simd) * h, strain.response.load(simd));
        let (one, minus_one) = (scale.constant(1.0), scale.constant(-1.0));
        let ahead = plus(&load(simd, &strain.gradient), &gradient(state.0, &slopes), scale.constant(h));
        let now = material.respond(&ahead);
        let residual = plus(&scaled(&now.stress, scale), &old, minus_one);

        let inverse = columns(
            (response.scaled(now.stiffness) + Sym3::from_diagonal(Vec3::splat(one))).inverse_or_zero(),
        );
        let resisted = plus(&now.cofactors, &product(&now.cofactors, &inverse), minus_one);
        let swelling = now.bulk * contract(&residual, &resisted)
            / (now.stiffness + now.bulk * contract(&now.cofactors, &resisted).positive_part());
        let mut change = product(&plus(&residual, &now.cofactors, -swelling), &inverse);
        if is_stiff {
            change = plus(&change, &balancing(&ahead, &inverse, &plus(&old, &change, one)), one);
        }
        let reach = contract(&change, &change).sqrt() * trace(response);
        let change = scaled(
            &change,
            (scale * LONGEST_STEP * reach.inverse_or_zero()).at_most(one.constant(relaxation)),
        );
        strain.impulse = store(plus(&old, &change, one));
        self.push(state, &change, &slopes, velocities);
    }

    #[inline(always)]
    fn push<S: Simd>(
        &self,
        (before, w): ([Vec3<Wide<S>>; 4], [Wide<S>; 4]),
        impulse: &Matrix<Wide<S>>,
        slopes: &Matrix<Wide<S>>,
        velocities: &Shared<'_>,
    ) {
        let mut first = before[0];
        for corner in 1..4 {
            let share = times(impulse, slopes[corner - 1]);
            self.corners.write(corner, before[corner] - share * w[corner], w[corner], velocities);
            first += share * w[0];
        }
        self.corners.write(0, first, w[0], velocities);
    }
}

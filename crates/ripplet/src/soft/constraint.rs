//! A user's own constraints, as rows that are linear within a substep.
//!
//! A row has a value C, gradients gᵢ and a compliance α, and gives vertex i the impulse λ·gᵢ. XPBD asks for
//! C + h·Σ gᵢ·vᵢ + α·λ/h = 0 at the end of a substep h, and an inequality for λ ≥ 0 as well.

use super::vertices::Part;
use crate::error::Check;
use crate::gpu::Parts;
use crate::{DeformableId, Error, Vec3, World};
use ripplet_compute::Real;
use std::ops::Range;
use std::sync::Arc;

const CHECK: Check = Check("constraint");
/// How fast a rigid row may bring vertices back, in m/s. One that starts violated would otherwise throw them.
const RECOVERY_SPEED: f32 = 1.0;

/// A rule of your own for the vertices of one deformable. `examples/constraint.rs` has two.
///
/// For the same bits everywhere, it must depend on its arguments alone.
pub trait Constraint: Send + Sync {
    /// Adds a row for each condition on these positions, which are those at `time`. It is called once a substep.
    /// An error is reported as [`Event::ConstraintFailed`](crate::Event), and the rows so far still hold.
    fn rows(&self, time: f64, positions: &[Vec3], rows: &mut ConstraintRows) -> Result<(), Error>;
}

#[derive(Debug)]
struct Row {
    terms: Range<usize>,
    value: f32,
    compliance: f32,
    least_impulse: f32,
    impulse: f32,
    /// Σ |gᵢ|²/mᵢ
    response: f32,
}

/// The conditions of a [`Constraint`] in one substep.
///
/// Each has a value C, a `gradient` of C for each vertex that it names, and a `compliance` α. It acts as
/// the energy C²/2α, so for a C in metres α is in m/N. With none it is rigid.
#[derive(Debug, Default)]
pub struct ConstraintRows {
    rows: Vec<Row>,
    terms: Vec<(u32, Vec3)>,
    vertices: usize,
}

impl ConstraintRows {
    /// Asks that `value` be zero.
    pub fn equality(&mut self, value: f32, gradient: &[(u32, Vec3)], compliance: f32) -> Result<(), Error> {
        self.add_checked(value, gradient, compliance, f32::MIN)
    }

    /// Asks that `value` be zero or more. Add it while it still is, and nothing will cross.
    pub fn inequality(&mut self, value: f32, gradient: &[(u32, Vec3)], compliance: f32) -> Result<(), Error> {
        self.add_checked(value, gradient, compliance, 0.0)
    }

    fn add_checked(
        &mut self,
        value: f32,
        gradient: &[(u32, Vec3)],
        compliance: f32,
        least: f32,
    ) -> Result<(), Error> {
        CHECK.within("value", value, -1e18..=1e18)?;
        CHECK.within("compliance", compliance, 0.0..=1e18)?;
        for &(vertex, slope) in gradient {
            CHECK.vertex("gradient", vertex, self.vertices)?;
            CHECK.vector("gradient", slope, 1e12)?;
        }
        self.add(value, gradient.iter().copied(), compliance, least);
        let first = self.terms.len() - gradient.len();
        self.terms[first..].sort_unstable_by_key(|term| term.0);
        if let Some(twice) =
            self.terms[first..].windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0)
        {
            self.rows.pop();
            return CHECK.refuse("gradient", format!("names vertex {twice} twice"));
        }
        Ok(())
    }

    pub(super) fn add(
        &mut self,
        value: f32,
        gradient: impl Iterator<Item = (u32, Vec3)>,
        compliance: f32,
        least_impulse: f32,
    ) {
        let first = self.terms.len();
        self.terms.extend(gradient);
        let terms = first..self.terms.len();
        self.rows.push(Row { terms, value, compliance, least_impulse, impulse: 0.0, response: 0.0 });
    }

    pub(super) fn clear(&mut self, vertices: usize) {
        self.rows.clear();
        self.terms.clear();
        self.vertices = vertices;
    }

    pub(super) fn prepare(&mut self, part: &Part<'_>, h: f32) {
        for row in &mut self.rows {
            let terms = self.terms[row.terms.clone()].iter();
            let response = |&(vertex, slope): &(u32, Vec3)| {
                slope.length_squared() * part.velocities[vertex as usize].w()
            };
            row.response = terms.clone().map(response).sum();
            if row.compliance == 0.0 {
                let most = RECOVERY_SPEED * h * terms.map(|term| term.1.length()).sum::<f32>();
                row.value = row.value.clamp(-most, if row.least_impulse < 0.0 { most } else { f32::MAX });
            }
        }
    }

    pub(super) fn solve(&mut self, part: &mut Part<'_>, h: f32) {
        for row in &mut self.rows {
            let (terms, softness) = (&self.terms[row.terms.clone()], row.compliance / (h * h));
            let rate: f32 =
                terms.iter().map(|&(vertex, slope)| slope.dot(part.velocities[vertex as usize].xyz())).sum();
            let change = -(row.value / h + rate + softness * row.impulse)
                * (row.response + softness).inverse_or_zero();
            let change = change.at_least(row.least_impulse - row.impulse);
            row.impulse += change;
            if change != 0.0 {
                terms.iter().for_each(|&(vertex, slope)| part.push(vertex as usize, slope * change));
            }
        }
    }
}

impl World {
    /// Adds a constraint to a deformable, which does not sleep while it has one.
    pub fn add_constraint(
        &mut self,
        id: DeformableId,
        constraint: impl Constraint + 'static,
    ) -> Result<(), Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        self.state.edit_deformable(id)?.constraints.push(Arc::new(constraint));
        Ok(())
    }

    /// Removes all the constraints that were added to a deformable.
    pub fn clear_constraints(&mut self, id: DeformableId) -> Result<(), Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        self.state.edit_deformable(id)?.constraints.clear();
        Ok(())
    }
}

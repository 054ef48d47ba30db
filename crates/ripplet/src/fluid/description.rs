//! How a user describes a liquid.

use super::thinning::Thinning;
use super::{Liquid, kernel};
use crate::error::Check;
use crate::gpu::Parts;
use crate::rigid::DEFAULT_GROUPS;
use crate::{Error, FluidId, World};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};

pub(super) const CHECK: Check = Check("fluid");

/// How a liquid's viscosity is solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ViscosityModel {
    /// Each particle takes on some of its neighbours' velocity. It is almost free, but brakes a free spin, and a thick
    /// liquid needs short substeps.
    Xsph,
    /// Only the motion along each pair is damped, together with the pressure, at any thickness.
    Implicit,
}

/// Describes a liquid for [`World::add_fluid`]. [`World::fill`] and [`World::add_emitter`] then give it particles.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Fluid {
    spacing: f32,
    pub(super) density: f32,
    pub(super) viscosity: f32,
    model: Option<ViscosityModel>,
    pub(super) thinning: Option<Thinning>,
    pub(super) surface_tension: f32,
    pub(crate) groups: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Material {
    /// As it was given.
    pub fluid: Fluid,
    /// Of one particle.
    pub mass: f32,
    /// One of these two is zero, and the other no less than `least_viscosity`.
    pub explicit_viscosity: f32,
    pub implicit_viscosity: f32,
    pub least_viscosity: f32,
    /// Whether it is thick enough for its spacing to feel the drag of walls.
    pub is_viscous: bool,
}

impl Fluid {
    /// Water, as particles `spacing` metres apart. All fluids of a world must have the same spacing.
    pub fn new(spacing: f32) -> Self {
        Self {
            spacing,
            density: 1000.0,
            viscosity: 0.001,
            model: None,
            thinning: None,
            surface_tension: 0.0,
            groups: DEFAULT_GROUPS,
        }
    }

    /// The groups that queries and triggers know it by, one for each bit; the lowest bit by default.
    pub fn groups(self, groups: u32) -> Self {
        Self { groups, ..self }
    }

    /// The density at rest, in kg/m³.
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// The dynamic viscosity in Pa s. The liquid is never thinner than its spacing dx can resolve:
    /// the kinematic viscosity is at least 0.02 · dx · √(9.81 m/s² · dx + σ/(ρ · dx)).
    pub fn viscosity(self, viscosity: f32) -> Self {
        Self { viscosity, ..self }
    }

    /// How its viscosity is solved. By default that is implicit if the spacing resolves the viscosity.
    pub fn viscosity_model(self, model: ViscosityModel) -> Self {
        Self { model: Some(model), ..self }
    }

    /// Makes it thinner the faster it is sheared, by Cross's law: at the shear rate γ̇ in 1/s, the viscosity is
    /// `thinnest` + (viscosity − `thinnest`)/(1 + (`time` · γ̇)^`exponent`). The exponent is at most one.
    pub fn shear_thinning(self, thinnest: f32, time: f32, exponent: f32) -> Self {
        Self { thinning: Some(Thinning { thinnest, time, exponent }), ..self }
    }

    /// The surface tension against air in N/m, such as 0.072 for water. None by default.
    pub fn surface_tension(self, surface_tension: f32) -> Self {
        Self { surface_tension, ..self }
    }

    /// The surface tension over the density, in m³/s².
    pub(super) fn capillarity(&self) -> f32 {
        self.surface_tension / self.density
    }

    pub(super) fn material(self, liquid: &Liquid, others: usize) -> Result<Material, Error> {
        let spacing = CHECK.within("spacing", self.spacing, 1e-5..=1e3)?;
        let density = CHECK.within("density", self.density, 1e-2..=1e6)?;
        let viscosity = CHECK.within("viscosity", self.viscosity, 0.0..=1e9)?;
        CHECK.within("surface_tension", self.surface_tension, 0.0..=1e4)?;
        if let Some(thinning) = self.thinning {
            thinning.check(viscosity)?;
            if self.model == Some(ViscosityModel::Xsph) {
                return CHECK
                    .refuse("viscosity_model", "must be implicit for a liquid that thins with shear");
            }
        }
        if others > 0 && spacing != liquid.spacing {
            return CHECK.refuse(
                "spacing",
                format!("must be {}, like that of the world's other fluids", liquid.spacing),
            );
        }
        let least_viscosity = density * kernel::numerical_viscosity(spacing, self.capillarity());
        let is_resolved = viscosity > least_viscosity;
        let is_implicit = self.model.map_or(is_resolved, |model| model == ViscosityModel::Implicit);
        let viscosity = viscosity.at_least(least_viscosity);
        Ok(Material {
            fluid: self,
            mass: density * spacing * spacing * spacing,
            explicit_viscosity: viscosity.only(!is_implicit),
            implicit_viscosity: viscosity.only(is_implicit),
            least_viscosity,
            is_viscous: is_resolved || is_implicit,
        })
    }
}

impl World {
    /// Adds a liquid with no particles yet.
    pub fn add_fluid(&mut self, fluid: Fluid) -> Result<FluidId, Error> {
        let liquid = &self.state.liquid;
        let material = fluid.material(liquid, liquid.materials.len())?;
        if liquid.materials.slots().len() > usize::from(u16::MAX) {
            return CHECK.refuse("fluid", "is one more than the 65,536 that a world can hold");
        }
        let generation = self.state.next_generation();
        self.state.liquid.spacing = material.fluid.spacing;
        Ok(FluidId(self.state.liquid.materials.insert(material, generation)))
    }

    /// Changes anything about a liquid but its spacing. `change` gets its description as it is now.
    pub fn change_fluid(&mut self, id: FluidId, change: impl FnOnce(Fluid) -> Fluid) -> Result<(), Error> {
        let (index, liquid) = (self.state.liquid.materials.find(id)?, &mut self.state.liquid);
        liquid.materials[index] = change(liquid.materials[index].fluid.clone()).material(liquid, 1)?;
        self.state.wake_liquid();
        Ok(())
    }

    /// Removes a liquid with its particles and emitters. Its handle is stale from now on.
    pub fn remove_fluid(&mut self, id: FluidId) -> Result<(), Error> {
        self.prepare_edit(Parts::LIQUID, Parts::LIQUID)?;
        let index = self.state.liquid.materials.find(id)?;
        self.state.wake_liquid();
        self.state.liquid.particles.remove(|all, own| usize::from(all.materials[own]) == index);
        self.state.liquid.remove_emitters_of(id);
        self.state.liquid.materials.remove(index);
        self.state.index.outdate();
        Ok(())
    }
}

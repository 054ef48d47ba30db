//! How a user describes a liquid.

use super::kernel;
use super::state::Material;
use crate::error::Check;
use crate::rigid::DEFAULT_GROUPS;
use crate::{Error, FluidId, World};
use ripplet_compute::Real;

use super::Liquid;

pub(super) const CHECK: Check = Check("fluid");

/// Describes a liquid for [`World::add_fluid`]. [`World::fill`] then gives it particles.
#[derive(Clone, Debug)]
#[must_use]
pub struct Fluid {
    spacing: f32,
    density: f32,
    viscosity: f32,
    groups: u32,
}

impl Fluid {
    /// Water, as particles `spacing` metres apart. All fluids of a world must have the same spacing.
    pub fn new(spacing: f32) -> Self {
        Self { spacing, density: 1000.0, viscosity: 0.001, groups: DEFAULT_GROUPS }
    }

    /// The groups that queries and triggers know it by, one for each bit; the lowest bit by default.
    pub fn groups(self, groups: u32) -> Self {
        Self { groups, ..self }
    }

    /// The density at rest, in kg/m³.
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// The dynamic viscosity in Pa s. The liquid is never thinner than its spacing can resolve:
    /// the kinematic viscosity is at least 0.02 · spacing · √(9.81 m/s² · spacing).
    pub fn viscosity(self, viscosity: f32) -> Self {
        Self { viscosity, ..self }
    }
}

impl Fluid {
    fn material(&self, liquid: &Liquid, others: usize) -> Result<Material, Error> {
        let spacing = CHECK.within("spacing", self.spacing, 1e-5..=1e3)?;
        let density = CHECK.within("density", self.density, 1e-2..=1e6)?;
        let viscosity = CHECK.within("viscosity", self.viscosity, 0.0..=1e9)?;
        if others > 0 && spacing != liquid.spacing {
            return CHECK.refuse(
                "spacing",
                format!("must be {}, like that of the world's other fluids", liquid.spacing),
            );
        }
        Ok(Material {
            groups: self.groups,
            density,
            mass: density * spacing * spacing * spacing,
            viscosity: viscosity.at_least(density * kernel::numerical_viscosity(spacing)),
            given_viscosity: viscosity,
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
        self.state.liquid.spacing = fluid.spacing;
        Ok(FluidId(self.state.liquid.materials.insert(material, generation)))
    }

    /// Changes anything about a liquid but its spacing. `change` gets its description as it is now.
    pub fn change_fluid(&mut self, id: FluidId, change: impl FnOnce(Fluid) -> Fluid) -> Result<(), Error> {
        let (index, liquid) = (self.state.liquid.materials.find(id)?, &mut self.state.liquid);
        let Material { density, given_viscosity: viscosity, groups, .. } = liquid.materials[index];
        liquid.materials[index] =
            change(Fluid { spacing: liquid.spacing, density, viscosity, groups }).material(liquid, 1)?;
        self.state.wake_liquid();
        Ok(())
    }

    /// Removes a liquid and its particles. Its handle is stale from now on.
    pub fn remove_fluid(&mut self, id: FluidId) -> Result<(), Error> {
        let index = self.state.liquid.materials.find(id)?;
        self.state.wake_liquid();
        self.state.liquid.particles.remove_fluid(index as u16);
        self.state.liquid.materials.remove(index);
        self.state.index.outdate();
        Ok(())
    }
}

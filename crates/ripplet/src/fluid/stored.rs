//! The liquid as a snapshot file holds it.

use super::drain::StoredSink;
use super::emitter::Source;
use super::pace::Pace;
use super::particles::{Particles, Shear};
use super::{Fluid, Liquid, LiquidStats, NeighbourSearch, PressureSolver};
use crate::handle::Arena;
use crate::snapshot::{require, require_points};
use crate::world::State;
use crate::{Aabb, Error};
use ripplet_geometry::stored::{ShapeList, Shapes};
use serde::{Deserialize, Serialize};

/// No run counts so many particles, and a count below it cannot overflow.
pub(super) const MOST_COUNTED: u64 = 1 << 62;

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredLiquid {
    spacing: f32,
    solver: PressureSolver,
    search: NeighbourSearch,
    fluids: Arena<Fluid>,
    particles: Particles,
    emitters: Arena<Source>,
    drains: Arena<StoredSink>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LiquidCaches {
    last_reach: Aabb,
    last_substep: f32,
    pace: Pace,
    stats: LiquidStats,
    at_wall: Vec<bool>,
    shears: Vec<Shear>,
}

impl Liquid {
    pub fn user_stages(&self) -> usize {
        self.stages.len()
    }
}

impl StoredLiquid {
    pub fn of(liquid: &Liquid, shapes: &mut ShapeList) -> Self {
        Self {
            spacing: liquid.spacing,
            solver: liquid.solver,
            search: liquid.search,
            fluids: liquid.materials.map(|material| material.fluid.clone()),
            particles: liquid.particles.clone(),
            emitters: liquid.sources.clone(),
            drains: liquid.sinks.map(|sink| StoredSink::of(sink, shapes)),
        }
    }

    pub fn load(self, state: &mut State, shapes: &Shapes) -> Result<(), Error> {
        let Self { spacing, solver, search, fluids, particles, emitters, drains } = self;
        let liquid = &mut state.liquid;
        (liquid.spacing, liquid.solver, liquid.search) = (spacing, solver, search);
        liquid.materials = fluids.build(|fluid| fluid.material(liquid, 1))?;
        let Particles { positions, velocities, pressures, materials, ids, next_id, .. } = &particles;
        let count = positions.len();
        require_points(positions, count)?;
        require_points(velocities, count)?;
        require([pressures.len(), materials.len(), ids.len()] == [count; 3], "particles")?;
        require(
            *next_id < MOST_COUNTED && pressures.iter().all(|pressure| pressure.is_finite()),
            "particles",
        )?;
        let is_known = |&material: &u16| liquid.materials.get(material.into()).is_some();
        require(liquid.materials.slots().len() <= 1 << 16 && materials.iter().all(is_known), "fluids")?;
        liquid.particles = Particles { at_wall: vec![false; count], ..particles };
        liquid.sinks = drains.build(|sink| sink.build(shapes))?;
        state.liquid.sources = emitters.build(|source| source.checked(state))?;
        Ok(())
    }
}

impl LiquidCaches {
    pub fn of(liquid: &Liquid) -> Self {
        let Liquid { last_reach, last_substep, pace, stats, ref particles, .. } = *liquid;
        let (at_wall, shears) = (particles.at_wall.clone(), particles.shears.clone());
        Self { last_reach, last_substep, pace, stats, at_wall, shears }
    }

    pub fn load(self, liquid: &mut Liquid) -> Result<(), Error> {
        let count = liquid.particles.len();
        require(self.at_wall.len() == count && [0, count].contains(&self.shears.len()), "particles")?;
        require(self.pace.is_sound() && (0.0..=1.0).contains(&self.last_substep), "pace")?;
        (liquid.last_reach, liquid.last_substep) = (self.last_reach, self.last_substep);
        (liquid.pace, liquid.stats) = (self.pace, self.stats);
        (liquid.particles.at_wall, liquid.particles.shears) = (self.at_wall, self.shears);
        Ok(())
    }
}

//! Puts the particles in the grid's order, and makes their records.

use super::LiquidSolver;
use crate::fluid::block::BLOCK;
use crate::fluid::{Liquid, pace};
use ripplet_compute::{Real, Record, Team};

const RUN: usize = 4 * BLOCK;

impl LiquidSolver {
    pub(super) fn sort(&mut self, team: Team, liquid: &mut Liquid) {
        self.grid.sort(team, liquid, &self.survey);
        std::mem::swap(&mut liquid.particles, &mut self.unsorted);
        let (old, new, materials, sources) =
            (&self.unsorted, &mut liquid.particles, &liquid.materials, &liquid.sources);
        new.match_size(old);
        let mut coordinates = std::mem::take(&mut self.grid.coordinates);
        let (grid, h) = (&self.grid, self.h);
        let state = (new.positions.chunks_mut(RUN).zip(new.pressures.chunks_mut(RUN)))
            .zip(new.materials.chunks_mut(RUN).zip(new.ids.chunks_mut(RUN)));
        let records = self.positions.chunks_mut(RUN).zip(self.velocities.chunks_mut(RUN));
        let axes = (coordinates.x.chunks_mut(RUN).zip(coordinates.y.chunks_mut(RUN)))
            .zip(coordinates.z.chunks_mut(RUN));
        team.for_each(
            grid.keys.chunks(RUN).zip(state).zip(records.zip(axes)),
            |((keys, state), (records, ((x, y), z)))| {
                let ((positions, pressures), (kinds, ids)) = state;
                for (to, from) in keys.iter().map(|key| key.index as usize).enumerate() {
                    (positions[to], pressures[to], kinds[to], ids[to]) =
                        (old.positions[from], old.pressures[from], old.materials[from], old.ids[from]);
                    let (position, material) =
                        (grid.to_solver(positions[to]), &materials[usize::from(kinds[to])]);
                    let stable = pace::stable_viscosity(material.fluid.density, grid.spacing, h);
                    let is_driven = sources.iter().any(|source| source.drives(ids[to]));
                    records.0[to] = Record::new(position, (1.0 / material.mass).only(!is_driven));
                    records.1[to] =
                        Record::new(old.velocities[from], material.explicit_viscosity.at_most(stable));
                    [x[to], y[to], z[to]] = position.to_array();
                }
                records.0[keys.len()..].fill(Record::default());
                records.1[keys.len()..].fill(Record::default());
            },
        );
        team.for_chunks(&mut new.shears, RUN, |first, shears| {
            shears
                .iter_mut()
                .zip(&grid.keys[first..])
                .for_each(|(shear, key)| *shear = old.shears[key.index as usize]);
        });
        self.grid.coordinates = coordinates;
    }
}

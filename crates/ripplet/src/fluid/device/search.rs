//! Sorts the particles, and finds their neighbours and their walls.

use super::{DeviceLiquid, LiquidSetting, LiquidStatus, STATUS};
use crate::Vec3;
use crate::fluid::kernel::SUPPORT;
use crate::fluid::neighbours::{MOST_NEIGHBOURS, viscous_scale};
use crate::fluid::pace::{Recovery, stable_viscosity};
use crate::fluid::{Liquid, NeighbourSearch};
use crate::solver::Gather;
use ripplet_compute::Record;
use ripplet_compute::gpu::{GROUP, Gpu, GpuError, List};
use ripplet_geometry::gpu::BoxTree;

/// The room that a list begins with.
pub(super) const USUAL_NEIGHBOURS: usize = 48;
/// The buffers that a sort moves, each with the one that it moves them from.
const SORTED: [[&str; 2]; 3] = [
    ["particles", "unsorted_particles"],
    ["particle_velocities", "unsorted_velocities"],
    ["particle_tags", "unsorted_tags"],
];

impl DeviceLiquid {
    /// The table covers the liquid if that takes no more cells than there are particles, and otherwise wraps round it.
    fn table_bits(&self) -> [u32; 3] {
        let cells = self.survey.bounds.size() / (SUPPORT * self.spacing);
        let mut bits = cells.to_array().map(|cells| (cells as u32).saturating_add(2).ilog2().min(20) + 1);
        while bits.iter().sum::<u32>() > self.count.max(512).ilog2() {
            let widest = (0..3).max_by_key(|&axis| bits[axis]).unwrap_or(0);
            bits[widest] -= 1;
        }
        bits
    }

    fn write_setting(&self, gpu: &mut Gpu) {
        let (&Self { spacing, h, is_viscous, .. }, [x, y, z]) = (self, self.table_bits());
        let setting = LiquidSetting {
            origin: self.survey.origin,
            spacing,
            bits: (x, y, z, x + y + z),
            h,
            count: self.count as u32,
            longest_list: self.longest_list as u32,
            viscous_scale: viscous_scale(spacing, h),
            stable_viscosity: stable_viscosity(1.0, spacing, h),
            is_viscous,
        };
        gpu.write("liquid", [setting]);
    }

    fn sort(&mut self, gpu: &mut Gpu) {
        gpu.stage("sort particles");
        let bits: u32 = self.table_bits().iter().sum();
        gpu.reserve("particle_keys", self.places);
        gpu.run("hash_particles", self.places, ());
        gpu.sort("particle_keys", self.places, bits + u32::from(self.places > self.count));
        gpu.find_starts("particle_keys", self.places, "cell_starts", 1 << bits);
        self.places = self.count;
        for [sorted, unsorted] in
            SORTED.into_iter().chain(self.is_viscous.then_some(["shears", "unsorted_shears"]))
        {
            gpu.swap(sorted, unsorted);
            gpu.reserve(sorted, self.count);
        }
        gpu.reserve_all(
            &[
                "places",
                "flows",
                "changes",
                "screens",
                "gradients",
                "pressures",
                "kicks",
                "couplings",
                "list_ends",
            ],
            self.count,
        );
        gpu.reserve("bearings", if self.nodes[0] > 0 { self.count } else { 0 });
        gpu.run("gather_particles", self.count, ());
    }

    fn find_touches(&self, gpu: &mut Gpu) {
        gpu.stage("walls");
        let (room, foot_room) = (self.touches.capacity, self.feet.capacity);
        gpu.reserve("touch_starts", self.count + 1);
        gpu.reserve_all(&["touches", "foot_starts"], room + 1);
        gpu.reserve("feet", foot_room);
        self.reactions.reserve(gpu, foot_room);
        gpu.run("list_touches", self.count, (0u32,));
        gpu.scan("touch_starts", self.count, Some(&self.touches));
        gpu.run("list_touches", self.count, (room as u32,));
        gpu.scan("foot_starts", &self.touches, Some(&self.feet));
        gpu.run("measure_touches", &self.touches, (foot_room as u32,));
        gpu.run("sum_touches", self.count, (room as u32,));
    }

    fn list_neighbours(&mut self, gpu: &mut Gpu, search: NeighbourSearch, surfaces: &BoxTree) {
        gpu.stage("neighbours");
        gpu.reserve("neighbours", self.count.next_multiple_of(GROUP) * self.longest_list);
        if search == NeighbourSearch::LinearBvh {
            self.tree.choose(gpu, self.count);
            gpu.run("bound_particles", self.count, ());
            self.tree.build(gpu, self.count);
            gpu.run("list_by_tree", self.count, ());
            surfaces.select(gpu);
        } else {
            gpu.run("list_by_grid", self.count, ());
        }
        gpu.reserve_tallies(self.count, 1);
        gpu.run("weigh_neighbours", self.count, ());
        gpu.total(self.count, [1, 1]);
    }

    pub fn find_neighbours(
        &mut self,
        gpu: &mut Gpu,
        liquid: &mut Liquid,
        surfaces: &BoxTree,
        gravity: Vec3,
        h: f32,
    ) -> Result<(), GpuError> {
        self.h = h;
        liquid.pace.substeps = liquid.pace.substeps.wrapping_add(1);
        self.write_setting(gpu);
        self.sort(gpu);
        let has_tension = liquid.capillarity() > 0.0;
        let compression = loop {
            self.find_touches(gpu);
            if has_tension {
                self.tension.cover(gpu, liquid, self.survey.origin, self.count, self.nodes[0] > 0);
            }
            self.list_neighbours(gpu, liquid.search, surfaces);
            let [lengths, status, totals, blocks] =
                gpu.fetch([List::LENGTHS, STATUS, ("totals", 1), ("blocks_used", 1)])?;
            let status: LiquidStatus = status.first();
            let longest = (status.neighbours as usize).next_multiple_of(8).min(MOST_NEIGHBOURS);
            let fits = self.touches.fits(&lengths)
                & self.feet.fits(&lengths)
                & (!has_tension || self.tension.fits(&lengths, &blocks));
            if fits && longest <= self.longest_list {
                self.is_coupled = status.is_coupled > 0.0;
                break totals.first::<Record>().w() / self.count as f32;
            }
            self.longest_list = self.longest_list.max(longest);
            self.write_setting(gpu);
        };
        gpu.stage("walls");
        self.reactions.index(gpu, self.feet.length, self.nodes);
        if self.is_coupled {
            self.reactions.gather(gpu, Gather::Keep);
            gpu.run("split_masses", self.touches.length, ());
        }
        self.tally.stats.substeps += 1;
        self.tally.stats.compression += h * compression;
        self.recovery = Recovery::new(liquid, &self.survey, (compression, self.count), [h, gravity.length()]);
        Ok(())
    }
}

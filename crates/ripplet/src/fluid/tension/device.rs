//! Surface tension on a GPU. The grid is blocks of 4 × 4 × 4 nodes in a hash table, and its colours are summed as whole numbers.

use super::mirrors::MOST_MIRRORS;
use super::{CELL, shift_after};
use crate::Vec3;
use crate::fluid::Liquid;
use crate::solver::{DeviceReactions, Gather};
use ripplet_compute::Real;
use ripplet_compute::gpu::{Fetched, GROUP, Gpu, List};

pub(in crate::fluid) struct DeviceTension {
    /// The particles that are near a wall. Each has room for all the mirrors that there may be.
    mirrored: List,
    /// The feet of each mirror.
    feet: usize,
    reactions: DeviceReactions,
    /// The slots of the table.
    blocks: usize,
    /// Where the solver's origin is in its cell of the grid.
    shift: Vec3,
}

impl DeviceTension {
    pub fn new(gpu: &mut Gpu) -> Self {
        Self {
            mirrored: gpu.new_list(),
            feet: 1,
            reactions: DeviceReactions::new("tension"),
            blocks: 64,
            shift: Vec3::ZERO,
        }
    }

    /// Finds the mirrors, and the blocks that the particles and their images need.
    pub fn cover(
        &mut self,
        gpu: &mut Gpu,
        liquid: &Liquid,
        origin: Vec3,
        count: usize,
        has_deformables: bool,
    ) {
        gpu.stage("surface tension");
        let within = origin
            .to_array()
            .map(|metres| (f64::from(metres) / f64::from(CELL * liquid.spacing)).fract() as f32);
        (self.shift, self.feet) =
            (Vec3::from(within) + shift_after(liquid.pace.substeps), if has_deformables { 3 } else { 1 });
        let room = self.mirrored.capacity;
        gpu.reserve("mirror_starts", count + 1);
        gpu.reserve("mirrors", room * MOST_MIRRORS);
        self.reactions.reserve(gpu, room * MOST_MIRRORS * self.feet);
        gpu.run("count_mirrored", count, ());
        gpu.scan("mirror_starts", count, Some(&self.mirrored));
        gpu.run("find_mirrors", count, (room as u32, self.feet as u32));
        gpu.clear("block_keys", self.blocks);
        gpu.clear("blocks_used", 1);
        gpu.run("claim_blocks", count, (self.shift, self.blocks as u32, room as u32));
    }

    /// As [`List::fits`]. The table is kept half empty.
    pub fn fits(&mut self, lengths: &Fetched, blocks_used: &Fetched) -> bool {
        let needed = (2 * blocks_used.first::<u32>() as usize).next_power_of_two();
        let before = self.blocks;
        self.blocks = before.max(needed);
        self.mirrored.fits(lengths) && before >= needed
    }

    /// Adds the forces to the particles' kicks, and gives the walls their reactions.
    pub fn pull(&mut self, gpu: &mut Gpu, liquid: &Liquid, count: usize, nodes: [usize; 2], h: f32) {
        gpu.stage("surface tension");
        self.reactions.index(gpu, self.mirrored.length * MOST_MIRRORS * self.feet, nodes);
        gpu.reserve("surface_fields", self.blocks * GROUP);
        gpu.reserve_tallies(count, 1);
        let (tensions, mut below) =
            (|| liquid.materials.iter().map(|material| material.fluid.surface_tension), 0.0);
        while let Some(level) = tensions().filter(|&tension| tension > below).reduce(f32::at_most) {
            let (slots, scale) = (self.blocks as u32, (level - below) * CELL * liquid.spacing * h);
            gpu.clear("colours", self.blocks * GROUP);
            gpu.run("spread_colour", count, (self.shift, slots, level));
            gpu.run_groups("differentiate_colour", self.blocks, ());
            gpu.run("total_pulls", count, (self.shift, slots, level));
            gpu.total(count, [1, 1]);
            gpu.run("pull_surface", count, (self.shift, slots, level, scale, self.feet as u32));
            self.reactions.gather(gpu, Gather::PushAll);
            below = level;
        }
    }
}

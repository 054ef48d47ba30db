//! Archimedes' principle, at any resolution and for very light bodies.

use crate::support::*;
use ripplet::{Body, BodyId, FluidId, PressureSolver, World};

#[derive(Clone, Copy)]
struct Basin {
    width: f32,
    depth: f32,
    spacing: f32,
    /// The spacings of water that may stay under a sunken cube: see docs/limits.md.
    cushion: f32,
    solver: PressureSolver,
}

impl Basin {
    fn with<const N: usize>(self, bodies: [Body; N]) -> (World, [BodyId; N], FluidId) {
        let mut world = world_with(self.solver);
        add_tank(&mut world, self.width);
        let bodies = bodies.map(|body| world.add_body(body).unwrap());
        let water = add_water(&mut world, self.spacing, &pool(self.width, self.depth));
        (world, bodies, water)
    }

    /// The median of gauges round the rim, some of which a body may cover.
    fn level(self, world: &World, water: FluidId) -> f32 {
        let (water, out) = (world.fluid(water).unwrap(), 0.5 * self.width - 0.05);
        let gauges =
            (0..9).filter(|&n| n != 4).map(|n| [(n % 3 - 1) as f32 * out, 0.1, (n / 3 - 1) as f32 * out]);
        let mut levels: Vec<f32> = gauges.map(|gauge| water.height_at(gauge).unwrap()).collect();
        levels.sort_by(f32::total_cmp);
        levels[levels.len() / 2]
    }

    fn held_cube(self) {
        let cube = Body::fixed(cuboid([0.2; 3])).position([0.0, 0.5 * self.depth, 0.0]);
        let (mut world, [cube], _) = self.with([cube]);
        run(&mut world, 2.0);
        let lift = mean(record(&mut world, 2.0, |world| world.body(cube).unwrap().force().y));
        assert_within_percent("lift", lift, 1000.0 * G * 0.008, 5.0);
    }

    /// The height of a cube's centre, and of the water, some time after its release at mid depth.
    fn free_cube(self, density: f32) -> (f32, f32) {
        let cube = Body::dynamic(cuboid([0.2; 3])).density(density).position([0.0, 0.5 * self.depth, 0.0]);
        let (mut world, [cube], water) = self.with([cube]);
        run(&mut world, 4.0);
        let heights = record(&mut world, 1.0, |world| world.body(cube).unwrap().center_of_mass().y);
        (mean(heights), self.level(&world, water))
    }

    fn light_cube(self) {
        let (height, level) = self.free_cube(900.0);
        assert_near("draft", level - (height - 0.1), 0.18, self.spacing);
    }

    fn heavy_cube(self) {
        assert_below(
            "gap to the floor, in spacings",
            (self.free_cube(1100.0).0 - 0.1) / self.spacing,
            self.cushion,
        );
    }

    /// The first of `bodies` is a slab 0.1 m thick. They start just above the water.
    fn check_draft<const N: usize>(self, bodies: [Body; N], expected: f32) -> (World, [BodyId; N]) {
        let (mut world, bodies, water) = self.with(bodies);
        run(&mut world, 14.0);
        let readings = record(&mut world, 1.0, |world| {
            (world.body(bodies[0]).unwrap().center_of_mass().y - 0.05, self.level(world, water))
        });
        assert_near(
            "draft",
            mean(readings.iter().map(|(keel, level)| level - keel)),
            expected,
            0.5 * self.spacing,
        );
        let keels = || readings.iter().map(|reading| reading.0);
        assert_below("bobbing", largest(keels()) + largest(keels().map(|keel| -keel)), 0.002);
        (world, bodies)
    }

    fn slab(self, density: f32) -> Body {
        Body::dynamic(cuboid([0.4, 0.1, 0.4])).density(density).position([0.0, self.depth + 0.05, 0.0])
    }

    fn half_dense_slab(self) {
        self.check_draft([self.slab(500.0)], 0.05);
    }

    fn loaded_foam(self) {
        let plate = Body::dynamic(cuboid([0.2, 0.02, 0.2])).mass(6.0).position([0.0, self.depth + 0.11, 0.0]);
        let (world, bodies) = self.check_draft([self.slab(10.0), plate], 6.16 / (1000.0 * 0.16));
        let [slab, plate] = bodies.map(|body| world.body(body).unwrap().center_of_mass());
        assert_near("height of the plate over the slab", plate.y - slab.y, 0.06, 0.002);
    }
}

macro_rules! cases {
    ($name:ident, $basin:expr, $for_slabs:expr $(, $attribute:meta)?) => {
        mod $name {
            use super::*;

            #[test] $(#[$attribute])?
            fn a_cube_a_tenth_lighter_than_water_floats() { $basin.light_cube() }
            #[test] $(#[$attribute])?
            fn a_cube_a_tenth_heavier_than_water_sinks() { $basin.heavy_cube() }
            #[test] $(#[$attribute])?
            fn a_slab_half_as_dense_as_water_floats_half_under() { $for_slabs.half_dense_slab() }
            #[test] $(#[$attribute])?
            fn foam_carries_a_plate_of_37_times_its_mass() { $for_slabs.loaded_foam() }
        }
    };
}

const WHOLE: Basin =
    Basin { width: 0.8, depth: 0.5, spacing: 0.025, cushion: 3.0, solver: PressureSolver::Dfsph };
const FINE: Basin = Basin { spacing: 0.0125, ..WHOLE };

cases!(small, Basin { width: 0.6, depth: 0.4, ..WHOLE }, Basin { width: 0.6, depth: 0.2, ..WHOLE });
cases!(whole, Basin { cushion: 4.0, ..WHOLE }, WHOLE, ignore = "slow: 20,000 particles");
cases!(fine, FINE, FINE, ignore = "slow: 160,000 particles");

#[test]
#[ignore = "slow: 20,000 particles"]
fn a_slab_floats_half_under_with_the_position_based_solver() {
    Basin { solver: PressureSolver::Pbf, ..WHOLE }.half_dense_slab();
}

#[test]
#[ignore = "slow: 20,000 particles"]
fn a_slab_floats_half_under_with_the_projection() {
    Basin { solver: PressureSolver::Projection, ..WHOLE }.half_dense_slab();
}

#[test]
#[ignore = "slow: 160,000 particles"]
fn the_position_based_solver_floats_it_so_at_half_the_spacing() {
    Basin { solver: PressureSolver::Pbf, ..FINE }.half_dense_slab();
}

#[test]
#[ignore = "slow: 160,000 particles"]
fn the_projection_floats_it_so_at_half_the_spacing() {
    Basin { solver: PressureSolver::Projection, ..FINE }.half_dense_slab();
}

#[test]
#[ignore = "three layers of particles stay under it: see docs/limits.md"]
fn out_of_reach_a_sinking_cube_comes_within_three_spacings_of_the_floor() {
    WHOLE.heavy_cube();
}

#[test]
fn a_held_cube_is_lifted_by_the_weight_of_the_water_it_displaces() {
    WHOLE.held_cube();
}

#[test]
#[ignore = "slow: 160,000 particles"]
fn a_held_cube_is_lifted_as_much_at_half_the_spacing() {
    FINE.held_cube();
}

//! Times one wave of water as the count of particles, the extent of the scene and the walls' triangles grow.
//! Fails if one costs more than its limit.

use anyhow::Result;
use peak_alloc::PeakAlloc;
use ripplet::{Body, Fill, Fluid, NeighbourSearch, PressureSolver, Shape, Vec3, World, vec3};
use std::process::ExitCode;
use std::time::Instant;

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

const SPACING: f32 = 0.02;
/// The steps before the timing, by which the lattice is stirred, and those that are timed in turn with the plain wave.
const STEPS: [usize; 2] = [12, 5];
const MOST_BYTES: f32 = 500.0;

#[derive(Clone, Copy)]
struct Wave {
    /// 100,000 particles to the metre.
    width: f32,
    solver: PressureSolver,
    search: NeighbourSearch,
    has_stray: bool,
    /// The side of the floor, and that of the squares of its mesh.
    floor: [f32; 2],
}

const PLAIN: Wave = Wave {
    width: 1.0,
    solver: PressureSolver::Dfsph,
    search: NeighbourSearch::HashedGrid,
    has_stray: false,
    floor: [12.0, 6.0],
};
const TREE: Wave = Wave { search: NeighbourSearch::LinearBvh, ..PLAIN };
const PBF: Wave = Wave { solver: PressureSolver::Pbf, ..PLAIN };
const PROJECTION: Wave = Wave { solver: PressureSolver::Projection, ..PLAIN };

/// Each a name, a wave, the one that it is compared with, and the limit of the ratio.
const CASES: [(&str, Wave, Wave, f32); 7] = [
    ("a million particles", Wave { width: 10.0, ..PLAIN }, PLAIN, 1.5),
    ("the same, position-based", Wave { width: 10.0, ..PBF }, PBF, 1.5),
    ("the same, by projection", Wave { width: 10.0, ..PROJECTION }, PROJECTION, 1.5),
    ("a particle 1 km away", Wave { has_stray: true, ..PLAIN }, PLAIN, 1.1),
    ("the same, with the linear BVH", Wave { has_stray: true, ..TREE }, TREE, 1.1),
    (
        "100 times the triangles, the new ones dry",
        Wave { floor: [40.0, 0.04], ..PLAIN },
        Wave { floor: [4.0, 0.04], ..PLAIN },
        1.1,
    ),
    (
        "100 times the wetted triangles",
        Wave { floor: [4.0, 0.004], ..PLAIN },
        Wave { floor: [4.0, 0.04], ..PLAIN },
        1.5,
    ),
];

/// It is a little wavy, so that no two triangles lie in one plane.
fn floor([side, square]: [f32; 2]) -> Result<Shape> {
    let count = (side / square).round() as u32;
    let vertex = |index: u32| {
        let [x, z] = [index / (count + 1), index % (count + 1)].map(|step| step as f32 * square - 0.5 * side);
        vec3(x, 0.002 * ((10.0 * x).sin() * (10.0 * z).sin() - 1.0), z)
    };
    let vertices: Vec<Vec3> = (0..(count + 1).pow(2)).map(vertex).collect();
    let corners = (0..count * count).map(|square| square + square / count);
    let triangles: Vec<_> =
        corners.flat_map(|a| [[a, a + 1, a + count + 1], [a + 1, a + count + 2, a + count + 1]]).collect();
    Ok(Shape::mesh(&vertices, &triangles)?)
}

impl Wave {
    /// The world after its first steps, and the most bytes that it took for each particle, with its coarse copy of the floor.
    fn start(self) -> Result<(World, f32)> {
        let mut world = World::new();
        world.set_pressure_solver(self.solver);
        world.set_neighbour_search(self.search);
        world.add_body(Body::fixed(floor(self.floor)?))?;
        world.add_body(Body::fixed(Shape::cuboid([4.0, 4.0, self.width])?.hollow()?))?;
        let before = MEMORY.current_usage();
        MEMORY.reset_peak_usage();
        let water = world.add_fluid(Fluid::new(SPACING))?;
        world.fill(water, &Fill::new(Shape::cuboid([2.0, 0.4, self.width])?).position([-1.0, 0.2, 0.0]))?;
        if self.has_stray {
            world.fill(water, &Fill::new(Shape::cuboid([SPACING; 3])?).position([577.0, -577.0, 577.0]))?;
        }
        (0..STEPS[0]).try_for_each(|_| world.step(1.0 / 60.0))?;
        let bytes = (MEMORY.peak_usage() - before) as f32 / world.particle_ids().len() as f32;
        Ok((world, bytes))
    }
}

/// In ns for each particle and iteration.
fn time_step(world: &mut World) -> Result<f32> {
    let start = Instant::now();
    world.step(1.0 / 60.0)?;
    let work = world.particle_ids().len() as f32 * world.liquid_stats().iterations as f32;
    Ok(start.elapsed().as_secs_f32() * 1e9 / work)
}

fn main() -> Result<ExitCode> {
    let (filter, mut is_met) = (std::env::args().nth(1).unwrap_or_default(), true);
    for (name, wave, plain, limit) in CASES.into_iter().filter(|case| case.0.contains(&filter)) {
        let ((mut world, bytes), (mut plain, _)) = (wave.start()?, plain.start()?);
        let times = (0..STEPS[1]).map(|_| Ok([time_step(&mut world)?, time_step(&mut plain)?]));
        let mut times: Vec<[f32; 2]> = times.collect::<Result<_>>()?;
        times.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
        let [own, plain] = times[times.len() / 2];
        println!(
            "{name}: {own:.1} ns a particle and iteration, {:.2} times the plain, limit {limit}; {bytes:.0} bytes a particle",
            own / plain
        );
        is_met &= own / plain <= limit && (bytes <= MOST_BYTES || wave.floor != PLAIN.floor);
    }
    Ok(ExitCode::from(u8::from(!is_met)))
}

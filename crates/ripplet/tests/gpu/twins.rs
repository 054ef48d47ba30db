//! Every kernel against its twin on the CPU. Both backends step on from one state, and must change it alike.
//!
//! They solve rows in different orders, so they agree as far as the solves have converged, and not to rounding.

use crate::support::{DT, new_world};
use crate::{on_gpu, twin_scenes};
use ripplet::{Vec3, World};
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// Steps that the CPU takes alone, steps that both take, their length, and how far their moves and their velocities may then
/// differ, as a share of the change that the CPU made.
struct Trial(u32, u32, f32, [f32; 2]);

/// The position and the velocity of each body, of a point off its centre, of each vertex, and of each particle by its id.
fn points(world: &World) -> [Vec<(u64, [Vec3; 2])>; 3] {
    let bodies = world.bodies().flat_map(|(_, body)| {
        [Vec3::ZERO, Vec3::splat(0.05)]
            .map(|local| body.pose().to_world(local))
            .map(|point| [point, body.velocity_at(point)])
    });
    let vertices = world
        .deformables()
        .flat_map(|(_, own)| own.positions().iter().zip(own.velocities()).map(|(&x, &v)| [x, v]));
    let particles = world.particle_positions().iter().zip(world.particle_velocities()).map(|(&x, &v)| [x, v]);
    let mut particles: Vec<_> = world.particle_ids().iter().copied().zip(particles).collect();
    particles.sort_by_key(|particle| particle.0);
    [(0..).zip(bodies).collect(), (0..).zip(vertices).collect(), particles]
}

/// Over the points that both have.
fn rms_between(a: &[(u64, [Vec3; 2])], b: &[(u64, [Vec3; 2])], part: usize) -> f32 {
    let twin = |(id, own): &(u64, [Vec3; 2])| {
        Some(own[part] - b[b.binary_search_by_key(id, |point| point.0).ok()?].1[part])
    };
    let squares: Vec<f32> = a.iter().filter_map(twin).map(Vec3::length_squared).collect();
    (squares.iter().sum::<f32>() / squares.len().max(1) as f32).sqrt()
}

/// Returns the kernels that it ran.
fn compare(mut cpu: World, Trial(alone, together, dt, shares): Trial) -> Option<BTreeSet<&'static str>> {
    let mut gpu = on_gpu(new_world())?;
    (0..alone).for_each(|_| cpu.step(dt).unwrap());
    gpu.restore(&cpu.save());
    let before = points(&cpu);
    for _ in 0..together {
        cpu.step(dt).unwrap();
        gpu.step(dt).unwrap();
    }
    gpu.sync().unwrap();
    let (mut has_changed, mut is_alike) = (false, true);
    for ((kind, before), (expected, found)) in
        ["bodies", "vertices", "particles"].iter().zip(before).zip(points(&cpu).iter().zip(points(&gpu)))
    {
        assert!(
            expected.iter().map(|point| point.0).eq(found.iter().map(|point| point.0)),
            "{} {kind} for {}",
            found.len(),
            expected.len()
        );
        for (part, name) in ["positions", "velocities"].into_iter().enumerate() {
            let (change, error) = (rms_between(expected, &before, part), rms_between(expected, &found, part));
            println!("The {name} of {kind} changed by {change}, and differ by {error}");
            (has_changed, is_alike) =
                (has_changed | (change > 0.0), is_alike & (error <= shares[part] * change + 1e-7));
        }
    }
    assert!(has_changed && is_alike);
    Some(gpu.gpu_kernels().into_iter().filter(|kernel| kernel.2).map(|kernel| kernel.0).collect())
}

macro_rules! twins {
    ($($scene:ident: $trial:expr;)*) => {
        const ALL: &[fn() -> &'static Option<BTreeSet<&'static str>>] = &[$($scene::kernels),*];
        $(mod $scene {
            use super::*;

            pub fn kernels() -> &'static Option<BTreeSet<&'static str>> {
                static KERNELS: OnceLock<Option<BTreeSet<&str>>> = OnceLock::new();
                KERNELS.get_or_init(|| compare(twin_scenes::$scene(), $trial))
            }

            #[test]
            fn steps_as_on_the_cpu() {
                kernels();
            }
        })*
    };
}

twins! {
    bodies_of_every_shape: Trial(0, 20, DT, [0.03; 2]);
    bounces_and_overlaps: Trial(0, 12, DT, [0.02; 2]);
    bodies_in_a_grid: Trial(0, 6, DT, [0.001; 2]);
    bodies_in_an_octree: Trial(0, 6, DT, [0.001; 2]);
    joints_of_every_kind: Trial(5, 15, DT, [0.01; 2]);
    water: Trial(6, 1, DT, [0.003; 2]);
    water_by_position: Trial(6, 1, DT, [0.003; 2]);
    water_by_projection: Trial(6, 1, DT, [0.003; 2]);
    water_in_a_tree: Trial(6, 1, DT, [0.003; 2]);
    water_on_a_wide_floor: Trial(0, 1, 0.002, [0.003; 2]);
    water_with_floats: Trial(6, 1, DT, [0.003; 2]);
    honey_with_a_float: Trial(4, 1, DT, [0.003; 2]);
    drop_on_a_plate: Trial(4, 2, 0.001, [0.003; 2]);
    jet_and_drain: Trial(8, 4, DT, [0.001; 2]);
    cloth_in_wind: Trial(10, 4, DT, [0.003; 2]);
    card: Trial(3, 3, DT, [0.03; 2]);
    balloon: Trial(3, 3, DT, [0.003; 2]);
    soft_bodies: Trial(6, 4, DT, [0.003; 2]);
    cloth_on_bodies: Trial(8, 4, DT, [0.15; 2]);
    cloth_thrown_at_cloth: Trial(0, 1, DT, [0.1; 2]);
    // A zone stops its points where they are, and which of them join it depends on the order.
    cloth_crushed_between_cloths: Trial(0, 1, DT, [0.6, 0.06]);
    ropes: Trial(10, 6, DT, [0.02; 2]);
    water_on_cloth_and_rope: Trial(6, 1, DT, [0.03; 2]);
}

#[test]
fn those_scenes_run_every_kernel_within_the_bindings_that_an_adapter_must_have() {
    let Some(run) = ALL.iter().map(|kernels| kernels().as_ref()).collect::<Option<Vec<_>>>() else { return };
    let kernels = World::new().gpu_kernels();
    let idle: Vec<_> = kernels
        .iter()
        .map(|kernel| kernel.0)
        .filter(|name| !run.iter().any(|run| run.contains(name)))
        .collect();
    assert_eq!(idle, [""; 0]);
    let greedy: Vec<_> =
        kernels.iter().filter(|kernel| kernel.1 > ripplet_compute::gpu::MOST_BINDINGS as usize).collect();
    assert!(greedy.is_empty(), "{greedy:?}");
}

//! Sorts the particles into cells, and measures how the neighbours of each lie.

use super::{Particle, RADIUS};
use crate::gpu::{GROUP, Graph, Job, Work};
use crate::passes::Sight;
use ripplet::geometry::ShapeKind;
use ripplet::{Aabb, Pose, Vec3};
use ripplet_compute::gpu::Layout;
use ripplet_scene::Frame;

ripplet_compute::layout! {
    /// A hollow box that holds all the liquid. With none it is huge.
    pub(super) struct Tank { pose: Pose, half: Vec3 }

    /// The table of cells wraps round, and has at least three along each axis.
    struct Crowd { tank: Tank, origin: Vec3, spacing: f32, cells: (u32, u32, u32, u32), count: u32 }

    struct Blob {
        /// Of its ellipsoid.
        axes: [Vec3; 3],
        /// From the particle to its kernel.
        shift: Vec3,
        /// Of its kernel in spacings, and the share of liquid that it adds at its own centre.
        radius: f32,
        peak: f32,
        /// Its density, over that at rest.
        fullness: f32,
    }
}

ripplet_compute::shader!("neighbourhood.wgsl", constants [GROUP, RADIUS], layouts [Tank, Crowd, Blob]);

pub(super) fn tank_round(particles: &[Particle], frame: &Frame, sight: &Sight, spacing: f32) -> Tank {
    let boxes =
        frame.bodies.iter().filter(|group| group.hollow).filter_map(|group| match group.shape.kind() {
            ShapeKind::Cuboid { size } => Some((group, size * 0.5)),
            _ => None,
        });
    let tanks = boxes.flat_map(|(group, half)| {
        group
            .poses
            .iter()
            .map(move |pose| Tank { pose: Pose { position: pose.position - sight.view.eye, ..*pose }, half })
    });
    let holds_all = |Tank { pose, half }: &Tank| {
        particles
            .iter()
            .all(|particle| (pose.to_local(particle.position).abs() - *half).max_element() < 0.25 * spacing)
    };
    let smallest = tanks.filter(holds_all).min_by(|a, b| a.half.length().total_cmp(&b.half.length()));
    smallest.unwrap_or(Tank { pose: Pose::IDENTITY, half: Vec3::splat(1e20) })
}

pub(super) fn add(graph: &mut Graph, particles: &[Particle], bounds: Aabb, spacing: f32, tank: Tank) {
    let width = RADIUS * spacing;
    let mut cells = bounds.size().to_array().map(|side| (side / width).clamp(3.0, 1e6) as usize);
    while cells.iter().product::<usize>() > particles.len().max(512) {
        cells.iter_mut().max().into_iter().for_each(|widest| *widest = widest.div_ceil(2));
    }
    let cell_of = |particle: &Particle| {
        let at = (particle.position - bounds.min) / width;
        (0..3).rev().fold(0, |cell, axis| cell * cells[axis] + at[axis] as usize % cells[axis])
    };
    let (mut starts, mut sorted) = (vec![0u32; cells.iter().product::<usize>() + 1], particles.to_vec());
    particles.iter().for_each(|particle| starts[cell_of(particle)] += 1);
    (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
    for particle in particles {
        let start = &mut starts[cell_of(particle)];
        *start -= 1;
        sorted[*start as usize] = *particle;
    }
    let [x, y, z] = cells.map(|count| count as u32);
    graph.resources.write(
        "crowd",
        &[Crowd { tank, origin: bounds.min, spacing, cells: (x, y, z, 0), count: sorted.len() as u32 }],
    );
    graph.resources.write("particles", &sorted);
    graph.resources.write("cell_starts", &starts);
    graph.resources.reserve("blobs", 4 * Blob::STRIDE * sorted.len());
    graph.add(Job::new(&["measure_neighbours"], Work::Threads(sorted.len())));
}

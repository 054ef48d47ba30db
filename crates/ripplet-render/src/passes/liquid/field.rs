//! The share of each clear liquid at the nodes of a grid, which exists only in bricks near particles.

use super::{FOAM_SPEEDS, MEDIA, NO_MEDIUM, RADIUS};
use crate::gpu::{GROUP, Graph, Job, Work};
use crate::passes::{LIGHT, Sight};
use ripplet::{Aabb, Vec3};
use ripplet_scene::LiquidLook;

const CELLS_IN_A_SPACING: f32 = 2.0;
/// The cells along a brick. In the atlas it has the nodes of its far faces too, so that filtering stays within it.
const BRICK: u32 = 8;
const ATLAS_SIDE: u32 = 16;
const MOST_PLACES: f32 = 4e6;
const MOST_BRICKS: u64 = 50_000;
/// The optical depth of a cloudiness of one, at the depth of clarity.
const OPAQUE: f32 = 5.0;

ripplet_compute::layout! {
    /// In 1/m.
    pub(super) struct Medium { extinction: Vec3, refractive_index: f32, scattering: Vec3 }

    struct Field {
        media: [Medium; MEDIA],
        origin: Vec3,
        cell: f32,
        /// The places for bricks along each axis, and the number of bricks.
        places: (u32, u32, u32, u32),
        channels: u32,
    }
}

ripplet_compute::shader!("field.wgsl", constants [GROUP, BRICK, ATLAS_SIDE, FOAM_SPEEDS, NO_MEDIUM, RADIUS, CELLS_IN_A_SPACING], layouts [Medium, Field]);

impl Medium {
    /// White light has the `tint` after `clarity` metres.
    pub fn new(look: &LiquidLook, tint: Vec3, clarity: f32) -> Self {
        let (absorption, cloud) =
            (Vec3::from(tint.to_array().map(|part| -part.max(1e-3).ln())), OPAQUE * look.cloudiness);
        let extinction = (absorption + Vec3::splat(cloud)) / clarity;
        // Scattered light has come through the liquid too, so a cloudy one shows its tint.
        Self { extinction, refractive_index: look.refractive_index, scattering: tint * (cloud / clarity) }
    }

    /// It stands for drops and bubbles too small for the particles.
    pub fn foam(spacing: f32) -> Self {
        let cloud = Vec3::splat(0.28 / spacing);
        Self { extinction: cloud, refractive_index: 1.33, scattering: cloud }
    }

    pub fn unlikeness(&self, other: &Self) -> f32 {
        (self.extinction - other.extinction).length()
            / (self.extinction + other.extinction).length().max(1e-20)
            + (self.refractive_index - other.refractive_index).abs()
    }
}

/// Which places have a brick.
struct Bricks {
    origin: Vec3,
    counts: [u32; 3],
    /// One more than the number of the brick at each place, or zero.
    table: Vec<u32>,
    places: Vec<u32>,
}

impl Bricks {
    /// The grid is fixed in the world, so that the surface does not shimmer as the camera moves.
    fn new(positions: &[Vec3], eye: Vec3, cell: f32, most: usize) -> Option<Self> {
        let width = BRICK as f32 * cell;
        let bounds = Aabb::from_points(positions.iter().copied()).expanded(0.75 * width);
        let origin = Vec3::from(
            [0, 1, 2].map(|axis| bounds.min[axis] - (bounds.min[axis] + eye[axis] % width).rem_euclid(width)),
        );
        let counts = ((bounds.max - origin) / width).to_array().map(f32::ceil);
        let mut table =
            vec![0; Some(counts.iter().product::<f32>()).filter(|&places| places <= MOST_PLACES)? as usize];
        let (counts, mut places) = (counts.map(|count| count as u32), Vec::new());
        for &position in positions {
            // Half a brick is four fifths of the kernel's radius, and past that it is under 5% of its peak.
            let [x, y, z] = ((position - origin) / width).to_array().map(|at| (at - 0.5) as u32);
            for corner in 0..8 {
                let place =
                    ((z + (corner >> 2)) * counts[1] + y + (corner >> 1 & 1)) * counts[0] + x + (corner & 1);
                if let Some(entry @ 0) = table.get_mut(place as usize) {
                    places.push(place);
                    *entry = places.len() as u32;
                }
            }
        }
        (places.len() <= most).then_some(Self { origin, counts, table, places })
    }
}

/// `count` is that of all particles, clear or not. Where the grid would be too large, it is coarser.
pub(super) fn add(
    graph: &mut Graph,
    sight: &Sight,
    (positions, spacing): (&[Vec3], f32),
    count: usize,
    media: &[Medium],
) {
    let (resources, channels) = (&mut graph.resources, media.len().max(1) as u32);
    let brick_bytes = u64::from(4 * channels * BRICK.pow(3));
    let most = (resources.largest_buffer() / brick_bytes).min(MOST_BRICKS) as usize;
    let mut cells =
        std::iter::successors(Some(spacing / CELLS_IN_A_SPACING), |cell| Some(cell * 1.25)).take(200);
    let fitted = cells.find_map(|cell| {
        (!positions.is_empty()).then(|| Some((cell, Bricks::new(positions, sight.view.eye, cell, most)?)))?
    });
    let none =
        || (spacing, Bricks { origin: Vec3::ZERO, counts: [0; 3], table: Vec::new(), places: Vec::new() });
    let (cell, Bricks { origin, counts: [x, y, z], table, places }) = fitted.unwrap_or_else(none);

    let clear = Medium { extinction: Vec3::ZERO, refractive_index: 1.0, scattering: Vec3::ZERO };
    let (media, bricks) =
        (std::array::from_fn(|number| *media.get(number).unwrap_or(&clear)), places.len() as u32);
    resources.write("field", &[Field { media, origin, cell, places: (x, y, z, bricks), channels }]);
    if bricks == 0 {
        return;
    }
    resources.write("brick_table", &table);
    resources.write("brick_places", &places);
    resources.reserve("shares", (brick_bytes * u64::from(bricks)) as usize);
    let layers = bricks.div_ceil(ATLAS_SIDE * ATLAS_SIDE).next_multiple_of(4);
    resources.volume("atlas", LIGHT, [ATLAS_SIDE, ATLAS_SIDE, layers].map(|bricks| bricks * (BRICK + 1)));
    graph.add(Job::new(&[], Work::Clear("shares", brick_bytes * u64::from(bricks))));
    graph.add(Job::new(&["spread_particles"], Work::Threads(count)));
    graph.add(Job::new(&["fill_atlas"], Work::Threads((bricks * (BRICK + 1).pow(3)) as usize)));
}

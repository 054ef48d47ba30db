//! A square of cloth that swings down from two corners.

use crate::{Contents, STEP, Scene};

/// Level at y = 0, with columns along x and rows along z from the origin. It has soft bending and no
/// damping, and collides with nothing. Recordings hold its vertices in the order of [`Self::vertices`].
pub struct Cloth {
    /// Vertices along each side.
    pub resolution: u32,
    /// The length of each side, in metres.
    pub side: f32,
    /// Of the whole cloth, in kg.
    pub mass: f32,
    pub pinned: [u32; 2],
}

impl Cloth {
    /// Each is at the index row × resolution + column.
    pub fn vertices(&self) -> Vec<[f32; 3]> {
        let count = self.resolution;
        let along = |index: u32| self.side * index as f32 / (count - 1) as f32;
        (0..count * count).map(|index| [along(index % count), 0.0, along(index / count)]).collect()
    }

    /// Anticlockwise from above. A cell whose column and row have an even sum is cut from its first vertex.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let count = self.resolution;
        let cells = (0..count - 1).flat_map(|row| (0..count - 1).map(move |column| (column, row)));
        let halves = |(column, row): (u32, u32)| {
            let [a, b, c, d] = [0, 1, count, count + 1].map(|offset| row * count + column + offset);
            if (column + row).is_multiple_of(2) { [[a, d, b], [a, c, d]] } else { [[a, c, b], [b, c, d]] }
        };
        cells.flat_map(halves).collect()
    }

    /// Every side of a triangle once, with its lower vertex first.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let sides = self.triangles().into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut edges: Vec<[u32; 2]> = sides.map(|[from, to]| [from.min(to), from.max(to)]).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }
}

pub fn hanging_cloth(resolution: u32) -> Scene {
    let cloth = Cloth { resolution, side: 1.0, mass: 0.2, pinned: [0, resolution - 1] };
    Scene { sample_interval: STEP, ..Scene::stepped("hanging-cloth", 120, Contents::Cloth(cloth)) }
}

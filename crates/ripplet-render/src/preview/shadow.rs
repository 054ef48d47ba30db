//! The scene's depth as the sun sees it.

use super::light::WHOLE;
use super::raster::{self, RUN};
use crate::view::{Basis, corners};
use ripplet::{Aabb, Vec3, vec3};

const SIDE: usize = 512;
const TILE: usize = 8;
const TILES: usize = SIDE / TILE;
/// The map reaches past the framed box by this share of its size, for things at the picture's edge.
const MARGIN: f32 = 0.2;

pub(super) struct ShadowMap {
    sun: Basis,
    origin: Vec3,
    texels_per_metre: f32,
    /// In texels, along the sun's rays.
    depths: Vec<f32>,
    /// The least depth that a look-up from each tile can meet. Most of a picture is settled by this alone.
    tile_depths: Vec<f32>,
}

impl ShadowMap {
    pub fn new(sun: Basis) -> Self {
        Self {
            sun,
            origin: Vec3::ZERO,
            texels_per_metre: 1.0,
            depths: vec![f32::MAX; SIDE * SIDE + RUN],
            tile_depths: Vec::new(),
        }
    }

    /// Empties the map, and lays it over `action`.
    pub fn reset(&mut self, action: Aabb) {
        let size =
            Aabb::from_points(corners(action).map(|corner| self.sun.to_local(corner - action.center())))
                .size();
        let side = size.x.max(size.y) * (1.0 + 2.0 * MARGIN);
        self.origin = action.center() - self.sun.to_world(vec3(side / 2.0, side / 2.0, 0.0));
        self.texels_per_metre = SIDE as f32 / side;
        self.depths.fill(f32::MAX);
    }

    /// A point in texels.
    #[inline]
    pub fn project(&self, point: Vec3) -> Vec3 {
        self.sun.to_local(point - self.origin) * self.texels_per_metre
    }

    pub fn add_triangle(&mut self, corners: [Vec3; 3]) {
        let points = corners.map(|corner| self.project(corner));
        let depths = Vec3::from(points.map(|point| point.z));
        raster::triangle(points, [SIDE; 2], |index, weights| {
            self.depths[index] = least(weights.dot(depths), self.depths[index])
        });
    }

    /// A disc through the centre casts the same shadow, and leaves the lit half alone.
    pub fn add_sphere(&mut self, center: Vec3, radius: f32) {
        let center = self.project(center);
        raster::disc(center, radius * self.texels_per_metre, [SIDE; 2], |first, xs, y| {
            for (depth, x) in self.depths[first..][..RUN].iter_mut().zip(xs) {
                *depth = least(if x * x + y * y < 1.0 { center.z } else { f32::MAX }, *depth);
            }
        });
    }

    /// Must come after the last thing is added, and before the first look-up.
    pub fn finish(&mut self) {
        let reach = |tile: usize| tile * TILE..((tile + 1) * TILE + 3).min(SIDE);
        self.tile_depths.clear();
        for band in 0..TILES {
            let mut by_column = [f32::MAX; SIDE];
            for row in reach(band) {
                by_column
                    .iter_mut()
                    .zip(&self.depths[row * SIDE..])
                    .for_each(|(low, &depth)| *low = least(depth, *low));
            }
            self.tile_depths
                .extend((0..TILES).map(|tile| by_column[reach(tile)].iter().copied().fold(f32::MAX, least)));
        }
    }

    /// The share of the sun that reaches a projected point, over a box three texels wide.
    #[inline(always)]
    pub fn sunlit(&self, at: Vec3) -> u32 {
        let (x, y) = (at.x - 1.5, at.y - 1.5);
        if !((0.0..(SIDE - 3) as f32).contains(&x) && (0.0..(SIDE - 3) as f32).contains(&y)) {
            return WHOLE;
        }
        let (column, row) = (x as u16, y as u16);
        let [across, down] =
            [x - f32::from(column), y - f32::from(row)].map(|part| [1.0 - part, 1.0, 1.0, part]);
        let (column, row) = (usize::from(column), usize::from(row));
        if at.z < self.tile_depths[row / TILE * TILES + column / TILE] {
            return WHOLE;
        }
        let mut lit = [0.0; 4];
        for (offset, weight) in down.into_iter().enumerate() {
            for (lit, &depth) in lit.iter_mut().zip(&self.depths[(row + offset) * SIDE + column..][..4]) {
                *lit += if depth > at.z { weight } else { 0.0 };
            }
        }
        let total: f32 = lit.iter().zip(across).map(|(lit, weight)| lit * weight).sum();
        u32::from((total * (WHOLE as f32 / 9.0) + 0.5) as u16)
    }
}

/// One instruction, where `f32::min` takes several.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

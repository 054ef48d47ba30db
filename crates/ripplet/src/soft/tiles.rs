//! The elements of one deformable in batches, and the batches in tiles.
//!
//! One thread takes a tile through all its colours, so its vertices stay in that thread's cache. Threads wait for each
//! other only between stages, of which there are usually two. No two tiles of a stage share a vertex.

use super::batch::Shared;
use crate::{Aabb, Vec3};
use ripplet_compute::{Colouring, LANES, NO_NODE, Record, SharedSlice, Team};
use std::ops::Range;

/// The fewest elements in a tile, so that few lanes are empty, and the most tiles.
const SMALLEST: usize = 1500;
const MOST: usize = 32;

pub(super) struct Tiles {
    /// The batches of each tile, stage by stage.
    stages: Vec<Vec<Range<usize>>>,
}

/// The stage of each run of `size` elements.
fn stages<const N: usize>(elements: &[(u32, [u32; N])], size: usize, vertices: usize) -> Vec<usize> {
    let mut taken = vec![0u32; vertices];
    let stage = |tile: &[(u32, [u32; N])]| {
        let corners = || tile.iter().flat_map(|element| element.1);
        let free = corners().fold(0, |all, vertex| all | taken[vertex as usize]).trailing_ones();
        corners().for_each(|vertex| taken[vertex as usize] |= 1 << free);
        free as usize
    };
    elements.chunks(size).map(stage).collect()
}

impl Tiles {
    /// Also returns the element in each lane of each batch, or [`NO_NODE`].
    pub fn new<const N: usize>(
        rest: &[Vec3],
        elements: impl Iterator<Item = [u32; N]>,
    ) -> (Self, Vec<[u32; LANES]>) {
        let mut elements: Vec<(u32, [u32; N])> = (0..).zip(elements).collect();
        // Two stages of an even number each keep two threads busy.
        let count = (elements.len() / SMALLEST).clamp(1, MOST);
        let size = elements.len().div_ceil(if count < 4 { count } else { count / 4 * 4 }).max(1);
        // Tiles are slices of the vertices' own order if that keeps them apart, and otherwise of the longest axis.
        elements.sort_by_key(|element| element.1.into_iter().min());
        let mut stage_of = stages(&elements, size, rest.len());
        if stage_of.iter().any(|&stage| stage > 1) {
            let extent = Aabb::from_points(rest.iter().copied()).size();
            let axis = (0..3).find(|&axis| extent[axis] == extent.max_element()).unwrap_or(0);
            let place =
                |corners: [u32; N]| corners.map(|vertex| rest[vertex as usize][axis]).iter().sum::<f32>();
            elements.sort_by(|a, b| place(a.1).total_cmp(&place(b.1)));
            stage_of = stages(&elements, size, rest.len());
        }

        let (mut colouring, mut batches) = (Colouring::default(), Vec::new());
        let mut stages = vec![Vec::new(); stage_of.iter().max().map_or(0, |last| last + 1)];
        for (stage, tiles) in stages.iter_mut().enumerate() {
            for (tile, _) in elements.chunks(size).zip(&stage_of).filter(|(_, own)| **own == stage) {
                colouring.build(rest.len(), tile.len(), |index| tile[index].1);
                let element = |member: u32| if member == NO_NODE { NO_NODE } else { tile[member as usize].0 };
                tiles.push(batches.len()..batches.len() + colouring.batches().len());
                batches.extend(colouring.batches().iter().map(|members| members.map(element)));
            }
        }
        (Self { stages }, batches)
    }

    /// Calls `work` on the batches of each tile, with the index of the first, and returns what each gave.
    pub fn map<T: Send, R: Copy + Default + Send>(
        &self,
        team: Team,
        mut batches: &mut [T],
        work: impl Fn(usize, &mut [T]) -> R + Sync,
    ) -> [R; MOST] {
        let mut results = [R::default(); MOST];
        let mut places = results.iter_mut();
        for stage in &self.stages {
            let tiles = stage
                .iter()
                .filter_map(|tile| Some((tile.start, batches.split_off_mut(..tile.len())?, places.next()?)));
            let mut tiles: smallvec::SmallVec<[_; MOST]> = tiles.collect();
            team.for_chunks(&mut tiles, 1, |_, tiles| {
                tiles.iter_mut().for_each(|(first, batches, result)| **result = work(*first, batches));
            });
        }
        results
    }

    /// [`Self::map`] for `work` that changes the velocities of its own batches' vertices, and no others.
    pub fn sweep<T: Send>(
        &self,
        team: Team,
        batches: &mut [T],
        velocities: &mut [Record],
        work: impl Fn(usize, &mut [T], &Shared<'_>) + Sync,
    ) {
        #[allow(unsafe_code)]
        // SAFETY: a tile reads and writes only its own vertices, which no other tile of its stage has,
        // and each stage ends before the next begins.
        let velocities = unsafe { SharedSlice::new(velocities) };
        self.map(team, batches, |first, batches| work(first, batches, &velocities));
    }
}

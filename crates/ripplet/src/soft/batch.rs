//! Sixteen rows that share no vertex, and sweeps over colours of them.

use crate::Vec3;
use ripplet_compute::{LANES, Lanes, NO_NODE, Record, SharedSlice, Simd, Team, Wide, WideRecord, gather_at};
use std::ops::Range;

/// Velocities with their inverse masses, while a colour is solved.
pub(super) type Shared<'a> = SharedSlice<'a, Record>;

/// The vertices of each row. Empty lanes repeat the first.
#[derive(Clone, Copy)]
pub(super) struct Corners<const N: usize> {
    pub vertices: [[u32; LANES]; N],
    pub count: usize,
}

impl<const N: usize> Default for Corners<N> {
    fn default() -> Self {
        Self { vertices: [[0; LANES]; N], count: 0 }
    }
}

/// A value for each member of a colouring's batch, and zero in its empty lanes.
pub(super) fn lanes(members: &[u32; LANES], value: impl Fn(usize) -> f32) -> Lanes {
    Lanes(members.map(|member| if member == NO_NODE { 0.0 } else { value(member as usize) }))
}

impl<const N: usize> Corners<N> {
    pub fn new(members: &[u32; LANES], vertices_of: impl Fn(usize) -> [u32; N]) -> Self {
        let mut corners = Self::default();
        for &member in members.iter().take_while(|&&member| member != NO_NODE) {
            corners.push(vertices_of(member as usize));
        }
        corners
    }

    #[inline]
    pub fn push(&mut self, vertices: [u32; N]) {
        for (lanes, vertex) in self.vertices.iter_mut().zip(vertices) {
            if self.count == 0 {
                *lanes = [vertex; LANES];
            }
            lanes[self.count] = vertex;
        }
        self.count += 1;
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> [u32; N] {
        std::array::from_fn(|corner| self.vertices[corner][lane])
    }

    /// The records at each corner.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, records: &[Record]) -> ([Vec3<Wide<S>>; N], [Wide<S>; N]) {
        self.each(
            #[inline(always)]
            |vertices| gather_at(simd, records, vertices),
        )
    }

    /// The velocity and the inverse mass at each corner.
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, shared: &Shared<'_>) -> ([Vec3<Wide<S>>; N], [Wide<S>; N]) {
        self.each(
            #[inline(always)]
            |vertices| shared.gather(simd, vertices),
        )
    }

    /// Written out, since a loop of four is left rolled up, and clears and copies its arrays for every batch.
    #[inline(always)]
    fn each<S: Simd>(
        &self,
        load: impl Fn(&[u32; LANES]) -> WideRecord<S>,
    ) -> ([Vec3<Wide<S>>; N], [Wide<S>; N]) {
        const { assert!(N <= 4) };
        let first = load(&self.vertices[0]);
        let (mut vectors, mut numbers) = ([first.0; N], [first.1; N]);
        if N > 1 {
            (vectors[1], numbers[1]) = load(&self.vertices[1]);
        }
        if N > 2 {
            (vectors[2], numbers[2]) = load(&self.vertices[2]);
        }
        if N > 3 {
            (vectors[3], numbers[3]) = load(&self.vertices[3]);
        }
        (vectors, numbers)
    }

    #[inline(always)]
    pub fn write<S: Simd>(
        &self,
        corner: usize,
        velocity: Vec3<Wide<S>>,
        inverse_mass: Wide<S>,
        shared: &Shared<'_>,
    ) {
        shared.scatter(&self.vertices[corner], velocity, inverse_mass);
    }
}

/// Calls `work` on runs of `block` batches, one colour after another, each with the index of its first.
/// `work` must touch only the vertices of its batches.
pub(super) fn sweep<T: Send>(
    team: Team,
    colours: &[Range<usize>],
    batches: &mut [T],
    block: usize,
    velocities: &mut [Record],
    work: impl Fn(usize, &mut [T], &Shared<'_>) + Sync,
) {
    #[allow(unsafe_code)]
    // SAFETY: a batch reads and writes only its own vertices, which no other batch of its colour has,
    // and each colour ends before the next begins.
    let velocities = unsafe { SharedSlice::new(velocities) };
    for colour in colours {
        let batches = &mut batches[colour.clone()];
        if batches.len() <= block {
            work(colour.start, batches, &velocities);
        } else {
            team.for_chunks(batches, block, |first, run| work(colour.start + first, run, &velocities));
        }
    }
}

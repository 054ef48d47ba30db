//! A slice that several threads write at once, at places that the caller knows to be distinct.
//!
//! Colour batches and the radix sort scatter to indices that the borrow checker cannot see are
//! disjoint. Atomics would be safe, but cannot move a 16-byte record in one instruction.
#![allow(unsafe_code)]

use crate::sparse::{all_below, index_in};
use crate::{LANES, Record, Simd, Vec3, Wide, gather, scatter};
use fearless_simd::{prelude::*, u32x16};
use std::cell::UnsafeCell;

/// Shared, bounds-checked access to a mutable slice.
#[derive(Clone, Copy)]
pub struct SharedSlice<'a, T>(&'a [UnsafeCell<T>]);

// SAFETY: the contract of `new` rules out data races.
unsafe impl<T: Send + Sync> Sync for SharedSlice<'_, T> {}

impl<'a, T: Copy> SharedSlice<'a, T> {
    /// Shares `items` between threads.
    ///
    /// # Safety
    /// While one thread sets an item, no other thread may get or set that item, and while one is updated
    /// nothing else may.
    pub unsafe fn new(items: &'a mut [T]) -> Self {
        // SAFETY: `UnsafeCell<T>` has the layout of `T`, and the borrow is exclusive for `'a`.
        Self(unsafe { &*(std::ptr::from_mut(items) as *const [UnsafeCell<T>]) })
    }

    /// Reads an item.
    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        // SAFETY: no other thread writes this item, by the contract of `new`.
        unsafe { *self.0[index].get() }
    }

    /// Changes an item in place. Built apart from its halves and then copied whole, it would stall the processor.
    #[inline(always)]
    pub fn update(&self, index: usize, change: impl FnOnce(&mut T)) {
        // SAFETY: as for `set`, and `change` is the caller's only use of this item, by the contract of `new`.
        change(unsafe { &mut *self.0[index].get() });
    }

    /// Writes an item.
    #[inline(always)]
    pub fn set(&self, index: usize, value: T) {
        // SAFETY: no other thread reads or writes this item, by the contract of `new`.
        unsafe { *self.0[index].get() = value }
    }
}

/// These check sixteen indices at once. A check for each would add a third to a spring's time.
impl SharedSlice<'_, Record> {
    #[inline(always)]
    fn check<S: Simd>(&self, simd: S, indices: &[u32; LANES]) {
        assert!(all_below(
            u32x16::load_array_ref(simd, indices),
            u32::try_from(self.0.len()).unwrap_or(u32::MAX)
        ));
    }

    /// Reads a record into each lane.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, indices: &[u32; LANES]) -> (Vec3<Wide<S>>, Wide<S>) {
        self.check(simd, indices);
        // SAFETY: the indices are in bounds, and the rest is as for `get`.
        gather(
            simd,
            #[inline(always)]
            |lane| unsafe { *self.0.get_unchecked(index_in(indices, lane)).get() },
        )
    }

    /// Writes the record of each lane. Of those with one index, the first lane's stays.
    #[inline(always)]
    pub fn scatter<S: Simd>(&self, indices: &[u32; LANES], vector: Vec3<Wide<S>>, w: Wide<S>) {
        self.check(w.0.simd, indices);
        let records = scatter(vector, w);
        for lane in (0..LANES).rev() {
            // SAFETY: the indices are in bounds, and the rest is as for `set`.
            unsafe { *self.0.get_unchecked(index_in(indices, lane)).get() = records[lane] }
        }
    }
}

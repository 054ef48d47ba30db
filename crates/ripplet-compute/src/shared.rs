//! A slice that several threads write at once, at places that the caller knows to be distinct.
//!
//! Islands, colour batches and the radix sort write at indices that the borrow checker cannot see are
//! disjoint. Atomics would be safe, but cannot move a 16-byte record in one instruction.
#![allow(unsafe_code)]

use crate::sparse::{all_below, index_in};
use crate::{LANES, Record, Simd, Vec3, Wide, WideRecord, gather_all, scatter_all};
use fearless_simd::{prelude::*, u32x16};
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;

/// Shared, bounds-checked access to a mutable slice.
pub struct SharedSlice<'a, T>(&'a [UnsafeCell<T>]);

impl<T> Clone for SharedSlice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for SharedSlice<'_, T> {}

// SAFETY: the contract of `new` rules out data races.
unsafe impl<T: Send + Sync> Sync for SharedSlice<'_, T> {}

impl<'a, T> SharedSlice<'a, T> {
    /// Shares `items` between threads.
    ///
    /// # Safety
    /// While an item is written, nothing else may read it, write it or hold a reference to it.
    pub unsafe fn new(items: &'a mut [T]) -> Self {
        // SAFETY: `UnsafeCell<T>` has the layout of `T`, and the borrow is exclusive for `'a`.
        Self(unsafe { &*(std::ptr::from_mut(items) as *const [UnsafeCell<T>]) })
    }

    /// Its first `count` items.
    #[inline(always)]
    pub fn first(&self, count: usize) -> Self {
        Self(&self.0[..count])
    }

    /// Reads an item.
    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        // SAFETY: nothing writes this item while the reference lasts, by the contract of `new`.
        unsafe { &*self.0[index].get() }
    }

    /// Asks for the first `bytes` of an item to be brought into the cache.
    #[inline(always)]
    pub fn prefetch(&self, index: usize, bytes: usize) {
        crate::prefetch_bytes(self.0.as_ptr().wrapping_add(index), bytes);
    }

    /// Asks for an item that is about to be changed.
    #[inline(always)]
    pub fn prefetch_to_update(&self, index: usize) {
        crate::sparse::prefetch_to_write(self.0.as_ptr().wrapping_add(index));
    }

    /// Changes an item in place.
    #[inline(always)]
    pub fn update<R>(&self, index: usize, change: impl FnOnce(&mut T) -> R) -> R {
        // SAFETY: `change` is the only use of this item, by the contract of `new`.
        change(unsafe { &mut *self.0[index].get() })
    }

    /// Writes an item.
    #[inline(always)]
    pub fn set(&self, index: usize, value: T) {
        self.update(index, |item| *item = value);
    }

    /// Reads records of an item into each lane. It checks sixteen indices at once, since a check for each would add a
    /// third to a spring's time.
    #[inline(always)]
    pub fn gather_all<S: Simd, const N: usize>(
        &self,
        simd: S,
        indices: &[u32; LANES],
        records: impl Fn(&T) -> [Record; N],
    ) -> [WideRecord<S>; N] {
        self.check(simd, indices);
        gather_all(
            simd,
            #[inline(always)]
            |lane| {
                // SAFETY: the indices are in bounds, and the rest is as for `get`.
                records(unsafe { &*self.0.get_unchecked(index_in(indices, lane)).get() })
            },
        )
    }

    /// Writes the item that each lane's records make. Lanes whose indices are past the end are left out.
    #[inline(always)]
    pub fn scatter_all<S: Simd, const N: usize>(
        &self,
        indices: &[u32; LANES],
        all: [WideRecord<S>; N],
        item: impl Fn([Record; N]) -> T,
    ) where
        T: Copy,
    {
        let (mut spare, items) = (MaybeUninit::<T>::uninit(), self.0);
        scatter_all(
            all,
            #[inline(always)]
            |lane, records| {
                let index = index_in(indices, lane);
                let own = UnsafeCell::raw_get(items.as_ptr().wrapping_add(index));
                let place = std::hint::select_unpredictable(index < items.len(), own, spare.as_mut_ptr());
                // SAFETY: the place is the spare one or is in bounds, and the rest is as for `update`.
                unsafe { place.write(item(records)) }
            },
        );
    }

    #[inline(always)]
    fn check<S: Simd>(&self, simd: S, indices: &[u32; LANES]) {
        assert!(all_below(
            u32x16::load_array_ref(simd, indices),
            u32::try_from(self.0.len()).unwrap_or(u32::MAX)
        ));
    }
}

impl SharedSlice<'_, Record> {
    /// Reads a record into each lane.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, indices: &[u32; LANES]) -> WideRecord<S> {
        self.gather_all(
            simd,
            indices,
            #[inline(always)]
            |record| [*record],
        )[0]
    }

    /// Writes the record of each lane. Those with lane zero's index leave it lane zero's record.
    #[inline(always)]
    pub fn scatter<S: Simd>(&self, indices: &[u32; LANES], vector: Vec3<Wide<S>>, w: Wide<S>) {
        self.check(w.0.simd, indices);
        let items = self.0;
        scatter_all(
            [(vector, w)],
            #[inline(always)]
            |lane, [record]| {
                // SAFETY: the indices are in bounds, and the rest is as for `update`.
                unsafe { *items.get_unchecked(index_in(indices, lane)).get() = record }
            },
        );
    }
}

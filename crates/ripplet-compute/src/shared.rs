//! A slice that several threads write at once, at places that the caller knows to be distinct.
//!
//! Colour batches and the radix sort scatter to indices that the borrow checker cannot see are
//! disjoint. Atomics would be safe, but cannot move a 16-byte record in one instruction.
#![allow(unsafe_code)]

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

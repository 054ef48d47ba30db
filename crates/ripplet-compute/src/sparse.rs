//! Sixteen rows of a sparse matrix at a time, times a vector of records.
//!
//! This is the inner loop of the liquid's pressure solve, and bounds checks made it a third slower. So
//! the loop reads unchecked. Its invariant: every offset in a [`SparseLanes`] is that of a record
//! below its `bound`, which `push` enforces by clamping and `sum` checks against the slice, once.
#![allow(unsafe_code)]

use crate::records::RecordSum;
use crate::{LANES, Lanes, Record, Simd, Vec3, Wide};
use std::ops::Range;

const RECORD: u32 = size_of::<Record>() as u32;

/// One term for each lane.
#[derive(Clone, Default)]
#[repr(C)]
struct Term {
    /// In bytes.
    offsets: [u32; LANES],
    weights: Lanes,
}

/// Terms of weighted sums of records, sixteen sums abreast.
#[derive(Clone, Default)]
pub struct SparseLanes {
    terms: Vec<Term>,
    bound: u32,
}

impl SparseLanes {
    /// Removes all terms. New ones will index a slice of `records` records.
    pub fn clear(&mut self, records: usize) {
        self.terms.clear();
        self.bound = records.clamp(1, (u32::MAX / RECORD) as usize) as u32;
    }

    /// The number of terms.
    pub fn terms(&self) -> usize {
        self.terms.len()
    }

    /// Makes room for `count` more terms, and for little else: these lists are most of a liquid's memory.
    #[inline]
    pub fn reserve(&mut self, count: usize) {
        if self.terms.capacity() - self.terms.len() < count {
            self.terms.reserve_exact(2 * count);
        }
    }

    /// Adds a term.
    #[inline(always)]
    pub fn push(&mut self, indices: &[u32; LANES], weights: Lanes) {
        let last = self.bound.saturating_sub(1);
        prefetch(self.terms.as_ptr().wrapping_add(self.terms.len() + 4));
        self.terms
            .push(Term { offsets: std::array::from_fn(|lane| indices[lane].min(last) * RECORD), weights });
    }

    /// Σ weight · record over some terms: the sums of the vectors, and of the fourth numbers.
    #[inline(always)]
    pub fn sum<S: Simd>(&self, simd: S, terms: Range<usize>, records: &[Record]) -> (Vec3<Wide<S>>, Wide<S>) {
        assert!(self.bound.max(1) as usize <= records.len());
        let mut sum = RecordSum::new(simd);
        for term in &self.terms[terms] {
            prefetch(std::ptr::from_ref(term).wrapping_add(12));
            // SAFETY: each offset is a whole number of records below `bound`, and so within the slice.
            sum.add(&term.weights, |lane| unsafe { *records.as_ptr().byte_add(term.offsets[lane] as usize) });
        }
        sum.finish()
    }
}

/// Asks for a value to be brought into the cache. Any address will do.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    for line in (0..size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has SSE, and a prefetch never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(value.cast::<i8>().wrapping_add(line)) }
    }
    let _ = value;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dispatcher, SimdLevel, dispatch};

    #[test]
    fn each_lane_sums_its_own_terms_and_no_index_leaves_the_slice() {
        let records: Vec<Record> = (0..20).map(|n| Record::new(Vec3::Y * n as f32, 1.0)).collect();
        let mut sparse = SparseLanes::default();
        sparse.clear(records.len());
        sparse.push(&std::array::from_fn(|lane| lane as u32), Lanes(std::array::from_fn(|lane| lane as f32)));
        sparse.push(&[u32::MAX; LANES], Lanes([2.0; LANES]));
        for dispatcher in SimdLevel::available().filter_map(Dispatcher::new) {
            let (y, w) = dispatch!(dispatcher, simd => {
                let (vector, w) = sparse.sum(simd, 0..2, &records);
                (vector.y.store(), w.store())
            });
            assert_eq!(y.0, std::array::from_fn(|lane| (lane * lane + 38) as f32));
            assert_eq!(w.0, std::array::from_fn(|lane| (lane + 2) as f32));
        }
    }
}

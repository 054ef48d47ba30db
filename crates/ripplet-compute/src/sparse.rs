//! Sixteen rows of a sparse matrix at a time, times a vector of records.
//!
//! This is the inner loop of the liquid's pressure solve. Memory sets its speed, so a term is one cache
//! line: a 16-bit weight and a 16-bit offset in each lane. Bounds checks would double its instructions,
//! so it reads unchecked. The invariant: every index in a [`SparseLanes`] is below its `bound`, which
//! `extend` checks for all lanes at once, and which `sum` checks against the slice.
#![allow(unsafe_code)]

use crate::records::RecordSum;
use crate::{LANES, Lanes, Real, Record, Simd, Vec3, Wide, gather};
use fearless_simd::{f32x16, i32x16, prelude::*, u32x16};
use std::ops::Range;

/// The records that a short offset reaches. It counts half records, which an x86 address can scale.
const WINDOW: u32 = 1 << 15;
/// The records in a side window. An odd offset is in one of those: its second bit says which, and the rest where.
const SIDE: u32 = 1 << 14;
/// The steps of a weight between zero and one.
const STEPS: f32 = 65_536.0;

/// In each lane, an offset and then a weight.
#[derive(Clone)]
#[repr(C, align(64))]
struct Term([u16; 2 * LANES]);

/// Terms of weighted sums of records, sixteen sums abreast.
#[derive(Clone, Default)]
pub struct SparseLanes {
    terms: Vec<Term>,
    /// The record at offset zero.
    base: u32,
    /// The first records of the side windows, and how many are open. In a large liquid they hold the slabs before and after.
    sides: [u32; 2],
    open_sides: usize,
    /// The whole indices of every term. It stays empty while all are within some window.
    far: Vec<[u32; LANES]>,
    bound: u32,
}

#[inline(always)]
pub(crate) fn all_below<S: Simd>(indices: u32x16<S>, bound: u32) -> bool {
    indices.simd_lt(u32x16::splat(indices.simd, bound)).all_true()
}

/// A plain read is merged into the load that checks the bounds, and extracted at twice the cost.
#[inline(always)]
pub(crate) fn index_in(indices: &[u32; LANES], lane: usize) -> usize {
    // SAFETY: a reference is valid to read.
    unsafe { std::ptr::read_volatile(&indices[lane]) as usize }
}

impl SparseLanes {
    /// Removes all terms. New ones will index a slice of `records` records, mostly round `middle`.
    pub fn clear(&mut self, records: usize, middle: usize) {
        self.terms.clear();
        self.far.clear();
        self.open_sides = 0;
        self.bound = u32::try_from(records).unwrap_or(u32::MAX);
        self.base = (middle.min(records) as u32).saturating_sub(WINDOW / 2);
    }

    /// The number of terms.
    pub fn terms(&self) -> usize {
        self.terms.len()
    }

    /// Adds a term for each row of `indices`, with weights from zero up to one, which it leaves as they were rounded.
    #[inline(always)]
    pub fn extend<S: Simd>(&mut self, simd: S, indices: &[[u32; LANES]], weights: &mut [Lanes]) {
        // These lists are most of a liquid's memory, so they get little to spare.
        if self.terms.capacity() - self.terms.len() < indices.len() {
            self.terms.reserve_exact(2 * indices.len());
        }
        let (mut highest, mut furthest) = (u32x16::splat(simd, 0), u32x16::splat(simd, 0));
        for row in indices {
            let whole = u32x16::load_array_ref(simd, row);
            (highest, furthest) = (highest.max(whole), furthest.max(whole - self.base));
        }
        assert!(indices.is_empty() || all_below(highest, self.bound));
        let (is_near, base) = (self.far.is_empty() && all_below(furthest, WINDOW), self.base);
        for (row, weights) in indices.iter().zip(weights) {
            let offsets = if is_near {
                (u32x16::load_array_ref(simd, row) - base) << 1
            } else {
                self.encode(simd, row)
            };
            let steps =
                (weights.load(simd) * STEPS + 0.5).positive_part().at_most(Wide::splat(simd, STEPS - 1.0));
            let steps: i32x16<S> = steps.0.to_int();
            let packed = (steps.bitcast::<u32x16<S>>() << 16) | (offsets & 0xffff);
            self.terms.push(Term(packed.bitcast::<fearless_simd::u16x32<S>>().to_array()));
            *weights = (Wide(steps.to_float::<f32x16<S>>()) * (1.0 / STEPS)).store();
        }
    }

    /// Asks for the place of a term to be brought into the cache, whether or not it has been added.
    #[inline(always)]
    pub fn prefetch(&self, term: usize) {
        prefetch(self.terms.as_ptr().wrapping_add(term));
    }

    /// The offsets of a term that leaves the middle window.
    #[inline(always)]
    fn encode<S: Simd>(&mut self, simd: S, indices: &[u32; LANES]) -> u32x16<S> {
        const NONE: u32 = 1 << 16;
        let (whole, all) = (u32x16::load_array_ref(simd, indices), |value: u32| u32x16::splat(simd, value));
        while self.far.is_empty() {
            let near = whole - self.base;
            let mut offsets = near.simd_lt(all(WINDOW)).select(near << 1, all(NONE));
            for (&start, tag) in self.sides[..self.open_sides].iter().zip([1, 3]) {
                offsets = (whole - start).simd_lt(all(SIDE)).select(((whole - start) << 2) | tag, offsets);
            }

            if all_below(offsets, NONE) {
                return offsets;
            } else if let Some(side) = self.sides.get_mut(self.open_sides) {
                let lane = offsets.to_array().iter().position(|&offset| offset == NONE).unwrap_or(0);
                (*side, self.open_sides) = (indices[lane].saturating_sub(SIDE / 2), self.open_sides + 1);
            } else {
                break;
            }
        }
        self.push_far(indices);
        whole
    }

    fn decode(&self, offset: u16) -> u32 {
        match u32::from(offset) {
            offset if offset & 1 == 0 => self.base + offset / 2,
            offset => self.sides[(offset as usize >> 1) & 1] + offset / 4,
        }
    }

    #[cold]
    fn push_far(&mut self, indices: &[u32; LANES]) {
        for term in self.far.len()..self.terms.len() {
            self.far.push(std::array::from_fn(|lane| self.decode(self.terms[term].0[2 * lane])));
        }
        self.far.push(*indices);
    }

    /// The indices and the weights of one term.
    #[inline(always)]
    pub fn term<S: Simd>(&self, simd: S, index: usize) -> ([u32; LANES], Wide<S>) {
        let (term, all) = (&self.terms[index], |value: u32| u32x16::splat(simd, value));
        prefetch(std::ptr::from_ref(term).wrapping_add(12));
        let offsets = term.packed(simd) & 0xffff;
        let mut whole = (offsets >> 1) + self.base;
        if self.open_sides > 0 {
            let side = (offsets & 2).simd_eq(all(0)).select(all(self.sides[0]), all(self.sides[1]));
            whole = (offsets & 1).simd_eq(all(0)).select(whole, side + (offsets >> 2));
        }
        (
            if self.far.is_empty() { whole.to_array() } else { self.far[index] },
            Wide(term.steps(simd)) * (1.0 / STEPS),
        )
    }

    /// The index in one lane of a term, unless it has no weight.
    pub fn index(&self, term: usize, lane: usize) -> Option<u32> {
        let [offset, weight] = [0, 1].map(|half| self.terms[term].0[2 * lane + half]);
        (weight > 0).then(|| self.far.get(term).map_or_else(|| self.decode(offset), |far| far[lane]))
    }

    /// Σ weight · record over some terms: the sums of the vectors, and of the fourth numbers.
    #[inline(always)]
    pub fn sum<S: Simd>(&self, simd: S, terms: Range<usize>, records: &[Record]) -> (Vec3<Wide<S>>, Wide<S>) {
        assert!(self.bound as usize <= records.len());
        let mut sum = RecordSum::new(simd);
        if self.open_sides == 0 {
            let window = records[self.base as usize..].as_ptr();
            for term in &self.terms[terms] {
                prefetch(std::ptr::from_ref(term).wrapping_add(24));
                // SAFETY: with no side window there are no far indices, and each offset is twice an index below `bound`, less `base`.
                let record = |lane: usize| unsafe {
                    // A plain read is merged into the load of the weights, and extracted at twice the cost.
                    *window.byte_add(8 * usize::from(std::ptr::read_volatile(&term.0[2 * lane])))
                };
                sum.add(term.steps(simd), record);
            }
        } else {
            for term in terms {
                let indices = self.term(simd, term).0;
                // SAFETY: each index is one that was pushed, and so is below `bound`.
                let record = |lane: usize| unsafe { *records.get_unchecked(index_in(&indices, lane)) };
                sum.add(self.terms[term].steps(simd), record);
            }
        }
        let (vector, w) = sum.finish();
        (vector * w.constant(1.0 / STEPS), w * (1.0 / STEPS))
    }
}

impl Term {
    #[inline(always)]
    fn packed<S: Simd>(&self, simd: S) -> u32x16<S> {
        fearless_simd::u16x32::load_array_ref(simd, &self.0).bitcast()
    }

    #[inline(always)]
    fn steps<S: Simd>(&self, simd: S) -> f32x16<S> {
        (self.packed(simd) >> 16).bitcast::<i32x16<S>>().to_float()
    }
}

/// Loads `records[indices[lane]]` into each lane, with one bounds check for all.
#[inline(always)]
pub fn gather_at<S: Simd>(simd: S, records: &[Record], indices: &[u32; LANES]) -> (Vec3<Wide<S>>, Wide<S>) {
    assert!(all_below(u32x16::load_array_ref(simd, indices), records.len().min(u32::MAX as usize) as u32));
    // SAFETY: every index was checked just above.
    gather(simd, |lane| unsafe { *records.get_unchecked(index_in(indices, lane)) })
}

/// Asks for a value to be brought into the cache. Any address will do.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    prefetch_bytes(value, size_of::<T>());
}

/// [`prefetch`] for so many bytes from the start of a value.
#[inline(always)]
pub fn prefetch_bytes<T>(value: *const T, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..(bytes + 64 - align_of::<T>().min(64)).div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has SSE, and a prefetch never faults.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(
                value.cast::<i8>().wrapping_add((64 * line).min(bytes.wrapping_sub(1))),
            )
        }
    }
    let _ = (value, bytes);
}

/// [`prefetch`] for a value that is about to be written, so that other cores give up their copies early.
#[inline(always)]
pub(crate) fn prefetch_to_write<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        let line = value.wrapping_byte_add(offset);
        // SAFETY: it never faults, and an x86-64 without it does nothing. The intrinsic would need a target feature.
        unsafe {
            std::arch::asm!("prefetchw [{}]", in(reg) line, options(nostack, readonly, preserves_flags))
        }
    }
    let _ = value;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dispatcher, SimdLevel, dispatch};
    use std::array::from_fn;

    #[test]
    fn each_lane_sums_its_own_terms_whether_they_are_near_or_far() {
        let records: Vec<Record> = (0..100_000).map(|n| Record::new(Vec3::Y * n as f32, 1.0)).collect();
        let edge = 50_000 + WINDOW / 2;
        for other in [50_000, edge - WINDOW, edge - WINDOW - 1, edge - 1, edge, 0, 99_999] {
            for dispatcher in SimdLevel::available().filter_map(Dispatcher::new) {
                let mut sparse = SparseLanes::default();
                sparse.clear(records.len(), 50_000);
                let (y, w) = dispatch!(dispatcher, simd => {
                    let mut weights = [Lanes(from_fn(|lane| lane as f32 / 16.0)), Lanes([0.5; LANES])];
                    sparse.extend(simd, &[from_fn(|lane| 50_000 + lane as u32), [other; LANES]], &mut weights);
                    assert_eq!((sparse.term(simd, 1).0, sparse.term(simd, 1).1.store().0), ([other; LANES], [0.5; LANES]));
                    let (vector, w) = sparse.sum(simd, 0..2, &records);
                    (vector.y.store(), w.store())
                });
                assert_eq!(y.0, from_fn(|lane| ((50_000 + lane) * lane + 8 * other as usize) as f32 / 16.0));
                assert_eq!([0, 3].map(|lane| sparse.index(0, lane)), [None, Some(50_003)]);
                assert_eq!(w.0, from_fn(|lane| (lane + 8) as f32 / 16.0));
            }
        }
    }

    #[test]
    fn terms_keep_their_indices_however_many_windows_they_need() {
        let records: Vec<Record> = (0..200_000).map(|n| Record::new(Vec3::Y * n as f32, 1.0)).collect();
        let clusters = [100_000, 3, 190_000, 60_000];
        for (count, dispatcher) in SimdLevel::available()
            .filter_map(Dispatcher::new)
            .flat_map(|simd| (1..=4).map(move |count| (count, simd)))
        {
            let terms: [[u32; LANES]; 5] = from_fn(|term| {
                from_fn(|lane| clusters[lane % count.min(term + 1)] + (lane * term * 97) as u32)
            });
            let mut sparse = SparseLanes::default();
            sparse.clear(records.len(), 100_000);
            let sums = dispatch!(dispatcher, simd => {
                for term in &terms {
                    sparse.extend(simd, &[*term], &mut [Lanes([0.5; LANES])]);
                }
                assert_eq!(from_fn(|term| sparse.term(simd, term).0), terms);
                sparse.sum(simd, 0..5, &records).0.y.store()
            });
            assert_eq!(sums.0, from_fn(|lane| terms.iter().map(|term| 0.5 * term[lane] as f32).sum()));
            assert_eq!(sparse.far.is_empty(), count < 4);
        }
    }

    #[test]
    #[should_panic(expected = "all_below")]
    fn an_index_beyond_the_slice_is_caught() {
        let mut sparse = SparseLanes::default();
        sparse.clear(20, 0);
        dispatch!(Dispatcher::default(), simd => sparse.extend(simd, &[[20; LANES]], &mut [Lanes([0.5; LANES])]));
    }
}

//! Moves 16-byte records into and out of lanes. Loading and transposing them is portable, and
//! faster than a hardware gather.

use crate::{LANES, Vec3, Wide, vec3};
use fearless_simd::{f32x4, f32x16, prelude::*, u8x64, u32x16};
use serde::{Deserialize, Serialize};

/// A loop that the compiler cannot leave rolled up, so that every index in it is a constant.
macro_rules! each_of_four {
    ($index:ident => $body:expr) => {{
        {
            let $index = 0;
            $body
        }
        {
            let $index = 1;
            $body
        }
        {
            let $index = 2;
            $body
        }
        {
            let $index = 3;
            $body
        }
    }};
}

/// A vector and one more number, loaded as a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C, align(16))]
pub struct Record([f32; 4]);

impl Record {
    /// A record of `vector` and `w`.
    #[inline(always)]
    pub const fn new(vector: Vec3, w: f32) -> Self {
        Self([vector.x, vector.y, vector.z, w])
    }
    /// The vector.
    #[inline(always)]
    pub const fn xyz(&self) -> Vec3 {
        vec3(self.0[0], self.0[1], self.0[2])
    }
    /// The number that rides with the vector.
    #[inline(always)]
    pub const fn w(&self) -> f32 {
        self.0[3]
    }
    /// Adds to the vector.
    #[inline(always)]
    pub fn add(&mut self, change: Vec3) {
        *self = Self::new(self.xyz() + change, self.w());
    }
    #[inline(always)]
    fn load<S: Simd>(self, simd: S) -> f32x4<S> {
        f32x4::load_array(simd, self.0)
    }
}

#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let (low_ac, high_ac, low_bd, high_bd) = (a.zip_low(c), a.zip_high(c), b.zip_low(d), b.zip_high(d));
    [low_ac.zip_low(low_bd), low_ac.zip_high(low_bd), high_ac.zip_low(high_bd), high_ac.zip_high(high_bd)]
}

#[inline(always)]
fn join<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> f32x16<S> {
    let simd = a.simd;
    simd.combine_f32x8(simd.combine_f32x4(a, b), simd.combine_f32x4(c, d))
}

#[inline(always)]
fn quarters<S: Simd>(whole: f32x16<S>) -> [f32x4<S>; 4] {
    let simd = whole.simd;
    let (low, high) = simd.split_f32x16(whole);
    let ((a, b), (c, d)) = (simd.split_f32x8(low), simd.split_f32x8(high));
    [a, b, c, d]
}

/// Transposes each of the four 4 × 4 blocks that lie side by side in `rows`.
#[inline(always)]
fn transpose_blocks<S: Simd>(rows: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = rows[0].simd.level() {
        return avx2::transpose_blocks(avx2, rows);
    }
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx512(avx512) = rows[0].simd.level() {
        return avx512::transpose_blocks(avx512, rows);
    }
    let (p, q, r, s) = (quarters(rows[0]), quarters(rows[1]), quarters(rows[2]), quarters(rows[3]));
    let (a, b) = (transpose([p[0], q[0], r[0], s[0]]), transpose([p[1], q[1], r[1], s[1]]));
    let (c, d) = (transpose([p[2], q[2], r[2], s[2]]), transpose([p[3], q[3], r[3], s[3]]));
    [
        join([a[0], b[0], c[0], d[0]]),
        join([a[1], b[1], c[1], d[1]]),
        join([a[2], b[2], c[2], d[2]]),
        join([a[3], b[3], c[3], d[3]]),
    ]
}

/// AVX2 shuffles two blocks at once, which the compiler does not find by itself.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use fearless_simd::{Avx2, f32x8, f32x16, prelude::*};
    use std::arch::x86_64::{__m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

    fearless_simd::kernel!(
        #[inline(always)]
        fn transpose(avx2: Avx2, a: __m256, b: __m256, c: __m256, d: __m256) -> [__m256; 4] {
            let (low_ab, high_ab) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (low_cd, high_cd) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            [
                _mm256_shuffle_ps::<0x44>(low_ab, low_cd),
                _mm256_shuffle_ps::<0xEE>(low_ab, low_cd),
                _mm256_shuffle_ps::<0x44>(high_ab, high_cd),
                _mm256_shuffle_ps::<0xEE>(high_ab, high_cd),
            ]
        }
    );

    #[inline(always)]
    fn halves<S: Simd>(avx2: Avx2, row: f32x16<S>) -> (__m256, __m256) {
        let (low, high) = avx2.split_f32x16(f32x16::load_array(avx2, row.to_array()));
        (low.into(), high.into())
    }

    #[inline(always)]
    fn whole<S: Simd>(simd: S, avx2: Avx2, low: __m256, high: __m256) -> f32x16<S> {
        f32x16::load_array(
            simd,
            avx2.combine_f32x8(f32x8::simd_from(avx2, low), f32x8::simd_from(avx2, high)).to_array(),
        )
    }

    #[inline(always)]
    pub fn transpose_blocks<S: Simd>(avx2: Avx2, rows: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
        let (a, b, c, d) =
            (halves(avx2, rows[0]), halves(avx2, rows[1]), halves(avx2, rows[2]), halves(avx2, rows[3]));
        let (low, high, simd) =
            (transpose(avx2, a.0, b.0, c.0, d.0), transpose(avx2, a.1, b.1, c.1, d.1), rows[0].simd);
        [
            whole(simd, avx2, low[0], high[0]),
            whole(simd, avx2, low[1], high[1]),
            whole(simd, avx2, low[2], high[2]),
            whole(simd, avx2, low[3], high[3]),
        ]
    }
}

/// And AVX-512 all four.
#[cfg(target_arch = "x86_64")]
mod avx512 {
    use fearless_simd::{Avx512, f32x16, prelude::*};
    use std::arch::x86_64::{__m512, _mm512_shuffle_ps, _mm512_unpackhi_ps, _mm512_unpacklo_ps};

    fearless_simd::kernel!(
        #[inline(always)]
        fn transpose(avx512: Avx512, a: __m512, b: __m512, c: __m512, d: __m512) -> [__m512; 4] {
            let (low_ab, high_ab) = (_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
            let (low_cd, high_cd) = (_mm512_unpacklo_ps(c, d), _mm512_unpackhi_ps(c, d));
            [
                _mm512_shuffle_ps::<0x44>(low_ab, low_cd),
                _mm512_shuffle_ps::<0xEE>(low_ab, low_cd),
                _mm512_shuffle_ps::<0x44>(high_ab, high_cd),
                _mm512_shuffle_ps::<0xEE>(high_ab, high_cd),
            ]
        }
    );

    #[inline(always)]
    pub fn transpose_blocks<S: Simd>(avx512: Avx512, [a, b, c, d]: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
        let simd = a.simd;
        let [a, b, c, d] = transpose(avx512, a.into(), b.into(), c.into(), d.into());
        [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)]
    }
}

/// The records of lanes `first`, `first + 4`, `first + 8` and `first + 12`, side by side.
#[inline(always)]
fn strided<S: Simd>(simd: S, first: usize, record: &impl Fn(usize) -> Record) -> f32x16<S> {
    join([
        record(first).load(simd),
        record(first + 4).load(simd),
        record(first + 8).load(simd),
        record(first + 12).load(simd),
    ])
}

#[inline(always)]
fn to_lanes<S: Simd>(rows: [f32x16<S>; 4]) -> (Vec3<Wide<S>>, Wide<S>) {
    let [x, y, z, w] = transpose_blocks(rows);
    (vec3(Wide(x), Wide(y), Wide(z)), Wide(w))
}

/// A record in each lane.
pub type WideRecord<S> = (Vec3<Wide<S>>, Wide<S>);

/// Loads `record(lane)` into each lane.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, record: impl Fn(usize) -> Record) -> WideRecord<S> {
    let record = &record;
    to_lanes([
        strided(simd, 0, record),
        strided(simd, 1, record),
        strided(simd, 2, record),
        strided(simd, 3, record),
    ])
}

/// [`gather`] for several records that each lane finds in one place.
#[inline(always)]
pub fn gather_all<S: Simd, const N: usize>(
    simd: S,
    records: impl Fn(usize) -> [Record; N],
) -> [WideRecord<S>; N] {
    let zero = Wide::splat(simd, 0.0);
    let (mut rows, mut all) = ([[zero.0; 4]; N], [(Vec3::splat(zero), zero); N]);
    each_of_four!(first => {
        let [a, b, c, d] = [records(first), records(first + 4), records(first + 8), records(first + 12)];
        for n in 0..N {
            rows[n][first] = join([a[n].load(simd), b[n].load(simd), c[n].load(simd), d[n].load(simd)]);
        }
    });
    for n in 0..N {
        all[n] = to_lanes(rows[n]);
    }
    all
}

/// The record of each lane.
#[inline(always)]
pub fn scatter<S: Simd>(vector: Vec3<Wide<S>>, w: Wide<S>) -> [Record; LANES] {
    let mut records = [Record::default(); LANES];
    scatter_all(
        [(vector, w)],
        #[inline(always)]
        |lane, [record]| records[lane] = record,
    );
    records
}

/// Hands each lane its records. Lane zero comes last.
#[inline(always)]
pub fn scatter_all<S: Simd, const N: usize>(
    all: [WideRecord<S>; N],
    mut put: impl FnMut(usize, [Record; N]),
) {
    let mut rows = [[all[0].1.0; 4]; N];
    for n in 0..N {
        let (vector, w) = all[n];
        rows[n] = transpose_blocks([vector.x.0, vector.y.0, vector.z.0, w.0]);
    }
    each_of_four!(row => each_of_four!(block => {
        let mut records = [Record::default(); N];
        for n in 0..N {
            records[n] = Record(quarters(rows[n][3 - row])[3 - block].to_array());
        }
        put(LANES - 1 - row - 4 * block, records);
    }));
}

/// Turns four indices for each lane into four rows of sixteen.
#[inline(always)]
pub fn transpose_indices<S: Simd>(simd: S, indices: impl Fn(usize) -> [u32; 4]) -> [[u32; LANES]; 4] {
    // Shuffles keep every bit, so the indices can travel as floats.
    let (rows, last) = gather(simd, |lane| Record(indices(lane).map(f32::from_bits)));
    let bits = |row: Wide<S>| row.0.bitcast::<u32x16<S>>().to_array();
    [bits(rows.x), bits(rows.y), bits(rows.z), bits(last)]
}

/// A weighted sum of records in each lane. It transposes once at the end, not once a term.
pub(crate) struct RecordSum<S: Simd>([f32x16<S>; 4]);

impl<S: Simd> RecordSum<S> {
    /// An empty sum.
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self([f32x16::splat(simd, 0.0); 4])
    }

    /// Adds `weights[lane] * record(lane)` in each lane.
    #[inline(always)]
    pub fn add(&mut self, weights: f32x16<S>, record: impl Fn(usize) -> Record) {
        self.add_strided::<0>(weights, &record);
        self.add_strided::<1>(weights, &record);
        self.add_strided::<2>(weights, &record);
        self.add_strided::<3>(weights, &record);
    }

    #[inline(always)]
    fn add_strided<const FIRST: usize>(&mut self, weights: f32x16<S>, record: &impl Fn(usize) -> Record) {
        let simd = weights.simd;
        let bytes = const {
            let (mut bytes, mut index) = ([0; 64], 0);
            while index < 64 {
                bytes[index] = (4 * FIRST + index % 4) as u8;
                index += 1;
            }
            bytes
        };
        let spread = weights.swizzle_dyn_within_blocks(u8x64::load_array(simd, bytes));
        self.0[FIRST] += strided(simd, FIRST, record) * spread;
    }

    /// The sums of the vectors and of the fourth numbers.
    #[inline(always)]
    pub fn finish(self) -> (Vec3<Wide<S>>, Wide<S>) {
        to_lanes(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dispatcher, SimdLevel, dispatch};

    #[test]
    fn records_keep_their_lanes_on_every_level() {
        let records: [Record; LANES] =
            std::array::from_fn(|lane| Record([0.0, 100.0, 200.0, 300.0].map(|base| base + lane as f32)));

        for dispatcher in SimdLevel::available().filter_map(Dispatcher::new) {
            let (y, round_trip) = dispatch!(dispatcher, simd => {
                let (vector, w) = gather(simd, |lane| records[lane]);
                (vector.y.store(), scatter(vector, w))
            });
            assert_eq!(round_trip, records);
            assert_eq!(y.0, records.map(|record| record.xyz().y));
        }
    }
}

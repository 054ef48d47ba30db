//! A compressed track: some keys of 48 bits each, joined by a spline or by straight lines.

use crate::curve::hermite;
use crate::key_set::KeySet;
use crate::{Property, slerp};
use ripplet_compute::Real;
use std::array::from_fn;
use std::f32::consts::FRAC_1_SQRT_2;

/// Of each of a rotation's three smallest parts, which are within ±1/√2. Two more bits say which is the largest.
const STEPS: f32 = 32_767.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Packed {
    pub property: Property,
    pub is_spline: bool,
    /// It is empty for a constant, which has one value.
    pub keys: KeySet,
    pub values: Vec<[u16; 3]>,
    /// The least of each part and the size of its steps. A rotation has none.
    pub range: [[f32; 3]; 2],
}

impl Packed {
    /// With no keys, and room for these values.
    pub fn new(property: Property, is_spline: bool, values: &[[f32; 4]]) -> Self {
        let least = from_fn(|part| values.iter().fold(f32::MAX, |least, value| value[part].at_most(least)));
        let step = from_fn(|part| {
            values.iter().fold(0.0, |span: f32, value| (value[part] - least[part]).at_least(span)) / 65_535.0
        });
        Self { property, is_spline, keys: KeySet::default(), values: Vec::new(), range: [least, step] }
    }

    /// Four of them say what it moves, and how.
    pub fn bytes(&self) -> usize {
        4 + self.keys.bytes()
            + size_of_val(&self.values[..])
            + if self.property.is_rotation() { 0 } else { size_of_val(&self.range) }
    }

    /// A rotation must be of unit length.
    pub fn pack(&self, value: [f32; 4]) -> [u16; 3] {
        if !self.property.is_rotation() {
            return from_fn(|part| ((value[part] - self.range[0][part]) / self.range[1][part] + 0.5) as u16);
        }
        let largest = (0..4).max_by(|&a, &b| value[a].abs().total_cmp(&value[b].abs())).unwrap_or(3);
        from_fn(|part| {
            let share = value[(largest + 1 + part) % 4] * value[largest].signum() * FRAC_1_SQRT_2 + 0.5;
            ((share * STEPS + 0.5).at_most(STEPS) as u16) << 1 | (largest >> part & 1) as u16
        })
    }

    fn unpack(&self, key: [u16; 3]) -> [f32; 4] {
        if !self.property.is_rotation() {
            return from_fn(|part| {
                if part < 3 { self.range[0][part] + f32::from(key[part]) * self.range[1][part] } else { 0.0 }
            });
        }
        let [a, b, c] = key.map(|bits| (f32::from(bits >> 1) * (1.0 / STEPS) - 0.5) * (2.0 * FRAC_1_SQRT_2));
        let (largest, parts) = (
            usize::from(key[0] & 1 | (key[1] & 1) << 1),
            [(1.0 - a * a - b * b - c * c).at_least(0.0).sqrt(), a, b, c],
        );
        from_fn(|part| parts[(part + 4 - largest) % 4])
    }

    /// `passed` of the clip's `times` are at `time` or before it.
    pub fn at(&self, times: &[f32], passed: usize, time: f32) -> [f32; 4] {
        let Some(start) = self.keys.before(passed) else { return self.unpack(self.values[0]) };
        let index = self.keys.rank(start);
        let (from, end) = (self.unpack(self.values[index]), self.keys.after(start));
        let Some(end) = end else { return from };
        let beside = |index: usize, near: [f32; 4]| {
            let value = self.unpack(self.values[index]);
            let is_opposite =
                self.property.is_rotation() && (0..4).map(|part| value[part] * near[part]).sum::<f32>() < 0.0;
            if is_opposite { value.map(|part| -part) } else { value }
        };
        let (to, span) = (beside(index + 1, from), times[end] - times[start]);
        let share = (time - times[start]) / span;
        if !self.is_spline && self.property.is_rotation() {
            return slerp(from.into(), to.into(), share).into();
        } else if !self.is_spline {
            return from_fn(|part| from[part] + (to[part] - from[part]) * share);
        }
        // The slope at a key is that of the parabola through it and its two neighbours.
        let chord: [f32; 4] = from_fn(|part| (to[part] - from[part]) / span);
        let slope = |own: [f32; 4], outer: usize, gap: f32| {
            let value = beside(outer, own);
            from_fn(|part| {
                ((value[part] - own[part]) / gap * span + chord[part] * gap.abs()) / (span + gap.abs())
            })
        };
        let leaving =
            self.keys.before(start).map_or(chord, |key| slope(from, index - 1, times[key] - times[start]));
        let arriving =
            self.keys.after(end).map_or(chord, |key| slope(to, index + 2, times[key] - times[end]));
        hermite([from, leaving, arriving, to], span, share)
    }
}

//! Which samples a triangle or a disc covers. A sample's centre is at its column and row plus a half.

use ripplet::{Vec3, vec3};
use std::ops::Range;

/// The samples whose centres lie from `low` up to, but not including, `high`. Empty for NaN.
fn span(low: f32, high: f32, count: usize) -> Range<usize> {
    // This is `ceil(x - 0.5)`, which would be a library call on baseline x86-64.
    let first_from = |x: f32| {
        let whole = (x as i32).clamp(0, count as i32);
        (whole as usize + usize::from(x - whole as f32 > 0.5)).min(count)
    };
    if low < high { first_from(low)..first_from(high) } else { 0..0 }
}

/// Calls `visit` with each covered sample's index and its weights of the three corners.
#[inline(always)]
pub(super) fn triangle(
    [a, b, c]: [Vec3; 3],
    [columns, rows]: [usize; 2],
    mut visit: impl FnMut(usize, Vec3),
) {
    let scale = ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)).recip();
    if !scale.is_finite() {
        return;
    }
    let per_column = vec3(b.y - c.y, c.y - a.y, a.y - b.y) * scale;
    let per_row = vec3(c.x - b.x, a.x - c.x, b.x - a.x) * scale;
    let mut sorted = [a, b, c];
    sorted.sort_unstable_by(|p, q| p.y.total_cmp(&q.y));
    let [top, middle, bottom] = sorted;
    for row in span(top.y, bottom.y, rows) {
        let y = row as f32 + 0.5;
        // Neighbours work out a shared edge from the same ends in the same order, so they leave no gap.
        let crossing = |from: Vec3, to: Vec3| from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y));
        let (long, short) = (
            crossing(top, bottom),
            if y < middle.y { crossing(top, middle) } else { crossing(middle, bottom) },
        );
        let at_a = Vec3::X + per_row * (y - a.y);
        for column in span(long.min(short), long.max(short), columns) {
            visit(row * columns + column, at_a + per_column * (column as i32 as f32 + 0.5 - a.x));
        }
    }
}

/// Samples that are handled together, without branches, so that the compiler can use SIMD.
/// A buffer needs this many to spare at its end.
pub(super) const RUN: usize = 8;

/// Covers the square around a disc with runs. `visit` gets the index of a run's first sample, then each
/// sample's x and their y in radii from the centre. Those past the end of a row lie outside the disc.
#[inline(always)]
pub(super) fn disc(
    center: Vec3,
    radius: f32,
    [columns, rows]: [usize; 2],
    mut visit: impl FnMut(usize, [f32; RUN], f32),
) {
    let (scale, down) = (radius.recip(), span(center.y - radius, center.y + radius, rows));
    let offset = |index: usize, center: f32| (index as i32 as f32 + 0.5 - center) * scale;
    for first in span(center.x - radius, center.x + radius, columns).step_by(RUN) {
        let xs = std::array::from_fn(|i| if first + i < columns { offset(first + i, center.x) } else { 2.0 });
        down.clone().for_each(|row| visit(row * columns + first, xs, offset(row, center.y)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fan_of_triangles_covers_each_sample_of_its_square_once() {
        let rim = [[-3.0, -3.0], [19.0, -3.0], [19.0, 19.0], [-3.0, 19.0]].map(|[x, y]| vec3(x, y, 0.0));
        for hub in [vec3(7.5, 7.5, 0.0), vec3(3.3, 11.9, 0.0)] {
            let mut counts = [0; 256];
            for side in 0..4 {
                let [a, b, c] = [hub, rim[side], rim[(side + 1) % 4]];
                triangle([a, b, c], [16, 16], |index, weights| {
                    counts[index] += 1;
                    let center = vec3((index % 16) as f32 + 0.5, (index / 16) as f32 + 0.5, 0.0);
                    assert!((a * weights.x + b * weights.y + c * weights.z - center).length() < 1e-4);
                });
            }
            assert_eq!(counts, [1; 256]);
        }
    }

    #[test]
    fn a_disc_on_the_edge_covers_half_its_area() {
        let mut count = 0.0;
        disc(vec3(100.0, 49.7, 0.0), 43.0, [100, 100], |_, xs, y| {
            count += xs.iter().filter(|&x| x * x + y * y < 1.0).count() as f32
        });
        assert!((count / (std::f32::consts::FRAC_PI_2 * 43.0 * 43.0) - 1.0).abs() < 0.005);
    }

    #[test]
    fn wild_coordinates_stay_on_the_canvas() {
        for wild in [f32::NAN, f32::INFINITY, -1e30, 1e30] {
            triangle([vec3(wild, 1.0, 0.0), vec3(2.0, wild, 0.0), Vec3::ZERO], [8, 8], |index, _| {
                assert!(index < 64)
            });
            disc(vec3(wild, 4.0, 0.0), wild, [8, 8], |index, _, _| assert!(index < 64));
        }
    }
}

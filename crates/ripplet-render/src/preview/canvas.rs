//! The nearest surface at every sample. Drawing only records it; light is worked out afterwards, for what shows.

use super::backdrop::{Backdrop, Spot};
use super::light::{EMPTY, Lighting, Sample, UNLIT, blend, sample};
use super::paint::Paint;
use super::raster::{self, RUN};
use super::shadow::ShadowMap;
use super::{COLUMNS, ROWS, SAMPLES, pixel_center};
use crate::view::View;
use ripplet::Vec3;
use ripplet_scene::Color;

const SIZE: [usize; 2] = [COLUMNS, ROWS];
/// Brings glass and its outline forward, so that they show on a floor that they lie on.
const GLASS_BIAS: f32 = 1.002;
const OUTLINE_WIDTH: f32 = 2.0;
const GLASS: [u32; 3] = [180, 207, 228];

pub(super) struct Canvas {
    view: View,
    nearness: Vec<f32>,
    samples: Vec<Sample>,
    /// The opacity of the glass before each sample, in 256.
    glass: Vec<u8>,
}

impl Canvas {
    pub fn new(view: View) -> Self {
        let count = COLUMNS * ROWS + RUN;
        Self { view, nearness: vec![0.0; count], samples: vec![EMPTY; count], glass: vec![0; count] }
    }

    pub fn view(&self) -> View {
        self.view
    }

    pub fn reset(&mut self, view: View, backdrop: &Backdrop) {
        self.view = view;
        self.samples.fill(EMPTY);
        self.glass.fill(0);
        self.nearness.fill(0.0);
        for plane in backdrop.hiding_planes() {
            let per_column = plane.dot(view.basis.to_world(Vec3::X)) / view.focal_length;
            for (row, line) in self.nearness.chunks_exact_mut(COLUMNS).enumerate() {
                let first = plane.dot(view.ray(0.5, row as f32 + 0.5));
                line.iter_mut().zip(0..).for_each(|(near, column): (_, i32)| {
                    *near = near.max(first + per_column * column as f32)
                });
            }
        }
    }

    pub fn triangle(&mut self, corners: [Vec3; 3], normals: [Vec3; 3], paint: Paint) {
        let Self { view, nearness, samples, .. } = self;
        clip(*view, corners, normals.map(|normal| view.basis.to_local(normal)), |points, [a, b, c]| {
            let corner_nearness = Vec3::from(points.map(|point| point.z));
            raster::triangle(points, SIZE, |index, weights| {
                let near = weights.dot(corner_nearness);
                if near > nearness[index] {
                    let normal = a + (b - a) * weights.y + (c - a) * weights.z;
                    (nearness[index], samples[index]) = (near, sample(paint, normal.x, normal.y));
                }
            });
        });
    }

    /// As a disc, which is right while it is small in the picture.
    pub fn sphere(&mut self, center: Vec3, radius: f32, paint: Paint) {
        let (view, local) = (self.view, self.view.to_local(center));
        if local.z - radius < view.near {
            return;
        }
        let (point, front) = (view.project(local), (local.z - radius).recip());
        // Even the smallest covers a sample.
        raster::disc(point, (radius * view.focal_length * point.z).max(0.75), SIZE, |first, xs, y| {
            let (nearness, samples) = (&mut self.nearness[first..][..RUN], &mut self.samples[first..][..RUN]);
            if nearness.iter().fold(true, |hidden, &near| hidden & (near > front)) {
                return;
            }
            // Outside the disc the root is NaN, which is not nearer than anything.
            let near: [f32; RUN] =
                std::array::from_fn(|i| point.z + (front - point.z) * (1.0 - y * y - xs[i] * xs[i]).sqrt());
            let shows: [bool; RUN] = std::array::from_fn(|i| near[i] > nearness[i]);
            let new_samples: [Sample; RUN] =
                std::array::from_fn(|i| if shows[i] { sample(paint, xs[i], -y) } else { samples[i] });
            let new_nearness: [f32; RUN] =
                std::array::from_fn(|i| if shows[i] { near[i] } else { nearness[i] });
            samples.copy_from_slice(&new_samples);
            nearness.copy_from_slice(&new_nearness);
        });
    }

    /// Tints what is behind. It must come after everything opaque.
    pub fn glass(&mut self, corners: [Vec3; 3], opacity: u8) {
        overlay(self.view, &self.nearness, corners, |index| {
            self.glass[index] = self.glass[index].saturating_add(opacity)
        });
    }

    /// A line of fixed width in the picture. It must come after everything opaque.
    pub fn outline(&mut self, [from, to]: [Vec3; 2], paint: Paint) {
        let view = self.view;
        let side = (to - from).cross(from - view.eye).normalize_or_zero()
            * (OUTLINE_WIDTH / 2.0 / view.focal_length);
        let [at_from, at_to] = [from, to].map(|end| side * view.to_local(end).z);
        for corners in
            [[from - at_from, from + at_from, to + at_to], [from - at_from, to + at_to, to - at_to]]
        {
            overlay(view, &self.nearness, corners, |index| self.samples[index] = paint.0 | UNLIT);
        }
    }

    /// Lights row `y` of the picture, in front of its `spots` of the backdrop.
    pub fn develop(
        &self,
        y: usize,
        spots: &[Spot],
        lighting: &Lighting,
        shadows: &ShadowMap,
        pixels: &mut [Color],
    ) {
        let sunlit = |x: usize, sample: Sample, nearness: f32| {
            let point = self.view.eye + self.view.ray(pixel_center(x), pixel_center(y)) * nearness.recip();
            shadows.sunlit(shadows.project(point) - Vec3::Z * lighting.shadow_bias(sample))
        };
        let inputs = by_pixel(&self.samples, y).zip(by_pixel(&self.glass, y)).zip(spots);
        for (x, (pixel, ((samples, glass), spot))) in pixels.iter_mut().zip(inputs).enumerate() {
            let color = match samples.iter().position(|&sample| sample != EMPTY) {
                None => spot.color(shadows),
                // The samples of a pixel share one look-up of the shadows.
                Some(first) => {
                    let index = (y * SAMPLES + first / SAMPLES) * COLUMNS + x * SAMPLES + first % SAMPLES;
                    let sunlit = sunlit(x, samples[first], self.nearness[index]);
                    let behind = if samples.contains(&EMPTY) { spot.color(shadows) } else { [0; 3] };
                    let mut total = [0; 3];
                    for sample in samples {
                        let color = if sample == EMPTY { behind } else { lighting.shade(sample, sunlit) };
                        total = std::array::from_fn(|i| total[i] + color[i]);
                    }
                    std::array::from_fn(|i| total[i] / 4)
                }
            };
            let color = if glass == [0; 4] {
                color
            } else {
                blend(color, GLASS, glass.into_iter().map(u32::from).sum::<u32>() / 4)
            };
            *pixel = std::array::from_fn(|i| color[i] as u8);
        }
    }
}

/// The four samples of each pixel in row `y` of the picture.
fn by_pixel<T: Copy>(samples: &[T], y: usize) -> impl Iterator<Item = [T; 4]> {
    let [upper, lower] =
        [0, 1].map(|row| samples[(y * SAMPLES + row) * COLUMNS..][..COLUMNS].as_chunks::<SAMPLES>().0);
    upper.iter().zip(lower).map(|(&[a, b], &[c, d])| [a, b, c, d])
}

/// Visits the samples where a triangle is in front, and leaves their nearness as it is.
fn overlay(view: View, nearness: &[f32], corners: [Vec3; 3], mut visit: impl FnMut(usize)) {
    clip(view, corners, corners, |points, _| {
        let corner_nearness = Vec3::from(points.map(|point| point.z * GLASS_BIAS));
        raster::triangle(points, SIZE, |index, weights| {
            if weights.dot(corner_nearness) > nearness[index] {
                visit(index);
            }
        });
    });
}

/// Projects the part of a triangle beyond the near plane, as up to two triangles with their `values`.
#[inline(always)]
fn clip(view: View, corners: [Vec3; 3], values: [Vec3; 3], mut draw: impl FnMut([Vec3; 3], [Vec3; 3])) {
    let local = corners.map(|corner| view.to_local(corner));
    let (mut kept, mut count) = ([(Vec3::ZERO, Vec3::ZERO); 4], 0);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        let (a, b) = (local[from], local[to]);
        if a.z >= view.near {
            kept[count] = (view.project(a), values[from]);
            count += 1;
        }
        if (a.z >= view.near) != (b.z >= view.near) {
            let share = (view.near - a.z) / (b.z - a.z);
            kept[count] =
                (view.project(a + (b - a) * share), values[from] + (values[to] - values[from]) * share);
            count += 1;
        }
    }
    for last in 2..count {
        let fan = [kept[0], kept[last - 1], kept[last]];
        draw(fan.map(|corner| corner.0), fan.map(|corner| corner.1));
    }
}

//! A palette for the pictures of a GIF, and dithering that hides its steps.

use color_quant::NeuQuant;
use ripplet_scene::Color;

/// The index that no colour uses.
pub(crate) const TRANSPARENT: u8 = 255;

const TRAINING_SIZE: usize = 60_000;
/// Bayer's ordered pattern. It stays put from frame to frame, so still parts of the picture cost nothing.
const PATTERN: [[i8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
const BITS: usize = 7;

pub(crate) struct Palette {
    colors: Vec<Color>,
    /// Of the pictures.
    width: usize,
    /// The nearest colour to each cell of the colour cube, found when first needed.
    nearest: Vec<u8>,
    /// Each pixel of the last picture, if it is known, and its index.
    shown: Vec<(Option<Color>, u8)>,
}

impl Palette {
    /// Suits both a picture and the `swatches` of what may appear later.
    pub fn new(picture: &[Color], width: usize, swatches: &[Color]) -> Self {
        let training = (0..TRAINING_SIZE).flat_map(|i| {
            let source = if i % 3 == 0 || swatches.is_empty() { picture } else { swatches };
            // A large prime stride visits the source evenly.
            let [red, green, blue] = source[i * 7919 % source.len()];
            [red, green, blue, u8::MAX]
        });
        let colors = NeuQuant::new(1, TRANSPARENT.into(), &training.collect::<Vec<_>>()).color_map_rgb();
        Self {
            width,
            colors: colors.as_chunks().0.to_vec(),
            nearest: vec![TRANSPARENT; 1 << (3 * BITS)],
            shown: vec![(None, TRANSPARENT); picture.len()],
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        [self.colors.as_flattened(), &[0; 3]].concat()
    }

    /// The indices of the last picture.
    pub fn shown(&self) -> Vec<u8> {
        self.shown.iter().map(|&(_, index)| index).collect()
    }

    pub fn assume_shown(&mut self, indices: &[u8]) {
        self.shown.iter_mut().zip(indices).for_each(|(shown, &index)| *shown = (None, index));
    }

    /// The indices of a picture, with [`TRANSPARENT`] wherever it looks as the picture before it did.
    pub fn changes(&mut self, picture: &[Color]) -> Vec<u8> {
        let mut changes = vec![TRANSPARENT; picture.len()];
        for (i, (&color, change)) in picture.iter().zip(&mut changes).enumerate() {
            let (previous, shown) = self.shown[i];
            if Some(color) != previous {
                let nudge = PATTERN[i / self.width % 4][i % self.width % 4] / 3 - 2;
                let index = self.index_of(std::array::from_fn(|c| color[c].saturating_add_signed(nudge)));
                self.shown[i] = (Some(color), index);
                *change = if index == shown { TRANSPARENT } else { index };
            }
        }
        changes
    }

    #[inline]
    fn index_of(&mut self, color: Color) -> u8 {
        let cell = color.iter().fold(0, |cell, &channel| cell << BITS | usize::from(channel >> (8 - BITS)));
        if self.nearest[cell] == TRANSPARENT {
            // Of the cell, so that the answer does not depend on which of its colours came first.
            let color = color.map(|channel| channel >> (8 - BITS) << (8 - BITS));
            let distance =
                |other: &Color| (0..3).map(|i| u32::from(color[i].abs_diff(other[i])).pow(2)).sum::<u32>();
            self.nearest[cell] = (0..=u8::MAX)
                .zip(&self.colors)
                .min_by_key(|(_, other)| distance(other))
                .map_or(0, |(i, _)| i);
        }
        self.nearest[cell]
    }
}

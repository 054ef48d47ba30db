//! A symmetric, positive definite band matrix, solved in linear time. It is in double precision, because a rope's
//! stiffness can outweigh its mass a billion times.

ripplet_compute::shader!("band.wgsl", constants[WIDTH]);

/// The most unknowns in one row's gradient: three vertices, and the two spins between them.
pub(super) const WIDTH: usize = 11;

/// Row i holds the entries from column i on.
#[derive(Clone, Default)]
pub(super) struct Band(Vec<[f64; WIDTH]>);

/// The gradient of one row, which is zero outside `N` unknowns from `first` on.
#[derive(Clone, Copy)]
pub(super) struct Gradient<const N: usize> {
    pub first: usize,
    pub slopes: [f64; N],
}

impl<const N: usize> Gradient<N> {
    #[inline]
    pub fn dot(&self, values: &[f64]) -> f64 {
        self.slopes.iter().zip(&values[self.first..self.first + N]).map(|(slope, value)| slope * value).sum()
    }

    #[inline]
    pub fn add_to(&self, values: &mut [f64], scale: f64) {
        values[self.first..self.first + N]
            .iter_mut()
            .zip(self.slopes)
            .for_each(|(value, slope)| *value += slope * scale);
    }
}

impl Band {
    pub fn set_diagonal(&mut self, diagonal: &[f64]) {
        self.0.clear();
        self.0.extend(
            diagonal.iter().map(|&entry| std::array::from_fn(|column| if column == 0 { entry } else { 0.0 })),
        );
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    /// Adds `stiffness` times g·gᵀ.
    #[inline]
    pub fn add<const N: usize>(&mut self, gradient: &Gradient<N>, stiffness: f64) {
        for (at, row) in self.0[gradient.first..gradient.first + N].iter_mut().enumerate() {
            let scale = stiffness * gradient.slopes[at];
            row.iter_mut().zip(&gradient.slopes[at..]).for_each(|(entry, slope)| *entry += scale * slope);
        }
    }

    /// Turns the right-hand side into the solution, by Gaussian elimination, which spoils the matrix.
    pub fn solve(&mut self, values: &mut [f64]) {
        let count = self.0.len();
        for pivot in 0..count {
            let (row, value) = (self.0[pivot], values[pivot]);
            let inverse = if row[0] > 0.0 { 1.0 / row[0] } else { 0.0 };
            for offset in 1..WIDTH.min(count - pivot) {
                let factor = row[offset] * inverse;
                self.0[pivot + offset]
                    .iter_mut()
                    .zip(&row[offset..])
                    .for_each(|(entry, own)| *entry -= factor * own);
                values[pivot + offset] -= factor * value;
            }
            self.0[pivot][0] = inverse;
        }
        for pivot in (0..count).rev() {
            let row = &self.0[pivot];
            let known: f64 =
                row[1..].iter().zip(&values[pivot + 1..]).map(|(entry, value)| entry * value).sum();
            values[pivot] = (values[pivot] - known) * row[0];
        }
    }
}

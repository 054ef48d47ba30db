//! A series of points, measured or computed, in the order of x.

use anyhow::{Context, Result, ensure};
use std::ops::Range;
use std::path::Path;

#[derive(Clone, Default)]
pub struct Curve(pub Vec<(f32, f32)>);

impl Curve {
    /// One column of a CSV file with a header, against its first.
    pub fn read(folder: &Path, file: &str, column: usize) -> Result<Self> {
        let path = folder.join(file);
        let text =
            std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let point = |(line, number): (&str, u32)| {
            let cell = |column: usize| {
                let value = line.split(',').nth(column).and_then(|cell| cell.trim().parse::<f32>().ok());
                let place = || format!("{}:{number}: column {} is not a number", path.display(), column + 1);
                value.filter(|value| value.is_finite()).with_context(place)
            };
            Ok((cell(0)?, cell(column)?))
        };
        let rows = text.lines().zip(1..).skip(1).filter(|(line, _)| !line.trim().is_empty());
        let points: Vec<_> = rows.map(point).collect::<Result<_>>()?;
        ensure!(points.len() > 2, "{} has fewer than three rows", path.display());
        ensure!(
            points.is_sorted_by(|a, b| a.0 < b.0),
            "the first column of {} does not rise",
            path.display()
        );
        Ok(Self(points))
    }

    pub fn within(&self, range: Range<f32>) -> Self {
        Self(self.0.iter().copied().filter(|(x, _)| range.contains(x)).collect())
    }

    /// Linear between the points.
    pub fn at(&self, x: f32) -> f32 {
        let after = self.0.partition_point(|point| point.0 < x).clamp(1, self.0.len() - 1);
        let [(x0, y0), (x1, y1)] = [self.0[after - 1], self.0[after]];
        y0 + (y1 - y0) * (x - x0) / (x1 - x0)
    }

    /// `combine` gets this curve's value and that of `other`, at each point of this one.
    pub fn against(&self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self(self.0.iter().map(|&(x, y)| (x, combine(y, other.at(x)))).collect())
    }

    pub fn mean(&self) -> f32 {
        self.0.iter().map(|point| point.1).sum::<f32>() / self.0.len() as f32
    }

    pub fn rms_difference(&self, other: &Self) -> f32 {
        self.against(other, |own, other| (own - other).powi(2)).mean().sqrt()
    }

    /// The first x at which it is above `level`, or NaN.
    pub fn arrival(&self, level: f32) -> f32 {
        self.0.iter().find(|point| point.1 > level).map_or(f32::NAN, |point| point.0)
    }
}

//! What the probes have read.

use std::collections::BTreeMap;

/// A column that grows longer loses every second point.
const LONGEST: usize = 200_000;

/// Times and values, by the name of the column.
#[derive(Default)]
pub(crate) struct Records(pub BTreeMap<String, Vec<[f64; 2]>>);

impl Records {
    /// Replaces whatever was read at this time or later.
    pub(super) fn add<'a>(&mut self, time: f64, row: impl Iterator<Item = (&'a str, f64)>) {
        let mut old = std::mem::take(&mut self.0);
        for (column, value) in row {
            let (column, mut points) =
                old.remove_entry(column).unwrap_or_else(|| (column.into(), Vec::new()));
            points.truncate(points.partition_point(|point| point[0] < time));
            if points.len() >= LONGEST {
                points = points.into_iter().step_by(2).collect();
            }
            points.extend(value.is_finite().then_some([time, value]));
            self.0.insert(column, points);
        }
    }
}

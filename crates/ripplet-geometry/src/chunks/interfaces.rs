//! Finds where the leaves meet: the overlaps of their faces on the two sides of each cut.

use super::solid::Solid;
use super::{Cut, basis};
use crate::Vec3;
use crate::double::Double;
use crate::polygon::{Point, turn};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Two chunks whose common area is under this share of the smaller one's faces on their cut only graze.
const GRAZING: f64 = 1e-6;

/// The face that two leaves share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interface {
    /// Their places in [`Chunks::all`](super::Chunks::all).
    pub chunks: [u32; 2],
    /// In m².
    pub area: f32,
    /// The centre of that.
    pub center: Vec3,
    /// That of the largest chunks that it parts: 1 for the first cut.
    pub level: u32,
}

/// A face as it lies in its cut, anticlockwise.
struct Patch {
    chunk: u32,
    outline: Vec<Point>,
    bounds: [Point; 2],
}

pub(super) fn find<'a>(leaves: impl Iterator<Item = (u32, &'a Solid)>, cuts: &[Cut]) -> Vec<Interface> {
    let mut sides: BTreeMap<u32, [Vec<Patch>; 2]> = BTreeMap::new();
    for (chunk, solid) in leaves {
        for (face, side) in solid.faces.iter().filter_map(|face| Some((face, face.side?))) {
            let axes = basis(cuts[side.cut as usize].normal);
            let mut outline: Vec<Point> = face
                .corners
                .iter()
                .map(|&corner| axes.map(|axis| axis.dot(solid.points[corner as usize])))
                .collect();
            if !side.is_low {
                outline.reverse();
            }
            let bounds = [f64::min, f64::max].map(|pick| {
                outline.iter().fold(outline[0], |end, at| [pick(end[0], at[0]), pick(end[1], at[1])])
            });
            sides.entry(side.cut).or_default()[usize::from(side.is_low)].push(Patch {
                chunk,
                outline,
                bounds,
            });
        }
    }
    let mut found = Vec::new();
    for (cut, [high, low]) in sides {
        let Cut { normal, offset, level } = cuts[cut as usize];
        let ([across, along], mut sums) = (basis(normal), BTreeMap::<_, (f64, Double)>::new());
        for (a, b) in low.iter().flat_map(|a| high.iter().map(move |b| (a, b))) {
            let (common, least) = (a.overlap(b), GRAZING * a.area().min(b.area()));
            for side in common.windows(2).skip(1) {
                let area = 0.5 * turn(common[0], side[0], side[1]);
                let [u, v] = [0, 1].map(|axis| (common[0][axis] + side[0][axis] + side[1][axis]) / 3.0);
                if area > least && least > 0.0 {
                    let sum = sums.entry([a.chunk, b.chunk]).or_default();
                    *sum = (sum.0 + area, sum.1 + (across * u + along * v + normal * offset) * area);
                }
            }
        }
        found.extend(sums.into_iter().filter(|(_, sum)| sum.0 as f32 > 0.0).map(
            |(chunks, (area, moment))| Interface {
                chunks,
                area: area as f32,
                center: (moment * (1.0 / area)).rounded(),
                level,
            },
        ));
    }
    found
}

impl Patch {
    fn area(&self) -> f64 {
        self.outline.windows(2).map(|side| 0.5 * turn(self.outline[0], side[0], side[1])).sum()
    }

    /// The part of it that is in the other (Sutherland and Hodgman).
    fn overlap(&self, other: &Self) -> Vec<Point> {
        let ([low, high], [other_low, other_high]) = (self.bounds, other.bounds);
        if (0..2).any(|axis| low[axis] >= other_high[axis] || other_low[axis] >= high[axis]) {
            return Vec::new();
        }
        let size = (other_high[0] - other_low[0]).max(other_high[1] - other_low[1]);
        let mut common = self.outline.clone();
        for (&a, &b) in other.outline.iter().zip(other.outline.iter().cycle().skip(1)) {
            // A side of no length has no direction.
            if (a[0] - b[0]).abs().max((a[1] - b[1]).abs()) < 1e-9 * size {
                continue;
            }
            let old = std::mem::take(&mut common);
            for (&from, &to) in old.iter().zip(old.iter().cycle().skip(1)) {
                let (near, far) = (turn(a, b, from), turn(a, b, to));
                common.extend((near >= 0.0).then_some(from));
                if (near >= 0.0) != (far >= 0.0) {
                    common.push(
                        [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * (near / (near - far))),
                    );
                }
            }
        }
        common
    }
}

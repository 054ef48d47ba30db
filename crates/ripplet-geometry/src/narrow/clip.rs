//! Sutherland–Hodgman clipping that keeps track of the features which make each corner.

use super::manifold::pair_id;
use crate::Vec3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub point: Vec3,
    pub id: u32,
    /// Names the side that leads to the next corner.
    side: u32,
}

/// A convex polygon, a segment or a point.
#[derive(Clone, Debug, Default)]
pub(super) struct Polygon {
    pub corners: Vec<Corner>,
    spare: Vec<Corner>,
}

impl Polygon {
    /// Starts again from these points and the indices of their vertices.
    #[inline]
    pub fn set(&mut self, corners: impl IntoIterator<Item = (Vec3, u32)>) {
        self.corners.clear();
        self.corners.extend(corners.into_iter().map(|(point, id)| Corner { point, id, side: id }));
    }

    /// Cuts off what has a positive `height`. A cut of no more than `slack` is not made, so sides
    /// that are flush with the plane keep their corners from step to step.
    #[inline]
    pub fn clip(&mut self, plane: u32, slack: f32, height: impl Fn(Vec3) -> f32) {
        if self.corners.iter().all(|corner| height(corner.point) <= slack) {
            return;
        }
        std::mem::swap(&mut self.corners, &mut self.spare);
        self.corners.clear();
        let mut from = self.spare[self.spare.len() - 1];
        let mut from_height = height(from.point);
        for (index, &to) in self.spare.iter().enumerate() {
            let to_height = height(to.point);
            // A segment has one side, not two.
            let is_side = index > 0 || self.spare.len() > 2;
            if is_side && (from_height > 0.0) != (to_height > 0.0) {
                let point = from.point + (to.point - from.point) * (from_height / (from_height - to_height));
                let side = if to_height > 0.0 { !plane } else { from.side };
                self.corners.push(Corner { point, id: pair_id(from.side, plane), side });
            }
            if to_height <= 0.0 {
                self.corners.push(to);
            }
            (from, from_height) = (to, to_height);
        }
    }
}

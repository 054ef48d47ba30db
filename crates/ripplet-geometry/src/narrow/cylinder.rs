//! True cylinders. The axis of contact comes from the exact shape; for clipping, the cylinder then
//! stands in as the end or the line of its side that looks along that axis.

use crate::Vec3;
use crate::closest::sign;
use crate::polytope::{Face, Polytope};
use crate::primitive::direction_or;
use std::f32::consts::FRAC_1_SQRT_2;

/// The cosines of the corners of an end, 30° apart.
const COSINES: [f32; 12] = {
    const ROOT: f32 = 0.866_025_4;
    [1.0, ROOT, 0.5, 0.0, -0.5, -ROOT, -1.0, -ROOT, -0.5, 0.0, 0.5, ROOT]
};

impl Polytope {
    /// Itself or, for a cylinder, the part that looks along `direction`, made in `feature`. Every
    /// vertex of that is on the true surface, and one is the outermost point.
    #[inline]
    pub(super) fn seen_along<'a>(
        &'a self,
        direction: Vec3,
        tolerance: f32,
        feature: &'a mut Self,
    ) -> &'a Self {
        if !self.is_cylinder() {
            return self;
        }
        feature.set_feature(self, direction, tolerance);
        feature
    }

    fn set_feature(&mut self, cylinder: &Self, direction: Vec3, tolerance: f32) {
        let (ends, rim) = (cylinder.as_cylinder().ends, cylinder.rim);
        let (along, outward) =
            (cylinder.axis.dot(direction), cylinder.axis.cross(direction).cross(cylinder.axis));
        self.clear();
        if along.abs() < FRAC_1_SQRT_2 {
            return self.vertices.extend(ends.map(|end| end + outward.normalize_or_zero() * rim));
        }
        let (normal, center) = (cylinder.axis * sign(along), ends[usize::from(along >= 0.0)]);
        // On a level end the outermost point is noise, and corners that followed it would spin.
        let is_level = outward.length() * rim < 0.2 * tolerance;
        let first = direction_or(if is_level { Vec3::ZERO } else { outward }, normal.perpendicular()) * rim;
        let (second, count) = (normal.cross(first), COSINES.len());
        let corner = |index: usize| center + first * COSINES[index] + second * COSINES[(index + 9) % count];
        self.vertices.extend((0..count).map(corner));
        self.loops.extend(0..count as u32);
        self.faces.push(Face { normal, offset: normal.dot(center), corners: 0..count });
    }
}

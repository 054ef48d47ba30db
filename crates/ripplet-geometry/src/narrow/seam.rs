//! Seams between separate solids that are laid flush.
//!
//! On its own, the next tile of a floor pushes back with its side or its edge, though neither is part
//! of the floor's surface. Such a ghost is known by the contact that really holds the rider: the ghost's
//! solid does not rise above that contact's plane, and another solid goes on where it ends.

use super::{TOLERANCE, thickness};
use crate::{Placed, Shape, Vec3};
use ripplet_compute::Real;

ripplet_compute::shader!("seam.wgsl", constants [TOLERANCE, PROBE, PARALLEL, SLIGHT]);

/// How far from a contact the surface is sampled, in tolerances. A narrower gap counts as a seam.
const PROBE: f32 = 20.0;
/// Normals at a smaller sine than this are the same.
const PARALLEL: f32 = 3e-4;
/// At a smaller sine than this the probe cannot tell which of two normals is the ghost.
const SLIGHT: f32 = 2.0 / PROBE;

/// A manifold between a rider and one of several solids that do not move against each other.
///
/// It is internal to Ripplet, and may change in any release.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Bearing<'a> {
    pub(super) solid: Placed<'a>,
    normal: Vec3,
    /// On the solid's surface.
    points: [Vec3; 4],
    count: usize,
    pub(super) separation: f32,
}

impl<'a> Bearing<'a> {
    /// `normal` points out of the solid. Each point is midway between the surfaces, with its separation.
    pub fn new(solid: Placed<'a>, normal: Vec3, points: impl Iterator<Item = (Vec3, f32)>) -> Self {
        let mut bearing = Self { solid, normal, points: [Vec3::ZERO; 4], count: 0, separation: f32::MAX };
        for (middle, separation) in points.take(4) {
            bearing.points[bearing.count] = middle - normal * (0.5 * separation);
            (bearing.count, bearing.separation) = (bearing.count + 1, bearing.separation.at_most(separation));
        }
        bearing
    }

    pub(super) fn points(&self) -> impl Iterator<Item = Vec3> {
        self.points[..self.count].iter().copied()
    }

    /// Whether the two bear in one plane.
    pub(super) fn is_level_with(&self, other: &Self, rider: &Shape) -> bool {
        (self.normal - other.normal).length() <= PARALLEL
            && self.normal.dot(other.points[0] - self.points[0]).abs() <= TOLERANCE * thickness(rider)
    }

    /// Whether this pushes on `rider` only because of a seam. The rider's other bearings each come with
    /// whether they have been found to be ghosts.
    pub(super) fn is_ghost(&self, rider: &Shape, others: impl Iterator<Item = (Self, bool)> + Clone) -> bool {
        let holders = others.clone().filter(|(_, is_ghost)| !is_ghost).map(|(holder, _)| holder);
        self.is_ghost_of(rider, holders, |point, reach| {
            others.clone().any(|(other, _)| other.solid.closest_point(point, reach).is_some())
        })
    }

    /// The same, given the bearings that may hold the rider, and whether the solid of any other bearing is
    /// within a reach of a point.
    pub(super) fn is_ghost_of(
        &self,
        rider: &Shape,
        mut holders: impl Iterator<Item = Self>,
        is_covered: impl Fn(Vec3, f32) -> bool,
    ) -> bool {
        let size = thickness(rider);
        let (tolerance, probe) = (TOLERANCE * size, PROBE * TOLERANCE * size);
        holders.any(|holder| {
            let up = holder.normal;
            let lean = up.cross(self.normal).cross(up);
            let (sine, height) = (lean.length(), |point: Vec3| up.dot(point - holder.points[0]));
            // Of two nearly equal bearings the further is the ghost, if the nearer can take its load.
            let stands_in = |point: Vec3| {
                holder.points().any(|other| up.cross(other - point).length() <= sine * size + tolerance)
            };
            let is_slight = sine < SLIGHT;
            if sine <= PARALLEL
                || is_slight && (up.dot(self.normal) < 0.0 || self.separation < holder.separation)
            {
                return false;
            }
            self.points().all(|point| {
                let level = point - up * height(point);
                height(point) <= tolerance
                    && (!is_slight || stands_in(point))
                    && self.solid.closest_point(level + up * probe, probe - tolerance).is_none()
                    && is_covered(level + lean * (probe / sine), tolerance)
            })
        })
    }
}

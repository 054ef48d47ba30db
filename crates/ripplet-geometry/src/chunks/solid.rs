//! A closed surface of convex faces, and cutting it with a plane.
//!
//! A cut decides each point's side once, and makes one new point for each edge that it crosses. So the surface stays closed
//! whatever rounding does.

use super::{Cut, cap};
use crate::double::Double;
use crate::{Shape, ShapeKind};
use smallvec::SmallVec;
use std::collections::BTreeMap;

pub(super) type Corners = SmallVec<[u32; 8]>;

/// One of the two sides of a cut.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Side {
    pub cut: u32,
    /// Whether the solid is behind the cut's normal.
    pub is_low: bool,
}

#[derive(Clone)]
pub(super) struct Face {
    pub corners: Corners,
    /// `None` on the surface of the whole.
    pub side: Option<Side>,
}

#[derive(Clone, Default)]
pub(super) struct Solid {
    pub points: Vec<Double>,
    pub faces: Vec<Face>,
    pub level: u32,
}

impl Solid {
    pub fn of(shape: &Shape) -> Option<Self> {
        let box_hull = match shape.kind() {
            ShapeKind::Cuboid { .. } => Shape::convex_hull(shape.surface()?.vertices()).ok(),
            _ => None,
        };
        let outer = |corners: &[u32]| Face { corners: corners.into(), side: None };
        let (vertices, faces) = match box_hull.as_ref().unwrap_or(shape).kind() {
            ShapeKind::Hull(hull) => {
                (hull.vertices(), hull.faces().map(|(_, corners)| outer(corners)).collect())
            }
            _ => {
                let mesh = shape.surface()?;
                (mesh.vertices(), mesh.triangles().iter().map(|corners| outer(corners)).collect())
            }
        };
        let mut solid =
            Self { points: vertices.iter().map(|&vertex| vertex.into()).collect(), faces, level: 0 };
        // The triangles of a curved shape lie inside it, and would hold too little.
        if matches!(
            shape.kind(),
            ShapeKind::Sphere { .. } | ShapeKind::Capsule { .. } | ShapeKind::Cylinder { .. }
        ) {
            let scale = libm::cbrt(f64::from(shape.mass_properties()?.mass) / solid.volume_and_center().0);
            solid.points.iter_mut().for_each(|point| *point = *point * scale);
        }
        Some(solid)
    }

    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        self.faces.iter().flat_map(|face| crate::polygon::fan(&face.corners))
    }

    pub fn volume_and_center(&self) -> (f64, Double) {
        let origin = self.points.first().copied().unwrap_or_default();
        let (mut volume, mut moment) = (0.0, Double::default());
        for corners in self.triangles() {
            let [a, b, c] = corners.map(|corner| self.points[corner as usize] - origin);
            let own = a.dot(b.cross(c)) / 6.0;
            (volume, moment) = (volume + own, moment + (a + b + c) * (0.25 * own));
        }
        (volume, if volume == 0.0 { origin } else { origin + moment * (1.0 / volume) })
    }

    /// How far its furthest point is.
    pub fn reach_from(&self, site: Double) -> f64 {
        self.points.iter().map(|&point| (point - site).dot(point - site)).fold(0.0, f64::max).sqrt()
    }

    /// The part on one side of a cut, or `None` if that is all of it.
    pub fn clipped(&self, cut: Cut, side: Side) -> Option<Self> {
        let sign = if side.is_low { 1.0 } else { -1.0 };
        let heights: Vec<f64> =
            self.points.iter().map(|&point| sign * (cut.normal.dot(point) - cut.offset)).collect();
        let is_kept = |corner: u32| heights[corner as usize] <= 0.0;
        if heights.iter().all(|&height| height <= 0.0) {
            return None;
        }
        let (mut points, mut crossings) = (self.points.clone(), BTreeMap::new());
        let mut crossing = |inside: u32, outside: u32| {
            *crossings.entry([inside, outside]).or_insert_with(|| {
                let [(from, low), (to, high)] =
                    [inside, outside].map(|end| (self.points[end as usize], heights[end as usize]));
                points.push(from + (to - from) * (low / (low - high)));
                points.len() as u32 - 1
            })
        };
        let (mut faces, mut rim) = (Vec::new(), Vec::new());
        for face in &self.faces {
            let Some(first) = face.corners.iter().position(|&corner| is_kept(corner)) else { continue };
            let (mut corners, count) = (Corners::new(), face.corners.len());
            for place in first..first + count {
                let [from, to] = [place, place + 1].map(|place| face.corners[place % count]);
                if is_kept(from) {
                    corners.push(from);
                    corners.extend((!is_kept(to)).then(|| crossing(from, to)));
                } else if is_kept(to) {
                    // The cap runs along this new side the other way.
                    rim.push([crossing(to, from), corners[corners.len() - 1]]);
                    corners.push(crossing(to, from));
                }
            }
            faces.push(Face { corners, side: face.side });
        }
        let caps = cap::fill(&points, rim, cut.normal * sign);
        faces.extend(caps.into_iter().map(|corners| Face { corners, side: Some(side) }));
        Some(Self::compact(&points, faces))
    }

    /// Without the points that no face uses.
    fn compact(all: &[Double], mut faces: Vec<Face>) -> Self {
        let (mut places, mut points) = (vec![None; all.len()], Vec::new());
        for corner in faces.iter_mut().flat_map(|face| &mut face.corners) {
            *corner = *places[*corner as usize].get_or_insert_with(|| {
                points.push(all[*corner as usize]);
                points.len() as u32 - 1
            });
        }
        Self { points, faces, level: 0 }
    }

    /// Its connected parts. The wall of a cavity goes with the largest.
    pub fn pieces(&self) -> Vec<Self> {
        let mut sets = crate::DisjointSets::new(self.points.len());
        for face in &self.faces {
            face.corners.iter().for_each(|&corner| sets.join(face.corners[0], corner));
        }
        let mut shells: BTreeMap<u32, Vec<Face>> = BTreeMap::new();
        self.faces
            .iter()
            .for_each(|face| shells.entry(sets.root(face.corners[0])).or_default().push(face.clone()));
        let volume = |faces: &[Face]| Self::compact(&self.points, faces.to_vec()).volume_and_center().0;
        let (mut solids, cavities): (Vec<_>, Vec<_>) =
            shells.into_values().map(|faces| (volume(&faces), faces)).partition(|shell| shell.0 > 0.0);
        if let Some((_, largest)) = solids.iter_mut().max_by(|a, b| a.0.total_cmp(&b.0)) {
            largest.extend(cavities.into_iter().flat_map(|(_, faces)| faces));
        }
        solids.into_iter().map(|(_, faces)| Self::compact(&self.points, faces)).collect()
    }
}

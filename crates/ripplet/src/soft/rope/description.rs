//! How a user describes a rope, and the checks on that description.

use super::Rod;
use crate::error::Check;
use crate::soft::model::Model;
use crate::soft::settings::{Pins, Settings, common_settings};
use crate::soft::{Deformable, Kind, Structure};
use crate::{Error, Vec3};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const CHECK: Check = Check("rope");
const MOST_SEGMENTS: u32 = 100_000;

/// Describes a rope or a rod for [`World::add_rope`](crate::World::add_rope).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Rope {
    points: Arc<[Vec3]>,
    pub(super) segments: Option<u32>,
    length: Option<f32>,
    radius: Option<f32>,
    pub(super) linear_density: f32,
    pub(super) stretch_stiffness: f32,
    pub(super) bend_stiffness: f32,
    twist_stiffness: Option<f32>,
    pub(super) keeps_shape: bool,
    settings: Settings,
}

impl Rope {
    /// A straight rope of so many equal segments.
    pub fn between(start: impl Into<Vec3>, end: impl Into<Vec3>, segments: u32) -> Self {
        Self::through(&[start.into(), end.into()]).segments(segments)
    }

    /// A rope with a vertex at each of these points.
    pub fn through(points: &[Vec3]) -> Self {
        Self {
            points: points.into(),
            segments: None,
            length: None,
            radius: None,
            linear_density: 0.05,
            stretch_stiffness: 1e5,
            bend_stiffness: 1e-4,
            twist_stiffness: None,
            keeps_shape: false,
            settings: Settings::default(),
        }
    }

    common_settings!();

    /// Spreads this many segments evenly along the path through its points.
    pub fn segments(self, segments: u32) -> Self {
        Self { segments: Some(segments), ..self }
    }

    /// Its length at rest in metres, by default that of its path. A shorter one starts taut. A longer one starts
    /// in a curve that sags from the path, towards its own −y.
    pub fn length(self, length: f32) -> Self {
        Self { length: Some(length), ..self }
    }

    /// In metres, at most four segments. By default it is 0.005, or a segment if that is less.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// Mass per length in kg/m, 0.05 by default.
    pub fn linear_density(self, linear_density: f32) -> Self {
        Self { linear_density, ..self }
    }

    /// Tension per strain, E·A, in N. 1e5 by default.
    pub fn stretch_stiffness(self, stretch_stiffness: f32) -> Self {
        Self { stretch_stiffness, ..self }
    }

    /// Bending moment per curvature, E·I, in N m². 1e-4, that of a limp cord, by default.
    pub fn bend_stiffness(self, bend_stiffness: f32) -> Self {
        Self { bend_stiffness, ..self }
    }

    /// Torque per twist per length, G·J, in N m². By default 0.77 of the bend stiffness, as for round steel.
    pub fn twist_stiffness(self, stiffness: f32) -> Self {
        Self { twist_stiffness: Some(stiffness), ..self }
    }

    /// Whether it is at rest in the curve that it starts in, like a spring or a hair. By default it is at rest
    /// when straight.
    pub fn keep_shape(self, keeps_shape: bool) -> Self {
        Self { keeps_shape, ..self }
    }

    pub(super) fn twisting(&self) -> f32 {
        self.twist_stiffness.unwrap_or(0.77 * self.bend_stiffness)
    }

    pub(in crate::soft) fn has_layout_of(&self, other: &Self) -> bool {
        (&self.points, self.segments, self.settings.pose)
            == (&other.points, other.segments, other.settings.pose)
    }

    fn path(&self) -> Result<Vec<Vec3>, Error> {
        CHECK.points("points", &self.points, 1e7)?;
        if !(2..=MOST_SEGMENTS as usize + 1).contains(&self.points.len()) {
            return CHECK.refuse(
                "points",
                format!("must number from 2 to {}, but are {}", MOST_SEGMENTS + 1, self.points.len()),
            );
        }
        let mut path = match self.segments {
            None => self.points.to_vec(),
            Some(segments @ 1..=MOST_SEGMENTS) => resampled(&self.points, segments as usize),
            Some(other) => {
                return CHECK
                    .refuse("segments", format!("must be from 1 to {MOST_SEGMENTS}, but is {other}"));
            }
        };
        if let Some(length) = self.length.filter(|&length| length > length_of(&path) && path.len() > 2) {
            path = sagging(&path, CHECK.within("length", length, 1e-5..=1e6)?);
        }
        match path.windows(2).position(|ends| (ends[1] - ends[0]).length() < 1e-6) {
            Some(at) => CHECK.refuse(
                "points",
                format!("must be apart, but vertices {at} and {} are in one place", at + 1),
            ),
            None => Ok(path),
        }
    }

    pub(in crate::soft) fn build(self) -> Result<Deformable, Error> {
        CHECK.within("linear_density", self.linear_density, 1e-9..=1e6)?;
        CHECK.within("stretch_stiffness", self.stretch_stiffness, 1e-6..=1e12)?;
        CHECK.within("bend_stiffness", self.bend_stiffness, 0.0..=1e9)?;
        CHECK.within("twist_stiffness", self.twisting(), 0.0..=1e9)?;
        let (pose, path) = (self.settings.check(CHECK)?, self.path()?);
        let given = length_of(&path);
        let scale =
            self.length.map_or(Ok(given), |length| CHECK.within("length", length, 0.1 * given..=1e6))?
                / given;
        let lengths: Arc<[f32]> = path.windows(2).map(|ends| (ends[1] - ends[0]).length() * scale).collect();
        let (mut rest, mut masses) = (vec![Vec3::ZERO], vec![0.0; path.len()]);
        for (at, &length) in lengths.iter().enumerate() {
            rest.push(rest[at] + Vec3::Z * length);
            masses[at..=at + 1].iter_mut().for_each(|mass| *mass += 0.5 * self.linear_density * length);
        }
        let positions: Vec<Vec3> = path.iter().map(|&point| pose.to_world(point)).collect();
        let pinned = match &self.settings.pins {
            Pins::Ends => Pins::Vertices(vec![0, lengths.len() as u32]).choose(CHECK, &positions)?,
            pins => pins.choose(CHECK, &positions)?,
        };
        let mut structure =
            Structure::new(Kind::Rope, self.settings.clone(), rest, Vec::new(), masses, &pinned);
        structure.radius = match self.radius {
            Some(radius) => CHECK.within("radius", radius, 1e-6..=4.0 * structure.cell)?,
            None => structure.cell.at_most(0.005),
        };
        let rod = Rod::new(self, &positions, lengths);
        Ok(Deformable::new(structure, Model::Rope(Box::new(rod)), positions))
    }
}

fn length_of(path: &[Vec3]) -> f32 {
    path.windows(2).map(|ends| f64::from((ends[1] - ends[0]).length())).sum::<f64>() as f32
}

/// Points at equal distances along a path, with the same ends.
fn resampled(path: &[Vec3], segments: usize) -> Vec<Vec3> {
    let (spacing, mut points, mut passed) =
        (f64::from(length_of(path)) / segments as f64, vec![path[0]], 0.0);
    for ends in path.windows(2) {
        let length = f64::from((ends[1] - ends[0]).length());
        while points.len() < segments && points.len() as f64 * spacing < passed + length {
            points.push(
                ends[0] + (ends[1] - ends[0]) * ((points.len() as f64 * spacing - passed) / length) as f32,
            );
        }
        passed += length;
    }
    points.resize(segments + 1, path[path.len() - 1]);
    points
}

/// The path plus a parabola, whose depth is found by halving so that the whole has this length.
fn sagging(path: &[Vec3], length: f32) -> Vec<Vec3> {
    let segments = path.len() - 1;
    let is_upright = (path[segments] - path[0]).normalize_or_zero().y.abs() > 0.99;
    let (down, fine) = (if is_upright { Vec3::X } else { -Vec3::Y }, resampled(path, 8 * segments));
    let curve = |depth: f32| {
        let shares = (0..fine.len()).map(|at| at as f32 / (fine.len() - 1) as f32);
        let points: Vec<Vec3> =
            fine.iter().zip(shares).map(|(&point, x)| point + down * (4.0 * depth * x * (1.0 - x))).collect();
        resampled(&points, segments)
    };
    let (mut low, mut high) = (0.0, length);
    for _ in 0..24 {
        let middle = 0.5 * (low + high);
        (low, high) = if length_of(&curve(middle)) < length { (middle, high) } else { (low, middle) };
    }
    curve(low)
}

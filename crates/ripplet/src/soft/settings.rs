//! What the descriptions of cloth, ropes and soft bodies have in common.

use crate::error::{Check, FASTEST};
use crate::fluid::Wetting;
use crate::rigid::DEFAULT_GROUPS;
use crate::{Aabb, Error, Pose, Vec3};
use serde::{Deserialize, Serialize};

/// The most vertices that one deformable may have.
pub const MAX_VERTICES: usize = 4_000_000;

/// Which vertices are held in place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Pins {
    /// The whole border of a cloth.
    Edges,
    /// The four corners of a grid.
    Corners,
    /// Both ends of a rope.
    Ends,
    /// These vertices. A grid numbers them along x first: `row * (cells_x + 1) + column`. A cloth's mesh keeps
    /// the numbers that it was given with.
    Vertices(Vec<u32>),
    /// Those that start in this box of the world.
    Within(Aabb),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(super) pose: Pose,
    pub(super) velocity: Vec3,
    pub(super) angular_velocity: Vec3,
    pub(super) pins: Pins,
    pub groups: u32,
    pub wetting: Wetting,
    pub(super) friction: f32,
    pub(super) drag: f32,
    pub(super) damping: f32,
    pub(super) self_collision: bool,
    pub(super) effort: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            pose: Pose::IDENTITY,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            pins: Pins::Vertices(Vec::new()),
            groups: DEFAULT_GROUPS,
            wetting: Wetting::default(),
            friction: 0.5,
            drag: 0.0,
            damping: 0.0,
            self_collision: true,
            effort: 1.0,
        }
    }
}

impl Settings {
    /// Returns the pose, with its rotation normalised.
    pub(super) fn check(&self, check: Check) -> Result<Pose, Error> {
        check.within("friction", self.friction, 0.0..=1e3)?;
        check.within("drag", self.drag, 0.0..=1e6)?;
        check.within("damping", self.damping, 0.0..=1e6)?;
        check.within("effort", self.effort, 0.1..=100.0)?;
        self.wetting.check(check)?;
        check.vector("velocity", self.velocity, FASTEST)?;
        check.vector("angular_velocity", self.angular_velocity, FASTEST)?;
        check.pose(self.pose.position, self.pose.rotation)
    }
}

impl Pins {
    /// Which vertices are pinned, for the choices that every deformable has.
    pub(super) fn choose(&self, check: Check, positions: &[Vec3]) -> Result<Vec<bool>, Error> {
        let mut pinned = vec![false; positions.len()];
        match self {
            Self::Vertices(pins) => {
                for &pin in pins {
                    pinned[check.vertex("pin", pin, positions.len())?] = true;
                }
            }
            Self::Within(region) => {
                let is_inside = |&point: &Vec3| region.contains(&Aabb { min: point, max: point });
                pinned = positions.iter().map(is_inside).collect();
                if !pinned.contains(&true) {
                    let Aabb { min, max } = Aabb::from_points(positions.iter().copied());
                    let (min, max) = (min.to_array(), max.to_array());
                    return check.refuse("pin", format!("holds no vertex: they span {min:?} to {max:?}"));
                }
            }
            _ => return check.refuse("pin", format!("is {self:?}, which this {} does not have", check.0)),
        }
        Ok(pinned)
    }
}

impl Check {
    pub(super) fn vertex(self, field: &'static str, vertex: u32, count: usize) -> Result<usize, Error> {
        match (vertex as usize) < count {
            true => Ok(vertex as usize),
            false => self.refuse(field, format!("names vertex {vertex}, but there are only {count}")),
        }
    }

    pub(super) fn points(self, field: &'static str, points: &[Vec3], limit: f32) -> Result<(), Error> {
        if points.len() > MAX_VERTICES {
            return self.refuse(field, format!("must have at most {MAX_VERTICES} vertices"));
        }
        self.vectors(field, points, limit)
    }

    pub(super) fn mesh(
        self,
        field: &'static str,
        points: &[Vec3],
        triangles: &[[u32; 3]],
    ) -> Result<(), Error> {
        self.points(field, points, 1e6)?;
        let count = points.len();
        match triangles.iter().position(|corners| corners.iter().any(|&vertex| vertex as usize >= count)) {
            None if triangles.is_empty() => self.refuse(field, "has no triangles"),
            None => Ok(()),
            Some(bad) => self
                .refuse(field, format!("has triangle {bad} as {:?}, but {count} vertices", triangles[bad])),
        }
    }
}

/// The methods of a description that has a field `settings`.
macro_rules! common_settings {
    () => {
        /// Where its origin is, in metres.
        pub fn position(mut self, position: impl Into<$crate::Vec3>) -> Self {
            self.settings.pose.position = position.into();
            self
        }

        /// How it is turned about its origin.
        pub fn rotation(mut self, rotation: impl Into<$crate::Quat>) -> Self {
            self.settings.pose.rotation = rotation.into();
            self
        }

        /// The velocity of its free vertices, in m/s.
        pub fn velocity(mut self, velocity: impl Into<$crate::Vec3>) -> Self {
            self.settings.velocity = velocity.into();
            self
        }

        /// How fast it turns about its centre of mass, in rad/s.
        pub fn angular_velocity(mut self, velocity: impl Into<$crate::Vec3>) -> Self {
            self.settings.angular_velocity = velocity.into();
            self
        }

        /// Holds vertices where they start, or where [`World::animate`](crate::World::animate) puts them.
        pub fn pin(mut self, pins: $crate::Pins) -> Self {
            self.settings.pins = pins;
            self
        }

        /// The groups that queries and triggers know it by, one for each bit; the lowest bit by default.
        pub fn groups(mut self, groups: u32) -> Self {
            self.settings.groups = groups;
            self
        }

        /// The coefficient of friction, 0.5 by default. A pair takes the geometric mean.
        pub fn friction(mut self, friction: f32) -> Self {
            self.settings.friction = friction;
            self
        }

        /// The rate at which every vertex loses its velocity, in 1/s. None by default.
        pub fn drag(mut self, drag: f32) -> Self {
            self.settings.drag = drag;
            self
        }

        /// The rate at which it loses all but its rigid motion, in 1/s. None by default.
        pub fn damping(mut self, damping: f32) -> Self {
            self.settings.damping = damping;
            self
        }

        /// Whether it collides with itself, as it does by default.
        pub fn self_collision(mut self, collides: bool) -> Self {
            self.settings.self_collision = collides;
            self
        }

        /// Multiplies the iterations that the engine picks for it, from 0.1 to 100.
        pub fn effort(mut self, effort: f32) -> Self {
            self.settings.effort = effort;
            self
        }
    };
}
pub(super) use common_settings;

/// The further methods of a description whose surface is a wall to liquids.
macro_rules! wall_settings {
    () => {
        /// Whether viscous liquids slide freely along it. By default they stick.
        pub fn slip(mut self, slips: bool) -> Self {
            self.settings.wetting.slips = slips;
            self
        }

        /// The angle at which a liquid with surface tension meets it, in degrees: 90 by default, and less if it is wetted.
        pub fn contact_angle(mut self, degrees: f32) -> Self {
            self.settings.wetting.contact_angle = degrees;
            self
        }
    };
}
pub(super) use wall_settings;

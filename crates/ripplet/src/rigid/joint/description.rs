//! How a user describes a joint, and the checks on that description.

use super::drive::{Drive, Motor, UNLIMITED};
use crate::error::{Check, FASTEST};
use crate::{BodyId, Error, Pose, Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::f32::consts::PI;

pub(super) const CHECK: Check = Check("joint");

/// The rows of a joint are its six axes, then the distance between its anchors, then its cone.
pub(super) const DISTANCE: usize = 6;
pub(super) const CONE: usize = 7;
pub(super) const ROWS: usize = 8;
/// Sets of rows, one for each bit.
pub(super) const SLIDES: u8 = 0b000_111;
pub(super) const TURNS: u8 = 0b111_000;
const STRONGEST: f32 = 1e20;

/// A way in which the second body of a joint can move, in the joint's frame on the first. The x axis is
/// the one that a hinge or a slider was given. Slides are in metres and turns in radians, from zero
/// where the joint was made. Only `TurnX` can go all the way round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum JointAxis {
    SlideX,
    SlideY,
    SlideZ,
    TurnX,
    TurnY,
    TurnZ,
}

impl JointAxis {
    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// Describes a joint for [`World::add_joint`](crate::World::add_joint). Points and axes are in the world, as
/// the bodies are when the joint is added.
///
/// Limits, springs, motors and friction act on the joint's own way of moving: the turn of a hinge, the slide
/// of a slider or a cylindrical joint, all three turns of a ball, the length of a rope. [`Self::on`] picks another.
///
/// ```
/// # use ripplet::{Body, Joint, JointAxis, Shape, World};
/// # let mut world = World::new();
/// # let frame = world.add_body(Body::fixed(Shape::sphere(0.1)?))?;
/// # let drill = world.add_body(Body::dynamic(Shape::sphere(0.1)?))?;
/// let joint = Joint::cylindrical(frame, drill, [0.0, 0.0, 0.0], [0.0, 1.0, 0.0]).limits(-0.2, 0.0);
/// world.add_joint(joint.on(JointAxis::TurnX).velocity_motor(30.0, 5.0))?;
/// # Ok::<(), ripplet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Joint {
    pub(super) bodies: [BodyId; 2],
    /// `None` where a joint that is being changed keeps what it has.
    pub(super) anchors: Option<[Vec3; 2]>,
    pub(super) heading: Option<Heading>,
    pub(super) settings: Settings,
    chosen: u8,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Heading {
    Axis(Vec3),
    Frame(Quat),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Settings {
    pub locked: u8,
    /// The rows that limits, springs, motors and friction act on unless others are chosen.
    own: u8,
    pub drives: Vec<Drive>,
    pub break_force: f32,
    pub break_torque: f32,
    pub collide: Option<bool>,
    /// For a distance joint or a rope. Its length is filled in when it is added.
    pub tether: Option<Tether>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Tether {
    pub length: Option<f32>,
    pub slack: bool,
}

impl Joint {
    fn new(bodies: [BodyId; 2], anchors: [Vec3; 2], locked: u8, own: u8) -> Self {
        let (break_force, break_torque) = (f32::INFINITY, f32::INFINITY);
        let settings = Settings {
            locked,
            own,
            drives: Vec::new(),
            break_force,
            break_torque,
            collide: None,
            tether: None,
        };
        Self { anchors: Some(anchors), ..Self::changing(bodies, settings) }
    }

    pub(super) fn changing(bodies: [BodyId; 2], settings: Settings) -> Self {
        Self { bodies, anchors: None, heading: None, chosen: settings.own, settings }
    }

    fn axial(bodies: [BodyId; 2], anchor: Vec3, axis: Vec3, own: JointAxis) -> Self {
        Self::new(bodies, [anchor; 2], (SLIDES | TURNS) & !own.bit(), own.bit()).axis(axis)
    }

    fn tether(bodies: [BodyId; 2], anchors: [Vec3; 2], slack: bool) -> Self {
        let mut joint = Self::new(bodies, anchors, 0, 1 << DISTANCE).driven(1 << DISTANCE, |_| {});
        joint.settings.tether = Some(Tether { length: None, slack });
        joint
    }

    /// Holds two bodies together at a point. Both turn freely.
    pub fn ball(first: BodyId, second: BodyId, anchor: impl Into<Vec3>) -> Self {
        Self::new([first, second], [anchor.into(); 2], SLIDES, TURNS)
    }

    /// Lets the second body only turn about an axis through `anchor`.
    pub fn hinge(first: BodyId, second: BodyId, anchor: impl Into<Vec3>, axis: impl Into<Vec3>) -> Self {
        Self::axial([first, second], anchor.into(), axis.into(), JointAxis::TurnX)
    }

    /// Lets the second body only slide along an axis.
    pub fn slider(first: BodyId, second: BodyId, anchor: impl Into<Vec3>, axis: impl Into<Vec3>) -> Self {
        Self::axial([first, second], anchor.into(), axis.into(), JointAxis::SlideX)
    }

    /// Lets the second body slide along an axis through `anchor` and turn about it, like a piston.
    pub fn cylindrical(
        first: BodyId,
        second: BodyId,
        anchor: impl Into<Vec3>,
        axis: impl Into<Vec3>,
    ) -> Self {
        Self::slider(first, second, anchor, axis).on(JointAxis::TurnX).on(JointAxis::SlideX)
    }

    /// Welds two bodies. Its force and torque are those at `anchor`.
    pub fn fixed(first: BodyId, second: BodyId, anchor: impl Into<Vec3>) -> Self {
        Self::six_axis(first, second, anchor.into())
    }

    /// Locks all six axes of a frame, for [`Self::on`] to free one by one.
    pub fn six_axis(first: BodyId, second: BodyId, frame: impl Into<Pose>) -> Self {
        let Pose { position, rotation } = frame.into();
        Self {
            heading: Some(Heading::Frame(rotation)),
            ..Self::new([first, second], [position; 2], SLIDES | TURNS, 0)
        }
    }

    /// Keeps a point of each body at one distance, like a rod. With a spring or a motor, the distance is free.
    pub fn distance(
        first: BodyId,
        second: BodyId,
        on_first: impl Into<Vec3>,
        on_second: impl Into<Vec3>,
    ) -> Self {
        Self::tether([first, second], [on_first.into(), on_second.into()], false)
    }

    /// Keeps a point of each body within a distance, and goes slack when they are nearer. With a
    /// [`spring`](Self::spring) it is elastic, and only pulls; with a [`rest`](Self::rest) too, it stretches from there to its length.
    pub fn rope(
        first: BodyId,
        second: BodyId,
        on_first: impl Into<Vec3>,
        on_second: impl Into<Vec3>,
    ) -> Self {
        Self::tether([first, second], [on_first.into(), on_second.into()], true)
    }

    /// The length of a distance joint or a rope, in metres; by default, the distance when it is added.
    pub fn length(mut self, length: f32) -> Self {
        let slack = self.settings.tether.is_some_and(|tether| tether.slack);
        self.settings.tether = Some(Tether { length: Some(length), slack });
        self
    }

    /// The joint's x axis, about which a ball joint twists and has its cone. It is the world's x by default.
    pub fn axis(self, axis: impl Into<Vec3>) -> Self {
        Self { heading: Some(Heading::Axis(axis.into())), ..self }
    }

    /// Frees an axis, and makes it the one that the limits, springs, motors and friction that follow act on.
    pub fn on(mut self, axis: JointAxis) -> Self {
        (self.settings.locked, self.chosen) = (self.settings.locked & !axis.bit(), axis.bit());
        self
    }

    /// The most that the joint's axis on the second body may lean from that on the first, in radians.
    pub fn cone(self, angle: f32) -> Self {
        self.driven(1 << CONE, |drive| drive.limits = Some([-UNLIMITED, angle]))
    }

    /// The range of the turn about the joint's axis, in radians.
    pub fn twist(self, lower: f32, upper: f32) -> Self {
        self.driven(JointAxis::TurnX.bit(), |drive| drive.limits = Some([lower, upper]))
    }

    /// The range that it may move in. Either end may be infinite.
    pub fn limits(self, lower: f32, upper: f32) -> Self {
        self.on_chosen(|drive| drive.limits = Some([lower, upper]))
    }

    /// A spring in N/m and a damper in N·s/m, or for a turn in N·m/rad and N·m·s/rad.
    pub fn spring(self, stiffness: f32, damping: f32) -> Self {
        self.on_chosen(|drive| (drive.stiffness, drive.damping) = (stiffness, damping))
    }

    /// Where the spring is at rest: zero by default, or the joint's length.
    pub fn rest(self, position: f32) -> Self {
        self.on_chosen(|drive| drive.rest = Some(position))
    }

    /// The force in N, or the torque in N·m, that it takes to make it move.
    pub fn friction(self, friction: f32) -> Self {
        self.on_chosen(|drive| drive.friction = friction)
    }

    /// Drives it at `speed`, in m/s or rad/s, with at most `max_force`, in N or N·m. Zero force turns it off.
    pub fn velocity_motor(self, speed: f32, max_force: f32) -> Self {
        self.on_chosen(|drive| drive.motor = Motor { target: 0.0, speeds: [speed; 2], max_force })
    }

    /// Drives it to `target` and holds it there, at up to `max_speed` and with at most `max_force`.
    pub fn position_motor(self, target: f32, max_speed: f32, max_force: f32) -> Self {
        self.on_chosen(|drive| drive.motor = Motor { target, speeds: [-max_speed, max_speed], max_force })
    }

    /// Breaks it when its force over a step passes this many newtons.
    pub fn break_force(mut self, force: f32) -> Self {
        self.settings.break_force = force;
        self
    }

    /// Breaks it when its torque over a step passes this many N·m.
    pub fn break_torque(mut self, torque: f32) -> Self {
        self.settings.break_torque = torque;
        self
    }

    /// Whether the two bodies collide. By default they do not if they overlap when the joint is added, or if
    /// both are dynamic and share an anchor. So the links of a chain are free, and a body tied to its tank stays in it.
    pub fn collide(mut self, collide: bool) -> Self {
        self.settings.collide = Some(collide);
        self
    }

    /// With no row chosen this drives one that is locked, which the check then refuses.
    fn on_chosen(self, change: impl Fn(&mut Drive)) -> Self {
        let rows =
            if self.chosen == 0 { 1 << self.settings.locked.trailing_zeros().min(5) } else { self.chosen };
        self.driven(rows, change)
    }

    fn driven(mut self, rows: u8, change: impl Fn(&mut Drive)) -> Self {
        let drives = &mut self.settings.drives;
        for row in (0..ROWS).filter(|row| rows >> row & 1 == 1) {
            let place = drives.iter().position(|drive| drive.row == row).unwrap_or_else(|| {
                drives.push(Drive { row, ..Drive::default() });
                drives.len() - 1
            });
            change(&mut drives[place]);
        }
        self
    }
}

impl Settings {
    pub fn check(&self) -> Result<(), Error> {
        CHECK.within("break_force", self.break_force, 0.0..=f32::INFINITY)?;
        CHECK.within("break_torque", self.break_torque, 0.0..=f32::INFINITY)?;
        if let Some(Tether { length, .. }) = self.tether {
            CHECK.within("length", length.unwrap_or(0.0), 0.0..=1e7)?;
            if self.own != 1 << DISTANCE {
                return CHECK.refuse("length", "belongs to a distance joint or a rope");
            }
        }
        self.drives.iter().try_for_each(|drive| self.check_drive(drive))
    }

    fn check_drive(&self, drive: &Drive) -> Result<(), Error> {
        let Drive { row, limits, motor, .. } = *drive;
        if row >= ROWS || self.locked >> row & 1 == 1 {
            return CHECK.refuse(
                "axis",
                "is locked, so it can have no limit, spring, motor or friction: free it with `on`",
            );
        }
        match limits {
            Some([_, angle]) if row == CONE => drop(CHECK.within("cone", angle, 0.0..=PI)?),
            Some([lower, upper]) if !(lower <= upper && lower < UNLIMITED && upper > -UNLIMITED) => {
                return CHECK.refuse(
                    "limits",
                    format!("must be a lower and then an upper, but are {lower:?} and {upper:?}"),
                );
            }
            _ => {}
        }
        CHECK.within("stiffness", drive.stiffness, 0.0..=STRONGEST)?;
        CHECK.within("damping", drive.damping, 0.0..=STRONGEST)?;
        CHECK.within("rest", drive.rest.unwrap_or(0.0), -UNLIMITED..=UNLIMITED)?;
        CHECK.within("friction", drive.friction, 0.0..=STRONGEST)?;
        CHECK.within("max_force", motor.max_force, 0.0..=f32::INFINITY)?;
        CHECK.within("target", motor.target, -UNLIMITED..=UNLIMITED)?;
        match motor.speeds[0] == motor.speeds[1] {
            true => CHECK.within("speed", motor.speeds[0], -FASTEST..=FASTEST).map(drop),
            false => CHECK.within("speed", motor.speeds[1], 0.0..=f32::INFINITY).map(drop),
        }
    }
}

impl Heading {
    /// The joint's frame in the world.
    pub fn rotation(self) -> Result<Quat, Error> {
        let axis = match self {
            Self::Frame(rotation) => return Ok(CHECK.pose(Vec3::ZERO, rotation)?.rotation),
            Self::Axis(axis) => CHECK.vector("axis", axis, 1e15)?.normalize_or_zero(),
        };
        if axis == Vec3::ZERO {
            return CHECK.refuse("axis", "must have a length");
        }
        // The shortest turn from x, or from −x after a half turn where that is nearer.
        let shortest = |from: Vec3| Quat { xyz: from.cross(axis), w: 1.0 + from.dot(axis) }.normalize();
        Ok(if axis.x >= 0.0 { shortest(Vec3::X) } else { shortest(-Vec3::X) * Quat { xyz: Vec3::Y, w: 0.0 } })
    }
}

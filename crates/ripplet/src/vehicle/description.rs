//! How a user describes a vehicle, and the checks on that description.

use super::drivetrain::{Drive, Engine};
use crate::error::Check;
use crate::rigid::DEFAULT_GROUPS;
use crate::{Body, Error, Pose, Quat, Shape, Vec3, vec3};
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;

pub(super) const CHECK: Check = Check("vehicle");
/// The gravity that its springs are set for.
pub(super) const STANDARD_GRAVITY: f32 = 9.81;
const USUAL_WHEELBASE: f32 = 2.6;
/// The stiffest bar, in springs. A stiffer one would ring.
const STIFFEST_BAR: f32 = 20.0;
/// Of the default springs and dampers: in Hz, and as a share of critical damping.
const RIDE_FREQUENCY: f32 = 1.4;
const DAMPING_RATIO: f32 = 0.45;

/// Describes a car for [`World::add_vehicle`](crate::World::add_vehicle). It faces +x, and its origin is on the ground midway
/// between its axles. What is left out suits its mass and its size.
#[derive(Clone, Debug)]
#[must_use]
pub struct Vehicle {
    shape: Option<Shape>,
    pose: Pose,
    velocity: Vec3,
    groups: u32,
    mask: u32,
    /// What suits the wheelbase unless it is given.
    center_of_mass: Option<Vec3>,
    track: Option<f32>,
    wheel_radius: Option<f32>,
    drag_area: Option<f32>,
    settings: Settings,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Settings {
    pub mass: f32,
    pub center_of_mass: Vec3,
    pub wheelbase: f32,
    pub track: f32,
    pub wheel_radius: f32,
    travel: Option<f32>,
    spring: Option<f32>,
    damper: Option<f32>,
    anti_roll: Option<[f32; 2]>,
    pub friction: f32,
    pub slip_stiffness: [f32; 2],
    pub rolling_resistance: f32,
    pub drag_area: f32,
    pub max_steering: f32,
    pub stability_control: bool,
    pub engine: Engine,
}

macro_rules! setters {
    ($($(#[$about:meta])* $name:ident($argument:ident: $ty:ty) => $($field:ident).+ = $value:expr;)*) => {$(
        $(#[$about])*
        pub fn $name(mut self, $argument: $ty) -> Self {
            self.$($field).+ = $value;
            self
        }
    )*};
}

impl Vehicle {
    /// A family car of this mass, in kg.
    pub fn new(mass: f32) -> Self {
        let settings = Settings {
            mass,
            center_of_mass: vec3(0.0, 0.5, 0.0),
            wheelbase: USUAL_WHEELBASE,
            track: 1.6,
            wheel_radius: 0.33,
            travel: None,
            spring: None,
            damper: None,
            anti_roll: None,
            friction: 1.0,
            slip_stiffness: [12.0, 20.0],
            rolling_resistance: 0.012,
            drag_area: 0.7,
            max_steering: 35.0,
            stability_control: true,
            engine: Engine::default(),
        };
        Self {
            shape: None,
            pose: Pose::IDENTITY,
            velocity: Vec3::ZERO,
            groups: DEFAULT_GROUPS,
            mask: u32::MAX,
            center_of_mass: None,
            track: None,
            wheel_radius: None,
            drag_area: None,
            settings,
        }
    }

    setters! {
        /// Its chassis, about its origin; a saloon's by default.
        shape(shape: Shape) => shape = Some(shape);
        /// Where its origin is, in metres.
        position(position: impl Into<Vec3>) => pose.position = position.into();
        /// How it is turned.
        rotation(rotation: impl Into<Quat>) => pose.rotation = rotation.into();
        /// In m/s. Its wheels roll to match.
        velocity(velocity: impl Into<Vec3>) => velocity = velocity.into();
        /// As [`Body::groups`].
        groups(groups: u32) => groups = groups;
        /// As [`Body::mask`], for its wheels too.
        mask(mask: u32) => mask = mask;
        /// From its origin, and between its axles; 0.5 m up by default.
        center_of_mass(center: impl Into<Vec3>) => center_of_mass = Some(center.into());
        /// Between its axles; 2.6 m by default. The other default sizes are for that, and scale with it.
        wheelbase(length: f32) => settings.wheelbase = length;
        /// Between the wheels of an axle; 1.6 m by default.
        track(width: f32) => track = Some(width);
        /// 0.33 m by default.
        wheel_radius(radius: f32) => wheel_radius = Some(radius);
        /// How far a wheel moves up or down from its place at rest, in metres; 0.36 of its radius by default.
        travel(travel: f32) => settings.travel = Some(travel);
        /// The stiffness of each wheel's spring, in N/m. By default a car of 2.6 m bounces at 1.4 Hz.
        spring(stiffness: f32) => settings.spring = Some(stiffness);
        /// Each wheel's damper, in N·s/m; 0.45 of critical by default.
        damper(rate: f32) => settings.damper = Some(rate);
        /// The front and the rear bar, in newtons for each metre between an axle's wheels; 0.6 and 0.3 of a spring by default.
        anti_roll(stiffness: [f32; 2]) => settings.anti_roll = Some(stiffness);
        /// Of the tyres, for all directions together; 1 by default. On a body whose friction is under 0.5 it falls in proportion.
        friction(friction: f32) => settings.friction = friction;
        /// A front and a rear tyre's force over its load, for each unit of slip; 12 and 20 by default, so that it understeers.
        slip_stiffness(stiffness: [f32; 2]) => settings.slip_stiffness = stiffness;
        /// As a share of the load; 0.012 by default.
        rolling_resistance(coefficient: f32) => settings.rolling_resistance = coefficient;
        /// Its drag coefficient times its frontal area, in still air; 0.7 m² by default.
        drag_area(area: f32) => drag_area = Some(area);
        /// The angle of full steering, in degrees, of a wheel in the middle of the front axle; 35 by default.
        max_steering(degrees: f32) => settings.max_steering = degrees;
        /// Whether a slide of its tail eases the throttle and brakes a front wheel; on by default. The handbrake turns it off.
        stability_control(is_on: bool) => settings.stability_control = is_on;
        /// Which wheels the engine turns; all by default.
        drive(drive: Drive) => settings.engine.drive = drive;
        /// The engine's torque in N·m at some speeds in rpm. It idles at the first, and is cut at the last.
        torque_curve(points: &[[f32; 2]]) => settings.engine.torque_curve = Some(points.to_vec());
        /// The ratio of each forward gear, from the first; reverse has that of the first.
        gears(ratios: &[f32]) => settings.engine.gears = ratios.to_vec();
        /// The differential's own ratio; 3.9 by default.
        final_drive(ratio: f32) => settings.engine.final_drive = ratio;
        /// The share of the torque that the differential moves from faster wheels to slower ones: 0 is open; 0.3 by default.
        differential_lock(share: f32) => settings.engine.differential_lock = share;
    }

    pub(super) fn build(mut self) -> Result<(Body, Settings), Error> {
        let (settings, scale) = (self.settings.clone(), self.settings.wheelbase / USUAL_WHEELBASE);
        self.settings = Settings {
            center_of_mass: self.center_of_mass.unwrap_or(settings.center_of_mass * scale),
            track: self.track.unwrap_or(settings.track * scale),
            wheel_radius: self.wheel_radius.unwrap_or(settings.wheel_radius * scale),
            drag_area: self.drag_area.unwrap_or(settings.drag_area * scale * scale),
            ..settings
        };
        self.settings.check()?;
        CHECK.pose(self.pose.position, self.pose.rotation)?;
        CHECK.vector("velocity", self.velocity, 1e3)?;
        let body = Body::dynamic(self.shape.clone().map_or_else(|| self.settings.saloon(), Ok)?);
        let body = body.position(self.pose.position).rotation(self.pose.rotation).velocity(self.velocity);
        Ok((body.mass(self.settings.mass).friction(0.3).groups(self.groups).mask(self.mask), self.settings))
    }
}

impl Settings {
    pub fn check(&self) -> Result<(), Error> {
        CHECK.within("mass", self.mass, 1e-3..=1e9)?;
        for (field, length) in
            [("wheelbase", self.wheelbase), ("track", self.track), ("wheel_radius", self.wheel_radius)]
        {
            CHECK.within(field, length, 1e-3..=1e3)?;
        }
        let center = CHECK.vector("center_of_mass", self.center_of_mass, 1e3)?;
        if center.x.abs() >= 0.5 * self.wheelbase || center.z.abs() >= 0.5 * self.track {
            return CHECK.refuse(
                "center_of_mass",
                format!("must be between the wheels, but is {:?}", center.to_array()),
            );
        }
        CHECK.within("travel", self.travel(), 1e-4..=1e3)?;
        CHECK.within("spring", self.spring(), 1e-3..=1e12)?;
        CHECK.within("damper", self.damper(), 0.0..=1e12)?;
        for axle in 0..2 {
            CHECK.within("anti_roll", self.anti_roll()[axle], 0.0..=STIFFEST_BAR * self.spring())?;
            CHECK.within("slip_stiffness", self.slip_stiffness[axle], 0.1..=1e3)?;
        }
        CHECK.within("friction", self.friction, 0.0..=10.0)?;
        CHECK.within("rolling_resistance", self.rolling_resistance, 0.0..=1.0)?;
        CHECK.within("drag_area", self.drag_area, 0.0..=1e4)?;
        CHECK.within("max_steering", self.max_steering, 0.0..=80.0)?;
        self.engine.check()
    }

    pub fn travel(&self) -> f32 {
        self.travel.unwrap_or(0.36 * self.wheel_radius)
    }

    pub fn spring(&self) -> f32 {
        self.spring.unwrap_or(
            0.25 * self.mass * (TAU * RIDE_FREQUENCY) * (TAU * RIDE_FREQUENCY) * USUAL_WHEELBASE
                / self.wheelbase,
        )
    }

    pub fn damper(&self) -> f32 {
        self.damper.unwrap_or(DAMPING_RATIO * (self.spring() * self.mass).sqrt())
    }

    pub fn anti_roll(&self) -> [f32; 2] {
        self.anti_roll.unwrap_or([0.6, 0.3].map(|share| share * self.spring()))
    }

    pub fn wheel_inertia(&self) -> f32 {
        0.008 * self.mass * self.wheel_radius * self.wheel_radius
    }

    /// A wheel's centre at rest. The wheels are front left, front right, rear left and rear right.
    pub fn hub(&self, wheel: usize) -> Vec3 {
        let (ahead, right) = ([0.5, -0.5][wheel / 2], [-0.5, 0.5][wheel % 2]);
        vec3(ahead * self.wheelbase, self.wheel_radius, right * self.track)
    }

    /// The load on a wheel at rest.
    pub fn preload(&self, wheel: usize) -> f32 {
        let (hub, center) = (self.hub(wheel), self.center_of_mass);
        0.25 * self.mass * STANDARD_GRAVITY * (1.0 + center.x / hub.x) * (1.0 + center.z / hub.z)
    }

    /// A body with a raised nose and tail, and a cabin.
    fn saloon(&self) -> Result<Shape, Error> {
        let scale = vec3(self.wheelbase, self.wheel_radius, self.track);
        let hull = |outline: &[[f32; 3]]| {
            let corners = outline.iter().flat_map(|&[x, y, z]| [vec3(x, y, z), vec3(x, y, -z)]);
            let points: Vec<Vec3> = corners.map(|corner| corner.scale(scale)).collect();
            Shape::convex_hull(&points).map(|hull| (hull, Pose::IDENTITY))
        };
        let body = [[0.6, 0.8, 0.5], [0.78, 1.2, 0.47], [0.78, 2.2, 0.47], [0.4, 2.7, 0.52]];
        let tail = [[-0.76, 2.7, 0.5], [-0.78, 1.3, 0.48], [-0.6, 0.8, 0.5]];
        let cabin = [[0.38, 2.7, 0.48], [0.12, 4.2, 0.4], [-0.36, 4.2, 0.4], [-0.58, 2.7, 0.48]];
        Ok(Shape::compound([hull(&[&body[..], &tail].concat())?, hull(&cabin)?])?)
    }
}

//! From the pedals to a torque, a brake and an inertia at each wheel.

use super::Controls;
use super::description::{CHECK, STANDARD_GRAVITY, Settings};
use crate::Error;
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};

const RPM: f32 = 60.0 / std::f32::consts::TAU;
const MOST_POINTS: usize = 256;
/// The default engine: speeds in rpm, with shares of its peak. That is this torque over the vehicle's mass and wheel radius.
const USUAL_CURVE: [[f32; 2]; 5] =
    [[900.0, 0.6], [2500.0, 0.9], [4200.0, 1.0], [5800.0, 0.9], [6500.0, 0.75]];
const USUAL_PEAK: f32 = 0.5;
/// Over the peak torque: the engine's inertia, and the torque that it drags with at full speed.
const INERTIA: f32 = 6e-4;
const ENGINE_BRAKING: f32 = 0.2;
/// Seconds without torque in a change of gear.
const SHIFT_TIME: f32 = 0.2;
/// The force of full brakes at a front and a rear wheel, over the most that the vehicle's weight could grip with.
const BRAKES: [f32; 2] = [0.8, 0.33];

/// Which wheels an engine turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Drive {
    /// The front pair.
    Front,
    /// The rear pair.
    Rear,
    /// All four, equally.
    #[default]
    All,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Engine {
    pub drive: Drive,
    pub torque_curve: Option<Vec<[f32; 2]>>,
    pub gears: Vec<f32>,
    pub final_drive: f32,
    pub differential_lock: f32,
}

impl Default for Engine {
    fn default() -> Self {
        let gears = vec![3.5, 2.1, 1.4, 1.0, 0.8];
        Self { drive: Drive::All, torque_curve: None, gears, final_drive: 3.9, differential_lock: 0.3 }
    }
}

impl Engine {
    pub fn check(&self) -> Result<(), Error> {
        if let Some(points) = &self.torque_curve {
            if !(2..=MOST_POINTS).contains(&points.len()) || !points.is_sorted_by(|a, b| a[0] < b[0]) {
                return CHECK.refuse(
                    "torque_curve",
                    format!("must have from 2 to {MOST_POINTS} points, in order of speed"),
                );
            }
            for &[speed, torque] in points {
                CHECK.within("torque_curve", speed, 0.0..=1e6).and(CHECK.within(
                    "torque_curve",
                    torque,
                    0.0..=1e12,
                ))?;
            }
        }
        if !(1..=MOST_POINTS).contains(&self.gears.len()) || !self.gears.is_sorted_by(|a, b| a > b) {
            return CHECK.refuse(
                "gears",
                format!("must be from 1 to {MOST_POINTS} ratios, each lower than the last"),
            );
        }
        self.gears.iter().try_for_each(|&ratio| CHECK.within("gears", ratio, 1e-2..=1e3).map(drop))?;
        CHECK.within("final_drive", self.final_drive, 1e-2..=1e3)?;
        CHECK.within("differential_lock", self.differential_lock, 0.0..=1.0).map(drop)
    }

    fn points(&self) -> &[[f32; 2]] {
        self.torque_curve.as_deref().unwrap_or(&USUAL_CURVE)
    }

    /// Its speeds when idle and when cut.
    pub fn range(&self) -> [f32; 2] {
        [self.points()[0][0], self.points()[self.points().len() - 1][0]]
    }

    fn curve_at(&self, rpm: f32) -> f32 {
        let segment = self.points().windows(2).find(|ends| rpm <= ends[1][0]);
        segment.map_or(0.0, |ends| {
            let ([from, low], [to, high]) = (ends[0], ends[1]);
            low + (high - low) * ((rpm - from) / (to - from)).positive_part()
        })
    }

    fn ratio(&self, gear: u32) -> f32 {
        self.gears.get((gear as usize).wrapping_sub(1)).map_or(0.0, |ratio| ratio * self.final_drive)
    }

    /// The gear for a wheel speed in rad/s, from the `present` one. More throttle holds each for longer.
    pub fn choose_gear(&self, present: u32, speed: f32, throttle: f32) -> u32 {
        let [idle, cut] = self.range();
        let highest = idle + (cut - idle) * (0.35 + 0.55 * throttle.positive_part());
        let rpm = |gear: u32| speed * self.ratio(gear) * RPM;
        let mut gear = present.max(1);
        while (gear as usize) < self.gears.len() && rpm(gear) > highest {
            gear += 1;
        }
        while gear > 1 && rpm(gear - 1) < 0.75 * highest {
            gear -= 1;
        }
        gear
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Gearbox {
    /// From 1, or 0 for neutral.
    pub gear: u32,
    pub is_reversed: bool,
    /// Seconds until a change of gear is done.
    pub shifting: f32,
    pub rpm: f32,
}

/// What turns and holds one wheel.
#[derive(Clone, Copy, Default)]
pub(super) struct Shaft {
    pub inertia: f32,
    pub torque: f32,
    /// The most torque against its turning.
    pub brake: f32,
}

impl Gearbox {
    /// `speed` is the vehicle's along itself, and `spins` are those of the wheels.
    pub fn turn(
        &mut self,
        settings: &Settings,
        controls: Controls,
        speed: f32,
        spins: [f32; 4],
        dt: f32,
    ) -> [Shaft; 4] {
        let (engine, radius) = (&settings.engine, settings.wheel_radius);
        self.is_reversed =
            controls.throttle < 0.0 || (self.is_reversed && controls.throttle == 0.0 && speed < 0.0);
        let chosen = || {
            if self.is_reversed {
                1
            } else {
                engine.choose_gear(self.gear, speed / radius, controls.throttle)
            }
        };
        let gear = controls.gear.unwrap_or_else(chosen);
        self.shifting =
            if gear > self.gear && self.gear > 0 { SHIFT_TIME } else { (self.shifting - dt).positive_part() };
        self.gear = gear;

        let shares = match engine.drive {
            Drive::Front => [0.5, 0.5, 0.0, 0.0],
            Drive::Rear => [0.0, 0.0, 0.5, 0.5],
            Drive::All => [0.25; 4],
        };
        let mean_spin: f32 = spins.iter().zip(shares).map(|(spin, share)| spin * share).sum();
        let (throttle, ratio) =
            (controls.throttle.abs(), engine.ratio(gear) * if self.is_reversed { -1.0 } else { 1.0 });
        // The clutch slips until the wheels have caught up with the speed that the throttle asks for.
        let ([idle, cut], geared) = (engine.range(), mean_spin * ratio * RPM);
        self.rpm = geared.at_least(idle + 0.3 * throttle * (cut - idle));
        let is_braking = controls.brake + controls.handbrake > 0.0 && throttle == 0.0;
        let is_in_gear = self.shifting == 0.0 && !is_braking;
        let is_locked = is_in_gear && geared == self.rpm;

        let scale = if engine.torque_curve.is_some() { 1.0 } else { USUAL_PEAK * settings.mass * radius };
        let peak = scale * engine.points().iter().fold(0.0, |peak, point| point[1].at_least(peak));
        let torque = (throttle * scale * engine.curve_at(self.rpm) * ratio).only(is_in_gear);
        let drag = ((1.0 - throttle.only(self.rpm < 1.05 * cut)) * ENGINE_BRAKING * peak * self.rpm / cut
            * ratio.abs())
        .only(is_locked);
        let grip = settings.friction.at_least(1.0) * settings.mass * STANDARD_GRAVITY * radius;
        let mut shafts: [Shaft; 4] = std::array::from_fn(|wheel| {
            let (share, axle) = (shares[wheel], wheel / 2);
            let inertia = settings.wheel_inertia() + (share * INERTIA * peak * ratio * ratio).only(is_locked);
            let pedal = controls.brake * BRAKES[axle] + controls.handbrake * [0.0, BRAKES[0]][axle];
            Shaft { inertia, torque: share * torque, brake: pedal * grip + share * drag }
        });

        // The differential moves the torque that would even the driven wheels' speeds, as far as its lock allows.
        let evening = [0, 1, 2, 3]
            .map(|wheel| ((mean_spin - spins[wheel]) * shafts[wheel].inertia / dt).only(shares[wheel] > 0.0));
        let moved = 0.5 * evening.iter().map(|torque| torque.abs()).sum::<f32>();
        let allowed = (engine.differential_lock * torque.abs() * moved.inverse_or_zero()).at_most(1.0);
        shafts.iter_mut().zip(evening).for_each(|(shaft, torque)| shaft.torque += torque * allowed);
        shafts
    }
}

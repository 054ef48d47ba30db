//! Fixed steps for a game whose frames are not.

use crate::error::Check;
use crate::{Error, World};

const CHECK: Check = Check("stepper");

/// Turns frames of any length into steps of one length, and says how far between two steps to draw.
///
/// ```
/// # use ripplet::{Body, Shape, Stepper, World};
/// # let mut world = World::new();
/// # let ball = world.add_body(Body::dynamic(Shape::sphere(0.5)?))?;
/// let mut stepper = Stepper::new(1.0 / 60.0, 4)?;
/// // In each frame:
/// stepper.add_time(0.025)?;
/// while stepper.step(&mut world)? {
///     // Read the step's events, and apply forces for the next.
/// }
/// let pose = world.body(ball)?.interpolated_pose(stepper.share());
/// # Ok::<(), ripplet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Stepper {
    dt: f32,
    max_steps: u32,
    /// Time that has passed and not been simulated, in steps.
    owed: f64,
}

impl Stepper {
    /// Steps of `dt` seconds, and at most `max_steps` for one frame. Time beyond that is dropped, so a slow
    /// frame cannot make the next one slower.
    pub fn new(dt: f32, max_steps: u32) -> Result<Self, Error> {
        if max_steps == 0 {
            return CHECK.refuse("max_steps", "must be at least 1");
        }
        Ok(Self { dt: CHECK.within("dt", dt, 1e-7..=1.0)?, max_steps, owed: 0.0 })
    }

    /// Notes that `seconds` have passed, and returns how many of them were dropped.
    pub fn add_time(&mut self, seconds: f32) -> Result<f32, Error> {
        self.owed += f64::from(CHECK.within("seconds", seconds, 0.0..=1e9)?) / f64::from(self.dt);
        let dropped = (self.owed as u64).saturating_sub(self.max_steps.into()) as f64;
        self.owed -= dropped;
        Ok(dropped as f32 * self.dt)
    }

    /// Takes one step if one is due, and returns whether it did.
    pub fn step(&mut self, world: &mut World) -> Result<bool, Error> {
        let is_due = self.owed >= 1.0;
        if is_due {
            world.step(self.dt)?;
            self.owed -= 1.0;
        }
        Ok(is_due)
    }

    /// The time left over, as a share of a step, for [`BodyView::interpolated_pose`](crate::BodyView::interpolated_pose).
    pub fn share(&self) -> f32 {
        if self.owed < 1.0 { self.owed as f32 } else { 1.0 }
    }
}

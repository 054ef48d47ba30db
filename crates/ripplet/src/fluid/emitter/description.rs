//! How a user describes an emitter.

use super::Source;
use super::mouth::Mouth;
use crate::error::Check;
use crate::fluid::Liquid;
use crate::fluid::mount::{Mount, mount_settings};
use crate::world::State;
use crate::{EmitterId, Error, FluidId, Quat, Vec3, World};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const CHECK: Check = Check("emitter");
/// The most particles across a mouth.
const MOST_IN_A_LAYER: f32 = 1e6;

/// Describes a nozzle for [`World::add_emitter`]. It gives its area times its speed in every second, under water too.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Emitter {
    pub(super) fluid: FluidId,
    pub(super) mouth: Mouth,
    pub(super) direction: Vec3,
    /// Times and speeds.
    speeds: Arc<[[f32; 2]]>,
    pub(in crate::fluid) mount: Mount,
}

impl Emitter {
    fn new(fluid: FluidId, mouth: Mouth) -> Self {
        Self { fluid, mouth, direction: -Vec3::Y, speeds: Arc::new([[0.0, 1.0]]), mount: Mount::AT_ORIGIN }
    }

    /// A round mouth, with its radius in metres.
    pub fn disc(fluid: FluidId, radius: f32) -> Self {
        Self::new(fluid, Mouth::Disc(radius))
    }

    /// A mouth with these sides in metres. They lie along x and z while it points down.
    pub fn rectangle(fluid: FluidId, size: [f32; 2]) -> Self {
        Self::new(fluid, Mouth::Rectangle(size))
    }

    /// Where it points before its rotation; straight down by default.
    pub fn direction(self, direction: impl Into<Vec3>) -> Self {
        Self { direction: direction.into(), ..self }
    }

    /// A steady speed in m/s, 1 by default. At zero it is shut.
    pub fn speed(self, speed: f32) -> Self {
        self.speeds([[0.0, speed]])
    }

    /// Its speed over time, as pairs of a [time](World::time) and a speed. It changes evenly between them, jumps
    /// where two have one time, and is steady before the first and after the last.
    pub fn speeds(self, speeds: impl IntoIterator<Item = [f32; 2]>) -> Self {
        Self { speeds: speeds.into_iter().collect(), ..self }
    }

    mount_settings!();

    pub(super) fn speed_at(&self, time: f64) -> f32 {
        let next = self.speeds.partition_point(|key| f64::from(key[0]) <= time);
        let [start, from] = self.speeds[next.saturating_sub(1)];
        match self.speeds.get(next).filter(|_| next > 0) {
            Some(&[end, to]) => from + (to - from) * ((time - f64::from(start)) as f32 / (end - start)),
            None => from,
        }
    }

    pub(super) fn top_speed(&self, from: f64, to: f64) -> f32 {
        let later = &self.speeds[self.speeds.partition_point(|key| f64::from(key[0]) <= from)..];
        let between = later.iter().take_while(|key| f64::from(key[0]) < to);
        between.fold(self.speed_at(from).at_least(self.speed_at(to)), |top, key| key[1].at_least(top))
    }

    /// Turns straight down into its direction, the shortest way.
    pub(super) fn aim(&self) -> Quat {
        let axis = (-Vec3::Y).cross(self.direction);
        let angle = libm::atan2f(axis.length(), -self.direction.y);
        Quat::from_axis_angle(if axis.length() > 1e-6 { axis } else { Vec3::X }, angle)
    }

    pub(super) fn checked(self, state: &State) -> Result<Self, Error> {
        state.liquid.materials.find(self.fluid)?;
        let (field, sizes) = match self.mouth {
            Mouth::Disc(radius) => ("disc", [radius; 2]),
            Mouth::Rectangle(size) => ("rectangle", size),
        };
        sizes.into_iter().try_for_each(|size| CHECK.within(field, size, 1e-6..=1e6).map(drop))?;
        let count = self.mouth.count(state.liquid.spacing);
        if count > MOST_IN_A_LAYER {
            let limit = format!("more than the limit of {MOST_IN_A_LAYER}: use a larger spacing");
            return CHECK.refuse(field, format!("is {count:.0} particles across, {limit}"));
        }
        let direction = CHECK.vector("direction", self.direction, 1e9)?.normalize_or_zero();
        if direction == Vec3::ZERO {
            return CHECK.refuse("direction", "has no length");
        }
        for &[time, speed] in self.speeds.iter() {
            CHECK.within("speed", speed, 0.0..=1e4)?;
            if !(0.0..=1e9).contains(&time) {
                return CHECK.refuse("speed", format!("must have times from 0 to 1e9, but has {time}"));
            }
        }
        if self.speeds.is_empty() || !self.speeds.is_sorted_by_key(|key| key[0]) {
            return CHECK.refuse("speed", "must list at least one time, and all in order");
        }
        Ok(Self { direction, mount: self.mount.checked(CHECK, &state.bodies)?, ..self })
    }
}

impl Liquid {
    pub(in crate::fluid) fn remove_emitters_of(&mut self, fluid: FluidId) {
        for index in 0..self.sources.slots().len() {
            if self.sources.get(index).is_some_and(|source| source.emitter.fluid == fluid) {
                self.sources.remove(index);
            }
        }
    }
}

impl World {
    /// Adds an emitter. One on a dynamic body pushes that body back, like a rocket.
    pub fn add_emitter(&mut self, emitter: Emitter) -> Result<EmitterId, Error> {
        let source = Source::new(emitter.checked(&self.state)?);
        let generation = self.state.next_generation();
        Ok(EmitterId(self.state.liquid.sources.insert(source, generation)))
    }

    /// Changes anything about an emitter. `change` gets its description as it is now.
    pub fn change_emitter(
        &mut self,
        id: EmitterId,
        change: impl FnOnce(Emitter) -> Emitter,
    ) -> Result<(), Error> {
        let index = self.state.liquid.sources.find(id)?;
        let emitter = change(self.state.liquid.sources[index].emitter.clone()).checked(&self.state)?;
        self.state.liquid.sources[index].emitter = emitter;
        Ok(())
    }

    /// Removes an emitter, and leaves what it has given. Its handle is stale from now on.
    pub fn remove_emitter(&mut self, id: EmitterId) -> Result<(), Error> {
        let sources = &mut self.state.liquid.sources;
        sources.find(id).map(|index| sources.remove(index))
    }

    /// The volume that an emitter has given so far, in m³.
    pub fn emitted_volume(&self, id: EmitterId) -> Result<f32, Error> {
        let liquid = &self.state.liquid;
        Ok(liquid.volume_of(liquid.sources[liquid.sources.find(id)?].given))
    }
}

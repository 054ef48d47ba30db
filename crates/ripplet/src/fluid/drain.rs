//! Regions that take liquid out of the world.

use super::mount::{Mount, mount_settings};
use super::stored::MOST_COUNTED;
use crate::error::Check;
use crate::snapshot::{require, require_pose};
use crate::world::State;
use crate::{Aabb, DrainId, Error, Shape, Vec3, World};
use ripplet_geometry::Ray;
use ripplet_geometry::stored::{ShapeList, ShapeNumber, Shapes};
use serde::{Deserialize, Serialize};

#[cfg(feature = "gpu")]
ripplet_compute::layout! {
    /// A drain as a GPU has it, or the throat of an emitter, which is a box with no shape and takes one fluid.
    pub(super) struct Outlet { pose: crate::Pose, half: Vec3, shape: u32, mask: u32, is_outside: bool, material: u32 }
}

ripplet_compute::shader!("drain.wgsl", layouts[Outlet]);

const CHECK: Check = Check("drain");

/// Describes a region that removes liquid, for [`World::add_drain`]. It looks in every substep.
#[derive(Clone, Debug)]
#[must_use]
pub struct Drain {
    pub(super) shape: Shape,
    pub(super) is_outside: bool,
    pub(super) mask: u32,
    pub(super) mount: Mount,
}

impl Drain {
    /// Removes what enters a solid shape, or passes behind a plane.
    pub fn inside(shape: Shape) -> Self {
        Self { shape, is_outside: false, mask: u32::MAX, mount: Mount::AT_ORIGIN }
    }

    /// A kill zone: removes what leaves a solid shape.
    pub fn outside(shape: Shape) -> Self {
        Self { is_outside: true, ..Self::inside(shape) }
    }

    /// Makes it take only fluids whose groups share a bit with `mask`.
    pub fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    mount_settings!();

    fn checked(self, state: &State) -> Result<Self, Error> {
        if !self.shape.is_solid() {
            return CHECK.refuse("shape", "must have an inside, so it cannot be hollow or an open mesh");
        }
        Ok(Self { mount: self.mount.checked(CHECK, &state.bodies)?, ..self })
    }
}

#[derive(Clone)]
pub(super) struct Sink {
    pub drain: Drain,
    /// Particles so far.
    pub taken: u64,
}

/// A drain as a snapshot file holds it.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredSink {
    shape: ShapeNumber,
    is_outside: bool,
    mask: u32,
    mount: Mount,
    taken: u64,
}

impl StoredSink {
    pub fn of(sink: &Sink, shapes: &mut ShapeList) -> Self {
        let Drain { ref shape, is_outside, mask, mount } = sink.drain;
        Self { shape: shapes.add(shape), is_outside, mask, mount, taken: sink.taken }
    }

    pub fn build(self, shapes: &Shapes) -> Result<Sink, Error> {
        let Self { is_outside, mask, mount, taken, .. } = self;
        let shape = shapes.get(self.shape)?;
        require_pose(mount.pose)?;
        require(shape.is_solid() && taken < MOST_COUNTED, "drain")?;
        Ok(Sink { drain: Drain { shape, is_outside, mask, mount }, taken })
    }
}

/// Removes what is in the drains `elapsed` seconds into the step. True if there was any.
pub(super) fn drain(state: &mut State, elapsed: f32) -> bool {
    let (before, liquid) = (state.liquid.particles.len(), &mut state.liquid);
    for Sink { drain, taken } in liquid.sinks.iter_mut() {
        let Some(pose) = drain.mount.frame(&state.bodies, elapsed).map(|frame| frame.pose) else { continue };
        let bounds = drain.shape.aabb(&pose);
        let holds = |point: Vec3| {
            bounds.contains(&Aabb { min: point, max: point }) && drain.shape.contains(pose.to_local(point))
        };
        // A thin drain lies between where a particle was and where it is.
        let was_crossed = |ends: [Vec3; 2]| {
            bounds.overlaps(&Aabb::from_points(ends))
                && drain
                    .shape
                    .cast_ray(&Ray::segment(pose.to_local(ends[0]), pose.to_local(ends[1])))
                    .is_some()
        };
        *taken += liquid.particles.remove(|all, index| {
            let (point, step) = (all.positions[index], all.velocities[index] * liquid.last_substep);
            let is_taken = if drain.is_outside {
                !holds(point)
            } else {
                holds(point) || was_crossed([point - step, point])
            };
            is_taken && liquid.materials[all.materials[index].into()].fluid.groups & drain.mask != 0
        }) as u64;
    }
    let has_taken = liquid.particles.len() < before;
    if has_taken {
        state.index.outdate();
    }
    has_taken
}

impl World {
    /// Adds a drain or a kill zone.
    pub fn add_drain(&mut self, drain: Drain) -> Result<DrainId, Error> {
        let sink = Sink { drain: drain.checked(&self.state)?, taken: 0 };
        let generation = self.state.next_generation();
        Ok(DrainId(self.state.liquid.sinks.insert(sink, generation)))
    }

    /// Changes anything about a drain. `change` gets its description as it is now.
    pub fn change_drain(&mut self, id: DrainId, change: impl FnOnce(Drain) -> Drain) -> Result<(), Error> {
        let index = self.state.liquid.sinks.find(id)?;
        let drain = change(self.state.liquid.sinks[index].drain.clone()).checked(&self.state)?;
        self.state.liquid.sinks[index].drain = drain;
        Ok(())
    }

    /// Removes a drain. Its handle is stale from now on.
    pub fn remove_drain(&mut self, id: DrainId) -> Result<(), Error> {
        let sinks = &mut self.state.liquid.sinks;
        sinks.find(id).map(|index| sinks.remove(index))
    }

    /// The volume that a drain has taken so far, in m³.
    pub fn drained_volume(&self, id: DrainId) -> Result<f32, Error> {
        let liquid = &self.state.liquid;
        Ok(liquid.volume_of(liquid.sinks[liquid.sinks.find(id)?].taken))
    }
}

//! Bodies to and from a GPU. Each keeps the slot that it has on the host.

use super::DeviceRigids;
use crate::rigid::body::freedom;
use crate::rigid::moving::{FAST_SHARE, SURPRISE_SHARE};
use crate::rigid::slender::SlenderBody;
use crate::rigid::{Motion, RigidBody, Sweeper};
use crate::solver::Load;
use crate::world::State;
use crate::{BodyId, Event, Pose, Quat, Vec3};
use ripplet_compute::gpu::{Gpu, GpuError};
use ripplet_compute::{NO_NODE, Real, Sym3, Team};
use ripplet_geometry::gpu::ShapeLibrary;

ripplet_compute::layout! {
    /// What no step changes.
    #[derive(Default)]
    struct BodyTraits {
        local_center: Vec3,
        /// [`NO_NODE`] in an empty slot.
        shape: u32,
        mobility: Vec3,
        inverse_mass: f32,
        /// One about each axis that is not locked.
        free_turns: Vec3,
        radius: f32,
        /// In its own frame, or zero unless it is slender.
        slender_axis: Vec3,
        sweep_radius: f32,
        /// Scaled to about one, or zero if its spin cannot precess.
        inertia: Sym3,
        inverse_inertia: Sym3,
        thickness: f32,
        rolling_radius: f32,
        friction: f32,
        restitution: f32,
        rolling_resistance: f32,
        linear_damping: f32,
        angular_damping: f32,
        wettability: f32,
        slips: bool,
        groups: u32,
        mask: u32,
    }

    #[derive(Default)]
    struct BodyState {
        center: Vec3,
        is_frozen: bool,
        remainder: Vec3,
        rotation: Quat,
        velocity: Vec3,
        angular_velocity: Vec3,
        previous: Pose,
        applied_force: Vec3,
        applied_torque: Vec3,
        /// The impulse from deformables and liquid in the last step.
        received: Vec3,
    }
}

ripplet_compute::shader!("../moving.wgsl", constants [FAST_SHARE, SURPRISE_SHARE], layouts [BodyTraits, BodyState]);

impl BodyTraits {
    fn of(body: &RigidBody, shapes: &mut ShapeLibrary) -> Self {
        let (traits, [groups, mask]) = (&body.traits, body.tags.filter());
        Self {
            local_center: body.local_center,
            shape: shapes.add(&body.shape),
            mobility: body.mobility(),
            inverse_mass: body.mass.inverse_or_zero(),
            free_turns: freedom(traits.locked_rotation),
            radius: body.radius,
            slender_axis: if body.is_slender() { SlenderBody::local_axis(body) } else { Vec3::ZERO },
            sweep_radius: body.sweep_radius,
            inertia: body.precessing_inertia().unwrap_or_default(),
            inverse_inertia: body.local_inverse_inertia,
            thickness: body.thickness,
            rolling_radius: body.rolling_radius,
            friction: traits.friction,
            restitution: traits.restitution,
            rolling_resistance: traits.rolling_resistance,
            linear_damping: traits.linear_damping,
            angular_damping: traits.angular_damping,
            wettability: traits.wetting.wettability(),
            slips: traits.wetting.slips,
            groups,
            mask,
        }
    }
}

impl BodyState {
    fn of(slot: &Option<RigidBody>) -> Self {
        let Some(&RigidBody {
            center,
            remainder,
            rotation,
            velocity,
            angular_velocity,
            previous,
            applied_force,
            applied_torque,
            ..
        }) = slot.as_ref()
        else {
            return Self::default();
        };
        Self {
            center,
            remainder,
            rotation,
            velocity,
            angular_velocity,
            previous,
            applied_force,
            applied_torque,
            ..Self::default()
        }
    }
}

impl DeviceRigids {
    pub(super) fn send_bodies(&mut self, gpu: &mut Gpu, state: &State, shapes: &mut ShapeLibrary) {
        let (slots, dynamic) = (state.bodies.slots(), state.bodies.iter().filter(|body| body.is_dynamic()));
        (self.slots, self.dynamic) = (slots.len(), dynamic.clone().count());
        self.has_seams = state.bodies.len() > self.dynamic + 1;
        self.refinement = dynamic.map(|body| body.refinement).max().unwrap_or(1);
        let empty = BodyTraits { shape: NO_NODE, ..BodyTraits::default() };
        gpu.write(
            "body_traits",
            slots.iter().map(|slot| slot.as_ref().map_or(empty, |body| BodyTraits::of(body, shapes))),
        );
        gpu.write("body_states", slots.iter().map(BodyState::of));
    }

    /// Sends the motion of the `pushed` bodies, and empties that list.
    pub fn send_motions(&self, gpu: &mut Gpu, state: &State, pushed: &mut Vec<u32>) {
        pushed.sort_unstable();
        pushed.dedup();
        for run in pushed.chunk_by(|a, b| a + 1 == *b) {
            gpu.write_at(
                "body_states",
                run[0] as usize,
                run.iter().map(|&index| BodyState::of(&state.bodies.slots()[index as usize])),
            );
        }
        pushed.clear();
    }

    /// Stops the bodies that have gone through fixed ones, on the host, and lists them as `pushed`. Their motion must be fetched.
    pub fn sweep_deflected(
        &self,
        gpu: &mut Gpu,
        state: &mut State,
        pushed: &mut Vec<u32>,
    ) -> Result<(), GpuError> {
        let [flags] = gpu.fetch([("is_deflected", self.slots)])?;
        let mut deflected: Vec<u32> =
            flags.items::<u32>().zip(0..).filter(|(flag, _)| *flag != 0).map(|(_, index)| index).collect();
        let before: Vec<_> =
            deflected.iter().map(|&index| (index, state.bodies[index as usize].center)).collect();
        state.refresh_fixed_bounds();
        Sweeper::default().sweep(Team::default(), state, &mut deflected);
        pushed.extend(
            before
                .into_iter()
                .filter(|&(index, center)| state.bodies[index as usize].center != center)
                .map(|own| own.0),
        );
        Ok(())
    }

    pub fn fetch_motion(&self, gpu: &mut Gpu, state: &mut State) -> Result<(), GpuError> {
        let [states] = gpu.fetch([("body_states", self.slots)])?;
        state.activity.loads.clear();
        for (index, new) in states.items::<BodyState>().enumerate() {
            let force = new.received / self.dt;
            if force != Vec3::ZERO && force.is_finite() {
                state.activity.loads.push(Load { body: index as u32, force, node: NO_NODE });
            }
            let Some(body) =
                state.bodies.slots_mut()[index].as_mut().filter(|body| body.motion == Motion::Dynamic)
            else {
                continue;
            };
            (body.center, body.remainder, body.rotation, body.previous) =
                (new.center, new.remainder, new.rotation, new.previous);
            (body.velocity, body.angular_velocity, body.refinement) =
                (new.velocity, new.angular_velocity, self.refinement);
            (body.applied_force, body.applied_torque) = (Vec3::ZERO, Vec3::ZERO);
            if new.is_frozen {
                body.freeze();
                state.activity.bodies.remove(index);
                state.bound_if_stopped(index as u32);
                state.events.push(Event::BodyFrozen(BodyId(state.bodies.key(index))));
            }
        }
        Ok(())
    }
}

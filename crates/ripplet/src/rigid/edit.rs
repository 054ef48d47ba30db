//! Adding, changing and removing bodies.

use super::{Body, Steering};
use crate::gpu::Parts;
use crate::soft::Partner;
use crate::world::State;
use crate::{BodyId, Error, Motion, World};

impl State {
    /// Tells the rest of the world of a body that has just appeared where it is.
    pub(super) fn introduce(&mut self, index: usize) {
        let body = &self.bodies[index];
        self.touching.is_wanted |= body.tags.reports_contacts;
        body.shape.prepare_to_collide();
        body.enter(&mut self.broad_phase, index as u32, body.reach(0.0));
        self.disturb(index);
    }
}

impl World {
    /// Adds a body.
    pub fn add_body(&mut self, description: Body) -> Result<BodyId, Error> {
        self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
        let body = description.build()?;
        let generation = self.state.next_generation();
        let key = self.state.bodies.insert(body, generation);
        self.state.introduce(key.index as usize);
        Ok(BodyId(key))
    }

    /// Changes anything about a body. `change` gets its description as it is now. The body keeps its handle
    /// and its joints, and a new position is a jump: nothing on the way is hit.
    ///
    /// ```
    /// # use ripplet::{Body, Shape, World};
    /// # let mut world = World::new();
    /// # let crate_ = world.add_body(Body::dynamic(Shape::sphere(0.5)?))?;
    /// world.change_body(crate_, |body| body.position([0.0, 5.0, 0.0]).friction(0.1))?;
    /// # Ok::<(), ripplet::Error>(())
    /// ```
    pub fn change_body(&mut self, id: BodyId, change: impl FnOnce(Body) -> Body) -> Result<(), Error> {
        self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
        let state = &mut self.state;
        let index = state.bodies.find(id)?;
        let old = &state.bodies[index];
        let description = change(Body::of(old));
        let stays = description.pose == old.pose();
        let mut new = description.build()?;
        let same_place = stays && new.local_center == old.local_center;
        if same_place {
            (new.center, new.remainder, new.rotation) = (old.center, old.remainder, old.rotation);
            // No step would ever bring a fixed body's up to date.
            if new.motion == Motion::Fixed {
                new.stay();
            } else {
                new.previous = old.previous;
            }
        }
        if new.motion == old.motion {
            (new.applied_force, new.applied_torque) = (old.applied_force, old.applied_torque);
        }
        if new.motion == old.motion
            && (new.velocity, new.angular_velocity) == (old.velocity, old.angular_velocity)
        {
            // A jump overrides the target.
            new.steering =
                if stays || old.steering == Steering::Off { old.steering } else { Steering::Arrived };
        }
        new.joints = old.joints;
        let keeps_contacts = same_place && new.shape.is_same_as(&old.shape) && new.motion == old.motion;

        state.disturb(index);
        state.contacts.reconsider((!keeps_contacts).then_some(index as u32));
        state.bodies[index] = new;
        state.index.outdate();
        state.introduce(index);
        Ok(())
    }

    /// Removes a body with its joints and attachments, and wakes what rested on it. Its handle is stale from now on.
    pub fn remove_body(&mut self, id: BodyId) -> Result<(), Error> {
        self.prepare_edit(Parts::SOLIDS, Parts::SOLIDS)?;
        let state = &mut self.state;
        let index = state.bodies.find(id)?;
        state.disturb(index);
        for joint in state.joints_of(index) {
            state.remove_joint(joint);
        }
        state.detach_all_from(Partner::Body(index as u32));
        state.contacts.reconsider(Some(index as u32));
        state.broad_phase.remove(index as u32);
        state.activity.forget_body(index);
        state.bodies.remove(index);
        state.index.outdate();
        Ok(())
    }
}

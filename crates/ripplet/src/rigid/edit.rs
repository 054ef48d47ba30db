//! Adding, changing and removing bodies.

use super::description::CHECK;
use super::{Body, RigidBody, Role, Steering};
use crate::gpu::Parts;
use crate::snapshot::require;
use crate::soft::Partner;
use crate::world::State;
use crate::{BodyId, Error, Motion, World};

impl State {
    /// Tells the rest of the world of a body that has just appeared where it is.
    pub fn introduce(&mut self, index: usize) {
        let body = &self.bodies[index];
        self.touching.is_wanted |= body.tags.reports_contacts;
        body.shape.prepare_to_collide();
        body.enter(&mut self.broad_phase, index as u32, body.reach(0.0));
        self.disturb(index);
    }

    pub fn insert_body(&mut self, mut body: RigidBody, role: Role) -> BodyId {
        body.tags.role = role;
        let generation = self.next_generation();
        let key = self.bodies.insert(body, generation);
        self.introduce(key.index as usize);
        BodyId(key)
    }

    /// Gives a plain body to a character, a vehicle or a fracture.
    pub fn claim_body(&mut self, id: BodyId, role: Role) -> Result<(), Error> {
        let index = self.bodies.find(id)?;
        require(std::mem::replace(&mut self.bodies[index].tags.role, role) == Role::Plain, "bodies")
    }

    /// The new one takes over the handle, the role and the joints.
    pub fn replace_body(&mut self, index: usize, mut new: RigidBody) {
        let old = &self.bodies[index];
        if new.motion == old.motion
            && (new.velocity, new.angular_velocity) == (old.velocity, old.angular_velocity)
        {
            new.steering = old.steering;
        }
        (new.joints, new.tags.role) = (old.joints, old.tags.role);
        let place = |body: &RigidBody| (body.center, body.rotation, body.local_center, body.motion);
        let keeps_contacts = place(&new) == place(old) && new.shape.is_same_as(&old.shape);

        self.disturb(index);
        self.contacts.reconsider((!keeps_contacts).then_some(index as u32));
        self.bodies[index] = new;
        self.index.outdate();
        self.introduce(index);
    }

    pub fn remove_body(&mut self, index: usize) {
        let id = BodyId(self.bodies.key(index));
        match self.bodies[index].tags.role {
            Role::Plain => {}
            Role::Character => self.characters.remove_where(|walker| walker.body == id),
            Role::Vehicle => self.vehicles.remove_where(|car| car.body == id),
            Role::Fragment => self.fractures.forget(id),
        }
        self.disturb(index);
        for joint in self.joints_of(index) {
            self.remove_joint(joint);
        }
        self.detach_all_from(Partner::Body(index as u32));
        self.contacts.reconsider(Some(index as u32));
        self.broad_phase.remove(index as u32);
        self.activity.forget_body(index);
        self.bodies.remove(index);
        self.index.outdate();
    }
}

impl World {
    /// Adds a body.
    pub fn add_body(&mut self, description: Body) -> Result<BodyId, Error> {
        self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
        Ok(self.state.insert_body(description.build()?, Role::Plain))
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
        let index = self.state.bodies.find(id)?;
        let old = &self.state.bodies[index];
        let new = change(Body::of(old));
        let keeps_center = new.shape.is_same_as(&old.shape) && new.motion == old.motion;
        let stays = new.pose == old.pose();
        let mut new = match old.tags.role {
            Role::Character => return CHECK.refuse("body", "is a character's: use `change_character`"),
            Role::Fragment if !new.shape.is_same_as(&old.shape) => {
                return CHECK.refuse("shape", "cannot change on a body that is cut into chunks");
            }
            Role::Vehicle => new.build_about(old.local_center)?,
            Role::Fragment if keeps_center => new.build_about(old.local_center)?,
            _ => new.build()?,
        };
        if stays && new.local_center == old.local_center {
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
        let may_swallow = !stays || !keeps_center;
        // A jump overrides the target.
        let is_diverted = !stays && old.steering != Steering::Off;
        self.state.replace_body(index, new);
        self.state.characters.iter_mut().filter(|_| may_swallow).for_each(|walker| walker.doubt());
        let body = &mut self.state.bodies[index];
        if is_diverted && body.steering != Steering::Off {
            body.steering = Steering::Arrived;
        }
        Ok(())
    }

    /// Removes a body with its joints and attachments, and wakes what rested on it. Its handle is stale from now on, and so is
    /// that of a character or a vehicle whose body it was.
    pub fn remove_body(&mut self, id: BodyId) -> Result<(), Error> {
        self.prepare_edit(Parts::SOLIDS, Parts::SOLIDS)?;
        self.state.bodies.find(id).map(|index| self.state.remove_body(index))
    }
}

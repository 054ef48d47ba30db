//! Bodies, joints and contacts as a snapshot file holds them.

use super::description::Traits;
use super::joint::JointState;
use super::{Body, BodyContact, Motion, RigidBody, Steering, Tags};
use crate::handle::Arena;
use crate::snapshot::{require, require_pose};
use crate::world::State;
use crate::{Aabb, BroadMethod, Error, Pose, Vec3};
use ripplet_compute::Team;
use ripplet_geometry::BroadPhase;
use ripplet_geometry::stored::{ShapeList, ShapeNumber, Shapes};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredRigids {
    broad_phase: BroadMethod,
    bodies: Arena<StoredBody>,
    joints: Arena<JointState>,
}

#[derive(Serialize, Deserialize)]
struct StoredBody {
    shape: ShapeNumber,
    motion: Motion,
    traits: Traits,
    tags: Tags,
    local_center: Vec3,
    /// The centre of mass and the rotation.
    now: Pose,
    previous: Pose,
    remainder: Vec3,
    velocity: Vec3,
    angular_velocity: Vec3,
    applied_force: Vec3,
    applied_torque: Vec3,
    steering: Steering,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RigidCaches {
    bodies: Vec<BodyCache>,
    contacts: Vec<BodyContact>,
    void: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct BodyCache {
    refinement: u8,
    /// The broad phase's trees change no result, so its boxes are all that is kept of it.
    fat_box: Aabb,
    is_dynamic: bool,
}

impl StoredBody {
    fn of(body: &RigidBody, shapes: &mut ShapeList) -> Self {
        Self {
            shape: shapes.add(&body.shape),
            motion: body.motion,
            traits: body.traits,
            tags: body.tags,
            local_center: body.local_center,
            now: Pose { position: body.center, rotation: body.rotation },
            previous: body.previous,
            remainder: body.remainder,
            velocity: body.velocity,
            angular_velocity: body.angular_velocity,
            applied_force: body.applied_force,
            applied_torque: body.applied_torque,
            steering: body.steering,
        }
    }

    fn build(self, shapes: &Shapes) -> Result<RigidBody, Error> {
        let Self { now, previous, remainder, velocity, angular_velocity, steering, .. } = self;
        let Self { applied_force, applied_torque, .. } = self;
        let target = if let Steering::Towards(target) = steering { target } else { now };
        [now, previous, target, Pose::at(self.local_center)].into_iter().try_for_each(require_pose)?;
        require(remainder.length() < 4.0 && applied_force.is_finite() && applied_torque.is_finite(), "body")?;
        let mut description = Body::dynamic(shapes.get(self.shape)?).motion(self.motion);
        (description.traits, description.tags) = (self.traits, self.tags);
        let built = description
            .velocity(velocity)
            .angular_velocity(angular_velocity)
            .build_about(self.local_center)?;
        Ok(RigidBody {
            center: now.position,
            rotation: now.rotation,
            previous,
            remainder,
            velocity,
            angular_velocity,
            applied_force,
            applied_torque,
            steering,
            ..built
        })
    }
}

impl StoredRigids {
    pub fn of(state: &State, shapes: &mut ShapeList) -> Self {
        Self {
            broad_phase: state.broad_phase.method(),
            bodies: state.bodies.map(|body| StoredBody::of(body, shapes)),
            joints: state.joints.all.clone(),
        }
    }

    /// Everything begins awake.
    pub fn load(self, state: &mut State, shapes: &Shapes) -> Result<(), Error> {
        state.broad_phase.set_method(self.broad_phase);
        state.bodies = self.bodies.build(|body| body.build(shapes))?;
        for index in 0..state.bodies.slots().len() {
            if state.bodies.get(index).is_some() {
                state.introduce(index);
            }
        }
        state.load_joints(self.joints)
    }
}

impl State {
    /// Whether a contact from a file can be read. One that names no pair is dropped by the next step.
    pub fn admits(&self, contact: &BodyContact) -> bool {
        contact.bodies.iter().all(|&body| (body as usize) < self.bodies.slots().len())
            && contact
                .patches
                .iter()
                .all(|patch| patch.points as usize <= patch.anchors.len().min(contact.points.into()))
    }
}

impl RigidCaches {
    pub fn of(state: &State) -> Self {
        let cache = |(index, body): (usize, &RigidBody)| BodyCache {
            refinement: body.refinement,
            fat_box: state.broad_phase.fat_box(index as u32),
            is_dynamic: state.broad_phase.is_dynamic(index as u32),
        };
        Self {
            bodies: state.bodies.entries().map(cache).collect(),
            contacts: state.contacts.pairs.clone(),
            void: state.contacts.matching.void.clone(),
        }
    }

    pub fn load(self, state: &mut State) -> Result<(), Error> {
        require(self.bodies.len() == state.bodies.len(), "bodies")?;
        require(self.contacts.iter().all(|contact| state.admits(contact)), "contacts")?;
        let method = state.broad_phase.method();
        state.broad_phase = BroadPhase::default();
        state.broad_phase.set_method(method);
        let living =
            (0..).zip(state.bodies.slots_mut()).filter_map(|(index, slot)| Some((index, slot.as_mut()?)));
        for ((index, body), cache) in living.zip(self.bodies) {
            body.refinement = cache.refinement;
            state.broad_phase.set(index, cache.fat_box, 0.0, cache.is_dynamic);
        }
        state.broad_phase.update(Team::default());
        (state.contacts.pairs, state.contacts.matching.void) = (self.contacts, self.void);
        state.contacts.rematch();
        Ok(())
    }
}

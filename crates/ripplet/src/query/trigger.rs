//! Regions that report what enters and leaves them.

use super::{Object, Query};
use crate::error::Check;
use crate::snapshot::require_pose;
use crate::world::{State, Workers};
use crate::{BodyId, Error, Event, Motion, Pose, Quat, Shape, Vec3, World};
use ripplet_geometry::stored::{ShapeList, ShapeNumber, Shapes};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const CHECK: Check = Check("trigger");
const STALE: Error = Error::StaleHandle { object: "trigger" };

/// Names a trigger of a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TriggerId(u32);

/// Describes a region that pushes on nothing, and reports the bodies, deformables and liquid that enter and
/// leave it. It looks at the end of each step, and does not see fixed bodies.
#[derive(Clone, Debug)]
#[must_use]
pub struct Trigger {
    shape: Shape,
    pose: Pose,
    carrier: Option<BodyId>,
    mask: u32,
}

impl Trigger {
    /// The inside of a solid, or the surface of a sheet or a shell.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::IDENTITY, carrier: None, mask: u32::MAX }
    }

    /// Where the shape's origin is, in metres.
    pub fn position(mut self, position: impl Into<Vec3>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// How the shape is turned.
    pub fn rotation(mut self, rotation: impl Into<Quat>) -> Self {
        self.pose.rotation = rotation.into();
        self
    }

    /// Makes it move with a body, which it does not see. Its pose is then in the frame of that body's shape.
    pub fn attached_to(self, body: BodyId) -> Self {
        Self { carrier: Some(body), ..self }
    }

    /// Makes it see only objects whose groups share a bit with `mask`.
    pub fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    fn find_contents(&self, query: Query<'_>, contents: &mut Vec<Object>) {
        let body = |id: BodyId| query.state.bodies.find(id).ok().map(|index| &query.state.bodies[index]);
        let is_seen = |object: Object| match object {
            Object::Body(id) => {
                Some(id) != self.carrier && body(id).is_some_and(|body| body.motion != Motion::Fixed)
            }
            _ => true,
        };
        if let Some(frame) = self.carrier.map_or(Some(Pose::IDENTITY), |id| Some(body(id)?.pose())) {
            query
                .mask(self.mask)
                .matching(&is_seen)
                .collect_overlaps(self.shape.at(frame * self.pose), contents);
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Triggers {
    /// Each with its contents, in order.
    all: BTreeMap<TriggerId, (Trigger, Vec<Object>)>,
    spare: Vec<Object>,
}

/// A trigger as a snapshot file holds it.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTrigger {
    id: TriggerId,
    shape: ShapeNumber,
    pose: Pose,
    carrier: Option<BodyId>,
    mask: u32,
    contents: Vec<Object>,
}

impl Triggers {
    #[cfg(feature = "gpu")]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn store(&self, shapes: &mut ShapeList) -> Vec<StoredTrigger> {
        let store = |(&id, (trigger, contents)): (&TriggerId, &(Trigger, Vec<Object>))| {
            let Trigger { ref shape, pose, carrier, mask } = *trigger;
            StoredTrigger { id, shape: shapes.add(shape), pose, carrier, mask, contents: contents.clone() }
        };
        self.all.iter().map(store).collect()
    }

    pub fn load(&mut self, stored: Vec<StoredTrigger>, shapes: &Shapes) -> Result<(), Error> {
        for StoredTrigger { id, shape, pose, carrier, mask, contents } in stored {
            require_pose(pose)?;
            self.all.insert(id, (Trigger { shape: shapes.get(shape)?, pose, carrier, mask }, contents));
        }
        Ok(())
    }

    pub fn translate(&mut self, offset: Vec3) {
        let free = self.all.values_mut().filter(|(trigger, _)| trigger.carrier.is_none());
        free.for_each(|(trigger, _)| trigger.pose.position += offset);
    }
}

pub(crate) fn update_triggers(state: &mut State, workers: &Workers) {
    let Triggers { mut all, spare: mut now } = std::mem::take(&mut state.triggers);
    for (&trigger, (description, contents)) in &mut all {
        now.clear();
        description.find_contents(Query::new(state, workers), &mut now);
        let left = contents.iter().filter(|object| now.binary_search(object).is_err());
        state.events.extend(left.map(|&object| Event::TriggerLeft { trigger, object }));
        let entered = now.iter().filter(|object| contents.binary_search(object).is_err());
        state.events.extend(entered.map(|&object| Event::TriggerEntered { trigger, object }));
        contents.clone_from(&now);
    }
    state.triggers = Triggers { all, spare: now };
}

impl World {
    /// Adds a trigger. What is in it already enters in the next step.
    pub fn add_trigger(&mut self, mut trigger: Trigger) -> Result<TriggerId, Error> {
        trigger.pose = CHECK.pose(trigger.pose.position, trigger.pose.rotation)?;
        trigger.carrier.map(|body| self.state.bodies.find(body)).transpose()?;
        let id = TriggerId(self.state.next_generation());
        self.state.triggers.all.insert(id, (trigger, Vec::new()));
        Ok(id)
    }

    /// Gives a trigger a new pose.
    pub fn move_trigger(&mut self, id: TriggerId, pose: impl Into<Pose>) -> Result<(), Error> {
        let Pose { position, rotation } = pose.into();
        self.state.triggers.all.get_mut(&id).ok_or(STALE)?.0.pose = CHECK.pose(position, rotation)?;
        Ok(())
    }

    /// Removes a trigger. Its contents make no events.
    pub fn remove_trigger(&mut self, id: TriggerId) -> Result<(), Error> {
        self.state.triggers.all.remove(&id).map(drop).ok_or(STALE)
    }

    /// What was in a trigger at the end of the last step, in order.
    pub fn trigger_contents(&self, id: TriggerId) -> Result<&[Object], Error> {
        Ok(&self.state.triggers.all.get(&id).ok_or(STALE)?.1)
    }
}

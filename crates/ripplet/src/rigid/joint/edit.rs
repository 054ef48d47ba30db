//! Adding, changing and removing joints.

use super::description::{CHECK, Heading, ROWS};
use super::{Joint, JointState};
use crate::error::FURTHEST;
use crate::gpu::Parts;
use crate::handle::Arena;
use crate::snapshot::{require, require_pose};
use crate::world::State;
use crate::{BodyId, Error, JointId, Pose, Quat, Vec3, World};
use ripplet_compute::Real;

impl State {
    /// Checks a description and builds its joint. What it leaves out is taken from the `old` one.
    fn build_joint(&self, description: Joint, old: Option<&JointState>) -> Result<JointState, Error> {
        let Joint { bodies, anchors, heading, mut settings, .. } = description;
        let ends = [self.bodies.find(bodies[0])?, self.bodies.find(bodies[1])?];
        let [a, b] = ends.map(|end| &self.bodies[end]);
        settings.check()?;
        let anchors = match (anchors, old) {
            (Some([on_a, on_b]), _) => {
                [CHECK.vector("anchor", on_a, FURTHEST)?, CHECK.vector("anchor", on_b, FURTHEST)?]
            }
            (None, Some(old)) if heading.is_none() && old.bodies == ends.map(|end| end as u32) => {
                let excludes = settings.collide.map_or(old.excludes, |collide| !collide);
                return Ok(JointState { settings, excludes, ..old.clone() });
            }
            _ => {
                return CHECK.refuse(
                    "anchor",
                    "must be given anew to change a joint's axis or bodies: start from a new `Joint`",
                );
            }
        };
        if ends[0] == ends[1] || !(a.is_dynamic() || b.is_dynamic()) {
            return CHECK.refuse("bodies", "must be two different bodies, at least one of them dynamic");
        }
        let rotation = heading.map_or(Ok(Quat::IDENTITY), Heading::rotation)?;
        let frames = [(a, anchors[0]), (b, anchors[1])].map(|(body, anchor)| {
            let into = body.rotation.inverse();
            Pose {
                position: into.rotate(anchor - body.center - body.remainder) + body.local_center,
                rotation: into * rotation,
            }
        });
        if let Some(tether) = &mut settings.tether {
            tether.length.get_or_insert((anchors[1] - anchors[0]).length());
        }
        let overlap = || {
            let gap = a.shape.at(a.pose()).separation(b.shape.at(b.pose()), 0.0);
            gap.is_some_and(|gap| {
                gap.distance < -0.01 * a.thickness.at_most(b.thickness)
                    || !(a.shape.is_solid() && b.shape.is_solid()) && gap.distance < 0.0
            })
        };
        let are_linked = a.is_dynamic() && b.is_dynamic() && settings.tether.is_none();
        Ok(JointState {
            bodies: ends.map(|end| end as u32),
            frames,
            last_force: Vec3::ZERO,
            last_torque: Vec3::ZERO,
            mean_force: Vec3::ZERO,
            mean_torque: Vec3::ZERO,
            give: 0.0,
            lasting_give: 0.0,
            is_driven: false,
            twist: 0.0,
            excludes: settings.collide.map_or_else(|| are_linked || overlap(), |collide| !collide),
            broken: false,
            settings,
        })
    }

    /// Makes a joint hold its bodies, or let go of them.
    fn engage(&mut self, index: usize, holds: bool) {
        let JointState { bodies, excludes, broken, .. } = self.joints.all[index];
        if broken {
            return;
        }
        bodies.iter().for_each(|&body| self.wake_body(body as usize));
        match holds {
            true => self.activity.joints.insert(index),
            false => self.activity.joints.remove(index),
        }
        if excludes {
            self.contacts.exclude(bodies, holds);
        }
    }

    /// Checks the joints that a file gave, and makes them hold.
    pub(in crate::rigid) fn load_joints(&mut self, joints: Arena<JointState>) -> Result<(), Error> {
        self.joints.all = joints.build(|joint| {
            let ([a, b], drives) = (joint.bodies, &joint.settings.drives);
            require(a != b && [a, b].iter().all(|&body| self.bodies.get(body as usize).is_some()), "joint")?;
            joint.frames.into_iter().try_for_each(require_pose)?;
            joint.settings.check()?;
            require(drives.len() <= ROWS, "joint")?;
            Ok(joint)
        })?;
        for index in 0..self.joints.all.slots().len() {
            if self.joints.all.get(index).is_some() {
                self.count_joint(index, 1);
                self.engage(index, true);
            }
        }
        Ok(())
    }

    fn count_joint(&mut self, index: usize, change: i32) {
        for body in self.joints.all[index].bodies {
            let count = &mut self.bodies[body as usize].joints;
            *count = count.wrapping_add_signed(change);
        }
    }

    pub(super) fn release_joint(&mut self, index: usize) {
        self.engage(index, false);
    }

    pub(crate) fn remove_joint(&mut self, index: usize) {
        self.engage(index, false);
        self.count_joint(index, -1);
        self.joints.all.remove(index);
    }

    /// Gives each joint of a body to the nearest of its `heirs`, whose shapes have the same frame.
    pub(crate) fn hand_on_joints(&mut self, body: usize, heirs: &[u32]) {
        for index in self.joints_of(body) {
            let end = usize::from(self.joints.all[index].bodies[1] as usize == body);
            let distance = |heir: &&u32| {
                let (shape, anchor) =
                    (&self.bodies[**heir as usize].shape, self.joints.all[index].frames[end].position);
                shape.closest_point(anchor, f32::INFINITY).map_or(f32::MAX, |nearest| nearest.distance)
            };
            let Some(&heir) = heirs.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
                continue;
            };
            self.engage(index, false);
            self.count_joint(index, -1);
            self.joints.all[index].bodies[end] = heir;
            self.count_joint(index, 1);
            self.engage(index, true);
        }
    }

    /// The joints that name a body.
    pub(crate) fn joints_of(&self, body: usize) -> Vec<usize> {
        let named = self.joints.all.entries().filter(|(_, joint)| joint.bodies.contains(&(body as u32)));
        named.map(|(index, _)| index).take(self.bodies[body].joints as usize).collect()
    }
}

impl World {
    /// Adds a joint.
    pub fn add_joint(&mut self, description: Joint) -> Result<JointId, Error> {
        self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
        let state = &mut self.state;
        let joint = state.build_joint(description, None)?;
        let generation = state.next_generation();
        let key = state.joints.all.insert(joint, generation);
        state.count_joint(key.index as usize, 1);
        state.engage(key.index as usize, true);
        Ok(JointId(key))
    }

    /// Changes a joint, and wakes its bodies. `change` gets its description as it is now. To move or mend
    /// the joint, return a new [`Joint`] in its place.
    ///
    /// ```
    /// # use ripplet::{Body, Joint, Shape, World};
    /// # let mut world = World::new();
    /// # let post = world.add_body(Body::fixed(Shape::sphere(0.1)?))?;
    /// # let gate = world.add_body(Body::dynamic(Shape::sphere(0.1)?))?;
    /// let hinge = world.add_joint(Joint::hinge(post, gate, [0.0, 0.0, 0.0], [0.0, 1.0, 0.0]))?;
    /// world.change_joint(hinge, |joint| joint.position_motor(1.5, 2.0, 100.0))?;
    /// # Ok::<(), ripplet::Error>(())
    /// ```
    pub fn change_joint(&mut self, id: JointId, change: impl FnOnce(Joint) -> Joint) -> Result<(), Error> {
        self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
        let state = &mut self.state;
        let index = state.joints.all.find(id)?;
        let old = &state.joints.all[index];
        let bodies = old.bodies.map(|body| BodyId(state.bodies.key(body as usize)));
        let new = state.build_joint(change(Joint::changing(bodies, old.settings.clone())), Some(old))?;
        // A motor may be given a new target in every step, which must not have every pair judged again.
        if (new.bodies, new.excludes, new.broken) == (old.bodies, old.excludes, old.broken) {
            new.bodies.iter().for_each(|&body| state.wake_body(body as usize));
            state.joints.all[index] = new;
            return Ok(());
        }
        state.engage(index, false);
        state.count_joint(index, -1);
        state.joints.all[index] = new;
        state.count_joint(index, 1);
        state.engage(index, true);
        Ok(())
    }

    /// Removes a joint, and wakes its bodies. Its handle is stale from now on.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
        self.state.joints.all.find(id).map(|index| self.state.remove_joint(index))
    }
}

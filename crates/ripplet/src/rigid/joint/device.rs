//! Joints to and from a GPU. Every kind runs as the general joint there.

use super::JointState;
use super::description::DISTANCE;
use super::drive::{Acting, Drive, UNLIMITED};
use crate::world::State;
use crate::{Pose, Vec3};
use ripplet_compute::gpu::{Colours, Gpu, GpuError};
use ripplet_compute::{NO_NODE, Real};

ripplet_compute::layout! {
    /// As a [`JointState`].
    struct DeviceJoint {
        ends: (u32, u32),
        /// The first of its drives, and the end of them.
        drives: (u32, u32),
        frames: [Pose; 2],
        last_force: Vec3,
        locked: u32,
        last_torque: Vec3,
        twist: f32,
        mean_force: Vec3,
        break_force: f32,
        mean_torque: Vec3,
        break_torque: f32,
        give: f32,
        lasting_give: f32,
    }

    /// As a [`Drive`]. During a step its forces are impulses.
    struct DeviceDrive {
        direction: Vec3,
        position: f32,
        forces: [f32; 4],
        has: [bool; 4],
        row: u32,
        limits: [f32; 2],
        stiffness: f32,
        damping: f32,
        rest: f32,
        is_slack: bool,
        friction: f32,
        goal: f32,
        speeds: [f32; 2],
        max_force: f32,
    }
}

ripplet_compute::shader!(layouts [DeviceJoint, DeviceDrive]);

pub(in crate::rigid) struct DeviceJoints {
    /// The slot of each that can move a body.
    slots: Vec<usize>,
    drives: usize,
    pub colours: Colours,
}

impl Default for DeviceJoints {
    fn default() -> Self {
        Self { slots: Vec::new(), drives: 0, colours: Colours::new("joints") }
    }
}

impl DeviceDrive {
    fn of(drive: &Drive, joint: &JointState) -> Self {
        let Acting { has, limits, rest, is_slack } =
            drive.acting(joint.settings.tether.filter(|_| drive.row == DISTANCE));
        let [lower, upper] = limits.unwrap_or([-UNLIMITED, UNLIMITED]);
        let &Drive { position, stiffness, damping, friction, motor, .. } = drive;
        Self {
            direction: Vec3::ZERO,
            position,
            forces: std::array::from_fn(|part| drive.forces[part].only(has[part])),
            has,
            row: drive.row as u32,
            limits: [lower.at_least(-UNLIMITED), upper.at_most(UNLIMITED)],
            stiffness,
            damping,
            rest,
            is_slack,
            friction,
            goal: motor.target,
            speeds: motor.speeds.map(|speed| speed.at_most(UNLIMITED).at_least(-UNLIMITED)),
            max_force: motor.max_force.at_most(1e20),
        }
    }
}

impl DeviceJoints {
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn send(&mut self, gpu: &mut Gpu, state: &State) {
        let nodes = |joint: &JointState| {
            joint.bodies.map(|body| if state.bodies[body as usize].is_dynamic() { body } else { NO_NODE })
        };
        let holding =
            state.joints.all.entries().filter(|(_, joint)| !joint.broken && nodes(joint) != [NO_NODE; 2]);
        self.slots = holding.map(|(index, _)| index).collect();
        let mut drives = Vec::new();
        let convert = |&index: &usize| {
            let (joint, first) = (&state.joints.all[index], drives.len());
            drives.extend(joint.settings.drives.iter().map(|drive| DeviceDrive::of(drive, joint)));
            drives[first..].sort_by_key(|drive: &DeviceDrive| drive.row);
            let &JointState {
                frames,
                last_force,
                last_torque,
                mean_force,
                mean_torque,
                twist,
                give,
                lasting_give,
                ..
            } = joint;
            DeviceJoint {
                ends: joint.bodies.into(),
                drives: (first as u32, drives.len() as u32),
                frames,
                last_force,
                locked: joint.settings.locked.into(),
                last_torque,
                twist,
                mean_force,
                break_force: joint.settings.break_force.at_most(f32::MAX),
                mean_torque,
                break_torque: joint.settings.break_torque.at_most(f32::MAX),
                give,
                lasting_give,
            }
        };
        gpu.write("joints", self.slots.iter().map(convert));
        gpu.reserve("joint_rows", self.count());
        self.drives = drives.len();
        gpu.write("drives", drives);
        self.colours.upload(gpu, state.bodies.slots().len(), self.slots.len(), |joint| {
            nodes(&state.joints.all[self.slots[joint]])
        });
    }

    pub fn fetch(&self, gpu: &mut Gpu, state: &mut State) -> Result<(), GpuError> {
        let [joints, drives] = gpu.fetch([("joints", self.count()), ("drives", self.drives)])?;
        let drives: Vec<DeviceDrive> = drives.items().collect();
        for (new, &index) in joints.items::<DeviceJoint>().zip(&self.slots) {
            let joint = &mut state.joints.all[index];
            (joint.last_force, joint.last_torque, joint.twist) = (new.last_force, new.last_torque, new.twist);
            (joint.mean_force, joint.mean_torque) = (new.mean_force, new.mean_torque);
            (joint.give, joint.lasting_give) = (new.give, new.lasting_give);
            for new in &drives[new.drives.0 as usize..new.drives.1 as usize] {
                let own = joint.settings.drives.iter_mut().filter(|drive| drive.row == new.row as usize);
                own.for_each(|drive| (drive.forces, drive.position) = (new.forces, new.position));
            }
        }
        Ok(())
    }
}

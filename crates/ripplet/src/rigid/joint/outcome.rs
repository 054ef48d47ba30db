//! What both kinds of batch read from their joints, and write back.

use super::JointState;
use crate::Vec3;
use crate::rigid::Rigids;
use crate::rigid::ends::{Ends, Placement};
use crate::rigid::link::{MOST_LOAD, smoothing};
use crate::rigid::moving::MovingBodies;
use crate::rigid::rows::{Ending, Members};
use ripplet_compute::{LANES, Real, Record, Simd, Wide, gather};

#[inline(always)]
pub(super) fn joints_of<'a>(members: &Members, world: &'a Rigids<'_>) -> [&'a JointState; LANES] {
    let mut joints = [world.joint(members.sources[0].index); LANES];
    joints.iter_mut().zip(&members.sources).for_each(|(joint, source)| *joint = world.joint(source.index));
    joints
}

#[inline(always)]
pub(super) fn prefetch_joints(next: &[Members], world: &Rigids<'_>) {
    for source in next.first().iter().flat_map(|members| &members.sources) {
        world.joints.prefetch(source.index as usize, size_of::<JointState>());
    }
}

/// From each centre of mass to the anchors, in the world.
#[inline(always)]
pub(super) fn arms<S: Simd>(
    simd: S,
    joints: &[&JointState; LANES],
    (ends, placements): (&Ends, &[Placement<S>; 2]),
    bodies: &MovingBodies,
) -> [Vec3<Wide<S>>; 2] {
    let mut arms = [Vec3::ZERO.widen(simd); 2];
    for (end, arm) in arms.iter_mut().enumerate() {
        let [(center, _)] = ends.properties(
            simd,
            end,
            bodies,
            #[inline(always)]
            |own| [own.local_center],
        );
        let (anchor, _) = gather(
            simd,
            #[inline(always)]
            |lane| Record::new(joints[lane].frames[end].position, 0.0),
        );
        *arm = placements[end].rotation.rotate(anchor - center);
    }
    arms
}

/// How sixteen joints ended a step.
pub(super) struct Outcome<S: Simd> {
    /// The impulses of the last substep and of the whole step, as a force and a torque each.
    pub last: [Vec3<Wide<S>>; 2],
    pub total: [Vec3<Wide<S>>; 2],
    pub gap: Wide<S>,
}

impl<S: Simd> Outcome<S> {
    /// `also` is given each joint with its lane.
    #[inline(always)]
    pub fn store(
        self,
        members: &Members,
        world: &Rigids<'_>,
        Ending { h, resolution, dt }: Ending,
        also: impl Fn(usize, &mut JointState),
    ) {
        let (Self { last, total, gap }, zero) = (&self, self.gap.constant(0.0));
        let forces = [last[0] * (1.0 / h), last[1] * (1.0 / h), total[0] * (1.0 / dt), total[1] * (1.0 / dt)];
        // Forces from a body that turned non-finite must not reach the next step.
        let sum = forces[0].abs() + forces[1].abs() + forces[2].abs() + forces[3].abs();
        let (is_sound, mut stored) =
            ((sum.x + sum.y + sum.z).below(zero + f32::INFINITY), [Vec3::default(); 4]);
        for (stored, force) in stored.iter_mut().zip(forces) {
            *stored = Vec3::select(is_sound, force, Vec3::splat(zero)).store();
        }
        let gives = (*gap / (resolution * resolution)).only(is_sound).at_most(zero + MOST_LOAD).store();
        // A chain's load comes on within a swing, so it is followed faster as it rises.
        let [quick, usual, slow] = [5.0, 1.0, 0.2].map(|pace| smoothing(pace * dt));
        for (lane, source) in (0..LANES).zip(&members.sources[..members.count]) {
            world.joints.update(
                source.index as usize,
                #[inline(always)]
                |joint| {
                    let Some(joint) = joint else { return };
                    (joint.last_force, joint.last_torque) = (stored[0].lane(lane), stored[1].lane(lane));
                    (joint.mean_force, joint.mean_torque) = (stored[2].lane(lane), stored[3].lane(lane));
                    let follow = |held: f32, rising: f32| {
                        let change = gives[lane] - held;
                        held + change.positive_part() * rising + change.at_most(0.0) * usual
                    };
                    (joint.give, joint.lasting_give) =
                        (follow(joint.give, quick), follow(joint.lasting_give, slow));
                    also(lane, joint);
                },
            );
        }
    }
}

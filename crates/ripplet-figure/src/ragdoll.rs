//! Bodies and joints for a skeleton.
//!
//! A joint with a limb is *driven*: it turns as its body does. One with limbs both above and below it is *in between*, and rides at
//! rest on the limb above, so that the skin and the bodies agree. The others are *leaves*, and keep their animation.

use crate::RagdollPlan;
use crate::error::{Result, require};
use ripplet::{Body, BodyId, Joint, JointAxis, JointId, Motion, Pose, Quat, Shape, Vec3, World};
use ripplet_animation::{Posture, Skeleton, Transform, arc, swing_and_twist};
use ripplet_compute::Real;

/// In rad/s.
const FASTEST_MOTOR: f32 = 20.0;

/// A skeleton's limbs in a world. They are animated colliders until they are [released](Self::release).
///
/// A `placement` is from the skeleton's frame to the world. Its scale must be even, and stay the same.
#[derive(Clone, Debug)]
pub struct Ragdoll {
    skeleton: Skeleton,
    /// Each after the one above it.
    parts: Vec<Part>,
    between: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Part {
    joint: usize,
    body: BodyId,
    /// From the joint's origin, along its axes, in metres.
    offset: Pose,
    link: Option<Link>,
}

#[derive(Clone, Debug)]
struct Link {
    id: JointId,
    above: usize,
    /// The link's frame in the body above, and in its own.
    frames: [Quat; 2],
    is_hinge: bool,
}

fn pose_of(transform: Transform) -> Pose {
    Pose { position: transform.translation, rotation: transform.rotation.normalize() }
}

impl Ragdoll {
    /// Adds it to a world, at rest. Nothing is left there if that fails.
    pub fn new(
        world: &mut World,
        skeleton: &Skeleton,
        plan: &RagdollPlan,
        placement: Transform,
    ) -> Result<Self> {
        let mut ragdoll = Self { skeleton: skeleton.clone(), parts: Vec::new(), between: Vec::new() };
        let outcome = ragdoll.build(world, plan, placement);
        if outcome.is_err() {
            ragdoll.bodies().try_for_each(|body| world.remove_body(body))?;
        }
        outcome.map(|()| ragdoll)
    }

    fn build(&mut self, world: &mut World, plan: &RagdollPlan, placement: Transform) -> Result<()> {
        let (skeleton, scale) = (&self.skeleton, placement.scale.x);
        require(placement.scale == Vec3::splat(scale) && scale > 0.0, || {
            "a ragdoll's scale must be positive and even".into()
        })?;
        for limb in
            skeleton.order().iter().filter_map(|&joint| plan.limbs.iter().find(|limb| limb.joint == joint))
        {
            let (name, joint) = (
                &skeleton.joints()[limb.joint].name,
                pose_of(placement * skeleton.whole(skeleton.rest(), limb.joint)),
            );
            let above = skeleton
                .lineage(limb.joint)
                .skip(1)
                .find_map(|joint| self.parts.iter().position(|part| part.joint == joint));
            require(above.is_some() || self.parts.is_empty(), || {
                format!("the limb of `{name}` has none above it, and a ragdoll has one root")
            })?;
            let [from, to] = limb.ends.map(|end| placement.point(end));
            let pose = Pose { position: (from + to) * 0.5, rotation: arc(Vec3::Y, to - from) };
            let shape = Shape::capsule(
                limb.radius * scale,
                (to - from).length().at_least(1e-3 * limb.radius * scale),
            )?;
            let body = world.add_body(
                Body::dynamic(shape).mass(limb.mass).position(pose.position).rotation(pose.rotation),
            )?;
            self.parts.push(Part { joint: limb.joint, body, offset: pose.relative_to(&joint), link: None });
            let Some(above) = above else { continue };

            let (other, axis, is_hinge) =
                (self.parts[above].body, joint.rotation.rotate(limb.limit.axis), limb.limit.swing == 0.0);
            let link = match is_hinge {
                true => Joint::hinge(other, body, joint.position, axis),
                false => Joint::ball(other, body, joint.position).axis(axis).cone(limb.limit.swing),
            };
            let id = world.add_joint(
                link.twist(limb.limit.twist[0], limb.limit.twist[1]).friction(plan.joint_friction),
            )?;
            let frame = world.joint(id)?.frames()[0].rotation;
            let frames = [world.body(other)?.pose(), pose].map(|body| body.rotation.inverse() * frame);
            self.parts
                .last_mut()
                .into_iter()
                .for_each(|part| part.link = Some(Link { id, above, frames, is_hinge }));
            self.between.extend(
                skeleton.lineage(limb.joint).skip(1).take_while(|&joint| joint != self.parts[above].joint),
            );
        }
        self.between.sort_unstable();
        self.between.dedup();
        require(!self.parts.is_empty() && self.parts.len() == plan.limbs.len(), || {
            "a ragdoll needs limbs, each on a joint of its own".into()
        })?;
        self.seize(world)
    }

    /// Its root's first.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + '_ {
        self.parts.iter().map(|part| part.body)
    }

    /// One for each body after the first.
    pub fn joints(&self) -> impl Iterator<Item = JointId> + '_ {
        self.parts.iter().filter_map(|part| Some(part.link.as_ref()?.id))
    }

    /// The skeleton's joint for its first body.
    pub fn root(&self) -> usize {
        self.parts[0].joint
    }

    /// Where each body is in a posture.
    pub fn poses<'a>(
        &'a self,
        placement: Transform,
        posture: &'a Posture,
    ) -> impl Iterator<Item = Pose> + 'a {
        self.parts
            .iter()
            .map(move |part| pose_of(placement * self.skeleton.whole(posture, part.joint)) * part.offset)
    }

    /// Puts it in a posture at once.
    pub fn place(&self, world: &mut World, placement: Transform, posture: &Posture) -> Result<()> {
        for (body, pose) in self.bodies().zip(self.poses(placement, posture)) {
            world.change_body(body, |body| body.position(pose.position).rotation(pose.rotation))?;
        }
        Ok(())
    }

    /// Moves those of its bodies that are not released to a posture during the next step. They push what they meet.
    pub fn follow(&self, world: &mut World, placement: Transform, posture: &Posture) -> Result<()> {
        for (body, pose) in self.bodies().zip(self.poses(placement, posture)) {
            if world.body(body)?.motion() == Motion::Kinematic {
                world.move_to(body, pose)?;
            }
        }
        Ok(())
    }

    /// Hands it to the physics, with the velocities of the last step, which took `dt`. A root that is held goes on following.
    pub fn release(&self, world: &mut World, dt: f32, holds_root: bool) -> Result<()> {
        let rate = if dt > 0.0 { dt.recip() } else { 0.0 };
        for id in self.bodies().skip(holds_root.into()) {
            let body = world.body(id)?;
            if body.motion() == Motion::Kinematic {
                let (before, now) = (body.interpolated_pose(0.0), body.pose());
                let (velocity, turn) =
                    ((now.position - before.position) * rate, now.rotation * before.rotation.inverse());
                let spin = turn.xyz * (2.0 * turn.w.signum() * rate);
                world.change_body(id, |body| {
                    body.motion(Motion::Dynamic).velocity(velocity).angular_velocity(spin)
                })?;
            }
        }
        Ok(())
    }

    /// Takes it from the physics, to [follow](Self::follow) again.
    pub fn seize(&self, world: &mut World) -> Result<()> {
        let held =
            |body: Body| body.motion(Motion::Kinematic).velocity(Vec3::ZERO).angular_velocity(Vec3::ZERO);
        Ok(self.bodies().try_for_each(|body| world.change_body(body, held))?)
    }

    /// Sets motors that turn its joints towards a posture, each with at most this torque in N·m. Zero leaves it limp.
    pub fn drive(&self, world: &mut World, posture: &Posture, torque: f32) -> Result<()> {
        let turn = |part: &Part| self.skeleton.whole(posture, part.joint).rotation * part.offset.rotation;
        for (part, link) in self.parts.iter().filter_map(|part| Some((part, part.link.as_ref()?))) {
            let wanted =
                (turn(&self.parts[link.above]) * link.frames[0]).inverse() * turn(part) * link.frames[1];
            let (swing, twist) = swing_and_twist(wanted, Vec3::X);
            let angles =
                [(JointAxis::TurnX, twist), (JointAxis::TurnY, swing.y), (JointAxis::TurnZ, swing.z)];
            let angles = angles.into_iter().take(if link.is_hinge { 1 } else { 3 });
            world.change_joint(link.id, |joint| {
                angles.fold(joint, |joint, (axis, angle)| {
                    joint.on(axis).position_motor(angle, FASTEST_MOTOR, torque)
                })
            })?;
        }
        Ok(())
    }

    /// Makes an animated posture that of the bodies. Bones keep their lengths.
    pub fn read(&self, world: &World, placement: Transform, posture: &mut Posture) -> Result<()> {
        self.read_easing(world, placement, posture, 1.0)
    }

    /// The joints in between come only this share of the way to rest.
    pub(crate) fn read_easing(
        &self,
        world: &World,
        placement: Transform,
        posture: &mut Posture,
        share: f32,
    ) -> Result<()> {
        let skeleton = &self.skeleton;
        require(posture.joints.len() == skeleton.joints().len(), || {
            "the posture is of another skeleton".into()
        })?;
        self.between.iter().for_each(|&joint| {
            posture.joints[joint] = posture.joints[joint].towards(skeleton.rest().joints[joint], share)
        });
        for part in &self.parts {
            let body = world.body(part.body)?.pose();
            let rotation = body.rotation * part.offset.rotation.inverse();
            skeleton.orient(posture, part.joint, placement.rotation.inverse() * rotation);
            posture.joints[part.joint].translation = match part.link {
                Some(_) => skeleton.rest().joints[part.joint].translation,
                None => (placement * skeleton.above(posture, part.joint))
                    .inverse()
                    .point(body.position - rotation.rotate(part.offset.position)),
            };
        }
        Ok(())
    }
}

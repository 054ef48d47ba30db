//! Whatever is called between steps, nothing panics and the world stays whole.

use crate::support::*;
use fastrand::Rng;
use ripplet::*;

struct Monkey {
    rng: Rng,
    world: World,
    shapes: Vec<Shape>,
    /// Every handle that was ever given out, with whether its object should still be there.
    bodies: Vec<(BodyId, bool)>,
    joints: Vec<(JointId, bool)>,
    cloths: Vec<DeformableId>,
    fluids: Vec<FluidId>,
}

impl Monkey {
    /// Now and then it is a bad one.
    fn number(&mut self, most: f32) -> f32 {
        let bad = [f32::NAN, f32::INFINITY, -1.0, 0.0, 1e30, 1e-30];
        if self.rng.u8(..100) == 0 { bad[self.rng.usize(..6)] } else { self.rng.f32() * most }
    }

    fn vector(&mut self, most: f32) -> Vec3 {
        [(); 3].map(|()| self.number(2.0 * most) - most).into()
    }

    fn pose(&mut self) -> Pose {
        Pose {
            position: self.vector(2.0) + Vec3::Y * 2.0,
            rotation: Quat { xyz: self.vector(1.0), w: self.number(1.0) },
        }
    }

    /// Mostly a recent handle, which is mostly alive.
    fn recent(&mut self, count: usize) -> usize {
        self.rng.usize(count.saturating_sub(40)..count)
    }

    fn body(&mut self) -> BodyId {
        let index = self.recent(self.bodies.len());
        self.bodies[index].0
    }

    fn vary_body(&mut self, body: Body) -> Body {
        match self.rng.u8(..12) {
            0 => body.motion(
                [Motion::Fixed, Motion::Kinematic, Motion::Dynamic, Motion::Dynamic][self.rng.usize(..4)],
            ),
            1 => body.shape(self.shapes[self.rng.usize(..self.shapes.len())].clone()),
            2 => body.position(self.pose().position).rotation(self.pose().rotation),
            3 => body.mass(self.number(100.0)),
            4 => body.velocity(self.vector(10.0)).angular_velocity(self.vector(10.0)),
            5 => body.friction(self.number(1.0)).restitution(self.number(1.0)),
            6 => body.linear_damping(self.number(9.0)).rolling_resistance(self.number(0.3)),
            7 => body.lock_translation([(); 3].map(|()| self.rng.bool())),
            8 => body.lock_rotation([(); 3].map(|()| self.rng.bool())),
            9 => body.mask(self.rng.u32(..4)).groups(self.rng.u32(..4)),
            10 => body.continuous(true),
            _ => body.report_contacts(true),
        }
    }

    fn vary_joint(&mut self, joint: Joint) -> Joint {
        use JointAxis::*;
        match self.rng.u8(..9) {
            0 => joint.on([SlideX, SlideY, SlideZ, TurnX, TurnY, TurnZ][self.rng.usize(..6)]),
            1 => joint.limits(-self.number(1.0), self.number(1.0)),
            2 => joint.spring(self.number(1e4), self.number(100.0)),
            3 => joint.velocity_motor(self.number(5.0), self.number(100.0)),
            4 => joint.position_motor(self.number(1.0), self.number(5.0), self.number(100.0)),
            5 => joint.friction(self.number(10.0)),
            6 => joint.cone(self.number(3.0)),
            7 => joint.break_force(self.number(1e4)),
            _ => joint.collide(self.rng.bool()),
        }
    }

    fn add_joint(&mut self) -> Result<(), Error> {
        let (a, b, anchor, other) = (self.body(), self.body(), self.pose().position, self.vector(2.0));
        let joint = match self.rng.u8(..7) {
            0 => Joint::ball(a, b, anchor),
            1 => Joint::hinge(a, b, anchor, other),
            2 => Joint::slider(a, b, anchor, other),
            3 => Joint::cylindrical(a, b, anchor, other),
            4 => Joint::six_axis(a, b, self.pose()),
            5 => Joint::distance(a, b, anchor, other),
            _ => Joint::rope(a, b, anchor, other),
        };
        let joint = self.vary_joint(joint);
        self.world.add_joint(joint).map(|joint| self.joints.push((joint, true)))
    }

    fn remove_body(&mut self, index: usize) -> Result<(), Error> {
        let body = self.bodies[index].0;
        let held: Vec<_> = self
            .world
            .joints()
            .filter(|(_, joint)| joint.bodies().contains(&body))
            .map(|(id, _)| id)
            .collect();
        self.world.remove_body(body)?;
        self.bodies[index].1 = false;
        self.joints.iter_mut().rev().take(400).for_each(|joint| joint.1 &= !held.contains(&joint.0));
        Ok(())
    }

    fn call_on_soft_things(&mut self) -> Result<(), Error> {
        let (pose, amount) = (self.pose(), self.number(1000.0));
        match (self.rng.u8(..3), self.cloths.last().copied(), self.fluids.last().copied()) {
            (0, None, _) => {
                self.cloths.push(self.world.add_cloth(Cloth::grid([1.0; 2], [3, 3]).position(pose.position))?)
            }
            (0, Some(cloth), _) if self.rng.bool() => {
                self.world.change_cloth(cloth, |cloth| cloth.drag(amount))?
            }
            (0, Some(cloth), _) => self.world.remove_deformable(cloth).map(|()| self.cloths.clear())?,
            (1, _, None) => {
                self.fluids.push(self.world.add_fluid(Fluid::new(0.2))?);
                self.world.fill(self.fluids[0], &Fill::new(cuboid([0.6; 3])).position(pose.position))?;
            }
            (1, _, Some(fluid)) => self.world.change_fluid(fluid, |fluid| fluid.density(500.0 + amount))?,
            (_, _, fluid) => fluid
                .into_iter()
                .try_for_each(|fluid| self.world.remove_fluid(fluid).map(|()| self.fluids.clear()))?,
        }
        Ok(())
    }

    fn call(&mut self) -> Result<(), Error> {
        let (body, vector, pose) = (self.body(), self.vector(20.0), self.pose());
        let joint = (!self.joints.is_empty()).then(|| self.recent(self.joints.len()));
        let mut world = std::mem::take(&mut self.world);
        let choice = self.rng.u8(..32);
        let changed = match (choice, joint) {
            (0..=4, _) => Some(world.change_body(body, |body| self.vary_body(body))),
            (5..=6, Some(joint)) => {
                Some(world.change_joint(self.joints[joint].0, |joint| self.vary_joint(joint)))
            }
            _ => None,
        };
        self.world = world;
        match (choice, joint) {
            _ if changed.is_some() => changed.unwrap_or(Ok(())),
            (7..=10, _) => {
                let shape = self.shapes[self.rng.usize(..self.shapes.len())].clone();
                let body = self.vary_body(Body::dynamic(shape).position(pose.position));
                self.world.add_body(body).map(|body| self.bodies.push((body, true)))?;
                // The oldest goes, so that the world stays small.
                self.bodies.len().checked_sub(40).map_or(Ok(()), |oldest| self.remove_body(oldest).or(Ok(())))
            }
            (11, _) => {
                let index = self.recent(self.bodies.len());
                self.remove_body(index)
            }
            (12..=14, _) => self.add_joint(),
            (15, Some(joint)) => {
                self.world.remove_joint(self.joints[joint].0).map(|()| self.joints[joint].1 = false)
            }
            (16, _) => self.world.set_velocity(body, vector, vector * 0.5),
            (17, _) => self.world.apply_force_at(body, vector, pose.position),
            (18, _) => self.world.apply_impulse_at(body, vector, pose.position),
            (19, _) => self.world.apply_torque(body, vector),
            (20, _) => self.world.move_to(body, pose),
            (21, _) => self.world.wake(body),
            (22, _) => self.world.shift_origin(vector * 1e-3),
            (23, _) if self.rng.u8(..8) == 0 => self.call_on_soft_things(),
            (24, _) => {
                self.check_query_trees();
                self.world.query().cast_ray(&Ray::segment(pose.position, vector)).map(drop)
            }
            (25, _) => self.world.body(body).map(|body| assert!(body.force().is_finite())),
            (26, _) => {
                self.world.debug_lines(DebugLayer::Contacts, |from, to| assert!((to - from).is_finite()));
                Ok(())
            }
            (27, _) if self.rng.u8(..20) == 0 => {
                self.world.set_sleeping(self.rng.u8(..4) > 0);
                Ok(())
            }
            _ => self.world.joints().try_for_each(|(_, joint)| self.world.body(joint.bodies()[0]).map(drop)),
        }
    }

    /// A restored world has no trees yet, so nothing in them can be stale.
    fn check_query_trees(&self) {
        let mut twin = new_world();
        twin.restore(&self.world.save());
        for (_, body) in self.world.bodies() {
            let ray = Ray::new(body.center_of_mass() + Vec3::Y, -Vec3::Y);
            assert_eq!(self.world.query().all_hits(&ray).ok(), twin.query().all_hits(&ray).ok());
        }
    }

    fn check(&self) {
        self.check_query_trees();
        let world = &self.world;
        for &(id, lives) in self.bodies.iter().rev().take(100) {
            assert_eq!(world.body(id).is_ok(), lives);
        }
        for &(id, lives) in self.joints.iter().rev().take(100) {
            assert_eq!(world.joint(id).is_ok(), lives);
        }
        for (_, body) in world.bodies() {
            assert!(body.pose().position.is_finite() && (body.pose().rotation.length() - 1.0).abs() < 1e-4);
            assert!(
                body.velocity().is_finite()
                    && body.angular_velocity().is_finite()
                    && body.force().is_finite()
            );
            assert!(!(body.is_sleeping() || body.motion() == Motion::Fixed) || body.velocity() == Vec3::ZERO);
        }
        // An island sleeps as a whole.
        let is_awake = |id: BodyId| {
            world.body(id).map(|body| body.motion() == Motion::Dynamic && !body.is_sleeping()).unwrap()
        };
        let joined = world.joints().filter(|(_, joint)| !joint.is_broken()).map(|(_, joint)| joint.bodies());
        for [a, b] in joined.chain(world.contacts().map(|contact| contact.bodies)) {
            assert!(
                !(is_awake(a) && world.body(b).unwrap().is_sleeping()
                    || is_awake(b) && world.body(a).unwrap().is_sleeping())
            );
        }
    }
}

fn new_monkey() -> Monkey {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let first = world.add_body(Body::dynamic(sphere(0.3))).unwrap();
    let shapes = vec![
        sphere(0.3),
        cuboid([0.5, 0.3, 0.7]),
        Shape::capsule(0.1, 0.6).unwrap(),
        Shape::cylinder(0.3, 0.2).unwrap(),
        cuboid([0.8; 3]).hollow().unwrap(),
    ];
    Monkey {
        rng: Rng::with_seed(4),
        world,
        shapes,
        bodies: vec![(first, true)],
        joints: vec![],
        cloths: vec![],
        fluids: vec![],
    }
}

/// Now and then there is time to fall asleep.
fn steps_after(call: u32) -> usize {
    if call.is_multiple_of(2000) { 90 } else { usize::from(call.is_multiple_of(25)) }
}

#[test]
fn a_file_saved_between_any_two_calls_goes_on_with_the_same_bits() {
    let [mut monkey, mut twin] = [(); 2].map(|()| new_monkey());
    let forces = |world: &World| world.bodies().map(|(_, body)| body.force()).collect::<Vec<_>>();
    for call in 1..=20_000_u32 {
        assert_eq!(monkey.call().is_ok(), twin.call().is_ok());
        if call.is_multiple_of(23) {
            reload(&mut twin.world);
            assert_eq!(forces(&twin.world), forces(&monkey.world), "call {call}");
        }
        for step in 0..steps_after(call) {
            [&mut twin, &mut monkey].into_iter().for_each(|monkey| monkey.world.step(DT).unwrap());
            assert_eq!(twin.world.state_hash(), monkey.world.state_hash(), "call {call}, step {step}");
            assert_eq!(twin.world.events(), monkey.world.events(), "call {call}, step {step}");
            if step % 8 == 1 {
                reload(&mut twin.world);
            }
        }
    }
}

#[test]
fn twenty_thousand_random_calls_break_nothing() {
    call_at_random(20_000);
}

#[test]
#[ignore = "slow: 100,000 calls"]
fn a_hundred_thousand_random_calls_break_nothing() {
    call_at_random(100_000);
}

fn call_at_random(calls: u32) {
    let mut monkey = new_monkey();
    let (mut refused, mut slept) = (0, 0);
    for call in 1..=calls {
        let hash = monkey.world.state_hash();
        if let Err(error) = monkey.call() {
            assert!(
                monkey.world.state_hash() == hash,
                "call {call} changed the world and then said: {error}"
            );
            refused += 1;
        }
        for _ in 0..steps_after(call) {
            monkey.world.step(DT).unwrap();
            monkey.check();
            slept += monkey.world.stats().sleeping_islands;
        }
    }
    assert!((calls / 100..calls / 2).contains(&refused) && slept > 100, "{refused} refused, {slept} slept");
}

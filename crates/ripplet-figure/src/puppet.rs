//! An animated figure in a world.

use crate::error::{Result, require};
use crate::footing::{Footing, MOST_FEET, Walker, ground};
use crate::{Ragdoll, RagdollPlan};
use ripplet::{Aabb, Motion, Object, Pose, Shape, Vec3, World};
use ripplet_animation::{Controller, Easing, Ik, Playback, Posture, Transform, Workspace};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// In seconds. Joints between limbs take so long to come to rest in a fall, and the bodies' motion dies away so fast in a recovery.
const HANDOVER: f32 = 0.1;
/// In m/s. What is faster may strike a figure before that sees it coming.
const FASTEST_BLOW: f32 = 100.0;

/// Plays a controller in a world. Call [`Self::before_step`] and [`Self::after_step`] round each of the world's steps, and on a GPU
/// `sync` before the second.
#[derive(Clone, Debug)]
pub struct Puppet {
    controller: Arc<Controller>,
    feet: Vec<usize>,
    ragdoll: Option<Ragdoll>,
    state: PuppetState,
    ik: Ik,
    workspace: Workspace,
    spare: Posture,
}

/// All that changes in a puppet. With a snapshot of its world, it goes on with the same bits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PuppetState {
    playback: Playback,
    footing: Footing,
    /// Now, and a step of `dt` ago.
    placements: [Transform; 2],
    postures: [Posture; 2],
    dt: f32,
    mode: Mode,
    /// The seconds since the mode began.
    age: f32,
    /// Of its motors, and whether they need setting.
    strength: f32,
    is_driven: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Mode {
    Animated,
    Physical {
        is_held: bool,
    },
    /// From two postures, the later first, that were a step apart.
    Recovering {
        from: [Posture; 2],
        step: f32,
        duration: f32,
    },
}

impl Puppet {
    /// At the start of its controller. `placement` is from its skeleton's frame to the world, and must be upright for root motion.
    pub fn new(controller: Arc<Controller>, placement: Transform, parameters: &[f32]) -> Self {
        let (playback, mut workspace, mut posture) =
            (controller.start(), Workspace::default(), Posture::default());
        controller.pose(&playback, parameters, &mut workspace, &mut posture);
        let state = PuppetState {
            playback,
            footing: Footing::default(),
            placements: [placement; 2],
            postures: [posture.clone(), posture.clone()],
            dt: 0.0,
            mode: Mode::Animated,
            age: 0.0,
            strength: 0.0,
            is_driven: false,
        };
        Self {
            controller,
            feet: Vec::new(),
            ragdoll: None,
            state,
            ik: Ik::default(),
            workspace,
            spare: posture,
        }
    }

    /// Keeps these joints on whatever fixed bodies are under them. Each is the end of a leg of two bones, and all the legs hang on one joint.
    pub fn with_feet(mut self, world: &World, feet: &[usize]) -> Result<Self> {
        let skeleton = self.controller.skeleton();
        let carries_all = |above: usize| {
            feet.iter().all(|&foot| skeleton.lineage(foot).skip(3).any(|joint| joint == above))
        };
        require(
            feet.len() <= MOST_FEET
                && (0..feet.len()).all(|index| !feet[..index].contains(&feet[index]))
                && feet.first().is_none_or(|&foot| skeleton.lineage(foot).any(carries_all)),
            || {
                format!(
                    "there may be {MOST_FEET} different feet, each with a knee and a hip above it, under a joint that they share"
                )
            },
        )?;
        self.feet = feet.into();
        self.plant(world, 0.0)?;
        let PuppetState { placements, postures: [now, before], .. } = &mut self.state;
        placements[1] = placements[0];
        before.set(now);
        Ok(self)
    }

    /// Adds colliders that follow it, and that it can fall with.
    pub fn with_ragdoll(self, world: &mut World, plan: &RagdollPlan) -> Result<Self> {
        let ragdoll = Ragdoll::new(world, self.controller.skeleton(), plan, self.placement())?;
        ragdoll.place(world, self.placement(), self.posture())?;
        Ok(Self { ragdoll: Some(ragdoll), ..self })
    }

    /// From its skeleton's frame to the world.
    pub fn placement(&self) -> Transform {
        self.state.placements[0]
    }

    /// How it holds itself.
    pub fn posture(&self) -> &Posture {
        &self.state.postures[0]
    }

    /// Those two as they were a step ago, and the length of that step.
    pub fn previous(&self) -> (Transform, &Posture, f32) {
        (self.state.placements[1], &self.state.postures[1], self.state.dt)
    }

    /// If it has one.
    pub fn ragdoll(&self) -> Option<&Ragdoll> {
        self.ragdoll.as_ref()
    }

    /// Whether the physics moves it.
    pub fn is_physical(&self) -> bool {
        matches!(self.state.mode, Mode::Physical { .. })
    }

    /// For a snapshot.
    pub fn state(&self) -> &PuppetState {
        &self.state
    }

    /// Goes back to a state of its own.
    pub fn restore(&mut self, state: PuppetState) -> Result<()> {
        require(
            state.postures.iter().all(|posture| posture.joints.len() == self.spare.joints.len()),
            || "the state is of another skeleton".into(),
        )?;
        self.state = state;
        Ok(())
    }

    /// The most torque with which each joint follows the animation while it is physical, in N·m. It is zero at first.
    pub fn set_strength(&mut self, torque: f32) -> Result<()> {
        require((0.0..=1e15).contains(&torque), || {
            format!("`strength` must be from 0 to 1e15, not {torque}")
        })?;
        self.state.strength = torque;
        Ok(())
    }

    /// Hands it to the physics, moving as it was.
    pub fn fall(&mut self, world: &mut World) -> Result<()> {
        self.release(world, false)
    }

    /// The same for all but its root limb, which the animation still carries.
    pub fn dangle(&mut self, world: &mut World) -> Result<()> {
        self.release(world, true)
    }

    fn release(&mut self, world: &mut World, is_held: bool) -> Result<()> {
        require(self.ragdoll.is_some(), || "the figure has no ragdoll".into())?;
        self.ragdoll.iter().try_for_each(|ragdoll| ragdoll.release(world, self.state.dt, is_held))?;
        match &mut self.state.mode {
            Mode::Physical { is_held: was_held } => *was_held &= is_held,
            mode => (*mode, self.state.age) = (Mode::Physical { is_held }, 0.0),
        }
        Ok(())
    }

    /// Takes it back from the physics where it lies, and fades from its motion there to its animation over some seconds.
    pub fn recover(&mut self, world: &mut World, duration: f32) -> Result<()> {
        require((0.0..=1e6).contains(&duration), || {
            format!("a recovery must take from 0 to 1e6 s, not {duration}")
        })?;
        let (Some(ragdoll), &Mode::Physical { is_held }) = (&self.ragdoll, &self.state.mode) else {
            return Ok(());
        };
        ragdoll.seize(world)?;
        let (skeleton, PuppetState { placements, postures, dt, .. }) =
            (self.controller.skeleton(), &mut self.state);
        let [now, rest] = [&postures[0], skeleton.rest()]
            .map(|posture| placements[0].point(skeleton.whole(posture, ragdoll.root()).translation));
        // It stands up on the fixed ground under it, or else where its hips stay as high as they are.
        let hips = (rest.y - placements[0].translation.y).abs();
        let level = ground(world, now - Vec3::Y * hips, hips)?.map_or(now.y - hips, |hit| hit.point.y);
        let y = if is_held { placements[0].translation.y } else { level };
        let moved = Transform {
            translation: Vec3 { y, ..placements[0].translation + (now - rest) },
            ..placements[0]
        };
        for (placement, posture) in placements.iter_mut().zip(postures.iter_mut()) {
            skeleton.shift(posture, ragdoll.root(), moved.inverse() * std::mem::replace(placement, moved));
        }
        (self.state.mode, self.state.age) =
            (Mode::Recovering { from: postures.clone(), step: *dt, duration }, 0.0);
        self.state.footing = Footing::default();
        Ok(())
    }

    /// Whether a dynamic body with at least this momentum towards it, in N·s, may touch it within `dt`. Falling then lets the blow
    /// land on limbs that give way.
    pub fn is_about_to_be_hit(&self, world: &World, momentum: f32, dt: f32) -> Result<bool> {
        let Some(ragdoll) = &self.ragdoll else { return Ok(false) };
        let limbs = || ragdoll.bodies().filter_map(|id| world.body(id).ok());
        let bounds = limbs().fold(Aabb::EMPTY, |bounds, limb| bounds.union(limb.shape().aabb(&limb.pose())));
        let is_threat = |object: Object| {
            let Object::Body(id) = object else { return false };
            let Some(body) = world
                .body(id)
                .ok()
                .filter(|body| body.motion() == Motion::Dynamic && ragdoll.bodies().all(|own| own != id))
            else {
                return false;
            };
            limbs().any(|limb| {
                let (towards, closing) =
                    (limb.center_of_mass() - body.center_of_mass(), body.velocity() - limb.velocity());
                body.mass() * body.velocity().dot(towards.normalize_or_zero()) >= momentum
                    && body
                        .shape()
                        .at(body.pose())
                        .sweep(closing * (1.5 * dt), limb.shape().at(limb.pose()))
                        .is_some()
            })
        };
        let around = Shape::sphere(0.5 * bounds.size().length() + FASTEST_BLOW * dt)?;
        Ok(!world.query().matching(&is_threat).overlaps(around.at(Pose::at(bounds.center())))?.is_empty())
    }

    /// Plays on by `dt` seconds, and aims its bodies or their motors at the result.
    pub fn before_step(&mut self, world: &mut World, parameters: &[f32], dt: f32) -> Result<()> {
        require(dt > 0.0 && dt.is_finite(), || format!("`dt` must be positive, not {dt}"))?;
        let state = &mut self.state;
        let travel = self.controller.advance(&mut state.playback, parameters, dt);
        state.postures.swap(0, 1);
        self.controller.pose(&state.playback, parameters, &mut self.workspace, &mut state.postures[0]);
        (state.placements[1], state.dt, state.age) = (state.placements[0], dt, state.age + dt);
        if state.mode != (Mode::Physical { is_held: false }) {
            let recovered = if let Mode::Recovering { duration, .. } = state.mode {
                fade(state.age, duration)
            } else {
                1.0
            };
            let moved = state.placements[0] * Transform::IDENTITY.towards(travel.into(), recovered);
            state.placements[0] = Transform { rotation: moved.rotation.normalize(), ..moved };
            self.plant(world, dt)?;
        }
        self.fade_from_physics();
        let Some(ragdoll) = &self.ragdoll else { return Ok(()) };
        // A limp one is left alone, so that it can sleep.
        let is_driven = self.is_physical() && self.state.strength > 0.0;
        if std::mem::replace(&mut self.state.is_driven, is_driven) || is_driven {
            ragdoll.drive(world, self.posture(), self.state.strength)?;
        }
        ragdoll.follow(world, self.placement(), self.posture())
    }

    /// Takes its posture from its bodies, if it is physical.
    pub fn after_step(&mut self, world: &World) -> Result<()> {
        let Some(ragdoll) = self.ragdoll.as_ref().filter(|_| self.is_physical()) else { return Ok(()) };
        ragdoll.read_easing(
            world,
            self.state.placements[0],
            &mut self.state.postures[0],
            fade(self.state.age, HANDOVER),
        )
    }

    fn plant(&mut self, world: &World, dt: f32) -> Result<()> {
        let PuppetState { footing, placements: [placement, _], postures: [posture, _], .. } = &mut self.state;
        footing.plant(
            world,
            Walker { skeleton: self.controller.skeleton(), feet: &self.feet, ik: &mut self.ik },
            placement,
            posture,
            dt,
        )
    }

    /// The old motion goes on and dies away, and the fade starts with no slope, so no velocity jumps.
    fn fade_from_physics(&mut self) {
        let Mode::Recovering { from: [last, earlier], step, duration } = &self.state.mode else { return };
        let (coasted, share) =
            (-HANDOVER * libm::expm1f(-self.state.age / HANDOVER), fade(self.state.age, *duration));
        self.spare.set(earlier);
        self.spare.blend(last, 1.0 + if *step > 0.0 { coasted / step } else { 0.0 });
        self.state.postures[0].blend(&self.spare, 1.0 - share);
        if share == 1.0 {
            self.state.mode = Mode::Animated;
        }
    }
}

fn fade(age: f32, duration: f32) -> f32 {
    if age < duration { Easing::Smooth.at(age / duration) } else { 1.0 }
}

//! A compiled scene.

use crate::Camera;
use crate::frame::Look;
use crate::kinds::Clock;
use crate::kinds::keyframes::Track;
use crate::kinds::probe::Probe;
use crate::kinds::timed::Parameters;
use crate::player::Player;
use crate::plugin::Behaviour;
use crate::script::Script;
use crate::warnings::Warnings;
use ripplet::{
    BodyId, CharacterId, DeformableId, DrainId, EmitterId, Error, FluidId, FractureId, JointId, Motion, Pose,
    Shape, TriggerId, Vec3, VehicleId, World,
};
use ripplet_figure::FigureError;
use std::collections::BTreeMap;

/// What a node became in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Handle {
    /// A body or each of its copies, or the limbs of a figure.
    Bodies(Vec<BodyId>),
    /// A joint.
    Joint(JointId),
    /// A cloth.
    Cloth(DeformableId),
    /// A rope.
    Rope(DeformableId),
    /// A soft body, or each of its copies.
    SoftBodies(Vec<DeformableId>),
    /// A fluid.
    Fluid(FluidId),
    /// An emitter.
    Emitter(EmitterId),
    /// A drain.
    Drain(DrainId),
    /// A trigger.
    Trigger(TriggerId),
    /// A character.
    Character(CharacterId),
    /// A vehicle.
    Vehicle(VehicleId),
    /// A fracture.
    Fracture(FractureId),
}

impl Handle {
    /// Its bodies, if it is [`Self::Bodies`].
    pub fn bodies(&self) -> &[BodyId] {
        if let Self::Bodies(ids) = self { ids } else { &[] }
    }

    /// Its cloth, rope or soft bodies, if it has any.
    pub fn deformables(&self) -> &[DeformableId] {
        match self {
            Self::Cloth(id) | Self::Rope(id) => std::slice::from_ref(id),
            Self::SoftBodies(ids) => ids,
            _ => &[],
        }
    }
}

/// Why a simulation could not take a step: the engine's own error, or one of a figure.
pub type StepError = FigureError;

/// How much a simulation holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Counts {
    /// Rigid bodies, fixed ones too.
    pub bodies: usize,
    /// Joints.
    pub joints: usize,
    /// Vertices of all cloth.
    pub cloth_vertices: usize,
    /// Vertices of all ropes.
    pub rope_vertices: usize,
    /// Vertices of all soft bodies.
    pub soft_body_vertices: usize,
    /// Particles of all fluids.
    pub particles: usize,
}

/// A world, with the names, probes and timing of the scene that it came from.
pub struct Simulation {
    pub(crate) name: String,
    /// Of all that it was compiled from: the scene's values but for `duration`, and the files that it names.
    pub(crate) fingerprint: u128,
    /// Of those files alone.
    pub(crate) files: u128,
    /// A hash of where the scene file lies, by which it is known again after an edit.
    pub(crate) origin: u64,
    pub(crate) world: World,
    pub(crate) handles: BTreeMap<String, Handle>,
    pub(crate) probes: Vec<Probe>,
    pub(crate) looks: Vec<Look>,
    /// Each with the copies that follow it, and their offsets from it.
    pub(crate) tracks: Vec<(Track, Vec<(BodyId, Vec3)>)>,
    pub(crate) script: Script,
    pub(crate) behaviours: Vec<Box<dyn Behaviour>>,
    pub(crate) shapes: BTreeMap<String, Shape>,
    pub(crate) players: Vec<Player>,
    pub(crate) parameters: Parameters,
    pub(crate) camera: Camera,
    pub(crate) clock: Clock,
    pub(crate) steps_taken: u64,
    pub(crate) warnings: Warnings,
}

impl Simulation {
    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to push on or add to. To remove what a node became makes later steps and frames fail.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// What each node became, by its path.
    pub fn handles(&self) -> impl Iterator<Item = (&str, &Handle)> {
        self.handles.iter().map(|(path, handle)| (path.as_str(), handle))
    }

    /// Every shape that it was built from, by a path such as `shape.cow` or `body.tank.shape`.
    pub fn shapes(&self) -> impl Iterator<Item = (&str, &Shape)> {
        self.shapes.iter().map(|(path, shape)| (path.as_str(), shape))
    }

    /// What the node at a path such as `body.crate` became.
    pub fn handle(&self, path: &str) -> Option<&Handle> {
        self.handles.get(path)
    }

    /// How the scene asks to be seen.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// The number of steps in the scene's duration.
    pub fn total_steps(&self) -> u64 {
        self.clock.steps
    }

    /// The number that it has taken.
    pub fn steps_taken(&self) -> u64 {
        self.steps_taken
    }

    /// Steps in a second.
    pub fn rate(&self) -> f64 {
        self.clock.rate
    }

    /// Seconds simulated so far.
    pub fn time(&self) -> f64 {
        self.steps_taken as f64 / self.clock.rate
    }

    /// Takes one step at the scene's rate.
    pub fn step(&mut self) -> Result<(), StepError> {
        self.step_with(|_| Ok(()))
    }

    /// The same. `input` is called once the scene has given its own orders, so a player's orders there replace them.
    pub fn step_with(
        &mut self,
        input: impl FnOnce(&mut World) -> Result<(), Error>,
    ) -> Result<(), StepError> {
        self.aim_keyframed_bodies((self.steps_taken + 1) as f64 / self.clock.rate)?;
        let (dt, parameters) = (self.clock.rate.recip() as f32, self.parameters.at(self.time()));
        let earlier =
            self.steps_taken.checked_sub(1).map(|step| self.parameters.at(step as f64 / self.clock.rate));
        self.players.iter_mut().try_for_each(|player| {
            player.before_step(&mut self.world, (earlier.as_deref(), &parameters), dt)
        })?;
        self.script.play(&mut self.world, self.steps_taken, self.clock.rate)?;
        let start = self.time();
        self.behaviours.iter().try_for_each(|own| own.before_step(&mut self.world, start, dt))?;
        input(&mut self.world)?;
        self.world.step(dt)?;
        // Probes and figures read every step.
        self.world.sync()?;
        self.players.iter_mut().try_for_each(|player| player.puppet.after_step(&self.world))?;
        self.steps_taken += 1;
        let time = self.time();
        self.world.events().iter().for_each(|event| self.warnings.record(event, time, &self.handles));
        Ok(())
    }

    fn aim_keyframed_bodies(&mut self, time: f64) -> Result<(), Error> {
        for (track, copies) in &self.tracks {
            let pose = track.pose_at(time);
            for &(id, offset) in copies {
                // One that ran away has been made fixed.
                if self.world.body(id)?.motion() == Motion::Kinematic {
                    self.world.move_to(id, Pose { position: pose.position + offset, ..pose })?;
                }
            }
        }
        Ok(())
    }

    /// What has gone wrong so far without stopping the run, each thing once.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lines()
    }

    /// The names of the probes' values.
    pub fn probe_columns(&self) -> impl Iterator<Item = &str> {
        self.probes.iter().flat_map(|probe| &probe.columns).map(String::as_str)
    }

    /// The probes' values now, in the order of [`Self::probe_columns`].
    pub fn probe_values(&self) -> Result<Vec<f64>, Error> {
        let mut row = Vec::new();
        self.probes.iter().try_for_each(|probe| probe.read(&self.world, &self.handles, &mut row))?;
        Ok(row)
    }

    /// How much the world holds.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for handle in self.handles.values() {
            let views = handle.deformables().iter().filter_map(|&id| self.world.deformable(id).ok());
            let vertices: usize = views.map(|view| view.positions().len()).sum();
            match handle {
                Handle::Bodies(ids) => counts.bodies += ids.len(),
                Handle::Character(_) | Handle::Vehicle(_) => counts.bodies += 1,
                Handle::Fracture(id) => {
                    counts.bodies += self.world.fracture(*id).map_or(0, |own| own.debris().len())
                }
                Handle::Trigger(_) | Handle::Emitter(_) | Handle::Drain(_) => {}
                Handle::Joint(_) => counts.joints += 1,
                Handle::Cloth(_) => counts.cloth_vertices += vertices,
                Handle::Rope(_) => counts.rope_vertices += vertices,
                Handle::SoftBodies(_) => counts.soft_body_vertices += vertices,
                Handle::Fluid(id) => {
                    counts.particles += self.world.fluid(*id).map_or(0, |fluid| fluid.count())
                }
            }
        }
        counts
    }
}

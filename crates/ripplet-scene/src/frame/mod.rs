//! What there is to see at one instant, as plain data.

mod between;
mod capture;
mod creases;
mod form;
mod skin;

pub(crate) use capture::Look;
pub use creases::Creases;
pub(crate) use form::FormLook;

use crate::Model;
use ripplet::{Aabb, DebugLayer, Pose, Quat, Shape, Vec3};
use ripplet_animation::{Posture, Transform};
use std::sync::Arc;

/// Red, green and blue, in sRGB.
pub type Color = [u8; 3];

/// The visible state of a simulation. Every frame of one simulation lists the same things in the same order.
///
/// The lists marked as detail are empty unless it is a [detailed frame](crate::Simulation::detailed_frame).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// Seconds since the start.
    pub time: f64,
    /// The acceleration of free fall.
    pub gravity: Vec3,
    /// The box round all that was in the scene at its start, but for planes.
    pub stage: Option<Aabb>,
    /// One group for each body node that does not break, and two for each vehicle: its chassis and its wheels.
    pub bodies: Vec<BodyGroup>,
    /// The two anchors of each joint of the kinds `rope` and `distance`, or `None` once it has broken.
    pub tethers: Vec<Option<[Vec3; 2]>>,
    /// One surface for each cloth node.
    pub cloths: Vec<Surface>,
    /// One strand for each rope node.
    pub ropes: Vec<Strand>,
    /// One surface for each soft body, copies included.
    pub soft_bodies: Vec<Surface>,
    /// One for each character, and two for each body that breaks: its outside and its cut faces.
    pub forms: Vec<Form>,
    /// The middle of each character, and then of each vehicle.
    pub travellers: Vec<Vec3>,
    /// One liquid for each fluid node.
    pub liquids: Vec<Liquid>,
    /// One for each figure node.
    pub figures: Vec<Figure>,
    /// The lines of each layer that has been [asked for](crate::Simulation::show_layers).
    pub lines: Vec<(DebugLayer, Vec<[Vec3; 2]>)>,
}

impl Frame {
    /// Those of the soft bodies, and then of the forms.
    pub fn solid_skins(&self) -> impl Iterator<Item = &Surface> {
        self.soft_bodies.iter().chain(self.forms.iter().map(|form| &form.surface))
    }
}

/// The copies of one body.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BodyGroup {
    /// The name of their node.
    pub name: String,
    /// Their shape.
    pub shape: Shape,
    /// Where each is.
    pub poses: Vec<Pose>,
    /// Detail: how each moves.
    pub movements: Vec<Movement>,
    /// Whether they never move.
    pub fixed: bool,
    /// Whether they are shells, whose contents should show.
    pub hollow: bool,
    /// The colour that the scene asks for.
    pub color: Option<Color>,
}

impl BodyGroup {
    /// Bodies that can move, with no name and no colour.
    pub fn new(shape: Shape, poses: Vec<Pose>) -> Self {
        Self {
            name: String::new(),
            shape,
            poses,
            movements: Vec::new(),
            fixed: false,
            hollow: false,
            color: None,
        }
    }
}

/// How a body moves, along the axes of the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// Its centre of mass.
    pub center: Vec3,
    /// The velocity of that, in m/s.
    pub velocity: Vec3,
    /// In rad/s.
    pub angular_velocity: Vec3,
}

impl Movement {
    /// The velocity of the part of the body that is at a point of the world.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(point - self.center)
    }
}

/// The skin of a cloth or a soft body. A tear changes its vertices and triangles.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Surface {
    /// The name of its node, which its copies share.
    pub name: String,
    /// Its vertices.
    pub positions: Vec<Vec3>,
    /// Detail: the velocity of each vertex.
    pub velocities: Vec<Vec3>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// The colour that the scene asks for.
    pub color: Option<Color>,
}

/// The surface of something that is rigid only in parts. The triangles of debris that has been removed shrink to a point.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Form {
    /// That of its node: `character`, `body` or `fracture`.
    pub kind: String,
    /// Its triangles.
    pub surface: Surface,
}

/// A rope.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Strand {
    /// The name of its node.
    pub name: String,
    /// Its vertices, in order along it.
    pub points: Vec<Vec3>,
    /// Detail: the velocity of each vertex.
    pub velocities: Vec<Vec3>,
    /// Detail: how each segment is turned. Its z axis is along the rope.
    pub rotations: Vec<Quat>,
    /// In metres.
    pub radius: f32,
    /// The colour that the scene asks for.
    pub color: Option<Color>,
}

/// The particles of one fluid.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Liquid {
    /// The name of its node.
    pub name: String,
    /// The distance between particles at rest.
    pub spacing: f32,
    /// Its density at rest, in kg/m³.
    pub density: f32,
    /// Where each particle is.
    pub positions: Vec<Vec3>,
    /// The velocity of each.
    pub velocities: Vec<Vec3>,
    /// Detail: the [id](ripplet::Particle::id) of each. They rise.
    pub ids: Vec<u64>,
    /// Detail: the pressure at each, in Pa.
    pub pressures: Vec<f32>,
    /// Where each of its emitters starts, and its top speed.
    pub sources: Vec<(Vec3, f32)>,
    /// The colour that the scene asks for.
    pub color: Option<Color>,
}

/// A model in a posture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Figure {
    /// The name of its node.
    pub name: String,
    /// What it looks like.
    pub model: Arc<Model>,
    /// From the model to the world.
    pub placement: Transform,
    /// How it holds itself.
    pub posture: Posture,
    /// Detail: the mean velocity of each vertex of its skin over the last step.
    pub velocities: Vec<Vec3>,
}

impl Figure {
    /// What it is drawn in where its materials are not.
    pub const COLOR: Color = [228, 196, 156];

    /// Its skin in the world.
    pub fn surface(&self) -> Surface {
        let positions = self.model.positions(&self.posture).into_iter().map(|at| self.placement.point(at));
        Surface {
            name: self.name.clone(),
            positions: positions.collect(),
            velocities: self.velocities.clone(),
            triangles: self.model.triangles(),
            color: Some(Self::COLOR),
        }
    }
}

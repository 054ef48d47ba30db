//! The objects that an export shows: what never changes about each, and its geometry in a frame.

use super::mesh::{Mesh, Placement};
use super::{Up, names, surface, tube};
use crate::{BodyGroup, Color, Creases, Form, Frame, Liquid, Surface};
use ripplet::geometry::ShapeKind;
use ripplet::{Aabb, Vec3};
use ripplet_compute::{Dispatcher, Pool};
use std::cell::RefCell;

const SCENERY: Color = [166, 174, 180];
const SHELL_OPACITY: f32 = 0.15;
/// A plane is written as a square with this many times the scene's diagonal for a side.
const PLANE_SIZE: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Body,
    Cloth,
    Rope,
    SoftBody,
    Figure,
    Form,
    Particles,
    LiquidSurface,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Body => "body",
            Self::Cloth => "cloth",
            Self::Rope => "rope",
            Self::SoftBody => "soft_body",
            Self::Figure => "figure",
            Self::Form => "form",
            Self::Particles => "fluid",
            Self::LiquidSurface => "surface",
        }
    }

    fn default_color(self) -> Color {
        match self {
            Self::Body | Self::Form => [233, 170, 70],
            Self::Cloth => [222, 76, 66],
            Self::Rope => [226, 214, 186],
            Self::Figure => crate::Figure::COLOR,
            Self::SoftBody => [112, 196, 96],
            Self::Particles | Self::LiquidSurface => [16, 92, 214],
        }
    }
}

/// A body with all its copies, a deformable, a figure, or a fluid's particles or surface.
pub(super) struct Actor {
    pub kind: Kind,
    /// Its place in a frame's list of its kind.
    index: usize,
    /// As the scene has it, so any text at all.
    pub name: String,
    /// Letters, digits and `_`, and no other actor's.
    pub identifier: String,
    color: Color,
    pub opacity: f32,
    /// Only solids have any.
    pub creases: Creases,
    pub rigid: Option<Rigid>,
    /// Only a fluid has one.
    pub spacing: f32,
    /// A liquid's surface is costly, so the last one is kept with its time for the other formats.
    last_surface: RefCell<Option<(f64, Mesh)>>,
}

pub(super) struct Rigid {
    /// In the body's own frame.
    pub shape: Mesh,
    /// Each copy in the first frame.
    pub start: Vec<Placement>,
    pub is_fixed: bool,
}

impl Actor {
    fn new(kind: Kind, index: usize, name: &str, color: Option<Color>) -> Self {
        Self {
            kind,
            index,
            name: name.into(),
            // With its kind first, it neither starts with a digit nor names a device on Windows.
            identifier: format!("{}_{name}", kind.name()),
            color: color.unwrap_or(kind.default_color()),
            opacity: 1.0,
            creases: Creases::default(),
            rigid: None,
            spacing: 0.0,
            last_surface: RefCell::default(),
        }
    }

    fn body(index: usize, group: &BodyGroup, stage: Option<Aabb>) -> Self {
        let shape = shape_of(group, stage);
        let color = group.color.or((group.fixed || group.hollow).then_some(SCENERY));
        Self {
            opacity: if group.hollow { SHELL_OPACITY } else { 1.0 },
            creases: Creases::new(&shape.positions, &shape.triangles),
            rigid: Some(Rigid { shape, start: placements(group).collect(), is_fixed: group.fixed }),
            ..Self::new(Kind::Body, index, &group.name, color)
        }
    }

    pub fn is_fixed(&self) -> bool {
        self.rigid.as_ref().is_some_and(|rigid| rigid.is_fixed)
    }

    pub fn triangles_of_copies(&self) -> usize {
        self.rigid.as_ref().map_or(0, |rigid| rigid.shape.triangles.len().saturating_mul(rigid.start.len()))
    }

    /// Red, green and blue in linear light.
    pub fn linear_color(&self) -> Vec3 {
        Vec3::from(self.color.map(|channel| match f32::from(channel) / 255.0 {
            low @ ..0.04045 => low / 12.92,
            high => libm::powf((high + 0.055) / 1.055, 2.4),
        }))
    }

    pub fn roughness(&self) -> f32 {
        if self.kind == Kind::LiquidSurface { 0.1 } else { 0.6 }
    }

    /// Those of a body's copies.
    pub fn placements(&self, frame: &Frame) -> Vec<Placement> {
        placements(&frame.bodies[self.index]).collect()
    }

    /// A mesh with its fields, and no points.
    pub fn blank(&self) -> Mesh {
        if self.kind == Kind::Particles { particles(&Liquid::default()) } else { Mesh::default() }
    }
}

fn particles(liquid: &Liquid) -> Mesh {
    Mesh {
        positions: liquid.positions.clone(),
        velocities: liquid.velocities.clone(),
        triangles: Vec::new(),
        ids: Some(liquid.ids.clone()),
        fields: vec![
            ("density", vec![liquid.density; liquid.positions.len()]),
            ("pressure", liquid.pressures.clone()),
        ],
    }
}

fn placements(group: &BodyGroup) -> impl Iterator<Item = Placement> {
    let movements = group.movements.iter().copied().chain(std::iter::repeat(Default::default()));
    group.poses.iter().zip(movements).map(|(&pose, movement)| Placement { pose, movement })
}

fn shape_of(group: &BodyGroup, stage: Option<Aabb>) -> Mesh {
    let (positions, triangles) = match (group.shape.kind(), group.shape.surface()) {
        (_, Some(surface)) => (surface.vertices().to_vec(), surface.triangles().to_vec()),
        (ShapeKind::Plane { normal }, _) => {
            let stage = stage.unwrap_or(Aabb::from_points([Vec3::ZERO]).expanded(0.5));
            let center = group.poses.first().map_or(Vec3::ZERO, |pose| pose.to_local(stage.center()));
            let across =
                normal.perpendicular().normalize_or_zero() * (0.5 * PLANE_SIZE * stage.size().length());
            let (foot, ahead) = (center - normal * normal.dot(center), normal.cross(across));
            let corners = [across + ahead, ahead - across, -across - ahead, across - ahead];
            (corners.map(|corner| foot + corner).to_vec(), vec![[0, 1, 2], [0, 2, 3]])
        }
        _ => Default::default(),
    };
    Mesh { positions, triangles, ..Mesh::default() }
}

/// The actors of one simulation, which all its exporters share.
pub(super) struct Cast {
    pub actors: Vec<Actor>,
    pool: Pool,
}

impl Cast {
    pub fn new(first: &Frame, threads: usize) -> Self {
        let mut actors: Vec<Actor> =
            (0..).zip(&first.bodies).map(|(index, group)| Actor::body(index, group, first.stage)).collect();
        for (index, cloth) in first.cloths.iter().enumerate() {
            actors.push(Actor::new(Kind::Cloth, index, &cloth.name, cloth.color));
        }
        for (index, rope) in first.ropes.iter().enumerate() {
            actors.push(Actor::new(Kind::Rope, index, &rope.name, rope.color));
        }
        for (index, body) in first.soft_bodies.iter().enumerate() {
            let creases = Creases::new(&body.positions, &body.triangles);
            actors.push(Actor { creases, ..Actor::new(Kind::SoftBody, index, &body.name, body.color) });
        }
        for (index, figure) in first.figures.iter().map(crate::Figure::surface).enumerate() {
            let creases = Creases::new(&figure.positions, &figure.triangles);
            actors.push(Actor { creases, ..Actor::new(Kind::Figure, index, &figure.name, None) });
        }
        for (index, Form { kind, surface }) in first.forms.iter().enumerate() {
            let (creases, identifier) =
                (Creases::new(&surface.positions, &surface.triangles), format!("{kind}_{}", surface.name));
            actors.push(Actor {
                creases,
                identifier,
                ..Actor::new(Kind::Form, index, &surface.name, surface.color)
            });
        }
        for (index, liquid) in first.liquids.iter().enumerate() {
            for kind in [Kind::Particles, Kind::LiquidSurface] {
                actors.push(Actor {
                    spacing: liquid.spacing,
                    ..Actor::new(kind, index, &liquid.name, liquid.color)
                });
            }
        }
        let wanted: Vec<String> = actors.iter().map(|actor| actor.identifier.clone()).collect();
        actors.iter_mut().zip(names::identifiers(&wanted)).for_each(|(actor, free)| actor.identifier = free);
        let threads = if first.liquids.is_empty() { 1 } else { threads };
        Self { actors, pool: Pool::new(threads, Dispatcher::default()) }
    }

    /// An actor as it lies in the world, in a detailed frame.
    pub fn mesh(&self, actor: &Actor, frame: &Frame, up: Up) -> Mesh {
        let skin = |Surface { positions, velocities, triangles, .. }: &Surface| Mesh {
            positions: positions.clone(),
            velocities: velocities.clone(),
            triangles: triangles.clone(),
            ..Mesh::default()
        };
        let mesh = match actor.kind {
            Kind::Body => actor
                .rigid
                .as_ref()
                .map(|rigid| rigid.shape.repeated(&actor.placements(frame)))
                .unwrap_or_default(),
            Kind::Cloth => skin(&frame.cloths[actor.index]),
            Kind::Rope => tube::tube(&frame.ropes[actor.index]),
            Kind::SoftBody => skin(&frame.soft_bodies[actor.index]),
            Kind::Figure => skin(&frame.figures[actor.index].surface()),
            Kind::Form => skin(&frame.forms[actor.index].surface),
            Kind::Particles => particles(&frame.liquids[actor.index]),
            Kind::LiquidSurface => {
                let (mut last, liquid) = (actor.last_surface.borrow_mut(), &frame.liquids[actor.index]);
                last.take_if(|(time, _)| *time != frame.time);
                let make = || (frame.time, self.pool.run(|team| surface::surface(liquid, team)));
                last.get_or_insert_with(make).1.clone()
            }
        };
        mesh.turned(up)
    }
}

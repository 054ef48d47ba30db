//! What a frame shows, by the node that it came from: for picking, and for marking what is chosen.

use crate::document::{Document, NodeRef};
use ripplet::geometry::{Capsule, Placed, Sphere, Triangle};
use ripplet::{Aabb, Pose, Ray, Vec3};
use ripplet_scene::{BodyGroup, Figure, Frame, Liquid, Strand, Surface};

#[derive(Clone, Copy)]
enum Thing<'a> {
    Bodies(&'a BodyGroup),
    Surface(&'a Surface),
    Rope(&'a Strand),
    Liquid(&'a Liquid),
    Figure(&'a Figure),
}

fn things<'a>(frame: &'a Frame, document: &Document) -> Vec<(NodeRef, Thing<'a>)> {
    let of = |kind, name: &str| NodeRef::new(kind, name);
    // A vehicle's groups have its path for a name.
    let owner = |name: &str| match name.strip_prefix("vehicle.").filter(|_| !document.has(&of("body", name)))
    {
        Some(car) => of(
            "vehicle",
            car.strip_suffix(".wheels").filter(|_| !document.has(&of("vehicle", car))).unwrap_or(car),
        ),
        None => of("body", name),
    };
    let mut all: Vec<_> =
        frame.bodies.iter().map(|group| (owner(&group.name), Thing::Bodies(group))).collect();
    all.extend(frame.cloths.iter().map(|own| (of("cloth", &own.name), Thing::Surface(own))));
    all.extend(frame.soft_bodies.iter().map(|own| (of("soft_body", &own.name), Thing::Surface(own))));
    all.extend(frame.forms.iter().map(|form| {
        (
            NodeRef::holding(
                &[form.kind.as_str().into(), form.surface.name.as_str().into()],
                document.catalog,
            ),
            Thing::Surface(&form.surface),
        )
    }));
    all.extend(frame.ropes.iter().map(|own| (of("rope", &own.name), Thing::Rope(own))));
    all.extend(frame.liquids.iter().map(|own| (of("fluid", &own.name), Thing::Liquid(own))));
    all.extend(frame.figures.iter().map(|own| (of("figure", &own.name), Thing::Figure(own))));
    all
}

fn nearest(distances: impl Iterator<Item = Option<f32>>) -> Option<f32> {
    distances.flatten().min_by(f32::total_cmp)
}

fn distance<'a>(figure: impl Into<Placed<'a>>, ray: &Ray) -> Option<f32> {
    figure.into().cast_ray(ray).map(|hit| hit.distance)
}

impl Thing<'_> {
    /// Along a ray. Nothing is thinner than `spread` times its distance.
    fn distance(self, ray: &Ray, spread: f32) -> Option<f32> {
        match self {
            Self::Bodies(group) => nearest(
                group.poses.iter().map(|&pose| distance(group.shape.at(pose), ray).filter(|&far| far > 0.0)),
            ),
            Self::Surface(surface) => nearest(surface.triangles.iter().map(|corners| {
                distance(Triangle(corners.map(|corner| surface.positions[corner as usize])), ray)
            })),
            Self::Rope(rope) => nearest(rope.points.windows(2).map(|ends| {
                let radius = rope.radius.max(spread * (ends[0] - ray.origin()).length());
                distance(Capsule { ends: [ends[0], ends[1]], radius }, ray)
            })),
            Self::Liquid(liquid) => {
                let is_near =
                    |at: &&Vec3| (**at - ray.origin()).cross(ray.direction()).length() < liquid.spacing;
                nearest(
                    liquid
                        .positions
                        .iter()
                        .filter(is_near)
                        .map(|&center| distance(Sphere { center, radius: 0.8 * liquid.spacing }, ray)),
                )
            }
            Self::Figure(figure) => Thing::Surface(&figure.surface()).distance(ray, spread),
        }
    }

    /// Whether what is behind it shows.
    fn is_clear(self) -> bool {
        matches!(self, Self::Liquid(_)) || self.is_shell()
    }

    fn is_shell(self) -> bool {
        matches!(self, Self::Bodies(group) if group.hollow && group.fixed)
    }

    fn can_move(self) -> bool {
        !matches!(self, Self::Liquid(_) | Self::Bodies(BodyGroup { fixed: true, .. }))
    }

    fn boxes(self) -> Vec<(Aabb, Pose)> {
        let around = |points: &[Vec3], margin| {
            vec![(Aabb::from_points(points.iter().copied()).expanded(margin), Pose::IDENTITY)]
        };
        match self {
            Self::Bodies(group) if group.shape.surface().is_none() => Vec::new(),
            Self::Bodies(group) => match group.poses[..] {
                [pose] => vec![(group.shape.aabb(&Pose::IDENTITY), pose)],
                _ => vec![(
                    group.poses.iter().fold(Aabb::EMPTY, |all, pose| all.union(group.shape.aabb(pose))),
                    Pose::IDENTITY,
                )],
            },
            Self::Surface(surface) => around(&surface.positions, 0.0),
            Self::Rope(rope) => around(&rope.points, rope.radius),
            Self::Liquid(liquid) => around(&liquid.positions, 0.5 * liquid.spacing),
            Self::Figure(figure) => around(&figure.surface().positions, 0.0),
        }
    }
}

pub(super) struct Picked {
    pub node: NodeRef,
    pub point: Vec3,
    pub can_move: bool,
}

/// What a ray meets. It passes through a fixed shell to anything in it, and through liquid to what can move.
pub(super) fn pick(frame: &Frame, document: &Document, ray: &Ray, spread: f32) -> Option<Picked> {
    let met = things(frame, document)
        .into_iter()
        .filter_map(|(node, thing)| Some((thing.distance(ray, spread)?, node, thing)));
    let mut met: Vec<_> = met.collect();
    met.sort_by(|a, b| a.0.total_cmp(&b.0));
    let solid = met.iter().position(|own| !own.2.is_clear());
    let seen = &met[..solid.map_or(met.len(), |solid| solid + 1)];
    let is_plane = |thing: Thing| matches!(thing, Thing::Bodies(group) if group.shape.surface().is_none());
    let rank = |thing: Thing| (!thing.can_move(), is_plane(thing), thing.is_shell());
    let (far, node, thing) = seen.iter().min_by_key(|own| rank(own.2))?;
    Some(Picked { node: node.clone(), point: ray.at(*far), can_move: thing.can_move() })
}

/// Boxes round what a node shows, each in the frame of a pose.
pub(super) fn boxes_of(frame: &Frame, document: &Document, node: &NodeRef) -> Vec<(Aabb, Pose)> {
    let own = things(frame, document)
        .into_iter()
        .filter(|(own, _)| own == node)
        .flat_map(|(_, thing)| thing.boxes());
    own.filter(|(bounds, _)| bounds.size().is_finite() && bounds.size().min_element() >= 0.0).collect()
}

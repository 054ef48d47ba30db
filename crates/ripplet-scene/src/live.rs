//! Edits to a scene that a running simulation can take over.
//!
//! The edited scene is compiled afresh, which gives it the same handles, and is then given the running world. So whatever
//! lives outside the world is new at no cost, and only the world's own objects have to be told.

use crate::catalog::Catalog;
use crate::error::{Place, Result};
use crate::graph::document::Item;
use crate::graph::schema::{Absent, Kind, Type};
use crate::graph::{Graph, Node};
use crate::kinds::shape::Shapes;
use crate::kinds::{body, cloth, drain, emitter, fluid, fracture, joint, rope, set_scene_keys, soft_body};
use crate::plugin::add_liquid_stages;
use crate::{Handle, Moment, Scene, Simulation};
use ripplet::BodyId;
use std::collections::BTreeMap;

/// Their nodes add nothing to the world, so they may change, come and go.
const OUTSIDE_THE_WORLD: &[&str] = &["probe", "explosion", "camera", "material", "look", "light"];
/// Theirs may come and go, since another node must name them to use them.
const USED_BY_NAME: &[&str] = &["shape", "fill", "model", "motion"];
/// Their keys are laid over the old ones, so one that is taken away would stay.
const OVERLAID: &[&str] = &["joint", "cloth", "rope", "soft_body"];

/// They only watch.
const ONLOOKERS: &[&str] = &["probe", "camera", "material", "look", "light", "sun", "sky", "duration"];

const PAINT: &[&str] = &["color", "material"];
const SURFACE: &[&str] = &["slip", "contact_angle"];
const DEFORMABLE: &[&str] = &["friction", "drag", "damping", "self_collision", "effort", "groups"];

#[rustfmt::skip]
const LIVE_KEYS: &[(&str, &[&[&str]])] = &[
    ("scene", &[&["duration", "gravity", "sleeping", "broad_phase", "neighbour_search", "air", "sun", "sky"]]),
    ("body", &[PAINT, SURFACE, &[
        "density", "mass", "friction", "restitution", "rolling_resistance", "linear_damping", "angular_damping",
        "lock_translation", "lock_rotation", "continuous", "groups", "mask", "model",
    ]]),
    ("joint", &[&[
        "length", "cone", "twist", "limits", "spring", "friction", "velocity_motor", "position_motor", "break_force",
        "break_torque", "collide",
    ]]),
    ("cloth", &[PAINT, SURFACE, DEFORMABLE, &[
        "area_density", "stretch_stiffness", "shear_stiffness", "bend_stiffness", "strength", "aerodynamics",
    ]]),
    ("rope", &[PAINT, DEFORMABLE, &["length", "linear_density", "stretch_stiffness", "bend_stiffness", "twist_stiffness"]]),
    ("soft_body", &[PAINT, SURFACE, DEFORMABLE, &["youngs_modulus", "poissons_ratio", "yield_stress"]]),
    ("fluid", &[&[
        "density", "viscosity", "viscosity_model", "shear_thinning", "surface_tension", "solver", "groups", "color", "look",
    ]]),
    ("emitter", &[&["disc", "rectangle", "position", "direction", "rotation", "speed", "body"]]),
    ("drain", &[&["shape", "outside", "position", "rotation", "body", "mask"]]),
    ("character", &[PAINT, &["height", "walk", "jumps"]]),
    ("vehicle", &[PAINT, &["throttle", "brake", "handbrake", "steering", "gear", "model"]]),
    ("fracture", &[PAINT, &["cuts"]]),
    ("parameter", &[&["value"]]),
];

impl Catalog {
    /// Whether a running simulation can take over a change to this key, in [`Scene::resume`].
    pub fn is_live(&self, kind: &Kind, key: &str) -> bool {
        let lists = LIVE_KEYS.iter().filter(|(name, _)| *name == kind.name).flat_map(|(_, lists)| *lists);
        self.is_outside_the_world(kind) || lists.flat_map(|keys| *keys).any(|live| *live == key)
    }

    fn is_outside_the_world(&self, kind: &Kind) -> bool {
        OUTSIDE_THE_WORLD.contains(&kind.name) || self.plugins.iter().any(|own| own.kind.name == kind.name)
    }

    /// Whether all that differs between two nodes is live.
    fn differs_live(&self, kind: &Kind, old: &Item, new: &Item) -> bool {
        kind.params.iter().filter(|param| !matches!(param.ty, Type::Named(_))).all(|param| {
            let is_overlaid = OVERLAID.contains(&kind.name) && !PAINT.contains(&param.name);
            let stays_behind = match (old.get(param.name), new.get(param.name)) {
                (None, None) => return true,
                (Some(old), Some(new)) if old.is_like(new) => return true,
                (Some(old), Some(new)) => old.entries().any(|(key, _)| new.get(key).is_none()),
                (Some(_), None) => !matches!(param.absent, Absent::Default(_)),
                (None, Some(_)) => false,
            };
            self.is_live(kind, param.name) && !(is_overlaid && stays_behind)
        })
    }
}

/// Whether all the keys of two tables are `alike`, each with its value or none.
fn all_keys(old: &Item, new: &Item, alike: impl Fn(&str, Option<&Item>, Option<&Item>) -> bool) -> bool {
    old.entries().chain(new.entries()).all(|(key, _)| alike(key, old.get(key), new.get(key)))
}

fn are_alike(old: Option<&Item>, new: Option<&Item>) -> bool {
    old.zip(new).is_some_and(|(old, new)| old.is_like(new))
}

/// Whether two versions of a node differ in their looks alone.
fn moves_alike(kind: &str, old: &Item, new: &Item) -> bool {
    let is_a_look = |key: &str| {
        PAINT.contains(&key) || matches!((kind, key), ("fluid", "look") | ("body" | "vehicle", "model"))
    };
    let is_built_in = LIVE_KEYS.iter().any(|(name, _)| *name == kind);
    all_keys(old, new, |key, old, new| is_built_in && is_a_look(key) || are_alike(old, new))
}

impl Scene {
    /// Whether it differs from another only in what is drawn and measured, and in its duration.
    #[doc(hidden)]
    pub fn moves_like(&self, other: &Self) -> bool {
        all_keys(&self.document, &other.document, |key, old, new| {
            let nodes_alike = |(old, new)| {
                all_keys(old, new, |_, old, new| {
                    old.zip(new).is_some_and(|(old, new)| moves_alike(key, old, new))
                })
            };
            let holds_nodes = self.catalog.kinds().any(|(kind, _)| kind.name == key);
            ONLOOKERS.contains(&key)
                || if holds_nodes { old.zip(new).is_some_and(nodes_alike) } else { are_alike(old, new) }
        })
    }

    /// Makes a `simulation` that has just been compiled from it go on from a `moment` of an `earlier` version of it, if
    /// the two differ only in [live](Catalog::is_live) keys. If they differ in more, the simulation stays at its start.
    pub fn resume(&self, mut simulation: Simulation, earlier: &Self, moment: &Moment) -> Result<Simulation> {
        if simulation.fingerprint != self.fingerprint(simulation.files)
            || moment.scene.fingerprint != earlier.fingerprint(moment.scene.files)
        {
            return Err(Place::whole(&self.name())
                .error("the simulation or the moment is of another scene", "compile each from its own"));
        }
        let Some(changed) = self.changes_since(earlier).filter(|_| moment.scene.files == simulation.files)
        else {
            return Ok(simulation);
        };
        let start = simulation.save();
        simulation.adopt(moment)?;
        simulation.world.clear_liquid_stages();
        add_liquid_stages(&simulation.behaviours, &mut simulation.world);
        let (graph, mut files) = (self.graph()?, self.files());
        if changed.contains(&String::new()) {
            set_scene_keys(&graph.root, &mut simulation.world)?;
        }
        fluid::set_methods(&graph, &mut simulation.world)?;
        let mut shapes = Shapes::new(&graph, &mut files);
        let mut nodes = self.catalog.kinds().flat_map(|(kind, _)| graph.nodes(kind)).map(|(_, node)| node);
        // What the running world refuses, such as a change to a body that has broken, a fresh one has taken already.
        match nodes.all(|node| {
            !changed.contains(&node.path) || simulation.update(node, &graph, &mut shapes).is_some()
        }) {
            true => Ok(simulation),
            false => simulation.restore(&start).map(|()| simulation),
        }
    }

    /// The paths of the nodes that differ, if all of that is live. The scene's own path is empty.
    fn changes_since(&self, earlier: &Self) -> Option<Vec<String>> {
        let (catalog, before, now) = (self.catalog, &earlier.document, &self.document);
        let mut changed = Vec::new();
        for (kind, _) in catalog.kinds() {
            let (olds, news) = (before.get(kind.name), now.get(kind.name));
            let is_optional = catalog.is_outside_the_world(kind) || USED_BY_NAME.contains(&kind.name);
            for (name, _) in olds.into_iter().chain(news).flat_map(Item::entries) {
                match [olds, news].map(|nodes| nodes?.get(name)) {
                    [Some(old), Some(new)] if moves_alike(kind.name, old, new) => {}
                    [Some(old), Some(new)] if catalog.differs_live(kind, old, new) => {
                        changed.push(format!("{}.{name}", kind.name));
                    }
                    [None, _] | [_, None] if is_optional => {}
                    _ => return None,
                }
            }
        }
        let is_of_the_world = |key: &str| ["gravity", "sleeping", "broad_phase", "air"].contains(&key);
        let is_same_world =
            all_keys(before, now, |key, old, new| !is_of_the_world(key) || are_alike(old, new));
        changed.extend((!is_same_world).then(String::new));
        catalog.differs_live(catalog.root(), before, now).then_some(changed)
    }
}

/// The keys were read when the scene was compiled, so reading them again cannot fail.
fn overlaid<D: Clone>(node: &Node, keys: fn(D, &Node) -> Result<D>) -> impl FnOnce(D) -> D {
    move |old| keys(old.clone(), node).unwrap_or(old)
}

impl Simulation {
    /// Tells the world of a node's new keys, if it can be told.
    fn update<'a>(&mut self, node: &'a Node, graph: &'a Graph, shapes: &mut Shapes<'a>) -> Option<()> {
        let Self { world, handles, .. } = self;
        let first_body = |handle: &Handle| match *handle {
            Handle::Vehicle(id) => Some(world.vehicle(id).ok()?.body()),
            _ => handle.bodies().first().copied(),
        };
        let carriers: BTreeMap<&String, BodyId> =
            handles.iter().filter_map(|(path, handle)| Some((path, first_body(handle)?))).collect();
        let id_of = |body: &Node| carriers[&body.path];
        let is_fractured = |(_, own): (_, &Node)| {
            graph.node_at(own, &fracture::OF).is_some_and(|body| body.path == node.path)
        };
        let outcome = match handles.get(&node.path) {
            Some(Handle::Bodies(_)) if graph.nodes(&fracture::FRACTURE).any(is_fractured) => return None,
            Some(Handle::Bodies(ids)) => {
                ids.iter().try_for_each(|&id| world.change_body(id, overlaid(node, body::with_material)))
            }
            Some(&Handle::Joint(id)) => world.change_joint(id, overlaid(node, joint::with_drives)),
            Some(&Handle::Cloth(id)) => world.change_cloth(id, overlaid(node, cloth::with_material)),
            Some(&Handle::Rope(id)) => world.change_rope(id, overlaid(node, rope::with_material)),
            Some(Handle::SoftBodies(ids)) => ids
                .iter()
                .try_for_each(|&id| world.change_soft_body(id, overlaid(node, soft_body::with_material))),
            Some(&Handle::Fluid(id)) => {
                let new = fluid::describe(node).ok()?;
                world.change_fluid(id, |_| new)
            }
            Some(&Handle::Emitter(id)) => {
                let &Handle::Fluid(fluid) = handles.get(&emitter::fluid_of(node, graph).ok()?.path)? else {
                    return None;
                };
                let new = emitter::describe(node, graph, fluid, id_of).ok()?;
                world.change_emitter(id, |_| new)
            }
            Some(&Handle::Drain(id)) => {
                let new = drain::describe(node, graph, shapes, id_of).ok()?;
                world.change_drain(id, |_| new)
            }
            _ => Ok(()),
        };
        outcome.ok()
    }
}

#[test]
fn every_live_key_is_declared() {
    let catalog = Catalog::default();
    let kinds = catalog.root().family();
    let kind = |name: &str| kinds.iter().find(|kind| kind.name == name).unwrap_or_else(|| panic!("{name}"));
    [OUTSIDE_THE_WORLD, USED_BY_NAME, OVERLAID].concat().into_iter().for_each(|name| _ = kind(name));
    for (name, lists) in LIVE_KEYS {
        lists.concat().iter().for_each(|key| assert!(kind(name).param(key).is_some(), "{name}.{key}"));
    }
}

//! Kinds of node that act on the world before every step.

use crate::error::Result;
use crate::graph::schema::{Kind, Param};
use crate::graph::{Graph, Node};
use crate::{Handle, InputError};
use ripplet::{Error, LiquidParticles, LiquidStage, Vec3, World};
use std::collections::BTreeMap;
use std::fmt::Display;

type Build = fn(&Keys<'_>) -> Result<Box<dyn Behaviour>>;

/// A kind of node of your own, for a [`Catalog`](super::nodes::Catalog).
pub struct Plugin {
    pub(crate) kind: Kind,
    pub(crate) about: &'static str,
    build: Build,
}

impl Plugin {
    /// `about` says in a sentence what such nodes are. `build` is called for each, once its keys have been checked.
    pub const fn new(kind: Kind, about: &'static str, build: Build) -> Self {
        Self { kind, about, build }
    }

    /// Those of its nodes, in name order.
    pub(crate) fn behaviours(
        &self,
        graph: &Graph,
        handles: &BTreeMap<String, Handle>,
    ) -> Result<Vec<Box<dyn Behaviour>>> {
        graph.nodes(&self.kind).map(|(_, node)| (self.build)(&Keys { node, graph, handles })).collect()
    }
}

/// What a node does. It must depend on its arguments alone: then snapshots are whole, and every run has the same bits.
pub trait Behaviour: Send + Sync {
    /// Called before the step of `dt` seconds that starts at `time`.
    fn before_step(&self, world: &mut World, time: f64, dt: f32) -> std::result::Result<(), Error>;

    /// What it does to the liquid in every substep, if anything.
    fn liquid_stage(&self) -> Option<Box<dyn LiquidStage>> {
        None
    }
}

struct Stage(Box<dyn LiquidStage>);

impl LiquidStage for Stage {
    fn accelerate(&self, particles: &LiquidParticles<'_>, accelerations: &mut [Vec3]) {
        self.0.accelerate(particles, accelerations);
    }
}

pub(crate) fn add_liquid_stages(behaviours: &[Box<dyn Behaviour>], world: &mut World) {
    behaviours
        .iter()
        .filter_map(|own| own.liquid_stage())
        .for_each(|stage| world.add_liquid_stage(Stage(stage)));
}

/// The checked values of one node. To ask for a key that has no such value is an error, which names the key.
#[derive(Clone, Copy)]
pub struct Keys<'a> {
    pub(crate) node: &'a Node,
    pub(crate) graph: &'a Graph,
    handles: &'a BTreeMap<String, Handle>,
}

impl<'a> Keys<'a> {
    /// Whether the key is given, or has a default.
    pub fn has(&self, key: &Param) -> bool {
        self.node.has(key)
    }

    /// True or false.
    pub fn flag(&self, key: &Param) -> Result<bool> {
        self.node.get(key)
    }

    /// A number.
    pub fn number(&self, key: &Param) -> Result<f32> {
        self.node.get(key)
    }

    /// A list of numbers.
    pub fn numbers(&self, key: &Param) -> Result<Vec<f32>> {
        self.node.get(key)
    }

    /// Three numbers.
    pub fn vector(&self, key: &Param) -> Result<Vec3> {
        self.node.get(key)
    }

    /// A text, a choice or a path.
    pub fn text(&self, key: &Param) -> Result<&'a str> {
        self.node.get(key)
    }

    /// The table at a key, or each of a list of them.
    pub fn tables(&self, key: &Param) -> Result<Vec<Self>> {
        Ok(self.graph.nodes_at(self.node, key)?.into_iter().map(|node| Self { node, ..*self }).collect())
    }

    /// What the node that a key names became, or each of a list of them.
    pub fn handles(&self, key: &Param) -> Result<Vec<&'a Handle>> {
        Ok(self
            .graph
            .nodes_at(self.node, key)?
            .iter()
            .filter_map(|node| self.handles.get(&node.path))
            .collect())
    }

    /// An error at a key's line.
    pub fn error(&self, key: &Param, cause: impl Display, help: impl Into<String>) -> InputError {
        self.node.error(key, cause, help)
    }
}

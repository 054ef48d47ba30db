//! Models: what a body or a figure is drawn as.

use super::mesh_file::MeshFiles;
use super::placement::{POSITION, ROTATION, pose};
use crate::Model;
use crate::appearance::mannequin;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, Param, Type};
use ripplet::Vec3;
use ripplet_animation::{Transform, humanoid};
use std::sync::Arc;

static FILE: Param = Param::new("file", Type::File, "A glTF file, with its materials, skins and clips.");
static HUMANOID: Param = Param::new(
    "humanoid",
    Type::Number(1e-2, 1e2),
    "In place of `file`: the built-in figure, of this height. It faces +z.",
)
.unit("m");
static SCALE: Param = Param::new("scale", Type::Number(1e-6, 1e6), "Multiplies its size.").default("1");
pub(super) static MODEL: Kind =
    Kind::new("model", &[&FILE, &HUMANOID, &SCALE, &POSITION, &ROTATION]).alternatives(&["file", "humanoid"]);
pub(super) static ANY_MODEL: [Type; 2] = [Type::Edge(&[&MODEL]), Type::Table(&MODEL)];

pub(super) fn is_humanoid(node: &Node) -> bool {
    node.has(&HUMANOID)
}

/// With its place in what it is the model of.
pub(crate) fn load(node: &Node, files: &mut MeshFiles) -> Result<(Arc<Model>, Transform)> {
    node.alternative()?;
    let (model, size) = match node.optional::<f32>(&HUMANOID) {
        Some(height) => (mannequin(), height / humanoid::HEIGHT),
        None => (files.model(node, &FILE)?, 1.0),
    };
    Ok((model, Transform { scale: Vec3::splat(size * node.get::<f32>(&SCALE)?), ..pose(node)?.into() }))
}

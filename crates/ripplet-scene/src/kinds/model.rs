//! Models: what a body or a figure is drawn as.

use super::mesh_file::MeshFiles;
use super::placement::{POSITION, ROTATION, pose};
use crate::Model;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, Param, Type};
use ripplet::Vec3;
use ripplet_animation::{Affine, Transform};
use std::sync::Arc;

static FILE: Param =
    Param::new("file", Type::File, "A glTF file, with its materials, skins and clips.").required();
static SCALE: Param = Param::new("scale", Type::Number(1e-6, 1e6), "Multiplies its size.").default("1");
pub(super) static MODEL: Kind = Kind::new("model", &[&FILE, &SCALE, &POSITION, &ROTATION]);
pub(super) static ANY_MODEL: [Type; 2] = [Type::Edge(&[&MODEL]), Type::Table(&MODEL)];

/// With its place in what it is the model of.
pub(crate) fn load(node: &Node, files: &mut MeshFiles) -> Result<(Arc<Model>, Affine)> {
    let placement = Transform { scale: Vec3::splat(node.get(&SCALE)?), ..pose(node)?.into() };
    Ok((files.model(node, &FILE)?, placement.into()))
}

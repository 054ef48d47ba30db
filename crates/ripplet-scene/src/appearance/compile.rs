//! From a graph to its appearance.

use super::Appearance;
use crate::error::Result;
use crate::graph::{Graph, Node};
use crate::kinds::body::{BODY, DRAWN_AS, SHAPE};
use crate::kinds::mesh_file::MeshFiles;
use crate::kinds::{
    camera, character, cloth, fluid, fracture, light, material, model, rope, shape, soft_body, vehicle,
};

pub(crate) fn compile(graph: &Graph, files: &mut MeshFiles, camera_name: Option<&str>) -> Result<Appearance> {
    let (camera, sky): (_, &Node) = (camera::describe(graph, camera_name)?, graph.root.get(&light::SKY)?);
    let chosen = camera::choose(graph, camera_name)?;
    let graded = chosen.filter(|node| node.has(&camera::GRADE));
    let liquids =
        graph.nodes(&fluid::FLUID).map(|(name, node)| Ok((name.into(), material::look_of(node, graph)?)));
    let mut appearance = Appearance {
        camera,
        camera_name: chosen.and_then(|node| node.path.split_once('.')).map_or("", |(_, name)| name).into(),
        grade: graded.map(|node| files.color_table(node, &camera::GRADE)).transpose()?,
        materials: Default::default(),
        models: Default::default(),
        liquids: liquids.collect::<Result<_>>()?,
        sun: light::sun(graph, &camera)?,
        lamps: light::lamps(graph)?,
        sky: light::sky(sky, files)?,
        fog: light::fog(sky)?,
        has_floor: sky.get(&light::FLOOR)?,
        warnings: Vec::new(),
    };
    let kinds = [
        &BODY,
        &cloth::CLOTH,
        &rope::ROPE,
        &soft_body::SOFT_BODY,
        &character::CHARACTER,
        &fracture::FRACTURE,
    ];
    for (_, node) in kinds.into_iter().flat_map(|kind| graph.nodes(kind)) {
        appearance
            .materials
            .extend(material::of(node, graph, files)?.map(|material| (node.path.clone(), material)));
    }
    for (name, body) in graph.nodes(&BODY) {
        if let Some(node) = graph.node_at(body, &DRAWN_AS) {
            let (model, placement) = model::load(node, files)?;
            appearance.models.insert(name.into(), (model, placement.into()));
        } else if material::color_of(body, graph).is_none() && !body.has(&material::MADE_OF) {
            // The file is good enough for the physics, and is often copied without its textures.
            match graph.node_at(body, &SHAPE).map_or(Ok(None), |node| shape::own_model(node, graph, files)) {
                Ok(model) => appearance.models.extend(model.map(|model| (name.into(), model))),
                Err(error) => {
                    appearance.warnings.push(format!("{} is drawn in plain paint: {error}", body.path))
                }
            }
        }
    }
    // A chassis is a group of bodies that has its node's path for a name.
    for (_, node) in graph.nodes(&vehicle::VEHICLE) {
        let material = material::of(node, graph, files)?;
        appearance.materials.extend(material.map(|material| (format!("body.{}", node.path), material)));
        let model = graph.node_at(node, &DRAWN_AS).map(|model| model::load(model, files)).transpose()?;
        appearance
            .models
            .extend(model.map(|(model, placement)| (node.path.clone(), (model, placement.into()))));
    }
    appearance.warnings.extend(files.repairs().cloned());
    Ok(appearance)
}

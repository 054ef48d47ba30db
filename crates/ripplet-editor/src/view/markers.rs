//! Signs for the nodes that have a place but are not drawn, and outlines of the chosen one.

use super::placement::Placement;
use super::sketch::Sketch;
use crate::document::{Document, NodeRef, Value};
use crate::runner::Stage;
use crate::widgets::color_of;
use eframe::egui::{Pos2, Stroke};
use ripplet::Vec3;

/// The kinds that a picture shows.
const DRAWN: [&str; 8] = ["body", "cloth", "rope", "soft_body", "fluid", "character", "vehicle", "figure"];
/// In points.
const RADIUS: f32 = 5.0;

/// A joint has one only while it is chosen, since it would soon be left behind.
pub(super) fn all(document: &Document, chosen: &NodeRef) -> Vec<Placement> {
    let is_marked = |node: &NodeRef| match node.kind {
        "fluid" | "joint" => node == chosen,
        kind => !DRAWN.contains(&kind),
    };
    document
        .nodes()
        .iter()
        .filter(|node| is_marked(node))
        .flat_map(|node| Placement::of(document, node))
        .collect()
}

pub(super) fn under<'a>(markers: &'a [Placement], sketch: &Sketch, place: Pos2) -> Option<&'a Placement> {
    markers.iter().find(|marker| {
        sketch.lens.project(marker.pose().position).is_some_and(|own| own.distance(place) < 2.0 * RADIUS)
    })
}

pub(super) fn draw(marker: &Placement, sketch: &Sketch, document: &Document, is_named: bool) {
    let (pose, color) = (marker.pose(), color_of(marker.node.kind));
    let Some(keys) = document.values().at(&marker.path) else { return };
    if marker.node.kind == "emitter" {
        let direction = keys.get("direction").and_then(Value::vector).unwrap_or(-Vec3::Y);
        let direction = pose.rotation.rotate(direction.normalize_or_zero());
        sketch.arrow(
            pose.position,
            pose.position + direction * (36.0 * sketch.lens.grain(pose.position)),
            Stroke::new(1.5, color),
        );
        keys.get("disc")
            .and_then(Value::number)
            .inspect(|&radius| sketch.ring(pose.position, direction, radius, (1.5, color)));
    }
    sketch.dot(pose.position, RADIUS, color);
    if is_named {
        sketch.label(pose.position, &marker.node.name, color);
    }
}

/// Its shape where it starts, or how far it reaches.
pub(super) fn outline(placement: &Placement, sketch: &Sketch, document: &Document, stage: &Stage) {
    let (pose, color, root) = (placement.pose(), color_of(placement.node.kind), document.values());
    if let Some(shape) = placement.shape_name(root).and_then(|name| stage.shapes.get(&name)) {
        sketch.shape(shape, pose, color.gamma_multiply(0.35));
    }
    let radius = root.at(&placement.path).and_then(|keys| keys.get("radius")?.number());
    if let Some(radius) = radius.filter(|_| !is_drawn(&placement.node)) {
        pose.rotation
            .axes()
            .into_iter()
            .for_each(|axis| sketch.ring(pose.position, axis, radius, (1.0, color)));
    }
}

pub(super) fn is_drawn(node: &NodeRef) -> bool {
    DRAWN.contains(&node.kind)
}

//! Lines over the picture: the edges of shells, tethers, the engine's overlays, and the wireframe.

use super::Sight;
use crate::colors;
use crate::facets::Facets;
use crate::gpu::{Graph, Job, Run, Work};
use ripplet::{DebugLayer, Vec3};
use ripplet_scene::{Appearance, Color, Frame, linear};

/// In pixels of a picture that is 720 high.
const WIDTH: f32 = 1.3;
const DOT_WIDTH: f32 = 5.0;
const GLASS_EDGE: Color = [84, 112, 124];
/// The opacity of an overlay where it is hidden.
const GHOST: f32 = 0.3;

ripplet_compute::layout! {
    struct Line { start: Vec3, width: f32, end: Vec3, opacity: f32, color: Vec3, hidden: f32 }
}

ripplet_compute::shader!("lines.wgsl", layouts[Line]);

/// The shells that have no material, each with its group.
pub(crate) struct Outlines(Vec<(usize, Facets)>);

fn color_of(layer: DebugLayer) -> Color {
    match layer {
        DebugLayer::Shapes => [20, 190, 40],
        DebugLayer::SleepingShapes => [40, 60, 230],
        DebugLayer::Contacts => [235, 20, 20],
        DebugLayer::Joints => [220, 20, 220],
        _ => [255, 200, 0],
    }
}

impl Outlines {
    pub fn new(appearance: &Appearance, first: &Frame) -> Self {
        let is_plain = |name: &String| {
            !appearance.models.contains_key(name)
                && !appearance.materials.contains_key(&format!("body.{name}"))
        };
        let shells =
            first.bodies.iter().enumerate().filter(|(_, group)| group.hollow && is_plain(&group.name));
        Self(
            shells
                .filter_map(|(index, group)| Some((index, Facets::new(group.shape.surface()?, true))))
                .collect(),
        )
    }

    pub fn add(&self, graph: &mut Graph, sight: &Sight, frame: &Frame, light: &'static str) {
        let (eye, scale, mut lines) =
            (sight.view.eye, (sight.size[1] as f32 / 720.0).max(sight.samples as f32), Vec::new());
        let mut draw = |[start, end]: [Vec3; 2], width: f32, color: Vec3, [opacity, hidden]: [f32; 2]| {
            lines.push(Line {
                start: start - eye,
                width: width * scale,
                end: end - eye,
                opacity,
                color,
                hidden,
            });
        };
        for (group, facets) in
            self.0.iter().filter_map(|(group, facets)| Some((frame.bodies.get(*group)?, facets)))
        {
            let color = linear(group.color.unwrap_or(GLASS_EDGE)) * 0.6;
            for pose in &group.poses {
                let edges = facets.edges.iter().filter(|edge| edge.shows_from(pose.to_local(eye)));
                edges.for_each(|edge| {
                    draw(edge.ends.map(|end| pose.to_world(end)), WIDTH, color, [0.75, 0.0])
                });
            }
        }
        frame
            .tethers
            .iter()
            .flatten()
            .for_each(|&ends| draw(ends, 1.5 * WIDTH, linear(colors::ROPE) * 0.15, [1.0, 0.0]));
        for (layer, all) in &frame.lines {
            let color = linear(color_of(*layer));
            all.iter().for_each(|&ends| draw(ends, WIDTH, color, [1.0, GHOST]));
            all.iter()
                .filter(|_| *layer == DebugLayer::Contacts)
                .for_each(|ends| draw([ends[0]; 2], DOT_WIDTH, color, [1.0, 1.0]));
        }
        graph.resources.write("lines", &lines);
        graph.add(
            Job::new(&["place_line", "blend_line"], Work::Vertices(6, lines.len() as u32))
                .blended()
                .to([light]),
        );
    }
}

/// Each list of runs comes with its vertex shader.
pub(crate) fn add_wireframe(graph: &mut Graph, lists: [(&'static str, Vec<Run>); 3], light: &'static str) {
    for (vertex, runs) in lists {
        graph.add(Job::new(&[vertex, "blend_wire"], Work::Runs(runs)).in_wireframe().blended().to([light]));
    }
}

//! Figures: models that play their clips.

use super::mesh_file::MeshFiles;
use super::model::{self, ANY_MODEL};
use super::placement::{POSITION, ROTATION, pose};
use crate::Figure;
use crate::error::{Result, suggest};
use crate::graph::schema::{Kind, Param, Type};
use crate::graph::{Graph, Node};
use ripplet_animation::{Affine, Clip};

static MODEL: Param = Param::new("model", Type::Either(&ANY_MODEL), "What it looks like.").required();
static CLIP: Param =
    Param::new("clip", Type::Text, "The name of the clip that it plays; the first if left out.");
static SPEED: Param =
    Param::new("speed", Type::Number(0.0, 1e3), "Seconds of the clip in a second.").default("1");
static LOOP: Param =
    Param::new("loop", Type::Flag, "Whether the clip starts again at its end.").default("true");
pub(crate) static FIGURE: Kind = Kind::new("figure", &[&MODEL, &POSITION, &ROTATION, &CLIP, &SPEED, &LOOP]);

/// A figure at every time.
pub(crate) struct Player {
    at_rest: Figure,
    clip: Option<usize>,
    speed: f64,
    loops: bool,
}

impl Player {
    pub fn new(name: &str, node: &Node, graph: &Graph, files: &mut MeshFiles) -> Result<Self> {
        let (model, placement) = model::load(graph.node_at(node, &MODEL).unwrap_or(node), files)?;
        let wanted: Option<&str> = node.optional(&CLIP);
        let clip = model.clips.iter().position(|clip| wanted.is_none_or(|wanted| wanted == clip.name()));
        if let (None, Some(wanted)) = (clip, wanted) {
            let help = suggest(wanted, "clips in that model", model.clips.iter().map(Clip::name));
            return Err(node.error(&CLIP, "the model has no such clip", help));
        }
        let (placement, posture) = (Affine::from(pose(node)?) * placement, model.skeleton.rest().clone());
        let at_rest = Figure { name: name.into(), model, placement, posture };
        Ok(Self { at_rest, clip, speed: node.get(&SPEED)?, loops: node.get(&LOOP)? })
    }

    pub fn at(&self, time: f64) -> Figure {
        let mut figure = self.at_rest.clone();
        if let Some(clip) = self.clip.map(|clip| &self.at_rest.model.clips[clip]) {
            let (played, length) = (time * self.speed, f64::from(clip.duration()));
            clip.sample(
                if self.loops && length > 0.0 { played % length } else { played } as f32,
                &mut figure.posture,
            );
        }
        figure
    }
}

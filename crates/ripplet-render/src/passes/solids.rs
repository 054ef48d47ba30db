//! Draws opaque meshes into the G-buffer, which the other opaque things share.

use super::lens::Lens;
use super::{LIGHT, Sight};
use crate::content::{DrawLists, Piece, Pieces};
use crate::gpu::{Graph, Job, Run, Work};
use wgpu::TextureFormat;

pub(crate) const G_BUFFER: [&str; 4] = ["albedos", "normals", "glows", "depths"];

ripplet_compute::shader!("solids.wgsl");

/// The instances that a lens may see, of the pieces that are wanted.
pub(crate) fn list(
    lists: &mut DrawLists,
    pieces: &Pieces,
    lens: &Lens,
    is_wanted: impl Fn(&Piece) -> bool,
) -> Vec<Run> {
    lists.list(pieces.all.iter().filter(|piece| is_wanted(piece)).flat_map(|piece| {
        let seen = piece.instances.clone().filter(|&instance| lens.sees(pieces.spheres[instance as usize]));
        seen.map(|instance| (piece.finish.maps, piece.mesh.clone(), instance))
    }))
}

pub(crate) fn add(graph: &mut Graph, sight: &Sight, runs: Vec<Run>) {
    let formats = [TextureFormat::Rgba8UnormSrgb, LIGHT, LIGHT, TextureFormat::Depth32Float];
    G_BUFFER
        .into_iter()
        .zip(formats)
        .for_each(|(name, format)| graph.resources.target(name, format, sight.size));
    graph.add(Job::new(&["place_vertex", "store_mesh"], Work::Runs(runs)).to(G_BUFFER));
}

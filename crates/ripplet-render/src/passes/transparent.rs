//! Blends what is see-through, from back to front: the far sides of each instance, and then its near sides.

use super::lens::Lens;
use crate::content::{DrawLists, Pieces};
use crate::gpu::{Graph, Job, Run, Work};

const FAR_SIDES: u32 = 1 << 31;
/// Each change of textures is a call. Past so many, there are so many slices of depth, in which sides are grouped by their textures.
const MOST_CHANGES: usize = 32;

ripplet_compute::shader!("transparent.wgsl");

pub(crate) fn list(lists: &mut DrawLists, pieces: &Pieces, camera: &Lens) -> Vec<Run> {
    let blended = pieces.all.iter().filter(|piece| piece.finish.is_blended);
    let instances = blended.flat_map(|piece| {
        piece.instances.clone().map(move |instance| (piece, instance, pieces.spheres[instance as usize]))
    });
    // Far sides go by the back of their sphere and near sides by its front, so what is inside a glass comes between them.
    let sides = instances.filter(|&(.., sphere)| camera.sees(sphere)).flat_map(
        |(piece, instance, (center, radius))| {
            [
                (center.length() + radius, piece, instance | FAR_SIDES),
                (center.length() - radius, piece, instance),
            ]
        },
    );
    let mut sides: Vec<_> = sides.collect();
    sides.sort_by(|a, b| b.0.total_cmp(&a.0));
    if sides.chunk_by(|a, b| a.1.finish.maps == b.1.finish.maps).count() > MOST_CHANGES {
        let slice = sides.len().div_ceil(MOST_CHANGES);
        sides.chunks_mut(slice).for_each(|slice| slice.sort_by_key(|side| side.1.finish.maps));
    }
    lists.list(sides.into_iter().map(|(_, piece, item)| (piece.finish.maps, piece.mesh.clone(), item)))
}

pub(crate) fn add(graph: &mut Graph, runs: Vec<Run>, light: &'static str) {
    if !runs.is_empty() {
        graph.add(Job::new(&["place_vertex", "blend_mesh"], Work::Runs(runs)).blended().to([light]));
    }
}

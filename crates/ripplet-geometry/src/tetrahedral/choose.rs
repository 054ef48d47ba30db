//! Which elements of the lattice belong to the solid.
//!
//! An element whose corners all go to a smooth surface is flattened. So the bulk is the elements around
//! nodes that lie well inside, as in Molino, Bridson, Teran and Fedkiw (2003). To those are added the ones
//! that keep their shape on the surface, which fill sharp edges, and the ones along the middle of thin parts.

use super::quality::Measures;
use super::{Lattice, Solid, centroid};
use crate::Vec3;

/// How deep a node is before its elements are kept. An odd node has shorter edges.
const DEEP_EVEN: f32 = 0.5;
const DEEP_ODD: f32 = 0.35;
/// The furthest that a corner of an element along a sharp edge may be from the surface.
const NEAR: f32 = 0.6;
/// The least height of such an element once its corners are on the surface.
const STANDING: f32 = 0.3;
/// A part thinner than this may have no deep nodes.
const THIN: f32 = 1.2;

pub(super) struct Choice {
    pub is_kept: Vec<bool>,
    /// Whether some of the solid is in the element.
    pub is_touched: Vec<bool>,
}

impl Choice {
    pub fn new(lattice: &Lattice, solid: &Solid) -> Self {
        let mut is_deep = Vec::with_capacity(lattice.node_count());
        let mut snapped: Vec<Option<Vec3>> = Vec::with_capacity(lattice.node_count());
        for node in 0..lattice.node_count() {
            let (position, deep) =
                (lattice.position(node), if lattice.is_odd(node) { DEEP_ODD } else { DEEP_EVEN });
            let nearest = solid.nearest(position, NEAR);
            is_deep.push(nearest.map_or_else(|| solid.contains(position), |near| near.distance < -deep));
            snapped.push(nearest.map(|near| near.point));
        }

        let mut is_kept = vec![false; 5 * lattice.node_count()];
        let mut is_touched = is_kept.clone();
        for element in lattice.elements() {
            let nodes = lattice.nodes(element);
            if nodes.iter().any(|&node| is_deep[node]) {
                (is_kept[element], is_touched[element]) = (true, true);
            } else if let [Some(a), Some(b), Some(c), Some(d)] = nodes.map(|node| snapped[node]) {
                is_touched[element] = solid.contains(centroid(nodes.map(|node| lattice.position(node))));
                is_kept[element] =
                    is_touched[element] && Measures::of([a, b, c, d]).heights.iter().all(|&h| h > STANDING);
            }
        }
        solid.sample(|point, normal| {
            is_touched[lattice.element_at(point)] = true;
            if let Some(thickness) = solid.thickness(point, normal, THIN) {
                keep_middle(
                    lattice,
                    solid,
                    &mut is_kept,
                    point - normal * (0.5 * thickness),
                    normal,
                    thickness,
                );
            }
        });

        if lattice.elements().filter(|&element| is_kept[element]).nth(4).is_none() {
            let first = is_kept.iter().position(|&is| is).or_else(|| is_touched.iter().position(|&is| is));
            is_kept[first.unwrap_or(0) / 5 * 5..][..5].fill(true);
        }
        Self { is_kept, is_touched }
    }
}

/// Keeps the element at the `middle` of a thin part. In a plate it keeps all around each edge that pierces
/// the plate too, since the samples miss those that are barely cut, and would leave pinholes.
fn keep_middle(
    lattice: &Lattice,
    solid: &Solid,
    is_kept: &mut [bool],
    middle: Vec3,
    normal: Vec3,
    thickness: f32,
) {
    let element = lattice.element_at(middle);
    is_kept[element] = true;
    let nodes = lattice.nodes(element).map(|node| (node, normal.dot(lattice.position(node) - middle)));
    for (low, under) in nodes.into_iter().filter(|&(_, height)| height < 0.0) {
        for (high, over) in nodes.into_iter().filter(|&(_, height)| height >= 0.0) {
            let crossing = (lattice.position(low) * over - lattice.position(high) * under) / (over - under);
            let mut ring = lattice.star(low);
            ring.retain(|&other| !is_kept[other] && lattice.nodes(other).contains(&high));
            if !ring.is_empty() && solid.distance(crossing, THIN) < -0.45 * thickness {
                ring.into_iter().for_each(|other| is_kept[other] = true);
            }
        }
    }
}

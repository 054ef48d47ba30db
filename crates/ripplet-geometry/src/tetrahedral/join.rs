//! Makes the chosen elements hold together through faces, and numbers their vertices.
//!
//! Elements that meet at only a node or an edge would swing about it. If the solid is there, more elements
//! are kept to stiffen the joint. If not, they face each other across a gap, and each gets its own vertex.

use super::choose::Choice;
use super::{FACES, Lattice, Solid, TetrahedralMesh};
use crate::Vec3;
use std::collections::VecDeque;

/// A joint this near the solid is in it.
const NEAR: f32 = 0.2;
const NONE: u32 = u32::MAX;

pub(super) fn join(lattice: &Lattice, solid: &Solid, Choice { is_kept, is_touched }: &mut Choice) {
    stiffen(lattice, solid, is_kept, (0..lattice.node_count()).collect());
    let region: Vec<usize> = lattice.elements().filter(|&i| is_kept[i] || is_touched[i]).collect();
    let added = bridge(lattice, &region, is_kept);
    stiffen(lattice, solid, is_kept, added.iter().flat_map(|&element| lattice.nodes(element)).collect());
}

fn stiffen(lattice: &Lattice, solid: &Solid, is_kept: &mut [bool], mut pending: Vec<usize>) {
    let is_near = |point: Vec3| solid.distance(point, NEAR) < NEAR;
    while let Some(node) = pending.pop() {
        let mut star = lattice.star(node);
        if star.iter().all(|&element| is_kept[element] == is_kept[star[0]]) {
            continue;
        }
        star.sort_unstable();
        let (start, mut added) = (lattice.position(node), Vec::new());
        let nodes: Vec<[usize; 4]> = star.iter().map(|&element| lattice.nodes(element)).collect();
        let mut ends: Vec<usize> = nodes.iter().flatten().copied().filter(|&end| end >= node).collect();
        ends.sort_unstable();
        ends.dedup();
        // The last end is the node itself, whose ring is the whole star.
        for &end in ends.iter().rev() {
            let ring = star.iter().zip(&nodes).filter(|(_, nodes)| nodes.contains(&end));
            let ring: Vec<usize> = ring.map(|(&element, _)| element).collect();
            let edge = lattice.position(end) - start;
            if pieces(lattice, &ring, is_kept).1 > 1
                && (0..=4).any(|i| is_near(start + edge * (0.25 * i as f32)))
            {
                added.extend(bridge(lattice, &ring, is_kept));
            }
        }
        pending.extend(added.iter().flat_map(|&element| lattice.nodes(element)));
    }
}

/// The places in a sorted `region` of the neighbours of the element at `place`.
fn beside(lattice: &Lattice, region: &[usize], place: usize) -> impl Iterator<Item = usize> {
    lattice
        .neighbours(region[place])
        .into_iter()
        .flatten()
        .filter_map(|next| region.binary_search(&next).ok())
}

/// For each kept element of a sorted `region`, the piece that its faces join it to; and the number of pieces.
fn pieces(lattice: &Lattice, region: &[usize], is_kept: &[bool]) -> (Vec<u32>, u32) {
    let (mut piece_of, mut count, mut pending) = (vec![NONE; region.len()], 0, Vec::new());
    for seed in 0..region.len() {
        pending.push(seed);
        let is_new = piece_of[seed] == NONE && is_kept[region[seed]];
        while let Some(place) = pending.pop() {
            if piece_of[place] == NONE && is_kept[region[place]] {
                piece_of[place] = count;
                pending.extend(beside(lattice, region, place));
            }
        }
        count += u32::from(is_new);
    }
    (piece_of, count)
}

/// Joins the pieces in a sorted `region` by short paths through it, and returns the elements that it adds.
///
/// All pieces grow at once, and where two that are still apart meet, both trails are kept.
fn bridge(lattice: &Lattice, region: &[usize], is_kept: &mut [bool]) -> Vec<usize> {
    let (mut piece_of, count) = pieces(lattice, region, is_kept);
    let mut merged_into: Vec<u32> = (0..count).collect();
    let mut came_from = vec![NONE; region.len()];
    let mut front: VecDeque<usize> =
        (0..region.len()).filter(|&i| count > 1 && piece_of[i] != NONE).collect();
    let mut added = Vec::new();
    while let Some(place) = front.pop_front() {
        for next in beside(lattice, region, place) {
            if piece_of[next] == NONE {
                (piece_of[next], came_from[next]) = (piece_of[place], place as u32);
                front.push_back(next);
            }
            let [own, other] = [place, next].map(|end| root(&mut merged_into, piece_of[end]));
            if own != other {
                merged_into[other as usize] = own;
                for mut step in [place, next] {
                    while !std::mem::replace(&mut is_kept[region[step]], true) {
                        added.push(region[step]);
                        step = came_from[step] as usize;
                    }
                }
            }
        }
    }
    added
}

fn root(merged_into: &mut [u32], mut piece: u32) -> u32 {
    while merged_into[piece as usize] != piece {
        merged_into[piece as usize] = merged_into[merged_into[piece as usize] as usize];
        piece = merged_into[piece as usize];
    }
    piece
}

/// The kept elements where the lattice has them. They share a vertex only if faces around it join them.
pub(super) fn assemble(lattice: &Lattice, is_kept: &[bool]) -> TetrahedralMesh {
    let elements: Vec<usize> = lattice.elements().filter(|&element| is_kept[element]).collect();
    let (mut vertices, mut surface, mut pending) = (Vec::new(), Vec::new(), Vec::new());
    let mut tetrahedra = vec![[NONE; 4]; elements.len()];
    for (place, &element) in elements.iter().enumerate() {
        for (corner, node) in lattice.nodes(element).into_iter().enumerate() {
            if tetrahedra[place][corner] != NONE {
                continue;
            }
            pending.push(place);
            while let Some(place) = pending.pop() {
                let corner = lattice.nodes(elements[place]).iter().position(|&other| other == node);
                if let Some(corner) = corner.filter(|&corner| tetrahedra[place][corner] == NONE) {
                    tetrahedra[place][corner] = vertices.len() as u32;
                    pending.extend(beside(lattice, &elements, place));
                }
            }
            vertices.push(lattice.position(node));
        }
        for (face, neighbour) in FACES.into_iter().zip(lattice.neighbours(element)) {
            if !neighbour.is_some_and(|neighbour| is_kept[neighbour]) {
                surface.push(face.map(|corner| tetrahedra[place][corner]));
            }
        }
    }
    TetrahedralMesh { vertices, tetrahedra, surface }
}

//! Makes a body of each set of chunks that its bonds still join.
//!
//! A fragment takes the velocity that its centre of mass had as a point of the whole, and the angular momentum about that which it had. That keeps both momenta.

use super::Breakable;
use crate::rigid::{RigidBody, Role};
use crate::world::State;
use crate::{Body, BodyId, Error, Event, FractureId, Motion, Pose, Shape, Vec3};
use ripplet_geometry::{Chunks, DisjointSets, ShapeKind};
use std::collections::BTreeMap;

/// The size of a loose chunk as it collides, over its own.
const CRUMBLED: f32 = 0.92;

/// Leaves that hang together.
#[derive(Default)]
struct Cluster {
    leaves: Vec<u32>,
    volume: f32,
    moment: Vec3,
    is_anchored: bool,
    has_bonds: bool,
}

impl Breakable {
    /// Those of one fragment. The first is the anchored one, or else the largest.
    fn clusters(&self, body: BodyId, may_be_anchored: bool) -> Vec<Cluster> {
        let is_own = |chunk: u32| self.homes[chunk as usize] == Some(body);
        let holding = || {
            self.bonds
                .iter()
                .filter(|bond| !bond.is_broken() && is_own(bond.chunks.0))
                .map(|bond| bond.chunks)
        };
        // The whole is no leaf, so its number can stand for the anchors.
        let mut sets = DisjointSets::new(self.homes.len());
        for (a, b) in holding().filter(|(_, b)| b.map_or(may_be_anchored, is_own)) {
            sets.join(a, b.unwrap_or(0));
        }
        let mut clusters: BTreeMap<u32, Cluster> = BTreeMap::new();
        for (index, chunk) in self.chunks.leaves().filter(|&(index, _)| is_own(index)) {
            let root = sets.root(index);
            let cluster = clusters.entry(root).or_default();
            cluster.leaves.push(index);
            (cluster.volume, cluster.moment) =
                (cluster.volume + chunk.volume, cluster.moment + chunk.center * chunk.volume);
            (cluster.is_anchored, cluster.has_bonds) = (root == 0, root == 0 || cluster.leaves.len() > 1);
        }
        let mut clusters: Vec<Cluster> = clusters.into_values().collect();
        clusters.sort_by(|a, b| b.is_anchored.cmp(&a.is_anchored).then(b.volume.total_cmp(&a.volume)));
        clusters
    }
}

/// The fewest chunks that make up these leaves.
fn shape_of(chunks: &Chunks, leaves: &[u32]) -> Result<Shape, Error> {
    let all = chunks.all();
    let mut is_whole = vec![false; all.len()];
    leaves.iter().for_each(|&leaf| is_whole[leaf as usize] = true);
    for (index, chunk) in all.iter().enumerate().rev().filter(|(_, chunk)| !chunk.children.is_empty()) {
        let children = chunk.children.start as usize..chunk.children.end as usize;
        if is_whole[children.clone()].iter().all(|&is_whole| is_whole) {
            is_whole[children].fill(false);
            is_whole[index] = true;
        }
    }
    let mut parts =
        all.iter().zip(is_whole).filter(|(_, is_whole)| *is_whole).map(|(chunk, _)| chunk.shape.clone());
    match (parts.clone().count(), parts.clone().next()) {
        (1, Some(only)) => Ok(only),
        _ => Ok(Shape::compound(parts.by_ref().map(|part| (part, Pose::IDENTITY)))?),
    }
}

/// A loose chunk's shape, and its scale. Rigid chunks that fit exactly would jam in an arch, where real ones lose their edges.
fn crumbled(shape: Shape, center: Vec3) -> (Shape, f32) {
    let shrunk = |vertices: &[Vec3]| {
        vertices.iter().map(|&vertex| center + (vertex - center) * CRUMBLED).collect::<Vec<_>>()
    };
    let smaller = match shape.kind() {
        ShapeKind::Hull(hull) => Shape::convex_hull(&shrunk(hull.vertices())).ok(),
        ShapeKind::Mesh(mesh) => {
            Shape::mesh(&shrunk(mesh.vertices()), mesh.triangles()).ok().filter(Shape::is_solid)
        }
        _ => None,
    };
    smaller.map_or((shape, 1.0), |smaller| (smaller, CRUMBLED))
}

impl State {
    /// Parts the fragments of a fracture that have lost bonds, and returns whether any came apart.
    pub(super) fn split(&mut self, index: usize, mut bodies: Vec<BodyId>) -> bool {
        bodies.sort_unstable();
        bodies.dedup();
        let has_parted =
            bodies.into_iter().fold(false, |has_parted, body| self.split_fragment(index, body) | has_parted);
        self.keep_to_budget(index);
        has_parted
    }

    fn split_fragment(&mut self, index: usize, id: BodyId) -> bool {
        let Ok(slot) = self.bodies.find(id) else { return false };
        let (whole, own) = (self.bodies[slot].clone(), &self.fractures.all[index]);
        let (clusters, fracture) =
            (own.clusters(id, !whole.is_dynamic()), FractureId(self.fractures.all.key(index)));
        if clusters.len() == 1 && clusters[0].is_anchored != whole.is_dynamic() {
            return false;
        }
        // The chunks' own centre of mass is a hair from the body's, where the shape is curved or dust is missing.
        let (volume, moment) =
            clusters.iter().fold((0.0, Vec3::ZERO), |sum, own| (sum.0 + own.volume, sum.1 + own.moment));
        let pivot = if whole.is_dynamic() { moment / volume } else { whole.local_center };
        let build = |cluster: &Cluster| -> Result<RigidBody, Error> {
            let (shape, center) = (shape_of(&own.chunks, &cluster.leaves)?, cluster.moment / cluster.volume);
            let (shape, scale) = if cluster.is_anchored { (shape, 1.0) } else { crumbled(shape, center) };
            let part =
                Body::of(&whole).shape(shape).mass(whole.mass_if_dynamic() * (cluster.volume / volume));
            if cluster.is_anchored {
                return part.build_about(whole.local_center);
            }
            let velocity = whole.velocity_at(whole.rotation.rotate(center - pivot));
            part.motion(Motion::Dynamic)
                .velocity(velocity)
                .angular_velocity(whole.angular_velocity / (scale * scale))
                .build_about(center)
        };
        let parts: Vec<_> = clusters.iter().map(build).collect();

        let mut made = Vec::new();
        for (cluster, part) in clusters.iter().zip(parts) {
            // One that is too small to simulate is dust.
            let body = part.ok().map(|part| match made.is_empty() {
                true => {
                    self.replace_body(slot, part);
                    id
                }
                false => self.insert_body(part, Role::Fragment),
            });
            let own = &mut self.fractures.all[index];
            cluster.leaves.iter().for_each(|&leaf| own.homes[leaf as usize] = body);
            let Some(body) = body else { continue };
            if body != id {
                own.debris.push(body);
                self.events.push(Event::FragmentMade { fracture, body, from: id });
            }
            self.fractures.set_owner(body, cluster.has_bonds.then_some(index));
            made.push(body.0.index);
        }
        self.hand_on_joints(slot, &made);
        true
    }

    fn keep_to_budget(&mut self, index: usize) {
        let fracture = FractureId(self.fractures.all.key(index));
        while let Some(own) =
            self.fractures.all.get(index).filter(|own| own.debris.len() > own.max_debris as usize)
        {
            let slots = own.debris.iter().filter_map(|&body| Some((body, self.bodies.find(body).ok()?)));
            let mass = |slot: usize| self.bodies[slot].mass_if_dynamic();
            let Some((body, slot)) = slots.min_by(|a, b| mass(a.1).total_cmp(&mass(b.1))) else { return };
            self.remove_body(slot);
            self.events.push(Event::FragmentRemoved { fracture, body });
        }
    }
}

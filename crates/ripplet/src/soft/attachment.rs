//! Vertices that are tied to bodies, or to other vertices.

use super::Deformable;
use super::edit::CHECK;
use super::model::Model;
use crate::gpu::Parts;
use crate::world::State;
use crate::{BodyId, DeformableId, Error, Quat, Vec3, World};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};

/// What a vertex is attached to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchor {
    /// The point of a body where the vertex is now. The vertex is free to swivel there.
    Body(BodyId),
    /// The same for a rope, whose direction and twist there also turn with the body.
    Clamp(BodyId),
    /// A vertex of this or another deformable. The two are drawn together.
    Vertex(DeformableId, u32),
}

impl From<BodyId> for Anchor {
    fn from(body: BodyId) -> Self {
        Self::Body(body)
    }
}

/// A body or a deformable of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Partner {
    Body(u32),
    Deformable(u32),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Hitch {
    /// In the frame of the body's shape: the point, and the frame of a clamped segment.
    Body {
        body: u32,
        point: Vec3,
        clamp: Option<Quat>,
    },
    Vertex {
        deformable: u32,
        vertex: u32,
    },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Attachments {
    pub(super) ties: Vec<(u32, Hitch)>,
    /// Vertices that were tied to a partner, or in it at the time, and so do not collide with it. Sorted.
    pub(super) exempt: Vec<(Partner, u32)>,
}

impl Hitch {
    fn partner(&self) -> Partner {
        match *self {
            Self::Body { body, .. } => Partner::Body(body),
            Self::Vertex { deformable, .. } => Partner::Deformable(deformable),
        }
    }
}

impl Attachments {
    /// What it is tied to, once for each tie.
    pub fn partners(&self) -> impl Iterator<Item = Partner> {
        self.ties.iter().map(|(_, hitch)| hitch.partner())
    }

    #[inline]
    pub(super) fn is_exempt(&self, partner: Partner, vertex: u32) -> bool {
        self.exempt.binary_search(&(partner, vertex)).is_ok()
    }

    fn add(&mut self, vertex: u32, hitch: Hitch, exempt: impl Iterator<Item = u32>) {
        self.ties.push((vertex, hitch));
        self.exempt.extend(exempt.chain([vertex]).map(|vertex| (hitch.partner(), vertex)));
        self.exempt.sort_unstable();
        self.exempt.dedup();
    }

    fn remove(&mut self, is_cut: impl Fn(u32, Partner) -> bool) {
        self.ties.retain(|(vertex, hitch)| !is_cut(*vertex, hitch.partner()));
        self.exempt.retain(|&(partner, _)| self.ties.iter().any(|(_, hitch)| hitch.partner() == partner));
    }
}

impl State {
    pub fn wake_attached(&mut self, partner: Partner) {
        self.wake_deformables(|deformable| deformable.attachments.partners().any(|other| other == partner));
    }

    /// For a partner that is about to go.
    pub fn detach_all_from(&mut self, partner: Partner) {
        self.wake_attached(partner);
        self.deformables.iter_mut().for_each(|other| other.attachments.remove(|_, to| to == partner));
    }
}

fn vertices_where(deformable: &Deformable, test: impl Fn(Vec3) -> bool) -> Vec<u32> {
    deformable
        .positions
        .iter()
        .zip(0..)
        .filter(|(point, _)| test(**point))
        .map(|(_, vertex)| vertex)
        .collect()
}

impl World {
    /// Attaches a vertex to a body or to another vertex. They pull on each other, and do not collide there.
    pub fn attach(&mut self, id: DeformableId, vertex: u32, anchor: impl Into<Anchor>) -> Result<(), Error> {
        self.prepare_edit(Parts::SOLIDS, Parts::SOFT)?;
        let (state, anchor) = (&mut self.state, anchor.into());
        let own = &state.deformables[state.deformables.find(id)?];
        let position = own.positions[CHECK.vertex("vertex", vertex, own.positions.len())?];
        let (hitch, exempt) = match anchor {
            Anchor::Body(body) | Anchor::Clamp(body) => {
                let index = state.bodies.find(body)?;
                let (shape, pose) = (&state.bodies[index].shape, state.bodies[index].pose());
                let clamp = match (anchor, &own.model) {
                    (Anchor::Body(_), _) => None,
                    (_, Model::Rope(rod)) => Some(pose.rotation.inverse() * rod.frame_at(vertex as usize)),
                    _ => return CHECK.refuse("anchor", "is a clamp, which only a rope can have"),
                };
                // What is inside, and what touches the surface beside that. Pushing it out would fight the tie.
                let inside: Vec<Vec3> = own
                    .positions
                    .iter()
                    .copied()
                    .filter(|&point| shape.contains(pose.to_local(point)))
                    .chain([position])
                    .collect();
                let is_in = |point: Vec3| {
                    let (local, radius) = (pose.to_local(point), own.structure.radius);
                    let is_near =
                        |&other: &Vec3| (point - other).length() < own.structure.cell + 2.0 * radius;
                    shape.contains(local)
                        || (shape.closest_point(local, radius).is_some() && inside.iter().any(is_near))
                };
                (
                    Hitch::Body { body: index as u32, point: pose.to_local(position), clamp },
                    vertices_where(own, is_in),
                )
            }
            Anchor::Vertex(other, end) => {
                let index = state.deformables.find(other)?;
                CHECK.vertex("anchor", end, state.deformables[index].positions.len())?;
                if (other, end) == (id, vertex) {
                    return CHECK.refuse("anchor", "is the vertex itself");
                }
                let reach = 2.0 * own.structure.radius.at_least(state.deformables[index].structure.radius);
                let near = vertices_where(own, |point| (point - position).length() < reach);
                (Hitch::Vertex { deformable: index as u32, vertex: end }, near)
            }
        };
        state.edit_deformable(id)?.attachments.add(vertex, hitch, exempt.into_iter());
        Ok(())
    }

    /// Undoes all that [`Self::attach`] has done to a vertex.
    pub fn detach(&mut self, id: DeformableId, vertex: u32) -> Result<(), Error> {
        CHECK.vertex("vertex", vertex, self.deformable(id)?.positions().len())?;
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        self.state.edit_deformable(id)?.attachments.remove(|own, _| own == vertex);
        Ok(())
    }
}

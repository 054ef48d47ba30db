//! Reading a fracture.

use super::{Bond, Breakable};
use crate::world::State;
use crate::{BodyId, Error, FractureId, Pose, World};
use ripplet_geometry::Chunks;

/// A body that can break, as it is now.
#[derive(Clone, Copy)]
pub struct FractureView<'a> {
    own: &'a Breakable,
    state: &'a State,
}

impl std::fmt::Debug for FractureView<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("FractureView").field("debris", &self.debris().len()).finish_non_exhaustive()
    }
}

impl<'a> FractureView<'a> {
    /// The body that it began as, which is now what is anchored, or else what has always been the larger part.
    pub fn body(&self) -> BodyId {
        self.own.body
    }

    /// The fragments that have come off that, oldest first.
    pub fn debris(&self) -> &'a [BodyId] {
        &self.own.debris
    }

    /// Its pieces, with their triangles.
    pub fn chunks(&self) -> &'a Chunks {
        &self.own.chunks
    }

    /// Every bond, broken or not.
    pub fn bonds(&self) -> &'a [Bond] {
        &self.own.bonds
    }

    /// The fragment that a leaf is in, unless that has been removed.
    pub fn body_of(&self, chunk: u32) -> Option<BodyId> {
        *self.own.homes.get(chunk as usize)?
    }

    /// Where to draw a leaf's vertices.
    pub fn pose_of(&self, chunk: u32) -> Option<Pose> {
        Some(self.state.bodies[self.state.bodies.find(self.body_of(chunk)?).ok()?].pose())
    }
}

impl World {
    /// One fracture. Its handle is stale once all its fragments have been removed.
    pub fn fracture(&self, id: FractureId) -> Result<FractureView<'_>, Error> {
        let state = &self.state;
        Ok(FractureView { own: &state.fractures.all[state.fractures.all.find(id)?], state })
    }
}

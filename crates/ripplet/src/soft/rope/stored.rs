//! A rope as a snapshot file holds it.

use super::holds::HoldKey;
use super::{Rod, Rope};
use crate::snapshot::{require, require_rotation};
use crate::soft::Deformable;
use crate::soft::model::Model;
use crate::{Error, Quat, Vec3};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(in crate::soft) struct StoredRope {
    description: Rope,
    frames: Vec<Quat>,
    spins: Vec<f32>,
    swings: Vec<Vec3>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::soft) struct RodCache(Vec<f32>, Vec<(HoldKey, Vec3)>);

impl StoredRope {
    pub fn of(rod: &Rod) -> Self {
        Self {
            description: Rope::clone(&rod.description),
            frames: rod.frames.clone(),
            spins: rod.spins.clone(),
            swings: rod.swings.clone(),
        }
    }

    pub fn build(self) -> Result<Deformable, Error> {
        let Self { description, frames, spins, swings } = self;
        require(description.segments.is_none_or(|segments| segments as usize == frames.len()), "rope")?;
        frames.iter().copied().try_for_each(require_rotation)?;
        let mut rope = description.build()?;
        if let Model::Rope(rod) = &mut rope.model {
            require([frames.len(), spins.len(), swings.len()] == [rod.frames.len(); 3], "rope")?;
            (rod.frames, rod.spins, rod.swings) = (frames, spins, swings);
        }
        Ok(rope)
    }
}

impl RodCache {
    pub fn of(rod: &Rod) -> Self {
        Self(rod.tensions.clone(), rod.holds.clone())
    }

    pub fn load(self, rod: &mut Rod) -> Result<(), Error> {
        require(self.0.len() == rod.tensions.len(), "rope")?;
        Self(rod.tensions, rod.holds) = self;
        Ok(())
    }
}

//! A cloth as a snapshot file holds it.

use super::hinges::Moment;
use super::springs::Tension;
use super::tear::split;
use super::{Cloth, Sheet};
use crate::Error;
use crate::snapshot::require;
use crate::soft::model::Model;
use crate::soft::{Deformable, Structure};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(in crate::soft) struct StoredCloth {
    description: Cloth,
    tears: Option<Tears>,
    gathering: Option<f32>,
}

#[derive(Serialize, Deserialize)]
struct Tears {
    /// The vertex that each new one was torn from.
    parents: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::soft) struct SheetCache(Vec<Tension>, Vec<Moment>);

impl StoredCloth {
    pub fn of(sheet: &Sheet, structure: &Structure) -> Self {
        let parents = &structure.origins[structure.original_count()..];
        let tears = || Tears { parents: parents.to_vec(), triangles: structure.triangles.clone() };
        Self {
            description: Cloth::clone(&sheet.description),
            tears: (!parents.is_empty()).then(tears),
            gathering: sheet.gathering,
        }
    }

    /// It should have `count` vertices.
    pub fn build(self, count: usize) -> Result<Deformable, Error> {
        require(!self.description.exceeds(count), "cloth")?;
        let mut cloth = self.description.build(None)?;
        if let Some(Tears { parents, triangles }) = self.tears {
            let (whole, first) = (cloth.structure.triangles.as_flattened(), cloth.positions.len() as u32);
            let origin = |&vertex: &u32| match vertex.checked_sub(first) {
                Some(copy) => parents.get(copy as usize).copied(),
                None => Some(vertex),
            };
            let is_same_cloth =
                triangles.as_flattened().iter().map(origin).eq(whole.iter().copied().map(Some));
            require(is_same_cloth && parents.iter().all(|&parent| parent < first), "tears")?;
            split(&mut cloth, &parents, triangles);
        }
        if let Model::Cloth(sheet) = &mut cloth.model {
            sheet.gathering = self.gathering;
        }
        Ok(cloth)
    }
}

impl SheetCache {
    pub fn of(sheet: &Sheet) -> Self {
        Self(sheet.tensions.clone(), sheet.moments.clone())
    }

    pub fn load(self, sheet: &mut Sheet) -> Result<(), Error> {
        require((self.0.len(), self.1.len()) == (sheet.tensions.len(), sheet.moments.len()), "cloth")?;
        Self(sheet.tensions, sheet.moments) = self;
        Ok(())
    }
}

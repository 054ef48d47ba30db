//! Fractures as a snapshot file holds them.

use super::damage::check_explosion;
use super::{Bond, Breakable};
use crate::handle::Arena;
use crate::rigid::Role;
use crate::snapshot::require;
use crate::world::State;
use crate::{BodyId, Error, Vec3};
use ripplet_geometry::StoredChunks;
use ripplet_geometry::stored::{ShapeList, Shapes};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct StoredFractures {
    all: Arena<StoredBreakable>,
    explosions: Vec<(Vec3, f32)>,
}

#[derive(Serialize, Deserialize)]
struct StoredBreakable {
    body: BodyId,
    chunks: StoredChunks,
    bonds: Vec<Bond>,
    homes: Vec<Option<BodyId>>,
    debris: Vec<BodyId>,
    max_debris: u32,
    cuts: Vec<u32>,
}

impl StoredFractures {
    pub fn of(state: &State, shapes: &mut ShapeList) -> Self {
        let store = |own: &Breakable| {
            let Breakable { body, chunks, bonds, homes, debris, max_debris, cuts } = own.clone();
            StoredBreakable {
                body,
                chunks: StoredChunks::of(&chunks, shapes),
                bonds,
                homes,
                debris,
                max_debris,
                cuts,
            }
        };
        Self { all: state.fractures.all.map(store), explosions: state.fractures.explosions.clone() }
    }

    pub fn load(self, state: &mut State, shapes: &Shapes) -> Result<(), Error> {
        state.fractures.explosions =
            self.explosions.into_iter().map(check_explosion).collect::<Result<_, _>>()?;
        let all = self.all.build(|stored| {
            let StoredBreakable { body, chunks, bonds, homes, debris, max_debris, cuts } = stored;
            let chunks = chunks.build(shapes)?;
            let is_leaf = |chunk: u32| {
                chunk > 0 && chunks.all().get(chunk as usize).is_some_and(|own| own.children.is_empty())
            };
            let is_sound = |bond: &Bond| {
                is_leaf(bond.chunks.0)
                    && bond.chunks.1.is_none_or(is_leaf)
                    && bond.center.is_finite()
                    && [bond.area, bond.strength, bond.damage + 1.0]
                        .iter()
                        .all(|&value| value > 0.0 && value.is_finite())
            };
            require(homes.len() == chunks.all().len() && bonds.iter().all(is_sound), "fractures")?;
            require((0..).zip(&homes).all(|(chunk, home)| home.is_none() || is_leaf(chunk)), "fractures")?;
            require(cuts.iter().all(|&cut| (cut as usize) < bonds.len()), "fractures")?;
            let fragments: BTreeSet<BodyId> = homes.iter().flatten().copied().collect();
            require(debris.iter().all(|body| fragments.contains(body)), "fractures")?;
            fragments.into_iter().try_for_each(|body| state.claim_body(body, Role::Fragment))?;
            Ok(Breakable { body, chunks, bonds, homes, debris, max_debris, cuts })
        })?;
        for (index, own) in all.entries() {
            let holding = own.bonds.iter().filter(|bond| !bond.is_broken());
            holding
                .filter_map(|bond| own.homes[bond.chunks.0 as usize])
                .for_each(|body| state.fractures.set_owner(body, Some(index)));
        }
        state.fractures.all = all;
        Ok(())
    }
}

//! Bodies that break: chunks, the bonds between them, and the fragments that they make.
//!
//! Each connected set of chunks is one body, so what is unbroken costs no more than a body does. All that still has a path of bonds to
//! an anchor stays in the first body. Every fragment has the shape's frame of that body.

mod damage;
mod description;
mod split;
mod stored;
mod view;

pub(crate) use damage::{detonate, take_impacts};
pub use description::Fracture;
pub(crate) use stored::StoredFractures;
pub use view::FractureView;

use crate::gpu::Parts;
use crate::handle::Arena;
use crate::rigid::Role;
use crate::{BodyId, Error, FractureId, Vec3, World};
use description::CHECK;
use ripplet_compute::NO_NODE;
use ripplet_geometry::Chunks;
use serde::{Deserialize, Serialize};

/// What holds two chunks together, or one to an anchor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bond {
    /// Their places in [`Chunks::all`]. The second is `None` for an anchor.
    pub chunks: (u32, Option<u32>),
    /// In m².
    pub area: f32,
    /// In the frame of the body's shape.
    pub center: Vec3,
    /// The damage that breaks it, in J/m².
    pub strength: f32,
    /// What it has taken so far.
    pub damage: f32,
}

impl Bond {
    /// Whether it holds no more.
    pub fn is_broken(&self) -> bool {
        self.damage >= self.strength
    }
}

#[derive(Clone, Default)]
pub(crate) struct Fractures {
    pub all: Arena<Breakable>,
    /// For each slot of a body, the fracture that it is a fragment of, if it has bonds.
    owners: Vec<u32>,
    /// Those of the next step, each with its energy.
    pub explosions: Vec<(Vec3, f32)>,
}

#[derive(Clone)]
pub(crate) struct Breakable {
    body: BodyId,
    chunks: Chunks,
    pub bonds: Vec<Bond>,
    /// The fragment that each chunk is in. Only leaves have one, until it is removed.
    homes: Vec<Option<BodyId>>,
    /// The other fragments, oldest first.
    debris: Vec<BodyId>,
    max_debris: u32,
    /// The bonds that the next step breaks.
    cuts: Vec<u32>,
}

impl Fractures {
    fn set_owner(&mut self, body: BodyId, fracture: Option<usize>) {
        let slot = body.0.index as usize;
        self.owners.resize(self.owners.len().max(slot + 1), NO_NODE);
        self.owners[slot] = fracture.map_or(NO_NODE, |index| index as u32);
    }

    #[inline]
    fn owner(&self, body: u32) -> Option<usize> {
        self.owners.get(body as usize).filter(|&&owner| owner != NO_NODE).map(|&owner| owner as usize)
    }

    /// For a fragment that is removed. A fracture goes with its last one.
    pub fn forget(&mut self, body: BodyId) {
        self.set_owner(body, None);
        let Some((index, _)) = self.all.entries().find(|(_, own)| own.homes.contains(&Some(body))) else {
            return;
        };
        let Breakable { homes, debris, .. } = &mut self.all[index];
        homes.iter_mut().for_each(|home| _ = home.take_if(|home| *home == body));
        debris.retain(|&other| other != body);
        if homes.iter().all(Option::is_none) {
            self.all.remove(index);
        }
    }
}

impl World {
    /// Lets a body break. It keeps its handle for what stays anchored, or else for its largest fragment.
    ///
    /// ```
    /// # use ripplet::{Body, Chunks, Fracture, Shape, World};
    /// # let mut world = World::new();
    /// let shape = Shape::cuboid([0.2, 2.0, 4.0])?;
    /// let wall = world.add_body(Body::fixed(shape.clone()).density(2000.0))?;
    /// let fracture = world.add_fracture(Fracture::new(wall, Chunks::new(&shape, &[20, 3], 0)?))?;
    /// world.explode([0.3, 0.0, 0.0], 5e4)?;
    /// world.step(1.0 / 60.0)?;
    /// assert!(world.fracture(fracture)?.debris().len() > 5);
    /// # Ok::<(), ripplet::Error>(())
    /// ```
    pub fn add_fracture(&mut self, description: Fracture) -> Result<FractureId, Error> {
        self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
        let (state, id) = (&mut self.state, description.body);
        let body = &state.bodies[state.bodies.find(id)?];
        if body.tags.role != Role::Plain {
            return CHECK.refuse("body", format!("is {} already", body.tags.role));
        }
        let breakable = description.build(body)?;
        state.claim_body(id, Role::Fragment)?;
        let generation = state.next_generation();
        let key = state.fractures.all.insert(breakable, generation);
        state.fractures.set_owner(id, Some(key.index as usize));
        Ok(FractureId(key))
    }

    /// Breaks, in the next step, the bonds that `is_cut` chooses. It gets each with its centre in the world.
    pub fn cut(&mut self, id: FractureId, mut is_cut: impl FnMut(&Bond, Vec3) -> bool) -> Result<(), Error> {
        let view = self.fracture(id)?;
        let chosen = (0..).zip(view.bonds()).filter(|(_, bond)| {
            !bond.is_broken()
                && view.pose_of(bond.chunks.0).is_some_and(|pose| is_cut(bond, pose.to_world(bond.center)))
        });
        let (cuts, index): (Vec<u32>, _) =
            (chosen.map(|(number, _)| number).collect(), self.state.fractures.all.find(id)?);
        self.state.fractures.all[index].cuts.extend(cuts);
        Ok(())
    }

    /// Sets off `energy` joules at the start of the next step. It spreads over a sphere, damages bonds, and throws dynamic bodies
    /// with a quarter of what reaches them. Nothing shields from it. A kilogram of TNT has 4.2e6 J.
    pub fn explode(&mut self, center: impl Into<Vec3>, energy: f32) -> Result<(), Error> {
        let explosion = damage::check_explosion((center.into(), energy))?;
        self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
        self.state.fractures.explosions.push(explosion);
        Ok(())
    }
}

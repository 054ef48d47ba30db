//! Questions about where things are: rays, sweeps, overlaps and closest points, and the triggers and
//! contact reports that ask them after every step.

mod casts;
mod index;
mod touching;
mod tree;
mod trigger;

pub(crate) use index::Index;
pub use touching::Contact;
pub(crate) use touching::{Touching, report_contacts};
pub(crate) use trigger::{StoredTrigger, Triggers, update_triggers};
pub use trigger::{Trigger, TriggerId};

use crate::world::{State, Workers};
use crate::{BodyId, DeformableId, FluidId, Vec3, World};
use index::{Item, Kind};
use serde::{Deserialize, Serialize};
use tree::Probe;

/// Inputs that one thread takes at a time.
const BLOCK: usize = 64;

/// Something that a query can find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Object {
    /// A rigid body.
    Body(BodyId),
    /// A cloth or the surface of a soft body, as triangles of no thickness, or a rope, as capsules.
    Deformable(DeformableId),
    /// A fluid, as a ball of 0.87 spacings' radius about each particle.
    Fluid(FluidId),
}

macro_rules! objects {
    ($($id:ident $variant:ident),*) => {$(
        impl From<$id> for Object {
            fn from(id: $id) -> Self {
                Self::$variant(id)
            }
        }
    )*};
}
objects!(BodyId Body, DeformableId Deformable, FluidId Fluid);

/// A point on an object that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it is on.
    pub object: Object,
    /// In metres: along the ray or the sweep, or from the point.
    pub distance: f32,
    /// Where it is.
    pub point: Vec3,
    /// The unit normal of the object there.
    pub normal: Vec3,
    /// The triangle of a mesh or a deformable, the segment of a rope, the part of a compound, or the particle's index in
    /// [`World::particle_positions`]. For a body it is zero unless a ray or a sweep found it.
    pub part: u32,
}

/// Asks about the world as it is now, seeing bodies, deformables and liquid.
///
/// ```
/// use ripplet::{Body, Ray, Shape, World};
///
/// let mut world = World::new();
/// let floor = world.add_body(Body::fixed(Shape::plane([0.0, 1.0, 0.0])?))?;
/// let ball = world.add_body(Body::dynamic(Shape::sphere(0.5)?).position([0.0, 2.0, 0.0]))?;
/// let down = Ray::new([0.0, 2.0, 0.0], [0.0, -1.0, 0.0]);
/// let hit = world.query().matching(&|object| object != ball.into()).cast_ray(&down)?.unwrap();
/// assert_eq!((hit.object, hit.distance), (floor.into(), 2.0));
/// # Ok::<(), ripplet::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Query<'a> {
    state: &'a State,
    workers: &'a Workers,
    mask: u32,
    predicate: Option<&'a (dyn Fn(Object) -> bool + Sync)>,
}

impl World {
    /// A query that sees everything in any group.
    pub fn query(&self) -> Query<'_> {
        Query::new(&self.state, &self.workers)
    }
}

impl<'a> Query<'a> {
    fn new(state: &'a State, workers: &'a Workers) -> Self {
        Self { state, workers, mask: u32::MAX, predicate: None }
    }

    /// Sees only objects whose groups share a bit with `mask`.
    pub fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Sees only objects that `predicate` accepts. It may be asked about one many times, in any order.
    pub fn matching(self, predicate: &'a (dyn Fn(Object) -> bool + Sync)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    /// Calls `ask` for each input, on the world's threads, and returns the answers in order.
    pub fn batch<T: Sync, R: Send>(&self, inputs: &[T], ask: impl Fn(&Self, &T) -> R + Sync) -> Vec<R> {
        let mut answers: Vec<Option<R>> = inputs.iter().map(|_| None).collect();
        let answer = |first: usize, answers: &mut [Option<R>]| {
            answers
                .iter_mut()
                .zip(&inputs[first..])
                .for_each(|(answer, input)| *answer = Some(ask(self, input)));
        };
        if inputs.len() <= BLOCK {
            answer(0, &mut answers);
        } else {
            self.workers.pool().run(|team| team.for_chunks(&mut answers, BLOCK, answer));
        }
        answers.into_iter().map(|answer| answer.expect("every block has been run")).collect()
    }

    /// Visits the items that it sees and that score within `limit`. A visit returns the new limit, or
    /// `None` to end the search.
    #[inline]
    fn search(&self, probe: Probe, mut limit: f32, mut visit: impl FnMut(Item<'_>, f32) -> Option<f32>) {
        let Self { state, mask, .. } = *self;
        let is_wanted = |kind: &Kind| match kind {
            Kind::SettledBodies => true,
            Kind::LooseBodies => state.has_loose_bodies(),
            Kind::Deformables => {
                state.deformables.iter().any(|deformable| deformable.structure.settings.groups & mask != 0)
            }
            Kind::Liquid => state.liquid.materials.iter().any(|material| material.fluid.groups & mask != 0),
        };
        [Kind::SettledBodies, Kind::LooseBodies, Kind::Deformables, Kind::Liquid]
            .into_iter()
            .filter(is_wanted)
            .try_for_each(|kind| {
                state.tree(kind).search(self.workers.dispatcher, &probe, &mut limit, &mut |index, limit| {
                    let Some(item) = state.item(kind, index) else { return Some(limit) };
                    let is_seen =
                        item.groups & mask != 0 && self.predicate.is_none_or(|accepts| accepts(item.object));
                    if is_seen { visit(item, limit) } else { Some(limit) }
                })
            });
    }
}

impl std::fmt::Debug for Query<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Query").field("mask", &self.mask).finish_non_exhaustive()
    }
}

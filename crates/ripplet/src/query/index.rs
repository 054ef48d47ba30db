//! The trees that queries search. Each is brought up to date by the first query that needs it, so a
//! world that is asked nothing pays nothing.
//!
//! Bodies that are fixed or asleep have a tree of their own, which a step leaves alone. One that wakes or
//! changes is hidden there, and joins the loose bodies in the other.

use super::tree::Tree;

use crate::soft::Deformable;
use crate::solver::IndexSet;
use crate::world::State;
use crate::{Aabb, BodyId, DeformableId, FluidId, Object, Pose, Shape};
use ripplet_geometry::{Capsule, Placed, Primitive, Sphere, Triangle};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

/// The radius of a particle, in spacings: the least that leaves no gap in a cubic lattice.
const PARTICLE_RADIUS: f32 = 0.867;

/// All that a query needs of a body, in one cache line.
#[repr(align(64))]
struct BodyNote {
    id: BodyId,
    groups: u32,
    shape: Shape,
    pose: Pose,
}

impl BodyNote {
    #[inline(always)]
    fn item(&self) -> Item<'_> {
        Item { object: self.id.into(), groups: self.groups, figure: self.shape.at(self.pose), part: 0 }
    }
}

/// The items of one kind, each with what is noted about it.
struct Section<T> {
    tree: Tree,
    notes: Vec<T>,
}

impl<T> Default for Section<T> {
    fn default() -> Self {
        Self { tree: Tree::default(), notes: Vec::new() }
    }
}

struct Lazy<T> {
    current: OnceLock<Section<T>>,
    /// The last one, kept for its structure and its memory.
    outdated: Mutex<Section<T>>,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { current: OnceLock::new(), outdated: Mutex::default() }
    }
}

impl<T> Lazy<T> {
    fn outdate(&mut self) {
        if let Some(section) = self.current.take() {
            self.outdated = Mutex::new(section);
        }
    }

    #[inline(always)]
    fn get<I: Iterator<Item = (Aabb, T)>>(
        &self,
        items: impl FnOnce() -> I,
        fit: fn(&mut Tree),
    ) -> &Section<T> {
        self.current.get_or_init(|| {
            let mut section =
                std::mem::take(&mut *self.outdated.lock().unwrap_or_else(PoisonError::into_inner));
            section.tree.boxes.clear();
            section.notes.clear();
            for (bounds, note) in items() {
                section.tree.boxes.push(bounds);
                section.notes.push(note);
            }
            fit(&mut section.tree);
            section
        })
    }
}

/// No answer depends on the shape of a tree, so this is no part of the state, and a copy is empty.
#[derive(Default)]
pub(crate) struct Index {
    settled: Lazy<BodyNote>,
    loose: Lazy<BodyNote>,
    /// The bodies that were awake when the settled tree was made, in order.
    left_out: OnceLock<Vec<u32>>,
    /// The others that have woken, changed, come or gone since.
    loosened: IndexSet,
    /// How often a body at rest has been refitted as a loose one since.
    wasted_refits: AtomicUsize,
    /// A deformable and a part of it.
    triangles: Lazy<[u32; 2]>,
    particles: Lazy<()>,
}

impl Clone for Index {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Index {
    /// Whatever adds, removes, moves or reshapes anything must call this.
    pub fn outdate(&mut self) {
        self.loose.outdate();
        self.triangles.outdate();
        self.particles.outdate();
        // Sorting the bodies anew pays once the waste has cost as much.
        if self.settled.current.get().is_some_and(|all| *self.wasted_refits.get_mut() > 8 * all.notes.len()) {
            self.unsettle();
        }
    }

    /// For a change to the bodies at rest too.
    pub fn outdate_all(&mut self) {
        self.unsettle();
        self.outdate();
    }

    fn unsettle(&mut self) {
        self.settled.outdate();
        (self.left_out, self.loosened, self.wasted_refits) = Default::default();
    }

    /// For a body that wakes, changes, comes or goes.
    #[inline]
    pub fn loosen(&mut self, body: usize) {
        if self.left_out.get().is_some_and(|left_out| left_out.binary_search(&(body as u32)).is_err()) {
            self.loosened.insert(body);
            self.loose.outdate();
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    SettledBodies,
    LooseBodies,
    Deformables,
    Liquid,
}

/// A body, a part of a deformable or a particle.
pub(super) struct Item<'a> {
    pub object: Object,
    pub groups: u32,
    pub figure: Placed<'a>,
    /// The triangle or particle. A body's shape names its own parts.
    pub part: u32,
}

impl State {
    /// A triangle of a deformable, or a segment of a rope.
    fn soft_part(&self, [deformable, part]: [u32; 2]) -> Placed<'static> {
        let Deformable { structure, positions, .. } = &self.deformables[deformable as usize];
        match structure.triangles.get(part as usize) {
            Some(corners) => Triangle(corners.map(|vertex| positions[vertex as usize])).into(),
            None => Capsule {
                ends: [part, part + 1].map(|end| positions[end as usize]),
                radius: structure.radius,
            }
            .into(),
        }
    }

    fn particle(&self, index: usize) -> Sphere {
        Sphere {
            center: self.liquid.particles.positions[index],
            radius: PARTICLE_RADIUS * self.liquid.spacing,
        }
    }

    fn body_note(&self, index: usize) -> Option<(Aabb, BodyNote)> {
        let body = self.bodies.get(index)?;
        let (id, pose) = (BodyId(self.bodies.key(index)), body.pose());
        Some((
            body.shape.aabb(&pose),
            BodyNote { id, groups: body.tags.groups, shape: body.shape.clone(), pose },
        ))
    }

    #[inline]
    fn left_out(&self) -> &[u32] {
        let slots = 0..self.bodies.slots().len() as u32;
        self.index
            .left_out
            .get_or_init(|| slots.filter(|&index| self.activity.bodies.contains(index as usize)).collect())
    }

    #[inline]
    pub(super) fn has_loose_bodies(&self) -> bool {
        !(self.left_out().is_empty() && self.index.loosened.listed().is_empty())
    }

    #[inline]
    fn settled_section(&self) -> &Section<BodyNote> {
        let items = || {
            let left_out = self.left_out();
            (0..self.bodies.slots().len())
                .filter(|&index| left_out.binary_search(&(index as u32)).is_err())
                .filter_map(|index| self.body_note(index))
        };
        self.index.settled.get(items, Tree::refit)
    }

    #[inline]
    fn loose_section(&self) -> &Section<BodyNote> {
        let items = || {
            let loose =
                self.left_out().iter().chain(self.index.loosened.listed()).map(|&index| index as usize);
            let at_rest = loose.clone().filter(|&index| !self.activity.bodies.contains(index));
            self.index.wasted_refits.fetch_add(at_rest.count(), Relaxed);
            loose.filter_map(|index| self.body_note(index))
        };
        self.index.loose.get(items, Tree::refit)
    }

    fn soft_section(&self) -> &Section<[u32; 2]> {
        let triangles = |deformable: usize| {
            let Deformable { structure, positions, .. } = &self.deformables[deformable];
            let count =
                if structure.triangles.is_empty() { positions.len() - 1 } else { structure.triangles.len() };
            (0..count as u32).map(move |triangle| [deformable as u32, triangle])
        };
        let items = || {
            self.deformables
                .entries()
                .map(|(index, _)| index)
                .flat_map(triangles)
                .map(|at| (self.soft_part(at).bounds(), at))
        };
        self.index.triangles.get(items, Tree::refit)
    }

    #[inline]
    pub(super) fn tree(&self, kind: Kind) -> &Tree {
        // Particles change their order with every step, so their tree cannot be refitted.
        let particles = || (0..self.liquid.particles.len()).map(|index| (self.particle(index).bounds(), ()));
        match kind {
            Kind::SettledBodies => &self.settled_section().tree,
            Kind::LooseBodies => &self.loose_section().tree,
            Kind::Deformables => &self.soft_section().tree,
            Kind::Liquid => &self.index.particles.get(particles, Tree::rebuild).tree,
        }
    }

    /// `None` for a body that is no longer settled.
    #[inline(always)]
    pub(super) fn item(&self, kind: Kind, item: u32) -> Option<Item<'_>> {
        let index = item as usize;
        Some(match kind {
            Kind::SettledBodies => {
                let note = &self.settled_section().notes[index];
                (!self.index.loosened.contains(note.id.0.index as usize)).then(|| note.item())?
            }
            Kind::LooseBodies => self.loose_section().notes[index].item(),
            Kind::Deformables => {
                let at @ [deformable, part] = self.soft_section().notes[index];
                let (object, groups) = (
                    DeformableId(self.deformables.key(deformable as usize)),
                    self.deformables[deformable as usize].structure.settings.groups,
                );
                Item { object: object.into(), groups, figure: self.soft_part(at), part }
            }
            Kind::Liquid => {
                let (materials, fluid) =
                    (&self.liquid.materials, self.liquid.particles.materials[index].into());
                let object = FluidId(materials.key(fluid)).into();
                Item {
                    object,
                    groups: materials[fluid].fluid.groups,
                    figure: self.particle(index).into(),
                    part: item,
                }
            }
        })
    }
}

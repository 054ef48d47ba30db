//! The trees that queries search. Each is brought up to date by the first query that needs it, so a
//! world that is asked nothing pays nothing.

use super::tree::Tree;

use crate::world::State;
use crate::{Aabb, BodyId, ClothId, FluidId, Object, Pose};
use ripplet_geometry::{Placed, Primitive, Sphere, Triangle};
use std::sync::{Mutex, OnceLock, PoisonError};

/// The radius of a particle, in spacings: the least that leaves no gap in a cubic lattice.
const PARTICLE_RADIUS: f32 = 0.867;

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

    #[inline]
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
    bodies: Lazy<(usize, Pose)>,
    /// A cloth and a triangle of it.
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
        self.bodies.outdate();
        self.triangles.outdate();
        self.particles.outdate();
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Bodies,
    Cloth,
    Liquid,
}

/// A body, a triangle of cloth or a particle.
pub(super) struct Item<'a> {
    pub object: Object,
    pub groups: u32,
    pub figure: Placed<'a>,
    /// The triangle or particle. A body's shape names its own parts.
    pub part: u32,
}

impl State {
    fn triangle(&self, [cloth, triangle]: [u32; 2]) -> Triangle {
        let sheet = &self.cloths[cloth as usize];
        Triangle(sheet.fabric.triangles[triangle as usize].map(|vertex| sheet.positions[vertex as usize]))
    }

    fn particle(&self, index: usize) -> Sphere {
        Sphere {
            center: self.liquid.particles.positions[index],
            radius: PARTICLE_RADIUS * self.liquid.spacing,
        }
    }

    #[inline]
    fn body_section(&self) -> &Section<(usize, Pose)> {
        let items = || {
            self.bodies.entries().map(|(index, body)| (body.shape.aabb(&body.pose()), (index, body.pose())))
        };
        self.index.bodies.get(items, Tree::refit)
    }

    fn cloth_section(&self) -> &Section<[u32; 2]> {
        let triangles = |cloth: usize| {
            (0..self.cloths[cloth].fabric.triangles.len() as u32)
                .map(move |triangle| [cloth as u32, triangle])
        };
        let items = || {
            self.cloths
                .entries()
                .map(|(index, _)| index)
                .flat_map(triangles)
                .map(|at| (self.triangle(at).bounds(), at))
        };
        self.index.triangles.get(items, Tree::refit)
    }

    #[inline]
    pub(super) fn tree(&self, kind: Kind) -> &Tree {
        // Particles change their order with every step, so their tree cannot be refitted.
        let particles = || (0..self.liquid.particles.len()).map(|index| (self.particle(index).bounds(), ()));
        match kind {
            Kind::Bodies => &self.body_section().tree,
            Kind::Cloth => &self.cloth_section().tree,
            Kind::Liquid => &self.index.particles.get(particles, Tree::rebuild).tree,
        }
    }

    #[inline]
    pub(super) fn item(&self, kind: Kind, item: u32) -> Item<'_> {
        let index = item as usize;
        match kind {
            Kind::Bodies => {
                let (index, pose) = self.body_section().notes[index];
                let (body, object) = (&self.bodies[index], BodyId(self.bodies.key(index)).into());
                let figure = body.shape.at(pose);
                Item { object, groups: body.tags.groups, figure, part: 0 }
            }
            Kind::Cloth => {
                let at @ [cloth, part] = self.cloth_section().notes[index];
                let (object, groups) =
                    (ClothId(self.cloths.key(cloth as usize)), self.cloths[cloth as usize].groups);
                Item { object: object.into(), groups, figure: self.triangle(at).into(), part }
            }
            Kind::Liquid => {
                let (materials, fluid) =
                    (&self.liquid.materials, self.liquid.particles.materials[index].into());
                let object = FluidId(materials.key(fluid)).into();
                Item {
                    object,
                    groups: materials[fluid].groups,
                    figure: self.particle(index).into(),
                    part: item,
                }
            }
        }
    }
}

//! The surfaces that the liquid may touch, as they are in the present substep.

use super::survey::Horizon;
use crate::error::Check;
use crate::soft::{SoftSolver, Structure};
use crate::solver::{Group, Solids};
use crate::world::State;
use crate::{Aabb, Error, Pose, Shape, Vec3};
use ripplet_compute::{Real, Record};
use ripplet_geometry::{Bvh, Primitive, Ray, RayHit, ShapeKind, Triangle, TriangleMesh};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

ripplet_compute::shader!("walls.wgsl");

/// How a surface meets liquids.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Wetting {
    pub slips: bool,
    /// In degrees.
    pub contact_angle: f32,
}

impl Default for Wetting {
    fn default() -> Self {
        Self { slips: false, contact_angle: 90.0 }
    }
}

impl Wetting {
    /// The cosine of the contact angle.
    pub fn wettability(self) -> f32 {
        libm::sinf((90.0 - self.contact_angle).to_radians())
    }

    pub fn check(self, check: Check) -> Result<f32, Error> {
        check.within("contact_angle", self.contact_angle, 0.0..=180.0)
    }
}

pub(super) enum Owner {
    /// `coarse` stands in for a mesh that is finer than the liquid can feel.
    Body {
        slot: u32,
        shape: Shape,
        coarse: Option<Arc<TriangleMesh>>,
        center: Vec3,
    },
    Soft {
        structure: Arc<Structure>,
        first_vertex: usize,
        tree: usize,
        is_adrift: bool,
    },
}

pub(super) struct Wall {
    pub owner: Owner,
    /// The frame of its triangles. For cloth that is the world.
    pub pose: Pose,
    /// Whether its velocity enters the pressure solve.
    pub moves: bool,
    pub slips: bool,
    /// The cosine of its contact angle.
    pub wettability: f32,
}

/// The nearest point of a plane or a solid sphere to a particle.
pub(super) struct Analytic {
    pub normal: Vec3,
    /// In metres, negative inside.
    pub distance: f32,
    /// `None` for a plane.
    pub radius: Option<f32>,
}

#[derive(Default)]
pub(super) struct Walls {
    pub list: Vec<Wall>,
    pub tree: Bvh,
    bounds: Vec<Aabb>,
    soft_trees: Vec<Bvh>,
    triangle_bounds: Vec<Aabb>,
}

impl Wall {
    fn new(owner: Owner, pose: Pose, moves: bool, wetting: Wetting) -> Self {
        Self { owner, pose, moves, slips: wetting.slips, wettability: wetting.wettability() }
    }

    /// `None` for a wall that is met as triangles. `point` and the result are in the wall's frame.
    #[inline]
    pub fn analytic(&self, point: Vec3) -> Option<Analytic> {
        let Owner::Body { shape, .. } = &self.owner else { return None };
        match shape.kind() {
            ShapeKind::Plane { normal } => {
                Some(Analytic { normal, distance: normal.dot(point), radius: None })
            }
            ShapeKind::Sphere { radius } if shape.is_solid() => Some(Analytic {
                normal: point.normalize_or_zero(),
                distance: point.length() - radius,
                radius: Some(radius),
            }),
            _ => None,
        }
    }

    pub fn is_moving_solid(&self) -> bool {
        self.moves && matches!(&self.owner, Owner::Body { shape, .. } if shape.is_solid())
    }

    pub fn is_adrift(&self) -> bool {
        matches!(self.owner, Owner::Soft { is_adrift: true, .. })
    }

    /// The cloth's vertices at the corners of a triangle, counted across the whole group.
    #[inline]
    pub fn vertices(&self, triangle: u32) -> Option<[u32; 3]> {
        let Owner::Soft { structure, first_vertex, .. } = &self.owner else { return None };
        Some(structure.triangles[triangle as usize].map(|vertex| vertex + *first_vertex as u32))
    }

    /// The velocity of the wall at `point` of the world, which on cloth has these barycentric weights.
    #[inline]
    pub fn velocity(&self, solids: &Solids, point: Vec3, triangle: u32, weights: Vec3) -> Vec3 {
        match (&self.owner, self.vertices(triangle)) {
            (Owner::Body { slot, center, .. }, _) => {
                solids.bodies.velocities[*slot as usize].at(point - *center)
            }
            (_, corners) => {
                corners.map_or(Vec3::ZERO, |corners| blend(&solids.vertices.velocities, corners, weights))
            }
        }
    }
}

#[inline]
pub(super) fn blend(values: &[Record], [a, b, c]: [u32; 3], weights: Vec3) -> Vec3 {
    values[a as usize].xyz() * weights.x
        + values[b as usize].xyz() * weights.y
        + values[c as usize].xyz() * weights.z
}

impl Walls {
    pub fn collect(&mut self, state: &State, group: &Group, soft: &SoftSolver, solids: &mut Solids) {
        self.list.clear();
        for &index in &group.walls {
            let body = &state.bodies[index as usize];
            let owner = Owner::Body {
                slot: solids.bodies.admit(index, || body),
                shape: body.shape.clone(),
                coarse: body.shape.coarse_surface(state.liquid.spacing),
                center: body.center,
            };
            self.list.push(Wall::new(owner, body.pose(), body.may_move(), body.traits.wetting));
        }
        for (tree, member) in soft.members.iter().enumerate() {
            let structure = Arc::clone(&state.deformables[member.index].structure);
            if structure.triangles.is_empty() {
                continue;
            }
            let wetting = structure.settings.wetting;
            let is_adrift = state.deformables[member.index].is_adrift();
            let owner = Owner::Soft { structure, first_vertex: member.vertices.start, tree, is_adrift };
            self.list.push(Wall::new(owner, Pose::IDENTITY, true, wetting));
        }
        self.soft_trees.resize_with(self.soft_trees.len().max(soft.members.len()), Bvh::default);
        self.follow(state, solids, Bvh::rebuild);
    }

    /// Moves the walls to where the solver has them, and has `fit` update each tree.
    pub fn follow(&mut self, state: &State, solids: &Solids, fit: fn(&mut Bvh, &[Aabb])) {
        self.bounds.clear();
        for wall in &mut self.list {
            self.bounds.push(match &mut wall.owner {
                Owner::Body { slot, shape, center, .. } => {
                    (*center, wall.pose) = solids.bodies.placement(*slot, state);
                    shape.aabb(&wall.pose)
                }
                Owner::Soft { structure, first_vertex, tree, .. } => {
                    let positions = &solids.vertices.positions[*first_vertex..];
                    let bounds = |corners: &[u32; 3]| {
                        Aabb::from_points(corners.map(|vertex| positions[vertex as usize].xyz()))
                    };
                    self.triangle_bounds.clear();
                    self.triangle_bounds.extend(structure.triangles.iter().map(bounds));
                    fit(&mut self.soft_trees[*tree], &self.triangle_bounds);
                    self.soft_trees[*tree].bounds()
                }
            });
        }
        fit(&mut self.tree, &self.bounds);
    }

    /// Visits the triangles whose boxes meet `region`, all in the wall's frame.
    #[inline(always)]
    pub fn visit_triangles(
        &self,
        wall: &Wall,
        solids: &Solids,
        region: &Aabb,
        mut visit: impl FnMut(u32, [Vec3; 3]),
    ) {
        match &wall.owner {
            Owner::Body { shape, coarse, .. } => {
                if let Some(mesh) = coarse.as_deref().or_else(|| shape.surface()) {
                    mesh.bvh().query(region, |triangle| visit(triangle, mesh.corners(triangle)));
                }
            }
            Owner::Soft { structure, first_vertex, tree, .. } => {
                let positions = &solids.vertices.positions[*first_vertex..];
                self.soft_trees[*tree].query(region, |triangle| {
                    visit(
                        triangle,
                        structure.triangles[triangle as usize].map(|vertex| positions[vertex as usize].xyz()),
                    );
                });
            }
        }
    }

    /// Whether `point` is inside a body.
    pub fn bury(&self, point: Vec3) -> bool {
        let mut is_inside = false;
        self.tree.query(&Aabb { min: point, max: point }, |index| {
            let Wall { owner, pose, .. } = &self.list[index as usize];
            is_inside |= matches!(owner, Owner::Body { shape, .. } if shape.contains(pose.to_local(point)));
        });
        is_inside
    }

    /// How far along a segment it first meets a wall, from outside.
    pub fn first_crossing(&self, solids: &Solids, ends: [Vec3; 2]) -> Option<f32> {
        let (region, mut first) = (Aabb::from_points(ends), None::<f32>);
        let mut note = |hit: Option<RayHit>| {
            let distance = hit.map(|hit| hit.distance).filter(|&distance| distance > 0.0);
            first = first.into_iter().chain(distance).reduce(f32::at_most);
        };
        self.tree.query(&region, |index| {
            let wall = &self.list[index as usize];
            let ray = Ray::segment(wall.pose.to_local(ends[0]), wall.pose.to_local(ends[1]));
            match &wall.owner {
                Owner::Body { shape, .. } => note(shape.cast_ray(&ray)),
                Owner::Soft { .. } => self.visit_triangles(wall, solids, &region, |_, corners| {
                    note(Triangle(corners).intersect(&ray).map(|hits| hits[0]))
                }),
            }
        });
        first
    }

    /// The speed of the fastest point of any wall that the `liquid` is near.
    pub fn top_speed(&self, state: &State, solids: &Solids, liquid: &Aabb) -> f32 {
        let speed = |wall: &Wall| match &wall.owner {
            Owner::Body { slot, center, .. } => {
                let velocity = &solids.bodies.velocities[*slot as usize];
                let furthest = (liquid.min - *center).abs().max((liquid.max - *center).abs()).length();
                let radius = state.bodies[solids.bodies.index(*slot) as usize].radius.at_most(furthest);
                velocity.linear.xyz().length() + velocity.angular.xyz().length() * radius
            }
            Owner::Soft { structure, first_vertex, .. } => {
                let velocities = &solids.vertices.velocities[*first_vertex..][..structure.masses.len()];
                velocities
                    .iter()
                    .fold(0.0, |most, velocity| velocity.xyz().length_squared().at_least(most))
                    .sqrt()
            }
        };
        self.list.iter().fold(0.0, |most, wall| speed(wall).at_least(most))
    }

    pub fn horizon(&self, gravity: Vec3, margin: f32) -> Horizon {
        let down = gravity.normalize_or_zero();
        let lowest = |bounds: &Aabb| bounds.min.scale(down).max(bounds.max.scale(down)).dot(Vec3::splat(1.0));
        let depth = self.bounds.iter().fold(f32::MIN, |depth, bounds| lowest(bounds).at_least(depth));
        Horizon { down, depth: if down == Vec3::ZERO { 0.0 } else { depth + margin } }
    }
}

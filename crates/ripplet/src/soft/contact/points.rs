//! The points that pairs are made of: the group's vertices, then the corners of the bodies that they may touch.

use super::Neighbour;
use super::memory::name_of;
use crate::rigid::MovingBodies;
use crate::soft::structure::area_vectors;
use crate::soft::{Kind, Member, Partner, Vertices};
use crate::world::State;
use crate::{Aabb, Pose, Vec3};
use ripplet_compute::{Real, Record};
use ripplet_geometry::ShapeKind;

/// How far a point may stray from the path that its pairs were found for, in cells.
pub(super) const MARGIN: f32 = 0.14;

/// A deformable, or a body as one deformable meets it.
pub(super) struct Owner {
    pub partner: Partner,
    pub first: u32,
    pub friction: f32,
    pub cell: f32,
    pub margin: f32,
    pub is_rope: bool,
    pub is_soft_body: bool,
    pub is_dynamic_body: bool,
    pub self_collides: bool,
    /// For a body: which neighbour it is, and the owner that it meets.
    pub neighbour: Option<(usize, u32)>,
}

#[derive(Default)]
pub(super) struct Points {
    pub owners: Vec<Owner>,
    pub owner_of: Vec<u32>,
    /// With the radii.
    pub positions: Vec<Record>,
    /// With the inverse masses, which at a body are zero. Before the solve they are a forecast.
    pub moves: Vec<Record>,
    /// With the margins. A body's is in its own frame.
    pub rest: Vec<Record>,
    /// The way out of a solid, or zero.
    pub outward: Vec<Vec3>,
    /// The same for the points of bodies, in their own frames.
    body_outward: Vec<Vec3>,
    /// What each is called from step to step.
    pub names: Vec<u64>,
    /// How many are vertices.
    pub vertices: usize,
    /// The vertices, edges and triangles of bodies, each with its owner.
    pub body_features: [Vec<(u32, [u32; 3])>; 3],
    corners: Vec<u32>,
}

impl Points {
    #[inline]
    pub fn owner(&self, point: u32) -> &Owner {
        &self.owners[self.owner_of[point as usize] as usize]
    }

    /// False if there is nothing to collide.
    pub fn collect(
        &mut self,
        state: &State,
        members: &[Member],
        neighbours: &[Neighbour],
        vertices: &Vertices,
    ) -> bool {
        self.owners.clear();
        self.owner_of.clear();
        self.outward.clear();
        self.body_outward.clear();
        self.names.clear();
        self.rest.clear();
        self.body_features.iter_mut().for_each(Vec::clear);
        self.vertices = vertices.len();
        self.positions.clone_from(&vertices.positions);
        for member in members {
            let deformable = &state.deformables[member.index];
            let (structure, first) = (&*deformable.structure, member.vertices.start);
            let margin = MARGIN * structure.cell;
            self.owner_of.resize(member.vertices.end, self.owners.len() as u32);
            self.rest.extend(structure.rest.iter().map(|&point| Record::new(point, margin)));
            self.outward.resize(member.vertices.end, Vec3::ZERO);
            self.names
                .extend((0..member.vertices.len() as u64).map(|vertex| (member.index as u64) << 32 | vertex));
            if structure.kind == Kind::Solid {
                let outward = &mut self.outward[first..];
                area_vectors(&structure.triangles, |vertex| deformable.positions[vertex as usize], outward);
                outward.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
            }
            self.owners.push(Owner {
                partner: Partner::Deformable(member.index as u32),
                first: first as u32,
                friction: structure.settings.friction,
                cell: structure.cell,
                margin,
                is_rope: structure.kind == Kind::Rope,
                is_soft_body: structure.kind == Kind::Solid,
                is_dynamic_body: false,
                self_collides: structure.settings.self_collision && !deformable.frozen,
                neighbour: None,
            });
        }
        neighbours.iter().enumerate().for_each(|(index, neighbour)| self.add_body(state, index, neighbour));
        self.moves.resize(self.positions.len(), Record::default());
        self.owners.len() > 1 || self.owners.iter().any(|owner| owner.self_collides)
    }

    /// A solid's faces are met through its signed distance, so it needs only its corners and its sharp edges here.
    fn add_body(&mut self, state: &State, index: usize, neighbour: &Neighbour) {
        let (first, owner) = (self.positions.len() as u32, self.owners.len() as u32);
        let met = self.owner_of[neighbour.member.vertices.start];
        let (is_solid, margin) = (neighbour.shape.is_solid(), self.owners[met as usize].margin);
        let add_point = |points: &mut Self, local: Vec3, radius: f32, outward: Vec3| {
            points.positions.push(Record::new(neighbour.pose.to_world(local), radius));
            points.rest.push(Record::new(local, margin));
            points.outward.push(neighbour.pose.rotation.rotate(outward));
            points.body_outward.push(outward);
            points.owner_of.push(owner);
            points.names.push(name_of(
                local.to_array().map(f32::to_bits).into_iter().chain([neighbour.body]).map(u64::from),
            ));
        };
        match neighbour.shape.kind() {
            ShapeKind::Plane { .. } => {}
            // This bulges between vertices by less than they keep off it, and a facet would rock on it.
            ShapeKind::Sphere { radius } | ShapeKind::Capsule { radius, .. }
                if is_solid
                    && neighbour.cell * neighbour.cell
                        < 3.0 * radius * state.deformables[neighbour.member.index].structure.radius => {}
            ShapeKind::Sphere { radius } if is_solid => {
                add_point(self, Vec3::ZERO, radius, Vec3::ZERO);
                (0..2).for_each(|kind| self.body_features[kind].push((owner, [first; 3])));
            }
            ShapeKind::Capsule { radius, length } if is_solid => {
                [-0.5, 0.5]
                    .into_iter()
                    .for_each(|end| add_point(self, Vec3::Y * (end * length), radius, Vec3::ZERO));
                self.body_features[0].extend([(owner, [first; 3]), (owner, [first + 1; 3])]);
                self.body_features[1].push((owner, [first, first + 1, first + 1]));
            }
            _ => {
                let Some(mesh) = neighbour.shape.surface() else { return };
                let bounds =
                    Aabb::from_points(state.deformables[neighbour.member.index].positions.iter().copied());
                let region = bounds
                    .expanded(neighbour.reach)
                    .transformed(&Pose::IDENTITY.relative_to(&neighbour.pose));
                let (starts, [corners, edges, triangles]) =
                    (self.body_features.each_ref().map(Vec::len), &mut self.body_features);
                mesh.bvh().query(&region, |triangle| {
                    edges.extend(mesh.ridges(triangle, is_solid).map(|[a, b]| (owner, [a, b, b])));
                    triangles.extend((!is_solid).then(|| (owner, mesh.triangles()[triangle as usize])));
                });
                corners.extend(
                    edges[starts[1]..].iter().flat_map(|&(_, [a, b, _])| [(owner, [a; 3]), (owner, [b; 3])]),
                );
                let mut used = std::mem::take(&mut self.corners);
                used.clear();
                used.extend(
                    edges[starts[1]..].iter().chain(&triangles[starts[2]..]).flat_map(|feature| feature.1),
                );
                used.sort_unstable();
                used.dedup();
                // Each corner is kept where it first comes, since the tree's order keeps neighbours together.
                let (mut kept, place) =
                    (starts[0], |vertex: u32| used.partition_point(|&other| other < vertex));
                self.moves.clear();
                self.moves.resize(used.len(), Record::default());
                for at in starts[0]..corners.len() {
                    if std::mem::replace(
                        &mut self.moves[place(corners[at].1[0])],
                        Record::new(Vec3::ZERO, 1.0),
                    )
                    .w() == 0.0
                    {
                        (corners[kept], kept) = (corners[at], kept + 1);
                    }
                }
                corners.truncate(kept);
                for (features, start) in self.body_features.iter_mut().zip(starts) {
                    features[start..]
                        .iter_mut()
                        .for_each(|feature| feature.1 = feature.1.map(|vertex| first + place(vertex) as u32));
                }
                for &vertex in &used {
                    let outward = if is_solid { mesh.vertex_normal(vertex) } else { Vec3::ZERO };
                    add_point(self, mesh.vertices()[vertex as usize], 0.0, outward);
                }
                self.corners = used;
            }
        }
        if self.positions.len() as u32 > first {
            let body = neighbour.body;
            self.owners.push(Owner {
                partner: Partner::Body(body),
                first,
                friction: state.bodies[body as usize].traits.friction,
                cell: f32::MAX,
                margin,
                is_rope: false,
                is_soft_body: false,
                is_dynamic_body: neighbour.is_dynamic,
                self_collides: false,
                neighbour: Some((index, met)),
            });
        }
    }

    /// Takes the vertices' positions and moves, and moves each body's points to where it will be in `h` seconds.
    pub fn follow(
        &mut self,
        vertices: &Vertices,
        (state, bodies): (&State, &MovingBodies),
        neighbours: &[Neighbour],
        h: f32,
    ) {
        self.positions[..self.vertices].copy_from_slice(&vertices.positions);
        self.moves[..self.vertices].copy_from_slice(&vertices.moves[..self.vertices]);
        for (index, owner) in self.owners.iter().enumerate() {
            let Some((neighbour, _)) = owner.neighbour else { continue };
            let (slot, end) = (
                neighbours[neighbour].slot,
                self.owners.get(index + 1).map_or(self.rest.len(), |next| next.first as usize),
            );
            let (points, pose) = (owner.first as usize..end, bodies.pose_after(slot, state, h));
            if !state.bodies[neighbours[neighbour].body as usize].may_move() {
                self.moves[points].fill(Record::default());
                continue;
            }
            for point in points {
                self.outward[point] =
                    neighbours[neighbour].pose.rotation.rotate(self.body_outward[point - self.vertices]);
                self.moves[point] =
                    Record::new(pose.to_world(self.rest[point].xyz()) - self.positions[point].xyz(), 0.0);
            }
        }
    }

    /// Ends a substep. The bodies' points go on from where the guard saw them arrive, so that their paths have no gaps.
    pub fn advance_bodies(&mut self) {
        let points = self.positions.iter_mut().zip(&self.moves).skip(self.vertices);
        points.for_each(|(position, step)| position.add(step.xyz()));
    }

    /// The longest time for which it pays to foresee pairs: that in which points pass a few cells of each other.
    pub fn horizon(&self, h: f32) -> f32 {
        let spread = Aabb::from_points(self.moves.iter().map(Record::xyz)).size().max_element();
        let cell = self.owners.iter().fold(f32::MAX, |least, owner| owner.cell.at_most(least));
        h * (4.0 * cell / spread.at_least(1e-12)).at_least(1.0)
    }
}

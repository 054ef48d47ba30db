//! Contacts of vertices with solid bodies, by the body's signed distance, so that a vertex inside finds its way out.
//!
//! Candidates are found once a step. Each is a plane in its body's frame, measured again whenever the
//! vertex has moved across the body.

use super::Neighbour;
use super::memory::name_of;
use super::touch::Touch;
use crate::soft::{Member, Partner};
use crate::solver::Solids;
use crate::world::State;
use crate::{Aabb, Vec3};
use ripplet_compute::{Real, Team};

const BLOCK: usize = 512;

struct Candidate {
    vertex: u32,
    neighbour: usize,
    /// In the shape's frame: where the vertex was when last measured, and the plane found then.
    measured_at: Vec3,
    point: Vec3,
    normal: Vec3,
}

#[derive(Default)]
pub(super) struct SolidContacts {
    blocks: Vec<(Vec<Candidate>, Vec<Touch>)>,
}

impl SolidContacts {
    pub fn find(&mut self, team: Team, state: &State, neighbours: &[Neighbour], solids: &Solids) {
        let positions = &solids.vertices.positions;
        self.blocks.resize_with(self.blocks.len().max(positions.len().div_ceil(BLOCK)), Default::default);
        team.for_each(self.blocks.iter_mut().enumerate(), |(block, (candidates, _))| {
            candidates.clear();
            for (index, neighbour) in neighbours.iter().enumerate().filter(|(_, body)| body.shape.is_solid())
            {
                let (range, attachments) =
                    (&neighbour.member.vertices, &state.deformables[neighbour.member.index].attachments);
                let vertices = range.start.max(block * BLOCK)..range.end.min((block + 1) * BLOCK);
                if vertices.is_empty() {
                    continue;
                }
                let (bounds, body) = (
                    neighbour.shape.aabb(&neighbour.pose).expanded(neighbour.reach),
                    solids.bodies.index(neighbour.slot),
                );
                for vertex in vertices {
                    let position = positions[vertex].xyz();
                    if bounds.contains(&Aabb { min: position, max: position })
                        && (neighbour.is_dynamic || solids.vertices.velocities[vertex].w() > 0.0)
                        && !attachments.is_exempt(Partner::Body(body), (vertex - range.start) as u32)
                        && let measured_at = neighbour.pose.to_local(position)
                        && let Some(surface) = neighbour.shape.closest_point(measured_at, neighbour.reach)
                    {
                        let (point, normal) = (surface.point, surface.normal);
                        candidates.push(Candidate {
                            vertex: vertex as u32,
                            neighbour: index,
                            measured_at,
                            point,
                            normal,
                        });
                    }
                }
            }
        });
    }

    /// The touches of a substep `h`.
    pub fn touches(
        &mut self,
        team: Team,
        neighbours: &[Neighbour],
        solids: &Solids,
        h: f32,
    ) -> impl Iterator<Item = &Touch> {
        self.blocks.iter_mut().for_each(|(_, touches)| touches.clear());
        team.for_each(
            self.blocks.iter_mut().filter(|(candidates, _)| !candidates.is_empty()),
            |(candidates, touches)| {
                touches.extend(
                    candidates
                        .iter_mut()
                        .filter_map(|candidate| candidate.touch(&neighbours[candidate.neighbour], solids, h)),
                );
            },
        );
        self.blocks.iter().flat_map(|(_, touches)| touches)
    }
}

impl Candidate {
    fn touch(&mut self, neighbour: &Neighbour, solids: &Solids, h: f32) -> Option<Touch> {
        let position = solids.vertices.positions[self.vertex as usize];
        let (local, radius) = (neighbour.pose.to_local(position.xyz()), position.w());
        let gap = |own: &Self| own.normal.dot(local - own.point) - radius;
        let moved = (0.5 * radius).at_least(0.5 * gap(self));
        if (local - self.measured_at).length_squared() > moved * moved {
            self.measured_at = local;
            if let Some(surface) = neighbour.shape.closest_point(local, 3.0 * neighbour.reach) {
                (self.point, self.normal) = (surface.point, surface.normal);
            }
        }
        let arm = position.xyz() - neighbour.center;
        let velocity = solids.vertices.velocities[self.vertex as usize].xyz()
            - solids.bodies.velocities[neighbour.slot as usize].at(arm);
        let Member { index, vertices } = &neighbour.member;
        let name =
            name_of([*index as u64, u64::from(self.vertex) - vertices.start as u64, neighbour.body.into()]);
        let touch = || Touch { body: Some((neighbour.slot, arm)), name, ..Touch::at(self.vertex) };
        // The solve may yet turn the vertex towards the body, and speed it up.
        (gap(self) < 2.0 * velocity.length() * h + radius + 0.05 * neighbour.cell).then(|| {
            touch().facing(neighbour.pose.rotation.rotate(self.normal), gap(self), neighbour.friction, h)
        })
    }
}

//! How particles meet fixed solids.

use super::forces::Link;
use super::{CHECK, LARGEST, State};
use crate::{Error, Vec3};
use ripplet_compute::Real;
use ripplet_geometry::Field;

/// No particle moves nearer to a barrier than this share of its reach.
const NEAREST: f32 = 0.01;
const MOST_STRIDES: usize = 1024;

/// How an obstacle acts on a particle at distance d from it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ContactModel {
    /// A particle that ends a step inside is put on the surface, and bounces.
    Impulse {
        /// The share of its normal speed that it keeps, from 0 to 1.
        restitution: f32,
        /// Coulomb's coefficient.
        friction: f32,
    },
    /// A damped spring that pushes while d is negative, and never pulls.
    Penalty {
        /// In N/m.
        stiffness: f32,
        /// In N·s/m.
        damping: f32,
    },
    /// The energy `stiffness · (reach - d)² · ln(reach / d)` within reach, of Li and others (2020). No
    /// particle crosses it, at any speed or step.
    Barrier {
        /// In N/m.
        stiffness: f32,
        /// In metres.
        reach: f32,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Obstacle {
    field: Field,
    model: ContactModel,
}

impl Obstacle {
    pub fn new(field: &Field, model: ContactModel) -> Result<Self, Error> {
        match model {
            ContactModel::Impulse { restitution, friction } => {
                CHECK.within("restitution", restitution, 0.0..=1.0)?;
                CHECK.within("friction", friction, 0.0..=100.0)?
            }
            ContactModel::Penalty { stiffness, damping } => {
                CHECK.within("stiffness", stiffness, 0.0..=LARGEST)?;
                CHECK.within("damping", damping, 0.0..=LARGEST)?
            }
            ContactModel::Barrier { stiffness, reach } => {
                CHECK.within("stiffness", stiffness, 0.0..=LARGEST)?;
                CHECK.within("reach", reach, 1e-6..=1e3)?
            }
        };
        Ok(Self { field: field.clone(), model })
    }

    pub fn bars(&self, position: Vec3) -> bool {
        matches!(self.model, ContactModel::Barrier { .. }) && self.field.signed_distance(position) <= 0.0
    }

    fn normal(&self, position: Vec3) -> Vec3 {
        self.field.closest_point(position).map_or(Vec3::ZERO, |nearest| nearest.normal)
    }

    pub fn link(&self, particle: usize, state: &State) -> Option<Link> {
        let position = state.positions[particle];
        let within = |reach: f32| {
            let distance = position.is_finite().then(|| self.field.signed_distance(position))?;
            (distance < reach)
                .then(|| (distance, Link { particle, normal: self.normal(position), ..Link::default() }))
        };
        match self.model {
            ContactModel::Impulse { .. } => None,
            ContactModel::Penalty { stiffness, damping } => {
                let (distance, link) = within(0.0)?;
                let force = -stiffness * distance - damping * link.normal.dot(state.velocities[particle]);
                let link = Link { energy: 0.5 * stiffness * distance * distance, ..link };
                Some(if force > 0.0 {
                    Link { force, stiffness: [stiffness, 0.0], damping, ..link }
                } else {
                    link
                })
            }
            // With s = reach - d and L = ln(reach / d), the energy k s² L has the slope -k s (2 L + s/d) and
            // the curvature k (2 L + 4 s/d + s²/d²).
            ContactModel::Barrier { stiffness, reach } => {
                let (distance, link) = within(reach)?;
                // A stage of an integrator may look inside.
                let distance = distance.at_least(NEAREST * reach);
                let (depth, log) = (reach - distance, libm::logf(reach / distance));
                let ratio = depth / distance;
                Some(Link {
                    force: stiffness * depth * (2.0 * log + ratio),
                    energy: stiffness * depth * depth * log,
                    stiffness: [stiffness * (2.0 * log + ratio * (4.0 + ratio)), 0.0],
                    ..link
                })
            }
        }
    }
}

/// Corrects the end of a particle's move from `start`. Barriers go last, so that nothing undoes them.
pub(super) fn resolve(obstacles: &[Obstacle], start: Vec3, position: &mut Vec3, velocity: &mut Vec3) {
    for Obstacle { field, model } in obstacles {
        if let ContactModel::Impulse { restitution, friction } = *model
            && field.signed_distance(*position) < 0.0
            && let Some(nearest) = field.closest_point(*position)
        {
            let along_surface = |vector: Vec3| vector - nearest.normal * nearest.normal.dot(vector);
            let impulse = (1.0 + restitution) * (-nearest.normal.dot(*velocity)).at_least(0.0);
            *velocity += nearest.normal * impulse - along_surface(*velocity).clamp_length(friction * impulse);
            // Friction holds back the move too, or a particle would creep down any slope.
            let held = along_surface(*position - start).clamp_length(friction * nearest.distance.abs());
            *position = nearest.point - held;
        }
    }
    stop_at_barriers(obstacles, start, position, velocity);
}

/// Walks the move in strides of half the distance to the nearest barrier, which cannot cross one. Where it
/// would come too near, the rest of the move and the velocity lose their inward parts.
fn stop_at_barriers(obstacles: &[Obstacle], start: Vec3, position: &mut Vec3, velocity: &mut Vec3) {
    let barriers = obstacles.iter().filter_map(|obstacle| match obstacle.model {
        ContactModel::Barrier { reach, .. } => Some((obstacle, NEAREST * reach)),
        _ => None,
    });
    let mut end = std::mem::replace(position, start);
    for _ in 0..MOST_STRIDES {
        let (here, rest) = (*position, end - *position);
        let gaps = barriers.clone().map(|(barrier, _)| barrier.field.signed_distance(here));
        let stride = 0.5 * gaps.fold(f32::INFINITY, Real::at_most);
        let next = if rest.length() <= stride { end } else { here + rest.clamp_length(stride) };
        let too_near = barriers.clone().find(|(Obstacle { field, .. }, nearest)| {
            field.signed_distance(next) < nearest.at_most(field.signed_distance(here))
        });
        if let Some((barrier, _)) = too_near {
            let normal = barrier.normal(here);
            *velocity -= normal * normal.dot(*velocity).at_most(0.0);
            if normal.dot(rest) >= 0.0 {
                return;
            }
            end -= normal * normal.dot(rest);
        } else {
            *position = next;
            if next == end {
                return;
            }
        }
    }
}

//! The forces on the particles, their derivatives, and the energy.

use super::{Net, State};
use crate::Vec3;
use ripplet_compute::Real;

#[derive(Clone, Copy, Debug)]
pub(super) struct Spring {
    pub ends: [usize; 2],
    pub length: f32,
    pub stiffness: f32,
    pub damping: f32,
}

/// A spring or a contact, as it acts in one state.
#[derive(Default)]
pub(super) struct Link {
    pub particle: usize,
    /// What takes the reaction, unless that is an obstacle.
    pub other: Option<usize>,
    /// The particle is pushed along this by `force`.
    pub normal: Vec3,
    pub force: f32,
    pub energy: f32,
    /// Along the normal and across it.
    pub stiffness: [f32; 2],
    pub damping: f32,
}

impl Link {
    pub fn relative(&self, values: &[Vec3]) -> Vec3 {
        values[self.particle] - self.other.map_or(Vec3::ZERO, |other| values[other])
    }

    pub fn apply(&self, force: Vec3, sums: &mut [Vec3]) {
        sums[self.particle] += force;
        if let Some(other) = self.other {
            sums[other] -= force;
        }
    }

    /// The force that is lost through a relative displacement and a change of relative velocity.
    pub fn resistance(&self, displacement: Vec3, velocity: Vec3) -> Vec3 {
        let [along, across] = self.stiffness;
        let axial =
            (along - across) * self.normal.dot(displacement) + self.damping * self.normal.dot(velocity);
        displacement * across + self.normal * axial
    }
}

impl Spring {
    /// At length l, the stiffness across a spring of rest length L is its tension over l: k (1 - L/l). That
    /// is negative in compression, and is then left out so that conjugate gradients converge.
    fn link(&self, state: &State) -> Link {
        let [a, b] = self.ends;
        let offset = state.positions[a] - state.positions[b];
        let (normal, stretch) = (offset.normalize_or_zero(), offset.length() - self.length);
        let rate = normal.dot(state.velocities[a] - state.velocities[b]);
        let across = if stretch > 0.0 { self.stiffness * stretch / offset.length() } else { 0.0 };
        Link {
            particle: a,
            other: Some(b),
            normal,
            force: -self.stiffness * stretch - self.damping * rate,
            energy: 0.5 * self.stiffness * stretch * stretch,
            stiffness: [self.stiffness, across],
            damping: self.damping,
        }
    }
}

impl Net {
    /// The energy in joules: kinetic, of height above the origin, and in springs and contacts.
    pub fn energy(&self) -> f32 {
        let own = |particle: usize| {
            let kinetic = 0.5 * self.velocities()[particle].length_squared();
            (kinetic - self.gravity.dot(self.positions()[particle]))
                * self.inverse_masses[particle].inverse_or_zero()
        };
        let stored = self.links(&self.state).into_iter().map(|link| link.energy);
        (0..self.positions().len()).map(own).chain(stored).map(f64::from).sum::<f64>() as f32
    }

    pub(super) fn links(&self, state: &State) -> Vec<Link> {
        let free = (0..self.inverse_masses.len()).filter(|&particle| self.inverse_masses[particle] > 0.0);
        let contacts = free.flat_map(|i| self.obstacles.iter().filter_map(move |solid| solid.link(i, state)));
        self.springs.iter().map(|spring| spring.link(state)).chain(contacts).collect()
    }

    pub(super) fn accelerations(&self, state: &State, links: &[Link]) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.inverse_masses.len()];
        links.iter().for_each(|link| link.apply(link.normal * link.force, &mut sums));
        for ((sum, &weight), &velocity) in sums.iter_mut().zip(&self.inverse_masses).zip(&state.velocities) {
            *sum =
                if weight > 0.0 { *sum * weight + self.gravity - velocity * self.drag } else { Vec3::ZERO };
        }
        sums
    }
}

//! The particles of every fluid, in the order of the last neighbour search.

use crate::Vec3;
use serde::{Deserialize, Serialize};

/// What viscosity gave a particle in the last substep, as accelerations. They start the next.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Shear {
    pub from_moving_walls: Vec3,
    pub from_the_rest: Vec3,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Particles {
    pub positions: Vec<Vec3>,
    pub velocities: Vec<Vec3>,
    /// In pascals, from the last substep. They start the next.
    pub(super) pressures: Vec<f32>,
    /// Whether a wall bore on it in the last substep.
    #[serde(skip)]
    pub(super) at_wall: Vec<bool>,
    pub materials: Vec<u16>,
    pub(super) ids: Vec<u64>,
    /// Empty while no liquid is viscous.
    #[serde(skip)]
    pub(super) shears: Vec<Shear>,
    pub(super) next_id: u64,
}

impl Particles {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub(super) fn push(&mut self, material: u16, position: Vec3, velocity: Vec3) {
        self.positions.push(position);
        self.velocities.push(velocity);
        self.pressures.push(0.0);
        self.at_wall.push(false);
        self.materials.push(material);
        self.ids.push(self.next_id);
        self.shears.extend((!self.shears.is_empty()).then(Shear::default));
        self.next_id += 1;
    }

    /// Removes those that are chosen by their index, and returns how many.
    pub(super) fn remove(&mut self, mut is_chosen: impl FnMut(&Self, usize) -> bool) -> usize {
        let before = self.len();
        for index in (0..before).rev() {
            if is_chosen(self, index) {
                self.positions.swap_remove(index);
                self.velocities.swap_remove(index);
                self.pressures.swap_remove(index);
                self.at_wall.swap_remove(index);
                self.materials.swap_remove(index);
                self.ids.swap_remove(index);
                if !self.shears.is_empty() {
                    self.shears.swap_remove(index);
                }
            }
        }
        before - self.len()
    }

    /// Makes room for as many as `other` has.
    pub(super) fn match_size(&mut self, other: &Self) {
        self.positions.resize(other.len(), Vec3::ZERO);
        self.velocities.resize(other.len(), Vec3::ZERO);
        self.pressures.resize(other.len(), 0.0);
        self.at_wall.resize(other.len(), false);
        self.materials.resize(other.len(), 0);
        self.ids.resize(other.len(), 0);
        self.shears.resize(other.shears.len(), Shear::default());
        self.next_id = other.next_id;
    }
}

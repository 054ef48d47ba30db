//! The force of each touch in the last substep, by a name that outlasts the step. Touches that share vertices converge
//! slowly, and would chatter if each substep began them from nothing.

use crate::Vec3;

ripplet_compute::shader!("memory.wgsl");

/// A name for a list of numbers. It is never zero, and two lists all but never share one.
pub(super) fn name_of(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts
        .into_iter()
        .fold(1u64, |name, part| (name.rotate_left(26) ^ part).wrapping_mul(0x9E37_79B9_7F4A_7C15))
        | 1
}

#[derive(Default)]
pub(in crate::soft) struct Memory {
    pub forces: Vec<(u64, Vec3)>,
    /// A hash table of places in `forces`, counted from one.
    places: Vec<u32>,
}

impl Memory {
    fn probes(&self, name: u64) -> impl Iterator<Item = usize> + use<> {
        let mask = self.places.len() - 1;
        ((name >> 36) as usize..).map(move |slot| slot & mask)
    }

    /// After `forces` has changed.
    pub fn index(&mut self) {
        self.places.clear();
        self.places.resize((3 * self.forces.len() + 1).next_power_of_two(), 0);
        for (place, &(name, _)) in (1..).zip(&self.forces) {
            let free = self.probes(name).find(|&slot| self.places[slot] == 0).unwrap_or(0);
            self.places[free] = place;
        }
    }

    pub fn force(&self, name: u64) -> Vec3 {
        let mut stored =
            self.probes(name).map_while(|slot| self.forces.get((self.places[slot] as usize).wrapping_sub(1)));
        stored.find(|stored| stored.0 == name).map_or(Vec3::ZERO, |stored| stored.1)
    }
}

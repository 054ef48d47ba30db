//! Saving, restoring and hashing the state.

use crate::world::State;
use crate::{Vec3, World};
use xxhash_rust::xxh3::Xxh3;

/// A copy of a whole world in memory. Shapes are shared with the world, not copied.
#[derive(Clone)]
pub struct Snapshot(State);

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Snapshot").field("time", &self.0.time).finish_non_exhaustive()
    }
}

impl World {
    /// Saves everything that later steps depend on.
    pub fn save(&self) -> Snapshot {
        Snapshot(self.state.clone())
    }

    /// Makes this world the saved one, whichever world saved it. It then goes on with the same bits
    /// and the same handles. The thread count and instruction set stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.state.clone_from(&snapshot.0);
    }

    /// A hash of the bits of every position and velocity, the same on every platform.
    pub fn state_hash(&self) -> u64 {
        let mut hash = Xxh3::new();
        let mut add = |vector: &Vec3| hash.update(vector.to_array().map(f32::to_le_bytes).as_flattened());
        for body in self.state.bodies.iter() {
            let cosine = Vec3::splat(body.rotation.w);
            [body.center, body.remainder, body.rotation.xyz, cosine, body.velocity, body.angular_velocity]
                .iter()
                .for_each(&mut add);
        }
        for deformable in self.state.deformables.iter() {
            deformable.positions.iter().chain(&deformable.velocities).for_each(&mut add);
        }
        let particles = &self.state.liquid.particles;
        particles.positions.iter().chain(&particles.velocities).for_each(&mut add);
        hash.digest()
    }
}

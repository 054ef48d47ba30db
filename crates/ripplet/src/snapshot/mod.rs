//! Saving, restoring and hashing the state.

mod checks;
mod file;
mod parts;

pub(crate) use checks::{require, require_points, require_pose, require_rotation};

use crate::world::State;
use crate::{Error, Vec3, World};
use xxhash_rust::xxh3::Xxh3;

/// A copy of a whole world in memory. Shapes are shared with the world, not copied.
#[derive(Clone)]
pub struct Snapshot {
    state: State,
    is_exact: bool,
    missing_code: usize,
}

impl Snapshot {
    /// The snapshot as the bytes of a file, which any platform and every later release can read.
    ///
    /// A file cannot hold code, so it leaves out your own constraints and liquid stages.
    pub fn to_bytes(&self) -> Vec<u8> {
        file::join(parts::write(self))
    }

    /// Reads what [`Self::to_bytes`] wrote. Bytes that were cut short or changed are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        parts::read(file::split(bytes)?)
    }

    /// False if it came from the bytes of another release. Its objects and their motion are then whole, but
    /// everything is awake and the solvers start cold, so the world does not go on with the same bits.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// How many of your constraints and liquid stages its bytes left out. Add them again after
    /// [`World::restore`], in the same order.
    pub fn missing_code(&self) -> usize {
        self.missing_code
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Snapshot").field("time", &self.state.time).finish_non_exhaustive()
    }
}

impl World {
    /// Saves everything that later steps depend on. On the GPU it needs no [`Self::sync`].
    pub fn save(&self) -> Snapshot {
        let mut state = self.state.clone();
        self.device.complete(&mut state);
        Snapshot { state, is_exact: true, missing_code: 0 }
    }

    /// Makes this world the saved one, whichever world saved it. It then goes on with the same bits
    /// and the same handles. The thread count and instruction set stay as they are.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.state.clone_from(&snapshot.state);
        self.forget_device_state();
    }

    /// A hash of the bits of every position and velocity, and of the damage to every bond, the same on every platform.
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
        self.state.characters.iter().for_each(|walker| add(&walker.velocity));
        let spins = self.state.vehicles.iter().flat_map(|car| car.spins());
        let damage = self.state.fractures.all.iter().flat_map(|own| &own.bonds).map(|bond| bond.damage);
        spins.chain(damage).for_each(|value| hash.update(&value.to_le_bytes()));
        hash.digest()
    }
}

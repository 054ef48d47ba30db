//! Prints the state hash of a world with every material. It is the same on every platform.

#[path = "../tests/engine/mixed_world.rs"]
mod mixed_world;

use mixed_world::{STEPS, hash_after};
use ripplet::{Error, Snapshot};

/// Exported, since bare WebAssembly cannot print.
#[allow(unsafe_code, reason = "nothing else has this name")]
#[unsafe(no_mangle)]
pub extern "C" fn state_hash() -> u64 {
    hash_across_a_file().expect("the world is valid")
}

fn hash_across_a_file() -> Result<u64, Error> {
    let mut world = mixed_world::build()?;
    hash_after(&mut world, STEPS / 2)?;
    world.restore(&Snapshot::from_bytes(&world.save().to_bytes())?);
    hash_after(&mut world, STEPS / 2)
}

fn main() {
    println!("{:016x}", state_hash());
}

//! Prints the state hash of a world with every material. It is the same on every platform.

#[path = "../tests/engine/mixed_world.rs"]
mod mixed_world;

/// Exported, since bare WebAssembly cannot print.
#[allow(unsafe_code, reason = "nothing else has this name")]
#[unsafe(no_mangle)]
pub extern "C" fn state_hash() -> u64 {
    let hash =
        mixed_world::build().and_then(|mut world| mixed_world::hash_after(&mut world, mixed_world::STEPS));
    hash.expect("the world is valid")
}

fn main() {
    println!("{:016x}", state_hash());
}

//! The same bits on any number of threads, on every instruction set and after a restore.
//! `.ci/platforms` runs the same world on ARM and on WebAssembly.

use crate::mixed_world::{self, STEPS, hash_after};
use ripplet::{SimdLevel, Snapshot, World};
use std::sync::LazyLock;

fn hash_with(threads: usize, level: SimdLevel) -> u64 {
    let mut world = mixed_world::build().unwrap();
    world.set_threads(threads).unwrap();
    world.set_simd(level).unwrap();
    assert_eq!((world.threads(), world.simd()), (threads, level));
    hash_after(&mut world, STEPS).unwrap()
}

static ON_ONE_THREAD: LazyLock<u64> = LazyLock::new(|| hash_with(1, SimdLevel::best()));

#[test]
fn threads_change_no_bit() {
    for threads in [2, 5] {
        assert_eq!(hash_with(threads, SimdLevel::best()), *ON_ONE_THREAD, "{threads} threads");
    }
}

#[test]
fn instruction_sets_change_no_bit() {
    for level in SimdLevel::available().filter(|&level| level != SimdLevel::best()) {
        assert_eq!(hash_with(1, level), *ON_ONE_THREAD, "{level:?}");
    }
}

#[test]
fn a_restored_world_goes_on_with_the_same_bits() {
    let mut world = mixed_world::build().unwrap();
    world.set_threads(1).unwrap();
    let midway = hash_after(&mut world, 25).unwrap();
    let snapshot = world.save();
    assert_eq!(hash_after(&mut world, STEPS - 25).unwrap(), *ON_ONE_THREAD);
    assert_ne!(midway, *ON_ONE_THREAD);
    let from_file = Snapshot::from_bytes(&snapshot.to_bytes()).unwrap();
    // One has used its buffers, and the other has none yet.
    for (mut world, snapshot) in [(world, snapshot), (World::new(), from_file)] {
        world.restore(&snapshot);
        assert_eq!(world.state_hash(), midway);
        assert_eq!(hash_after(&mut world, STEPS - 25).unwrap(), *ON_ONE_THREAD);
    }
}

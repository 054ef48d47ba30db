//! An input is read as it is, and then as the two parts of a file, under the right lengths and checksums.

#![no_main]

use ripplet::{Snapshot, World};
use ripplet_fuzz::{plant, samples};
use ripplet_scene::{Machine, Scene};
use std::sync::LazyLock;
use xxhash_rust::xxh3::xxh3_64;

/// A signature and a version.
const HEADER: usize = 16;
/// A length and a checksum.
const SEAL: usize = 16;
/// Between the parts of an input. MessagePack never starts a value with this byte.
const GAP: &[u8] = &[0xc1; 4];

static EMPTY: LazyLock<Vec<u8>> = LazyLock::new(|| World::new().save().to_bytes());

fn sealed(input: &[u8]) -> Vec<u8> {
    let gap = input.windows(GAP.len()).position(|window| window == GAP);
    let parts = gap.map_or([input, &[]], |gap| [&input[..gap], &input[gap + GAP.len()..]]);
    let [objects, caches] =
        parts.map(|part| [&(part.len() as u64).to_le_bytes(), &xxh3_64(part).to_le_bytes(), part].concat());
    [&EMPTY[..HEADER], &objects, &caches].concat()
}

fn unsealed(file: &[u8]) -> Vec<u8> {
    let length = u64::from_le_bytes(*file[HEADER..].first_chunk().unwrap());
    let (objects, rest) = file[HEADER + SEAL..].split_at(length as usize);
    let input = [objects, GAP, &rest[SEAL..]].concat();
    assert!(sealed(&input) == file, "the frame of a snapshot file has changed");
    input
}

fn seeds() -> Vec<samples::Sample> {
    let scenes = [
        ("everything", samples::SCENE),
        ("bodies", "body.a.shape.box = [1, 1, 1]\nbody.b = { shape.sphere = 0.5, position = [0.99, 0, 0] }"),
        ("cloth", "cloth.a = { grid = { size = [1, 1], cells = [1, 1] }, pin = [0], strength = 10 }"),
        ("rope", "rope.a = { points = [[0, 0, 0], [1, 0, 0]], segments = 2 }"),
        ("soft-body", "soft_body.a = { shape.box = [1, 1, 1], cell = 1, yield_stress = 500 }"),
        ("liquid", "fluid.a = { spacing = 0.1, viscosity = 20, fill = [{ shape.box = [0.2, 0.1, 0.1] }] }"),
    ];
    let seeds = scenes.map(|(name, text)| {
        let simulation = Scene::parse(name, text).unwrap().compile(Machine::default()).unwrap();

        (name.into(), unsealed(&simulation.world().save().to_bytes()))
    });
    // This build cannot step, so the one seed with warm caches is from a file.
    let stepped = unsealed(include_bytes!("../../crates/ripplet/tests/format-1.snapshot"));
    seeds.into_iter().chain([("stepped".into(), stepped), ("whole-file".into(), EMPTY.clone())]).collect()
}

libfuzzer_sys::fuzz_target!(init: plant(seeds()), |input: &[u8]| {
    drop(Snapshot::from_bytes(input));
    if let Ok(snapshot) = Snapshot::from_bytes(&sealed(input)) {
        Snapshot::from_bytes(&snapshot.to_bytes()).expect("what was read can be written and read again");
    }
});

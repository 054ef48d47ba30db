//! What the targets share. `.ci/fuzz` runs them.

#[path = "../../crates/ripplet-scene/tests/import/samples/mod.rs"]
pub mod samples;

use samples::Sample;
use std::path::PathBuf;

/// Puts seeds in the corpus, which is the first folder among libFuzzer's arguments.
pub fn plant(seeds: impl IntoIterator<Item = Sample>) {
    if let Some(corpus) = std::env::args_os().skip(1).map(PathBuf::from).find(|path| path.is_dir()) {
        seeds.into_iter().for_each(|(name, bytes)| std::fs::write(corpus.join(name), bytes).unwrap());
    }
}

/// The target for the files with these extensions.
#[macro_export]
macro_rules! mesh_target {
    ($first:literal $(, $other:literal)*) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::plant(
                $crate::samples::all().into_iter().filter(|(name, _)| name.ends_with($first) $(|| name.ends_with($other))*)
            ),
            |bytes: &[u8]| drop(ripplet_scene::fuzz::mesh(concat!("mesh", $first), bytes))
        );
    };
}

//! Exactly which files a bake writes, so that a later one removes no others and misses none.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const FRAME_DIGITS: usize = 5;

/// Paths from a bake's folder, with slashes. One with a `#` stands for so many files, numbered from zero.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Inventory(BTreeMap<String, u64>);

/// The path of one frame of a [sequence](crate::FrameSink::files).
pub fn numbered(pattern: &str, number: u64) -> String {
    pattern.replace('#', &format!("{number:0FRAME_DIGITS$}"))
}

/// What [`numbered`] would have been given.
fn pattern_of(path: &str) -> Option<(String, u64)> {
    let (stem, extension) = path.rsplit_once('.')?;
    let start = stem.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (pattern, number) = (format!("{start}#.{extension}"), stem[start.len()..].parse().ok()?);
    (numbered(&pattern, number) == path).then_some((pattern, number))
}

/// The file or folder in the bake's own folder that a path is or leads through.
fn output_of(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}

impl Inventory {
    pub fn add(&mut self, files: impl IntoIterator<Item = (String, u64)>) {
        for (pattern, count) in files {
            let known = self.0.entry(pattern).or_default();
            *known = count.max(*known);
        }
    }

    /// Adds those of another's files whose output is wanted.
    pub fn take_over(&mut self, other: &Self, is_wanted: impl Fn(&str) -> bool) {
        self.add(other.0.clone().into_iter().filter(|(pattern, _)| is_wanted(output_of(pattern))));
    }

    pub fn outputs(&self) -> BTreeSet<&str> {
        self.0.keys().map(|pattern| output_of(pattern)).collect()
    }

    /// A file's temporary name counts as its own.
    pub fn holds(&self, path: &str) -> bool {
        let path = path.strip_suffix(".partial").unwrap_or(path);
        let is_frame = |(pattern, number)| self.0.get(&pattern).is_some_and(|&count| number < count);
        self.0.contains_key(path) && !path.contains('#') || pattern_of(path).is_some_and(is_frame)
    }

    /// Without the files that are written only at the end.
    pub fn frames_only(mut self) -> Self {
        self.0.retain(|pattern, _| pattern.contains('#'));
        self
    }

    pub fn first_missing(&self, folder: &Path) -> Option<String> {
        let mut paths =
            self.0.iter().flat_map(|(pattern, &count)| (0..count).map(|number| numbered(pattern, number)));
        paths.find(|path| !folder.join(path).is_file())
    }
}

/// The paths of the files that are one of these outputs of the bake in `folder`, or are in one.
pub(super) fn files_of<'a>(folder: &Path, outputs: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut paths = Vec::new();
    let names = |folder: &Path| {
        folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok())
    };
    for output in outputs {
        paths.extend(names(&folder.join(output)).map(|name| format!("{output}/{name}")));
        // A sequence may lie in the bake's own folder.
        if let Some((start, end)) = output.split_once('#') {
            paths.extend(names(folder).filter(|name| name.starts_with(start) && name.contains(end)));
        }
        paths.push(output.into());
    }
    paths.retain(|path| folder.join(path).is_file());
    paths.sort();
    paths
}

#[test]
fn only_the_frames_of_a_sequence_are_held() {
    let mut inventory = Inventory::default();
    inventory.add([("ply/a_1_#.ply".into(), 123_457), ("b.gif".into(), 1)]);
    for end in ["00000.ply", "00012.ply.partial", "123456.ply"] {
        assert!(inventory.holds(&format!("ply/a_1_{end}")) && inventory.holds("b.gif"), "{end}");
    }
    for end in ["123457.ply", "12.ply", "+0012.ply", "000012.ply", "00012.ply.bak", "2_00012.ply", "#.ply"] {
        assert!(!inventory.holds(&format!("ply/a_1_{end}")), "{end}");
    }
}

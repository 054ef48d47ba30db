//! The scenes that are built in. `scenes` in this crate is a link to the repository's folder.

use crate::error::{InputError, Place, suggest};
use std::path::Path;

/// A scene that is part of the program.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    name: &'static str,
    text: &'static str,
}

macro_rules! built_in {
    ($($name:literal),*) => { &[$(BuiltIn { name: $name, text: include_str!(concat!("../scenes/", $name, ".toml")) }),*] };
}

impl BuiltIn {
    /// Every one, with the default first.
    pub const ALL: &[Self] = built_in![
        "wave",
        "animation",
        "balloon",
        "bullets",
        "chain",
        "character",
        "dam-break",
        "drape",
        "drops",
        "dusk",
        "fishbone",
        "flag",
        "floating",
        "fracture",
        "fracture-dam",
        "heap",
        "honey",
        "jelly",
        "joints",
        "machine",
        "oil",
        "pouch",
        "pour",
        "pyramid",
        "quoits",
        "ragdoll",
        "rope-bridge",
        "stacks",
        "still-water",
        "tear",
        "vehicle",
        "water-wheel"
    ];

    /// The one that runs when none is named.
    pub const DEFAULT: Self = Self::ALL[0];

    /// The one that a path means, if it is no file. A bare word that is neither is an error.
    #[doc(hidden)]
    pub fn find(path: &Path) -> Result<Option<Self>, InputError> {
        let found = Self::ALL.iter().find(|scene| path == Path::new(scene.name) && !path.is_file());
        if found.is_none() && !path.exists() && path.extension().is_none() {
            let name = path.display().to_string();
            let help = suggest(&name, "built-in scenes", Self::ALL.iter().map(|scene| scene.name));
            return Err(Place::whole(&name).error("no such file or built-in scene", help));
        }
        Ok(found.copied())
    }

    /// The name that [`Scene::open`](crate::Scene::open) knows it by.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The scene file.
    pub fn text(self) -> &'static str {
        self.text
    }

    /// What it shows: the comment on its first line.
    pub fn summary(self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }
}

//! One draw or dispatch, as a pass asks for it.

use std::ops::Range;

/// A texture, or one level or layer of it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Slot<'a> {
    pub name: &'a str,
    pub level: Option<u32>,
    pub layer: Option<u32>,
}

impl<'a> From<&'a str> for Slot<'a> {
    fn from(name: &'a str) -> Self {
        Self { name, level: None, layer: None }
    }
}

impl<'a> Slot<'a> {
    pub fn level(name: &'a str, level: u32) -> Self {
        Self { level: Some(level), ..name.into() }
    }

    pub fn layer(name: &'a str, layer: u32) -> Self {
        Self { layer: Some(layer), ..name.into() }
    }
}

ripplet_compute::layout! {
    /// An indirect draw. Indices are absolute, so the base vertex is zero.
    pub(crate) struct Command { indices: u32, instances: u32, first_index: u32, base_vertex: u32, first_instance: u32 }
}

/// Some of the buffer `commands`, which are drawn in one call with one set of textures.
#[derive(Clone)]
pub(crate) struct Run {
    pub maps: usize,
    pub commands: Range<u32>,
}

#[derive(Clone)]
pub(crate) enum Work {
    /// So many vertices, for so many instances.
    Vertices(u32, u32),
    /// With the buffer `indices`.
    Runs(Vec<Run>),
    /// So many threads.
    Threads(usize),
    /// Fills the start of a buffer with zeros.
    Clear(&'static str, u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Blend {
    Replace,
    /// For colours that are multiplied by their opacity already.
    Over,
}

/// The first job to draw to a slot clears it to zeros. In a target of depth, nearer is greater.
#[derive(Clone)]
pub(crate) struct Job {
    /// A kernel, or a vertex shader and a fragment shader.
    pub(super) entries: Vec<&'static str>,
    pub(super) work: Work,
    pub(super) targets: Vec<Slot<'static>>,
    pub(super) aliases: Vec<(&'static str, Slot<'static>)>,
    pub(super) arguments: [f32; 4],
    pub(super) blend: Blend,
    pub(super) is_wireframe: bool,
}

impl Job {
    pub fn new(entries: &[&'static str], work: Work) -> Self {
        let (targets, aliases) = (Vec::new(), Vec::new());
        Self {
            entries: entries.into(),
            work,
            targets,
            aliases,
            arguments: [0.0; 4],
            blend: Blend::Replace,
            is_wireframe: false,
        }
    }

    /// Runs a fragment shader on every texel of its targets.
    pub fn screen(fragment: &'static str) -> Self {
        Self::new(&["cover_screen", fragment], Work::Vertices(3, 1))
    }

    pub fn to(mut self, targets: impl IntoIterator<Item = impl Into<Slot<'static>>>) -> Self {
        self.targets.extend(targets.into_iter().map(Into::into));
        self
    }

    /// Makes a global of its shaders mean another texture.
    pub fn reading(mut self, global: &'static str, slot: impl Into<Slot<'static>>) -> Self {
        self.aliases.push((global, slot.into()));
        self
    }

    /// Its shaders find these in `arguments`.
    pub fn given(mut self, arguments: &[f32]) -> Self {
        self.arguments[..arguments.len()].copy_from_slice(arguments);
        self
    }

    pub fn blended(self) -> Self {
        Self { blend: Blend::Over, ..self }
    }

    pub fn in_wireframe(self) -> Self {
        Self { is_wireframe: true, ..self }
    }

    pub(super) fn slot_of<'a>(&self, global: &'a str) -> Slot<'a> {
        self.aliases.iter().find(|alias| alias.0 == global).map_or(global.into(), |alias| alias.1)
    }
}

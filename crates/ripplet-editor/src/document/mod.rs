//! The scene that is being edited: its text, what that says, and its history.

pub(crate) mod declared;
mod edits;
mod file;
mod patch;
mod places;
mod ports;
#[cfg(test)]
mod tests;
pub(crate) mod value;

pub(crate) use edits::SOLVER;
pub(crate) use file::SceneFile;
pub(crate) use ports::{NodeRef, Port};
pub(crate) use value::{Step, Value};

use ripplet_scene::nodes::Catalog;
use ripplet_scene::{InputError, Scene};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The bytes of text that undo keeps.
const LONGEST_HISTORY: usize = 64 << 20;

pub(crate) struct Document {
    pub catalog: Catalog,
    path: PathBuf,
    text: String,
    /// While the text is not TOML, these are the last that it had.
    values: Value,
    is_editable: bool,
    scene: Result<Arc<Scene>, InputError>,
    revision: u64,
    earlier: Vec<String>,
    later: Vec<String>,
    is_in_gesture: bool,
}

/// An error, with where it is.
#[derive(Clone)]
pub(crate) struct Fault {
    pub error: InputError,
    pub node: NodeRef,
    pub path: Vec<Step>,
}

impl Document {
    pub fn new(catalog: Catalog, path: &Path, text: &str) -> Self {
        let mut document = Self {
            catalog,
            path: path.into(),
            text: text.into(),
            values: Value::EMPTY,
            is_editable: false,
            scene: catalog.parse(path, "").map(Arc::new),
            revision: 0,
            earlier: Vec::new(),
            later: Vec::new(),
            is_in_gesture: false,
        };
        document.read();
        document
    }

    fn read(&mut self) {
        // No two texts share one, so an answer about one is never taken for another's.
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        self.scene = self.catalog.parse(&self.path, &self.text).map(Arc::new);
        // The scene's reader goes first, since it limits the size and the depth.
        let is_blank =
            || self.text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'));
        let values = (self.scene.is_ok() || is_blank())
            .then(|| patch::values_of(&self.catalog.strict_text(&self.text)));
        self.is_editable = values.flatten().map(|values| self.values = values).is_some();
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn values(&self) -> &Value {
        &self.values
    }

    /// False while the text is not TOML, and can be edited only as text.
    pub fn is_editable(&self) -> bool {
        self.is_editable
    }

    pub fn scene(&self) -> &Result<Arc<Scene>, InputError> {
        &self.scene
    }

    /// It changes with the text.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn locate(&self, error: &InputError) -> Fault {
        let offset = error.offset().filter(|_| self.is_editable);
        let path = offset
            .map_or(Vec::new(), |offset| places::path_at(&self.catalog.strict_text(&self.text), offset));
        Fault { error: error.clone(), node: NodeRef::holding(&path, self.catalog), path }
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Value)) {
        let mut values = self.values.clone();
        change(&mut values);
        if self.is_editable
            && values != self.values
            && let Some(text) = patch::merged(&self.catalog.strict_text(&self.text), &values)
        {
            self.set_text(text);
        }
    }

    /// All the changes up to the next [`Self::end_gesture`] are undone as one.
    pub fn set_text(&mut self, text: String) {
        if text == self.text {
            return;
        }
        let old = std::mem::replace(&mut self.text, text);
        if !std::mem::replace(&mut self.is_in_gesture, true) {
            self.earlier.push(old);
            while self.earlier.len() > 1
                && self.earlier.iter().map(String::len).sum::<usize>() > LONGEST_HISTORY
            {
                self.earlier.remove(0);
            }
        }
        self.later.clear();
        self.read();
    }

    pub fn end_gesture(&mut self) {
        if std::mem::take(&mut self.is_in_gesture) {
            self.earlier.pop_if(|text| *text == self.text);
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.later.is_empty()
    }

    pub fn undo(&mut self) {
        self.end_gesture();
        if let Some(text) = self.earlier.pop() {
            self.later.push(std::mem::replace(&mut self.text, text));
            self.read();
        }
    }

    pub fn redo(&mut self) {
        if let Some(text) = self.later.pop() {
            self.earlier.push(std::mem::replace(&mut self.text, text));
            self.read();
        }
    }

    /// Makes it the scene at another path. Its history goes with it.
    pub fn move_to(&mut self, path: &Path) {
        let moved = |texts: &[String]| texts.iter().map(|text| self.text_for(text, path)).collect();
        (self.earlier, self.later, self.text) =
            (moved(&self.earlier), moved(&self.later), self.text_for(&self.text, path));
        self.path = path.into();
        self.read();
    }
}

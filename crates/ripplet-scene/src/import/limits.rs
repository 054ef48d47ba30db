//! How large a file and its mesh may be. `docs/limits.md` states these.

use crate::error::{InputError, Place, Result};

pub(crate) const LARGEST_SCENE_FILE: u64 = 64 << 20;
pub(super) const LARGEST_MESH_FILE: u64 = 512 << 20;

pub(super) const TRIANGLES: Limit = Limit { most: 10_000_000, what: "triangles" };
pub(super) const VERTICES: Limit = Limit { most: 3 * TRIANGLES.most, what: "vertices" };
pub(super) const MORPHS: Limit = Limit { most: 65_535, what: "morph targets" };
pub(super) const KEYS: Limit = Limit { most: 30_000_000, what: "keys of animations" };
/// Cutting a concave face may take time in proportion to the square of this.
pub(super) const CORNERS: Limit = Limit { most: 20_000, what: "corners of one face" };

pub(super) struct Limit {
    most: usize,
    what: &'static str,
}

impl Limit {
    pub fn check(&self, name: &str, count: usize) -> Result<()> {
        if count <= self.most {
            return Ok(());
        }
        let cause = format!("{count} or more {} are over the limit of {}", self.what, self.most);
        Err(Place::whole(name).error(cause, "simplify the mesh, and export it as triangles"))
    }
}

pub(crate) fn file_too_large(place: &Place, limit: u64) -> InputError {
    place.error(format!("the file is over the limit of {} MiB", limit >> 20), "use a smaller one")
}

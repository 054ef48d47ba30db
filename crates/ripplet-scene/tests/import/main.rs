//! Mesh and scene files as people have them, and as they should not.

mod faults;
mod limits;
mod meshes;
mod mutations;
mod samples;
mod scene_text;
mod sizes;
mod support;

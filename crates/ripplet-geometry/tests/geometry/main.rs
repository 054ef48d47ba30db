//! Seeded property tests against brute force and closed forms.

mod contacts;
mod mesh_contacts;
mod meshes;
mod samples;
mod shapes;
mod trees;

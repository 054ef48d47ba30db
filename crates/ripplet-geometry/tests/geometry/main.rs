//! Seeded property tests against brute force and closed forms.

mod broad;
mod brute;
mod chunks;
mod compounds;
mod concave;
mod contacts;
mod feature_ids;
mod fields;
mod fits;
mod mesh_contacts;
mod meshes;
mod pairs;
mod primitives;
mod samples;
mod scales;
mod shapes;
mod tetrahedra;
mod trees;

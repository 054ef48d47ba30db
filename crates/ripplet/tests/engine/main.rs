//! The engine against theory, through its public API. `cargo test -- --ignored` adds the slow forms.

mod bad_values;
mod buoyancy;
mod cloth;
mod colliders;
mod events;
mod fills;
mod joints;
mod mixed_world;
mod queries;
mod rigid;
mod same_bits;
mod seams;
mod still_water;
mod support;
mod walls;
mod wet_cloth;

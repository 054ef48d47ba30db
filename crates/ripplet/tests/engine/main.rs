//! The engine against theory, through its public API. `cargo test -- --ignored` adds the slow forms.

mod bad_values;
mod buoyancy;
mod cloth;
mod colliders;
mod edits;
mod events;
mod fast_bodies;
mod fills;
mod forces;
mod impacts;
mod joint_drives;
mod joints;
mod loads;
mod mixed_world;
mod nets;
mod queries;
mod random_calls;
mod rigid;
mod same_bits;
mod seams;
mod sleep;
mod spin;
mod still_water;
mod support;
mod walls;
mod wet_cloth;

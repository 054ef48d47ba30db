//! Animation against closed forms, and its properties on seeded rigs.

mod blending;
mod clips;
mod ik;
mod retargeting;
mod support;

//! The bridge between animation and physics.
//!
//! A [`Ragdoll`] is bodies and joints for a skeleton. A [`Puppet`] runs a controller in a world, with its feet on the ground, and
//! hands its ragdoll to the physics and takes it back.
//!
//! ```
//! use ripplet::{Body, Shape, Vec3, World};
//! use ripplet_animation::{Controller, Layer, State, Transform, humanoid};
//! use ripplet_figure::{Puppet, RagdollPlan};
//!
//! let mut world = World::new();
//! world.add_body(Body::fixed(Shape::plane(Vec3::Y)?))?;
//! let (skeleton, [_, walk, ..]) = (humanoid::skeleton(), humanoid::clips());
//! let controller = Controller::new(skeleton.clone(), vec![Layer::new(vec![State::new(walk)])], skeleton.find("hips"))?;
//! let mut puppet = Puppet::new(controller.into(), Transform::IDENTITY, &[]).with_ragdoll(&mut world, &RagdollPlan::humanoid())?;
//! for step in 0..120 {
//!     if step == 60 {
//!         puppet.fall(&mut world)?;
//!     }
//!     puppet.before_step(&mut world, &[], 1.0 / 60.0)?;
//!     world.step(1.0 / 60.0)?;
//!     puppet.after_step(&world)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod footing;
mod plan;
mod puppet;
mod ragdoll;

pub use error::FigureError;
pub use plan::{Limb, RagdollPlan};
pub use puppet::{Puppet, PuppetState};
pub use ragdoll::Ragdoll;

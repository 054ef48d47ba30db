//! Ripplet: rigid bodies, cloth, rope, soft bodies and liquid in one world, in SI units, with the same bits everywhere.
//!
//! ```
//! use ripplet::{Body, Fill, Fluid, Shape, World};
//!
//! let mut world = World::new();
//! world.add_body(Body::fixed(Shape::cuboid([0.4, 0.6, 0.4])?.hollow()?).position([0.0, 0.3, 0.0]))?;
//! let ball = world.add_body(Body::dynamic(Shape::sphere(0.08)?).density(400.0).position([0.0, 0.3, 0.0]))?;
//! let water = world.add_fluid(Fluid::new(0.025))?;
//! world.fill(water, &Fill::new(Shape::cuboid([0.4, 0.2, 0.4])?).position([0.0, 0.1, 0.0]))?;
//! for _ in 0..120 {
//!     world.step(1.0 / 60.0)?;
//! }
//! assert!(world.body(ball)?.center_of_mass().y > 0.2); // It floats.
//! # Ok::<(), ripplet::Error>(())
//! ```

mod character;
mod debug;
mod error;
mod event;
mod fluid;
mod fracture;
mod gpu;
mod handle;
pub mod nets;
mod origin;
mod query;
mod rigid;
mod scratch;
mod snapshot;
mod soft;
mod solver;
mod stats;
mod step;
mod stepper;
mod surroundings;
mod totals;
mod vehicle;
mod world;

pub use character::{Character, CharacterView, Ground};
pub use debug::DebugLayer;
pub use error::Error;
pub use event::Event;
pub use fluid::{
    Drain, Emitter, Fill, Fluid, FluidView, LiquidParticles, LiquidStage, LiquidStats, MAX_PARTICLES,
    NeighbourSearch, Particle, PressureSolver, ViscosityModel,
};
pub use fracture::{Bond, Fracture, FractureView};
pub use gpu::Backend;
pub use handle::{
    BodyId, CharacterId, DeformableId, DrainId, EmitterId, FluidId, FractureId, JointId, VehicleId,
};
pub use query::{Contact, Hit, Object, Query, Trigger, TriggerId};
pub use rigid::{Body, BodyView, Joint, JointAxis, JointView, Motion};
#[cfg(feature = "gpu")]
pub use ripplet_compute::gpu::GpuStage;
pub use ripplet_compute::{Pose, Quat, SimdLevel, Vec3, vec3};
pub use ripplet_geometry::{self as geometry, Aabb, BroadMethod, Chunks, Ray, Shape, ShapeError};
pub use snapshot::Snapshot;
pub use soft::{
    Air, Anchor, Cloth, Constraint, ConstraintRows, DeformableView, MAX_VERTICES, Pins, Rope, SoftBody,
    SoftModel,
};
pub use stats::StepStats;
pub use stepper::Stepper;
pub use vehicle::{Controls, Drive, Vehicle, VehicleView, Wheel};
pub use world::World;

#[cfg(doctest)]
#[doc = concat!(include_str!("../../../README.md"), include_str!("../../../docs/snapshots.md"))]
#[doc = concat!(include_str!("../../../docs/characters.md"), include_str!("../../../docs/vehicles.md"))]
#[doc = include_str!("../../../docs/destruction.md")]
struct ExamplesInTheManual;

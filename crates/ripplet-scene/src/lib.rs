//! Scene files for the Ripplet physics engine: from TOML to a world, and from a world to files.
//!
//! A [`Scene`] is read as a graph of typed nodes and compiled into a [`Simulation`], which can be
//! stepped by hand or given to a [`Bake`].
//!
//! ```
//! use ripplet_scene::{Machine, Scene};
//!
//! let mut scene = Scene::parse("ball.toml", "[body.ball]\nshape = { sphere = 0.1 }")?;
//! scene.set("body.ball.position=[0, 2, 0]")?;
//! let mut simulation = scene.compile(Machine::default())?;
//! simulation.step()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod appearance;
mod bake;
mod catalog;
mod compile;
mod error;
mod export;
mod frame;
#[doc(hidden)]
pub mod fuzz;
mod graph;
mod import;
mod kinds;
mod library;
mod live;
mod measure;
mod moment;
pub mod nodes;
mod player;
mod plugin;
mod portable;
mod scene;
mod script;
mod simulation;
mod slips;
mod soup;
mod warnings;

pub use appearance::{
    Appearance, Camera, ColorTable, Fog, Image, Lamp, LiquidForm, LiquidLook, Material, Model, MorphTarget,
    Part, Quantity, Sky, Sun, Texture, Wrap,
};
pub use bake::{Bake, FrameSink, Progress, Report, Start};
pub use compile::Machine;
pub use error::InputError;
pub use export::{Export, Format, Up};
pub use frame::{BodyGroup, Color, Figure, Form, Frame, Liquid, Movement, Strand, Surface};
pub use import::load_shape;
pub use library::BuiltIn;
pub use moment::Moment;
pub use scene::Scene;
pub use simulation::{Counts, Handle, Simulation, StepError};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tutorials/game.md")]
struct GameTutorial;

// For the other crates of Ripplet alone.
#[doc(hidden)]
pub use {
    appearance::linear,
    bake::{Mark, PendingFile, Spool, numbered},
    frame::Creases,
    import::text::decode,
    scene::read_scene_file,
};

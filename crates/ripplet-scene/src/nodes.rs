//! The declarations of the kinds of node, and how to add a kind of your own.
//!
//! A kind declares each key once. Reading, errors, the JSON schema and the editor all follow from that.
//!
//! ```
//! use ripplet::{BodyId, Error, World};
//! use ripplet_scene::nodes::{BODY, Behaviour, Catalog, Kind, Param, Plugin, Type};
//! use ripplet_scene::{Handle, Machine};
//!
//! static OF: Param = Param::new("body", Type::Edge(&[BODY]), "What it lifts.").required();
//! static LIFT: Param = Param::new("lift", Type::Positive(1e6), "Its pull.").unit("N").default("10");
//! static BALLOON: Plugin = Plugin::new(Kind::new("balloon", &[&OF, &LIFT]), "Balloons.", |keys| {
//!     let bodies = keys.handles(&OF)?.into_iter().flat_map(Handle::bodies).copied().collect();
//!     Ok(Box::new(Balloon(bodies, keys.number(&LIFT)?)))
//! });
//!
//! struct Balloon(Vec<BodyId>, f32);
//!
//! impl Behaviour for Balloon {
//!     fn before_step(&self, world: &mut World, _time: f64, _dt: f32) -> Result<(), Error> {
//!         self.0.iter().try_for_each(|&body| world.apply_force(body, [0.0, self.1, 0.0]))
//!     }
//! }
//!
//! let text = "body.toy = { shape.sphere = 0.1, mass = 0.5 }\nballoon.red.body = 'toy'";
//! let mut simulation = Catalog::default().with(&BALLOON)?.parse("toy.toml", text)?.compile(Machine::default())?;
//! simulation.step()?;
//! assert!(simulation.world().momentum().y > 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use crate::catalog::Catalog;
pub use crate::graph::schema::{Absent, Kind, Param, Type};
pub use crate::plugin::{Behaviour, Keys, Plugin};

use crate::kinds;

macro_rules! referable {
    ($($module:ident $name:ident),*) => {$(
        #[doc = concat!("The kind `", stringify!($module), "`, for a [`Type::Edge`].")]
        pub const $name: &Kind = &kinds::$module::$name;
    )*};
}
referable!(
    body BODY, joint JOINT, cloth CLOTH, rope ROPE, soft_body SOFT_BODY, fluid FLUID, emitter EMITTER, drain DRAIN,
    trigger TRIGGER, character CHARACTER, vehicle VEHICLE, fracture FRACTURE
);

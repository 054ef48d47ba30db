//! A frame in, a picture out.
//!
//! A [`Renderer`] draws [`Frame`](ripplet_scene::Frame)s through wgpu, to memory or to a window, and a [`Film`] writes a
//! bake's frames with one. [`GifPreview`] needs no adapter: it has a small rasteriser of its own.
//!
//! ```no_run
//! use ripplet_render::{Framing, Renderer, Shot};
//! use ripplet_scene::{Machine, Scene};
//!
//! let scene = Scene::open("floating")?;
//! let (frame, appearance) = (scene.compile(Machine::default())?.frame()?, scene.appearance(None)?);
//! let shot = Shot::fitting(&appearance.camera, Framing::new(&frame).start(), [1280, 720]);
//! let pixels = Renderer::new(appearance, &frame)?.draw(&frame, &shot)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod colors;
mod content;
mod error;
mod facets;
mod film;
mod framing;
mod gpu;
mod ground;
mod overlay;
mod palette;
mod passes;
mod preview;
mod renderer;
mod shot;
mod tube;
mod view;

pub use error::RenderError;
pub use film::{Film, FilmFormat, FilmSettings};
pub use framing::Framing;
pub use overlay::Overlay;
pub use preview::GifPreview;
#[doc(hidden)]
pub use preview::{HEIGHT, Sketcher, WIDTH};
pub use renderer::{DrawStats, Renderer};
pub use shot::Shot;
pub use wgpu;

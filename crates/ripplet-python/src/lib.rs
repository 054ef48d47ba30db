//! `ripplet._native`. The package in `python/` gives it types, docstrings and NumPy arrays.
//!
//! Arrays cross as `bytes`, which own their memory, so none can dangle. Whatever may take long runs without the GIL.

mod errors;
mod fields;
mod scene;
mod world;

use pyo3::prelude::*;
use ripplet_scene::nodes::{Absent, Catalog, Kind, Param, Type};
use std::ffi::OsString;

/// Runs the program, and returns its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| ripplet_cli::status_of(Default::default(), arguments))
}

#[pyfunction]
fn built_in_scenes() -> Vec<(&'static str, &'static str)> {
    ripplet_scene::BuiltIn::ALL.iter().map(|scene| (scene.name(), scene.summary())).collect()
}

/// Each kind, with a sentence about it and a line for each key. The scene's own is first, and those that are only ever
/// written in place have no sentence.
#[pyfunction]
fn kinds() -> Vec<(&'static str, &'static str, Vec<String>)> {
    let catalog = Catalog::default();
    let about = |kind: &Kind| match catalog.kinds().find(|(named, _)| named.name == kind.name) {
        None if kind.name == catalog.root().name => "What holds for everything.",
        found => found.map_or("", |(_, about)| about),
    };
    let line = |kind: &Kind, param: &Param| {
        let absence = match param.absent {
            Absent::Default(value) => format!(" Default: {value}."),
            Absent::Refused => " Required.".into(),
            _ => String::new(),
        };
        format!("{}{absence}{}", param.help(), if catalog.is_live(kind, param.name) { " Live." } else { "" })
    };
    let lines = |kind: &Kind| {
        kind.params
            .iter()
            .filter(|param| !matches!(param.ty, Type::Named(_)))
            .map(|param| line(kind, param))
            .collect()
    };
    catalog.root().family().into_iter().map(|kind| (kind.name, about(kind), lines(kind))).collect()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<world::World>()?;
    module.add_class::<world::Moment>()?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(built_in_scenes, module)?)?;
    module.add_function(wrap_pyfunction!(kinds, module)?)
}

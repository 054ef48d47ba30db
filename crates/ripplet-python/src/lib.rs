//! `ripplet._native`. The package in `python/` gives it types, docstrings and NumPy arrays.
//!
//! Arrays cross as `bytes`, which own their memory, so none can dangle. Whatever may take long runs without the GIL.

mod errors;
mod fields;
mod scene;
mod world;

use pyo3::prelude::*;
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

/// Each kind that has named nodes, with a sentence about it and a line for each key. The scene's own is first.
#[pyfunction]
fn kinds() -> Vec<(&'static str, &'static str, Vec<String>)> {
    use ripplet_scene::nodes::{Absent, Catalog, Param, Type};
    let line = |param: &&Param| match param.absent {
        Absent::Default(value) => format!("{} Default: {value}.", param.help()),
        Absent::Refused => format!("{} Required.", param.help()),
        _ => param.help(),
    };
    let all = [(Catalog::default().root(), "What holds for everything.")]
        .into_iter()
        .chain(Catalog::default().kinds());
    let is_key = |param: &&&Param| !matches!(param.ty, Type::Named(_));
    all.map(|(kind, about)| (kind.name, about, kind.params.iter().filter(is_key).map(line).collect()))
        .collect()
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

//! The `ripplet` program, as a function: a crate with kinds of node of its own calls it from its own `main`.

mod arguments;
mod commands;
mod console;

use ripplet_render::RenderError;
use ripplet_scene::nodes::Catalog;
use ripplet_scene::{Bake, InputError, Scene};
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

/// Why a command did not succeed.
#[doc(hidden)]
pub enum Failure {
    /// Nothing was written.
    BadInput(String),
    Io(io::Error),
    /// The files are whole, as far as they go.
    Interrupted,
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        Self::BadInput(error.to_string())
    }
}

impl From<RenderError> for Failure {
    fn from(error: RenderError) -> Self {
        match error {
            RenderError::Input(message) => Self::BadInput(message),
            other => Self::Io(io::Error::other(other)),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// Does what the command line asks, with these kinds of node.
pub fn main(catalog: Catalog) -> ExitCode {
    status_of(catalog, std::env::args_os()).into()
}

/// The same for any command line, whose first word is the program's name.
#[doc(hidden)]
pub fn status_of(catalog: Catalog, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let request = match arguments::parse(arguments) {
        Ok(request) => request,
        Err(error) => return (error.print(), if error.use_stderr() { 2 } else { 0 }).1,
    };
    let (message, status) = match commands::execute(request, catalog) {
        Ok(()) => return 0,
        Err(Failure::BadInput(message)) => (message, 2),
        Err(Failure::Io(error)) => (error.to_string(), 1),
        Err(Failure::Interrupted) => return 1,
    };
    console::complain("error", &message);
    status
}

/// The bake of a scene that `run` or `render` would start with these flags, and its folder.
#[doc(hidden)]
pub fn plan(
    command: &str,
    scene: Scene,
    flags: Vec<OsString>,
    warn: &mut dyn FnMut(&str),
) -> Result<(Bake, PathBuf), Failure> {
    match arguments::parse(["ripplet", command, "scene"].map(OsString::from).into_iter().chain(flags)) {
        Ok(arguments::Request::Run(job)) => commands::prepare(&job, scene, warn),
        Ok(_) => Err(Failure::BadInput(format!("`{command}` bakes nothing"))),
        Err(error) => {
            let text = error.to_string();
            Err(Failure::BadInput(
                text.trim_start_matches("error: ").split("\n\nFor more").next().unwrap_or("").into(),
            ))
        }
    }
}

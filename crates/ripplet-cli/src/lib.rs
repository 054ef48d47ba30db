//! The `ripplet` program, as a function: a crate with kinds of node of its own calls it from its own `main`.

mod arguments;
mod commands;
mod console;

use ripplet_render::RenderError;
use ripplet_scene::InputError;
use ripplet_scene::nodes::Catalog;
use std::io;
use std::process::ExitCode;

/// Why a command did not succeed.
enum Failure {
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
    let (message, status) = match commands::execute(arguments::parse(), catalog) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::BadInput(message)) => (message, 2),
        Err(Failure::Io(error)) => (error.to_string(), 1),
        Err(Failure::Interrupted) => return ExitCode::FAILURE,
    };
    console::complain("error", &message);
    ExitCode::from(status)
}

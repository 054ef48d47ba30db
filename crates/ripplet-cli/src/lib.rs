//! The `ripplet` program.

mod arguments;
mod commands;
mod console;

use ripplet_render::RenderError;
use ripplet_scene::InputError;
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

fn main() -> ExitCode {
    let (message, status) = match arguments::parse().and_then(commands::execute) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::BadInput(message)) => (message, 2),
        Err(Failure::Io(error)) => (error.to_string(), 1),
        Err(Failure::Interrupted) => return ExitCode::FAILURE,
    };
    console::complain("error", &message);
    ExitCode::from(status)
}

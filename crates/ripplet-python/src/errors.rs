//! Rust's errors as the package's exceptions, with the same words.

use pyo3::exceptions::PyOSError;
use pyo3::{PyErr, import_exception};
use ripplet_cli::Failure;
use ripplet_render::RenderError;
use std::fmt::Display;

import_exception!(ripplet._errors, Error);
import_exception!(ripplet._errors, InputError);

/// What the program would end with status 2 for.
pub(crate) fn bad_input(error: impl Display) -> PyErr {
    InputError::new_err(error.to_string())
}

pub(crate) fn failure(error: impl Display) -> PyErr {
    Error::new_err(error.to_string())
}

pub(crate) fn of_render(error: RenderError) -> PyErr {
    if let RenderError::Input(_) = error { bad_input(error) } else { failure(error) }
}

pub(crate) fn of_program(error: Failure) -> PyErr {
    match error {
        Failure::BadInput(message) => bad_input(message),
        Failure::Io(error) if error.get_ref().is_some_and(|inner| inner.is::<RenderError>()) => {
            failure(error)
        }
        Failure::Io(error) => PyOSError::new_err(error.to_string()),
        Failure::Interrupted => failure("the bake was interrupted"),
    }
}

//! The native half of the Python package. Symbols cross as names, options as keywords, and cubes as JSON.

mod experiment;
mod model;
mod options;
mod sample;
mod search;
mod waiting;

use std::ffi::OsString;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(mindfa, Error, PyValueError, "Bad input or options, with the cause and any remedy.");

fn raise(error: mindfa::Error) -> PyErr {
    match &error {
        // With its number, Python picks the subclass, such as FileNotFoundError.
        mindfa::Error::Io { source, .. } => PyOSError::new_err((source.raw_os_error(), error.to_string())),
        mindfa::Error::Internal(_) => PyRuntimeError::new_err(error.to_string()),
        _ => Error::new_err(error.to_string()),
    }
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| Error::new_err(error.to_string()))
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("plain data")
}

/// Runs the command, and returns its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| mindfa::cli::main(arguments));
    mindfa::set_wording(options::wording);
    status
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::experiment::{Comparison, find_cases, generate, read_case, report};
    #[pymodule_export]
    use super::model::Model;
    #[pymodule_export]
    use super::sample::Sample;
    #[pymodule_export]
    use super::search::{
        Incremental, Planner, Solution, decode, encode, learn, learn_pairs, minima, solve, solve_cube, split, suggest,
        verify, whole_cube,
    };
    #[pymodule_export]
    use super::{Error, main};
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn start(_module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        mindfa::set_wording(super::options::wording);
        Ok(())
    }
}

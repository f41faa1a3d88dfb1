//! The chunk options of one call, and the tokenizer or the Python callable that measures chunks.

use std::sync::{Arc, OnceLock};

use downspout::{ChunkSize, tokenizers};
use pyo3::prelude::*;

use crate::errors::{self, OptionError};

#[pyclass(frozen, module = "downspout._native")]
pub struct Tokenizer(tokenizers::Tokenizer);

#[pymethods]
impl Tokenizer {
    /// Parses `json`, the content of the file at `path`.
    #[new]
    fn new(py: Python, json: &[u8], path: &str) -> PyResult<Self> {
        py.detach(|| tokenizers::from_bytes(json))
            .map(Self)
            .map_err(|error| OptionError::new_err(format!("{path}: cannot load the tokenizer: {error}")))
    }
}

#[pyclass(frozen, module = "downspout._native")]
#[derive(Clone)]
pub struct ChunkOptions {
    pub options: downspout::ChunkOptions,
    /// The first exception from the length function. The crate's length function cannot fail, so the exception is
    /// stored until control returns to the binding.
    exception: Arc<OnceLock<PyErr>>,
}

#[pymethods]
impl ChunkOptions {
    #[new]
    fn new(
        size: usize,
        overlap: usize,
        tokenizer: Option<&Tokenizer>,
        length_function: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let mut options = ChunkSize::new(size)
            .and_then(|size| downspout::ChunkOptions::new(size).overlap(overlap))
            .map_err(errors::from_option_error)?;
        let exception = Arc::new(OnceLock::new());
        if let Some(tokenizer) = tokenizer {
            options = options.tokenizer(tokenizer.0.clone());
        }
        if let Some(function) = length_function {
            let exception = Arc::clone(&exception);
            options = options.length_function(move |text| call_length_function(&function, text, &exception));
        }
        Ok(Self { options, exception })
    }
}

impl ChunkOptions {
    /// Returns the exception that the length function has raised, if any.
    pub fn check_exception(&self, py: Python) -> PyResult<()> {
        self.exception.get().map_or(Ok(()), |exception| Err(exception.clone_ref(py)))
    }
}

/// Returns the result of `function` for `text`. Once it has raised an `exception`, returns 0 without calling it.
fn call_length_function(function: &Py<PyAny>, text: &str, exception: &OnceLock<PyErr>) -> usize {
    if exception.get().is_some() {
        return 0;
    }
    Python::attach(|py| function.call1(py, (text,))?.extract(py)).unwrap_or_else(|error| {
        exception.get_or_init(|| error);
        0
    })
}

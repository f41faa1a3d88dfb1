//! Converts a page that arrives in fragments. The Python generators that use these classes cannot run on two
//! threads at once.

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyString};

use crate::chunking::ChunkOptions;
use crate::convert;
use crate::errors::{self, ConversionError, check_charset};
use crate::input::{Html, IteratorReader};
use crate::options::{Options, Page};
use crate::results::{ChunkFields, ConversionResult, into_string, to_chunk_fields};

/// Returns the settings of `page`. If `first_fragment` is a `str`, the input is UTF-8 regardless of any declaration.
fn build_stream_page(first_fragment: &Bound<PyAny>, page: &Page) -> PyResult<downspout::Page> {
    if first_fragment.is_instance_of::<PyString>() {
        page.0.clone().charset("utf-8").map_err(errors::from_option_error)
    } else {
        Ok(page.0.clone())
    }
}

/// A push-based converter. The option is `None` after `finish`.
#[pyclass(frozen, module = "downspout._native")]
pub struct Converter(Mutex<Option<downspout::Converter<Vec<u8>>>>);

#[pymethods]
impl Converter {
    #[new]
    fn new(first_fragment: &Bound<PyAny>, page: &Page, options: &Options) -> PyResult<Self> {
        let page = build_stream_page(first_fragment, page)?;
        Ok(Self(Mutex::new(Some(downspout::Converter::for_page(Vec::new(), &page, &options.0)))))
    }

    fn push(&self, html: &Bound<PyAny>) -> PyResult<String> {
        let fragment = Html::from_object(html)?;
        html.py().detach(|| {
            let mut guard = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let converter = guard.as_mut().ok_or_else(new_finished_error)?;
            converter.push(fragment.as_bytes()).map_err(ConversionError::from)?;
            Ok(into_string(std::mem::take(converter.get_mut())))
        })
    }

    fn finish(&self, py: Python) -> PyResult<ConversionResult<String>> {
        py.detach(|| {
            let converter = self
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take()
                .ok_or_else(new_finished_error)?;
            Ok(convert::finish(converter)?)
        })
    }
}

fn new_finished_error() -> PyErr {
    PyValueError::new_err("the converter has finished")
}

#[pyclass(frozen, module = "downspout._native")]
pub struct Chunks {
    chunks: Mutex<downspout::Chunks<IteratorReader>>,
    chunk_options: ChunkOptions,
}

#[pymethods]
impl Chunks {
    /// `fragments` must also yield `first_fragment`.
    #[new]
    fn new(
        first_fragment: &Bound<PyAny>,
        fragments: Py<PyIterator>,
        page: &Page,
        options: &Options,
        chunk_options: &ChunkOptions,
    ) -> PyResult<Self> {
        let page = build_stream_page(first_fragment, page)?;
        let chunks = page.chunks(IteratorReader::new(fragments), &chunk_options.options, &options.0);
        Ok(Self { chunks: Mutex::new(chunks), chunk_options: chunk_options.clone() })
    }

    fn read(&self, py: Python) -> PyResult<Option<ChunkFields>> {
        let chunk = py.detach(|| {
            let mut chunks = self.chunks.lock().unwrap_or_else(PoisonError::into_inner);
            match chunks.next().transpose()? {
                Some(chunk) => Ok(Some(to_chunk_fields(chunk))),
                None => check_charset(chunks.summary()).map(|_| None),
            }
        });
        self.chunk_options.check_exception(py)?;
        Ok(chunk?)
    }
}

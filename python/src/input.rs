//! Adapts Python strings, bytes and iterators to the crate's input types.

use std::io::{self, Cursor, Read};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyIterator, PyString};

/// A page or a fragment of one, in an immutable buffer that can be read without the GIL.
pub enum Html {
    /// A string as UTF-8.
    Text(PyBackedBytes),
    Bytes(PyBackedBytes),
}

impl Html {
    pub fn from_object(html: &Bound<PyAny>) -> PyResult<Self> {
        if let Ok(text) = html.cast::<PyString>() {
            // Borrowing the UTF-8 would make Python cache a copy for the lifetime of the string.
            let encoded = text.encode_utf8().or_else(|_| replace_surrogates(text)?.encode_utf8())?;
            return Ok(Self::Text(encoded.into()));
        }
        match html.extract() {
            Ok(bytes) => Ok(Self::Bytes(bytes)),
            Err(_) => Err(PyTypeError::new_err(format!(
                "html must be str or bytes, not {}",
                html.get_type().name()?
            ))),
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(bytes) | Self::Bytes(bytes) => bytes,
        }
    }
}

/// Returns `text` with each surrogate, which UTF-8 cannot encode, replaced by one U+FFFD.
fn replace_surrogates<'py>(text: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyString>> {
    let code_points = text.call_method1("encode", ("utf-32", "surrogatepass"))?;
    Ok(code_points.call_method1("decode", ("utf-32", "replace"))?.cast_into()?)
}

/// Returns the content of an [`Html::Text`] as a string.
pub fn as_text(encoded: &[u8]) -> &str {
    simdutf8::basic::from_utf8(encoded).unwrap_or_default()
}

/// A reader over the fragments that a Python iterator yields. The iterator's exceptions propagate unchanged.
pub struct IteratorReader {
    iterator: Py<PyIterator>,
    fragment: Cursor<Vec<u8>>,
}

impl IteratorReader {
    pub fn new(iterator: Py<PyIterator>) -> Self {
        Self { iterator, fragment: Cursor::default() }
    }

    fn next_fragment(&self, py: Python) -> PyResult<Option<Vec<u8>>> {
        let fragment = self.iterator.bind(py).clone().next().transpose()?;
        fragment.map(|fragment| Ok(Html::from_object(&fragment)?.as_bytes().to_vec())).transpose()
    }
}

impl Read for IteratorReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.fragment.position() == self.fragment.get_ref().len() as u64 {
            match Python::attach(|py| self.next_fragment(py)).map_err(io::Error::other)? {
                Some(fragment) => self.fragment = Cursor::new(fragment),
                None => break,
            }
        }
        self.fragment.read(buffer)
    }
}

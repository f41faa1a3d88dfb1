//! The extension module of the Python package. It only marshals values: `downspout/__init__.py` defines the
//! API, and the `downspout` crate implements the conversion. Each call releases the GIL while it converts.

mod archive;
mod chunking;
mod convert;
mod errors;
mod format;
mod input;
mod options;
mod results;
mod streams;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::archive::Archive;
    #[pymodule_export]
    use crate::chunking::{ChunkOptions, Tokenizer};
    #[pymodule_export]
    use crate::convert::{to_chunks, to_document, to_markdown};
    #[pymodule_export]
    use crate::format::check_prefix;
    #[pymodule_export]
    use crate::options::{Options, Page};
    #[pymodule_export]
    use crate::streams::{Chunks, Converter};

    /// The field names that the `Metadata` dataclass must have.
    #[pymodule_export]
    const METADATA_FIELDS: &[&str] = downspout::Metadata::FIELD_NAMES;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

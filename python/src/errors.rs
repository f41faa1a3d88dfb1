//! Maps the crate's errors to Python exceptions.

use downspout::{Error, Summary};
use pyo3::prelude::*;

pyo3::import_exception!(downspout._errors, ArchiveError);
pyo3::import_exception!(downspout._errors, CharsetError);
pyo3::import_exception!(downspout._errors, FormatError);
pyo3::import_exception!(downspout._errors, LimitError);
pyo3::import_exception!(downspout._errors, OptionError);

/// A conversion error that can be created without the GIL. Its messages name Python's keyword arguments.
#[derive(Debug, thiserror::Error)]
pub enum ConversionError {
    #[error(
        "the page is not valid UTF-8 and declares no charset; specify one, as in default_encoding=\"windows-1252\""
    )]
    Charset,
    #[error("the tag or comment at byte {offset} exceeds the limit of {limit} bytes; increase max_tag_size")]
    TagTooLarge { offset: u64, limit: usize },
    #[error(transparent)]
    Input(std::io::Error),
}

impl From<Error> for ConversionError {
    fn from(error: Error) -> Self {
        match error {
            Error::TagTooLarge { offset, limit } => Self::TagTooLarge { offset, limit },
            other => Self::Input(other.into()),
        }
    }
}

impl From<ConversionError> for PyErr {
    fn from(error: ConversionError) -> Self {
        match error {
            ConversionError::Charset => CharsetError::new_err(error.to_string()),
            ConversionError::TagTooLarge { .. } => LimitError::new_err(error.to_string()),
            ConversionError::Input(error) => error.into(),
        }
    }
}

pub fn from_option_error(error: downspout::OptionError) -> PyErr {
    OptionError::new_err(error.to_string())
}

/// Converts `error` to an `ArchiveError`, unless it wraps an exception that the file object raised.
pub fn from_archive_error(error: std::io::Error) -> PyErr {
    error.downcast::<PyErr>().unwrap_or_else(|error| ArchiveError::new_err(error.to_string()))
}

/// Returns `summary`, or an error if the page is not valid UTF-8 and declares no charset.
pub fn check_charset(summary: Summary) -> Result<Summary, ConversionError> {
    if summary.needs_charset() { Err(ConversionError::Charset) } else { Ok(summary) }
}

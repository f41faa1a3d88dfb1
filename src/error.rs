//! The error types for conversions and for invalid options.

use std::io;

/// An error that stopped a conversion. Malformed HTML and invalid bytes are never errors.
///
/// ```
/// use downspout::{Error, Options, convert};
///
/// let options = Options::new().max_tag_size(16);
/// let page = "ok <a href='/a/rather/long/path'>link</a>";
/// let error = convert(page.as_bytes(), Vec::new(), &options).unwrap_err();
/// assert!(matches!(error, Error::TagTooLarge { offset: 3, limit: 16 }));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The reader failed. Its error is part of the message, and is also the [`source`](std::error::Error::source).
    #[error("cannot read the input: {0}")]
    Read(#[source] io::Error),
    /// The writer failed. Its error is part of the message, and is also the [`source`](std::error::Error::source).
    #[error("cannot write the output: {0}")]
    Write(#[source] io::Error),
    /// A single tag or comment is larger than [`Options::max_tag_size`](crate::Options::max_tag_size).
    #[error(
        "the tag or comment at byte {offset} exceeds the limit of {limit} bytes; increase Options::max_tag_size"
    )]
    TagTooLarge {
        /// The byte offset of the tag or comment in the page, after decoding to UTF-8.
        offset: u64,
        /// The configured limit, in bytes.
        limit: usize,
    },
}

impl Error {
    /// Returns a copy of this error. An `io::Error` cannot be cloned, so only its kind is preserved.
    pub(crate) fn duplicate(&self) -> Self {
        match self {
            Self::Read(cause) => Self::Read(cause.kind().into()),
            Self::Write(cause) => Self::Write(cause.kind().into()),
            &Self::TagTooLarge { offset, limit } => Self::TagTooLarge { offset, limit },
        }
    }
}

/// Unwraps a read or write error. An exceeded limit maps to [`io::ErrorKind::InvalidData`].
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Read(cause) | Error::Write(cause) => cause,
            Error::TagTooLarge { .. } => Self::new(io::ErrorKind::InvalidData, error),
        }
    }
}

/// An invalid value for [`Options`](crate::Options) or a [`Page`](crate::Page).
///
/// ```
/// use downspout::{OptionError, Options};
///
/// let error = Options::new().select("h1 + p").unwrap_err();
/// assert!(matches!(error, OptionError::Selector { .. }));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// The chunk size is less than [`ChunkSize::MIN`](crate::ChunkSize::MIN).
    #[error("chunk size must be at least {min}, got {0}", min = crate::ChunkSize::MIN)]
    ChunkSize(usize),
    /// The [overlap](crate::ChunkOptions::overlap) exceeds half of the chunk size.
    #[error("chunk overlap must be at most half of the chunk size {size}, got {overlap}")]
    ChunkOverlap {
        /// The overlap as given.
        overlap: usize,
        /// The chunk size.
        size: usize,
    },
    /// The label does not name a supported encoding.
    #[error("unknown encoding {0:?}")]
    Encoding(String),
    /// Relative URLs cannot be resolved against this URL.
    #[error("cannot use {url:?} as a base URL: {reason}")]
    BaseUrl {
        /// The URL as given.
        url: String,
        /// Why the value was rejected.
        reason: String,
    },
    /// The text is not a media type such as `text/html; charset=utf-8`.
    #[error("{0:?} is not a media type")]
    MediaType(String),
    /// The string is not the name of a [`Mode`](crate::Mode).
    #[error("unknown mode {0:?}; expected one of {names}", names = join_names(crate::Mode::ALL))]
    Mode(String),
    /// The string is not the name of a [`Tables`](crate::Tables) style.
    #[error("unknown table style {0:?}; expected one of {names}", names = join_names(crate::Tables::ALL))]
    Tables(String),
    /// The string is not a [`RoleName`](crate::RoleName).
    #[error("unknown role {0:?}; expected one of {names}", names = join_names(crate::RoleName::ALL))]
    Role(String),
    /// The selector is invalid, or cannot be evaluated exactly on a stream.
    #[error("invalid or unsupported selector {selector:?}: {reason}")]
    Selector {
        /// The selector as given.
        selector: String,
        /// Why the value was rejected.
        reason: String,
    },
}

/// Formats `values` as a comma-separated list.
fn join_names(values: &[impl ToString]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

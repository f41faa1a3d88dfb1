//! Rejects bytes that are in a known format other than HTML.

use downspout::Format;
use pyo3::prelude::*;

use crate::errors::{CharsetError, FormatError};
use crate::input::Html;
use crate::options::{Options, Page};

/// Returns an error if `html`, a complete page, is bytes in another format.
pub fn check_html(html: &Html, page: &Page, options: &Options) -> PyResult<()> {
    if let Html::Bytes(bytes) = html {
        check_prefix(bytes, true, page, options)?;
    }
    Ok(())
}

/// Returns whether `prefix` suffices to detect the format, and an error if that format is not HTML.
#[pyfunction]
pub fn check_prefix(prefix: &[u8], is_complete: bool, page: &Page, options: &Options) -> PyResult<bool> {
    match if is_complete { Some(Format::detect(prefix)) } else { Format::detect_prefix(prefix) } {
        None => Ok(false),
        Some(format) if page.0.can_convert(format, &options.0) => Ok(true),
        Some(Format::Utf16WithoutBom { label }) => Err(CharsetError::new_err(format!(
            "the input appears to be UTF-16 without a byte order mark; pass default_encoding={label:?}"
        ))),
        Some(format) => Err(FormatError::new_err(format.describe_mismatch("HTML"))),
    }
}

//! Rejects bytes that are in a known format other than HTML.

use downspout::Format;

use crate::errors::{CharsetError, FormatError, Result};
use crate::settings::Settings;

/// Buffers the first bytes of the input until their format is known.
pub struct FormatCheck {
    settings: Settings,
    prefix: Vec<u8>,
}

impl FormatCheck {
    pub fn new(settings: &Settings) -> Self {
        Self { settings: settings.clone(), prefix: Vec::new() }
    }

    /// Returns all input so far once it is known to be HTML, or `None` if that depends on later bytes.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        self.prefix.extend_from_slice(bytes);
        Format::detect_prefix(&self.prefix).map(|format| self.take_prefix(format)).transpose()
    }

    /// Returns the complete input, if it is HTML.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.take_prefix(Format::detect(&self.prefix))
    }

    fn take_prefix(&mut self, format: Format) -> Result<Vec<u8>> {
        match format {
            _ if self.settings.page.can_convert(format, &self.settings.options) => {
                Ok(std::mem::take(&mut self.prefix))
            }
            Format::Utf16WithoutBom { label } => Err(CharsetError::new(&format!(
                "the input appears to be UTF-16 without a byte order mark; pass defaultEncoding: {label:?}"
            ))
            .into()),
            _ => Err(FormatError::new(&format.describe_mismatch("HTML")).into()),
        }
    }
}

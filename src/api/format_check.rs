//! Decides whether an input in a detected format can be converted.

use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::format::Format;
use crate::options::{Options, Page};

impl Page {
    /// Returns whether bytes in `format` can be converted with this page's settings and `options`. That is true
    /// for text, and for UTF-16 without a byte order mark if the specified charset is UTF-16.
    ///
    /// ```
    /// use downspout::{Format, Options, Page};
    ///
    /// let format = Format::detect(b"<\0p\0>\0");
    /// assert!(!Page::new().can_convert(format, &Options::new()));
    /// assert!(Page::new().can_convert(format, &Options::new().default_encoding("utf-16le")?));
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    #[must_use]
    pub fn can_convert(&self, format: Format, options: &Options) -> bool {
        match format {
            Format::Text => true,
            Format::Utf16WithoutBom { .. } => {
                let charset = options.resolve_charset(self).or(options.default_encoding);
                charset.is_some_and(|charset| [UTF_16LE, UTF_16BE].contains(&charset))
            }
            _ => false,
        }
    }
}

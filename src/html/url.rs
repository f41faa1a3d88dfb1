//! Classifies URLs by their scheme, and validates base URLs.

use url::Url;

use crate::error::OptionError;

/// The category of a URL's scheme.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scheme {
    /// The URL is relative.
    Relative,
    /// `javascript:` or `vbscript:`.
    Script,
    /// `data:`.
    Data,
    Other,
}

impl Scheme {
    /// Classifies the scheme of `url`. Ignores tabs and newlines in the scheme, because browsers do:
    /// they execute `java&#9;script:`.
    pub(crate) fn from_url(url: &str) -> Self {
        let url = trim_url(url);
        if !url.starts_with(|character: char| character.is_ascii_alphabetic()) {
            return Self::Relative;
        }
        let is_ignored = |byte: &u8| matches!(byte, b'\t' | b'\n' | b'\r');
        let is_scheme_byte = |byte: &u8| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.') || is_ignored(byte)
        };
        let (scheme, rest) = url.split_at(url.bytes().take_while(is_scheme_byte).count());
        let is_scheme = |expected: &str| {
            let normalized =
                scheme.bytes().filter(|byte| !is_ignored(byte)).map(|byte| byte.to_ascii_lowercase());
            normalized.eq(expected.bytes())
        };
        if !rest.starts_with(':') {
            Self::Relative
        } else if is_scheme("javascript") || is_scheme("vbscript") {
            Self::Script
        } else if is_scheme("data") {
            Self::Data
        } else {
            Self::Other
        }
    }
}

/// Strips leading and trailing spaces and C0 control characters from `url`, as browsers do.
pub(crate) fn trim_url(url: &str) -> &str {
    url.trim_matches(|character| character <= ' ')
}

/// Returns whether relative URLs can be resolved against `url`. Script and data URLs never qualify.
pub(crate) fn can_be_base(url: &Url) -> bool {
    !url.cannot_be_a_base() && Scheme::from_url(url.as_str()) == Scheme::Other
}

/// Parses `url` for use as a base URL.
///
/// # Errors
///
/// Returns [`OptionError::BaseUrl`] if `url` is not a valid absolute URL, or fails [`can_be_base`].
pub(crate) fn parse_base_url(url: &str) -> Result<Url, OptionError> {
    let make_error = |reason: String| OptionError::BaseUrl { url: url.to_owned(), reason };
    let parsed_url = Url::parse(url).map_err(|error| make_error(error.to_string()))?;
    if can_be_base(&parsed_url) {
        Ok(parsed_url)
    } else {
        Err(make_error(format!("relative URLs cannot be resolved against this {}: URL", parsed_url.scheme())))
    }
}

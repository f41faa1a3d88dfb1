//! Formats errors and warnings, and prints them to standard error, one line per message.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{anyhow, ensure};
use downspout::{Summary, TextLocation};

use crate::escape;

/// The error message for a page whose summary has [`Summary::needs_charset`].
pub const UNDECLARED_CHARSET: &str = "the page is not valid UTF-8 and declares no charset; \
    specify one, such as --default-encoding windows-1252";

/// A problem in a conversion that succeeded.
#[derive(Debug, thiserror::Error)]
pub enum Warning {
    #[error("invalid {charset} byte sequences were replaced with U+FFFD")]
    InvalidBytes { charset: &'static str },
    #[error("--select matched nothing")]
    NothingSelected,
    #[error("found no main content; falling back to agent mode for the whole page")]
    NoMainContent,
    #[error("the output is empty, but the page has text {0}")]
    EmptyOutput(TextLocation),
}

/// Prints `message`, prefixed with the program name, as one escaped line.
pub fn print_message(message: impl Display) {
    // A single write prevents interleaving with the output of other processes. A failure is ignored, because there is
    // no other stream to report it on.
    let _ = io::stderr().write_all(escape::format_line(&format!("downspout: {message}")).as_bytes());
}

/// Prints `error` with its chain of causes.
pub fn print_error(error: &anyhow::Error) {
    print_message(format_args!("{error:#}"));
}

pub fn print_warning(location: impl Display, warning: impl Display) {
    print_message(format_warning(location, warning));
}

/// Returns the message for `warning`. `location` identifies the input, such as a path or a line of a file.
pub fn format_warning(location: impl Display, warning: impl Display) -> String {
    format!("{location}: warning: {warning}")
}

/// Converts `error` for display. If the library's message refers to an `Options` method, the returned message refers
/// to the corresponding flag instead.
pub fn add_flag_hint(error: downspout::Error) -> anyhow::Error {
    match error {
        downspout::Error::TagTooLarge { offset, limit } => anyhow!(
            "the tag or comment at byte {offset} exceeds the limit of {limit} bytes; increase --max-tag-size"
        ),
        // The message includes the source, so the chain would repeat it.
        _ => anyhow!("{error}"),
    }
}

/// Returns the error for a JSON Lines or WARC record of more than `limit` bytes.
pub fn make_record_size_error(limit: u64) -> anyhow::Error {
    anyhow!("the record exceeds the limit of {limit} bytes; increase --max-record-size")
}

/// Returns an error if `summary` shows that an undeclared charset has corrupted the output.
pub fn check_charset(summary: &Summary) -> anyhow::Result<()> {
    ensure!(!summary.needs_charset(), UNDECLARED_CHARSET);
    Ok(())
}

/// Displays a path verbatim, or quoted and escaped if it is not valid Unicode or has a character that
/// [needs an escape](escape::needs_escape).
pub struct DisplayPath<'a>(pub &'a Path);

impl Display for DisplayPath<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0.to_str() {
            Some(path) if !path.contains(escape::needs_escape) => formatter.write_str(path),
            _ => write!(formatter, "{:?}", self.0),
        }
    }
}

/// Displays a count and a noun, which is pluralized as needed: "1 page", "2 pages".
pub struct Pluralized(pub u64, pub &'static str);

impl Display for Pluralized {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self(count, noun) = *self;
        let suffix = if count == 1 { "" } else { "s" };
        write!(formatter, "{count} {noun}{suffix}")
    }
}

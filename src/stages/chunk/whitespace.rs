//! Collapses whitespace before text is buffered, so that the estimated length of the text matches its output.

use std::borrow::Cow;

use crate::text::may_be_irregular_whitespace;
use crate::text::scan::{Pattern, Scanner};

/// Finds any ASCII whitespace other than a single space between words. It also matches a trailing space.
static COLLAPSIBLE_WHITESPACE_SCANNER: Scanner = Scanner::new(&[
    Pattern::from_bytes(b" ").followed_by(b" \t\n\x0C\r"),
    Pattern::from_bytes(b"\t\n\x0C\r"),
]);

/// How to treat the whitespace at the start of the next text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WhitespaceState {
    /// Remove it, because it follows a block boundary or other whitespace.
    Skip,
    /// Collapse it to one space.
    Collapse,
    /// Leave it and all other whitespace unchanged, because a code block is open.
    Preserve,
}

impl WhitespaceState {
    /// Returns `text` with its ASCII whitespace collapsed, and updates the state for the text that follows.
    pub(super) fn collapse_text<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let mut rest = match self {
            Self::Preserve => return text.into(),
            Self::Skip => text.trim_ascii_start(),
            Self::Collapse => text,
        };
        if let Some(last_byte) = rest.as_bytes().last() {
            *self = if last_byte.is_ascii_whitespace() { Self::Skip } else { Self::Collapse };
        }
        let mut collapsed = String::new();
        while let Some(index) =
            COLLAPSIBLE_WHITESPACE_SCANNER.find_with_prefilter(rest.as_bytes(), may_be_irregular_whitespace)
            && &rest[index..] != " "
        {
            collapsed.reserve(rest.len());
            collapsed.extend([&rest[..index], " "]);
            rest = rest[index..].trim_ascii_start();
        }
        if collapsed.is_empty() { rest.into() } else { (collapsed + rest).into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefilter_accepts_all_collapsible_whitespace() {
        COLLAPSIBLE_WHITESPACE_SCANNER.assert_valid_prefilter(may_be_irregular_whitespace);
    }
}

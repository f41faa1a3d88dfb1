//! Detects quirks mode from the doctype. Its only effect on parsing is that `<table>` does not close an
//! open `p`.
//!
//! The standard's ["initial" insertion mode] compares the public identifier with a long list of prefixes.
//! This module approximates that list with a few substrings.
//!
//! ["initial" insertion mode]: https://html.spec.whatwg.org/multipage/parsing.html#the-initial-insertion-mode

/// The length of the doctype prefix that is examined.
const MAX_DOCTYPE_BYTES: usize = 256;

/// Substrings of the public identifiers that predate HTML 4.
const LEGACY_IDENTIFIER_SUBSTRINGS: [&str; 4] = ["//ietf//", "dtd html 3", "//netscape", "//microsoft//"];

/// Returns whether the doctype token `source` selects quirks mode.
pub(super) fn is_quirks_mode_doctype(source: &str) -> bool {
    let lowercase_source = source[..source.floor_char_boundary(MAX_DOCTYPE_BYTES)].to_ascii_lowercase();
    let doctype = lowercase_source.trim_start_matches("<!doctype");
    if !doctype.trim_ascii_start().starts_with("html") {
        return true;
    }
    if !doctype.contains("public") {
        return false;
    }
    // The system identifier is the second quoted string.
    let has_system_identifier = doctype.matches(['"', '\'']).count() >= 4;
    let is_transitional_or_frameset = |version| {
        [" transitional", " frameset"].iter().any(|variant| doctype.contains(&format!("{version}{variant}")))
    };
    LEGACY_IDENTIFIER_SUBSTRINGS.iter().any(|substring| doctype.contains(substring))
        || is_transitional_or_frameset("dtd html 4.0")
        || (is_transitional_or_frameset("dtd html 4.01") && !has_system_identifier)
}

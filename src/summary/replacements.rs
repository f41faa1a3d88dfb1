//! Finds the decoder's replacement characters in the output.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// U+FFFD as it is written in text, and as it is percent-encoded in a URL.
const PATTERNS: [&str; 2] = ["\u{FFFD}", "%EF%BF%BD"];
/// The maximum number of bytes of a match that can lie on one side of a split boundary.
const MAX_OVERLAP_BYTES: usize = PATTERNS[1].len() - 1;

/// Returns whether `text` contains U+FFFD, either literally or percent-encoded.
pub(super) fn contains_replacement(text: impl AsRef<[u8]>) -> bool {
    static FINDERS: LazyLock<[Finder; 2]> = LazyLock::new(|| PATTERNS.map(Finder::new));
    FINDERS.iter().any(|finder| finder.find(text.as_ref()).is_some())
}

/// Applies [`contains_replacement`] to a text that arrives in slices.
#[derive(Default)]
pub(crate) struct ReplacementScanner {
    /// The last [`MAX_OVERLAP_BYTES`] of the preceding slices.
    tail: Vec<u8>,
    has_match: bool,
}

impl ReplacementScanner {
    pub(crate) fn scan_slice(&mut self, text: &str) {
        let bytes = text.as_bytes();
        let (prefix, rest) = bytes.split_at(bytes.len().min(MAX_OVERLAP_BYTES));
        self.tail.extend_from_slice(prefix);
        self.has_match = self.has_match || contains_replacement(&self.tail) || contains_replacement(bytes);
        self.tail.extend_from_slice(&rest[rest.len().saturating_sub(MAX_OVERLAP_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(MAX_OVERLAP_BYTES));
    }

    pub(crate) fn has_match(&self) -> bool {
        self.has_match
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn result_is_independent_of_slice_size() {
        for (middle, expected) in [("%EF%BF%BD", true), ("%EF%BF-%BD", false)] {
            let text = format!("{0}{middle}{0}", "a".repeat(20));
            for size in 1..text.len() {
                let mut scanner = ReplacementScanner::default();
                text.as_bytes()
                    .chunks(size)
                    .for_each(|slice| scanner.scan_slice(str::from_utf8(slice).unwrap()));
                assert_eq!(scanner.has_match(), expected, "slice size {size}");
            }
        }
    }
}

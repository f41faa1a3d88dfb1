//! Removes the characters that a reader does not see but a language model does: soft hyphens, and Unicode tag
//! characters outside an emoji flag.

use std::borrow::Cow;

use super::scan::{Pattern, Scanner};

const SOFT_HYPHEN: char = '\u{AD}';
/// The base character of an emoji flag that is a tag sequence.
const FLAG_BASE: char = '\u{1F3F4}';
/// The tag characters of the flags of England, Scotland and Wales. Unicode recommends no other tag sequence for
/// interchange, and accepting any well-formed one would let a row of black flags carry a hidden message.
const FLAG_TAGS: [&str; 3] = [
    "\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
    "\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
];

/// Matches the first two UTF-8 bytes of a soft hyphen or a tag character.
static SCANNER: Scanner = Scanner::new(&[
    Pattern::from_bytes(b"\xC2").followed_by(b"\xAD"),
    Pattern::from_bytes(b"\xF3").followed_by(b"\xA0"),
]);

/// The prefilter for [`SCANNER`].
fn may_be_hidden(byte: u8, _: u8) -> bool {
    (byte == 0xC2) | (byte == 0xF3)
}

/// Returns `text` without soft hyphens, and without tag characters outside an emoji flag.
pub(crate) fn remove_hidden_characters(text: &str) -> Cow<'_, str> {
    HiddenCharacterFilter::default().filter_fragment(text)
}

/// The streaming form of [`remove_hidden_characters`]. The result does not depend on how the text is split.
#[derive(Default)]
pub(crate) struct HiddenCharacterFilter {
    /// The tag characters since [`FLAG_BASE`], while they are a proper prefix of one of [`FLAG_TAGS`].
    pending_tags: Option<String>,
}

impl HiddenCharacterFilter {
    /// Filters the next `fragment`. The tags of a flag are returned with the fragment that completes them.
    #[inline]
    pub(crate) fn filter_fragment<'a>(&mut self, fragment: &'a str) -> Cow<'a, str> {
        // `is_ascii` is faster than the scanner, especially for a short fragment.
        if !fragment.is_ascii() && SCANNER.find_with_prefilter(fragment.as_bytes(), may_be_hidden).is_some() {
            return self.filter_characters(fragment).into();
        }
        if !fragment.is_empty() {
            self.pending_tags = fragment.ends_with(FLAG_BASE).then(String::new);
        }
        fragment.into()
    }

    #[cold]
    fn filter_characters(&mut self, fragment: &str) -> String {
        let mut filtered = String::with_capacity(fragment.len());
        for character in fragment.chars() {
            if !matches!(character, '\u{E0000}'..='\u{E007F}') {
                self.pending_tags = (character == FLAG_BASE).then(String::new);
                if character != SOFT_HYPHEN {
                    filtered.push(character);
                }
            } else if let Some(mut tags) = self.pending_tags.take() {
                tags.push(character);
                if FLAG_TAGS.contains(&tags.as_str()) {
                    filtered.push_str(&tags);
                } else if FLAG_TAGS.iter().any(|flag_tags| flag_tags.starts_with(&tags)) {
                    self.pending_tags = Some(tags);
                }
            }
        }
        filtered
    }

    /// Discards an incomplete flag, because the next fragment is not adjacent to the previous one.
    pub(crate) fn reset(&mut self) {
        self.pending_tags = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefilter_accepts_all_hidden_characters() {
        SCANNER.assert_valid_prefilter(may_be_hidden);
    }
}

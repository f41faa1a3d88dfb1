//! Splits the start of a text into words.

use super::letters::{is_common_letter, is_ideograph};
use super::tokens::{Token, TokenSource, compute_token, extend_word_hash};
use super::translations::translate_to_english;

/// The number of characters that [`LeadingWords`] reads. An ideograph counts as three, and a run of spaces as one.
const MAX_LEADING_CHARS: usize = 52;

/// Hashes the words at the start of a text that arrives in fragments.
///
/// A word is a run of letters, digits and the symbols `$`, `%`, `@` and `©`, in lowercase. Each pair of adjacent
/// ideographs is a word too.
#[derive(Default)]
pub(super) struct LeadingWords {
    /// The hash of each complete word, after `translate_to_english`.
    word_hashes: Vec<u32>,
    /// The number of characters read, in the unit of `MAX_LEADING_CHARS`.
    length: usize,
    previous: PreviousCharacter,
    /// Each of the first characters if it is ASCII punctuation, and otherwise 0.
    leading_punctuation: [u8; 3],
}

#[derive(Clone, Copy, Default)]
enum PreviousCharacter {
    /// Whitespace, a control character, non-ASCII punctuation, or the start of the text.
    #[default]
    Space,
    AsciiPunctuation,
    Ideograph(char),
    /// The last character of an incomplete word with this hash.
    Word(u32),
}

impl LeadingWords {
    /// Reads the next fragment of the text, until `MAX_LEADING_CHARS` is reached.
    pub(super) fn push_text(&mut self, mut text: &str) {
        while self.length < MAX_LEADING_CHARS {
            // Most text is runs of ASCII letters, which need no decoding.
            let bytes = text.bytes().take(MAX_LEADING_CHARS - self.length);
            let (letters, remainder) = text.split_at(bytes.take_while(u8::is_ascii_alphabetic).count());
            if !letters.is_empty() {
                self.extend_word(letters.as_bytes());
                self.length += letters.len();
            }
            let mut characters = remainder.chars();
            let Some(character) = characters.next().filter(|_| self.length < MAX_LEADING_CHARS) else {
                return;
            };
            self.push_character(character);
            text = if character.is_ascii_whitespace() {
                remainder.trim_ascii_start()
            } else {
                characters.as_str()
            };
        }
    }

    #[inline]
    fn push_character(&mut self, character: char) {
        if is_ideograph(character) {
            if let PreviousCharacter::Ideograph(previous) = self.previous {
                self.extend_word_with_character(previous);
                self.extend_word_with_character(character);
            }
            self.finish_word(PreviousCharacter::Ideograph(character));
            self.length += 3;
        } else if let Some(lowercase) = to_word_character(character) {
            self.extend_word_with_character(lowercase);
            self.length += 1;
        } else if character.is_ascii_graphic() {
            if let Some(punctuation) = self.leading_punctuation.get_mut(self.length) {
                *punctuation = character as u8;
            }
            self.finish_word(PreviousCharacter::AsciiPunctuation);
            self.length += 1;
        } else {
            let is_repeated =
                matches!(self.previous, PreviousCharacter::Space | PreviousCharacter::Ideograph(_));
            self.finish_word(PreviousCharacter::Space);
            self.length += usize::from(!is_repeated);
        }
    }

    fn extend_word_with_character(&mut self, character: char) {
        self.extend_word(character.encode_utf8(&mut [0; 4]).as_bytes());
    }

    /// Appends `bytes` to the incomplete word, or starts a word with them.
    fn extend_word(&mut self, bytes: &[u8]) {
        let hash = if let PreviousCharacter::Word(hash) = self.previous { hash } else { 0 };
        self.previous = PreviousCharacter::Word(extend_word_hash(hash, bytes));
    }

    /// Ends the incomplete word, if there is one, at `delimiter`.
    #[inline]
    fn finish_word(&mut self, delimiter: PreviousCharacter) {
        if let PreviousCharacter::Word(hash) = std::mem::replace(&mut self.previous, delimiter) {
            self.word_hashes.push(translate_to_english(hash));
        }
    }

    /// Ends the text, and returns the hash of each word after `translate_to_english`.
    pub(super) fn finish(&mut self) -> &[u32] {
        self.finish_word(PreviousCharacter::Space);
        &self.word_hashes
    }

    /// Starts a new text, and keeps the allocation.
    pub(super) fn clear(&mut self) {
        self.word_hashes.clear();
        *self = Self { word_hashes: std::mem::take(&mut self.word_hashes), ..Self::default() };
    }

    /// Returns whether the text starts like a JSON object, or an array of objects.
    pub(super) fn is_json(&self) -> bool {
        matches!(self.leading_punctuation, [b'{', b'"', _] | [b'[', b'{', b'"'])
    }
}

/// Returns `character` in lowercase, or `None` if it cannot be part of a word.
#[inline]
fn to_word_character(character: char) -> Option<char> {
    if is_common_letter(character) || matches!(character, '$' | '%' | '@' | '©') {
        return Some(character);
    }
    character.is_alphanumeric().then(|| character.to_lowercase().next().unwrap_or(character))
}

/// An approximate set of words for comparing two texts: a 128-bit Bloom filter with one hash function.
#[derive(Clone, Copy, Default)]
pub(super) struct WordSet(u128);

impl WordSet {
    pub(super) fn from_word_hashes(word_hashes: &[u32]) -> Self {
        // `compute_token` serves only to mix the bits. Its top 7 bits select one of the 128 positions.
        let compute_bit_index = |word_hash| compute_token(TokenSource::Tag, word_hash) >> (Token::BITS - 7);
        Self(word_hashes.iter().fold(0, |bits, &word_hash| bits | 1 << compute_bit_index(word_hash)))
    }

    /// Returns the set of the leading words of `text`.
    pub(super) fn from_leading_words(text: &str) -> Self {
        let mut words = LeadingWords::default();
        words.push_text(text);
        Self::from_word_hashes(words.finish())
    }

    /// Returns the Jaccard similarity of the two sets, from 0 to 1.
    pub(super) fn compute_similarity(self, other: Self) -> f32 {
        let intersection_size = (self.0 & other.0).count_ones();
        let union_size = (self.0 | other.0).count_ones();
        intersection_size as f32 / union_size.max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stages::extraction::tokens::hash_word;

    /// Returns the start of `text` with normalized spaces and case, and with ideographs as separate bigrams.
    fn normalize_prefix(text: &str) -> String {
        let mut prefix = String::new();
        let mut length = 0;
        let mut previous = ' ';
        for character in text.chars() {
            if length >= MAX_LEADING_CHARS {
                break;
            } else if is_ideograph(character) {
                if is_ideograph(previous) {
                    prefix.extend([previous, character]);
                }
                prefix.push(' ');
                length += 3;
            } else if character.is_ascii_graphic() || character.is_alphanumeric() || character == '©' {
                prefix.extend(character.to_lowercase().next());
                length += 1;
            } else if !prefix.is_empty() && !prefix.ends_with(' ') {
                prefix.push(' ');
                length += 1;
            }
            previous = character;
        }
        prefix
    }

    #[test]
    fn leading_words_match_reference_implementation_at_every_split() {
        let fragments =
            ["Tide", "é", "Море", "İ", "ǅ", "评论", "潮", "の", "12", "$", "©", " \n", "—", "{\"", "["];
        let is_separator = |next: char| next.is_ascii() && !next.is_alphanumeric() && !"$%@".contains(next);
        for (first, second) in fragments.iter().flat_map(|first| fragments.map(|second| (first, second))) {
            for text in ["", " ", "."].map(|separator| [first, second, separator].concat().repeat(20)) {
                let prefix = normalize_prefix(&text);
                let expected_words = prefix.split(is_separator).filter(|word| !word.is_empty());
                let expected_hashes: Vec<_> =
                    expected_words.map(|word| translate_to_english(hash_word(word.as_bytes()))).collect();
                let mut words = LeadingWords::default();
                for (offset, _) in text.char_indices().take(MAX_LEADING_CHARS + 2) {
                    words.push_text(&text[..offset]);
                    words.push_text(&text[offset..]);
                    assert_eq!(words.is_json(), prefix.starts_with("{\"") || prefix.starts_with("[{\""));
                    assert_eq!(words.finish(), expected_hashes, "{text:?} split at {offset}");
                    words.clear();
                }
            }
        }
    }
}

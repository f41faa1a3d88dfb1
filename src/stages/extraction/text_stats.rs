//! Language-independent character statistics of a block's text.

use std::ops::RangeInclusive;

use super::letters::{is_common_letter, is_ideograph};
use crate::text::{is_invisible, is_sentence_terminator};

/// For each byte value, its increments to six 8-bit counters and to a checksum, packed into one `u64`.
///
/// A single addition therefore updates all seven sums. The counters cannot overflow within 255 bytes.
static PACKED_INCREMENTS: [u64; 256] = {
    let mut increments = [0; 256];
    let mut index = 0;
    while index < increments.len() {
        let byte = index as u8;
        increments[index] = byte.is_ascii_graphic() as u64
            | (byte.is_ascii_digit() as u64) << 8
            | (byte.is_ascii_uppercase() as u64) << 16
            | (matches!(byte, b',' | b';') as u64) << 24
            | (matches!(byte, b'.' | b'!' | b'?') as u64) << 32
            | ((byte == b'$') as u64) << 40
            | (byte.saturating_sub(b' ') as u64) << CHECKSUM_SHIFT_BITS;
        index += 1;
    }
    increments
};
const CHECKSUM_SHIFT_BITS: u32 = 48;
const CJK_CHARACTERS: RangeInclusive<char> = '\u{2E80}'..='\u{D7AF}';

#[derive(Clone, Copy, Default)]
pub(super) struct TextStats {
    /// The number of visible characters. A CJK character counts as two, because it carries as much
    /// information as two or three letters. All text lengths in main mode use this unit.
    pub(super) length: u32,
    /// The number of commas and semicolons.
    pub(super) comma_count: u32,
    /// The number of sentence terminators, such as `.` and `?`.
    pub(super) terminator_count: u32,
    pub(super) digit_count: u32,
    pub(super) uppercase_count: u32,
    has_currency_symbol: bool,
    /// The last two visible characters.
    last_characters: [char; 2],
    /// A hash for detecting repeated text: the sum of the bytes, combined with the hashes of the leading
    /// words when the block ends.
    pub(super) hash: u32,
}

/// The class of a text's last character, ordered by how strongly it indicates a complete sentence.
///
/// The discriminant is a model feature, so changing a value requires retraining.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum TextEnding {
    Other = 0,
    Alphanumeric = 1,
    Colon = 2,
    QuoteOrParenthesis = 3,
    SentenceTerminator = 4,
}

impl TextStats {
    /// Updates the statistics with the next fragment of the block's text.
    pub(super) fn add_text(&mut self, text: &str) {
        for bytes in text.as_bytes().chunks(u8::MAX.into()) {
            let packed_sums: u64 = bytes.iter().map(|&byte| PACKED_INCREMENTS[usize::from(byte)]).sum();
            let [visible, digits, uppercase, commas, terminators, dollars, ..] =
                packed_sums.to_le_bytes().map(u32::from);
            self.length += visible;
            self.digit_count += digits;
            self.uppercase_count += uppercase;
            self.comma_count += commas;
            self.terminator_count += terminators;
            self.has_currency_symbol |= dollars > 0;
            self.hash = self.hash.wrapping_add((packed_sums >> CHECKSUM_SHIFT_BITS) as u32);
        }
        if !text.is_ascii() {
            for character in text.chars().filter(|character| !character.is_ascii()) {
                if is_common_letter(character) || is_ideograph(character) {
                    self.length += 1 + u32::from(CJK_CHARACTERS.contains(&character));
                } else {
                    self.add_non_ascii_character(character);
                }
            }
        }
        let mut visible_characters = text.chars().rev().filter(|&character| !is_invisible(character));
        if let Some(last) = visible_characters.next() {
            self.last_characters = [visible_characters.next().unwrap_or(self.last_characters[1]), last];
        }
    }

    fn add_non_ascii_character(&mut self, character: char) {
        if is_invisible(character) {
            return;
        }
        self.length += 1;
        match character {
            '、' | '，' | '；' | '،' => self.comma_count += 1,
            '£' | '¥' | '₠'..='⃀' | '￥' | '฿' => self.has_currency_symbol = true,
            _ if is_sentence_terminator(character) => self.terminator_count += 1,
            _ if CJK_CHARACTERS.contains(&character) => self.length += 1,
            _ => self.uppercase_count += u32::from(character.is_uppercase()),
        }
    }

    pub(super) fn classify_ending(&self) -> TextEnding {
        match self.last_characters[1] {
            character if is_sentence_terminator(character) => TextEnding::SentenceTerminator,
            '"' | '”' | '’' | '»' | '」' | '“' | ')' | '）' => TextEnding::QuoteOrParenthesis,
            ':' | '：' => TextEnding::Colon,
            character if character.is_alphanumeric() => TextEnding::Alphanumeric,
            _ => TextEnding::Other,
        }
    }

    /// Returns whether the text ends like a truncated excerpt: with `…`, `...`, `[…]` or `[...]`.
    pub(super) fn has_ellipsis_ending(&self) -> bool {
        matches!(self.last_characters, [_, '…'] | ['…', _] | ['.', '.' | ']'])
    }

    pub(super) fn has_currency_amount(&self) -> bool {
        self.has_currency_symbol && self.digit_count > 0
    }

    /// Returns whether the text ends with a sentence terminator, a quotation mark or a closing parenthesis.
    pub(super) fn has_sentence_ending(&self) -> bool {
        self.classify_ending() >= TextEnding::QuoteOrParenthesis
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_fast_path_matches_general_path() {
        let get_counts = |stats: TextStats| {
            (
                stats.length,
                stats.comma_count,
                stats.terminator_count,
                stats.uppercase_count,
                stats.has_currency_symbol,
            )
        };
        for character in '\u{80}'..='\u{FFFF}' {
            let [mut actual, mut expected] = [TextStats::default(); 2];
            actual.add_text(character.encode_utf8(&mut [0; 4]));
            expected.add_non_ascii_character(character);
            assert_eq!(get_counts(actual), get_counts(expected), "{character:?}");
        }
    }
}

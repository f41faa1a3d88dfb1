//! Measures how much of a block's vocabulary occurs in the page's title and description.
//!
//! This distinguishes a short article from the teasers around it, in any language.

use super::letters::is_ideograph;
use super::tokens::FIBONACCI_MULTIPLIER;

/// The number of characters in a *stem*, the prefix that represents a word regardless of its inflection. Shorter
/// words, which include most function words, are ignored.
const STEM_CHARS: u32 = 5;
/// Only this much of a text is read.
const MAX_TEXT_BYTES: usize = 256;
const BIT_INDEX_BITS: u32 = 12;

/// An approximate set of stems: a Bloom filter with one hash function.
pub(super) struct Topic([u64; (1 << BIT_INDEX_BITS) / 64]);

impl Topic {
    pub(super) fn new(texts: [&str; 2]) -> Self {
        let mut bits = [0; _];
        for text in texts {
            let prefix = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
            for_each_stem(prefix, |bit_index| bits[bit_index / 64] |= 1 << (bit_index % 64));
        }
        Self(bits)
    }

    /// Counts the stems at the start of the text that consists of `fragments`.
    pub(super) fn count_stems<'a>(&self, fragments: impl Iterator<Item = &'a str>) -> StemCounts {
        let mut counts = StemCounts::default();
        let mut remaining_bytes = MAX_TEXT_BYTES;
        for text in fragments {
            for_each_stem(&text[..text.floor_char_boundary(remaining_bytes)], |bit_index| {
                counts.total += 1;
                counts.in_topic += (self.0[bit_index / 64] >> (bit_index % 64) & 1) as u16;
            });
            let Some(difference) = remaining_bytes.checked_sub(text.len()) else { break };
            remaining_bytes = difference;
        }
        counts
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct StemCounts {
    pub(super) total: u16,
    pub(super) in_topic: u16,
}

/// Calls `visit_stem` with the bit index of each stem in `text`. Each pair of adjacent ideographs is a stem too.
fn for_each_stem(text: &str, mut visit_stem: impl FnMut(usize)) {
    let mut visit_hash =
        |hash: u32| visit_stem((hash.wrapping_mul(FIBONACCI_MULTIPLIER) >> (32 - BIT_INDEX_BITS)) as usize);
    let mut hash = 0_u32;
    let mut char_count = 0;
    let mut previous_ideograph = None;
    for character in text.chars() {
        if character < 'A' {
            (hash, char_count, previous_ideograph) = (0, 0, None);
        } else if is_ideograph(character) {
            if let Some(previous) = previous_ideograph.replace(u32::from(character)) {
                visit_hash(previous << 16 | u32::from(character));
            }
            (hash, char_count) = (0, 0);
        } else if char_count < STEM_CHARS {
            // Without bits 4 to 6, most Greek and Cyrillic letters lose their case. For ASCII, bit 5 is sufficient.
            let case_bits = if character.is_ascii() { 0x20 } else { 0x70 };
            hash = hash.rotate_left(6) ^ (u32::from(character) | case_bits);
            char_count += 1;
            if char_count == STEM_CHARS {
                visit_hash(hash);
            }
        }
    }
}

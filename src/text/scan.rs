//! A table-driven search for several one-byte and two-byte patterns at once, optimized for text in which
//! matches are rare.

/// Whether the target has vector instructions. Without them, a prefilter is slower than the tables.
const HAS_SIMD: bool =
    cfg!(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"));
/// The number of offsets that a prefilter tests at once.
const BLOCK_BYTES: usize = 16;

/// Matches any byte in `first_bytes` that is followed by any byte in `second_bytes`.
#[derive(Clone, Copy)]
pub(crate) struct Pattern {
    first_bytes: &'static [u8],
    /// `None` if any byte may follow.
    second_bytes: Option<&'static [u8]>,
}

impl Pattern {
    /// Creates a pattern that matches any byte in `first_bytes`.
    pub(crate) const fn from_bytes(first_bytes: &'static [u8]) -> Self {
        Self { first_bytes, second_bytes: None }
    }

    /// Requires the next byte to be in `second_bytes`. The pattern also matches at the last byte of the
    /// text, because the next byte of the stream is still unknown there.
    pub(crate) const fn followed_by(self, second_bytes: &'static [u8]) -> Self {
        Self { second_bytes: Some(second_bytes), ..self }
    }
}

/// Up to 16 patterns, compiled so that a search costs two table lookups per byte regardless of their number.
///
/// Each pattern is assigned one bit. Two consecutive bytes match if their masks have a bit in common.
pub(crate) struct Scanner {
    /// For each byte value, the bits of the patterns that start with it.
    first_byte_masks: [u16; 256],
    /// For each byte value, the bits of the patterns that accept it as the second byte.
    second_byte_masks: [u16; 256],
    pattern_count: usize,
}

impl Scanner {
    pub(crate) const fn new(patterns: &[Pattern]) -> Self {
        Self { first_byte_masks: [0; _], second_byte_masks: [0; _], pattern_count: 0 }.with_patterns(patterns)
    }

    /// Returns a scanner that also matches `patterns`.
    pub(crate) const fn with_patterns(mut self, mut patterns: &[Pattern]) -> Self {
        while let [pattern, rest @ ..] = patterns {
            let bit = 1 << self.pattern_count;
            set_bit_for_bytes(&mut self.first_byte_masks, pattern.first_bytes, bit);
            match pattern.second_bytes {
                Some(bytes) => set_bit_for_bytes(&mut self.second_byte_masks, bytes, bit),
                None => set_bit_for_all_bytes(&mut self.second_byte_masks, bit),
            }
            self.pattern_count += 1;
            patterns = rest;
        }
        self
    }

    /// Returns the offset of the first match in `bytes`.
    #[inline]
    pub(crate) fn find(&self, bytes: &[u8]) -> Option<usize> {
        let match_first = |byte: u8| self.first_byte_masks[usize::from(byte)];
        let match_pair = |byte: u8, next: u8| match_first(byte) & self.second_byte_masks[usize::from(next)];
        let mut rest = bytes;
        // Testing four offsets per branch accounts for much of the speed.
        while let [a, b, c, d, e, ..] = *rest
            && match_pair(a, b) | match_pair(b, c) | match_pair(c, d) | match_pair(d, e) == 0
        {
            rest = &rest[4..];
        }
        while let [byte, next, ..] = *rest
            && match_pair(byte, next) == 0
        {
            rest = &rest[1..];
        }
        // `rest` starts with a match, or has at most one byte, which only has to start a pattern.
        (match_first(*rest.first()?) != 0).then(|| bytes.len() - rest.len())
    }

    /// Returns the result of [`Self::find`], but skips each block of `bytes` in which `prefilter` accepts no
    /// pair of consecutive bytes.
    ///
    /// `prefilter` must accept every pair that matches a pattern, and may accept others. It should consist of
    /// comparisons joined by `&` and `|`, so that the compiler vectorizes it.
    #[inline]
    pub(crate) fn find_with_prefilter(
        &self,
        bytes: &[u8],
        prefilter: impl Fn(u8, u8) -> bool,
    ) -> Option<usize> {
        let has_candidate = |block: &[u8; BLOCK_BYTES + 1]| {
            (0..BLOCK_BYTES).fold(false, |found, index| found | prefilter(block[index], block[index + 1]))
        };
        let mut offset = 0;
        if HAS_SIMD && let Some(last_start) = bytes.len().checked_sub(BLOCK_BYTES + 1) {
            // The last block overlaps the previous one.
            while offset < bytes.len() - 1
                && let start = offset.min(last_start)
                && let Some(block) = bytes[start..].first_chunk()
            {
                if has_candidate(block)
                    && let Some(index) = self.find(block).filter(|&index| index < BLOCK_BYTES)
                {
                    return Some(start + index);
                }
                offset = start + BLOCK_BYTES;
            }
        }
        self.find(&bytes[offset..]).map(|index| offset + index)
    }

    /// Panics if `prefilter` rejects a pair of bytes that matches a pattern.
    #[cfg(test)]
    pub(crate) fn assert_valid_prefilter(&self, prefilter: impl Fn(u8, u8) -> bool) {
        for pair @ [byte, next] in (0..=u16::MAX).map(u16::to_be_bytes) {
            assert!(self.find(&pair) != Some(0) || prefilter(byte, next), "prefilter rejects {pair:02X?}");
        }
    }

    /// Returns the index of the first pattern that can start with `byte`.
    pub(crate) fn find_pattern_index(&self, byte: u8) -> Option<usize> {
        let mask = self.first_byte_masks[usize::from(byte)];
        (mask != 0).then(|| mask.trailing_zeros() as usize)
    }
}

/// Returns whether `predicate` accepts any of `bytes`. The compiler vectorizes this for a `predicate` that
/// consists of comparisons.
#[inline]
pub(crate) fn contains_byte(bytes: &[u8], predicate: impl Fn(u8) -> bool) -> bool {
    let has_match =
        |block: &[u8; BLOCK_BYTES]| block.iter().fold(false, |found, &byte| found | predicate(byte));
    let (blocks, _) = bytes.as_chunks();
    match bytes.last_chunk() {
        Some(last_block) => blocks.iter().any(has_match) || has_match(last_block),
        None => bytes.iter().any(|&byte| predicate(byte)),
    }
}

const fn set_bit_for_bytes(masks: &mut [u16; 256], mut bytes: &[u8], bit: u16) {
    while let [byte, rest @ ..] = bytes {
        masks[*byte as usize] |= bit;
        bytes = rest;
    }
}

const fn set_bit_for_all_bytes(masks: &mut [u16; 256], bit: u16) {
    let mut index = 0;
    while index < masks.len() {
        masks[index] |= bit;
        index += 1;
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PATTERNS: [Pattern; 3] = [
        Pattern::from_bytes(b"*_"),
        Pattern::from_bytes(b":w").followed_by(b"/\xFF"),
        Pattern::from_bytes(b"!").followed_by(b""),
    ];

    /// The reference implementation of [`Scanner::find`] for [`PATTERNS`].
    fn find_by_linear_search(bytes: &[u8]) -> Option<usize> {
        (0..bytes.len()).find(|&offset| {
            PATTERNS.iter().any(|pattern| {
                pattern.first_bytes.contains(&bytes[offset])
                    && pattern
                        .second_bytes
                        .zip(bytes.get(offset + 1))
                        .is_none_or(|(second_bytes, next)| second_bytes.contains(next))
            })
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn scanner_matches_linear_search(bytes in vec(select(&b"aaaaaaaa \0\xFF*:w/!"[..]), 0..40)) {
            prop_assert_eq!(Scanner::new(&PATTERNS).find(&bytes), find_by_linear_search(&bytes));
        }

        #[test]
        fn prefiltered_search_matches_linear_search(
            runs in vec((prop_oneof![Just(0), 0..40_usize], select(&b" \xFF*::ww//!"[..])), 0..6),
        ) {
            let bytes: Vec<_> =
                runs.into_iter().flat_map(|(length, byte)| [vec![b'a'; length], vec![byte]]).flatten().collect();
            let actual = Scanner::new(&PATTERNS).find_with_prefilter(&bytes, |byte, _| byte != b'a');
            prop_assert_eq!(actual, find_by_linear_search(&bytes));
        }
    }
}

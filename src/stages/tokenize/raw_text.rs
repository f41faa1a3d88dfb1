//! Finds how much raw text, such as a script, can be skipped without tokenizing it.

use crate::html::Tag;
use crate::text::ASCII_LOWERCASE_BIT;

/// Starts the standard's "script data escaped" state, in which an end tag does not always end the script.
const ESCAPE_START: &str = "<!--";
/// The number of offsets that are tested together, with vector instructions.
const BLOCK_BYTES: usize = 64;

/// The result of [`scan_raw_text`].
#[derive(Debug, PartialEq)]
pub(super) struct RawTextPrefix {
    /// The number of bytes that leave the tokenizer's state unchanged.
    pub(super) length: usize,
    /// Whether the prefix is followed by a delimiter, as opposed to the end of the text or a truncated delimiter.
    pub(super) is_delimited: bool,
}

/// Returns the prefix of `text`, which is content of the raw text element `tag`, that ends before the first
/// delimiter: the start of the element's end tag, or `<!--` in a script.
pub(super) fn scan_raw_text(text: &str, tag: Tag) -> RawTextPrefix {
    let bytes = text.as_bytes();
    let initial = tag.as_str().bytes().next().unwrap_or_default();
    let may_contain_delimiter = |&block_start: &usize| {
        bytes[block_start..].first_chunk().is_none_or(|block| contains_delimiter_start(block, initial))
    };
    (0..bytes.len())
        .step_by(BLOCK_BYTES)
        .filter(may_contain_delimiter)
        .flat_map(|block_start| block_start..bytes.len().min(block_start + BLOCK_BYTES))
        .find_map(|offset| match_delimiter(bytes, offset, tag))
        .unwrap_or(RawTextPrefix { length: bytes.len(), is_delimited: false })
}

/// Returns whether `block` contains `<!`, or `<` and any byte followed by the letter `initial`, in either case.
fn contains_delimiter_start(block: &[u8; BLOCK_BYTES + 2], initial: u8) -> bool {
    // Operators that do not short-circuit let the compiler vectorize the loop.
    (0..BLOCK_BYTES).fold(false, |has_match, index| {
        let is_initial = block[index + 2] | ASCII_LOWERCASE_BIT == initial;
        has_match | ((block[index] == b'<') & ((block[index + 1] == b'!') | is_initial))
    })
}

/// Returns the prefix that ends at `offset`, if a complete or truncated delimiter starts there.
fn match_delimiter(bytes: &[u8], offset: usize, tag: Tag) -> Option<RawTextPrefix> {
    let (rest, delimiter) = match &bytes[offset..] {
        [b'<', b'/', name @ ..] => (name, tag.as_str()),
        rest @ [b'<'] => (rest, ESCAPE_START),
        rest @ [b'<', b'!', ..] if tag == Tag::Script => (rest, ESCAPE_START),
        _ => return None,
    };
    let is_match =
        rest.iter().zip(delimiter.as_bytes()).all(|(left, right)| left.eq_ignore_ascii_case(right));
    is_match.then_some(RawTextPrefix { length: offset, is_delimited: rest.len() >= delimiter.len() })
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    const FRAGMENTS: [&str; 11] = [
        "<",
        "</",
        "<!",
        "--",
        "script",
        "STYLE",
        "s",
        ">",
        "é",
        "if (a<b) c('</p>');",
        "var x = 1234567890;",
    ];

    /// The reference implementation of [`scan_raw_text`].
    fn scan_every_offset(text: &str, tag: Tag) -> RawTextPrefix {
        let end_tag = format!("</{}", tag.as_str());
        let delimiters =
            if tag == Tag::Script { vec![&end_tag[..], ESCAPE_START] } else { vec![&end_tag[..]] };
        let text = text.to_ascii_lowercase();
        for (length, _) in text.char_indices() {
            let rest = &text[length..];
            let is_delimited = delimiters.iter().any(|delimiter| rest.starts_with(delimiter));
            if is_delimited || delimiters.iter().any(|delimiter| delimiter.starts_with(rest)) {
                return RawTextPrefix { length, is_delimited };
            }
        }
        RawTextPrefix { length: text.len(), is_delimited: false }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn block_scan_matches_scan_of_every_offset(fragments in vec(select(&FRAGMENTS[..]), 0..60)) {
            let text = fragments.concat();
            for tag in [Tag::Script, Tag::Style] {
                prop_assert_eq!(scan_raw_text(&text, tag), scan_every_offset(&text, tag));
            }
        }
    }
}

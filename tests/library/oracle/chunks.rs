//! Checks that chunks respect their size limit and preserve the text of the page.

use std::io::{self, Read};

use downspout::Chunk;

use super::markdown::extract_visible_text;
use super::safety::assert_inert;

/// Text that the converter generates only in table cells, for callout labels and for TeX's `\|`. The chunks lack
/// this text if the table falls back to paragraphs.
const CELL_ONLY_TEXT: [&str; 6] = ["Note:", "Tip:", "Important:", "Warning:", "Caution:", r"\Vert"];

/// A reader that returns one byte per call, to check that chunks do not depend on how the input is split.
pub struct OneByteReader<'a>(pub &'a [u8]);

impl Read for OneByteReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

/// A length function that is neither additive nor monotonic, and whose ratio to characters varies. It is at most 10
/// for any single character, even in its escaped form.
pub fn compute_non_additive_length(text: &str) -> usize {
    let word_length: usize = text.split_whitespace().map(|word| word.chars().count().div_ceil(3)).sum();
    word_length + text.lines().count().pow(2) / 4 + text.len() % 4 + 2
}

/// Returns `chunks` as one Markdown document. A thematic break after each chunk closes all of its containers.
pub fn join_chunks(chunks: &[Chunk]) -> String {
    chunks.iter().map(|chunk| chunk.markdown.as_str()).collect::<Vec<_>>().join("\n___\n\n")
}

/// Asserts that each chunk is inert, and has between 1 and `max_chars` characters.
pub fn assert_valid_chunks(chunks: &[Chunk], max_chars: usize) {
    for chunk in chunks {
        let char_count = chunk.markdown.chars().count();
        assert!(
            (1..=max_chars).contains(&char_count),
            "{chunk:?} is not within 1..={max_chars} characters in {chunks:?}"
        );
        assert_inert(&chunk.markdown);
    }
}

/// Asserts that `chunks` are valid, and that they contain the lowercase letters of `page_markdown` in order.
///
/// The chunks may contain more letters, because they repeat table headers and write oversized URLs as text.
pub fn assert_chunks_preserve_text(page_markdown: &str, chunks: &[Chunk], max_chars: usize) {
    assert_valid_chunks(chunks, max_chars);
    let mut expected_text = extract_visible_text(page_markdown).to_plain_text();
    for generated_text in CELL_ONLY_TEXT {
        expected_text = expected_text.replace(generated_text, "");
    }
    let actual_text: String =
        chunks.iter().map(|chunk| extract_visible_text(&chunk.markdown).to_plain_text()).collect();
    let mut actual_chars = actual_text.chars();
    for expected in expected_text.chars().filter(|character| character.is_lowercase()) {
        assert!(
            actual_chars.any(|actual| actual == expected),
            "{expected:?} of {page_markdown:?} is missing from {chunks:?}"
        );
    }
}

/// Asserts that `chunks` have exactly the visible text of `page_markdown`, which must have no markup for which
/// chunking repeats or adds text.
pub fn assert_chunks_have_same_text(page_markdown: &str, chunks: &[Chunk]) {
    // The chunks are parsed together, since a footnote reference without its definition is literal text.
    let actual_text = extract_visible_text(&join_chunks(chunks)).to_plain_text();
    let expected_text = extract_visible_text(page_markdown).to_plain_text();
    assert_eq!(actual_text, expected_text, "\nmarkdown {page_markdown:?}\nchunks {chunks:?}");
}

//! Checks that Markdown parses back to the text and structure of its HTML source.

use super::html::{ParsedPage, parse_page};
use super::markdown::extract_visible_text;
use super::safety::assert_inert;
use super::visible_text::{Style, StyledChar, VisibleText};

/// The properties of the HTML that the Markdown must preserve, from the weakest level to the strictest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Fidelity {
    /// Like `Text`, but foster-parented content may appear before or after the cells of its table.
    TextWithTableReordering,
    /// Every character in order, with no two words joined.
    Text,
    /// `Text`, plus blocks, links and code. Emphasis may be lost, but not added.
    Structure,
    /// `Structure`, plus the emphasis of every letter and digit outside code.
    Emphasis,
}

/// Asserts that `markdown` is inert, and that it preserves `html` at the level `fidelity`.
///
/// Returns `false` if the comparison was skipped because the oracle does not support the page, for example
/// because the converter changes its text by design.
#[must_use]
pub fn check_round_trip(html: &str, markdown: &str, fidelity: Fidelity) -> bool {
    assert_inert(markdown);
    let Some(page) = parse_page(html) else { return false };
    let actual = extract_visible_text(markdown);
    let context = format!("\nhtml {html:?}\nmarkdown {markdown:?}");
    if fidelity == Fidelity::TextWithTableReordering && (page.may_reorder || page.has_list_in_table) {
        assert_cells_preserved(&page, &actual, &context);
        return true;
    }
    assert_eq!(actual.to_plain_text(), page.text.to_plain_text(), "{context}");
    for (expected, actual) in page.text.characters.iter().zip(&actual.characters) {
        assert!(
            actual.starts_word || !expected.starts_word,
            "missing word boundary before {expected:?}{context}"
        );
        if fidelity >= Fidelity::Structure {
            assert_style_preserved(expected, &actual.style, fidelity, &context);
        }
    }
    true
}

/// Asserts that `actual` equals the style of `expected`, apart from any loss of emphasis that `fidelity` allows.
fn assert_style_preserved(expected: &StyledChar, actual: &Style, fidelity: Fidelity, context: &str) {
    let requires_emphasis =
        fidelity == Fidelity::Emphasis && expected.value.is_alphanumeric() && !expected.style.code;
    let mut expected_style = expected.style.clone();
    if !requires_emphasis {
        expected_style.bold &= actual.bold;
        expected_style.italic &= actual.italic;
        expected_style.strikethrough &= actual.strikethrough;
    }
    assert_eq!(*actual, expected_style, "wrong style for {expected:?}{context}");
}

/// Asserts that the text of each cell of `page` is contiguous and in order in `actual`, and that no other
/// character is lost or added.
fn assert_cells_preserved(page: &ParsedPage, actual: &VisibleText, context: &str) {
    let may_be_list_marker = |value: char| page.has_list_in_table && matches!(value, '0'..='9' | '-' | '.');
    let collect_text = |characters: &[StyledChar]| -> String {
        characters
            .iter()
            .map(|character| character.value)
            .filter(|&value| !may_be_list_marker(value))
            .collect()
    };
    let actual_text = collect_text(&actual.characters);
    let mut remaining_text = actual_text.as_str();
    for cell in &page.cells {
        let cell_text = collect_text(&page.text.characters[cell.character_range.clone()]);
        if cell.may_move {
            assert!(actual_text.contains(&cell_text), "cell {cell_text:?} is missing or split{context}");
        } else if let Some((_, text_after_cell)) = remaining_text.split_once(&cell_text) {
            remaining_text = text_after_cell;
        } else {
            panic!("cell {cell_text:?} is missing, split or out of order{context}");
        }
    }
    let expected_text = collect_text(&page.text.characters);
    assert_eq!(sort_characters(&actual_text), sort_characters(&expected_text), "{context}");
}

fn sort_characters(text: &str) -> Vec<char> {
    let mut characters: Vec<_> = text.chars().collect();
    characters.sort_unstable();
    characters
}

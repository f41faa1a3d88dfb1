//! Decides from the surrounding text whether a visible date is the page's date.

use super::labels::{LabelWord, classify_word};
use super::mentions::Evidence;

/// The maximum number of characters around the date on a short line.
const MAX_SHORT_LINE_CHARS: usize = 70;
/// The maximum number of words around a date that has a full stop after it, but is not in a sentence.
const MAX_PHRASE_WORDS: usize = 4;
/// The maximum number of words before a date that starts a paragraph, as in `Berlin, 4 May 2031`.
const MAX_DATELINE_WORDS: usize = 3;

/// Returns the evidence for a date that has the text `before` and `after` it on its line, or `None` if the date is
/// part of a sentence.
pub(super) fn classify_date(before: &str, after: &str) -> Option<Evidence> {
    let word_count_before = before.split_whitespace().count();
    let starts_line = word_count_before <= MAX_DATELINE_WORDS;
    let is_sentence = after.ends_with(['.', '。'])
        && word_count_before + after.split_whitespace().count() > MAX_PHRASE_WORDS;
    let is_short = before.chars().count() + after.chars().count() <= MAX_SHORT_LINE_CHARS && !is_sentence;
    // In a dateline, punctuation separates the date from the first sentence.
    let is_dateline = starts_line && after.trim_start().starts_with(['-', '–', '—', '|', ':', '(', ')', '.']);
    match classify_label(before) {
        Some(evidence) if is_short || starts_line => Some(evidence),
        _ if is_short => Some(Evidence::ShortLine),
        _ => is_dateline.then_some(Evidence::ParagraphStart),
    }
}

/// Returns the evidence from the last label in the text `before` a date, or `None` if it has no label.
pub(super) fn classify_label(before: &str) -> Option<Evidence> {
    before.rsplit(|character: char| !character.is_alphabetic()).find_map(|word| match classify_word(word)? {
        LabelWord::Published => Some(Evidence::Label),
        LabelWord::Modified => Some(Evidence::Modification),
        LabelWord::OtherEvent => Some(Evidence::OtherEvent),
        _ => None,
    })
}

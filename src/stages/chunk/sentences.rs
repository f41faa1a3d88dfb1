//! Finds the sentence boundaries of Unicode's UAX #29, except those after an initial or an abbreviation.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
use unicode_segmentation::UnicodeSegmentation;

/// Substitutes for content that is not prose, such as code or an image. It is a letter without case, so it can
/// start a sentence and is never an initial.
pub(super) const PLACEHOLDER_LETTER: char = 'ア';

/// The maximum length of a run of spaces and punctuation. The segmenter's time is quadratic in that length.
const MAX_PUNCTUATION_RUN_CHARS: usize = 32;

/// Abbreviations that seldom end a sentence, without their final period. Each also matches if it is
/// capitalized.
const ABBREVIATIONS: &[&str] = &[
    "Adm", "Apr", "Aug", "Ave", "Blvd", "Bros", "Capt", "Co", "Col", "Corp", "Dec", "Dept", "Dr", "Dra",
    "Feb", "Fr", "Gen", "Gov", "Hon", "Hr", "Inc", "Jan", "Jr", "Lt", "Ltd", "Maj", "Messrs", "Mlle", "Mme",
    "Mr", "Mrs", "Ms", "Mt", "Nov", "Oct", "Pres", "Prof", "Rep", "Rev", "Sen", "Sep", "Sept", "Sgt", "Sr",
    "Sra", "St", "al", "approx", "bzw", "ca", "cf", "e.g", "eq", "fig", "figs", "i.e", "incl", "nr", "pp",
    "resp", "v", "vgl", "viz", "vol", "vs",
];

/// Abbreviations that are also words or units, and are therefore only recognized before a number.
const NUMBER_ABBREVIATIONS: &[&str] =
    &["Jul", "Jun", "Mar", "art", "c", "ch", "no", "nos", "p", "ref", "sec", "tab"];

/// The plain text in which sentences are searched.
#[derive(Default)]
pub(super) struct Prose {
    text: String,
    /// The number of trailing characters that are not alphanumeric.
    punctuation_run_chars: usize,
}

impl Prose {
    /// Returns the byte offset of the next character.
    pub(super) fn end_offset(&self) -> usize {
        self.text.len()
    }

    pub(super) fn push_char(&mut self, mut character: char) {
        if self.punctuation_run_chars == MAX_PUNCTUATION_RUN_CHARS {
            character = PLACEHOLDER_LETTER;
        }
        self.punctuation_run_chars =
            if character.is_alphanumeric() { 0 } else { self.punctuation_run_chars + 1 };
        self.text.push(character);
    }

    /// Returns the byte offset of each sentence that follows another sentence, in ascending order.
    pub(super) fn find_sentence_starts(&self) -> impl Iterator<Item = usize> {
        self.text.split_sentence_bound_indices().skip(1).map(|(offset, _)| offset).filter(|&offset| {
            let (before, after) = self.text.split_at(offset);
            // UAX #29 needs no space after `?` or `!`, which would split the query from a URL.
            !before.ends_with(['?', '!']) && !ends_with_abbreviation(before, after)
        })
    }
}

/// Returns whether `character` is a letter that UAX #29 does not attach to the previous character. Such a
/// letter decides whether a preceding terminator ends a sentence.
pub(super) fn is_base_letter(character: char) -> bool {
    use GeneralCategory::*;
    if character.is_ascii() {
        return character.is_ascii_alphabetic();
    }
    matches!(character.general_category(), UppercaseLetter | LowercaseLetter | OtherLetter)
}

/// Returns the length of a prefix of `text` in which no sentence starts, and that can be omitted from a
/// [`Prose`] without changing any other sentence start. Also returns the number of bytes that were scanned.
/// `text` must follow a character for which [`is_base_letter`] returns `true`.
///
/// The prefix ends with a letter before a space, so it excludes the word before the next possible terminator,
/// which may be an abbreviation.
pub(super) fn find_omissible_words(text: &str) -> (usize, usize) {
    let may_end_sentence = |character: char| match character {
        '.' | '!' | '?' | '\n' | '\r' => true,
        _ => !character.is_ascii() && !character.is_alphabetic(),
    };
    let words = &text[..text.find(may_end_sentence).unwrap_or(text.len())];
    let mut space_indices = words.rmatch_indices(' ').map(|(index, _)| index);
    (space_indices.find(|&index| words[..index].ends_with(char::is_alphabetic)).unwrap_or(0), words.len())
}

/// Returns whether the last word of `text` is an initial or an abbreviation, if `following_text` follows it.
fn ends_with_abbreviation(text: &str, following_text: &str) -> bool {
    let Some(text) = text.trim_end().strip_suffix('.') else { return false };
    let is_word_char = |character: char| character.is_alphanumeric() || "._'’".contains(character);
    // No abbreviation is longer, and the limit keeps the time linear.
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(16))..];
    let word = tail[tail.trim_end_matches(is_word_char).len()..].trim_start_matches('\'');
    let matches_word = |abbreviation: &&str| {
        word == *abbreviation
            || (word.eq_ignore_ascii_case(abbreviation) && word.starts_with(char::is_uppercase))
    };
    let mut last_part = word.rsplit('.').next().unwrap_or(word).chars();
    let is_initial = last_part.next().is_some_and(char::is_uppercase) && last_part.next().is_none();
    is_initial
        || ABBREVIATIONS.iter().any(matches_word)
        || (following_text.starts_with(char::is_numeric) && NUMBER_ABBREVIATIONS.iter().any(matches_word))
}

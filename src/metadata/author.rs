//! Extracts author names from bylines and declared values.

use super::date;
use super::labels::{LabelWord, split_label_word};
use super::language::Language;
use crate::text::collapse_whitespace;

/// Separates the names in a candidate that has several authors.
pub(super) const NAME_SEPARATOR: char = '\n';
/// The characters that separate the parts of a byline.
const SEGMENT_SEPARATORS: [char; 5] = ['|', '｜', '•', '·', '»'];
/// The strings that end the name in a byline, in addition to `SEGMENT_SEPARATORS`.
#[rustfmt::skip]
const NAME_TERMINATORS: &[&str] = &[
    " on ", " On ", " in ", " In ", " at ", " for ", " am ", " le ", " el ", " il ", " op ", " - ", " – ", " — ",
    "(", "（", " / ", " @",
];
/// The lowercase words that can occur in a list of names.
#[rustfmt::skip]
const NAME_PARTICLES: &[&str] = &[
    "and", "with", "und", "et", "y", "e", "en", "og", "och", "i", "и", "та",
    "van", "von", "v.", "der", "den", "de", "del", "della", "di", "da", "do", "dos", "du", "la", "al", "bin",
    "ter", "of", "the",
];
/// The lowercase account names and button labels that stand in for a name.
const PLACEHOLDER_NAMES: &[&str] = &[
    "admin",
    "administrator",
    "super user",
    "webmaster",
    "unknown",
    "null",
    "undefined",
    "follow",
    "profile",
];
const MAX_NAME_BYTES: usize = 160;
const MAX_NAME_WORDS: usize = 14;

/// Returns the name in a structured field, with collapsed whitespace and without an unambiguous label.
///
/// Returns `None` if `value` has no letters or is a URL. Facebook's convention is to declare the URL of a
/// profile in place of a name.
pub(super) fn normalize_name(value: &str) -> Option<String> {
    let value = collapse_whitespace(value);
    let name = strip_label(&value, |_, _| false).unwrap_or(&value).trim_matches([',', ' ']);
    let is_url = name.contains("://") || name.starts_with("www.");
    (!is_url && name.contains(char::is_alphabetic)).then(|| name.to_owned())
}

/// Appends `name` to the list `names`, unless the list has it already.
pub(super) fn append_name(names: &mut String, name: &str) {
    let lowercase_name = name.to_lowercase();
    let lowercase_names = names.to_lowercase();
    let is_duplicate = lowercase_names.match_indices(&lowercase_name).any(|(start, _)| {
        !lowercase_names[..start].ends_with(char::is_alphanumeric)
            && !lowercase_names[start + lowercase_name.len()..].starts_with(char::is_alphanumeric)
    });
    if !is_duplicate {
        names.push(NAME_SEPARATOR);
        names.push_str(name);
    }
}

pub(super) fn is_placeholder_name(name: &str) -> bool {
    PLACEHOLDER_NAMES.iter().any(|placeholder| placeholder.eq_ignore_ascii_case(name))
}

/// Returns the name in the text of an element that is marked as a byline, such as `By The News Desk | May 4`.
pub(super) fn parse_byline(byline: &str, language: Language) -> Option<String> {
    byline.lines().map(collapse_whitespace).find_map(|line| {
        let remainder = strip_byline_label(&line, language).unwrap_or(&line);
        (remainder.chars().count() > 1).then(|| parse_leading_name(remainder, language).map(str::to_owned))
    })?
}

/// Returns the text after a leading label such as `Written by`, or `None` if `text` has no label.
///
/// `Di Wang` has no label unless `language` is Italian.
fn strip_byline_label<'a>(text: &'a str, language: Language) -> Option<&'a str> {
    strip_label(text, |languages, remainder| {
        languages.contains(&language.primary_subtag())
            || text.starts_with(char::is_lowercase)
            || remainder.contains(' ')
    })
}

/// Returns the text after a leading label. `is_preposition` decides whether a first word that can also be part of a
/// name is a label, given the languages of that word and the text after it.
fn strip_label(text: &str, is_preposition: impl Fn(&[&str], &str) -> bool) -> Option<&str> {
    let mut remainder = text;
    loop {
        let is_first_word = remainder.len() == text.len();
        let (word, after_word) = split_label_word(remainder)?;
        let after_word = after_word.strip_prefix("(s)").unwrap_or(after_word);
        let has_colon = after_word.trim_start().starts_with([':', '：', '/']);
        remainder = after_word.trim_start_matches(|next: char| next.is_whitespace() || ":：/".contains(next));
        if !remainder.is_empty() && remainder.len() == after_word.len() {
            return None;
        }
        match word {
            LabelWord::Preposition(languages) => {
                let is_unambiguous = languages.is_empty() || has_colon || !is_first_word;
                return (is_unambiguous || is_preposition(languages, remainder)).then_some(remainder);
            }
            LabelWord::Author => return Some(remainder),
            LabelWord::Work if has_colon => return Some(remainder),
            LabelWord::Work | LabelWord::Published | LabelWord::Filler => {}
            LabelWord::Modified | LabelWord::OtherEvent => return None,
        }
    }
}

/// Returns the text after the first label in `line`. `date_end` is the end offset of the line's date.
///
/// A label must start a segment, follow the date, or be like `Author:`, which excludes `Photo by` and `Sort by:`.
pub(super) fn find_labelled_text<'a>(
    line: &'a str,
    date_end: Option<usize>,
    language: Language,
) -> Option<&'a str> {
    let find_in_segments = || {
        line.split(SEGMENT_SEPARATORS).map(str::trim).find_map(|segment| {
            // In Korean, the label follows the name.
            strip_byline_label(segment, language).or_else(|| segment.strip_suffix(" 기자"))
        })
    };
    if date_end.is_none() && !line.contains([':', '：']) {
        return find_in_segments();
    }
    find_in_segments().or_else(|| {
        iter_word_offsets(line).find_map(|offset| {
            let text = strip_byline_label(&line[offset..], language)?;
            let label = &line[offset..line.len() - text.len()];
            let is_field_name = label.contains([':', '：'])
                && matches!(split_label_word(label), Some((LabelWord::Author, _)));
            (date_end.is_some_and(|date_end| date_end <= offset) || is_field_name).then_some(text)
        })
    })
}

/// Returns the name at the start of `text`, which follows a label but has no markup.
///
/// Unless `accepts_single_word` is set, rejects a capitalized word, as in the menu item `By Brand`.
pub(super) fn parse_labelled_name(
    text: &str,
    accepts_single_word: bool,
    language: Language,
) -> Option<String> {
    let text = collapse_whitespace(text);
    let name = parse_leading_name(&text, language)?;
    let is_single_word = name.starts_with(char::is_uppercase) && !name.contains(' ');
    (!name.starts_with(char::is_lowercase) && (accepts_single_word || !is_single_word))
        .then(|| name.to_owned())
}

/// Returns `text` without surrounding punctuation if it has the form of a personal name, such as `Ann Lee`.
pub(super) fn parse_unlabelled_name(text: &str) -> Option<&str> {
    let name = text.trim_matches(|character: char| !character.is_alphanumeric());
    let is_capitalized = |word: &str| {
        word.starts_with(char::is_uppercase)
            && word.ends_with(char::is_lowercase)
            && word.chars().all(|character| character.is_alphabetic() || character == '-')
            && split_label_word(word).is_none()
    };
    let (given_name, family_name) = name.split_once(' ')?;
    (is_capitalized(given_name) && is_capitalized(family_name)).then_some(name)
}

/// Returns the part of `line` before the first terminator, date or label, if that part is a plausible name.
fn parse_leading_name<'a>(line: &'a str, language: Language) -> Option<&'a str> {
    let next_label_offset = iter_word_offsets(line).find(|&offset| {
        let word = line[offset..].split(char::is_whitespace).next().unwrap_or_default();
        word.trim_end_matches(':').contains([':', '：'])
            || word.starts_with(|first: char| first.is_ascii_digit())
            || matches!(split_label_word(word), Some((LabelWord::Published | LabelWord::Modified, _)))
            || (word.ends_with(':') && offset + word.len() < line.len())
    });
    let name_end = NAME_TERMINATORS
        .iter()
        .filter_map(|terminator| line.find(terminator))
        .chain(line.find(SEGMENT_SEPARATORS))
        .chain(next_label_offset)
        .chain(date::find_date(line, language).map(|(_, range)| range.start))
        .min()
        .unwrap_or(line.len());
    let is_separator = |character: char| character.is_whitespace() || ",;:-–—/&".contains(character);
    let name = line[..name_end].trim_matches(is_separator);
    // A comma can introduce a description, as in `Ann Lee, our correspondent`.
    let first_name = name.split(',').next().unwrap_or(name);
    [name, first_name].into_iter().find(|name| is_plausible_name(name))
}

/// Returns the byte offset of each word of `line` other than the first.
fn iter_word_offsets(line: &str) -> impl Iterator<Item = usize> {
    line.match_indices(char::is_whitespace).map(|(offset, space)| offset + space.len())
}

fn is_plausible_name(text: &str) -> bool {
    // Several words form a sentence, not a name, if any word other than a particle starts in lowercase.
    let is_lowercase_word =
        |word: &str| word.starts_with(char::is_lowercase) && !NAME_PARTICLES.contains(&word);
    let is_sentence = text.contains(' ') && text.split(' ').any(is_lowercase_word);
    !is_sentence
        && text.starts_with(|first: char| first.is_alphabetic() || first == '@')
        && !text.contains(['*', '?', '!', ':', '：', '。', '，', '{'])
        && !text.starts_with("www.")
        && text.len() <= MAX_NAME_BYTES
        && text.split(' ').count() <= MAX_NAME_WORDS
        && !matches!(split_label_word(text), Some((_, "")))
}

//! The tests that prove the text of a candidate redundant. Text that no test recognizes is kept.

use crate::event::Inline;
use crate::event::buffer::Entry;
use crate::event::unresolved::Event;
use crate::text::markers::{is_marker_for_label, is_permalink_symbol};
use crate::text::{is_blank, is_invisible, is_sentence_terminator};

/// Arrows, the traditional footnote symbols, the punctuation between backlinks, and the variation selectors.
const BACKLINK_SYMBOLS: &str = "^↑↩↵↲⏎⤴←⬆⇧▲*∗†‡§¶‖()[],.:\u{FE0E}\u{FE0F}";
/// The symbols with which MediaWiki starts the backlinks of a footnote.
const UP_ARROWS: [char; 2] = ['^', '↑'];
/// The phrases with which generators label a backlink, and LaTeXML's names for the kinds of footnote.
#[rustfmt::skip]
const BACKLINK_PHRASES: [&str; 11] = [
    "back", "back to text", "back to content", "return", "return to text", "jump up", "jump up to",
    "footnote", "footnotemark", "footnotetext", "thanks",
];
/// The labels of SyntaxHighlighter's toolbar and of Confluence's icons.
const CONTROL_LABELS: [&str; 7] =
    ["view source", "view plain", "expand source", "copy to clipboard", "print", "?", "icon"];

const BROWSER_KEYWORDS: [&str; 6] = ["browser", "navigat", "navega", "брауз", "ブラウザ", "浏览器"];
#[rustfmt::skip]
const INCAPABILITY_KEYWORDS: &[&str] = &[
    "support", " no ", "not ", "n't", "n’t", "unable", "upgrad", "too old", "unterstütz", "nicht", "kein", " pas ",
    "soport", "suport", "поддерж", "サポート", "対応", "支持",
];
/// A notice can continue with advice that contains one of these substrings.
const ADVICE_KEYWORDS: [&str; 5] = ["download", "link to", "upgrade", "update", "sorry"];

pub(super) fn is_permalink_icon(text: &str) -> bool {
    // Doxygen uses `◆`, LaTeXML uses `⬇`, and other themes use an icon font.
    is_permalink_symbol(text) || text.chars().all(|c| matches!(c, '◆' | '⬇') || is_icon_glyph(c))
}

/// Returns whether `character` is in the Private Use Area, where icon fonts have their glyphs.
fn is_icon_glyph(character: char) -> bool {
    matches!(character, '\u{E000}'..='\u{F8FF}')
}

/// Returns whether `text` is blank or consists of [`BACKLINK_SYMBOLS`].
pub(super) fn has_only_backlink_symbols(text: &str) -> bool {
    text.chars().all(|c| is_invisible(c) || is_icon_glyph(c) || BACKLINK_SYMBOLS.contains(c))
}

/// Returns whether `text` is a list of backlinks in the Docutils format, such as `(1, 2)`.
pub(super) fn is_backlink_list(text: &str) -> bool {
    text.starts_with('(') && text.ends_with(')') && text.contains(',')
}

/// Returns whether `entries` contain a link without a fragment, which cannot lead to a footnote reference.
pub(super) fn has_page_link<'a>(mut entries: impl Iterator<Item = Entry<&'a str>>) -> bool {
    entries.any(
        |entry| matches!(entry, Entry::Event(Event::Inline(Inline::LinkStart { url, .. })) if !url.contains('#')),
    )
}

/// Returns whether `entries` contain only the labels of backlinks, and the marker of the footnote `label`.
pub(super) fn has_only_backlinks<'a>(entries: impl Iterator<Item = Entry<&'a str>>, label: &str) -> bool {
    let mut unlinked_text = String::new();
    let mut link_texts = Vec::new();
    let mut is_in_link = false;
    for entry in entries {
        match entry {
            Entry::Event(Event::Inline(Inline::LinkStart { .. })) => {
                link_texts.push(String::new());
                is_in_link = true;
            }
            Entry::Event(Event::Inline(Inline::LinkEnd)) => is_in_link = false,
            Entry::Text(text) => {
                link_texts.last_mut().filter(|_| is_in_link).unwrap_or(&mut unlinked_text).push_str(text)
            }
            Entry::Event(_) => {}
        }
    }
    let has_arrow = unlinked_text.contains(UP_ARROWS);
    let is_redundant = |text: &str| has_only_backlink_symbols(text) || is_marker_for_label(text, label);
    (is_redundant(&unlinked_text) || (unlinked_text.contains(':') && is_backlink_phrase(&unlinked_text)))
        && link_texts.iter().all(|text| is_redundant(text) || is_backlink_label(text, has_arrow))
}

/// Returns `text` without the symbols at both ends.
fn trim_symbols(text: &str) -> &str {
    text.trim_matches(|c| is_invisible(c) || BACKLINK_SYMBOLS.contains(c))
}

fn is_backlink_phrase(text: &str) -> bool {
    BACKLINK_PHRASES.iter().any(|phrase| phrase.eq_ignore_ascii_case(trim_symbols(text)))
}

/// Returns whether the link text `text` is a known phrase, or an ordinal such as `2`, `1.0` or `ab`.
///
/// MediaWiki puts a translation of "Jump up" before a single arrow, and of "Jump up to:" before the first ordinal.
/// `has_arrow` is whether an arrow accompanies the link.
fn is_backlink_label(text: &str, has_arrow: bool) -> bool {
    let ordinal =
        trim_symbols(text.split_once([':', '：']).filter(|_| has_arrow).map_or(text, |(_, rest)| rest));
    let is_number = ordinal.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_letters = ordinal.chars().count() <= 2 && ordinal.chars().all(char::is_lowercase);
    is_number || is_letters || is_backlink_phrase(text) || text.trim_end().ends_with(UP_ARROWS)
}

/// Returns whether `text` is a sequence of [`CONTROL_LABELS`].
pub(super) fn has_only_control_labels(text: &str) -> bool {
    let lowercase_text = text.to_ascii_lowercase();
    let mut rest = lowercase_text.as_str();
    while let Some(after_label) =
        CONTROL_LABELS.iter().find_map(|label| rest.trim_start().strip_prefix(label))
    {
        rest = after_label;
    }
    is_blank(rest)
}

/// Returns whether `text`, the fallback content of a `video` or an `audio`, is only a URL, or a notice that the browser
/// cannot play the media. It is a description if any sentence is about something else.
pub(super) fn is_media_notice(text: &str) -> bool {
    let contains_any =
        |sentence: &str, keywords: &[&str]| keywords.iter().any(|keyword| sentence.contains(keyword));
    let is_notice = |sentence: &str| {
        (contains_any(sentence, &BROWSER_KEYWORDS) && contains_any(sentence, INCAPABILITY_KEYWORDS))
            || sentence.ends_with("not supported")
    };
    let lowercase_text = text.to_lowercase();
    let mut sentences = lowercase_text.split(is_sentence_terminator).filter(|sentence| !is_blank(sentence));
    is_blank(text)
        || (text.contains("://") && !text.contains(char::is_whitespace))
        || (sentences.clone().any(is_notice)
            && sentences.all(|sentence| is_notice(sentence) || contains_any(sentence, &ADVICE_KEYWORDS)))
}

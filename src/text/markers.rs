//! Recognizes short texts that are symbols rather than words: bullets, permalink icons and footnote markers.

use super::characters::is_invisible;

/// The maximum length of a footnote marker.
pub(crate) const MAX_MARKER_BYTES: usize = 48;

/// The maximum number of consecutive letters in a marker, as in `iii`. A longer run is a word.
const MAX_MARKER_LETTERS: usize = 3;

/// Returns whether the link text `text` is blank or a single permalink symbol, such as `¶`.
pub(crate) fn is_permalink_symbol(text: &str) -> bool {
    const EMOJI_VARIATION_SELECTOR: char = '\u{FE0F}';
    let mut symbols =
        text.chars().filter(|&character| !is_invisible(character) && character != EMOJI_VARIATION_SELECTOR);
    symbols.next().is_none_or(|symbol| "¶§#🔗".contains(symbol)) && symbols.next().is_none()
}

/// Returns whether `text` is a single bullet character.
pub(crate) fn is_bullet(text: &str) -> bool {
    let mut characters = text.chars();
    // Symbol fonts map their glyphs to U+F020..=U+F0FF in the private use area.
    let is_bullet_glyph = |character| {
        "•●○◦▪■□▫·∙‣⁃◆◇❖►▸➢➤".contains(character) || ('\u{F020}'..='\u{F0FF}').contains(&character)
    };
    characters.next().is_some_and(is_bullet_glyph) && characters.next().is_none()
}

/// Returns whether `text` has more than [`MAX_MARKER_LETTERS`] consecutive letters.
fn contains_word(text: &str) -> bool {
    text.split(|character: char| !character.is_alphabetic())
        .any(|letters| letters.chars().count() > MAX_MARKER_LETTERS)
}

/// Returns whether `text`, the text of a footnote reference, is only a marker such as `1`, `†` or `[note 2]`.
pub(crate) fn is_footnote_marker(text: &str) -> bool {
    let text = text.trim_matches(is_invisible);
    !contains_word(text) || (text.starts_with('[') && text.ends_with(']'))
}

/// Returns whether `marker` produces the footnote `label`, ignoring a uniqueness suffix as in `1-2`.
pub(crate) fn is_marker_for_label(marker: &str, label: &str) -> bool {
    let base_label = label_from_marker(marker);
    label == base_label || label.rsplit_once('-').is_some_and(|(stem, _)| stem == base_label)
}

/// Converts a footnote `marker` to a Markdown footnote label: `[note 2]` becomes `note-2`.
pub(crate) fn label_from_marker(marker: &str) -> String {
    let parts = marker.split(|character: char| !character.is_alphanumeric() && !"†‡§¶".contains(character));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

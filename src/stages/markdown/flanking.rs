//! Classifies characters for CommonMark's [flanking rules], which determine where a delimiter run such as
//! `**` can open or close emphasis.
//!
//! [flanking rules]: https://spec.commonmark.org/0.31.2/#left-flanking-delimiter-run

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// The class of a character that is adjacent to a delimiter run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CharClass {
    /// Unicode whitespace, or the start or end of a line.
    Whitespace,
    Punctuation,
    /// A character that parsers classify differently, so the output must be valid for either class. For
    /// example, a Unicode symbol is punctuation since CommonMark 0.31, but is part of a word in GFM.
    Ambiguous,
    /// Any other character.
    Word,
}

impl CharClass {
    pub(super) fn from_char(character: char) -> Self {
        match character {
            ' ' => Self::Whitespace,
            _ if character.is_ascii_punctuation() => Self::Punctuation,
            _ if character.is_ascii() => Self::Word,
            _ => Self::from_non_ascii(character),
        }
    }

    fn from_non_ascii(character: char) -> Self {
        match character {
            '\u{85}' | '\u{2028}' | '\u{2029}' => Self::Ambiguous,
            _ if character.is_whitespace() => Self::Whitespace,
            _ => match character.general_category_group() {
                GeneralCategoryGroup::Punctuation => Self::Punctuation,
                GeneralCategoryGroup::Symbol => Self::Ambiguous,
                _ => Self::Word,
            },
        }
    }

    /// Returns whether this class is whitespace or punctuation. Every delimiter accepts such a character on
    /// its outer side.
    pub(super) fn is_word_boundary(self) -> bool {
        matches!(self, Self::Whitespace | Self::Punctuation)
    }
}

/// Returns whether a run of `*` or `~~` is left-flanking as an opener, or right-flanking as a closer.
///
/// `inner_class` is the class of the adjacent character inside the emphasis. `get_outer_class` returns the
/// class of the adjacent character outside it, and is called only if the result depends on that class.
pub(super) fn is_flanking(inner_class: CharClass, get_outer_class: impl FnOnce() -> CharClass) -> bool {
    inner_class == CharClass::Word
        || (inner_class != CharClass::Whitespace && get_outer_class().is_word_boundary())
}

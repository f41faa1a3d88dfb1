//! The visible text of a document with the style of each character, in which HTML and Markdown are compared.

/// The character that represents an image in [`VisibleText`].
pub(super) const IMAGE_PLACEHOLDER: &str = "\u{FFFC}";

/// The formatting that applies to a character.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Style {
    pub(super) bold: bool,
    pub(super) italic: bool,
    pub(super) strikethrough: bool,
    pub(super) code: bool,
    /// The destination of the enclosing link. Empty outside links.
    pub(super) link_url: String,
    /// The enclosing blocks, outermost first: `>` for a block quote, `-` or `1` for a list item, `` ` `` for a
    /// code block, one `#` per heading level, and one `|` per table column up to and including the cell's.
    pub(super) block_path: String,
}

#[derive(Debug)]
pub(super) struct StyledChar {
    pub(super) value: char,
    pub(super) starts_word: bool,
    pub(super) style: Style,
}

/// The characters of a document, excluding whitespace and zero-width characters.
#[derive(Default)]
pub(super) struct VisibleText {
    pub(super) characters: Vec<StyledChar>,
    is_in_word: bool,
}

impl VisibleText {
    /// Marks a word boundary, so that the next character starts a word.
    pub(super) fn end_word(&mut self) {
        self.is_in_word = false;
    }

    pub(super) fn push_text(&mut self, text: &str, style: &Style) {
        for value in text.chars().filter(|&value| !is_zero_width(value)) {
            if !value.is_whitespace() {
                self.characters.push(StyledChar {
                    value,
                    starts_word: !self.is_in_word,
                    style: style.clone(),
                });
            }
            self.is_in_word = !value.is_whitespace();
        }
    }

    /// Returns the characters without styles or word boundaries.
    pub(super) fn to_plain_text(&self) -> String {
        self.characters.iter().map(|character| character.value).collect()
    }
}

fn is_zero_width(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{34F}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
}

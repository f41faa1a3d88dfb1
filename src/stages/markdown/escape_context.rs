//! The input to an escape rule: a character, the text around it, and the kind of line that contains it.

use super::flanking::CharClass;

/// The maximum distance that an escape rule scans ahead. A character whose rule is still undecided at
/// this distance is escaped.
const MAX_PEEK_BYTES: usize = 64;

/// The position of a line within its block, which determines the block syntax that its text could form.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineKind {
    /// The first line of a paragraph.
    ParagraphStart,
    /// The first line of a paragraph, after a bullet list marker such as `- `.
    AfterBulletMarker,
    /// The first line of a paragraph, after the task list item marker `[ ] `.
    AfterUncheckedTaskMarker,
    /// The first line of a paragraph, after the `[^label]: ` of a footnote definition.
    AfterFootnoteLabel,
    /// A line that continues a paragraph, after a line break or after the `[!NOTE]` line of an alert.
    ParagraphContinuation,
    Heading,
    /// The first line of a table cell.
    CellStart,
    /// A line of a table cell after `<br>`.
    CellContinuation,
}

impl LineKind {
    /// Returns the character that precedes the text of the line. The start of a line counts as a space.
    pub(super) fn preceding_char(self) -> char {
        if self == Self::CellContinuation { '>' } else { ' ' }
    }

    pub(super) fn is_in_cell(self) -> bool {
        matches!(self, Self::CellStart | Self::CellContinuation)
    }

    /// Returns whether a parser could read the first character of the line as the start of another block.
    pub(super) fn can_start_block(self) -> bool {
        matches!(
            self,
            Self::ParagraphStart
                | Self::AfterBulletMarker
                | Self::AfterUncheckedTaskMarker
                | Self::AfterFootnoteLabel
                | Self::ParagraphContinuation
        )
    }
}

/// The output that follows the text being escaped.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FollowedBy {
    /// Input that has not arrived yet.
    Unknown,
    /// Markup that starts with this byte.
    Markup(u8),
    /// Closing emphasis delimiters that start with this byte, and then whitespace.
    ClosersAndWhitespace(u8),
    LineEnding,
}

/// A character that may need a backslash escape, with the adjacent text.
#[derive(Clone, Copy)]
pub(super) struct EscapeContext<'a> {
    pub(super) preceding_char: char,
    /// The available text, starting with the character to check.
    pub(super) text: &'a str,
    pub(super) followed_by: FollowedBy,
    pub(super) line_kind: LineKind,
    pub(super) is_in_link: bool,
    /// Whether the character is in a link that starts its line.
    pub(super) is_in_leading_link: bool,
    /// Whether a `[` from a link or from raw Markdown is unclosed.
    pub(super) is_in_brackets: bool,
}

/// The output at some offset after the character being checked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Peeked {
    Char(char),
    /// Markup that starts with this byte.
    Markup(u8),
    LineEnding,
    /// The offset is `MAX_PEEK_BYTES` or more.
    BeyondLimit,
}

impl EscapeContext<'_> {
    pub(super) fn first_byte(self) -> u8 {
        self.text.as_bytes()[0]
    }

    /// Returns the output at byte `offset` of `text`, or `None` if that input has not arrived.
    pub(super) fn peek_at(self, offset: usize) -> Option<Peeked> {
        match (self.text[offset..].chars().next(), self.followed_by) {
            _ if offset >= MAX_PEEK_BYTES => Some(Peeked::BeyondLimit),
            (Some(character), _) => Some(Peeked::Char(character)),
            (None, FollowedBy::Markup(byte) | FollowedBy::ClosersAndWhitespace(byte)) => {
                Some(Peeked::Markup(byte))
            }
            (None, FollowedBy::LineEnding) => Some(Peeked::LineEnding),
            (None, FollowedBy::Unknown) => None,
        }
    }

    /// Skips the ASCII bytes from offset `start` that satisfy `predicate`. Returns the offset after them
    /// and the output at that offset, or `None` if that input has not arrived.
    pub(super) fn scan_while(self, start: usize, predicate: impl Fn(u8) -> bool) -> Option<(usize, Peeked)> {
        let bytes = self.text.bytes().take(MAX_PEEK_BYTES).skip(start);
        let end = start + bytes.take_while(|&byte| predicate(byte)).count();
        Some((end, self.peek_at(end)?))
    }

    /// Skips the repetitions of the first byte. Returns the length of the run and the output after it, or
    /// `None` if that input has not arrived.
    pub(super) fn scan_run(self) -> Option<(usize, Peeked)> {
        self.scan_while(0, |byte| byte == self.first_byte())
    }
}

impl Peeked {
    pub(super) fn to_char_class(self) -> CharClass {
        match self {
            Self::Char(character) => CharClass::from_char(character),
            Self::LineEnding => CharClass::Whitespace,
            Self::Markup(_) | Self::BeyondLimit => CharClass::Punctuation,
        }
    }

    /// Returns whether this is a space or a line ending, one of which must follow a list marker or the
    /// opening sequence of an ATX heading.
    pub(super) fn is_marker_terminator(self) -> bool {
        matches!(self, Self::Char(' ') | Self::LineEnding)
    }

    pub(super) fn may_be_line_ending(self) -> bool {
        matches!(self, Self::LineEnding | Self::BeyondLimit)
    }
}

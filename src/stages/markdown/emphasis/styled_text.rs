//! Text that stores a fragment kind and a set of styles for each byte. With this representation, moving
//! punctuation out of emphasis only requires clearing a bit.

use std::ops::Range;

use crate::event::Emphasis;
use crate::stages::markdown::flanking::{CharClass, is_flanking};
use crate::stages::markdown::line::FragmentKind;

bitflags::bitflags! {
    /// A set of emphasis styles.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct Styles: u8 {
        const BOLD = 1;
        const ITALIC = 2;
        const STRIKETHROUGH = 4;
    }
}

impl From<Emphasis> for Styles {
    fn from(emphasis: Emphasis) -> Self {
        match emphasis {
            Emphasis::Bold => Self::BOLD,
            Emphasis::Italic => Self::ITALIC,
            Emphasis::Strikethrough => Self::STRIKETHROUGH,
        }
    }
}

// Each byte of text has one byte of flags:
//
// bits 0-2  the styles whose delimiters are not written yet
// bits 3-4  the styles whose element starts at this byte
// bits 5-7  the `FragmentKind`
const STYLE_MASK: u8 = Styles::all().bits();
const ELEMENT_START_SHIFT: u32 = 3;
const ELEMENT_START_MASK: u8 = 0b11 << ELEMENT_START_SHIFT;
const KIND_SHIFT: u32 = 5;
const KIND_MASK: u8 = 0b111 << KIND_SHIFT;

/// Returns the flags that mark the start of an element for each of `styles`. Strikethrough has no such flag,
/// because adjacent strikethroughs are always merged.
fn encode_element_start(styles: Styles) -> u8 {
    (styles - Styles::STRIKETHROUGH).bits() << ELEMENT_START_SHIFT
}

fn encode_kind(kind: FragmentKind) -> u8 {
    (kind as u8) << KIND_SHIFT
}

/// A sequence of styled fragments. All indices and ranges are byte offsets.
pub(super) struct StyledText {
    text: String,
    /// The flags of each byte of `text`.
    flags: Vec<u8>,
    /// Whether all bytes were appended with the same kind and styles, and no element starts after the first
    /// byte.
    is_single_run: bool,
    /// The character of output before `text`.
    pub(super) preceding_char: char,
    /// The character of output after `text`.
    pub(super) following_char: char,
}

impl StyledText {
    pub(super) fn new() -> Self {
        Self {
            text: String::new(),
            flags: Vec::new(),
            is_single_run: false,
            preceding_char: ' ',
            following_char: ' ',
        }
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    /// Appends the non-empty `fragment` with `styles`. `starting_styles` is the subset of `styles` whose
    /// element starts with this fragment.
    pub(super) fn push_fragment(
        &mut self,
        kind: FragmentKind,
        fragment: &str,
        styles: Styles,
        starting_styles: Styles,
    ) {
        let start = self.len();
        self.text.push_str(fragment);
        self.flags.resize(self.text.len(), encode_kind(kind) | styles.bits());
        self.flags[start] |= encode_element_start(starting_styles);
        self.is_single_run =
            start == 0 || (self.is_single_run && self.flags[start] == self.flags[0] & !ELEMENT_START_MASK);
    }

    /// Returns whether the text is known to be one fragment within the same elements. It is then not empty.
    pub(super) fn is_single_run(&self) -> bool {
        self.is_single_run
    }

    /// Removes the first `length` bytes and updates `preceding_char`.
    pub(super) fn remove_prefix(&mut self, length: usize) {
        self.preceding_char = self.char_before(length);
        self.text.drain(..length);
        self.flags.drain(..length);
        self.is_single_run = false;
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.flags.clear();
        self.is_single_run = false;
    }

    pub(super) fn kind_at(&self, index: usize) -> FragmentKind {
        FragmentKind::ALL[usize::from(self.flags[index] >> KIND_SHIFT) % FragmentKind::ALL.len()]
    }

    pub(super) fn styles_at(&self, index: usize) -> Styles {
        Styles::from_bits_truncate(self.flags[index])
    }

    /// Returns the index of the first byte in `range` that has a style.
    pub(super) fn find_first_styled(&self, range: Range<usize>) -> Option<usize> {
        let index = self.skip_matching_flags(range.clone(), STYLE_MASK, 0);
        (index < range.end).then_some(index)
    }

    /// Returns the end of the prefix of `range` whose bytes all have the same `FragmentKind`.
    pub(super) fn find_fragment_end(&self, range: Range<usize>) -> usize {
        self.skip_matching_flags(range.clone(), KIND_MASK, self.flags[range.start] & KIND_MASK)
    }

    /// Returns the first index in `range` where `flags & mask != expected`, or `range.end` if there is none.
    fn skip_matching_flags(&self, range: Range<usize>, mask: u8, expected: u8) -> usize {
        let (words, _) = self.flags[range.clone()].as_chunks();
        let [word_mask, expected_word] = [mask, expected].map(|byte| u64::from_ne_bytes([byte; _]));
        let word_count =
            words.iter().take_while(|&&word| u64::from_ne_bytes(word) & word_mask == expected_word).count();
        let start = range.start + word_count * size_of::<u64>();
        start + self.flags[start..range.end].iter().take_while(|&flags| flags & mask == expected).count()
    }

    /// Returns the end of the element of `style` at the start of `range`.
    ///
    /// Emphasis cannot cross the brackets of a link. If the element covers only one bracket of a link, the
    /// result is the index of that bracket.
    pub(super) fn find_element_end(&self, range: Range<usize>, style: Styles) -> usize {
        let is_element_end = |index: usize| {
            self.flags[index] & style.bits() == 0
                || (index > range.start && self.flags[index] & encode_element_start(style) != 0)
        };
        let mut index = range.start;
        let mut unclosed_link_start = None;
        while index < range.end && !is_element_end(index) {
            match self.kind_at(index) {
                FragmentKind::LinkOpen => unclosed_link_start = Some(index),
                FragmentKind::LinkClose if unclosed_link_start.is_none() => break,
                FragmentKind::LinkClose => unclosed_link_start = None,
                _ => {}
            }
            // Skip to the next byte that changes the fragment kind, lacks `style`, or starts an element.
            let mask = KIND_MASK | style.bits() | encode_element_start(style);
            let expected = self.flags[index] & (KIND_MASK | style.bits());
            index = self.skip_matching_flags(index + 1..range.end, mask, expected);
        }
        unclosed_link_start.unwrap_or(index)
    }

    /// Returns whether the first byte of `range` starts an element of `style` and is not whitespace.
    pub(super) fn starts_with_element(&self, range: Range<usize>, style: Styles) -> bool {
        let mask = style.bits() | encode_element_start(style);
        self.flags[range.clone()].first().is_some_and(|flags| flags & mask == mask)
            && !self.is_whitespace_at(range.start)
    }

    /// Merges each element of `style` that starts in `range` into the preceding element.
    pub(super) fn merge_elements(&mut self, range: Range<usize>, style: Styles) {
        for flags in &mut self.flags[range] {
            *flags &= !encode_element_start(style);
        }
    }

    /// Returns the length of the prefix that has `style`, ignoring the boundaries between elements.
    pub(super) fn count_leading_styled_bytes(&self, style: Styles) -> usize {
        self.skip_matching_flags(0..self.len(), style.bits(), style.bits())
    }

    /// Returns whether any byte in `range` has a style other than `style`.
    pub(super) fn has_other_styles(&self, range: Range<usize>, style: Styles) -> bool {
        self.skip_matching_flags(range.clone(), STYLE_MASK & !style.bits(), 0) < range.end
    }

    pub(super) fn remove_style(&mut self, range: Range<usize>, style: Styles) {
        for flags in &mut self.flags[range] {
            *flags &= !style.bits();
        }
    }

    /// Removes `style` from the leading characters of `span` that prevent its opening delimiter from being
    /// left-flanking. Returns `false` if the delimiter is already valid.
    ///
    /// For example, `a<b>"b"</b>` becomes `a"**b"**`, because the first `**` of `a**"b"**` would be literal
    /// text.
    pub(super) fn trim_span_start(&mut self, span: Range<usize>, style: Styles) -> bool {
        let start = span.start;
        if !span.is_empty() && self.can_open_at(start) {
            return false;
        }
        let limit = if span.is_empty() { self.len() } else { span.end };
        let length = (start..limit).take_while(|&index| self.is_trimmed_together(start, index)).count();
        self.remove_style(start..start + length, style);
        true
    }

    /// Removes `style` from the trailing characters of `span` that prevent its closing delimiter from being
    /// right-flanking. Returns `false` if the delimiter is already valid.
    pub(super) fn trim_span_end(&mut self, span: Range<usize>, style: Styles) -> bool {
        let last_index = span.end - 1;
        if self.can_close_at(span.end) {
            return false;
        }
        let length =
            span.clone().rev().take_while(|&index| self.is_trimmed_together(last_index, index)).count();
        self.remove_style(span.end - length..span.end, style);
        true
    }

    /// Returns whether a delimiter inserted at `index` would be left-flanking.
    pub(super) fn can_open_at(&self, index: usize) -> bool {
        !self.is_whitespace_at(index) && is_flanking(self.class_at(index), || self.class_before(index))
    }

    /// Returns whether a delimiter inserted at `index` would be right-flanking.
    pub(super) fn can_close_at(&self, index: usize) -> bool {
        !self.is_whitespace_at(index - 1) && is_flanking(self.class_at(index - 1), || self.class_at(index))
    }

    /// Returns whether the byte at `index` is trimmed from a span together with the span's first or last
    /// byte, at `boundary_index`. A run of whitespace, of punctuation, of code or of one kind of markup is
    /// trimmed as a unit.
    fn is_trimmed_together(&self, boundary_index: usize, index: usize) -> bool {
        match self.kind_at(boundary_index) {
            _ if self.is_whitespace_at(boundary_index) => self.is_whitespace_at(index),
            kind if kind != self.kind_at(index) => false,
            FragmentKind::Text => {
                matches!(self.class_at(index), CharClass::Punctuation | CharClass::Ambiguous)
            }
            _ => true,
        }
    }

    /// Returns whether the byte at `index` is part of whitespace or of a line break.
    fn is_whitespace_at(&self, index: usize) -> bool {
        self.kind_at(index) == FragmentKind::LineBreak || self.char_at(index).is_whitespace()
    }

    /// Returns the character that represents the byte at `index` in the flanking rules. Code and markup are
    /// represented by punctuation, and the end of the text by `following_char`.
    pub(super) fn char_at(&self, index: usize) -> char {
        let Some(&byte) = self.text.as_bytes().get(index) else { return self.following_char };
        match self.kind_at(index) {
            FragmentKind::Text if byte.is_ascii() => byte.into(),
            FragmentKind::Text => {
                self.text[self.text.floor_char_boundary(index)..].chars().next().unwrap_or(' ')
            }
            FragmentKind::Code => '`',
            // A line break is `<br>` in a table cell and whitespace elsewhere. Treating it as punctuation is
            // safe in both cases.
            _ => '<',
        }
    }

    fn char_before(&self, index: usize) -> char {
        index.checked_sub(1).map_or(self.preceding_char, |previous_index| self.char_at(previous_index))
    }

    pub(super) fn class_at(&self, index: usize) -> CharClass {
        CharClass::from_char(self.char_at(index))
    }

    pub(super) fn class_before(&self, index: usize) -> CharClass {
        CharClass::from_char(self.char_before(index))
    }
}

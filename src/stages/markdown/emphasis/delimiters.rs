//! Selects delimiters that a parser reads back as the intended styles. If no delimiter is safe, the style is
//! removed and the text is kept.

use std::ops::Range;

use super::styled_text::{StyledText, Styles};
use crate::stages::markdown::flanking::CharClass;
use crate::stages::markdown::line::FragmentKind;

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(super) enum DelimiterChar {
    Asterisk = b'*',
    Underscore = b'_',
    Tilde = b'~',
}

/// A byte range of a [`StyledText`] that has one style and a selected delimiter.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) style: Styles,
    pub(super) delimiter: DelimiterChar,
    pub(super) start: usize,
    pub(super) end: usize,
}

impl Span {
    pub(super) fn delimiter_length(self) -> usize {
        if self.style == Styles::ITALIC { 1 } else { 2 }
    }
}

/// A [delimiter run](https://spec.commonmark.org/0.31.2/#delimiter-run): adjacent delimiters that use the
/// same character.
#[derive(Clone, Copy)]
pub(super) struct DelimiterRun {
    /// The character of the run, or `None` if the run is empty.
    pub(super) delimiter: Option<DelimiterChar>,
    pub(super) length: usize,
    /// The styles that the run closes.
    pub(super) closed_styles: Styles,
}

impl DelimiterRun {
    pub(super) const EMPTY: Self = Self { delimiter: None, length: 0, closed_styles: Styles::empty() };
}

/// A summary of the spans that enclose a position.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    /// The innermost enclosing span.
    pub(super) parent: Option<Span>,
    /// Whether an enclosing span is delimited by `_`.
    pub(super) is_in_underscore: bool,
    /// Whether an enclosing span was opened by a run of three `*`. [Rules 9 and 10] prevent a `*` that can
    /// both open and close emphasis from matching `**`, but not from matching `***`.
    ///
    /// [Rules 9 and 10]: https://spec.commonmark.org/0.31.2/#emphasis-and-strong-emphasis
    pub(super) is_in_triple_asterisk: bool,
}

/// Selects the style, the range and the delimiter of one span.
///
/// In its methods, `limit` is the end of the enclosing span, or of the text being written.
pub(super) struct SpanSelector<'a> {
    pub(super) text: &'a mut StyledText,
    /// The delimiter run directly before the span.
    pub(super) preceding_run: DelimiterRun,
    pub(super) is_strikethrough_outermost: bool,
}

impl SpanSelector<'_> {
    /// Returns the longest span at the start of `range`.
    ///
    /// If that span cannot be delimited, merges elements or removes styles in `text` and returns `None`. The
    /// caller must then retry.
    pub(super) fn select_span(&mut self, range: Range<usize>, nesting: Nesting) -> Option<Span> {
        let Range { start, end: limit } = range;
        let styles = self.text.styles_at(start);
        // If two styles end at the same position, a style that continues in an adjacent element is nested
        // inside. Otherwise a strikethrough keeps the nesting order that it has in the input.
        let compute_tie_breaker = |end, style| {
            (
                !self.text.starts_with_element(end..limit, style),
                (style == Styles::STRIKETHROUGH) == self.is_strikethrough_outermost,
            )
        };
        let (end, style) = [Styles::BOLD, Styles::ITALIC, Styles::STRIKETHROUGH]
            .into_iter()
            .filter(|&style| styles.contains(style))
            .map(|style| (self.text.find_element_end(start..limit, style), style))
            .max_by_key(|&(end, style)| (end, compute_tie_breaker(end, style)))?;
        // An inner style that also ends at `end` may have to merge with the following elements. It is then
        // the longest style, so the selection must restart.
        for inner_style in (styles - style).iter() {
            if inner_style != Styles::STRIKETHROUGH
                && self.text.find_element_end(start..limit, inner_style) == end
                && self.merge_following_elements(end..limit, inner_style, nesting)
            {
                return None;
            }
        }
        if style != Styles::STRIKETHROUGH && self.merge_across_punctuation(start..end, limit, style) {
            return None;
        }
        if self.text.trim_span_start(start..end, style) || self.text.trim_span_end(start..end, style) {
            return None;
        }
        let build_span = |delimiter| Span { style, delimiter, start, end };
        let delimiters: &[DelimiterChar] = if style == Styles::STRIKETHROUGH {
            &[DelimiterChar::Tilde]
        } else if !self.text.starts_with_element(end..limit, style) {
            &[DelimiterChar::Asterisk, DelimiterChar::Underscore]
        } else if !nesting.is_in_triple_asterisk
            && self.is_valid_span(build_span(DelimiterChar::Underscore), limit, nesting)
        {
            // An element of the same style follows directly, and can then use `*`.
            &[DelimiterChar::Underscore]
        } else if self.merge_following_elements(end..limit, style, nesting) {
            return None;
        } else {
            &[DelimiterChar::Asterisk]
        };
        let selected_span = delimiters
            .iter()
            .map(|&delimiter| build_span(delimiter))
            .find(|&span| self.is_valid_span(span, limit, nesting));
        if selected_span.is_none() {
            self.text.remove_style(start..end, style);
        }
        selected_span
    }

    /// Merges the consecutive elements of `style` at the start of `range` into the preceding element. Stops
    /// at the first element that can be delimited by `_`. Returns whether any element was merged.
    ///
    /// For example, `x<i>a</i><i>b</i>y` becomes `x*ab*y`. In `x*a**b*y` the inner asterisks would be literal
    /// text, and `_` cannot delimit emphasis within a word.
    fn merge_following_elements(&mut self, range: Range<usize>, style: Styles, nesting: Nesting) -> bool {
        let mut end = range.start;
        while self.text.starts_with_element(end..range.end, style) {
            let element = end..self.text.find_element_end(end..range.end, style);
            if element.is_empty()
                || self.can_close_with_underscore(element.clone(), style, range.end, nesting)
            {
                break;
            }
            end = element.end;
        }
        self.text.merge_elements(range.start..end, style);
        end > range.start
    }

    /// Merges `element` with the following element of `style`, if its trailing punctuation would otherwise
    /// lose the style. Returns whether the elements were merged.
    ///
    /// For example, `<i>(a)</i><i>b</i>` becomes `*(a)b*`.
    fn merge_across_punctuation(&mut self, element: Range<usize>, limit: usize, style: Styles) -> bool {
        let should_merge = !element.is_empty()
            && self.text.starts_with_element(element.end..limit, style)
            && self.text.class_at(element.end - 1) != CharClass::Whitespace
            && !self.text.can_close_at(element.end);
        if should_merge {
            self.text.merge_elements(element.end..element.end + 1, style);
        }
        should_merge
    }

    /// Returns whether a parser would match the delimiters of `span`, and still match the enclosing
    /// delimiters.
    fn is_valid_span(&self, span: Span, limit: usize, nesting: Nesting) -> bool {
        let is_after_word_boundary = || self.text.class_before(span.start).is_word_boundary();
        // A different delimiter character directly inside the parent's delimiter counts as punctuation. The
        // parent's delimiter is then flanking only with whitespace or punctuation on its outer side. For
        // example, the tildes of `a~~*b*~~` would be literal text.
        let invalidates_parent = |parent: Span| {
            parent.delimiter != span.delimiter
                && ((parent.start == span.start && !is_after_word_boundary())
                    || (parent.end == span.end && !self.text.class_at(span.end).is_word_boundary()))
        };
        let run = self.preceding_run;
        match span.delimiter {
            _ if nesting.parent.is_some_and(invalidates_parent) => false,
            DelimiterChar::Asterisk if run.delimiter == Some(DelimiterChar::Asterisk) => {
                let can_extend_run =
                    !run.closed_styles.contains(span.style) && run.length + span.delimiter_length() <= 3;
                can_extend_run && (!nesting.is_in_triple_asterisk || run.closed_styles.is_empty())
            }
            DelimiterChar::Asterisk => {
                !nesting.is_in_triple_asterisk || (run.length == 0 && self.can_only_open(span))
            }
            DelimiterChar::Underscore => {
                let can_open = is_after_word_boundary()
                    || (run.delimiter == Some(DelimiterChar::Asterisk) && !run.closed_styles.is_empty());
                can_open
                    && run.delimiter != Some(DelimiterChar::Underscore)
                    && self.can_close_with_underscore(span.start..span.end, span.style, limit, nesting)
            }
            DelimiterChar::Tilde => run.delimiter != Some(DelimiterChar::Tilde),
        }
    }

    /// Returns whether the opening delimiter of `span` is not right-flanking, and so cannot be parsed as a
    /// closer.
    fn can_only_open(&self, span: Span) -> bool {
        let is_before_word = self.text.class_at(span.start) == CharClass::Word
            && self.text.styles_at(span.start) == span.style;
        match self.text.class_before(span.start) {
            CharClass::Whitespace => true,
            CharClass::Punctuation => is_before_word,
            CharClass::Ambiguous | CharClass::Word => false,
        }
    }

    /// Returns whether a span opened by `_` at the start of `range` would be closed at the end of `range`,
    /// and at no other position.
    fn can_close_with_underscore(
        &self,
        range: Range<usize>,
        style: Styles,
        limit: usize,
        nesting: Nesting,
    ) -> bool {
        let is_before_asterisk = self.text.starts_with_element(range.end..limit, style)
            && self.text.class_at(range.end) == CharClass::Word
            && !self.text.styles_at(range.end).contains(Styles::STRIKETHROUGH)
            && !nesting.is_in_triple_asterisk
            && nesting.parent.is_none_or(|parent| parent.delimiter == DelimiterChar::Asterisk);
        let is_unescaped_underscore = |index: usize| {
            self.text.as_str().as_bytes()[index] == b'_' && self.text.kind_at(index) == FragmentKind::Formula
        };
        (self.text.class_at(range.end).is_word_boundary() || is_before_asterisk)
            && !nesting.is_in_underscore
            && !range.into_iter().any(is_unescaped_underscore)
    }
}

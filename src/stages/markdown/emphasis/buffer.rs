//! Buffers styled text until its end is known, then writes its spans from the outermost to the innermost.

use std::ops::Range;

use super::delimiters::{DelimiterChar, DelimiterRun, Nesting, Span, SpanSelector};
use super::styled_text::{StyledText, Styles};
use crate::limits::Window;
use crate::stages::markdown::flanking::CharClass;
use crate::stages::markdown::line::{FragmentKind, LineWriter};
use crate::summary::Summary;

/// The action for a span that extends to the end of the range being written.
#[derive(Clone, Copy, PartialEq)]
enum EndAction {
    Close,
    /// Omit the closing delimiter, because the span may continue in later text.
    KeepOpen,
}

/// A buffer for text that is inside emphasis or a code span.
pub(crate) struct EmphasisBuffer {
    text: StyledText,
    /// The length of the prefix of `text` that has been passed to the `LineWriter`.
    written_bytes: usize,
    /// The delimiter run at the end of the output.
    trailing_run: DelimiterRun,
    /// A span that was left open when the window overflowed. Its opening delimiter is written, and its
    /// written text ends with a word character.
    open_span: Option<Span>,
    /// Whether buffering has started. An active buffer can be empty after a window overflow.
    is_active: bool,
    /// Whether an inline escape rule may apply to a `FragmentKind::Text` fragment in `text`.
    may_need_escape: bool,
    /// Whether a strikethrough encloses other emphasis that covers the same text.
    is_strikethrough_outermost: bool,
    window: Window,
}

impl EmphasisBuffer {
    pub(crate) fn new(window: Window) -> Self {
        Self {
            text: StyledText::new(),
            written_bytes: 0,
            trailing_run: DelimiterRun::EMPTY,
            open_span: None,
            is_active: false,
            may_need_escape: false,
            is_strikethrough_outermost: false,
            window,
        }
    }

    pub(crate) fn update_summary(&self, summary: &mut Summary) {
        self.window.update_summary(summary);
    }

    pub(crate) fn is_active(&self) -> bool {
        self.is_active
    }

    pub(crate) fn set_strikethrough_outermost(&mut self, is_outermost: bool) {
        self.is_strikethrough_outermost = is_outermost;
    }

    /// Applies the inline escape rules to text until the next [`Self::flush`]. This must be called before
    /// text that may match such a rule is appended.
    pub(crate) fn enable_escaping(&mut self) {
        self.may_need_escape = true;
    }

    /// Returns whether the buffer is active and its last fragment is code.
    pub(crate) fn ends_with_code(&self) -> bool {
        self.is_active
            && match self.text.len().checked_sub(1) {
                Some(last_index) => self.text.kind_at(last_index) == FragmentKind::Code,
                None => self.text.preceding_char == '`',
            }
    }

    /// Starts buffering text that follows `preceding_char`. Does nothing if the buffer is already active.
    pub(crate) fn activate(&mut self, preceding_char: char) {
        if !self.is_active {
            self.is_active = true;
            self.text.preceding_char = preceding_char;
            self.trailing_run = DelimiterRun::EMPTY;
        }
    }

    /// Appends `fragment` with `styles`, and writes buffered text to `line` if the window overflows.
    /// `starting_styles` is the subset of `styles` whose element starts with this fragment.
    pub(crate) fn push_fragment(
        &mut self,
        kind: FragmentKind,
        mut fragment: &str,
        styles: Styles,
        mut starting_styles: Styles,
        line: &mut LineWriter,
        output: &mut String,
    ) {
        let is_splittable = matches!(kind, FragmentKind::Text | FragmentKind::Code);
        while !fragment.is_empty() {
            let (head, tail) = if is_splittable {
                self.window.split_to_fit(self.text.len(), fragment)
            } else {
                (fragment, "")
            };
            self.text.push_fragment(kind, head, styles, starting_styles);
            starting_styles = Styles::empty();
            fragment = tail;
            if self.window.check_overflow(self.text.len()) {
                self.flush_on_overflow(line, output);
            }
        }
    }

    /// Writes all buffered text and deactivates the buffer. `following_text` is the next output.
    pub(crate) fn flush(&mut self, following_text: &str, line: &mut LineWriter, output: &mut String) {
        self.text.following_char = following_text.chars().next().unwrap_or(' ');
        if !self.try_write_single_run(line, output) {
            self.write_prefix(self.text.len(), EndAction::Close, line, output);
        }
        self.text.clear();
        self.is_active = false;
        self.may_need_escape = false;
    }

    /// Writes all buffered text if it is one code span, or one run of text with one style whose default
    /// delimiters are valid. Otherwise returns `false`. This is a fast path for [`Self::write_prefix`].
    fn try_write_single_run(&self, line: &mut LineWriter, output: &mut String) -> bool {
        if !self.text.is_single_run() || self.open_span.is_some() || self.trailing_run.delimiter.is_some() {
            return false;
        }
        let (style, end) = (self.text.styles_at(0), self.text.len());
        let delimiter = match (self.text.kind_at(0), style) {
            (FragmentKind::Code, _) if style.is_empty() => {
                self.write_fragment(0..end, line, output);
                return true;
            }
            (FragmentKind::Text, Styles::BOLD | Styles::ITALIC) => DelimiterChar::Asterisk,
            (FragmentKind::Text, Styles::STRIKETHROUGH) => DelimiterChar::Tilde,
            _ => return false,
        };
        let is_valid = self.text.can_open_at(0) && self.text.can_close_at(end);
        if is_valid {
            let length = Span { style, delimiter, start: 0, end }.delimiter_length();
            line.write_delimiter(delimiter as u8, length, false, output);
            self.write_fragment(0..end, line, output);
            line.write_delimiter(delimiter as u8, length, self.text.following_char == ' ', output);
        }
        is_valid
    }

    /// Frees capacity by writing more than half of the buffered text.
    ///
    /// Unfinished emphasis stays open if the text can be split after a word character, because a delimiter at
    /// such a position closes the emphasis whatever follows it. Otherwise the emphasis is closed at the
    /// split.
    fn flush_on_overflow(&mut self, line: &mut LineWriter, output: &mut String) {
        let has_emphasis =
            self.open_span.is_some() || self.text.find_first_styled(0..self.text.len()).is_some();
        let split_index = if has_emphasis { self.find_split_after_word() } else { None };
        let (end, end_action) = match split_index {
            Some(index) => (index, EndAction::KeepOpen),
            None => (self.text.len(), EndAction::Close),
        };
        // The next character is unknown. A letter is the worst case for a closing delimiter.
        self.text.following_char = 'a';
        self.write_prefix(end, end_action, line, output);
        self.text.remove_prefix(end);
    }

    /// Returns the last index in the second half of the buffer that follows a word character. Prefers an
    /// index that also precedes a space.
    fn find_split_after_word(&self) -> Option<usize> {
        let text = self.text.as_str();
        let iter_candidates = || (text.len() / 2 + 1..=text.len()).rev();
        let is_after_word =
            |&index: &usize| text.is_char_boundary(index) && self.text.class_before(index) == CharClass::Word;
        iter_candidates()
            .filter(|&index| text.as_bytes().get(index) == Some(&b' '))
            .find(is_after_word)
            .or_else(|| iter_candidates().find(is_after_word))
    }

    /// Writes the first `end` bytes of the buffered text, with their delimiters.
    fn write_prefix(
        &mut self,
        end: usize,
        end_action: EndAction,
        line: &mut LineWriter,
        output: &mut String,
    ) {
        let start = match self.open_span.take() {
            Some(span) => self.resume_span(span, end, end_action, line, output),
            None => 0,
        };
        self.write_spans(start..end, Nesting::default(), end_action, line, output);
        self.write_text_until(end, line, output);
        self.written_bytes = 0;
    }

    /// Continues a `span` that a window overflow left open, up to at most `limit`. Returns the end of the
    /// span.
    fn resume_span(
        &mut self,
        span: Span,
        limit: usize,
        end_action: EndAction,
        line: &mut LineWriter,
        output: &mut String,
    ) -> usize {
        self.text.merge_elements(0..self.text.count_leading_styled_bytes(span.style), span.style);
        let mut end = self.text.find_element_end(0..limit, span.style);
        while end > 0 && self.text.trim_span_end(0..end, span.style) {
            end = self.text.find_element_end(0..limit, span.style);
        }
        // The length of the opening delimiter run is not stored, so assume the most restrictive case.
        let nesting = Nesting { is_in_triple_asterisk: true, ..Nesting::default() };
        let end_action = if end == limit { end_action } else { EndAction::Close };
        self.finish_span(Span { start: 0, end, ..span }, nesting, end_action, line, output);
        end
    }

    /// Writes the outermost spans in `range`, including their nested spans.
    fn write_spans(
        &mut self,
        mut range: Range<usize>,
        nesting: Nesting,
        end_action: EndAction,
        line: &mut LineWriter,
        output: &mut String,
    ) {
        while let Some(start) = self.text.find_first_styled(range.clone()) {
            range.start = start;
            let preceding_run =
                if self.written_bytes == start { self.trailing_run } else { DelimiterRun::EMPTY };
            let mut selector = SpanSelector {
                text: &mut self.text,
                preceding_run,
                is_strikethrough_outermost: self.is_strikethrough_outermost,
            };
            let Some(span) = selector.select_span(range.clone(), nesting) else { continue };
            self.write_text_until(start, line, output);
            self.write_delimiter(span, Styles::empty(), line, output);
            let can_stay_open = span.end == range.end && span.delimiter != DelimiterChar::Underscore;
            self.finish_span(
                span,
                nesting,
                if can_stay_open { end_action } else { EndAction::Close },
                line,
                output,
            );
            range.start = span.end;
        }
    }

    /// Writes the content of `span`, whose opening delimiter is written, and then applies `end_action`.
    fn finish_span(
        &mut self,
        span: Span,
        nesting: Nesting,
        end_action: EndAction,
        line: &mut LineWriter,
        output: &mut String,
    ) {
        if self.text.has_other_styles(span.start..span.end, span.style) {
            self.text.remove_style(span.start..span.end, span.style);
            // A nested span that starts at the same position may extend this span's opening delimiter run.
            let may_be_triple = self.trailing_run.length == 3 || !self.text.styles_at(span.start).is_empty();
            let inner_nesting = Nesting {
                parent: Some(span),
                is_in_underscore: nesting.is_in_underscore || span.delimiter == DelimiterChar::Underscore,
                is_in_triple_asterisk: nesting.is_in_triple_asterisk
                    || (span.delimiter == DelimiterChar::Asterisk && may_be_triple),
            };
            self.write_spans(span.start..span.end, inner_nesting, EndAction::Close, line, output);
        }
        self.write_text_until(span.end, line, output);
        match end_action {
            EndAction::Close => self.write_delimiter(span, span.style, line, output),
            EndAction::KeepOpen => self.open_span = Some(span),
        }
    }

    /// Writes a delimiter of `span`. `closed_styles` is empty for the opening delimiter, and is `span.style`
    /// for the closing delimiter.
    fn write_delimiter(
        &mut self,
        span: Span,
        closed_styles: Styles,
        line: &mut LineWriter,
        output: &mut String,
    ) {
        let closes_before_whitespace = !closed_styles.is_empty() && self.text.char_at(span.end) == ' ';
        line.write_delimiter(span.delimiter as u8, span.delimiter_length(), closes_before_whitespace, output);
        let extends_run = self.trailing_run.delimiter == Some(span.delimiter);
        let run = if extends_run { self.trailing_run } else { DelimiterRun::EMPTY };
        self.trailing_run = DelimiterRun {
            delimiter: Some(span.delimiter),
            length: run.length + span.delimiter_length(),
            closed_styles: run.closed_styles | closed_styles,
        };
    }

    /// Passes the unwritten text before index `end` to `line`, one fragment at a time.
    fn write_text_until(&mut self, end: usize, line: &mut LineWriter, output: &mut String) {
        while self.written_bytes < end {
            let fragment_range = self.written_bytes..self.text.find_fragment_end(self.written_bytes..end);
            self.written_bytes = fragment_range.end;
            self.trailing_run = DelimiterRun::EMPTY;
            self.write_fragment(fragment_range, line, output);
        }
    }

    /// Passes the bytes in `range`, which must have one `FragmentKind`, to `line`.
    fn write_fragment(&self, range: Range<usize>, line: &mut LineWriter, output: &mut String) {
        let kind = self.text.kind_at(range.start);
        let fragment = &self.text.as_str()[range];
        if kind == FragmentKind::Text && !self.may_need_escape {
            line.write_plain_text(fragment, fragment.chars().next_back().unwrap_or(' '), output);
        } else {
            line.write_fragment(kind, fragment, output);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::stages::markdown::escape::find_escape_candidate;
    use crate::stages::markdown::escape_context::FollowedBy;

    const TEXTS: [&str; 14] = [
        "a",
        "mark and more",
        " ",
        "(a)",
        "潮。",
        "「潮",
        "€",
        "\u{3000}",
        "1.",
        "a! #w: (",
        "*",
        "a!",
        "`",
        "www.a",
    ];

    /// Generates the kind, the text, the styles and the starting styles of a fragment.
    fn generate_fragment() -> impl Strategy<Value = (FragmentKind, &'static str, Styles, Styles)> {
        let kinds = select(&[FragmentKind::Text, FragmentKind::Text, FragmentKind::Code][..]);
        let styles = || select(&[0, 0, 1, 1, 1, 2, 3, 4][..]).prop_map(Styles::from_bits_truncate);
        (kinds, select(&TEXTS[..]), styles(), styles())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 8192, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn flush_matches_span_selection_with_escaping(
            fragments in vec(generate_fragment(), 1..4),
            preceding_char in select(&[' ', 'a', '.', '€'][..]),
            following_text in select(&TEXTS[..]),
            window_bytes in select(&[4, 16, 1024, 1024][..]),
        ) {
            let write_fragments = |is_reference: bool| {
                let mut buffer = EmphasisBuffer::new(Window::new(window_bytes));
                let (mut line, mut output) = (LineWriter::new(), String::new());
                buffer.activate(preceding_char);
                for &(kind, text, styles, starting_styles) in &fragments {
                    if is_reference || find_escape_candidate(text).is_some() {
                        buffer.enable_escaping();
                    }
                    buffer.push_fragment(kind, text, styles, starting_styles & styles, &mut line, &mut output);
                }
                if is_reference {
                    buffer.text.following_char = following_text.chars().next().unwrap();
                    buffer.write_prefix(buffer.text.len(), EndAction::Close, &mut line, &mut output);
                } else {
                    buffer.flush(following_text, &mut line, &mut output);
                }
                line.flush(FollowedBy::LineEnding, &mut output);
                output
            };
            prop_assert_eq!(write_fragments(false), write_fragments(true));
        }
    }
}

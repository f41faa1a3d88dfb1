//! Writes the text, markup and code spans of a line. Text whose escaping depends on the next fragment is
//! buffered until that fragment arrives.

use std::borrow::Cow;

use super::code_span::CodeSpan;
use super::dollar::DollarEscaper;
use super::escape::{self, EscapeAction};
use super::escape_context::{EscapeContext, FollowedBy, LineKind};

/// A zero-width character that separates two characters where a backslash would have no effect.
pub(super) const WORD_JOINER: char = '\u{2060}';

/// The kind of a *fragment*, which is a string that forms part of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FragmentKind {
    /// Unescaped text whose whitespace is already collapsed.
    Text,
    /// The content of a code span.
    Code,
    /// Serialized Markdown that starts and ends with punctuation.
    Markup,
    /// A serialized formula. It is like `Markup`, except that a `_` in it can close emphasis.
    Formula,
    /// A footnote reference or raw Markdown, whose brackets could form a link with the surrounding text.
    Bracketed,
    /// The `[` or `![` before link text.
    LinkOpen,
    /// The `](destination "title")` after link text.
    LinkClose,
    /// A line break, including the container prefix of the next line.
    LineBreak,
}

impl FragmentKind {
    /// All variants, indexed by discriminant.
    pub(super) const ALL: [Self; 8] = [
        Self::Text,
        Self::Code,
        Self::Markup,
        Self::Formula,
        Self::Bracketed,
        Self::LinkOpen,
        Self::LinkClose,
        Self::LineBreak,
    ];
}

/// Escapes fragments and appends them to the output.
pub(super) struct LineWriter {
    line_kind: LineKind,
    /// Whether a parser could read the next character as the start of another block.
    is_at_block_start: bool,
    is_in_link: bool,
    /// Whether the open link starts its line. A `]:` in such a link would form a
    /// [link reference definition](https://spec.commonmark.org/0.31.2/#link-reference-definitions).
    is_in_leading_link: bool,
    /// The number of unclosed `[` in `Bracketed` fragments.
    bracket_depth: usize,
    /// The characters that must be escaped if they come next. It is non-empty only directly after a
    /// `Bracketed` fragment.
    escape_if_next: &'static [char],
    /// The character before `pending_text`. The start of a line counts as a space.
    preceding_char: char,
    /// Buffered text. The escaping of its first character depends on input that has not arrived.
    pending_text: String,
    /// The open code span. It stays open until another kind of fragment is written, because a window
    /// overflow can split its content into several fragments.
    code_span: Option<CodeSpan>,
    pub(super) dollar_escaper: DollarEscaper,
}

impl LineWriter {
    pub(super) fn new() -> Self {
        Self {
            line_kind: LineKind::ParagraphStart,
            is_at_block_start: true,
            is_in_link: false,
            is_in_leading_link: false,
            bracket_depth: 0,
            escape_if_next: &[],
            preceding_char: ' ',
            pending_text: String::new(),
            code_span: None,
            dollar_escaper: DollarEscaper::default(),
        }
    }

    pub(super) fn is_in_cell(&self) -> bool {
        self.line_kind.is_in_cell()
    }

    pub(super) fn start_line(&mut self, line_kind: LineKind) {
        if line_kind.is_in_cell() {
            // The `<br>` between the blocks of a cell.
            self.dollar_escaper.record_markup();
        }
        self.line_kind = line_kind;
        self.is_at_block_start = line_kind.can_start_block();
        self.preceding_char = line_kind.preceding_char();
        self.escape_if_next = &[];
    }

    pub(super) fn write_fragment(&mut self, kind: FragmentKind, fragment: &str, output: &mut String) {
        match kind {
            FragmentKind::Text => self.write_text(fragment, output),
            FragmentKind::Code => self.write_code(fragment, output),
            FragmentKind::LineBreak if !self.is_in_cell() => {
                self.flush(FollowedBy::LineEnding, output);
                output.push_str(fragment);
                self.start_line(LineKind::ParagraphContinuation);
            }
            FragmentKind::Markup | FragmentKind::LineBreak => self.write_markup(fragment, output),
            FragmentKind::Formula => self.write_formula(fragment, output),
            FragmentKind::Bracketed => self.write_bracketed(fragment, output),
            FragmentKind::LinkOpen | FragmentKind::LinkClose => {
                let starts_line = self.is_at_block_start && self.pending_text.is_empty();
                self.write_markup(fragment, output);
                self.is_in_link = kind == FragmentKind::LinkOpen;
                self.is_in_leading_link = self.is_in_link && starts_line;
                self.dollar_escaper.set_in_link(self.is_in_link);
            }
        }
    }

    /// Writes a `Bracketed` fragment and records the characters to escape after it: `[^1](x)` would be a
    /// link, and a line that starts with `[^1]:` would be a definition.
    fn write_bracketed(&mut self, fragment: &str, output: &mut String) {
        let may_form_definition =
            (self.is_at_block_start && self.pending_text.is_empty()) || self.bracket_depth > 0;
        self.write_markup(fragment, output);
        self.bracket_depth = (self.bracket_depth + fragment.matches('[').count())
            .saturating_sub(fragment.matches(']').count());
        if fragment.ends_with(']') {
            self.escape_if_next = if may_form_definition { &['(', ':'] } else { &['('] };
        }
    }

    /// Writes an emphasis delimiter of `length` copies of `symbol`. `closes_before_whitespace` is `true` for
    /// a closing delimiter whose delimiter run is followed by whitespace.
    pub(super) fn write_delimiter(
        &mut self,
        symbol: u8,
        length: usize,
        closes_before_whitespace: bool,
        output: &mut String,
    ) {
        let followed_by = if closes_before_whitespace {
            FollowedBy::ClosersAndWhitespace(symbol)
        } else {
            FollowedBy::Markup(symbol)
        };
        self.flush(followed_by, output);
        for _ in 0..length {
            output.push(symbol.into());
        }
        self.record_markup();
    }

    /// Writes `text`, which must match no inline escape rule and must end with `last_char`. This is the
    /// fast path for most text.
    #[inline(always)]
    pub(super) fn write_plain_text(&mut self, text: &str, last_char: char, output: &mut String) {
        if !self.pending_text.is_empty()
            || self.code_span.is_some()
            || !self.escape_if_next.is_empty()
            || (self.is_at_block_start
                && (self.line_kind == LineKind::AfterFootnoteLabel || escape::may_start_block(text)))
        {
            self.write_text(text, output);
            return;
        }
        output.push_str(text);
        self.is_at_block_start = false;
        self.preceding_char = last_char;
    }

    fn write_text(&mut self, text: &str, output: &mut String) {
        self.close_code_span(output);
        if !text.is_empty() && text.starts_with(std::mem::take(&mut self.escape_if_next)) {
            output.push('\\');
        }
        if self.pending_text.is_empty() {
            let unwritten = self.write_escaped(text, FollowedBy::Unknown, output);
            if !unwritten.is_empty() {
                self.pending_text.push_str(unwritten);
            }
        } else {
            self.pending_text.push_str(text);
            self.write_pending_text(FollowedBy::Unknown, output);
        }
    }

    fn write_markup(&mut self, markup: &str, output: &mut String) {
        self.flush(FollowedBy::Markup(markup.as_bytes()[0]), output);
        self.write_verbatim(markup, output);
    }

    fn write_formula(&mut self, formula: &str, output: &mut String) {
        self.flush(FollowedBy::Markup(b'$'), output);
        self.dollar_escaper.write_formula(&self.escape_pipes(formula), self.preceding_char, output);
        self.record_markup();
    }

    /// Appends `code` to the open code span, or opens a new span.
    ///
    /// A character that the span cannot contain is written as text between two spans. For example, a
    /// backtick that arrives after the opening delimiter was written produces ``` `a`\``b` ```.
    fn write_code(&mut self, mut code: &str, output: &mut String) {
        while !code.is_empty() {
            let (span_content, rest) = code.split_at(self.find_code_span_split(code).unwrap_or(code.len()));
            if self.code_span.is_none() {
                self.flush(FollowedBy::Markup(b'`'), output);
                self.code_span = Some(CodeSpan::open(span_content, output));
            }
            self.write_verbatim(span_content, output);
            code = rest.strip_prefix([':', '|', ' ']).unwrap_or_else(|| rest.trim_start_matches('`'));
            if !rest.is_empty() {
                self.write_text(&rest[..rest.len() - code.len()], output);
            }
        }
    }

    /// Returns the index of the first character of `code` that must be written outside the code span.
    fn find_code_span_split(&self, code: &str) -> Option<usize> {
        let conflict_index = self.code_span.as_ref().and_then(|span| span.find_delimiter_conflict(code));
        // Returns the index of the second byte of `pair`. An open span may already end with the first byte.
        let find_second_byte = |pair: &str| match self.code_span {
            Some(_) if code.starts_with(&pair[1..]) => Some(0),
            _ => code[..conflict_index.unwrap_or(code.len())].find(pair).map(|index| index + 1),
        };
        let colon_index = if self.is_in_leading_link { find_second_byte("]:") } else { None };
        // `\|` would be written as `\\|`, and parsers disagree on whether that ends a table cell.
        let pipe_index = if self.is_in_cell() { find_second_byte("\\|") } else { None };
        [conflict_index, colon_index, pipe_index].into_iter().flatten().min()
    }

    /// Writes `fragment` unchanged, except that `|` is escaped in a table cell.
    fn write_verbatim(&mut self, fragment: &str, output: &mut String) {
        self.dollar_escaper.write_verbatim(&self.escape_pipes(fragment), output);
        self.record_markup();
    }

    /// Returns `fragment` with each `|` escaped if the line is in a table cell.
    fn escape_pipes<'a>(&self, fragment: &'a str) -> Cow<'a, str> {
        if self.is_in_cell() && fragment.contains('|') {
            fragment.replace('|', "\\|").into()
        } else {
            fragment.into()
        }
    }

    /// Updates the escape state after markup was written.
    fn record_markup(&mut self) {
        self.dollar_escaper.record_markup();
        self.is_at_block_start = false;
        // The backtick represents any punctuation, because the escape rules need only its character class.
        self.preceding_char = '`';
        self.escape_if_next = &[];
    }

    /// Closes the open code span and writes the pending text. `followed_by` describes the next output.
    pub(super) fn flush(&mut self, followed_by: FollowedBy, output: &mut String) {
        self.close_code_span(output);
        if !self.pending_text.is_empty() {
            self.write_pending_text(followed_by, output);
        }
    }

    fn close_code_span(&mut self, output: &mut String) {
        if let Some(span) = self.code_span.take() {
            span.close(output);
        }
    }

    /// Writes and removes the prefix of `pending_text` whose escaping can be decided.
    fn write_pending_text(&mut self, followed_by: FollowedBy, output: &mut String) {
        let mut text = std::mem::take(&mut self.pending_text);
        let written_bytes = text.len() - self.write_escaped(&text, followed_by, output).len();
        text.drain(..written_bytes);
        self.pending_text = text;
    }

    /// Escapes and writes `text` up to the first character whose rule needs more input. Returns the
    /// unwritten remainder.
    fn write_escaped<'a>(&mut self, text: &'a str, followed_by: FollowedBy, output: &mut String) -> &'a str {
        let mut written_bytes = 0;
        let mut index = 0;
        let starts_block = self.is_at_block_start;
        let get_char_before = |index: usize| text[..index].chars().next_back().unwrap_or(self.preceding_char);
        let build_context = |index: usize| EscapeContext {
            preceding_char: get_char_before(index),
            text: &text[index..],
            followed_by,
            line_kind: self.line_kind,
            is_in_link: self.is_in_link,
            is_in_leading_link: self.is_in_leading_link,
            is_in_brackets: self.is_in_link || self.bracket_depth > 0,
        };
        while index < text.len() {
            let action = if self.is_at_block_start {
                escape::apply_block_start_rules(build_context(index))
            } else if let Some(offset) = escape::find_escape_candidate(&text[index..]) {
                index += offset;
                escape::apply_inline_rules(build_context(index))
            } else {
                Some(EscapeAction::Keep(text.len() - index))
            };
            let (keep_count, escape_count) = match action {
                Some(EscapeAction::Keep(count)) => (count, 0),
                Some(EscapeAction::EscapeEach(count)) => (0, count),
                Some(EscapeAction::EscapeAt(offset)) => (offset, 1),
                Some(EscapeAction::InsertWordJoiner) => {
                    output.push(WORD_JOINER);
                    (0, 0)
                }
                Some(EscapeAction::DeferDollar) => {
                    output.push_str(&text[written_bytes..index]);
                    self.dollar_escaper.write_dollar(
                        get_char_before(index),
                        starts_block && index == 0,
                        output,
                    );
                    written_bytes = index + 1;
                    (1, 0)
                }
                None => break,
            };
            index += keep_count;
            for _ in 0..escape_count {
                output.push_str(&text[written_bytes..index]);
                output.push('\\');
                written_bytes = index;
                index += 1;
            }
            self.is_at_block_start = false;
        }
        output.push_str(&text[written_bytes..index]);
        self.preceding_char = get_char_before(index);
        &text[index..]
    }
}

//! Writes the [inline content](https://spec.commonmark.org/0.31.2/#inlines) of a leaf block. Collapses
//! whitespace, and applies the active emphasis, code span and link to each fragment.

use super::dollar::DollarEscaper;
use super::emphasis::{EmphasisBuffer, Styles};
use super::escape_context::{FollowedBy, LineKind};
use super::flanking::CharClass;
use super::line::{FragmentKind, LineWriter};
use super::{escape, formula, link};
use crate::event::{Emphasis, FormulaLayout};
use crate::limits::{TokenBucket, Window};
use crate::summary::Summary;
use crate::text::{find_irregular_whitespace, is_collapsible_whitespace};

/// Converts inline events to fragments. Emphasis, code spans and links stay active across blocks, and their
/// delimiters are written again in each block.
pub(super) struct InlineWriter {
    line: LineWriter,
    /// Buffers emphasized text and code until their end is known. Other fragments go directly to `line`.
    emphasis_buffer: EmphasisBuffer,
    active_styles: Styles,
    /// The styles that started after the last content. A pending space is written outside of them.
    pending_styles: Styles,
    /// Whether no other style was active when the last strikethrough started.
    is_strikethrough_outermost: bool,
    code_state: CodeState,
    pending_space: PendingSpace,
    /// The last character of content or markup. The start of a line counts as a space.
    last_char: char,
    /// The active links, outermost first. Only the innermost is written, because
    /// [links cannot nest](https://spec.commonmark.org/0.31.2/#links).
    links: Vec<ActiveLink>,
    /// The concatenated `](destination "title")` markup of `links`.
    link_closers: String,
    /// Whether the `[` of a link is written and not yet closed.
    is_in_link_text: bool,
    /// Limits the output from links whose closing markup is written more than once.
    link_repeat_budget: TokenBucket,
}

#[derive(Clone, Copy, PartialEq)]
enum CodeState {
    Inactive,
    /// A code span has started and has no content yet.
    Empty,
    HasContent,
}

/// The whitespace to write before the next content.
#[derive(Clone, Copy, PartialEq)]
enum PendingSpace {
    /// No space. Whitespace is ignored until the line has content.
    AtLineStart,
    None,
    /// A space, if the next content starts with a letter or a digit.
    BeforeAlphanumeric,
    /// A space, whatever the next content is.
    Always,
}

/// A link that has started and not ended.
struct ActiveLink {
    /// The offset of the link's closing markup in `InlineWriter::link_closers`.
    closer_offset: usize,
    /// The styles that were active when the link started. Their delimiters enclose the link.
    outer_styles: Styles,
    /// Whether the link was already opened, in this block or an earlier block.
    was_opened: bool,
    /// Whether only the link text is written, because `InlineWriter::link_repeat_budget` was exhausted.
    is_text_only: bool,
}

impl InlineWriter {
    pub(super) fn new(window: Window) -> Self {
        Self {
            line: LineWriter::new(),
            emphasis_buffer: EmphasisBuffer::new(window),
            active_styles: Styles::empty(),
            pending_styles: Styles::empty(),
            is_strikethrough_outermost: false,
            code_state: CodeState::Inactive,
            pending_space: PendingSpace::AtLineStart,
            last_char: ' ',
            links: Vec::new(),
            link_closers: String::new(),
            is_in_link_text: false,
            link_repeat_budget: TokenBucket::new(),
        }
    }

    pub(super) fn start_line(&mut self, line_kind: LineKind) {
        self.line.start_line(line_kind);
        self.pending_space = PendingSpace::AtLineStart;
        self.last_char = line_kind.preceding_char();
    }

    /// Closes all open delimiters and writes all buffered text. `followed_by` describes the next output.
    pub(super) fn end_line(&mut self, followed_by: FollowedBy, output: &mut String) {
        self.close_link_text(output);
        self.flush_emphasis_buffer(" ", output);
        self.line.flush(followed_by, output);
    }

    pub(super) fn dollar_escaper(&self) -> &DollarEscaper {
        &self.line.dollar_escaper
    }

    pub(super) fn dollar_escaper_mut(&mut self) -> &mut DollarEscaper {
        &mut self.line.dollar_escaper
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        self.emphasis_buffer.update_summary(summary);
        self.link_repeat_budget.update_summary(summary);
    }

    /// Writes `text` with its whitespace collapsed. Trailing whitespace becomes a pending space.
    pub(super) fn write_text(&mut self, mut text: &str, output: &mut String) {
        let is_code = self.code_state != CodeState::Inactive;
        // No-break spaces are preserved in code.
        let is_collapsible =
            |character: char| is_collapsible_whitespace(character) && (character.is_ascii() || !is_code);
        loop {
            let trimmed = match text.trim_ascii_start() {
                // These bytes start a vertical tab and a no-break space.
                rest if matches!(rest.as_bytes(), [0x0B | 0xC2, ..]) => {
                    rest.trim_start_matches(is_collapsible)
                }
                rest => rest,
            };
            if trimmed.len() < text.len() {
                self.defer_space();
            }
            if trimmed.is_empty() {
                return;
            }
            let WordRun { words, may_need_escape } = scan_word_run(trimmed);
            self.prepare_for_content(words, output);
            if is_code {
                self.write_fragment(FragmentKind::Code, words, self.active_styles, output);
                self.code_state = CodeState::HasContent;
            } else if may_need_escape {
                self.write_fragment(FragmentKind::Text, words, self.active_styles, output);
            } else {
                self.write_plain_text(words, self.active_styles, output);
            }
            text = &trimmed[words.len()..];
        }
    }

    /// Writes `code` in a code span, without collapsing its whitespace.
    pub(super) fn write_preformatted_code(&mut self, code: &str, output: &mut String) {
        self.write_fragment(FragmentKind::Code, code, Styles::empty(), output);
    }

    pub(super) fn has_active_link(&self) -> bool {
        !self.links.is_empty()
    }

    /// Requests a space before the next content. Does nothing at the start of a line.
    pub(super) fn defer_space(&mut self) {
        if self.pending_space != PendingSpace::AtLineStart {
            self.pending_space = PendingSpace::Always;
        }
    }

    /// Requests a space that is written only between two alphanumeric characters.
    pub(super) fn defer_word_separator(&mut self) {
        if self.pending_space == PendingSpace::None && self.last_char.is_alphanumeric() {
            self.pending_space = PendingSpace::BeforeAlphanumeric;
        }
    }

    /// Writes the line break `markup` and discards any pending space.
    pub(super) fn write_line_break(&mut self, markup: &str, output: &mut String) {
        self.write_fragment(FragmentKind::LineBreak, markup, self.started_styles(), output);
        self.pending_space = PendingSpace::AtLineStart;
    }

    pub(super) fn write_image(&mut self, url: &str, title: &str, alt: &str, output: &mut String) {
        let mut markup = String::with_capacity(url.len() + title.len() + alt.len() + r#"![]( "")"#.len());
        link::write_image(url, title, alt, &mut markup);
        self.write_content(FragmentKind::Markup, &markup, output);
    }

    pub(super) fn write_formula(&mut self, tex: &str, layout: FormulaLayout, output: &mut String) {
        let mut markup = String::new();
        let tex = if self.line.is_in_cell() { &formula::replace_double_bars(tex) } else { tex };
        formula::write_formula(tex, layout, &mut markup);
        // Two adjacent dollar signs would open a display formula.
        if self.last_char == '$' {
            self.defer_space();
        }
        self.write_content(FragmentKind::Formula, &markup, output);
    }

    /// Writes an HTML anchor for `id` outside of any link, because `a` elements cannot nest.
    pub(super) fn write_anchor(&mut self, id: &str, output: &mut String) {
        let mut markup = String::new();
        link::write_anchor(id, &mut markup);
        self.close_link_text(output);
        self.flush_pending_space(&markup, output);
        self.write_fragment(FragmentKind::Markup, &markup, self.started_styles(), output);
    }

    /// Writes `[^label]` outside of any link, because a footnote reference is itself rendered as a link.
    pub(super) fn write_footnote_reference(&mut self, label: &str, output: &mut String) {
        let markup = format!("[^{label}]");
        self.close_link_text(output);
        self.flush_pending_space(&markup, output);
        self.write_fragment(FragmentKind::Bracketed, &markup, self.started_styles(), output);
    }

    /// Writes one line of caller-supplied `markdown` without escaping it.
    pub(super) fn write_raw_markdown(&mut self, markdown: &str, output: &mut String) {
        self.write_content(FragmentKind::Bracketed, markdown, output);
    }

    /// Writes `markdown` like [`Self::write_raw_markdown`], but before any pending space.
    pub(super) fn write_closing_raw_markdown(&mut self, markdown: &str, output: &mut String) {
        self.write_fragment(FragmentKind::Bracketed, markdown, self.started_styles(), output);
        if self.pending_space == PendingSpace::AtLineStart {
            self.pending_space = PendingSpace::None;
        }
    }

    /// Writes the `_` of a subscript such as `x_(y)`.
    pub(super) fn write_subscript_marker(&mut self, output: &mut String) {
        self.prepare_for_content("_", output);
        // After a word, `_(` can only close emphasis, so it needs no escape if no emphasis is open.
        let is_literal = self.active_styles.is_empty()
            && !self.emphasis_buffer.is_active()
            && CharClass::from_char(self.last_char) == CharClass::Word;
        let kind = if is_literal { FragmentKind::Markup } else { FragmentKind::Text };
        self.write_fragment(kind, "_", self.active_styles, output);
    }

    pub(super) fn start_emphasis(&mut self, emphasis: Emphasis) {
        let style = Styles::from(emphasis);
        if emphasis == Emphasis::Strikethrough {
            self.is_strikethrough_outermost = self.active_styles.is_empty();
        }
        self.active_styles |= style;
        self.pending_styles |= style;
    }

    pub(super) fn end_emphasis(&mut self, emphasis: Emphasis) {
        self.active_styles -= Styles::from(emphasis);
    }

    pub(super) fn start_code(&mut self) {
        self.code_state = CodeState::Empty;
    }

    pub(super) fn end_code(&mut self) {
        self.code_state = CodeState::Inactive;
    }

    /// Starts a link. Its `[` stays pending until content arrives.
    pub(super) fn start_link(&mut self, url: &str, title: &str, output: &mut String) {
        self.close_link_text(output);
        self.links.push(ActiveLink {
            closer_offset: self.link_closers.len(),
            outer_styles: self.active_styles,
            was_opened: false,
            is_text_only: false,
        });
        link::write_link_closer(url, title, &mut self.link_closers);
    }

    pub(super) fn end_link(&mut self, output: &mut String) {
        self.close_link_text(output);
        if let Some(link) = self.links.pop() {
            self.link_closers.truncate(link.closer_offset);
        }
    }

    /// Returns the active styles that already apply to some content.
    fn started_styles(&self) -> Styles {
        self.active_styles - self.pending_styles
    }

    /// Writes `content` inside the active link and all active styles.
    fn write_content(&mut self, kind: FragmentKind, content: &str, output: &mut String) {
        self.prepare_for_content(content, output);
        self.write_fragment(kind, content, self.active_styles, output);
    }

    /// Writes the pending space and the pending `[` that precede `content`.
    #[inline]
    fn prepare_for_content(&mut self, content: &str, output: &mut String) {
        self.flush_pending_space(content, output);
        if self.has_pending_link() {
            self.open_link_text(output);
        }
    }

    /// Clears the pending space, and writes it if it is required before `next_content`.
    #[inline]
    fn flush_pending_space(&mut self, next_content: &str, output: &mut String) {
        let pending_space = std::mem::replace(&mut self.pending_space, PendingSpace::None);
        if pending_space == PendingSpace::Always
            || (pending_space == PendingSpace::BeforeAlphanumeric
                && next_content.starts_with(char::is_alphanumeric))
        {
            self.write_space(output);
        }
    }

    fn write_space(&mut self, output: &mut String) {
        let is_inside_code_span = self.code_state == CodeState::HasContent
            && self.emphasis_buffer.ends_with_code()
            && !self.has_pending_link();
        if is_inside_code_span {
            self.write_fragment(FragmentKind::Code, " ", self.started_styles(), output);
        } else {
            self.write_plain_text(" ", self.started_styles(), output);
        }
    }

    /// Returns whether the innermost link needs a `[` before the next content.
    fn has_pending_link(&self) -> bool {
        !self.is_in_link_text && self.links.last().is_some_and(|link| !link.is_text_only)
    }

    /// Writes the `[` of the innermost link, unless reopening the link exceeds `link_repeat_budget`.
    fn open_link_text(&mut self, output: &mut String) {
        let Some(link) = self.links.last_mut() else { return };
        if link.was_opened {
            let closer_bytes = self.link_closers.len() - link.closer_offset;
            link.is_text_only = !self.link_repeat_budget.refill_and_try_consume(closer_bytes);
        }
        link.was_opened = true;
        if !link.is_text_only {
            let styles = self.active_styles & link.outer_styles;
            self.is_in_link_text = true;
            self.write_fragment(FragmentKind::LinkOpen, "[", styles, output);
        }
    }

    /// Writes the closing markup of the innermost link, if its `[` is written. The link stays active.
    fn close_link_text(&mut self, output: &mut String) {
        if self.is_in_link_text {
            self.write_link_closer(output);
        }
    }

    fn write_link_closer(&mut self, output: &mut String) {
        let Some(link) = self.links.last() else { return };
        let closer_offset = link.closer_offset;
        let styles = self.started_styles() & link.outer_styles;
        let link_closers = std::mem::take(&mut self.link_closers);
        self.write_fragment(FragmentKind::LinkClose, &link_closers[closer_offset..], styles, output);
        self.link_closers = link_closers;
        self.is_in_link_text = false;
    }

    /// Writes `text`, which must match no inline escape rule. This is a fast path for
    /// [`Self::write_fragment`].
    #[inline(always)]
    fn write_plain_text(&mut self, text: &str, styles: Styles, output: &mut String) {
        if styles.is_empty() {
            self.flush_emphasis_buffer(text, output);
            self.last_char = get_trailing_char(FragmentKind::Text, text);
            self.line.write_plain_text(text, self.last_char, output);
        } else {
            self.buffer_fragment(FragmentKind::Text, text, styles, output);
        }
    }

    /// Writes `fragment` to the line, or buffers it if it is code or has `styles`.
    fn write_fragment(&mut self, kind: FragmentKind, fragment: &str, styles: Styles, output: &mut String) {
        if styles.is_empty() && kind != FragmentKind::Code {
            self.flush_emphasis_buffer(fragment, output);
            self.line.write_fragment(kind, fragment, output);
            self.last_char = get_trailing_char(kind, fragment);
        } else {
            if kind == FragmentKind::Text {
                self.emphasis_buffer.enable_escaping();
            }
            self.buffer_fragment(kind, fragment, styles, output);
        }
    }

    fn buffer_fragment(&mut self, kind: FragmentKind, fragment: &str, styles: Styles, output: &mut String) {
        if styles.contains(Styles::STRIKETHROUGH) {
            self.emphasis_buffer.set_strikethrough_outermost(self.is_strikethrough_outermost);
        }
        self.emphasis_buffer.activate(self.last_char);
        let starting_styles = self.pending_styles & styles;
        self.emphasis_buffer.push_fragment(kind, fragment, styles, starting_styles, &mut self.line, output);
        self.pending_styles -= styles;
        self.last_char = get_trailing_char(kind, fragment);
    }

    #[inline]
    fn flush_emphasis_buffer(&mut self, following_text: &str, output: &mut String) {
        if self.emphasis_buffer.is_active() {
            self.emphasis_buffer.flush(following_text, &mut self.line, output);
        }
    }
}

/// Returns the character that precedes a delimiter written directly after `fragment`.
fn get_trailing_char(kind: FragmentKind, fragment: &str) -> char {
    match kind {
        FragmentKind::Code => '`',
        FragmentKind::LineBreak if !fragment.starts_with('<') => ' ',
        _ => fragment.chars().next_back().unwrap_or(' '),
    }
}

/// Words that are separated by single spaces, and therefore need no whitespace collapsing.
struct WordRun<'a> {
    words: &'a str,
    /// Whether an inline escape rule may apply to `words`.
    may_need_escape: bool,
}

/// Returns the longest `WordRun` at the start of `text`.
fn scan_word_run(text: &str) -> WordRun<'_> {
    let match_index = escape::find_escape_candidate_or_irregular_space(text).unwrap_or(text.len());
    // The first character is always part of a word, even if it is a no-break space, as it can be in code.
    let has_candidate = text[match_index..]
        .starts_with(|character| match_index == 0 || !is_collapsible_whitespace(character));
    let resume_index = text.ceil_char_boundary(match_index + 1);
    let end = if has_candidate {
        find_irregular_whitespace(&text[resume_index..]).map_or(text.len(), |offset| resume_index + offset)
    } else {
        match_index
    };
    let words = text[..end].strip_suffix(' ').unwrap_or(&text[..end]);
    // The whitespace after `words` may turn out to end the line. A trailing `#` in a heading then needs an
    // escape.
    WordRun { words, may_need_escape: has_candidate || escape::ends_with_escape_candidate(words) }
}

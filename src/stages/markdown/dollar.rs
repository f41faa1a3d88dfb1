//! Keeps each `$` in text from opening a formula in a renderer with dollar math.
//!
//! Such a renderer pairs a `$` with a later one in the same paragraph, heading or table cell, and parses no
//! Markdown between them. If the pair encloses only the start of a code span or a link, the rest of the code
//! or the link title is parsed as Markdown, and can become raw HTML. The rules for a pair differ:
//!
//! | Renderer | A `$` does not |
//! | --- | --- |
//! | pandoc, comrak | open before whitespace, or close after whitespace or before a digit |
//! | pulldown-cmark | open before whitespace, or close after whitespace or within other braces |
//! | markdown-it, strict | open before whitespace or after a digit, or close after whitespace or before a digit |
//! | markdown-it, default | (any two pair) |
//!
//! A `$` in code cannot be escaped, so the earlier `$` must be. The output from the first `$` of a block is
//! therefore withheld until the block ends, or until it exceeds `MAX_WITHHELD_BYTES`.

use std::ops::Range;

use super::formula::count_unmatched_braces;
use super::line::WORD_JOINER;

/// The size of the withheld output above which it is escaped for the worst continuation, and released.
const MAX_WITHHELD_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
enum DollarKind {
    /// A run of `$` in text.
    Text { starts_block: bool },
    /// A whole formula, including its delimiters.
    Formula,
    /// The start of code or markup that contains a `$`.
    Verbatim,
}

/// A part of the withheld output that contains `$`.
struct Dollar {
    kind: DollarKind,
    /// The byte range in the withheld output.
    range: Range<usize>,
    preceding_char: char,
    position: MarkupPosition,
    /// Whether text is escaped, or a formula is written so that every renderer pairs its delimiters.
    is_protected: bool,
}

/// A position relative to the markup in the output.
#[derive(Clone, Copy, Default, PartialEq)]
struct MarkupPosition {
    /// The number of markup fragments before the position.
    markup_count: u64,
    /// The `markup_count` at the start of the enclosing link text, if there is any.
    link_id: Option<u64>,
}

/// Records the dollar signs of a block, and escapes them in the output before that output is released.
#[derive(Default)]
pub(super) struct DollarEscaper {
    /// The offset of the first of `dollars` in the output. It is meaningless if `dollars` is empty.
    start: usize,
    dollars: Vec<Dollar>,
    position: MarkupPosition,
}

impl DollarEscaper {
    pub(super) fn record_markup(&mut self) {
        self.position.markup_count += 1;
    }

    pub(super) fn set_in_link(&mut self, is_in_link: bool) {
        self.position.link_id = is_in_link.then_some(self.position.markup_count);
    }

    /// Writes one `$` of text. `starts_block` is whether a parser could read it as the start of a block.
    pub(super) fn write_dollar(&mut self, preceding_char: char, starts_block: bool, output: &mut String) {
        self.write_and_record(DollarKind::Text { starts_block }, "$", preceding_char, output);
    }

    /// Writes a serialized `formula`.
    pub(super) fn write_formula(&mut self, formula: &str, preceding_char: char, output: &mut String) {
        self.write_and_record(DollarKind::Formula, formula, preceding_char, output);
    }

    /// Writes `fragment`, which is code or markup. A `$` in it can close a pair, but cannot open one.
    #[inline]
    pub(super) fn write_verbatim(&mut self, fragment: &str, output: &mut String) {
        if self.has_overflowed(output) {
            self.release(false, output);
        } else if !self.dollars.is_empty() && fragment.contains('$') {
            self.write_and_record(DollarKind::Verbatim, "", ' ', output);
        }
        output.push_str(fragment);
    }

    fn write_and_record(&mut self, kind: DollarKind, text: &str, preceding_char: char, output: &mut String) {
        if self.has_overflowed(output) {
            self.release(false, output);
        }
        if self.dollars.is_empty() {
            self.start = output.len();
        }
        let offset = output.len() - self.start;
        let range = offset..offset + text.len();
        output.push_str(text);
        let dollar = Dollar { kind, range, preceding_char, position: self.position, is_protected: false };
        match self.dollars.last_mut() {
            Some(last) if last.is_text() && dollar.is_text() && last.range.end == offset => {
                last.range.end = dollar.range.end
            }
            _ => self.dollars.push(dollar),
        }
    }

    /// Escapes and releases the withheld output at the end of a paragraph, a heading or a table cell.
    #[inline]
    pub(super) fn end_block(&mut self, output: &mut String) {
        if !self.dollars.is_empty() {
            self.release(!self.has_overflowed(output), output);
        }
    }

    /// Returns the length of the prefix of `output` that is final, after releasing output that has overflowed.
    pub(super) fn finalize_prefix(&mut self, output: &mut String) -> usize {
        if self.has_overflowed(output) && !self.needs_next_char(output) {
            self.release(false, output);
        }
        if self.dollars.is_empty() { output.len() } else { self.start }
    }

    /// Removes the first `length` bytes of `output`, which must be final.
    pub(super) fn remove_prefix(&mut self, length: usize, output: &mut String) {
        output.drain(..length);
        self.start = self.start.saturating_sub(length);
    }

    /// Returns whether `output` ends with a `$` whose escaping depends on the next character.
    pub(super) fn needs_next_char(&self, output: &str) -> bool {
        self.dollars.last().is_some_and(|last| self.start + last.range.end == output.len())
    }

    fn has_overflowed(&self, output: &str) -> bool {
        !self.dollars.is_empty() && output.len() - self.start > MAX_WITHHELD_BYTES
    }

    /// Escapes the withheld output. Unless `is_block_complete`, assumes that a `$` in code follows it.
    pub(super) fn release(&mut self, is_block_complete: bool, output: &mut String) {
        if self.dollars.is_empty() {
            return;
        }
        let text = output.split_off(self.start);
        select_protected(&mut self.dollars, &text, is_block_complete);
        let mut written_bytes = 0;
        for dollar in self.dollars.drain(..).filter(|dollar| dollar.is_protected) {
            output.push_str(&text[written_bytes..dollar.range.start]);
            dollar.write_protected(&text, output);
            written_bytes = dollar.range.end;
        }
        output.push_str(&text[written_bytes..]);
    }
}

/// Sets `is_protected` on each of `dollars` that needs it. `text` is the withheld output.
fn select_protected(dollars: &mut [Dollar], text: &str, is_block_complete: bool) {
    // No pair within `dollars[safe_start..]` can split a code span or a link.
    let last_link_id = dollars.last().and_then(|last| last.position.link_id);
    let is_unsafe_closer = |dollar: &Dollar| {
        !is_block_complete || dollar.kind == DollarKind::Verbatim || dollar.position.link_id != last_link_id
    };
    let safe_start = dollars.iter().rposition(is_unsafe_closer).map_or(0, |index| index + 1);
    // No pair within `dollars[text_start..]` can include the delimiter of a formula either.
    let text_start = match dollars[safe_start..].iter().rposition(|dollar| !dollar.is_text()) {
        Some(index) if dollars[safe_start + index].may_leave_opener(text) => dollars.len(),
        Some(index) => safe_start + index + 1,
        None => safe_start,
    };

    let mut index = 0;
    while index < text_start {
        match &mut dollars[index..text_start] {
            [opener, closer, ..] if is_tex_in_every_renderer(opener, closer, text) => index += 1,
            [dollar, ..] if dollar.kind == DollarKind::Formula => dollar.is_protected = index < safe_start,
            [dollar, ..] => dollar.is_protected = dollar.is_text(),
            [] => {}
        }
        index += 1;
    }
    select_misread_text(&mut dollars[text_start..], text);
}

/// Sets `is_protected` on each of `dollars` that would make a formula of text that is not TeX. All of
/// `dollars` must be text.
fn select_misread_text(dollars: &mut [Dollar], text: &str) {
    // The indices of the unescaped dollar signs since the last TeX formula.
    let mut unpaired_indices = Vec::<usize>::new();
    let mut index = 0;
    while let Some(dollar) = dollars.get(index) {
        let closes_pair = unpaired_indices.last().is_some_and(|&last| is_pair(&dollars[last], dollar, text));
        let follows_formula = text[..dollar.range.start].ends_with('$');
        if !follows_formula && dollars.get(index + 1).is_some_and(|closer| is_tex(dollar, closer, text)) {
            for unpaired_index in unpaired_indices.drain(..) {
                dollars[unpaired_index].is_protected = closes_pair;
            }
            index += 2;
            continue;
        }
        // markdown-it reads a leading `$$` as the start of a formula that can span several blocks, and
        // `$$$$` is an empty formula.
        let may_delimit_display =
            dollar.range.len() > 1 && (dollars.len() > 1 || dollar.starts_block() || dollar.range.len() > 3);
        if closes_pair || follows_formula || may_delimit_display {
            dollars[index].is_protected = true;
        } else {
            unpaired_indices.push(index);
        }
        index += 1;
    }
}

/// Returns whether `opener` and `closer` delimit an inline formula by pandoc's rule. A digit after `closer`
/// is ignored if the pair encloses markup, which pulldown-cmark would break.
fn is_pair(opener: &Dollar, closer: &Dollar, text: &str) -> bool {
    !opener.get_following_char(text).is_whitespace()
        && !closer.preceding_char.is_whitespace()
        && (!closer.get_following_char(text).is_ascii_digit() || opener.position != closer.position)
}

/// Returns whether `opener` and `closer` delimit a formula that the page has written as TeX in its text.
fn is_tex(opener: &Dollar, closer: &Dollar, text: &str) -> bool {
    let content = &text[opener.range.end..closer.range.start];
    let is_delimited = match (opener.range.len(), closer.range.len()) {
        (1, 1) => is_pair(opener, closer, text),
        // markdown-it ends a display formula of several lines only at the end of a line.
        (2, 2) => {
            let rest = &text[closer.range.end..];
            !opener.starts_block() || !content.contains('\n') || rest.is_empty() || rest.starts_with("  \n")
        }
        _ => false,
    };
    // A backslash before punctuation is an escape, and not part of the page's text.
    let has_backslash =
        content.split('\\').skip(1).any(|rest| !rest.starts_with(|next: char| next.is_ascii_punctuation()));
    let is_one_letter = content.parse().is_ok_and(char::is_alphabetic);
    is_delimited
        && opener.position == closer.position
        && (has_backslash || is_one_letter || content.contains(['^', '_', '{', '=']))
}

/// Returns whether `opener` and `closer` delimit TeX, and no renderer can pair either with a later `$`.
fn is_tex_in_every_renderer(opener: &Dollar, closer: &Dollar, text: &str) -> bool {
    let content = &text[opener.range.end..closer.range.start];
    [opener, closer].iter().all(|dollar| dollar.is_text() && dollar.range.len() == 1)
        && is_tex(opener, closer, text)
        && !text[..opener.range.start].ends_with('$')
        && !opener.preceding_char.is_numeric()
        && !closer.get_following_char(text).is_numeric()
        && count_unmatched_braces(content) == (0, 0)
        // pandoc finds no closer in a TeX comment.
        && !content.contains('%')
}

impl Dollar {
    fn is_text(&self) -> bool {
        matches!(self.kind, DollarKind::Text { .. })
    }

    fn starts_block(&self) -> bool {
        self.kind == DollarKind::Text { starts_block: true }
    }

    /// Returns the character after `self.range` in `text`. The end of `text` counts as a space.
    fn get_following_char(&self, text: &str) -> char {
        text[self.range.end..].chars().next().unwrap_or(' ')
    }

    /// Returns whether a renderer could read the last `$` of this formula as an opener. That happens next to a
    /// digit, and in markdown-it, which reads `$$x$$` within a line as `$x$` between two more dollar signs.
    fn may_leave_opener(&self, text: &str) -> bool {
        text[self.range.clone()].starts_with("$$")
            || self.preceding_char.is_numeric()
            || self.get_following_char(text).is_numeric()
    }

    /// Writes text with each `$` escaped, or a formula without the causes in [`Self::may_leave_opener`].
    fn write_protected(&self, text: &str, output: &mut String) {
        let source = &text[self.range.clone()];
        if self.is_text() {
            output.extend(std::iter::repeat_n(r"\$", source.len()));
            return;
        }
        if self.preceding_char.is_numeric() {
            output.push(WORD_JOINER);
        }
        output.push_str(if source.starts_with("$$") { &source[1..source.len() - 1] } else { source });
        if self.get_following_char(text).is_numeric() {
            output.push(WORD_JOINER);
        }
    }
}

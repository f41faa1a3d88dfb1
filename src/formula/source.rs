//! Recognizes and normalizes the TeX source that pages contain.

use crate::text::collapse_whitespace;

/// A pair of delimiters that marks TeX for a script to render.
struct DelimiterPair {
    open: &'static str,
    close: &'static str,
    is_display: bool,
}

const DELIMITER_PAIRS: [DelimiterPair; 4] = [
    DelimiterPair { open: r"\(", close: r"\)", is_display: false },
    DelimiterPair { open: r"\[", close: r"\]", is_display: true },
    DelimiterPair { open: "$$", close: "$$", is_display: true },
    DelimiterPair { open: "$", close: "$", is_display: false },
];

/// The start of a LaTeX environment, which is a display formula without further delimiters.
const ENVIRONMENT_START: &str = r"\begin{";

/// No command has a longer name. The limit prevents a long word from being rescanned for each of its letters.
const MAX_COMMAND_NAME_BYTES: usize = 32;

/// A word with at least this many letters indicates prose and not a product of variables.
const MIN_PROSE_WORD_CHARS: usize = 4;

/// TeX whose delimiters have been removed.
pub(crate) struct DelimitedTex<'a> {
    pub(crate) tex: &'a str,
    pub(crate) is_display: bool,
}

/// Returns `tex` on a single line, with collapsed whitespace. Comments are removed, because on a single line a comment
/// would extend to the end of the formula.
pub(crate) fn normalize_tex(tex: &str) -> String {
    let mut joined_lines = String::new();
    let mut lines = tex.split('\n').peekable();
    while let Some(line) = lines.next() {
        let Some(comment_index) = find_comment_start(line) else {
            joined_lines.push_str(line);
            joined_lines.push(' ');
            continue;
        };
        let (before_comment, comment) = line.split_at(comment_index);
        joined_lines.push_str(before_comment);
        if lines.peek().is_none() && before_comment.ends_with(|c: char| c.is_ascii_digit()) {
            // After a digit on the last line, as in `50%`, the author intends a percent symbol.
            joined_lines.push_str(&comment.replace('%', r"\%"));
        } else if ends_with_command(before_comment) {
            // A comment includes its newline, but still terminates a command: `\pi%⏎r` is `\pi r`.
            joined_lines.push(' ');
        }
    }
    let tex = collapse_whitespace(&joined_lines);
    // An unpaired trailing backslash is the remainder of a control space (`\ `) whose space was trimmed.
    let trailing_backslash_count = tex.len() - tex.trim_end_matches('\\').len();
    tex[..tex.len() - trailing_backslash_count % 2].trim_end().to_owned()
}

/// Returns the byte index of the first unescaped `%` in `line`.
fn find_comment_start(line: &str) -> Option<usize> {
    let mut is_escaped = false;
    line.bytes().position(|byte| {
        let starts_comment = byte == b'%' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        starts_comment
    })
}

/// Returns whether a letter that is appended to `tex` would become part of a command name.
pub(super) fn ends_with_command(tex: &str) -> bool {
    let letter_count =
        tex.bytes().rev().take(MAX_COMMAND_NAME_BYTES).take_while(u8::is_ascii_alphabetic).count();
    letter_count > 0 && tex[..tex.len() - letter_count].ends_with('\\')
}

/// Returns whether `alt_text` is prose, such as "Alternative text not available", and not TeX.
pub(super) fn is_prose(alt_text: &str) -> bool {
    !alt_text.contains(['\\', '{', '}'])
        && alt_text
            .split(|c: char| !c.is_alphabetic())
            .any(|word| word.chars().count() >= MIN_PROSE_WORD_CHARS)
}

/// Returns whether `text` can be a prefix of a string that [`strip_delimiters`] accepts.
pub(crate) fn may_start_delimited_tex(text: &str) -> bool {
    let mut openers = DELIMITER_PAIRS.iter().map(|pair| pair.open).chain([ENVIRONMENT_START]);
    openers.any(|opener| text.starts_with(opener) || opener.starts_with(text))
}

/// Returns the TeX between a pair of delimiters that encloses all of `text`, apart from whitespace. A LaTeX environment
/// is returned whole. Returns `None` for any other `text`.
pub(crate) fn strip_delimiters(text: &str) -> Option<DelimitedTex<'_>> {
    let text = text.trim_ascii();
    if text.starts_with(ENVIRONMENT_START) && text.ends_with('}') {
        return Some(DelimitedTex { tex: text, is_display: true });
    }
    DELIMITER_PAIRS.iter().find_map(|pair| {
        let tex = text.strip_prefix(pair.open)?.strip_suffix(pair.close)?;
        // `\(a\) or \(b\)` is two formulas, not one.
        (!tex.contains(pair.close)).then_some(DelimitedTex { tex, is_display: pair.is_display })
    })
}

//! Writes TeX formulas in GitHub's math syntax.

use super::code_span::CodeSpan;
use super::escape::{may_start_tag_or_autolink, starts_with_character_reference};
use crate::event::FormulaLayout;

/// Returns `tex` with each `\|` replaced by the equivalent `\Vert{}`. In a table cell, `\|` has no escaped
/// form that all parsers read the same way.
pub(super) fn replace_double_bars(tex: &str) -> String {
    tex.split(r"\\").map(|line| line.replace(r"\|", r"\Vert{}")).collect::<Vec<_>>().join(r"\\")
}

/// Writes `tex` between dollar signs, or as ``$`tex`$`` if the plain form would be misparsed.
pub(super) fn write_formula(tex: &str, layout: FormulaLayout, output: &mut String) {
    let tex = &balance_braces(&replace_dollars(tex));
    let has_outer_whitespace = tex.trim().len() < tex.len();
    if layout == FormulaLayout::BeforeDigit || has_outer_whitespace || contains_markdown_syntax(tex) {
        output.push('$');
        let code_span = CodeSpan::open(tex, output);
        output.push_str(tex);
        code_span.close(output);
        output.push('$');
    } else {
        let delimiter = if layout == FormulaLayout::Display { "$$" } else { "$" };
        output.extend([delimiter, tex, delimiter]);
    }
}

/// Returns the index and the value of each byte of `tex` that no backslash escapes.
fn iter_unescaped_bytes(tex: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut is_escaped = false;
    tex.bytes().enumerate().filter(move |&(_, byte)| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        !was_escaped
    })
}

/// Returns `tex` without any unescaped `$`, at which a renderer would end the formula. A pair, as in
/// `\text{if $x$}`, becomes the equivalent `\(` and `\)`, and an unpaired `$` is escaped.
fn replace_dollars(tex: &str) -> String {
    let mut dollars = iter_unescaped_bytes(tex).filter(|&(_, byte)| byte == b'$');
    let mut result = String::new();
    let mut copied_bytes = 0;
    while let Some((opener, _)) = dollars.next() {
        result.push_str(&tex[copied_bytes..opener]);
        copied_bytes = match dollars.next() {
            Some((closer, _)) => {
                result.extend([r"\(", &tex[opener + 1..closer], r"\)"]);
                closer + 1
            }
            None => {
                result.push('\\');
                opener
            }
        };
    }
    result + &tex[copied_bytes..]
}

/// Returns the number of `}` that close no group in `tex`, and the number of `{` that are not closed.
pub(super) fn count_unmatched_braces(tex: &str) -> (usize, usize) {
    iter_unescaped_bytes(tex).fold((0, 0), |(closer_count, depth), (_, byte)| match (byte, depth) {
        (b'{', _) => (closer_count, depth + 1),
        (b'}', 0) => (closer_count + 1, 0),
        (b'}', _) => (closer_count, depth - 1),
        _ => (closer_count, depth),
    })
}

/// Returns `tex` with its missing braces added, because pulldown-cmark pairs no `$` across an unmatched brace.
fn balance_braces(tex: &str) -> String {
    let (closer_count, opener_count) = count_unmatched_braces(tex);
    "{".repeat(closer_count) + tex + &"}".repeat(opener_count)
}

/// Returns whether a Markdown parser could find raw HTML, a link, an autolink, a code span, emphasis or an
/// escape in `tex`, alone or combined with the rest of the line.
///
/// TeX cannot escape that syntax, so such a formula must be written in a form that the parser reads as code.
pub(super) fn contains_markdown_syntax(tex: &str) -> bool {
    let mut bracket_depth = 0_u32;
    let has_syntax = tex.char_indices().any(|(index, character)| {
        let before = &tex[..index];
        let after = &tex[index + character.len_utf8()..];
        let is_between_spaces = before.ends_with(' ') && after.starts_with(' ');
        match character {
            '`' | '$' | '@' => true,
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            '*' | '~' => !is_between_spaces,
            '_' => !is_between_spaces && !before.ends_with(|previous: char| previous.is_ascii_alphanumeric()),
            '\\' => !after.starts_with(|next: char| !next.is_ascii_punctuation()),
            '&' => starts_with_character_reference(&tex[index..]),
            '<' => may_start_tag_or_autolink(&tex[index..]),
            '[' => {
                bracket_depth += 1;
                false
            }
            ']' if bracket_depth == 0 || after.starts_with('(') => true,
            ']' => {
                bracket_depth -= 1;
                false
            }
            _ => false,
        }
    });
    has_syntax || bracket_depth > 0
}

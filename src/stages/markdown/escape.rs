//! Decides which characters of text need a [backslash escape].
//!
//! `BLOCK_START_RULES` and `INLINE_RULES` are the only lists of such characters. Each rule's function is
//! named after the syntax that a parser would otherwise find in the text.
//!
//! [backslash escape]: https://spec.commonmark.org/0.31.2/#backslash-escapes

use super::escape_context::{EscapeContext, FollowedBy, LineKind, Peeked};
use super::flanking::CharClass;
use crate::event::Alert;
use crate::html::Scheme;
use crate::text::scan::{Pattern, Scanner};
use crate::text::{IRREGULAR_WHITESPACE, may_be_irregular_whitespace};

/// The maximum length to which a bare URL is scanned. A longer URL is escaped so that it is not autolinked.
const MAX_AUTOLINK_BYTES: usize = 2048;

const ASCII_LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// How to write the next bytes of text.
#[derive(Clone, Copy)]
pub(super) enum EscapeAction {
    /// Write this many bytes unchanged.
    Keep(usize),
    /// Write this many bytes, each after a backslash.
    EscapeEach(usize),
    /// Write the bytes before this offset unchanged, and escape the byte at this offset.
    EscapeAt(usize),
    /// Insert U+2060 WORD JOINER before the text, where a backslash would have no effect.
    InsertWordJoiner,
    /// Pass this `$` to the `DollarEscaper`, because its escape depends on the rest of the block.
    DeferDollar,
}

/// A pattern that matches *escape candidates*, and the function that selects the action for a candidate. The
/// function returns `None` if the action depends on input that has not arrived.
type EscapeRule = (Pattern, fn(EscapeContext) -> Option<EscapeAction>);

/// The rules for the first character of a line, which could start a block.
const BLOCK_START_RULES: [EscapeRule; 6] = [
    (Pattern::from_bytes(b"0123456789"), check_ordered_list_marker),
    (Pattern::from_bytes(b"*_~"), check_bullet_thematic_break_or_fence),
    (Pattern::from_bytes(b">"), check_block_quote_marker),
    (Pattern::from_bytes(b"#"), check_atx_heading),
    (Pattern::from_bytes(b"-+"), check_bullet_or_delimiter_line),
    (Pattern::from_bytes(b"=|:"), check_delimiter_line),
];

/// The rules for a character at any position in a line.
const INLINE_RULES: [EscapeRule; 12] = [
    (Pattern::from_bytes(b"*_~"), check_delimiter_run),
    (Pattern::from_bytes(b"`["), check_code_span_or_link_opener),
    (Pattern::from_bytes(b"]"), check_link_text_or_task_marker_end),
    (Pattern::from_bytes(b"!").followed_by(ASCII_LETTERS), check_image_or_alert),
    (Pattern::from_bytes(b"<"), check_tag_or_autolink),
    (Pattern::from_bytes(b"&"), check_character_reference),
    (Pattern::from_bytes(b"\\"), check_backslash_escape_or_hard_break),
    (Pattern::from_bytes(b"|"), check_cell_separator),
    (Pattern::from_bytes(b"$"), check_math_delimiter),
    (Pattern::from_bytes(b"#").followed_by(b"#"), check_atx_closing_sequence),
    (Pattern::from_bytes(b":").followed_by(b"/"), check_url_autolink),
    (Pattern::from_bytes(b"w").followed_by(b"w"), check_www_autolink),
];

static BLOCK_START_SCANNER: Scanner = build_scanner(BLOCK_START_RULES);
static INLINE_SCANNER: Scanner = build_scanner(INLINE_RULES);
static INLINE_AND_WHITESPACE_SCANNER: Scanner =
    build_scanner(INLINE_RULES).with_patterns(&IRREGULAR_WHITESPACE);

/// Returns a scanner for the patterns of `rules`. Each pattern has the same index as its rule.
const fn build_scanner<const N: usize>(rules: [EscapeRule; N]) -> Scanner {
    let mut patterns = [Pattern::from_bytes(b""); N];
    let mut index = 0;
    while index < N {
        patterns[index] = rules[index].0;
        index += 1;
    }
    Scanner::new(&patterns)
}

/// The prefilter for `INLINE_RULES` and `IRREGULAR_WHITESPACE`. See [`Scanner::find_with_prefilter`].
#[inline]
fn may_need_escape_or_collapsing(byte: u8, next: u8) -> bool {
    matches!(byte, b'!'..=b'&')
        | matches!(byte, b'['..=b'`')
        | (byte == b'*')
        | (byte == b':')
        | (byte == b'<')
        | (byte == b'|')
        | (byte == b'~')
        | ((byte == b'w') & (next == b'w'))
        | may_be_irregular_whitespace(byte, next)
}

/// Returns the index of the first character of `text` that [`apply_inline_rules`] must check.
pub(super) fn find_escape_candidate(text: &str) -> Option<usize> {
    INLINE_SCANNER.find_with_prefilter(text.as_bytes(), may_need_escape_or_collapsing)
}

/// Returns the index of the first escape candidate or the first whitespace that must be collapsed. Most text
/// contains neither, and is therefore scanned only once.
pub(super) fn find_escape_candidate_or_irregular_space(text: &str) -> Option<usize> {
    INLINE_AND_WHITESPACE_SCANNER.find_with_prefilter(text.as_bytes(), may_need_escape_or_collapsing)
}

/// Returns whether the last byte of `text` can start the pattern of an inline rule.
pub(super) fn ends_with_escape_candidate(text: &str) -> bool {
    text.bytes().next_back().and_then(|last_byte| INLINE_SCANNER.find_pattern_index(last_byte)).is_some()
}

/// Returns whether the first byte of `text` matches the pattern of a block start rule.
pub(super) fn may_start_block(text: &str) -> bool {
    text.bytes().next().and_then(|first_byte| BLOCK_START_SCANNER.find_pattern_index(first_byte)).is_some()
}

/// Returns the action for the start of a line, or `None` if more input is needed.
pub(super) fn apply_block_start_rules(context: EscapeContext) -> Option<EscapeAction> {
    if context.line_kind == LineKind::AfterFootnoteLabel && starts_with_unsafe_scheme(context)? {
        return Some(EscapeAction::InsertWordJoiner);
    }
    match BLOCK_START_SCANNER.find_pattern_index(context.first_byte()) {
        Some(rule_index) => {
            let (_, check_candidate) = BLOCK_START_RULES[rule_index];
            check_candidate(context)
        }
        None => Some(EscapeAction::Keep(0)),
    }
}

/// Returns the action for the escape candidate that starts `context.text`, or `None` if more input is needed.
pub(super) fn apply_inline_rules(context: EscapeContext) -> Option<EscapeAction> {
    match INLINE_SCANNER.find_pattern_index(context.first_byte()) {
        Some(rule_index) => {
            let (_, check_candidate) = INLINE_RULES[rule_index];
            check_candidate(context)
        }
        None => Some(EscapeAction::Keep(1)),
    }
}

/// Returns the action that escapes the first byte of a line if `needs_escape`. Otherwise the action consumes
/// no input, because the inline rules still apply to that byte.
fn escape_block_start_if(needs_escape: bool) -> Option<EscapeAction> {
    Some(if needs_escape { EscapeAction::EscapeEach(1) } else { EscapeAction::Keep(0) })
}

/// Returns the action that consumes one byte, and escapes it if `needs_escape`.
fn escape_byte_if(needs_escape: bool) -> Option<EscapeAction> {
    Some(if needs_escape { EscapeAction::EscapeEach(1) } else { EscapeAction::Keep(1) })
}

/// Returns whether the text starts with a script or `data:` URL scheme, or `None` if more input is needed.
///
/// A parser without footnote support reads `[^1]: javascript:go()` as a link reference definition, which
/// turns each `[^1]` into a link. The parser decodes character references there, so `javascript&#58;` also
/// counts.
fn starts_with_unsafe_scheme(context: EscapeContext) -> Option<bool> {
    let (end, next) = context.scan_while(0, |byte| byte.is_ascii_alphabetic())?;
    let scheme = Scheme::from_url(&format!("{}:", &context.text[..end]));
    let is_scheme = end > 0
        && matches!(next, Peeked::Char(':' | '&'))
        && !context.peek_at(end + 1)?.is_marker_terminator();
    Some(is_scheme && matches!(scheme, Scheme::Script | Scheme::Data))
}

/// Escapes the delimiter of an
/// [ordered list marker](https://spec.commonmark.org/0.31.2/#ordered-list-marker): `1986. A year` becomes
/// `1986\. A year`.
fn check_ordered_list_marker(context: EscapeContext) -> Option<EscapeAction> {
    let (digit_count, next) = context.scan_while(0, |byte| byte.is_ascii_digit())?;
    let is_marker = digit_count <= 9
        && matches!(next, Peeked::Char('.' | ')'))
        && context.peek_at(digit_count + 1)?.is_marker_terminator();
    Some(if is_marker { EscapeAction::EscapeAt(digit_count) } else { EscapeAction::Keep(0) })
}

/// Escapes a run that could be a bullet list marker (`* a`), a thematic break (`___`) or a code fence
/// (`~~~`). The inline rules would keep such a run if it has whitespace on both sides.
fn check_bullet_thematic_break_or_fence(context: EscapeContext) -> Option<EscapeAction> {
    let (run_length, _) = context.scan_run()?;
    let is_short_tilde_run = context.first_byte() == b'~' && run_length < 3;
    Some(if is_short_tilde_run { EscapeAction::Keep(0) } else { EscapeAction::EscapeEach(run_length) })
}

/// Escapes a [block quote marker](https://spec.commonmark.org/0.31.2/#block-quote-marker).
fn check_block_quote_marker(_: EscapeContext) -> Option<EscapeAction> {
    escape_block_start_if(true)
}

/// Escapes the opening sequence of an [ATX heading](https://spec.commonmark.org/0.31.2/#atx-headings).
fn check_atx_heading(context: EscapeContext) -> Option<EscapeAction> {
    let (run_length, next) = context.scan_run()?;
    escape_block_start_if((1..=6).contains(&run_length) && next.is_marker_terminator())
}

/// Escapes a `-` or `+` that is a
/// [bullet list marker](https://spec.commonmark.org/0.31.2/#bullet-list-marker), or that
/// [`check_delimiter_line`] escapes.
fn check_bullet_or_delimiter_line(context: EscapeContext) -> Option<EscapeAction> {
    if context.peek_at(1)?.is_marker_terminator() {
        escape_block_start_if(true)
    } else {
        check_delimiter_line(context)
    }
}

/// Escapes a whole line that is a [thematic break] (`---`), a [setext heading underline] (`===`) or the
/// [delimiter row] of a table (`| - |`).
///
/// [thematic break]: https://spec.commonmark.org/0.31.2/#thematic-breaks
/// [setext heading underline]: https://spec.commonmark.org/0.31.2/#setext-heading-underline
/// [delimiter row]: https://github.github.com/gfm/#delimiter-row
fn check_delimiter_line(context: EscapeContext) -> Option<EscapeAction> {
    let (end, next) = context.scan_while(0, |byte| matches!(byte, b'-' | b'=' | b'|' | b':' | b' '))?;
    let line = &context.text[..end];
    let hyphen_count = line.matches('-').count();
    let is_thematic_break =
        |min_hyphens| hyphen_count >= min_hyphens && line.trim_matches(['-', ' ']).is_empty();
    escape_block_start_if(
        next.may_be_line_ending()
            && match context.line_kind {
                LineKind::ParagraphContinuation => {
                    hyphen_count > 0 || line.trim_matches('=').is_empty() || next == Peeked::BeyondLimit
                }
                // The list marker counts as one hyphen of a thematic break, and pulldown-cmark parses it as
                // the first column of a delimiter row.
                LineKind::AfterBulletMarker | LineKind::AfterUncheckedTaskMarker => {
                    is_thematic_break(2) || line.contains('|')
                }
                _ => is_thematic_break(3),
            },
    )
}

/// Escapes a [delimiter run](https://spec.commonmark.org/0.31.2/#delimiter-run), except in the two positions
/// where it can never open or close emphasis: between spaces (`2 * 3`), and `_` within a word (`snake_case`).
fn check_delimiter_run(context: EscapeContext) -> Option<EscapeAction> {
    let (run_length, next) = context.scan_run()?;
    let is_literal = match (CharClass::from_char(context.preceding_char), next.to_char_class()) {
        (CharClass::Whitespace, CharClass::Whitespace) => true,
        (CharClass::Word, CharClass::Word) => context.first_byte() == b'_',
        _ => false,
    };
    Some(if is_literal { EscapeAction::Keep(run_length) } else { EscapeAction::EscapeEach(run_length) })
}

/// Escapes every backtick and `[`.
fn check_code_span_or_link_opener(_: EscapeContext) -> Option<EscapeAction> {
    escape_byte_if(true)
}

/// Escapes a `]` that would close an open bracket, or complete `[x]` in an unchecked task list item.
/// cmark-gfm renders the item as checked if `[x]` occurs anywhere on its first line.
fn check_link_text_or_task_marker_end(context: EscapeContext) -> Option<EscapeAction> {
    escape_byte_if(
        context.is_in_brackets
            || (context.line_kind == LineKind::AfterUncheckedTaskMarker
                && matches!(context.preceding_char, 'x' | 'X')),
    )
}

/// Escapes a `!` that would turn the following link into an image. Only the `[` of markup matters, because
/// every `[` in text is escaped.
///
/// Also escapes the `!` of a link such as `[!tip](/url)` at the start of a paragraph. In a block quote, a
/// parser that supports alert titles, such as comrak, would read that link as an alert.
fn check_image_or_alert(context: EscapeContext) -> Option<EscapeAction> {
    if context.is_in_leading_link && context.line_kind == LineKind::ParagraphStart {
        let (end, next) = context.scan_while(1, |byte| byte.is_ascii_alphabetic())?;
        if next == Peeked::Markup(b']') && Alert::from_name(&context.text[1..end]).is_some() {
            return escape_byte_if(true);
        }
    }
    escape_byte_if(context.peek_at(1)? == Peeked::Markup(b'['))
}

/// Escapes a `<` that could start [raw HTML] (`<b`, `</`, `<!`, `<?`) or an [autolink] (`<1@example.org>`).
///
/// [raw HTML]: https://spec.commonmark.org/0.31.2/#raw-html
/// [autolink]: https://spec.commonmark.org/0.31.2/#autolinks
fn check_tag_or_autolink(context: EscapeContext) -> Option<EscapeAction> {
    if let Peeked::Char('a'..='z' | 'A'..='Z' | '/' | '!' | '?') = context.peek_at(1)? {
        return escape_byte_if(true);
    }
    let is_email_local_part =
        |byte: u8| byte.is_ascii_alphanumeric() || b".!#$%&'*+/=?^_`{|}~-".contains(&byte);
    escape_byte_if(match context.scan_while(1, is_email_local_part)? {
        (end, Peeked::Char('@')) => end > 1,
        (_, Peeked::Markup(byte)) => is_email_local_part(byte),
        (_, next) => next == Peeked::BeyondLimit,
    })
}

/// Escapes a `&` that could start a
/// [character reference](https://spec.commonmark.org/0.31.2/#entity-and-numeric-character-references).
fn check_character_reference(context: EscapeContext) -> Option<EscapeAction> {
    escape_byte_if(
        matches!(context.peek_at(1)?, Peeked::Char(next) if next.is_ascii_alphanumeric() || next == '#'),
    )
}

/// Escapes a backslash before ASCII punctuation, markup or a line ending.
fn check_backslash_escape_or_hard_break(context: EscapeContext) -> Option<EscapeAction> {
    let is_literal = matches!(context.peek_at(1)?, Peeked::Char(next) if !next.is_ascii_punctuation());
    escape_byte_if(!is_literal)
}

/// Escapes a `|` in a table cell.
fn check_cell_separator(context: EscapeContext) -> Option<EscapeAction> {
    escape_byte_if(context.line_kind.is_in_cell())
}

/// Escapes the closing sequence of an [ATX heading](https://spec.commonmark.org/0.31.2/#atx-headings). A
/// parser would remove the trailing `##` of `# Issue ##`.
fn check_atx_closing_sequence(context: EscapeContext) -> Option<EscapeAction> {
    if context.line_kind != LineKind::Heading || context.preceding_char != ' ' {
        return escape_byte_if(false);
    }
    let (_, next) = context.scan_run()?;
    escape_byte_if(next.may_be_line_ending())
}

/// Defers the decision for every `$`.
fn check_math_delimiter(_: EscapeContext) -> Option<EscapeAction> {
    Some(EscapeAction::DeferDollar)
}

/// Applies [`check_extended_autolink`] to a `://` that could follow `http`, `https` or `ftp`.
fn check_url_autolink(context: EscapeContext) -> Option<EscapeAction> {
    if matches!(context.preceding_char, 'p' | 's' | 'P' | 'S') {
        check_extended_autolink(context, "://", 0)
    } else {
        escape_byte_if(false)
    }
}

/// Applies [`check_extended_autolink`] to a `www.` after a character that can precede an autolink.
fn check_www_autolink(context: EscapeContext) -> Option<EscapeAction> {
    if context.preceding_char.is_whitespace() || "([*_~`>".contains(context.preceding_char) {
        check_extended_autolink(context, "www.", 3)
    } else {
        escape_byte_if(false)
    }
}

/// Checks a bare URL, if `context.text` starts with `prefix`.
///
/// GFM parses a bare URL up to the next space as an [extended autolink], and recognizes no escapes or markup
/// inside it. In `https://a.b/\<img>` the backslash becomes part of the link, and the tag becomes raw HTML.
///
/// A URL is therefore kept unchanged only if it needs no escape and is not adjacent to markup. Otherwise the
/// byte at `escape_offset` in `prefix` is escaped, as in `https\://`, which prevents the autolink.
///
/// Only pandoc finds an autolink in link text. There it is prevented only if it could expose raw HTML.
///
/// [extended autolink]: https://github.github.com/gfm/#autolinks-extension-
fn check_extended_autolink(
    context: EscapeContext,
    prefix: &str,
    escape_offset: usize,
) -> Option<EscapeAction> {
    let bytes = context.text.as_bytes();
    if !bytes.starts_with(prefix.as_bytes()) {
        let is_partial_prefix =
            context.followed_by == FollowedBy::Unknown && prefix.as_bytes().starts_with(bytes);
        return if is_partial_prefix { None } else { Some(EscapeAction::Keep(1)) };
    }
    let url_length = bytes.iter().take(MAX_AUTOLINK_BYTES).take_while(|&&byte| byte != b' ').count();
    // Whether a parser would end the autolink exactly at the end of the URL.
    let is_terminated = match context.followed_by {
        _ if url_length == MAX_AUTOLINK_BYTES => false,
        _ if url_length < bytes.len() => true,
        FollowedBy::Unknown => return None,
        FollowedBy::Markup(byte) => byte == b'<' || (byte == b']' && context.is_in_link),
        FollowedBy::ClosersAndWhitespace(_) | FollowedBy::LineEnding => true,
    };
    let is_alphanumeric_at = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_alphanumeric);
    let is_literal_at = |index: usize| match bytes[index] {
        b'*' | b'~' | b'`' | b'[' | b'<' | b'\\' | b'$' => false,
        b'_' => is_alphanumeric_at(index - 1) && is_alphanumeric_at(index + 1),
        b'&' => !starts_with_character_reference(&context.text[index..url_length]),
        b'|' => !context.line_kind.is_in_cell(),
        _ => true,
    };
    Some(match is_terminated {
        true if context.is_in_link
            && !context.text[..url_length].contains(['`', '[', ']', '<', '\\', '$']) =>
        {
            EscapeAction::Keep(1)
        }
        true if !context.is_in_link && (1..url_length).all(is_literal_at) => EscapeAction::Keep(url_length),
        _ => EscapeAction::EscapeAt(escape_offset),
    })
}

/// Returns whether a parser would decode a character reference at the start of `text`, which must start
/// with `&`.
pub(super) fn starts_with_character_reference(text: &str) -> bool {
    let semicolon_index =
        1 + text.bytes().skip(1).take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    let reference = text.as_bytes().get(..=semicolon_index).filter(|reference| reference.ends_with(b";"));
    reference.is_some_and(|reference| reference[1] == b'#' || htmlize::ENTITIES.contains_key(reference))
}

/// Returns whether a parser could find an HTML tag or an autolink at the start of `text`, which must start
/// with `<`. The end of `text` is treated as a line ending.
pub(super) fn may_start_tag_or_autolink(text: &str) -> bool {
    let context = EscapeContext {
        preceding_char: ' ',
        text,
        followed_by: FollowedBy::LineEnding,
        line_kind: LineKind::ParagraphStart,
        is_in_link: false,
        is_in_leading_link: false,
        is_in_brackets: false,
    };
    matches!(check_tag_or_autolink(context), Some(EscapeAction::EscapeEach(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefilter_accepts_all_inline_rules_and_irregular_whitespace() {
        INLINE_AND_WHITESPACE_SCANNER.assert_valid_prefilter(may_need_escape_or_collapsing);
    }
}

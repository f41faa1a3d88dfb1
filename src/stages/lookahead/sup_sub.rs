//! Converts superscripts, subscripts and ruby text to ordinary inline content.
//!
//! Each span is buffered until its end, and is then emitted in one of three forms: unchanged (`1st`, `[2]`),
//! as Unicode characters (`x²`), or in parentheses after a marker (`x^(n/2)`).

use crate::event::Inline;
use crate::event::buffer::{Entry, EventBuffer};
use crate::event::unresolved::{ContainerKind, Event, Sink, SupSub};
use crate::stages::pass::LookaheadPass;
use crate::text::{is_blank, is_invisible};

const ORDINAL_SUFFIXES: [&str; 6] = ["st", "nd", "rd", "th", "º", "ª"];

/// Maps each character in `from` to the character at the same index in `to`.
struct CharacterMap {
    from: &'static str,
    to: &'static str,
}

const SUPERSCRIPTS: CharacterMap = CharacterMap {
    from: "0123456789+-−=()abcdefghijklmnoprstuvwxyz",
    to: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ",
};
const SUBSCRIPTS: CharacterMap = CharacterMap {
    from: "0123456789+-−=()aehijklmnoprstuvx",
    to: "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ",
};

impl CharacterMap {
    fn get(&self, character: char) -> Option<char> {
        let index = self.from.chars().position(|candidate| candidate == character)?;
        self.to.chars().nth(index)
    }
}

#[derive(Default)]
pub(crate) struct SupSubPass {
    /// The open spans, outermost first.
    spans: Vec<Span>,
    /// The number of outermost `spans` that exceeded the window. These have emitted their opening marker, and
    /// buffer nothing.
    committed_count: usize,
    /// Whether the preceding text ends with an ASCII digit.
    is_after_digit: bool,
    /// Whether a code block is open. Spans do not apply to its content.
    is_in_code_block: bool,
    /// An empty buffer whose allocation the next span reuses.
    spare_buffer: EventBuffer,
}

struct Span {
    kind: SupSub,
    /// Whether the span directly follows an ASCII digit, as in `1<sup>st</sup>`.
    is_after_digit: bool,
    buffer: EventBuffer,
}

impl SupSubPass {
    /// Appends `entry` to the innermost uncommitted span, or forwards it if there is none.
    fn emit_entry(&mut self, entry: Entry<&str>, next: &mut impl Sink) {
        match self.spans[self.committed_count..].last_mut() {
            Some(span) => entry.send_to(&mut span.buffer),
            None => entry.send_to(next),
        }
    }

    fn start_span(&mut self, kind: SupSub) {
        self.spans.push(Span {
            kind,
            is_after_digit: self.is_after_digit,
            buffer: std::mem::take(&mut self.spare_buffer),
        });
    }

    /// Ends the innermost span and returns its kind, or `None` if no span is open.
    fn end_span(&mut self, next: &mut impl Sink) -> Option<SupSub> {
        let mut span = self.spans.pop()?;
        if self.committed_count > self.spans.len() {
            self.committed_count -= 1;
            next.push_text(")");
        } else {
            match self.spans[self.committed_count..].last_mut() {
                Some(parent) => span.emit_content(&mut parent.buffer),
                None => span.emit_content(next),
            }
        }
        span.buffer.clear();
        self.spare_buffer = span.buffer;
        self.is_after_digit = false;
        Some(span.kind)
    }

    /// Ends all open spans, forwards `event`, and starts the spans again. A span cannot contain a block
    /// event or a line break.
    fn split_spans_around(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        let innermost_kind = self.end_span(next);
        self.is_after_digit = false;
        match innermost_kind {
            Some(kind) => {
                self.split_spans_around(event, next);
                self.start_span(kind);
            }
            None => next.push_event(event),
        }
    }
}

/// The properties of a span's content that determine its output form.
struct SpanContent {
    /// The concatenation of all text entries.
    text: String,
    visible_entry_count: usize,
    /// Whether all events are compatible with replacing the text by Unicode characters.
    is_text_only: bool,
    has_footnote_reference: bool,
}

impl SpanContent {
    fn from_entries<'a>(entries: impl Iterator<Item = Entry<&'a str>>) -> Self {
        let mut content = Self {
            text: String::new(),
            visible_entry_count: 0,
            is_text_only: true,
            has_footnote_reference: false,
        };
        for entry in entries {
            content.visible_entry_count += usize::from(is_visible(&entry));
            match entry {
                Entry::Text(fragment) => content.text.push_str(fragment),
                Entry::Event(Event::Inline(
                    Inline::EmphasisStart(_)
                    | Inline::EmphasisEnd(_)
                    | Inline::Anchor(_)
                    | Inline::HeadingId(_)
                    | Inline::Marker(_)
                    | Inline::WordSeparator,
                )) => {}
                Entry::Event(event) => {
                    content.is_text_only = false;
                    content.has_footnote_reference |=
                        matches!(event, Event::Inline(Inline::FootnoteReference(_)));
                }
            }
        }
        content
    }
}

impl Span {
    /// Selects the output form for the buffered content, and sends the result to `sink`.
    fn emit_content(&mut self, sink: &mut impl Sink) {
        let entries = self.buffer.read_all();
        let content = SpanContent::from_entries(entries.clone());
        let text = content.text.trim_matches(is_invisible);

        // A footnote reference is already rendered as a superscript, and has its own brackets.
        if content.has_footnote_reference {
            if matches!(text, "[]" | "()") {
                emit_events_only(entries, sink);
            } else {
                entries.for_each(|entry| entry.send_to(sink));
            }
            return;
        }

        let is_ordinal =
            self.kind == SupSub::Superscript && self.is_after_digit && ORDINAL_SUFFIXES.contains(&text);
        let unicode_text =
            if content.is_text_only && !is_ordinal { to_unicode(text, self.kind) } else { None };
        if content.visible_entry_count == 0 || is_ordinal || (unicode_text.is_none() && is_bracketed(text)) {
            entries.for_each(|entry| entry.send_to(sink));
            return;
        }

        // Leading and trailing whitespace moves outside the span.
        if content.text.starts_with(char::is_whitespace) {
            sink.push_text(" ");
        }
        if let Some(unicode_text) = unicode_text {
            emit_events_only(entries, sink);
            sink.push_text(&unicode_text);
        } else {
            emit_opening_marker(self.kind, sink);
            emit_trimmed_entries(entries, content.visible_entry_count, sink);
            sink.push_text(")");
        }
        if content.text.ends_with(char::is_whitespace) {
            sink.push_text(" ");
        }
    }
}

fn is_visible(entry: &Entry<&str>) -> bool {
    match entry {
        Entry::Text(text) => !is_blank(text),
        Entry::Event(event) => matches!(event, Event::Inline(inline) if inline.is_visible()),
    }
}

/// Sends the events in `entries` to `sink`, and drops the text.
fn emit_events_only<'a>(entries: impl Iterator<Item = Entry<&'a str>>, sink: &mut impl Sink) {
    for entry in entries {
        if let Entry::Event(event) = entry {
            sink.push_event(&event);
        }
    }
}

/// Sends `entries` to `sink`, without the whitespace before the first and after the last visible content.
fn emit_trimmed_entries<'a>(
    entries: impl Iterator<Item = Entry<&'a str>>,
    visible_entry_count: usize,
    sink: &mut impl Sink,
) {
    let mut visited_count = 0;
    for entry in entries {
        let is_leading = visited_count == 0;
        visited_count += usize::from(is_visible(&entry));
        let is_trailing = visited_count == visible_entry_count;
        match entry {
            Entry::Text(text) => {
                let text = if is_leading { text.trim_start() } else { text };
                sink.push_text(if is_trailing { text.trim_end() } else { text });
            }
            Entry::Event(event) => sink.push_event(&event),
        }
    }
}

/// Emits `^(` for a superscript, `_(` for a subscript, and `(` for ruby text.
fn emit_opening_marker(kind: SupSub, sink: &mut impl Sink) {
    match kind {
        SupSub::Superscript => sink.push_text("^"),
        SupSub::Subscript => sink.push_event(&Event::Inline(Inline::SubscriptMarker)),
        SupSub::RubyText => {}
    }
    sink.push_text("(");
}

/// Returns `text` in Unicode superscript or subscript characters, or `None` if a character has no such form.
fn to_unicode(text: &str, kind: SupSub) -> Option<String> {
    let character_map = match kind {
        SupSub::Superscript => SUPERSCRIPTS,
        SupSub::Subscript => SUBSCRIPTS,
        SupSub::RubyText => return None,
    };
    text.chars().map(|character| character_map.get(character)).collect()
}

/// Returns whether brackets already delimit `text`, so that it needs no marker. This is true for a sequence
/// of citations such as `[1], [2]`, and false for `(a) + (b)`.
fn is_bracketed(text: &str) -> bool {
    (text.starts_with('[') && text.ends_with(']'))
        || (text.starts_with('（') && text.ends_with('）'))
        || text
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            .is_some_and(has_balanced_parentheses)
}

fn has_balanced_parentheses(text: &str) -> bool {
    let mut depth = 0_usize;
    for character in text.chars() {
        match character {
            '(' => depth += 1,
            ')' if depth == 0 => return false,
            ')' => depth -= 1,
            _ => {}
        }
    }
    depth == 0
}

impl LookaheadPass for SupSubPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        !self.spans.is_empty()
            || self.is_after_digit
            || self.is_in_code_block
            || matches!(event, Event::SupSubStart(_) | Event::SupSubEnd)
    }

    fn handles_text(&mut self, text: &str) -> bool {
        if let Some(last_byte) = text.as_bytes().last() {
            self.is_after_digit = last_byte.is_ascii_digit();
        }
        !self.spans.is_empty() && !self.is_in_code_block
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match *event {
            Event::SupSubStart(kind) => self.start_span(kind),
            Event::SupSubEnd => {
                self.end_span(next);
            }
            Event::Inline(Inline::LineBreak) => self.split_spans_around(event, next),
            Event::Fence { .. } | Event::End(ContainerKind::CodeBlock) => {
                self.is_in_code_block = matches!(event, Event::Fence { .. });
                self.split_spans_around(event, next);
            }
            _ if self.is_in_code_block => next.push_event(event),
            _ if event.is_inline() => self.emit_entry(Entry::Event(*event), next),
            _ => self.split_spans_around(event, next),
        }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        self.emit_entry(Entry::Text(text), next);
    }

    fn buffered_bytes(&self) -> Option<usize> {
        (self.committed_count < self.spans.len())
            .then(|| self.spans[self.committed_count..].iter().map(|span| span.buffer.size()).sum())
    }

    /// Selects the parenthesized form for the outermost uncommitted span.
    fn commit(&mut self, next: &mut impl Sink) {
        let span = &mut self.spans[self.committed_count];
        emit_opening_marker(span.kind, next);
        span.buffer.flush(next);
        self.committed_count += 1;
    }
}

//! Separates tooltips and screen reader text from the text around them.

use crate::event::Inline;
use crate::event::buffer::{Entry, EventBuffer};
use crate::event::unresolved::{AnnotationKind, Event, Sink};
use crate::stages::pass::LookaheadPass;
use crate::text::{is_blank, is_invisible, is_sentence_terminator};

#[derive(Default)]
pub(crate) struct AnnotationPass {
    /// The kind of the buffered annotation, or `None` if nothing is buffered.
    kind: Option<AnnotationKind>,
    buffer: EventBuffer,
    /// Whether an annotation has ended, and no content has followed it in its paragraph.
    is_space_pending: bool,
}

impl AnnotationPass {
    /// Flushes the buffered annotation in parentheses, as part of the current line.
    fn flush_parenthesized(&mut self, next: &mut impl Sink) {
        let entries: Vec<_> = self.buffer.read_all().collect();
        let first_index = entries.iter().position(is_content).unwrap_or(0);
        let last_index = entries.iter().rposition(is_content).unwrap_or(0);
        let has_parentheses = matches!(
            (entries.get(first_index), entries.get(last_index)),
            (Some(Entry::Text(first)), Some(Entry::Text(last)))
                if first.trim_start().starts_with('(') && last.trim_end().ends_with(')')
        );
        next.push_text(if has_parentheses { " " } else { " (" });
        for (index, entry) in entries.iter().enumerate() {
            let mut text = match *entry {
                Entry::Text(text) => text,
                Entry::Event(Event::Boundary | Event::Inline(Inline::LineBreak)) => " ",
                Entry::Event(event) => {
                    next.push_event(&event);
                    continue;
                }
            };
            if index <= first_index {
                text = text.trim_start_matches(is_invisible);
            }
            if index >= last_index {
                text = text.trim_end_matches(is_invisible);
            }
            next.push_text(text);
        }
        next.push_text(if has_parentheses { "" } else { ")" });
        self.buffer.clear();
    }

    fn end_annotation(&mut self, next: &mut impl Sink) {
        let kind = self.kind.take();
        if kind.is_some() && !self.buffer.read_all().any(|entry| is_content(&entry)) {
            self.buffer.flush(next);
            return;
        }
        match kind {
            Some(AnnotationKind::Parenthesized) => self.flush_parenthesized(next),
            Some(AnnotationKind::Spaced) => self.commit(next),
            None => {}
        }
        self.is_space_pending = true;
    }
}

fn is_content(entry: &Entry<&str>) -> bool {
    match entry {
        Entry::Text(text) => !is_blank(text),
        Entry::Event(event) => matches!(event, Event::Inline(inline) if inline.is_visible()),
    }
}

/// Returns whether `character` is punctuation that attaches to the preceding word.
fn is_closing_punctuation(character: char) -> bool {
    is_sentence_terminator(character) || ",;:)]}”’»，、；：）".contains(character)
}

impl LookaheadPass for AnnotationPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.kind.is_some()
            || self.is_space_pending
            || matches!(event, Event::AnnotationStart(_) | Event::AnnotationEnd)
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.kind.is_some() || self.is_space_pending
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match *event {
            Event::AnnotationStart(kind) => self.kind = Some(kind),
            Event::AnnotationEnd => self.end_annotation(next),
            _ if self.kind.is_some() && (event.is_inline() || matches!(event, Event::Boundary)) => {
                self.buffer.push_event(event);
            }
            _ => {
                // An annotation that contains a list or a similar block cannot be part of a line.
                if self.kind.is_some() {
                    self.commit(next);
                }
                self.is_space_pending &= event.is_inline() && !event.is_content();
                next.push_event(event);
            }
        }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        if self.kind.is_some() {
            self.buffer.push_text(text);
            return;
        }
        self.is_space_pending = false;
        if !text.starts_with(|first: char| first.is_whitespace() || is_closing_punctuation(first)) {
            next.push_text(" ");
        }
        next.push_text(text);
    }

    fn buffered_bytes(&self) -> Option<usize> {
        self.kind.map(|_| self.buffer.size())
    }

    /// Flushes the buffered annotation after a space, without parentheses.
    fn commit(&mut self, next: &mut impl Sink) {
        next.push_text(" ");
        self.buffer.flush(next);
        self.kind = None;
        self.is_space_pending = false;
    }
}

//! Moves footnote definitions to positions where Markdown allows them.
//!
//! A definition inside a paragraph, or inside a container such as a table cell, is deferred until the end of
//! the outermost enclosing block.

use crate::event::buffer::{EVENT_SIZE_BYTES, Entry, EventBuffer};
use crate::event::unresolved::{Container, ContainerKind, Event, FootnotePosition, Sink};
use crate::event::{Emphasis, Inline};
use crate::stages::pass::LookaheadPass;

#[derive(Default)]
pub(crate) struct FootnotePlacementPass {
    /// The deferred definitions.
    buffer: EventBuffer,
    is_in_deferred_definition: bool,
    /// The spans whose start event is in `buffer` and whose end event has not arrived.
    deferred_spans: Vec<SpanKind>,
    /// The number of containers that are open in the output.
    open_container_count: usize,
    /// How many of the open containers are lists. A list has no markup apart from its items, so a definition
    /// can be emitted between two items.
    open_list_count: usize,
    heading: HeadingState,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum HeadingState {
    #[default]
    Outside,
    Open,
    /// The heading was closed in the output to emit a definition that exceeded the window.
    ClosedEarly,
}

/// A kind of span that can start on one side of a definition's boundary and end on the other side.
#[derive(Clone, Copy, PartialEq)]
enum SpanKind {
    Emphasis(Emphasis),
    Code,
    Link,
    SupSub,
    Tab,
    Panel,
}

impl SpanKind {
    fn from_start_event(event: &Event<&str>) -> Option<Self> {
        match *event {
            Event::Inline(Inline::EmphasisStart(emphasis)) => Some(Self::Emphasis(emphasis)),
            Event::Inline(Inline::CodeStart) => Some(Self::Code),
            Event::Inline(Inline::LinkStart { .. }) => Some(Self::Link),
            Event::SupSubStart(_) => Some(Self::SupSub),
            Event::TabStart { .. } => Some(Self::Tab),
            Event::PanelStart { .. } => Some(Self::Panel),
            _ => None,
        }
    }

    fn from_end_event(event: &Event<&str>) -> Option<Self> {
        match *event {
            Event::Inline(Inline::EmphasisEnd(emphasis)) => Some(Self::Emphasis(emphasis)),
            Event::Inline(Inline::CodeEnd) => Some(Self::Code),
            Event::Inline(Inline::LinkEnd) => Some(Self::Link),
            Event::SupSubEnd => Some(Self::SupSub),
            Event::TabEnd => Some(Self::Tab),
            Event::PanelEnd => Some(Self::Panel),
            _ => None,
        }
    }
}

impl FootnotePlacementPass {
    /// Defers `end_event` if and only if the span's start event is deferred. An end event that was emitted
    /// before its start event would leave the span open forever.
    fn end_span(&mut self, kind: SpanKind, end_event: &Event<&str>, next: &mut impl Sink) {
        match self.deferred_spans.iter().position(|&deferred_kind| deferred_kind == kind) {
            Some(index) => {
                self.deferred_spans.swap_remove(index);
                self.buffer.push_event(end_event);
            }
            None => next.push_event(end_event),
        }
    }

    /// Forwards `event`, and updates the state of the open containers.
    fn forward_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match *event {
            Event::Start(container) => {
                self.open_container_count += 1;
                self.open_list_count += usize::from(container.kind() == ContainerKind::List);
                if container.kind() == ContainerKind::Heading {
                    self.heading = HeadingState::Open;
                }
            }
            Event::End(kind) => {
                self.open_container_count -= 1;
                self.open_list_count -= usize::from(kind == ContainerKind::List);
                if kind == ContainerKind::Heading
                    && std::mem::take(&mut self.heading) == HeadingState::ClosedEarly
                {
                    // The rest of the heading was emitted as a paragraph.
                    next.push_event(&Event::Boundary);
                    return;
                }
            }
            _ => {}
        }
        next.push_event(event);
    }

    /// Emits the deferred definitions if no container is open.
    fn flush_if_top_level(&mut self, next: &mut impl Sink) {
        if self.open_container_count == 0 && !self.buffer.is_empty() {
            self.buffer.flush(next);
            self.deferred_spans.clear();
        }
    }
}

impl LookaheadPass for FootnotePlacementPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        !self.buffer.is_empty() || matches!(event, Event::Start(_) | Event::End(_))
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.is_in_deferred_definition
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        if let Some(kind) = SpanKind::from_end_event(event) {
            self.end_span(kind, event, next);
            return;
        }
        match *event {
            _ if self.is_in_deferred_definition => {
                self.is_in_deferred_definition =
                    !matches!(event, Event::End(ContainerKind::FootnoteDefinition));
                if let Some(kind) = SpanKind::from_start_event(event) {
                    self.deferred_spans.push(kind);
                }
                self.buffer.push_event(event);
            }
            Event::Start(Container::FootnoteDefinition(position))
                if position == FootnotePosition::Inline
                    || self.open_container_count > self.open_list_count =>
            {
                if position != FootnotePosition::Inline {
                    // Keeps the blocks before and after the definition from merging.
                    next.push_event(&Event::Boundary);
                }
                self.is_in_deferred_definition = true;
                self.buffer.push_event(&Event::Start(Container::FootnoteDefinition(FootnotePosition::Block)));
            }
            Event::Start(_) => {
                self.flush_if_top_level(next);
                self.forward_event(event, next);
            }
            Event::End(_) => {
                self.forward_event(event, next);
                self.flush_if_top_level(next);
            }
            Event::Boundary | Event::ThematicBreak => {
                self.flush_if_top_level(next);
                next.push_event(event);
            }
            _ => next.push_event(event),
        }
    }

    fn process_text(&mut self, text: &str, _next: &mut impl Sink) {
        self.buffer.push_text(text);
    }

    fn buffered_bytes(&self) -> Option<usize> {
        // The end event of each deferred span is counted in advance. The size can therefore grow only inside
        // a definition, so no commit happens where a definition is impossible, such as in a code block.
        (!self.buffer.is_empty()).then(|| self.buffer.size() + EVENT_SIZE_BYTES * self.deferred_spans.len())
    }

    /// Emits the deferred definitions at the current position, after closing an open heading.
    fn commit(&mut self, next: &mut impl Sink) {
        let is_in_heading = self.heading == HeadingState::Open;
        if is_in_heading {
            next.push_event(&Event::End(ContainerKind::Heading));
        }
        // The rest of a definition that is still open is forwarded like any other content.
        self.is_in_deferred_definition = false;
        self.deferred_spans.clear();
        let mut buffer = std::mem::take(&mut self.buffer);
        for entry in buffer.read_all() {
            match entry {
                Entry::Event(event) => self.forward_event(&event, next),
                Entry::Text(text) => next.push_text(text),
            }
        }
        // This must follow the loop, because a heading inside a definition overwrites `self.heading`.
        if is_in_heading {
            self.heading = HeadingState::ClosedEarly;
        }
    }
}

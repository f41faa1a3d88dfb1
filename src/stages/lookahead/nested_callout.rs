//! Converts a callout in a list item, a block quote or a footnote to a block quote that starts with a label such as
//! `**Note:**`, because GitHub renders an alert only at the top level. The writer labels a callout in a table cell.

use crate::event::buffer::{Entry, EventBuffer};
use crate::event::unresolved::{Container, ContainerKind, Event, Sink};
use crate::event::{Alert, Emphasis, Inline};
use crate::stages::pass::LookaheadPass;
use crate::text::split_invisible;

#[derive(Default)]
pub(crate) struct NestedCalloutPass {
    /// The number of open list items, block quotes and footnote definitions.
    depth: usize,
    is_in_table: bool,
    /// Whether bold is active in the output.
    is_bold: bool,
    /// The kind of the nested callout that has no content yet. An empty callout gets no label.
    pending_alert: Option<Alert>,
    /// The inline events that precede the first content of that callout, and that must follow its label.
    buffer: EventBuffer,
}

impl NestedCalloutPass {
    /// Forwards `event`, and updates the state that depends on it.
    fn forward_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        let is_counted = |kind| {
            matches!(kind, ContainerKind::Item | ContainerKind::Quote | ContainerKind::FootnoteDefinition)
        };
        match *event {
            Event::Start(Container::Table(_)) => self.is_in_table = true,
            Event::End(ContainerKind::Table) => self.is_in_table = false,
            Event::Start(container) if is_counted(container.kind()) => self.depth += 1,
            Event::End(kind) if is_counted(kind) => self.depth = self.depth.saturating_sub(1),
            Event::Inline(Inline::EmphasisStart(Emphasis::Bold)) => self.is_bold = true,
            Event::Inline(Inline::EmphasisEnd(Emphasis::Bold)) => self.is_bold = false,
            _ => {}
        }
        next.push_event(event);
    }

    fn flush_buffer(&mut self, next: &mut impl Sink) {
        for entry in std::mem::take(&mut self.buffer).read_all() {
            if let Entry::Event(event) = entry {
                self.forward_event(&event, next);
            }
        }
    }
}

impl LookaheadPass for NestedCalloutPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.pending_alert.is_some()
            || matches!(
                event,
                Event::Start(_)
                    | Event::End(_)
                    | Event::Inline(
                        Inline::EmphasisStart(Emphasis::Bold) | Inline::EmphasisEnd(Emphasis::Bold)
                    )
            )
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.pending_alert.is_some()
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        if self.pending_alert.is_some() {
            match event {
                Event::Boundary | Event::Inline(Inline::LineBreak) => return,
                Event::Inline(inline) if !inline.is_content() => return self.buffer.push_event(event),
                Event::End(_) => {
                    self.pending_alert = None;
                    self.flush_buffer(next);
                }
                _ => self.commit(next),
            }
        }
        match *event {
            Event::Start(Container::Quote(Some(alert))) if self.depth > 0 && !self.is_in_table => {
                self.pending_alert = Some(alert);
                self.forward_event(&Event::Start(Container::Quote(None)), next);
            }
            _ => self.forward_event(event, next),
        }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        let (_, content) = split_invisible(text);
        if !content.is_empty() {
            self.commit(next);
            next.push_text(content);
        }
    }

    fn buffered_bytes(&self) -> Option<usize> {
        self.pending_alert.map(|_| self.buffer.size())
    }

    /// Emits the label, followed by the buffered events.
    fn commit(&mut self, next: &mut impl Sink) {
        let Some(alert) = self.pending_alert.take() else { return };
        if !self.is_bold {
            next.push_event(&Event::Inline(Inline::EmphasisStart(Emphasis::Bold)));
        }
        next.push_text(alert.name());
        next.push_text(":");
        if !self.is_bold {
            next.push_event(&Event::Inline(Inline::EmphasisEnd(Emphasis::Bold)));
        }
        next.push_text(" ");
        self.flush_buffer(next);
    }
}

//! Moves each tab label directly before its panel.
//!
//! In HTML, all labels of a tab list precede all its panels. Each label is therefore buffered until its panel
//! starts, and is then emitted as a bold paragraph. A label without a panel becomes a plain paragraph.

use std::ops::Range;

use crate::event::buffer::{EVENT_SIZE_BYTES, Entry, EventBuffer, Position};
use crate::event::unresolved::{Container, ContainerKind, Event, Sink};
use crate::event::{Emphasis, Inline};
use crate::stages::pass::LookaheadPass;
use crate::text::split_invisible;

/// A longer sequence of labels is not treated as a tab list.
const MAX_LABEL_COUNT: usize = 64;

#[derive(Default)]
pub(crate) struct TabLabelPass {
    /// The content of the pending labels.
    buffer: EventBuffer,
    /// The labels whose panel has not started, from the outermost tab list inwards.
    pending_labels: Vec<Label>,
    /// Whether content belongs to the last of `pending_labels`.
    is_in_label: bool,
    /// The number of open panels and footnote definitions.
    ///
    /// Definitions count because one can extend past the panel in which it started. An earlier label must not
    /// be emitted inside it, since a definition is rendered only if it is referenced from outside.
    depth: usize,
    /// Whether a panel has ended since the last label. If so, the next label starts a new tab list.
    is_after_panel: bool,
}

struct Label {
    id: String,
    panel_id: String,
    is_selected: bool,
    /// The value of [`TabLabelPass::depth`] at the start of the label.
    depth: usize,
    /// The label's entries in [`TabLabelPass::buffer`].
    content: Range<Position>,
}

impl TabLabelPass {
    /// Returns the index in `pending_labels` of the first label at the current depth.
    fn find_current_tab_list(&self) -> usize {
        self.pending_labels.partition_point(|label| label.depth < self.depth)
    }

    fn has_labels_at_current_depth(&self) -> bool {
        self.pending_labels.last().is_some_and(|label| label.depth >= self.depth)
    }

    fn start_label(&mut self, id: &str, panel_id: &str, is_selected: bool, next: &mut impl Sink) {
        if std::mem::take(&mut self.is_after_panel) || self.pending_labels.len() >= MAX_LABEL_COUNT {
            self.flush_current_tab_list(next);
        }
        let start = self.buffer.end();
        self.pending_labels.push(Label {
            id: id.into(),
            panel_id: panel_id.into(),
            is_selected,
            depth: self.depth,
            content: start..start,
        });
        self.is_in_label = true;
    }

    fn end_label(&mut self) {
        self.is_in_label = false;
        if let Some(label) = self.pending_labels.last_mut() {
            label.content.end = self.buffer.end();
        }
    }

    /// Emits the pending label that belongs to the panel, if the current tab list has any label left.
    ///
    /// The label is the first match among: the label that the panel references, the label that references
    /// the panel, the selected label if the panel is visible, and the first label.
    fn start_panel(&mut self, id: &str, tab_id: &str, is_shown: bool, next: &mut impl Sink) {
        let first_index = self.find_current_tab_list();
        let candidates = &self.pending_labels[first_index..];
        if !candidates.is_empty() {
            let offset = candidates
                .iter()
                .position(|label| !tab_id.is_empty() && label.id == tab_id)
                .or_else(|| candidates.iter().position(|label| !id.is_empty() && label.panel_id == id))
                // Some documents contain only the selected panel until a script adds the others.
                .or_else(|| candidates.iter().position(|label| is_shown && label.is_selected))
                .unwrap_or(0);
            let label = self.pending_labels.remove(first_index + offset);
            self.emit_bold_label(label.content, next);
            self.clear_buffer_if_unused();
        }
        self.depth += 1;
    }

    /// Emits the label `content` as a bold paragraph. Links are removed, because a label only links to the
    /// panel that directly follows.
    fn emit_bold_label(&self, content: Range<Position>, next: &mut impl Sink) {
        next.push_event(&Event::Boundary);
        next.push_event(&Event::Inline(Inline::EmphasisStart(Emphasis::Bold)));
        let mut open_link_count = 0;
        for entry in self.buffer.read(content) {
            match entry {
                Entry::Event(Event::Inline(Inline::LinkStart { .. })) => open_link_count += 1,
                Entry::Event(Event::Inline(Inline::LinkEnd)) if open_link_count > 0 => open_link_count -= 1,
                Entry::Event(
                    Event::LinkLabel { .. }
                    | Event::Inline(
                        Inline::EmphasisStart(Emphasis::Bold) | Inline::EmphasisEnd(Emphasis::Bold),
                    ),
                ) => {}
                _ => entry.send_to(next),
            }
        }
        next.push_event(&Event::Inline(Inline::EmphasisEnd(Emphasis::Bold)));
        next.push_event(&Event::Boundary);
    }

    /// Emits the pending labels at the current depth as plain paragraphs.
    fn flush_current_tab_list(&mut self, next: &mut impl Sink) {
        self.flush_labels(self.find_current_tab_list(), next);
    }

    /// Emits `pending_labels[first_index..]` as plain paragraphs.
    fn flush_labels(&mut self, first_index: usize, next: &mut impl Sink) {
        if self.is_in_label {
            // The rest of the open label continues the last paragraph, until `TabEnd` ends it.
            self.end_label();
            self.emit_plain_labels(first_index, next);
        } else if first_index < self.pending_labels.len() {
            self.emit_plain_labels(first_index, next);
            next.push_event(&Event::Boundary);
        }
    }

    fn emit_plain_labels(&mut self, first_index: usize, next: &mut impl Sink) {
        for label in self.pending_labels.drain(first_index..) {
            next.push_event(&Event::Boundary);
            self.buffer.replay(label.content, next);
        }
        self.clear_buffer_if_unused();
    }

    fn clear_buffer_if_unused(&mut self) {
        if self.pending_labels.is_empty() {
            self.buffer.clear();
        }
    }

    /// Forwards an `event` that is not part of a label. Content and block events first flush the current tab
    /// list, whereas style changes leave it pending.
    fn forward_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        if event.is_content() || !event.is_inline() {
            self.flush_current_tab_list(next);
        }
        next.push_event(event);
    }
}

impl LookaheadPass for TabLabelPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        !self.pending_labels.is_empty()
            || matches!(
                event,
                Event::TabStart { .. }
                    | Event::TabEnd
                    | Event::PanelStart { .. }
                    | Event::PanelEnd
                    | Event::Start(Container::FootnoteDefinition(_))
                    | Event::End(ContainerKind::FootnoteDefinition)
            )
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.has_labels_at_current_depth()
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match *event {
            Event::TabStart { id, panel_id, is_selected } => {
                self.start_label(id, panel_id, is_selected, next)
            }
            Event::TabEnd if self.is_in_label => self.end_label(),
            // The label was flushed before its end.
            Event::TabEnd => next.push_event(&Event::Boundary),
            Event::PanelStart { id, tab_id, is_shown } => self.start_panel(id, tab_id, is_shown, next),
            Event::PanelEnd => {
                self.flush_current_tab_list(next);
                self.depth -= 1;
                self.is_after_panel = true;
            }
            Event::Start(Container::FootnoteDefinition(_)) => {
                self.forward_event(event, next);
                self.depth += 1;
            }
            Event::End(ContainerKind::FootnoteDefinition) => {
                self.forward_event(event, next);
                self.depth -= 1;
            }
            Event::Boundary if self.is_in_label => self.buffer.push_event(event),
            _ if self.is_in_label && event.is_inline() => self.buffer.push_event(event),
            Event::Boundary => next.push_event(event),
            _ => self.forward_event(event, next),
        }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        if self.is_in_label {
            self.buffer.push_text(text);
            return;
        }
        let (blank_prefix, content) = split_invisible(text);
        next.push_text(blank_prefix);
        if !content.is_empty() {
            self.flush_current_tab_list(next);
            next.push_text(content);
        }
    }

    fn buffered_bytes(&self) -> Option<usize> {
        if self.pending_labels.is_empty() {
            return None;
        }
        let label_bytes: usize = self
            .pending_labels
            .iter()
            .map(|label| EVENT_SIZE_BYTES + label.id.len() + label.panel_id.len())
            .sum();
        Some(self.buffer.size() + label_bytes)
    }

    fn commit(&mut self, next: &mut impl Sink) {
        self.flush_labels(0, next);
    }
}

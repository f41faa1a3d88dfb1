//! Rewrites three kinds of link:
//!
//! - A link without content gets its label (`aria-label`) as its text.
//! - A link in a heading loses its text if that is only a permalink symbol.
//! - A link that covers only part of a code span is replaced by its content, since Markdown cannot express it.

use crate::event::Inline;
use crate::event::buffer::{Entry, EventBuffer};
use crate::event::unresolved::{Container, ContainerKind, Event, Sink};
use crate::options::Policy;
use crate::stages::pass::LookaheadPass;
use crate::text::is_blank;
use crate::text::markers::is_permalink_symbol;

pub(crate) struct LinkPass {
    drops_fragment_icons: bool,
    /// The entries of the undecided link, beginning with its start event.
    buffer: EventBuffer,
    link: LinkState,
    /// The label of the innermost link. It is cleared when the link gets content.
    pending_label: String,
    code_span: CodeSpanState,
    is_in_heading: bool,
    /// The number of open links whose start event was dropped. Their end events are dropped too.
    dropped_link_count: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum LinkState {
    /// No link is buffered.
    Idle,
    /// The buffered link is still open.
    Open,
    /// The buffered link has ended inside a code span. It is kept unless more code follows in that span.
    EndedInCode,
}

#[derive(Clone, Copy, PartialEq)]
enum CodeSpanState {
    Outside,
    /// Inside a code span that has no visible text on the current line.
    Empty,
    HasText,
}

impl LinkPass {
    pub(super) fn new(policy: Policy) -> Self {
        Self {
            drops_fragment_icons: policy.drops_fragment_icons,
            buffer: EventBuffer::default(),
            link: LinkState::Idle,
            pending_label: String::new(),
            code_span: CodeSpanState::Outside,
            is_in_heading: false,
            dropped_link_count: 0,
        }
    }

    /// Forwards the buffered entries for which `should_keep` returns true, and drops the others.
    fn flush_filtered(&mut self, should_keep: impl Fn(&Entry<&str>) -> bool, next: &mut impl Sink) {
        for entry in self.buffer.read_all().filter(should_keep) {
            entry.send_to(next);
        }
        self.buffer.clear();
        self.link = LinkState::Idle;
    }

    /// Forwards the content of the buffered link without its start and end events.
    fn flush_without_link(&mut self, next: &mut impl Sink) {
        let is_link_event = |entry: &Entry<&str>| {
            matches!(entry, Entry::Event(Event::Inline(Inline::LinkStart { .. } | Inline::LinkEnd)))
        };
        self.flush_filtered(|entry| !is_link_event(entry), next);
    }

    /// Updates `pending_label` for `event`. If `event` ends a link without content, inserts the label as text.
    fn update_label(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match *event {
            Event::LinkLabel { is_fragment_link: true, .. } if self.drops_fragment_icons => {}
            Event::LinkLabel { label, .. } => label.clone_into(&mut self.pending_label),
            Event::Inline(Inline::LinkEnd) if !self.pending_label.is_empty() => {
                let label = std::mem::take(&mut self.pending_label);
                self.process_event(&Event::Inline(Inline::WordSeparator), next);
                self.process_text(&label, next);
                self.process_event(&Event::Inline(Inline::WordSeparator), next);
            }
            Event::Inline(Inline::Image { .. } | Inline::Formula { .. } | Inline::LinkStart { .. })
            | Event::ThematicBreak
            | Event::Fence { .. } => self.pending_label.clear(),
            _ => {}
        }
    }

    /// Flushes the buffered link if `event` determines its outcome.
    fn flush_if_decided_by(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match (self.link, event) {
            // The code span contains a second link, so the first link covers only part of it.
            (LinkState::EndedInCode, Event::Inline(Inline::LinkStart { .. })) => {
                self.flush_without_link(next)
            }
            (LinkState::EndedInCode, _) | (LinkState::Open, Event::Inline(Inline::LinkStart { .. })) => {
                self.commit(next);
            }
            (LinkState::Open, Event::Inline(Inline::CodeEnd)) if !self.is_in_heading => self.commit(next),
            (LinkState::Open, _) if !event.is_inline() => self.commit(next),
            _ => {}
        }
    }

    /// Ends the buffered link, and flushes it unless the rest of its code span can still affect it.
    fn end_link(&mut self, next: &mut impl Sink) {
        self.buffer.push_event(&Event::Inline(Inline::LinkEnd));
        if self.is_in_heading && self.is_permalink() {
            let has_whitespace = self
                .buffer
                .read_all()
                .any(|entry| matches!(entry, Entry::Text(text) if text.contains(char::is_whitespace)));
            self.flush_filtered(|entry| matches!(entry, Entry::Event(_)), next);
            if has_whitespace {
                next.push_text(" ");
            } else {
                next.push_event(&Event::Inline(Inline::WordSeparator));
            }
        } else if self.code_span != CodeSpanState::Outside && !self.has_buffered_code_start() {
            self.link = LinkState::EndedInCode;
        } else {
            self.commit(next);
        }
    }

    /// Returns whether the buffered link contains at most a permalink symbol.
    fn is_permalink(&mut self) -> bool {
        let mut text = String::new();
        for entry in self.buffer.read_all() {
            match entry {
                Entry::Text(fragment) => text.push_str(fragment),
                Entry::Event(Event::Inline(Inline::Image { .. } | Inline::Formula { .. })) => return false,
                Entry::Event(_) => {}
            }
        }
        is_permalink_symbol(&text)
    }

    /// Returns whether a code span starts inside the buffered link.
    fn has_buffered_code_start(&mut self) -> bool {
        self.buffer.read_all().any(|entry| matches!(entry, Entry::Event(Event::Inline(Inline::CodeStart))))
    }

    /// Returns whether `text` counts as link content, which makes the link's label unnecessary.
    fn is_link_content(&self, text: &str) -> bool {
        // In a heading, even a zero-width character counts: it marks a permalink, whatever the label is.
        if self.is_in_heading { !text.trim().is_empty() } else { !is_blank(text) }
    }
}

impl LookaheadPass for LinkPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.code_span != CodeSpanState::Outside
            || self.is_in_heading
            || self.dropped_link_count > 0
            || !self.pending_label.is_empty()
            || matches!(
                event,
                Event::Inline(Inline::CodeStart)
                    | Event::LinkLabel { .. }
                    | Event::Start(Container::Heading(_))
            )
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.link != LinkState::Idle
            || self.code_span != CodeSpanState::Outside
            || !self.pending_label.is_empty()
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        self.update_label(event, next);
        if matches!(event, Event::LinkLabel { .. }) {
            return;
        }
        self.flush_if_decided_by(event, next);
        match *event {
            Event::Inline(Inline::LinkStart { .. })
                if self.code_span == CodeSpanState::HasText || self.dropped_link_count > 0 =>
            {
                self.dropped_link_count += 1;
                return;
            }
            Event::Inline(Inline::LinkEnd) if self.dropped_link_count > 0 => {
                self.dropped_link_count -= 1;
                return;
            }
            Event::Inline(Inline::LinkStart { .. })
                if self.is_in_heading || self.code_span == CodeSpanState::Empty =>
            {
                self.link = LinkState::Open;
            }
            Event::Inline(Inline::LinkEnd) if self.link == LinkState::Open => {
                self.end_link(next);
                return;
            }
            Event::Inline(Inline::CodeStart) => self.code_span = CodeSpanState::Empty,
            Event::Inline(Inline::CodeEnd) => self.code_span = CodeSpanState::Outside,
            Event::Start(Container::Heading(_)) => self.is_in_heading = true,
            Event::End(ContainerKind::Heading) => self.is_in_heading = false,
            _ => {}
        }
        // A code span is written separately on each line.
        let ends_line = !event.is_inline() || matches!(event, Event::Inline(Inline::LineBreak));
        if ends_line && self.code_span == CodeSpanState::HasText {
            self.code_span = CodeSpanState::Empty;
        }
        if self.link == LinkState::Idle { next.push_event(event) } else { self.buffer.push_event(event) }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        if !self.pending_label.is_empty() && self.is_link_content(text) {
            self.pending_label.clear();
        }
        if self.code_span != CodeSpanState::Outside && !is_blank(text) {
            self.code_span = CodeSpanState::HasText;
            if self.link == LinkState::EndedInCode {
                self.flush_without_link(next);
            }
        }
        if self.link == LinkState::Idle { next.push_text(text) } else { self.buffer.push_text(text) }
    }

    fn buffered_bytes(&self) -> Option<usize> {
        (self.link != LinkState::Idle).then(|| self.buffer.size())
    }

    /// Keeps the buffered link unchanged.
    fn commit(&mut self, next: &mut impl Sink) {
        self.flush_filtered(|_| true, next);
    }
}

//! Keeps the writer from producing output much faster than the caller pulls it.
//!
//! A pass can flush a whole window at once, and Markdown can be far larger than its events: inside 32 nested
//! lists, each line of a code block has up to 352 bytes of indentation. Events are therefore queued here
//! while the writer is full, and are written as the output is pulled.

use super::resolver::Resolver;
use crate::event::buffer::{Entry, EventBuffer, Position};
use crate::event::unresolved::{Event, Sink};
use crate::event::{Output, Stage, resolved};
use crate::options::Policy;
use crate::summary::Summary;
use crate::text::split_by_size;

/// The maximum length of the text that the writer receives in one call.
const MAX_FRAGMENT_BYTES: usize = 1 << 10;

/// Resolves events and forwards them to `next`, or queues them while `next` is full.
pub(crate) struct BackpressureBuffer<S> {
    resolver: Resolver,
    next: S,
    queue: EventBuffer,
    /// The position of the first entry in `queue` that has not been forwarded.
    read_position: Position,
    /// Whether `next.finish()` must be called once `queue` is drained.
    is_finish_pending: bool,
}

impl<S: resolved::Sink> BackpressureBuffer<S> {
    pub(super) fn new(policy: Policy, next: S) -> Self {
        Self {
            resolver: Resolver::new(policy),
            next,
            queue: EventBuffer::default(),
            read_position: Position::default(),
            is_finish_pending: false,
        }
    }

    fn is_blocked(&self) -> bool {
        self.next.is_full() || !self.queue.is_empty()
    }

    /// Forwards queued entries until `queue` is empty or `next` is full.
    fn drain_queue(&mut self) {
        let end = self.queue.end();
        for entry in self.queue.read(self.read_position..end) {
            if self.next.is_full() {
                return;
            }
            self.read_position = self.read_position.advance(&entry);
            match entry {
                Entry::Text(text) => self.next.push_text(text),
                Entry::Event(event) => self.resolver.resolve_event(&event, &mut self.next),
            }
        }
        self.queue.clear();
        if std::mem::take(&mut self.is_finish_pending) {
            self.next.finish();
        }
    }
}

impl<S: resolved::Sink> Sink for BackpressureBuffer<S> {
    fn push_text(&mut self, text: &str) {
        for fragment in split_by_size(text, MAX_FRAGMENT_BYTES) {
            if self.is_blocked() {
                self.queue.push_text(fragment);
                // Prevents the next fragment from being merged into this entry.
                self.queue.end();
            } else {
                self.next.push_text(fragment);
            }
        }
    }

    fn push_event(&mut self, event: &Event<&str>) {
        if self.is_blocked() {
            self.queue.push_event(event);
        } else {
            self.resolver.resolve_event(event, &mut self.next);
        }
    }
}

impl<S: resolved::Sink> Stage for BackpressureBuffer<S> {
    fn finish(&mut self) {
        self.is_finish_pending = true;
    }

    fn pull_output(&mut self, output: &mut Output) {
        self.drain_queue();
        self.next.pull_output(output);
    }

    fn update_summary(&self, summary: &mut Summary) {
        self.resolver.update_summary(summary);
        self.next.update_summary(summary);
    }
}

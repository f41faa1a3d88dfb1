//! Keeps a `<noscript>` element that contains real content, as in a Discourse forum, and drops one that
//! contains only a notice or a tracker.

use crate::event::buffer::{Entry, EventBuffer};
use crate::event::unresolved::{Event, Sink};
use crate::stages::pass::LookaheadPass;

/// An element with fewer bytes of non-whitespace text than this is dropped.
const MIN_CONTENT_BYTES: usize = 250;
/// An element with at least this many bytes of non-whitespace text is kept even if it mentions JavaScript.
const ALWAYS_KEEP_BYTES: usize = 1000;

#[derive(Default)]
pub(crate) struct NoscriptPass {
    buffer: EventBuffer,
    /// The number of non-whitespace text bytes in `buffer`, or `None` if no element is being buffered.
    text_bytes: Option<usize>,
}

impl NoscriptPass {
    /// Returns whether the buffered text contains "javascript", ignoring ASCII case.
    fn has_javascript_mention(&mut self) -> bool {
        let mut text = String::new();
        for entry in self.buffer.read_all() {
            if let Entry::Text(fragment) = entry {
                text.push_str(fragment);
            }
        }
        text.to_ascii_lowercase().contains("javascript")
    }
}

impl LookaheadPass for NoscriptPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.text_bytes.is_some() || matches!(event, Event::NoscriptStart | Event::NoscriptEnd)
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.text_bytes.is_some()
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match (event, self.text_bytes) {
            (Event::NoscriptStart, _) => self.text_bytes = Some(0),
            (Event::NoscriptEnd, Some(text_bytes))
                if text_bytes < MIN_CONTENT_BYTES || self.has_javascript_mention() =>
            {
                // No style or container crosses the element's boundaries, so every event can be dropped.
                self.buffer.clear();
                self.text_bytes = None;
            }
            (Event::NoscriptEnd, _) => {
                self.commit(next);
                next.push_event(&Event::Boundary);
            }
            _ => self.buffer.push_event(event),
        }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        self.buffer.push_text(text);
        if let Some(text_bytes) = &mut self.text_bytes {
            *text_bytes += text.split_ascii_whitespace().map(str::len).sum::<usize>();
            if *text_bytes >= ALWAYS_KEEP_BYTES {
                self.commit(next);
            }
        }
    }

    fn buffered_bytes(&self) -> Option<usize> {
        self.text_bytes.map(|_| self.buffer.size())
    }

    /// Keeps the buffered element.
    fn commit(&mut self, next: &mut impl Sink) {
        if self.text_bytes.take().is_some() {
            next.push_event(&Event::Boundary);
            self.buffer.flush(next);
        }
    }
}

//! The interface of a lookahead pass, and the adapter that limits how much a pass buffers.

use crate::event::unresolved::{Event, Sink};
use crate::event::{Output, Stage};
use crate::limits::Window;
use crate::summary::Summary;

/// A transformation of the event stream that makes one kind of decision based on later input.
///
/// A pass may start buffering only in response to an event, never in response to text.
pub(crate) trait LookaheadPass {
    /// Returns whether `event` must be passed to [`process_event`](Self::process_event). Otherwise the event
    /// bypasses this pass, which is the common case.
    fn handles_event(&self, event: &Event<&str>) -> bool;

    /// Returns whether `text` must be passed to [`process_text`](Self::process_text). The receiver is
    /// mutable so that a pass can also observe text that bypasses it.
    fn handles_text(&mut self, text: &str) -> bool;

    /// Consumes `event`, buffers it, or forwards it to `next`.
    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink);

    /// Consumes `text`, buffers it, or forwards it to `next`.
    fn process_text(&mut self, text: &str, next: &mut impl Sink);

    /// Returns the number of buffered bytes, or `None` if no decision is pending.
    fn buffered_bytes(&self) -> Option<usize>;

    /// Makes a pending decision based on the input so far, and flushes the affected entries to `next`.
    /// Repeated calls must empty the buffer.
    fn commit(&mut self, next: &mut impl Sink);

    /// Makes the decision that is still pending at the end of the document, if any.
    fn finish(&mut self, next: &mut impl Sink) {
        if self.buffered_bytes().is_some() {
            self.commit(next);
        }
        debug_assert!(
            self.buffered_bytes().is_none(),
            "one commit must empty the buffer after all elements are closed"
        );
    }

    /// Adds this pass's statistics to `summary`.
    fn update_summary(&self, _summary: &mut Summary) {}
}

/// Runs a [`LookaheadPass`] as a stage, and forces a commit whenever its buffer exceeds `window`.
pub(crate) struct BoundedPass<P, S> {
    pass: P,
    window: Window,
    next: S,
}

impl<P: LookaheadPass, S: Sink> BoundedPass<P, S> {
    pub(crate) fn new(pass: P, window: Window, next: S) -> Self {
        Self { pass, window, next }
    }

    #[inline(never)]
    fn process_event(&mut self, event: &Event<&str>) {
        self.pass.process_event(event, &mut self.next);
        self.enforce_window();
    }

    /// Feeds `text` to the pass in fragments that end where the buffer exceeds the window.
    #[inline(never)]
    fn process_text(&mut self, mut text: &str) {
        while !text.is_empty() {
            let Some(buffered_bytes) = self.pass.buffered_bytes() else {
                self.pass.process_text(text, &mut self.next);
                return;
            };
            let (fragment, rest) = self.window.split_to_fit(buffered_bytes, text);
            self.pass.process_text(fragment, &mut self.next);
            self.enforce_window();
            if !rest.is_empty() && !self.pass.handles_text(rest) {
                self.next.push_text(rest);
                return;
            }
            text = rest;
        }
    }

    /// Commits until the buffer fits in the window.
    fn enforce_window(&mut self) {
        while self.pass.buffered_bytes().is_some_and(|byte_count| self.window.check_overflow(byte_count)) {
            self.pass.commit(&mut self.next);
        }
    }
}

// Only the `handles_*` checks are inlined, so input that bypasses every pass costs a few comparisons.
impl<P: LookaheadPass, S: Sink> Sink for BoundedPass<P, S> {
    #[inline]
    fn push_text(&mut self, text: &str) {
        if self.pass.handles_text(text) { self.process_text(text) } else { self.next.push_text(text) }
    }

    #[inline]
    fn push_event(&mut self, event: &Event<&str>) {
        if self.pass.handles_event(event) { self.process_event(event) } else { self.next.push_event(event) }
    }
}

impl<P: LookaheadPass, S: Sink + Stage> Stage for BoundedPass<P, S> {
    fn finish(&mut self) {
        self.pass.finish(&mut self.next);
        self.next.finish();
    }

    fn pull_output(&mut self, output: &mut Output) {
        self.next.pull_output(output);
    }

    fn update_summary(&self, summary: &mut Summary) {
        self.window.update_summary(summary);
        self.pass.update_summary(summary);
        self.next.update_summary(summary);
    }
}

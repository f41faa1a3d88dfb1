//! Marks inline formulas that are directly followed by a digit.
//!
//! GitHub parses the closing `$` in `$x$2` as a currency symbol, so the writer must delimit such a formula
//! differently.

use crate::event::buffer::EventBuffer;
use crate::event::unresolved::{Event, Sink};
use crate::event::{FormulaLayout, Inline};
use crate::stages::pass::LookaheadPass;

#[derive(Default)]
pub(crate) struct MathDelimiterPass {
    /// An inline formula, followed by inline events that are not content, such as the end of emphasis.
    buffer: EventBuffer,
}

impl LookaheadPass for MathDelimiterPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        !self.buffer.is_empty()
            || matches!(event, Event::Inline(Inline::Formula { layout: FormulaLayout::Inline, .. }))
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        !self.buffer.is_empty()
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        if event.is_content() || !event.is_inline() || matches!(event, Event::Inline(Inline::LineBreak)) {
            self.commit(next);
        }
        if self.handles_event(event) { self.buffer.push_event(event) } else { next.push_event(event) }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        if text.starts_with(|c: char| c.is_ascii_digit())
            && let Some(Event::Inline(Inline::Formula { layout, .. })) =
                self.buffer.get_event_mut(self.buffer.start())
        {
            *layout = FormulaLayout::BeforeDigit;
        }
        self.commit(next);
        next.push_text(text);
    }

    fn buffered_bytes(&self) -> Option<usize> {
        (!self.buffer.is_empty()).then(|| self.buffer.size())
    }

    fn commit(&mut self, next: &mut impl Sink) {
        self.buffer.flush(next);
    }
}

//! Selects one of several adjacent variants of the same formula.
//!
//! MathJax emits a preview, then the rendered formula, then a script with the TeX source. Any of them can be
//! missing or empty. Each variant is therefore buffered until a better variant has content, which replaces
//! it, or until unrelated content follows.

use crate::event::Inline;
use crate::event::buffer::{Entry, EventBuffer};
use crate::event::unresolved::{Event, FormulaVariant, Sink};
use crate::stages::pass::LookaheadPass;
use crate::text::split_invisible;

#[derive(Default)]
pub(crate) struct FormulaVariantPass {
    buffer: EventBuffer,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// Nothing is buffered.
    #[default]
    Idle,
    /// Inside a variant that has no content yet. The buffer can still contain a worse variant.
    InEmptyVariant(FormulaVariant),
    /// Inside a variant that has content.
    InVariant(FormulaVariant),
    /// After a variant that a better variant may still replace.
    AfterVariant(FormulaVariant),
}

impl FormulaVariantPass {
    /// Empties the buffer as required before new content: a variant's first content replaces the buffered
    /// variant, and content after a variant makes that variant final.
    fn prepare_for_content(&mut self, next: &mut impl Sink) {
        match self.state {
            State::InEmptyVariant(variant) => {
                self.discard_buffered_content(next);
                self.state = State::InVariant(variant);
            }
            State::AfterVariant(_) => self.commit(next),
            State::Idle | State::InVariant(_) => {}
        }
    }

    /// Drops the buffered text, images and formulas. The other events are forwarded, because a style can
    /// start before a variant and end inside it.
    fn discard_buffered_content(&mut self, next: &mut impl Sink) {
        for entry in self.buffer.read_all() {
            if let Entry::Event(event) = entry
                && !is_image_or_formula(&event)
            {
                next.push_event(&event);
            }
        }
        self.buffer.clear();
    }
}

fn is_image_or_formula(event: &Event<&str>) -> bool {
    matches!(event, Event::Inline(Inline::Image { .. } | Inline::Formula { .. }))
}

impl LookaheadPass for FormulaVariantPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.state != State::Idle || matches!(event, Event::FormulaVariantStart(_) | Event::FormulaVariantEnd)
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.state != State::Idle
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match (event, self.state) {
            (&Event::FormulaVariantStart(variant), state) => {
                let follows_worse_variant =
                    matches!(state, State::AfterVariant(previous) if previous < variant);
                if !follows_worse_variant {
                    self.commit(next);
                }
                self.state = State::InEmptyVariant(variant);
                return;
            }
            (Event::FormulaVariantEnd, State::InEmptyVariant(variant) | State::InVariant(variant))
                if variant < FormulaVariant::Source =>
            {
                self.state = State::AfterVariant(variant);
                return;
            }
            (Event::FormulaVariantEnd, _) => {
                self.commit(next);
                return;
            }
            // Variants can be separate blocks, so a boundary does not end the sequence.
            (Event::Boundary, _) => {}
            (_, State::AfterVariant(_)) => self.commit(next),
            _ if is_image_or_formula(event) => self.prepare_for_content(next),
            _ => {}
        }
        if self.state == State::Idle { next.push_event(event) } else { self.buffer.push_event(event) }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        let (blank_prefix, content) = split_invisible(text);
        self.buffer.push_text(blank_prefix);
        if !content.is_empty() {
            self.prepare_for_content(next);
            if self.state == State::Idle { next.push_text(content) } else { self.buffer.push_text(content) }
        }
    }

    fn buffered_bytes(&self) -> Option<usize> {
        (self.state != State::Idle).then(|| self.buffer.size())
    }

    fn commit(&mut self, next: &mut impl Sink) {
        self.buffer.flush(next);
        self.state = State::Idle;
    }
}

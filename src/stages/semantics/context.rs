//! The state that all handlers share, and the operations that update both the emitter and the nesting depths.

use std::borrow::Cow;

use super::depths::{NestingDepths, NestingKind};
use super::emitter::{Emitter, LeafBlock};
use crate::event::unresolved::{ContainerKind, RedundantKind, Sink};
use crate::event::{Emphasis, Inline};
use crate::options::Policy;
use crate::text::remove_hidden_characters;

/// The state that is passed to every handler.
pub(super) struct Context<S> {
    pub(super) emitter: Emitter<S>,
    pub(super) depths: NestingDepths,
    pub(super) policy: Policy,
}

impl<S: Sink> Context<S> {
    /// Returns whether a code block or a code span is open.
    pub(super) fn is_in_code(&self) -> bool {
        self.emitter.is_in_code_block() || self.depths.is_inside(NestingKind::CodeSpan)
    }

    /// Removes the hidden characters from `value` if the policy drops them. This is for the strings of events, because
    /// the emitter filters only text.
    pub(super) fn filter_value<'a>(&self, value: Cow<'a, str>) -> Cow<'a, str> {
        if self.policy.drops_hidden_characters
            && let Cow::Owned(filtered) = remove_hidden_characters(&value)
        {
            return filtered.into();
        }
        value
    }

    /// Ends the innermost container, and resets the leaf block or the nesting depth that its start changed.
    pub(super) fn close_container(&mut self, kind: ContainerKind) {
        match kind {
            ContainerKind::Heading | ContainerKind::CodeBlock => {
                self.emitter.set_leaf_block(LeafBlock::Paragraph);
            }
            ContainerKind::Quote | ContainerKind::List => self.depths.leave(NestingKind::Container),
            ContainerKind::Table => self.depths.leave(NestingKind::Table),
            ContainerKind::Item
            | ContainerKind::FootnoteDefinition
            | ContainerKind::Caption
            | ContainerKind::RowGroup
            | ContainerKind::Row
            | ContainerKind::Cell => {}
        }
        self.emitter.end_container(kind);
    }

    pub(super) fn start_emphasis(&mut self, emphasis: Emphasis) {
        self.start_inline_style(NestingKind::Emphasis(emphasis), Inline::EmphasisStart(emphasis));
    }

    pub(super) fn end_emphasis(&mut self, emphasis: Emphasis) {
        self.end_inline_style(NestingKind::Emphasis(emphasis), Inline::EmphasisEnd(emphasis));
    }

    pub(super) fn start_code_span(&mut self) {
        self.start_inline_style(NestingKind::CodeSpan, Inline::CodeStart);
    }

    pub(super) fn end_code_span(&mut self) {
        self.end_inline_style(NestingKind::CodeSpan, Inline::CodeEnd);
    }

    /// Enters one level of `style`. Emits `start_event` only for the outermost level.
    fn start_inline_style(&mut self, style: NestingKind, start_event: Inline<&str>) {
        if !self.depths.is_inside(style) {
            self.emitter.emit_inline(start_event);
        }
        self.depths.try_enter(style);
    }

    /// Leaves one level of `style`. Emits `end_event` only for the outermost level.
    fn end_inline_style(&mut self, style: NestingKind, end_event: Inline<&str>) {
        self.depths.leave(style);
        if !self.depths.is_inside(style) {
            self.emitter.emit_inline(end_event);
        }
    }

    /// Starts text that a later pass may drop as redundant. Returns `false` if such text is already open, because
    /// it cannot nest.
    pub(super) fn try_start_redundant_text(&mut self, kind: RedundantKind) -> bool {
        let can_start = !self.depths.is_inside(NestingKind::RedundantText)
            && self.depths.try_enter(NestingKind::RedundantText);
        if can_start {
            self.emitter.emit_redundant_start(kind);
        }
        can_start
    }

    /// Ends the redundant text. `is_in_footnote` is whether a footnote definition is open.
    pub(super) fn end_redundant_text(&mut self, is_in_footnote: bool) {
        self.depths.leave(NestingKind::RedundantText);
        self.emitter.emit_redundant_end(is_in_footnote);
    }
}

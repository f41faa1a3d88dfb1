//! Emits the recorded events, without the content of the dropped blocks.
//!
//! The events of styles and most containers are emitted even around dropped content, because they produce no
//! output while empty. List items and footnote definitions do produce output while empty, so they are omitted
//! entirely.

use std::collections::HashSet;

use super::recorder::Recorder;
use crate::event::Inline;
use crate::event::buffer::Entry;
use crate::event::unresolved::{Container, ContainerKind, Event, FootnotePosition, Sink};

/// Filters recorded events. Its state persists from one window to the next.
#[derive(Default)]
pub(super) struct Replayer {
    /// The labels of the footnotes that kept content references, until their definitions are reached.
    referenced_labels: HashSet<String>,
    footnote_state: FootnoteState,
    /// For each open container outside footnote definitions, whether its start event was emitted.
    emitted_containers: Vec<bool>,
}

/// The position of the replay relative to a footnote definition.
#[derive(Clone, Copy, Default, PartialEq)]
enum FootnoteState {
    #[default]
    Outside,
    /// The start event is deferred until the label determines whether the definition is kept.
    AwaitingLabel(FootnotePosition),
    Kept,
    Dropped,
}

impl Replayer {
    /// Emits the current window of `recorder` to `next`.
    ///
    /// `keep_mask` specifies for each block whether it is kept. `None` keeps the whole window, including
    /// unreferenced footnotes.
    pub(super) fn replay_window(
        &mut self,
        recorder: &mut Recorder,
        keep_mask: Option<&[bool]>,
        next: &mut impl Sink,
    ) {
        let mut position = recorder.events.start();
        let end = recorder.events.end();
        let keeps_everything = keep_mask.is_none();
        // A list item is kept if any of its blocks is kept, or if it is still open at the end of the window.
        let mut item_decisions = recorder.item_block_ranges.iter().map(|block_range| {
            let item_mask = keep_mask.and_then(|mask| mask.get(block_range.clone()));
            item_mask.is_none_or(|mask| mask.contains(&true))
        });
        let mut replay_range = |event_range, is_range_kept| {
            for entry in recorder.events.read(event_range) {
                self.replay_entry(entry, is_range_kept, keeps_everything, &mut item_decisions, next);
            }
        };
        if let Some(keep_mask) = keep_mask {
            for (block, &is_kept) in recorder.tree.blocks.iter().zip(keep_mask) {
                if is_kept {
                    replay_range(position..block.event_range.start, false);
                    replay_range(block.event_range.clone(), true);
                    position = block.event_range.end;
                }
            }
        }
        replay_range(position..end, keeps_everything);
    }

    /// Emits `entry` to `next`, unless it belongs to dropped content.
    ///
    /// `is_range_kept` is the decision for the blocks around `entry`. `item_decisions` yields whether each
    /// remaining list item is kept.
    #[inline]
    fn replay_entry(
        &mut self,
        entry: Entry<&str>,
        is_range_kept: bool,
        keeps_everything: bool,
        item_decisions: &mut impl Iterator<Item = bool>,
        next: &mut impl Sink,
    ) {
        let is_kept = match self.footnote_state {
            FootnoteState::Outside => is_range_kept,
            state => state == FootnoteState::Kept,
        };
        let event = match entry {
            Entry::Text(text) => {
                if is_kept {
                    next.push_text(text);
                }
                return;
            }
            Entry::Event(event) => event,
        };
        let should_emit = match (event, self.footnote_state) {
            (Event::Start(Container::FootnoteDefinition(position)), _) => {
                self.footnote_state = FootnoteState::AwaitingLabel(position);
                false
            }
            (Event::FootnoteLabel(label), FootnoteState::AwaitingLabel(position)) => {
                let is_footnote_kept = self.referenced_labels.remove(label) || keeps_everything;
                if is_footnote_kept {
                    self.footnote_state = FootnoteState::Kept;
                    next.push_event(&Event::Start(Container::FootnoteDefinition(position)));
                } else {
                    self.footnote_state = FootnoteState::Dropped;
                }
                is_footnote_kept
            }
            (Event::End(ContainerKind::FootnoteDefinition), state) => {
                self.footnote_state = FootnoteState::Outside;
                state == FootnoteState::Kept
            }
            (Event::Start(container), FootnoteState::Outside) => {
                let is_dropped_item =
                    container.kind() == ContainerKind::Item && item_decisions.next() != Some(true);
                let is_parent_emitted = !self.is_in_omitted_container();
                if is_parent_emitted && is_dropped_item {
                    next.push_event(&Event::SkippedItem);
                }
                let is_emitted = is_parent_emitted && !is_dropped_item;
                self.emitted_containers.push(is_emitted);
                is_emitted
            }
            (Event::End(_), FootnoteState::Outside) => self.emitted_containers.pop() == Some(true),
            (Event::Inline(Inline::FootnoteReference(label)), _) => {
                if is_kept {
                    self.referenced_labels.insert(label.to_owned());
                }
                is_kept
            }
            (Event::Start(_) | Event::End(_) | Event::ThematicBreak | Event::LinkLabel { .. }, _) => is_kept,
            // This event applies to the enclosing code block, so it is emitted only if that block's start was.
            (Event::Language(_), FootnoteState::Outside) => !self.is_in_omitted_container(),
            (Event::Language(_), _) => is_kept,
            // These events precede an item's first content, so they follow the decision for the whole item.
            (Event::Inline(Inline::Checkbox { .. } | Inline::ItemNumber(_)), FootnoteState::Outside) => {
                !self.is_in_omitted_container()
            }
            (Event::Boundary, FootnoteState::Dropped) => false,
            _ => is_kept || !event.is_content(),
        };
        if should_emit {
            next.push_event(&event);
        }
    }

    fn is_in_omitted_container(&self) -> bool {
        self.emitted_containers.last() == Some(&false)
    }
}

//! Merges and nests *flat* lists: sibling lists that declare their nesting level instead of being nested.
//!
//! Microsoft Word exports one paragraph per item, Notion one list per item, and Google Docs one list per run
//! of items at the same level. The end of a flat list is therefore deferred until it is known whether another
//! flat list follows.

use super::list_end;
use crate::event::unresolved::{Container, ContainerKind, Event, List, Numbering, Sink};
use crate::stages::pass::LookaheadPass;

/// Once this many containers are open, a flat list can no longer nest inside the preceding flat list.
const MAX_STACK_DEPTH: usize = 48;

#[derive(Default)]
pub(crate) struct FlatListPass {
    /// The containers that are open in the output, from the outermost flat list inwards.
    stack: Vec<OpenContainer>,
    /// The explicit start number of a list that was just merged, to be assigned to its first item.
    pending_item_number: Option<i32>,
}

#[derive(Clone, Copy)]
enum OpenContainer {
    FlatList(FlatList),
    /// A flat list whose end event is deferred.
    EndedFlatList(FlatList),
    Other,
}

/// The properties that must be equal for two flat lists to merge.
#[derive(Clone, Copy, PartialEq)]
struct FlatList {
    level: u8,
    has_bullets: bool,
}

impl FlatListPass {
    /// Returns the innermost container if it is a flat list whose end event is deferred.
    fn get_ended_list(&self) -> Option<FlatList> {
        match self.stack.last() {
            Some(&OpenContainer::EndedFlatList(list)) => Some(list),
            _ => None,
        }
    }

    /// Emits deferred end events, innermost first, while `should_close` returns true for the list.
    fn close_ended_lists(&mut self, should_close: impl Fn(FlatList) -> bool, next: &mut impl Sink) {
        while self.get_ended_list().is_some_and(&should_close) {
            self.stack.pop();
            next.push_event(&Event::End(ContainerKind::List));
        }
    }

    /// Merges `list` into a preceding flat list of the same level and type, or starts a new list.
    ///
    /// A deeper list starts directly inside the preceding list. `ListItemPass` then moves it into the last
    /// item.
    fn start_flat_list(&mut self, list: List, declared_level: u8, next: &mut impl Sink) {
        let level = match self.get_ended_list() {
            Some(previous) if self.stack.len() >= MAX_STACK_DEPTH => previous.level.min(declared_level),
            _ => declared_level,
        };
        let flat_list = FlatList { level, has_bullets: list.numbering == Numbering::Bullets };
        self.close_ended_lists(|previous| previous.level >= level && previous != flat_list, next);
        if self.get_ended_list() == Some(flat_list) {
            self.stack.pop();
            self.pending_item_number = match list.numbering {
                Numbering::AscendingFrom(first_number) => Some(first_number),
                _ => None,
            };
        } else {
            next.push_event(&Event::Start(Container::List(list)));
        }
        self.stack.push(OpenContainer::FlatList(flat_list));
    }
}

impl LookaheadPass for FlatListPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        !self.stack.is_empty() || matches!(event, Event::Start(Container::List(List { level: Some(_), .. })))
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.get_ended_list().is_some()
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match *event {
            Event::Start(Container::List(list @ List { level: Some(level), .. })) => {
                self.start_flat_list(list, level, next);
            }
            Event::Start(mut container) => {
                self.commit(next);
                let pending_item_number = self.pending_item_number.take();
                if let Container::Item { value } = &mut container {
                    *value = value.or(pending_item_number);
                }
                if !self.stack.is_empty() {
                    self.stack.push(OpenContainer::Other);
                }
                next.push_event(&Event::Start(container));
            }
            // A code block is not on the stack: it starts with `Fence`, and contains no containers.
            Event::End(kind) if kind != ContainerKind::CodeBlock => {
                self.commit(next);
                self.pending_item_number = None;
                if let Some(OpenContainer::FlatList(list)) = self.stack.pop() {
                    self.stack.push(OpenContainer::EndedFlatList(list));
                } else {
                    next.push_event(event);
                }
            }
            _ => list_end::forward_event(self, event, next),
        }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        list_end::forward_text(self, text, next);
    }

    fn buffered_bytes(&self) -> Option<usize> {
        self.get_ended_list().map(|_| 0)
    }

    fn commit(&mut self, next: &mut impl Sink) {
        self.close_ended_lists(|_| true, next);
    }
}

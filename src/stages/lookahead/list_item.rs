//! Repairs list structure, so that every item is in a list and every nested list is in an item.
//!
//! Documents often put a nested list after its item instead of inside it: `<li>a</li><ul>…</ul>`. The end of
//! each item is therefore deferred until the next content or container arrives. An `<li>` outside a list
//! gets an implied list, which also contains the items that directly follow.

use super::list_end;
use crate::event::Inline;
use crate::event::unresolved::{Container, ContainerKind, Event, List, Sink};
use crate::stages::pass::LookaheadPass;

#[derive(Default)]
pub(crate) struct ListItemPass {
    /// The containers that are open in the output, outermost first.
    stack: Vec<OpenContainer>,
}

#[derive(Clone, Copy, PartialEq)]
enum OpenContainer {
    List,
    /// A list that this pass started for an item outside a list.
    ImpliedList,
    /// An item whose end event is deferred.
    EndedItem,
    Other,
}

impl ListItemPass {
    fn has_ended_item(&self) -> bool {
        self.stack.last() == Some(&OpenContainer::EndedItem)
    }

    fn close_ended_item(&mut self, next: &mut impl Sink) {
        if self.has_ended_item() {
            self.stack.pop();
            next.push_event(&Event::End(ContainerKind::Item));
        }
    }

    fn close_implied_list(&mut self, next: &mut impl Sink) {
        if self.stack.last() == Some(&OpenContainer::ImpliedList) {
            self.stack.pop();
            next.push_event(&Event::End(ContainerKind::List));
        }
    }

    fn start_container(&mut self, container: Container, next: &mut impl Sink) {
        match (container, &self.stack[..]) {
            (Container::Item { .. }, _) => {
                self.close_ended_item(next);
                if !matches!(self.stack.last(), Some(OpenContainer::List | OpenContainer::ImpliedList)) {
                    self.stack.push(OpenContainer::ImpliedList);
                    next.push_event(&Event::Start(Container::List(List::BULLETS)));
                }
            }
            // A nested list without a preceding item is wrapped in an empty item.
            (Container::List(_), [.., OpenContainer::List]) => {
                self.stack.push(OpenContainer::EndedItem);
                next.push_event(&Event::Start(Container::Item { value: None }));
            }
            // A nested list after an item becomes part of that item.
            (Container::List(_), [.., OpenContainer::List, OpenContainer::EndedItem]) => {}
            _ => self.commit(next),
        }
        let is_list = matches!(container, Container::List(_));
        self.stack.push(if is_list { OpenContainer::List } else { OpenContainer::Other });
        next.push_event(&Event::Start(container));
    }

    fn end_container(&mut self, kind: ContainerKind, next: &mut impl Sink) {
        self.commit(next);
        self.stack.pop();
        if kind == ContainerKind::Item {
            self.stack.push(OpenContainer::EndedItem);
            next.push_event(&Event::Boundary);
        } else {
            next.push_event(&Event::End(kind));
        }
    }
}

impl LookaheadPass for ListItemPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.has_ended_item() || matches!(event, Event::Start(_) | Event::End(_))
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.has_ended_item()
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match *event {
            // A code block is not on the stack: it starts with `Fence`, and contains no containers.
            Event::End(ContainerKind::CodeBlock) => next.push_event(event),
            Event::Start(container) => self.start_container(container, next),
            Event::End(kind) => self.end_container(kind, next),
            // A checkbox between items is dropped, because it would make the preceding item a task.
            Event::Inline(Inline::Checkbox { .. }) => {}
            _ => list_end::forward_event(self, event, next),
        }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        list_end::forward_text(self, text, next);
    }

    fn buffered_bytes(&self) -> Option<usize> {
        self.has_ended_item().then_some(0)
    }

    fn commit(&mut self, next: &mut impl Sink) {
        self.close_ended_item(next);
        self.close_implied_list(next);
    }
}

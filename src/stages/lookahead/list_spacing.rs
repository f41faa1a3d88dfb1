//! Decides whether each list is tight or loose, and computes the first number of a reversed list.
//!
//! A list is loose if any of its items contains at least two blocks. A nested list does not count as a block.

use crate::event::ListSpacing;
use crate::event::buffer::{EventBuffer, Position};
use crate::event::unresolved::{Container, ContainerKind, Event, List, Numbering, Sink};
use crate::stages::pass::LookaheadPass;
use crate::text::split_invisible;

#[derive(Default)]
pub(crate) struct ListSpacingPass {
    /// All entries since the start of the outermost undecided list.
    buffer: EventBuffer,
    /// The open containers, from the outermost list or table inwards.
    stack: Vec<OpenContainer>,
    /// The number of lists in `stack` whose start event is still buffered for a decision.
    undecided_count: usize,
    /// Whether the current paragraph has already been counted as a block.
    is_paragraph_counted: bool,
}

enum OpenContainer {
    List {
        /// The position of the list's start event in the buffer, or `None` once the list is decided.
        start: Option<Position>,
        item_count: i32,
    },
    Item {
        block_count: u8,
    },
    /// A table, which counts as one block regardless of its content. A list in a cell is neither tight nor
    /// loose, so it is tracked only if it is reversed.
    Table,
    /// A block quote or a footnote definition, which counts as one block once it has any content.
    Quote {
        is_counted: bool,
    },
}

impl ListSpacingPass {
    /// Counts a new block towards the enclosing item. An item's second block makes its list loose.
    fn count_block(&mut self, next: &mut impl Sink) {
        for stack_index in (0..self.stack.len()).rev() {
            match &mut self.stack[stack_index] {
                OpenContainer::List { .. } => {}
                OpenContainer::Table | OpenContainer::Quote { is_counted: true } => return,
                OpenContainer::Quote { is_counted } => *is_counted = true,
                OpenContainer::Item { block_count } => {
                    *block_count = block_count.saturating_add(1);
                    if *block_count == 2 {
                        self.make_list_loose(stack_index - 1, next);
                    }
                    return;
                }
            }
        }
    }

    fn count_paragraph(&mut self, next: &mut impl Sink) {
        if !self.is_paragraph_counted {
            self.is_paragraph_counted = true;
            self.count_block(next);
        }
    }

    /// Returns the buffered attributes of the list at `stack[stack_index]`, or `None` if the list is decided.
    fn get_undecided_list_mut(&mut self, stack_index: usize) -> Option<&mut List> {
        let OpenContainer::List { start: Some(start), .. } = self.stack[stack_index] else { return None };
        let Event::Start(Container::List(list)) = self.buffer.get_event_mut(start)? else { return None };
        Some(list)
    }

    fn make_list_loose(&mut self, stack_index: usize, next: &mut impl Sink) {
        let Some(list) = self.get_undecided_list_mut(stack_index) else {
            self.emit_event(&Event::MakeListLoose, next);
            return;
        };
        list.spacing = Some(ListSpacing::Loose);
        // A reversed list stays undecided until all its items are counted.
        if list.numbering != Numbering::DescendingToOne {
            self.finalize_list(stack_index, next);
        }
    }

    fn end_list(&mut self, next: &mut impl Sink) {
        let stack_index = self.stack.len() - 1;
        if let OpenContainer::List { item_count, .. } = self.stack[stack_index]
            && let Some(list) = self.get_undecided_list_mut(stack_index)
        {
            list.spacing.get_or_insert(ListSpacing::Tight);
            if list.numbering == Numbering::DescendingToOne {
                list.numbering = Numbering::DescendingFrom(item_count);
            }
            self.finalize_list(stack_index, next);
        }
        self.stack.pop();
    }

    /// Marks the list at `stack[stack_index]` as decided, and flushes all entries before the outermost list that
    /// is still undecided.
    fn finalize_list(&mut self, stack_index: usize, next: &mut impl Sink) {
        if let OpenContainer::List { start, .. } = &mut self.stack[stack_index]
            && start.take().is_some()
        {
            self.undecided_count -= 1;
        }
        let flush_end = match self.find_outermost_undecided_list() {
            Some((_, list_start)) => list_start,
            None => self.buffer.end(),
        };
        if flush_end != self.buffer.start() {
            self.buffer.replay(self.buffer.start()..flush_end, next);
            self.buffer.drop_before(flush_end);
        }
    }

    /// Returns the stack index and the buffer position of the outermost undecided list.
    fn find_outermost_undecided_list(&self) -> Option<(usize, Position)> {
        self.stack.iter().enumerate().find_map(|(stack_index, container)| match container {
            OpenContainer::List { start, .. } => start.map(|start| (stack_index, start)),
            OpenContainer::Item { .. } | OpenContainer::Table | OpenContainer::Quote { .. } => None,
        })
    }

    fn start_item(&mut self, next: &mut impl Sink) {
        debug_assert!(
            matches!(self.stack.last(), Some(OpenContainer::List { .. })),
            "`ListItemPass` must put every item in a list"
        );
        if let Some(OpenContainer::List { item_count, .. }) = self.stack.last_mut() {
            *item_count = item_count.saturating_add(1);
        }
        // A nested list does not count as a block, but a block quote around the list does.
        if let [.., OpenContainer::Quote { .. }, OpenContainer::List { .. }] = self.stack[..] {
            self.count_block(next);
        }
        self.stack.push(OpenContainer::Item { block_count: 0 });
    }

    /// Returns whether `event` can affect the spacing or the numbering of a list.
    fn is_relevant_event(&self, event: &Event<&str>) -> bool {
        match (self.stack.last(), event) {
            (None, Event::Start(Container::List(_) | Container::Table(_))) => true,
            (Some(OpenContainer::Table), Event::Start(Container::List(list))) => {
                list.numbering == Numbering::DescendingToOne
            }
            (Some(OpenContainer::Table), Event::End(ContainerKind::Table)) => true,
            (None | Some(OpenContainer::Table), _) => false,
            (Some(_), _) => true,
        }
    }

    /// Buffers `event` if any list is undecided, and otherwise forwards it.
    fn emit_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        if self.undecided_count == 0 { next.push_event(event) } else { self.buffer.push_event(event) }
    }

    /// Buffers `text` if any list is undecided, and otherwise forwards it.
    fn emit_text(&mut self, text: &str, next: &mut impl Sink) {
        if self.undecided_count == 0 { next.push_text(text) } else { self.buffer.push_text(text) }
    }
}

impl LookaheadPass for ListSpacingPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.undecided_count > 0 || self.is_relevant_event(event)
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.undecided_count > 0 || !matches!(self.stack.last(), None | Some(OpenContainer::Table))
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        if !event.is_inline() {
            self.is_paragraph_counted = false;
        }
        match *event {
            _ if !self.is_relevant_event(event) => {}
            Event::Start(Container::List(_)) => {
                self.stack.push(OpenContainer::List { start: Some(self.buffer.end()), item_count: 0 });
                self.undecided_count += 1;
            }
            Event::End(ContainerKind::List) => self.end_list(next),
            Event::Start(Container::Item { .. }) => self.start_item(next),
            Event::Start(Container::Quote(_) | Container::FootnoteDefinition(_)) => {
                self.stack.push(OpenContainer::Quote { is_counted: false });
            }
            Event::Start(Container::Table(_)) => {
                self.count_block(next);
                self.stack.push(OpenContainer::Table);
            }
            Event::End(
                ContainerKind::Item
                | ContainerKind::Quote
                | ContainerKind::FootnoteDefinition
                | ContainerKind::Table,
            ) => {
                self.stack.pop();
            }
            Event::ThematicBreak => self.count_block(next),
            _ if event.is_content() => self.count_paragraph(next),
            _ => {}
        }
        self.emit_event(event, next);
    }

    fn process_text(&mut self, mut text: &str, next: &mut impl Sink) {
        // The paragraph is counted at its first visible character, so the position of a `MakeListLoose`
        // event does not depend on how the input was split.
        if !self.is_paragraph_counted {
            let (blank_prefix, content) = split_invisible(text);
            if !content.is_empty() {
                self.emit_text(blank_prefix, next);
                self.count_paragraph(next);
                text = content;
            }
        }
        self.emit_text(text, next);
    }

    fn buffered_bytes(&self) -> Option<usize> {
        (self.undecided_count > 0).then(|| self.buffer.size())
    }

    fn commit(&mut self, next: &mut impl Sink) {
        if let Some((stack_index, _)) = self.find_outermost_undecided_list() {
            self.finalize_list(stack_index, next);
        }
    }
}

//! Converts the events that remain after the last pass to resolved events, and numbers list items.

use crate::event::resolved::{self, Block};
use crate::event::unresolved::{Container, ContainerKind, Event, FootnotePosition, Numbering};
use crate::event::{Inline, ListSpacing};
use crate::options::Policy;
use crate::summary::Summary;

/// CommonMark limits the number of a list item to nine digits.
const MAX_ITEM_NUMBER: i32 = 999_999_999;

pub(super) struct Resolver {
    /// One entry for each open list, outermost first. A bullet list has `None`.
    counters: Vec<Option<ItemCounter>>,
    writes_links: bool,
    /// How many item numbers were outside `0..=MAX_ITEM_NUMBER`.
    clamped_number_count: u64,
}

/// The numbering state of an ordered list.
struct ItemCounter {
    next_number: i32,
    step: i32,
}

impl ItemCounter {
    /// Returns the counter for a list with `numbering`, or `None` for a bullet list.
    fn from_numbering(numbering: Numbering) -> Option<Self> {
        match numbering {
            Numbering::Bullets => None,
            Numbering::AscendingFrom(first) => Some(Self { next_number: first, step: 1 }),
            Numbering::DescendingFrom(first) => Some(Self { next_number: first, step: -1 }),
            // `DescendingToOne` remains only if the list exceeded the window before its items were counted.
            Numbering::Ascending | Numbering::DescendingToOne => Some(Self { next_number: 1, step: 1 }),
        }
    }
}

impl Resolver {
    pub(super) fn new(policy: Policy) -> Self {
        Self { counters: Vec::new(), writes_links: policy.writes_links, clamped_number_count: 0 }
    }

    /// Sends the resolved equivalent of `event` to `next`, if there is one.
    pub(super) fn resolve_event(&mut self, event: &Event<&str>, next: &mut impl resolved::Sink) {
        match *event {
            Event::Field(field, value) => next.push_event(resolved::Event::Field(field, value)),
            Event::Start(container) => {
                if let Some(block) = self.start_container(container) {
                    next.push_event(resolved::Event::Start(block));
                }
            }
            Event::Fence { language, length } => {
                next.push_event(resolved::Event::Start(Block::Code { language, fence_length: length }));
            }
            Event::FootnoteLabel(label) => {
                next.push_event(resolved::Event::Start(Block::FootnoteDefinition(label)));
            }
            Event::End(ContainerKind::Caption | ContainerKind::RowGroup) => report_unconsumed_event(event),
            Event::End(kind) => {
                if kind == ContainerKind::List {
                    self.counters.pop();
                }
                next.push_event(resolved::Event::End);
            }
            Event::Boundary => next.push_event(resolved::Event::Boundary),
            Event::ThematicBreak => next.push_event(resolved::Event::ThematicBreak),
            Event::MakeListLoose => next.push_event(resolved::Event::MakeListLoose),
            Event::Inline(Inline::LinkStart { .. } | Inline::LinkEnd) if !self.writes_links => {}
            Event::Inline(ref inline) => next.push_event(resolved::Event::Inline(inline)),
            Event::SkippedItem => {
                self.allocate_item_number(None);
            }
            Event::Language(_)
            | Event::NoscriptStart
            | Event::NoscriptEnd
            | Event::ElementStart { .. }
            | Event::ElementName(_)
            | Event::ElementEnd { .. }
            | Event::FormulaVariantStart(_)
            | Event::FormulaVariantEnd
            | Event::RedundantStart(_)
            | Event::RedundantEnd
            | Event::AnnotationStart(_)
            | Event::AnnotationEnd
            | Event::TabStart { .. }
            | Event::TabEnd
            | Event::PanelStart { .. }
            | Event::PanelEnd
            | Event::LinkLabel { .. }
            | Event::SupSubStart(_)
            | Event::SupSubEnd => report_unconsumed_event(event),
        }
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        summary.values_cut += self.clamped_number_count;
    }

    /// Updates the item counters for `container`, and returns the block that it opens, if any.
    fn start_container(&mut self, container: Container) -> Option<Block<&'static str>> {
        match container {
            Container::Heading(level) => Some(Block::Heading(level)),
            Container::Quote(alert) => Some(Block::Quote(alert)),
            Container::FootnoteDefinition(position) => {
                if position == FootnotePosition::Item {
                    self.allocate_item_number(None);
                }
                // The `FootnoteLabel` event that follows opens the block.
                None
            }
            Container::List(list) => {
                self.counters.push(ItemCounter::from_numbering(list.numbering));
                // A list that exceeded the window before its spacing was decided is tight.
                Some(Block::List(list.spacing.unwrap_or(ListSpacing::Tight)))
            }
            Container::Item { value } => Some(Block::Item { number: self.allocate_item_number(value) }),
            Container::Table(_) => Some(Block::Table),
            Container::Row => Some(Block::Row),
            Container::Cell(cell) => Some(Block::Cell(cell.align)),
            Container::CodeBlock | Container::Caption | Container::RowGroup(_) => {
                report_unconsumed_event(&Event::Start(container));
                None
            }
        }
    }

    /// Returns the number of the next item in the innermost list, and advances that list's counter.
    /// `explicit_number` overrides the counter. Returns `None` outside an ordered list.
    fn allocate_item_number(&mut self, explicit_number: Option<i32>) -> Option<u32> {
        let counter = self.counters.last_mut()?.as_mut()?;
        let number = explicit_number.unwrap_or(counter.next_number);
        counter.next_number = number.saturating_add(counter.step);
        if !(0..=MAX_ITEM_NUMBER).contains(&number) {
            self.clamped_number_count += 1;
        }
        Some(number.clamp(0, MAX_ITEM_NUMBER).unsigned_abs())
    }
}

/// Panics in debug builds, because a pass should have consumed `event`. Does nothing in release builds.
fn report_unconsumed_event(event: &Event<&str>) {
    debug_assert!(false, "{event:?} reached the resolver, but a lookahead pass should have consumed it");
}

//! Bounds the depth of the stack of open elements by evicting elements from its middle. The HTML standard
//! specifies no such limit.

use foldhash::HashSet;

use super::stack::OpenElementStack;
use crate::event::ElementSink;

/// The depth at which elements are evicted.
pub(super) const MAX_STACK_DEPTH: usize = 1024;
/// The number of outermost elements that are never evicted, because they determine the document's structure.
const RETAINED_OUTER_COUNT: usize = 512;
/// The number of innermost elements that are never evicted, because they format the current text.
const RETAINED_INNER_COUNT: usize = 128;
/// The maximum number of elements in the middle that are retained so that their end tags still match.
const MAX_RETAINED_MIDDLE_COUNT: usize = 64;

/// Evicts elements from the middle of a full `stack`, and returns their IDs in ascending order.
///
/// The end tag of an evicted element closes nothing. If that end tag would have closed an `object` or a
/// `nav`, the rest of the document would stay hidden. Therefore each element that hides content is
/// retained. On either side of such an element, the innermost element with each name is retained too,
/// because an end tag with that name would match it.
pub(super) fn evict_middle_elements<S: ElementSink>(
    stack: &mut OpenElementStack<S::Frame>,
    sink: &mut S,
) -> Vec<u64> {
    let nodes = stack.split_off(RETAINED_OUTER_COUNT + 1);
    let mut evicted_ids = Vec::new();
    let mut seen_name_hashes = HashSet::default();
    let mut retained_count = 0;
    for (index, node) in nodes.iter().enumerate().rev().skip(RETAINED_INNER_COUNT) {
        let parent = if index == 0 { stack.current_node() } else { &nodes[index - 1] };
        let hides_content = sink.hides_content(node.frame, parent.frame);
        let is_innermost_with_name = seen_name_hashes.insert(node.name.hash);
        if hides_content {
            seen_name_hashes.clear();
        }
        if (is_innermost_with_name || hides_content) && retained_count < MAX_RETAINED_MIDDLE_COUNT {
            retained_count += 1;
        } else if sink.try_evict_frame(node.frame) {
            evicted_ids.push(node.id);
        }
    }
    evicted_ids.reverse();
    let mut remaining_ids = evicted_ids.iter().peekable();
    for mut node in nodes.into_iter().filter(|node| remaining_ids.next_if_eq(&&node.id).is_none()) {
        // If an element that hides content had to be evicted, reparenting makes the content visible. That is
        // preferable to losing it.
        node.frame = sink.reparent_frame(node.frame, stack.current_node().frame);
        stack.push(node);
    }
    debug_assert!(
        stack.depth() < MAX_STACK_DEPTH - MAX_RETAINED_MIDDLE_COUNT,
        "the sink's nesting limits must leave enough evictable frames"
    );
    evicted_ids
}

//! The [stack of open elements], with an index for finding an element without walking the stack.
//!
//! To test whether the stack [has an element in scope], the standard walks outward until it reaches that
//! element or a boundary of the scope. Inside a thousand open `span` elements, each unmatched end tag would
//! take a thousand steps. This stack instead tracks the depth of the innermost element with each name, and
//! the depth of the innermost boundary of each scope. An element is in scope if it is at least as deep as
//! the boundary.
//!
//! [stack of open elements]: https://html.spec.whatwg.org/multipage/parsing.html#stack-of-open-elements
//! [has an element in scope]: https://html.spec.whatwg.org/multipage/parsing.html#has-an-element-in-the-specific-scope

use super::node::Node;
use crate::html::{Namespace, Tag, TagFlags, TagName};

/// A set of boundary elements, at which a search for an open element stops.
///
/// `Default`, `Button`, `ListItem` and `Table` are the standard's scopes. The other variants express its
/// remaining stack searches in the same form.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// Has no boundaries, so the whole stack is searched.
    Document,
    /// The standard's "in scope".
    Default,
    /// The standard's "in button scope".
    Button,
    /// The standard's "in list item scope".
    ListItem,
    /// The standard's "in table scope".
    Table,
    /// Bounded by the special elements, as in the standard's rule for "any other end tag".
    Special,
    /// Bounded by the special elements except `address`, `div` and `p`. `<li>`, `<dd>` and `<dt>` close the
    /// previous item in this scope.
    PreviousItem,
    /// Bounded by all HTML elements, as in the standard's rule for end tags in foreign content.
    Foreign,
}

impl Scope {
    /// All variants, in discriminant order.
    const ALL: [Self; 8] = [
        Self::Document,
        Self::Default,
        Self::Button,
        Self::ListItem,
        Self::Table,
        Self::Special,
        Self::PreviousItem,
        Self::Foreign,
    ];

    const fn is_bounded_by(self, tag: Tag, flags: TagFlags, namespace: Namespace) -> bool {
        match self {
            Self::Document => false,
            Self::Default => flags.intersects(TagFlags::DEFAULT_SCOPE),
            Self::Button => flags.intersects(TagFlags::DEFAULT_SCOPE.union(TagFlags::BUTTON_SCOPE)),
            Self::ListItem => flags.intersects(TagFlags::DEFAULT_SCOPE.union(TagFlags::LIST_ITEM_SCOPE)),
            Self::Table => flags.intersects(TagFlags::TABLE_SCOPE),
            Self::Special => flags.intersects(TagFlags::SPECIAL),
            Self::PreviousItem => {
                flags.intersects(TagFlags::SPECIAL) && !matches!(tag, Tag::Address | Tag::Div | Tag::P)
            }
            Self::Foreign => matches!(namespace, Namespace::Html),
        }
    }
}

/// An array that is indexed by [`Scope`].
type ScopeArray = [u16; Scope::ALL.len()];

/// Returns `u16::MAX` for each scope that the given element bounds, and zero for each other scope.
const fn compute_boundary_masks(tag: Tag, flags: TagFlags, namespace: Namespace) -> ScopeArray {
    let mut masks = [0; Scope::ALL.len()];
    let mut index = 0;
    while index < masks.len() {
        masks[index] = if Scope::ALL[index].is_bounded_by(tag, flags, namespace) { u16::MAX } else { 0 };
        index += 1;
    }
    masks
}

/// The result of [`compute_boundary_masks`] for each HTML element, indexed by [`Tag`].
static HTML_BOUNDARY_MASKS: [ScopeArray; Tag::ALL.len()] = {
    let mut table = [[0; _]; Tag::ALL.len()];
    let mut index = 0;
    while index < table.len() {
        table[index] = compute_boundary_masks(Tag::ALL[index], Tag::ALL[index].flags(), Namespace::Html);
        index += 1;
    }
    table
};

/// The number of hash buckets for unknown and foreign names. Each known HTML tag has a dedicated bucket.
const SHARED_BUCKET_COUNT: usize = 256;

fn get_bucket_index(name: TagName) -> usize {
    match name.tag {
        Tag::Other => Tag::ALL.len() + (name.hash >> 32) as usize % SHARED_BUCKET_COUNT,
        known_tag => known_tag as usize,
    }
}

struct Entry<F> {
    node: Node<F>,
    /// The depth of the nearest ancestor in the same bucket, or zero if there is none.
    next_in_bucket: u16,
    /// For each scope, the depth of the innermost boundary among this element and its ancestors.
    boundary_depths: ScopeArray,
}

/// The stack of open elements. An element's *depth* is its index in the stack. The document node is at
/// depth zero and is never popped.
pub(super) struct OpenElementStack<F> {
    entries: Vec<Entry<F>>,
    /// For each bucket, the depth of its innermost element, or zero if the bucket is empty.
    bucket_heads: [u16; Tag::ALL.len() + SHARED_BUCKET_COUNT],
}

impl<F> OpenElementStack<F> {
    pub(super) fn new(document: Node<F>) -> Self {
        let mut entries = Vec::with_capacity(16);
        entries.push(Entry { node: document, next_in_bucket: 0, boundary_depths: [0; _] });
        Self { entries, bucket_heads: [0; _] }
    }

    /// Returns the depth of the current node.
    pub(super) fn depth(&self) -> usize {
        self.entries.len() - 1
    }

    /// Returns the innermost open element, or the document node if no element is open.
    pub(super) fn current_node(&self) -> &Node<F> {
        &self.entries[self.depth()].node
    }

    #[inline]
    pub(super) fn push(&mut self, node: Node<F>) {
        debug_assert!(node.id > self.current_node().id && self.depth() < u16::MAX.into());
        let depth = self.entries.len() as u16;
        let inherited_depths = self.entries[self.depth()].boundary_depths;
        let masks = match node.namespace {
            Namespace::Html => HTML_BOUNDARY_MASKS[node.tag() as usize],
            foreign_namespace => compute_boundary_masks(node.tag(), node.flags, foreign_namespace),
        };
        // A branchless select: `depth` for the scopes that `node` bounds, and the inherited depth for the
        // rest.
        let boundary_depths =
            std::array::from_fn(|scope| (depth & masks[scope]) | (inherited_depths[scope] & !masks[scope]));
        let next_in_bucket = std::mem::replace(&mut self.bucket_heads[get_bucket_index(node.name)], depth);
        self.entries.push(Entry { node, next_in_bucket, boundary_depths });
    }

    /// Removes and returns the current node, or returns `None` if only the document node remains.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<Node<F>> {
        if self.depth() == 0 {
            return None;
        }
        let entry = self.entries.pop()?;
        self.bucket_heads[get_bucket_index(entry.node.name)] = entry.next_in_bucket;
        Some(entry.node)
    }

    /// Removes the element at `depth` and its descendants, and returns them outermost first. To modify nodes
    /// without invalidating the index, callers split them off and push them again.
    pub(super) fn split_off(&mut self, depth: usize) -> Vec<Node<F>> {
        let mut nodes: Vec<_> = (depth..=self.depth()).filter_map(|_| self.pop()).collect();
        nodes.reverse();
        nodes
    }

    /// Returns whether an HTML element with `tag` is open in `scope`.
    #[inline]
    pub(super) fn has_element_in_scope(&self, tag: Tag, scope: Scope) -> bool {
        self.find_in_scope(tag, scope).is_some()
    }

    /// Returns the depth of the innermost HTML element called `name`, if it is in `scope`.
    #[inline]
    pub(super) fn find_in_scope(&self, name: impl Into<TagName>, scope: Scope) -> Option<usize> {
        self.find_in_bucket(name.into(), scope, |node| node.namespace == Namespace::Html)
    }

    /// Returns the depth of the innermost HTML element with any of `tags`, if it is in `scope`.
    pub(super) fn find_any_in_scope(&self, tags: &[Tag], scope: Scope) -> Option<usize> {
        tags.iter().filter_map(|&tag| self.find_in_scope(tag, scope)).max()
    }

    /// Returns the depth of the innermost foreign element called `name`, unless an HTML element is open
    /// inside it.
    pub(super) fn find_foreign_element(&self, name: TagName) -> Option<usize> {
        self.find_in_bucket(TagName { tag: Tag::Other, ..name }, Scope::Foreign, |node| {
            node.namespace != Namespace::Html
        })
    }

    /// Returns the depth of the element with `id`, if it is open and in `scope`.
    pub(super) fn find_by_id(&self, id: u64, scope: Scope) -> Option<usize> {
        let depth = self.entries.binary_search_by_key(&id, |entry| entry.node.id).ok()?;
        (depth >= self.get_boundary_depth(scope)).then_some(depth)
    }

    /// Returns the depth of the innermost element that bounds `scope`, or zero if there is none.
    pub(super) fn get_boundary_depth(&self, scope: Scope) -> usize {
        self.entries[self.depth()].boundary_depths[scope as usize].into()
    }

    /// Returns the depth of the innermost element in `scope` that is called `name` and satisfies `predicate`.
    #[inline]
    fn find_in_bucket(
        &self,
        name: TagName,
        scope: Scope,
        predicate: impl Fn(&Node<F>) -> bool,
    ) -> Option<usize> {
        let mut depth = usize::from(self.bucket_heads[get_bucket_index(name)]);
        while depth > 0 && depth >= self.get_boundary_depth(scope) {
            let Entry { node, next_in_bucket, .. } = &self.entries[depth];
            if node.has_name(name) && predicate(node) {
                return Some(depth);
            }
            depth = usize::from(*next_in_bucket);
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::html::StartTag;

    const NAMES: [&str; 10] = ["p", "li", "ul", "div", "span", "button", "table", "td", "x-a", "x-b"];

    /// The reference implementation of [`OpenElementStack::find_in_scope`], as the standard specifies it.
    fn find_by_linear_search(stack: &OpenElementStack<()>, name: TagName, scope: Scope) -> Option<usize> {
        for depth in (1..=stack.depth()).rev() {
            let node = &stack.entries[depth].node;
            if node.has_name(name) && node.namespace == Namespace::Html {
                return Some(depth);
            }
            if scope.is_bounded_by(node.tag(), node.flags, node.namespace) {
                break;
            }
        }
        None
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn indexed_search_matches_linear_search(steps in vec((select(&NAMES[..]), 0..6_u8), 0..30)) {
            let mut stack = OpenElementStack::new(Node::new_document(()));
            for (id, (raw_name, operation)) in (1..).zip(steps) {
                let start_tag = StartTag { name: TagName::parse(raw_name).0, ..StartTag::implied(Tag::Other) };
                if operation == 0 {
                    stack.pop();
                } else {
                    let namespace = if operation == 1 { Namespace::Svg } else { Namespace::Html };
                    stack.push(stack.current_node().create_child(&start_tag, namespace, id, ()));
                }
                for (name, _) in NAMES.map(TagName::parse) {
                    for scope in Scope::ALL {
                        prop_assert_eq!(stack.find_in_scope(name, scope), find_by_linear_search(&stack, name, scope));
                    }
                }
            }
        }
    }
}

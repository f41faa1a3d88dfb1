//! Decides which dropped elements wrap the page's article, from the text inside and around them.
//!
//! A *wrapper* is an element that agent mode drops, but that may contain the article. *Prose* is the text
//! outside links, headings and controls, and is measured in non-whitespace bytes.

use super::dropped_text::count_non_whitespace_bytes;
use super::wrapper_context::{TextContext, WrapperKind};

/// A page or a wrapper with this much prose has content.
const MIN_PROSE_BYTES: usize = 100;
/// Less prose suffices in a `p`, `article` or `main`, which a page's shell seldom uses.
const MIN_PARAGRAPH_BYTES: usize = 30;
/// This much text in links and headings, as in an index, is content without any prose.
const MIN_LABEL_BYTES: usize = 500;
/// The minimum prose of a wrapper that is restored because the page has no other content.
const MIN_ARTICLE_BYTES: usize = 250;
/// The minimum number of blocks and line breaks in such a wrapper.
const MIN_ARTICLE_BLOCK_COUNT: usize = 2;

/// The index of the page in a [`WrapperTree`].
pub(super) const PAGE_INDEX: usize = 0;

/// The text of the page or of a wrapper, excluding that of nested wrappers that are not restored.
#[derive(Clone, Copy, Default)]
struct TextCounts {
    prose_bytes: usize,
    paragraph_bytes: usize,
    /// The text in links and headings.
    label_bytes: usize,
    block_count: usize,
}

impl TextCounts {
    fn has_prose(self) -> bool {
        self.prose_bytes >= MIN_PROSE_BYTES || self.paragraph_bytes >= MIN_PARAGRAPH_BYTES
    }

    fn is_article(self) -> bool {
        self.prose_bytes >= MIN_ARTICLE_BYTES && self.block_count >= MIN_ARTICLE_BLOCK_COUNT
    }

    fn add(&mut self, other: Self) {
        self.prose_bytes = self.prose_bytes.saturating_add(other.prose_bytes);
        self.paragraph_bytes = self.paragraph_bytes.saturating_add(other.paragraph_bytes);
        self.label_bytes = self.label_bytes.saturating_add(other.label_bytes);
        self.block_count = self.block_count.saturating_add(other.block_count);
    }
}

/// The page, or a wrapper.
#[derive(Clone, Copy, Default)]
struct Node {
    parent_index: usize,
    counts: TextCounts,
    /// The index of the nested wrapper with the longest article, and the prose bytes of that article.
    best_child: Option<(usize, usize)>,
    is_open: bool,
    is_shell: bool,
    is_restored: bool,
}

impl Node {
    /// Returns whether the node has content of its own. The links of a shell element are its menu.
    #[inline]
    fn has_content(&self) -> bool {
        self.counts.has_prose() || (!self.is_shell && self.counts.label_bytes >= MIN_LABEL_BYTES)
    }

    /// Returns `best_child`, unless this node has content of its own.
    fn get_article_child(&self) -> Option<(usize, usize)> {
        self.best_child.filter(|_| !self.has_content())
    }

    /// Returns the prose bytes of the article that this node contains, if any.
    fn get_article_bytes(&self) -> Option<usize> {
        let nested_bytes = self.get_article_child().map(|(_, bytes)| bytes);
        nested_bytes.or(self.counts.is_article().then_some(self.counts.prose_bytes))
    }
}

/// The page, followed by the undecided wrappers in document order.
pub(super) struct WrapperTree {
    nodes: Vec<Node>,
    open_count: usize,
    /// The page's counts when its first `main` opened, or `None` before that.
    counts_before_main: Option<TextCounts>,
}

impl WrapperTree {
    pub(super) fn new() -> Self {
        Self { nodes: vec![Node::default()], open_count: 0, counts_before_main: None }
    }

    #[inline]
    pub(super) fn has_content(&self, index: usize) -> bool {
        self.nodes[index].has_content()
    }

    /// Returns whether later input can still change which wrappers are restored.
    #[inline]
    pub(super) fn is_undecided(&self) -> bool {
        self.open_count > 0 || self.nodes[PAGE_INDEX].get_article_child().is_some()
    }

    pub(super) fn is_restored(&self, index: usize) -> bool {
        self.nodes[index].is_restored
    }

    #[inline]
    pub(super) fn add_text(&mut self, index: usize, text: &str, context: TextContext) {
        if context.intersects(TextContext::DROPPED | TextContext::UNRENDERED)
            || (index == PAGE_INDEX && self.has_content(index))
        {
            return;
        }
        let byte_count = count_non_whitespace_bytes(text);
        let counts = &mut self.nodes[index].counts;
        if context.contains(TextContext::LABEL) {
            counts.label_bytes += byte_count;
        } else {
            counts.prose_bytes += byte_count;
            counts.paragraph_bytes += if context.contains(TextContext::PARAGRAPH) { byte_count } else { 0 };
        }
    }

    pub(super) fn add_block(&mut self, index: usize) {
        self.nodes[index].counts.add(TextCounts { block_count: 1, ..TextCounts::default() });
    }

    /// Adds a wrapper inside the node at `parent_index`, and returns its index.
    pub(super) fn open_wrapper(&mut self, kind: WrapperKind, parent_index: usize) -> usize {
        let is_shell = kind == WrapperKind::Shell;
        self.nodes.push(Node { parent_index, is_open: true, is_shell, ..Node::default() });
        self.open_count += 1;
        self.nodes.len() - 1
    }

    /// Closes the wrapper at `index`. A shell element that is mostly prose is restored unless it `has_end_tag`.
    pub(super) fn close_wrapper(&mut self, index: usize, has_end_tag: bool) {
        self.nodes[index].is_open = false;
        self.open_count -= 1;
        let node = self.nodes[index];
        if node.is_shell && has_end_tag {
            return;
        }
        let parent = &mut self.nodes[node.parent_index];
        if node.is_shell && node.counts.has_prose() && node.counts.prose_bytes > node.counts.label_bytes {
            parent.counts.add(node.counts);
            self.nodes[index].is_restored = true;
        } else if let Some(bytes) = node.get_article_bytes()
            && parent.best_child.is_none_or(|(_, best_bytes)| bytes > best_bytes)
        {
            parent.best_child = Some((index, bytes));
        }
    }

    /// Closes the open wrappers, as if their end tags were missing.
    pub(super) fn close_all_wrappers(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            if self.nodes[index].is_open {
                self.close_wrapper(index, false);
            }
        }
    }

    /// Disregards the page's text so far, because only the text in a `main` can be beside a wrapper in it.
    /// Returns `false` and does nothing if the `main` is not the first, or is in a wrapper.
    pub(super) fn try_open_main(&mut self) -> bool {
        let can_open = self.counts_before_main.is_none() && self.open_count == 0;
        if can_open {
            self.counts_before_main = Some(std::mem::take(&mut self.nodes[PAGE_INDEX]).counts);
        }
        can_open
    }

    /// Decides the wrappers in the `main` that [`try_open_main`](Self::try_open_main) opened.
    pub(super) fn close_main(&mut self) {
        self.restore_article();
        self.nodes[PAGE_INDEX].counts.add(self.counts_before_main.unwrap_or_default());
    }

    /// If the page has no content, restores the wrapper with the longest article, and the wrappers around it.
    pub(super) fn restore_article(&mut self) {
        let mut index = PAGE_INDEX;
        while let Some((child_index, _)) = self.nodes[index].get_article_child() {
            self.nodes[child_index].is_restored = true;
            index = child_index;
        }
        if index != PAGE_INDEX {
            let counts = self.nodes[index].counts;
            self.nodes[PAGE_INDEX].counts.add(counts);
        }
    }

    /// Removes all wrappers, which must be closed.
    pub(super) fn clear_wrappers(&mut self) {
        self.nodes.truncate(1);
        self.nodes[PAGE_INDEX].best_child = None;
    }
}

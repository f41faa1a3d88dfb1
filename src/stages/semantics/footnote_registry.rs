//! Records the footnotes that have been referenced, and assigns their labels.

use std::collections::HashMap;

use crate::limits::Window;
use crate::summary::Summary;
use crate::text::markers::label_from_marker;

/// The size that each footnote counts towards the buffer size limit, in addition to its strings.
const FOOTNOTE_OVERHEAD_BYTES: usize = 128;

/// The footnotes of one page. Entries are kept until the page ends, so the window bounds their total size.
pub(super) struct FootnoteRegistry {
    /// In the order of their first references.
    footnotes: Vec<Footnote>,
    /// Maps the id of a definition's element to an index in `footnotes`.
    index_by_id: HashMap<Box<str>, usize>,
    /// Maps each case-folded label in use to the number of times that it was requested.
    label_counts: HashMap<String, u32>,
    /// The number of footnotes that have been referenced but not defined.
    undefined_count: usize,
    size_bytes: usize,
    window: Window,
}

pub(super) struct Footnote {
    pub(super) label: Box<str>,
    /// The URL of the first reference, or `None` once the footnote is defined.
    pub(super) reference_url: Option<Box<str>>,
}

impl FootnoteRegistry {
    pub(super) fn new(window: Window) -> Self {
        Self {
            footnotes: Vec::new(),
            index_by_id: HashMap::new(),
            label_counts: HashMap::new(),
            undefined_count: 0,
            size_bytes: 0,
            window,
        }
    }

    /// Returns whether a link to `url`, whose fragment is `id`, can become a footnote reference.
    ///
    /// A new footnote must fit in the window. The same `id` in another document is a different footnote, and a link
    /// to it remains a link.
    pub(super) fn can_add_reference(&mut self, id: &str, url: &str) -> bool {
        match self.index_by_id.get(id) {
            Some(&index) => {
                self.footnotes[index].reference_url.as_deref().is_none_or(|known_url| known_url == url)
            }
            None => {
                !self.window.check_overflow(self.size_bytes + id.len() + url.len() + FOOTNOTE_OVERHEAD_BYTES)
            }
        }
    }

    /// Returns whether an inline footnote, which has neither an id nor a URL, fits in the window.
    pub(super) fn can_add_inline_footnote(&mut self) -> bool {
        self.can_add_reference("", "")
    }

    /// Records a reference to `id`, and returns the footnote's label. The first reference's `marker` determines it.
    pub(super) fn add_reference(&mut self, id: &str, url: &str, marker: &str) -> &str {
        if let Some(&index) = self.index_by_id.get(id) {
            return &self.footnotes[index].label;
        }
        let index = self.footnotes.len();
        let label = self.allocate_label(marker).into();
        self.footnotes.push(Footnote { label, reference_url: Some(url.into()) });
        self.index_by_id.insert(id.into(), index);
        self.size_bytes += id.len() + url.len();
        self.undefined_count += 1;
        &self.footnotes[index].label
    }

    /// Returns a unique label that is based on `marker`: `1`, then `1-2`, and so on. A marker that Markdown could
    /// misinterpret, such as `*`, is replaced with a number.
    pub(super) fn allocate_label(&mut self, marker: &str) -> String {
        let mut base_label = label_from_marker(marker);
        if base_label.is_empty() {
            base_label = (self.label_counts.len() + 1).to_string();
        }
        let fold_case = |label: &str| label.to_lowercase().to_uppercase();
        let mut label = base_label.clone();
        while self.label_counts.contains_key(&fold_case(&label)) {
            let count = self.label_counts.entry(fold_case(&base_label)).or_default();
            *count += 1;
            label = format!("{base_label}-{count}");
        }
        self.label_counts.insert(fold_case(&label), 1);
        self.size_bytes += FOOTNOTE_OVERHEAD_BYTES + 2 * label.len();
        label
    }

    pub(super) fn has_undefined_footnotes(&self) -> bool {
        self.undefined_count > 0
    }

    /// Marks the footnote `id` as defined, and returns its label. Returns `None` if the footnote has not been
    /// referenced, or is already defined.
    pub(super) fn define_footnote(&mut self, id: &str) -> Option<&str> {
        let footnote = &mut self.footnotes[*self.index_by_id.get(id)?];
        footnote.reference_url.take()?;
        self.undefined_count -= 1;
        Some(&footnote.label)
    }

    /// Removes and returns all footnotes, in the order of their first references.
    pub(super) fn take_footnotes(&mut self) -> Vec<Footnote> {
        self.index_by_id.clear();
        std::mem::take(&mut self.footnotes)
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        self.window.update_summary(summary);
    }
}

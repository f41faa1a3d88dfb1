//! Tracks the *heading path*: the headings and the API signatures whose sections contain the current position.

use std::sync::Arc;

use crate::event::Inline;
use crate::text::{collapse_whitespace, is_blank};

/// The size at which the text of a heading is truncated, because every chunk repeats its heading path.
const MAX_HEADING_BYTES: usize = 512;

/// The links that Sphinx appends to a signature, from the last to the first.
const SIGNATURE_SUFFIXES: [&str; 3] = ["¶", "#", "[source]"];

#[derive(Default)]
pub(super) struct HeadingPath {
    /// The plain text of each heading, outermost first.
    pub(super) headings: Vec<String>,
    /// The id of the innermost heading that has one.
    pub(super) anchor: Option<String>,
}

impl HeadingPath {
    /// Returns whether this path is within the innermost section of `previous`, or adds a signature to it.
    pub(super) fn continues(&self, previous: &Self) -> bool {
        let Some((last, outer)) = previous.headings.split_last() else { return true };
        self.headings.starts_with(outer)
            && self.headings.get(outer.len()).is_some_and(|text| text.starts_with(last))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum HeadingKind {
    /// A heading element of the given level.
    Element(u8),
    /// The signature of an API entry with the given number of enclosing entries.
    Signature(u8),
}

impl HeadingKind {
    /// Returns whether a heading of this kind ends the section of an `earlier` heading.
    fn ends_section(self, earlier: Self) -> bool {
        match (self, earlier) {
            (Self::Element(rank), Self::Element(earlier_rank))
            | (Self::Signature(rank), Self::Signature(earlier_rank)) => rank <= earlier_rank,
            _ => false,
        }
    }
}

struct Heading {
    kind: HeadingKind,
    text: String,
    id: Option<String>,
}

impl Heading {
    fn push_text(&mut self, text: &str) {
        let remaining_bytes = MAX_HEADING_BYTES.saturating_sub(self.text.len());
        self.text.push_str(&text[..text.ceil_char_boundary(remaining_bytes)]);
    }
}

#[derive(Default)]
pub(super) struct HeadingTracker {
    /// The heading path, outermost first.
    path: Vec<Heading>,
    /// The heading that has started and not ended.
    open_heading: Option<Heading>,
    /// Whether there is text after the last heading in `path`.
    has_body: bool,
}

impl HeadingTracker {
    pub(super) fn start_heading(&mut self, kind: HeadingKind) {
        self.open_heading = Some(Heading { kind, text: String::new(), id: None });
    }

    pub(super) fn has_open_heading(&self) -> bool {
        self.open_heading.is_some()
    }

    /// Sets the id of the open heading, if there is one.
    pub(super) fn set_id(&mut self, id: &str) {
        if let Some(heading) = &mut self.open_heading {
            heading.id = Some(id.to_owned());
        }
    }

    /// Appends `text` to the open heading, if there is one.
    pub(super) fn push_text(&mut self, text: &str) {
        match &mut self.open_heading {
            Some(heading) => heading.push_text(text),
            None => self.has_body = self.has_body || !is_blank(text),
        }
    }

    /// Appends the plain text of `inline` to the open heading, if there is one.
    pub(super) fn push_inline(&mut self, inline: &Inline<&str>) {
        match *inline {
            Inline::Image { alt: text, .. } | Inline::Formula { tex: text, .. } => self.push_text(text),
            Inline::SubscriptMarker => self.push_text("_"),
            Inline::LineBreak | Inline::WordSeparator => self.push_text(" "),
            _ => {}
        }
    }

    /// Handles the end of any block. Returns the new heading path if the block is a non-blank heading.
    pub(super) fn end_block(&mut self) -> Option<Arc<HeadingPath>> {
        self.push_text(" ");
        let heading = self.open_heading.take_if(|heading| matches!(heading.kind, HeadingKind::Element(_)))?;
        self.add_heading(heading)
    }

    /// Handles the end of any label. Returns the new heading path if the label is a non-blank signature.
    pub(super) fn end_label(&mut self) -> Option<Arc<HeadingPath>> {
        let mut signature =
            self.open_heading.take_if(|heading| matches!(heading.kind, HeadingKind::Signature(_)))?;
        for suffix in SIGNATURE_SUFFIXES {
            let text = signature.text.trim_end();
            signature.text.truncate(text.strip_suffix(suffix).unwrap_or(text).len());
        }
        // Consecutive signatures share one description, so they form one heading.
        if let Some(mut previous) = self.path.pop_if(|last| last.kind == signature.kind && !self.has_body) {
            if !is_blank(&signature.text) {
                previous.push_text("; ");
                previous.push_text(signature.text.trim_start());
            }
            signature = Heading { id: previous.id.or(signature.id), ..previous };
        }
        self.add_heading(signature)
    }

    /// Ends the API entries that have `depth` or more enclosing entries. Returns the heading path if it changed.
    pub(super) fn end_entries(&mut self, depth: u8) -> Option<Arc<HeadingPath>> {
        self.end_sections(HeadingKind::Signature(depth)).then(|| self.build_path())
    }

    fn add_heading(&mut self, heading: Heading) -> Option<Arc<HeadingPath>> {
        if is_blank(&heading.text) {
            return None;
        }
        self.end_sections(heading.kind);
        self.path
            .push(Heading { text: collapse_whitespace(heading.text.trim_ascii()).into_owned(), ..heading });
        self.has_body = false;
        Some(self.build_path())
    }

    /// Removes the sections that a heading of `kind` ends, with their subsections. Returns whether there were any.
    fn end_sections(&mut self, kind: HeadingKind) -> bool {
        let index = self.path.iter().position(|heading| kind.ends_section(heading.kind));
        index.inspect(|&index| self.path.truncate(index)).is_some()
    }

    fn build_path(&self) -> Arc<HeadingPath> {
        Arc::new(HeadingPath {
            headings: self.path.iter().map(|heading| heading.text.clone()).collect(),
            anchor: self.path.iter().rev().find_map(|heading| heading.id.clone()),
        })
    }
}

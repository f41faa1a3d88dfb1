//! Emits the events that the chunker needs: the id of each heading, and the extent of API entries and captions.

use super::emitter::Emitter;
use super::frame::{CloseAction, Frame};
use super::urls::get_fragment_id;
use crate::event::unresolved::{ContainerKind, Sink};
use crate::event::{Inline, Label, Marker};
use crate::html::{StartTag, Tag, decode_attribute_value};
use crate::role::{SectionRole, get_section_role, is_section};
use crate::text::is_blank;

/// A longer id is ignored, because every chunk of its section would repeat it.
const MAX_ID_BYTES: usize = 1024;
/// A signature in a more deeply nested API entry is ordinary content.
const MAX_ENTRY_DEPTH: usize = 8;

/// The position of an id relative to a heading, from the least to the most preferred.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum IdSource {
    /// An empty anchor before the heading, or an ancestor that the heading starts.
    Preceding,
    Descendant,
    /// A section that the heading starts.
    Section,
    Heading,
}

struct IdCandidate {
    id: String,
    source: IdSource,
    /// The level of the element that has the id, or 0 for an anchor, which remains a candidate after it closes.
    level: u32,
}

/// Each `level` is the nesting level of an open element.
#[derive(Default)]
pub(super) struct SectionHandler {
    /// The best id for the open heading, or for a heading that starts before the next content.
    id_candidate: Option<IdCandidate>,
    /// The level of the open heading element or signature.
    heading_level: Option<u32>,
    open_label: Option<(Label, u32)>,
    /// The level of each open API entry, outermost first. An entry is the parent element of a signature.
    entry_levels: Vec<u32>,
    api_list_level: Option<u32>,
    /// The level of the outermost open figure.
    figure_level: Option<u32>,
    has_figure_content: bool,
}

impl SectionHandler {
    /// Handles a visible element. It must run after the handler for the element's role has filled in `frame`.
    pub(super) fn open_element(
        &mut self,
        emitter: &mut Emitter<impl Sink>,
        start_tag: &StartTag,
        frame: Frame,
    ) {
        let level = frame.level;
        let is_in_api_list = self.api_list_level == Some(level - 1);
        let label = match get_section_role(start_tag, is_in_api_list) {
            Some(SectionRole::ApiList) => {
                self.api_list_level = Some(level);
                None
            }
            Some(SectionRole::Figure) if self.figure_level.is_none() => {
                self.figure_level = Some(level);
                self.has_figure_content = false;
                None
            }
            Some(SectionRole::Media) => {
                self.record_content();
                None
            }
            _ if self.open_label.is_some() || self.heading_level.is_some() || emitter.is_in_code_block() => {
                None
            }
            Some(SectionRole::Signature) => {
                self.enter_entry(level - 1).map(|depth| Label::Signature { depth })
            }
            Some(SectionRole::EntryHeader { heading_level }) => Some(Label::EntryHeader { heading_level }),
            Some(SectionRole::Caption) => self.classify_caption(start_tag),
            Some(SectionRole::Figure) | None => None,
        };
        if let Some(label) = label {
            self.open_label = Some((label, level));
            emitter.emit_marker(Inline::Marker(Marker::LabelStart(label)));
        }
        let is_heading = frame.close_action == CloseAction::Container(ContainerKind::Heading);
        if is_heading || matches!(label, Some(Label::Signature { .. })) {
            self.heading_level = self.heading_level.or(Some(level));
        }
        self.record_id(start_tag, level);
    }

    /// Records the element at `level` as an API entry, unless it is one already. Returns the entry's depth.
    fn enter_entry(&mut self, level: u32) -> Option<u8> {
        self.entry_levels.retain(|&entry_level| entry_level < level);
        let depth = self.entry_levels.len();
        (depth < MAX_ENTRY_DEPTH).then(|| {
            self.entry_levels.push(level);
            depth as u8
        })
    }

    /// Returns the label for the caption `start_tag`, or `None` if it is not known what the caption describes.
    fn classify_caption(&self, start_tag: &StartTag) -> Option<Label> {
        match self.figure_level {
            _ if start_tag.tag() == Tag::Caption => Some(Label::LeadingCaption),
            Some(_) if self.has_figure_content => Some(Label::TrailingCaption),
            Some(_) => Some(Label::LeadingCaption),
            None => None,
        }
    }

    /// Makes the id of the element `start_tag` the candidate, unless there is a better one.
    pub(super) fn record_id(&mut self, start_tag: &StartTag, level: u32) {
        let Some(id) = get_fragment_id(start_tag).filter(|id| (1..=MAX_ID_BYTES).contains(&id.len())) else {
            return;
        };
        let source = match self.heading_level {
            Some(heading_level) if heading_level == level => IdSource::Heading,
            Some(_) => IdSource::Descendant,
            None if is_section(start_tag) => IdSource::Section,
            None => IdSource::Preceding,
        };
        // Among equal sources, the id that is closest to the start of the heading is preferred.
        let is_better = |candidate: &IdCandidate| {
            source > candidate.source || (source == candidate.source && source != IdSource::Descendant)
        };
        if self.id_candidate.as_ref().is_none_or(is_better) {
            let is_anchor = source == IdSource::Descendant || matches!(start_tag.tag(), Tag::A | Tag::Span);
            let id = decode_attribute_value(id).into_owned();
            self.id_candidate = Some(IdCandidate { id, source, level: if is_anchor { 0 } else { level } });
        }
    }

    pub(super) fn push_text(&mut self, text: &str) {
        if (self.id_candidate.is_some() || !self.has_figure_content) && !is_blank(text) {
            self.record_content();
        }
    }

    fn record_content(&mut self) {
        self.has_figure_content = true;
        if self.heading_level.is_none() && !matches!(self.open_label, Some((Label::EntryHeader { .. }, _))) {
            self.id_candidate = None;
        }
    }

    /// Handles the end of every element at `level` or deeper. It must run before their close actions.
    pub(super) fn close_element(&mut self, emitter: &mut Emitter<impl Sink>, level: u32) {
        let is_closed = |open_level: &mut u32| *open_level >= level;
        if self.heading_level.take_if(is_closed).is_some()
            && let Some(candidate) = self.id_candidate.take()
        {
            emitter.emit_marker(Inline::HeadingId(&candidate.id));
        }
        self.id_candidate.take_if(|candidate| candidate.level >= level);
        self.api_list_level.take_if(is_closed);
        self.figure_level.take_if(is_closed);
        if self.open_label.take_if(|(_, label_level)| is_closed(label_level)).is_some() {
            emitter.emit_marker(Inline::Marker(Marker::LabelEnd));
        }
        while self.entry_levels.pop_if(is_closed).is_some() {
            emitter.emit_marker(Inline::Marker(Marker::EntryEnd { depth: self.entry_levels.len() as u8 }));
        }
    }
}

//! Drops text that only duplicates Markdown syntax, such as a permalink symbol, a bullet character or a
//! footnote's backlink.
//!
//! The markup of an element, such as its class, only makes it a candidate. Its text is dropped if it matches
//! the candidate's [`RedundantKind`], and is kept otherwise.

use super::item_marker::ItemMarker;
use super::redundancy;
use crate::event::buffer::{Entry, EventBuffer};
use crate::event::unresolved::{Event, RedundantKind, Sink};
use crate::event::{Alert, Inline};
use crate::stages::pass::LookaheadPass;
use crate::text::markers::{MAX_MARKER_BYTES, is_marker_for_label};
use crate::text::{is_invisible, split_invisible};

/// Longer text is never redundant. The limit allows for an encyclopedia footnote with a hundred backlinks.
const MAX_CANDIDATE_BYTES: usize = 1024;

#[derive(Default)]
pub(crate) struct RedundantTextPass {
    /// The kind of the buffered candidate, or `None` if nothing is buffered.
    candidate_kind: Option<RedundantKind>,
    buffer: EventBuffer,
    /// The text in `buffer`, with a space for each boundary and line break.
    candidate_text: String,
    /// The label of the most recent footnote definition.
    footnote_label: String,
    /// Whether a candidate has been kept since the start of that definition. A marker cannot follow it.
    has_kept_candidate: bool,
    /// Whether an item marker was kept as text, and no content has followed it. That content joins its paragraph.
    is_after_item_marker: bool,
    /// The incomplete first word of a footnote definition, which may be the footnote's marker as plain text.
    first_word: Option<String>,
    /// Whether a footnote marker was just dropped. The period of `1.` can follow outside the marker's element.
    is_after_footnote_marker: bool,
}

impl RedundantTextPass {
    /// Drops the buffered candidate if its text matches `kind`, and otherwise forwards it.
    fn end_candidate(&mut self, kind: RedundantKind, next: &mut impl Sink) {
        let text = self.candidate_text.trim_matches(is_invisible);
        let label = &self.footnote_label;
        let entries = self.buffer.read_all();
        let is_redundant = match kind {
            RedundantKind::Permalink => redundancy::is_permalink_icon(text),
            RedundantKind::Title(alert) => Alert::from_name(text.trim_end_matches([':', '!'])) == Some(alert),
            RedundantKind::ControlLabel => redundancy::has_only_control_labels(text),
            RedundantKind::Fallback => redundancy::is_media_notice(text),
            RedundantKind::Backlink | RedundantKind::FootnoteMarker
                if redundancy::has_page_link(entries.clone()) =>
            {
                false
            }
            RedundantKind::Backlink => redundancy::has_only_backlinks(entries.clone(), label),
            RedundantKind::BacklinkSymbol => redundancy::has_only_backlink_symbols(text),
            RedundantKind::FootnoteMarker => {
                self.is_after_footnote_marker = !self.has_kept_candidate && is_marker_for_label(text, label);
                self.is_after_footnote_marker
                    || redundancy::has_only_backlink_symbols(text)
                    || (redundancy::is_backlink_list(text)
                        && redundancy::has_only_backlinks(entries.clone(), label))
            }
            RedundantKind::ItemMarker => {
                let marker = ItemMarker::parse(text);
                if let Some(ItemMarker::Number(number)) = marker {
                    next.push_event(&Event::Inline(Inline::ItemNumber(number)));
                }
                self.is_after_item_marker = marker.is_none();
                marker.is_some()
            }
        };
        drop(entries);
        if is_redundant {
            self.discard_candidate(kind, next);
        } else {
            self.has_kept_candidate = true;
            self.commit(next);
        }
        if self.is_after_item_marker {
            next.push_text(" ");
        }
    }

    /// Drops the buffered text and links. The other events are forwarded, because a style can start before
    /// the candidate and end inside it.
    fn discard_candidate(&mut self, kind: RedundantKind, next: &mut impl Sink) {
        let mut open_link_count = 0;
        for entry in self.buffer.read_all() {
            match entry {
                Entry::Event(Event::Inline(Inline::LinkStart { .. })) => open_link_count += 1,
                Entry::Event(Event::Inline(Inline::LinkEnd)) if open_link_count > 0 => open_link_count -= 1,
                Entry::Event(Event::LinkLabel { .. }) | Entry::Text(_) => {}
                Entry::Event(event) => next.push_event(&event),
            }
        }
        // Each link that is still open needs a start event to match its future end event.
        for _ in 0..open_link_count {
            next.push_event(&Event::Inline(Inline::LinkStart { url: "#", title: "" }));
        }
        match kind {
            // A toolbar is inside a code block, where a space would be significant.
            RedundantKind::ControlLabel => {}
            _ if self.candidate_text.contains(char::is_whitespace) => next.push_text(" "),
            _ => next.push_event(&Event::Inline(Inline::WordSeparator)),
        }
        self.buffer.clear();
        self.commit(next);
    }

    /// Appends the start of `text` to `first_word`. Once the word is complete, drops it if it is the
    /// footnote's marker, and forwards everything else.
    fn extend_first_word(&mut self, text: &str, next: &mut impl Sink) {
        let Some(word) = &mut self.first_word else { return };
        let text = if word.is_empty() { text.trim_start() } else { text };
        let (word_fragment, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        word.push_str(word_fragment);
        if rest.is_empty() && word.len() <= MAX_MARKER_BYTES {
            return;
        }
        // A label needs trailing punctuation, because a bare number can start a sentence, as in "1 Kings".
        let is_marker = matches!(word.as_str(), "^" | "↑")
            || (word.len() <= MAX_MARKER_BYTES
                && word.ends_with(['.', ']', ')'])
                && word.trim_matches(['[', '(', ')', ']', '.']) == self.footnote_label);
        if !is_marker {
            next.push_text(word);
        }
        next.push_text(rest);
        self.first_word = None;
    }
}

impl LookaheadPass for RedundantTextPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.candidate_kind.is_some()
            || self.is_after_footnote_marker
            || self.is_after_item_marker
            || self.first_word.is_some()
            || matches!(event, Event::RedundantStart(_) | Event::RedundantEnd | Event::FootnoteLabel(_))
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.candidate_kind.is_some()
            || self.is_after_footnote_marker
            || self.is_after_item_marker
            || self.first_word.is_some()
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        self.is_after_footnote_marker = false;
        if self.is_after_item_marker && matches!(event, Event::Boundary) {
            return;
        }
        self.is_after_item_marker &= event.is_inline() && !event.is_content();
        // Any event ends the first word, except a boundary that precedes the word.
        let is_leading_boundary =
            matches!(event, Event::Boundary) && self.first_word.as_ref().is_some_and(String::is_empty);
        if !is_leading_boundary && let Some(word) = self.first_word.take() {
            next.push_text(&word);
        }
        match *event {
            Event::RedundantStart(kind) => {
                self.candidate_kind = Some(kind);
                return;
            }
            Event::RedundantEnd => {
                if let Some(kind) = self.candidate_kind {
                    self.end_candidate(kind, next);
                }
                return;
            }
            Event::FootnoteLabel(label) => {
                self.footnote_label = label.to_owned();
                self.first_word = Some(String::new());
                self.has_kept_candidate = false;
            }
            Event::Boundary | Event::Inline(Inline::LineBreak) if self.candidate_kind.is_some() => {
                self.candidate_text.push(' ');
            }
            Event::Inline(Inline::Anchor(_) | Inline::HeadingId(_) | Inline::Marker(_)) => {}
            // A candidate that contains code, a block or visible non-text content is not redundant.
            Event::Inline(Inline::CodeStart) => self.commit(next),
            _ if event.is_content() || !event.is_inline() => self.commit(next),
            _ => {}
        }
        if self.candidate_kind.is_some() { self.buffer.push_event(event) } else { next.push_event(event) }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        if std::mem::take(&mut self.is_after_footnote_marker) {
            next.push_text(text.strip_prefix('.').unwrap_or(text));
        } else if self.is_after_item_marker {
            let (_, content) = split_invisible(text);
            self.is_after_item_marker = content.is_empty();
            next.push_text(content);
        } else if self.first_word.is_some() {
            self.extend_first_word(text, next);
        } else {
            self.buffer.push_text(text);
            self.candidate_text.push_str(text);
            if self.candidate_text.len() > MAX_CANDIDATE_BYTES {
                self.commit(next);
            }
        }
    }

    fn buffered_bytes(&self) -> Option<usize> {
        self.candidate_kind.map(|_| self.buffer.size())
    }

    /// Keeps the buffered candidate.
    fn commit(&mut self, next: &mut impl Sink) {
        self.buffer.flush(next);
        self.candidate_text.clear();
        self.candidate_kind = None;
    }
}

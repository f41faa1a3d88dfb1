//! Stores the page's metadata, and compares the blocks with it.

use std::ops::Range;

use super::block_tree::{BlockKind, BlockTree};
use super::markers::is_thread_url;
use super::tokens::split_url;
use super::topic::Topic;
use super::words::WordSet;
use crate::event::buffer::{Entry, EventBuffer, Position};
use crate::event::unresolved::{Event, Sink};
use crate::metadata::MetadataField;

/// A shorter block is not compared with the topic.
const MIN_TOPIC_BLOCK_CHARS: u32 = 30;

/// The most recent value of each metadata field, indexed by `MetadataField`. An unset field is empty.
#[derive(Default)]
pub(super) struct PageFields([String; MetadataField::ALL.len()]);

impl PageFields {
    fn get(&self, field: MetadataField) -> &str {
        &self.0[field as usize]
    }

    pub(super) fn set(&mut self, field: MetadataField, value: &str) {
        value.clone_into(&mut self.0[field as usize]);
    }

    /// Emits the fields that are set.
    pub(super) fn emit_front_matter(&self, next: &mut impl Sink) {
        for (field, value) in MetadataField::ALL.into_iter().zip(&self.0) {
            if !value.is_empty() {
                next.push_event(&Event::Field(field, value));
            }
        }
    }

    /// Sets the properties of `tree` and its blocks that depend on the metadata. `events` has the blocks' text.
    pub(super) fn annotate_tree(&self, tree: &mut BlockTree, events: &EventBuffer) {
        tree.has_thread_url = is_thread_url(self.get(MetadataField::Url));
        tree.has_price = !self.get(MetadataField::Price).is_empty();
        tree.has_author = !self.get(MetadataField::Author).is_empty();
        tree.has_date = !self.get(MetadataField::Date).is_empty();

        let summaries = [MetadataField::Title, MetadataField::Description].map(|field| self.get(field));
        let [title_words, description_words] = summaries.map(WordSet::from_leading_words);
        let topic = Topic::new(summaries);
        let (host_hash, _) = split_url(self.get(MetadataField::Url));
        let price_digits = self.get(MetadataField::Price).trim_end_matches(".00").replace('.', "");
        for block in &mut tree.blocks {
            let read_text = || iter_text_fragments(events, block.event_range.clone());
            block.title_similarity = block.leading_words.compute_similarity(title_words);
            block.description_similarity = block.leading_words.compute_similarity(description_words);
            block.link.is_external = block.link.host_hash != 0 && block.link.host_hash != host_hash;
            if block.stats.length >= MIN_TOPIC_BLOCK_CHARS && block.kind != BlockKind::Code {
                block.stem_counts = topic.count_stems(read_text());
            }
            if tree.has_price && block.stats.has_currency_amount() {
                let digits: String = read_text().flat_map(str::chars).filter(char::is_ascii_digit).collect();
                block.shows_declared_price = digits.contains(&price_digits);
            }
        }
    }
}

/// Returns the text entries in `range`.
fn iter_text_fragments(events: &EventBuffer, range: Range<Position>) -> impl Iterator<Item = &str> {
    events.read(range).filter_map(|entry| match entry {
        Entry::Text(text) => Some(text),
        Entry::Event(_) => None,
    })
}

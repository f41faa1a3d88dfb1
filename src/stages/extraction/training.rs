//! Exposes the model's inputs to the training script. This API is not stable.

use std::cell::{Cell, RefCell};

use super::block_tree::{BlockTree, TextBlock};
pub use super::feature_row::FEATURE_COUNT;
use super::features::FeatureExtractor;
use super::model::{BUILT_IN_BYTES, Model};
use crate::event::Inline;
use crate::event::buffer::{Entry, EventBuffer};
use crate::event::unresolved::Event;

/// The model's inputs for one page.
#[derive(Default)]
pub struct Sample {
    /// The elements of all windows, in document order.
    pub elements: Vec<SampleElement>,
    /// The blocks that have text, in document order.
    pub blocks: Vec<SampleBlock>,
    /// The row-major feature matrix, with one row for each entry of `blocks`.
    pub features: Vec<u8>,
}

/// An element in a [`Sample`].
pub struct SampleElement {
    /// The index of the parent in [`Sample::elements`]. A root element is its own parent.
    pub parent_index: usize,
    /// The token of the tag, followed by the tokens of attributes such as `class`.
    pub tokens: Vec<u32>,
}

/// A block in a [`Sample`].
pub struct SampleBlock {
    /// The index in [`Sample::elements`] of the innermost element that contains the block.
    pub element_index: usize,
    /// The tokens of the first link, the leading words and the most recent heading, followed by the shape token.
    pub tokens: Vec<u32>,
    /// The block's plain text.
    pub text: String,
}

thread_local! {
    /// The sample being recorded, or `None` outside `record_sample`.
    static ACTIVE_SAMPLE: RefCell<Option<Sample>> = const { RefCell::new(None) };
    static ACTIVE_MODEL_BYTES: Cell<&'static [u8]> = const { Cell::new(BUILT_IN_BYTES) };
}

/// Replaces the built-in model with the model file `model_bytes` on the calling thread. If the file is invalid,
/// conversions in main mode panic.
pub fn set_model(model_bytes: &'static [u8]) {
    ACTIVE_MODEL_BYTES.set(model_bytes);
}

/// Returns the sample of the page that `convert_page` converts in main mode, on the calling thread.
pub fn record_sample<T>(convert_page: impl FnOnce() -> T) -> Sample {
    ACTIVE_SAMPLE.set(Some(Sample::default()));
    convert_page();
    ACTIVE_SAMPLE.take().unwrap_or_default()
}

/// Returns the model of the calling thread. It is validated at run time, so that the sampler compiles while the
/// built-in model is outdated.
pub(super) fn get_active_model() -> Model {
    Model::from_bytes(ACTIVE_MODEL_BYTES.get())
}

/// Appends a finished window to the active sample. Does nothing outside `record_sample`.
pub(super) fn record_window(events: &EventBuffer, tree: &BlockTree, features: &FeatureExtractor) {
    ACTIVE_SAMPLE.with_borrow_mut(|sample| {
        let Some(sample) = sample else { return };
        let element_offset = sample.elements.len();
        sample.elements.extend(tree.elements.iter().map(|element| SampleElement {
            parent_index: element_offset + element.parent_index,
            tokens: element.tokens.clone(),
        }));
        features.for_each_batch(|block_indices, batch| {
            for (row, &block_index) in block_indices.iter().enumerate() {
                let block = &tree.blocks[block_index];
                sample.blocks.push(SampleBlock {
                    element_index: element_offset + block.element_index,
                    tokens: block.tokens.clone(),
                    text: read_plain_text(events, block),
                });
                let row_values = (0..FEATURE_COUNT).map(|feature_index| batch.get_column(feature_index)[row]);
                sample.features.extend(row_values);
            }
        });
    });
}

/// Returns the text of `block`, with a space for each event that separates words.
fn read_plain_text(events: &EventBuffer, block: &TextBlock) -> String {
    let fragments = events.read(block.event_range.clone()).map(|entry| match entry {
        Entry::Text(text) => text,
        Entry::Event(Event::Inline(Inline::LineBreak | Inline::WordSeparator) | Event::Boundary) => " ",
        Entry::Event(_) => "",
    });
    fragments.collect()
}

//! Main mode: extracts a page's main content and drops everything else.
//!
//! `extractor` is a lookahead pass that processes the page, or each window of a large page, in four steps:
//!
//! 1. `recorder` buffers the events and builds a `block_tree`: the page's blocks of text, their `text_stats`,
//!    and the elements that contain them. `page_fields` then compares the blocks with the page's metadata.
//! 2. The `model` predicts the probability that each block is main content. `token_scoring` computes a prior
//!    from the `tokens` of the block's `words`, and decision trees refine the prior with the block's `features`,
//!    which include its `markers` and its relation to the page's `topic`.
//! 3. `selection` converts the probabilities into a decision to keep or drop each block.
//! 4. `replay` emits the buffered events without the dropped blocks.

mod block_tree;
mod extractor;
mod feature_batch;
mod feature_row;
mod features;
mod letters;
mod markers;
mod model;
mod page_fields;
mod prefix_sums;
mod recorder;
mod replay;
mod selection;
mod text_stats;
mod token_scoring;
mod tokens;
mod topic;
#[cfg(feature = "training")]
pub mod training;
mod translations;
mod words;

pub(crate) use self::extractor::ContentExtractor;

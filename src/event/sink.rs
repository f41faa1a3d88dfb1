//! The traits through which one stage drives the next.

use std::collections::VecDeque;

use crate::chunk::Chunk;
use crate::html::{Namespace, StartTag, Tag};
use crate::metadata::Metadata;
use crate::summary::Summary;

/// The output buffers of the final stage. The writer fills only `markdown`, and the chunker only `chunks`.
#[derive(Default)]
pub(crate) struct Output {
    pub(crate) markdown: String,
    pub(crate) chunks: VecDeque<Chunk>,
}

/// A stage of the pipeline from tokens to Markdown.
///
/// Each stage owns the next stage, and accesses it only through this trait and a sink trait. Each method
/// does the stage's work and then calls the same method on the next stage.
pub(crate) trait Stage {
    /// Ends the document: closes everything that is open and flushes everything that is buffered.
    fn finish(&mut self);

    /// Appends a bounded amount of finished Markdown or chunks to `output`. If nothing is appended, the
    /// pipeline has no more output until it receives more input.
    fn pull_output(&mut self, output: &mut Output);

    /// Returns the metadata collected so far. The stage that collects metadata does not forward this call,
    /// so later stages keep the default implementation.
    fn metadata(&self) -> Metadata {
        Metadata::default()
    }

    /// Adds this stage's statistics, such as the number of limits exceeded, to `summary`.
    fn update_summary(&self, summary: &mut Summary);
}

/// Receives a document's elements, nested as a browser would nest them, and the text inside them.
pub(crate) trait ElementSink: Stage {
    /// The sink's state for one open element. The tree builder stores it on the stack of open elements, so
    /// the sink needs no stack of its own.
    type Frame: Copy;

    /// Returns the frame that serves as the parent of the root element.
    fn document_frame(&self) -> Self::Frame;

    /// Opens an element as a child of `parent`, and returns the new element's frame.
    fn open_element(&mut self, tag: &StartTag, namespace: Namespace, parent: Self::Frame) -> Self::Frame;

    /// Receives a fragment of text inside `parent`.
    fn push_text(&mut self, text: &str, parent: Self::Frame);

    /// Returns whether the text of the `script` or `style` element that was just opened has no effect.
    fn ignores_raw_text(&self, frame: Self::Frame) -> bool;

    /// Reports an end tag in the source, before the elements that it ends are closed.
    fn announce_end_tag(&mut self, _tag: Tag) {}

    /// Closes an element. Each frame is closed once, innermost first.
    fn close_element(&mut self, frame: Self::Frame);

    /// Ends an inline element while blocks inside it are still open, as `</b>` does in `<b><p>x</b>y`.
    /// Returns a replacement for `frame`, which is closed after those blocks.
    fn close_element_early(&mut self, frame: Self::Frame) -> Self::Frame;

    /// Returns `frame` updated for its new `parent`, after an ancestor was closed early or evicted.
    fn reparent_frame(&mut self, frame: Self::Frame, parent: Self::Frame) -> Self::Frame;

    /// Returns whether the element of `frame` hides content that would be visible directly under `parent`.
    fn hides_content(&mut self, frame: Self::Frame, parent: Self::Frame) -> bool;

    /// Closes `frame` out of order, to limit the stack depth. Returns `false` and leaves the frame open if
    /// closing it would break the nesting of blocks.
    fn try_evict_frame(&mut self, frame: Self::Frame) -> bool;
}

//! The push API for chunks.

use std::fmt;

use crate::chunk::Chunk;
use crate::engine::{Engine, MAX_FEED_BYTES};
use crate::error::Error;
use crate::metadata::Metadata;
use crate::options::{ChunkOptions, Options, OutputKind, Page};
use crate::summary::Summary;

/// Like [`Converter`](crate::Converter), for chunks: push HTML in slices of any size, then call
/// [`finish`](Self::finish). Each chunk is passed to a callback as soon as it is complete.
///
/// ```
/// use downspout::{ChunkConverter, ChunkSize, Options};
///
/// let mut chunks = Vec::new();
/// let mut converter = ChunkConverter::new(ChunkSize::new(20)?, &Options::new());
/// converter.push(b"<p>High water.<p>Low water.<p>Sla", |chunk| chunks.push(chunk.markdown))?;
/// assert_eq!(chunks, ["High water.\n"]);
/// converter.push(b"ck.", |chunk| chunks.push(chunk.markdown))?;
/// converter.finish(|chunk| chunks.push(chunk.markdown))?;
/// assert_eq!(chunks, ["High water.\n", "Low water.\n\nSlack.\n"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "the last chunks are produced by `finish`"]
pub struct ChunkConverter {
    engine: Box<Engine>,
}

impl ChunkConverter {
    /// Creates a converter for chunks of at most `size`, which is a [`ChunkSize`](crate::ChunkSize) or
    /// [`ChunkOptions`].
    pub fn new(size: impl Into<ChunkOptions>, options: &Options) -> Self {
        Self::for_page(size, &Page::new(), options)
    }

    /// Like [`new`](Self::new), with the URL, charset and media type of `page`.
    pub fn for_page(size: impl Into<ChunkOptions>, page: &Page, options: &Options) -> Self {
        Self { engine: Box::new(Engine::new(page, options, OutputKind::Chunks(&size.into()))) }
    }

    /// Converts the next bytes of the page, and calls `on_chunk` with each chunk that they complete.
    ///
    /// # Errors
    ///
    /// Returns [`Error::TagTooLarge`] if a tag or comment exceeds [`Options::max_tag_size`]. After an error,
    /// every later call fails in the same way.
    pub fn push(&mut self, html: &[u8], mut on_chunk: impl FnMut(Chunk)) -> Result<(), Error> {
        // Returns an earlier error before more input is buffered.
        self.drain_chunks(&mut on_chunk)?;
        html.chunks(MAX_FEED_BYTES).try_for_each(|slice| {
            self.engine.feed(slice);
            self.drain_chunks(&mut on_chunk)
        })
    }

    /// Ends the input, and calls `on_chunk` with each remaining chunk. Returns the page's metadata and the
    /// summary of the conversion.
    ///
    /// # Errors
    ///
    /// The same as for [`push`](Self::push).
    pub fn finish(mut self, on_chunk: impl FnMut(Chunk)) -> Result<(Metadata, Summary), Error> {
        self.engine.end_input();
        self.drain_chunks(on_chunk)?;
        Ok((self.engine.metadata(), self.engine.summary()))
    }

    /// Returns the metadata collected so far.
    #[must_use]
    pub fn metadata(&self) -> Metadata {
        self.engine.metadata()
    }

    /// Returns the summary of the conversion so far.
    #[must_use]
    pub fn summary(&self) -> Summary {
        self.engine.summary()
    }

    fn drain_chunks(&mut self, mut on_chunk: impl FnMut(Chunk)) -> Result<(), Error> {
        while let Some(chunk) = self.engine.pull_chunk()? {
            on_chunk(chunk);
        }
        Ok(())
    }
}

impl fmt::Debug for ChunkConverter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("ChunkConverter").finish_non_exhaustive()
    }
}

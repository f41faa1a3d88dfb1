//! Converts a page into chunks, for a search index or a model's context.

use std::fmt;
use std::io::Read;
use std::iter::FusedIterator;

use super::io::SliceReader;
use crate::chunk::Chunk;
use crate::engine::{Engine, MAX_FEED_BYTES};
use crate::error::Error;
use crate::metadata::Metadata;
use crate::options::{ChunkOptions, Options, OutputKind, Page};
use crate::summary::Summary;

/// Converts `html` into chunks of at most `size`, which is a [`ChunkSize`](crate::ChunkSize) or [`ChunkOptions`].
/// The input is already decoded, so a declared charset is ignored.
///
/// ```
/// use downspout::{ChunkSize, Options, to_chunks};
///
/// let page = "<h1>Tides</h1><p>Twice a day.<h2>Spring tides</h2><p>At new and full moon.";
/// let chunks = to_chunks(page, ChunkSize::new(50)?, &Options::new());
/// assert_eq!(chunks[1].markdown, "## Spring tides\n\nAt new and full moon.\n");
/// assert_eq!(chunks[1].headings, ["Tides", "Spring tides"]);
/// # Ok::<(), downspout::OptionError>(())
/// ```
#[must_use]
pub fn to_chunks(html: &str, size: impl Into<ChunkOptions>, options: &Options) -> Vec<Chunk> {
    Page::new().to_chunks(html, size, options)
}

impl Page {
    /// Like [`to_chunks`], with this page's settings.
    ///
    /// ```
    /// # use downspout::{ChunkSize, Options, Page};
    /// let page = Page::new().url("https://example.org/tides")?;
    /// let chunks = page.to_chunks("<h1 id=june>June</h1><p>High water", ChunkSize::new(100)?, &Options::new());
    /// assert_eq!(chunks[0].link.as_deref(), Some("https://example.org/tides#june"));
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    #[must_use]
    pub fn to_chunks(&self, html: &str, size: impl Into<ChunkOptions>, options: &Options) -> Vec<Chunk> {
        let engine = Engine::for_text(self, options, OutputKind::Chunks(&size.into()));
        // Neither reading a string nor converting one can fail.
        Chunks::new(html.as_bytes(), engine).flatten().collect()
    }

    /// Returns an iterator that converts the HTML from `reader` into chunks in constant memory. It reads only
    /// as much input as the next chunk requires.
    ///
    /// ```
    /// use downspout::{ChunkSize, Options, Page};
    ///
    /// let html = "<title>Tides</title><p>High water. Low water.".as_bytes();
    /// let mut chunks = Page::new().chunks(html, ChunkSize::new(20)?, &Options::new());
    /// assert_eq!(chunks.next().unwrap()?.markdown, "High water.\n");
    /// assert_eq!(chunks.metadata().title.as_deref(), Some("Tides"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn chunks<R: Read>(&self, reader: R, size: impl Into<ChunkOptions>, options: &Options) -> Chunks<R> {
        Chunks::new(reader, Engine::new(self, options, OutputKind::Chunks(&size.into())))
    }
}

/// An iterator over the chunks of a page, created by [`Page::chunks`]. Iteration ends after an error.
#[must_use = "iterators are lazy"]
pub struct Chunks<R> {
    reader: SliceReader<R>,
    engine: Box<Engine>,
    phase: Phase,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Reading,
    /// The input has ended, and the engine is emitting its buffered chunks.
    Draining,
    Ended,
}

impl<R: Read> Chunks<R> {
    fn new(reader: R, engine: Engine) -> Self {
        Self {
            reader: SliceReader::new(reader, MAX_FEED_BYTES),
            engine: Box::new(engine),
            phase: Phase::Reading,
        }
    }

    /// Returns the metadata collected so far.
    #[must_use]
    pub fn metadata(&self) -> Metadata {
        self.engine.metadata()
    }

    /// Returns the summary of the conversion so far. It is complete once the iterator is exhausted.
    #[must_use]
    pub fn summary(&self) -> Summary {
        self.engine.summary()
    }

    fn read_chunk(&mut self) -> Result<Option<Chunk>, Error> {
        loop {
            match (self.engine.pull_chunk()?, self.phase) {
                (None, Phase::Reading) if self.reader.read_slice(|bytes| self.engine.feed(bytes))? => {}
                (None, Phase::Reading) => {
                    self.engine.end_input();
                    self.phase = Phase::Draining;
                }
                (chunk, _) => return Ok(chunk),
            }
        }
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = Result<Chunk, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.phase == Phase::Ended {
            return None;
        }
        let item = self.read_chunk().transpose();
        if !matches!(item, Some(Ok(_))) {
            self.phase = Phase::Ended;
        }
        item
    }
}

impl<R: Read> FusedIterator for Chunks<R> {}

impl<R> fmt::Debug for Chunks<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Chunks").field("phase", &self.phase).finish_non_exhaustive()
    }
}

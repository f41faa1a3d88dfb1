//! The pull API: a reader of Markdown that wraps a reader of HTML.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use crate::engine::{Engine, MAX_FEED_BYTES};
use crate::metadata::Metadata;
use crate::options::{Options, OutputKind, Page};
use crate::summary::Summary;

/// A reader of Markdown, converted on demand from a reader of HTML.
///
/// It reads HTML only when no Markdown is available, and uses constant memory. It buffers both its input and its
/// output, so neither needs a [`BufReader`]. It is `Send` if the inner reader is.
///
/// # Errors
///
/// A read returns an error only after all Markdown that precedes the error.
///
/// - An error of the inner reader is returned unchanged, and no data is lost. The next read tries the inner reader
///   again, so [`WouldBlock`](io::ErrorKind::WouldBlock) and [`Interrupted`](io::ErrorKind::Interrupted) can be
///   retried.
/// - [`Error::TagTooLarge`](crate::Error::TagTooLarge) is wrapped in an error of kind
///   [`InvalidData`](io::ErrorKind::InvalidData), from which [`io::Error::downcast`] extracts it. Every later read
///   fails in the same way.
///
/// # Examples
///
/// ```
/// use std::io::BufRead;
///
/// use downspout::{MarkdownReader, Options};
///
/// let html = "<title>June</title><h1>Tides</h1><p>High water".as_bytes();
/// let mut reader = MarkdownReader::new(html, &Options::new());
/// let lines: Vec<_> = (&mut reader).lines().collect::<Result<_, _>>()?;
/// assert_eq!(lines, ["# Tides", "", "High water"]);
/// assert_eq!(reader.metadata().title.as_deref(), Some("June"));
/// assert!(reader.summary().is_exact());
/// # Ok::<(), std::io::Error>(())
/// ```
#[must_use = "nothing is converted until the Markdown is read"]
pub struct MarkdownReader<R> {
    html: BufReader<R>,
    engine: Box<Engine>,
    /// The number of bytes of [`Engine::last_markdown`] that the caller has read.
    consumed_bytes: usize,
    has_input_ended: bool,
}

impl<R: Read> MarkdownReader<R> {
    /// Creates a reader that converts the HTML from `reader`, which may be a `&mut` reference.
    pub fn new(reader: R, options: &Options) -> Self {
        Self::for_page(reader, &Page::new(), options)
    }

    /// Like [`new`](Self::new), with the settings of `page`.
    ///
    /// ```
    /// # use downspout::{MarkdownReader, Options, Page};
    /// let page = Page::new().url("https://example.org/tides/")?;
    /// let reader = MarkdownReader::for_page(&b"<a href=june>June</a>"[..], &page, &Options::new());
    /// assert_eq!(std::io::read_to_string(reader)?, "[June](https://example.org/tides/june)\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn for_page(reader: R, page: &Page, options: &Options) -> Self {
        Self {
            html: BufReader::with_capacity(MAX_FEED_BYTES, reader),
            engine: Box::new(Engine::new(page, options, OutputKind::MarkdownWithMetadata)),
            consumed_bytes: 0,
            has_input_ended: false,
        }
    }

    /// Replaces the engine's batch with the next one, which is empty at the end of the Markdown and after an error.
    fn pull_batch(&mut self) -> io::Result<()> {
        self.consumed_bytes = 0;
        while self.engine.pull_markdown()?.is_none() && !self.has_input_ended {
            match self.html.fill_buf()? {
                [] => {
                    self.engine.end_input();
                    self.has_input_ended = true;
                }
                bytes => self.engine.feed(bytes),
            }
            self.html.consume(self.html.buffer().len());
        }
        Ok(())
    }
}

impl<R> MarkdownReader<R> {
    /// Returns the metadata collected so far. It is complete at the end of the Markdown.
    #[must_use]
    pub fn metadata(&self) -> Metadata {
        self.engine.metadata()
    }

    /// Returns the summary of the conversion so far, which includes Markdown that is buffered but not yet read. It
    /// is complete at the end of the Markdown.
    #[must_use]
    pub fn summary(&self) -> Summary {
        self.engine.summary()
    }

    /// Returns a reference to the inner reader.
    #[must_use]
    pub fn get_ref(&self) -> &R {
        self.html.get_ref()
    }

    /// Returns a mutable reference to the inner reader. Bytes that are read from it directly are not converted.
    pub fn get_mut(&mut self) -> &mut R {
        self.html.get_mut()
    }

    /// Returns the inner reader, and discards any buffered HTML and Markdown.
    #[must_use]
    pub fn into_inner(self) -> R {
        self.html.into_inner()
    }

    fn unread_markdown(&self) -> &[u8] {
        &self.engine.last_markdown().as_bytes()[self.consumed_bytes..]
    }
}

impl<R: Read> Read for MarkdownReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // An empty read must not block on the inner reader.
        if buffer.is_empty() {
            return Ok(0);
        }
        let length = self.fill_buf()?.read(buffer)?;
        self.consumed_bytes += length;
        Ok(length)
    }
}

/// `fill_buf` returns the converter's own output buffer, without a copy.
impl<R: Read> BufRead for MarkdownReader<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.unread_markdown().is_empty() {
            self.pull_batch()?;
        }
        Ok(self.unread_markdown())
    }

    fn consume(&mut self, amount: usize) {
        self.consumed_bytes += amount.min(self.unread_markdown().len());
    }
}

impl<R> fmt::Debug for MarkdownReader<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("MarkdownReader")
            .field("has_input_ended", &self.has_input_ended)
            .finish_non_exhaustive()
    }
}

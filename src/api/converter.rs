//! The push API.

use std::io::{self, Write};
use std::{fmt, mem};

use super::convert::Document;
use super::io::drain_markdown;
use crate::engine::{Engine, MAX_FEED_BYTES};
use crate::error::Error;
use crate::metadata::Metadata;
use crate::options::{Options, OutputKind, Page};
use crate::stages::decode::Decoder;
use crate::summary::Summary;

/// A push-based converter: write HTML to it in slices of any size, then call [`finish`](Self::finish).
///
/// Each call writes all Markdown that does not depend on later input, in large batches, so the writer needs
/// no buffering. A converter is `Send` if its writer is.
///
/// ```
/// use std::io::Write;
///
/// use downspout::{Converter, Options};
///
/// let mut converter = Converter::new(Vec::new(), &Options::new());
/// converter.write_all(b"<h1>Tides</h1><p>High wa")?;
/// assert_eq!(converter.get_ref(), b"# Tides\n\nHigh wa");
/// converter.write_all(b"ter")?;
/// let (markdown, _summary) = converter.finish()?;
/// assert_eq!(markdown, b"# Tides\n\nHigh water\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[must_use = "the end of the Markdown is written by `finish`"]
pub struct Converter<W> {
    engine: Engine,
    writer: W,
    /// The error that stopped the conversion. Every later call returns it or a copy.
    failure: Option<Error>,
}

impl<W: Write> Converter<W> {
    /// Creates a converter that writes Markdown to `writer`, which may be a `&mut` reference.
    ///
    /// ```
    /// # use downspout::{Converter, Options};
    /// let converter = Converter::new(std::io::stdout(), &Options::new());
    /// ```
    pub fn new(writer: W, options: &Options) -> Self {
        Self::for_page(writer, &Page::new(), options)
    }

    /// Like [`new`](Self::new), with the URL, charset and media type of `page`.
    ///
    /// ```
    /// # use downspout::{Converter, Options, Page};
    /// let page = Page::new().url("https://example.org/tides/")?;
    /// let mut converter = Converter::for_page(Vec::new(), &page, &Options::new());
    /// converter.push(b"<a href=june>June</a>")?;
    /// assert_eq!(converter.get_ref(), b"[June](https://example.org/tides/june)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn for_page(writer: W, page: &Page, options: &Options) -> Self {
        Self { engine: Engine::new(page, options, OutputKind::MarkdownWithMetadata), writer, failure: None }
    }

    /// Converts the next bytes of the page. Equivalent to [`Write::write_all`], but returns a typed error.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Write`] if the writer fails, or [`Error::TagTooLarge`] if a tag or comment exceeds
    /// [`Options::max_tag_size`]. After an error, every later call fails in the same way.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::{Converter, Options};
    /// let mut converter = Converter::new(Vec::new(), &Options::new());
    /// converter.push(b"<p>Tides</p>")?;
    /// assert_eq!(converter.get_ref(), b"Tides\n");
    /// # Ok::<(), downspout::Error>(())
    /// ```
    pub fn push(&mut self, html: &[u8]) -> Result<(), Error> {
        html.chunks(MAX_FEED_BYTES).try_for_each(|slice| self.feed_and_drain(|engine| engine.feed(slice)))
    }

    /// Ends the input, writes the remaining Markdown and flushes the writer.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Write`] if the writer fails, or [`Error::TagTooLarge`] if a tag or comment exceeds
    /// [`Options::max_tag_size`]. After an error, every later call fails in the same way.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::{Converter, Options};
    /// let mut converter = Converter::new(Vec::new(), &Options::new());
    /// converter.push(b"<ul><li>Rope")?;
    /// let (markdown, summary) = converter.finish()?;
    /// assert_eq!((&markdown[..], summary.bytes_out), (&b"- Rope\n"[..], 7));
    /// # Ok::<(), downspout::Error>(())
    /// ```
    pub fn finish(mut self) -> Result<(W, Summary), Error> {
        self.end_and_flush()?;
        Ok((self.writer, self.engine.summary()))
    }

    /// Like [`finish`](Self::finish), and also returns the page's [`Metadata`].
    ///
    /// # Errors
    ///
    /// Returns [`Error::Write`] if the writer fails, or [`Error::TagTooLarge`] if a tag or comment exceeds
    /// [`Options::max_tag_size`]. After an error, every later call fails in the same way.
    ///
    /// # Examples
    ///
    /// ```
    /// use downspout::{Converter, Options};
    ///
    /// let mut converter = Converter::new(std::io::sink(), &Options::new());
    /// std::io::copy(&mut &b"<title>Tides</title>"[..], &mut converter)?;
    /// assert_eq!(converter.finish_document()?.metadata.title.as_deref(), Some("Tides"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn finish_document(mut self) -> Result<Document<W>, Error> {
        self.end_and_flush()?;
        Ok(Document::new(self.writer, self.engine.metadata(), self.engine.summary()))
    }

    /// Ends the input, writes the remaining Markdown and flushes the writer.
    fn end_and_flush(&mut self) -> Result<(), Error> {
        self.feed_and_drain(Engine::end_input)?;
        self.writer.flush().map_err(Error::Write)
    }

    /// Calls `feed_input` on the engine, and writes the resulting Markdown.
    fn feed_and_drain(&mut self, feed_input: impl FnOnce(&mut Engine)) -> Result<(), Error> {
        self.check_error()?;
        feed_input(&mut self.engine);
        drain_markdown(&mut self.engine, &mut self.writer)
            .inspect_err(|error| self.failure = Some(error.duplicate()))
    }
}

impl<W> Converter<W> {
    /// Returns the metadata collected so far.
    ///
    /// ```
    /// # use downspout::{Converter, Options};
    /// let mut converter = Converter::new(Vec::new(), &Options::new());
    /// converter.push(b"<title>Tides</title><p>High")?;
    /// assert_eq!(converter.metadata().title.as_deref(), Some("Tides"));
    /// # Ok::<(), downspout::Error>(())
    /// ```
    #[must_use]
    pub fn metadata(&self) -> Metadata {
        self.engine.metadata()
    }

    /// Returns the summary of the conversion so far.
    #[must_use]
    pub fn summary(&self) -> Summary {
        self.engine.summary()
    }

    /// Returns a reference to the writer.
    ///
    /// ```
    /// # use downspout::{Converter, Options};
    /// assert!(Converter::new(Vec::new(), &Options::new()).get_ref().is_empty());
    /// ```
    #[must_use]
    pub fn get_ref(&self) -> &W {
        &self.writer
    }

    /// Returns a mutable reference to the writer, for example to drain its buffer.
    ///
    /// ```
    /// # use downspout::{Converter, Options};
    /// let mut converter = Converter::new(Vec::new(), &Options::new());
    /// converter.push(b"<h1>Tides</h1>")?;
    /// assert_eq!(std::mem::take(converter.get_mut()), b"# Tides\n");
    /// # Ok::<(), downspout::Error>(())
    /// ```
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.writer
    }

    /// Returns the writer without finishing the conversion, for example after an error.
    ///
    /// ```
    /// # use downspout::{Converter, Options};
    /// let mut converter = Converter::new(Vec::new(), &Options::new().max_tag_size(16));
    /// assert!(converter.push(b"<h1>Tides</h1><!-- a rather long comment -->").is_err());
    /// assert_eq!(converter.into_inner(), b"# Tides\n");
    /// ```
    #[must_use]
    pub fn into_inner(self) -> W {
        self.writer
    }

    /// Returns the stored error, if there is one, and leaves a copy for later calls.
    pub(super) fn check_error(&mut self) -> Result<(), Error> {
        self.failure.as_mut().map_or(Ok(()), |failure| Err(mem::replace(failure, failure.duplicate())))
    }

    /// Stores `error` for the next call to return.
    pub(super) fn defer_error(&mut self, error: Error) {
        self.failure = Some(error);
    }

    pub(super) fn replace_decoder(&mut self, decoder: Decoder) -> Decoder {
        self.engine.replace_decoder(decoder)
    }
}

/// `flush` flushes the writer. Markdown that depends on later input stays buffered.
impl<W: Write> Write for Converter<W> {
    fn write(&mut self, html: &[u8]) -> io::Result<usize> {
        self.push(html)?;
        Ok(html.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.get_mut().flush()
    }
}

impl<W> fmt::Debug for Converter<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Converter").field("failure", &self.failure).finish_non_exhaustive()
    }
}

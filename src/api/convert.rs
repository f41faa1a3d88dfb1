//! Converts a whole page in one call.

use std::io::{Read, Write};

use super::io::{SliceReader, drain_markdown};
use super::parallel::{self, Threads};
use crate::engine::{Engine, MAX_FEED_BYTES};
use crate::error::Error;
use crate::metadata::Metadata;
use crate::options::{Options, OutputKind, Page};
use crate::summary::Summary;
use crate::text::split_by_size;

/// A converted page, returned by [`Page::to_document`], [`Page::convert_document`] and
/// [`Converter::finish_document`](crate::Converter::finish_document).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Document<M = String> {
    /// The Markdown, or the writer that received it.
    pub markdown: M,
    /// The page's metadata.
    pub metadata: Metadata,
    /// The statistics and diagnostics of the conversion.
    pub summary: Summary,
}

impl<M> Document<M> {
    pub(crate) fn new(markdown: M, metadata: Metadata, summary: Summary) -> Self {
        let summary = summary.with_output(metadata.iter().map(|(_, value)| value));
        Self { markdown, metadata, summary }
    }
}

/// Converts `html` with the default options.
///
/// ```
/// assert_eq!(downspout::to_markdown("<a href=/tides>Tides</a>"), "[Tides](/tides)\n");
/// ```
#[must_use]
pub fn to_markdown(html: &str) -> String {
    to_markdown_with(html, &Options::new())
}

/// Converts `html` with `options`. The input is already decoded, so a declared charset is ignored.
///
/// ```
/// use downspout::{Mode, Options, to_markdown_with};
///
/// let options = Options::new().mode(Mode::Minimal);
/// assert_eq!(to_markdown_with("<nav>Menu</nav><p>Tides", &options), "Tides\n");
/// ```
#[must_use]
pub fn to_markdown_with(html: &str, options: &Options) -> String {
    Page::new().to_markdown(html, options).0
}

/// Converts the HTML from `reader`, and writes the Markdown to `writer` incrementally.
///
/// Neither `reader` nor `writer` needs buffering. `writer` is flushed before each read, because a read may block.
/// To keep either one, pass a `&mut` reference. [`Page::convert_document`] also returns the page's metadata.
///
/// # Errors
///
/// Returns [`Error::Read`] or [`Error::Write`] if I/O fails, or [`Error::TagTooLarge`] if a tag or comment
/// exceeds [`Options::max_tag_size`].
///
/// # Examples
///
/// ```
/// use downspout::{Options, convert};
///
/// let mut markdown = Vec::new();
/// let summary = convert(&b"<h1>Tides</h1>"[..], &mut markdown, &Options::new())?;
/// assert_eq!(markdown, b"# Tides\n");
/// assert_eq!(summary.bytes_in, 14);
/// # Ok::<(), downspout::Error>(())
/// ```
pub fn convert(reader: impl Read, writer: impl Write, options: &Options) -> Result<Summary, Error> {
    Page::new().convert(reader, writer, options)
}

/// Like [`convert`], on multiple threads, for large pages. The output and its latency are the same.
///
/// The calling thread reads, and a second thread converts and writes. All threads tokenize blocks of the
/// page in parallel. The spawned threads are joined before this function returns. If no thread can be
/// spawned, the calling thread does all the work.
///
/// # Errors
///
/// The same as for [`convert`]. An error on another thread is returned once the current read completes.
///
/// # Examples
///
/// ```
/// use downspout::{Options, convert_parallel, to_markdown};
///
/// let page = "<p>High <b>water</b>".repeat(10_000);
/// let mut markdown = Vec::new();
/// convert_parallel(page.as_bytes(), &mut markdown, &Options::new())?;
/// assert_eq!(markdown, to_markdown(&page).as_bytes());
/// # Ok::<(), downspout::Error>(())
/// ```
pub fn convert_parallel(
    reader: impl Read,
    writer: impl Write + Send,
    options: &Options,
) -> Result<Summary, Error> {
    Page::new().convert_parallel(reader, writer, options, Threads::available())
}

impl Page {
    /// Like [`to_markdown_with`], with this page's settings. Also returns the summary.
    ///
    /// ```
    /// use downspout::{Options, Page};
    ///
    /// let (markdown, summary) = Page::new().to_markdown("<h1>Tides</h1>", &Options::new());
    /// assert_eq!(markdown, "# Tides\n");
    /// assert!(summary.is_exact());
    /// ```
    #[must_use]
    pub fn to_markdown(&self, html: &str, options: &Options) -> (String, Summary) {
        let mut engine = Engine::for_text(self, options, OutputKind::Markdown);
        (convert_text(html, &mut engine), engine.summary())
    }

    /// Like [`to_markdown`](Self::to_markdown), and also returns the page's metadata.
    ///
    /// ```
    /// use downspout::{Mode, Options, Page};
    ///
    /// let document = Page::new().to_document("<h1>Tides</h1><p>By The News Desk", &Options::new().mode(Mode::Main));
    /// assert_eq!(document.metadata.author.as_deref(), Some("The News Desk"));
    /// ```
    #[must_use]
    pub fn to_document(&self, html: &str, options: &Options) -> Document {
        let mut engine = Engine::for_text(self, options, OutputKind::MarkdownWithMetadata);
        Document::new(convert_text(html, &mut engine), engine.metadata(), engine.summary())
    }

    /// Like [`convert`], with this page's settings.
    ///
    /// # Errors
    ///
    /// The same as for [`convert`].
    ///
    /// # Examples
    ///
    /// ```
    /// use downspout::{Options, Page};
    ///
    /// let mut markdown = Vec::new();
    /// Page::new().charset("latin1")?.convert(&b"caf\xE9"[..], &mut markdown, &Options::new())?;
    /// assert_eq!(markdown, "café\n".as_bytes());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn convert(
        &self,
        reader: impl Read,
        mut writer: impl Write,
        options: &Options,
    ) -> Result<Summary, Error> {
        let mut engine = Engine::new(self, options, OutputKind::Markdown);
        convert_stream(reader, &mut writer, &mut engine)?;
        Ok(engine.summary())
    }

    /// Like [`convert`](Self::convert), and also returns `writer` and the page's metadata.
    ///
    /// # Errors
    ///
    /// The same as for [`convert`].
    ///
    /// # Examples
    ///
    /// ```
    /// use downspout::{Options, Page};
    ///
    /// let html = "<title>Tides</title><p>High water".as_bytes();
    /// let document = Page::new().convert_document(html, Vec::new(), &Options::new())?;
    /// assert_eq!(document.markdown, b"High water\n");
    /// assert_eq!(document.metadata.title.as_deref(), Some("Tides"));
    /// # Ok::<(), downspout::Error>(())
    /// ```
    pub fn convert_document<W: Write>(
        &self,
        reader: impl Read,
        mut writer: W,
        options: &Options,
    ) -> Result<Document<W>, Error> {
        let mut engine = Engine::new(self, options, OutputKind::MarkdownWithMetadata);
        convert_stream(reader, &mut writer, &mut engine)?;
        Ok(Document::new(writer, engine.metadata(), engine.summary()))
    }

    /// Like [`convert_parallel`], with this page's settings and the given `threads`.
    ///
    /// # Errors
    ///
    /// The same as for [`convert`].
    ///
    /// # Examples
    ///
    /// ```
    /// use downspout::{Options, Page, Threads};
    ///
    /// let mut markdown = Vec::new();
    /// Page::new().convert_parallel(&b"<h1>Tides</h1>"[..], &mut markdown, &Options::new(), Threads::new(2))?;
    /// assert_eq!(markdown, b"# Tides\n");
    /// # Ok::<(), downspout::Error>(())
    /// ```
    pub fn convert_parallel(
        &self,
        mut reader: impl Read,
        mut writer: impl Write + Send,
        options: &Options,
        threads: Threads,
    ) -> Result<Summary, Error> {
        match parallel::convert(&mut reader, &mut writer, self, options, OutputKind::Markdown, threads) {
            Some(result) => result.map(|(_, summary)| summary),
            None => self.convert(reader, writer, options),
        }
    }

    /// Like [`convert_parallel`](Self::convert_parallel), and also returns `writer` and the page's metadata.
    ///
    /// # Errors
    ///
    /// The same as for [`convert`].
    ///
    /// # Examples
    ///
    /// ```
    /// use downspout::{Options, Page, Threads};
    ///
    /// let html = "<title>Tides</title><p>High water".as_bytes();
    /// let document = Page::new().convert_document_parallel(html, Vec::new(), &Options::new(), Threads::new(2))?;
    /// assert_eq!(document.metadata.title.as_deref(), Some("Tides"));
    /// # Ok::<(), downspout::Error>(())
    /// ```
    pub fn convert_document_parallel<W: Write + Send>(
        &self,
        mut reader: impl Read,
        mut writer: W,
        options: &Options,
        threads: Threads,
    ) -> Result<Document<W>, Error> {
        match parallel::convert(
            &mut reader,
            &mut writer,
            self,
            options,
            OutputKind::MarkdownWithMetadata,
            threads,
        ) {
            Some(result) => result.map(|(engine, summary)| Document::new(writer, engine.metadata(), summary)),
            None => self.convert_document(reader, writer, options),
        }
    }
}

/// Feeds all of `reader` to `engine`, and writes the Markdown to `writer`.
fn convert_stream(reader: impl Read, writer: &mut dyn Write, engine: &mut Engine) -> Result<(), Error> {
    let mut reader = SliceReader::new(reader, MAX_FEED_BYTES);
    let mut has_more = true;
    while has_more {
        has_more = reader.read_slice(|bytes| engine.feed(bytes))?;
        if !has_more {
            engine.end_input();
        }
        drain_markdown(engine, writer)?;
        writer.flush().map_err(Error::Write)?;
    }
    Ok(())
}

/// Feeds all of `html` to `engine` and returns the Markdown.
fn convert_text(html: &str, engine: &mut Engine) -> String {
    // Markdown is seldom larger than its page. Reserving that much avoids repeated reallocation.
    let mut markdown = String::with_capacity(html.len());
    for slice in split_by_size(html, MAX_FEED_BYTES).map(Some).chain([None]) {
        match slice {
            Some(text) => engine.feed_text(text),
            None => engine.end_input(),
        }
        // The engine's only error is `TagTooLarge`, which cannot occur for string input.
        while let Ok(Some(batch)) = engine.pull_markdown() {
            markdown.push_str(batch);
        }
    }
    // The caller may retain many results, so excess capacity is released.
    let has_excess_capacity = markdown.capacity() > 4 * markdown.len();
    if has_excess_capacity { markdown.as_str().to_owned() } else { markdown }
}

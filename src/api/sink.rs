//! A converter as the output sink of a lol_html rewriter.
//!
//! A rewriter never exposes its sink, and `HtmlRewriter::end` drops it, so the sink shares the converter with a handle.
//! The sink cannot finish the conversion itself: lol_html marks the end with an empty chunk, but also emits one for
//! an empty attribute value or comment.

use std::fmt;
use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use encoding_rs::{Encoding, UTF_8};
use lol_html::{AsciiCompatibleEncoding, OutputSink};

use super::convert::Document;
use super::converter::Converter;
use crate::error::Error;
use crate::metadata::Metadata;
use crate::options::{Options, Page};
use crate::stages::decode::Decoder;
use crate::summary::{CharsetSource, Summary};

/// A [`Converter`] that is the output sink of a [`lol_html`] rewriter.
///
/// The rewriter owns the sink, and the caller keeps a [`SinkHandle`], which returns the writer, the summary and the
/// first error. Neither borrows the other, so one struct can own both. Both are `Send` if the writer is, as
/// [`lol_html::send::HtmlRewriter`] requires.
///
/// A rewriter emits each edited tag in several slices, and their Markdown is written immediately. Wrap a file or a
/// socket in a [`BufWriter`](std::io::BufWriter) to combine those writes.
///
/// # Charset
///
/// A byte order mark has priority, then [`Page::charset`] or [`Options::encoding`]. Otherwise the sink uses the
/// rewriter's encoding, including a change at a `<meta>` element. The exception is a rewriter that starts with UTF-8,
/// which is lol_html's default and so says nothing about the page: the charset is then detected as usual.
///
/// # Examples
///
/// ```
/// use downspout::lol_html::{HtmlRewriter, Settings, element};
/// use downspout::{ConverterSink, Options};
///
/// let (sink, handle) = ConverterSink::new(Vec::new(), &Options::new());
/// let settings = Settings::new().append_element_content_handler(element!("div", |div| Ok(div.set_tag_name("h1")?)));
/// let mut rewriter = HtmlRewriter::new(settings, sink);
/// rewriter.write(b"<div>Tides</div>")?;
/// rewriter.end()?;
/// let (markdown, _summary) = handle.finish()?;
/// assert_eq!(markdown, b"# Tides\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "pass the sink to a rewriter"]
pub struct ConverterSink<W> {
    state: SharedState<W>,
    /// The rewriter's current encoding, or `None` if the caller's charset overrides it.
    rewriter_charset: Option<&'static Encoding>,
    is_input_complete: bool,
}

/// The caller's access to the converter of a [`ConverterSink`].
///
/// ```
/// use downspout::lol_html::{HtmlRewriter, Settings};
/// use downspout::{ConverterSink, Options};
///
/// let (sink, mut handle) = ConverterSink::new(Vec::new(), &Options::new());
/// let mut rewriter = HtmlRewriter::new(Settings::new(), sink);
/// rewriter.write(b"<title>June</title><h1>Tides</h1>")?;
/// handle.check_error()?;
/// assert_eq!(handle.with_writer(std::mem::take), b"# Tides\n");
/// rewriter.end()?;
/// assert_eq!(handle.finish_document()?.metadata.title.as_deref(), Some("June"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "the end of the Markdown is written by `finish`"]
pub struct SinkHandle<W> {
    state: SharedState<W>,
}

/// Contains `None` once a method has consumed the handle.
type SharedState<W> = Arc<Mutex<Option<State<W>>>>;

struct State<W> {
    converter: Converter<W>,
    /// The decoders that a change of the rewriter's encoding has replaced. lol_html changes it at most twice.
    replaced_decoders: Vec<Decoder>,
}

impl<W: Write> ConverterSink<W> {
    /// Creates a sink that writes Markdown to `writer`, and its handle.
    pub fn new(writer: W, options: &Options) -> (Self, SinkHandle<W>) {
        Self::for_page(writer, &Page::new(), options)
    }

    /// Like [`new`](Self::new), with the settings of `page`.
    pub fn for_page(writer: W, page: &Page, options: &Options) -> (Self, SinkHandle<W>) {
        let converter = Converter::for_page(writer, page, options);
        let state = Arc::new(Mutex::new(Some(State { converter, replaced_decoders: Vec::new() })));
        let sink = Self {
            state: Arc::clone(&state),
            rewriter_charset: options.resolve_charset(page).is_none().then_some(UTF_8),
            is_input_complete: page.is_complete,
        };
        (sink, SinkHandle { state })
    }
}

impl<W: Write> OutputSink for ConverterSink<W> {
    fn handle_chunk(&mut self, html: &[u8]) {
        if let Some(State { converter, .. }) = &mut *lock_state(&self.state)
            && let Err(error) = converter.push(html)
        {
            converter.defer_error(error);
        }
    }

    fn set_encoding(&mut self, encoding: AsciiCompatibleEncoding) {
        let charset: &'static Encoding = encoding.into();
        if self.rewriter_charset.is_none_or(|previous| previous == charset) {
            return;
        }
        self.rewriter_charset = Some(charset);
        let Some(state) = &mut *lock_state(&self.state) else { return };
        let summary = state.converter.summary();
        let is_declared = summary.charset_source == CharsetSource::Meta && summary.charset == charset.name();
        if !is_declared && summary.charset_source != CharsetSource::ByteOrderMark {
            let decoder = Decoder::new(Some(charset), None, self.is_input_complete);
            state.replaced_decoders.push(state.converter.replace_decoder(decoder));
        }
    }
}

impl<W: Write> SinkHandle<W> {
    /// Ends the input, writes the remaining Markdown and flushes the writer. Returns the writer and the summary.
    ///
    /// Call the rewriter's `end` first. The sink discards anything that it receives after this call.
    ///
    /// # Errors
    ///
    /// Returns the first error of the conversion, as for [`check_error`](Self::check_error).
    pub fn finish(self) -> Result<(W, Summary), Error> {
        let State { converter, replaced_decoders } = self.into_state();
        let (writer, summary) = converter.finish()?;
        Ok((writer, add_decoder_totals(summary, &replaced_decoders)))
    }

    /// Like [`finish`](Self::finish), and also returns the page's metadata.
    ///
    /// # Errors
    ///
    /// Returns the first error of the conversion, as for [`check_error`](Self::check_error).
    pub fn finish_document(self) -> Result<Document<W>, Error> {
        let State { converter, replaced_decoders } = self.into_state();
        let document = converter.finish_document()?;
        Ok(Document { summary: add_decoder_totals(document.summary, &replaced_decoders), ..document })
    }
}

impl<W> SinkHandle<W> {
    /// Checks whether the conversion has failed. A sink cannot stop its rewriter, and discards its input after an
    /// error, so call this after each write to stop early.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Write`] if the writer has failed, or [`Error::TagTooLarge`] if a tag or comment has exceeded
    /// [`Options::max_tag_size`]. After an error, every later call fails in the same way.
    pub fn check_error(&mut self) -> Result<(), Error> {
        self.with_state(|state| state.converter.check_error())
    }

    /// Calls `function` with the writer, for example to flush it or to drain its buffer.
    ///
    /// `function` must not write to the rewriter, which would deadlock.
    pub fn with_writer<T>(&mut self, function: impl FnOnce(&mut W) -> T) -> T {
        self.with_state(|state| function(state.converter.get_mut()))
    }

    /// Returns the metadata collected so far.
    #[must_use]
    pub fn metadata(&self) -> Metadata {
        self.with_state(|state| state.converter.metadata())
    }

    /// Returns the summary of the conversion so far.
    #[must_use]
    pub fn summary(&self) -> Summary {
        self.with_state(|state| add_decoder_totals(state.converter.summary(), &state.replaced_decoders))
    }

    /// Returns the writer without finishing the conversion, for example after an error.
    #[must_use]
    pub fn into_inner(self) -> W {
        self.into_state().converter.into_inner()
    }

    fn with_state<T>(&self, function: impl FnOnce(&mut State<W>) -> T) -> T {
        function(lock_state(&self.state).as_mut().expect("only `into_state` takes the state"))
    }

    fn into_state(self) -> State<W> {
        lock_state(&self.state).take().expect("`into_state` consumes the only handle")
    }
}

impl<W> fmt::Debug for ConverterSink<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("ConverterSink").finish_non_exhaustive()
    }
}

impl<W> fmt::Debug for SinkHandle<W> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("SinkHandle").finish_non_exhaustive()
    }
}

/// Locks `state`. Poisoning is ignored, so that the writer can be recovered after a panic in it or in a callback.
fn lock_state<W>(state: &SharedState<W>) -> MutexGuard<'_, Option<State<W>>> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns `summary` with the input of `decoders` included.
fn add_decoder_totals(mut summary: Summary, decoders: &[Decoder]) -> Summary {
    for decoder in decoders {
        let mut totals = Summary::new();
        decoder.update_summary(&mut totals);
        summary.bytes_in += totals.bytes_in;
        summary.bad_bytes |= totals.bad_bytes;
        summary.window_commits += totals.window_commits;
    }
    summary
}

//! The asynchronous streaming API of the converter.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use bytes::Bytes;
use futures_util::Stream;

use super::body::BoxError;
use super::coop::YieldBudget;
use crate::engine::{Engine, MAX_FEED_BYTES};
use crate::error::Error;
use crate::metadata::Metadata;
use crate::options::{Options, OutputKind, Page};
use crate::summary::Summary;

/// A stream of Markdown, converted from a stream of HTML such as a response body.
///
/// The stream reads HTML only on demand, and uses little memory regardless of the page size. It yields
/// to the executor after every 64 KiB, and works with any runtime. Each item is valid UTF-8 by itself.
/// An error of the HTML stream is returned as [`Error::Read`], and any error ends the stream.
///
/// ```
/// use downspout::{Options, Page, http::MarkdownStream};
/// use futures_util::{TryStreamExt, stream};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let html = stream::iter(["<h1>Ti", "des</h1>"].map(Ok::<_, std::io::Error>));
/// let chunks: Vec<_> = MarkdownStream::new(html, &Page::new(), &Options::new()).try_collect().await?;
/// assert_eq!(chunks.concat(), b"# Tides\n");
/// # Ok(())
/// # }
/// ```
#[must_use = "streams do nothing unless polled"]
pub struct MarkdownStream<S> {
    html: Pin<Box<S>>,
    /// The part of the last HTML chunk that has not been fed to `engine`. A chunk can be of any size.
    pending_input: Bytes,
    engine: Box<Engine>,
    yield_budget: YieldBudget,
    phase: Phase,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    /// The HTML stream has not ended.
    Reading,
    /// The HTML stream has ended, and the engine is flushing its buffered output.
    Draining,
    /// The stream has returned `None` or an error.
    Ended,
}

impl<S> MarkdownStream<S> {
    /// Creates a stream that converts the page in `html`, which must already be decompressed.
    ///
    /// ```
    /// # use downspout::{Options, Page, http::MarkdownStream};
    /// # use http_body_util::BodyExt;
    /// # let response = http::Response::new(String::new());
    /// let page = Page::new().url("https://example.org/tides")?;
    /// let markdown = MarkdownStream::new(response.into_data_stream(), &page, &Options::new());
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    pub fn new(html: S, page: &Page, options: &Options) -> Self {
        Self {
            html: Box::pin(html),
            pending_input: Bytes::new(),
            engine: Box::new(Engine::new(page, options, OutputKind::MarkdownWithMetadata)),
            yield_budget: YieldBudget::default(),
            phase: Phase::Reading,
        }
    }

    /// Returns the summary of the conversion so far. The summary is final once the stream has ended.
    ///
    /// ```
    /// # use downspout::{Options, Page, http::MarkdownStream};
    /// # use futures_util::{TryStreamExt, stream};
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), downspout::Error> {
    /// let html = stream::iter([Ok::<_, std::io::Error>(&b"caf\xE9 noir"[..])]);
    /// let mut markdown = MarkdownStream::new(html, &Page::new(), &Options::new());
    /// while markdown.try_next().await?.is_some() {}
    /// assert!(markdown.summary().bad_bytes);
    /// # Ok(())
    /// # }
    /// ```
    #[must_use]
    pub fn summary(&self) -> Summary {
        self.engine.summary()
    }

    /// Returns the page metadata that has been collected so far.
    #[must_use]
    pub fn metadata(&self) -> Metadata {
        self.engine.metadata()
    }
}

impl<S, B, E> MarkdownStream<S>
where
    S: Stream<Item = Result<B, E>>,
    B: Into<Bytes>,
    E: Into<BoxError>,
{
    /// Feeds the engine until it produces Markdown. Returns `Ok(None)` at the end of the output.
    fn poll_markdown(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Bytes>, Error>> {
        loop {
            ready!(self.yield_budget.poll_proceed(cx));
            if let Some(markdown) = self.engine.pull_markdown()? {
                self.yield_budget.consume_bytes(markdown.len());
                return Poll::Ready(Ok(Some(Bytes::copy_from_slice(markdown.as_bytes()))));
            }
            match self.phase {
                Phase::Reading => ready!(self.poll_feed_engine(cx))?,
                Phase::Draining | Phase::Ended => return Poll::Ready(Ok(None)),
            }
        }
    }

    /// Feeds the next slice of HTML to the engine, or signals the end of the input.
    fn poll_feed_engine(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Error>> {
        if self.pending_input.is_empty() {
            let Some(chunk) = ready!(self.html.as_mut().poll_next(cx)) else {
                self.engine.end_input();
                self.phase = Phase::Draining;
                return Poll::Ready(Ok(()));
            };
            self.pending_input = chunk.map_err(|error| into_read_error(error.into()))?.into();
        }
        let bytes = self.pending_input.split_to(self.pending_input.len().min(MAX_FEED_BYTES));
        self.engine.feed(&bytes);
        // An empty chunk counts as one byte, so that an infinite stream of empty chunks still yields.
        self.yield_budget.consume_bytes(bytes.len().max(1));
        Poll::Ready(Ok(()))
    }
}

impl<S, B, E> Stream for MarkdownStream<S>
where
    S: Stream<Item = Result<B, E>>,
    B: Into<Bytes>,
    E: Into<BoxError>,
{
    type Item = Result<Bytes, Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        if let Phase::Ended = self.phase {
            return Poll::Ready(None);
        }
        let item = ready!(self.poll_markdown(cx)).transpose();
        if !matches!(item, Some(Ok(_))) {
            self.phase = Phase::Ended;
        }
        Poll::Ready(item)
    }
}

impl<S> fmt::Debug for MarkdownStream<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("MarkdownStream").field("phase", &self.phase).finish_non_exhaustive()
    }
}

/// Wraps `error` in [`Error::Read`]. An `io::Error` is not wrapped again, which preserves its kind.
fn into_read_error(error: BoxError) -> Error {
    Error::Read(error.downcast().map_or_else(io::Error::other, |error| *error))
}

//! In-process tests of `MarkdownLayer` and `MarkdownStream`. `tests/serve` tests header handling.

#![cfg(feature = "http")]

use std::convert::Infallible;
use std::num::NonZero;
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;
use std::{io, mem};

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::response::Html;
use axum::routing::get;
use downspout::http::{MarkdownLayer, MarkdownStream, UndeclaredCharset};
use downspout::{Error, Options, Page};
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use http::{Request, Response};
use http_body::{Body as _, Frame};
use http_body_util::BodyExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tower_service::Service;

const PAGE: &str = "<title>Tides</title><nav>Menu</nav><h1>High water</h1>";

/// Requests Markdown through `layer`, from an app that responds with `body` in the content coding `coding`.
async fn request_markdown(layer: MarkdownLayer, coding: &'static str, body: Body) -> Response<Body> {
    let body = Arc::new(Mutex::new(body));
    let fields = [("content-type", "text/html"), ("content-encoding", coding)];
    let handler = move || async move { (fields, mem::take(&mut *body.lock().unwrap())) };
    let request = Request::get("/").header("accept", "text/markdown").body(Body::empty()).unwrap();
    Router::new().route("/", get(handler)).layer(layer).call(request).await.unwrap()
}

/// Returns the complete Markdown body that `layer` produces for `html`.
async fn convert_html(layer: MarkdownLayer, html: impl Into<Body>) -> Bytes {
    to_bytes(request_markdown(layer, "identity", html.into()).await.into_body(), usize::MAX).await.unwrap()
}

/// Counts task wake-ups, or the frames that a body has produced.
#[derive(Default)]
struct Counter(AtomicUsize);

impl Counter {
    fn increment(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

impl Wake for Counter {
    fn wake(self: Arc<Self>) {
        self.increment();
    }
}

/// An infinite body that is always ready, and counts its frames.
struct InfiniteBody(Arc<Counter>);

impl http_body::Body for InfiniteBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        self.0.increment();
        Poll::Ready(Some(Ok(Frame::data("<p>High water</p>".repeat(100).into()))))
    }
}

#[tokio::test]
async fn default_layer_uses_agent_mode_with_front_matter() {
    assert_eq!(
        convert_html(MarkdownLayer::default(), PAGE).await,
        "---\ntitle: \"Tides\"\n---\n\n# High water\n"
    );
}

#[tokio::test]
async fn layer_uses_custom_options() {
    assert_eq!(convert_html(MarkdownLayer::new(Options::new()), PAGE).await, "Menu\n\n# High water\n");
}

#[tokio::test]
async fn large_page_matches_library_output() {
    let page = "<h2>Tides</h2><ul><li>Café <b>high</b> &amp; low<li><a href=/june>June</a></ul>".repeat(4000);
    let expected = downspout::to_markdown(&page);
    assert_eq!(convert_html(MarkdownLayer::new(Options::new()), page).await, expected);
}

#[tokio::test]
async fn body_reads_on_demand_and_drops_source_when_dropped() {
    let frame_counter = Arc::new(Counter::default());
    let infinite_body = Body::new(InfiniteBody(Arc::clone(&frame_counter)));
    let mut body = request_markdown(MarkdownLayer::default(), "identity", infinite_body).await.into_body();
    assert_eq!(frame_counter.count(), 0);

    let first_chunk = body.frame().await.unwrap().unwrap().into_data().unwrap();
    assert!(first_chunk.starts_with(b"High water\n\n"));
    tokio::task::yield_now().await;
    assert_eq!(frame_counter.count(), 1);

    drop(body);
    assert_eq!(Arc::strong_count(&frame_counter), 1);
}

#[tokio::test]
async fn body_yields_during_long_input_without_output() {
    let script = [&b"<script>"[..], &vec![b'x'; 1 << 20]].concat();
    let zlib_header = [0x78, 0x01];
    let empty_blocks = [&zlib_header[..], &[0, 0, 0, 0xFF, 0xFF].repeat(1 << 18)].concat();
    for (coding, input_without_output) in [("identity", script), ("deflate", empty_blocks)] {
        let body = pin!(
            request_markdown(MarkdownLayer::default(), coding, input_without_output.into()).await.into_body()
        );
        let wake_counter = Arc::new(Counter::default());
        let waker = Waker::from(Arc::clone(&wake_counter));
        assert!(body.poll_frame(&mut Context::from_waker(&waker)).is_pending(), "{coding}");
        assert_eq!(wake_counter.count(), 1, "{coding}");
    }
}

#[tokio::test]
async fn conversion_error_fails_body() {
    let layer = MarkdownLayer::new(Options::new().max_tag_size(16));
    let response =
        request_markdown(layer, "identity", "<a href='/a/rather/long/url-path'>link</a>".into()).await;
    let error = to_bytes(response.into_body(), usize::MAX).await.unwrap_err();
    assert!(error.to_string().contains("max_tag_size"), "{error}");
}

#[tokio::test]
async fn undeclared_charset_fails_body_before_corrupted_output() {
    let response =
        request_markdown(MarkdownLayer::default(), "identity", b"<p>caf\xE9 noir".as_slice().into()).await;
    let chunks = response.into_body().into_data_stream().map(|item| item.map_err(axum::Error::into_inner));
    let items: Vec<_> = chunks.collect().await;
    let [Ok(markdown), Err(error)] = &items[..] else { panic!("{items:?}") };
    assert_eq!(markdown, "caf");
    assert!(error.is::<UndeclaredCharset>());
}

#[tokio::test(start_paused = true)]
async fn layer_clones_share_conversion_limit() {
    let layer = MarkdownLayer::default().max_conversions(NonZero::<usize>::MIN, Duration::from_secs(5));
    let first_response = request_markdown(layer.clone(), "identity", PAGE.into()).await;
    assert_eq!(request_markdown(layer.clone(), "identity", PAGE.into()).await.status(), 503);
    drop(first_response);
    assert_eq!(request_markdown(layer, "identity", PAGE.into()).await.status(), 200);
}

#[tokio::test(start_paused = true)]
async fn only_large_conversions_wait_for_large_permit() {
    let layer = MarkdownLayer::default().max_conversions(NonZero::new(2).unwrap(), Duration::from_secs(5));
    let comment = format!("<!--{}-->High", "x".repeat(3 << 20));
    let mut first_response =
        request_markdown(layer.clone(), "identity", comment.clone().into()).await.into_body();
    first_response.frame().await.unwrap().unwrap();

    assert!(convert_html(layer.clone(), "x".repeat(3 << 20)).await.len() > 3 << 20);
    let second_response = request_markdown(layer.clone(), "identity", comment.clone().into()).await;
    let error = to_bytes(second_response.into_body(), usize::MAX).await.unwrap_err();
    assert_eq!(error.to_string(), "too many concurrent large conversions");

    drop(first_response);
    assert_eq!(convert_html(layer, comment).await, "High\n");
}

#[tokio::test]
async fn stream_matches_library_output_for_any_chunk_size() {
    let html = "<h2>Café</h2><ul><li><a href=june>June</a></ul>".repeat(3000);
    let page = Page::new().url("https://example.org/").unwrap();
    let options = Options::new();
    let (expected, _) = page.to_markdown(&html, &options);
    for chunk_size in [7, html.len()] {
        let chunks = html.as_bytes().chunks(chunk_size).flat_map(|chunk| [chunk.to_vec(), Vec::new()]);
        let mut markdown = MarkdownStream::new(stream::iter(chunks.map(io::Result::Ok)), &page, &options);
        let chunks: Vec<_> = markdown.by_ref().try_collect().await.unwrap();
        assert_eq!(chunks.iter().map(|chunk| str::from_utf8(chunk).unwrap()).collect::<String>(), expected);
        assert_eq!(markdown.summary().bytes_in, html.len() as u64);
    }
}

#[tokio::test]
async fn stream_ends_after_source_error() {
    let html =
        stream::iter([Ok("<h1>Tides</h1>"), Err(io::Error::from(io::ErrorKind::TimedOut)), Ok("<p>High")]);
    let items: Vec<_> = MarkdownStream::new(html, &Page::new(), &Options::new()).collect().await;
    let [Ok(markdown), Err(Error::Read(cause))] = &items[..] else { panic!("{items:?}") };
    assert_eq!((&markdown[..], cause.kind()), (&b"# Tides\n"[..], io::ErrorKind::TimedOut));
}

#[test]
fn stream_yields_during_long_output_without_runtime() {
    let html = format!("{}<pre>{}</pre>", "<blockquote>".repeat(32), "x\n".repeat(20_000));
    let mut markdown =
        MarkdownStream::new(stream::iter([io::Result::Ok(html)]), &Page::new(), &Options::new());
    let mut output_bytes = 0;
    while let Some(chunk) = markdown.next().now_or_never() {
        output_bytes += chunk.expect("the stream ended without yielding").unwrap().len();
    }
    assert!((1..1 << 20).contains(&output_bytes), "{output_bytes}");
}

#[tokio::test]
async fn last_valid_content_type_selects_conversion_and_charset() {
    for (content_type, expected) in [
        ("text/html ; charset=latin1, text/html, */*", "café\n".as_bytes()),
        ("text/plain, text/html;charset=latin1, invalid", "café\n".as_bytes()),
        ("text/html, text/plain", b"caf\xE9"),
    ] {
        let route = get(([("content-type", content_type)], &b"caf\xE9"[..]));
        let mut app = Router::new().route("/", route).layer(MarkdownLayer::new(Options::new()));
        let request = Request::get("/").header("accept", "text/markdown").body(Body::empty()).unwrap();
        let body = app.call(request).await.unwrap().into_body();
        assert_eq!(to_bytes(body, usize::MAX).await.unwrap(), expected, "{content_type}");
    }
}

#[tokio::test]
async fn body_with_undecoded_transfer_coding_passes_through() {
    let fields = [("content-type", "text/html"), ("transfer-encoding", "gzip, chunked")];
    let mut app = Router::new().route("/", get((fields, "coded"))).layer(MarkdownLayer::default());
    let request = Request::get("/").header("accept", "text/markdown").body(Body::empty()).unwrap();
    assert_eq!(app.call(request).await.unwrap().headers()["content-type"], "text/html");
}

#[tokio::test]
async fn head_response_through_axum_has_no_content_length() {
    let app = Router::new().route("/", get(Html(PAGE))).layer(MarkdownLayer::default());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    tokio::spawn(axum::serve(listener, app).into_future());

    client.write_all(b"HEAD / HTTP/1.1\r\naccept: text/markdown\r\nconnection: close\r\n\r\n").await.unwrap();
    let mut response = String::new();
    client.read_to_string(&mut response).await.unwrap();
    assert!(response.contains("content-type: text/markdown; charset=utf-8\r\n"), "{response}");
    assert!(!response.contains("content-length"), "{response}");
    assert!(response.ends_with("\r\n\r\n"), "{response}");
}

#[tokio::test]
async fn main_mode_outputs_front_matter_and_main_content() {
    let options = MarkdownLayer::default_options().mode(downspout::Mode::Main);
    let text = "The harbour wall reopened on Sunday, eight months after a winter storm tore a gap in it.";
    let html = format!("<div class=menu><a href=/>Home</a></div><h1>Wall</h1><p>{text}");
    let markdown = convert_html(MarkdownLayer::new(options), html).await;
    let markdown = str::from_utf8(&markdown).unwrap();
    assert!(
        markdown.starts_with("---\ntitle: \"Wall\"\n")
            && markdown.ends_with(&format!("---\n\n# Wall\n\n{text}\n"))
    );
}

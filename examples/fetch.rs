//! Downloads a page with an HTTP client, and prints its Markdown as it arrives.
//!
//! Run it with `cargo run --example fetch --features http -- http://127.0.0.1:3000/`. Without a URL,
//! it starts a local server. With reqwest, the stream to convert is `response.bytes_stream()`.

use std::error::Error;
use std::io::{self, Write};

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use downspout::http::MarkdownStream;
use downspout::{Options, Page};
use futures_util::TryStreamExt;
use http::header::CONTENT_TYPE;
use http_body_util::BodyExt;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use tokio::net::TcpListener;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let url = match std::env::args().nth(1) {
        Some(url) => url,
        None => start_server().await?,
    };
    let client = Client::builder(TokioExecutor::new()).build_http::<String>();
    let response = client.get(url.parse()?).await?;

    let mut page = Page::new().url(&url)?;
    if let Some(media_type) = response.headers().get(CONTENT_TYPE) {
        page = page.media_type(media_type.to_str()?)?;
    }
    let mut markdown = MarkdownStream::new(response.into_data_stream(), &page, &Options::new());
    while let Some(bytes) = markdown.try_next().await? {
        io::stdout().write_all(&bytes)?;
    }
    Ok(())
}

/// Starts a server with one page, and returns that page's URL.
async fn start_server() -> io::Result<String> {
    let app = Router::new().route("/tides/", get(Html("<h1>Tides</h1><p>See <a href=june>June</a>.")));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/tides/", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, app).into_future());
    Ok(url)
}

//! An axum app that serves one page as HTML or as Markdown, and a client that requests both.
//!
//! Run it with `cargo run --example axum --features http`.

use std::error::Error;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use downspout::http::MarkdownLayer;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

const PAGE: &str = "<title>Tides</title><nav>Menu</nav><h1>Tides</h1><p>See <a href=june>June</a>.\n";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let markdown = MarkdownLayer::default().public_url("https://example.org")?;
    let app = Router::new().route("/tides/", get(Html(PAGE))).layer(markdown);

    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(axum::serve(listener, app).into_future());

    for accept in ["text/html", "text/markdown"] {
        let mut client = TcpStream::connect(address).await?;
        client.write_all(format!("GET /tides/ HTTP/1.0\r\nAccept: {accept}\r\n\r\n").as_bytes()).await?;
        let mut response = String::new();
        client.read_to_string(&mut response).await?;
        println!("Accept: {accept}\n\n{response}");
    }
    Ok(())
}

//! Edits a page with lol_html and converts the result incrementally, with no buffer between the two.
//!
//! Run it with `cargo run --example rewriter`.

use std::error::Error;
use std::io::{self, Write};

use downspout::lol_html::element;
use downspout::lol_html::send::{HtmlRewriter, Settings};
use downspout::{ConverterSink, Options, SinkHandle, Summary};

/// The page as a network might deliver it, split in the middle of tags.
const FRAGMENTS: [&str; 3] =
    ["<div class=ti", "tle>Tides</div><p>See <a href='/june?utm_sour", "ce=feed'>June</a>."];

/// The state that a proxy keeps for one response body. It is `Send` if `W` is.
struct BodyFilter<W: Write> {
    rewriter: HtmlRewriter<'static, ConverterSink<W>>,
    handle: SinkHandle<W>,
}

impl<W: Write> BodyFilter<W> {
    fn new(writer: W, options: &Options) -> Self {
        let settings = Settings::new_send()
            .append_element_content_handler(element!("div.title", |title| Ok(title.set_tag_name("h1")?)))
            .append_element_content_handler(element!("a[href*='?utm_']", |link| {
                let href = link.get_attribute("href").unwrap_or_default();
                Ok(link.set_attribute("href", href.split('?').next().unwrap_or_default())?)
            }));
        let (sink, handle) = ConverterSink::new(writer, options);
        Self { rewriter: HtmlRewriter::new(settings, sink), handle }
    }

    fn write_html(&mut self, html: &[u8]) -> Result<(), Box<dyn Error>> {
        self.rewriter.write(html)?;
        Ok(self.handle.check_error()?)
    }

    fn finish(self) -> Result<(W, Summary), Box<dyn Error>> {
        self.rewriter.end()?;
        Ok(self.handle.finish()?)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut filter = BodyFilter::new(io::stdout(), &Options::new());
    for fragment in FRAGMENTS {
        filter.write_html(fragment.as_bytes())?;
    }
    let (_stdout, summary) = filter.finish()?;
    eprintln!("{} bytes of HTML became {} of Markdown", summary.bytes_in, summary.bytes_out);
    Ok(())
}

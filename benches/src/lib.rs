//! The converters that downspout is compared with, each with its default settings.

use std::io::{self, Read, Write};

use clap::ValueEnum;
use lol_html::errors::RewritingError;
use lol_html::{HtmlRewriter, Settings, doc_comments, doc_text, doctype, element};

/// Another HTML-to-Markdown converter.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Peer {
    Mdream,
    Mdka,
    Htmd,
    FastHtml2md,
}

impl Peer {
    /// Returns the name that selects this peer on the command line.
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// Returns the Markdown for `html`, or an empty string if the peer fails.
    pub fn convert(self, html: &str) -> String {
        match self {
            Self::Mdream => mdream::html_to_markdown(html, Default::default()),
            Self::Mdka => mdka::html_to_markdown(html),
            Self::Htmd => htmd::convert(html).unwrap_or_default(),
            Self::FastHtml2md => html2md::rewrite_html(html, false),
        }
    }
}

/// Converts UTF-8 from `reader` with mdream's streaming API, reading up to `buffer_size` bytes at a time.
///
/// # Errors
///
/// Returns any error from `reader` or `writer`.
pub fn stream_mdream(mut reader: impl Read, mut writer: impl Write, buffer_size: usize) -> io::Result<()> {
    let mut processor = mdream::MarkdownStreamProcessor::new(Default::default());
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let mut bytes = vec![0; buffer_size];
    // Each invalid byte decodes to the three bytes of U+FFFD, so `text` has capacity for any read.
    let mut text = String::with_capacity(3 * buffer_size + 16);
    loop {
        let length = reader.read(&mut bytes)?;
        text.clear();
        let _ = decoder.decode_to_string(&bytes[..length], &mut text, length == 0);
        writer.write_all(processor.process_chunk(&text).as_bytes())?;
        if length == 0 {
            return writer.write_all(processor.finish().as_bytes());
        }
    }
}

/// Runs lol_html on `html` with the same handlers as downspout, but with empty bodies. Its speed is an upper bound
/// for any converter that uses those handlers.
///
/// # Errors
///
/// Returns any error from lol_html.
pub fn run_no_op_handlers(html: &str) -> Result<(), RewritingError> {
    let settings = Settings::new()
        .with_strict(false)
        .append_element_content_handler(element!("*", |_| Ok(())))
        .append_document_content_handler(doc_text!(|_| Ok(())))
        .append_document_content_handler(doc_comments!(|_| Ok(())))
        .append_document_content_handler(doctype!(|_| Ok(())));
    let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
    rewriter.write(html.as_bytes())?;
    rewriter.end()
}

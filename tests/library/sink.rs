//! `ConverterSink` as the output sink of a lol_html rewriter.

use std::io::{self, Write};

use downspout::lol_html::html_content::ContentType;
use downspout::lol_html::{HtmlRewriter, Settings, element, send};
use downspout::{CharsetSource, ConverterSink, Error, Options, Page, Summary};
use encoding_rs::{Encoding, KOI8_R, UTF_8, WINDOWS_1252};

/// Rewrites and converts `html`, both whole and one byte per write. Returns the Markdown and the summary.
#[track_caller]
fn rewrite_and_convert(
    html: &[u8],
    page: &Page,
    make_settings: impl Fn() -> Settings<'static, 'static>,
) -> (String, Summary) {
    let [expected, actual] = [html.len(), 1].map(|slice_size| {
        let (sink, handle) = ConverterSink::for_page(Vec::new(), page, &Options::new());
        let mut rewriter = HtmlRewriter::new(make_settings(), sink);
        html.chunks(slice_size).for_each(|slice| rewriter.write(slice).unwrap());
        rewriter.end().unwrap();
        let (markdown, summary) = handle.finish().unwrap();
        (String::from_utf8(markdown).unwrap(), summary)
    });
    assert_eq!(actual, expected, "result differs with one byte per write");
    expected
}

fn make_charset_settings(charset: &'static Encoding, follows_meta: bool) -> Settings<'static, 'static> {
    Settings::new().with_encoding(charset.try_into().unwrap()).with_adjust_charset_on_meta_tag(follows_meta)
}

#[test]
fn empty_chunk_does_not_end_the_conversion() {
    let (markdown, _) = rewrite_and_convert(b"<p>a<p>b", &Page::new(), || {
        Settings::new().append_element_content_handler(element!("p", |p| Ok(p.set_attribute("title", "")?)))
    });
    assert_eq!(markdown, "a\n\nb\n");
}

#[test]
fn charset_follows_order_of_precedence() {
    use CharsetSource::{ByteOrderMark, Caller, Default, Meta};

    // Each case is the input, the rewriter's encoding, whether it follows a `meta`, and the expected source.
    let cases: [(&[u8], _, _, _); 8] = [
        (b"\xC3\xA9", UTF_8, false, Default),
        (b"\xE9", WINDOWS_1252, false, Caller),
        (b"<meta charset=utf-8>\xE9", WINDOWS_1252, false, Caller),
        (b"<meta charset=latin1>\xE9", UTF_8, false, Meta),
        (b"<title>\xE9</title><meta charset=latin1>\xE9", UTF_8, true, Meta),
        (b"<meta charset=utf-8>\xC3\xA9", WINDOWS_1252, true, Caller),
        (b"\xEF\xBB\xBF\xC3\xA9", WINDOWS_1252, false, ByteOrderMark),
        (b"\xEF\xBB\xBF<meta charset=latin1>\xC3\xA9", UTF_8, true, ByteOrderMark),
    ];
    for (html, charset, follows_meta, expected_source) in cases {
        let (markdown, summary) =
            rewrite_and_convert(html, &Page::new(), || make_charset_settings(charset, follows_meta));
        assert_eq!(
            (markdown.as_str(), summary.charset_source, summary.bytes_in, summary.bad_bytes),
            ("é\n", expected_source, html.len() as u64, false),
            "{}",
            html.escape_ascii()
        );
    }
    let page = Page::new().charset("latin1").unwrap();
    assert_eq!(rewrite_and_convert(b"\xE9", &page, || make_charset_settings(KOI8_R, false)).0, "é\n");
}

#[test]
fn charset_of_removed_meta_applies_to_original_and_inserted_text() {
    let (markdown, summary) = rewrite_and_convert(b"<meta charset=latin1><p>\xE9</p>", &Page::new(), || {
        make_charset_settings(UTF_8, true)
            .append_element_content_handler(element!("meta", |meta| {
                meta.remove();
                Ok(())
            }))
            .append_element_content_handler(element!("p", |p| {
                p.append("ü", ContentType::Text);
                Ok(())
            }))
    });
    assert_eq!((markdown.as_str(), summary.charset), ("éü\n", "windows-1252"));
}

#[test]
fn first_write_error_is_returned_unchanged() {
    /// A writer whose errors contain the number of calls so far.
    #[derive(Debug)]
    struct CountingFailingWriter(u32);

    impl Write for CountingFailingWriter {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            self.0 += 1;
            Err(io::Error::other(format!("write {}", self.0)))
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let (sink, handle) = ConverterSink::new(CountingFailingWriter(0), &Options::new());
    let mut rewriter = HtmlRewriter::new(Settings::new(), sink);
    (0..3).for_each(|_| rewriter.write(b"<p>a</p>").unwrap());
    rewriter.end().unwrap();
    let Err(Error::Write(cause)) = handle.finish() else { panic!("expected a write error") };
    assert_eq!(cause.to_string(), "write 1");
}

#[test]
fn writer_and_summary_are_available_after_error() {
    let (sink, mut handle) = ConverterSink::new(Vec::new(), &Options::new().max_tag_size(16));
    let mut rewriter = HtmlRewriter::new(Settings::new(), sink);
    rewriter.write(b"<h1>Tides</h1>").unwrap();
    handle.check_error().unwrap();
    for html in ["<!-- a rather long comment -->", "<p>Discarded"] {
        rewriter.write(html.as_bytes()).unwrap();
        assert!(matches!(handle.check_error(), Err(Error::TagTooLarge { offset: 14, .. })));
    }
    assert_eq!(handle.summary().bytes_out, 8);
    assert_eq!(handle.into_inner(), b"# Tides\n");
    // The sink outlives its handle.
    rewriter.write(b"<p>Discarded").unwrap();
    rewriter.end().unwrap();
}

#[test]
fn rewriter_can_be_sent_to_another_thread() {
    let (sink, handle) = ConverterSink::new(Vec::new(), &Options::new());
    let mut rewriter = send::HtmlRewriter::new(send::Settings::new_send(), sink);
    rewriter.write(b"<title>Tides</title><p>High ").unwrap();
    assert_eq!(handle.metadata().title.as_deref(), Some("Tides"));
    let worker = std::thread::spawn(move || {
        rewriter.write(b"water").and_then(|()| rewriter.end()).unwrap();
        handle.finish_document().unwrap()
    });
    assert_eq!(worker.join().unwrap().markdown, b"High water\n");
}

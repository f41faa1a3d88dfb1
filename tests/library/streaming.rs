//! Streaming: when output is written, and how errors are returned.

use std::io::{self, ErrorKind, Read, Write};

use downspout::{ChunkSize, Converter, Error, Mode, Options, Page, Summary, Threads, convert, to_markdown};

use crate::helpers::{FailingReader, FailingWriter, convert_slices};

fn convert_on_two_threads(
    reader: impl Read,
    writer: impl Write + Send,
    options: &Options,
) -> Result<Summary, Error> {
    Page::new().convert_parallel(reader, writer, options, Threads::new(2))
}

#[test]
fn markdown_is_written_as_soon_as_lookahead_resolves() {
    let long_image = format!("<img src={}>", "x".repeat(100_000));
    let long_markdown = format!("![]({})", "x".repeat(100_000));
    // Each case is an unfinished input, and the output that is expected before `finish`.
    let cases = [
        ("<p>Half a sent", "Half a sent"),
        ("<h1>Title</h1>", "# Title\n"),
        ("<ul><li>a<li>b", ""),
        ("<ul><li>a<li>b</ul>", "- a\n- b\n"),
        ("<ul><li>a<p>b", "- a\n\n  b"),
        ("<table><tr><td>a", ""),
        ("<table><tr><td>a<table>", "a"),
        ("<table><caption>a", "a"),
        ("<pre>a</pre>", "```\na\n```\n"),
        ("<p>From $5 to", "From "),
        ("<p>From $5 to $10</p>", "From $5 to $10\n"),
        (&long_image, &long_markdown),
    ];
    for (html_prefix, expected) in cases {
        let mut converter = Converter::new(Vec::new(), &Options::new());
        for slice in html_prefix.as_bytes().chunks(7) {
            converter.push(slice).unwrap();
        }
        assert_eq!(str::from_utf8(converter.get_ref()), Ok(expected), "{html_prefix}");
    }
}

#[test]
fn read_and_write_errors_are_distinct_variants() {
    let read_result = convert(b"<p>a".chain(FailingReader), Vec::new(), &Options::new());
    assert!(matches!(read_result, Err(Error::Read(cause)) if cause.kind() == ErrorKind::ConnectionReset));
    let write_result = convert(&b"<p>a"[..], FailingWriter, &Options::new());
    assert!(matches!(write_result, Err(Error::Write(cause)) if cause.kind() == ErrorKind::StorageFull));
}

#[test]
fn converter_keeps_failing_after_error() {
    let mut converter = Converter::new(FailingWriter, &Options::new());
    assert_eq!(converter.write(b"<p>a").unwrap_err().kind(), ErrorKind::StorageFull);
    assert_eq!(converter.write(b"<!-- -->").unwrap_err().kind(), ErrorKind::StorageFull);
    assert!(matches!(converter.finish(), Err(Error::Write(_))));
}

#[test]
fn converter_can_be_sent_to_another_thread() {
    let mut converter = Converter::new(Vec::new(), &Options::new().exclude("i").unwrap());
    converter.push(b"<b>a<i>").unwrap();
    let worker = std::thread::spawn(move || converter.push(b"x</i>b").and_then(|()| converter.finish()));
    assert_eq!(worker.join().unwrap().unwrap().0, b"**ab**\n");
}

#[test]
fn large_page_output_is_independent_of_slices_and_threads() {
    // A tokenizer misreads each of these constructs if it starts inside the construct, or has no tree builder.
    let context_dependent_html = "<svg/><script>if(a<b)c='<p x=\"'</script>one <!-- <i> --><a href=/ title='<b>'>two</a>\
                 <div><svg></div><style><b></style><textarea a=><p>three</textarea><p>";
    let long_tokens =
        format!("<!--{0}--><img alt=four title='{0}'><script>{0}</script>", "<p>x".repeat(20_000));
    let html = format!("{0}{long_tokens}<p>{0}", context_dependent_html.repeat(2000));
    let repeated_markdown = "one [two](/ \"<b>\")\n\n\\<p>three\n\n".repeat(2000);
    let expected = format!("{repeated_markdown}four\n\n{repeated_markdown}");
    assert!(to_markdown(&html).trim_end() == expected.trim_end());
    let (markdown, summary) = convert_slices(html.as_bytes().chunks(200_001), &Options::new());
    assert!(markdown.trim_end() == expected.trim_end());
    let mut parallel_markdown = Vec::new();
    assert_eq!(
        convert_on_two_threads(html.as_bytes(), &mut parallel_markdown, &Options::new()).unwrap(),
        summary
    );
    assert!(parallel_markdown == markdown.as_bytes());
}

#[test]
fn parallel_conversion_writes_while_reader_blocks() {
    let (html_reader, mut html_writer) = io::pipe().unwrap();
    let (mut markdown_reader, markdown_writer) = io::pipe().unwrap();
    let conversion =
        std::thread::spawn(move || convert_on_two_threads(html_reader, markdown_writer, &Options::new()));
    html_writer.write_all(b"<h1>Tides</h1>").unwrap();
    let mut heading = [0; 8];
    markdown_reader.read_exact(&mut heading).unwrap();
    assert_eq!(&heading, b"# Tides\n");
    drop(html_writer);
    assert_eq!(conversion.join().unwrap().unwrap().bytes_out, 8);
}

#[test]
fn parallel_conversion_stops_at_first_error() {
    let read_result = convert_on_two_threads(b"<p>a".chain(FailingReader), Vec::new(), &Options::new());
    assert!(matches!(read_result, Err(Error::Read(_))));
    let write_result = convert_on_two_threads(io::repeat(b'a'), FailingWriter, &Options::new());
    assert!(matches!(write_result, Err(Error::Write(_))));
    let oversized_tag_result =
        convert_on_two_threads(b"<a ".chain(io::repeat(b'a')), Vec::new(), &Options::new().max_tag_size(99));
    assert!(matches!(oversized_tag_result, Err(Error::TagTooLarge { .. })));
}

#[test]
fn write_size_is_bounded_for_any_output_expansion() {
    /// A writer that records the size of each write.
    struct WriteSizeRecorder {
        write_sizes: Vec<usize>,
    }

    impl Write for WriteSizeRecorder {
        fn write(&mut self, markdown: &[u8]) -> io::Result<usize> {
            self.write_sizes.push(markdown.len());
            Ok(markdown.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let html = "<ol start=999999990><li>".repeat(32) + "<pre>" + &"x\n".repeat(50_000);
    let mut recorder = WriteSizeRecorder { write_sizes: Vec::new() };
    convert(html.as_bytes(), &mut recorder, &Options::new()).unwrap();
    // Each code line and both fences have a prefix of 352 bytes: 32 list levels of 11 bytes each.
    assert_eq!(recorder.write_sizes.iter().sum::<usize>(), (352 + 2) * 50_000 + 2 * (352 + 4));
    assert!(recorder.write_sizes.iter().all(|&size| size < 64 << 10), "{:?}", recorder.write_sizes);
}

#[test]
fn page_url_charset_and_media_type_override_options() {
    let options = Options::new().base_url("https://example.org/").unwrap().encoding("utf-8").unwrap();
    let page = Page::new().url("https://example.net/a/").unwrap();
    let page = page.media_type("Application/XHTML+XML; charset=\"latin1\"").unwrap();
    let mut markdown = Vec::new();
    page.convert(&b"<i/><a href='b'>caf\xE9</a>"[..], &mut markdown, &options).unwrap();
    assert_eq!(markdown, "[café](https://example.net/a/b)\n".as_bytes());

    let html_page = Page::new().media_type("text/html").unwrap();
    let (markdown, summary) = html_page.to_markdown("<?xml version='1.0'?><i/><a href='b'>é</a>", &options);
    assert_eq!((markdown.as_str(), summary.bytes_in), ("*[é](https://example.org/b)*\n", 43));
    assert!(Page::new().media_type("html").is_err());
}

#[test]
fn streaming_calls_return_the_same_document() {
    // The description has an invalid byte, and the author follows the first content.
    let html = &b"<title>Tides</title><meta name=description content='\xE9 '><p>High<meta name=author content='Jo Kim'>"[..];
    let (page, options) = (Page::new().url("https://example.org/").unwrap(), Options::new());
    let expected = page.convert_document(html, Vec::new(), &options).unwrap();
    assert_eq!(expected.markdown, b"High\n");
    assert_eq!(expected.metadata.author.as_deref(), Some("Jo Kim"));
    assert!(expected.summary.needs_charset());
    for threads in [Threads::new(1), Threads::new(3).block_size(9)] {
        assert_eq!(page.convert_document_parallel(html, Vec::new(), &options, threads).unwrap(), expected);
    }
    let mut converter = Converter::for_page(Vec::new(), &page, &options);
    converter.push(html).unwrap();
    assert_eq!(converter.finish_document().unwrap(), expected);
}

#[test]
fn map_images_receives_the_selected_and_resolved_url() {
    let page = Page::new().url("https://example.org/").unwrap();
    let page = page.map_images(|url| Some(format!("assets/{}", url.strip_prefix("https://example.org/")?)));
    let cases = [
        ("<a href=a.png><img src=a.png></a>", "[![](assets/a.png)](https://example.org/a.png)\n"),
        ("<img src=https://example.net/a.png>", "![](https://example.net/a.png)\n"),
        ("<img srcset='a.png 1x, b.png 2x'>", "![](assets/b.png)\n"),
        ("<img src=blank.gif data-src=a.png>", "![](assets/a.png)\n"),
        ("<picture><source srcset=a.png><img></picture>", "![](assets/a.png)\n"),
        ("<table><tr><th><img src=a.png></table>", "| ![](assets/a.png) |\n| --- |\n"),
    ];
    for (html, expected) in cases {
        assert_eq!(page.to_markdown(html, &Options::new()).0, expected);
        assert_eq!(page.to_chunks(html, ChunkSize::new(100).unwrap(), &Options::new())[0].markdown, expected);
    }
}

#[test]
fn map_images_result_is_validated_and_escaped() {
    let cases = [
        ("data:image/png;base64,AA", "![Gull](data:image/png;base64,AA)\n"),
        ("my gull.png", "![Gull](<my gull.png>)\n"),
        ("", "Gull\n"),
        (" JavaScript:x", "Gull\n"),
        ("data:text/html,x", "Gull\n"),
    ];
    for (mapped_url, expected) in cases {
        let page = Page::new().map_images(move |_| Some(mapped_url.to_owned()));
        for (src, mode) in [("data:image/gif,x", Mode::Balanced), ("a.png", Mode::Agent)] {
            let html = format!("<img src={src} alt=Gull>");
            assert_eq!(page.to_markdown(&html, &Options::new().mode(mode)).0, expected);
            assert_eq!(page.to_markdown(&html, &Options::new().images(false)).0, "Gull\n");
        }
    }
}

#[test]
fn map_images_applies_once_to_the_lead_image() {
    let page = Page::new().map_images(|url| Some(format!("assets/{url}")));
    let html = "<meta property=og:image content=a.png><p>Tides";
    for mode in [Mode::Balanced, Mode::Main] {
        let document = page.to_document(html, &Options::new().mode(mode).front_matter(true));
        assert_eq!(document.markdown, "---\nimage: \"assets/a.png\"\n---\n\nTides\n");
        assert_eq!(document.metadata.image.as_deref(), Some("assets/a.png"));
    }
}

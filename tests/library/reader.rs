//! `MarkdownReader`: buffer sizes, laziness and errors.

use std::collections::VecDeque;
use std::io::{self, BufRead, ErrorKind, Read};

use downspout::{Error, MarkdownReader, Mode, Options, Page};

use crate::helpers::FailingReader;

/// A reader that returns one of its results per call, and then the end of the input.
struct ScriptedReader<'a>(VecDeque<Result<&'a [u8], ErrorKind>>);

impl Read for ScriptedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.pop_front().unwrap_or(Ok(&[]))?.read(buffer)
    }
}

#[test]
fn result_equals_convert_document_for_any_buffer_size() {
    let html = format!("<title>Tides</title>{}", "<p>Café <b>€5</b><ul><li>a<li>b</ul>".repeat(3000));
    for options in [Options::new(), Options::new().mode(Mode::Main).front_matter(true)] {
        let expected = Page::new().convert_document(html.as_bytes(), Vec::new(), &options).unwrap();
        for buffer_size in [1, 7, 8192, 1 << 20] {
            let mut reader = MarkdownReader::new(html.as_bytes(), &options);
            let (mut markdown, mut buffer) = (Vec::new(), vec![0; buffer_size]);
            while let length @ 1.. = reader.read(&mut buffer).unwrap() {
                markdown.extend_from_slice(&buffer[..length]);
            }
            assert!(markdown == expected.markdown, "buffer size {buffer_size}");
            assert_eq!(reader.summary(), expected.summary);
            assert_eq!(reader.metadata(), expected.metadata);
        }
    }
}

#[test]
fn inner_errors_can_be_retried_at_every_byte() {
    let html = "<h1>Café</h1><p>High <b>water</b>";
    for kind in [ErrorKind::WouldBlock, ErrorKind::Interrupted, ErrorKind::TimedOut] {
        let results = html.as_bytes().chunks(1).flat_map(|byte| [Ok(byte), Err(kind)]).collect();
        let mut reader = MarkdownReader::new(ScriptedReader(results), &Options::new());
        let (mut markdown, mut buffer, mut error_kinds) = (Vec::new(), [0; 2], Vec::new());
        loop {
            match reader.read(&mut buffer) {
                Ok(0) => break,
                Ok(length) => markdown.extend_from_slice(&buffer[..length]),
                Err(error) => error_kinds.push(error.kind()),
            }
        }
        assert_eq!(markdown, "# Café\n\nHigh **water**\n".as_bytes());
        assert_eq!(error_kinds, vec![kind; html.len()]);
    }
}

#[test]
fn inner_error_follows_preceding_markdown() {
    let mut reader = MarkdownReader::new(b"<h1>Tides</h1>".chain(FailingReader), &Options::new());
    let mut markdown = String::new();
    assert_eq!(reader.read_to_string(&mut markdown).unwrap_err().kind(), ErrorKind::ConnectionReset);
    assert_eq!(markdown, "# Tides\n");
}

#[test]
fn oversized_tag_error_follows_preceding_markdown_and_is_permanent() {
    let html = b"<h1>Tides</h1><a ".chain(io::repeat(b'a'));
    let mut reader = MarkdownReader::new(html, &Options::new().max_tag_size(99));
    let mut markdown = Vec::new();
    for _ in 0..2 {
        let error = reader.read_to_end(&mut markdown).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidData);
        assert!(matches!(error.downcast(), Ok(Error::TagTooLarge { offset: 14, limit: 99 })));
        assert_eq!(markdown, b"# Tides\n");
    }
}

#[test]
fn inner_reader_is_read_only_on_demand() {
    let results = [Ok(&b"<h1>Tides</h1>"[..]), Ok(b"<p>High"), Ok(b""), Ok(b"after the end")];
    let mut reader = MarkdownReader::new(ScriptedReader(results.into()), &Options::new());
    assert_eq!(reader.read(&mut []).unwrap(), 0);
    assert_eq!(reader.get_ref().0.len(), 4);
    assert_eq!(reader.fill_buf().unwrap(), b"# Tides\n");
    reader.consume(2);
    assert_eq!(reader.fill_buf().unwrap(), b"Tides\n");
    assert_eq!(reader.get_mut().0.len(), 3);
    reader.consume(usize::MAX);
    assert_eq!(io::read_to_string(&mut reader).unwrap(), "\nHigh\n");
    assert_eq!(reader.fill_buf().unwrap(), b"");
    assert_eq!(reader.into_inner().0.len(), 1);
}

#[test]
fn buffered_markdown_is_bounded_for_infinite_input() {
    let mut reader = MarkdownReader::new(io::repeat(b'a').take(u64::MAX), &Options::new());
    assert_eq!(io::copy(&mut (&mut reader).take(1 << 20), &mut io::sink()).unwrap(), 1 << 20);
    assert!(reader.summary().bytes_in <= (1 << 20) + (128 << 10), "{:?}", reader.summary());
}

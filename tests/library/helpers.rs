//! Conversion helpers and I/O mocks, shared by the library tests and the fixture runner.

use std::io::{self, ErrorKind, Read, Write};

use downspout::{Converter, Options, Page, Summary, Threads};

/// Converts a page by pushing each of `slices` to a [`Converter`]. Returns the Markdown and the summary.
pub fn convert_slices<'a>(
    slices: impl IntoIterator<Item = &'a [u8]>,
    options: &Options,
) -> (String, Summary) {
    let mut converter = Converter::new(Vec::new(), options);
    for slice in slices {
        converter.push(slice).unwrap();
    }
    let (markdown, summary) = converter.finish().unwrap();
    (String::from_utf8(markdown).unwrap(), summary)
}

/// Converts `html` on three threads, which tokenize blocks of `block_size` bytes in parallel. Returns the
/// Markdown and the summary.
pub fn convert_in_blocks(html: &[u8], block_size: usize, options: &Options) -> (String, Summary) {
    let mut markdown = Vec::new();
    let threads = Threads::new(3).block_size(block_size);
    let summary = Page::new().convert_parallel(html, &mut markdown, options, threads).unwrap();
    (String::from_utf8(markdown).unwrap(), summary)
}

/// Converts `html` in one push, one byte per push and in parallel blocks. Asserts that the three results are
/// equal, and returns the Markdown and the summary.
#[track_caller]
pub fn convert_and_cross_check(html: impl AsRef<[u8]>, options: &Options) -> (String, Summary) {
    let html = html.as_ref();
    let expected = convert_slices([html], options);
    assert_eq!(convert_slices(html.chunks(1), options), expected, "result differs with one byte per push");
    assert_eq!(convert_in_blocks(html, 50, options), expected, "result differs with parallel blocks");
    expected
}

/// A reader that always fails with [`ErrorKind::ConnectionReset`].
pub struct FailingReader;

impl Read for FailingReader {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(ErrorKind::ConnectionReset.into())
    }
}

/// A writer that always fails with [`ErrorKind::StorageFull`].
pub struct FailingWriter;

impl Write for FailingWriter {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(ErrorKind::StorageFull.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Checks that no WARC input causes a panic, yields a page over the size limit, or affects a valid record that
//! precedes it. Also checks that an archive yields the same pages when gzipped.

#![no_main]

use std::io::{Cursor, Read};

use downspout::Options;
use downspout::warc::{Archive, Record};
use downspout_fuzz::oracle::assert_inert;
use flate2::Compression;
use flate2::read::GzEncoder;

const MAX_RECORD_BYTES: usize = 300;

/// The WARC and HTTP fragments that bytes from 195 upwards select.
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "WARC/1.1\r\n", "WARC-Type: response\r\n", "WARC-Type: request\r\n", "WARC-Truncated: length\r\n", "WARC-Target-URI: ",
    "WARC-Identified-Payload-Type: text/html\r\n", "WARC-Segment-Number: 1\r\n", "https://a.b/", "Content-Length: ", "\r\n", "\r\n\r\n",
    "Content-Type: application/http\r\n", "HTTP/1.1 200 OK\r\n", "HTTP/1.1 100 Continue\r\n\r\n", "Content-Type: text/html",
    "Content-Type: application/xhtml+xml", "; charset=", "utf-16", "Transfer-Encoding: chunked\r\n", "Content-Encoding: ", "gzip",
    "deflate", "br", "zstd", "3\r\n<p>\r\n", "0\r\n\r\n", "18446744073709551615", "<!DOCTYPE html>", "<a href=x>word",
];

fn compress_gzip(bytes: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    GzEncoder::new(bytes, Compression::fast()).read_to_end(&mut compressed).unwrap();
    compressed
}

fn make_record(block: &[u8]) -> Vec<u8> {
    let header = format!("WARC/1.1\r\nWARC-Type: response\r\nContent-Length: {}\r\n\r\n", block.len());
    [header.as_bytes(), block, b"\r\n\r\n"].concat()
}

/// Returns a record with an HTML response, whose HTTP header section continues with `headers_and_body`.
fn make_response_record(headers_and_body: &[u8]) -> Vec<u8> {
    make_record(&[b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n", headers_and_body].concat())
}

/// Generates an archive from `bytes`. A fuzzer rarely finds a correct `Content-Length`, so the bytes 192 and 193
/// wrap the pending bytes in a well-formed record. The byte 194 appends the pending bytes unchanged.
fn generate_archive(bytes: &[u8]) -> Vec<u8> {
    let mut archive = Vec::new();
    let mut pending = Vec::new();
    for &byte in bytes {
        match usize::from(byte) {
            0..192 => pending.push(byte),
            192 => archive.extend(make_record(&std::mem::take(&mut pending))),
            193 => archive.extend(make_response_record(&std::mem::take(&mut pending))),
            194 => archive.append(&mut pending),
            code => pending.extend(FRAGMENTS[code % FRAGMENTS.len()].bytes()),
        }
    }
    [archive, pending].concat()
}

/// Returns the Markdown of `record`, or `None` if decoding or conversion fails.
fn convert_record(record: Record) -> Option<String> {
    let (page, html) = record.decode().ok()?;
    assert!(html.len() <= MAX_RECORD_BYTES);
    let mut markdown = Vec::new();
    page.convert(&html[..], &mut markdown, &Options::new()).ok()?;
    let markdown = String::from_utf8(markdown).unwrap();
    assert_inert(&markdown);
    Some(markdown)
}

/// Returns the result of [`convert_record`] for each record in `archive_bytes`.
fn convert_archive(archive_bytes: Vec<u8>) -> Vec<Option<String>> {
    let max_record_count = archive_bytes.len() * 1000;
    let mut archive =
        Archive::new(Cursor::new(archive_bytes)).unwrap().max_record_size(MAX_RECORD_BYTES as u64);
    let pages = archive.by_ref().take(max_record_count).map_while(Result::ok).map(convert_record).collect();
    assert!(
        archive.next().is_none(),
        "the iterator continues after an error, or past {max_record_count} records"
    );
    pages
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&corruption_byte, bytes)) = data.split_first() else { return };
    let valid_record = make_response_record(b"\r\n<p>Tides");
    let archive = [&valid_record[..], &generate_archive(bytes)].concat();
    let mut compressed = compress_gzip(&archive);
    let pages = convert_archive(archive);
    assert_eq!(pages[0].as_deref(), Some("Tides\n"));
    assert_eq!(convert_archive(compressed.clone()), pages);

    // A flipped bit in one gzip member must not affect the preceding member.
    let corrupt_offset = usize::from(corruption_byte) % compressed.len();
    compressed[corrupt_offset] ^= 1 << (corruption_byte % 8);
    let valid_member = compress_gzip(&valid_record);
    assert_eq!(convert_archive([&valid_member[..], &compressed, &valid_member].concat())[0], pages[0]);
});

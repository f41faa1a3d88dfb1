//! Reading of WARC files: conforming and nonconforming records, compression, corruption and truncation.

use std::io::{Cursor, ErrorKind, Read};

use downspout::Options;
use downspout::warc::{Archive, Record};
use flate2::Compression;
use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};

const HTML: &str = "<h1>Tides</h1>";
const MARKDOWN: &str = "# Tides\n";

/// Returns a WARC record with the named fields `warc_fields`, a correct `Content-Length` and the content block `block`.
fn build_record(warc_fields: &str, block: &[u8]) -> Vec<u8> {
    let warc_header = format!("WARC/1.1\r\n{warc_fields}Content-Length: {}\r\n\r\n", block.len());
    [warc_header.as_bytes(), block, b"\r\n\r\n"].concat()
}

/// Returns a `response` record with the additional `warc_fields`, which contains a 200 response with `http_headers`.
fn build_custom_response(warc_fields: &str, http_headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let type_fields = "WARC-Type: response\r\nContent-Type: application/http; msgtype=response\r\n";
    build_record(
        &format!("{type_fields}{warc_fields}"),
        &[format!("HTTP/1.1 200 OK\r\n{http_headers}\r\n").as_bytes(), body.as_ref()].concat(),
    )
}

/// Returns a `response` record that contains a `text/html` response with the additional `http_headers`.
fn build_html_response(http_headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    build_custom_response("", &format!("Content-Type: text/html\r\n{http_headers}"), body)
}

fn read_all_bytes(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn compress_gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    read_all_bytes(GzEncoder::new(bytes.as_ref(), Compression::fast()))
}

fn compress_zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut compressor = zstd::bulk::Compressor::new(3).unwrap();
    compressor.include_checksum(true).unwrap();
    compressor.compress(bytes.as_ref()).unwrap()
}

fn compress_brotli(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    read_all_bytes(brotli::CompressorReader::new(bytes.as_ref(), 64, 5, 20))
}

/// The functions that compress one member of a file.
const MEMBER_COMPRESSORS: [fn(Vec<u8>) -> Vec<u8>; 2] = [compress_gzip, compress_zstd];

/// Returns `member` with a flipped bit in the trailer that verifies its content.
fn corrupt_checksum(mut member: Vec<u8>) -> Vec<u8> {
    *member.last_mut().unwrap() ^= 1;
    member
}

fn replace_text(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    str::from_utf8(bytes).unwrap().replace(old, new).into_bytes()
}

/// Returns the Markdown of `record` followed by its warning, or the error message if it cannot be decoded.
fn convert_record(record: &Record) -> String {
    let (page, html) = match record.decode() {
        Ok(decoded) => decoded,
        Err(error) => return error.to_string(),
    };
    let mut markdown = Vec::new();
    page.convert(&html[..], &mut markdown, &Options::new()).unwrap();
    String::from_utf8(markdown).unwrap() + record.warning().unwrap_or_default()
}

/// Returns the Markdown or the error message for each item of the WARC file `file`.
fn convert_archive(file: Vec<u8>) -> Vec<String> {
    let archive = Archive::new(Cursor::new(file)).unwrap().max_record_size(1000);
    archive
        .map(|item| item.map_or_else(|error| error.to_string(), |record| convert_record(&record)))
        .collect()
}

#[test]
fn yields_html_responses_and_counts_skipped_records() {
    let fields = "WARC-Target-URI: <https://example.org/a/>\r\nWARC-Date: 2031-05-04T06:00:00Z\r\nWARC-Record-ID: <urn:x>\r\n";
    let file = [
        build_record("WARC-Type: warcinfo\r\n", b"software: test\r\n"),
        build_record("WARC-Type: request\r\nContent-Type: application/http\r\n", b"GET / HTTP/1.1\r\n\r\n"),
        build_record("WARC-Type: response\r\nContent-Type: text/dns\r\n", b"20310504060000\n"),
        build_record("WARC-Type: revisit\r\n", b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"),
        build_custom_response("", "Content-Type: image/png\r\n", HTML),
        build_custom_response("", "", "plain text"),
        replace_text(&build_html_response("Content-Length: 14\r\n", ""), "200 OK", "304 NM"),
        replace_text(
            &build_custom_response(fields, "Content-Type: text/html\r\n", "<a href=b>B</a>"),
            "200 OK",
            "404 NF",
        ),
    ];
    let mut archive = Archive::new(Cursor::new(file.concat())).unwrap();
    let record = archive.next().unwrap().unwrap();
    assert!(archive.next().is_none());
    assert_eq!(archive.skipped(), 7);
    assert_eq!(record.status, Some(404));
    assert_eq!(convert_record(&record), "[B](https://example.org/a/b)\n");
    let fields = [record.url, record.date, record.id].map(Option::unwrap);
    assert_eq!(fields, ["https://example.org/a/", "2031-05-04T06:00:00Z", "<urn:x>"]);
}

#[test]
fn output_is_independent_of_file_compression() {
    let page = build_html_response("", HTML);
    let dictionary = b"WARC-Type: response text/html <h1>";
    let dictionary_compressed_page =
        zstd::bulk::Compressor::with_dictionary(3, dictionary).unwrap().compress(&page).unwrap();
    let dictionary = zstd::encode_all(&dictionary[..], 3).unwrap();
    let dictionary_length = u32::try_from(dictionary.len()).unwrap().to_le_bytes();
    for file in [
        page.repeat(2),
        compress_gzip(&page).repeat(2),
        [compress_gzip(page.repeat(2)), vec![0; 100]].concat(),
        zstd::encode_all(&page[..], 3).unwrap().repeat(2),
        [&b"\x5D\x2A\x4D\x18"[..], &dictionary_length, &dictionary, &dictionary_compressed_page.repeat(2)]
            .concat(),
    ] {
        assert_eq!(convert_archive(file), [MARKDOWN; 2]);
    }
    assert_eq!(convert_archive(Vec::new()), [""; 0]);
    assert_eq!(Archive::new(HTML.as_bytes()).unwrap_err().kind(), ErrorKind::InvalidData);
}

#[test]
fn accepts_nonconforming_headers() {
    let block = format!("HTTP/2 103\n\nHTTP/2 200\ncontent-type: TEXT/HTML\n\n{HTML}");
    let record = format!("WARC/1.0\nwarc-type: Response\ncontent-length: {}\n\n{block}\n", block.len());
    assert_eq!(convert_archive(record.repeat(2).into_bytes()), [MARKDOWN; 2]);
    assert_eq!(
        convert_archive(build_custom_response("WARC-Identified-Payload-Type: text/html\r\n", "", HTML)),
        [MARKDOWN]
    );
    assert_eq!(
        convert_archive(build_custom_response("", "", format!("\n<!DOCTYPE html>{HTML}"))),
        [MARKDOWN]
    );
    assert_eq!(
        convert_archive(build_custom_response("", "Content-Type: application/xhtml+xml\r\n", "<b/>Tides")),
        ["Tides\n"]
    );
    for media_type in
        ["text/html; charset=latin1", "text/html;; Charset='LATIN1';", "text/html, text/html; charset=latin1"]
    {
        let page = build_custom_response(
            "",
            &format!("Content-Type: {media_type}\r\n"),
            b"<meta charset=utf-8>caf\xE9",
        );
        assert_eq!(convert_archive(page), ["café\n"], "{media_type}");
    }
    assert_eq!(
        convert_archive(build_custom_response(
            "",
            "Content-Type: text/html; charset=\r\n",
            b"<meta charset=latin1>\xE9"
        )),
        ["é\n"]
    );
}

#[test]
fn decodes_transfer_and_content_codings() {
    let html = HTML.as_bytes();
    let encode_chunked = |body: &[u8]| {
        let size_line = format!("\r\n{:X}\r\n", body.len() - 2);
        [b"2;name=value\r\n", &body[..2], size_line.as_bytes(), &body[2..], b"\r\n0\r\nExpires: 0\r\n\r\n"]
            .concat()
    };
    for (headers, body) in [
        ("Transfer-Encoding: Chunked\r\n", encode_chunked(html)),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: x-gzip\r\n", encode_chunked(&compress_gzip(html))),
        (
            "Content-Encoding: gzip\r\n",
            [compress_gzip(&html[..4]), compress_gzip(&html[4..]), b"\n".into()].concat(),
        ),
        ("Content-Encoding: deflate\r\n", read_all_bytes(ZlibEncoder::new(html, Compression::fast()))),
        ("Content-Encoding: deflate\r\n", read_all_bytes(DeflateEncoder::new(html, Compression::fast()))),
        ("Content-Encoding: br\r\n", compress_brotli(html)),
        ("Content-Encoding: gzip, zstd\r\n", zstd::encode_all(&compress_gzip(html)[..], 3).unwrap()),
        // The crawler stored the decoded body, but kept the original header fields.
        ("Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\nContent-Length: 34\r\n", html.into()),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n", compress_gzip(html)),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: br\r\n", compress_brotli(html)),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: br\r\n", encode_chunked(html)),
        // Empty members and trailing bytes.
        ("Content-Encoding: gzip\r\n", [compress_gzip(""), compress_gzip(html)].concat()),
        ("Content-Encoding: zstd\r\n", [compress_zstd(""), compress_zstd(html), b"\r\n".into()].concat()),
        ("Content-Encoding: br\r\n", [compress_brotli(html), b"\r\n".into()].concat()),
        // The server declared the wrong coding, or none.
        ("Content-Encoding: deflate\r\n", compress_gzip(html)),
        ("", compress_gzip(html)),
        // The server declared a charset as the content coding.
        ("Content-Encoding: utf-8\r\n", html.into()),
    ] {
        assert_eq!(convert_archive(build_html_response(headers, body)), [MARKDOWN], "{headers}");
    }
}

#[test]
fn invalid_record_does_not_affect_adjacent_records() {
    let valid = build_html_response("", HTML);
    let compressed = compress_gzip(HTML);
    for (invalid, expected_error) in [
        (build_html_response("Content-Length: 99\r\n", ""), "truncated: the payload has 0 bytes"),
        (build_html_response("Content-Encoding: gzip\r\n", &compressed[1..]), "corrupt: cannot decode"),
        (
            build_html_response("Content-Encoding: gzip\r\n", corrupt_checksum(compressed)),
            "corrupt: cannot decode",
        ),
        (build_html_response("Transfer-Encoding: chunked\r\n", "3\r\n<p>Tides\r\n"), "invalid chunk size"),
        (build_html_response("", "%PDF-1.4\n1 0 obj"), "the payload is a PDF document, not HTML"),
        (build_html_response("Content-Encoding: br\r\n", compress_brotli(b"\x89PNG\r\n")), "a PNG image"),
        (build_html_response("Content-Encoding: br\r\n", b"\x89PNG\r\n\x1A\n"), "a PNG image"),
        (build_html_response("Content-Encoding: compress\r\n", b"\x1F\x9D"), "unsupported coding"),
        (
            build_html_response("Content-Encoding: gzip\r\n", compress_gzip(HTML.repeat(100))),
            "exceeds the limit of 1000 bytes",
        ),
        (build_html_response("", HTML.repeat(100)), "exceeds the limit of 1000 bytes"),
        (build_record("WARC-Type: response\r\n", b"no status\r\n\r\n"), "no HTTP status line"),
        (replace_text(&valid, "Content-Length", "Size"), "no valid Content-Length"),
        (replace_text(&valid, "Length: 58", "Length: 50"), "Content-Length 50 does not end"),
        (replace_text(&valid, "Length: 58", "Length: 90"), "Content-Length 90 does not end"),
        (replace_text(&valid, "Length: 58", "Length: 9999"), "Content-Length 9999 does not end"),
        (replace_text(&valid, "</h1>\r\n\r\n", ""), "Content-Length 58 does not end"),
        (replace_text(&valid, "WARC/1.1", "WRAC/1.1"), "expected a version line"),
        (build_record(&"A: b\r\n".repeat(50_000), b""), "header length"),
    ] {
        let actual = convert_archive([&valid[..], &invalid, &valid, &valid].concat());
        assert!(
            matches!(&actual[..], [first, error, third, fourth] if [first, third, fourth] == [MARKDOWN; 3] && error.contains(expected_error)),
            "{expected_error}: {actual:?}"
        );
    }
}

#[test]
fn stale_coding_does_not_affect_text() {
    for coding in ["chunked", "gzip", "deflate", "br", "zstd"] {
        for text in ('A'..='Z')
            .chain('a'..='z')
            .chain('0'..='9')
            .chain([';'])
            .map(|first| format!("{first}\nlow water"))
        {
            let actual =
                convert_archive(build_html_response(&format!("Transfer-Encoding: {coding}\r\n"), &text));
            assert_eq!(actual, [text.replace('\n', " ") + "\n"], "{coding}");
        }
    }
}

#[test]
fn truncated_payload_is_converted_with_warning() {
    let truncate = |bytes: Vec<u8>, removed_length| bytes[..bytes.len() - removed_length].to_vec();
    let build_marked =
        |fields, body: &[u8]| build_custom_response(fields, "Content-Type: text/html\r\n", body);
    for (record, expected_reason) in [
        (build_marked("WARC-Truncated: length\r\n", b"<h1>Tides<a hr"), "WARC-Truncated is \"length\""),
        (build_marked("WARC-Truncated: time\r\n", b"<h1>Tides\xE2\x82"), "WARC-Truncated is \"time\""),
        (build_marked("WARC-Segment-Number: 1\r\n", b"<h1>Tides"), "the payload is segmented"),
        (build_html_response("Content-Length: 99\r\n", HTML), "the payload has 14 bytes"),
        (
            build_html_response("Transfer-Encoding: chunked\r\n", "4\r\n<h1>\r\n9\r\nTides"),
            "the \"chunked\" stream",
        ),
        (
            build_html_response("Content-Encoding: gzip\r\n", truncate(compress_gzip(HTML), 11)),
            "the \"gzip\" stream",
        ),
        (
            build_html_response("Content-Encoding: br\r\n", truncate(compress_brotli(HTML), 2)),
            "the \"br\" stream",
        ),
        (
            build_html_response("Content-Encoding: zstd\r\n", truncate(compress_zstd(HTML), 2)),
            "the \"zstd\" stream",
        ),
    ] {
        let actual = convert_archive(record).concat();
        assert!(
            actual.starts_with(&format!("{MARKDOWN}the record is truncated: {expected_reason}")),
            "{actual}"
        );
    }
}

#[test]
fn html_is_found_in_resources_and_untyped_payloads() {
    let utf16: Vec<_> = HTML.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let response = format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{HTML}");
    for record in [
        build_record("WARC-Type: resource\r\nContent-Type: text/html; charset=utf-16le\r\n", &utf16),
        build_record("WARC-Type: resource\r\n", HTML.as_bytes()),
        build_record(
            "WARC-Type: response\r\nWARC-Target-URI: ftp://a/\r\nContent-Type: text/html\r\n",
            HTML.as_bytes(),
        ),
        build_record(
            "WARC-Type: response\r\nWARC-Target-URI: http://a/\r\nContent-Type: text/html\r\n",
            response.as_bytes(),
        ),
        build_record("WARC-Type: response\r\nContent-Type: application/http\r\n", HTML.as_bytes()),
        build_custom_response("", "Content-Encoding: gzip\r\n", compress_gzip(HTML)),
        build_custom_response("", "Content-Type: unknown/unknown\r\n", format!("<!-- a -->{HTML}")),
        build_custom_response("", "Content-Type: text/plain\r\nContent-Type: text/html\r\n", HTML),
        build_html_response("", &utf16),
    ] {
        assert_eq!(convert_archive(record.clone()), [MARKDOWN], "{}", record.escape_ascii());
    }
    for record in [
        build_record("WARC-Type: resource\r\nContent-Type: text/plain\r\n", HTML.as_bytes()),
        build_custom_response("", "Content-Type: text/html, text/plain\r\n", HTML),
        build_custom_response("", "", "<?xml version='1.0'?><svg/>"),
    ] {
        assert_eq!(convert_archive(record), [""; 0]);
    }
}

#[test]
fn corrupt_member_is_never_garbled_and_does_not_affect_adjacent_records() {
    for compress in MEMBER_COMPRESSORS {
        let valid = compress(build_html_response("", HTML));
        let other = compress(build_html_response("", "Low water"));
        for offset in 0..other.len() {
            let mut flipped = other.clone();
            flipped[offset] ^= 0x07;
            for invalid in [&flipped, &other[..offset.max(1)]] {
                let actual = convert_archive([&valid, invalid, &valid, &valid].concat());
                let [first, middle @ .., third, fourth] = &actual[..] else { panic!("{offset}: {actual:?}") };
                assert_eq!([first, third, fourth], [MARKDOWN; 3], "{offset}: {actual:?}");
                let is_valid =
                    |item: &String| item == "Low water\n" || item.starts_with("the record is corrupt");
                assert!(!middle.is_empty() && middle.iter().all(is_valid), "{offset}: {actual:?}");
            }
        }
    }
}

#[test]
fn record_is_rejected_if_its_checksum_fails_after_trailing_bytes() {
    let page = build_html_response("", HTML);
    for compress in MEMBER_COMPRESSORS {
        let valid = compress(page.clone());
        for (trailing, error_count) in
            [(&b"x"[..], 1), (b"junk\r\njunk", 1), (&[b'x'; 200_000], 1), (&page, 2)]
        {
            let invalid = corrupt_checksum(compress([&page, trailing].concat()));
            let actual = convert_archive([&valid[..], &invalid, &valid].concat());
            let is_error: Vec<_> = actual.iter().map(|item| item != MARKDOWN).collect();
            assert_eq!(is_error, [vec![false], vec![true; error_count], vec![false]].concat(), "{actual:?}");
        }
    }
}

#[test]
fn corrupt_first_member_does_not_end_archive() {
    for compress in MEMBER_COMPRESSORS {
        let valid = compress(build_html_response("", HTML));
        let actual = convert_archive([&valid[..4], &[0xFF; 20], &valid].concat());
        assert!(
            matches!(&actual[..], [error, page] if error.contains("corrupt") && page == MARKDOWN),
            "{actual:?}"
        );
    }
}

#[test]
fn late_checksum_failure_ends_with_error() {
    let image = build_custom_response("", "Content-Type: image/png\r\n", vec![0; 3 << 20]);
    let actual = convert_archive(corrupt_checksum(compress_gzip(
        [build_html_response("", HTML), image.repeat(2)].concat(),
    )));
    assert!(
        actual[0] == MARKDOWN && actual.last().unwrap().starts_with("earlier pages may be garbled"),
        "{actual:?}"
    );
}

#[test]
fn truncated_single_member_keeps_complete_records() {
    let file = compress_gzip(
        [build_html_response("", HTML).repeat(2), build_html_response("", "Low water")].concat(),
    );
    let actual = convert_archive(file[..file.len() - 14].to_vec());
    assert_eq!(actual[..2], [MARKDOWN; 2]);
    assert_eq!(
        actual[2..],
        ["the record is truncated: unexpected end of file", "the WARC file is truncated"]
    );
}

#[test]
fn concatenated_zstd_files_use_their_own_dictionaries() {
    let build_file = |dictionary: &[u8]| {
        let mut compressor = zstd::bulk::Compressor::with_dictionary(3, dictionary).unwrap();
        let length = u32::try_from(dictionary.len()).unwrap().to_le_bytes();
        [
            &b"\x5D\x2A\x4D\x18"[..],
            &length,
            dictionary,
            &compressor.compress(&build_html_response("", HTML)).unwrap(),
        ]
        .concat()
    };
    let file = [build_file(b"WARC-Type: response"), build_file(b"Content-Type: text/html")].concat();
    assert_eq!(convert_archive(file), [MARKDOWN; 2]);
}

#[test]
fn corrupt_gzip_member_of_only_padding_does_not_invalidate_previous_record() {
    let valid = compress_gzip(build_html_response("", HTML));
    let mut invalid = compress_gzip(b"\0\r\n\0");
    let checksum_offset = invalid.len() - 6;
    invalid[checksum_offset] ^= 0x07;
    let actual = convert_archive([&valid[..], &invalid, &valid].concat());
    assert!(
        matches!(&actual[..], [first, error, last] if [first, last] == [MARKDOWN; 2] && error.contains("corrupt")),
        "{actual:?}"
    );
}

#[test]
fn truncation_at_any_offset_yields_complete_records_then_error() {
    let page = build_html_response("", HTML);
    // In an uncompressed file, the 4 bytes of newlines after the last block are optional.
    for (complete, min_removed_bytes) in
        [(compress_gzip(&page), 1), (zstd::encode_all(&page[..], 3).unwrap(), 1), (page, 5)]
    {
        for length in 1..=complete.len() - min_removed_bytes {
            let actual = convert_archive([&complete, &complete[..length]].concat());
            let (pages, errors) = actual.split_at(actual.len().saturating_sub(2));
            assert!(!pages.is_empty() && pages.iter().all(|page| page == MARKDOWN), "{length}: {actual:?}");
            assert_eq!(
                errors,
                ["the record is truncated: unexpected end of file", "the WARC file is truncated"],
                "{length}"
            );
        }
    }
}

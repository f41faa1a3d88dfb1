//! Conversion of WARC files to JSON Lines.

use serde_json::{Value, json};

use crate::sandbox::{HTML, MARKDOWN, Sandbox, compress_gzip, extract_column};

/// Returns a WARC `response` record that contains a 200 response.
fn build_response_record(url: &str, media_type: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let block =
        [format!("HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n").as_bytes(), body.as_ref()].concat();
    let warc_header = format!(
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2031-05-04T06:00:00Z\r\n\
         WARC-Record-ID: <urn:x>\r\nContent-Length: {}\r\n\r\n",
        block.len()
    );
    [warc_header.as_bytes(), &block, b"\r\n\r\n"].concat()
}

/// Returns a WARC `response` record with [`HTML`] as its payload, and `url_path` as the path of its target URI.
fn build_page_record(url_path: impl std::fmt::Display) -> Vec<u8> {
    build_response_record(&format!("https://example.org/{url_path}"), "text/html", HTML)
}

#[test]
fn warc_is_detected_by_content_and_produces_one_line_per_page() {
    let html = "<title>Tides</title><meta name=date content=2030-01-02><a href=june>June</a>";
    let archive = [
        build_response_record("https://example.org/", "text/html", html),
        build_response_record("a:b", "image/png", "x"),
    ]
    .concat();
    let expected_line = r#"{"url":"https://example.org/","date":"2031-05-04T06:00:00Z","id":"<urn:x>","status":200,"title":"Tides","canonical_url":"https://example.org/","published":"2030-01-02","markdown":"[June](https://example.org/june)\n"}"#;
    for (args, file) in [
        ("", archive.clone()),
        ("", compress_gzip(&archive)),
        ("--jsonl", zstd::encode_all(&archive[..], 3).unwrap()),
    ] {
        assert_eq!(
            Sandbox::new()
                .run_with_stdin(args, file)
                .assert_exit(0, &["converted 1 page (76 B to 33 B), skipped 1 other record"]),
            format!("{expected_line}\n")
        );
    }
}

#[test]
fn output_preserves_record_order() {
    let archive: Vec<_> = (0..1000).flat_map(|number| compress_gzip(build_page_record(number))).collect();
    let lines = Sandbox::new().run_with_stdin("--jobs 4", archive).assert_exit(0, &["converted 1000 pages"]);
    assert_eq!(
        extract_column(&lines, "url"),
        (0..1000).map(|number| format!("https://example.org/{number}")).collect::<Value>()
    );
}

#[test]
fn invalid_record_produces_error_field_and_run_continues() {
    let payloads = [&b"caf\xE9 noir"[..], b"<!-- a rather long comment -->", &[b'a'; 200], b"<noscript>Hi"];
    let archive =
        [payloads.map(|html| build_response_record("a:b", "text/html", html)).concat(), build_page_record(1)]
            .concat();
    let process_output = Sandbox::new().run_with_stdin("--max-tag-size 16 --max-record-size 100", archive);
    let lines = process_output.assert_exit(0, &["3 records written with an `error` field"]);
    assert_eq!(extract_column(&lines, "markdown"), json!([null, null, null, "", MARKDOWN]));
    for (line, expected) in
        lines.lines().zip(["--default-encoding", "--max-tag-size", "--max-record-size", "\"warning\":"])
    {
        assert!(line.contains(expected) && line.contains("a:b"), "{line}");
    }
}

#[test]
fn truncated_warc_keeps_output_and_exits_with_failure() {
    let archive = [compress_gzip(build_page_record(1)), compress_gzip(build_page_record(2))].concat();
    let sandbox = Sandbox::new().with_file("a.warc.gz", &archive[..archive.len() - 30]);
    for (output, output_path) in [("a.jsonl", "a.jsonl"), ("out/", "out/a.jsonl")] {
        sandbox
            .run(&format!("a.warc.gz -o {output}"))
            .assert_exit(1, &["converted 1 page", "a.warc.gz: the WARC file is truncated"]);
        assert_eq!(extract_column(&sandbox.read_file(output_path), "markdown"), json!([MARKDOWN, null]));
    }
}

#[test]
fn truncated_payload_has_markdown_and_warning() {
    let record = build_response_record("a:b", "text/html\r\nContent-Length: 99", b"caf\xC3\xA9 cr\xC3");
    let lines = Sandbox::new().run_with_stdin("", record).assert_exit(0, &["converted 1 page"]);
    assert_eq!(extract_column(&lines, "markdown"), json!(["café cr\n"]));
    assert!(lines.contains(r#""warning":"the record is truncated: "#), "{lines}");
}

#[test]
fn corrupt_members_produce_error_fields() {
    let valid = compress_gzip(build_page_record(1));
    let mut invalid = compress_gzip([build_page_record(2), b"x".into()].concat());
    *invalid.last_mut().unwrap() ^= 1;
    let archive = [&valid[..4], &[0xFF; 20], &valid[..4], &[0xFF; 20], &valid, &invalid, &valid].concat();
    let lines =
        Sandbox::new().run_with_stdin("", archive).assert_exit(0, &["2 records written with an `error`"]);
    assert_eq!(extract_column(&lines, "markdown"), json!([null, MARKDOWN, null, MARKDOWN]));
}

#[test]
fn other_archive_formats_are_rejected_by_name() {
    for (file, expected) in [
        (compress_gzip("filedesc://a.arc 0.0.0.0 20080101000000 text/plain 68\n"), "an ARC file"),
        (b"\x04\x22\x4D\x18\x64\x40".into(), "an LZ4 file"),
        (
            [&b"PK\x03\x04"[..], &[0; 26], b"archive/data.warc.gz"].concat(),
            "a WACZ file, not HTML; unpack it",
        ),
    ] {
        assert_eq!(Sandbox::new().run_with_stdin("", file).assert_exit(1, &[expected]), "");
    }
}

#[test]
fn multiple_warc_files_convert_to_single_output_or_directory() {
    let sandbox = Sandbox::new()
        .with_file("a.warc", build_page_record(1))
        .with_file("b.WARC.gz", compress_gzip(build_page_record(2)))
        .with_file("c.warc", HTML);
    let lines = sandbox
        .run("b.WARC.gz c.warc a.warc")
        .assert_exit(1, &["c.warc: the input is not a WARC", "converted 2 pages"]);
    assert_eq!(extract_column(&lines, "url"), json!(["https://example.org/2", "https://example.org/1"]));
    sandbox.run("a.warc b.WARC.gz -o out").assert_exit(0, &["converted 2 pages"]);
    assert_eq!(sandbox.list_files("out"), ["a.jsonl", "b.jsonl"]);
    sandbox.run("a.warc b.WARC.gz -o a.warc").assert_exit(1, &["would overwrite an input"]);
}

#[test]
fn chunk_records_include_warc_fields() {
    let lines = Sandbox::new().run_with_stdin(
        "--chunks 12",
        build_response_record("a:b", "text/html", "<p>High water<p>Low water"),
    );
    assert_eq!(extract_column(&lines.assert_exit(0, &["converted 1 page"]), "url"), json!(["a:b", "a:b"]));
}

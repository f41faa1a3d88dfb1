//! Content codings and transfer codings.

use crate::compress::compress_chunks;
use crate::connection::assert_aborted;
use crate::harness::{
    ACCEPT_MARKDOWN, CONTENT_ENCODING_GZIP, CONTENT_TYPE_HTML, Harness, MARKDOWN, PAGE,
    assert_no_pending_connection,
};

const CODINGS: [&str; 4] = ["gzip", "deflate", "br", "zstd"];

/// Sends `body` from the origin in one-byte chunks, and returns the body that the client receives.
fn convert_bytewise(harness: &Harness, coding: &str, body: &[u8]) -> std::io::Result<Vec<u8>> {
    let (mut client, response, mut origin) =
        harness.start_chunked_response(&[&format!("content-encoding: {coding}")]);
    let chunks: Vec<_> = body.iter().flat_map(|&byte| [b'1', b'\r', b'\n', byte, b'\r', b'\n']).collect();
    origin.send([&chunks[..], b"0\r\n\r\n"].concat());
    client.read_body(&response)
}

#[test]
fn markdown_is_streamed_before_body_ends_for_every_coding() {
    let harness = Harness::start(&[]);
    for coding in [&CODINGS[..], &["identity"]].concat() {
        let [first_chunk, last_chunk] = compress_chunks(coding, ["<h1>Tides</h1><p>", "High"]);
        let (mut client, response, mut origin) =
            harness.start_chunked_response(&[&format!("content-encoding: {coding}")]);
        response.assert_lacks_fields(&["content-encoding"]);
        origin.send_chunk(first_chunk);
        let first_markdown = client.read_chunk().unwrap();
        assert!(first_markdown.starts_with(b"# Tide"), "{coding}");

        origin.send_chunk(last_chunk);
        origin.send("0\r\ndigest: sha-256=AA==\r\n\r\n");
        assert_eq!(
            [first_markdown, client.read_body(&response).unwrap()].concat(),
            b"# Tides\n\nHigh\n",
            "{coding}"
        );
    }
}

#[test]
fn all_gzip_members_are_decoded() {
    let members = [compress_chunks("gzip", ["<h1>Ti"]), compress_chunks("gzip", ["des"])].concat().concat();
    let exchange = Harness::start(&[]).run_exchange(
        ("GET /", &[ACCEPT_MARKDOWN]),
        (200, &[CONTENT_TYPE_HTML, CONTENT_ENCODING_GZIP]),
        members,
    );
    assert_eq!(exchange.body, MARKDOWN);
}

#[test]
fn truncated_or_corrupt_compressed_data_aborts_body() {
    let harness = Harness::start(&[]);
    for coding in CODINGS {
        let [compressed] = compress_chunks(coding, [PAGE]);
        for invalid_body in
            [&compressed[..compressed.len() - 1], &compressed[..compressed.len() / 2], &[0xFF; 16]]
        {
            let (mut client, response, mut origin) =
                harness.start_chunked_response(&[&format!("content-encoding: {coding}")]);
            origin.send(
                [format!("{:x}\r\n", invalid_body.len()).as_bytes(), invalid_body, b"\r\n0\r\n\r\n"].concat(),
            );
            assert_aborted(client.read_body(&response));
        }
    }
}

#[test]
fn zstd_window_over_8_mib_is_rejected() {
    let harness = Harness::start(&[]);
    let convert_with_window = |window_log: u8| {
        let (mut client, response, mut origin) = harness.start_chunked_response(&["content-encoding: zstd"]);
        let single_byte_frame = [0x28, 0xB5, 0x2F, 0xFD, 0, (window_log - 10) << 3, 9, 0, 0, b'a'];
        origin.send([&b"a\r\n"[..], &single_byte_frame, b"\r\n0\r\n\r\n"].concat());
        client.read_body(&response)
    };
    assert_eq!(convert_with_window(23).unwrap(), b"a\n");
    assert_aborted(convert_with_window(24));
}

#[test]
fn all_zstd_frames_are_decoded() {
    let [first_frame] = compress_chunks("zstd", ["<h1>Ti"]);
    let [last_frame] = compress_chunks("zstd", ["des"]);
    let skippable_frame = vec![0x53, 0x2A, 0x4D, 0x18, 1, 0, 0, 0, b'x'];
    assert_eq!(
        convert_bytewise(&Harness::start(&[]), "zstd", &[first_frame, skippable_frame, last_frame].concat())
            .unwrap(),
        MARKDOWN.as_bytes()
    );
}

#[test]
fn deflate_without_zlib_wrapper_is_decoded() {
    let harness = Harness::start(&[]);
    let [raw_deflate] = compress_chunks("raw deflate", [PAGE]);
    assert_eq!(convert_bytewise(&harness, "deflate", &raw_deflate).unwrap(), MARKDOWN.as_bytes());
    assert_aborted(convert_bytewise(&harness, "deflate", &raw_deflate[..raw_deflate.len() / 2]));
}

#[test]
fn empty_body_yields_empty_markdown_for_every_coding() {
    let harness = Harness::start(&[]);
    for coding in CODINGS {
        assert_eq!(convert_bytewise(&harness, coding, b"").unwrap(), b"", "{coding}");
    }
}

#[test]
fn trailing_padding_is_ignored_for_every_coding() {
    let harness = Harness::start(&[]);
    for coding in CODINGS {
        let [page] = compress_chunks(coding, [PAGE]);
        for padding in [&[0; 512][..], b"\n", b"<!-- cached -->"] {
            let padded = [&page, padding].concat();
            assert_eq!(convert_bytewise(&harness, coding, &padded).unwrap(), MARKDOWN.as_bytes(), "{coding}");
        }
    }
}

#[test]
fn truncation_after_complete_member_aborts_body() {
    let harness = Harness::start(&[]);
    let [member] = compress_chunks("gzip", [PAGE]);
    for length in [1, 2, member.len() - 1] {
        assert_aborted(convert_bytewise(&harness, "gzip", &[&member, &member[..length]].concat()));
    }

    let (mut client, response, mut origin) = harness.start_chunked_response(&[CONTENT_ENCODING_GZIP]);
    origin.send_chunk([&member[..], &[0; 8]].concat());
    drop(origin);
    assert_aborted(client.read_body(&response));
}

#[test]
fn unsupported_transfer_coding_is_rejected() {
    let harness = Harness::start(&[]);
    for codings in ["gzip, chunked", "gzip", "chunked, chunked", "chunked, identity"] {
        for accept in [ACCEPT_MARKDOWN, "accept: text/html"] {
            let mut client = harness.send_request("GET /", &[accept]);
            let (mut origin, _) = harness.accept_request();
            origin
                .send_head("HTTP/1.1 200 OK", &[CONTENT_TYPE_HTML, &format!("transfer-encoding: {codings}")]);
            assert_eq!(client.read_head().status(), 502, "{codings}");
        }
    }
    assert_eq!(
        harness.send_request("POST /", &["transfer-encoding: gzip, chunked"]).read_head().status(),
        501
    );
    assert_no_pending_connection(&harness.origin_listener);
}

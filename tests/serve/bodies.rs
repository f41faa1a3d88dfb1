//! Streaming, charsets, and errors in the origin's response body.

use crate::connection::{Connection, assert_aborted};
use crate::harness::{ACCEPT_MARKDOWN, CHUNKED, CONTENT_TYPE_HTML, Harness, MARKDOWN, PAGE};

#[test]
fn unconverted_body_is_streamed_without_buffering() {
    let harness = Harness::start(&[]);
    for coding in ["content-encoding: compress", "content-encoding: gzip, br"] {
        let (mut client, response, mut origin) = harness.start_chunked_response(&[coding]);
        response.assert_has_fields(&[CONTENT_TYPE_HTML, coding, "vary: Accept"]);
        origin.send_chunk(b"\0\xFF<p>");
        assert_eq!(client.read_chunk().unwrap(), b"\0\xFF<p>");
    }
}

#[test]
fn content_type_charset_overrides_meta_charset() {
    let harness = Harness::start(&[]);
    for (content_type, expected) in [
        ("content-type: text/html; Charset=\"latin1\"", "é\n"),
        ("content-type: text/html; charset=nonsense", "й\n"),
        (CONTENT_TYPE_HTML, "й\n"),
    ] {
        let page = b"<meta charset=windows-1251><p>\xE9";
        assert_eq!(
            harness.run_exchange(("GET /", &[ACCEPT_MARKDOWN]), (200, &[content_type]), page).body,
            expected
        );
    }
}

#[test]
fn close_delimited_http_10_body_is_converted() {
    let harness = Harness::start(&[]);
    let mut client = harness.send_request("GET /", &[ACCEPT_MARKDOWN]);
    harness.accept_request().0.send(format!("HTTP/1.0 200 OK\r\n{CONTENT_TYPE_HTML}\r\n\r\n{PAGE}"));
    let response = client.read_head();
    response.assert_has_fields(&[CHUNKED, "via: 1.0 downspout"]);
    assert_eq!(client.read_body(&response).unwrap(), MARKDOWN.as_bytes());
}

#[test]
fn origin_close_or_reset_aborts_body() {
    let harness = Harness::start(&[]);
    for close_connection in [drop, Connection::reset] {
        for coding in ["content-encoding: identity", "content-encoding: compress"] {
            let (mut client, response, mut origin) = harness.start_chunked_response(&[coding]);
            origin.send_chunk(PAGE);
            client.read_chunk().unwrap();
            close_connection(origin);
            assert_aborted(client.read_body(&response));
            harness.wait_for_log_line("end=failed");
        }
    }
}

#[test]
fn stalled_origin_aborts_body_after_idle_timeout() {
    let harness = Harness::start(&["--idle-timeout", "1"]);
    let (mut client, response, mut origin) = harness.start_chunked_response(&[]);
    assert_aborted(client.read_body(&response));
    origin.assert_closed();
    harness.wait_for_log_line("idle timeout of 1s expired");
}

#[test]
fn undeclared_charset_aborts_body_and_logs_default_encoding_flag() {
    let page = b"<p>caf\xE9 noir";
    let harness = Harness::start(&[]);
    let (mut client, response, mut origin) = harness.start_chunked_response(&[]);
    origin.send([&b"c\r\n"[..], page, b"\r\n0\r\n\r\n"].concat());
    assert_aborted(client.read_body(&response));
    assert!(harness.wait_for_log_line("end=failed").contains("--default-encoding"));

    let harness = Harness::start(&["--default-encoding", "windows-1252"]);
    assert_eq!(
        harness.run_exchange(("GET /", &[ACCEPT_MARKDOWN]), (200, &[CONTENT_TYPE_HTML]), page).body,
        "café noir\n"
    );
}

#[test]
fn invalid_bytes_in_declared_charset_are_replaced_and_logged() {
    let harness = Harness::start(&[]);
    let content_type = "content-type: text/html; charset=utf-8";
    let exchange =
        harness.run_exchange(("GET /menu", &[ACCEPT_MARKDOWN]), (200, &[content_type]), b"caf\xE9 noir");
    assert_eq!(exchange.body, "caf\u{FFFD} noir\n");
    assert!(harness.wait_for_log_line("U+FFFD").contains("/menu"));
}

#[test]
fn oversized_tag_aborts_body_and_logs_max_tag_size_flag() {
    let harness = Harness::start(&["--max-tag-size", "16"]);
    let (mut client, response, mut origin) = harness.start_chunked_response(&[]);
    origin.send("1f\r\n<a href=/a/rather/long/address>\r\n0\r\n\r\n");
    assert_aborted(client.read_body(&response));
    assert!(harness.wait_for_log_line("end=failed").contains("--max-tag-size"));
}

//! The preconditions and the `Range` of a request for Markdown, which the proxy evaluates itself.

use crate::connection::assert_aborted;
use crate::harness::{ACCEPT_MARKDOWN, CHUNKED, CONTENT_TYPE_HTML, Exchange, Harness, MARKDOWN};

const LAST_MODIFIED_DATE: &str = "Mon, 01 Jun 2026 00:00:00 GMT";
const PDF: &str = "0123456789";
const CONTENT_TYPE_PDF: &str = "content-type: application/pdf";

/// Requests Markdown with the additional `request_fields`, and responds with a PDF.
fn fetch_pdf(harness: &Harness, request_fields: &[&str]) -> Exchange {
    let fields = [
        CONTENT_TYPE_PDF,
        "etag: \"v1\"",
        &format!("last-modified: {LAST_MODIFIED_DATE}"),
        "cache-control: public",
    ];
    harness.run_exchange(("GET /", &[&[ACCEPT_MARKDOWN], request_fields].concat()), (200, &fields), PDF)
}

#[test]
fn if_none_match_wildcard_returns_304() {
    let harness = Harness::start(&[]);
    let tag = harness.fetch_markdown(&[], &["etag: \"v1\""]).response.get_field("etag").unwrap();
    let response = harness.fetch_markdown(&["if-none-match: *"], &["etag: \"v1\""]).response;
    assert_eq!(response.status(), 304);
    response.assert_has_fields(&[&format!("etag: {tag}"), "vary: Accept", "cache-control: private"]);

    assert_eq!(harness.fetch_markdown(&["if-none-match: *"], &[]).response.status(), 304);
    let not_found = harness.run_exchange(
        ("GET /", &[ACCEPT_MARKDOWN, "if-none-match: *"]),
        (404, &[CONTENT_TYPE_HTML]),
        "",
    );
    assert_eq!(not_found.response.status(), 404);
}

#[test]
fn matching_etag_returns_304_when_origin_ignores_preconditions() {
    let harness = Harness::start(&[]);
    let tag = harness.fetch_markdown(&[], &["etag: \"v1\""]).response.get_field("etag").unwrap();
    let if_none_match = format!("if-none-match: {tag}");
    assert_eq!(harness.fetch_markdown(&[&if_none_match], &["etag: \"v1\""]).response.status(), 304);
    assert_eq!(harness.fetch_markdown(&[&if_none_match], &["etag: \"v2\""]).body, MARKDOWN);
}

#[test]
fn html_validators_and_range_do_not_apply_to_markdown() {
    let harness = Harness::start(&[]);
    for request_field in
        ["if-none-match: \"v1\"", &format!("if-modified-since: {LAST_MODIFIED_DATE}"), "range: bytes=0-3"]
    {
        let exchange = harness.fetch_markdown(
            &[request_field],
            &["etag: \"v1\"", &format!("last-modified: {LAST_MODIFIED_DATE}")],
        );
        assert_eq!((exchange.response.status(), exchange.body.as_str()), (200, MARKDOWN), "{request_field}");
    }
}

#[test]
fn preconditions_are_evaluated_for_unconverted_response() {
    let harness = Harness::start(&[]);
    let if_modified_since = format!("if-modified-since: {LAST_MODIFIED_DATE}");
    let cases: &[(&[&str], u16)] = &[
        (&["if-none-match: \"v0\", W/\"v1\""], 304),
        (&["if-none-match: *"], 304),
        (&["if-none-match: \"v1\"", "range: bytes=0-3"], 304),
        (&[&if_modified_since], 304),
        (&["if-modified-since: Wed, 01 Jul 2026 00:00:00 GMT"], 304),
        (&["if-modified-since: Fri, 01 May 2026 00:00:00 GMT"], 200),
        (&["if-modified-since: yesterday"], 200),
        (&["if-none-match: \"v0\"", &if_modified_since], 200),
    ];
    for &(request_fields, status) in cases {
        let response = fetch_pdf(&harness, request_fields).response;
        assert_eq!(response.status(), status, "{request_fields:?}");
        response.assert_has_fields(&["etag: \"v1\"", "cache-control: public"]);
        assert_eq!(response.get_field("content-length").is_some(), status == 200);
    }
}

#[test]
fn range_is_applied_to_unconverted_response() {
    let harness = Harness::start(&[]);
    for (range, status, content_range, body) in [
        ("bytes=2-4", 206, Some("bytes 2-4/10"), "234"),
        ("Bytes=7-", 206, Some("bytes 7-9/10"), "789"),
        ("bytes=-2", 206, Some("bytes 8-9/10"), "89"),
        ("bytes=-99", 206, Some("bytes 0-9/10"), PDF),
        ("bytes=9-18446744073709551615", 206, Some("bytes 9-9/10"), "9"),
        ("bytes=10-", 416, Some("bytes */10"), ""),
        ("bytes=-0", 416, Some("bytes */10"), ""),
        ("bytes=4-2", 200, None, PDF),
        ("bytes=0-1,4-5", 200, None, PDF),
        ("pages=1-2", 200, None, PDF),
    ] {
        let Exchange { response, body: actual_body, .. } = fetch_pdf(&harness, &[&format!("range: {range}")]);
        let actual = (response.status(), response.get_field("content-range"), actual_body);
        assert_eq!(actual, (status, content_range.map(str::to_owned), body.to_owned()), "{range}");
    }
}

#[test]
fn if_range_mismatch_returns_complete_body() {
    let harness = Harness::start(&[]);
    for (validator, body) in [
        ("\"v1\"", "01"),
        (LAST_MODIFIED_DATE, "01"),
        ("\"v0\"", PDF),
        ("W/\"v1\"", PDF),
        ("Wed, 01 Jul 2026 00:00:00 GMT", PDF),
    ] {
        assert_eq!(
            fetch_pdf(&harness, &["range: bytes=0-1", &format!("if-range: {validator}")]).body,
            body,
            "{validator}"
        );
    }
}

#[test]
fn range_response_streams_and_stops_reading_at_range_end() {
    let harness = Harness::start(&[]);
    let request_range = |range| {
        let mut client = harness.send_request("GET /", &[ACCEPT_MARKDOWN, range]);
        let (mut origin, _) = harness.accept_request();
        origin.send_head("HTTP/1.1 200 OK", &[CONTENT_TYPE_PDF, "content-length: 900000"]);
        let response = client.read_head();
        origin.send(PDF.repeat(20_000));
        (client, response, origin)
    };
    let (mut client, response, mut origin) = request_range("range: bytes=50000-199999");
    assert_eq!(client.read_body(&response).unwrap(), PDF.repeat(15_000).as_bytes());
    origin.assert_closed();
    harness.wait_for_log_line("end=complete");

    let (mut client, response, origin) = request_range("range: bytes=199999-200000");
    drop(origin);
    assert_aborted(client.read_body(&response));
}

#[test]
fn range_is_ignored_for_body_of_unknown_length() {
    let harness = Harness::start(&[]);
    let mut client = harness.send_request("GET /", &[ACCEPT_MARKDOWN, "range: bytes=0-1"]);
    let (mut origin, _) = harness.accept_request();
    origin.send_head("HTTP/1.1 200 OK", &[CONTENT_TYPE_PDF, CHUNKED]);
    assert_eq!(client.read_head().status(), 200);
}

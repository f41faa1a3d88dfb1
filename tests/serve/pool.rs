//! Pooled connections to the origin, and retries after the origin closes one.

use crate::connection::Connection;
use crate::harness::{
    ACCEPT_MARKDOWN, CONTENT_TYPE_HTML, Harness, MARKDOWN, PAGE, assert_no_pending_connection, wait_until,
};

/// Adds `count` idle connections to the proxy's pool, and returns the origin's end of each.
fn fill_pool(harness: &Harness, count: usize) -> Vec<Connection> {
    let exchanges: Vec<_> =
        (0..count).map(|_| (harness.send_request("GET /", &[]), harness.accept_request().0)).collect();
    let complete_exchange = |(mut client, mut origin): (Connection, Connection)| {
        origin.send_head("HTTP/1.1 204 No Content", &[]);
        assert_eq!(client.read_head().status(), 204);
        origin
    };
    exchanges.into_iter().map(complete_exchange).collect()
}

/// Sends `request`, and returns the client connection and the connection from `pool` that received it.
fn send_pooled_request(
    harness: &Harness,
    request: &str,
    pool: &mut Vec<Connection>,
) -> (Connection, Connection) {
    let client = harness.send_request(request, &[ACCEPT_MARKDOWN]);
    let index = wait_until(|| pool.iter().position(Connection::is_readable));
    let mut origin = pool.remove(index);
    origin.read_head();
    (client, origin)
}

#[test]
fn get_on_stale_connection_is_retried_on_new_connection() {
    for close_connection in [drop, Connection::reset] {
        let harness = Harness::start(&[]);
        let mut pool = fill_pool(&harness, 3);
        let (mut client, origin) = send_pooled_request(&harness, "GET /tides?a", &mut pool);
        close_connection(origin);

        let (origin, request) = harness.accept_request();
        assert_eq!(request.start_line, "GET /tides?a HTTP/1.1");
        request.assert_has_fields(&["via: 1.1 downspout"]);
        origin.send_response(200, &[CONTENT_TYPE_HTML], PAGE);
        assert_eq!(client.read_response(), (200, MARKDOWN.into()));
    }
}

#[test]
fn request_is_retried_only_once() {
    let harness = Harness::start(&[]);
    let (mut client, origin) = send_pooled_request(&harness, "HEAD /", &mut fill_pool(&harness, 1));
    drop(origin);
    drop(harness.accept_request());
    assert_eq!(client.read_head().status(), 502);
    assert_no_pending_connection(&harness.origin_listener);
}

#[test]
fn request_is_not_retried_after_invalid_response() {
    let harness = Harness::start(&[]);
    let (mut client, mut origin) = send_pooled_request(&harness, "GET /", &mut fill_pool(&harness, 1));
    origin.send("not HTTP\r\n\r\n");
    assert_eq!(client.read_head().status(), 502);
    assert_no_pending_connection(&harness.origin_listener);
}

#[test]
fn non_retryable_request_bypasses_pool() {
    let harness = Harness::start(&[]);
    let pool = fill_pool(&harness, 1);
    for (request, content_length) in [("POST /", "content-length: 0"), ("GET /", "content-length: 1")] {
        let mut client = harness.send_request(request, &[content_length]);
        let (origin, request) = harness.accept_request();
        request.assert_has_fields(&["connection: close"]);
        drop(origin);
        assert_eq!(client.read_head().status(), 502);
    }
    assert!(!pool[0].is_readable());
    assert_no_pending_connection(&harness.origin_listener);
}

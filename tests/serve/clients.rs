//! Slow, disconnecting, half-closing and HTTP/1.0 clients.

use std::io::{ErrorKind, Write};
use std::net::Shutdown;
use std::thread;
use std::time::Duration;

use crate::connection::{Connection, MessageHead, TIMEOUT, assert_aborted};
use crate::harness::{ACCEPT_MARKDOWN, CHUNKED, CONTENT_TYPE_HTML, Harness, MARKDOWN, PAGE};

/// Exceeds the period in which the proxy treats a FIN as a half-close and not as a disconnect.
const DELAY_BEYOND_GRACE_PERIOD: Duration = Duration::from_secs(3);

/// Requests Markdown with the HTTP `version`, and sends the head of a close-delimited HTML response.
/// Returns the client connection, the response head that it received, and the origin connection.
fn start_close_delimited_response(harness: &Harness, version: &str) -> (Connection, MessageHead, Connection) {
    let mut client = harness.connect();
    client.send_head(&format!("GET / {version}"), &[ACCEPT_MARKDOWN]);
    let (mut origin, _) = harness.accept_request();
    origin.socket().set_write_timeout(Some(TIMEOUT)).unwrap();
    origin.send_head("HTTP/1.1 200 OK", &["content-type: text/html; charset=utf-8"]);
    let response = client.read_head();
    (client, response, origin)
}

/// Writes paragraphs until a write fails, and returns the error kind. Panics after 64 MiB, which is more
/// than the socket buffers can contain.
fn write_until_error(origin: &Connection) -> ErrorKind {
    let paragraph = format!("<p>{}", "x".repeat(64 << 10));
    (0..1024).try_for_each(|_| origin.socket().write_all(paragraph.as_bytes())).unwrap_err().kind()
}

#[test]
fn slow_client_applies_backpressure_to_origin() {
    let harness = Harness::start(&[]);
    let (mut client, response, origin) = start_close_delimited_response(&harness, "HTTP/1.1");
    origin.socket().set_write_timeout(Some(Duration::from_millis(500))).unwrap();
    assert!(matches!(write_until_error(&origin), ErrorKind::WouldBlock | ErrorKind::TimedOut));

    drop(origin);
    assert!(client.read_body(&response).unwrap().ends_with(b"\n"));
}

/// Reads about 300 kB per second for four seconds, which drains only a fraction of a 4 MiB socket buffer.
fn read_slowly(reader: &mut Connection) {
    for _ in 0..40 {
        reader.read_bytes(32 << 10).unwrap();
        thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn slow_client_does_not_trigger_idle_timeout() {
    let harness = Harness::start(&["--idle-timeout", "2"]);
    let (mut client, _, origin) = start_close_delimited_response(&harness, "HTTP/1.0");
    thread::spawn(move || write_until_error(&origin));
    read_slowly(&mut client);
    client.read_bytes(8 << 20).unwrap();
}

#[test]
fn slow_upload_read_does_not_trigger_header_timeout() {
    const UPLOAD_BYTES: usize = 12 << 20;
    let harness = Harness::start(&["--header-timeout", "2"]);
    let mut client = harness.send_request("POST /", &[&format!("content-length: {UPLOAD_BYTES}")]);
    let (mut origin, _) = harness.accept_request();
    let mut upload = client.socket().try_clone().unwrap();
    thread::spawn(move || upload.write_all(&vec![b'x'; UPLOAD_BYTES]));
    read_slowly(&mut origin);
    origin.read_bytes(UPLOAD_BYTES - 40 * (32 << 10)).unwrap();
    origin.send_response(201, &[], "");
    assert_eq!(client.read_head().status(), 201);
}

#[test]
fn stalled_client_is_reset_after_idle_timeout() {
    let harness = Harness::start(&["--idle-timeout", "1"]);
    for version in ["HTTP/1.0", "HTTP/1.1"] {
        let (mut client, response, origin) = start_close_delimited_response(&harness, version);
        assert!(matches!(write_until_error(&origin), ErrorKind::ConnectionReset | ErrorKind::BrokenPipe));
        harness.wait_for_log_line("end=unfinished");
        assert_aborted(client.read_body(&response));
    }
}

#[test]
fn http_10_client_distinguishes_aborted_body_from_complete_body() {
    let harness = Harness::start(&[]);
    let fetch_with_terminator = |terminator: &str| {
        let mut client = harness.connect();
        client.send_head("GET / HTTP/1.0", &[ACCEPT_MARKDOWN]);
        let (mut origin, _) = harness.accept_request();
        origin.send_head("HTTP/1.1 200 OK", &[CONTENT_TYPE_HTML, CHUNKED, "connection: close"]);
        let response = client.read_head();
        origin.send_chunk(PAGE);
        origin.send(terminator);
        drop(origin);
        client.read_body(&response)
    };
    assert_eq!(fetch_with_terminator("0\r\n\r\n").unwrap(), MARKDOWN.as_bytes());
    assert_aborted(fetch_with_terminator(""));
}

#[test]
fn http_10_client_is_reset_when_proxy_is_killed() {
    let mut harness = Harness::start(&[]);
    let (mut client, response, _origin) = start_close_delimited_response(&harness, "HTTP/1.0");
    harness.proxy_process.kill().unwrap();
    assert_aborted(client.read_body(&response));
}

#[test]
fn idle_connection_is_closed_gracefully_after_last_response() {
    let harness = Harness::start(&["--idle-timeout", "1"]);
    let mut client = harness.send_request("OPTIONS *", &[]);
    client.read_response();
    assert_eq!(client.read_bytes(1).unwrap_err().kind(), ErrorKind::UnexpectedEof);
}

#[test]
fn half_closed_client_receives_delayed_response() {
    let harness = Harness::start(&[]);
    let mut client = harness.send_request("GET /", &[ACCEPT_MARKDOWN]);
    client.socket().shutdown(Shutdown::Write).unwrap();
    let (origin, _) = harness.accept_request();
    thread::sleep(DELAY_BEYOND_GRACE_PERIOD);
    origin.send_response(200, &[CONTENT_TYPE_HTML], PAGE);
    assert_eq!(client.read_response(), (200, MARKDOWN.into()));
    client.assert_closed();
}

#[test]
fn late_client_disconnect_closes_origin_connection() {
    let harness = Harness::start(&[]);
    let client = harness.send_request("GET /", &[ACCEPT_MARKDOWN]);
    let (mut origin, _) = harness.accept_request();
    thread::sleep(DELAY_BEYOND_GRACE_PERIOD);
    drop(client);
    origin.assert_closed();
    harness.wait_for_log_line("status=- ");
}

#[test]
fn immediate_client_disconnect_is_detected_on_writing_response_head() {
    let harness = Harness::start(&[]);
    let client = harness.send_request("GET /", &[ACCEPT_MARKDOWN]);
    let (mut origin, _) = harness.accept_request();
    drop(client);
    origin.send_head("HTTP/1.1 200 OK", &[CONTENT_TYPE_HTML, CHUNKED]);
    origin.assert_closed();
    harness.wait_for_log_line("end=unfinished");
}

#[test]
fn client_disconnect_during_idle_body_closes_origin_connection() {
    let harness = Harness::start(&[]);
    for disconnect in [drop, Connection::reset] {
        let (client, _, mut origin) = harness.start_chunked_response(&[]);
        disconnect(client);
        origin.assert_closed();
        harness.wait_for_log_line("end=unfinished");
    }
}

#[test]
fn infinite_script_does_not_block_other_requests_and_stops_on_disconnect() {
    let harness = Harness::start(&[]);
    let (client, _, mut origin) = start_close_delimited_response(&harness, "HTTP/1.1");
    origin.send("<script>");
    thread::spawn(move || while origin.socket().write_all(&[b'x'; 64 << 10]).is_ok() {});
    assert_eq!(harness.fetch_markdown(&[], &[]).body, MARKDOWN);
    client.reset();
    harness.wait_for_log_line("end=unfinished");
}

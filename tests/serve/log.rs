//! The access log, including its behaviour when standard error is not read.

use crate::harness::{Harness, bind_listener, build_serve_command, format_url};

/// Produces more log lines than the combined capacity of a pipe and the proxy's log queue.
const REQUEST_COUNT: usize = 6000;

#[test]
fn access_log_quotes_and_escapes_untrusted_values() {
    let harness = Harness::start(&[]);
    harness.fetch_markdown(&[], &[]);
    let line = harness.wait_for_log_line("peer=127.0.0.1:");
    let expected = r#" method=GET target="/" status=200 type="text/markdown; charset=utf-8" bytes=8 ms="#;
    assert!(line.contains(expected) && line.ends_with(" end=complete"), "{line}");

    harness.run_exchange(("GET /\"a\u{2028}", &[]), (404, &["content-type: \" status=200"]), "gone");
    let line = harness.wait_for_log_line("peer=127.0.0.1:");
    let expected = r#" target="/\"a\u{2028}" status=404 type="\" status=200" bytes=4 ms="#;
    assert!(line.contains(expected) && line.ends_with(" end=complete"), "{line}");
}

#[test]
fn long_request_target_is_truncated() {
    let harness = Harness::start(&[]);
    harness.run_exchange((&format!("GET /{}", "é".repeat(9000)), &[]), (204, &[]), "");
    assert!(harness.wait_for_log_line("status=204").len() < 1200);
}

/// Starts a proxy whose log is not read, and completes [`REQUEST_COUNT`] requests.
fn overflow_log() -> Harness {
    let origin = bind_listener();
    let harness = Harness::spawn_without_log_reader(&mut build_serve_command(&format_url(&origin)), origin);
    let mut client = harness.connect();
    for _ in 0..REQUEST_COUNT / 100 {
        client.send("OPTIONS * HTTP/1.1\r\n\r\n".repeat(100));
        for _ in 0..100 {
            assert_eq!(client.read_response().0, 501);
        }
    }
    harness
}

#[test]
fn every_line_is_written_or_counted_as_dropped() {
    let mut harness = overflow_log();
    harness.spawn_log_reader();
    let mut written_count = 0;
    let mut dropped_count = 0;
    while written_count + dropped_count < REQUEST_COUNT {
        match harness.wait_for_log_line("").split_once("dropped=") {
            Some((_, count)) => dropped_count += count.parse::<usize>().unwrap(),
            None => written_count += 1,
        }
    }
    assert!(dropped_count > 0);
    assert_eq!(written_count + dropped_count, REQUEST_COUNT);
}

#[cfg(unix)]
#[test]
fn sigterm_stops_proxy_while_log_is_blocked() {
    use crate::harness::{send_signal, wait_until};

    let mut harness = overflow_log();
    send_signal(&harness.proxy_process, "TERM");
    assert!(wait_until(|| harness.proxy_process.try_wait().unwrap()).success());
}

//! The limits on connections, on conversions and on memory.

use std::thread;
use std::time::Duration;

use crate::compress::build_large_gzip_body;
use crate::harness::{
    ACCEPT_MARKDOWN, CONTENT_TYPE_HTML, Harness, MARKDOWN, PAGE, assert_no_pending_connection,
};

/// How long a test waits before it asserts that the proxy has not acted. On a slow machine, too short a
/// delay can cause a false pass, but never a false failure.
const SETTLE_DELAY: Duration = Duration::from_millis(200);

#[test]
fn connection_over_limit_waits_until_another_closes() {
    let harness = Harness::start(&["--max-connections", "1"]);
    let mut first_client = harness.send_request("GET /", &[]);
    let (origin, _) = harness.accept_request();
    let mut second_client = harness.send_request("GET /", &[]);
    thread::sleep(SETTLE_DELAY);
    assert_no_pending_connection(&harness.origin_listener);

    origin.send_response(204, &[], "");
    first_client.read_head().assert_has_fields(&["connection: close"]);
    harness.accept_request().0.send_response(204, &[], "");
    assert_eq!(second_client.read_head().status(), 204);
}

#[test]
fn idle_connection_is_evicted_at_capacity_and_active_connection_is_kept() {
    let harness = Harness::start(&["--max-connections", "2"]);
    let (mut active_client, response, mut origin) = harness.start_chunked_response(&[]);
    let mut idle_client = harness.connect();
    assert_eq!(harness.fetch_markdown(&[], &[]).body, MARKDOWN);
    idle_client.assert_closed();

    origin.send_chunk(PAGE);
    origin.send_chunk("");
    assert_eq!(active_client.read_body(&response).unwrap(), MARKDOWN.as_bytes());
}

#[test]
fn conversion_over_limit_is_queued() {
    let harness = Harness::start(&["--max-conversions", "1", "--queue-timeout", "60"]);
    let (first_client, _, _origin) = harness.start_chunked_response(&[]);
    let mut second_client = harness.send_request("GET /", &[ACCEPT_MARKDOWN]);
    harness.accept_request().0.send_response(200, &[CONTENT_TYPE_HTML], PAGE);
    thread::sleep(SETTLE_DELAY);
    assert!(!second_client.is_readable());

    first_client.reset();
    assert_eq!(second_client.read_response(), (200, MARKDOWN.into()));
}

#[test]
fn queue_timeout_returns_503_and_unconverted_responses_are_not_queued() {
    let harness = Harness::start(&["--max-conversions", "1", "--queue-timeout", "0.1"]);
    let _only_conversion = harness.start_chunked_response(&[]);
    let response = harness.fetch_markdown(&[], &["etag: \"v1\""]).response;
    assert_eq!(response.status(), 503);
    response.assert_has_fields(&["retry-after: 1", "cache-control: no-store"]);
    response.assert_lacks_fields(&["etag"]);

    for (request, accept, media_type) in [
        ("GET /", "accept: text/html", CONTENT_TYPE_HTML),
        ("GET /", ACCEPT_MARKDOWN, "content-type: application/pdf"),
        ("HEAD /", ACCEPT_MARKDOWN, CONTENT_TYPE_HTML),
    ] {
        assert_eq!(
            harness.run_exchange((request, &[accept]), (200, &[media_type]), "").response.status(),
            200
        );
    }
}

#[test]
fn gzip_body_expanding_to_1_gb_is_streamed_in_bounded_chunks() {
    let harness = Harness::start(&[]);
    let mut client = harness.spawn_gzip_response(&build_large_gzip_body("<p>", "x", 1000, ""));
    client.read_head();
    for _ in 0..100 {
        assert!((1..=128 << 10).contains(&client.read_chunk().unwrap().len()));
    }
    #[cfg(target_os = "linux")]
    assert!(harness.read_peak_rss_mib() < 64, "{} MiB", harness.read_peak_rss_mib());
}

#[cfg(target_os = "linux")]
#[test]
fn large_conversion_limit_bounds_memory_for_huge_tags() {
    let harness = Harness::start(&["--max-conversions", "8"]);
    let baseline_mib = harness.read_peak_rss_mib();
    let page = build_large_gzip_body("<p><img alt=Gull src='data:image/png;base64,", "A", 12, "'>");
    let clients: Vec<_> = (0..8).map(|_| harness.spawn_gzip_response(&page)).collect();
    for mut client in clients {
        assert_eq!(client.read_response(), (200, "Gull\n".into()));
    }
    let growth_mib = harness.read_peak_rss_mib() - baseline_mib;
    assert!(growth_mib < 140, "{growth_mib} MiB");
}

/// Each line of the code block is indented by 352 bytes, so the Markdown is 176 times the size of the HTML.
#[cfg(target_os = "linux")]
#[test]
fn unread_expanding_output_uses_bounded_memory() {
    let harness = Harness::start(&[]);
    harness.fetch_markdown(&[], &[]);
    let baseline_mib = harness.read_peak_rss_mib();
    let page =
        build_large_gzip_body(&format!("{}<pre>", "<ol start=999999990><li>".repeat(32)), "x\n", 5, "");
    let mut clients: Vec<_> = (0..10).map(|_| harness.spawn_gzip_response(&page)).collect();
    for client in &mut clients {
        client.read_head();
        // Read past the list markers and into the code block.
        client.read_bytes(100_000).unwrap();
    }
    let growth_mib = harness.read_peak_rss_mib() - baseline_mib;
    assert!(growth_mib < 10 * 6, "{growth_mib} MiB");
}

#[cfg(unix)]
mod descriptors {
    use std::process::Command;

    use crate::harness::{
        ACCEPT_MARKDOWN, CONTENT_TYPE_HTML, Harness, MARKDOWN, PAGE, bind_listener, build_serve_command,
        format_url,
    };

    /// Starts the proxy in a shell that first runs `ulimit` with `ulimit_args`.
    fn start_with_ulimit(ulimit_args: &str) -> Harness {
        let origin = bind_listener();
        let serve_command = build_serve_command(&format_url(&origin));
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit {ulimit_args} && exec \"$0\" \"$@\"")]);
        Harness::spawn(shell.arg(serve_command.get_program()).args(serve_command.get_args()), origin)
    }

    #[test]
    fn low_soft_limit_is_raised() {
        let harness = start_with_ulimit("-Sn 64");
        let concurrent_requests: Vec<_> = (0..60)
            .map(|_| (harness.send_request("GET /", &[ACCEPT_MARKDOWN]), harness.accept_request().0))
            .collect();
        for (mut client, origin) in concurrent_requests {
            origin.send_response(200, &[CONTENT_TYPE_HTML], PAGE);
            assert_eq!(client.read_response(), (200, MARKDOWN.into()));
        }
    }

    #[test]
    fn low_hard_limit_reduces_connection_limit() {
        let harness = start_with_ulimit("-n 94");
        harness.wait_for_log_line("only 10 concurrent connections");
        let clients: Vec<_> = (0..100).map(|_| harness.send_request("GET /", &[ACCEPT_MARKDOWN])).collect();
        for _ in &clients {
            harness.accept_request().0.send_response(200, &[CONTENT_TYPE_HTML], PAGE);
        }
        for mut client in clients {
            assert_eq!(client.read_response(), (200, MARKDOWN.into()));
        }
    }
}

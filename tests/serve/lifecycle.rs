//! Startup, origin failures, timeouts and shutdown.

use std::thread;
use std::time::Duration;

use crate::connection::Connection;
use crate::harness::{ACCEPT_MARKDOWN, CHUNKED, Harness, bind_listener, build_serve_command};

#[test]
fn invalid_flags_are_rejected_with_error_message() {
    let listener = bind_listener();
    let occupied_address = listener.local_addr().unwrap().to_string();
    let upstream = format!("http://{occupied_address}");
    let cases: &[(&str, &[&str], &str)] = &[
        (&occupied_address, &[], "http:// or https://"),
        (&format!("ftp://{occupied_address}"), &[], "http:// or https://"),
        (&format!("{upstream}/docs"), &[], "only a scheme, host and port"),
        (&format!("http://user@{occupied_address}"), &[], "only a scheme, host and port"),
        (&upstream, &["--public-url", "example.org"], "http:// or https://"),
        (&upstream, &["--trusted-proxy", "nginx"], "a network such as"),
        (&upstream, &["--max-conversions", "0"], "--max-conversions"),
        (&upstream, &["--idle-timeout", "0"], "greater than 0"),
        (&upstream, &["--idle-timeout", "1e18"], "at most one year"),
        (&upstream, &[], "cannot listen on"),
    ];
    for (upstream, flags, expected_message) in cases {
        let output = build_serve_command(upstream)
            .args(["--listen", &occupied_address])
            .args(*flags)
            .output()
            .unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && stderr.contains(expected_message),
            "{upstream} {flags:?}: {stderr}"
        );
    }
}

#[test]
fn default_listen_address_is_loopback() {
    let help = build_serve_command("http://127.0.0.1").arg("--help").output().unwrap().stdout;
    assert!(String::from_utf8(help).unwrap().contains("[default: 127.0.0.1:8080]"));
}

#[test]
fn refused_origin_connection_returns_502() {
    let bound_but_not_listening = tokio::net::TcpSocket::new_v4().unwrap();
    bound_but_not_listening.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let upstream = format!("http://{}", bound_but_not_listening.local_addr().unwrap());
    let harness = Harness::spawn(&mut build_serve_command(&upstream), bind_listener());

    let mut client = harness.send_request("GET /", &[ACCEPT_MARKDOWN]);
    let response = client.read_head();
    response.assert_has_fields(&["cache-control: no-store"]);
    assert_eq!((response.status(), client.read_body(&response).unwrap()), (502, b"502 Bad Gateway\n".into()));
    assert!(harness.wait_for_log_line("status=502").contains("refused"));
}

#[test]
fn origin_close_reset_or_invalid_response_returns_502() {
    let harness = Harness::start(&[]);
    for fail_connection in [drop, Connection::reset, |mut origin: Connection| origin.send("not HTTP\r\n\r\n")]
    {
        let mut client = harness.send_request("GET /", &[]);
        fail_connection(harness.accept_request().0);
        assert_eq!(client.read_head().status(), 502);
    }
}

#[test]
fn header_timeout_returns_504() {
    let harness = Harness::start(&["--header-timeout", "0.1"]);
    assert_eq!(harness.send_request("GET /", &[]).read_head().status(), 504);
}

/// Linux drops connection attempts to a listener whose accept queue is full.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn connect_timeout_returns_504() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let full_listener = socket.listen(0).unwrap().into_std().unwrap();
    let address = full_listener.local_addr().unwrap();
    let _queued_connection = std::net::TcpStream::connect(address).unwrap();

    let harness = Harness::spawn(
        build_serve_command(&format!("http://{address}")).args(["--connect-timeout", "0.1"]),
        full_listener,
    );
    assert_eq!(harness.send_request("GET /", &[]).read_head().status(), 504);
}

#[test]
fn request_body_progress_restarts_header_timeout() {
    let harness = Harness::start(&["--header-timeout", "1.5"]);
    let mut client = harness.send_request("POST /", &[CHUNKED]);
    let (mut origin, request) = harness.accept_request();
    for _ in 0..20 {
        thread::sleep(Duration::from_millis(100));
        client.send_chunk("x");
    }
    client.send_chunk("");
    assert_eq!(origin.read_body(&request).unwrap().len(), 20);
    origin.send_response(201, &[], "");
    assert_eq!(client.read_head().status(), 201);
}

#[test]
fn client_without_request_is_closed_after_idle_timeout() {
    let harness = Harness::start(&["--idle-timeout", "0.1"]);
    harness.connect().assert_closed();
}

#[cfg(unix)]
mod sigterm {
    use std::net::TcpStream;
    use std::process::Command;

    use crate::connection::assert_aborted;
    use crate::harness::{Harness, MARKDOWN, PAGE, bind_listener, format_url, send_signal, wait_until};

    fn start_drain(harness: &Harness) {
        send_signal(&harness.proxy_process, "TERM");
        harness.wait_for_log_line("draining");
    }

    #[test]
    fn inherited_ignored_sigint_stays_ignored() {
        let origin = bind_listener();
        let script = r#"trap '' INT; exec "$0" serve --upstream "$@""#;
        let program = env!("CARGO_BIN_EXE_downspout");
        let harness =
            Harness::spawn(Command::new("sh").args(["-c", script, program, &format_url(&origin)]), origin);
        send_signal(&harness.proxy_process, "INT");
        for _ in 0..20 {
            assert_eq!(harness.send_request("OPTIONS *", &[]).read_head().status(), 501);
        }
        start_drain(&harness);
    }

    #[test]
    fn in_flight_requests_complete_during_drain() {
        let mut harness = Harness::start(&[]);
        let mut idle_client = harness.send_request("OPTIONS *", &[]);
        let idle_response = idle_client.read_head();
        idle_client.read_body(&idle_response).unwrap();
        let (mut client, response, mut origin) = harness.start_chunked_response(&[]);

        start_drain(&harness);
        idle_client.assert_closed();
        assert!(TcpStream::connect(harness.proxy_address).is_err());
        origin.send_chunk(PAGE);
        origin.send_chunk("");
        assert_eq!(client.read_body(&response).unwrap(), MARKDOWN.as_bytes());
        assert!(wait_until(|| harness.proxy_process.try_wait().unwrap()).success());
    }

    #[test]
    fn drain_timeout_aborts_remaining_requests() {
        let mut harness = Harness::start(&["--drain-timeout", "0.1"]);
        let (mut client, response, _origin) = harness.start_chunked_response(&[]);
        start_drain(&harness);
        assert_aborted(client.read_body(&response));
        assert!(wait_until(|| harness.proxy_process.try_wait().unwrap()).success());
    }
}

//! Proxy behaviour beyond the layer: the fixed upstream, hop-by-hop fields, request bodies, upgrades and TLS.

use std::net::Shutdown;
use std::sync::Arc;

use rcgen::{CertifiedKey, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::connection::{Connection, TIMEOUT, assert_aborted};
use crate::harness::{
    ACCEPT_MARKDOWN, CHUNKED, CONTENT_TYPE_HTML, Harness, MARKDOWN, PAGE, assert_no_pending_connection,
    bind_listener, build_serve_command,
};

const WEBSOCKET_FIELDS: [&str; 2] = ["connection: upgrade", "upgrade: websocket"];

#[test]
fn request_target_and_host_cannot_select_another_server() {
    let harness = Harness::start(&[]);
    let other_server = bind_listener();
    let other_address = other_server.local_addr().unwrap();
    for (target, expected_target) in [
        ("/a?b".to_owned(), "/a?b".to_owned()),
        (format!("http://{other_address}/a?b"), "/a?b".to_owned()),
        (format!("http://{other_address}?b"), "/?b".to_owned()),
        (format!("//{other_address}/a"), format!("//{other_address}/a")),
        (format!("/@{other_address}/a"), format!("/@{other_address}/a")),
    ] {
        let request = harness
            .run_exchange((&format!("GET {target}"), &[&format!("host: {other_address}")]), (200, &[]), "")
            .request;
        assert_eq!(request.start_line, format!("GET {expected_target} HTTP/1.1"));
        request.assert_has_fields(&[&format!("host: {}", harness.origin_listener.local_addr().unwrap())]);
    }
    for request in [
        format!("CONNECT {other_address}"),
        format!("GET {other_address}"),
        "CONNECT /".into(),
        "OPTIONS *".into(),
    ] {
        assert_eq!(harness.send_request(&request, &[]).read_head().status(), 501, "{request}");
    }
    assert_no_pending_connection(&other_server);
    assert_no_pending_connection(&harness.origin_listener);
}

#[test]
fn redirect_is_forwarded_and_not_followed() {
    let other_server = bind_listener();
    let location = format!("location: http://{}/", other_server.local_addr().unwrap());
    let exchange = Harness::start(&[]).run_exchange(
        ("GET /", &[ACCEPT_MARKDOWN]),
        (302, &[CONTENT_TYPE_HTML, &location]),
        PAGE,
    );
    assert_eq!((exchange.response.status(), exchange.body.as_str()), (302, PAGE));
    exchange.response.assert_has_fields(&[&location]);
    assert_no_pending_connection(&other_server);
}

#[test]
fn hop_by_hop_fields_are_removed_and_via_is_appended() {
    let hop_by_hop_fields = [
        "x-hop: 1",
        "keep-alive: timeout=5",
        "te: gzip",
        "upgrade: h2c",
        "proxy-connection: keep-alive",
        "proxy-authorization: Basic AA==",
        "proxy-authenticate: Basic",
    ];
    let fields =
        [&hop_by_hop_fields[..], &["connection: X-Hop, upgrade", "via: 1.1 edge", "x-end: 1"]].concat();
    let exchange = Harness::start(&[]).run_exchange(("GET /", &fields), (200, &fields), "");
    exchange.request.assert_lacks_fields(&["connection"]);
    for head in [exchange.request, exchange.response] {
        head.assert_lacks_fields(&hop_by_hop_fields);
        head.assert_has_fields(&["via: 1.1 edge | 1.1 downspout", "x-end: 1"]);
    }
}

#[test]
fn head_with_500_fields_is_forwarded() {
    let fields: Vec<_> = (0..500).map(|number| format!("x-{number}: {number}")).collect();
    let fields: Vec<_> = fields.iter().map(String::as_str).collect();
    let exchange = Harness::start(&[]).fetch_markdown(&fields, &fields);
    exchange.request.assert_has_fields(&fields);
    exchange.response.assert_has_fields(&fields);
}

#[test]
fn content_length_is_removed_when_transfer_encoding_is_present() {
    let harness = Harness::start(&[]);
    let (mut client, response, mut origin) =
        harness.start_chunked_response(&["content-encoding: compress", "content-length: 2"]);
    response.assert_lacks_fields(&["content-length"]);
    origin.send_chunk(PAGE);
    origin.send_chunk("");
    assert_eq!(client.read_body(&response).unwrap(), PAGE.as_bytes());
}

#[test]
fn request_body_is_streamed_for_every_method() {
    let harness = Harness::start(&[]);
    for request in ["POST /", "GET /", "HEAD /"] {
        let mut client = harness.send_request(request, &[CHUNKED]);
        let (mut origin, request) = harness.accept_request();
        request.assert_has_fields(&[CHUNKED]);
        for chunk in ["high", "low", ""] {
            client.send_chunk(chunk);
            assert_eq!(origin.read_chunk().unwrap(), chunk.as_bytes());
        }
        origin.send_response(201, &[], "");
        assert_eq!(client.read_head().status(), 201);
    }
}

#[test]
fn truncated_request_body_aborts_origin_request_and_returns_400() {
    let harness = Harness::start(&[]);
    let mut client = harness.send_request("POST /", &[CHUNKED]);
    let (mut origin, request) = harness.accept_request();
    client.send_chunk("high");
    client.socket().shutdown(Shutdown::Write).unwrap();
    assert_aborted(origin.read_body(&request));
    assert_eq!(client.read_head().status(), 400);
}

#[test]
fn client_connection_is_reused() {
    let harness = Harness::start(&[]);
    let mut client = harness.connect();
    for _ in 0..2 {
        client.send_head("GET / HTTP/1.1", &[ACCEPT_MARKDOWN]);
        harness.accept_request().0.send_response(200, &[CONTENT_TYPE_HTML], PAGE);
        let response = client.read_head();
        assert_eq!(client.read_body(&response).unwrap(), MARKDOWN.as_bytes());
    }
}

#[test]
fn websocket_is_tunnelled() {
    let harness = Harness::start(&[]);
    let key = "sec-websocket-key: AA==";
    let mut client =
        harness.send_request("GET /", &["connection: keep-alive, Upgrade", "upgrade: WebSocket", key]);
    let (mut origin, request) = harness.accept_request();
    request.assert_has_fields(&[&WEBSOCKET_FIELDS[..], &[key]].concat());
    origin.send_head("HTTP/1.1 101 Switching Protocols", &WEBSOCKET_FIELDS);
    origin.send("hello");

    let response = client.read_head();
    assert_eq!(response.status(), 101);
    response.assert_has_fields(&WEBSOCKET_FIELDS);
    assert_eq!(client.read_bytes(5).unwrap(), b"hello");
    client.send(b"\0\xFF");
    assert_eq!(origin.read_bytes(2).unwrap(), b"\0\xFF");
    drop(client);
    origin.assert_closed();
}

#[test]
fn unrequested_upgrade_returns_502() {
    let harness = Harness::start(&[]);
    let mut client = harness.send_request("GET /", &[]);
    harness.accept_request().0.send_head("HTTP/1.1 101 Switching Protocols", &WEBSOCKET_FIELDS);
    assert_eq!(client.read_head().status(), 502);
}

/// Requests Markdown from an https origin that presents `server_certificate`, through a proxy that trusts
/// only `trusted_certificate`. Returns the status code and the body.
fn fetch_over_tls(
    server_certificate: &CertifiedKey<KeyPair>,
    trusted_certificate: &CertifiedKey<KeyPair>,
) -> (u16, Vec<u8>) {
    let root_certificate_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&root_certificate_file, trusted_certificate.cert.pem()).unwrap();
    let origin = bind_listener();
    let mut command = build_serve_command(&format!("https://{}", origin.local_addr().unwrap()));
    let harness = Harness::spawn(
        command.env("SSL_CERT_FILE", root_certificate_file.path()).env_remove("SSL_CERT_DIR"),
        origin,
    );
    let mut client = harness.send_request("GET /", &[ACCEPT_MARKDOWN]);

    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let key = server_certificate.signing_key.serialize_der().try_into().unwrap();
    let config = config
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![server_certificate.cert.der().clone()], key);
    let socket = harness.accept_socket();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
    let mut origin = Connection::from_stream(StreamOwned::new(
        ServerConnection::new(Arc::new(config.unwrap())).unwrap(),
        socket,
    ));
    if origin.try_read_head().is_ok() {
        origin.send_response(200, &[CONTENT_TYPE_HTML], PAGE);
    }
    let response = client.read_head();
    (response.status(), client.read_body(&response).unwrap())
}

#[test]
fn https_upstream_requires_trusted_certificate_with_matching_name() {
    let generate_certificate = |name: &str| rcgen::generate_simple_self_signed([name.to_owned()]).unwrap();
    let valid = generate_certificate("127.0.0.1");
    let untrusted = generate_certificate("127.0.0.1");
    let wrong_name = generate_certificate("other.test");
    assert_eq!(fetch_over_tls(&valid, &valid), (200, MARKDOWN.into()));
    assert_eq!(fetch_over_tls(&untrusted, &valid).0, 502);
    assert_eq!(fetch_over_tls(&wrong_name, &wrong_name).0, 502);
}

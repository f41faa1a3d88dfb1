//! `Host` and the forwarded fields in requests, and the rewriting of origin URLs in responses.

use crate::harness::Harness;

const HOST: &str = "host: example.org:8000";

/// Forwarded fields that a client could spoof.
const SPOOFED_FIELDS: [&str; 8] = [
    "x-forwarded-for: 192.0.2.1",
    "x-forwarded-host: other.test",
    "x-forwarded-proto: https",
    "x-forwarded-prefix: /other",
    "x_forwarded_for: 192.0.2.1",
    "forwarded: for=192.0.2.1",
    "x-real-ip: 192.0.2.1",
    "true-client-ip: 192.0.2.1",
];

#[test]
fn forwarded_fields_from_untrusted_peer_are_replaced() {
    for flags in [&[][..], &["--trusted-proxy", "192.0.2.0/24"]] {
        let fields = [&SPOOFED_FIELDS[..], &[HOST, "connection: x-forwarded-for"]].concat();
        let request = Harness::start(flags).fetch_markdown(&fields, &[]).request;
        request.assert_has_fields(&["x-forwarded-for: 127.0.0.1", "x-forwarded-proto: http"]);
        request.assert_has_fields(&["x-forwarded-host: example.org:8000"]);
        request.assert_lacks_fields(&SPOOFED_FIELDS[3..]);
    }
}

#[test]
fn forwarded_fields_from_trusted_proxy_are_preserved() {
    for trusted_network in ["127.0.0.1", "127.0.0.0/8"] {
        let harness = Harness::start(&["--trusted-proxy", "::1", "--trusted-proxy", trusted_network]);
        let request = harness.fetch_markdown(&[&SPOOFED_FIELDS[..], &[HOST]].concat(), &[]).request;
        request
            .assert_has_fields(&[&["x-forwarded-for: 192.0.2.1, 127.0.0.1"], &SPOOFED_FIELDS[1..]].concat());
        harness
            .fetch_markdown(&[HOST], &[])
            .request
            .assert_has_fields(&["x-forwarded-host: example.org:8000"]);
    }
}

#[test]
fn public_url_overrides_client_host() {
    let request =
        Harness::start(&["--public-url", "https://example.com/docs"]).fetch_markdown(&[HOST], &[]).request;
    request.assert_has_fields(&["x-forwarded-host: example.com", "x-forwarded-proto: https"]);
}

#[test]
fn preserve_host_sends_public_host() {
    let harness = Harness::start(&["--preserve-host"]);
    harness.fetch_markdown(&[HOST], &[]).request.assert_has_fields(&[HOST]);
    let request = harness.run_exchange(("GET http://user@example.com/", &[HOST]), (204, &[]), "").request;
    request.assert_has_fields(&["host: example.com"]);

    let harness = Harness::start(&["--preserve-host", "--public-url", "https://example.com"]);
    harness.fetch_markdown(&[HOST], &[]).request.assert_has_fields(&["host: example.com"]);
}

/// Asserts, for each pair in `cases`, that the client receives the second field when the origin sends the
/// first. `PORT` is a placeholder for the origin's port.
#[track_caller]
fn assert_fields_rewritten(flags: &[&str], cases: &[(&str, &str)]) {
    let harness = Harness::start(flags);
    let port = harness.origin_listener.local_addr().unwrap().port().to_string();
    for (origin_field, expected) in cases {
        let response = harness
            .run_exchange(("GET /", &[HOST]), (301, &[&origin_field.replace("PORT", &port)]), "")
            .response;
        response.assert_has_fields(&[&expected.replace("PORT", &port)]);
    }
}

#[test]
fn origin_url_is_made_relative() {
    assert_fields_rewritten(
        &[],
        &[
            ("location: http://127.0.0.1:PORT/docs/?a=é#b", "location: /docs/?a=é#b"),
            ("location: HTTPS://127.0.0.1:PORT", "location: /"),
            ("location: //127.0.0.1:PORT?a", "location: /?a"),
            ("location: http://127.0.0.1:PORT//other.test/", "location: /.//other.test/"),
            ("location: http://127.0.0.1:PORT/\\other.test/", "location: /./\\other.test/"),
            ("content-location: http://127.0.0.1:PORT/a", "content-location: /a"),
            ("refresh: 5; URL='http://127.0.0.1:PORT/a'", "refresh: 5; URL='/a'"),
        ],
    );
}

#[test]
fn origin_url_is_rewritten_to_public_url() {
    assert_fields_rewritten(
        &["--public-url", "https://example.com/site/"],
        &[
            ("location: http://127.0.0.1:PORT/docs/", "location: https://example.com/site/docs/"),
            ("location: http://127.0.0.1:PORT", "location: https://example.com/site/"),
        ],
    );
}

#[test]
fn preserved_host_with_origin_port_is_rewritten() {
    assert_fields_rewritten(
        &["--preserve-host"],
        &[("location: http://example.org:PORT/docs/", "location: /docs/")],
    );
}

#[test]
fn other_urls_are_not_rewritten() {
    let unchanged_fields = [
        "location: /docs/",
        "location: docs?next=http://127.0.0.1:PORT/",
        "location: http://127.0.0.1/",
        "location: http://127.0.0.1:PORT@other.test/",
        "location: http://example.org:PORT/",
        "location: app://127.0.0.1:PORT/",
        "refresh: 5",
    ];
    assert_fields_rewritten(&[], &unchanged_fields.map(|field| (field, field)));
}

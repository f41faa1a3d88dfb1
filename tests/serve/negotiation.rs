//! Content negotiation: which responses are converted, and how request and response fields are rewritten.

use crate::harness::{ACCEPT_MARKDOWN, CONTENT_TYPE_HTML, CONTENT_TYPE_MARKDOWN, Harness, MARKDOWN, PAGE};

#[test]
fn accept_selects_representation() {
    let harness = Harness::start(&[]);
    let cases: &[(&[&str], &str)] = &[
        (&["text/markdown"], MARKDOWN),
        (&["text/markdown, text/html, */*"], MARKDOWN),
        (&["*/*, text/markdown"], MARKDOWN),
        (&["text/html;q=0.9, text/markdown"], MARKDOWN),
        (&["text/html;q=0.9", "text/markdown"], MARKDOWN),
        (&["TEXT/HTML ; Q=0.1,, Text/Markdown ; q=0.2"], MARKDOWN),
        (&["text/markdown; charset=\"UTF-8\"; variant=GFM"], MARKDOWN),
        (&["text/*, text/html;q=0.5"], MARKDOWN),
        (&["*/*, text/*;q=0.1, text/markdown;q=0.2"], MARKDOWN),
        (&["text/html;level=1, text/markdown;q=0.001"], MARKDOWN),
        (&["imäge/png, text/markdown"], MARKDOWN),
        (&["text/html, text/markdown"], PAGE),
        (&["text/html", "text/markdown"], PAGE),
        (&["text/markdown;q=0.5, */*"], PAGE),
        (&["text/markdown;q=0"], PAGE),
        (&["text/markdown;q=0, text/html;q=0"], PAGE),
        (&["text/*, text/html;q=0.1, text/markdown;q=0"], PAGE),
        (&["text/markdown, text/markdown;charset=utf-8;q=0"], PAGE),
        (&["text/markdown;q=NaN", "text/markdown;q=2", "text/markdown;q="], PAGE),
        (&["text/markdown;charset=latin1"], PAGE),
        (&["text/plain;note=\"a\\\", text/markdown, b\""], PAGE),
        (&["text/markdownish"], PAGE),
        (&["*/*"], PAGE),
        (&["text/*"], PAGE),
        (&[""], PAGE),
        (&[], PAGE),
    ];
    for (lines, expected) in cases {
        let fields: Vec<_> = lines.iter().map(|line| format!("accept: {line}")).collect();
        let fields: Vec<_> = fields.iter().map(String::as_str).collect();
        assert_eq!(
            harness.run_exchange(("GET /", &fields), (200, &[CONTENT_TYPE_HTML]), PAGE).body,
            *expected,
            "{lines:?}"
        );
    }
}

#[test]
fn html_and_xhtml_are_converted() {
    let harness = Harness::start(&[]);
    for content_type in ["content-type: Text/HTML ;charset=utf-8", "content-type: application/xhtml+xml"] {
        assert_eq!(
            harness.run_exchange(("GET /", &[ACCEPT_MARKDOWN]), (200, &[content_type]), PAGE).body,
            MARKDOWN
        );
    }
}

#[test]
fn media_type_selects_html_or_xhtml_parsing() {
    let harness = Harness::start(&[]);
    for (media_type, expected) in [("text/html", "**High**\n"), ("application/xhtml+xml ; sloppy", "High\n")]
    {
        let field = format!("content-type: {media_type}");
        assert_eq!(
            harness.run_exchange(("GET /", &[ACCEPT_MARKDOWN]), (200, &[&field]), "<b/>High").body,
            expected
        );
    }
}

#[test]
fn ineligible_responses_pass_through_unchanged() {
    let harness = Harness::start(&[]);
    let cases: &[(&str, u16, &[&str])] = &[
        ("POST /", 200, &[CONTENT_TYPE_HTML]),
        ("GET /", 203, &[CONTENT_TYPE_HTML]),
        ("GET /", 404, &[CONTENT_TYPE_HTML]),
        ("GET /", 500, &[CONTENT_TYPE_HTML]),
        ("GET /", 200, &["content-type: text/plain"]),
        ("GET /", 200, &["content-type: text/markdown"]),
        ("GET /", 200, &[]),
        ("GET /", 200, &[CONTENT_TYPE_HTML, "cache-control: max-age=5, No-Transform"]),
    ];
    for &(request, status, fields) in cases {
        let fields = [fields, &["etag: \"v1\""]].concat();
        let exchange = harness.run_exchange((request, &[ACCEPT_MARKDOWN]), (status, &fields), PAGE);
        assert_eq!((exchange.response.status(), exchange.body.as_str()), (status, PAGE));
        exchange.response.assert_has_fields(&[&fields[..], &["content-length: 14"]].concat());
        exchange.response.assert_lacks_fields(&["vary", "x-content-type-options"]);
    }
    assert_eq!(harness.fetch_markdown(&["cache-control: no-transform"], &[]).body, PAGE);
}

#[test]
fn origin_request_accepts_html_and_has_no_range() {
    let range_fields = ["range: bytes=0-3", "if-range: \"v1\""];
    let request = Harness::start(&[])
        .fetch_markdown(&[&range_fields[..], &["accept: text/html;q=0"]].concat(), &[])
        .request;
    request.assert_has_fields(&["accept: text/markdown, text/html;q=0.999, application/xhtml+xml;q=0.999"]);
    request.assert_lacks_fields(&range_fields);
}

#[test]
fn accept_ranks_html_directly_below_markdown() {
    let harness = Harness::start(&[]);
    for (client_value, expected_ranges, html_weight) in [
        ("text/markdown;q=0.5, text/html;q=0.1", "text/markdown;q=0.5", "0.499"),
        ("text/markdown, text/html, */*", "text/markdown, */*;q=0.998", "0.999"),
        (
            "image/png, text/markdown;q=0.8, a/b;c=d;q=0.8",
            "image/png, text/markdown;q=0.8, a/b;c=d;q=0.798",
            "0.799",
        ),
        ("text/*, text/html;q=0, */*;q=0.1", "text/*, */*;q=0.1", "0.999"),
        ("text/markdown;q=0.001", "text/markdown;q=0.001", "0.001"),
    ] {
        let request =
            harness.run_exchange(("GET /", &[&format!("accept: {client_value}")]), (204, &[]), "").request;
        request.assert_has_fields(&[&format!(
            "accept: {expected_ranges}, text/html;q={html_weight}, application/xhtml+xml;q={html_weight}"
        )]);
    }
}

#[test]
fn content_disposition_filename_gets_md_extension() {
    let harness = Harness::start(&[]);
    for (disposition, expected) in [
        (r#"attachment; filename="a;b.html""#, r#"attachment; filename="a;b.md""#),
        (
            "inline;Filename=a.HTM;filename*=UTF-8''%C3%A9.xhtml",
            "inline; Filename=a.md; filename*=UTF-8''%C3%A9.md",
        ),
        ("attachment; filename=v1.2; size=5", "attachment; filename=v1.2.md; size=5"),
        ("inline", "inline"),
    ] {
        let response =
            harness.fetch_markdown(&[], &[&format!("content-disposition: {disposition}")]).response;
        response.assert_has_fields(&[&format!("content-disposition: {expected}")]);
    }
}

#[test]
fn accept_encoding_is_restricted_to_common_codings() {
    let harness = Harness::start(&[]);
    for (client_value, expected) in [
        ("accept-encoding: zstd, compress, GZIP;q=0.5, br;q=0", "accept-encoding: gzip, zstd"),
        ("accept-encoding: *, deflate;q=0", "accept-encoding: gzip, br, zstd"),
        ("accept-encoding: x-gzip, *;q=0", "accept-encoding: gzip"),
        ("accept-encoding: dcb", "accept-encoding: identity"),
        ("user-agent: silent", "accept-encoding: identity"),
    ] {
        harness.fetch_markdown(&[client_value], &[]).request.assert_has_fields(&[expected]);
    }
}

#[test]
fn request_for_html_is_forwarded_unchanged() {
    let fields = [
        "accept: text/html",
        "accept-encoding: dcb",
        "range: bytes=0-13",
        "if-range: \"v1\"",
        "if-none-match: \"v0\"",
        "if-modified-since: Mon, 01 Jun 2026 00:00:00 GMT",
    ];
    let response_fields =
        [CONTENT_TYPE_HTML, "content-range: bytes 0-13/99", "etag: \"v1\"", "cache-control: public"];
    let exchange = Harness::start(&[]).run_exchange(("GET /", &fields), (206, &response_fields), PAGE);
    exchange.request.assert_has_fields(&fields);
    exchange.response.assert_has_fields(&[&response_fields[..], &["vary: Accept"]].concat());
}

#[test]
fn get_and_head_remove_html_metadata_and_keep_other_fields() {
    let harness = Harness::start(&[]);
    let removed_fields = [
        "accept-ranges: bytes",
        "content-digest: sha-256=:AA==:",
        "content-encoding: identity",
        "content-location: /tides.html",
        "content-md5: AA==",
        "content-range: bytes 0-13/14",
        "digest: sha-256=AA==",
        "last-modified: Mon, 01 Jun 2026 00:00:00 GMT",
        "repr-digest: sha-256=:AA==:",
        "trailer: digest",
    ];
    let retained_fields =
        ["content-security-policy: sandbox", "access-control-allow-origin: *", "content-language: en"];
    let fields = [
        &removed_fields[..],
        &retained_fields,
        &[CONTENT_TYPE_HTML, "etag: \"v1\"", "set-cookie: a=1", "set-cookie: b=2"],
    ]
    .concat();

    let get_response = harness.run_exchange(("GET /", &[ACCEPT_MARKDOWN]), (200, &fields), PAGE).response;
    let head_response = harness.run_exchange(("HEAD /", &[ACCEPT_MARKDOWN]), (200, &fields), "").response;
    for response in [&get_response, &head_response] {
        response.assert_has_fields(&[
            CONTENT_TYPE_MARKDOWN,
            "x-content-type-options: nosniff",
            "set-cookie: a=1 | b=2",
        ]);
        response
            .assert_has_fields(&[&retained_fields[..], &["vary: Accept", "cache-control: private"]].concat());
        response.assert_lacks_fields(&[&removed_fields[..], &["content-length"]].concat());
    }
    assert_eq!(head_response.get_field("etag").unwrap(), get_response.get_field("etag").unwrap());
}

#[test]
fn links_resolve_only_against_public_url() {
    let spoofed_fields =
        [ACCEPT_MARKDOWN, "host: other.test", "x-forwarded-host: other.test", "forwarded: host=other.test"];
    let convert_link = |harness: &Harness, request| {
        harness.run_exchange((request, &spoofed_fields), (200, &[CONTENT_TYPE_HTML]), "<a href=b>B</a>").body
    };

    assert_eq!(convert_link(&Harness::start(&[]), "GET /tides/a"), "[B](b)\n");

    let harness = Harness::start(&["--public-url", "https://example.org/docs/", "--no-front-matter"]);
    assert_eq!(convert_link(&harness, "GET /tides/a?day=1"), "[B](https://example.org/docs/tides/b)\n");
    assert_eq!(convert_link(&harness, "GET //other.test/a"), "[B](https://example.org/docs//other.test/b)\n");
}

#[test]
fn conversion_flags_override_agent_mode_and_front_matter_defaults() {
    let page = "<title>Tides</title><nav>Menu</nav><p>High<p class=ad>Buy";
    let convert_with_flags = |flags| {
        Harness::start(flags)
            .run_exchange(("GET /a?b", &[ACCEPT_MARKDOWN]), (200, &[CONTENT_TYPE_HTML]), page)
            .body
    };
    assert_eq!(
        convert_with_flags(&["--public-url", "https://example.org"]),
        "---\ntitle: \"Tides\"\nurl: \"https://example.org/a?b\"\n---\n\nHigh\n\nBuy\n"
    );
    assert_eq!(
        convert_with_flags(&["--mode", "balanced", "--exclude", ".ad", "--no-front-matter"]),
        "Menu\n\nHigh\n"
    );
}

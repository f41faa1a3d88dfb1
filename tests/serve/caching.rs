//! Validators, `Vary` and `Cache-Control`.

use std::collections::HashSet;

use crate::harness::{ACCEPT_MARKDOWN, CONTENT_TYPE_HTML, CONTENT_TYPE_MARKDOWN, Harness};

const LAST_MODIFIED: &str = "last-modified: Mon, 01 Jun 2026 00:00:00 GMT";
const IF_MODIFIED_SINCE: &str = "if-modified-since: Mon, 01 Jun 2026 00:00:00 GMT";

fn fetch_markdown_etag(harness: &Harness, origin_etag: &str) -> String {
    harness.fetch_markdown(&[], &[&format!("etag: {origin_etag}")]).response.get_field("etag").unwrap()
}

#[test]
fn markdown_etag_is_weak_and_derived_from_origin_etag() {
    let harness = Harness::start(&[]);
    let tag = fetch_markdown_etag(&harness, "\"v1\"");
    assert!(tag.starts_with("W/\"v1.md-"), "{tag}");
    assert_ne!(fetch_markdown_etag(&harness, "\"v2\""), tag);
}

#[test]
fn etag_depends_on_each_output_affecting_flag_and_is_stable_across_replicas() {
    let fetch_etag_with_flags = |flags: &str| {
        fetch_markdown_etag(&Harness::start(&Vec::from_iter(flags.split_whitespace())), "\"v1\"")
    };
    let output_affecting_flags = [
        "",
        "--mode minimal",
        "--tables strict",
        "--drop-shell",
        "--select h1",
        "--exclude h1",
        "--exclude h2",
        "--exclude h1 --exclude h2",
        "--base-url https://example.org",
        "--public-url https://example.org",
        "--no-front-matter",
        "--keep-ids",
        "--no-links",
        "--no-images",
        "--encoding latin1",
        "--default-encoding latin1",
        "--window 9",
    ];
    let tags = output_affecting_flags.map(fetch_etag_with_flags);
    assert_eq!(HashSet::from(tags.clone()).len(), tags.len(), "{tags:#?}");
    assert_eq!(output_affecting_flags.map(fetch_etag_with_flags), tags);
    assert_eq!(fetch_etag_with_flags("--max-tag-size 99 --max-conversions 9 --caching origin"), tags[0]);
}

#[test]
fn missing_or_invalid_origin_etag_yields_no_etag() {
    let harness = Harness::start(&[]);
    for field in ["etag: bare", "etag: \"a\", \"b\"", "etag: \"", LAST_MODIFIED] {
        harness.fetch_markdown(&[], &[field]).response.assert_lacks_fields(&["etag"]);
    }
}

#[test]
fn markdown_etag_is_mapped_to_origin_etag_and_returned_with_304() {
    let harness = Harness::start(&[]);
    for (origin_etag, not_modified_field) in [
        ("\"v1\"", "etag: \"v1\""),
        ("W/\"a,b\"", "etag: W/\"a,b\""),
        ("W/\"v1\"", "etag: \"v1\""),
        ("\"v1\"", "x-unrelated: 1"),
    ] {
        let markdown_etag = fetch_markdown_etag(&harness, origin_etag);
        let request_fields =
            [ACCEPT_MARKDOWN, &format!("if-none-match: \"other\", {markdown_etag}"), IF_MODIFIED_SINCE];
        let fields =
            [not_modified_field, LAST_MODIFIED, CONTENT_TYPE_HTML, "cache-control: public, max-age=60"];
        let exchange = harness.run_exchange(("GET /", &request_fields), (304, &fields), "");

        exchange.request.assert_has_fields(&[&format!("if-none-match: {origin_etag}")]);
        exchange.request.assert_lacks_fields(&[IF_MODIFIED_SINCE]);
        assert_eq!(exchange.response.status(), 304);
        exchange.response.assert_has_fields(&[
            &format!("etag: {markdown_etag}"),
            CONTENT_TYPE_MARKDOWN,
            "vary: Accept",
        ]);
        exchange.response.assert_has_fields(&["cache-control: private, max-age=60"]);
        exchange.response.assert_lacks_fields(&[LAST_MODIFIED, "content-length"]);
    }
}

#[test]
fn other_validators_are_not_forwarded() {
    let harness = Harness::start(&[]);
    let etag_for_other_flags = fetch_markdown_etag(&Harness::start(&["--no-links"]), "\"v1\"");
    for tag in ["\"v1\"", "W/\"v1\"", "*", &etag_for_other_flags] {
        let request_fields = [&format!("if-none-match: {tag}"), IF_MODIFIED_SINCE];
        harness.fetch_markdown(&request_fields, &[]).request.assert_lacks_fields(&request_fields);
    }
}

#[test]
fn html_response_gains_vary_and_keeps_validators() {
    let harness = Harness::start(&[]);
    let fields = ["etag: \"v1\"", LAST_MODIFIED, "cache-control: public"];
    for (request, status, media_type) in
        [("GET /", 200, &[CONTENT_TYPE_HTML][..]), ("HEAD /", 200, &[CONTENT_TYPE_HTML]), ("GET /", 304, &[])]
    {
        let response =
            harness.run_exchange((request, &[]), (status, &[&fields, media_type].concat()), "").response;
        response.assert_has_fields(&[&fields[..], &["vary: Accept"]].concat());
    }
}

#[test]
fn accept_is_merged_into_vary() {
    let harness = Harness::start(&[]);
    let cases: &[(&[&str], &str)] = &[
        (&["vary: Accept-Encoding", "vary: Cookie"], "vary: Accept-Encoding, Cookie, Accept"),
        (&["vary: Cookie, ACCEPT"], "vary: Cookie, ACCEPT"),
        (&["vary: *"], "vary: *"),
    ];
    for (origin_fields, expected) in cases {
        harness.fetch_markdown(&[], origin_fields).response.assert_has_fields(&[expected]);
    }
}

#[test]
fn markdown_is_private_with_unchanged_freshness_lifetime() {
    let harness = Harness::start(&[]);
    for (origin_field, expected) in [
        ("cache-control: Public, max-age=60, s-maxage=600", "cache-control: private, max-age=60"),
        ("cache-control: no-store, note=é", "cache-control: private, no-store, note=é"),
        ("cache-control: private=\"a, b\", no-cache=\"c, d\"", "cache-control: private, no-cache=\"c, d\""),
        ("expires: Mon, 01 Jun 2026 00:00:00 GMT", "expires: Mon, 01 Jun 2026 00:00:00 GMT"),
    ] {
        harness.fetch_markdown(&[], &[origin_field]).response.assert_has_fields(&[expected]);
    }
}

#[test]
fn shared_cache_fields_are_kept_only_with_caching_origin() {
    let shared_cache_fields =
        ["cdn-cache-control: max-age=600", "surrogate-control: max-age=600", "x-accel-expires: 600"];
    Harness::start(&[])
        .fetch_markdown(&[], &shared_cache_fields)
        .response
        .assert_lacks_fields(&shared_cache_fields);

    let fields = [&shared_cache_fields[..], &["cache-control: public, s-maxage=600"]].concat();
    Harness::start(&["--caching", "origin"]).fetch_markdown(&[], &fields).response.assert_has_fields(&fields);
}

//! The JSON Lines output of `--chunks`.

use serde_json::json;

use crate::sandbox::{HTML, MARKDOWN, Sandbox, extract_column};

/// Counts each word and each run of punctuation as a token, and adds two special tokens. It truncates to 4 tokens
/// and pads to 64.
const TOKENIZER: &str = include_str!("../tokenizer.json");

#[test]
fn chunk_records_include_source_field() {
    let lines = Sandbox::new()
        .with_file("a.html", format!("{HTML}<p>Low water"))
        .run("--chunks 24 a.html")
        .assert_success();
    let expected = r##"{"source":"a.html","chunk":0,"headings":["Tides"],"markdown":"# Tides\n\nHigh **water**\n"}
{"source":"a.html","chunk":1,"headings":["Tides"],"markdown":"Low water\n"}
"##;
    assert_eq!(lines, expected);
    Sandbox::new()
        .run_with_stdin("--chunks 3", HTML)
        .assert_exit(2, &["chunk size must be at least 10, got 3"]);
}

#[test]
fn directory_chunks_convert_to_single_output_or_directory() {
    let sandbox = Sandbox::new()
        .with_file("site/b/c.html", "<a href=../a.html>A</a>")
        .with_file("site/a.html", HTML)
        .with_file("site/latin.html", b"caf\xE9 noir");
    sandbox
        .run("--chunks 99 site -o all.jsonl")
        .assert_exit(1, &["latin.html: the page is not valid UTF-8", "converted 2"]);
    assert_eq!(
        extract_column(&sandbox.read_file("all.jsonl"), "source"),
        json!(["site/a.html", "site/b/c.html"])
    );
    assert_eq!(
        extract_column(&sandbox.read_file("all.jsonl"), "markdown"),
        json!([MARKDOWN, "[A](../a.html)\n"])
    );
    sandbox.run("--chunks 99 site -o out").assert_exit(1, &["latin.html", "converted 2"]);
    assert_eq!(
        sandbox.read_file("out/a.jsonl") + &sandbox.read_file("out/b/c.jsonl"),
        sandbox.read_file("all.jsonl")
    );
}

#[test]
fn jsonl_chunk_records_include_input_fields() {
    let record = r#"{"id":7,"html":"<title>T</title><p>High water<p>Low water","lang":"cy"}"#;
    let expected = r#"{"id":7,"title":"T","chunk":0,"headings":[],"markdown":"High water\n","lang":"cy"}
{"id":7,"title":"T","chunk":1,"headings":[],"markdown":"Low water\n","lang":"cy"}
"#;
    assert_eq!(
        Sandbox::new().run_with_stdin("--jsonl --metadata --chunks 12", record).assert_success(),
        expected
    );
}

#[test]
fn tokenizer_measures_size_and_overlap() {
    let sandbox = Sandbox::new().with_file("t.json", TOKENIZER);
    let html = "<p>One is here. Two is here. Three is here. Four is here.";
    let split = |args| extract_column(&sandbox.run_with_stdin(args, html).assert_success(), "markdown");
    assert_eq!(
        split("--chunks 13 --tokenizer t.json"),
        json!(["One is here. Two is here.\n", "Three is here. Four is here.\n"])
    );
    assert_eq!(
        split("--chunks 14 --chunk-overlap 6 --tokenizer t.json"),
        json!(["One is here. Two is here. Three is here.\n", "Three is here. Four is here.\n"])
    );
}

#[test]
fn invalid_chunk_flags_fail_before_input_is_read() {
    let sandbox = Sandbox::new().with_file("empty.json", "{}");
    for (args, expected_message) in [
        ("--tokenizer missing.json", "missing.json: cannot load the tokenizer"),
        ("--tokenizer empty.json", "empty.json: cannot load the tokenizer"),
        ("--chunk-overlap 11", "at most half of the chunk size 21, got 11"),
    ] {
        sandbox.run(&format!("--chunks 21 {args} missing.html")).assert_exit(2, &[expected_message]);
    }
}

#[test]
fn file_chunks_have_anchor_link_title_and_metadata() {
    let sandbox = Sandbox::new().with_file("site/a.html", "<html lang=cy><title>T</title><h1 id=x>A</h1>b");
    let expected = r##"{"source":"site/a.html","chunk":0,"headings":["A"],"anchor":"x","link":"https://example.org/a.html#x","title":"T","markdown":"# A\n\nb\n"}"##;
    assert_eq!(
        sandbox.run("--chunks 99 --base-url https://example.org/a.html site/a.html").assert_success().trim(),
        expected
    );
    let line = sandbox.run("--chunks 99 --metadata site/a.html").assert_success();
    assert_eq!(extract_column(&line, "lang"), json!(["cy"]));
    assert_eq!(line.matches(r#""title":"T""#).count(), 1);
    sandbox.run("--metadata site/a.html").assert_exit(1, &["--metadata requires JSON Lines output"]);
}

#[test]
fn record_title_and_link_take_precedence() {
    let record = r#"{"url":"https://example.org/","title":1,"link":2,"html":"<title>T</title>a"}"#;
    let expected =
        r#"{"url":"https://example.org/","title":1,"link":2,"chunk":0,"headings":[],"markdown":"a\n"}"#;
    assert_eq!(
        Sandbox::new().run_with_stdin("--jsonl --chunks 12", record).assert_success().trim(),
        expected
    );
}

#[test]
fn record_with_reserved_or_oversized_field_gets_error() {
    let long_value = "x".repeat(16 << 10);
    for (name, value) in
        [("chunk", ""), ("headings", ""), ("anchor", ""), ("markdown", ""), ("text", &long_value)]
    {
        let record = json!({"html": "a", name: value}).to_string();
        let line = Sandbox::new().run_with_stdin("--jsonl --chunks 12", record).assert_exit(0, &["1 record"]);
        assert!(extract_column(&line, "error")[0].as_str().unwrap().contains(&format!("`{name}`")), "{name}");
    }
}

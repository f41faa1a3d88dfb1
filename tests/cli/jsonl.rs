//! The `--jsonl` filter.

use std::io::Write;

use crate::sandbox::{PipedChild, ProcessOutput, Sandbox, compress_gzip};

const INPUT_LINE: &str = "{\"html\":\"<i>a\"}\n";
const OUTPUT_LINE: &str = "{\"markdown\":\"*a*\\n\"}\n";

#[track_caller]
fn assert_converts_to(record: &str, expected: &str) {
    assert_eq!(Sandbox::new().run_with_stdin("--jsonl", record).assert_success(), format!("{expected}\n"));
}

#[test]
fn other_fields_keep_order_and_source_text() {
    assert_converts_to(
        r#"{"z":123456789012345678901234567890, "html":"<i>a", "\u00e9":[1.10, {"b":-0e999}],"z":"\ud800\/"}"#,
        r#"{"z":123456789012345678901234567890,"markdown":"*a*\n","\u00e9":[1.10, {"b":-0e999}],"z":"\ud800\/"}"#,
    );
    let nested_arrays = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    assert_converts_to(
        &format!(r#"{{"a":{nested_arrays},"html":""}}"#),
        &format!(r#"{{"a":{nested_arrays},"markdown":""}}"#),
    );
}

#[test]
fn output_has_exactly_one_markdown_field() {
    assert_converts_to(r#"{"markdown":"old","error":null,"html":"a"}"#, r#"{"error":null,"markdown":"a\n"}"#);
    assert_converts_to(r#"{"html":"a","id":1,"\u0068tml":"b"}"#, r#"{"markdown":"b\n","id":1}"#);
}

#[test]
fn html_field_ignores_meta_charset_and_replaces_lone_surrogates() {
    assert_converts_to(r#"{"html":"<meta charset=latin1>café \ud83c\udf0a"}"#, r#"{"markdown":"café 🌊\n"}"#);
    assert_converts_to(r#"{"html":"a\ud83cb\udf0a"}"#, "{\"markdown\":\"a\u{FFFD}b\u{FFFD}\\n\"}");
}

#[test]
fn valid_url_field_overrides_base_url_flag() {
    for (url_field, expected_base, messages) in [
        (r#""url":"https://record.example/x/","#, "record.example/x", &[][..]),
        ("", "flag.example", &[]),
        (r#""url":null,"#, "flag.example", &[]),
        (r#""url":"","#, "flag.example", &[]),
        (r#""url":"/relative","#, "flag.example", &["line 1: warning: ignoring `url`"]),
        (r#""url":7,"#, "flag.example", &["line 1: warning: ignoring `url`"]),
    ] {
        let record = format!(r#"{{{url_field}"html":"<a href=a>A</a>"}}"#);
        let output = Sandbox::new()
            .run_with_stdin("--jsonl --base-url https://flag.example/", record)
            .assert_exit(0, messages);
        assert_eq!(output, format!("{{{url_field}\"markdown\":\"[A](https://{expected_base}/a)\\n\"}}\n"));
    }
}

#[test]
fn accepts_bom_crlf_blank_lines_and_missing_final_newline() {
    let record = INPUT_LINE.trim_end();
    let input = format!("\u{FEFF}{record}\r\n\r\n \n\u{FEFF}{record}");
    assert_eq!(
        Sandbox::new().run_with_stdin("--jsonl", input).assert_success(),
        format!("{OUTPUT_LINE}\n\n{OUTPUT_LINE}")
    );
    assert_eq!(Sandbox::new().run_with_stdin("--jsonl", "").assert_success(), "");
}

#[test]
fn invalid_record_produces_error_field_and_run_continues() {
    let oversized_record = format!(r#"{{"html":"{}"}}"#, "a".repeat(600_000));
    for (record, expected_prefix) in [
        (&b"{\"html\":"[..], r#"{"error":"line 2: not a JSON object: "#),
        (b"[1]", r#"{"error":"line 2: not a JSON object: "#),
        (br#"{"id":1}"#, r#"{"id":1,"error":"line 2: missing field `html`"}"#),
        (br#"{"html":[60]}"#, r#"{"html":[60],"error":"line 2: `html` is not a string"}"#),
        (br#"{"error":0,"markdown":"old","id":1}"#, r#"{"error":"line 2: missing field `html`","id":1}"#),
        (
            b"{\"id\":1,\"html\":\"\xE9\"}",
            "{\"id\":1,\"html\":\"\u{FFFD}\",\"error\":\"line 2: not valid UTF-8\"}",
        ),
        (
            br#"{"html":"<a href=far/too/long>"}"#,
            r#"{"html":"<a href=far/too/long>","error":"line 2: the tag"#,
        ),
        (oversized_record.as_bytes(), r#"{"error":"line 2: the record exceeds the limit of 99 bytes; "#),
    ] {
        let input = [INPUT_LINE.as_bytes(), record, b"\n", INPUT_LINE.as_bytes()].concat();
        let process_output =
            Sandbox::new().run_with_stdin("--jsonl --max-tag-size 16 --max-record-size 99", input);
        let output = process_output.assert_exit(0, &["1 record written with an `error` field"]);
        let error_line = output
            .strip_prefix(OUTPUT_LINE)
            .and_then(|remainder| remainder.strip_suffix(OUTPUT_LINE))
            .unwrap();
        assert!(error_line.starts_with(expected_prefix), "{error_line}");
        assert!(serde_json::from_str::<serde_json::Value>(error_line).unwrap()["error"].is_string());
    }
}

#[test]
fn max_record_size_is_inclusive() {
    let run_with_limit = |limit| {
        Sandbox::new().run_with_stdin(&format!("--jsonl --max-record-size {limit}"), INPUT_LINE.repeat(2))
    };
    assert_eq!(run_with_limit(INPUT_LINE.len() - 1).assert_success(), OUTPUT_LINE.repeat(2));
    run_with_limit(INPUT_LINE.len() - 2).assert_exit(0, &["2 records written with an `error` field"]);
}

#[test]
fn output_preserves_order_for_mixed_record_sizes() {
    let make_text = |id: usize| "a".repeat(if id.is_multiple_of(500) { 300_000 } else { 1 + id % 300 });
    let records: String =
        (0..5000).map(|id| format!("{{\"id\":{id},\"html\":\"{}\"}}\n", make_text(id))).collect();
    let expected: String =
        (0..5000).map(|id| format!("{{\"id\":{id},\"markdown\":\"{}\\n\"}}\n", make_text(id))).collect();
    for args in ["--jsonl --jobs 1", "--jsonl --jobs 8"] {
        assert!(Sandbox::new().run_with_stdin(args, &records).assert_success() == expected, "{args}");
    }
}

#[test]
fn each_record_is_written_before_more_input_arrives() {
    let sandbox = Sandbox::new();
    let mut process = sandbox.spawn_piped("--jsonl");
    let (start, end) = INPUT_LINE.split_at(5);
    for (input, expected) in [
        ("\n", "\n"),
        (INPUT_LINE, OUTPUT_LINE),
        (&format!("{INPUT_LINE}{start}"), OUTPUT_LINE),
        (end, OUTPUT_LINE),
    ] {
        process.write_stdin(input);
        assert_eq!(process.read_line(), expected);
    }
    process.close_stdin_and_wait().assert_success();
}

#[test]
fn broken_pipe_exits_successfully() {
    let sandbox = Sandbox::new();
    let PipedChild { child, mut stdin, stdout } = sandbox.spawn_piped("--jsonl");
    drop(stdout);
    while stdin.write_all(INPUT_LINE.as_bytes()).is_ok() {}
    ProcessOutput::from_child(child).assert_success();
}

#[test]
fn reads_gzip_input_and_writes_output_atomically() {
    let compressed = compress_gzip(INPUT_LINE.repeat(1000));
    let sandbox = Sandbox::new()
        .with_file("complete.gz", &compressed)
        .with_file("truncated.gz", &compressed[..compressed.len() - 9]);
    sandbox.run("--jsonl complete.gz -o out.jsonl").assert_success();
    sandbox.run("--jsonl truncated.gz -o out.jsonl").assert_exit(1, &["cannot read truncated.gz"]);
    assert_eq!(sandbox.read_file("out.jsonl"), OUTPUT_LINE.repeat(1000));
}

#[test]
fn warning_includes_line_number() {
    let process_output =
        Sandbox::new().run_with_stdin("--jsonl --select i", format!("{INPUT_LINE}{{\"html\":\"b\"}}"));
    process_output.assert_exit(0, &["standard input, line 2: warning: --select matched nothing"]);
}

#[test]
fn record_with_oversized_output_is_written_completely_and_in_order() {
    // The indentation of the nested lists makes the Markdown too large to buffer.
    let html = "<ol start=999999990><li>".repeat(32) + "<pre>" + &"\"\n".repeat(20_000);
    let record = serde_json::json!({"html": html, "id": 1});
    let output = Sandbox::new()
        .run_with_stdin("--jsonl --jobs 2", format!("{INPUT_LINE}{record}\n{INPUT_LINE}"))
        .assert_success();
    let markdown = serde_json::to_string(&downspout::to_markdown(&html)).unwrap();
    assert!(
        markdown.len() > 7_000_000
            && output == format!("{OUTPUT_LINE}{{\"markdown\":{markdown},\"id\":1}}\n{OUTPUT_LINE}")
    );
}

#[test]
fn html_field_and_metadata_flags_preserve_existing_fields() {
    let record = r#"{"title":"Mine","html":1,"body":"<html lang=cy><title>T</title>Hi"}"#;
    let lines = Sandbox::new().run_with_stdin(
        "--jsonl --html-field body --metadata",
        zstd::encode_all(record.as_bytes(), 3).unwrap(),
    );
    assert_eq!(
        lines.assert_success(),
        "{\"title\":\"Mine\",\"html\":1,\"lang\":\"cy\",\"markdown\":\"Hi\\n\"}\n"
    );
}

#[test]
fn separators_and_controls_are_escaped_in_all_fields() {
    assert_converts_to(
        "{\"\u{85}\":[\"\u{2029}é\",\r1],\"html\":\"<pre>a\u{2028}b\u{202E}\",\"z\":\"\u{61C}\"}",
        r#"{"\u0085":["\u2029é", 1],"markdown":"```\na\u2028b\u202e\n```\n","z":"\u061c"}"#,
    );
}

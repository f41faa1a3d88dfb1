//! Conversion of a single HTML page.

use crate::sandbox::{HTML, MARKDOWN, PDF, PipedChild, ProcessOutput, Sandbox, compress_gzip};

#[test]
fn reads_file_or_stdin() {
    let sandbox = Sandbox::new().with_file("a.html", HTML);
    assert_eq!(sandbox.run("a.html").assert_success(), MARKDOWN);
    for args in ["", "-", "- -o -"] {
        assert_eq!(sandbox.run_with_stdin(args, HTML).assert_success(), MARKDOWN);
    }
    assert_eq!(sandbox.run_with_stdin("", "").assert_success(), "");
}

#[test]
fn output_flag_writes_file_and_leaves_no_temporary_file() {
    let sandbox = Sandbox::new().with_file("a.html", HTML).with_file("old.md", MARKDOWN.repeat(9));
    for output in ["new.md", "old.md"] {
        assert_eq!(sandbox.run(&format!("a.html -o {output}")).assert_success(), "");
        assert_eq!(sandbox.read_file(output), MARKDOWN);
    }
    assert_eq!(sandbox.list_files(""), ["a.html", "new.md", "old.md"]);
}

#[test]
fn conversion_flags_are_applied() {
    let table = "<table><caption>Store<tr><th>Crop<tr><td>Rye</table>";
    for (args, html, expected) in [
        ("--mode minimal", "<nav>Menu</nav><p hidden>Tides", "Tides\n"),
        ("--mode agent", "<nav>Menu</nav>Tides<p hidden>Draft", "Tides\n"),
        ("--drop-shell", "Tides<footer>Legal</footer>", "Tides\n"),
        ("--tables grid", table, "Store\n\n| Crop |\n| --- |\n| Rye |\n"),
        ("--select h1 --select p --exclude .ad", "Menu<h1>A</h1><p>B<p class=ad>C", "# A\n\nB\n"),
        ("--base-url https://example.org/a/", "<a href=b>B</a>", "[B](https://example.org/a/b)\n"),
        ("--front-matter", "<title>Tides</title>Hi", "---\ntitle: \"Tides\"\n---\n\nHi\n"),
        ("--keep-ids", "<h1 id=top>Hi</h1>", "# <a id=\"top\"></a>Hi\n"),
        ("--no-links --no-images", "<a href=t>Tides</a> <img src=g alt=Gull>", "Tides Gull\n"),
        ("--no-rich --rich", "<kbd>q</kbd>", "`q`\n"),
        ("--mode agent --rich --no-rich", "<kbd>q</kbd>", "q\n"),
        ("--as [lang=en]=h2 --as p=danger", "<p lang=en>A<p>B", "## A\n\n> [!CAUTION]\n> B\n"),
        ("--window 0", "x<sup>2</sup>", "x^(2)\n"),
    ] {
        assert_eq!(Sandbox::new().run_with_stdin(args, html).assert_success(), expected, "{args}");
    }
}

#[test]
fn large_page_output_is_independent_of_job_count() {
    let sandbox = Sandbox::new().with_file("a.html", HTML.repeat(10_000));
    let expected = vec![MARKDOWN; 10_000].join("\n");
    assert!(sandbox.run("a.html --jobs 1").assert_success() == expected);
    assert!(sandbox.run("a.html --jobs 2").assert_success() == expected);
}

#[test]
fn gzip_is_detected_by_content_not_extension() {
    let members = [compress_gzip(&HTML[..9]), compress_gzip(&HTML[9..])].concat();
    let sandbox = Sandbox::new().with_file("a.html.gz", &members).with_file("plain.html.gz", HTML);
    assert_eq!(sandbox.run("a.html.gz").assert_success(), MARKDOWN);
    assert_eq!(sandbox.run("plain.html.gz").assert_success(), MARKDOWN);
    assert_eq!(sandbox.run_with_stdin("", members).assert_success(), MARKDOWN);
}

#[test]
fn unsupported_format_is_named_in_error() {
    for (content, description) in [
        (PDF, "a PDF document"),
        (&compress_gzip(PDF), "a PDF document"),
        (b"\x89PNG\r\n\x1A\n\0\0", "a PNG image"),
        (b"\xFF\xD8\xFF\xE0", "a JPEG image"),
        (b"RIFF\x10\0\0\0WEBPVP8 ", "a WebP image"),
        (b"From: <Saved by Blink>\r\nContent-Type: multipart/related;\r\n\r\n<p>a=\r\n", "an MHTML archive"),
        (b"<\0\0\0p\0\0\0", "UTF-32 text"),
        (&compress_gzip(compress_gzip(HTML)), "a gzip file inside a compressed file"),
    ] {
        let sandbox = Sandbox::new().with_file("a.html", content);
        assert_eq!(
            sandbox.run("a.html").assert_exit(1, &[&format!("a.html: the input is {description}, not HTML")]),
            ""
        );
        assert_eq!(
            sandbox
                .run_with_stdin("", content)
                .assert_exit(1, &[&format!("standard input: the input is {description}")]),
            ""
        );
    }
}

#[test]
fn text_resembling_a_magic_number_is_converted() {
    for text in ["B", "BM", "BMW makes cars", "GIF or PNG", "%PDF", "RIFF and raff", "II", "From: the editor"]
    {
        assert_eq!(Sandbox::new().run_with_stdin("", text).assert_success(), format!("{text}\n"));
    }
}

#[test]
fn utf16_without_bom_requires_encoding_flag() {
    let page: Vec<u8> = HTML.encode_utf16().flat_map(u16::to_be_bytes).collect();
    Sandbox::new()
        .run_with_stdin("", &page)
        .assert_exit(1, &["UTF-16 without a byte order mark; pass --default-encoding utf-16be"]);
    for args in ["--encoding utf-16be", "--default-encoding utf-16be"] {
        assert_eq!(Sandbox::new().run_with_stdin(args, &page).assert_success(), MARKDOWN);
    }
    Sandbox::new().run_with_stdin("--default-encoding latin1", &page).assert_exit(1, &["UTF-16"]);
}

#[test]
fn gzip_accepts_trailing_zeros_but_rejects_other_trailing_bytes() {
    assert_eq!(
        Sandbox::new().run_with_stdin("", [compress_gzip(HTML), vec![0; 512]].concat()).assert_success(),
        MARKDOWN
    );
    Sandbox::new()
        .run_with_stdin("", [compress_gzip(HTML), b"\0\0 and something else".to_vec()].concat())
        .assert_exit(1, &["cannot read"]);
}

#[test]
fn xhtml_extension_selects_xhtml_parsing() {
    let page = "<p>Low <b/>water</p>";
    let sandbox = Sandbox::new()
        .with_file("a.XHTML", page)
        .with_file("a.xhtml.gz", compress_gzip(page))
        .with_file("a.html", page);
    assert_eq!(sandbox.run("a.XHTML").assert_success(), "Low water\n");
    assert_eq!(sandbox.run("a.xhtml.gz").assert_success(), "Low water\n");
    assert_eq!(sandbox.run("a.html").assert_success(), "Low **water**\n");
}

#[test]
fn empty_output_warning_reports_text_location() {
    Sandbox::new()
        .run_with_stdin("", "<body><noscript>Tides</noscript>")
        .assert_exit(0, &["the output is empty, but the page has text in `noscript`"]);
    Sandbox::new()
        .run_with_stdin("--mode agent", "<p hidden>Tides")
        .assert_exit(0, &["has text in hidden elements"]);
    assert_eq!(
        Sandbox::new().run_with_stdin("", "<title>Tides</title><script>run()</script>").assert_success(),
        ""
    );
}

#[test]
fn output_is_streamed_before_input_ends() {
    let sandbox = Sandbox::new();
    let mut process = sandbox.spawn_piped("--encoding utf-8");
    process.write_stdin("<p>A<p>B<p>");
    assert_eq!(process.read_line(), "A\n");
    process.close_stdin_and_wait().assert_success();
}

#[test]
fn broken_pipe_exits_successfully() {
    let sandbox = Sandbox::new().with_file("a.html", HTML.repeat(50_000));
    let PipedChild { child, stdout, .. } = sandbox.spawn_piped("a.html");
    drop(stdout);
    ProcessOutput::from_child(child).assert_success();
}

#[test]
fn failed_conversion_leaves_output_file_unchanged() {
    let compressed = compress_gzip(HTML.repeat(10_000));
    let sandbox = Sandbox::new()
        .with_file("truncated.gz", &compressed[..compressed.len() / 2])
        .with_file("latin.html", b"<p>caf\xE9 noir")
        .with_file("long.html", "<p>Tides<a href='/a/rather/long/url'>")
        .with_file("old.md", "old");
    for (args, message) in [
        ("missing.html", "cannot read missing.html: "),
        ("truncated.gz", "cannot read truncated.gz: "),
        ("latin.html", "--default-encoding"),
        ("long.html --max-tag-size 16", "--max-tag-size"),
    ] {
        sandbox.run(&format!("{args} -o old.md")).assert_exit(1, &[message]);
        sandbox.run(&format!("{args} -o new.md")).assert_exit(1, &[message]);
        assert_eq!(sandbox.read_file("old.md"), "old");
        assert_eq!(sandbox.list_files(""), ["latin.html", "long.html", "old.md", "truncated.gz"]);
    }
}

#[test]
fn output_creation_error_includes_path() {
    Sandbox::new().run_with_stdin("-o missing/a.md", HTML).assert_exit(1, &["cannot write missing/a.md: "]);
}

#[test]
fn rejects_output_that_overwrites_input() {
    let sandbox = Sandbox::new().with_file("a.html", HTML);
    sandbox.run("a.html -o ./a.html").assert_exit(2, &["would overwrite the input"]);
    assert_eq!(sandbox.read_file("a.html"), HTML);
}

#[test]
fn invalid_bytes_in_declared_charset_produce_warning() {
    let sandbox = Sandbox::new();
    let warning = "standard input: warning: invalid UTF-8 byte sequences were replaced with U+FFFD";
    let markdown = sandbox.run_with_stdin("", b"<meta charset=utf-8>caf\xE9 noir").assert_exit(0, &[warning]);
    assert_eq!(markdown, "caf\u{FFFD} noir\n");
    assert_eq!(
        sandbox.run_with_stdin("--encoding utf-8", b"caf\xE9 noir").assert_exit(0, &[warning]),
        markdown
    );
    assert_eq!(sandbox.run_with_stdin("--encoding latin1", b"caf\xE9 noir").assert_success(), "café noir\n");
}

#[test]
fn main_mode_fallback_produces_warning() {
    let menu = "<a href=/>Home</a>";
    assert_eq!(
        Sandbox::new().run_with_stdin("--mode main", menu).assert_exit(0, &["found no main content"]),
        "[Home](/)\n"
    );
}

#[test]
fn unmatched_select_produces_warning() {
    assert_eq!(
        Sandbox::new().run_with_stdin("--select main", HTML).assert_exit(0, &["--select matched nothing"]),
        ""
    );
}

#[test]
fn invalid_byte_is_error_only_if_it_is_written() {
    let run = |args| Sandbox::new().run_with_stdin(args, b"<title>Caf\xE9</title><p>Tides");
    assert_eq!(run("").assert_exit(0, &["warning: invalid UTF-8"]), "Tides\n");
    run("--chunks 99").assert_exit(1, &["--default-encoding"]);
    run("--front-matter").assert_exit(1, &["--default-encoding"]);
}

#[test]
fn messages_escape_separators_and_controls() {
    Sandbox::new().run("a\u{202E}b\u{9B}.html").assert_exit(1, &[r#"cannot read "a\u{202e}b\u{9b}.html""#]);
    Sandbox::new().run("--window \u{202E}").assert_exit(2, &[r"invalid value '\u{202e}'", "", "--help"]);
    Sandbox::new()
        .run_with_stdin("--jsonl", "{\"url\":\"\u{2028}\",\"html\":\"\"}")
        .assert_exit(0, &[r"\u{2028}"]);
}

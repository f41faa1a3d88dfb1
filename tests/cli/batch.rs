//! Conversion of multiple files into a directory.

use serde_json::json;

use crate::sandbox::{HTML, MARKDOWN, PDF, Sandbox, compress_gzip, extract_column};

#[test]
fn mirrors_directory_tree_and_converts_file_arguments_of_any_extension() {
    let sandbox = Sandbox::new()
        .with_file("site/index.html", HTML)
        .with_file("site/a/b/v1.2.HTM", HTML)
        .with_file("site/a/compressed.xhtml.GZ", compress_gzip(HTML))
        .with_file("site/a/style.css", "p {}")
        .with_file("site/backup.tar.gz", compress_gzip("tar"))
        .with_file("other/page.php", HTML);
    let summary = "converted 4 pages (152 B to 96 B), skipped 2 other files, in ";
    assert_eq!(sandbox.run("-o out/deep site other/page.php").assert_exit(0, &[summary]), "");
    assert_eq!(sandbox.list_files("out/deep"), ["a/b/v1.2.md", "a/compressed.md", "index.md", "page.md"]);
    for path in sandbox.list_files("out") {
        assert_eq!(sandbox.read_file(format!("out/{path}")), MARKDOWN);
    }
}

#[test]
fn existing_directory_or_trailing_slash_selects_directory_output() {
    let sandbox = Sandbox::new().with_file("a.html", HTML).with_file("b.html", HTML);
    sandbox.run("-o out/ a.html").assert_exit(0, &["converted 1 page "]);
    sandbox.run("-o out b.html").assert_exit(0, &["converted 1 page "]);
    assert_eq!(sandbox.list_files("out"), ["a.md", "b.md"]);
}

#[test]
fn outputs_match_inputs_for_any_job_count() {
    let sandbox = (0..200).fold(Sandbox::new(), |sandbox, index| {
        sandbox.with_file(format!("in/{}/{index}.html", index % 7), format!("<i>{index}"))
    });
    for thread_count in [1, 8] {
        sandbox
            .run(&format!("-o {thread_count} in --jobs {thread_count}"))
            .assert_exit(0, &["converted 200 pages"]);
        for index in 0..200 {
            assert_eq!(
                sandbox.read_file(format!("{thread_count}/{}/{index}.md", index % 7)),
                format!("*{index}*\n")
            );
        }
    }
}

#[test]
fn repeated_runs_allow_output_inside_input_directory() {
    let sandbox = Sandbox::new().with_file("a.html", HTML);
    for args in ["-o out .", "-o out .", "-o . .", "-o . ."] {
        sandbox.run(args).assert_exit(0, &["converted 1 page "]);
    }
    assert_eq!(sandbox.list_files(""), ["a.html", "a.md", "out/a.md"]);
}

#[test]
fn failed_file_does_not_stop_other_conversions() {
    let sandbox = Sandbox::new()
        .with_file("in/valid.html", HTML)
        .with_file("in/report.html", PDF)
        .with_file("in/latin.html", b"caf\xE9 noir")
        .with_file("out/latin.md", "old");
    sandbox.run("-o out in missing.html").assert_exit(
        1,
        &[
            "report.html: the input is a PDF",
            "latin.html: the page is not",
            "cannot read missing.html",
            "3 failed",
        ],
    );
    assert_eq!(sandbox.list_files("out"), ["latin.md", "valid.md"]);
    assert_eq!([sandbox.read_file("out/valid.md"), sandbox.read_file("out/latin.md")], [MARKDOWN, "old"]);
}

#[test]
fn warning_includes_input_path() {
    let sandbox = Sandbox::new().with_file("a.html", HTML).with_file("b.html", "<p>Ebb");
    let messages = ["b.html: warning: --select matched nothing", "converted 2 pages"];
    sandbox.run("-o out a.html b.html --select h1").assert_exit(0, &messages);
}

#[test]
fn rejects_duplicate_output_path_before_writing() {
    for conflicting_path in ["x/a.htm", "x/a.html.gz", "y/a.html"] {
        let sandbox = Sandbox::new()
            .with_file("x/a.html", HTML)
            .with_file("y/b.html", HTML)
            .with_file(conflicting_path, HTML);
        sandbox.run("-o out x y").assert_exit(1, &["would both be written to", "nothing was written"]);
        assert!(!sandbox.resolve_path("out").exists());
    }
}

#[test]
fn rejects_output_that_overwrites_input_before_writing() {
    let sandbox = Sandbox::new().with_file("in/a.md", HTML).with_file("b.html", HTML);
    sandbox.run("-o new/../in b.html in/a.md").assert_exit(1, &["which is an input", "nothing was written"]);
    assert_eq!(sandbox.list_files("in"), ["a.md"]);
    assert_eq!(sandbox.read_file("in/a.md"), HTML);
}

#[test]
fn directory_without_pages_is_an_error() {
    Sandbox::new().with_file("in/a.txt", HTML).run("-o out in").assert_exit(1, &["found no pages"]);
}

#[test]
fn output_directory_that_is_a_file_produces_single_error() {
    let sandbox = Sandbox::new().with_file("a.html", HTML).with_file("b.html", HTML).with_file("out", "old");
    sandbox.run("-o out a.html b.html").assert_exit(1, &["cannot create the directory out"]);
    assert_eq!(sandbox.read_file("out"), "old");
}

#[test]
fn links_between_pages_are_rewritten_to_markdown_paths() {
    let links = [
        ("b.html#top", "b.md#top"),
        ("b.html?lang=en#top", "b.md#top"),
        ("b", "b.md"),
        ("../guide/", "../guide/index.md"),
        ("/guide", "../guide/index.md"),
        ("../guide/caf%C3%A9%20%231.htm", "../guide/caf%C3%A9%20%231.md"),
        ("./../docs/compressed.html", "compressed.md"),
        ("missing.html", "missing.html"),
        ("style.css", "style.css"),
        ("https://example.org/docs/b.html", "https://example.org/docs/b.html"),
        ("//example.org/b.html", "//example.org/b.html"),
        ("#top", "#top"),
    ];
    let sandbox = Sandbox::new()
        .with_file("site/docs/a.html", links.map(|(href, _)| format!("<p><a href='{href}'>x</a>")).concat())
        .with_file("site/docs/b.html", HTML)
        .with_file("site/docs/compressed.html.gz", compress_gzip(HTML))
        .with_file("site/docs/style.css", "")
        .with_file("site/guide/index.html", HTML)
        .with_file("site/guide/café #1.htm", HTML);
    sandbox.run("-o out site").assert_exit(0, &["converted 5 pages"]);
    assert_eq!(
        sandbox.read_file("out/docs/a.md"),
        links.map(|(_, expected_url)| format!("[x]({expected_url})\n")).join("\n")
    );
    sandbox.run("-o unchanged site --no-relink").assert_exit(0, &["converted 5 pages"]);
    assert_eq!(
        sandbox.read_file("unchanged/docs/a.md"),
        links.map(|(href, _)| format!("[x]({href})\n")).join("\n")
    );
}

#[test]
fn rewritten_links_are_relative_to_output_paths() {
    let sandbox =
        Sandbox::new().with_file("x/a.html", "<a href=../y/b.html>b</a>").with_file("y/b.html", HTML);
    sandbox.run("-o out x/a.html y").assert_exit(0, &["converted 2 pages"]);
    assert_eq!(sandbox.read_file("out/a.md"), "[b](b.md)\n");
}

#[test]
fn base_url_is_url_of_input_directory() {
    let sandbox = Sandbox::new()
        .with_file("site/guide/café #1%.html.gz", compress_gzip("<a href=b.html>b</a>"))
        .with_file("site/guide/b.html", "<base href=../api/><a href=c>c</a>");
    for args in
        ["site --base-url https://example.org/docs/", "./site/ --base-url https://example.org/docs?a#b"]
    {
        sandbox.run(&format!("{args} -o out --front-matter")).assert_exit(0, &["converted 2"]);
        assert_eq!(
            sandbox.read_file("out/guide/café #1%.md"),
            "---\nurl: \"https://example.org/docs/guide/caf%C3%A9%20%231%25.html\"\n---\n\n\
             [b](https://example.org/docs/guide/b.html)\n"
        );
        let lines = sandbox.run(&format!("{args} --chunks 99")).assert_exit(0, &["converted 2"]);
        assert_eq!(
            extract_column(&lines, "markdown"),
            json!(["[c](https://example.org/docs/api/c)\n", "[b](https://example.org/docs/guide/b.html)\n"])
        );
    }
}

#[test]
fn base_url_is_page_url_only_for_single_file() {
    let sandbox = Sandbox::new().with_file("x/a.html", "Hi").with_file("b.html", "Hi");
    for (inputs, expected_path) in
        [("x/a.html", "docs"), ("x/a.html b.html", "docs/a.html"), ("x b.html", "docs/a.html")]
    {
        let args = format!("{inputs} -o out/ --front-matter --base-url https://example.org/docs");
        sandbox.run(&args).assert_exit(0, &["converted"]);
        assert_eq!(
            sandbox.read_file("out/a.md"),
            format!("---\nurl: \"https://example.org/{expected_path}\"\n---\n\nHi\n")
        );
    }
}

#[test]
fn default_encoding_applies_only_to_undeclared_pages() {
    let sandbox = Sandbox::new()
        .with_file("in/a.html", b"caf\xE9 noir")
        .with_file("in/b.html", "<meta charset=utf-8>café noir");
    sandbox.run("-o out in --default-encoding latin1").assert_exit(0, &["converted 2"]);
    assert_eq!([sandbox.read_file("out/a.md"), sandbox.read_file("out/b.md")], ["café noir\n"; 2]);
}

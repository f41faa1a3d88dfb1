//! Argument validation, `--help`, shell completions and man pages.

use crate::sandbox::{HTML, ProcessOutput, Sandbox};

#[test]
fn prints_help_and_version() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").assert_success();
    assert!(
        ["--mode", "--jsonl", "Examples:", "Exit status:"].iter().all(|expected| help.contains(expected)),
        "{help}"
    );
    assert_eq!(
        sandbox.run("--version").assert_success(),
        concat!("downspout ", env!("CARGO_PKG_VERSION"), "\n")
    );
}

#[test]
fn generates_completions_and_man_pages() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(
            sandbox.run(&format!("--completions {shell}")).assert_success().contains("front-matter"),
            "{shell}"
        );
    }
    let man_page = sandbox.run("--man").assert_success();
    assert!(man_page.contains(".TH downspout 1") && man_page.contains(r"\-\-front\-matter"), "{man_page}");
    assert!(sandbox.run("--man serve").assert_success().contains(".TH downspout-serve 1"));
}

#[test]
fn rejects_invalid_arguments_without_reading_stdin() {
    let sandbox = Sandbox::new().with_file("in/a.html", HTML);
    for (args, message) in [
        ("--select h1+p", "h1+p"),
        ("--exclude p:last-child", "p:last-child"),
        ("--as p=chapter", "expected one of h1, h2"),
        ("--as h1+p=h2", "h1+p"),
        ("--encoding klingon", "klingon"),
        ("--default-encoding klingon", "klingon"),
        ("--base-url /relative", "/relative"),
        ("in", "-o DIR"),
        ("a.html b.html", "-o DIR"),
        ("-o out in -", "standard input"),
        ("-o in", "standard input"),
        ("--jsonl a.jsonl b.jsonl", "--jsonl does not accept multiple inputs"),
    ] {
        // Standard input stays open, so a process that reads it would block.
        let process = sandbox.spawn_piped(args);
        ProcessOutput::from_child(process.child).assert_exit(2, &[message]);
    }
    assert_eq!(sandbox.list_files(""), ["in/a.html"]);
}

#[test]
#[cfg(not(feature = "serve"))]
fn serve_without_feature_prints_install_command() {
    for args in ["serve", "serve --help", "serve -o x --listen 127.0.0.1:0 anything"] {
        Sandbox::new().run(args).assert_exit(1, &["--features serve"]);
    }
}

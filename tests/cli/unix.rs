//! Unix-specific behaviour: symbolic links, permissions, devices and signals.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::sandbox::{BINARY_PATH, HTML, MARKDOWN, PDF, ProcessOutput, Sandbox};

impl Sandbox {
    /// Runs `script` with `sh`, with `$0` set to the path of the binary.
    fn run_shell(&self, script: &str) -> ProcessOutput {
        ProcessOutput::from_child(self.spawn_command(Command::new("sh").args(["-c", script, BINARY_PATH])))
    }

    fn with_symlink(self, path: &str, target: &str) -> Self {
        symlink(target, self.resolve_path(path)).unwrap();
        self
    }

    fn get_mode(&self, path: &str) -> u32 {
        fs::metadata(self.resolve_path(path)).unwrap().permissions().mode() & 0o777
    }
}

#[test]
fn new_file_uses_umask_and_existing_file_keeps_mode() {
    let sandbox = Sandbox::new().with_file("a.html", HTML).with_file("old.md", "old");
    fs::set_permissions(sandbox.resolve_path("old.md"), Permissions::from_mode(0o606)).unwrap();
    sandbox.run_shell(r#"umask 027; "$0" a.html -o new.md && "$0" a.html -o old.md"#).assert_success();
    assert_eq!((sandbox.get_mode("new.md"), sandbox.get_mode("old.md")), (0o640, 0o606));
}

#[test]
fn writes_through_symlinks_including_dangling_symlinks() {
    let sandbox = Sandbox::new().with_file("real/old.md", "old");
    let sandbox =
        sandbox.with_symlink("a", "real/old.md").with_symlink("b", "real/c").with_symlink("real/c", "new.md");
    for (link, file) in [("a", "real/old.md"), ("b", "real/new.md")] {
        sandbox.run_with_stdin(&format!("-o {link}"), HTML).assert_success();
        assert!(sandbox.resolve_path(link).is_symlink());
        assert_eq!(sandbox.read_file(file), MARKDOWN);
    }
    sandbox
        .with_symlink("loop", "loop")
        .run_with_stdin("-o loop", HTML)
        .assert_exit(1, &["cannot write loop"]);
}

#[test]
fn writes_to_fifo_in_place() {
    let sandbox = Sandbox::new().with_file("a.html", HTML);
    assert_eq!(
        sandbox.run_shell(r#"mkfifo fifo; "$0" a.html -o fifo & cat fifo; wait $!"#).assert_success(),
        MARKDOWN
    );
    assert!(fs::metadata(sandbox.resolve_path("fifo")).unwrap().file_type().is_fifo());
}

#[test]
fn writes_to_inherited_descriptor_in_place() {
    let sandbox = Sandbox::new().with_file("a.html", HTML);
    sandbox.run_shell(r#"{ echo A; "$0" a.html -o /dev/stdout; echo Z; } >stdout.md"#).assert_success();
    sandbox.run_shell(r#"{ echo A >&3; "$0" a.html -o /dev/fd/3; echo Z >&3; } 3>>fd3.md"#).assert_success();
    for path in ["stdout.md", "fd3.md"] {
        assert_eq!(sandbox.read_file(path), format!("A\n{MARKDOWN}Z\n"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn full_disk_produces_single_error() {
    let process_output = Sandbox::new().with_file("a.html", HTML).run_shell(r#""$0" a.html >/dev/full"#);
    process_output.assert_exit(1, &["cannot write standard output: No space left on device"]);
}

#[test]
fn failed_write_preserves_existing_file() {
    let sandbox = Sandbox::new().with_file("a.html", HTML.repeat(1000)).with_file("a.md", "old");
    sandbox
        .run_shell(r#"trap '' XFSZ; ulimit -f 1; "$0" a.html -o a.md"#)
        .assert_exit(1, &["cannot write a.md: "]);
    assert_eq!(sandbox.read_file("a.md"), "old");
    assert_eq!(sandbox.list_files(""), ["a.html", "a.md"]);
}

#[test]
fn termination_signals_remove_temporary_file() {
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        // A test process that runs as a background job ignores SIGINT, and its children would inherit that.
        // A handler is reset on exec, so installing one here restores the default disposition for the children.
        signal_hook::flag::register_conditional_default(signal, Arc::new(AtomicBool::new(true))).unwrap();
        let sandbox = Sandbox::new().with_file("a.md", "old");
        let mut process = sandbox.spawn_piped("-o a.md");
        process.write_stdin(HTML);
        // Wait until the temporary file exists.
        while sandbox.list_files("").len() < 2 {
            assert!(process.child.try_wait().unwrap().is_none());
            thread::yield_now();
        }
        sandbox.run_shell(&format!("kill -{signal} {}", process.child.id())).assert_success();
        assert_eq!(process.child.wait().unwrap().signal(), Some(signal));
        assert_eq!(sandbox.list_files(""), ["a.md"]);
        assert_eq!(sandbox.read_file("a.md"), "old");
    }
}

#[test]
fn signal_ignored_by_parent_stays_ignored() {
    let sandbox = Sandbox::new();
    // Once the temporary file for `a.md` exists, the process has installed its signal handlers.
    let script = r#"trap '' INT; mkfifo in; "$0" in -o a.md & exec 3>in; echo '<p>Tides' >&3
        until [ "$(ls -A | wc -l)" -gt 1 ]; do sleep 0.01; done; kill -INT $!; sleep 0.1; exec 3>&-; wait $!"#;
    sandbox.run_shell(script).assert_success();
    assert_eq!(sandbox.read_file("a.md"), "Tides\n");
}

#[test]
fn skips_symlinks_outside_input_directory_by_default() {
    let sandbox = Sandbox::new().with_file("in/a.html", HTML).with_file("private/b.html", HTML);
    let sandbox = sandbox
        .with_symlink("in/internal.html", "a.html")
        .with_symlink("in/external.html", "../private/b.html");
    sandbox.run("-o out in").assert_exit(
        0,
        &["in/external.html: warning: skipping a symbolic link that points outside", "converted 2 pages"],
    );
    assert_eq!(sandbox.list_files("out"), ["a.md", "internal.md"]);
}

#[test]
fn follow_links_flag_follows_external_symlinks_but_not_loops() {
    let sandbox = Sandbox::new()
        .with_file("in/a.html", HTML)
        .with_file("elsewhere/b.html", HTML)
        .with_symlink("in/linked", "../elsewhere")
        .with_symlink("in/loop", ".")
        .with_symlink("in/dangling.css", "nowhere")
        .with_symlink("in/dangling.html", "nowhere");
    sandbox.run_shell(r#"mkfifo in/fifo.html; "$0" --follow-links -o out in"#).assert_exit(
        1,
        &[
            "in/loop: warning: skipping a symbolic link",
            "cannot read in/dangling.html",
            "1 failed, skipped 2 other files",
        ],
    );
    assert_eq!(sandbox.list_files("out"), ["a.md", "linked/b.md"]);
}

#[test]
fn detects_output_conflicts_through_symlinks() {
    let sandbox = Sandbox::new()
        .with_file("in/x/a.html", HTML)
        .with_file("in/y/a.html", HTML)
        .with_file("two/keep", "");
    let sandbox = sandbox.with_symlink("two/y", "x").with_symlink("a.md", "in/x/a.html");
    sandbox.run("-o two in").assert_exit(1, &["would both be written to", "nothing was written"]);
    sandbox.run("-o . in/x").assert_exit(1, &["which is an input", "nothing was written"]);
    sandbox.run("in/x/a.html -o a.md").assert_exit(2, &["would overwrite the input"]);
}

#[test]
fn messages_escape_control_characters_in_paths() {
    let sandbox = Sandbox::new().with_file("in/a\n\x1B[2J.html", PDF);
    sandbox.run("-o out in").assert_exit(1, &[r#""in/a\n\u{1b}[2J.html": the input is a PDF"#, "1 failed"]);
}

#[test]
#[cfg(target_os = "linux")]
fn accepts_non_unicode_paths() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let to_os_str = OsStr::from_bytes;
    let sandbox =
        Sandbox::new().with_file(to_os_str(b"in/\xE9.html"), HTML).with_file(to_os_str(b"in/\xFF.html"), PDF);
    sandbox.run("-o out in").assert_exit(1, &[r#""in/\xFF.html": the input is a PDF"#, "1 failed"]);
    assert_eq!(sandbox.read_file(to_os_str(b"out/\xE9.md")), MARKDOWN);
}

#[test]
fn page_url_percent_encodes_file_name() {
    let sandbox = Sandbox::new().with_file("site/a?b/c:d\\e\t.html", "Hi");
    sandbox.run("-o out site --front-matter --base-url https://example.org").assert_exit(0, &["converted 1"]);
    let markdown = sandbox.read_file("out/a?b/c:d\\e\t.md");
    assert!(markdown.contains("url: \"https://example.org/a%3Fb/c:d%5Ce%09.html\""), "{markdown}");
}

#[test]
fn link_with_query_prefers_file_name_with_that_query() {
    let sandbox = Sandbox::new()
        .with_file("site/list.html", "<a href=list.html?page=2>2</a> <a href=list.html?page=3>3</a>")
        .with_file("site/list.html?page=2.html", HTML);
    sandbox.run("-o out site").assert_exit(0, &["converted 2"]);
    assert_eq!(sandbox.read_file("out/list.md"), "[2](list.html%3Fpage=2.md) [3](list.md)\n");
}

#[test]
fn file_name_of_dots_maps_to_regular_file() {
    for (name, expected) in [
        ("..html", "..md"),
        ("...html", "...md"),
        ("..html.gz", "..md"),
        ("..gz", "..md"),
        ("...zst", "...md"),
    ] {
        let sandbox = Sandbox::new().with_file(name, HTML);
        sandbox.run(&format!("-o out/ {name}")).assert_exit(0, &["converted 1"]);
        assert_eq!(sandbox.list_files("out"), [expected]);
    }
}

//! Runs the binary in a temporary directory, and provides the test data that the other modules share.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::{fs, thread};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const BINARY_PATH: &str = env!("CARGO_BIN_EXE_downspout");
pub const HTML: &str = "<h1>Tides</h1><p>High <b>water</b></p>";
/// The expected output for [`HTML`].
pub const MARKDOWN: &str = "# Tides\n\nHigh **water**\n";
pub const PDF: &[u8] = b"%PDF-1.7\n1 0 obj\n";

/// A temporary working directory for the binary. All paths that its methods accept are relative to that directory.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Creates a file, and any missing parent directories.
    pub fn with_file(self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        let path = self.resolve_path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn resolve_path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn read_file(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.resolve_path(path)).unwrap()
    }

    /// Returns the sorted relative paths of all entries below `directory`, including hidden files but excluding
    /// directories.
    pub fn list_files(&self, directory: &str) -> Vec<String> {
        let directory = self.resolve_path(directory);
        let entries = WalkDir::new(&directory).into_iter().map(Result::unwrap);
        let mut paths: Vec<_> = entries
            .filter(|entry| !entry.file_type().is_dir())
            .map(|entry| entry.path().strip_prefix(&directory).unwrap().to_string_lossy().replace('\\', "/"))
            .collect();
        paths.sort();
        paths
    }

    /// Runs the binary with the whitespace-separated arguments `args` and empty standard input.
    pub fn run(&self, args: &str) -> ProcessOutput {
        self.run_with_stdin(args, "")
    }

    pub fn run_with_stdin(&self, args: &str, input: impl AsRef<[u8]>) -> ProcessOutput {
        let mut child = self.spawn_command(Command::new(BINARY_PATH).args(args.split_whitespace()));
        let mut stdin = child.stdin.take().unwrap();
        let input = input.as_ref();
        thread::scope(|scope| {
            scope.spawn(move || {
                // The write may fail, because the process can reject the input and exit before reading all of it.
                let _ = stdin.write_all(input);
            });
            ProcessOutput::from_child(child)
        })
    }

    /// Starts the binary with the whitespace-separated arguments `args`, for incremental input and output.
    pub fn spawn_piped(&self, args: &str) -> PipedChild {
        let mut child = self.spawn_command(Command::new(BINARY_PATH).args(args.split_whitespace()));
        let stdin = child.stdin.take().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        PipedChild { child, stdin, stdout }
    }

    /// Starts `command` in the sandbox, with all three standard streams piped.
    pub fn spawn_command(&self, command: &mut Command) -> Child {
        command.current_dir(&self.0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
    }
}

/// A running process, with pipes to its standard input and from its standard output.
pub struct PipedChild {
    pub child: Child,
    pub stdin: ChildStdin,
    pub stdout: BufReader<ChildStdout>,
}

impl PipedChild {
    pub fn write_stdin(&mut self, text: &str) {
        self.stdin.write_all(text.as_bytes()).unwrap();
    }

    pub fn read_line(&mut self) -> String {
        let mut line = String::new();
        self.stdout.read_line(&mut line).unwrap();
        line
    }

    pub fn close_stdin_and_wait(self) -> ProcessOutput {
        drop(self.stdin);
        ProcessOutput::from_child(self.child)
    }
}

/// The exit status and output of a finished process.
#[derive(Debug)]
pub struct ProcessOutput {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl ProcessOutput {
    /// Waits for `child` to exit, and collects its output.
    pub fn from_child(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts that the exit status is 0 and standard error is empty. Returns standard output.
    #[track_caller]
    pub fn assert_success(self) -> String {
        self.assert_exit(0, &[])
    }

    /// Asserts the exit status, and that standard error has one line per element of `expected_messages` and contains
    /// each element as a substring, in any order. Returns standard output.
    #[track_caller]
    pub fn assert_exit(self, expected_status: i32, expected_messages: &[&str]) -> String {
        assert_eq!(self.status, Some(expected_status), "unexpected exit status: {self:?}");
        assert_eq!(
            self.stderr.lines().count(),
            expected_messages.len(),
            "unexpected message count: {self:?}"
        );
        for message in expected_messages {
            assert!(self.stderr.contains(message), "standard error does not contain {message:?}: {self:?}");
        }
        self.stdout
    }
}

pub fn compress_gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// Returns a JSON array with the value of the field `name` in each line of `jsonl`, or `null` where it is missing.
pub fn extract_column(jsonl: &str, name: &str) -> Value {
    jsonl.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[name].clone()).collect()
}

//! The test harness: a proxy process, and the listener on which a test acts as its origin.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::connection::{Connection, MessageHead, TIMEOUT};

pub const ACCEPT_MARKDOWN: &str = "accept: text/markdown";
pub const CONTENT_TYPE_HTML: &str = "content-type: text/html";
pub const CONTENT_TYPE_MARKDOWN: &str = "content-type: text/markdown; charset=utf-8";
pub const CONTENT_ENCODING_GZIP: &str = "content-encoding: gzip";
pub const CHUNKED: &str = "transfer-encoding: chunked";
pub const PAGE: &str = "<h1>Tides</h1>";
pub const MARKDOWN: &str = "# Tides\n";

/// A running proxy, which is killed on drop, and the listener of its origin.
pub struct Harness {
    pub proxy_process: Child,
    pub proxy_address: SocketAddr,
    pub origin_listener: TcpListener,
    /// `None` until [`Harness::spawn_log_reader`] is called.
    log_lines: Option<Receiver<String>>,
}

/// A request as the origin received it, and the response as the client received it.
pub struct Exchange {
    pub request: MessageHead,
    pub response: MessageHead,
    pub body: String,
}

/// Returns the command that starts a proxy for `upstream`. The proxy has a single worker thread, so a
/// conversion that fails to yield blocks all other requests.
pub fn build_serve_command(upstream: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_downspout"));
    command.args(["serve", "--upstream", upstream]).env("TOKIO_WORKER_THREADS", "1");
    command
}

/// Returns a listener on a free loopback port.
pub fn bind_listener() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").unwrap()
}

pub fn format_url(listener: &TcpListener) -> String {
    format!("http://{}", listener.local_addr().unwrap())
}

/// Asserts that `listener` has no connection waiting to be accepted.
#[track_caller]
pub fn assert_no_pending_connection(listener: &TcpListener) {
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[cfg(unix)]
pub fn send_signal(process: &Child, signal_name: &str) {
    let kill_command = format!("kill -{signal_name} {}", process.id());
    assert!(Command::new("sh").args(["-c", &kill_command]).status().unwrap().success());
}

/// Calls `poll` until it returns `Some`, and returns the value. Panics after [`TIMEOUT`].
pub fn wait_until<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let start_time = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(start_time.elapsed() < TIMEOUT, "the condition was not met within {TIMEOUT:?}");
        thread::sleep(Duration::from_millis(1));
    }
}

impl Harness {
    /// Starts a proxy with `flags`, for a new origin listener.
    pub fn start(flags: &[&str]) -> Self {
        let origin = bind_listener();
        Self::spawn(build_serve_command(&format_url(&origin)).args(flags), origin)
    }

    /// Spawns the proxy `command`, and a thread that reads its log.
    pub fn spawn(command: &mut Command, origin_listener: TcpListener) -> Self {
        let mut harness = Self::spawn_without_log_reader(command, origin_listener);
        harness.spawn_log_reader();
        harness
    }

    /// Spawns the proxy `command` on a free port, and leaves its standard error unread.
    pub fn spawn_without_log_reader(command: &mut Command, origin_listener: TcpListener) -> Self {
        origin_listener.set_nonblocking(true).unwrap();
        command.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut proxy_process = command.spawn().unwrap();
        let banner = BufReader::new(proxy_process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let proxy_address = banner.strip_prefix("listening on http://").unwrap().parse().unwrap();
        Self { proxy_process, proxy_address, origin_listener, log_lines: None }
    }

    pub fn spawn_log_reader(&mut self) {
        let (sender, receiver) = mpsc::channel();
        let stderr = BufReader::new(self.proxy_process.stderr.take().unwrap());
        thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        self.log_lines = Some(receiver);
    }

    /// Opens a client connection to the proxy.
    pub fn connect(&self) -> Connection {
        Connection::new(TcpStream::connect(self.proxy_address).unwrap())
    }

    /// Sends a request head on a new connection. `method_and_target` is, for example, `GET /`.
    pub fn send_request(&self, method_and_target: &str, fields: &[&str]) -> Connection {
        let mut client = self.connect();
        client.send_head(&format!("{method_and_target} HTTP/1.1"), fields);
        client
    }

    /// Accepts the proxy's next connection to the origin.
    pub fn accept_socket(&self) -> TcpStream {
        let (socket, _) = wait_until(|| self.origin_listener.accept().ok());
        socket.set_nonblocking(false).unwrap();
        socket
    }

    /// Accepts the proxy's next connection to the origin, and returns it with its request head.
    pub fn accept_request(&self) -> (Connection, MessageHead) {
        let mut origin = Connection::new(self.accept_socket());
        let request = origin.read_head();
        (origin, request)
    }

    /// Sends a request as the client and a response as the origin, and returns what each side received.
    pub fn run_exchange(
        &self,
        (method_and_target, request_fields): (&str, &[&str]),
        (status, response_fields): (u16, &[&str]),
        response_body: impl AsRef<[u8]>,
    ) -> Exchange {
        let mut client =
            self.send_request(method_and_target, &[request_fields, &["connection: close"]].concat());
        let (origin, request) = self.accept_request();
        origin.send_response(status, response_fields, response_body);
        let response = client.read_head();
        let body = if request.start_line.starts_with("HEAD") || response.status() == 304 {
            client.assert_closed();
            Vec::new()
        } else {
            client.read_body(&response).unwrap()
        };
        Exchange { request, response, body: String::from_utf8(body).unwrap() }
    }

    /// Runs an exchange that requests Markdown and responds with [`PAGE`], with the additional
    /// `request_fields` and `response_fields`.
    pub fn fetch_markdown(&self, request_fields: &[&str], response_fields: &[&str]) -> Exchange {
        let request_fields = [&[ACCEPT_MARKDOWN], request_fields].concat();
        let response_fields = [&[CONTENT_TYPE_HTML], response_fields].concat();
        self.run_exchange(("GET /", &request_fields), (200, &response_fields), PAGE)
    }

    /// Requests Markdown, and sends the head of a chunked HTML response with the additional `fields`.
    /// Returns the client connection, the response head that it received, and the origin connection.
    pub fn start_chunked_response(&self, fields: &[&str]) -> (Connection, MessageHead, Connection) {
        let mut client = self.send_request("GET /", &[ACCEPT_MARKDOWN]);
        let (mut origin, _) = self.accept_request();
        origin.send_head(
            "HTTP/1.1 200 OK",
            &[&[CONTENT_TYPE_HTML, CHUNKED, "connection: close"], fields].concat(),
        );
        let response = client.read_head();
        (client, response, origin)
    }

    /// Requests Markdown, and sends `gzip_body` from a new thread so that a large body cannot block the
    /// test. Returns the client connection, from which nothing has been read.
    pub fn spawn_gzip_response(&self, gzip_body: &[u8]) -> Connection {
        let client = self.send_request("GET /", &[ACCEPT_MARKDOWN]);
        let (mut origin, _) = self.accept_request();
        let content_length = format!("content-length: {}", gzip_body.len());
        origin.send_head(
            "HTTP/1.1 200 OK",
            &[CONTENT_TYPE_HTML, CONTENT_ENCODING_GZIP, &content_length, "connection: close"],
        );
        let gzip_body = gzip_body.to_vec();
        thread::spawn(move || origin.socket().write_all(&gzip_body));
        client
    }

    /// Returns the peak resident set size of the proxy process, in MiB.
    #[cfg(target_os = "linux")]
    pub fn read_peak_rss_mib(&self) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.proxy_process.id())).unwrap();
        let kib = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1).unwrap();
        kib.parse::<usize>().unwrap() >> 10
    }

    /// Skips to the next log line that contains `substring`, and returns that line.
    pub fn wait_for_log_line(&self, substring: &str) -> String {
        let mut lines = std::iter::from_fn(|| self.log_lines.as_ref()?.recv_timeout(TIMEOUT).ok());
        lines
            .find(|line| line.contains(substring))
            .unwrap_or_else(|| panic!("no log line contains {substring:?}"))
    }
}

impl Drop for Harness {
    fn drop(&mut self) {
        _ = self.proxy_process.kill();
        _ = self.proxy_process.wait();
    }
}

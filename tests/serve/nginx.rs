//! The proxy in combination with a real nginx. Run these tests with `--ignored`.

use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use tempfile::TempDir;

use crate::connection::{Connection, assert_aborted};
use crate::harness::{
    ACCEPT_MARKDOWN, CHUNKED, CONTENT_TYPE_HTML, Harness, MARKDOWN, PAGE, bind_listener, build_serve_command,
    format_url, send_signal, wait_until,
};

const HTTP_DOCS: &str = include_str!("../../docs/http.md");

/// A running nginx, which is stopped on drop.
struct Nginx {
    master_process: Child,
    address: SocketAddr,
    _prefix_directory: TempDir,
}

impl Nginx {
    /// Starts nginx with `http_block` as the content of its `http` block. A free port replaces port 80.
    fn start(http_block: &str) -> Self {
        let prefix_directory = TempDir::new().unwrap();
        let address = bind_listener().local_addr().unwrap();
        let http_block = http_block.replace("listen 80;", &format!("listen {address};"));
        let temp_directories = ["client_body", "fastcgi", "proxy", "scgi", "uwsgi"];
        let temp_paths = temp_directories.map(|name| format!("{name}_temp_path {name};")).concat();
        let config = format!(
            "daemon off; pid nginx.pid; events {{}} http {{ access_log off; {temp_paths}\n{http_block}\n}}"
        );
        fs::write(prefix_directory.path().join("nginx.conf"), config).unwrap();

        let mut command = Command::new("nginx");
        let master_process = command
            .args(["-c", "nginx.conf", "-e", "error.log", "-p"])
            .arg(prefix_directory.path())
            .spawn()
            .unwrap();
        wait_until(|| TcpStream::connect(address).ok());
        Self { master_process, address, _prefix_directory: prefix_directory }
    }

    fn send_request(&self, fields: &[&str]) -> Connection {
        let mut client = Connection::new(TcpStream::connect(self.address).unwrap());
        client.send_head("GET /docs HTTP/1.1", &[&["host: example.org"], fields].concat());
        client
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        // Unlike SIGKILL, SIGTERM stops the worker process too.
        send_signal(&self.master_process, "TERM");
        _ = self.master_process.wait();
    }
}

/// Returns the first code block in `docs/http.md` that is in `language` and contains `substring`.
fn find_code_block(language: &str, substring: &str) -> &'static str {
    let mut blocks = HTTP_DOCS.split("```").filter_map(|block| block.strip_prefix(language));
    blocks.find(|block| block.contains(substring)).unwrap()
}

/// Starts the proxy and nginx with the command and configuration in `docs/http.md`, changing only the ports.
fn start_documented_deployment() -> (Harness, Nginx) {
    let origin = bind_listener();
    let origin_address = origin.local_addr().unwrap();
    let upstream = format_url(&origin);
    let command = find_code_block("sh", "--trusted-proxy");
    let flags = command.split_once("--listen 127.0.0.1:8081").unwrap().1.split_whitespace();
    let harness =
        Harness::spawn(build_serve_command(&upstream).args(flags.filter(|&word| word != "\\")), origin);

    let config = find_code_block("nginx", "").replace(":3000", &format!(":{}", origin_address.port()));
    let replica_port = format!(":{};", harness.proxy_address.port());
    let nginx = Nginx::start(&config.replace(":8081;", &replica_port).replace(":8082;", &replica_port));
    (harness, nginx)
}

#[test]
#[ignore = "needs nginx"]
fn documented_config_serves_both_representations_with_public_host() {
    let (harness, nginx) = start_documented_deployment();
    let spoofed_fields =
        ["x-forwarded-for: 192.0.2.1", "x-forwarded-host: other.test", "forwarded: for=192.0.2.1"];
    for (accept, body, expected_forwarded_for) in
        [("accept: text/html", PAGE, "127.0.0.1"), (ACCEPT_MARKDOWN, MARKDOWN, "127.0.0.1, 127.0.0.1")]
    {
        let mut client = nginx.send_request(&[&spoofed_fields[..], &[accept]].concat());
        let (origin, request) = harness.accept_request();
        request.assert_has_fields(&[
            "host: example.org",
            "x-forwarded-host: example.org",
            "x-forwarded-proto: http",
        ]);
        request.assert_has_fields(&[&format!("x-forwarded-for: {expected_forwarded_for}")]);
        request.assert_lacks_fields(&["forwarded"]);

        origin.send_response(200, &[CONTENT_TYPE_HTML], PAGE);
        let response = client.read_head();
        assert!(
            response.get_field("vary").unwrap().split(" | ").any(|name| name == "Accept"),
            "{response:?}"
        );
        assert!(client.read_body(&response).unwrap().ends_with(body.as_bytes()));
    }
}

#[test]
#[ignore = "needs nginx"]
fn documented_config_rewrites_redirects_to_public_host() {
    let (harness, nginx) = start_documented_deployment();
    // An nginx origin redirects to the `Host` that it received, with its own port appended.
    let location = format!(
        "location: http://example.org:{}/docs/",
        harness.origin_listener.local_addr().unwrap().port()
    );
    for accept in ["accept: text/html", ACCEPT_MARKDOWN] {
        let mut client = nginx.send_request(&[accept]);
        harness.accept_request().0.send_response(301, &[&location], "");
        let location = client.read_head().get_field("location").unwrap();
        assert!(location.ends_with("://example.org/docs/"), "{accept}: {location}");
    }
}

#[test]
#[ignore = "needs nginx"]
fn documented_config_tunnels_websocket() {
    let (harness, nginx) = start_documented_deployment();
    let websocket_fields = ["connection: upgrade", "upgrade: websocket"];
    let mut client = nginx.send_request(&websocket_fields);
    let (mut origin, request) = harness.accept_request();
    request.assert_has_fields(&websocket_fields);
    origin.send_head("HTTP/1.1 101 Switching Protocols", &websocket_fields);
    assert_eq!(client.read_head().status(), 101);
    client.send("ping");
    assert_eq!(origin.read_bytes(4).unwrap(), b"ping");
}

#[test]
#[ignore = "needs nginx"]
fn default_nginx_config_propagates_aborted_body() {
    let mut harness = Harness::start(&[]);
    let proxy_directives = format!("proxy_pass http://{}; proxy_buffering off;", harness.proxy_address);
    let nginx = Nginx::start(&format!("server {{ listen 80; location / {{ {proxy_directives} }} }}"));
    let mut client = nginx.send_request(&[ACCEPT_MARKDOWN]);
    let (mut origin, _) = harness.accept_request();
    origin.send_head("HTTP/1.1 200 OK", &[CONTENT_TYPE_HTML, CHUNKED]);
    let response = client.read_head();
    harness.proxy_process.kill().unwrap();
    assert_aborted(client.read_body(&response));
}

#[test]
#[ignore = "needs nginx"]
fn nginx_origin_reloads_cause_no_failed_requests() {
    let page_directives = format!("default_type text/html; return 200 '{PAGE}';");
    let nginx = Nginx::start(&format!("server {{ listen 80; {page_directives} }}"));
    let harness =
        Harness::spawn(&mut build_serve_command(&format!("http://{}", nginx.address)), bind_listener());
    let response_count = AtomicUsize::new(0);
    let master_process = &nginx.master_process;
    thread::scope(|scope| {
        for mut client in (0..16).map(|_| harness.connect()) {
            let response_count = &response_count;
            scope.spawn(move || {
                for _ in 0..700 {
                    client.send_head("GET / HTTP/1.1", &[ACCEPT_MARKDOWN]);
                    assert_eq!(client.read_response(), (200, MARKDOWN.into()));
                    if response_count.fetch_add(1, Ordering::Relaxed) % 1000 == 500 {
                        send_signal(master_process, "HUP");
                    }
                }
            });
        }
    });
}

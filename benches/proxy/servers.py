"""Builds and runs the proxy, and nginx as its origin."""

import hashlib
import http.client
import io
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

MIB = 1 << 20
MARKDOWN_REQUEST_HEADERS = {"Accept": "text/markdown", "Accept-Encoding": "gzip"}

# A header section just under the proxy's size limit.
LARGE_HEADERS = {f"x-{number:03}": "x" * 56 for number in range(950)}

NGINX_CONF = """
daemon off; pid nginx.pid; worker_rlimit_nofile 8192; events {{ worker_connections 8192; }}
http {{
  access_log off; sendfile on; default_type text/html; charset utf-8;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  server {{
    listen 127.0.0.1:{port} backlog=4096; root .; large_client_header_buffers 2 128k;
    location /gzip/ {{ gzip_static always; }}
    location /large-headers/ {{ alias ./; {large_headers} }}
  }}
}}
"""


def build_binary(crate: Path, binary: str, *flags: str) -> str:
    """Builds `binary` in release mode, and returns the path of the executable."""
    cargo_command = ["cargo", "build", "--release", "--bin", binary, *flags, "--message-format", "json"]
    messages = map(json.loads, subprocess.check_output(cargo_command, cwd=crate).splitlines())
    return next(str(message["executable"]) for message in messages if message.get("executable"))


def compute_digest(stream: IO[bytes] | io.BufferedIOBase) -> bytes:
    """Returns the SHA-256 digest of the rest of `stream`."""
    hasher = hashlib.sha256()
    while block := stream.read(MIB):
        hasher.update(block)
    return hasher.digest()


@dataclass
class Nginx:
    pid: int
    port: int


@contextmanager
def run_nginx(root: Path) -> Iterator[Nginx]:
    """Runs nginx on a free loopback port, with `root` as its document root."""
    with socket.create_server(("127.0.0.1", 0)) as temporary_listener:
        port = temporary_listener.getsockname()[1]
    large_headers = "".join(f"add_header {name} {value};" for name, value in LARGE_HEADERS.items())
    (root / "nginx.conf").write_text(NGINX_CONF.format(port=port, large_headers=large_headers))
    # The worker may run as another user.
    root.chmod(0o755)
    with subprocess.Popen(["nginx", "-p", root, "-c", "nginx.conf", "-e", "error.log"]) as master:
        try:
            for _ in range(100):
                if (root / "nginx.pid").exists():
                    break
                time.sleep(0.05)
            else:
                sys.exit("nginx did not start")
            yield Nginx(master.pid, port)
        finally:
            master.terminate()


@dataclass
class Proxy:
    pid: int
    address: str

    def send_request(
        self, path: str, headers: Mapping[str, str] = MARKDOWN_REQUEST_HEADERS
    ) -> http.client.HTTPConnection:
        """Sends a GET request on a new connection, and returns the connection without reading the response."""
        client = http.client.HTTPConnection(self.address, timeout=60)
        client.request("GET", path, headers=headers)
        return client

    def fetch_digest(self, path: str) -> bytes:
        """Requests `path` as Markdown, and returns the SHA-256 digest of the response body."""
        with closing(self.send_request(path)) as client:
            return compute_digest(client.getresponse())

    def read_peak_mib(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024

    def read_cpu_seconds(self) -> float:
        # `utime` and `stime` are fields 14 and 15 in proc(5). Field 2, in parentheses, can contain spaces.
        user_ticks, system_ticks = Path(f"/proc/{self.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
        return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")

    def wait_until_idle(self) -> None:
        """Waits until the proxy has used no CPU time for half a second."""
        previous_seconds = -1.0
        while (current_seconds := self.read_cpu_seconds()) > previous_seconds:
            previous_seconds = current_seconds
            time.sleep(0.5)


@contextmanager
def run_proxy(
    command: str, origin_port: int, launcher: Sequence[str] = (), flags: Sequence[str] = ()
) -> Iterator[Proxy]:
    """Runs `downspout serve` on a free loopback port. `launcher` is a command prefix, such as `prlimit`."""
    upstream = f"http://127.0.0.1:{origin_port}"
    serve_command = [*launcher, command, "serve", "--upstream", upstream, "--listen", "127.0.0.1:0", *flags]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(serve_command, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            assert process.stdout
            yield Proxy(process.pid, process.stdout.readline().strip().removeprefix("listening on http://"))
        finally:
            process.kill()

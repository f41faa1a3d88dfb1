#!/usr/bin/env python3
"""Measures `downspout serve` in front of nginx, on loopback, and exits with status 1 if a target is missed.

Requires Linux, cargo, nginx, wrk, prlimit, 8,192 open files, and 1.5 GB in the temporary directory.
"""

import argparse
import hashlib
import json
import os
import resource
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pages
import servers
from pages import GIGABYTE

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
PROXY_OPTIONS = ["--mode", "agent", "--front-matter", "--encoding", "utf-8"]

# For each target of a measurement: whether the target was met, and a description of the measured values.
TargetResults = Iterator[tuple[bool, str]]


@dataclass
class LoadResult:
    """The totals of a wrk run, as printed by check.lua."""

    requests: int
    errors: int
    mismatches: int
    p99_ms: int

    def is_successful(self) -> bool:
        return self.requests > 0 and self.errors == self.mismatches == 0

    def __str__(self) -> str:
        return f"{self.requests} responses, {self.errors} errors, {self.mismatches} mismatches, p99 {self.p99_ms} ms"


@dataclass
class Context:
    """The executables, document root and origin server that the measurements share."""

    command: str
    baseline: str
    root: Path
    origin: servers.Nginx
    load_seconds: int

    def write_expected_markdown(self, name: str) -> Path:
        """Converts the page `name` with the command, and returns the path of the Markdown file."""
        path = self.root / f"{name}.md"
        with open(self.root / name, "rb") as html, open(path, "wb") as markdown:
            subprocess.run([self.command, *PROXY_OPTIONS], stdin=html, stdout=markdown, check=True)
        return path

    def compute_expected_digest(self, name: str) -> bytes:
        with (
            open(self.root / name, "rb") as html,
            subprocess.Popen([self.command, *PROXY_OPTIONS], stdin=html, stdout=subprocess.PIPE) as process,
        ):
            assert process.stdout
            return servers.compute_digest(process.stdout)

    def run_wrk(self, proxy: servers.Proxy, name: str, connection_count: int) -> LoadResult:
        wrk_command = ["wrk", "-t1", f"-c{connection_count}", f"-d{self.load_seconds}", "--timeout", "10"]
        request_arguments = ["-H", "Accept: text/markdown", f"http://{proxy.address}/{name}"]
        expected_path = self.write_expected_markdown(name)
        output = subprocess.check_output(
            [*wrk_command, "-s", SCRIPT_DIRECTORY / "check.lua", *request_arguments, "--", expected_path]
        )
        return LoadResult(**json.loads(output.splitlines()[-1]))


def measure_first_byte_latency(context: Context) -> TargetResults:
    """The origin sends only a fifth of the page, so the request times out if the proxy waits for the whole body."""
    page = (context.root / "page").read_bytes()
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        servers.run_proxy(context.command, server.getsockname()[1]) as proxy,
        closing(proxy.send_request("/")) as client,
        server.accept()[0] as origin,
    ):
        origin.recv(servers.MIB)
        response_headers = (
            f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {len(page)}\r\n\r\n"
        )
        start_time = time.perf_counter()
        origin.sendall(response_headers.encode() + page[: len(page) // 5])
        markdown = client.getresponse().read1()
        latency_ms = (time.perf_counter() - start_time) * 1000
    yield bool(markdown), f"first Markdown after {latency_ms:.1f} ms, with four fifths of the page unsent"


def measure_gigabyte_pages(context: Context) -> TargetResults:
    huge_digest = context.compute_expected_digest("huge")
    bomb_digest = hashlib.sha256(b"x" * GIGABYTE + b"\n").digest()
    for file_name, expected_digest in [
        ("huge", huge_digest),
        ("gzip/huge.gz", huge_digest),
        ("gzip/bomb.gz", bomb_digest),
    ]:
        with servers.run_proxy(context.command, context.origin.port) as proxy:
            is_correct = proxy.fetch_digest("/" + file_name.removesuffix(".gz")) == expected_digest
            peak_mib = proxy.read_peak_mib()
        sent_megabytes = (context.root / file_name).stat().st_size / 1e6
        description = f"peak {peak_mib:.1f} MiB, correct body: {is_correct}"
        yield is_correct and peak_mib < 32, f"1 GB page sent as {sent_megabytes:.0f} MB: {description}"


def measure_latency_under_load(context: Context) -> TargetResults:
    core_count = os.cpu_count() or 1
    with servers.run_proxy(context.command, context.origin.port) as proxy, ThreadPoolExecutor(core_count) as pool:
        downloads = [pool.submit(proxy.fetch_digest, "/gzip/huge") for _ in range(core_count)]
        latencies_ms = []
        while not any(download.done() for download in downloads):
            start_time = time.perf_counter()
            proxy.fetch_digest("/small")
            latencies_ms.append((time.perf_counter() - start_time) * 1000)
            time.sleep(0.01)
        for download in downloads:
            download.result()
    description = f"median {statistics.median(latencies_ms):.1f} ms, slowest {max(latencies_ms):.1f} ms"
    yield (
        max(latencies_ms) < 100,
        f"{len(latencies_ms)} small requests while each core converts a 1 GB page: {description}",
    )


def measure_library_throughput(baseline: str, page: Path) -> float:
    """Returns the library's bytes per CPU second in the best of three runs, which is the strictest baseline."""
    page_bytes = page.stat().st_size
    repeat_count = GIGABYTE // page_bytes
    run_seconds = []
    for _ in range(3):
        start_seconds = read_child_cpu_seconds()
        subprocess.run([baseline, page, str(repeat_count)], check=True)
        run_seconds.append(read_child_cpu_seconds() - start_seconds)
    return repeat_count * page_bytes / min(run_seconds)


def read_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_throughput(context: Context) -> TargetResults:
    with servers.run_proxy(context.command, context.origin.port) as proxy:
        load_result = context.run_wrk(proxy, "page", 200)
        peak_mib = proxy.read_peak_mib()
        cpu_seconds = proxy.read_cpu_seconds()
    yield load_result.is_successful() and peak_mib < 128, f"200 connections: {load_result}, peak {peak_mib:.1f} MiB"

    page = context.root / "page"
    proxy_rate = load_result.requests * page.stat().st_size / cpu_seconds
    library_rate = measure_library_throughput(context.baseline, page)
    description = f"proxy {proxy_rate / 1e6:.0f} MB, library {library_rate / 1e6:.0f} MB"
    yield proxy_rate >= 0.6 * library_rate, f"per CPU second: {description}, {proxy_rate / library_rate:.0%}"


def measure_origin_reloads(context: Context) -> TargetResults:
    with servers.run_proxy(context.command, context.origin.port) as proxy, ThreadPoolExecutor() as pool:
        load_future = pool.submit(context.run_wrk, proxy, "small", 50)
        for _ in range(10):
            time.sleep(context.load_seconds / 11)
            os.kill(context.origin.pid, signal.SIGHUP)
        load_result = load_future.result()
        yield load_result.is_successful(), f"50 connections over ten reloads of nginx: {load_result}"


def measure_file_descriptor_limits(context: Context) -> TargetResults:
    for kind, limits in [("soft", "1024:"), ("hard", "1024:1024")]:
        with servers.run_proxy(context.command, context.origin.port, ["prlimit", f"--nofile={limits}"]) as proxy:
            load_result = context.run_wrk(proxy, "page", 1000)
            peak_mib = proxy.read_peak_mib()
        description = f"{load_result}, peak {peak_mib:.0f} MiB"
        yield load_result.is_successful(), f"1,000 connections at a {kind} limit of 1,024 files: {description}"


def measure_huge_tags(context: Context) -> TargetResults:
    link_url = pages.MEMORY_INTENSIVE_PAGES["link"].split(b"'")[1]
    for name, markdown, max_mib in [("image", b"Gull\n", 384), ("link", b"[Tides](%s)\n" % link_url, 1024)]:
        with servers.run_proxy(context.command, context.origin.port) as proxy, ThreadPoolExecutor(20) as pool:
            digests = set(pool.map(proxy.fetch_digest, [f"/gzip/{name}"] * 20))
            is_correct = digests == {hashlib.sha256(markdown).digest()}
            peak_mib = proxy.read_peak_mib()
        description = f"peak {peak_mib:.0f} MiB, correct bodies: {is_correct}"
        megabytes = len(pages.MEMORY_INTENSIVE_PAGES[name]) / 1e6
        yield (
            is_correct and peak_mib < max_mib,
            f"20 pages at once with one {name} of {megabytes:.0f} MB: {description}",
        )


def measure_full_buffers(context: Context) -> TargetResults:
    with servers.run_proxy(context.command, context.origin.port) as proxy:
        proxy.fetch_digest("/small")
        baseline_mib = proxy.read_peak_mib()
        proxy.fetch_digest("/gzip/buffers")
        extra_mib = proxy.read_peak_mib() - baseline_mib
    yield extra_mib < 40, f"one page that fills every buffer: {extra_mib:.0f} MiB more than a small page"


def measure_stalled_clients(context: Context) -> TargetResults:
    """The clients wait for the response to start, but never read it."""
    for client_count, path, headers, max_mib in [
        (10, "/gzip/lists", servers.MARKDOWN_REQUEST_HEADERS, 128),
        (200, "/gzip/table", servers.MARKDOWN_REQUEST_HEADERS, 256),
        (2000, "/huge", {}, 640),
        (2000, "/large-headers/huge", servers.LARGE_HEADERS, 1500),
    ]:
        with servers.run_proxy(context.command, context.origin.port) as proxy, ExitStack() as stack:
            clients = [stack.enter_context(closing(proxy.send_request(path, headers))) for _ in range(client_count)]
            # The first 12 bytes of a response, such as "HTTP/1.1 200", end with the status code.
            statuses = Counter(int(client.sock.recv(12, socket.MSG_PEEK)[-3:]) for client in clients)
            proxy.wait_until_idle()
            peak_mib = proxy.read_peak_mib()
        yield (
            peak_mib < max_mib,
            f"{client_count} clients that stall on {path}: {dict(statuses)}, peak {peak_mib:.0f} MiB",
        )


# The keys are the values of --only.
MEASUREMENTS = {
    "first_markdown": measure_first_byte_latency,
    "gigabyte_pages": measure_gigabyte_pages,
    "small_beside_huge": measure_latency_under_load,
    "throughput": measure_throughput,
    "reloads": measure_origin_reloads,
    "few_descriptors": measure_file_descriptor_limits,
    "huge_tags": measure_huge_tags,
    "every_buffer": measure_full_buffers,
    "stalled_clients": measure_stalled_clients,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", type=Path, help="a UTF-8 page to use instead of the generated page")
    parser.add_argument("--seconds", type=int, default=10, help="the duration of each wrk run")
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS, default=MEASUREMENTS, help="the measurements to run")
    args = parser.parse_args()
    command = servers.build_binary(SCRIPT_DIRECTORY.parent.parent, "downspout", "--features", "serve")
    baseline = servers.build_binary(SCRIPT_DIRECTORY.parent, "proxy-baseline")
    _, max_open_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max_open_files, max_open_files))

    all_targets_met = True
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        pages.write_site(root, args.page.read_bytes() if args.page else pages.generate_page())
        with servers.run_nginx(root) as origin:
            context = Context(command, baseline, root, origin, args.seconds)
            for name in args.only:
                for is_met, description in MEASUREMENTS[name](context):
                    print("ok    " if is_met else "MISSED", description, flush=True)
                    all_targets_met &= is_met
    return 0 if all_targets_met else 1


if __name__ == "__main__":
    sys.exit(main())

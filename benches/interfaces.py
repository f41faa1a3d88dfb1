"""Benchmarks every mode through every interface, on one core, with pages of 100 bytes to 100 MB.

The pages are slices of the concatenated .html files under a directory. Each output cell is the throughput of the best
round, in MB/s of HTML. Requires Linux, nginx, and `pip install ./python warcio`.
"""

import argparse
import http.client
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import downspout
from harness import Page, pin_to_cores, write_archive
from proxy import servers

# The number of pages to convert for each page size in bytes.
PAGE_COUNTS = {100: 5000, 10_000: 1000, 1_000_000: 20, 100_000_000: 1}
# The benchmark that starts one process per page converts at most this many pages, and extrapolates.
MAX_PROCESS_COUNT = 200
CHUNK_SIZE_CHARS = "1500"
CHUNK_SIZE_TOKENS = "256"


class ModeArguments(NamedTuple):
    flags: list[str]
    keywords: dict[str, Any]


# The command-line flags and the Python keyword arguments for each output column. `speed interfaces` prints the same
# columns.
MODES = {
    "balanced": ModeArguments(["--mode", "balanced"], {}),
    "minimal": ModeArguments(["--mode", "minimal"], {"mode": "minimal"}),
    "--rich": ModeArguments(["--mode", "balanced", "--rich"], {"rich": True}),
    "agent": ModeArguments(["--mode", "agent"], {"mode": "agent"}),
    "main": ModeArguments(["--mode", "main"], {"mode": "main"}),
}


def sample_pages(text: str, size: int) -> list[Page]:
    """Returns random slices of `text` of `size` bytes. Each starts at a `<p>`, to avoid starting in a tag or script."""
    rng = random.Random(0)
    pages = []
    text *= size // len(text) + 2
    for index in range(PAGE_COUNTS[size]):
        start = text.index("<p>", rng.randrange(len(text) - size - size // 10))
        html = text[start : start + size].encode()[:size].decode(errors="ignore").encode()
        pages.append(Page(f"https://example.org/{index}.html", html))
    return pages


def measure_seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


@dataclass
class Benchmark:
    """Each `measure_` method returns the seconds that one interface takes to convert all `pages` in a mode."""

    command: str
    tokenizer: str
    root: Path
    pages: list[Page]
    origin_port: int

    def write_inputs(self) -> None:
        (self.root / "pages").mkdir()
        with open(self.root / "pages.jsonl", "w", encoding="utf-8") as records:
            for index, (url, html) in enumerate(self.pages):
                (self.root / f"pages/{index}.html").write_bytes(html)
                print(json.dumps({"url": url, "html": html.decode()}, ensure_ascii=False), file=records)
        write_archive(self.pages, self.root / "pages.warc.gz")

    def measure_command(self, mode: str, *arguments: str) -> float:
        command = [self.command, *MODES[mode].flags, "--max-record-size", str(1 << 30), *arguments]
        return measure_seconds(
            lambda: subprocess.run(
                command, cwd=self.root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
            )
        )

    def measure_process_per_page(self, mode: str) -> float:
        process_count = min(len(self.pages), MAX_PROCESS_COUNT)
        seconds = sum(
            self.measure_command(mode, "--encoding", "utf-8", f"pages/{index}.html") for index in range(process_count)
        )
        return seconds * len(self.pages) / process_count

    def measure_directory(self, mode: str) -> float:
        with tempfile.TemporaryDirectory() as output_directory:
            return self.measure_command(mode, "--encoding", "utf-8", "pages", "-o", output_directory)

    def measure_json_lines(self, mode: str) -> float:
        return self.measure_command(mode, "--jsonl", "pages.jsonl")

    def measure_warc(self, mode: str) -> float:
        return self.measure_command(mode, "pages.warc.gz")

    def measure_chunks(self, mode: str) -> float:
        return self.measure_command(mode, "--encoding", "utf-8", "--chunks", CHUNK_SIZE_CHARS, "pages")

    def measure_token_chunks(self, mode: str) -> float:
        flags = ["--chunks", CHUNK_SIZE_TOKENS, "--tokenizer", self.tokenizer]
        return self.measure_command(mode, "--encoding", "utf-8", *flags, "pages")

    def measure_python(self, mode: str) -> float:
        texts = [page.html.decode() for page in self.pages]
        return measure_seconds(lambda: sum(len(downspout.to_markdown(text, **MODES[mode].keywords)) for text in texts))

    def measure_proxy(self, mode: str) -> float:
        """Returns the proxy's CPU time, not wall time, because the origin and the client share its core."""
        with (
            servers.run_proxy(self.command, self.origin_port, flags=MODES[mode].flags) as proxy,
            closing(http.client.HTTPConnection(proxy.address)) as client,
        ):
            for index in range(len(self.pages)):
                client.request("GET", f"/pages/{index}.html", headers=servers.MARKDOWN_REQUEST_HEADERS)
                response = client.getresponse()
                response.read()
                if not response.headers["Content-Type"].startswith("text/markdown"):
                    raise SystemExit(f"the proxy's response is not Markdown (status {response.status})")
            return proxy.read_cpu_seconds()


INTERFACES = {
    "the command, for each page": Benchmark.measure_process_per_page,
    "a directory": Benchmark.measure_directory,
    "JSON Lines": Benchmark.measure_json_lines,
    "a gzipped WARC file": Benchmark.measure_warc,
    "a directory to chunks": Benchmark.measure_chunks,
    "a directory to token chunks": Benchmark.measure_token_chunks,
    "Python": Benchmark.measure_python,
    "the proxy": Benchmark.measure_proxy,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("downspout", type=Path, help="a release build of the command, with the feature `serve`")
    parser.add_argument("speed", type=Path, help="the release build of this crate's `speed`")
    parser.add_argument("tokenizer", type=Path, help="a Hugging Face tokenizer.json")
    parser.add_argument("data", type=Path, help="a directory of .html files")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--sizes", type=int, nargs="+", choices=PAGE_COUNTS, default=list(PAGE_COUNTS))
    args = parser.parse_args()
    paths = sorted(args.data.rglob("*.html"))
    random.Random(0).shuffle(paths)
    text = "".join(path.read_text(encoding="utf-8", errors="replace") for path in paths)
    command, tokenizer = str(args.downspout.resolve()), str(args.tokenizer.resolve())
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as directory, pin_to_cores(1), servers.run_nginx(Path(directory)) as origin:
            benchmark = Benchmark(command, tokenizer, Path(directory), sample_pages(text, size), origin.port)
            benchmark.write_inputs()
            title = f"{len(benchmark.pages):,} of {size:,} bytes"
            print(f"\n{title:28}", *(f"{mode:>8}" for mode in MODES), flush=True)
            subprocess.run([args.speed, "interfaces", "--rounds", str(args.rounds), f"{directory}/pages"], check=True)
            for name, measure in INTERFACES.items():
                rounds = [[measure(benchmark, mode) for mode in MODES] for _ in range(args.rounds)]
                speeds = (size * len(benchmark.pages) / 1e6 / min(times) for times in zip(*rounds))
                print(f"{name:28}", *(f"{speed:8.1f}" for speed in speeds), flush=True)


if __name__ == "__main__":
    main()

"""Benchmarks the Python package and the command's WARC input against other libraries.

Also checks that Python, WARC input and single-page conversion produce the same Markdown. The data set is the one that
`training/train.py` uses. The benchmarks are interleaved, and the best round of each is reported. Requires Linux, two
cores, GNU time, and `pip install ./python html-to-markdown resiliparse warcio`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import downspout
import html_to_markdown
from fastwarc.warc import ArchiveIterator, WarcRecordType
from harness import MEDIA_TYPE, Page, pin_to_cores, write_archive
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import bytes_to_str


class Benchmark(NamedTuple):
    core_count: int
    run: Callable[[], object]


def compare_throughput(
    benchmarks: dict[str, Benchmark], megabytes: float, rounds: int, prepare: Callable[[], None] = lambda: None
) -> None:
    """Prints each benchmark's throughput, and its speedup over the first benchmark. `prepare` is not timed."""
    best_seconds = dict.fromkeys(benchmarks, float("inf"))
    for _ in range(rounds):
        for name, (core_count, run) in benchmarks.items():
            prepare()
            with pin_to_cores(core_count):
                start = time.perf_counter()
                run()
                best_seconds[name] = min(best_seconds[name], time.perf_counter() - start)
    baseline_seconds = next(iter(best_seconds.values()))
    for name, seconds in best_seconds.items():
        print(f"{name:44}{megabytes / seconds:5.0f} MB/s{baseline_seconds / seconds:6.2f}", flush=True)
    print()


def compare_python_libraries(pages: list[Page], megabytes: float, rounds: int) -> None:
    texts: list[str] = []

    def decode_pages() -> None:
        """Creates new strings for each run, because CPython caches the UTF-8 encoding of a string on first use."""
        texts[:] = (page.html.decode(errors="replace") for page in pages)

    def make_threaded_benchmark(thread_count: int, convert: Callable[[str], object]) -> Benchmark:
        def run() -> None:
            with ThreadPoolExecutor(thread_count) as pool:
                # Consumes the results without keeping them.
                deque(pool.map(convert, texts), maxlen=0)

        return Benchmark(thread_count, run)

    convert_main_content = partial(downspout.to_markdown, mode="main")
    full_page_benchmarks = {
        "html-to-markdown": make_threaded_benchmark(1, html_to_markdown.convert),
        "downspout.to_markdown": make_threaded_benchmark(1, downspout.to_markdown),
        "downspout.to_markdown, two threads": make_threaded_benchmark(2, downspout.to_markdown),
    }
    main_content_benchmarks = {
        "Resiliparse, main_content": make_threaded_benchmark(1, partial(extract_plain_text, main_content=True)),
        "downspout, main mode": make_threaded_benchmark(1, convert_main_content),
        "downspout, main mode, two threads": make_threaded_benchmark(2, convert_main_content),
    }
    compare_throughput(full_page_benchmarks, megabytes, rounds, decode_pages)
    compare_throughput(main_content_benchmarks, megabytes, rounds, decode_pages)


def extract_with_fastwarc_and_resiliparse(archive: Path) -> None:
    with archive.open("rb") as file, open(os.devnull, "w") as output:
        for record in ArchiveIterator(file, record_types=WarcRecordType.response):
            html = bytes_to_str(record.reader.read(), record.http_charset or "utf-8")
            text = extract_plain_text(html, main_content=True)
            print(json.dumps({"url": record.headers["WARC-Target-URI"], "text": text}), file=output)


def measure_peak_mib(command: list[str], content: bytes, copy_count: int) -> float:
    """Returns the peak memory of `command` in MiB, with `copy_count` copies of `content` on standard input."""
    timed_command = ["/usr/bin/time", "--format", "%M", *command]
    process = subprocess.run(
        timed_command, input=content * copy_count, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return int(process.stderr.split()[-1]) / 1024


def count_differences(pages: list[Page], command: list[str], archive: Path) -> int:
    """Returns the number of `pages` whose Markdown is not the same through every interface."""

    def run_command(*arguments: str, html: bytes = b"") -> bytes:
        return subprocess.run([*command, *arguments], input=html, capture_output=True, check=True).stdout

    lines = run_command(str(archive)).splitlines()
    records = downspout.read_warc(archive, mode="main")
    difference_count = 0
    for (url, html), line, record in zip(pages, lines, records, strict=True):
        command_markdown = run_command("--base-url", url, "--encoding", "utf-8", html=html).decode()
        python_markdown = downspout.to_markdown(html, mode="main", url=url, content_type=MEDIA_TYPE)
        if len({command_markdown, python_markdown, json.loads(line)["markdown"], record.markdown}) > 1:
            difference_count += 1
    return difference_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("downspout", help="the release build of the command")
    parser.add_argument("data", type=Path, help="a directory of .html files, each with a .json file that has its URL")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    paths = sorted(args.data.rglob("*.html"))
    urls = [json.loads(path.with_suffix(".json").read_text())["url"] or "https://example.org/" for path in paths]
    pages = [Page(url, path.read_bytes()) for url, path in zip(urls, paths)]
    megabytes = sum(len(page.html) for page in pages) / 1e6
    compare_python_libraries(pages, megabytes, args.rounds)

    command = [args.downspout, "--mode", "main"]
    with tempfile.TemporaryDirectory() as directory:
        archive = Path(directory, "pages.warc.gz")
        write_archive(pages, archive)
        convert_with_command = partial(
            subprocess.run, [*command, archive], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
        )
        benchmarks = {
            "FastWARC with Resiliparse": Benchmark(1, partial(extract_with_fastwarc_and_resiliparse, archive)),
            "downspout.read_warc": Benchmark(1, lambda: sum(1 for _ in downspout.read_warc(archive, mode="main"))),
            "the command, one core": Benchmark(1, convert_with_command),
            "the command, two cores": Benchmark(2, convert_with_command),
        }
        compare_throughput(benchmarks, megabytes, args.rounds)
        for copy_count in (1, 10, 30):
            peak_mib = measure_peak_mib(command, archive.read_bytes(), copy_count)
            print(f"the archive {copy_count} times: {peak_mib:.0f} MiB")
        difference_count = count_differences(pages, command, archive)
    print(f"{difference_count} of {len(pages)} pages differ between Python, WARC and single-page conversion")
    sys.exit(difference_count > 0)


if __name__ == "__main__":
    main()

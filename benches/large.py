#!/usr/bin/env python3
"""Times the command on one large page beside the peers, and measures peak memory. Needs GNU time.

The page is the .html files of a folder, end to end, repeated up to 25 MB or more.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

PAGE_SIZE = 25_000_000
PIPED_SIZE = 1_000_000_000


def wall_time(command: list[str], page: Path) -> float:
    with page.open() as source:
        start = time.perf_counter()
        subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


def peak_memory(command: list[str], html: bytes, copies: int = 1) -> float:
    """MiB, with the page piped in so many times over."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(["time", "-f", "%M", *command], **pipes) as process:
        for _ in range(copies):
            process.stdin.write(html)
        report = process.communicate()[1]
    if process.returncode:
        raise SystemExit(report.decode())
    return int(report.split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("downspout", help="the release build of the command")
    parser.add_argument("peer", help="the release build of this crate's `peer`")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=31)
    args = parser.parse_args()
    # Whatever charset the first page declares is not that of them all.
    downspout = [args.downspout, "--encoding", "utf-8"]
    timed = {"mdream": [args.peer, "mdream"], "downspout": downspout, "downspout --jobs 1": [*downspout, "--jobs", "1"]}
    for folder in args.folders:
        html = b"".join(path.read_bytes() for path in sorted(folder.glob("*.html")))
        html *= -(-PAGE_SIZE // len(html))
        with tempfile.NamedTemporaryFile() as page:
            Path(page.name).write_bytes(html)
            rounds = [[wall_time(command, Path(page.name)) for command in timed.values()] for _ in range(args.rounds)]
        times = dict(zip(timed, zip(*rounds)))
        print(f"{folder}: {len(html) / 1e6:.1f} MB")
        for name, command in timed.items():
            best, median = (pick(times["mdream"]) / pick(times[name]) for pick in (min, statistics.median))
            speed = f"best {min(times[name]) * 1000:.0f} ms, x mdream: best {best:.2f}, median {median:.2f}"
            print(f"  {name:20}{peak_memory(command, html):7.1f} MiB  {speed}")
        for peer in ["mdka", "htmd", "fast_html2md"]:
            print(f"  {peer:20}{peak_memory([args.peer, peer], html):7.1f} MiB")
        for name in ["downspout", "downspout --jobs 1"]:
            print(f"  {name:20}{peak_memory(timed[name], html, -(-PIPED_SIZE // len(html))):7.1f} MiB for 1 GB")


if __name__ == "__main__":
    main()

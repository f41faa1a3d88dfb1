#!/usr/bin/env python3
"""Builds the command and the wheel with profile-guided optimization, into target/pgo.

Each artifact is built twice. The first build is instrumented, and records a profile while converting a directory of
typical pages. The second build is optimized with that profile. Requires pip and llvm-profdata.
"""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OUTPUT_DIRECTORY = ROOT / "target" / "pgo"
MODES = ["balanced", "agent", "main"]
# The name of the tokenizer's copy in the input directory.
TOKENIZER_NAME = "tokenizer.json"

# The compiler optimizes code that the profile does not cover for size, not speed. The two workloads therefore use every
# interface except the proxy.
PYTHON_WORKLOAD = """
import pathlib, sys, downspout
input_directory = pathlib.Path(sys.argv[1])
tokenizer = input_directory / sys.argv[2]
modes = sys.argv[3:]
for mode in modes:
    for page in (input_directory / "pages").iterdir():
        html = page.read_bytes()
        downspout.to_markdown(html.decode(errors="replace"), mode=mode)
        downspout.to_document(html, mode=mode, encoding="utf-8")
        downspout.to_chunks(html, 1500, mode=mode, encoding="utf-8")
    list(downspout.read_warc(input_directory / "pages.warc.gz", mode=mode))
for page in (input_directory / "pages").iterdir():
    downspout.to_chunks(page.read_bytes(), 256, tokenizer=tokenizer, encoding="utf-8")
"""
COMMAND_WORKLOAD = [
    ["--encoding", "utf-8", "pages", "-o", "markdown"],
    ["--encoding", "utf-8", "--chunks", "1500", "pages"],
    ["--encoding", "utf-8", "--chunks", "256", "--tokenizer", TOKENIZER_NAME, "pages"],
    ["--jsonl", "pages.jsonl"],
    ["pages.warc.gz"],
]

Environment = dict[str, str]


def write_inputs(pages: list[Path], directory: Path) -> None:
    """Writes `pages` to `directory` as HTML files, as JSON Lines and as a gzipped WARC file."""
    (directory / "pages").mkdir()
    with open(directory / "pages.jsonl", "w") as records, open(directory / "pages.warc.gz", "wb") as archive:
        for index, page in enumerate(pages):
            html = page.read_bytes()
            url = f"https://example.org/{index}"
            (directory / "pages" / f"{index}.html").write_bytes(html)
            print(json.dumps({"url": url, "html": html.decode(errors="replace")}), file=records)
            response = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n" + html
            headers = ["WARC/1.1", "WARC-Type: response", f"WARC-Target-URI: {url}", f"Content-Length: {len(response)}"]
            record = "\r\n".join(headers).encode() + b"\r\n\r\n" + response + b"\r\n\r\n"
            archive.write(gzip.compress(record))


def query_rustc(request: str) -> str:
    """Returns the output of `rustc --print` for `request`."""
    return subprocess.check_output(["rustc", "--print", request], cwd=ROOT, text=True).strip()


def build_command(environment: Environment, artifact_directory: Path) -> None:
    """Builds the `downspout` executable, and copies it to `artifact_directory`."""
    subprocess.run(
        ["cargo", "build", "--locked", "--release", "--features", "serve"], cwd=ROOT, env=environment, check=True
    )
    release_directory = Path(environment["CARGO_TARGET_DIR"], environment["CARGO_BUILD_TARGET"], "release")
    executable = shutil.which("downspout", path=release_directory)
    if executable is None:
        sys.exit(f"no downspout executable in {release_directory}")
    shutil.copy(executable, artifact_directory)


def run_command_workload(artifact_directory: Path, input_directory: Path) -> None:
    for mode in MODES:
        for arguments in COMMAND_WORKLOAD:
            # The profile counters are not atomic, so several threads would lose counts.
            command = [str(artifact_directory / "downspout"), "--jobs", "1", "--mode", mode, *arguments]
            subprocess.run(command, cwd=input_directory, stdout=subprocess.DEVNULL, check=True)


def build_wheel(environment: Environment, artifact_directory: Path) -> None:
    pip_command = [
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--wheel-dir",
        str(artifact_directory),
        str(ROOT / "python"),
    ]
    subprocess.run(pip_command, env=environment, check=True)


def run_wheel_workload(artifact_directory: Path, input_directory: Path) -> None:
    shutil.unpack_archive(next(artifact_directory.glob("*.whl")), artifact_directory, "zip")
    command = [sys.executable, "-c", PYTHON_WORKLOAD, str(input_directory), TOKENIZER_NAME, *MODES]
    subprocess.run(command, cwd=artifact_directory, check=True)


def build_with_pgo(
    build: Callable[[Environment, Path], None],
    run_workload: Callable[[Path, Path], None],
    input_directory: Path,
    llvm_profdata: str,
) -> None:
    """Builds an instrumented artifact, profiles it with `run_workload`, and builds the optimized artifact."""
    # With an explicit target, the flags do not apply to build scripts, which would otherwise be profiled too.
    cargo_variables = {
        "CARGO_TARGET_DIR": str(OUTPUT_DIRECTORY / "build"),
        "CARGO_BUILD_TARGET": query_rustc("host-tuple"),
    }

    def make_environment(rustc_flag: str) -> Environment:
        return {**os.environ, **cargo_variables, "CARGO_ENCODED_RUSTFLAGS": rustc_flag}

    with tempfile.TemporaryDirectory() as name:
        work_directory = Path(name)
        raw_profiles = work_directory / "counts"
        profile = work_directory / "merged.profdata"
        build(make_environment(f"-Cprofile-generate={raw_profiles}"), work_directory)
        run_workload(work_directory, input_directory)
        subprocess.run([llvm_profdata, "merge", "--output", profile, raw_profiles], check=True)
        build(make_environment(f"-Cprofile-use={profile}"), OUTPUT_DIRECTORY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a directory of representative .html files; 100 are enough")
    parser.add_argument(
        "--tokenizer",
        type=Path,
        default=ROOT / "tests" / "tokenizer.json",
        help="the tokenizer.json with which to profile chunking; use one of the same kind as in production",
    )
    args = parser.parse_args()
    pages = sorted(args.pages.rglob("*.html"))
    if not pages:
        parser.error(f"{args.pages} contains no .html files")
    # The profile format depends on the LLVM version, so the Rust toolchain's own `llvm-profdata` has priority.
    toolchain_directory = Path(query_rustc("target-libdir")).with_name("bin")
    llvm_profdata = shutil.which("llvm-profdata", path=toolchain_directory) or shutil.which("llvm-profdata")
    if llvm_profdata is None:
        sys.exit("llvm-profdata is missing: run `rustup component add llvm-tools`, or add LLVM's to PATH")
    OUTPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        input_directory = Path(name)
        write_inputs(pages, input_directory)
        shutil.copy(args.tokenizer, input_directory / TOKENIZER_NAME)
        build_with_pgo(build_command, run_command_workload, input_directory, llvm_profdata)
        build_with_pgo(build_wheel, run_wheel_workload, input_directory, llvm_profdata)
    shutil.rmtree(OUTPUT_DIRECTORY / "build")
    print(f"The command and the wheel are in {OUTPUT_DIRECTORY}")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Time many small pages, as files and as records, on one core and on two. Needs Linux and an idle machine."""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SENTENCE = "the tide rose over a low wall and ran down to rain barrels behind our café by noon"
WORDS = SENTENCE.split()
PAGES_PER_FOLDER = 100


def make_page(rng, size):
    def words(count):
        return " ".join(rng.choices(WORDS, k=count))

    def link():
        return f'<a class="link" href="/{rng.choice(WORDS)}/{rng.randrange(1000)}">{words(2)}</a>'

    def row(cell):
        return "<tr>" + "".join(f"<{cell}>{words(2)}</{cell}>" for _ in range(3)) + "</tr>"

    def paragraph():
        return f"<p>{words(30)} {link()}, {words(20)} <em>{words(2)}</em> &amp; {words(15)}.</p>"

    def heading():
        return f"<h2>{words(4)}</h2>"

    def items():
        return "<ul>" + "".join(f"<li>{link()} {words(5)}</li>" for _ in range(4)) + "</ul>"

    def table():
        return f"<table>{row('th')}{row('td')}{row('td')}</table>"

    page = f'<!doctype html><html><head><meta charset="utf-8"><title>{words(5)}</title></head><body>\n'
    while len(page) < size:
        page += rng.choices([paragraph, heading, items, table], weights=[6, 2, 2, 1])[0]() + "\n"
    return page + "</body></html>\n"


def write_inputs(folder, pages, size):
    rng = random.Random(0)
    with open(folder / "pages.jsonl", "w", encoding="utf-8") as records:
        for number in range(pages):
            name, html = f"{number // PAGES_PER_FOLDER}/{number}.html", make_page(rng, size)
            path = folder / "pages" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(html, encoding="utf-8")
            print(json.dumps({"url": f"https://example.org/{name}", "html": html}, ensure_ascii=False), file=records)


def seconds(command, cores, folder):
    """Pins the whole process, so that its reading and writing threads cannot borrow another core."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    os.sync()
    os.sched_setaffinity(0, cores)
    start = time.perf_counter()
    subprocess.run([*command, "--jobs", str(len(cores))], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("program", type=Path, help="a release build of downspout")
    parser.add_argument("--pages", type=int, default=10_000, help="how many pages")
    parser.add_argument("--size", type=int, default=8000, help="characters in a page")
    parser.add_argument("--runs", type=int, default=9, help="the median of this many runs counts")
    parser.add_argument("--dir", default=tempfile.gettempdir(), help="a folder on the file system to use")
    args = parser.parse_args()

    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        parser.error("this machine has one core")
    one_core, two_cores = cores[:1], cores[:2]
    forms = {"files": ["-o", "out", "pages"], "records": ["--jsonl", "pages.jsonl", "-o", "out/pages.jsonl"]}

    with tempfile.TemporaryDirectory(dir=args.dir) as name:
        folder = Path(name)
        write_inputs(folder, args.pages, args.size)
        print("| Form | One core | Two cores | Speed-up |\n| --- | --- | --- | --- |")
        for form, flags in forms.items():
            command = [args.program.resolve(), *flags]
            # The two alternate, so that a change in the machine's load touches both.
            runs = [[seconds(command, cores, folder) for cores in (one_core, two_cores)] for _ in range(args.runs)]
            one, two = map(statistics.median, zip(*runs))
            print(f"| {form} | {one:.2f} s | {two:.2f} s | {one / two:.2f} |")


if __name__ == "__main__":
    main()

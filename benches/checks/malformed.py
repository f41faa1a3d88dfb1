"""Measures how often malformed HTML is repaired as a browser repairs it.

Each input is converted twice: unchanged, and after lexbor has parsed and serialized it. The two outputs must be equal.
An input is not counted if both outputs are empty, or if a second pass through lexbor would change it again.
"""

import argparse
import re
from difflib import unified_diff

from converter import convert_html
from documents import add_sources_argument, read_documents
from selectolax.lexbor import LexborHTMLParser


def repair_html(html: str) -> str:
    return LexborHTMLParser(html).html or ""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources_argument(parser)
    parser.add_argument("--show", action="store_true", help="print each difference")
    parser.add_argument("--min-percent", type=float, default=0, help="fail if fewer of the outputs are equal")


def run_check(args: argparse.Namespace) -> bool:
    input_count = equal_count = 0
    for name, source_html in read_documents(args.sources):
        # lexbor parses `noscript` with scripting disabled, and converters differ by design on that flag.
        html = re.sub(r"(?is)<noscript\b.*?</noscript\s*>", "", source_html)
        repaired_html = repair_html(html)
        if repaired_html != repair_html(repaired_html):
            continue
        actual, expected = convert_html(args.command, html), convert_html(args.command, repaired_html)
        if actual is None or expected is None:
            differences = ["the converter failed"]
        elif actual.strip() or expected.strip():
            differences = list(
                unified_diff(expected.split("\n"), actual.split("\n"), "repaired", "original", lineterm="")
            )
        else:
            continue
        input_count += 1
        equal_count += not differences
        if differences and args.show:
            print(f"{name}: {html[:200]!r}", *differences, sep="\n  ")
    percent = 100 * equal_count / max(input_count, 1)
    print(f"{equal_count}/{input_count} outputs equal ({percent:.1f}%)")
    return input_count > 0 and percent >= args.min_percent

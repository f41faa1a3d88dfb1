"""Counts the differences between each page and its rendered Markdown.

lexbor parses the page, cmark-gfm renders the Markdown, and the two texts are aligned character by character. A fault
is a lost image, or a span of text that is lost, added or joined to adjacent text, or that has lost its emphasis, link,
code, heading level, list depth, quote depth or table column. The choice of Markdown syntax is not compared.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from converter import convert_html
from documents import add_sources_argument, read_documents
from rapidfuzz.distance import Levenshtein
from scoring import render_html
from styled_text import StyledText, parse_styled_text

# Converters differ by design on this markup, so these substitutions remove it from the input.
NORMALIZATIONS = [
    (r"<(math|select|textarea|button|video|audio|canvas|noscript|iframe|object|svg|title|rp|rt)\b.*?</\1\s*>", ""),
    (r"<(input|base)\b[^>]*>|<\?xml\b[^>]*>", ""),
    (r"(?<=\s)(shadowrootmode|xmlns)(?=\s*=)|math/tex", "x"),
    (r"<(/?)(?:sup|sub|q|u|ins|mark|kbd)(?=[\s>])", r"<\1span"),
    (r"<(/?)tfoot\b", r"<\1tbody"),
    (r"(?<=\s)(style|class|role|title|colspan|rowspan|srcset|data-[\w-]+|aria-[\w-]+)(?=\s*=)", r"x\1x"),
    (r"(?<=\s)hidden(?=[\s=>])", "xhidden"),
    # An image whose `src` is missing, empty or a data URL.
    (r"""<img\b(?![^>]*\ssrc\s*=\s*["']?\s*(?!data:)[^\s"'>])(?:"[^"]*"|[^>])*>""", ""),
]
COMPARED_STYLE_FIELDS = (
    "bold",
    "italic",
    "strikethrough",
    "code",
    "link",
    "heading",
    "list_depth",
    "quote_depth",
    "column",
)
# Differences of one kind that are at most this many characters apart are one fault.
MAX_MERGE_DISTANCE = 12
# A shorter match between two edits is likely to be a coincidence, so its styles are not compared.
MIN_MATCH_LENGTH = 4


class Difference(NamedTuple):
    kind: str
    expected_start: int
    expected_end: int
    actual_start: int


class Fault(NamedTuple):
    kind: str
    description: str


def normalize_html(html: str) -> str:
    for pattern, replacement in NORMALIZATIONS:
        html = re.sub(pattern, replacement, html, flags=re.IGNORECASE | re.DOTALL)
    return html


def find_differences(expected: StyledText, actual: StyledText) -> Iterator[Difference]:
    """Yields each edit between the texts, and each lost word boundary or style within their matching spans."""
    expected_text, actual_text = "".join(expected.characters), "".join(actual.characters)
    opcodes = Levenshtein.opcodes(expected_text, actual_text, score_hint=256).as_list()
    for operation, start, end, actual_start, actual_end in opcodes:
        if operation != "equal":
            # A list in a table cell can only be written with its markers as text.
            is_list_marker = (
                operation == "insert"
                and actual.styles[actual_start].is_in_cell
                and re.fullmatch(r"[-\d.]+", actual_text[actual_start:actual_end])
            )
            if not is_list_marker:
                yield Difference("text", start, end, actual_start)
        elif end - start >= min(MIN_MATCH_LENGTH, len(expected_text)):
            for index, actual_index in zip(range(start, end), range(actual_start, actual_end)):
                if index > start and index in expected.word_starts and actual_index not in actual.word_starts:
                    yield Difference("word_boundary", index, index, actual_index)
                expected_style, actual_style = expected.styles[index], actual.styles[actual_index]
                if expected_style != actual_style and expected_text[index].isalnum():
                    for kind in COMPARED_STYLE_FIELDS:
                        if (value := getattr(expected_style, kind)) and value != getattr(actual_style, kind):
                            yield Difference(kind, index, index, actual_index)


def find_faults(html: str, markdown: str) -> Iterator[Fault]:
    expected, actual = parse_styled_text(html), parse_styled_text(render_html(markdown))
    previous_ends: dict[str, int] = {}
    for kind, start, end, actual_start in find_differences(expected, actual):
        if kind not in previous_ends or start - previous_ends[kind] > MAX_MERGE_DISTANCE:
            yield Fault(kind, f"{expected.format_excerpt(start)!r} became {actual.format_excerpt(actual_start)!r}")
        previous_ends[kind] = end
    for url in expected.image_urls - actual.image_urls:
        yield Fault("image", url[:100])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources_argument(parser)
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print the first N faults of each page")
    parser.add_argument("--max-faults", type=int, metavar="N", help="fail if there are more than N faults")


def run_check(args: argparse.Namespace) -> bool:
    fault_counts: Counter[str] = Counter()
    page_count = clean_count = 0
    for name, source_html in read_documents(args.sources):
        html = normalize_html(source_html)
        markdown = convert_html(args.command, html)
        faults = [Fault("error", "the converter failed")] if markdown is None else list(find_faults(html, markdown))
        fault_counts.update(fault.kind for fault in faults)
        page_count += 1
        clean_count += not faults
        for kind, description in faults[: args.show]:
            print(f"{name}: {kind}: {description}")
    print(f"{clean_count}/{page_count} pages clean, {fault_counts.total()} faults {dict(fault_counts.most_common())}")
    return page_count > 0 and (args.max_faults is None or fault_counts.total() <= args.max_faults)

"""Reads HTML documents from the formats in which the data sets are published."""

import argparse
import json
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple

import cmarkgfm

# The input of a tree-construction test, and its sections before the expected tree.
HTML5LIB_TEST_PATTERN = re.compile(r"^#data\n(.*?)\n?^#errors\n(.*?)^#document$", re.DOTALL | re.MULTILINE)


class Document(NamedTuple):
    name: str
    html: str


def read_text(path: Path) -> str:
    """Decodes `path` as UTF-8, without newline translation."""
    return path.read_bytes().decode(errors="replace")


def read_html_file(path: Path) -> Iterator[Document]:
    yield Document(str(path), read_text(path))


def read_json_lines(path: Path) -> Iterator[Document]:
    for record in map(json.loads, path.read_bytes().splitlines()):
        yield Document(record["id"], record["html"])


def read_commonmark_spec(path: Path) -> Iterator[Document]:
    """Yields two documents per example: its HTML, and its Markdown source as text that a converter must escape.

    Examples with raw HTML are skipped, because they contain unclosed tags and elements that Markdown cannot express.
    """
    for example in json.loads(path.read_bytes()):
        if "<!-- raw HTML omitted -->" not in cmarkgfm.markdown_to_html(example["markdown"]):
            literal = escape(example["markdown"].strip("\n"), quote=False).replace("\n", "<br>")
            yield Document(f"example-{example['example']}", example["html"])
            yield Document(f"literal-{example['example']}", f"<p>{literal}</p>")


def read_html5lib_tests(path: Path) -> Iterator[Document]:
    """Yields the input of each test, unless it is a fragment or depends on the scripting flag."""
    for number, (html, sections) in enumerate(HTML5LIB_TEST_PATTERN.findall(read_text(path)), start=1):
        if not re.search("^#(document-fragment|script-)", sections, re.MULTILINE):
            yield Document(f"{path.stem}-{number}", html)


READERS_BY_SUFFIX = {
    ".html": read_html_file,
    ".json": read_commonmark_spec,
    ".dat": read_html5lib_tests,
    ".jsonl": read_json_lines,
}


def add_sources_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        type=Path,
        help="an .html file, a directory of them, CommonMark's spec.json, a .dat file of html5lib-tests, "
        'or a .jsonl file with the fields "id" and "html"',
    )


def read_documents(sources: list[Path]) -> Iterator[Document]:
    """Yields the documents of each file in `sources`, and the .html files under each directory."""
    for source in sources:
        for path in sorted(source.rglob("*.html")) if source.is_dir() else [source]:
            if path.suffix not in READERS_BY_SUFFIX:
                raise ValueError(f"{path} is not a directory, and does not end in {', '.join(READERS_BY_SUFFIX)}")
            yield from READERS_BY_SUFFIX[path.suffix](path)

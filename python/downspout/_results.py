"""The result types."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Metadata:
    """A page's metadata. `date` is the publication date, as in `2031-05-04`."""

    title: str | None = None
    description: str | None = None
    url: str | None = None
    lang: str | None = None
    author: str | None = None
    date: str | None = None
    site: str | None = None
    image: str | None = None
    price: str | None = None
    currency: str | None = None


@dataclass(frozen=True)
class Summary:
    """The statistics and diagnostics of a conversion."""

    bytes_in: int
    bytes_out: int
    charset: str
    bad_bytes: bool
    """Whether any bytes were invalid in `charset` and were replaced with U+FFFD."""
    is_exact: bool
    """Whether nothing was approximated: `bad_bytes` is false, and the four counters below are zero."""
    selected: int
    """The number of outermost elements that matched `select`."""
    no_main_content: bool
    """Whether main mode found no main content, and fell back to agent mode's output."""
    unwritten_text: str | None
    """The location of most of the page's text, if the page has text but the output is empty."""
    window_commits: int
    """The number of lookahead decisions that were made early because the window was full."""
    flattened: int
    """The number of elements nested beyond the depth limit, whose content was merged into their parent."""
    repeats_omitted: int
    """The number of copies of a spanned cell or a URL that were omitted to keep the output proportional."""
    values_cut: int
    """The number of oversized values, such as a title or an id, that were truncated or omitted."""


@dataclass(frozen=True)
class Document:
    """A converted page."""

    markdown: str
    metadata: Metadata
    summary: Summary


@dataclass(frozen=True)
class Chunk:
    """A part of a page that is valid Markdown by itself."""

    markdown: str
    headings: tuple[str, ...]
    """The headings above the chunk's first paragraph, outermost first, as plain text."""
    source: str | None
    """The page's URL, if it was specified."""


def build_chunk(fields: tuple[str, list[str]], source: str | None) -> Chunk:
    markdown, headings = fields
    return Chunk(markdown, tuple(headings), source)


def build_document(fields: tuple[str, dict[str, str], dict[str, Any]]) -> Document:
    markdown, metadata, summary = fields
    return Document(markdown, Metadata(**metadata), Summary(**summary))

"""The generators that drive the native converters one fragment at a time."""

from collections.abc import Callable, Generator, Iterator
from itertools import chain
from typing import TypeAlias

from . import _native
from ._results import Chunk, Document, Metadata, Summary, build_chunk, build_document
from ._sources import Html

MarkdownGenerator: TypeAlias = Generator[str, None, tuple[Metadata, Summary]]


def generate_markdown(fragments: Iterator[Html], page: _native.Page, options: _native.Options) -> MarkdownGenerator:
    first_fragment, fragments = _read_prefix(fragments, page, options)
    converter = _native.Converter(first_fragment, page, options)
    yield from filter(None, map(converter.push, fragments))
    remainder = build_document(converter.finish())
    if remainder.markdown:
        yield remainder.markdown
    return remainder.metadata, remainder.summary


def generate_chunks(
    fragments: Iterator[Html],
    page: _native.Page,
    options: _native.Options,
    chunk_options: _native.ChunkOptions,
    url: str | None,
) -> Iterator[Chunk]:
    chunks = _native.Chunks(*_read_prefix(fragments, page, options), page, options, chunk_options)
    while chunk := chunks.read():
        yield build_chunk(chunk, url)


def drain_markdown(generator: MarkdownGenerator, write: Callable[[str], object]) -> tuple[Metadata, Summary]:
    """Passes each Markdown fragment of `generator` to `write`, and returns the generator's return value."""
    while True:
        try:
            markdown = next(generator)
        except StopIteration as end:
            metadata, summary = end.value
            return metadata, summary
        write(markdown)


def collect_document(generator: MarkdownGenerator) -> Document:
    parts: list[str] = []
    metadata, summary = drain_markdown(generator, parts.append)
    return Document("".join(parts), metadata, summary)


def _read_prefix(
    fragments: Iterator[Html], page: _native.Page, options: _native.Options
) -> tuple[Html, Iterator[Html]]:
    """Reads until the format is known, and rejects any but HTML.

    Returns the prefix that was read, whose type determines text or bytes, and an iterator over the whole input.
    """
    prefix = next(fragments, b"")
    is_complete = False
    while not isinstance(prefix, str) and not _native.check_prefix(bytes(prefix), is_complete, page, options):
        fragment = next(fragments, None)
        is_complete = fragment is None
        prefix = prefix + (fragment.encode() if isinstance(fragment, str) else fragment or b"")
    return prefix, chain([prefix], fragments)

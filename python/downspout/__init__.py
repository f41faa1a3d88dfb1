"""Converts HTML to Markdown, and extracts a page's main content.

>>> to_markdown("<h1>Tides</h1><p>High <b>water</b>")
'# Tides\\n\\nHigh **water**\\n'

Each function accepts options as keyword arguments, as an `Options` object, or both. `url` and `content_type` describe
the individual page, as its HTTP response would. A `str` is already decoded, so a charset that it declares is ignored.
"""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterator
from typing import IO, TYPE_CHECKING

from . import _native
from ._chunking import LengthFunction, TokenizerPath, build_chunk_options
from ._errors import ArchiveError, CharsetError, Error, FormatError, LimitError, OptionError
from ._options import Keywords, Options, merge_options, resolve_url
from ._results import Chunk, Document, Metadata, Summary, build_chunk, build_document
from ._sources import Html, Source, iter_fragments, split_html
from ._streams import collect_document, drain_markdown, generate_chunks, generate_markdown
from ._warc import Archive, Record, WarcFile

if TYPE_CHECKING:
    from typing_extensions import Unpack

__version__ = _native.VERSION

_MAX_SINGLE_CALL_LENGTH = 4 << 20
"""A longer page is converted in fragments, so that Python can handle a signal such as Ctrl-C between them."""

__all__ = [
    "Archive",
    "ArchiveError",
    "CharsetError",
    "Chunk",
    "Document",
    "Error",
    "FormatError",
    "LimitError",
    "Metadata",
    "OptionError",
    "Options",
    "Record",
    "Summary",
    "convert",
    "read_warc",
    "stream",
    "stream_chunks",
    "to_chunks",
    "to_document",
    "to_markdown",
]


def to_markdown(
    html: Html,
    options: Options | None = None,
    *,
    url: str | None = None,
    content_type: str | None = None,
    **keywords: Unpack[Keywords],
) -> str:
    """Converts a page to Markdown.

    Args:
        html: The page, as text or as undecoded bytes.
        options: Reusable options.
        url: The page's URL, against which relative URLs are resolved.
        content_type: The page's `Content-Type` header.
        **keywords: Options that override those in `options`.

    Returns:
        The Markdown.

    Raises:
        OptionError: An argument or option has an invalid value.
        CharsetError: The input is bytes that are not valid UTF-8, and no charset is declared.
        FormatError: The input is bytes in another format, such as PDF.
        LimitError: A tag or comment exceeds `max_tag_size`.
    """
    if _is_long(html):
        return "".join(generate_markdown(*_prepare_long_page(html, options, keywords, url, content_type)))
    return _native.to_markdown(html, _native.Page(url, content_type), merge_options(options, keywords))


def to_document(
    html: Html,
    options: Options | None = None,
    *,
    url: str | None = None,
    content_type: str | None = None,
    **keywords: Unpack[Keywords],
) -> Document:
    """Converts a page to Markdown, and collects its metadata.

    Args:
        html: The page, as text or as undecoded bytes.
        options: Reusable options.
        url: The page's URL, against which relative URLs are resolved.
        content_type: The page's `Content-Type` header.
        **keywords: Options that override those in `options`.

    Returns:
        The Markdown, the metadata and the summary.

    Raises:
        OptionError: An argument or option has an invalid value.
        CharsetError: The input is bytes that are not valid UTF-8, and no charset is declared.
        FormatError: The input is bytes in another format, such as PDF.
        LimitError: A tag or comment exceeds `max_tag_size`.
    """
    if _is_long(html):
        return collect_document(generate_markdown(*_prepare_long_page(html, options, keywords, url, content_type)))
    return build_document(_native.to_document(html, _native.Page(url, content_type), merge_options(options, keywords)))


def stream(
    source: Source,
    options: Options | None = None,
    *,
    url: str | None = None,
    content_type: str | None = None,
    **keywords: Unpack[Keywords],
) -> Generator[str, None, tuple[Metadata, Summary]]:
    """Converts a page incrementally, in constant memory.

    Args:
        source: A file object, or an iterable of `str` or `bytes` fragments.
        options: Reusable options.
        url: The page's URL, against which relative URLs are resolved.
        content_type: The page's `Content-Type` header.
        **keywords: Options that override those in `options`.

    Returns:
        A generator that yields non-empty Markdown fragments. Its return value is the metadata and the summary.

    Raises:
        OptionError: An argument or option has an invalid value.
        CharsetError: The input is bytes that are not valid UTF-8, and no charset is declared.
        FormatError: The input is bytes in another format, such as PDF.
        LimitError: A tag or comment exceeds `max_tag_size`.
    """
    return generate_markdown(iter_fragments(source), _native.Page(url, content_type), merge_options(options, keywords))


def convert(
    source: Source,
    target: IO[str],
    options: Options | None = None,
    *,
    url: str | None = None,
    content_type: str | None = None,
    **keywords: Unpack[Keywords],
) -> tuple[Metadata, Summary]:
    """Converts a page in constant memory, and writes the Markdown to a text file.

    Args:
        source: A file object, or an iterable of `str` or `bytes` fragments.
        target: The text file that receives the Markdown.
        options: Reusable options.
        url: The page's URL, against which relative URLs are resolved.
        content_type: The page's `Content-Type` header.
        **keywords: Options that override those in `options`.

    Returns:
        The metadata and the summary.

    Raises:
        OptionError: An argument or option has an invalid value.
        CharsetError: The input is bytes that are not valid UTF-8, and no charset is declared.
        FormatError: The input is bytes in another format, such as PDF.
        LimitError: A tag or comment exceeds `max_tag_size`.
    """
    return drain_markdown(stream(source, options, url=url, content_type=content_type, **keywords), target.write)


def to_chunks(
    html: Html,
    size: int,
    options: Options | None = None,
    *,
    overlap: int = 0,
    tokenizer: TokenizerPath | None = None,
    length_function: LengthFunction | None = None,
    url: str | None = None,
    content_type: str | None = None,
    **keywords: Unpack[Keywords],
) -> list[Chunk]:
    """Converts a page into chunks, each of which is a valid Markdown document.

    Args:
        html: The page, as text or as undecoded bytes.
        size: The maximum size of a chunk, by default in characters.
        options: Reusable options.
        overlap: The maximum size of the sentences, rows or lines that a chunk repeats from the previous chunk.
        tokenizer: The path of a Hugging Face `tokenizer.json`, whose tokens are the unit instead of characters.
        length_function: Returns the length of a text in any other unit. Its exceptions propagate to the caller.
        url: The page's URL, against which relative URLs are resolved.
        content_type: The page's `Content-Type` header.
        **keywords: Options that override those in `options`.

    Returns:
        The chunks, in document order.

    Raises:
        OptionError: An argument or option has an invalid value.
        CharsetError: The input is bytes that are not valid UTF-8, and no charset is declared.
        FormatError: The input is bytes in another format, such as PDF.
        LimitError: A tag or comment exceeds `max_tag_size`.
    """
    chunk_options = build_chunk_options(size, overlap, tokenizer, length_function)
    source_url = resolve_url(url, options, keywords)
    if _is_long(html):
        arguments = _prepare_long_page(html, options, keywords, url, content_type)
        return list(generate_chunks(*arguments, chunk_options, source_url))
    chunks = _native.to_chunks(html, _native.Page(url, content_type), merge_options(options, keywords), chunk_options)
    return [build_chunk(chunk, source_url) for chunk in chunks]


def stream_chunks(
    source: Source,
    size: int,
    options: Options | None = None,
    *,
    overlap: int = 0,
    tokenizer: TokenizerPath | None = None,
    length_function: LengthFunction | None = None,
    url: str | None = None,
    content_type: str | None = None,
    **keywords: Unpack[Keywords],
) -> Iterator[Chunk]:
    """Converts a page into chunks incrementally, in constant memory.

    Args:
        source: A file object, or an iterable of `str` or `bytes` fragments.
        size: The maximum size of a chunk, by default in characters.
        options: Reusable options.
        overlap: The maximum size of the sentences, rows or lines that a chunk repeats from the previous chunk.
        tokenizer: The path of a Hugging Face `tokenizer.json`, whose tokens are the unit instead of characters.
        length_function: Returns the length of a text in any other unit. Its exceptions propagate to the caller.
        url: The page's URL, against which relative URLs are resolved.
        content_type: The page's `Content-Type` header.
        **keywords: Options that override those in `options`.

    Returns:
        An iterator over the same chunks that `to_chunks` returns.

    Raises:
        OptionError: An argument or option has an invalid value.
        CharsetError: The input is bytes that are not valid UTF-8, and no charset is declared.
        FormatError: The input is bytes in another format, such as PDF.
        LimitError: A tag or comment exceeds `max_tag_size`.
    """
    return generate_chunks(
        iter_fragments(source),
        _native.Page(url, content_type),
        merge_options(options, keywords),
        build_chunk_options(size, overlap, tokenizer, length_function),
        resolve_url(url, options, keywords),
    )


def read_warc(
    file: WarcFile,
    options: Options | None = None,
    *,
    chunk_size: int | None = None,
    chunk_overlap: int = 0,
    tokenizer: TokenizerPath | None = None,
    length_function: LengthFunction | None = None,
    max_record_size: int | None = None,
    **keywords: Unpack[Keywords],
) -> Archive:
    """Converts each HTML response in a WARC file.

    Args:
        file: A path or a binary file object. The archive may be compressed.
        options: Reusable options.
        chunk_size: If set, each record has `chunks` of at most this size instead of `markdown`.
        chunk_overlap: The maximum size of the sentences, rows or lines that a chunk repeats from the previous chunk.
        tokenizer: The path of a Hugging Face `tokenizer.json`, whose tokens are the unit instead of characters.
        length_function: Returns the length of a text in any other unit. Its exceptions propagate to the caller.
        max_record_size: The maximum size of a record, in bytes. A larger record has an `error`.
        **keywords: Options that override those in `options`.

    Returns:
        An iterator over the converted records.

    Raises:
        OptionError: An option has an invalid value.
        ArchiveError: `file` is not a WARC file. Iteration raises this too if the file is truncated.
        OSError: `file` cannot be opened or read.
    """
    chunk_options = None
    if chunk_size is not None:
        chunk_options = build_chunk_options(chunk_size, chunk_overlap, tokenizer, length_function)
    elif chunk_overlap or tokenizer is not None or length_function is not None:
        raise OptionError("chunk_overlap, tokenizer and length_function require chunk_size")
    return Archive(file, merge_options(options, keywords), chunk_options, max_record_size)


def _is_long(html: Html) -> bool:
    return isinstance(html, Html) and len(html) > _MAX_SINGLE_CALL_LENGTH


def _prepare_long_page(
    html: Html, options: Options | None, keywords: Keywords, url: str | None, content_type: str | None
) -> tuple[Iterator[Html], _native.Page, _native.Options]:
    """Returns the arguments that convert `html` in fragments, with the same result as a single native call."""
    if isinstance(html, str):
        keywords = {**keywords, "max_tag_size": sys.maxsize}
    return split_html(html), _native.Page(url, content_type), merge_options(options, keywords)

"""Adapts file objects and iterables to iterators of input fragments."""

import errno
import io
from collections.abc import Callable, Iterable, Iterator
from typing import IO, TypeAlias

Html: TypeAlias = str | bytes | bytearray
Source: TypeAlias = IO[bytes] | IO[str] | Iterable[bytes] | Iterable[str]
"""A file object, or an iterable of fragments of a page."""

_MAX_FRAGMENT_LENGTH = 256 << 10
"""Python handles signals between native calls, so this bounds the delay of a `KeyboardInterrupt`."""


def iter_fragments(source: Source) -> Iterator[Html]:
    """Returns a lazy iterator over the content of `source`, in fragments of bounded length."""
    if isinstance(source, Html):
        raise TypeError(f"source must be a file object or an iterable of fragments, not {type(source).__name__}")
    # Iterating a file yields lines, and a page can be a single line. `read1` returns without filling its buffer.
    if read := getattr(source, "read1", None) or getattr(source, "read", None):
        return _read_fragments(source, read)
    return (fragment for item in source for fragment in split_html(item))


def split_html(html: Html) -> Iterator[Html]:
    """Yields `html` in one or more fragments of bounded length."""
    if not isinstance(html, Html):
        raise TypeError(f"html must be str or bytes, not {type(html).__name__}")
    for start in range(0, len(html) or 1, _MAX_FRAGMENT_LENGTH):
        yield html[start : start + _MAX_FRAGMENT_LENGTH]


def _read_fragments(file: object, read: Callable[[int], Html | None]) -> Iterator[Html]:
    while fragment := read(_MAX_FRAGMENT_LENGTH):
        yield fragment
    if fragment is None or _is_stalled_stream(getattr(file, "buffer", file)):
        raise BlockingIOError(errno.EAGAIN, "source is non-blocking and has no data yet; pass a blocking file")


def _is_stalled_stream(file: object) -> bool:
    """Returns whether `file` is a buffered pipe or socket that has not ended, although a read returned no data.

    `read1` and text files report a non-blocking stream without data as the end of the file. Only `read` differs.
    """
    return isinstance(file, io.BufferedReader) and not (file.seekable() or file.isatty()) and file.read(1) != b""

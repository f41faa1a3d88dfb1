"""The pages in a WARC file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from . import _native
from ._results import Chunk, Metadata, Summary, build_chunk
from ._sources import iter_fragments

if TYPE_CHECKING:
    from typing_extensions import Self

WarcFile = str | os.PathLike[str] | IO[bytes]


@dataclass(frozen=True)
class Record:
    """A converted HTML response. If the conversion failed, `error` is set and any other field may be `None`."""

    url: str | None
    date: str | None
    """The time of the fetch. The publication date is in `metadata`."""
    id: str | None
    status: int | None
    markdown: str | None = None
    chunks: tuple[Chunk, ...] | None = None
    """Set instead of `markdown` if `chunk_size` was specified."""
    metadata: Metadata | None = None
    summary: Summary | None = None
    error: str | None = None
    warning: str | None = None
    """Set if the payload is truncated. The part that is present is converted."""


class Archive(Iterator[Record]):
    """The iterator that `read_warc` returns. Threads that share it convert records in parallel.

    It is a context manager that calls `close` on exit.
    """

    def __init__(
        self,
        file: WarcFile,
        options: _native.Options,
        chunk_options: _native.ChunkOptions | None,
        max_record_size: int | None,
    ) -> None:
        with ExitStack() as resources:
            source = resources.enter_context(open(file, "rb")) if isinstance(file, (str, os.PathLike)) else file
            self._native = _native.Archive(iter_fragments(source), options, chunk_options, max_record_size)
            self._resources = resources.pop_all()
        self._is_closed = False

    def close(self) -> None:
        """Ends the iteration. Closes the file if `read_warc` opened it from a path."""
        self._is_closed = True
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception_info: object) -> None:
        self.close()

    @property
    def skipped(self) -> int:
        """The number of records skipped so far because they are not HTML responses."""
        return self._native.skipped()

    def __next__(self) -> Record:
        fields = None if self._is_closed else self._native.read()
        if fields is None:
            self.close()
            raise StopIteration
        url, date, id, status, warning, outcome = fields
        if isinstance(outcome, str):
            return Record(url, date, id, status, error=outcome)
        content, metadata, summary = outcome
        markdown = content if isinstance(content, str) else None
        chunks = None if isinstance(content, str) else tuple(build_chunk(chunk, url) for chunk in content)
        return Record(
            url, date, id, status, markdown, chunks, Metadata(**metadata), Summary(**summary), warning=warning
        )

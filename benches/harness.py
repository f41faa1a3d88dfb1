"""Helpers shared by the Python benchmarks."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

MEDIA_TYPE = "text/html; charset=utf-8"


class Page(NamedTuple):
    url: str
    html: bytes


@contextmanager
def pin_to_cores(core_count: int) -> Iterator[None]:
    """Restricts this thread, and the threads and processes that it starts, to `core_count` cores."""
    original_cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(original_cores)[:core_count])
    yield
    os.sched_setaffinity(0, original_cores)


def write_archive(pages: Iterable[Page], path: Path) -> None:
    """Writes `pages` to `path` as the response records of a gzipped WARC file."""
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        for url, html in pages:
            headers = StatusAndHeaders("200 OK", [("Content-Type", MEDIA_TYPE)], protocol="HTTP/1.1")
            writer.write_record(writer.create_warc_record(url, "response", io.BytesIO(html), http_headers=headers))

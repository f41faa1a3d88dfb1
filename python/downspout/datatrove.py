"""An extractor for datatrove pipelines. Only this module requires datatrove."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from datatrove.data import DocumentsPipeline
from datatrove.pipeline.extractors.base import BaseExtractor
from datatrove.utils.typeshelper import StatHints

from . import Document, OptionError, Options, _native, to_document, to_markdown
from ._options import Keywords
from ._sources import Html, split_html
from ._streams import collect_document, generate_markdown

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Downspout(BaseExtractor):  # type: ignore[misc, unused-ignore]
    """Replaces each document's HTML with its Markdown, in main mode by default.

    Links are resolved against the document's `url`. The page's metadata is stored in the document's metadata,
    under `page`. A document whose Markdown is empty is dropped.

    Args:
        timeout: The maximum conversion time for a document, in seconds. A document that exceeds it is skipped and
            counted under `timeout`, as by datatrove's own extractors. By default there is no limit.
        **keywords: The conversion options, as for `Options`.
    """

    name = "⛏ Downspout"

    def __init__(self, timeout: float | None = None, **keywords: Unpack[Keywords]) -> None:
        super().__init__()
        self.time_limit = timeout
        keywords.setdefault("mode", "main")
        self.options = Options(**keywords)

    def extract(self, text: str) -> str:
        return to_markdown(text, self.options)

    def run(self, data: DocumentsPipeline, rank: int = 0, world_size: int = 1) -> DocumentsPipeline:
        # The base class does not pass the URL to `extract`, and calls it in a subprocess to enforce the timeout.
        # A conversion is faster than the inter-process communication, and can be stopped between fragments.
        for document in data:
            self.stat_update(StatHints.total)
            try:
                with self.track_time():
                    converted = self._convert(document.text, self._validate_url(document.metadata.get("url")))
            except TimeoutError:
                self.stat_update("timeout")
                continue
            document.text = converted.markdown
            document.metadata["page"] = {name: value or "" for name, value in asdict(converted.metadata).items()}
            self.stat_update(StatHints.forwarded if document.text else StatHints.dropped)
            if document.text:
                self.update_doc_stats(document)
                yield document

    def _validate_url(self, url: object) -> str | None:
        """Returns `url` if it is a valid base URL, and otherwise `None`."""
        if not isinstance(url, str):
            return None
        try:
            _native.Page(url, None)
        except OptionError:
            self.stat_update("bad_url")
            return None
        return url

    def _convert(self, html: str, url: str | None) -> Document:
        if self.time_limit is None:
            return to_document(html, self.options, url=url)
        fragments = _split_until(html, time.monotonic() + self.time_limit)
        return collect_document(generate_markdown(fragments, _native.Page(url, None), self.options))


def _split_until(html: str, deadline: float) -> Iterator[Html]:
    """Yields the fragments of `html`, and raises `TimeoutError` once the monotonic clock has passed `deadline`."""
    for fragment in split_html(html):
        yield fragment
        if time.monotonic() >= deadline:
            raise TimeoutError

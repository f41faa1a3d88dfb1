"""Loads the labelled pages."""

import json
import tarfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlparse

from scoring import Labels, find_optional_texts

# Second-level domains that are part of a public suffix, as in `example.co.uk`.
PUBLIC_SECOND_LEVEL_DOMAINS = {"ac", "co", "com", "edu", "gov", "net", "org"}
FOLD_COUNT = 5


@dataclass(eq=False)
class Page:
    """An HTML file with the labels that `scoring.py` documents, its `url`, and its `kind`, such as "forum"."""

    path: Path
    labels: Labels

    @property
    def set_name(self) -> str:
        return self.path.parent.name

    @cached_property
    def site(self) -> str:
        """The registered domain, so that `blog.example.org` and `www.example.org` are one site."""
        domain_labels = (urlparse(self.labels["url"] or "").hostname or "").split(".")
        label_count = 3 if len(domain_labels) > 2 and domain_labels[-2] in PUBLIC_SECOND_LEVEL_DOMAINS else 2
        return ".".join(domain_labels[-label_count:])

    @property
    def fold(self) -> int:
        """The page's cross-validation fold. All pages of a site are in the same fold."""
        return zlib.crc32(self.site.encode()) % FOLD_COUNT

    @cached_property
    def optional_texts(self) -> list[str]:
        return find_optional_texts(self.read_html())

    def read_html(self) -> str:
        return self.path.read_bytes().decode(errors="replace")


def read_pages(sources: list[Path], temporary_directory: Path) -> list[Page]:
    """Returns a page for each pair of NAME.html and NAME.json in `sources`, sorted by set and name.

    A source is a directory, or a tar archive, which is unpacked into `temporary_directory`.
    """
    paths: list[Path] = []
    for source in sources:
        directory = source if source.is_dir() else temporary_directory / source.name
        if not source.is_dir():
            with tarfile.open(source) as archive:
                archive.extractall(directory, filter="data")
        paths += directory.rglob("*.html")
    pages = [Page(path, json.loads(path.with_suffix(".json").read_bytes())) for path in paths]
    return sorted(pages, key=lambda page: (page.set_name, page.path.name))

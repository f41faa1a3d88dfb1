"""Derives additional training pages for the cases that the data sets underrepresent."""

import re
from collections.abc import Iterator
from pathlib import Path

from corpus import Page
from scoring import normalize_text
from selectolax.lexbor import LexborHTMLParser

# One article in this many gets a shortened copy.
SHORTENING_INTERVAL = 4
# One page in this many gets a copy without classes.
CLASS_REMOVAL_INTERVAL = 12
# One shortened copy in this many has no metadata.
METADATA_REMOVAL_INTERVAL = 3
MAX_REMAINING_PARAGRAPHS = 4
MIN_PARAGRAPH_CHARS = 60
CLASS_PATTERN = re.compile(r"""\s(?:class|id)=(?:"[^"]*"|'[^']*')""")


def shorten_article(page: Page, paragraph_count: int, *, removes_metadata: bool) -> str | None:
    """Returns the HTML of `page` without the content after its first `paragraph_count` paragraphs, if it has more."""
    content = normalize_text(page.labels["content"])
    document = LexborHTMLParser(page.read_html())
    surplus_nodes = []
    for node in document.css("p, h2, h3, h4, li"):
        text = normalize_text(node.text())
        if text and text in content:
            if paragraph_count == 0:
                surplus_nodes.append(node)
            elif node.tag == "p" and len(text) >= MIN_PARAGRAPH_CHARS:
                paragraph_count -= 1
    # Reverse document order removes each node before its ancestors.
    for node in reversed(surplus_nodes):
        node.decompose()
    # Without metadata, such as a date, the model must recognize the article by its structure.
    if removes_metadata:
        document.strip_tags(["meta", "script", "time"])
    return document.html if surplus_nodes else None


def augment_pages(pages: list[Page], output_directory: Path) -> Iterator[Page]:
    """Writes modified copies of some of `pages` to `output_directory`, and yields each with its original's labels."""

    def write_copy(page: Page, variant: str, html: str) -> Page:
        path = output_directory / f"{variant}-{page.set_name}-{page.path.name}"
        path.write_bytes(html.encode())
        return Page(path, page.labels)

    pages = [page for page in pages if "content" in page.labels]
    articles = [page for page in pages if page.labels["kind"] == "article"]
    for index, page in enumerate(articles[::SHORTENING_INTERVAL]):
        removes_metadata = index % METADATA_REMOVAL_INTERVAL == 0
        if html := shorten_article(page, 1 + index % MAX_REMAINING_PARAGRAPHS, removes_metadata=removes_metadata):
            yield write_copy(page, "shortened", html)
    for page in pages[::CLASS_REMOVAL_INTERVAL]:
        yield write_copy(page, "classless", CLASS_PATTERN.sub("", page.read_html()))

"""Generates the pages that the origin serves."""

import gzip
import io
import math
import random
from pathlib import Path

GIGABYTE = 10**9

# Each fragment fills a different buffer in the converter. No tag is long enough for the proxy to classify the
# conversion as large.
BUFFER_FILLING_FRAGMENTS = [
    b"<table><tr><th>Day<th>Height" + b"<tr><td>a<td>b" * 100_000 + b"</table>",
    b"<table><tr><td rowspan=60000>a" + b"<tr><td>b" * 100_000 + b"</table>",
    b"<ol reversed>" + b"<li>a" * 200_000 + b"</ol>",
    b"<ul>" + b"<li>a" * 200_000 + b"</ul>",
    b"<pre>" + b"a\n" * 600_000 + b"</pre>",
    *(b"<p><%s>%s</%s>" % (name, b"<i>a</i> " * 150_000, name) for name in [b"b", b"code", b"sup"]),
    b"<h2><a href=#a>" + b"<i>a</i> " * 150_000 + b"</a></h2>",
    b"<math>" + b"<mi>a</mi>" * 150_000 + b"</math>",
    b"<p" + b"".join(b" a%d" % number for number in range(60_000)) + b">a",
    b"<p><a href='/" + b"a" * 1_900_000 + b"'>Tides</a>",
]

# Pages whose conversion needs a lot of memory. Each is served gzipped, as /gzip/NAME.
MEMORY_INTENSIVE_PAGES = {
    "buffers": b"<p>Tides".join(BUFFER_FILLING_FRAGMENTS),
    "image": b"<p><img alt=Gull src='data:image/png;base64," + b"A" * 30_000_000 + b"'>",
    "link": b"<p><a href='/" + b"a" * 67_000_000 + b"'>Tides</a>",
    "lists": b"<ol start=999999990><li>" * 32 + b"<pre>" + b"x\n" * 2_500_000,
    "table": b"<table><tr><th>Day<th>Height" + b"<tr><td>Monday<td>4.2" * 500_000,
}


def generate_page() -> bytes:
    """Returns a deterministic page of 250 kB with prose, links, lists, tables, navigation and scripts."""
    rng = random.Random(0)
    vocabulary = "the tide rises over a low salt marsh and falls again before morning light"

    def generate_words(count: int) -> str:
        return " ".join(rng.choices(vocabulary.split(), k=count))

    page = "<!doctype html><html lang=en><title>Tides</title><body>"
    while len(page) < 250_000:
        link = f'<a class="link" href="/tides/{rng.randrange(9999)}">{generate_words(3)}</a>'
        page += (
            f'<nav class="menu">{link * 3}</nav><script>track("{generate_words(120)}")</script>\n'
            f"<section><h2>{generate_words(4)}</h2>"
            f"<p>{generate_words(60)} {link} <em>{generate_words(2)}</em> {generate_words(40)}</p>\n"
            f"<ul><li>{generate_words(8)}</li><li>{generate_words(8)}</li></ul>"
            "<table><tr><th>Day</th><th>Height</th></tr>"
            f"<tr><td>{generate_words(1)}</td><td>4.2</td></tr></table></section>\n"
        )
    return page.encode()


def write_gigabyte(file: io.BufferedIOBase, content: bytes) -> None:
    """Writes `content` to `file` repeatedly, until at least 1 GB is written."""
    file.writelines(content for _ in range(math.ceil(GIGABYTE / len(content))))


def write_site(root: Path, page: bytes) -> None:
    """Writes all pages to the document root `root`. `page` is the ordinary page, which the 1 GB page repeats."""
    (root / "gzip").mkdir()
    (root / "small").write_text("<h1>Tides</h1>")
    (root / "page").write_bytes(page)
    for name, html in MEMORY_INTENSIVE_PAGES.items():
        (root / f"gzip/{name}.gz").write_bytes(gzip.compress(html))
    with open(root / "huge", "wb") as huge_file:
        write_gigabyte(huge_file, page)
    with gzip.open(root / "gzip/huge.gz", "wb", compresslevel=1) as gzip_file:
        write_gigabyte(gzip_file, page)
    with gzip.open(root / "gzip/bomb.gz", "wb") as bomb_file:
        write_gigabyte(bomb_file, b"x" * 10**6)

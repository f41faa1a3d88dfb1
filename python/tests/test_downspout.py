"""The installed package, through its public interface."""

import gzip
import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
from functools import partial
from pathlib import Path

import pytest

import downspout

FIXTURES = Path(__file__).parents[2] / "tests" / "fixtures"
PAGE = "<title>Tides | Courier</title><meta name=author content='News Desk'><nav>Menu</nav><h1>Café</h1>"


def parse_flags(flags):
    keywords = {"select": [], "exclude": [], "treat_as": {}}
    for flag, _, value in (line.removeprefix("--").partition(" ") for line in flags):
        name = flag.removeprefix("no-").replace("-", "_")
        if name == "as":
            keywords["treat_as"].update([value.rsplit("=", 1)])
        elif name in ("select", "exclude"):
            keywords[name].append(value)
        else:
            keywords[name] = int(value) if name == "window" else value or not flag.startswith("no-")
    return keywords


def load_fixtures():
    for path in sorted(FIXTURES.glob("*.txt")):
        text = path.read_bytes().decode().translate({ord("␠"): " ", ord("␍"): "\r", ord("␀"): "\0"})
        for case in f"\n{text}".split("\n=== ")[1:]:
            head, _, rest = case.partition("\n--- html\n")
            name, *flags = head.split("\n")
            yield pytest.param(parse_flags(flags), *rest.split("\n--- markdown\n", 1), id=name)


@pytest.mark.parametrize(("keywords", "html", "markdown"), list(load_fixtures()))
def test_every_function_matches_fixture(keywords, html, markdown):
    for page in (html, html.encode()):
        assert downspout.to_markdown(page, **keywords) == markdown
        assert downspout.to_document(page, downspout.Options(**keywords)).markdown == markdown
        assert "".join(downspout.stream((page[start : start + 3] for start in range(0, len(page), 3)), **keywords)) == markdown


def test_to_document_returns_metadata_and_summary():
    document = downspout.to_document(PAGE, mode="main", url="https://example.org/tides")
    assert document.metadata == downspout.Metadata(title="Tides", author="News Desk", url="https://example.org/tides")
    assert (document.summary.bytes_in, document.summary.is_exact) == (len(PAGE.encode()), True)
    assert downspout.to_document("<noscript>Hi").summary.unwritten_text == "in `noscript`"


def test_metadata_dataclass_has_the_native_fields():
    assert [field.name for field in fields(downspout.Metadata)] == downspout._native.METADATA_FIELDS


def test_keyword_overrides_options_object():
    options = downspout.Options(mode="agent", links=False)
    assert downspout.to_markdown("<nav><a href=/>Menu</a></nav>", options, mode="balanced") == "Menu\n"


def test_charset_applies_to_bytes_but_not_str():
    assert downspout.to_markdown(bytearray(b"<meta charset=latin1>caf\xe9")) == "café\n"
    assert downspout.to_markdown(b"caf\xe9", content_type="text/html; charset=latin1") == "café\n"
    assert downspout.to_markdown(b"caf\xe9", encoding="latin1") == "café\n"
    assert downspout.to_markdown("<meta charset=latin1>café") == "café\n"
    assert "".join(downspout.stream(io.StringIO("<meta charset=latin1>café"))) == "café\n"
    assert downspout.to_markdown("a\ud800b\udc80") == "a\ufffdb\ufffd\n"


def test_convert_writes_to_text_file():
    target = io.StringIO()
    page = PAGE + "<p>High water" * 20_000
    with gzip.open(io.BytesIO(gzip.compress(page.encode()))) as source:
        metadata, summary = downspout.convert(source, target, mode="agent")
    assert target.getvalue() == downspout.to_markdown(page, mode="agent")
    assert (metadata.title, summary.bytes_out) == ("Tides", len(target.getvalue().encode()))


def test_stream_yields_before_end_of_input():
    def generate_fragments():
        yield b"<h1>Tides</h1><p>"
        raise ConnectionResetError

    markdown = downspout.stream(generate_fragments())
    assert next(markdown).startswith("# Tides")
    with pytest.raises(ConnectionResetError):
        next(markdown)


def test_chunks_have_headings_and_source():
    html, url = "<meta charset=latin1><h1>Café</h1><p>High water.<p>Low water.", "https://example.org/"
    parts = ("# Café\n\nHigh water.\n", "Low water.\n")
    chunks = [downspout.Chunk(markdown, ("Café",), url, link=url) for markdown in parts]
    assert downspout.to_chunks(html, 20, url=url) == chunks
    assert downspout.to_chunks(html.encode("latin1"), 20, base_url=url) == chunks
    assert list(downspout.stream_chunks(io.StringIO(html), 20, url=url)) == chunks
    assert list(downspout.stream_chunks([b"", html.encode("latin1")], 20, url=url)) == chunks
    assert pickle.loads(pickle.dumps(chunks)) == chunks
    with pytest.raises(downspout.OptionError, match="at least 10, got 3"):
        downspout.to_chunks(html, 3)
    with pytest.raises(downspout.CharsetError):
        list(downspout.stream_chunks([b"caf\xe9 noir"], 20))


@pytest.mark.parametrize(
    ("html", "keywords", "error_type", "message_pattern"),
    [
        ("", {"mode": "mian"}, downspout.OptionError, "mode: .*balanced, minimal, agent, main"),
        ("", {"select": "h1 + p"}, downspout.OptionError, r"select: .*h1 \+ p"),
        ("", {"treat_as": {"p": "chapter"}}, downspout.OptionError, "unknown role .* expected one of"),
        ("", {"url": "/relative"}, downspout.OptionError, "/relative"),
        ("", {"frontmatter": True}, TypeError, "frontmatter"),
        ("", {"links": "no"}, TypeError, "links"),
        (None, {}, TypeError, "str or bytes, not NoneType"),
        (b"caf\xe9 noir", {}, downspout.CharsetError, "default_encoding="),
        (b"%PDF-1.7\n", {}, downspout.FormatError, "a PDF document, not HTML"),
        ("<p>Tides</p>".encode("utf-16le"), {}, downspout.CharsetError, 'default_encoding="utf-16le"'),
        (b"<!-- a long comment -->", {"max_tag_size": 8}, downspout.LimitError, "byte 0 .* max_tag_size"),
    ],
)
def test_invalid_input_raises_descriptive_error(html, keywords, error_type, message_pattern):
    for call in (downspout.to_markdown, downspout.to_document, partial(downspout.to_chunks, size=100)):
        with pytest.raises(error_type, match=message_pattern) as caught:
            call(html, **keywords)
        assert type(pickle.loads(pickle.dumps(caught.value))) is error_type


def test_options_and_documents_are_picklable():
    convert = partial(downspout.to_document, options=downspout.Options(mode="agent", exclude=["b"]))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(convert, [PAGE, "a<b>b"])) == [convert(PAGE), convert("a<b>b")]


def test_conversion_releases_gil():
    page = "<p>High <b>water</b>" * 200_000
    events = []

    def convert():
        events.append("start")
        downspout.to_markdown(page)
        events.append("end")

    # With this switch interval, a thread loses the GIL only when it releases it.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        thread = threading.Thread(target=convert)
        thread.start()
        events.append("other")
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert events == ["start", "other", "end"]


@pytest.mark.parametrize("open_arguments", [{"mode": "rb", "buffering": 0}, {"mode": "rb"}, {"mode": "r"}])
def test_non_blocking_source_without_data_raises(open_arguments):
    read_end, write_end = os.pipe()
    os.set_blocking(read_end, False)
    with open(read_end, **open_arguments) as source, open(write_end, "wb", buffering=0) as pipe:
        pipe.write(b"<p>High")
        with pytest.raises(BlockingIOError, match="non-blocking"):
            downspout.convert(source, io.StringIO())
        pipe.write(b"<p>Low")
        pipe.close()
        assert "".join(downspout.stream(source)) == "Low\n"


LONG_PAGE = "<title>Tides</title>" + "<p>High <b>wåter</b>" * 250_000


@pytest.mark.parametrize("call", [downspout.to_markdown, downspout.to_document, partial(downspout.to_chunks, size=9999)])
def test_signal_handler_runs_during_conversion_of_long_page(call):
    handled_signals = []
    previous_handler = signal.signal(signal.SIGVTALRM, lambda number, _: handled_signals.append(number))
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.001, 0.001)
    try:
        call(LONG_PAGE)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler)
    # Python coalesces all signals that arrive during one native call.
    assert len(handled_signals) > 3


def test_long_page_converts_like_short_page():
    for page in (LONG_PAGE, LONG_PAGE.encode()):
        document = downspout.to_document(page, url="https://example.org/")
        assert document.markdown == downspout.to_markdown(page) == "\n".join(["High **wåter**\n"] * 250_000)
        assert (document.metadata.title, document.summary.bytes_in) == ("Tides", len(LONG_PAGE.encode()))
    assert downspout.to_markdown(f"<!--{LONG_PAGE}-->Tides", max_tag_size=8) == "Tides\n"


@pytest.mark.parametrize("call", [downspout.stream, partial(downspout.stream_chunks, size=100)])
@pytest.mark.parametrize("keywords", [{"mode": "mian"}, {"url": "/relative"}, {"content_type": "html"}])
def test_stream_validates_arguments_before_iteration(call, keywords):
    with pytest.raises(downspout.OptionError):
        call([b""], **keywords)


def test_summary_counters_explain_inexact_conversion():
    summary = downspout.to_document("x<sup>2</sup>", window=0).summary
    assert not summary.is_exact
    assert (summary.window_commits > 0, summary.flattened, summary.repeats_omitted, summary.values_cut) == (True, 0, 0, 0)


def test_default_encoding_applies_only_without_declaration():
    assert downspout.to_markdown(b"caf\xe9", default_encoding="latin1") == "café\n"
    assert downspout.to_markdown("<meta charset=utf-8>café".encode(), default_encoding="latin1") == "café\n"
    assert downspout.to_markdown("<p>Tides</p>".encode("utf-16le"), default_encoding="utf-16le") == "Tides\n"


@pytest.mark.parametrize("call", [downspout.stream, partial(downspout.stream_chunks, size=100)])
def test_stream_detects_format_across_fragments(call):
    with pytest.raises(downspout.FormatError, match="PDF"):
        next(call([b"%P", b"DF-1", b".7\n"]))
    assert len(list(call([b"%P"]))) > 0

"""The unit, the overlap and the citation fields of chunks."""

import io
from pathlib import Path

import pytest

import downspout

# Counts each word and each run of punctuation as a token, and adds two special tokens.
TOKENIZER = Path(__file__).parents[2] / "tests/tokenizer.json"
HTML = "<p>One is here. Two is here. Three is here. Four is here."
EXPECTED = ["One is here. Two is here. Three is here.\n", "Three is here. Four is here.\n"]


def build_archive():
    block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + HTML.encode()
    header = b"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://example.org/\r\n"
    header += b"Content-Type: application/http; msgtype=response\r\nContent-Length: %d\r\n\r\n" % len(block)
    return io.BytesIO(header + block + b"\r\n\r\n")


def split_warc(size, overlap=0, **unit):
    return next(downspout.read_warc(build_archive(), chunk_size=size, chunk_overlap=overlap, **unit)).chunks


SPLITTERS = [
    lambda size, **keywords: downspout.to_chunks(HTML, size, **keywords),
    lambda size, **keywords: downspout.to_chunks(HTML.encode(), size, **keywords),
    lambda size, **keywords: list(downspout.stream_chunks(iter(HTML), size, **keywords)),
    split_warc,
]


@pytest.mark.parametrize("split", SPLITTERS)
def test_size_and_overlap_use_given_unit(split):
    assert [chunk.markdown for chunk in split(14, overlap=6, tokenizer=TOKENIZER)] == EXPECTED
    chunks = split(11, overlap=3, length_function=lambda text: len(text.split()))
    assert [chunk.markdown for chunk in chunks] == EXPECTED


@pytest.mark.parametrize("split", SPLITTERS)
def test_length_function_exception_reaches_caller(split):
    with pytest.raises(ZeroDivisionError):
        split(10, length_function=lambda text: 1 // 0)
    with pytest.raises(TypeError):
        split(10, length_function=str.split)


def test_invalid_arguments_raise_before_input_is_read(tmp_path):
    (tmp_path / "empty.json").write_text("{}")
    for keywords, expected_error in [
        ({"tokenizer": tmp_path / "missing.json"}, FileNotFoundError),
        ({"tokenizer": tmp_path / "empty.json"}, downspout.OptionError),
        ({"tokenizer": TOKENIZER, "length_function": len}, downspout.OptionError),
        ({"length_function": 3}, TypeError),
        ({"overlap": 11}, downspout.OptionError),
    ]:
        with pytest.raises(expected_error):
            downspout.stream_chunks(iter(HTML), 20, **keywords)


def test_chunk_has_anchor_link_and_title():
    (chunk,) = downspout.to_chunks("<title>T</title><h1 id=a>A</h1>b", 99, url="https://example.org/")
    assert (chunk.anchor, chunk.link, chunk.title) == ("a", "https://example.org/#a", "T")

"""WARC files, through the installed package."""

import gzip
import io
import pickle

import pytest

import downspout


def build_response(body, media_type="text/html", warc_fields=""):
    block = f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n".encode() + body
    head = (
        "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://example.org/\r\n"
        f"WARC-Date: 2031-05-04T06:00:00Z\r\nWARC-Record-ID: <urn:x>\r\n{warc_fields}Content-Length: {len(block)}\r\n\r\n"
    )
    return gzip.compress(head.encode() + block + b"\r\n\r\n")


PAGE = build_response(b"<title>Tides</title><nav>Menu</nav><h1>Caf\xe9</h1><a href=june>June</a>", "text/html; charset=latin1")
MARKDOWN = "# Café\n\n[June](https://example.org/june)\n"


def test_read_warc_accepts_path_or_file_object(tmp_path):
    path = tmp_path / "crawl.warc.gz"
    path.write_bytes(build_response(b"", "image/png") + PAGE)
    for file in (path, str(path), io.BytesIO(path.read_bytes())):
        archive = downspout.read_warc(file, mode="agent")
        [record] = archive
        assert (record.url, record.date, record.id) == ("https://example.org/", "2031-05-04T06:00:00Z", "<urn:x>")
        assert (record.status, record.markdown, record.metadata.title, record.error) == (200, MARKDOWN, "Tides", None)
        assert archive.skipped == 1
        assert pickle.loads(pickle.dumps(record)) == record


def test_chunk_size_returns_chunks():
    [record] = downspout.read_warc(io.BytesIO(PAGE), mode="agent", chunk_size=100)
    url = "https://example.org/"
    assert record.chunks == (downspout.Chunk(MARKDOWN, ("Café",), url, link=url, title="Tides"),)


def test_invalid_record_sets_error_and_iteration_continues():
    file = io.BytesIO(build_response(b"caf\xe9 noir") + build_response(b"a" * 200) + PAGE)
    undeclared, large, valid = downspout.read_warc(file, mode="agent", max_record_size=100)
    assert "default_encoding=" in undeclared.error
    assert "max_record_size" in large.error
    assert (undeclared.markdown, large.markdown, valid.markdown) == (None, None, MARKDOWN)


def test_truncated_archive_raises_after_complete_records():
    archive = downspout.read_warc(io.BytesIO(PAGE + PAGE[:-30]), mode="agent")
    assert next(archive).markdown == MARKDOWN
    truncated = next(archive)
    assert "truncated" in (truncated.error or truncated.warning)
    with pytest.raises(downspout.ArchiveError, match="truncated"):
        next(archive)


def test_unreadable_input_raises_its_cause(tmp_path):
    def generate_fragments():
        yield PAGE
        raise TimeoutError

    with pytest.raises(FileNotFoundError):
        downspout.read_warc(tmp_path / "missing.warc")
    with pytest.raises(downspout.ArchiveError, match="not a WARC"):
        downspout.read_warc(io.BytesIO(b"<h1>Tides</h1>"))
    with pytest.raises(TimeoutError):
        list(downspout.read_warc(generate_fragments()))


def test_context_manager_ends_iteration_and_leaves_callers_file_open():
    file = io.BytesIO(PAGE * 3)
    with downspout.read_warc(file, mode="agent") as archive:
        assert next(archive).markdown == MARKDOWN
    assert list(archive) == []
    assert not file.closed


def test_record_marked_as_truncated_is_converted_with_warning():
    file = io.BytesIO(build_response(b"<p>High wa", warc_fields="WARC-Truncated: length\r\n") + PAGE)
    truncated, complete = downspout.read_warc(file)
    assert (truncated.markdown, truncated.error, complete.warning) == ("High wa\n", None, None)
    assert "truncated" in truncated.warning


def test_incomplete_last_character_is_invalid_only_in_complete_record():
    page = b"<p>caf\xe9"
    file = io.BytesIO(build_response(page) + build_response(page, warc_fields="WARC-Truncated: length\r\n"))
    complete, truncated = downspout.read_warc(file)
    assert "default_encoding" in complete.error
    assert truncated.markdown == "caf\n"

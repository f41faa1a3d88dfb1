"""The extractor, in a pipeline on two processes."""

import json

from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.writers import JsonlWriter

from downspout.datatrove import Downspout


def test_pipeline_outputs_markdown_and_metadata(tmp_path):
    html = "<title>Tides</title><nav>Menu</nav><a href=june>June</a>"
    documents = [
        Document(html, "1", metadata={"url": "https://example.org/"}),
        Document("<script>x</script>", "2"),
        Document(html, "3", metadata={"url": "no URL"}),
    ]
    pipeline = [documents, Downspout(mode="agent"), JsonlWriter(str(tmp_path / "out"), compression=None)]
    LocalPipelineExecutor(pipeline, tasks=2, workers=2, logging_dir=str(tmp_path / "logs")).run()
    lines = [json.loads(line) for line in (tmp_path / "out" / "00000.jsonl").read_text().splitlines()]
    assert [line["text"] for line in lines] == ["[June](https://example.org/june)\n", "[June](june)\n"]
    assert lines[0]["metadata"]["page"]["title"] == "Tides"


def test_document_that_exceeds_timeout_is_skipped():
    def convert(timeout):
        documents = [Document("<a href=june>June</a>", "1", metadata={"url": "https://example.org/"})]
        return [document.text for document in Downspout(timeout=timeout, mode="agent").run(documents)]

    assert convert(timeout=3600) == ["[June](https://example.org/june)\n"]
    assert convert(timeout=0) == []

"""Scores other main-content extractors with main mode's metric, and compares their throughput with downspout's.

The data sets are those that `training/train.py` uses. downspout's model was trained on these pages, so its scores come
from that script's cross-validation instead. Requires Linux, and
`pip install ./python trafilatura rs-trafilatura resiliparse warcio cmarkgfm selectolax`.
"""

import argparse
import json
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import downspout
import rs_trafilatura
import trafilatura
from harness import pin_to_cores
from resiliparse.extract.html2text import extract_plain_text

sys.path.append(str(Path(__file__).resolve().parent.parent / "training"))
from corpus import Page, read_pages
from scoring import METADATA_FIELDS, SetScores

# An extractor's result for one page: the key "content", and any of `METADATA_FIELDS`.
Extraction = dict[str, str | None]


def extract_with_trafilatura(html: str) -> Extraction:
    document = json.loads(trafilatura.extract(html, output_format="json", with_metadata=True) or "{}")
    content = "\n".join(document.get(part) or "" for part in ("text", "comments"))
    return {"content": content, **{field: document.get(field) for field in METADATA_FIELDS}}


def extract_with_rs_trafilatura(html: str) -> Extraction:
    document = rs_trafilatura.extract(html)
    return {"content": document.main_content, **{field: getattr(document, field) for field in METADATA_FIELDS}}


def extract_with_resiliparse(html: str) -> Extraction:
    return {"content": extract_plain_text(html, main_content=True)}


def extract_with_downspout(options: downspout.Options, html: str) -> Extraction:
    document = downspout.to_document(html, options)
    return {"content": document.markdown, **{field: getattr(document.metadata, field) for field in METADATA_FIELDS}}


PEER_EXTRACTORS: dict[str, Callable[[str], Extraction]] = {
    "rs-trafilatura": extract_with_rs_trafilatura,
    "trafilatura": extract_with_trafilatura,
    "Resiliparse": extract_with_resiliparse,
}


def print_scores(name: str, results: list[Extraction], pages: list[Page]) -> None:
    """Prints the scores of each data set for the extractor `name`."""
    scores_by_set: dict[str, SetScores] = defaultdict(SetScores)
    for result, page in zip(results, pages):
        scores_by_set[page.set_name].add_text(result["content"] or "", page.labels, page.optional_texts)
        scores_by_set[page.set_name].add_metadata(result, page.labels)
    for set_name, scores in scores_by_set.items():
        print(f"{name}, {set_name}: {scores.format_summary()}")


def compare_extractors(pages: list[Page]) -> None:
    downspout_extractors = {
        f"downspout, {mode} mode": partial(extract_with_downspout, downspout.Options(mode=mode))
        for mode in ("main", "agent")
    }
    extractors: dict[str, Callable[[str], Extraction]] = {**PEER_EXTRACTORS, **downspout_extractors}
    results: dict[str, list[Extraction]] = {name: [] for name in extractors}
    total_seconds = dict.fromkeys(extractors, 0.0)
    with pin_to_cores(1):
        # The extractors are interleaved, so that changes in system load affect them equally.
        for page in pages:
            for name, extract in extractors.items():
                html = page.read_html()
                start = time.perf_counter()
                results[name].append(extract(html))
                total_seconds[name] += time.perf_counter() - start

    for name in PEER_EXTRACTORS:
        print_scores(name, results[name], pages)
    megabytes = sum(page.path.stat().st_size for page in pages) / 1e6
    print("", *(f"{name:24}{megabytes / seconds:6.1f} MB/s" for name, seconds in total_seconds.items()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path, help="directories or tar archives of labelled pages")
    with tempfile.TemporaryDirectory() as temporary_directory:
        compare_extractors(read_pages(parser.parse_args().sources, Path(temporary_directory)))


if __name__ == "__main__":
    main()

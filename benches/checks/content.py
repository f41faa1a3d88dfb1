"""Scores the Markdown and its front matter against each page's labelled main content and metadata.

A source contains one directory per data set, with pairs of NAME.html and NAME.json. `training/scoring.py` documents
the labels and the scores. The total is the mean over the sets. A page on which the converter fails has no output.
"""

import argparse
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from converter import convert_html
from corpus import read_pages
from scoring import LOW_RECALL_THRESHOLD, SetScores, render_text

FRONT_MATTER_PATTERN = re.compile(r"---\n((?:\w+: .*\n)+)---\n")


def split_front_matter(markdown: str) -> tuple[dict[str, str], str]:
    """Returns the double-quoted fields of the front matter, and the Markdown after it."""
    if not (front_matter := FRONT_MATTER_PATTERN.match(markdown)):
        return {}, markdown
    fields = {
        key: re.sub(r"\\u([0-9A-Fa-f]{4})", lambda escape: chr(int(escape[1], 16)), value)
        for key, value in re.findall(r'^(\w+): "(.*)"$', front_matter[1], re.MULTILINE)
    }
    return fields, markdown[front_matter.end() :]


def score_sets(command: list[str], sources: list[Path]) -> dict[str, SetScores]:
    scores_by_set: dict[str, SetScores] = defaultdict(SetScores)
    with tempfile.TemporaryDirectory() as temporary_directory:
        for page in read_pages(sources, Path(temporary_directory)):
            metadata, markdown = split_front_matter(convert_html(command, page.read_html()) or "")
            scores_by_set[page.set_name].add_text(render_text(markdown), page.labels, page.optional_texts)
            scores_by_set[page.set_name].add_metadata(metadata, page.labels)
    return scores_by_set


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", type=Path, help="directories or tar archives of labelled pages")
    parser.add_argument("--min-f1", type=float, default=0, help="fail if the mean F1 is lower")
    parser.add_argument(
        "--max-low-recall",
        type=int,
        metavar="N",
        help=f"fail if recall is below {LOW_RECALL_THRESHOLD} on over N pages",
    )
    parser.add_argument(
        "--min-field-accuracy", type=float, default=0, help="fail if the mean fraction of correct fields is lower"
    )


def run_check(args: argparse.Namespace) -> bool:
    scores_by_set = score_sets(args.command, args.sources)
    for set_name, scores in scores_by_set.items():
        print(f"{set_name}: {scores.format_summary()}")
    all_scores = scores_by_set.values()
    f1 = mean([score.f1 for scores in all_scores if (score := scores.compute_total())] or [0])
    low_recall_count = sum(scores.count_low_recall_pages() for scores in all_scores)
    field_accuracy = mean([mean(matches) for scores in all_scores for matches in scores.field_matches.values()] or [0])
    print(f"F1 {f1:.3f}, recall < {LOW_RECALL_THRESHOLD} on {low_recall_count} pages, fields {field_accuracy:.0%}")
    return (
        len(scores_by_set) > 0
        and f1 >= args.min_f1
        and (args.max_low_recall is None or low_recall_count <= args.max_low_recall)
        and field_accuracy >= args.min_field_accuracy
    )

"""Scores extracted text against the labels of a page. Training and the benchmarks share this module.

A page has some of these labels:

| Label | Score |
| --- | --- |
| `content` | The F1 score of its words, in which each CJK character is a word. |
| `must_have`, `must_not_have` | Snippets, which replace `content`. The score is the F1 over all snippets of a set. |
| `prices` | Whether the text contains one of these numbers. |
| `title`, `author`, `date` | Whether the extracted field matches. |
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import mean
from typing import Any, NamedTuple

import cmarkgfm
from selectolax.lexbor import LexborHTMLParser

CJK_RANGES = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
WORD_PATTERN = re.compile(f"[{CJK_RANGES}]|[^\\W{CJK_RANGES}]+")
NUMBER_PATTERN = re.compile(r"\d(?:\d|[.,'’]\d|\s\d{3}\b)*")
METADATA_FIELDS = ("title", "author", "date")
LOW_RECALL_THRESHOLD = 0.5
MIN_FIELD_F1 = 0.8

Labels = dict[str, Any]


class Score(NamedTuple):
    f1: float
    precision: float
    recall: float


def compute_score(matched_count: int, actual_count: int, expected_count: int) -> Score:
    if not matched_count:
        return Score(0, 0, 0)
    f1 = 2 * matched_count / (actual_count + expected_count)
    return Score(f1, matched_count / actual_count, matched_count / expected_count)


def split_words(text: str) -> list[str]:
    """Returns the words of `text` in lowercase."""
    return WORD_PATTERN.findall(text.lower())


def normalize_text(text: str) -> str:
    """Returns `text` in lowercase, without spaces and punctuation."""
    return "".join(split_words(text))


def score_words(actual_text: str, expected_text: str, optional_text: str = "") -> Score:
    """Compares the words of two texts in any order. A surplus word is ignored if it is in `optional_text`."""
    actual, expected, optional = (Counter(split_words(text)) for text in (actual_text, expected_text, optional_text))
    ignored_count = sum(min(count, max(actual[word] - expected[word], 0)) for word, count in optional.items())
    return compute_score((actual & expected).total(), actual.total() - ignored_count, expected.total())


def find_optional_texts(html: str) -> list[str]:
    """Returns the headlines and captions of a page. Data sets disagree about whether those are content."""
    return [node.text(separator=" ") for node in LexborHTMLParser(html).css("h1, figcaption")]


def render_html(markdown: str) -> str:
    """Renders `markdown` with cmark-gfm, keeping raw HTML."""
    extensions = ["table", "strikethrough", "tasklist"]
    return str(cmarkgfm.markdown_to_html_with_extensions(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE, extensions))


def render_text(markdown: str) -> str:
    """Returns the visible text of `markdown`."""
    return str(LexborHTMLParser(render_html(markdown).replace("<br>", " ")).text())


def contains_price(text: str, prices: list[str]) -> bool:
    """Returns whether `text` has one of `prices`. Only digits are compared, because number formats vary."""
    numbers = {re.sub(r"\D", "", number) for number in NUMBER_PATTERN.findall(text)}
    return any(f"{float(price):{spec}}".replace(".", "") in numbers for price in prices for spec in (".2f", ".10g"))


def is_field_correct(name: str, actual: str, expected: str) -> bool:
    """Returns whether a date has the expected day, or another field reaches `MIN_FIELD_F1`."""
    return actual[:10] == expected[:10] if name == "date" else score_words(actual, expected).f1 >= MIN_FIELD_F1


@dataclass
class SetScores:
    """The accumulated results of one extractor on one data set."""

    page_scores: list[Score] = field(default_factory=list)
    # For each page with snippets, the arguments of `compute_score`.
    snippet_counts: list[tuple[int, int, int]] = field(default_factory=list)
    field_matches: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))

    def add_text(self, text: str, labels: Labels, optional_texts: list[str]) -> None:
        """Scores the `text` that was extracted from one page."""
        if "must_have" in labels:
            normalized_text = normalize_text(text)
            matched_count, surplus_count = (
                sum(normalize_text(snippet) in normalized_text for snippet in labels[key])
                for key in ("must_have", "must_not_have")
            )
            self.snippet_counts.append((matched_count, matched_count + surplus_count, len(labels["must_have"])))
        elif "content" in labels:
            self.page_scores.append(score_words(text, labels["content"], " ".join(optional_texts)))
        if "prices" in labels:
            self.field_matches["price"].append(contains_price(text, labels["prices"]))

    def add_metadata(self, metadata: Mapping[str, str | None], labels: Labels) -> None:
        """Scores the `metadata` that was extracted from one page."""
        for name in filter(labels.get, METADATA_FIELDS):
            self.field_matches[name].append(is_field_correct(name, metadata.get(name) or "", str(labels[name])))

    def compute_total(self) -> Score | None:
        """Returns the score over all snippets, or else the mean over pages. Returns `None` if neither is labelled."""
        if self.snippet_counts:
            return compute_score(*map(sum, zip(*self.snippet_counts)))
        return Score(*map(mean, zip(*self.page_scores))) if self.page_scores else None

    def count_low_recall_pages(self) -> int:
        return sum(score.recall < LOW_RECALL_THRESHOLD for score in self.page_scores)

    def format_summary(self) -> str:
        parts = []
        if total := self.compute_total():
            parts.append(f"F1 {total.f1:.3f}, precision {total.precision:.3f}, recall {total.recall:.3f}")
        if self.page_scores:
            parts.append(f"recall < {LOW_RECALL_THRESHOLD} on {self.count_low_recall_pages()} pages")
        parts += [f"{name} {mean(matches):.0%}" for name, matches in self.field_matches.items()]
        return ", ".join(parts)

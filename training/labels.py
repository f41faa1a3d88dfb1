"""Converts the labels of a page into a label and a training weight for each block."""

import zlib
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from alignment import MIN_LONG_BLOCK_WORDS, compute_matched_fractions
from corpus import Page
from numpy.typing import NDArray
from sampler import Block
from scoring import normalize_text, split_words

FloatArray = NDArray[np.float64]

# The page kinds whose reference content may be truncated or abridged.
PROSE_KINDS = {"article", "documentation"}
# A tag path is typical of a page's content if it has more than this fraction of the matched words.
TYPICAL_PATH_FRACTION = 0.2
# Up to this many unmatched words with typical markup are an appeal or a notice, which is correctly omitted.
MAX_NOTICE_WORDS = 400
# The approximate total weight of a page's blocks.
PAGE_WEIGHT = 14
# The additional weight of a snippet, which is divided among the blocks that contain it.
SNIPPET_WEIGHT = 1.0
# A block with a lower weight is sampled with a proportional probability, which makes training several times faster.
MIN_BLOCK_WEIGHT = 0.12


@dataclass
class Example:
    """The sample of a page's blocks that is used for training. All arrays have one entry per sampled block."""

    page: Page
    blocks: list[Block]
    # The index among all blocks of the page.
    block_indices: NDArray[np.intp]
    # The fraction of the block's words that are content.
    labels: FloatArray
    weights: FloatArray


def build_example(page: Page, blocks: list[Block]) -> Example:
    labels, weights = label_blocks(page, blocks)
    generator = np.random.default_rng(zlib.crc32(page.path.name.encode()))
    indices = np.flatnonzero(generator.random(len(blocks)) * MIN_BLOCK_WEIGHT < weights)
    sampled_blocks = [blocks[index] for index in indices]
    return Example(page, sampled_blocks, indices, labels[indices], np.maximum(weights[indices], MIN_BLOCK_WEIGHT))


def label_blocks(page: Page, blocks: list[Block]) -> tuple[FloatArray, FloatArray]:
    """Returns the label and the weight of each of `blocks`. A block with an unknown label has weight 0."""
    block_words = [split_words(block.text) for block in blocks]
    normalized_texts = ["".join(words) for words in block_words]
    labels, weights = np.zeros(len(blocks)), np.zeros(len(blocks))
    if "content" in page.labels:
        word_counts = np.array([len(words) for words in block_words])
        labels = np.array(compute_matched_fractions(block_words, split_words(page.labels["content"])))
        # A weight is proportional to the block's possible effect on the F1 score, with a bonus for short blocks.
        page_fractions = (word_counts + 2) / (labels @ word_counts + 0.3 * word_counts.sum() + 50)
        weights = PAGE_WEIGHT * np.minimum(page_fractions, 0.2)
        optional_texts = set(map(normalize_text, page.optional_texts))
        weights[np.array([text in optional_texts for text in normalized_texts], bool) & (labels < 0.5)] = 0
        if page.labels["kind"] in PROSE_KINDS:
            weights[find_omitted_paragraphs(blocks, word_counts, labels)] = 0
    for key, label in (("must_not_have", 0), ("must_have", 1)):
        for snippet in filter(None, map(normalize_text, page.labels.get(key, []))):
            indices = [index for index, text in enumerate(normalized_texts) if snippet in text]
            # A required snippet can also occur in boilerplate, such as a teaser.
            if len(indices) == 1 or (indices and not label):
                labels[indices] = label
                weights[indices] += SNIPPET_WEIGHT / len(indices)
    return labels, weights


def find_omitted_paragraphs(blocks: list[Block], word_counts: NDArray[np.intp], labels: FloatArray) -> NDArray[np.intp]:
    """Returns the indices of the blocks that are probably missing from the reference content by mistake.

    The reference content of a long document is often truncated or abridged. A model trained on such labels would
    learn to drop the end of a manual. The label of an unmatched paragraph is therefore unreliable if the paragraph
    has the same tag path as much of the matched content.
    """
    tag_paths = [tuple(tokens[0] for tokens in block.ancestor_tokens) for block in blocks]
    matched_words_by_path: dict[tuple[int, ...], float] = defaultdict(float)
    for path, matched_word_count in zip(tag_paths, word_counts * labels):
        matched_words_by_path[path] += matched_word_count
    path_word_counts = np.array([matched_words_by_path[path] for path in tag_paths])
    is_typical = path_word_counts > TYPICAL_PATH_FRACTION * (word_counts @ labels)
    indices = np.flatnonzero(is_typical & (word_counts >= MIN_LONG_BLOCK_WORDS) & (labels < 0.5))
    return indices if word_counts[indices].sum() > MAX_NOTICE_WORDS else indices[:0]

"""Aligns the words of a page's blocks with its reference content.

In this module, a position is the index of a word in the reference content.
"""

from collections import Counter, defaultdict

# A block with this many words does not occur in the reference content by coincidence.
MIN_LONG_BLOCK_WORDS = 10
# The minimum length of a match, unless the whole block is shorter.
MIN_MATCH_WORDS = 3
# The maximum number of start positions that are compared for one match.
MAX_MATCH_CANDIDATES = 50
# A block is aligned only if this fraction of its words match.
MIN_MATCH_FRACTION = 0.6
# The same limit for a long block in the final pass.
MIN_PARTIAL_MATCH_FRACTION = 0.3


class ReferenceContent:
    """The words of a page's reference content. Each word can be matched by at most one block."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.is_matched = [False] * len(self.words)
        self.positions_by_ngram: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for ngram_length in range(1, MIN_MATCH_WORDS + 1):
            for position, ngram in enumerate(zip(*(words[offset:] for offset in range(ngram_length)))):
                self.positions_by_ngram[ngram].append(position)

    def match_words(self, block_words: list[str], min_position: int, max_position: int) -> list[int]:
        """Greedily matches runs of `block_words`, and returns the positions of the matched words.

        Each match starts between `min_position` and `max_position`, inclusive.
        """
        matched_positions: list[int] = []
        min_length = min(MIN_MATCH_WORDS, len(block_words))
        offset = 0
        while offset < len(block_words):
            ngram = tuple(block_words[offset : offset + min_length])
            if ngram not in self.positions_by_ngram:
                offset += 1
                continue
            starts = [start for start in self.positions_by_ngram[ngram] if min_position <= start <= max_position]
            candidates = (self.extend_match(block_words, offset, start) for start in starts[:MAX_MATCH_CANDIDATES])
            # `max` returns the earliest of several equally long matches.
            match = max(candidates, key=len, default=range(0))
            if len(match) < min_length:
                offset += 1
                continue
            matched_positions.extend(match)
            for position in match:
                self.is_matched[position] = True
            offset += len(match)
        return matched_positions

    def release_positions(self, positions: list[int]) -> None:
        """Makes the words at `positions` available to other blocks."""
        for position in positions:
            self.is_matched[position] = False

    def extend_match(self, block_words: list[str], offset: int, start: int) -> range:
        """Returns the longest range of unmatched positions from `start` whose words begin `block_words[offset:]`."""
        length = 0
        while (
            offset + length < len(block_words)
            and start + length < len(self.words)
            and block_words[offset + length] == self.words[start + length]
            and not self.is_matched[start + length]
        ):
            length += 1
        return range(start, start + length)


def compute_matched_fractions(blocks: list[list[str]], reference_words: list[str]) -> list[float]:
    """Returns, for the words of each of `blocks`, the fraction that is in `reference_words`.

    A heading is often repeated in a table of contents, and only its position distinguishes the two copies. Long,
    unique blocks are therefore aligned first and serve as anchors. Each other block is then searched for between
    the two anchors that surround it.
    """
    reference = ReferenceContent(reference_words)
    end_position = len(reference.words)
    occurrence_counts = Counter(map(tuple, blocks))
    positions_by_block: dict[int, list[int]] = {}

    def align_block(index: int, min_position: int, max_position: int, min_fraction: float) -> None:
        positions = reference.match_words(blocks[index], min_position, max_position)
        if positions and len(positions) >= min_fraction * len(blocks[index]):
            positions_by_block[index] = sorted(positions)
        else:
            reference.release_positions(positions)

    def get_median_position(index: int) -> int:
        positions = positions_by_block[index]
        return positions[len(positions) // 2]

    # Pass 1: align the anchors.
    for index, words in enumerate(blocks):
        if len(words) >= MIN_LONG_BLOCK_WORDS and occurrence_counts[tuple(words)] == 1:
            align_block(index, 0, end_position, MIN_MATCH_FRACTION)

    # Pass 2: align the blocks between each pair of anchors.
    anchors = sorted(positions_by_block)
    for previous_anchor, next_anchor in zip([-1, *anchors], [*anchors, len(blocks)]):
        min_position = get_median_position(previous_anchor) if previous_anchor >= 0 else 0
        max_position = get_median_position(next_anchor) if next_anchor < len(blocks) else end_position
        gap = range(previous_anchor + 1, next_anchor)
        # Before the first anchor, the blocks nearest to that anchor are the most likely content.
        for index in reversed(gap) if previous_anchor < 0 and anchors else gap:
            align_block(index, min_position, max_position, MIN_MATCH_FRACTION)

    # Pass 3: align the remaining blocks at any position, longest first.
    unaligned_indices = set(range(len(blocks))) - positions_by_block.keys()
    for index in sorted(unaligned_indices, key=lambda index: -len(blocks[index])):
        if len(blocks[index]) >= MIN_LONG_BLOCK_WORDS:
            align_block(index, 0, end_position, MIN_PARTIAL_MATCH_FRACTION)
        elif len(blocks[index]) >= MIN_MATCH_WORDS:
            align_block(index, 0, end_position, MIN_MATCH_FRACTION)

    return [len(positions_by_block.get(index, [])) / max(len(words), 1) for index, words in enumerate(blocks)]

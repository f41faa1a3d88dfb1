"""Runs the sampler, `main.rs`, which computes the model's inputs and outputs with the converter itself."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from corpus import Page
from numpy.typing import NDArray

PROJECT_ROOT = Path(__file__).parent.parent


class Block(NamedTuple):
    """The inputs of a block that do not depend on the model."""

    text: str
    # The tokens of the block's first link, its leading words and the most recent heading.
    word_tokens: list[int]
    shape_token: int
    # The tokens of each element that contains the block, innermost first. The first token is that of the tag.
    ancestor_tokens: tuple[tuple[int, ...], ...]

    def iter_all_tokens(self) -> Iterator[int]:
        return chain(self.word_tokens, [self.shape_token], *self.ancestor_tokens)


@cache
def build_sampler() -> str:
    """Builds the sampler and returns the path of the executable."""
    command = ["cargo", "build", "--release", "--features=training", "--example=training", "--message-format=json"]
    messages = subprocess.run(command, cwd=PROJECT_ROOT, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return next(str(path) for message in reversed(messages) if (path := json.loads(message).get("executable")))


@cache
def read_feature_count() -> int:
    return int(subprocess.check_output([build_sampler(), "feature-count"]))


def run_sampler(output_kind: str, model: bytes, pages: list[Page]) -> Iterator[bytes]:
    """Converts each of `pages` in main mode with the model file `model`, and yields its output of `output_kind`."""
    with tempfile.NamedTemporaryFile() as model_file, tempfile.TemporaryFile() as page_paths:
        model_file.write(model)
        model_file.flush()
        page_paths.writelines(f"{page.path}\n".encode() for page in pages)
        page_paths.seek(0)
        command = [build_sampler(), output_kind, model_file.name]
        with subprocess.Popen(command, stdin=page_paths, stdout=subprocess.PIPE) as process:
            assert process.stdout
            for _ in pages:
                yield process.stdout.read(int(process.stdout.readline()))


def sample_blocks(model: bytes, pages: list[Page]) -> Iterator[list[Block]]:
    """Yields the blocks of each of `pages` that have text."""
    for elements, blocks in map(json.loads, run_sampler("tokens", model, pages)):
        ancestor_tokens: list[tuple[tuple[int, ...], ...]] = []
        for index, (parent_index, tokens) in enumerate(elements):
            ancestor_tokens.append(() if parent_index == index else (tuple(tokens), *ancestor_tokens[parent_index]))
        yield [Block(text, tokens[:-1], tokens[-1], ancestor_tokens[index]) for index, tokens, text in blocks]


def sample_features(model: bytes, pages: list[Page]) -> Iterator[NDArray[np.uint8]]:
    """Yields the feature matrix of each of `pages`, with one row per block."""
    for output in run_sampler("features", model, pages):
        yield np.frombuffer(output, np.uint8).reshape(-1, read_feature_count())


def sample_markdown(model: bytes, pages: list[Page]) -> Iterator[str]:
    return map(bytes.decode, run_sampler("markdown", model, pages))

"""Compares downspout's chunks with those of other splitters, for the same pages, tokenizer and size.

    pip install ./python tokenizers semchunk semantic-text-splitter langchain-text-splitters
    python benches/chunkers.py tokenizer.json PAGE...

The other splitters receive downspout's Markdown. downspout's time is what chunking adds to the conversion. All times
are CPU times, and the best of several runs.
"""

import argparse
import json
import re
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import downspout
import semchunk
from langchain_text_splitters import Language, RecursiveCharacterTextSplitter
from semantic_text_splitter import MarkdownSplitter
from tokenizers import Tokenizer

Splitter = Callable[[str], list[str]]

FENCE_PATTERN = re.compile(r"^(?:[ >]|[-*] |\d+\. |\[\^\w+\]: )*(`{3,})([^`\n]*)$", re.MULTILINE)


def has_broken_fence(chunk: str) -> bool:
    """Returns whether `chunk` ends within a fenced code block."""
    open_fence = ""
    for fence, info in FENCE_PATTERN.findall(chunk):
        if not open_fence:
            open_fence = fence
        elif len(fence) >= len(open_fence) and not info.strip():
            open_fence = ""
    return bool(open_fence)


def time_splitter(build_splitter: Callable[[], Splitter], texts: list[str], run_count: int) -> tuple[float, list[str]]:
    """Returns the best CPU time and the chunks. Each run has a new splitter, so that no memoized length is reused."""
    seconds = []
    for _ in range(run_count):
        split = build_splitter()
        start = time.process_time()
        chunks = [chunk for text in texts for chunk in split(text)]
        seconds.append(time.process_time() - start)
    return min(seconds), chunks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tokenizer", type=Path)
    parser.add_argument("pages", type=Path, nargs="+")
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    tokenizer_json = json.dumps({**json.loads(args.tokenizer.read_bytes()), "truncation": None, "padding": None})
    tokenizer = Tokenizer.from_str(tokenizer_json).compile()

    def count_tokens(text: str) -> int:
        return len(tokenizer.encode(text, add_special_tokens=False))

    # The other splitters add up the lengths of parts, so the special tokens are subtracted from their size.
    special_count = len(tokenizer.encode(""))
    size = args.size - special_count
    options = downspout.Options(mode="main")

    def convert_page(html: str) -> list[str]:
        return [downspout.to_markdown(html, options)]

    def split_page(html: str) -> list[str]:
        return [chunk.markdown for chunk in downspout.to_chunks(html, args.size, options, tokenizer=args.tokenizer)]

    pages = [path.read_text(encoding="utf-8") for path in args.pages]
    split_page("")  # Loads the tokenizer.
    conversion_seconds, markdown = time_splitter(lambda: convert_page, pages, args.runs)
    total_seconds, chunks = time_splitter(lambda: split_page, pages, args.runs)
    results = {"downspout": (total_seconds - conversion_seconds, chunks)}
    peers: dict[str, Callable[[], Splitter]] = {
        "semchunk": lambda: semchunk.chunkerify(partial(count_tokens), size),
        "text-splitter": lambda: MarkdownSplitter.from_huggingface_tokenizer_str(tokenizer_json, size).chunks,
        "LangChain": lambda: (
            RecursiveCharacterTextSplitter.from_language(
                Language.MARKDOWN, chunk_size=size, chunk_overlap=0, length_function=count_tokens
            ).split_text
        ),
    }
    results |= {name: time_splitter(build_splitter, markdown, args.runs) for name, build_splitter in peers.items()}

    print(f"{len(pages)} pages, converted in {conversion_seconds:.2f} s\n")
    print("| Splitter | CPU seconds | Chunks | Median tokens | Too large | Broken fences |")
    print("| --- | --: | --: | --: | --: | --: |")
    for name, (seconds, chunks) in results.items():
        sizes = [count_tokens(chunk) + special_count for chunk in chunks]
        overflow_count = sum(chunk_size > args.size for chunk_size in sizes)
        broken_count = sum(map(has_broken_fence, chunks))
        median = statistics.median(sizes)
        print(f"| {name} | {seconds:.2f} | {len(chunks)} | {median:.0f} | {overflow_count} | {broken_count} |")


if __name__ == "__main__":
    main()

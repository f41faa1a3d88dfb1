#!/usr/bin/env python3
"""Counts the tokens of each chunk in a JSON Lines file, and fails if the largest does not fill or exceeds the size."""

import argparse
import json
import sys
from pathlib import Path

from tokenizers import Tokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokenizer", type=Path, help="a Hugging Face tokenizer.json")
    parser.add_argument("chunks", type=Path, help="the output of downspout --chunks")
    parser.add_argument("size", type=int, help="the chunk size, in tokens")
    args = parser.parse_args()

    settings = {**json.loads(args.tokenizer.read_bytes()), "truncation": None, "padding": None}
    tokenizer = Tokenizer.from_str(json.dumps(settings)).compile()
    token_counts = [len(tokenizer.encode(json.loads(line)["markdown"])) for line in args.chunks.read_bytes().splitlines()]
    print(f"{len(token_counts)} chunks of at most {max(token_counts)} tokens")
    sys.exit(not 0.9 * args.size <= max(token_counts) <= args.size)


if __name__ == "__main__":
    main()

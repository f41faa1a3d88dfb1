"""The settings that determine how a page is split into chunks."""

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from . import _native
from ._errors import OptionError

TokenizerPath: TypeAlias = str | os.PathLike[str]
LengthFunction: TypeAlias = Callable[[str], int]


def build_chunk_options(
    size: int, overlap: int, tokenizer: TokenizerPath | None, length_function: LengthFunction | None
) -> _native.ChunkOptions:
    """Validates the arguments, and loads the tokenizer."""
    if tokenizer is not None and length_function is not None:
        raise OptionError("tokenizer and length_function are mutually exclusive")
    if length_function is not None and not callable(length_function):
        raise TypeError(f"length_function must be callable, not {type(length_function).__name__}")
    if overlap < 0:
        raise OptionError(f"chunk overlap must not be negative, got {overlap}")
    if tokenizer is None:
        return _native.ChunkOptions(size, overlap, None, length_function)
    path = Path(tokenizer).absolute()
    status = path.stat()
    return _native.ChunkOptions(size, overlap, _load_tokenizer(path, (status.st_mtime_ns, status.st_size)), None)


@lru_cache(maxsize=4)
def _load_tokenizer(path: Path, file_version: tuple[int, int]) -> _native.Tokenizer:
    """Loading takes longer than converting a page, so it is cached. `file_version` is only part of the cache key."""
    return _native.Tokenizer(path.read_bytes(), str(path))

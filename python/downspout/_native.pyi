from collections.abc import Iterator
from typing import Any, TypeAlias, TypeVar

from typing_extensions import Self

from ._sources import Html

_Content = TypeVar("_Content")
_ConversionResult: TypeAlias = tuple[_Content, dict[str, str], dict[str, Any]]
_Chunk: TypeAlias = tuple[str, list[str]]
_Record: TypeAlias = tuple[str | None, str | None, str | None, int | None, _ConversionResult[str | list[_Chunk]] | str]

METADATA_FIELDS: list[str]
VERSION: str

class Options:
    def __new__(cls, **keywords: object) -> Self: ...

class Converter:
    def __new__(cls, first_fragment: Html, options: Options, url: str | None, content_type: str | None) -> Self: ...
    def push(self, html: Html) -> str: ...
    def finish(self) -> _ConversionResult[str]: ...

class Chunks:
    def __new__(
        cls,
        first_fragment: Html,
        fragments: Iterator[Html],
        size: int,
        options: Options,
        url: str | None,
        content_type: str | None,
    ) -> Self: ...
    def read(self) -> _Chunk | None: ...

class Archive:
    def __new__(
        cls, fragments: Iterator[Html], options: Options, chunk_size: int | None, max_record_size: int | None
    ) -> Self: ...
    def read(self) -> _Record | None: ...
    def skipped(self) -> int: ...

def to_markdown(html: Html, options: Options, url: str | None, content_type: str | None) -> str: ...
def to_document(html: Html, options: Options, url: str | None, content_type: str | None) -> _ConversionResult[str]: ...
def to_chunks(html: Html, size: int, options: Options, url: str | None, content_type: str | None) -> list[_Chunk]: ...

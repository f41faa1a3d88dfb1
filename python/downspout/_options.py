"""The settings of a conversion."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Literal, TypedDict

from . import _native

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Keywords(TypedDict, total=False):
    """The option keywords. Each maps to the Rust option of the same name, and `None` selects the default."""

    mode: Literal["balanced", "minimal", "agent", "main"] | None
    rich: bool | None
    treat_as: Mapping[str, str] | None
    tables: Literal["strict", "grid"] | None
    drop_shell: bool | None
    select: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    base_url: str | None
    front_matter: bool | None
    keep_ids: bool | None
    links: bool | None
    images: bool | None
    encoding: str | None
    default_encoding: str | None
    window: int | None
    max_tag_size: int | None


class Options(_native.Options):
    """Options that are validated once and reused for many pages. They can be pickled and shared between threads.

    Args:
        **keywords: The options, as listed in `Keywords`.

    Raises:
        OptionError: An option has an invalid value.
        TypeError: An option is unknown, or its value has the wrong type.
    """

    def __init__(self, **keywords: Unpack[Keywords]) -> None:
        self._keywords = deepcopy(keywords)

    def __getnewargs_ex__(self) -> tuple[tuple[()], Keywords]:
        return (), self._keywords

    def __repr__(self) -> str:
        return f"Options({', '.join(f'{name}={value!r}' for name, value in self._keywords.items())})"


_DEFAULTS = Options()


def resolve_url(page_url: str | None, options: Options | None, keywords: Keywords) -> str | None:
    """Returns `page_url`, or else the `base_url` option."""
    return page_url or keywords.get("base_url") or (options._keywords.get("base_url") if options else None)


def merge_options(options: Options | None, keywords: Keywords) -> _native.Options:
    """Returns `options` with each of `keywords` overriding the option of the same name."""
    options = _DEFAULTS if options is None else options
    if not isinstance(options, Options):
        raise TypeError(f"options must be an Options, not {type(options).__name__}; pass a mode as mode='main'")
    return _native.Options(**{**options._keywords, **keywords}) if keywords else options

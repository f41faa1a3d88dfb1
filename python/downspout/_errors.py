"""The exception types."""


class Error(ValueError):
    """The base class of downspout's exceptions."""


class OptionError(Error):
    """An option, a URL or a content type has an invalid value."""


class CharsetError(Error):
    """A page is not valid UTF-8 and declares no charset, so its non-ASCII characters would be lost."""


class FormatError(Error):
    """The bytes are in a known format other than HTML, such as PDF or gzip."""


class LimitError(Error):
    """A single tag or comment is larger than `max_tag_size`."""


class ArchiveError(Error):
    """A file is not a WARC file, or is truncated. The records that were already returned are valid."""

"""Extracts the visible text of an HTML document, with the style of each character."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

BLOCK_TAG_PATTERN = re.compile(
    "address|article|aside|blockquote|br|caption|center|dd|details|dialog|dir|div|dl|dt|fieldset|figcaption|figure|"
    "footer|form|h[1-6]|header|hgroup|hr|legend|li|main|menu|nav|ol|p|pre|search|section|summary|table|td|th|tr|ul"
)
HIDDEN_TAG_PATTERN = re.compile("head|iframe|noembed|noframes|noscript|object|script|style|svg|template|title")
# A `str.translate` table that deletes soft hyphens, zero-width characters and directional marks.
INVISIBLE_CHARACTERS = str.maketrans("", "", "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")
PERMALINK_SYMBOLS = ("¶", "§", "#", "🔗")


class Style(NamedTuple):
    bold: bool = False
    italic: bool = False
    strikethrough: bool = False
    code: bool = False
    link: str = ""
    heading: str = ""
    list_depth: int = 0
    quote_depth: int = 0
    column: int = 0
    open_list_count: int = 0
    is_in_cell: bool = False


@dataclass
class StyledText:
    """The visible characters of a document, without whitespace, and the URLs of its images."""

    characters: list[str] = field(default_factory=list)
    styles: list[Style] = field(default_factory=list)
    # The indices of the characters that follow whitespace or a block boundary.
    word_starts: set[int] = field(default_factory=set)
    image_urls: Counter[str] = field(default_factory=Counter)

    def add_word_boundary(self) -> None:
        self.word_starts.add(len(self.characters))

    def add_text(self, text: str, style: Style) -> None:
        for fragment in re.split(r"(\s+)", text.translate(INVISIBLE_CHARACTERS)):
            if fragment.isspace():
                self.add_word_boundary()
            else:
                self.characters += fragment
                self.styles += [style] * len(fragment)

    def format_excerpt(self, center_index: int) -> str:
        indices = range(max(0, center_index - 25), min(len(self.characters), center_index + 35))
        return "".join(" " * (index in self.word_starts) + self.characters[index] for index in indices).lstrip()


def normalize_url(attribute_value: str | None) -> str:
    """Returns the percent-decoded URL, or an empty string if a converter may drop it."""
    url = re.sub(r"[\t\r\n]", "", unquote(attribute_value or "")).strip()
    return "" if url == "#" or re.match(r"(?i)(javascript|vbscript|data|about):", url) else url


def get_column_number(cell: LexborNode) -> int:
    """Returns the 1-based column of `cell` if its table is a simple grid with one header row, and 0 otherwise."""
    row = cell.parent
    table = row and row.parent and row.parent.parent
    if not row or not table or not (first_row := table.css_first("tr")):
        return 0
    header_count = len(first_row.css("th"))
    if table.css_first("caption, td table, th table") or first_row.css_first("td"):
        return 0
    if header_count < 2 or header_count != len(table.css("th")):
        return 0
    return 1 + [child.mem_id for child in row.iter() if child.tag in ("td", "th")].index(cell.mem_id)


def compute_style(element: LexborNode, inherited: Style) -> Style:
    """Returns the style of the content of `element`, limited to what GitHub Flavored Markdown can express."""
    match element.tag:
        case "td" | "th":
            return Style(is_in_cell=True, column=get_column_number(element))
        case "code" | "pre":
            link = inherited.link if element.tag == "code" else ""
            return Style(code=True, link=link, is_in_cell=inherited.is_in_cell, column=inherited.column)
        case _ if inherited.code:
            return inherited
        case "b" | "strong":
            return inherited._replace(bold=True)
        case "i" | "em":
            return inherited._replace(italic=True)
        case "s" | "del":
            return inherited._replace(strikethrough=True)
        case "a":
            return inherited._replace(link=normalize_url(element.attributes.get("href")))
        case _ if inherited.is_in_cell or inherited.heading:
            return inherited
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6" as tag:
            return inherited._replace(heading=tag)
        case "ul" | "ol" | "menu" | "dir":
            return inherited._replace(open_list_count=inherited.open_list_count + 1, list_depth=0)
        case "li":
            return inherited._replace(list_depth=inherited.open_list_count)
        case "blockquote":
            return inherited._replace(quote_depth=inherited.quote_depth + 1)
    return inherited


def parse_styled_text(html: str) -> StyledText:
    text = StyledText()
    # `None` marks the end of a block element.
    stack: list[tuple[LexborNode | None, Style]] = [(LexborHTMLParser(html).root, Style())]
    while stack:
        node, style = stack.pop()
        if node is None:
            text.add_word_boundary()
        elif node.tag == "-text":
            text.add_text(node.text_content or "", style)
        elif node.tag == "img":
            if not style.code and (url := normalize_url(node.attributes.get("src"))):
                text.image_urls[url] += 1
        elif node.tag and not node.tag.startswith("-") and not HIDDEN_TAG_PATTERN.fullmatch(node.tag):
            if node.tag == "a" and style.heading and node.text().strip() in PERMALINK_SYMBOLS:
                continue
            if BLOCK_TAG_PATTERN.fullmatch(node.tag):
                text.add_word_boundary()
                stack.append((None, style))
            child_style = compute_style(node, style)
            stack += [(child, child_style) for child in reversed(list(node.iter(include_text=True)))]
    return text

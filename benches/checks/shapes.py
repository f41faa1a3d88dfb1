"""Checks that memory is bounded, time is linear and no word is lost, on large generated pages.

Each page repeats one unit of markup. Every occurrence of one word in it must appear in the output, and a page of a
tenth of the size is the baseline for the time. Requires GNU time.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

TIMEOUT_SECONDS = 30


class Shape(NamedTuple):
    prefix: str
    # `{n}` is replaced with the index of the repetition.
    repeated_unit: str
    suffix: str = ""

    def generate_html(self, size_bytes: int) -> str:
        """Returns a page of about `size_bytes` bytes."""
        count = size_bytes // len(self.repeated_unit)
        if "{n}" in self.repeated_unit:
            body = "".join(self.repeated_unit.replace("{n}", str(index)) for index in range(count))
        else:
            body = self.repeated_unit * count
        return self.prefix + body + self.suffix


BASIC_SHAPES = {
    "paragraphs": Shape("", '<p>Some <b>mark</b> words and <a href="/x">a link</a>.</p>\n'),
    "paragraphs, no end tags": Shape("", "<p>Some mark words here\n"),
    "one text node": Shape("<p>", "mark and more words ", "</p>"),
    "one word": Shape("<p>", "mark", "</p>"),
    "one list": Shape("<ul>", "<li>a mark in the list</li>\n", "</ul>"),
    "one list, no end tags": Shape("<ol>", "<li>a mark in the list\n", "</ol>"),
    "one item": Shape("<ul><li>", "mark <i>and</i> more ", "</li></ul>"),
    "one table": Shape("<table><tr><th>a</th><th>b</th></tr>", "<tr><td>mark</td><td>two</td></tr>\n", "</table>"),
    "one table, no end tags": Shape("<table><tr><th>a<th>b", "<tr><td>mark<td>two\n", "</table>"),
    "one row": Shape("<table><tr>", "<td>mark</td>", "</table>"),
    "one cell": Shape("<table><tr><td>", "<p>a mark in a cell</p>", "</table>"),
    "one code block": Shape("<pre><code>", "let mark = y &lt; 1;\n", "```\n</code></pre>"),
    "one code span": Shape("<p><code>", "mark ` ", "</code></p>"),
    "one link": Shape('<a href="/x">', "mark and more ", "</a>"),
    "one emphasis": Shape("<em>", "mark and more ", "</em><em>next</em>"),
    "one superscript": Shape("x<sup>", "mark ", "</sup>"),
    "one heading": Shape("<h1>", "mark # ", "</h1>"),
    "open divs": Shape("", "<div>mark "),
    "open formatting": Shape("", "<b><i>mark "),
    "open quotes and lists": Shape("", "<blockquote><ul><li>" + "and more " * 20 + "mark"),
    "open tables": Shape("", "<table><tr><td>mark "),
    "stray end tags": Shape("<div>" * 400, "mark </span></q>"),
    "scripts": Shape("", "<script>" + "if (a<b) c('</p>');" * 500 + "</script>mark "),
}

FOOTNOTE_REFERENCE = '<a role="doc-noteref" href="#n{n}">{n}</a>'
MS_WORD_LIST_ITEM = '<p style="mso-list:l0 level{level} lfo1"><span style="mso-list:Ignore">1.</span>token</p>'

# These stress the state that downspout keeps for `--rich`.
RICH_SHAPES = {
    "references without definitions": Shape("", f"<p>A token of some length.{FOOTNOTE_REFERENCE}"),
    "references with the same marker": Shape("", '<p>token<a role="doc-noteref" href="#n{n}">1</a>'),
    "references with definitions": Shape(
        "",
        f'<p>A claim of some length.{FOOTNOTE_REFERENCE}<div id="n{{n}}">token</div><p>And so on.',
    ),
    "one footnote": Shape(FOOTNOTE_REFERENCE.replace("{n}", "0") + '<div id="n0">', "<p>token and more"),
    "one inline footnote": Shape('<h1>Title<span class="sidenote">', "token and more "),
    "inline footnotes in a paragraph": Shape("<p>", 'a<span class="sidenote">token</span> '),
    "footnotes in one table": Shape("<table>", f'<tr><td>{FOOTNOTE_REFERENCE}<td><p id="n{{n}}">token'),
    "one reference": Shape('<a role="doc-noteref" href="#n">', "token "),
    "one callout title": Shape('<div class="admonition"><p class="title">', "token "),
    "open callouts": Shape("", '<div class="admonition">' + "and more " * 20 + "token"),
    "tabs with no panels": Shape("", '<span role="tab" id="t{n}">token</span>'),
    "one tab": Shape('<span role="tab">', "token "),
    "open panels": Shape("", '<b role="tab">a</b><b role="tab">b</b><div role="tabpanel">token'),
    "flat list": Shape("", "".join(MS_WORD_LIST_ITEM.format(level=level) for level in range(1, 10))),
    "bullet tables": Shape("", "<table><td>•<td>token</table>"),
    "financial table": Shape("<table>", "<tr><td>token<td><td>$<td>(12<td>)"),
    "listing": Shape('<div class="fragment">', '<div class="line">token</div>\n'),
    "style rules": Shape("", "<style>.c{n}{font-weight:700}</style><span class=c{n}>token</span> "),
    "open styles": Shape("", '<span style="font-weight:700">a <span style="font-weight:400">token '),
    "open videos": Shape("", '<video src="/v">token '),
}
# Each set's counted word and shapes. The rich set can check `--chunks`, whose key "markdown" would count as "mark".
SHAPE_SETS = {"basic": ("mark", BASIC_SHAPES), "rich": ("token", RICH_SHAPES)}


class Measurement(NamedTuple):
    peak_mebibytes: float
    cpu_seconds: float
    exit_status: int
    has_all_words: bool


def measure_conversion(command: list[str], html: str, counted_word: str) -> Measurement:
    with tempfile.TemporaryDirectory() as directory:
        page_path, usage_path = Path(directory, "page.html"), Path(directory, "usage")
        page_path.write_bytes(html.encode())
        time_command = ["time", "--output", str(usage_path), "--format", "%M %U %S", "timeout", str(TIMEOUT_SECONDS)]
        with page_path.open("rb") as page:
            process = subprocess.run([*time_command, *command], stdin=page, capture_output=True, check=False)
        # If the command fails, GNU time writes a message before the values.
        kibibytes, user_seconds, system_seconds = map(float, usage_path.read_text().split()[-3:])
    has_all_words = process.stdout.count(counted_word.encode()) == html.count(counted_word)
    return Measurement(kibibytes / 1024, user_seconds + system_seconds, process.returncode, has_all_words)


def find_problems(small: Measurement, large: Measurement, max_mebibytes: float) -> list[str]:
    """Returns the requirements that `large` violates. Its page has 10 times the size of the page of `small`."""
    violations = {
        f"exit status {large.exit_status}": large.exit_status != 0,
        "words lost": not large.has_all_words,
        f"over {max_mebibytes:g} MiB": large.peak_mebibytes > max_mebibytes,
        # The part of the bound above a factor of 10 is a margin for noise.
        "not linear": large.cpu_seconds > 20 * small.cpu_seconds + 0.3,
    }
    return [problem for problem, is_violated in violations.items() if is_violated]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--set", choices=SHAPE_SETS, default="basic", help="the shapes to generate (default: basic)")
    parser.add_argument("--megabytes", type=float, default=50, help="the size of each page in MB (default: 50)")
    parser.add_argument("--max-mebibytes", type=float, default=16, help="the limit on peak memory (default: 16)")


def run_check(args: argparse.Namespace) -> bool:
    counted_word, shapes = SHAPE_SETS[args.set]
    size_bytes = round(args.megabytes * 10**6)
    passed_count = 0
    for name, shape in shapes.items():
        small, large = (
            measure_conversion(args.command, shape.generate_html(size), counted_word)
            for size in (size_bytes // 10, size_bytes)
        )
        problems = find_problems(small, large, args.max_mebibytes)
        passed_count += not problems
        print(f"{name:32}{large.peak_mebibytes:8.1f} MiB{large.cpu_seconds:7.2f} s", ", ".join(problems), flush=True)
    print(f"{passed_count}/{len(shapes)} shapes pass at {args.megabytes:g} MB")
    return passed_count == len(shapes)

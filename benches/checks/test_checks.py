"""Tests that each check passes a correct converter and fails an incorrect one."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

# Raw HTML is valid Markdown, so this converter preserves all text and styles.
IDENTITY_CONVERTER = "cat"


def run_check(*arguments):
    command = [sys.executable, Path(__file__).parent, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def write_file(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def make_constant_converter(markdown):
    return shlex.join(["printf", "%s", markdown])


@pytest.mark.parametrize(
    ("html", "correct_markdown", "incorrect_markdown", "fault_kind"),
    [
        ("<p>High water at noon", "High water at noon", "High water", "text"),
        ("<p>*High* water", r"\*High\* water", "*High* water", "text"),
        ("<p>High<p>water", "High\n\nwater", "Highwater", "word_boundary"),
        ("<b>High water</b>", "__High water__", "High water", "bold"),
        ("<a href=/a>High water</a>", "[High water](/a)", "[High water](/b)", "link"),
        ("<h2>High water</h2>", "High water\n---", "# High water", "heading"),
        ("<ul><li>High<ul><li>water", "- High\n  - water", "- High\n- water", "list_depth"),
        ("<table><tr><th>High<th>water", "|High|water|\n|-|-|", "High water", "column"),
        ("<img src=/a.png>", "![](/a.png)", "", "image"),
    ],
)
def test_fidelity_finds_fault(tmp_path, html, correct_markdown, incorrect_markdown, fault_kind):
    page = write_file(tmp_path / "page.html", html)
    assert run_check("fidelity", make_constant_converter(correct_markdown), page, "--max-faults=0").returncode == 0
    result = run_check("fidelity", make_constant_converter(incorrect_markdown), page, "--max-faults=0")
    assert (result.returncode, result.stdout) == (1, f"0/1 pages clean, 1 faults {{'{fault_kind}': 1}}\n")


def test_fidelity_counts_converter_error_as_fault(tmp_path):
    result = run_check("fidelity", "false", write_file(tmp_path / "page.html", ""), "--max-faults=0")
    assert (result.returncode, result.stdout) == (1, "0/1 pages clean, 1 faults {'error': 1}\n")


def test_fidelity_reads_commonmark_examples_without_raw_html(tmp_path):
    examples = [
        {"example": 1, "markdown": "*High water*\n", "html": "<p><em>High water</em></p>\n"},
        {"example": 2, "markdown": "<div>\n", "html": "<div>\n"},
    ]
    spec = write_file(tmp_path / "spec.json", json.dumps(examples))
    output = run_check("fidelity", make_constant_converter("*High water*"), spec, "--show=1").stdout
    assert output.startswith("literal-1: text: '*High water*' became 'High water'\n1/2 pages clean")


def test_malformed_fails_if_output_depends_on_repair(tmp_path):
    tests = write_file(
        tmp_path / "tests.dat",
        "#data\n<b>1<p>2</b>3\n#errors\n#document\n| <html>\n\n"
        "#data\n<table><td>1</td>2</table>\n#errors\n#document\n| <html>\n\n"
        "#data\n<td>1\n#errors\n#document-fragment\ntr\n#document\n| <td>\n",
    )
    # Extracting the digits in source order misses that a browser moves "2" before the table.
    result = run_check("malformed", "tr -cd 0-9", tests, "--min-percent=51")
    assert (result.returncode, result.stdout) == (1, "1/2 outputs equal (50.0%)\n")
    assert run_check("malformed", "tr -cd 0-9", tests, "--min-percent=50").returncode == 0


@pytest.mark.parametrize("shape_set", ["basic", "rich"])
def test_shapes_passes_identity_converter(shape_set):
    assert run_check("shapes", IDENTITY_CONVERTER, "--set", shape_set, "--megabytes=0.02").returncode == 0


@pytest.mark.parametrize(
    ("command", "max_mebibytes", "problem"),
    [
        ("head -c 100", "16", "words lost"),
        ("sh -c 'cat; exit 3'", "16", "exit status 3"),
        (IDENTITY_CONVERTER, "0.01", "over 0.01 MiB"),
    ],
)
def test_shapes_reports_problem(command, max_mebibytes, problem):
    result = run_check("shapes", command, "--megabytes=0.02", "--max-mebibytes", max_mebibytes)
    assert result.returncode == 1
    assert result.stdout.count(problem) == 23


@pytest.mark.parametrize(
    ("markdown", "threshold"),
    [
        ('---\ntitle: "Tides"\n---\nHome News High water at noon', "--min-f1=0.9"),
        ('---\ntitle: "Tides"\n---\nHigh', "--max-low-recall=0"),
        ('---\ntitle: "Home"\n---\nHigh water at noon', "--min-field-accuracy=1"),
    ],
)
def test_content_enforces_threshold(tmp_path, markdown, threshold):
    write_file(tmp_path / "news/page.html", "<nav>Home News</nav><p>High water at noon")
    write_file(tmp_path / "news/page.json", json.dumps({"title": "Tides", "content": "High water at noon"}))
    correct_converter = make_constant_converter('---\ntitle: "Tides"\n---\nHigh water at noon')
    assert run_check("content", correct_converter, tmp_path, threshold).returncode == 0
    result = run_check("content", make_constant_converter(markdown), tmp_path, threshold)
    assert (result.returncode, result.stderr) == (1, "")


@pytest.mark.parametrize("check", ["fidelity", "malformed", "content"])
def test_check_fails_without_pages(tmp_path, check):
    result = run_check(check, IDENTITY_CONVERTER, tmp_path)
    assert (result.returncode, result.stderr) == (1, "")


def test_unknown_source_format_is_rejected(tmp_path):
    result = run_check("fidelity", IDENTITY_CONVERTER, write_file(tmp_path / "pages.zip", ""))
    assert result.returncode == 2
    assert "pages.zip is not a directory" in result.stderr

"""Runs the converter under test."""

import subprocess

TIMEOUT_SECONDS = 60


def convert_html(command: list[str], html: str) -> str | None:
    """Returns the output of `command` for `html`, or `None` if it fails or exceeds `TIMEOUT_SECONDS`."""
    # The byte order mark overrides any charset that the page declares.
    data = f"\ufeff{html}".encode()
    try:
        process = subprocess.run(command, input=data, capture_output=True, timeout=TIMEOUT_SECONDS, check=True)
    except subprocess.SubprocessError:
        return None
    return process.stdout.decode(errors="replace")

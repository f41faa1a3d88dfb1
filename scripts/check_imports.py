#!/usr/bin/env python3
"""Checks that the library's modules import only lower layers, and that the CLI's files have no import cycle."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
CLI = SOURCE / "bin" / "downspout"

# The library's top-level modules, from the lowest layer to the highest.
LAYERS = [
    *("text", "summary", "chunk", "error", "limits", "format", "compression"),
    *("html", "metadata", "formula", "event", "role", "options"),
    *("stages", "engine", "api", "warc", "negotiation", "http"),
]

USE_DECLARATION = re.compile(r"^ *(?:pub(?:\(\w+\))? )?use ((?:crate|super|self)(?:::\w+)*)(?:::\{([^}]*)\})?", re.MULTILINE)

ModulePath = tuple[str, ...]


def get_module_path(file: Path, root: Path) -> ModulePath:
    """Returns the path of the module that `file` defines, in the crate whose source directory is `root`."""
    parts = file.relative_to(root).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "main", "lib") else parts


def find_imports(file: Path, root: Path) -> Iterator[ModulePath]:
    """Yields the absolute path of each item that `file` imports from its own crate, outside unit tests."""
    source = file.read_text(encoding="utf-8").partition("#[cfg(test)]")[0]
    for prefix, group in USE_DECLARATION.findall(source):
        path = get_module_path(file, root)
        for segment in prefix.split("::"):
            path = {"crate": (), "super": path[:-1], "self": path}.get(segment, (*path, segment))
        for item in group.split(","):
            yield (*path, *re.findall(r"\w+", item.partition(" as ")[0]))


def find_upward_imports() -> Iterator[str]:
    for layer_index, layer in enumerate(LAYERS):
        for file in [*SOURCE.glob(f"{layer}.rs"), *SOURCE.glob(f"{layer}/**/*.rs")]:
            for path in find_imports(file, SOURCE):
                if path[0] not in LAYERS[: layer_index + 1]:
                    yield f"{file.relative_to(SOURCE)}: {'::'.join(path)} is not in a lower layer than {layer}"
    for name in {entry.stem for entry in SOURCE.iterdir()} - {*LAYERS, "bin", "lib"}:
        yield f"module {name} is missing from LAYERS"


def find_cli_cycle() -> Iterator[str]:
    files = {get_module_path(file, CLI): file for file in CLI.rglob("*.rs")}
    graph: TopologicalSorter[ModulePath] = TopologicalSorter()
    for module, file in files.items():
        for path in find_imports(file, CLI):
            imported = max((other for other in files if path[: len(other)] == other), key=len)
            if imported != module:
                graph.add(module, imported)
    try:
        graph.prepare()
    except CycleError as error:
        yield "import cycle in the CLI: " + ", ".join("::".join(module) or "main" for module in error.args[1])


if __name__ == "__main__":
    sys.exit("\n".join([*find_upward_imports(), *find_cli_cycle()]) or None)

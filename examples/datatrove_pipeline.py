"""Converts the main content of the pages in a directory of WARC files to JSON Lines, under datatrove.

    python examples/datatrove_pipeline.py INPUT OUTPUT

It needs downspout and `datatrove[io]`.
"""

import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import WarcReader
from datatrove.pipeline.writers import JsonlWriter
from downspout.datatrove import Downspout


def main(source: str, destination: str) -> None:
    pipeline = [WarcReader(source, glob_pattern="*.warc*"), Downspout(), JsonlWriter(destination)]
    LocalPipelineExecutor(pipeline, tasks=2, logging_dir=f"{destination}/logs").run()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])

"""Black-box checks of an HTML-to-Markdown converter. The exit status is 1 if the converter misses a threshold."""

import argparse
import shlex
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "training"))
import content
import fidelity
import malformed
import shapes


def main() -> None:
    parser = argparse.ArgumentParser(prog="python benches/checks", description=__doc__)
    subparsers = parser.add_subparsers(required=True)
    for check in (fidelity, malformed, shapes, content):
        description = check.__doc__ or ""
        subparser = subparsers.add_parser(
            check.__name__,
            help=description.partition("\n")[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        subparser.add_argument(
            "command", type=shlex.split, help="a converter from standard input to standard output, with its options"
        )
        check.add_arguments(subparser)
        subparser.set_defaults(run_check=check.run_check)
    args = parser.parse_args()
    try:
        passed = args.run_check(args)
    except (OSError, ValueError) as error:
        parser.exit(2, f"error: {error}\n")
    sys.exit(not passed)


if __name__ == "__main__":
    main()

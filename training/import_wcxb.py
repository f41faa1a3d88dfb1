"""Converts a split of WCXB to the layout that training and the benchmarks read. Skips pages without content."""

import argparse
import gzip
import json
from pathlib import Path


def import_split(split_directory: Path, output_directory: Path) -> int:
    """Writes NAME.html and NAME.json for each page of `split_directory`, and returns the number of pages."""
    output_directory.mkdir(parents=True, exist_ok=True)
    page_count = 0
    for path in sorted((split_directory / "ground-truth").iterdir()):
        record = json.loads(path.read_bytes())
        ground_truth = record.get("ground_truth")
        if not isinstance(ground_truth, dict) or not ground_truth.get("main_content"):
            continue
        page_type = (record.get("_internal") or {}).get("page_type", "article")
        labels = {
            "url": record.get("url"),
            "kind": page_type.get("primary", "article") if isinstance(page_type, dict) else page_type,
            "title": ground_truth.get("title"),
            "author": ground_truth.get("author"),
            "date": ground_truth.get("publish_date"),
            "content": ground_truth["main_content"],
        }
        html = gzip.decompress((split_directory / "html" / f"{path.stem}.html.gz").read_bytes())
        (output_directory / f"{path.stem}.html").write_bytes(html)
        (output_directory / path.name).write_text(json.dumps(labels))
        page_count += 1
    return page_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split_directory", type=Path, help="the `dev` or `test` directory of WCXB's repository")
    parser.add_argument("output_directory", type=Path, help="the directory to write, whose name is the set's name")
    args = parser.parse_args()
    print(f"wrote {import_split(args.split_directory, args.output_directory)} pages")


if __name__ == "__main__":
    main()

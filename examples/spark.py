"""Converts the main content of the pages in WARC files to Parquet, under Apache Spark.

    spark-submit examples/spark.py INPUT OUTPUT

INPUT is a file, a directory or a glob, and OUTPUT a new directory. The executors need downspout and pyarrow.
"""

import string
import sys
from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any
from urllib.parse import quote

import downspout
from pyarrow import fs
from pyspark.sql import SparkSession

METADATA_SCHEMA = ", ".join(f"{field.name} string" for field in fields(downspout.Metadata))
SCHEMA = f"""
    url string, date string, id string, status int, markdown string, error string,
    metadata struct<{METADATA_SCHEMA}>
"""


def convert_archive(uri: str, options: downspout.Options) -> Iterator[dict[str, Any]]:
    # Spark's own reader would load the whole file into memory. pyarrow streams it.
    # Spark percent-encodes only the ASCII characters in a URI, and pyarrow rejects all others.
    file_system, path = fs.FileSystem.from_uri(quote(uri, safe=string.punctuation).replace("s3a://", "s3://"))
    with file_system.open_input_stream(path, compression=None) as file:
        try:
            yield from map(asdict, downspout.read_warc(file, options))
        except downspout.ArchiveError as error:
            # Raising would fail the job and discard the pages of all other files.
            yield {"error": f"{uri}: {error}"}


def main(source: str, destination: str) -> None:
    options = downspout.Options(mode="main")
    with SparkSession.builder.appName("downspout").getOrCreate() as spark:
        uris = spark.read.format("binaryFile").load(source).inputFiles()
        rows = spark.sparkContext.parallelize(uris, len(uris)).flatMap(lambda uri: convert_archive(uri, options))
        spark.createDataFrame(rows, SCHEMA).write.parquet(destination)

        pages = spark.read.parquet(destination)
        print(f"{pages.where('error is null').count()} converted, {pages.where('error is not null').count()} failed")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])

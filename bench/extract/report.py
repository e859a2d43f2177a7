"""Lets serac and Spark take turns, checks what each made, and times one more small commit.

The extract keeps half of the rows, drops a column, blanks one and hashes one. Spark has no HMAC, so
it takes one salted SHA-256, which is less work. DuckDB must find the source's counts and hashes in
each result.
"""

import json
import shutil
import statistics
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
from pyiceberg.table import StaticTable
from pyspark.sql import SparkSession

from ..checks import only_metadata_location
from ..migration.contenders import Run, attach, run_job, run_spark
from ..migration.report import compete, print_results
from ..rewrite.spark import spark_session
from ..timing import print_header, spread
from .source import NAME, Orders, query

ROWS = 10_000_000
FILES = 16
COMMIT_ROWS = 1000

KEY = "a-key-for-the-benchmark"
WHERE = "region in ('eu', 'uk')"
RULE = {"where": WHERE, "drop-columns": ["ssn"], "mask": {"email": "hash", "phone": "null"}}

# Spark SQL has no HMAC. One salted SHA-256 is half of its work, so this favours Spark.
_SPARK_HASH = f"substr(sha2(concat('{KEY}', email), 256), 1, 32)"
_COLUMNS = "id, customer, region, {} AS email, {} AS phone, note, price, created"
# The tools' hashes differ, so each must be 32 hex digits, and there must be one to a customer.
_DIGEST = (
    "count(*), sum(hash(id, customer, region, phone, note, price, created)),"
    " count(DISTINCT email), count(DISTINCT (customer, email)),"
    " bool_and(email SIMILAR TO '[0-9a-f]{32}')"
)


def measure_extract(scratch: Path, scale: float, runs: int) -> None:
    source = Orders(scratch / "source")
    for _ in range(FILES):
        source.append(max(1, round(ROWS * scale / FILES)))
    print_header("Source", "Tool", "Seconds", "Times serac's", "Peak MiB")
    with spark_session(scratch, scratch / "unused") as spark:
        attach(spark, source.folder)
        contenders = {"Spark": partial(_run_spark, spark), "serac": partial(_run_serac, source)}
        results = compete(contenders, partial(_check, _expected(source)), scratch / "run", runs)
    size = sum(each.stat().st_size for each in source.folder.rglob("*.parquet"))
    print_results(f"{source.rows:,} rows, {size >> 20} MiB", results)

    folder = scratch / "increment"
    folder.mkdir()
    _run_serac(source, folder)
    later = []
    for _ in range(runs):
        source.append(COMMIT_ROWS)
        later.append(_run_serac(source, folder).seconds)
    _check(_expected(source), StaticTable.from_metadata(only_metadata_location(folder)))
    share = statistics.median(later) / statistics.median(run.seconds for run in results["serac"])
    print(
        f"\nOne more commit of {COMMIT_ROWS:,} rows takes {spread(later)} s,"
        f" {share:.1%} of the first run."
    )


def _catalog(folder: Path) -> dict[str, Any]:
    properties = {"uri": f"jdbc:sqlite:{folder}/catalog.db"}
    return {"type": "jdbc", "warehouse": f"file://{folder}/warehouse", "properties": properties}


def _run_serac(source: Orders, folder: Path) -> Run:
    catalogs = {"source": _catalog(source.folder), "target": _catalog(folder)}
    job = {"source": "source", "target": "target", "include": [NAME], "mask-key": KEY}
    config = folder / "serac.yaml"
    config.write_text(
        json.dumps({"catalogs": catalogs, "extracts": {"job": job | {"tables": {NAME: RULE}}}})
    )
    return run_job(config)


def _run_spark(spark: SparkSession, folder: Path) -> Run:
    columns = _COLUMNS.format(_SPARK_HASH, "string(NULL)")
    rows = f"SELECT {columns} FROM source.{NAME} WHERE {WHERE}"
    return run_spark(spark, folder, f"CREATE TABLE {folder.name}.{NAME} USING iceberg AS {rows}")


def _expected(source: Orders) -> tuple[object, ...]:
    columns = _COLUMNS.format("md5(email)", "NULL::text")
    rows = f"SELECT {columns} FROM ({query(0, source.rows)}) WHERE {WHERE}"
    return duckdb.sql(f"SELECT {_DIGEST} FROM ({rows})").fetchall()[0]


def _check(expected: tuple[object, ...], table: StaticTable) -> None:
    """Then deletes the data, since all runs together would need gigabytes."""
    paths = [task.file.file_path.removeprefix("file:") for task in table.scan().plan_files()]
    (found,) = duckdb.execute(f"SELECT {_DIGEST} FROM read_parquet(?)", [paths]).fetchall()
    if found != expected or "ssn" in table.schema().column_names:
        raise SystemExit(f"{table.metadata_location} has rows {found}, not {expected}")
    shutil.rmtree(f"{table.location().removeprefix('file:')}/data")

"""Lets serac and Spark take turns, checks what each made, and prints the table.

Each partition has one Parquet file of 100 rows, and the table goes from a Hive Metastore into a
SQLite catalog. Spark and its Hive client are already running, and its memory is the JVM's. After
each run PyIceberg must find every partition and row, and narrow a query by `id` to one file.
"""

import os
import statistics
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from pyiceberg.table import StaticTable

from tests.servers.hive import HiveMetastore

from ..checks import only_metadata_location
from .contenders import Run, run_serac, run_snapshot, spark_session
from .source import ROWS_PER_FILE, write_hive_table

PARTITIONS = 10_000

# Neither tool reads them, and one for hundreds of partitions does not fit into Derby's column.
_NO_EVENTS = {"hive.metastore.transactional.event.listeners": ""}

HEADER = """\
| Partitions | Tool | Seconds | Times serac's | Peak MiB |
|--:|---|--:|--:|--:|"""


def measure_migration(scratch: Path, scale: float, runs: int) -> None:
    partitions = max(1, round(PARTITIONS * scale))
    warehouse = scratch / "hive"
    with HiveMetastore(settings=_NO_EVENTS) as metastore:
        write_hive_table(metastore.port, warehouse, partitions)
        with spark_session(metastore.uri, scratch / "spark") as spark:
            contenders: dict[str, Callable[[Path], Run]] = {
                "Spark": partial(run_snapshot, spark),
                "serac": partial(run_serac, metastore.uri, warehouse),
            }
            check = partial(_check, warehouse=warehouse, partitions=partitions)
            results = compete(contenders, check, scratch / "run", runs)

    print(HEADER)
    print_results(f"{partitions:,}", results)


def compete(
    contenders: Mapping[str, Callable[[Path], Run]],
    check: Callable[[StaticTable], None],
    prefix: Path,
    runs: int,
) -> dict[str, list[Run]]:
    results = defaultdict(list)
    for run in range(runs):
        for name, migrate in contenders.items():
            folder = Path(f"{prefix}_{name.lower()}_{run}")
            folder.mkdir()
            os.sync()  # No run pays for the writes of the one before it.
            results[name].append(migrate(folder))
            check(StaticTable.from_metadata(only_metadata_location(folder)))
    return results


def print_results(title: str, results: Mapping[str, list[Run]]) -> None:
    own = statistics.median(each.seconds for each in results["serac"])
    for name, measured in results.items():
        seconds = [each.seconds for each in measured]
        median, peak = statistics.median(seconds), max(each.peak_mebibytes for each in measured)
        spread = f"{median:.2f} ({min(seconds):.2f}-{max(seconds):.2f})"
        print(f"| {title} | {name} | {spread} | {median / own:.1f} | {peak:.0f} |", flush=True)


def _check(table: StaticTable, warehouse: Path, partitions: int) -> None:
    files = [task.file for task in table.scan().plan_files()]
    in_place = {file.partition[0] for file in files if f"{warehouse}/" in file.file_path}
    last = table.scan(f"id = {partitions * ROWS_PER_FILE - 1}")
    rows = sum(file.record_count for file in files)
    found = (len(in_place), rows, len(list(last.plan_files())), last.to_arrow()["part"].to_pylist())
    if found != (partitions, partitions * ROWS_PER_FILE, 1, [partitions - 1]):
        raise SystemExit(
            f"PyIceberg finds {found} partitions, rows, files and values in {table.location()}"
        )

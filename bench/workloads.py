"""The tables that are copied, written with PyIceberg."""

import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet
from pyiceberg.catalog.memory import InMemoryCatalog

SCHEMA = pa.schema([("id", pa.int64()), ("payload", pa.binary())])
ROW_BYTES = 1024


@dataclass(frozen=True)
class Workload:
    name: str
    snapshots: int
    files_per_snapshot: int
    rows_per_file: int

    @property
    def files(self) -> int:
        return self.snapshots * self.files_per_snapshot

    @property
    def rows(self) -> int:
        return self.files * self.rows_per_file

    def scaled(self, factor: float) -> Self:
        return replace(self, snapshots=max(1, round(self.snapshots * factor)))


WORKLOADS = {
    each.name: each
    for each in (
        Workload("small", snapshots=300, files_per_snapshot=10, rows_per_file=16),
        Workload("large", snapshots=16, files_per_snapshot=1, rows_per_file=128 * 1024),
    )
}


@dataclass(frozen=True)
class SourceTable:
    folder: Path
    metadata_file: Path


def write_table(workload: Workload, folder: Path) -> SourceTable:
    (folder / "data").mkdir(parents=True)
    catalog = InMemoryCatalog("bench", warehouse=f"file://{folder}")
    catalog.create_namespace("bench")
    # One transaction leaves one metadata file, so cp and rclone copy no file that serac skips.
    with catalog.create_table_transaction("bench.table", SCHEMA, f"file://{folder}") as transaction:
        for first in range(0, workload.files, workload.files_per_snapshot):
            numbers = range(first, first + workload.files_per_snapshot)
            paths = [_write_file(folder, number, workload.rows_per_file) for number in numbers]
            transaction.add_files(paths, check_duplicate_files=False)
    (metadata_file,) = folder.glob("metadata/*.metadata.json")
    return SourceTable(folder, metadata_file)


def _write_file(folder: Path, number: int, rows: int) -> str:
    """The payload is random, so that nothing on the way can compress it."""
    generator = random.Random(number)
    columns = {
        "id": range(number * rows, (number + 1) * rows),
        "payload": [generator.randbytes(ROW_BYTES) for _ in range(rows)],
    }
    path = folder / "data" / f"{number:05}.parquet"
    pyarrow.parquet.write_table(
        pa.table(columns, SCHEMA), path, compression="none", use_dictionary=False
    )
    return f"file://{path}"

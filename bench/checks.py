"""What PyIceberg must find in a replica. It comes on top of `serac verify`, and is never timed."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from pyiceberg.table import StaticTable

from .workloads import SourceTable


def only_metadata_location(folder: Path) -> str:
    """That of the one table in the folder's SQLite catalog."""
    with closing(sqlite3.connect(folder / "catalog.db")) as catalog:
        ((location,),) = catalog.execute("SELECT metadata_location FROM iceberg_tables")
    return str(location)


def check_replica(
    source: SourceTable,
    metadata_location: str,
    properties: Mapping[str, str] | None = None,
    *,
    newest_commit_only: bool = False,
) -> None:
    """Every snapshot is there, and the current one has its files and rows inside the replica."""
    replica = StaticTable.from_metadata(metadata_location, dict(properties or {}))
    current = replica.current_snapshot()
    assert current
    count = 1 if newest_commit_only else None
    files = [
        entry.data_file
        for manifest in current.manifests(replica.io)[:count]
        for entry in manifest.fetch_manifest_entry(replica.io)
    ]
    inside = [file for file in files if file.file_path.startswith(f"{replica.location()}/")]
    if newest_commit_only:
        inside = [file for file in inside if replica.io.new_input(file.file_path).exists()]
    found = (len(replica.snapshots()), len(inside), sum(file.record_count for file in inside))
    expected = (
        len(source.snapshots),
        sum(each["added_files_count"] for each in source.manifests[:count]),
        sum(each["added_rows_count"] for each in source.manifests[:count]),
    )
    if found != expected or replica.location() == source.location:
        raise SystemExit(
            f"PyIceberg finds {found} snapshots, files and rows in {metadata_location},"
            f" not {expected}"
        )

"""The rows on a table's `main`, by three readers, in a form that compares with PostgreSQL's."""

import datetime
import math
import uuid
from collections import Counter
from importlib import resources

import duckdb

from support.sites import open_with_pyiceberg
from support.table_files import DELETED, avro_records


def comparable(value):
    match value:
        case list() | tuple():
            return tuple(map(comparable, value))
        case memoryview() | bytearray():
            return bytes(value)
        case uuid.UUID():
            return str(value)
        case float() if math.isnan(value):
            return "NaN"
    return value


def counted(rows):
    """Each distinct row, with the number of times that it occurs."""
    return Counter(
        tuple((name, comparable(value)) for name, value in sorted(row.items())) for row in rows
    )


def assert_same_rows(found, expected, table):
    found, expected = counted(found), counted(expected)
    missing, extra = (list(rows.elements()) for rows in (expected - found, found - expected))

    def sample(rows):
        return [{name: f"{value!r:.40}" for name, value in row} for row in rows[:3]]

    if missing or extra:
        raise AssertionError(
            f"{table} lacks {len(missing)} rows, such as {sample(missing)},"
            f" and has {len(extra)} too many, such as {sample(extra)}"
        )


def pyiceberg_rows(files, **scan):
    return open_with_pyiceberg(files).scan(**scan).to_arrow().to_pylist()


def open_duckdb(*more_extensions):
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    for extension in ("avro", "iceberg", *more_extensions):
        (path,) = resources.files(f"duckdb_extension_{extension}").rglob("*.duckdb_extension")
        database.execute(f"LOAD '{path}'")
    database.execute("SET TimeZone = 'UTC'")
    return database


def duckdb_rows(files, where="true"):
    with open_duckdb() as database:
        query = f"SELECT * FROM iceberg_scan('{files.metadata_location}') WHERE {where}"
        return database.execute(query).to_arrow_table().to_pylist()


def spark_rows(spark, table, where="true"):
    frame = spark.session.sql(f"SELECT * FROM {table} WHERE {where}")
    zoned = [name for name, kind in frame.dtypes if kind == "timestamp"]
    rows = [row.asDict() for row in frame.collect()]
    for row in rows:  # PySpark gives an instant in local time, without the zone.
        row.update({name: row[name].astimezone(datetime.UTC) for name in zoned if row[name]})
    return rows


def main_history(files):
    """The ids of main's snapshots, newest first."""
    history = []
    snapshot = files.metadata.get("current-snapshot-id")
    while snapshot in files.snapshots:
        history.append(snapshot)
        snapshot = files.snapshots[snapshot].get("parent-snapshot-id")
    return history


def files_of(files, snapshot=None):
    """The data and delete files of a snapshot, by default of main's newest."""
    snapshot = snapshot or files.metadata.get("current-snapshot-id")
    if snapshot not in files.snapshots:
        return []
    manifests = avro_records(files.snapshots[snapshot]["manifest-list"])
    entries = (entry for each in manifests for entry in avro_records(each["manifest_path"]))
    return [entry["data_file"] for entry in entries if entry["status"] != DELETED]

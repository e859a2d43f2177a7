"""A Spark session, and its three steps to a replica."""

import csv
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import SparkSession

from ..spark_session import add_catalog, local_spark
from ..stores import RCLONE
from ..timing import run
from .replica import NAME, NAMESPACE, Replica

_RCLONE_TUNING = ("--transfers=16", "--no-check-dest", "--no-traverse", "--ignore-checksum")


@dataclass(frozen=True)
class Steps:
    """In seconds."""

    rewrite: float
    copy: float
    register: float

    @property
    def seconds(self) -> float:
        return self.rewrite + self.copy + self.register


@contextmanager
def spark_session(scratch: Path, warehouse: Path) -> Iterator[SparkSession]:
    """Its catalog `source` has the Hadoop-style tables in the warehouse."""
    settings = {
        "spark.driver.memory": "4g",
        "spark.sql.shuffle.partitions": os.cpu_count(),  # The default of 200 would slow it.
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    }
    with local_spark(scratch, settings) as spark:
        _add_catalog(spark, "source", type="hadoop", warehouse=hadoop_uri(warehouse))
        yield spark


def hadoop_uri(path: Path) -> str:
    """`rewrite_table_path` needs every path of the source in this one spelling."""
    return f"file:{path}"


def attach(spark: SparkSession, replica: Replica) -> None:
    warehouse = replica.warehouse.as_uri()
    _add_catalog(spark, replica.catalog, type="jdbc", uri=replica.uri, warehouse=warehouse)
    spark.sql(f"CREATE NAMESPACE IF NOT EXISTS {replica.catalog}.{NAMESPACE}").collect()


def replicate(spark: SparkSession, source: Path, replica: Replica, since: str = "") -> Steps:
    """`since` names the newest metadata file that the replica already has."""
    staging = Path(tempfile.mkdtemp(dir=replica.folder))
    increment = f", start_version => '{since}'" if since else ""
    os.sync()
    start = time.perf_counter()
    ((version, file_list, *_),) = spark.sql(
        f"CALL source.system.rewrite_table_path(table => '{NAME}',"
        f" source_prefix => '{hadoop_uri(source)}', target_prefix => '{replica.table.as_uri()}',"
        f" staging_location => '{staging.as_uri()}'{increment})"
    ).collect()
    rewritten = time.perf_counter()
    _copy_files(_path(file_list), (source, staging), replica.table)
    copied = time.perf_counter()
    if since:
        spark.sql(f"DROP TABLE IF EXISTS {replica.catalog}.{NAME}").collect()
    spark.sql(
        f"CALL {replica.catalog}.system.register_table("
        f"'{NAME}', '{replica.table.as_uri()}/metadata/{version}')"
    ).collect()
    return Steps(rewritten - start, copied - rewritten, time.perf_counter() - copied)


def _copy_files(file_list: Path, roots: tuple[Path, ...], target: Path) -> None:
    with file_list.open() as lines:
        files = [_path(source) for source, _ in csv.reader(lines)]
    names = file_list.with_name("names.txt")
    for root in roots:
        inside = (file.relative_to(root) for file in files if file.is_relative_to(root))
        names.write_text("".join(f"{name}\n" for name in inside))
        run([*RCLONE, "copy", root, target, f"--files-from-raw={names}", *_RCLONE_TUNING])
    os.sync()  # serac's copy is durable too.


def _path(location: str) -> Path:
    return Path(location.removeprefix("file:"))


def _add_catalog(spark: SparkSession, name: str, **properties: str) -> None:
    add_catalog(spark, name, properties | {"cache-enabled": "false"})

"""Each contender migrates the table into a new SQLite catalog in a folder of its own."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from tests.system.support.environment import SERAC

from ..spark_session import add_catalog, local_spark
from ..timing import measure
from .source import DATABASE, NAME


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mebibytes: float


def run_serac(metastore_uri: str, warehouse: Path, folder: Path, table: str = NAME) -> Run:
    def catalog(kind: str, location: Path, uri: str) -> object:
        return {"type": kind, "warehouse": str(location), "properties": {"uri": uri}}

    catalogs = {
        "hive": catalog("hive", warehouse, metastore_uri),
        "target": catalog("jdbc", folder / "warehouse", f"jdbc:sqlite:{folder}/catalog.db"),
    }
    job = {"source": "hive", "target": "target", "include": [table], "data": "shared"}
    config = folder / "serac.yaml"
    config.write_text(json.dumps({"catalogs": catalogs, "migrations": {"job": job}}))
    return run_job(config)


def run_job(config: Path) -> Run:
    usage = measure([SERAC, "run", "job", "-c", config])
    return Run(usage.seconds, usage.peak_mebibytes)


@contextmanager
def spark_session(metastore_uri: str, scratch: Path) -> Iterator[SparkSession]:
    settings = {
        "spark.sql.session.timeZone": "UTC",
        "spark.driver.extraJavaOptions": "-Duser.timezone=UTC",
        "spark.driver.memory": "2g",
        "spark.sql.catalogImplementation": "hive",
        "spark.hadoop.hive.metastore.uris": metastore_uri,
        "spark.hadoop.hive.exec.scratchdir": scratch / "exec",
    }
    with local_spark(scratch, settings) as spark:
        spark.sql(f"SHOW TABLES IN {DATABASE}").collect()  # Starting Hive's client is not timed.
        yield spark


def run_snapshot(spark: SparkSession, folder: Path) -> Run:
    target = folder.name
    call = f"CALL {target}.system.snapshot('spark_catalog.{NAME}', '{target}.{NAME}')"
    return run_spark(spark, folder, call)


def run_create_as_select(spark: SparkSession, folder: Path, table: str) -> Run:
    create = f"CREATE TABLE {folder.name}.{table} USING iceberg AS SELECT * FROM {table}"
    return run_spark(spark, folder, create)


def attach(spark: SparkSession, folder: Path) -> None:
    """As a catalog that has the folder's name."""
    uri, warehouse = f"jdbc:sqlite:{folder}/catalog.db", f"file://{folder}/warehouse"
    add_catalog(spark, folder.name, {"type": "jdbc", "uri": uri, "warehouse": warehouse})


def run_spark(spark: SparkSession, folder: Path, statement: str) -> Run:
    attach(spark, folder)
    spark.sql(f"CREATE NAMESPACE {folder.name}.{DATABASE}").collect()
    start = time.perf_counter()
    spark.sql(statement).collect()
    seconds = time.perf_counter() - start
    jvm: Any = spark.sparkContext._jvm
    pid = jvm.ProcessHandle.current().pid()
    status = Path(f"/proc/{pid}/status").read_text()
    return Run(seconds, int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) / 1024)

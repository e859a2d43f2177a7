"""Each contender migrates the table into a new SQLite catalog in a folder of its own."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from tests.system.support.environment import JARS, JAVA_HOME, SERAC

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
    os.environ.update(JAVA_HOME=str(JAVA_HOME), PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.sql.session.timeZone": "UTC",
        "spark.driver.extraJavaOptions": "-Duser.timezone=UTC",
        "spark.driver.extraClassPath": f"{JARS}/*",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.local.dir": scratch / "local",
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.catalogImplementation": "hive",
        "spark.sql.warehouse.dir": scratch / "warehouse",
        "spark.hadoop.hive.metastore.uris": metastore_uri,
        "spark.hadoop.hive.exec.scratchdir": scratch / "exec",
    }
    builder = SparkSession.Builder().master("local[*]")
    with builder.config(
        map={key: str(each) for key, each in settings.items()}
    ).getOrCreate() as spark:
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
    prefix = f"spark.sql.catalog.{folder.name}"
    spark.conf.set(prefix, "org.apache.iceberg.spark.SparkCatalog")
    spark.conf.set(f"{prefix}.type", "jdbc")
    spark.conf.set(f"{prefix}.uri", f"jdbc:sqlite:{folder}/catalog.db")
    spark.conf.set(f"{prefix}.warehouse", f"file://{folder}/warehouse")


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

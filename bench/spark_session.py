"""The local Spark that serac is measured against."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyspark import SparkContext
from pyspark.sql import SparkSession

from tests.system.support.environment import JARS, JAVA_HOME


@contextmanager
def local_spark(scratch: Path, own_settings: Mapping[str, object]) -> Iterator[SparkSession]:
    os.environ.update(JAVA_HOME=str(JAVA_HOME), PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.extraClassPath": f"{JARS}/*",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.local.dir": scratch / "spark",
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.warehouse.dir": scratch / "spark-warehouse",
        **own_settings,
    }
    builder = SparkSession.Builder().master("local[*]")
    builder.config(map={key: str(value) for key, value in settings.items()})
    with builder.getOrCreate() as spark:
        yield spark
    _stop_jvm()


def add_catalog(spark: SparkSession, name: str, properties: Mapping[str, str]) -> None:
    prefix = f"spark.sql.catalog.{name}"
    spark.conf.set(prefix, "org.apache.iceberg.spark.SparkCatalog")
    for key, value in properties.items():
        spark.conf.set(f"{prefix}.{key}", value)


def _stop_jvm() -> None:
    """PySpark would keep it, and the next benchmark would inherit its settings and its memory."""
    gateway: Any = SparkContext._gateway
    gateway.shutdown()
    gateway.proc.stdin.close()
    gateway.proc.wait()
    SparkContext._gateway = SparkContext._jvm = None

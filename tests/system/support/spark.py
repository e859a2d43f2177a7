"""Spark with Iceberg Java, the reference writer and reader."""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from pyspark.sql import SparkSession

from .environment import JARS, JAVA_HOME, REGION

_SETTINGS = {
    "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "1g",
    "spark.sql.session.timeZone": "UTC",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
    # A cached delete file would hide that a replica still points at its source.
    "spark.sql.iceberg.executor-cache.enabled": "false",
    # The tables are tiny, so planning and compiling take all the time.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.shuffle.partitions": "1",
}


def add_catalog(session, name, properties):
    prefix = f"spark.sql.catalog.{name}"
    session.conf.set(prefix, "org.apache.iceberg.spark.SparkCatalog")
    for key, value in properties.items():
        session.conf.set(f"{prefix}.{key}", value)


class Spark:
    def __init__(self, folder):
        self.folder = folder

    def __enter__(self):
        os.environ.update(JAVA_HOME=str(JAVA_HOME), PYSPARK_PYTHON=sys.executable)
        class_path = f"{self.folder}:{JARS}/*"
        source = Path(__file__).with_name("TableEdits.java")
        compiler = [JAVA_HOME / "bin" / "javac", "-nowarn", "-proc:none", "-cp", class_path]
        subprocess.run([*compiler, "-d", self.folder, source], check=True)
        settings = _SETTINGS | {
            "spark.driver.extraClassPath": class_path,
            "spark.sql.warehouse.dir": str(self.folder / "warehouse"),
            "spark.local.dir": str(self.folder / "scratch"),
        }
        self.session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        self.jvm = self.session.sparkContext._jvm
        self.edits = self.jvm.TableEdits
        return self

    def __exit__(self, *_):
        self.session.stop()

    def attach(self, site):
        """Makes the site a catalog. Spark keeps the first of each name, so names must differ."""
        properties = {
            "type": site.catalog_config["type"],
            "warehouse": site.warehouse,
            "cache-enabled": "false",
            **site.catalog_config.get("properties", {}),
        }
        if site.minio:
            properties |= site.minio.properties | {
                "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
                "client.region": REGION,
                "s3.path-style-access": "true",
            }
        add_catalog(self.session, site.name, properties)

    def sql(self, statement):
        return self.session.sql(statement).collect()

    def java_table(self, name):
        util = self.jvm.org.apache.iceberg.spark.Spark3Util
        return util.loadIcebergTable(self.session._jsparkSession, name)

    def history(self, site, name):
        """The table's rows as JSON: now, at each snapshot, and on each branch and tag."""
        table = site.files(name)
        has_lineage = table.metadata["format-version"] >= 3
        columns = "*, _row_id, _last_updated_sequence_number" if has_lineage else "*"
        clauses = {"now": ""}
        clauses |= {str(each): f"VERSION AS OF {each}" for each in table.snapshots}
        refs = table.metadata.get("refs", {}).keys() - {"main"}
        clauses |= {ref: f"VERSION AS OF '{ref}'" for ref in refs}
        # One query, because starting one costs more than reading these tables.
        query = " UNION ALL ".join(
            f"SELECT '{version}', to_json(struct({columns})) FROM {site.name}.{name} {clause}"
            for version, clause in clauses.items()
        )
        found = defaultdict(list)
        for version, row in self.sql(query):
            found[version].append(row)
        return {version: sorted(found[version]) for version in clauses}

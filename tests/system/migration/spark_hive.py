"""A Spark session whose own catalog is a Hive Metastore, beside the tests' plain one."""

from collections import defaultdict
from contextlib import contextmanager

from pyspark.sql import SparkSession

from support.spark import Spark


class SparkHive:
    attach, sql, java_table = Spark.attach, Spark.sql, Spark.java_table

    def __init__(self, spark, metastore):
        self.jvm = spark.jvm
        scratch = spark.folder / "hive"
        settings = {
            "spark.sql.catalogImplementation": "hive",
            "hive.metastore.uris": metastore.uri,
            "hive.exec.scratchdir": str(scratch / "exec"),
            "hive.exec.local.scratchdir": str(scratch / "local"),
            "hive.downloaded.resources.dir": str(scratch / "resources"),
            "hive.exec.dynamic.partition.mode": "nonstrict",
            "spark.sql.codegen.factoryMode": "NO_CODEGEN",
            # Hive's side is the reference, so it skips nothing. These do not concern Iceberg's.
            "spark.sql.hive.metastorePartitionPruning": "false",
            "spark.sql.orc.filterPushdown": "false",
            "spark.sql.parquet.filterPushdown": "false",
        }
        builder = getattr(self.jvm, "org.apache.spark.sql.classic.SparkSession").builder()
        for key, value in settings.items():
            builder = builder.config(key, value)
        self.session = SparkSession(spark.session.sparkContext, builder.create())
        # Making a session also makes it the one that Iceberg's helpers find.
        self.jvm.org.apache.spark.sql.SparkSession.setActiveSession(spark.session._jsparkSession)

    @contextmanager
    def settings(self, settings):
        conf = self.session.conf
        before = {key: conf.get(f"spark.sql.{key}", None) for key in settings}
        for key, value in settings.items():
            conf.set(f"spark.sql.{key}", value)
        try:
            yield
        finally:
            for key, value in before.items():
                if value is None:
                    conf.unset(f"spark.sql.{key}")
                else:
                    conf.set(f"spark.sql.{key}", value)

    def rows(self, table, filters=("true",)):
        """The rows as text, under each filter. One query is much quicker than many."""
        schema = self.session.table(table).schema
        # A timestamp is an instant in Hive's table and has no zone in Iceberg's. As text, in a
        # session at UTC, they are the same.
        columns = ", ".join(f"`{each.name}`" for each in schema)
        query = " UNION ALL ".join(
            f"SELECT {number}, cast(struct({columns}) AS string) FROM {table} WHERE {condition}"
            for number, condition in enumerate(filters)
        )
        found = defaultdict(list)
        for number, row in self.sql(query):
            found[filters[number]].append(row)
        names = [name.lower() for name in schema.names]  # As the metastore has them.
        return names, {condition: sorted(rows) for condition, rows in found.items()}

    def assert_same_rows(self, name, targets, filters=()):
        """Each filter must keep some of Hive's rows but not all, or it would show nothing."""
        filters = ("true", *filters)
        self.sql(f"REFRESH TABLE {name}")
        columns, expected = self.rows(name, filters)
        for condition in filters[1:]:
            assert 0 < len(expected.get(condition, [])) < len(expected["true"]), condition
        for target in targets:
            target.table(name)  # Attaches the catalog.
            assert self.rows(f"{target.name}.{name}", filters) == (columns, expected), target.name
        return expected.get("true", [])

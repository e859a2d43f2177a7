"""One side of a replication on any catalog and any store, which Spark writes and reads."""

import json

from support.hard_tables import SparkTable
from support.spark import add_catalog
from support.table_files import TableFiles


class CatalogSite:
    """`properties` and `storage_properties` are what serac is told, and a test may change them."""

    def __init__(self, name, folder, spark, catalog, warehouse, server=None):
        self.name = name
        self.folder = folder
        self.spark = spark
        self.server = server
        self.properties = dict(catalog)
        self.type = self.properties.pop("type")
        self.warehouse = warehouse.location
        self.storage_properties = dict(warehouse.properties)
        self.java_properties = {
            "warehouse": self.warehouse,
            "cache-enabled": "false",
            **catalog,
            **warehouse.java_properties,
        }

    @property
    def catalog_config(self):
        return {"type": self.type, "warehouse": self.name, "properties": self.properties}

    def sql(self, statement):
        """Runs a statement in which $C stands for this catalog."""
        self._attach()
        return self.spark.sql(statement.replace("$C", self.name))

    def table(self, name):
        self._attach()
        return SparkTable(self.spark, self, name)

    def new_table(self, name, *arguments, **options):
        """Creates it empty, with its namespace. The rest is for `SparkTable.create`."""
        self.sql(f"CREATE NAMESPACE IF NOT EXISTS $C.{name.rpartition('.')[0]}")
        table = self.table(name)
        table.create(*arguments, **options)
        return table

    def table_names(self, namespace):
        return sorted(row.tableName for row in self.sql(f"SHOW TABLES IN $C.{namespace}"))

    def ids(self, name):
        return self.table(name).ids()

    def metadata(self, name):
        parser = self.spark.jvm.org.apache.iceberg.TableMetadataParser
        return json.loads(parser.toJson(self._current(name)))

    def metadata_location(self, name):
        return self._current(name).metadataFileLocation()

    def files(self, name):
        """Only for a warehouse on disk or in MinIO."""
        return TableFiles(self.metadata_location(name))

    def paths(self, name):
        """Every manifest list, manifest, data file and delete file of the table."""
        columns = {"snapshots": "manifest_list", "all_manifests": "path", "all_files": "file_path"}
        queries = (f"SELECT {column} FROM $C.{name}.{kind}" for kind, column in columns.items())
        return {row[0] for row in self.sql(" UNION ALL ".join(queries))}

    def _current(self, name):
        return self.table(name).java().operations().current()

    def _attach(self):
        if self.spark.session.conf.get(f"spark.sql.catalog.{self.name}", None) is None:
            add_catalog(self.spark.session, self.name, self.java_properties)

"""One side of a replication: a JDBC catalog and its warehouse, with PyIceberg to write and read."""

import functools
import random
import re

import pyarrow as pa
import sqlalchemy
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import StaticTable

from . import postgres as postgres_server
from . import storage
from .table_files import TableFiles

ORDERS = "sales.orders"
MULTIPART_BYTES = 17 << 20  # Just over the size from which serac uploads a file in parts.
SCHEMA = pa.schema([("id", pa.int64()), ("payload", pa.binary())])


def rows(ids, payload_bytes=8):
    """The payload is random so that a file is as large as asked for."""
    payloads = [random.Random(each).randbytes(payload_bytes) for each in ids]
    return pa.table({"id": list(ids), "payload": payloads}, schema=SCHEMA)


def open_with_pyiceberg(files):
    server = storage.server_of(files.metadata_location)
    return StaticTable.from_metadata(files.metadata_location, server.properties if server else {})


def read_ids(table_files, snapshot_id=None):
    table = open_with_pyiceberg(table_files)
    return sorted(table.scan(snapshot_id=snapshot_id).to_arrow()["id"].to_pylist())


class _Warehouse:
    def __init__(self, name, folder, minio=None):
        self.name = name
        self.folder = folder
        folder.mkdir(parents=True)
        root = storage.new_bucket(minio) if minio else f"file://{folder}"
        self.warehouse = f"{root}/warehouse"
        self.minio = minio
        # What serac is told; a test may change it, for one to put a proxy in between.
        self.storage_properties = minio.properties if minio else {}

    def ids(self, name=ORDERS, snapshot_id=None):
        return read_ids(self.files(name), snapshot_id)

    def stored(self, suffix=""):
        """The warehouse's files that have their final names, as `storage.listing` gives them."""
        return {
            path: version
            for path, version in storage.listing(self.warehouse).items()
            if path.endswith(suffix) and "/.serac-staging/" not in path
        }


class Site(_Warehouse):
    def __init__(self, name, folder, minio=None, postgres=None):
        super().__init__(name, folder, minio)
        if postgres:
            address = f"127.0.0.1:{postgres.port}/{postgres.create_database()}"
            user, password = postgres_server.USER, postgres_server.PASSWORD
            self.jdbc_properties = {
                "uri": f"jdbc:postgresql://{address}",
                "jdbc.user": user,
                "jdbc.password": password,
            }
            self.database_url = f"postgresql+psycopg2://{user}:{password}@{address}"
        else:
            self.jdbc_properties = {"uri": f"jdbc:sqlite:{folder}/catalog.db"}
            self.database_url = f"sqlite:///{folder}/catalog.db"
        self.database = sqlalchemy.create_engine(self.database_url, poolclass=sqlalchemy.NullPool)

    @property
    def catalog_config(self):
        return {"type": "jdbc", "warehouse": self.name, "properties": self.jdbc_properties}

    @functools.cached_property
    def catalog(self):
        """Opening it creates the catalog's tables, so only tests that write through it do."""
        properties = self.minio.properties if self.minio else {}
        return SqlCatalog(self.name, uri=self.database_url, warehouse=self.warehouse, **properties)

    def create_table(self, name=ORDERS, appends=2, payload_bytes=8, **options):
        """A table whose ids count from 0, with one row, file and snapshot for each append."""
        self.catalog.create_namespace_if_not_exists(name.rpartition(".")[0])
        table = self.catalog.create_table(name, SCHEMA, **options)
        for each in range(appends):
            table.append(rows([each], payload_bytes))
        return table

    def append(self, ids, name=ORDERS):
        self.catalog.load_table(name).append(rows(ids))

    def expire_history(self, name=ORDERS):
        """Keeps only the current snapshot, and deletes the files that the others needed."""
        table = self.catalog.load_table(name)
        before = self.files(name)
        old = before.snapshots.keys() - {table.metadata.current_snapshot_id}
        table.maintenance.expire_snapshots().by_ids(list(old)).commit()
        for location in before.reachable() - self.files(name).reachable():
            storage.delete(location)

    def sql(self, statement, **parameters):
        with self.database.begin() as connection:
            result = connection.execute(sqlalchemy.text(statement), parameters)
            return [tuple(row) for row in result] if result.returns_rows else None

    def pointers(self):
        """Each table's metadata location, straight from the database."""
        if not sqlalchemy.inspect(self.database).has_table("iceberg_tables"):
            return {}
        found = self.sql(
            "SELECT table_namespace, table_name, metadata_location FROM iceberg_tables"
            " WHERE catalog_name = :catalog",
            catalog=self.name,
        )
        return {f"{namespace}.{table}": location for namespace, table, location in found}

    def point(self, name, metadata_location):
        """Sets a table's pointer, as restoring the database from a backup would."""
        self.sql(
            "UPDATE iceberg_tables SET metadata_location = :location"
            " WHERE table_namespace || '.' || table_name = :name",
            location=metadata_location,
            name=name,
        )

    def files(self, name=ORDERS):
        return TableFiles(self.pointers()[name])

    def displaced(self, name=ORDERS):
        """The dated names under which serac has kept earlier states of the table."""
        dated = re.compile(rf"{re.escape(name)}_displaced_\d{{8}}_\d{{6}}")
        return sorted(filter(dated.match, self.pointers()))


class HadoopSite(_Warehouse):
    """A Hadoop catalog, which is nothing but a warehouse."""

    @property
    def catalog_config(self):
        return {"type": "hadoop", "warehouse": self.name}

    def files(self, name=ORDERS):
        return TableFiles.in_folder(f"{self.warehouse}/{name.replace('.', '/')}")

"""A site on a stand-in for a hosted catalog, which PyIceberg reads and writes."""

import functools
import time

from pyiceberg.catalog.rest import RestCatalog

from servers.server import ACCESS_KEY, REGION, SECRET_KEY
from support import program
from support.job import Job
from support.sites import ORDERS, SCHEMA, rows

from .checks import scanned_ids


def backdate(site, hours):
    """Moves what a JDBC site's table did in the last few minutes into the past."""
    recent_ms = (time.time() - 600) * 1000

    def edit(metadata):
        for each in metadata["snapshots"] + metadata["snapshot-log"] + metadata["metadata-log"]:
            if each["timestamp-ms"] > recent_ms:
                each["timestamp-ms"] -= hours * 3_600_000

    site.files().edit_metadata(edit)


class HostedSite:
    """A test may change what serac is told: `properties`, `storage_properties` and `warehouse`."""

    def __init__(self, name, folder, server, minio):
        self.name = name
        self.folder = folder
        self.server = server
        self.minio = minio
        self.properties = {key: value for key, value in server.properties.items() if key != "type"}
        self.storage_properties = minio.properties
        self.warehouse = server.warehouse

    @property
    def catalog_config(self):
        if self.warehouse:
            return {"type": "rest", "warehouse": self.name, "properties": self.properties}
        return {"type": "rest", "properties": self.storage_properties | self.properties}

    @functools.cached_property
    def catalog(self):
        own_keys = {
            "header.X-Iceberg-Access-Delegation": "",
            "client.access-key-id": ACCESS_KEY,
            "client.secret-access-key": SECRET_KEY,
            "client.region": REGION,
            "oauth2-server-uri": f"{self.server.uri}/v1/oauth/tokens",
        }
        return RestCatalog(self.name, **self.server.properties, **own_keys, **self.minio.properties)

    def without_warehouse(self):
        """The catalog must say where tables go."""
        self.warehouse = None
        return self

    def without_keys(self):
        """The catalog must say where tables go, and give access to their files."""
        self.storage_properties = {}
        return self.without_warehouse()

    def create_table(self, name=ORDERS, appends=2, **options):
        """A table whose ids count from 0, with one row, file and snapshot for each append."""
        self.catalog.create_namespace_if_not_exists(name.rpartition(".")[0])
        location = f"{self.server.warehouse}/{name.replace('.', '/')}"
        table = self.catalog.create_table(name, SCHEMA, location, **options)
        for each in range(appends):
            table.append(rows([each]))
        return table

    def append(self, ids, name=ORDERS):
        self.catalog.load_table(name).append(rows(ids))

    def ids(self, name=ORDERS):
        return scanned_ids(self.catalog.load_table(name))

    def metadata(self, name=ORDERS):
        return self.server.tables()[tuple(name.split("."))]

    def table_names(self):
        return sorted(".".join(each) for each in self.server.tables())

    def data_files(self):
        """Those in the server's own warehouse, whether a table has them or not."""
        files = self.server.store.files(self.server.warehouse)
        return [each for each in files if each.endswith(".parquet")]

    def answered(self, *operations, **filters):
        """serac's calls, without PyIceberg's."""
        return [
            each
            for each in self.server.answered(*operations, **filters)
            if not each.request.headers.get("user-agent", "").lower().startswith("py")
        ]


class HostedJob(Job):
    def command(self, *arguments, **options):
        return program.run(*arguments, "-c", self.write_config(), **options)

    def assert_follows(self):
        """Replicates a source with ids 0 and 1, then one more commit, then none."""
        first = self.run().tables[ORDERS]
        assert (first["status"], first["files_copied"]) == ("replicated", 2)
        assert self.target.ids() == [0, 1]

        self.source.append([2])
        second = self.run().tables[ORDERS]
        assert (second["status"], second["files_copied"]) == ("replicated", 1)
        assert self.run().statuses[ORDERS] == "unchanged"
        assert self.verify("--depth", "bytes").statuses[ORDERS] == "consistent"
        assert self.target.ids() == [0, 1, 2]

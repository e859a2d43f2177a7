"""Makes a test's sites. Each method is a kind of catalog, and takes the side that it is for."""

import itertools

from servers.rest import RestCatalog
from servers.server import HOST
from support import postgres

from . import warehouses
from .catalog_site import CatalogSite

CATALOG_TYPES = ("glue", "hadoop", "hive", "jdbc", "rest")

# Spark remembers catalogs by name.
_site_numbers = itertools.count()


class SiteFactory:
    def __init__(self, servers, start, spark, folder):
        self._servers = servers
        self._start = start
        self._spark = spark
        self._folder = folder

    def of_type(self, catalog_type, side):
        return getattr(self, catalog_type)(side)

    def glue(self, side):
        server = self._servers.glue(side)
        # Iceberg Java gives Glue's client no keys of its own, only the default chain.
        for name, key in zip(("aws.accessKeyId", "aws.secretAccessKey"), server.keys, strict=True):
            self._spark.jvm.System.setProperty(name, key)
        return self.on_server(side, server, warehouses.on_minio(self._servers.minio))

    def hadoop(self, side, warehouse=None):
        return self._site(side, {"type": "hadoop"}, warehouse)

    def hive(self, side, version=2):
        return self.on_server(side, self._servers.hive(side, version))

    def jdbc(self, side, warehouse=None):
        database = self._folder / f"{side}-{next(_site_numbers)}.db"
        site = self._site(side, {"type": "jdbc", "uri": f"jdbc:sqlite:{database}"}, warehouse)
        site.java_properties["jdbc.schema-version"] = "V1"
        return site

    def mysql(self, side, server=None):
        server = server or self._servers.mysql()
        site = self._site(side, server.properties | {"uri": server.create_database()}, None, server)
        # Otherwise Java takes the tables of another test's database for its own.
        site.java_properties["jdbc.nullDatabaseMeansCurrent"] = "true"
        return site

    def postgresql(self, side, server):
        uri = f"jdbc:postgresql://{HOST}:{server.port}/{server.create_database()}"
        login = {"jdbc.user": postgres.USER, "jdbc.password": postgres.PASSWORD}
        return self._site(side, {"type": "jdbc", "uri": uri, **login})

    def rest(self, side, warehouse=None, **features):
        """Spark reaches it by a plain front, so a test's features concern serac alone."""
        backend = self._servers.rest_backend(side)
        server = self._start(RestCatalog(backend=backend, **features))
        warehouse = warehouse or warehouses.Warehouse(backend.warehouse)
        plain = self._start(RestCatalog(backend=backend))
        site = self._site(side, plain.properties, warehouse, server)
        site.properties = {key: value for key, value in server.properties.items() if key != "type"}
        return site

    def seaweed(self, side):
        server = self._servers.seaweed()
        return self.on_server(side, server, warehouses.on_s3(server.warehouse, server.storage))

    def on_server(self, side, server, warehouse=None):
        return self._site(side, server.properties, warehouse, server)

    def _site(self, side, catalog, warehouse=None, server=None):
        name = f"{side}_{catalog['type']}_{next(_site_numbers)}"
        folder = self._folder / name
        warehouse = warehouse or warehouses.on_disk(folder)
        return CatalogSite(name, folder, self._spark, catalog, warehouse, server)

"""A site on GCS or Azure, which PyIceberg writes and reads through Arrow's own clients."""

import functools
import re

from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.io.pyarrow import PyArrowFileIO

from servers.azurite import ACCOUNT, ACCOUNT_KEY
from servers.server import HOST
from support.sites import ORDERS, Site

from . import warehouses
from .checks import scanned_ids


class ContainerFileIO(PyArrowFileIO):
    """PyIceberg would take all of `container@account` for the container's name."""

    @staticmethod
    def parse_location(location, properties=None):
        scheme, authority, path = re.fullmatch(r"(\w+)://([^/]+)(.*)", location).groups()
        return scheme, authority, authority.partition("@")[0] + path


class CloudSite(Site):
    def __init__(self, name, folder, *, warehouse, pyiceberg_properties):
        super().__init__(name, folder)
        self.warehouse = warehouse.location
        self.storage_properties = warehouse.properties
        self._pyiceberg_properties = pyiceberg_properties

    @classmethod
    def on_gcs(cls, name, folder, server):
        warehouse = warehouses.on_gcs(server)
        return cls(name, folder, warehouse=warehouse, pyiceberg_properties=server.properties)

    @classmethod
    def on_azure(cls, name, folder, server):
        properties = {"adls.account-name": ACCOUNT, "adls.account-key": ACCOUNT_KEY}
        for api in ("blob", "dfs"):
            properties[f"adls.{api}-storage-authority"] = f"{HOST}:{server.port}"
            properties[f"adls.{api}-storage-scheme"] = "http"
        warehouse = warehouses.on_azure(server)
        return cls(name, folder, warehouse=warehouse, pyiceberg_properties=properties)

    @functools.cached_property
    def catalog(self):
        properties = {"py-io-impl": f"{__name__}.ContainerFileIO", **self._pyiceberg_properties}
        return SqlCatalog(self.name, uri=self.database_url, warehouse=self.warehouse, **properties)

    def ids(self, name=ORDERS):
        return scanned_ids(self.catalog.load_table(name))

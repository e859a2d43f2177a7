"""A site whose catalog and storage serac reaches over links that a test can cut."""

from contextlib import contextmanager

from servers.link import Link
from support.sites import Site


class RemoteSite(Site):
    """The test's own reads and writes do not cross the links."""

    def __init__(self, name, folder, minio, postgres, start):
        super().__init__(name, folder, minio, postgres)
        self._links = to_storage, to_catalog = start(Link(minio.port)), start(Link(postgres.port))
        self.storage_properties["s3.endpoint"] = f"http://127.0.0.1:{to_storage.port}"
        uri = self.jdbc_properties["uri"]
        self.jdbc_properties["uri"] = uri.replace(f":{postgres.port}/", f":{to_catalog.port}/")

    @contextmanager
    def cut_off(self, silent=False, storage_too=True):
        for link in self._links if storage_too else self._links[1:]:
            link.cut(silent=silent)
        try:
            yield
        finally:
            for link in self._links:
                link.restore()

"""Iceberg Java's REST catalog handlers, over a JDBC catalog that also holds views."""

from collections.abc import Mapping

from .jvm import java_command, write_hadoop_xml
from .server import HOST, REGION, RestartableServer, free_port


class RestBackend(RestartableServer):
    """Has no /config: clients reach it through a RestCatalog, and several may share one.

    It writes metadata files itself, so for s3:// locations `storage` must hold the store's
    properties. `warehouse` is where tables without a location go: by default a scratch folder.
    """

    def __init__(
        self, *, warehouse: str | None = None, storage: Mapping[str, str] | None = None
    ) -> None:
        self._warehouse = warehouse
        self._storage = storage or {}

    def _start(self) -> None:
        self.port = free_port()
        self.warehouse = self._warehouse or (self.folder / "warehouse").as_uri()
        catalog = {
            "uri": f"jdbc:sqlite:{self.folder}/catalog.db?synchronous=OFF",
            "clients": "1",
            "jdbc.schema-version": "V1",
            "jdbc.strict-mode": "true",
            "warehouse": self.warehouse,
            "io-impl": "org.apache.iceberg.io.ResolvingFileIO",
            "client.region": REGION,
            "s3.path-style-access": "true",
            # A closed port, so that without `storage` an s3:// location fails and stays off AWS.
            "s3.endpoint": f"http://{HOST}:{free_port()}",
            **self._storage,
        }
        # The default local file system would leave a checksum file beside every file.
        raw_files = {"fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem"}
        write_hadoop_xml(self.folder / "conf" / "core-site.xml", raw_files)
        java_properties = {"sun.net.httpserver.nodelay": "true"}
        command = java_command("rest", "RestServer", self.folder, java_properties)
        self._launch([*command, str(self.port), *(f"{k}={v}" for k, v in catalog.items())])

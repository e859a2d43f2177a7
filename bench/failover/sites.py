"""Two sites with SQLite catalogs, the first of which has the tables."""

import json
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyiceberg.catalog.sql import SqlCatalog

from tests.system.support.minio import Minio

NAMESPACE = "bench"
SCHEMA = pa.schema([("id", pa.int64())])
ROWS = pa.table({"id": range(100)}, SCHEMA)


@dataclass(frozen=True)
class Site:
    name: str
    folder: Path
    warehouse: str
    storage: dict[str, str]

    def catalog(self) -> SqlCatalog:
        uri = f"sqlite:///{self.folder}/catalog.db"
        return SqlCatalog(self.name, uri=uri, warehouse=self.warehouse, **self.storage)


def new_site(name: str, parent: Path, minio: Minio | None, port: int = 0) -> Site:
    """`port` is where to reach MinIO, if not at its own."""
    folder = parent / name
    folder.mkdir(parents=True)
    if not minio:
        return Site(name, folder, (folder / "warehouse").as_uri(), {})
    storage = minio.properties | {"s3.endpoint": f"http://127.0.0.1:{port or minio.port}"}
    return Site(name, folder, f"s3://{minio.create_bucket()}/warehouse", storage)


def write_tables(site: Site, count: int) -> list[str]:
    catalog = site.catalog()
    catalog.create_namespace(NAMESPACE)
    names = [f"t{number:03}" for number in range(count)]
    for name in names:
        catalog.create_table((NAMESPACE, name), SCHEMA).append(ROWS)
    return names


def write_config(folder: Path, prod: Site, dr: Site) -> None:
    sites = (prod, dr)
    group = {"primary": prod.name, "secondary": dr.name, "start": True}
    config = {
        "warehouses": {
            site.name: {"location": site.warehouse, "properties": site.storage} for site in sites
        },
        "catalogs": {
            site.name: {
                "type": "jdbc",
                "warehouse": site.name,
                "properties": {"uri": f"jdbc:sqlite:{site.folder}/catalog.db"},
            }
            for site in sites
        },
        "failover-groups": {"lake": group},
    }
    folder.mkdir(exist_ok=True)
    (folder / "serac.yaml").write_text(json.dumps(config))

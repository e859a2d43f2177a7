"""Steps of the restore tests, and sites that PyIceberg writes besides those on JDBC."""

import functools
import json
import re
import shutil
import time
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.io import load_file_io
from pyiceberg.io.pyarrow import _pyarrow_to_schema_without_ids
from pyiceberg.partitioning import UNPARTITIONED_PARTITION_SPEC
from pyiceberg.table import CommitTableResponse, StaticTable, Table
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER
from pyiceberg.table.update import update_table_metadata

from support import program, storage
from support.sites import ORDERS, HadoopSite, Site, open_with_pyiceberg
from support.table_files import TableFiles

_EPOCH = datetime.fromtimestamp(0, UTC)
_MILLISECOND = timedelta(milliseconds=1)


def moment():
    """A millisecond in which nothing was committed."""
    time.sleep(0.002)
    milliseconds = time.time_ns() // 1_000_000
    time.sleep(0.002)
    return milliseconds


def as_time(milliseconds):
    return (_EPOCH + milliseconds * _MILLISECOND).isoformat(timespec="milliseconds")


def times_in(text):
    found = re.findall(r"\d{4}-\d\d-\d\dT[\d:.]+Z", text)
    return [(datetime.fromisoformat(each) - _EPOCH) // _MILLISECOND for each in found]


def command(job, verb, *arguments, **options):
    """For a replication or a failover group."""
    name = "job" if hasattr(job, "kind") else "lake"
    return program.run(verb, name, "-c", job.write_config(), *arguments, **options)


def restore(job, *arguments, at=None, **options):
    when = () if at is None else ("--at", as_time(at))
    return command(job, "restore", "--json", *when, *arguments, **options)


def history(job, *scopes, **options):
    return command(job, "history", "--json", *scopes, **options)


def displaced(job, catalog, *flags, **options):
    return program.run("displaced", catalog, "-c", job.write_config(), "--json", *flags, **options)


@dataclass
class State:
    """What a reader sees of a table."""

    rows: list
    columns: list
    snapshot_id: int | None
    properties: dict
    refs: dict

    @classmethod
    def of(cls, site, name=ORDERS):
        table = open_with_pyiceberg(site.files(name))
        return cls(
            sorted(table.scan().to_arrow().to_pylist(), key=lambda row: row["id"]),
            [(each.field_id, each.name, str(each.field_type)) for each in table.schema().fields],
            table.metadata.current_snapshot_id,
            {key: value for key, value in table.properties.items() if not key.startswith("serac.")},
            {name: ref.snapshot_id for name, ref in table.refs().items()},
        )

    @property
    def contents(self):
        return self.rows, self.columns, self.snapshot_id


def delete_everything(site, name=ORDERS):
    """A DELETE without WHERE, and then an expiry that deletes the files."""
    site.catalog.load_table(name).delete()
    site.expire_history(name)


def assert_carries_on(job, name=ORDERS):
    """The job takes the source as it is now, and its next commit too."""
    job.run()
    assert State.of(job.target, name) == State.of(job.source, name)
    job.source.append([99], name)
    job.run()
    assert State.of(job.target, name) == State.of(job.source, name)
    assert job.verify("--depth", "bytes").statuses[name] == "consistent"


def define_view(site, name, query):
    """Creates or replaces it in a JDBC catalog, as Iceberg Java would."""
    allow_views(site)
    earlier = site.pointers().get(name)
    namespace, _, view = name.rpartition(".")
    schema = {"id": 1, "name": "id", "required": False, "type": "long"}
    metadata = {
        "view-uuid": str(uuid.uuid4()),
        "format-version": 1,
        "location": f"{site.warehouse}/{namespace}/{view}",
        "properties": {},
        "schemas": [{"schema-id": 0, "type": "struct", "fields": [schema]}],
        "versions": [],
        "version-log": [],
    } | (json.loads(storage.read(earlier)) if earlier else {})
    number = max((each["version-id"] for each in metadata["versions"]), default=0) + 1
    logged = {"version-id": number, "timestamp-ms": moment()}
    version = {"schema-id": 0, "summary": {}, "default-namespace": [namespace]}
    text = {"representations": [{"type": "sql", "sql": query, "dialect": "spark"}]}
    metadata["versions"].append(logged | version | text)
    metadata["version-log"].append(logged)
    metadata["current-version-id"] = number
    location = f"{metadata['location']}/metadata/{number - 1:05}-{uuid.uuid4()}.metadata.json"
    storage.write(location, json.dumps(metadata).encode())
    if earlier:
        site.point(name, location)
    else:
        site.sql(
            "INSERT INTO iceberg_tables"
            " (catalog_name, table_namespace, table_name, metadata_location, iceberg_type)"
            " VALUES (:catalog, :namespace, :view, :location, 'VIEW')",
            catalog=site.name,
            namespace=namespace,
            view=view,
            location=location,
        )


def allow_views(site):
    site.catalog.list_namespaces()
    if "iceberg_type" not in {row[1] for row in site.sql("PRAGMA table_info(iceberg_tables)")}:
        site.sql("ALTER TABLE iceberg_tables ADD COLUMN iceberg_type VARCHAR(5)")


def query_of(site, name):
    metadata = json.loads(storage.read(site.pointers()[name]))
    versions = {each["version-id"]: each for each in metadata["versions"]}
    return versions[metadata["current-version-id"]]["representations"][0]["sql"]


class _HadoopCatalog(NoopCatalog):
    """PyIceberg has none of its own."""

    def __init__(self, site):
        super().__init__(site.name)
        self.site = site

    def create_namespace_if_not_exists(self, namespace):
        pass

    def create_table(self, name, schema, properties=None):
        location = f"{self.site.warehouse}/{name.replace('.', '/')}"
        schema = _pyarrow_to_schema_without_ids(schema)
        layout = (UNPARTITIONED_PARTITION_SPEC, UNSORTED_SORT_ORDER)
        self._write(new_table_metadata(schema, *layout, location, properties or {}), 1)
        return self.load_table(name)

    def load_table(self, name):
        name = name if isinstance(name, str) else ".".join(name)
        location = self.site.files(name).metadata_location
        metadata = StaticTable.from_metadata(location).metadata
        return Table(tuple(name.split(".")), metadata, location, load_file_io({}, location), self)

    def commit_table(self, table, requirements, updates):
        base = self.load_table(table.name())
        metadata = update_table_metadata(
            base.metadata, updates, metadata_location=base.metadata_location
        )
        version = int(re.search(r"/v(\d+)\.metadata\.json$", base.metadata_location)[1])
        location = self._write(metadata, version + 1)
        return CommitTableResponse(metadata=metadata, metadata_location=location)

    def purge_table(self, name):
        shutil.rmtree(storage.local_path(self.site.files(name).location))

    def _write(self, metadata, version):
        location = f"{metadata.location}/metadata/v{version}.metadata.json"
        storage.write(location, metadata.model_dump_json().encode())
        storage.write(f"{metadata.location}/metadata/version-hint.text", str(version).encode())
        return location


class WritableHadoopSite(HadoopSite):
    create_table, append, expire_history = Site.create_table, Site.append, Site.expire_history

    @functools.cached_property
    def catalog(self):
        return _HadoopCatalog(self)


class RestSite(Site):
    """Tests share the server, so each needs a namespace of its own."""

    def __init__(self, name, folder, server):
        super().__init__(name, folder)
        self.warehouse = server.warehouse
        self.uri = server.uri

    @property
    def catalog_config(self):
        return {"type": "rest", "warehouse": self.name, "properties": {"uri": self.uri}}

    @functools.cached_property
    def catalog(self):
        return RestCatalog(self.name, uri=self.uri)

    def files(self, name=ORDERS):
        return TableFiles(self.catalog.load_table(name).metadata_location)

"""What holds for a replica whatever its catalog and store."""

from support import storage

_IDENTITY = (
    "table-uuid",
    "format-version",
    "schemas",
    "current-schema-id",
    "last-column-id",
    "partition-specs",
    "default-spec-id",
    "last-partition-id",
    "sort-orders",
    "default-sort-order-id",
    "current-snapshot-id",
    "last-sequence-number",
    "next-row-id",
    "refs",
    "snapshot-log",
)


def identity(metadata):
    """Every id of a table, and its history."""
    snapshots = {
        each["snapshot-id"]: {key: value for key, value in each.items() if key != "manifest-list"}
        for each in metadata["snapshots"]
    }
    return {key: metadata.get(key) for key in _IDENTITY} | {"snapshots": snapshots}


def assert_same_table(job, name):
    """Iceberg Java finds the same ids and rows on both sides, and no path that leads back."""
    source, target = job.source, job.target
    assert identity(target.metadata(name)) == identity(source.metadata(name))
    assert target.ids(name) == source.ids(name)
    assert [
        each for each in target.paths(name) if not storage.is_inside(each, target.warehouse)
    ] == []
    assert job.verify("--depth", "bytes").statuses[name] == "consistent"


def scanned_ids(pyiceberg_table):
    return sorted(pyiceberg_table.scan().to_arrow()["id"].to_pylist())

"""Checks that a replica is its source with other paths, and true sizes and bounds for them."""

from . import delete_files, storage
from .table_files import DELETED, POSITION_DELETES, avro_header, avro_records

PATH_PROPERTIES = ("write.data.path", "write.metadata.path", "write.object-storage.path")
MAY_DIFFER_IN_METADATA = {
    "location",
    "properties",
    "last-updated-ms",
    "metadata-log",
    "snapshots",
    "statistics",
    "partition-statistics",
}
MAY_DIFFER_IN_POSITION_DELETES = {
    "file_path",
    "file_size_in_bytes",
    "column_sizes",
    "split_offsets",
    "lower_bounds",
    "upper_bounds",
    "referenced_data_file",
    "content_offset",
}


def assert_replica(source, replica, mappings=None):
    """`mappings` gives the target folder of each source folder outside the table's location."""
    _Audit({source.location: replica.location, **(mappings or {})}).table(source, replica)


def _without(record, keys):
    return {key: value for key, value in record.items() if key not in keys}


def _schema_independent_header(location):
    return _without(avro_header(location), {"avro.schema", "avro.codec"})


class _Audit:
    def __init__(self, mappings):
        self.mappings = mappings
        self.seen = set()

    def mapped(self, path):
        folders = [folder for folder in self.mappings if storage.is_inside(f"{path}/", folder)]
        folder = max(folders, key=lambda each: len(storage.canonical(each)))
        rest = storage.canonical(path).removeprefix(storage.canonical(folder))
        return storage.canonical(self.mappings[folder]) + rest

    def assert_inside(self, path):
        assert any(storage.is_inside(path, each) for each in self.mappings.values()), path

    def is_first_visit(self, *key):
        is_new = key not in self.seen
        self.seen.add(key)
        return is_new

    def table(self, source, replica):
        kept = _without(replica.metadata, MAY_DIFFER_IN_METADATA)
        assert kept == _without(source.metadata, MAY_DIFFER_IN_METADATA)
        self.properties(source.metadata.get("properties", {}), replica.metadata["properties"])
        for earlier in replica.metadata.get("metadata-log", []):
            self.assert_inside(earlier["metadata-file"])
            assert storage.read(earlier["metadata-file"])
        for old, new in zip(source.statistics_files(), replica.statistics_files(), strict=True):
            assert _without(new, {"statistics-path"}) == _without(old, {"statistics-path"})
            self.assert_inside(new["statistics-path"])
            assert storage.read(new["statistics-path"]) == storage.read(old["statistics-path"])
        assert list(replica.snapshots) == list(source.snapshots)
        for old, new in zip(source.snapshots.values(), replica.snapshots.values(), strict=True):
            assert _without(new, {"manifest-list"}) == _without(old, {"manifest-list"})
            self.manifest_list(old["manifest-list"], new["manifest-list"])

    def properties(self, source, replica):
        for key, value in source.items():
            if key in PATH_PROPERTIES:
                assert storage.canonical(replica[key]) == self.mapped(value)
            elif not key.startswith("serac."):
                assert replica[key] == value
        assert all(key in source or key.startswith("serac.") for key in replica)

    def manifest_list(self, source, replica):
        self.assert_inside(replica)
        assert _schema_independent_header(replica) == _schema_independent_header(source)
        for old, new in zip(avro_records(source), avro_records(replica), strict=True):
            changed = {"manifest_path", "manifest_length"}
            assert _without(new, changed) == _without(old, changed)
            if self.is_first_visit(new["manifest_path"], new["manifest_length"]):
                assert new["manifest_length"] == len(storage.read(new["manifest_path"]))
                self.manifest(old["manifest_path"], new["manifest_path"])

    def manifest(self, source, replica):
        self.assert_inside(replica)
        assert _schema_independent_header(replica) == _schema_independent_header(source)
        for old, new in zip(avro_records(source), avro_records(replica), strict=True):
            assert _without(new, {"data_file"}) == _without(old, {"data_file"})
            self.file(old["data_file"], new["data_file"], is_live=new["status"] != DELETED)

    def file(self, old, new, *, is_live):
        holds_paths = new.get("content") == POSITION_DELETES
        changed = MAY_DIFFER_IN_POSITION_DELETES if holds_paths else {"file_path"}
        assert _without(new, changed) == _without(old, changed)
        self.assert_inside(new["file_path"])
        if old.get("referenced_data_file"):
            referenced = storage.canonical(new["referenced_data_file"])
            assert referenced == self.mapped(old["referenced_data_file"])
        if not is_live or not self.is_first_visit(repr(new)):
            return
        content = storage.read(new["file_path"])
        assert new["file_size_in_bytes"] == len(content), new["file_path"]
        if not holds_paths:
            assert storage.canonical(new["file_path"]) == self.mapped(old["file_path"])
            assert content == storage.read(old["file_path"]), new["file_path"]
        elif new["file_format"].upper() == "PUFFIN":
            self.deletion_vector(old, new)
        else:
            self.position_deletes(old, new)

    def deletion_vector(self, old, new):
        assert delete_files.deletion_vector(new) == delete_files.deletion_vector(old)
        if delete_files.puffin_blobs(old["file_path"]) is None:
            return
        blobs = delete_files.puffin_blobs(new["file_path"])
        for blob in blobs.values():
            self.assert_inside(blob["properties"]["referenced-data-file"])
        own = blobs[new["content_offset"]]
        assert own["properties"]["referenced-data-file"] == new["referenced_data_file"]

    def position_deletes(self, old, new):
        def position(row):
            return row["file_path"].encode(), row["pos"]

        def with_paths(rows, convert):
            return sorted((r | {"file_path": convert(r["file_path"])} for r in rows), key=position)

        rows = delete_files.position_delete_rows(new)
        assert rows == sorted(rows, key=position)
        expected = with_paths(delete_files.position_delete_rows(old), self.mapped)
        assert with_paths(rows, storage.canonical) == expected
        assert all(offset < new["file_size_in_bytes"] for offset in new.get("split_offsets") or [])

        # Java attaches a delete file to the one data file that equal bounds name.
        lower, upper = delete_files.path_bounds(new)
        old_lower, old_upper = delete_files.path_bounds(old)
        if old_lower is not None and old_lower == old_upper:
            assert lower == upper == rows[0]["file_path"]
        assert lower is None or lower <= rows[0]["file_path"]
        assert upper is None or upper >= rows[-1]["file_path"]

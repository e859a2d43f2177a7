"""Recipes for the tables that are hard to replicate. Each has the columns `id` and `label`."""

import json
from functools import partial

from . import delete_files, storage
from .table_files import EQUALITY_DELETES, POSITION_DELETES, avro_header

MERGE_ON_READ = {f"write.{verb}.mode": "merge-on-read" for verb in ("delete", "update", "merge")}
FORMATS = ("parquet", "orc", "avro")


class SparkTable:
    def __init__(self, spark, site, name):
        self.spark = spark
        self.site = site
        self.name = name
        self.full_name = f"{site.name}.{name}"

    def create(self, version=2, properties=None, partitioning=""):
        settings = {"format-version": version, **MERGE_ON_READ, **(properties or {})}
        pairs = ", ".join(f"'{key}' = '{value}'" for key, value in settings.items())
        partitioned = f"PARTITIONED BY ({partitioning})" if partitioning else ""
        self.sql(f"CREATE TABLE $T (id bigint, label string) {partitioned} TBLPROPERTIES ({pairs})")

    def sql(self, *statements):
        """Runs statements in which $T stands for this table, and returns the last one's rows."""
        return [self.spark.sql(each.replace("$T", self.full_name)) for each in statements][-1]

    def insert(self, start, stop, into="$T"):
        """Adds one file to each partition."""
        values = f"SELECT id, concat('label ', id % 2) FROM range({start}, {stop}, 1, 1)"
        self.sql(f"INSERT INTO {into} (id, label) {values}")

    def call(self, procedure, arguments=""):
        self.sql(f"CALL {self.site.name}.system.{procedure}(table => '{self.name}'{arguments})")

    def expire_history(self):
        self.call("expire_snapshots", ", older_than => TIMESTAMP '2999-01-01', retain_last => 1")

    def compact(self):
        self.call("rewrite_data_files", ", options => map('rewrite-all', 'true')")

    def strip_puffin_framing(self):
        """Leaves the only deletion vector as a bare blob, as early DuckDB wrote them."""
        (vector,) = self.delete_files()
        blob = delete_files.deletion_vector(vector)
        storage.write(vector["file_path"], blob)

        def record_bare_blob(entry):
            if entry["data_file"]["file_path"] == vector["file_path"]:
                entry["data_file"].update(content_offset=0, file_size_in_bytes=len(blob))

        self.files().edit_entries(record_bare_blob)

    def ids(self):
        return sorted(row.id for row in self.sql("SELECT id FROM $T"))

    def java(self):
        return self.spark.java_table(self.full_name)

    def files(self):
        return self.site.files(self.name)

    def delete_files(self, content=POSITION_DELETES):
        return list(self.files().live_files(content).values())


def empty(table):
    table.create()


def version_1(table):
    modes = dict.fromkeys(MERGE_ON_READ, "copy-on-write")
    table.create(1, modes, "label")
    table.insert(0, 4)
    table.sql("DELETE FROM $T WHERE id = 1")


def position_deletes(table, file_format):
    table.create(2, {"write.format.default": file_format})
    table.insert(0, 4)
    table.insert(4, 8)
    table.sql(
        "DELETE FROM $T WHERE id = 1",
        "ALTER TABLE $T SET TBLPROPERTIES ('write.delete.granularity' = 'partition')",
        "DELETE FROM $T WHERE id IN (2, 6)",
    )
    deletes = table.delete_files()
    assert {file["file_format"] for file in deletes} == {file_format.upper()}
    rows = [delete_files.position_delete_rows(file) for file in deletes]
    assert sorted(len({row["file_path"] for row in each}) for each in rows) == [1, 2]


def position_deletes_with_rows(table):
    table.create()
    table.insert(0, 6)
    (data_file,) = table.files().live_files()
    for position, file_format in enumerate(FORMATS):
        row = (position, f"label {position % 2}")
        edits = table.spark.edits
        edits.deleteByPositionWithRow(table.java(), file_format, data_file, position, *row)
    assert all(delete_files.position_delete_rows(file)[0]["row"] for file in table.delete_files())


def equality_deletes(table):
    table.create()
    table.insert(0, 6)
    for deleted_id, file_format in enumerate(FORMATS):
        table.spark.edits.deleteByEquality(table.java(), file_format, deleted_id)
    table.insert(0, 1)  # Newer than the delete, so it survives only if sequence numbers do.
    assert len(table.delete_files(EQUALITY_DELETES)) == len(FORMATS)


def deletion_vectors(table):
    table.create(3)
    table.insert(0, 4)
    table.insert(4, 8)
    table.sql("DELETE FROM $T WHERE id IN (1, 5)", "UPDATE $T SET label = 'new' WHERE id = 2")
    blobs = [delete_files.puffin_blobs(file["file_path"]) for file in table.delete_files()]
    assert max(map(len, blobs)) == 2


def upgraded_twice(table):
    """Manifests of all three versions, and position deletes next to a deletion vector."""
    table.create(1)
    table.insert(0, 4)
    table.sql("ALTER TABLE $T SET TBLPROPERTIES ('format-version' = '2')")
    table.insert(4, 8)
    table.sql(
        "DELETE FROM $T WHERE id = 1",
        "ALTER TABLE $T SET TBLPROPERTIES ('format-version' = '3')",
        "DELETE FROM $T WHERE id = 5",
    )
    versions = {avro_header(each)["format-version"] for each in table.files().manifests()}
    assert versions == {"1", "2", "3"}


def branches_and_tags(table):
    table.create()
    table.insert(0, 4)
    table.sql(
        "ALTER TABLE $T CREATE TAG audited RETAIN 9999 DAYS", "ALTER TABLE $T CREATE BRANCH b"
    )
    table.insert(4, 6)
    table.insert(10, 12, into="$T.branch_b")
    table.sql("DELETE FROM $T.branch_b WHERE id = 0")


def odd_partition_values(table, version):
    table.create(version, partitioning="label")
    labels = ["a b", "a+b", "a%20b", "100%", "2024/05/30", "k=v&x?y#z", "naïve 雪", "..", "", "a:b"]
    literals = [*(f"'{label}'" for label in labels), "NULL"]
    values = (f"({2 * i + j}, {label})" for i, label in enumerate(literals) for j in (0, 1))
    table.sql(f"INSERT INTO $T VALUES {', '.join(values)}", "DELETE FROM $T WHERE id % 2 = 1")


def evolved(table):
    table.create(partitioning="bucket(2, id)")
    table.insert(0, 4)
    table.sql(
        "ALTER TABLE $T ADD COLUMNS (at timestamp, price decimal(9, 2), tags map<string, int>)",
        "ALTER TABLE $T ADD PARTITION FIELD day(at)",
        "ALTER TABLE $T ADD PARTITION FIELD price",
        "ALTER TABLE $T WRITE ORDERED BY label DESC",
        "INSERT INTO $T VALUES (4, 'x', TIMESTAMP '2024-02-29 12:00:00', 1.25, map('a', 1))",
        "ALTER TABLE $T RENAME COLUMN tags TO counts",
        "ALTER TABLE $T DROP PARTITION FIELD bucket(2, id)",
        "DELETE FROM $T WHERE id = 1",
    )


def statistics(table):
    table.create(partitioning="label")
    table.insert(0, 4)
    table.call("compute_table_stats")
    table.call("compute_partition_stats")
    assert len(table.files().statistics_files()) == 2


def gzip_metadata(table):
    table.create(2, {"write.metadata.compression-codec": "gzip"})
    table.insert(0, 4)
    assert table.files().metadata_location.endswith(".gz.metadata.json")


def manifest_codecs(table):
    table.create()
    for index, codec in enumerate(("uncompressed", "snappy", "gzip", "zstd")):
        table.sql(
            f"ALTER TABLE $T SET TBLPROPERTIES ('write.manifest.compression-codec'='{codec}')"
        )
        table.insert(2 * index, 2 * index + 2)
    codecs = {avro_header(each)["avro.codec"] for each in table.files().manifests()}
    assert codecs == {"null", "snappy", "deflate", "zstandard"}


def hashed_object_paths(table):
    data_path = f"{table.site.warehouse}/{table.name.replace('.', '/')}/objects"
    table.create(2, {"write.object-storage.enabled": "true", "write.data.path": data_path})
    table.insert(0, 4)
    table.sql("DELETE FROM $T WHERE id = 1")


RECIPES = {
    **{
        recipe.__name__: recipe
        for recipe in (
            empty,
            version_1,
            position_deletes_with_rows,
            equality_deletes,
            deletion_vectors,
            upgraded_twice,
            branches_and_tags,
            evolved,
            statistics,
            gzip_metadata,
            manifest_codecs,
            hashed_object_paths,
        )
    },
    **{f"{each}_deletes": partial(position_deletes, file_format=each) for each in FORMATS},
    **{f"odd_partitions_v{each}": partial(odd_partition_values, version=each) for each in (2, 3)},
}


class HardTables:
    """Writes each table when it is first asked for. Tests must leave these tables unchanged."""

    def __init__(self, spark, site):
        self.spark = spark
        self.site = site
        self._histories = {}

    def name(self, recipe):
        name = f"hard.{recipe}"
        if name not in self._histories:
            RECIPES[recipe](SparkTable(self.spark, self.site, name))
            self._histories[name] = self.spark.history(self.site, name)
        return name

    def history(self, name):
        return self._histories[name]

    def ids(self, name, snapshot_id=None):
        rows = self.history(name)[str(snapshot_id or "now")]
        return sorted(json.loads(row)["id"] for row in rows)

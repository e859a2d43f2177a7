"""Later runs follow what Spark's maintenance does to the source."""

import pyarrow as pa
import pytest

from support import storage
from support.hard_tables import MERGE_ON_READ, SparkTable
from support.job import Job
from support.sites import ORDERS
from support.table_files import DELETED


def assert_same_history(spark, job):
    history = spark.history(job.source, ORDERS)
    spark.attach(job.target)
    with storage.unreachable(job.source.warehouse):
        assert spark.history(job.target, ORDERS) == history


@pytest.mark.parametrize("version", [2, 3])
def test_deletes_compaction_and_expiry_are_followed(spark, spark_table, job, version):
    spark_table.create(version)
    steps = [
        lambda: spark_table.insert(0, 4),
        lambda: spark_table.sql("DELETE FROM $T WHERE id = 1"),
        lambda: spark_table.insert(4, 8),
        lambda: spark_table.sql("DELETE FROM $T WHERE id IN (2, 5)"),
        lambda: spark_table.call("rewrite_manifests"),
        spark_table.compact,
        spark_table.expire_history,
    ]
    known = set()
    for step in steps:
        step()
        live = job.source.files().live_files().keys()

        assert job.run().table["files_copied"] == len(live - known)

        job.assert_replicated()
        known |= live
    assert_same_history(spark, job)


def test_files_are_copied_after_the_snapshot_that_added_them_expired(spark, spark_table, job):
    spark_table.create()
    spark_table.insert(0, 2)
    spark_table.insert(2, 4)
    spark_table.call("rewrite_manifests")
    spark_table.expire_history()
    files = job.source.files()
    assert not {entry["snapshot_id"] for entry in files.entries()} & files.snapshots.keys()

    assert job.run().table["files_copied"] == 2

    job.assert_replicated()
    assert_same_history(spark, job)


def test_entries_of_purged_files_are_mapped_but_not_opened(spark, spark_table, job):
    spark_table.create(3)
    spark_table.insert(0, 4)
    spark_table.sql("DELETE FROM $T WHERE id = 1")
    spark_table.compact()
    spark_table.expire_history()
    removed = [
        each["data_file"] for each in job.source.files().entries() if each["status"] == DELETED
    ]
    assert {file["file_format"] for file in removed} == {"PARQUET", "PUFFIN"}
    assert not any(storage.local_path(file["file_path"]).exists() for file in removed)

    assert job.run().table["files_copied"] == 1

    job.assert_replicated()
    assert_same_history(spark, job)


def test_failing_back_keeps_the_spelling_that_deletes_depend_on(spark, spark_table, job):
    source, target = job.source, job.target
    # This table records bare paths, while serac's config spells them file:///.
    folder = f"{storage.canonical(source.warehouse)}/sales/orders"
    source.catalog.create_namespace("sales")
    schema = pa.schema([("id", pa.int64()), ("label", pa.string())])
    source.catalog.create_table(ORDERS, schema, folder, properties=MERGE_ON_READ)
    spark_table.insert(0, 4)
    spark_table.sql("DELETE FROM $T WHERE id = 1")
    original = source.files().live_files()
    assert all(path.startswith("/") for path in original)
    job.run()
    spark.attach(target)
    SparkTable(spark, target, ORDERS).sql("DELETE FROM $T WHERE id = 2")

    assert Job(target, source).run().table["files_copied"] == 1

    assert original.items() <= source.files().live_files().items()
    with storage.unreachable(target.warehouse):
        assert spark_table.ids() == [0, 3]

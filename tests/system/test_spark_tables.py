"""Tables written by Spark with Iceberg Java, and replicas that work with the source gone."""

import pytest

from support import storage
from support.audit import assert_replica
from support.hard_tables import RECIPES, SparkTable
from support.job import Job
from support.sites import ORDERS, HadoopSite

WITH_DELETES = ["parquet_deletes", "equality_deletes", "deletion_vectors", "upgraded_twice"]
READABLE_BY_PYICEBERG = [
    "empty",
    "version_1",
    "parquet_deletes",
    "deletion_vectors",
    "branches_and_tags",
    "odd_partitions_v2",
    "odd_partitions_v3",
    "statistics",
    "gzip_metadata",
    "manifest_codecs",
    "hashed_object_paths",
]


def assert_writable(table):
    before = table.ids()
    table.insert(100, 102)
    table.sql("DELETE FROM $T WHERE id IN (3, 100)")
    assert table.ids() == [each for each in before if each != 3] + [101]
    assert all(storage.is_inside(path, table.site.warehouse) for path in table.files().reachable())
    if table.files().metadata["format-version"] >= 3:
        row_ids = [row[0] for row in table.sql("SELECT _row_id FROM $T")]
        assert len(set(row_ids)) == len(row_ids)


@pytest.mark.parametrize("recipe", RECIPES)
def test_spark_reads_every_snapshot_of_the_replica_and_writes_to_it(
    spark, hard_tables, target, recipe
):
    source, name = hard_tables.site, hard_tables.name(recipe)
    job = Job(source, target, [name])

    report = job.run().table

    assert report["status"] == "replicated"
    assert report["files_copied"] == source.files(name).file_count()
    assert report["metadata_location"] == target.pointers()[name]
    job.assert_replicated(name)
    assert job.run().table["status"] == "unchanged"
    spark.attach(target)
    with storage.unreachable(source.warehouse):
        assert spark.history(target, name) == hard_tables.history(name)
        assert_writable(SparkTable(spark, target, name))


@pytest.mark.parametrize("recipe", READABLE_BY_PYICEBERG)
def test_pyiceberg_reads_every_snapshot_of_the_replica(hard_tables, target, recipe):
    source, name = hard_tables.site, hard_tables.name(recipe)
    versions = [None, *source.files(name).snapshots]

    Job(source, target, [name]).run()

    with storage.unreachable(source.warehouse):
        for version in versions:
            assert target.ids(name, version) == hard_tables.ids(name, version)


@pytest.mark.parametrize("recipe", [*WITH_DELETES, "empty", "branches_and_tags", "statistics"])
def test_latest_keeps_the_current_rows_and_no_history(spark, hard_tables, target, recipe):
    source, name = hard_tables.site, hard_tables.name(recipe)
    job = Job(source, target, [name], snapshots="latest")

    job.run()

    current = source.files(name).metadata.get("current-snapshot-id")
    assert target.files(name).snapshots.keys() == {current} - {None, -1}
    assert job.verify("--depth", "bytes").table["status"] == "consistent"
    spark.attach(target)
    with storage.unreachable(source.warehouse):
        assert spark.history(target, name)["now"] == hard_tables.history(name)["now"]


def test_hard_tables_survive_a_round_through_s3_postgresql_and_a_hadoop_catalog(
    spark, hard_tables, new_site, minio, postgres
):
    names = [hard_tables.name(recipe) for recipe in RECIPES]
    cloud = new_site("cloud", minio=minio, postgres=postgres)
    folder = new_site("folder", HadoopSite)

    Job(hard_tables.site, cloud, names).run()
    with storage.unreachable(hard_tables.site.warehouse):
        Job(cloud, folder, names).run()
    for name in names:
        assert_replica(hard_tables.site.files(name), cloud.files(name))
        assert_replica(cloud.files(name), folder.files(name))

    with storage.unreachable(hard_tables.site.warehouse):
        for site, other in ((cloud, folder), (folder, cloud)):
            spark.attach(site)
            with storage.unreachable(other.warehouse):
                for name in ("hard.odd_partitions_v2", "hard.deletion_vectors"):
                    assert spark.history(site, name) == hard_tables.history(name)
                assert_writable(SparkTable(spark, site, "hard.gzip_metadata"))


def test_a_table_that_spark_wrote_to_s3_is_replicated_to_another_store(
    spark, new_site, minio, postgres, s3_target
):
    source = new_site("source", minio=minio, postgres=postgres)
    spark.attach(source)
    RECIPES["odd_partitions_v3"](SparkTable(spark, source, ORDERS))
    history = spark.history(source, ORDERS)
    job = Job(source, s3_target)

    job.run()

    job.assert_replicated()
    spark.attach(s3_target)
    with storage.unreachable(source.warehouse):
        assert spark.history(s3_target, ORDERS) == history


def test_a_deletion_vector_without_a_puffin_footer_is_read_by_its_offset(spark, spark_table, job):
    spark_table.create(3)
    spark_table.insert(0, 4)
    spark_table.sql("DELETE FROM $T WHERE id = 1")
    spark_table.strip_puffin_framing()

    job.run()

    job.assert_replicated()
    spark.attach(job.target)
    with storage.unreachable(job.source.warehouse):
        assert SparkTable(spark, job.target, ORDERS).ids() == [0, 2, 3]

"""A stream writes to every type of catalog, and to an object store."""

from contextlib import ExitStack

import pytest

from backends.shared_servers import SharedServers
from backends.site_factory import SiteFactory
from support import storage
from support.sites import HadoopSite

from .cases import step_by_step
from .readers import assert_same_rows, spark_rows
from .stream import Stream

STEPS = (
    "UPDATE items SET id = 11 WHERE id = 1",
    "ALTER TABLE items ADD colour text DEFAULT 'red'; ALTER TABLE items DROP stock",
    "DELETE FROM items WHERE id = 2",
)

pytestmark = pytest.mark.usefixtures("items")


def test_a_hadoop_catalog_on_s3(database, new_site, minio):
    stream = Stream(database, new_site("lake", HadoopSite, minio=minio))
    stream.catch_up()
    step_by_step(stream, STEPS)


@pytest.mark.parametrize("folder", ["app", "app/items", "app/items/data", "app/items/metadata"])
def test_nothing_is_written_through_a_link_out_of_the_warehouse(stream, target, tmp_path, folder):
    outside = tmp_path / "outside"
    outside.mkdir()
    link = storage.local_path(target.warehouse) / folder
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(outside)

    assert "symbolic link" in stream.catch_up(exit_code=1).table["error"]

    assert list(outside.iterdir()) == []


def test_nothing_is_written_through_a_link_into_another_table(stream, target):
    warehouse = storage.local_path(target.warehouse)
    (other := warehouse / "app/other/data").mkdir(parents=True)
    (warehouse / "app/items").mkdir()
    (warehouse / "app/items/data").symlink_to(other)

    assert "symbolic link" in stream.catch_up(exit_code=1).table["error"]

    assert list(other.iterdir()) == []


def test_the_warehouse_itself_may_be_a_link(stream, target, tmp_path):
    (tmp_path / "disk").mkdir()
    storage.local_path(target.warehouse).symlink_to(tmp_path / "disk")

    stream.assert_catches_up()


@pytest.mark.full
@pytest.mark.parametrize("deletes", ["position", "vectors"])
@pytest.mark.parametrize("catalog_type", ["glue", "hive", "rest"])
def test_other_catalogs(database, minio, spark, tmp_path, catalog_type, deletes):
    with ExitStack() as running:
        sites = SiteFactory(SharedServers(running, minio), running.enter_context, spark, tmp_path)
        site = sites.of_type(catalog_type, "target")
        stream = Stream(database, site)
        stream.settings |= {"partition-by": {"public.items": ["bucket(2, id)"]}, "deletes": deletes}
        stream.catch_up()
        assert site.table_names("app") == ["items"]

        for step in STEPS:
            database.sql(step)
            stream.catch_up()
            found = spark_rows(spark, f"{site.name}.app.items")
            assert_same_rows(found, database.rows("items"), "items")
        assert stream.verify().table["status"] == "consistent"

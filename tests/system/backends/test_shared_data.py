"""`data: shared`: a replica with metadata of its own, over the source's data and delete files."""

import pytest

from support import storage

from . import metastore, warehouses
from .checks import identity


@pytest.fixture
def shared(sites, minio, new_job, orders):
    source = sites.jdbc("source", warehouses.on_minio(minio))
    table = source.new_table(orders)
    table.insert(0, 4)
    table.sql("DELETE FROM $T WHERE id = 1")
    return new_job(source, sites.jdbc("target", warehouses.on_minio(minio)), data="shared")


def test_only_metadata_is_written(shared, orders):
    source, target = shared.source, shared.target

    assert shared.run().table["files_copied"] == 0
    source.table(orders).insert(4, 6)
    assert shared.run().table["files_copied"] == 0

    replica = target.files(orders)
    assert replica.live_files() == source.files(orders).live_files()
    assert replica.metadata["properties"]["gc.enabled"] == "false"
    assert identity(target.metadata(orders)) == identity(source.metadata(orders))
    assert not [path for path in storage.listing(target.warehouse) if path.endswith(".parquet")]
    assert shared.verify("--depth", "bytes").statuses == {orders: "consistent"}
    with storage.unreachable(f"{source.files(orders).location}/metadata"):
        assert target.ids(orders) == [0, 2, 3, 4, 5]


def test_verify_notices_that_a_shared_file_is_gone(shared, orders):
    shared.run()
    lost = next(iter(shared.source.files(orders).live_files()))
    storage.delete(lost)

    assert lost in shared.verify(exit_code=1).stdout


def test_hive_is_told_not_to_purge(sites, source, new_job, orders):
    source.create_table(orders)
    hive = sites.hive("target")

    new_job(source, hive, data="shared").run()

    assert metastore.row(hive, orders).parameters["external.table.purge"].lower() == "false"
    assert hive.ids(orders) == [0, 1]


def test_turning_to_copies_makes_the_replica_independent(shared, orders):
    shared.run()
    shared.settings["data"] = "copy"

    shared.run()

    assert shared.target.files(orders).metadata["properties"].get("gc.enabled") != "false"
    with storage.unreachable(shared.source.warehouse):
        assert shared.target.ids(orders) == [0, 2, 3]

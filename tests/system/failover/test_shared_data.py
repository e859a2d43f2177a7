"""`data: shared`: both catalogs lie over one bucket, and only their entries move."""

import pytest

from support import storage
from support.sites import ORDERS

from .group import Group, spark_ids


@pytest.mark.full
def test_only_catalog_entries_move(new_site, minio, serve, spark):
    prod, dr = new_site("prod", minio=minio), new_site("dr", minio=minio)
    group = Group(prod, dr, data="shared")
    group.settings["endpoint"]["vend-credentials"] = True
    lake = serve(group)
    table = lake.spark_catalog(spark).new_table()
    table.sql("DELETE FROM $T WHERE id = 1")
    lake.wait_until_replicated()
    assert dr.pointers() == prod.pointers()
    assert lake.status()["covers"] == "metadata"

    assert lake.switch(dr)["covers"] == "metadata"
    table.sql("DELETE FROM $T WHERE id = 2")
    lake.wait_until_replicated()

    assert dr.pointers() == prod.pointers()
    assert spark_ids(spark, prod) == table.ids() == [0, 3]
    assert [path for path in dr.stored() if "/.serac-failover/" not in path] == []
    assert group.verify().statuses == {ORDERS: "consistent"}


def test_one_warehouse_serves_both_catalogs(group, serve, prod, dr):
    dr.warehouse = prod.warehouse
    group.settings["data"] = "shared"
    lake = serve(group)
    prepared = lake.create_table().transaction()
    prepared.delete("id = 0")

    assert lake.switch(dr)["status"] == "switched"
    prepared.commit_transaction()
    assert lake.switch(prod)["status"] == "switched"

    assert dr.pointers() == prod.pointers()
    assert prod.ids() == [1]


def test_a_purged_table_leaves_the_secondary_too(group, serve, dr):
    group.settings["data"] = "shared"
    lake = serve(group)
    for name in (ORDERS, "sales.returns"):
        lake.create_table(name)
    lake.wait_until_replicated()
    lake.stop_replicating()

    for name in (ORDERS, "sales.returns"):
        lake.pyiceberg().purge_table(name)
    lake.create_table(ids=[2])

    assert lake.switch(dr)["status"] == "switched"
    assert dr.pointers().keys() == {ORDERS}
    assert lake.ids() == [2]


def test_stranded_commits_are_kept_as_a_copy(group, prod, dr):
    group.settings["data"] = "shared"
    prod.create_table()
    group.catch_up()
    prod.append([2])
    group.switch(dr, "--hard")
    dr.append([3])

    group.switch(prod)

    assert prod.ids() == [0, 1, 3]
    (stranded,) = group.status()["stranded"]
    with storage.unreachable(prod.files().location):
        assert prod.ids(stranded["kept_as"]) == [0, 1, 2]

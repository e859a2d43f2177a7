"""Spark and PyIceberg with the endpoint as their catalog."""

import pyarrow as pa
import pytest
from pyiceberg.exceptions import NamespaceNotEmptyError, TableAlreadyExistsError

from support import storage
from support.audit import assert_replica
from support.continuous import wait_gently
from support.sites import ORDERS, SCHEMA, rows

from .group import CLIENT_ID, CLIENT_SECRET, spark_ids


def test_pyiceberg_uses_it_as_its_catalog(lake, prod, dr):
    catalog = lake.pyiceberg()
    catalog.create_namespace("sales", {"owner": "ana"})
    with catalog.create_table_transaction(ORDERS, SCHEMA) as staged:
        staged.append(rows([0, 1]))
        assert not catalog.table_exists(ORDERS)
    table = catalog.load_table(ORDERS)
    table.update_schema().union_by_name(pa.schema([("note", pa.string())])).commit()
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "first").commit()
    table.delete("id = 0")

    assert catalog.list_tables("sales") == [("sales", "orders")]
    assert catalog.load_namespace_properties("sales")["owner"] == "ana"
    with pytest.raises(TableAlreadyExistsError):
        catalog.create_table(ORDERS, SCHEMA)
    with pytest.raises(NamespaceNotEmptyError):
        catalog.drop_namespace("sales")
    assert lake.ids() == prod.ids() == [1]
    lake.wait_until_replicated()
    assert_replica(prod.files(), dr.files())


def test_spark_signs_in_with_oauth_and_uses_it_as_its_catalog(lake, group, dr, spark):
    catalog = lake.spark_catalog(spark, credential=f"{CLIENT_ID}:{CLIENT_SECRET}")
    table = catalog.new_table(ORDERS, 2)
    table.sql("DELETE FROM $T WHERE id = 1", "ALTER TABLE $T ADD COLUMN note string")
    catalog.sql("CREATE TABLE $C.sales.copy AS SELECT id FROM $C.sales.orders")
    catalog.sql("CREATE VIEW $C.sales.large AS SELECT id FROM $C.sales.orders WHERE id > 1")

    assert lake.switch(dr)["status"] == "switched"

    table.insert(4, 5)
    assert table.ids() == spark_ids(spark, dr) == [0, 2, 3, 4]
    assert catalog.table("sales.copy").ids() == [0, 2, 3]
    assert catalog.table("sales.large").ids() == [2, 3, 4]
    lake.wait_until_replicated()
    assert set(group.verify().statuses.values()) == {"consistent"}


@pytest.mark.full
def test_spark_takes_a_table_through_every_format_version(lake, prod, dr, spark):
    catalog = lake.spark_catalog(spark)
    table = catalog.new_table(ORDERS, 1, {"write.delete.mode": "copy-on-write"})
    table.sql(
        "DELETE FROM $T WHERE id = 0",
        "ALTER TABLE $T SET TBLPROPERTIES ('format-version'='2')",
        "ALTER TABLE $T SET TBLPROPERTIES ('write.delete.mode'='merge-on-read')",
        "DELETE FROM $T WHERE id = 1",
        "ALTER TABLE $T ADD PARTITION FIELD bucket(2, id)",
        "ALTER TABLE $T WRITE ORDERED BY label",
        "ALTER TABLE $T CREATE BRANCH audit RETAIN 7 DAYS",
        "ALTER TABLE $T SET TBLPROPERTIES ('format-version'='3')",
    )
    table.insert(4, 8)
    table.sql("DELETE FROM $T WHERE id = 5", "ALTER TABLE $T DROP BRANCH audit")
    table.call("compute_table_stats")
    table.call("compute_partition_stats")
    lake.wait_until_replicated()
    assert_replica(prod.files(), dr.files())

    lake.switch(dr)
    table.compact()
    table.expire_history()
    lake.wait_until_replicated()

    assert table.ids() == spark_ids(spark, prod) == [2, 3, 4, 6, 7]
    assert len(prod.files().snapshots) == 1
    catalog.sql("REPLACE TABLE $C.sales.orders AS SELECT 9L AS id")
    lake.wait_until_replicated()
    assert spark_ids(spark, prod) == [9]


def test_renames_drops_and_new_namespaces_are_replicated(lake, dr):
    for name in (ORDERS, "sales.returns"):
        lake.create_table(name)
    lake.wait_until_replicated()
    catalog = lake.pyiceberg()
    data_files = dr.stored(".parquet")

    catalog.create_namespace("empty", {"owner": "ana"})
    catalog.create_namespace("archive")
    catalog.rename_table(ORDERS, "archive.orders")
    catalog.drop_table("sales.returns")
    lake.wait_until_replicated()

    assert dr.pointers().keys() == {"archive.orders"}
    assert dr.stored(".parquet").items() <= data_files.items()
    lake.switch(dr)
    assert sorted(catalog.list_namespaces()) == [("archive",), ("empty",), ("sales",)]
    assert catalog.load_namespace_properties("empty")["owner"] == "ana"
    assert lake.ids("archive.orders") == [0, 1]


def test_a_switch_carries_changes_to_namespaces(lake, dr):
    catalog = lake.pyiceberg()
    catalog.create_namespace("sales", {"owner": "ana", "draft": "yes"})
    catalog.create_namespace("gone")
    lake.wait_until_replicated()
    catalog.update_namespace_properties("sales", {"draft"}, {"owner": "bo"})
    catalog.drop_namespace("gone")

    lake.switch(dr)

    assert catalog.list_namespaces() == [("sales",)]
    properties = catalog.load_namespace_properties("sales")
    assert (properties["owner"], properties.get("draft")) == ("bo", None)


def test_a_registered_table_is_replicated(lake, dr):
    location = lake.create_table("sales.old").metadata_location
    catalog = lake.pyiceberg()
    catalog.drop_table("sales.old")

    catalog.register_table(ORDERS, location)

    lake.wait_until_replicated()
    assert dr.pointers().keys() == {ORDERS}
    assert dr.ids() == [0, 1]


def test_a_commit_starts_replication_without_waiting_for_a_poll(group, serve, dr):
    group.settings["poll-ms"] = 3_600_000
    lake = serve(group)
    lake.create_table()

    lake.append([2])

    def has_arrived():
        return ORDERS in dr.pointers() and len(dr.files().snapshots) == 2

    wait_gently(has_arrived, "the commit is replicated")
    assert dr.ids() == [0, 1, 2]


def test_commits_made_straight_to_the_primary_are_replicated(group, serve, prod, dr):
    prod.create_table()
    lake = serve(group)
    lake.wait_until_replicated()

    prod.append([2])
    prod.create_table("later.items")
    lake.wait_until_replicated()

    assert lake.ids() == [0, 1, 2]
    with storage.unreachable(prod.files().location):
        assert dr.ids() == [0, 1, 2]
    assert dr.ids("later.items") == [0, 1]
    wanted = {"primary": prod.name, "secondary": dr.name, "state": "serving", "covers": "data"}
    assert wanted.items() <= lake.status().items()

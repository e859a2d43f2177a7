"""Spark changes tables in each type of catalog, and a running service follows."""

import pytest

from support.audit import assert_replica
from support.continuous import Continuous

from .site_factory import CATALOG_TYPES


@pytest.mark.parametrize("catalog_type", CATALOG_TYPES)
def test_every_kind_of_change_is_followed(catalog_type, sites, target, new_job, namespace, orders):
    source = sites.of_type(catalog_type, "source")
    copy_on_write = {"write.delete.mode": "copy-on-write"}
    table = source.new_table(orders, 2, copy_on_write)
    table.insert(0, 2)
    first_snapshot = table.files().metadata["current-snapshot-id"]

    with Continuous(new_job(source, target)) as service:

        def assert_follows(name, ids):
            service.wait_for_replica(name)
            assert_replica(source.files(name), target.files(name))
            assert target.ids(name) == ids

        assert_follows(orders, [0, 1])
        table.insert(2, 4)
        assert_follows(orders, [0, 1, 2, 3])
        table.call("rollback_to_snapshot", f", snapshot_id => {first_snapshot}")
        assert_follows(orders, [0, 1])
        table.sql("ALTER TABLE $T ADD COLUMN note string")
        assert_follows(orders, [0, 1])
        assert target.catalog.load_table(orders).schema().column_names == ["id", "label", "note"]

        added = f"{namespace}.added"
        source.new_table(added).insert(7, 8)
        assert_follows(added, [7])

        if catalog_type != "hadoop":  # Which cannot rename.
            old_name, added = added, f"{namespace}.renamed"
            source.sql(f"ALTER TABLE $C.{old_name} RENAME TO {added}")
            assert_follows(added, [7])
            assert sorted(target.pointers()) == [orders, added]
            assert sum(each["files"] for each in service.operations(added)) == 0

        source.sql(f"DROP TABLE $C.{added}")
        service.wait_for_table("dropped", added)
        assert target.ids(added) == [7]

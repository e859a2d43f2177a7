"""Every kind of catalog as the source of every other."""

import pytest

from .checks import assert_same_table
from .site_factory import CATALOG_TYPES


@pytest.mark.parametrize("target_type", CATALOG_TYPES)
@pytest.mark.parametrize("source_type", CATALOG_TYPES)
def test_a_replica_follows_its_source_and_then_takes_javas_commits(
    sites, new_job, orders, source_type, target_type
):
    source, target = sites.of_type(source_type, "source"), sites.of_type(target_type, "target")
    table = source.new_table(orders)
    table.insert(0, 4)
    job = new_job(source, target)

    assert job.run().statuses == {orders: "replicated"}
    assert target.ids(orders) == [0, 1, 2, 3]

    table.sql("ALTER TABLE $T ADD COLUMN note string", "DELETE FROM $T WHERE id = 1")
    table.insert(4, 6)
    assert job.run().table["files_copied"] == 2
    assert job.run().statuses == {orders: "unchanged"}
    assert_same_table(job, orders)

    target.table(orders).insert(6, 7)
    assert target.ids(orders) == [0, 2, 3, 4, 5, 6]
    assert "--overwrite" in job.run(exit_code=1).table["error"]

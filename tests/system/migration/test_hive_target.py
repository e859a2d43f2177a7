"""A Hive catalog as the target, whose metastore compares columns by position."""

import pytest

from backends import metastore, warehouses

from .call_proxy import CallProxy
from .job import Migration

SETTING = "hive.metastore.disallow.incompatible.col.type.changes"
REORDERED = {"note": "string", "id": "bigint"}


def misspell_the_setting(call):
    """The metastore then does not let the client change it."""
    return call.replace(SETTING.encode(), SETTING.upper().encode())


@pytest.fixture
def job(hive, sites, servers, minio):
    server = servers.hive("target")
    return Migration(hive, sites.on_server("target", server, warehouses.on_minio(minio)))


def columns(job, table):
    return [each.name for each in metastore.row(job.target, table.name).sd.cols]


def test_the_row_follows_a_change_that_the_metastore_refuses_by_default(job, orders):
    job.run()
    orders.alter(REORDERED)

    job.run()

    assert columns(job, orders) == ["note", "id", "day"]


def test_a_refused_column_change_names_the_setting(job, orders, start):
    job.target.properties["uri"] = start(CallProxy(job.target.server, misspell_the_setting)).uri
    job.run()
    orders.alter(REORDERED)

    assert SETTING in job.run(exit_code=1).table["error"]

    assert columns(job, orders) == ["id", "note", "day"]


def test_a_hive_table_is_never_replaced_by_its_own_migration(hive, sites, orders):
    before = orders.row()

    Migration(hive, sites.on_server("target", hive.server)).run(exit_code=2)

    assert orders.row() == before

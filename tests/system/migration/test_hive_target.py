"""A Hive catalog as the target, whose metastore compares columns by position."""

import pytest

from backends import metastore, warehouses

from .call_proxy import CallProxy
from .job import Migration

pytestmark = pytest.mark.full

SETTING = "hive.metastore.disallow.incompatible.col.type.changes"
REORDERED = {"note": "string", "id": "bigint"}


@pytest.fixture
def job_into(hive, sites, servers, minio):
    """Gives a job whose target is a metastore of that version, with its default settings."""

    def create(version):
        server = servers.hive("target", version)
        return Migration(hive, sites.on_server("target", server, warehouses.on_minio(minio)))

    return create


def columns(job, table):
    return [each.name for each in metastore.row(job.target, table.name).sd.cols]


@pytest.mark.parametrize("version", [3, 4])
def test_the_row_follows_where_a_client_may_allow_the_change(job_into, orders, version):
    job = job_into(version)
    job.run()
    orders.alter(REORDERED)

    job.run()

    assert columns(job, orders) == ["note", "id", "day"]


def test_a_refused_column_change_names_the_setting(job_into, orders):
    job = job_into(2)
    job.run()
    orders.alter(REORDERED)

    assert SETTING in job.run(exit_code=1).table["error"]

    assert columns(job, orders) == ["id", "note", "day"]


def test_a_hive_table_is_never_replaced_by_its_own_migration(hive, sites, orders):
    before = orders.row()

    Migration(hive, sites.on_server("target", hive.server)).run(exit_code=2)

    assert orders.row() == before


def test_nor_if_the_metastore_goes_by_another_address(hive, sites, orders, start):
    before = orders.row()
    job = Migration(hive, sites.on_server("target", hive.server))
    job.target.properties["uri"] = start(CallProxy(hive.server, lambda call: call)).uri

    assert job.run("--overwrite", exit_code=1).table["status"] == "failed"

    assert orders.row() == before

"""With `engine: spark`, workers copy, rewrite and check a migration's files."""

from datetime import datetime

import pytest

from servers.spark_cluster import SparkCluster
from support import storage

from .test_full_acid import COLUMNS, Transaction

ON_SPARK = ("--engine", "spark", "--depth", "bytes")


@pytest.fixture
def notes(hive):
    """A text table with ids 1 and 2."""
    table = hive.create_table("notes", COLUMNS, stored_as="text")
    table.put(b"1\x01one\n")
    table.put(b"2\x01\\N\n")
    return table


def test_workers_do_all_that_reads_whole_files(job, orders, notes, workers):
    job.settings["engine"] = "spark"

    tables = job.run(env=workers.env).tables

    assert workers.take_counts() == {"copy": 2, "rewrite": 2}
    assert [tables[each.name]["files_copied"] for each in (orders, notes)] == [2, 2]
    assert job.ids(orders) == [1, 2, 3]
    assert job.rows(notes, "id", "note") == [(1, "one"), (2, None)]
    job.assert_consistent(notes)
    assert workers.take_counts() == {}

    damaged = [min(job.paths(each)) for each in (notes, orders)]
    for path in damaged:
        storage.write(path, storage.read(path)[:4] + bytes(20) + storage.read(path)[24:])
    tables = job.verify(*ON_SPARK, env=workers.env, exit_code=1).tables.values()
    assert workers.take_counts() == {"compare": 2, "compare-rows": 2}
    found = [each["path"] for table in tables for each in table["problems"]]
    assert list(map(storage.canonical, found)) == damaged
    job.verify(*ON_SPARK, "--repair", env=workers.env)
    job.assert_consistent(notes)
    job.assert_consistent(orders)


def test_workers_follow_time_zones_and_transactions(new_hive, job, real_hive, workers):
    hive = job.source = new_hive(4)
    job.settings |= {"include": [f"{hive.database}.*"], "time-zone": "Asia/Tokyo"}
    times = hive.create_table("times", {"id": "bigint", "t": "timestamp"})
    real_hive.write(times, [(1, datetime(2024, 7, 1, 12))], zone="America/Los_Angeles")
    acid = hive.create_managed("acid", COLUMNS, stored_as="orc", transactional="true")
    Transaction(acid, real_hive).insert([1, 2]).commit()
    Transaction(acid, real_hive).delete([1]).commit()
    Transaction(acid, real_hive).insert([3]).abort()

    job.run("--engine", "spark", env=workers.env)

    assert workers.take_counts() == {"rewrite": 2}
    assert job.rows(times, "t") == [(datetime(2024, 7, 1, 12),)]
    assert job.ids(acid) == [2]
    job.assert_consistent(acid)


@pytest.mark.full
def test_on_a_real_cluster(job, notes):
    with SparkCluster({}) as cluster:
        job.run("--engine", "spark", env=cluster.environment)
        assert job.verify(*ON_SPARK, env=cluster.environment).table["status"] == "consistent"
        applications = cluster.status()

    assert len(applications["completedapps"] + applications["activeapps"]) == 2
    assert job.rows(notes, "id", "note") == [(1, "one"), (2, None)]

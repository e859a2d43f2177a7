"""Expiry and clean-up, which serac does itself, and reset."""

import pytest

from support import storage

from .job import mentions

NO_GRACE = {"clean-up": {"grace": "0s"}}


@pytest.fixture
def table(hive):
    return hive.create_table("items", {"id": "bigint", "note": "string"})


def overwrite_and_run(job, table, ids):
    for each in ids:
        table.insert([each], name="000000_0")
        job.run()


def history(job, table):
    snapshots = sorted(job.iceberg(table).snapshots(), key=lambda each: each.sequence_number)
    return [job.ids(table, snapshot_id=each.snapshot_id) for each in snapshots]


def test_files_stay_until_their_snapshots_expire(job, hive, table, target):
    job.settings |= {"keep-snapshots": 3, **NO_GRACE}

    overwrite_and_run(job, table, range(7))
    job.run()

    with storage.unreachable(hive.warehouse):
        assert history(job, table) == [[4], [5], [6]]
    files = job.files(table)
    log = [each["metadata-file"] for each in files.metadata["metadata-log"]]
    assert len(log) in (2, 3)
    needed = {*files.reachable(), files.metadata_location, *log}
    assert target.stored().keys() == set(map(storage.canonical, needed))


def test_an_expired_snapshots_files_wait_for_the_grace_period(job, table):
    job.settings["keep-snapshots"] = 1
    overwrite_and_run(job, table, [1])
    early_reader = job.iceberg(table)

    overwrite_and_run(job, table, [2])

    assert history(job, table) == [[2]]
    assert early_reader.scan().to_arrow()["id"].to_pylist() == [1]


def test_a_file_that_comes_back_is_not_cleaned_up(job, orders):
    job.settings["keep-snapshots"] = 1
    job.run()
    folder = orders.folder("b")
    orders.drop_partition("b")
    job.run()
    orders.add_partition("b", location=folder)
    job.settings |= NO_GRACE

    job.run()
    job.run()

    assert job.ids(orders) == [1, 2, 3]


def test_shared_files_are_never_deleted(job, hive, orders):
    job.settings |= {"data": "shared", "keep-snapshots": 1, "on-drop": "drop", **NO_GRACE}
    hive.create_table("other", {"id": "bigint"})
    before = storage.listing(hive.warehouse)
    job.run()

    orders.drop_partition("a")
    job.run()
    assert history(job, orders) == [[3]]
    job.reset("--yes")
    orders.drop()
    job.run()

    assert storage.listing(hive.warehouse) == before


@pytest.mark.full
def test_200_snapshots_and_versions_are_kept_by_default(job, table):
    overwrite_and_run(job, table, range(205))

    metadata = job.files(table).metadata
    assert len(metadata["snapshots"]) == 200
    assert len(metadata["metadata-log"]) in (199, 200)
    assert history(job, table)[0] == [5]


def test_a_reset_says_what_it_would_do_and_waits_for_a_yes(job, orders, target):
    job.run()
    before = target.stored()

    assert mentions(job.reset(exit_code=2).output, "every table", "again")

    assert target.stored() == before


def test_a_reset_migrates_every_table_again(job, orders, table):
    table.insert([1])
    job.run()
    storage.flip_a_byte(job.data_files(table)[0].file_path)
    orders.alter({"id": "bigint", "remark": "string"})
    job.run(exit_code=1)

    job.reset("--yes")

    assert job.rows(orders, "id", "remark") == [(1, None), (2, None), (3, None)]
    assert job.ids(table) == [1]
    assert set(job.verify("--depth", "bytes").statuses.values()) == {"consistent"}
    assert set(job.run().statuses.values()) == {"unchanged"}

"""History that outlives the source's, clean-up and restore, with PyIceberg as the reader."""

import time
from datetime import UTC, datetime, timedelta, timezone

import pytest

from support import program, storage
from support.continuous import Continuous, wait_gently
from support.job import Job
from support.sites import ORDERS, rows

NO_GRACE = {"clean-up": {"grace": "0s"}}


def rewrite(source, ids):
    """Replaces every row, and expires the snapshots that had the old ones."""
    source.catalog.load_table(ORDERS).overwrite(rows(ids))
    source.expire_history()


def below_metadata_files(site):
    return {path for path in site.stored() if path.endswith((".avro", ".parquet"))}


def reachable(site):
    return set(map(storage.canonical, site.files().reachable()))


def restore(job, *flags, **options):
    config = job.write_config()
    return program.run("restore", "job", ORDERS, "-c", config, "--json", *flags, **options)


def create_table_of_100_files(source):
    table = source.create_table(appends=0, properties={"write.target-file-size-bytes": "1"})
    table.append(rows(range(100)))
    assert len(source.files().live_files()) == 100


def test_retained_snapshots_stay_readable_through_a_clean_up_until_their_time_is_up(source, target):
    source.create_table()
    job = Job(source, target, retain="30d", **NO_GRACE)
    job.run()
    first, second = target.files().snapshots
    rewrite(source, [7])

    job.run()

    with storage.unreachable(source.warehouse):
        assert [target.ids(snapshot_id=each) for each in (first, second, None)] == [
            [0],
            [0, 1],
            [7],
        ]
    assert job.verify("--depth", "bytes").table["status"] == "consistent"

    job.settings["retain"] = "1ms"
    job.run()
    job.assert_replicated()
    assert below_metadata_files(target) == reachable(target)


def test_clean_up_waits_for_the_grace_period_and_takes_only_what_serac_let_go(job, source, target):
    source.create_table()
    job.run()
    before = target.files()
    stray = storage.canonical(f"{before.location}/data/stray.parquet")
    storage.write(stray, b"not serac's")
    rewrite(source, [7])

    job.run()
    assert set(map(storage.canonical, before.reachable())) <= below_metadata_files(target)

    job.settings |= NO_GRACE
    job.run()
    assert below_metadata_files(target) == reachable(target) | {stray}
    assert target.ids() == [7]


def test_a_continuous_job_cleans_up_with_no_further_commit(source, target):
    source.create_table()
    with Continuous(Job(source, target, **{"clean-up": {"grace": "1s"}})) as service:
        service.wait_for_replica()
        rewrite(source, [7])
        service.wait_for_replica()
        wait_gently(lambda: below_metadata_files(target) == reachable(target), "the files are gone")
    assert target.ids() == [7]


def test_a_mass_deletion_waits_until_it_is_confirmed(source, target):
    create_table_of_100_files(source)
    job = Job(source, target, **NO_GRACE)
    job.run()
    rewrite(source, [7])

    assert "--confirm-deletions" in job.run().table["warnings"][0]
    assert len(target.stored(".parquet")) == 101

    job.run("--confirm-deletions")
    assert len(target.stored(".parquet")) == 1
    assert target.ids() == [7]


def test_a_held_deletion_stays_flagged_through_later_commits(source, target):
    create_table_of_100_files(source)
    job = Job(source, target, **{"clean-up": {"grace": "1h"}})
    job.run()
    rewrite(source, [7])
    job.run()
    # A note's name begins with its time, so this ends its grace period.
    (note,) = storage.local_path(f"{target.files().location}/metadata/serac-clean-up").iterdir()
    note.rename(note.with_name(f"1-{note.name.partition('-')[2]}"))

    with Continuous(job) as service:
        wait_gently(lambda: service.status()["deletions_held"], "the deletion is held")
        source.append([8])
        service.wait_for_replica()
        assert len(target.stored(".parquet")) == 102
        assert service.status()["deletions_held"] == 1


@pytest.fixture
def spoilt(source, target):
    """A job whose source had [0], a second later [0, 1], and now has only [7] and no history."""
    table = source.create_table(appends=1)
    time.sleep(1.01)  # A whole second then lies between the two snapshots.
    table.append(rows([1]))
    job = Job(source, target, retain="30d")
    job.run()
    rewrite(source, [7])
    job.run()
    return job


def test_copy_keeps_what_a_job_has_retained(spoilt, source, target):
    first = next(iter(target.files().snapshots))
    source.append([8])

    program.copy(f"{source.name}:{ORDERS}", f"{target.name}:", "-c", spoilt.write_config())

    assert (target.ids(), target.ids(snapshot_id=first)) == ([7, 8], [0])


def test_restore_brings_back_a_lost_table_and_the_job_goes_on(spoilt, source, target):
    first = next(iter(target.files().snapshots))
    source.catalog.purge_table(ORDERS)

    restore(spoilt)

    with storage.unreachable(target.warehouse):
        assert (source.ids(), source.ids(snapshot_id=first)) == ([7], [0])
    source.append([8])
    spoilt.run()
    assert target.ids() == [7, 8]


def test_restore_at_a_snapshot_replaces_a_table_only_with_overwrite(spoilt, source, target):
    second = list(target.files().snapshots)[1]
    assert "--overwrite" in restore(spoilt, "--snapshot", second, exit_code=1).table["error"]
    assert source.ids() == [7]

    restore(spoilt, "--snapshot", second, "--overwrite")

    (displaced,) = source.displaced()
    assert (source.ids(), source.ids(displaced)) == ([0, 1], [7])
    assert not source.files().reachable() & source.files(displaced).reachable()
    spoilt.run()
    assert target.ids() == [0, 1]


@pytest.mark.parametrize("zone", [UTC, timezone(timedelta(hours=2))], ids=str)
def test_restore_at_a_time_under_another_name(spoilt, source, target, zone):
    first = next(iter(target.files().snapshots.values()))
    moment = datetime.fromtimestamp(first["timestamp-ms"] // 1000 + 1, zone)
    before = source.files()

    restore(spoilt, "--at", moment.isoformat().replace("+00:00", "Z"), "--as", "earlier")

    restored = source.files("sales.earlier")
    assert source.ids("sales.earlier") == [0]
    assert restored.metadata["table-uuid"] != before.metadata["table-uuid"]
    assert not storage.is_inside(f"{restored.location}/", before.location)
    assert source.files().metadata_location == before.metadata_location


def test_restore_refuses_a_time_before_the_history_begins(spoilt, source):
    result = restore(spoilt, "--at", "2001-01-01T00:00:00Z", "--as", "earlier", exit_code=1)

    assert "its history begins at" in result.table["error"]
    assert list(source.pointers()) == [ORDERS]

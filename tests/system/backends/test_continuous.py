"""A continuous job while names change, tables fail and the service is killed."""

import signal
import time

import pytest

from support import storage
from support.continuous import Continuous, wait_for_replica, wait_gently
from support.job import Job
from support.sites import ORDERS, rows

OTHER = "sales.other"


def now_ms():
    return time.time_ns() // 1_000_000


@pytest.mark.parametrize("at_once", [True, False], ids=["within a poll", "step by step"])
def test_two_tables_that_swap_names_are_not_copied_again(job, source, target, at_once):
    source.create_table(appends=2)
    source.create_table(OTHER, appends=1)
    with Continuous(job) as service:
        service.wait_for_replica()
        service.wait_for_replica(OTHER)
        data_files = target.stored(".parquet")

        if at_once:
            source.sql(
                "UPDATE iceberg_tables SET metadata_location ="
                " CASE table_name WHEN 'orders' THEN :other ELSE :orders END",
                orders=source.pointers()[ORDERS],
                other=source.pointers()[OTHER],
            )
        else:
            for old, new in ((ORDERS, "sales.aside"), (OTHER, ORDERS), ("sales.aside", OTHER)):
                source.catalog.rename_table(old, new)
                service.wait_for_replica(new)
        service.wait_for_replica()
        service.wait_for_replica(OTHER)

    assert (target.ids(), target.ids(OTHER)) == ([0], [0, 1])
    assert sorted(target.pointers()) == [ORDERS, OTHER]
    assert target.stored(".parquet") == data_files


def test_on_drop_drop_removes_the_name_and_asks_before_the_last(source, target):
    source.create_table()
    source.create_table(OTHER)
    with Continuous(Job(source, target, **{"on-drop": "drop"})) as service:
        service.wait_for_replica()
        service.wait_for_replica(OTHER)
        data_files = target.stored(".parquet")

        source.catalog.drop_table(OTHER)
        wait_gently(lambda: service.operations(OTHER)[-1]["type"] == "DROP", "it is dropped")
        assert list(target.pointers()) == [ORDERS]

        source.catalog.drop_table(ORDERS)
        wait_gently(lambda: service.status()["deletions_held"], "the drop is held")
        assert target.ids() == [0, 1]

        service.command("start", "job", "--confirm-deletions")
        wait_gently(lambda: not target.pointers(), "the drop goes ahead")
    assert target.stored(".parquet") == data_files


def test_a_service_that_is_killed_in_mid_flow_converges(source, target):
    table = source.create_table(appends=1)
    job = Job(source, target, limits={"bandwidth": "1KiB"})
    with Continuous(job) as service:
        service.wait_for_replica()
        table.append(rows([1], payload_bytes=1 << 20))
        wait_gently(lambda: service.operations()[-1]["status"] == "running", "a copy is under way")
        service.kill()
        assert target.ids() == [0]

        # The job must resume because it was running, and not because the file says so.
        del job.settings["limits"], job.settings["start"]
        for each in range(2, 8, 2):
            table.append(rows([each]))
            service.start()
            table.append(rows([each + 1]))
            service.kill()
            assert target.ids() == list(range(len(target.ids())))
        service.start()
        service.wait_for_replica()

        statuses = [each["status"] for each in service.operations()]
        assert statuses[1] == "interrupted"
        assert set(statuses) == {"replicated", "interrupted"}
    assert target.ids() == list(range(8))
    job.assert_replicated()


def test_a_failing_table_backs_off_and_keeps_its_recovery_point_while_others_go_on(
    job, source, target
):
    source.create_table(appends=1)
    source.create_table(OTHER, appends=1)
    with Continuous(job) as service:
        service.wait_for_replica()
        service.command("stop", "job")
        source.append([1])
        committed_ms = now_ms()
        with storage.unreachable(f"{source.files().location}/data"):
            service.command("start", "job")
            service.wait_for_table("failing")
            source.append([1], OTHER)
            service.wait_for_replica(OTHER)
            wait_gently(lambda: len(service.operations()) >= 4, "it has failed three times")

            _, first, second, third, *_ = service.operations()
            assert ".parquet" in third["error"]
            # Lower bounds, which a slow machine cannot break.
            assert second["start_ms"] - first["end_ms"] >= 990
            assert third["start_ms"] - second["end_ms"] >= 1990
            status = service.status()
            assert status["state"] == "replicating"
            assert status["recovery_point_ms"] < committed_ms
            assert status["lag_ms"] >= third["end_ms"] - committed_ms
            assert service.table(OTHER)["recovery_point_ms"] > committed_ms
        service.wait_for_replica()
        assert service.table()["recovery_point_ms"] > committed_ms
    assert target.ids() == target.ids(OTHER) == [0, 1]


def test_a_throttled_backfill_does_not_hold_up_a_small_commit(source, target):
    source.create_table(appends=1)
    with Continuous(Job(source, target, limits={"bandwidth": "64KiB"})) as service:
        service.wait_for_replica()
        # More files than there are transfers at once, and more bytes than the test has time for.
        large = source.create_table("sales.large", appends=0)
        large.transaction().set_properties(
            {"write.target-file-size-bytes": 1 << 18}
        ).commit_transaction()
        large.refresh().append(rows(range(64), payload_bytes=1 << 18))
        assert len(source.files("sales.large").live_files()) > 32
        wait_gently(lambda: service.table("sales.large").get("planned_bytes"), "the backfill runs")

        source.append([1])
        service.wait_for_replica()

        backfill = service.table("sales.large")
        assert backfill["done_bytes"] < backfill["planned_bytes"] / 2
    assert target.ids() == [0, 1]


def test_a_dropped_table_is_flagged_during_a_backfill(source, target):
    table = source.create_table(appends=1)
    source.create_table(OTHER, appends=1)
    with Continuous(Job(source, target, limits={"bandwidth": "4KiB"})) as service:
        service.wait_for_replica(OTHER)
        table.append(rows([1], payload_bytes=1 << 22))
        source.catalog.drop_table(OTHER)

        service.wait_for_table("dropped", OTHER)
        assert service.table()["state"] == "copying"
    assert target.ids(OTHER) == [0]


def test_a_replica_that_the_target_has_lost_has_no_recovery_point(job, source, target):
    source.create_table()
    # With so short a grace period, the job looks at its target every second.
    job.settings["clean-up"] = {"grace": "1s"}
    with Continuous(job) as service:
        service.wait_for_replica()
        with storage.unreachable(f"{source.files().location}/data"):
            for path in target.stored(".parquet"):
                storage.delete(path)
            target.sql("DELETE FROM iceberg_tables")
            service.wait_for_table("failing")
            assert service.table()["recovery_point_ms"] is None
        service.wait_for_replica()
    assert target.ids() == [0, 1]


def test_run_follows_in_the_foreground_until_it_is_stopped(source, target):
    source.create_table()
    job = Job(source, target, mode="continuous", **{"poll-ms": 100})
    with job.started() as process:
        wait_for_replica(job)
        source.append([2])
        source.create_table(OTHER)
        wait_for_replica(job)
        wait_for_replica(job, OTHER)
        process.send_signal(signal.SIGTERM)
        _, errors = process.communicate()

    assert process.returncode == 143
    assert f"{ORDERS}: replicated 2 files" in errors
    job.assert_replicated()
    job.assert_replicated(OTHER)

"""A soft switch moves everything at once, or leaves the primary as it was."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import storage
from support.audit import assert_replica
from support.environment import wait_until
from support.proxy import Fault
from support.sites import ORDERS

from .group import A_CHANGE, GROUP_PATH, now_ms, table_path, tables_of

RETURNS = "other.returns"


def is_hold(request):
    return "/log/" in request.location and re.search(rb'"holder": ?"[^"]', request.body)


def test_it_catches_up_switches_and_replicates_the_other_way(lake, prod, dr):
    lake.create_table()
    lake.create_table(RETURNS)
    epoch = lake.status()["epoch"]

    report = lake.switch(dr)

    wanted = {"status": "switched", "mode": "soft", "from": prod.name, "to": dr.name}
    assert (wanted | {"epoch": epoch + 1}).items() <= report.items()
    assert tables_of(report) == {ORDERS: "current", RETURNS: "current"}
    assert storage.is_inside(lake.pyiceberg().load_table(RETURNS).location(), dr.warehouse)
    before = prod.stored(".parquet")
    lake.append([2])
    lake.wait_until_replicated()
    assert prod.ids() == dr.ids() == [0, 1, 2]
    assert len(prod.stored(".parquet").items() - before.items()) == 1
    assert_replica(dr.files(), prod.files())
    assert lake.switch(dr)["status"] == "unchanged"


def test_it_needs_no_service(group, prod, dr):
    prod.create_table()

    assert group.switch(dr)["status"] == "switched"
    dr.append([2])
    assert group.status()["primary"] == dr.name
    assert group.switch(prod)["status"] == "switched"

    assert prod.ids() == [0, 1, 2]
    assert group.verify().statuses == {ORDERS: "consistent"}
    assert prod.displaced() == dr.displaced() == []


def test_validating_changes_nothing_and_says_what_is_outstanding(group, prod, dr):
    for name in (ORDERS, "sales.quiet", "sales.gone"):
        prod.create_table(name)
    began = now_ms()
    group.catch_up()
    ended = now_ms()
    prod.append([2])
    prod.create_table(RETURNS)
    prod.catalog.drop_table("sales.gone")
    before = [(site.stored(), site.pointers()) for site in (prod, dr)]

    for flags in ((), ("--hard",)):
        report = group.switch(dr, "--validate-only", *flags)

        assert report["status"] == "validated"
        assert began <= report["replicated_through_ms"] <= ended
        assert tables_of(report) == {
            ORDERS: "behind",
            "sales.quiet": "current",
            "sales.gone": "dropped",
            RETURNS: "missing",
        }
        assert [(site.stored(), site.pointers()) for site in (prod, dr)] == before


def test_an_unknown_catalog_is_wrong_usage(group, lake):
    assert "elsewhere" in group.command("failover", "--to", "elsewhere", exit_code=2).output
    lake.api.post(f"{GROUP_PATH}/failover", {"to": "elsewhere"}, expect=422)


def test_a_table_that_cannot_be_copied_refuses_the_switch(group, serve, prod, dr):
    prod.create_table()
    prod.create_table(RETURNS)
    storage.delete(next(iter(prod.files(RETURNS).live_files())))
    lake = serve(group)

    report = lake.api.post(f"{GROUP_PATH}/failover", {"to": dr.name}, expect=409)["report"]

    assert (report["status"], tables_of(report)[RETURNS]) == ("refused", "missing")
    assert ".parquet" in tables_of(report, "error")[RETURNS]
    assert lake.status()["replicated_through_ms"] is None
    lake.append([2])
    assert prod.ids() == [0, 1, 2]


def test_the_timestamp_waits_for_the_data_files(s3_group, serve, watch):
    proxy = watch(s3_group.dr)
    lake = serve(s3_group)
    lake.create_table()
    lake.wait_until_replicated()
    proxy.interfere = lambda request: Fault.DENY if request.is_data_upload else None

    lake.append([2])
    committed = now_ms()
    lake.create_table(RETURNS, ids=[])
    lake.api.wait_for(GROUP_PATH, lambda reply: reply["status"]["polled_ms"] > committed + 500)

    assert lake.status()["replicated_through_ms"] <= committed
    assert lake.switch(s3_group.dr, exit_code=1)["status"] == "refused"


def test_a_write_waits_while_the_switch_holds_and_lands_on_the_new_primary(s3_group, serve, watch):
    prod, dr = s3_group.prod, s3_group.dr
    proxies = watch(prod), watch(dr)
    lake = serve(s3_group)
    lake.create_table()
    lake.wait_until_replicated()
    held, released = threading.Event(), threading.Event()

    def hold_the_record(request):
        if request.is_write and "/log/" in request.location:
            held.set()
            released.wait(60)

    proxies[1].interfere = hold_the_record
    with ThreadPoolExecutor() as pool:
        switch = pool.submit(lake.switch, dr)
        wait_until(held.is_set, "the switch writes its record")
        write = pool.submit(lake.request, "POST", table_path(), A_CHANGE)
        with pytest.raises(TimeoutError):
            write.result(timeout=0.5)
        released.set()

    assert switch.result()["status"] == "switched"
    assert storage.is_inside(write.result().json()["metadata-location"], dr.warehouse)
    assert dr.files().metadata["properties"]["a"] == "b"


@pytest.mark.full
def test_the_primary_carries_on_when_draining_times_out(s3_group, serve, watch):
    prod, dr = s3_group.prod, s3_group.dr
    proxies = watch(prod), watch(dr)
    s3_group.settings |= {"timeout": "1s", "start": False}
    lake = serve(s3_group)
    lake.create_table()
    s3_group.catch_up()
    released = threading.Event()

    def commit_once_writes_are_held(request):
        if is_hold(request) and prod.ids() == [0, 1]:
            prod.append([2])
        if request.is_data_upload:
            released.wait(60)

    for proxy in proxies:
        proxy.interfere = commit_once_writes_are_held
    report = lake.switch(dr, exit_code=1)
    released.set()

    assert report["status"] == "refused"
    lake.append([3])
    assert prod.ids() == [0, 1, 2, 3]
    assert lake.switch(dr)["status"] == "switched"
    assert dr.ids() == [0, 1, 2, 3]


def test_a_write_to_the_secondary_is_reported_and_blocks_the_switch(lake, prod, dr):
    lake.create_table()
    lake.wait_until_replicated()

    dr.append([7])

    report = lake.switch(dr, exit_code=1)
    assert tables_of(report) == {ORDERS: "failing"}
    assert "--overwrite" in tables_of(report, "error")[ORDERS]
    lake.append([2])
    lake.api.wait_for(GROUP_PATH, lambda reply: reply["status"]["tables"]["failing"] == 1)
    lake.command("status", "lake", exit_code=1)

    lake.command("start", "lake", "--overwrite", ORDERS)
    lake.wait_until_replicated()
    (kept,) = dr.displaced()
    assert dr.ids(kept) == [0, 1, 7]
    assert lake.switch(dr)["status"] == "switched"
    assert lake.ids() == prod.ids() == [0, 1, 2]

"""The record at both sites: crashes in a switch, rival switches, and partitions."""

import itertools
import json
import threading

import pytest

from support import storage
from support.proxy import Fault
from support.sites import ORDERS

from .group import A_CHANGE, table_path


def is_log_write(request):
    return request.method == "PUT" and "/.serac-failover/lake/log/" in request.location


def kill_at(step, process, proxies, fault):
    """Kills the process as its write number `step` to the record arrives at a store."""
    writes = itertools.count()

    def interfere(request):
        is_recorded = request.is_write and "/.serac-failover/" in request.location
        if is_recorded and next(writes) == step:
            process.kill()
            process.wait()
            return fault
        return None

    for proxy in proxies:
        proxy.interfere = interfere


def test_each_entry_of_the_log_is_created_once_at_both_sites(s3_group, watch):
    sites = (s3_group.prod, s3_group.dr)
    proxies = [watch(site) for site in sites]
    s3_group.prod.create_table()

    s3_group.switch(s3_group.dr)

    for proxy in proxies:
        writes = list(filter(is_log_write, proxy.requests))
        assert {each.headers["If-None-Match"] for each in writes} == {"*"}
    logs = [storage.listing(f"{site.warehouse}/.serac-failover/lake/log") for site in sites]
    newest = [json.loads(storage.read(max(log))) for log in logs]
    stated = [(each["epoch"], each["this-site"]) for each in newest]
    assert stated == [(2, "secondary"), (2, "primary")]


@pytest.mark.full
@pytest.mark.parametrize("fault", [Fault.RESET, None], ids=["write lost", "write made"])
@pytest.mark.parametrize("flags", [(), ("--hard",)], ids=["soft", "hard"])
def test_a_switch_killed_at_any_step_resumes_or_rolls_back(s3_group, serve, watch, flags, fault):
    prod, dr = s3_group.prod, s3_group.dr
    proxies = watch(prod), watch(dr)
    prod.create_table()
    expected, primaries = [0, 1], set()

    for step in itertools.count():
        s3_group.catch_up()
        with s3_group.started_switch(dr, *flags) as switch:
            kill_at(step, switch, proxies, fault)
            switch.communicate()
        for proxy in proxies:
            proxy.interfere = lambda request: None
        lake = serve(s3_group)
        lake.append([expected[-1] + 1])
        expected.append(expected[-1] + 1)
        primaries.add(lake.wait_for_status(state="serving")["primary"])
        lake.switch(prod)
        lake.wait_until_replicated()
        assert prod.ids() == dr.ids() == expected, step
        assert lake.status()["stranded"] == []
        lake.kill()
        if switch.returncode == 0:
            break

    assert step >= 2
    assert dr.name in primaries


@pytest.mark.full
def test_a_service_killed_while_it_holds_writes_serves_again(s3_group, serve, watch):
    prod, dr = s3_group.prod, s3_group.dr
    proxy = watch(prod)
    lake = serve(s3_group)
    lake.create_table()
    lake.wait_until_replicated()
    proxy.once(is_log_write, lake.kill)

    lake.command("failover", "lake", "--to", dr.name, exit_code=1)
    proxy.interfere = lambda request: None
    lake.start()

    lake.append([2])
    assert lake.switch(dr)["status"] == "switched"
    assert dr.ids() == [0, 1, 2]


def test_a_hard_switch_that_only_the_old_primary_records_is_not_denied(s3_group, watch):
    prod, dr = s3_group.prod, s3_group.dr
    proxy = watch(dr)
    prod.create_table()
    s3_group.catch_up()
    proxy.interfere = lambda request: Fault.DENY if is_log_write(request) else None

    report = s3_group.switch(dr, "--hard", exit_code=1)

    assert report["statement"] == "This request may have switched the group."
    assert "cannot tell whether the switch was recorded" in report["error"]
    assert s3_group.status()["primary"] == dr.name


@pytest.mark.parametrize("rival_flags", [(), ("--hard",)], ids=["soft", "hard"])
def test_of_two_switches_at_once_only_one_wins(s3_group, watch, rival_flags):
    prod, dr = s3_group.prod, s3_group.dr
    proxies = watch(prod), watch(dr)
    prod.create_table()
    s3_group.catch_up()
    epoch = s3_group.status()["epoch"]
    both_have_read = threading.Barrier(2, timeout=60)
    writes = itertools.count()

    def hold_the_first_two(request):
        if is_log_write(request) and next(writes) < 2:
            both_have_read.wait()

    for proxy in proxies:
        proxy.interfere = hold_the_first_two
    with s3_group.started_switch(dr) as one, s3_group.started_switch(dr, *rival_flags) as other:
        outcomes = [json.loads(each.communicate()[0])["status"] for each in (one, other)]

    assert outcomes.count("switched") == 1, outcomes
    assert not both_have_read.broken
    wanted = {"epoch": epoch + 1, "primary": dr.name, "state": "serving"}
    assert wanted.items() <= s3_group.status().items()


@pytest.mark.parametrize("chosen", ["prod", "dr"])
def test_equal_epochs_stop_writes_until_an_operator_chooses(group, serve, prod, dr, chosen):
    prod.create_table()
    group.catch_up()
    own_rows = {prod: [0, 1, 2], dr: [0, 1, 3]}
    for site, ids in own_rows.items():
        with storage.unreachable(group.other(site).folder):
            assert group.switch(site, "--hard")["epoch"] == 2
            site.append(ids[-1:])
    before = prod.pointers(), dr.pointers()

    lake = serve(group)

    lake.wait_for_status(state="split")
    assert lake.request("POST", table_path(), A_CHANGE).status_code == 503
    assert lake.switch(dr, exit_code=1)["status"] == "refused"
    assert (prod.pointers(), dr.pointers()) == before

    winner = getattr(group, chosen)
    loser = group.other(winner)
    assert lake.switch(winner, "--hard")["epoch"] == 3
    lake.append([4])
    (stranded,) = lake.wait_for_status(state="serving", secondary_state="ready")["stranded"]
    lake.wait_until_replicated()
    assert prod.ids() == dr.ids() == [*own_rows[winner], 4]
    assert (stranded["table"], stranded["catalog"]) == (ORDERS, loser.name)
    assert loser.ids(stranded["kept_as"]) == own_rows[loser]

"""`commit: synchronous`: what is acknowledged is at both sites."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyiceberg.exceptions import CommitStateUnknownException

from support import storage
from support.environment import wait_until
from support.proxy import Fault
from support.sites import ORDERS, rows

from .group import A_CHANGE, table_path

SYNCHRONOUS = {"commit": "synchronous", "timeout": "3s"}


def refuse_data(request):
    return Fault.DENY if request.is_data_upload else None


def test_each_kind_of_write_is_at_the_secondary_when_it_returns(group, serve, prod, dr):
    group.settings |= {"commit": "synchronous", "poll-ms": 3_600_000}
    lake = serve(group)

    table = lake.create_table()
    for new_id in range(2, 5):
        table.append(rows([new_id]))
        with storage.unreachable(prod.files().location):
            assert dr.ids() == list(range(new_id + 1))
    lake.pyiceberg().rename_table(ORDERS, "sales.renamed")
    assert dr.pointers().keys() == {"sales.renamed"}
    lake.pyiceberg().drop_table("sales.renamed")
    assert dr.pointers() == {}
    lake.pyiceberg().create_namespace("empty")
    assert dr.catalog.namespace_exists("empty")
    assert lake.status()["synchronous_now"]


def test_a_commit_that_reached_only_the_primary_answers_500(s3_group, serve, watch):
    prod, dr = s3_group.prod, s3_group.dr
    s3_group.settings |= SYNCHRONOUS
    proxy = watch(dr)
    lake = serve(s3_group)
    table = lake.create_table()
    proxy.interfere = lambda request: (
        Fault.DENY if request.is_write and "/sales" in request.location else None
    )

    with pytest.raises(CommitStateUnknownException):
        table.append(rows([2]))
    assert lake.request("POST", table_path(), A_CHANGE).status_code in (500, 503)

    assert (prod.ids(), dr.ids()) == ([0, 1, 2], [0, 1])
    proxy.interfere = lambda request: None
    lake.wait_until_replicated()
    lake.append([3])
    assert dr.ids() == [0, 1, 2, 3]


def test_spark_is_not_told_that_a_commit_on_the_primary_alone_succeeded(
    s3_group, serve, watch, spark
):
    """After a 500, Iceberg Java loads the table, and reports success if its snapshot is there."""
    s3_group.settings |= SYNCHRONOUS
    proxy = watch(s3_group.dr)
    lake = serve(s3_group)
    table = lake.spark_catalog(spark, **{"rest.client.max-retries": "1"}).new_table()
    proxy.interfere = refuse_data

    with pytest.raises(Exception, match="CommitStateUnknown"):
        table.insert(4, 5)

    assert (s3_group.prod.ids(), s3_group.dr.ids()) == ([0, 1, 2, 3, 4], [0, 1, 2, 3])


def test_a_replication_that_a_hard_failover_overtakes_spares_the_new_primary(
    s3_group, serve, watch
):
    prod, dr = s3_group.prod, s3_group.dr
    s3_group.settings |= {"commit": "synchronous", "start": False}
    proxy = watch(prod)
    lake = serve(s3_group)
    lake.create_table()
    before = prod.pointers()[ORDERS]
    is_reading, released = threading.Event(), threading.Event()

    def hold_the_new_metadata(request):
        is_new = request.location.endswith(".metadata.json") and request.location != before
        if request.method == "GET" and is_new and not is_reading.is_set():
            is_reading.set()
            released.wait(60)

    proxy.interfere = hold_the_new_metadata
    with ThreadPoolExecutor() as pool:
        overtaken = pool.submit(lake.request, "POST", table_path(), A_CHANGE)
        wait_until(is_reading.is_set, "the commit is being replicated")
        lake.switch(dr, "--hard")
        lake.append([2])
        released.set()

    assert overtaken.result().status_code == 500
    assert lake.ids() == [0, 1, 2]
    assert dr.displaced() == []


@pytest.mark.full
def test_no_acknowledged_row_is_stranded(remote_group, serve):
    prod, dr = remote_group.prod, remote_group.dr
    remote_group.settings |= SYNCHRONOUS
    lost = serve(remote_group)
    table = lost.create_table()
    table.append(rows([2]))
    with dr.cut_off():
        with pytest.raises(CommitStateUnknownException):
            table.append(rows([3]))
        lost.kill()

    with prod.cut_off():
        lake = serve(remote_group)
        lake.switch(dr, "--hard")
        lake.append([4])
        assert not lake.status()["synchronous_now"]

    status = lake.wait_for_status(secondary_state="ready", synchronous_now=True)
    lake.append([5])
    assert prod.ids() == [0, 1, 2, 4, 5]
    assert lake.switch(prod)["status"] == "switched"
    assert lake.ids() == [0, 1, 2, 4, 5]
    (stranded,) = status["stranded"]
    assert prod.ids(stranded["kept_as"]) == [0, 1, 2, 3]


@pytest.mark.full
def test_an_operator_can_have_the_primary_carry_on_alone(remote_group, serve):
    prod, dr = remote_group.prod, remote_group.dr
    remote_group.settings |= SYNCHRONOUS
    lake = serve(remote_group)
    lake.create_table()
    epoch = lake.status()["epoch"]

    with dr.cut_off():
        assert lake.switch(prod, "--hard")["epoch"] == epoch + 1
        lake.append([2])

    lake.wait_for_status(secondary_state="ready", synchronous_now=True, stranded=[])
    lake.append([3])
    assert dr.ids() == [0, 1, 2, 3]

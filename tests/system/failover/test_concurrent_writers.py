"""Soft switches under load lose and duplicate no acknowledged row."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from pyiceberg.exceptions import BadRequestError, CommitFailedException

from support.continuous import wait_gently
from support.sites import ORDERS
from support.table_files import POSITION_DELETES

from .group import spark_ids

WRITERS = 4
VERSIONS = {"sales.position_deletes": 2, "sales.deletion_vectors": 3}
# Each means that nothing was committed. Files go missing when a client refreshes across a switch.
REFUSALS = ("BadRequest", "CommitFailed", "ValidationException", "NotFoundException")


@contextmanager
def writing(write):
    """Calls `write(writer, turn)` in four threads. Gives a function that waits for more writes."""
    stop = threading.Event()
    acknowledged = []

    def keep_writing(writer):
        for turn in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            if write(writer, turn):
                acknowledged.append(writer)

    def wait_for_writes():
        wanted = len(acknowledged) + WRITERS
        wait_gently(
            lambda: len(acknowledged) >= wanted or any(each.done() for each in running),
            "more writes are acknowledged",
        )

    with ThreadPoolExecutor(WRITERS) as pool:
        running = [pool.submit(keep_writing, writer) for writer in range(WRITERS)]
        try:
            yield wait_for_writes
        finally:
            stop.set()
    for each in running:
        each.result()
    assert set(acknowledged) == set(range(WRITERS))


def switch_to_and_fro(lake, times, write):
    group = lake.group
    with writing(write) as wait_for_writes:
        for site in itertools.islice(itertools.cycle((group.dr, group.prod)), times):
            wait_for_writes()
            assert lake.switch(site)["status"] == "switched"
        wait_for_writes()
    lake.wait_until_replicated()
    assert lake.status()["stranded"] == []
    assert set(group.verify().statuses.values()) == {"consistent"}


def test_four_switches_under_pyiceberg_writers(lake, prod, dr):
    lake.create_table(ids=[-1])
    expected = [-1]

    def write(writer, turn):
        new_id = turn * WRITERS + writer
        try:
            lake.append([new_id])
        except (BadRequestError, CommitFailedException):
            return False
        expected.append(new_id)
        return True

    switch_to_and_fro(lake, 4, write)

    assert prod.ids() == dr.ids() == sorted(expected)
    assert prod.pointers().keys() == dr.pointers().keys() == {ORDERS}


@pytest.mark.full
def test_twenty_switches_under_spark_writers_that_delete(lake, prod, dr, spark):
    # A caching catalog shares one table object, which another writer may refresh at any time.
    catalogs = [lake.spark_catalog(spark, **{"cache-enabled": each}) for each in ("false", "true")]
    snapshot_isolation = {
        f"write.{verb}.isolation-level": "snapshot" for verb in ("delete", "update")
    }
    for name, version in VERSIONS.items():
        catalogs[0].new_table(name, version, snapshot_isolation)
    expected = {(name, writer): [] for name in VERSIONS for writer in range(WRITERS)}

    def write(writer, turn):
        name = list(VERSIONS)[turn % 2]
        table, own = catalogs[writer % 2].table(name), expected[name, writer]
        first = 10 + 3 * (turn * WRITERS + writer)
        try:
            if turn // 2 % 3 == 0 or not own:
                table.insert(first, first + 3)
                own += range(first, first + 3)
            elif turn // 2 % 3 == 1:
                table.sql(f"DELETE FROM $T WHERE id = {own[-1]}")
                own.pop()
            else:
                table.sql(f"UPDATE $T SET id = {first} WHERE id = {own[0]}")
                own[:] = [*own[1:], first]
        except Exception as error:
            if not any(refusal in str(error) for refusal in REFUSALS):
                raise
            return False
        return True

    switch_to_and_fro(lake, 20, write)

    for name, file_format in zip(VERSIONS, ("PARQUET", "PUFFIN"), strict=True):
        written = itertools.chain(range(4), *(expected[name, each] for each in range(WRITERS)))
        assert spark_ids(spark, prod, name) == spark_ids(spark, dr, name) == sorted(written)
        deletes = prod.files(name).live_files(POSITION_DELETES).values()
        assert {each["file_format"] for each in deletes} == {file_format}
    assert prod.pointers().keys() == dr.pointers().keys() == VERSIONS.keys()

"""Where it takes a request to tell where a table stands, a group's quiet tables take turns."""

import pytest

from backends.test_quiet_tables import NAMES, TURN, Polls, version_of, write_version
from support.continuous import wait_gently
from support.sites import HadoopSite

from .group import A_CHANGE, Group, now_ms, table_path


@pytest.fixture
def prod(new_site, minio):
    site = new_site("prod", HadoopSite, minio=minio)
    for name in NAMES:
        write_version(site, name, 1)
    return site


def test_the_replication_timestamp_waits_for_each_turn(prod, dr, serve, watch):
    polls = Polls(watch(prod))
    lake = serve(Group(prod, dr))
    lake.wait_until_replicated()
    lake.api.wait_for("status", lambda status: status["uncovered"])
    polls.hold()

    def poll():
        """The tables that the next poll asks for. It lists their folder several times."""
        while not (asked := polls.step() & {*NAMES}):
            pass
        return asked

    asked = [poll() for _ in range(6)]
    # A poll that comes late takes more tables.
    assert sorted(map(len, asked))[:4] == [TURN] * 4
    assert set().union(*asked[-3:]) == set(NAMES)

    name = min(asked[-1] - asked[-2] or asked[-1])
    write_version(prod, name, 2)
    committed_ms = now_ms()
    for _ in range(4):
        poll()
        through_ms = lake.status()["replicated_through_ms"]
        assert through_ms <= committed_ms or version_of(dr, f"sales.{name}") == 2
    wait_gently(lambda: version_of(dr, f"sales.{name}") == 2, "the commit arrives")

    written = max(poll() - {name})
    assert lake.request("POST", table_path(f"sales.{written}"), A_CHANGE).status_code == 200
    assert written in poll() | poll(), "a table that was written waits for no turn"
    polls.release()
    lake.wait_until_replicated()


def test_a_switch_waits_for_no_turn(prod, dr, serve):
    lake = serve(Group(prod, dr, **{"poll-ms": 600_000}))
    wait_gently(lambda: len(dr.pointers()) == len(NAMES), "all are replicated")
    for name in NAMES:
        write_version(prod, name, 2)

    lake.switch(dr)

    assert {version_of(dr, f"sales.{name}") for name in NAMES} == {2}

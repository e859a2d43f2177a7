"""A random workload ends equal, though serac is killed and PostgreSQL restarts at random."""

import random
import signal
import time

import pytest

from servers.server import ENVS
from support.postgres import Postgres

from . import row_cases, schema_cases
from .cases import as_backlog
from .database import SETTINGS, Database
from .random_workload import RandomWorkload


def restart(database, how):
    database.server.stop(how)
    database.server.start()
    database.reconnect()


def torment(stream, seed, lives, schema_changes):
    database, draw = stream.database, random.Random(seed)
    workload = RandomWorkload(database, seed, schema_changes)
    stream.settings |= {
        "deletes": ("position", "vectors", "none")[seed % 3],
        "batch-size": draw.choice([20, 1000]),
        "partition-by": {"public.keyed": ["zone"]},
        "keep-snapshots": 3,
    }
    for life in range(lives):
        with stream.running() as process:
            for _ in range(draw.randint(1, 12)):
                workload.run(draw.randint(1, 15))
                time.sleep(draw.random() * 0.1)
            if life % 3 == 1:
                restart(database, draw.choice([signal.SIGINT, signal.SIGQUIT]))
                workload.run(20)
                # Otherwise a later reload could hide what this restart has lost.
                stream.wait_until_equal()
                workload.run(20)
            assert process.poll() is None, stream.log_file.read_text()

    stream.assert_catches_up()
    assert set(stream.verify().statuses.values()) == {"consistent"}


def test_a_short_random_workload(stream):
    torment(stream, seed=0, lives=4, schema_changes=True)


@pytest.mark.full
@pytest.mark.parametrize("schema_changes", [False, True], ids=["rows", "schemas"])
@pytest.mark.parametrize("seed", range(1, 7))
def test_long_random_workloads(stream, seed, schema_changes):
    torment(stream, seed, lives=15, schema_changes=schema_changes)


@pytest.mark.full
def test_a_first_load_that_is_killed_is_made_again(stream, database):
    database.sql(
        "CREATE TABLE t (id int PRIMARY KEY, v text);"
        "INSERT INTO t SELECT n, md5(n::text) FROM generate_series(1, 500000) n"
    )
    with stream.running():
        stream.wait_until(database.copies, "the load begins")
    database.sql("DELETE FROM t WHERE id % 1000 = 0")

    stream.assert_catches_up()

    assert list(database.slots()) == [stream.slot]


@pytest.mark.full
def test_a_database_restored_elsewhere_is_loaded_again(stream, database):
    table = "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (%s)"
    database.sql(table, 1)
    stream.catch_up()
    with Postgres(**SETTINGS) as server, Database(server) as other:
        other.sql(table, 2)
        other.sql("SELECT pg_create_logical_replication_slot(%s, 'pgoutput')", stream.slot)
        stream.database, stream.settings["source"] = other, {"postgres": other.uri}

        stream.assert_catches_up()


@pytest.mark.full
class TestTheOldestSupportedServer:
    CASES = row_cases.CASES | schema_cases.CASES

    @pytest.fixture(scope="class")
    @classmethod
    def server(cls):
        with Postgres(programs=ENVS / "postgres14" / "bin", **SETTINGS) as running:
            yield running

    @pytest.mark.parametrize("case", CASES)
    def test_iceberg_ends_equal(self, stream, case):
        self.CASES[case].play(stream, as_backlog)

    def test_a_random_workload(self, stream):
        torment(stream, seed=14, lives=6, schema_changes=True)

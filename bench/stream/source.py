"""A table of ten columns, changes to it, and PostgreSQL's own tools to read both."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg2

from tests.system.support.environment import TOOLS
from tests.system.support.postgres import PASSWORD, USER, Postgres

CHANGES_PER_TRANSACTION = 100
INSERTS_PER_TRANSACTION = 50
CHECKSUM = "count(*), sum(id), sum(version), sum(amount), sum(length(note))"

_SETTINGS: dict[str, Any] = {
    "wal_level": "logical",
    "shared_buffers": "512MB",
    "max_wal_size": "4GB",
    "checkpoint_timeout": "1h",
    "autovacuum": "off",  # It would take a core from whichever contender it met.
}

_NEW_ROWS = """
    INSERT INTO orders
    SELECT n, hashint8(n) & 1048575, 0, (hashint8(n + 1) & 16777215) / 100.0, hashint8(n + 2) / 1e3,
           n % 3 = 0, (ARRAY['new', 'paid', 'shipped', 'returned'])[1 + n % 4],
           md5(n::text)::uuid, 'order note ' || md5((-n)::text),
           timestamptz '2025-01-01Z' + n * interval '137 ms'
    FROM generate_series({first}::int8, {last}) n"""

# Even ids are updated and odd ones deleted. Steps of a large prime scatter them over the table.
_SCHEMA = f"""
    CREATE TABLE orders (id bigint, customer int, version int, amount numeric(12,2), weight float8,
                         urgent bool, state text, token uuid, note text, updated_at timestamptz);
    CREATE FUNCTION scattered(turn int8, count int, size int8, parity int) RETURNS int8[]
    LANGUAGE sql RETURN ARRAY(SELECT (turn * count + n) * 2147483647 % (size / 2) * 2 + 2 - parity
                              FROM generate_series(1, count) n);
    CREATE FUNCTION change(turn int8, size int8) RETURNS int LANGUAGE plpgsql AS $$
    DECLARE
        last int8 := size + (turn + 1) * {INSERTS_PER_TRANSACTION};
        to_update int8[] := scattered(turn, 40, size, 0);
        to_delete int8[] := scattered(turn, 10, size, 1);
        updated int;
        deleted int;
    BEGIN
        {_NEW_ROWS.format(first=f"last - {INSERTS_PER_TRANSACTION - 1}", last="last")};
        UPDATE orders SET version = version + 1, amount = amount + 1, updated_at = now()
        WHERE id = ANY (to_update);
        GET DIAGNOSTICS updated = ROW_COUNT;
        DELETE FROM orders WHERE id = ANY (to_delete);
        GET DIAGNOSTICS deleted = ROW_COUNT;
        RETURN {INSERTS_PER_TRANSACTION} + updated + deleted;
    END $$"""


class Source:
    def __init__(self, uri: str, rows: int) -> None:
        self.uri = uri
        self.rows = rows
        self._turn = 0
        self._connection = psycopg2.connect(uri)
        self._connection.autocommit = True
        self.sql(_SCHEMA)
        self.sql(_NEW_ROWS.format(first=1, last=rows))
        self.sql(
            "ALTER TABLE orders ADD PRIMARY KEY (id); CREATE PUBLICATION rival FOR TABLE orders"
        )
        self.sql("VACUUM (FREEZE, ANALYZE) orders")  # Or the first reader would write every page.

    def sql(self, statement: str) -> tuple[object, ...]:
        with self._connection.cursor() as cursor:
            cursor.execute(statement)
            return tuple(cursor.fetchall()[0]) if cursor.description else ()

    @property
    def newest_id(self) -> int:
        return self.rows + self._turn * INSERTS_PER_TRANSACTION

    def change(self) -> int:
        """Commits one transaction, and gives the number of rows that it changed."""
        (changes,) = self.sql(f"SELECT change({self._turn}, {self.rows})")
        self._turn += 1
        return int(str(changes))

    def settle(self) -> None:
        """No run pays for the writes before it."""
        self.sql("CHECKPOINT")
        os.sync()

    def time_copy(self, binary: bool) -> float:
        statement = f"COPY orders TO STDOUT (FORMAT {'binary' if binary else 'text'})"
        return self._time("psql", "--no-psqlrc", "--command", statement)

    @contextmanager
    def rival_slot(self) -> Iterator[None]:
        """Marks where a backlog begins."""
        self.sql("SELECT pg_create_logical_replication_slot('rival', 'pgoutput')")
        yield
        self.sql("SELECT pg_drop_replication_slot('rival')")

    def time_recvlogical(self, binary: bool) -> float:
        # The flush makes sure that the log goes on past the end, which the tool must see.
        (end,) = self.sql("SELECT pg_current_wal_lsn()")
        self.sql("SELECT pg_logical_emit_message(true, 'bench', '', flush => true)")
        slot = f"rival_{binary}".lower()
        self.sql(f"SELECT pg_copy_logical_replication_slot('rival', '{slot}')")
        options = f"-o proto_version=1 -o publication_names=rival -o binary={binary}"
        flags = f"--slot={slot} --start --endpos={end} --no-loop --fsync-interval=0 --file=-"
        seconds = self._time("pg_recvlogical", *flags.split(), *options.split())
        while self.sql(f"SELECT active FROM pg_replication_slots WHERE slot_name = '{slot}'")[0]:
            time.sleep(0.05)
        self.sql(f"SELECT pg_drop_replication_slot('{slot}')")
        return seconds

    def _time(self, program: str, *arguments: str) -> float:
        command = [str(TOOLS / program), "--dbname", self.uri, *arguments]
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


@contextmanager
def open_source(folder: Path, rows: int) -> Iterator[Source]:
    with Postgres(folder, **_SETTINGS) as server:
        yield Source(f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{server.port}/postgres", rows)

"""Whatever serac does or refuses to do, the application can still write and the log is freed."""

import re
from pathlib import Path

import pytest
from pyarrow import parquet

from support.postgres import Postgres

from .database import SETTINGS, Database
from .readers import assert_same_rows
from .stream import Stream

# Published as they are, these would refuse every UPDATE and DELETE.
UNSAFE = {
    "no_key": "CREATE TABLE t (id int, v int)",
    "deferrable_key": "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, v int)",
    "identity_nothing": """
        CREATE TABLE t (id int PRIMARY KEY, v int); ALTER TABLE t REPLICA IDENTITY NOTHING""",
    "identity_index_dropped": """
        CREATE TABLE t (id int NOT NULL, v int); CREATE UNIQUE INDEX i ON t (id);
        ALTER TABLE t REPLICA IDENTITY USING INDEX i; DROP INDEX i""",
    "partition_without_identity": """
        CREATE TABLE t (id int, v int) PARTITION BY RANGE (id);
        ALTER TABLE t REPLICA IDENTITY FULL; CREATE TABLE leaf PARTITION OF t DEFAULT""",
}
WRITES = "INSERT INTO t VALUES (1, 1), (2, 2); UPDATE t SET v = v + 1; DELETE FROM t WHERE id = 1"


@pytest.mark.usefixtures("items")
@pytest.mark.parametrize("kind", UNSAFE)
def test_an_unsafe_table_is_refused_with_sql_that_fixes_it(stream, database, kind):
    database.sql(UNSAFE[kind])

    result = stream.catch_up(exit_code=1)

    assert result.statuses == {"app.items": "replicated", "app.t": "failed"}
    assert database.published_tables() == {"items"}
    database.sql(WRITES)
    fixes = re.findall(r"ALTER TABLE \S+ REPLICA IDENTITY FULL", result.tables["app.t"]["error"])
    database.sql(";".join(fixes))
    stream.assert_catches_up()
    database.sql("UPDATE t SET v = 0")
    stream.assert_catches_up()


@pytest.mark.parametrize("kind", ["STORED", "VIRTUAL"])
def test_a_generated_column_under_full_identity_never_blocks_updates(stream, database, kind):
    database.sql(
        f"CREATE TABLE t (id int PRIMARY KEY, v int, g int GENERATED ALWAYS AS (v * 2) {kind});"
        "ALTER TABLE t REPLICA IDENTITY FULL"
    )
    is_carried = stream.catch_up(exit_code=(0, 1)).exit_code == 0

    database.sql(WRITES)

    if is_carried:
        stream.catch_up()
        assert stream.ids("t") == [2]
    else:
        assert "ALTER TABLE" in stream.catch_up(exit_code=1).table["error"]


@pytest.mark.usefixtures("items")
def test_tables_without_keys_that_appear_later_or_inherit_stay_writable(stream, database):
    database.sql("CREATE TABLE heir () INHERITS (items); INSERT INTO heir VALUES (1)")
    stream.catch_up(exit_code=1)
    database.sql(f"CREATE TABLE t (id int, v int); {WRITES}; UPDATE heir SET stock = 1")

    assert stream.catch_up(exit_code=1).statuses["app.t"] == "failed"

    database.sql("UPDATE t SET v = 0; DELETE FROM heir")
    stream.assert_equal("items")


def test_a_table_that_loses_its_key_leaves_the_publication(stream, database):
    database.sql("CREATE TABLE t (id int PRIMARY KEY, v int)")
    stream.catch_up()
    database.sql("ALTER TABLE t DROP CONSTRAINT t_pkey")

    assert "REPLICA IDENTITY" in stream.catch_up(exit_code=1).table["error"]

    database.sql(f"{WRITES}; ALTER TABLE t ADD PRIMARY KEY (id)")
    stream.assert_catches_up()


@pytest.mark.usefixtures("items")
def test_an_unlogged_table_is_not_passed_off_as_current(stream, database):
    database.sql("CREATE UNLOGGED TABLE t (id int PRIMARY KEY)")

    report = stream.catch_up(exit_code=(0, 1)).tables["app.t"]

    assert report["status"] in ("failed", "skipped")
    assert "unlogged" in report["error"].lower()
    stream.assert_equal("items")


@pytest.mark.parametrize("identity", ["DEFAULT", "FULL"])
def test_an_excluded_column_reaches_no_file(stream, database, target, identity):
    database.sql(
        "CREATE TABLE t (id int PRIMARY KEY, secret text, v int);"
        f"ALTER TABLE t REPLICA IDENTITY {identity}; INSERT INTO t VALUES (1, 'hush-hush', 1)"
    )
    stream.settings["exclude-columns"] = ["public.t.secret"]
    stream.catch_up()
    database.sql("INSERT INTO t VALUES (2, 'hush-hush', 2); UPDATE t SET v = v + 1")

    assert "hush-hush" not in str(stream.tail())
    stream.catch_up()

    assert_same_rows(stream.rows("t"), database.sql("SELECT id, v FROM t"), "t")
    assert stream.verify().table["status"] == "consistent"
    for path in filter(Path.is_file, target.folder.rglob("*")):
        assert b"hush-hush" not in path.read_bytes()
        if path.suffix == ".parquet":
            assert "secret" not in parquet.read_schema(path).names


@pytest.mark.usefixtures("items")
def test_a_key_cannot_be_excluded(stream):
    stream.settings["exclude-columns"] = ["public.items.id"]
    assert "key" in stream.catch_up(exit_code=1).table["error"]


@pytest.mark.usefixtures("items")
def test_a_dry_run_names_problems_and_makes_nothing(stream, database, target):
    database.sql(UNSAFE["no_key"])

    result = stream.catch_up("--dry-run", exit_code=1)

    assert "REPLICA IDENTITY" in result.tables["app.t"]["error"]
    assert "app.items" in result.tables
    assert (database.slots(), database.publications(), target.stored()) == ({}, [], {})


@pytest.mark.usefixtures("items")
def test_the_slot_advances_while_its_tables_are_idle(stream, database):
    stream.settings["tables"] = ["public.items"]
    stream.catch_up()
    copies = database.copies()

    with stream.running():
        database.sql("CREATE TABLE busy AS SELECT generate_series(1, 10000)")
        written = database.position()
        stream.wait_until(lambda: stream.confirmed() >= written, "the slot advances")
    database.wait_until_slots_are_free()

    stream.assert_catches_up("items")
    assert database.copies() == copies, "the slot's advance was taken for a gap"


@pytest.mark.usefixtures("items")
def test_one_row_in_a_quiet_table_does_not_pin_the_slot(stream, database):
    database.sql("CREATE TABLE quiet (id int PRIMARY KEY)")
    stream.catch_up()

    def has_passed(position):
        database.sql("UPDATE items SET stock = stock + 1")
        return stream.confirmed() >= position and stream.ids("quiet") == [1]

    with stream.running():
        database.sql("INSERT INTO quiet VALUES (1)")
        written = database.position()
        stream.wait_until(lambda: has_passed(written), "the row is published")


@pytest.mark.usefixtures("items")
def test_drop_slot_leaves_nothing_in_the_source(stream, database):
    stream.settings["slot"] = "chosen_name"
    stream.catch_up()
    assert (list(database.slots()), database.publications()) == (["chosen_name"], ["chosen_name"])

    stream.command("drop-slot")

    assert (database.slots(), database.publications()) == ({}, [])
    stream.assert_equal()


def test_a_server_without_logical_decoding_is_named_as_such(postgres, target):
    with Database(postgres) as database:
        database.sql("CREATE TABLE t (id int PRIMARY KEY)")

        assert "wal_level" in Stream(database, target).catch_up(exit_code=1).output

        assert database.publications() == []


def test_an_owner_with_replication_rights_needs_no_more(stream, database):
    role = f"owner_{stream.name}"
    database.sql(
        f"CREATE ROLE {role} LOGIN REPLICATION PASSWORD 'owner-password';"
        f"GRANT CREATE ON DATABASE {database.name} TO {role};"
        f"CREATE TABLE t (id int PRIMARY KEY, v int); ALTER TABLE t OWNER TO {role}"
    )
    address = database.uri.rpartition("@")[2]
    stream.settings["source"] = {"postgres": f"postgresql://{role}:owner-password@{address}"}
    stream.catch_up()
    database.sql(WRITES)

    stream.assert_catches_up()

    assert stream.verify().table["status"] == "consistent"


def test_a_wrong_password_is_reported_and_not_shown(stream, database):
    uri = database.uri.replace(database.settings["password"], "wrong-secret")
    stream.settings["source"] = {"postgres": uri}

    output = stream.catch_up(exit_code=1).output

    assert "authentication" in output
    assert "wrong-secret" not in output


@pytest.mark.full
def test_a_slot_that_the_server_gave_up_leads_to_a_reload(target):
    with Postgres(**SETTINGS, max_slot_wal_keep_size="1MB") as server, Database(server) as database:
        stream = Stream(database, target)
        database.sql("CREATE TABLE t (id int PRIMARY KEY)")
        stream.catch_up()
        for number in range(4):
            database.sql("INSERT INTO t VALUES (%s); SELECT pg_switch_wal()", number)
            database.sql("CHECKPOINT")
        assert database.slots()[stream.slot]["wal_status"] == "lost"

        stream.assert_catches_up()

        assert database.slots()[stream.slot]["wal_status"] == "reserved"


@pytest.mark.usefixtures("items")
@pytest.mark.parametrize(
    "churn", ["TRUNCATE scratch", "DROP TABLE scratch; CREATE TABLE scratch (id int PRIMARY KEY)"]
)
def test_a_table_that_keeps_changing_holds_up_no_other(stream, database, churn):
    database.sql("CREATE TABLE scratch (id int PRIMARY KEY)")
    stream.catch_up()

    with stream.running(), database.writing(churn):
        database.sql("DELETE FROM items WHERE id > 1")
        stream.wait_until(lambda: stream.ids("items") == [1], "the other table goes on")


def test_a_table_that_cannot_be_loaded_does_not_pin_the_slot(stream, database):
    role = f"owner_{stream.name}"
    database.sql(
        f"CREATE ROLE {role} LOGIN REPLICATION PASSWORD 'owner-password';"
        f"GRANT CREATE ON DATABASE {database.name} TO {role};"
        f"CREATE TABLE t (id int PRIMARY KEY); ALTER TABLE t OWNER TO {role};"
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"
    )
    address = database.uri.rpartition("@")[2]
    stream.settings["source"] = {"postgres": f"postgresql://{role}:owner-password@{address}"}
    stream.catch_up(exit_code=1)
    database.sql("INSERT INTO t VALUES (1)")
    written = database.position()

    assert "row-level security" in stream.catch_up(exit_code=1).table["error"]

    assert stream.confirmed() >= written


def test_an_excluded_column_does_not_come_through_under_another_tables_name(stream, database):
    database.sql("CREATE TABLE t (id int PRIMARY KEY, secret text); INSERT INTO t VALUES (1, 'x')")
    stream.settings["exclude-columns"] = ["public.t.secret"]
    stream.catch_up()
    database.sql("ALTER TABLE t RENAME TO renamed")

    assert "public.t.secret" in stream.catch_up(exit_code=1).tables["app.renamed"]["error"]

    stream.settings["exclude-columns"] = ["public.*.secret"]
    stream.catch_up()
    assert stream.rows("renamed") == [{"id": 1}]

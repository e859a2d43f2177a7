"""From Debezium's topics, with a real broker and the real connector."""

import random
import time
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from servers.debezium import Debezium
from servers.kafka import PASSWORD, Kafka

from . import row_cases
from .random_workload import RandomWorkload
from .readers import assert_same_rows, main_history
from .topics import TopicStream

full = pytest.mark.full


@pytest.fixture(scope="module")
def kafka():
    with Kafka() as running:
        yield running


@pytest.fixture(scope="module")
def debezium(kafka):
    with Debezium(kafka) as running:
        yield running


@pytest.fixture
def stream(database, target, kafka, debezium):
    return TopicStream(database, target, kafka, debezium)


@pytest.mark.usefixtures("items")
@pytest.mark.parametrize("schemas", [True, False], ids=["schemas", "plain"])
def test_every_kind_of_record(stream, schemas):
    with stream.connected(schemas):
        stream.assert_catches_up()
        stream.change(
            "UPDATE items SET stock = 0 WHERE id < 3; DELETE FROM items WHERE id = 3",
            "UPDATE items SET id = 40 WHERE id = 4; UPDATE items SET manual = NULL WHERE id = 5",
            "INSERT INTO items VALUES (11, 0, noise(11)); UPDATE items SET id = 12 WHERE id = 11",
            "CREATE TABLE later (id int PRIMARY KEY); INSERT INTO later VALUES (1), (2)",
            "TRUNCATE later; INSERT INTO later VALUES (3)",
        )
    stream.assert_catches_up()
    assert set(stream.catch_up().statuses.values()) == {"unchanged"}


@full
@pytest.mark.parametrize("pace", ["backlog", "steps"])
@pytest.mark.parametrize(
    "name",
    [
        "unchanged_toast",
        "unchanged_toast_with_full_identity",
        "many_changes_to_one_key",
        "composite_key",
        "keys_of_other_types",
        "no_key_and_duplicates",
        "truncate",
    ],
)
def test_hard_cases(stream, database, name, pace):
    case = row_cases.CASES[name]
    database.sql(case.setup)
    with stream.connected():
        for step in case.steps:
            stream.change(step)
            if pace == "steps":
                stream.assert_catches_up()
    stream.assert_catches_up()


def test_types_follow_the_schema(stream, database):
    database.sql(
        """CREATE TABLE t (id int PRIMARY KEY, b bool, i2 int2, i8 int8, f4 real, f8 float8,
               d numeric(12,2), bin bytea, u uuid, day date, t6 time, t3 time(3), ts6 timestamp,
               ts3 timestamp(3), tz timestamptz, j jsonb, ints int[], days date[],
               ds numeric(5,1)[], dflt text DEFAULT 'a default');
           INSERT INTO t VALUES (1, true, -2, 9223372036854775807, 0.5, 'NaN', -12.34, '\\x00ff',
               gen_random_uuid(), '1960-02-29', '01:02:03.000004', '01:02:03.004',
               '1969-12-31 23:59:59.999999', '2024-02-29 01:02:03.004', '2024-02-29 01:02:03.5+02',
               '{"a": 1}', '{1,NULL}', '{2020-01-01}', '{-1.5}', NULL)"""
    )
    with stream.connected():
        stream.change(
            "UPDATE t SET id = 2; INSERT INTO t (id) VALUES (3)",
            "INSERT INTO t (id, day, ts6, ts3) VALUES (4, 'infinity', 'infinity', 'infinity'),"
            " (5, '-infinity', '-infinity', '-infinity')",
        )
    stream.assert_catches_up()


@full
def test_values_that_iceberg_has_no_type_for(stream, database):
    database.sql(
        "CREATE TABLE t (id int PRIMARY KEY, free numeric, wide numeric(50,2), tz timestamptz)"
    )
    with stream.connected():
        stream.change("INSERT INTO t VALUES (1, -0.0125, 1e40, 'infinity')")
    stream.catch_up()

    last = datetime.max.replace(tzinfo=UTC)
    assert stream.rows("t") == [{"id": 1, "free": "-0.0125", "wide": f"{10**40}.00", "tz": last}]


@full
def test_other_modes_of_the_connector(stream, database):
    database.sql("CREATE TABLE t (id int PRIMARY KEY, d numeric(6,2), day date, at timestamp)")
    modes = {"time.precision.mode": "connect", "value.converter.decimal.format": "NUMERIC"}
    with stream.connected(settings=modes | {"tombstones.on.delete": "false"}):
        stream.change("INSERT INTO t VALUES (1, -1.1, '2020-01-02', '2020-01-02 03:04:05.006')")
    stream.catch_up()

    at = datetime(2020, 1, 2, 3, 4, 5, 6000)
    assert stream.rows("t") == [{"id": 1, "d": Decimal("-1.10"), "day": date(2020, 1, 2), "at": at}]


@full
def test_unchanged_arrays_are_kept(stream, database):
    database.sql(
        """CREATE TABLE t AS SELECT 1 AS id, 0 AS n, array_agg(hashint4(n)) AS ints,
               array_agg(hashint8extended(n, 0)) AS longs, array_agg(md5(n::text)::uuid) AS uuids,
               array_agg(sha224(int4send(n))) AS blobs,
               array_agg(date '2000-01-01' + hashint4(n) % 700000) AS days
           FROM generate_series(1, 1500) n;
           ALTER TABLE t ADD PRIMARY KEY (id)"""
    )
    with stream.connected():
        stream.catch_up()
        stream.change("UPDATE t SET n = 1")
    stream.assert_catches_up()


@full
@pytest.mark.usefixtures("items")
@pytest.mark.parametrize("schemas", [True, False], ids=["schemas", "plain"])
def test_columns_are_added_and_widened(stream, schemas):
    with stream.connected(schemas):
        stream.catch_up()
        stream.change("ALTER TABLE items ADD rank int; UPDATE items SET stock = 0 WHERE id = 1")
        stream.catch_up()
        stream.change(
            "UPDATE items SET rank = 1 WHERE id = 2",
            "ALTER TABLE items ALTER stock TYPE bigint; UPDATE items SET stock = 1e12 WHERE id = 3",
        )
    stream.assert_catches_up()


@pytest.mark.usefixtures("items")
def test_a_column_that_is_excluded_later_is_carried_no_more(stream, database):
    with stream.connected():
        stream.assert_catches_up()
        stream.change("INSERT INTO items VALUES (11, 0, 'secret'); DELETE FROM items WHERE id = 1")
    stream.settings["exclude-columns"] = ["public.items.manual"]

    stream.catch_up()

    assert list(stream.fields("items")) == ["id", "stock"]
    assert_same_rows(stream.rows("items"), database.sql("SELECT id, stock FROM items"), "items")


@full
def test_a_topic_of_several_partitions(stream, database, kafka):
    kafka.create_topic(stream.topic("t"), partitions=4)
    database.sql(
        "CREATE TABLE t (id int PRIMARY KEY, n int, body text);"
        "INSERT INTO t SELECT n, 0, noise(n, 4000) FROM generate_series(1, 40) n"
    )
    with stream.connected():
        stream.assert_catches_up()
        stream.change("UPDATE t SET n = 1 WHERE id % 2 = 0", "DELETE FROM t WHERE id % 5 = 0")
        stream.assert_catches_up()
        # The two halves of each key change land in different partitions.
        stream.change("UPDATE t SET id = id + 100")
    stream.assert_catches_up()


@pytest.mark.usefixtures("items")
def test_tls_with_a_password_and_reading_the_topic_again(stream, database, kafka, target):
    with stream.connected():
        stream.change("DELETE FROM items WHERE id = 1")
    stream.read_with(kafka.secure_properties)
    assert [each["op"] for each in stream.tail()] == ["insert"] * 10 + ["delete"]
    assert PASSWORD not in stream.assert_catches_up().output

    target.catalog.drop_table("app.items")
    assert stream.assert_catches_up().table["warnings"] == []

    kafka.delete_records(stream.topic("items"), before=4)
    output = stream.command("resync", "app.items").output + stream.catch_up().output
    assert "no longer holds" in output
    assert_same_rows(stream.rows("items"), database.sql("TABLE items OFFSET 3"), "items")


@full
def test_a_wrong_password_is_reported_and_not_shown(stream, kafka):
    stream.read_with(kafka.secure_properties | {"sasl.password": "wrong-secret"})

    output = stream.catch_up(exit_code=1).output

    assert "authentication" in output.lower()
    assert "wrong-secret" not in output


@full
@pytest.mark.usefixtures("items")
def test_records_that_expired_unread_are_reported(stream, kafka):
    with stream.connected():
        stream.catch_up()
        stream.change("UPDATE items SET stock = 0")
    kafka.delete_records(stream.topic("items"), before=15)

    assert "no longer holds" in stream.catch_up(exit_code=(0, 1)).output


@full
@pytest.mark.usefixtures("items")
def test_records_that_are_sent_twice_do_no_harm(stream, kafka):
    with stream.connected():
        stream.change("UPDATE items SET stock = 0 WHERE id < 5; DELETE FROM items WHERE id = 2")
    stream.catch_up()
    for record in list(kafka.records(stream.topic("items")))[8:]:
        kafka.produce(record.topic(), record.key(), record.value(), record.headers())

    stream.assert_catches_up()


@full
@pytest.mark.usefixtures("items")
def test_a_record_that_is_not_an_envelope_fails_its_table_alone(stream, kafka):
    with stream.connected():
        kafka.produce(stream.topic("broken"), b"key", b"\0\0\0\0\1 not JSON")

    result = stream.catch_up(exit_code=1)

    assert result.statuses == {"app.broken": "failed", "app.items": "replicated"}
    assert "offset 0" in result.tables["app.broken"]["error"]
    stream.assert_equal()


@full
def test_a_random_workload_with_serac_killed(stream, database):
    workload, draw = RandomWorkload(database, seed=8, schema_changes=False), random.Random(8)
    tables = ("keyed", "paired", "unkeyed")
    stream.settings["source"]["kafka"]["topics"] = stream.topic(f"({'|'.join(tables)})")
    stream.settings["batch-size"] = 50
    with stream.connected():
        for _ in range(15):
            with stream.running():
                for _ in range(draw.randint(1, 12)):
                    workload.run(10)
                    time.sleep(draw.random() * 0.2)
        stream.wait_for_connector()

    assert len(main_history(stream.files("keyed"))) > 1
    stream.assert_catches_up(*tables)

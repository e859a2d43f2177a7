"""The tables that a stream writes: every reader takes them, and they stay tidy."""

import time
from datetime import date, datetime

import pytest
from pyarrow import parquet
from pyiceberg.utils.datetime import date_to_days, datetime_to_micros

from support import storage
from support.sites import open_with_pyiceberg
from support.table_files import DATA, POSITION_DELETES

from .readers import (
    assert_same_rows,
    duckdb_rows,
    files_of,
    main_history,
    pyiceberg_rows,
    spark_rows,
)

VISITS = """
    CREATE TABLE visits (id bigint PRIMARY KEY, at timestamptz, day date, region text,
                         spent numeric(20,2), tags text[], token uuid, raw bytea, score float8);
    INSERT INTO visits
    SELECT n, timestamptz '1969-12-30 12:00Z' + n % 4 * interval '1 day', date '2020-01-31' + n % 2,
           (ARRAY['north', 'a/b=c ü', '', NULL])[1 + n % 4], n / 4.0 - 50, ARRAY['t' || n, NULL],
           md5(n::text)::uuid, int4send(n), n / 7.0
    FROM generate_series(1, 1000) n"""
CHANGES = (
    "DELETE FROM visits WHERE id % 97 = 0; UPDATE visits SET spent = -spent WHERE id % 89 = 0",
    "UPDATE visits SET at = at + '40 days', day = NULL, region = 'south' WHERE id % 83 = 0",
    "UPDATE visits SET id = -id WHERE id % 79 = 0; DELETE FROM visits WHERE id = 83",
)


def delete_formats(files):
    deletes = (file for file in files_of(files) if file["content"] == POSITION_DELETES)
    return {file["file_format"].upper() for file in deletes}


@pytest.mark.parametrize(
    "partitions",
    [[], pytest.param(["day(at)", "region"], marks=pytest.mark.full)],
    ids=["plain", "partitioned"],
)
@pytest.mark.parametrize(
    ("deletes", "version", "formats"),
    [("position", 2, {"PARQUET"}), ("vectors", 3, {"PUFFIN"}), ("none", 2, set())],
    ids=["position", "vectors", "none"],
)
def test_three_readers_agree(stream, database, spark, deletes, version, formats, partitions):
    database.sql(VISITS)
    stream.settings |= {"deletes": deletes, "partition-by": {"public.visits": partitions}}
    stream.catch_up()
    for change in CHANGES:
        database.sql(change)
        stream.assert_catches_up()

    files = stream.files("visits")
    assert (files.metadata["format-version"], delete_formats(files)) == (version, formats)
    spark.attach(stream.target)
    # The filters go through each file's bounds and partition.
    for where in ("true", "spent < -40 OR id < 0", "region = 'south'"):
        expected = database.sql(f"SELECT * FROM visits WHERE {where}")
        assert_same_rows(pyiceberg_rows(files, row_filter=where), expected, "PyIceberg's")
        assert_same_rows(duckdb_rows(files, where), expected, "DuckDB's")
        found = spark_rows(spark, f"{stream.target.name}.app.visits", where)
        assert_same_rows(found, expected, "Spark's")


@pytest.mark.parametrize(
    "partitions",
    [
        ["day(at)", "region"],
        ["bucket(4, id)", "month(day)"],
        pytest.param(["hour(at)", "year(day)", "truncate(2, region)"], marks=pytest.mark.full),
        pytest.param(["bucket(3, token)", "bucket(2, spent)"], marks=pytest.mark.full),
        pytest.param(["truncate(300, id)", "bucket(2, region)", "day"], marks=pytest.mark.full),
    ],
    ids=" ".join,
)
def test_rows_move_to_the_partition_where_they_belong(stream, database, partitions):
    database.sql(VISITS)
    stream.settings["partition-by"] = {"public.visits": partitions}
    stream.catch_up()
    database.sql(";".join(CHANGES))

    stream.assert_catches_up()

    table = open_with_pyiceberg(stream.files("visits"))
    assert len(table.spec().fields) == len(partitions)
    for task in table.scan().plan_files():
        rows = parquet.read_table(storage.local_path(task.file.file_path))
        for place, field in enumerate(table.spec().fields):
            column = table.schema().find_field(field.source_id)
            transform = field.transform.transform(column.field_type)
            values = (_internal(each) for each in rows[column.name].to_pylist())
            assert set(map(transform, values)) == {task.file.partition[place]}


def _internal(value):
    """As PyIceberg's transforms take it."""
    if isinstance(value, datetime):
        return datetime_to_micros(value)
    return date_to_days(value) if isinstance(value, date) else value


def test_infinite_dates_have_partitions(stream, database):
    database.sql(
        "CREATE TABLE t (id int PRIMARY KEY, day date, at timestamp);"
        "INSERT INTO t VALUES (1, 'infinity', '-infinity')"
    )
    stream.settings["partition-by"] = {"public.t": ["day(day)", "hour(at)"]}
    stream.catch_up()
    database.sql("INSERT INTO t VALUES (2, '-infinity', 'infinity')")

    stream.assert_catches_up()  # psycopg2 clamps them in the same way.

    assert [row["id"] for row in duckdb_rows(stream.files("t"), "day > '3000-01-01'")] == [1]


def test_a_partition_column_that_is_missing_fails_its_table(stream, database):
    database.sql(VISITS)
    stream.settings["partition-by"] = {"public.visits": ["day(arrived)"]}
    assert "arrived" in stream.catch_up(exit_code=1).table["error"]


def test_a_file_is_rewritten_once_enough_of_its_rows_are_dead(stream, database):
    database.sql(VISITS)
    stream.catch_up()
    loaded = {file["file_path"] for file in files_of(stream.files("visits"))}

    database.sql("DELETE FROM visits WHERE id = 1")
    stream.assert_catches_up()
    assert loaded < {file["file_path"] for file in files_of(stream.files("visits"))}

    database.sql("DELETE FROM visits WHERE id % 10 > 0")
    stream.assert_catches_up()
    files = files_of(stream.files("visits"))
    assert {file["content"] for file in files} == {DATA}
    assert sum(file["record_count"] for file in files) == 100


@pytest.mark.full
@pytest.mark.parametrize("deletes", ["position", "vectors", "none"])
def test_files_and_snapshots_do_not_pile_up(stream, database, target, deletes):
    database.sql(VISITS)
    stream.settings |= {"keep-snapshots": 5, "clean-up": {"grace": "0s"}, "deletes": deletes}
    rounds = 150
    for number in range(1, rounds):
        database.sql("INSERT INTO visits (id) VALUES (%s)", -number)
        database.sql("UPDATE visits SET score = 0 WHERE id = %s", number)
        stream.catch_up()

    stream.assert_equal()
    files = stream.files("visits")
    assert len(main_history(files)) == 5
    assert len(files.snapshots) <= 10
    assert len(files_of(files)) < rounds / 4
    assert len(target.stored(".parquet")) < rounds / 2
    assert len(target.stored(".avro")) < rounds / 2
    assert len(target.stored(".metadata.json")) < rounds
    for snapshot in main_history(files):
        assert len(stream.rows("visits", snapshot_id=snapshot)) > 1000


@pytest.mark.usefixtures("items")
def test_the_files_of_a_killed_run_go_after_the_grace_period(stream, database, target):
    def stored():
        return target.stored(".parquet").keys() | target.stored(".avro").keys()

    stream.catch_up()
    foreign = f"{stream.files('items').metadata['location']}/data/by-another-writer.parquet"
    storage.write(foreign, b"")
    before = stored()
    target.sql(
        "CREATE TRIGGER refuse BEFORE UPDATE ON iceberg_tables BEGIN SELECT RAISE(FAIL, 'no'); END"
    )
    database.sql("UPDATE items SET stock = 0 WHERE id = 1")
    with stream.running():
        stream.wait_until(lambda: len(stored() - before) >= 4, "a commit's files are written")
    database.wait_until_slots_are_free()
    orphans = stored() - before
    target.sql("DROP TRIGGER refuse")

    stream.assert_catches_up()
    assert orphans <= stored()

    stream.settings["clean-up"] = {"grace": "0s"}
    stream.assert_catches_up()
    assert orphans & stored() == set()
    assert before <= stored()


@pytest.mark.usefixtures("items")
def test_the_grace_period_is_an_hour_by_default(stream):
    def leave_orphan(minutes_ago):
        # serac tells the age of its own files from their names.
        digits = f"{int((time.time() - minutes_ago * 60) * 1000):012x}"
        name = f"5e7ac1ce-{digits[:4]}-{digits[4:8]}-{digits[8:]}-000000000000.parquet"
        path = storage.local_path(f"{stream.files('items').location}/data/{name}")
        path.touch()
        return path

    stream.catch_up()
    younger, older = leave_orphan(55), leave_orphan(65)

    stream.assert_catches_up()

    assert (younger.exists(), older.exists()) == (True, False)


def test_expiry_spares_a_tagged_snapshot(stream, database, target):
    database.sql(VISITS)
    stream.settings |= {"keep-snapshots": 1, "clean-up": {"grace": "0s"}, "deletes": "none"}
    stream.catch_up()
    tagged, rows = stream.files("visits").metadata["current-snapshot-id"], database.rows("visits")
    target.catalog.load_table("app.visits").manage_snapshots().create_tag(tagged, "audit").commit()
    seen = set()
    for change in CHANGES:
        database.sql(change)
        stream.assert_catches_up()
        seen.add(stream.files("visits").metadata["current-snapshot-id"])

    assert len(seen & stream.files("visits").snapshots.keys()) == 1
    assert_same_rows(stream.rows("visits", snapshot_id=tagged), rows, "the tag")


@pytest.mark.full
@pytest.mark.parametrize("deletes", ["position", "vectors"])
def test_the_stream_goes_on_after_spark_has_compacted_main(stream, database, spark, deletes):
    database.sql(VISITS)
    stream.settings["deletes"] = deletes
    spark.attach(stream.target)
    stream.catch_up()
    for change in CHANGES:
        database.sql(change)
        stream.assert_catches_up()
        procedure = f"{stream.target.name}.system.rewrite_data_files"
        spark.sql(f"CALL {procedure}('app.visits', options => map('rewrite-all', 'true'))")
        stream.assert_equal()

"""Every hard case, at each pace."""

import pytest

from . import row_cases, schema_cases
from .cases import as_backlog, step_by_step, while_running

CASES = row_cases.CASES | schema_cases.CASES
PACES = [
    as_backlog,
    pytest.param(step_by_step, marks=pytest.mark.full),
    pytest.param(while_running, marks=pytest.mark.full),
]


@pytest.mark.parametrize("pace", PACES)
@pytest.mark.parametrize("case", CASES)
def test_iceberg_ends_equal(stream, case, pace):
    CASES[case].play(stream, pace)


@pytest.mark.full
@pytest.mark.parametrize("case", CASES)
def test_a_batch_may_end_anywhere(stream, case):
    stream.settings["batch-size"] = 1
    CASES[case].play(stream, as_backlog)


@pytest.mark.full
@pytest.mark.parametrize("deletes", ["vectors", "none"])
@pytest.mark.parametrize("case", row_cases.CASES)
def test_other_ways_to_delete(stream, case, deletes):
    stream.settings["deletes"] = deletes
    CASES[case].play(stream, step_by_step)


@pytest.mark.usefixtures("items")
def test_a_renamed_column_keeps_its_id_and_a_new_one_gets_another(stream, database):
    stream.catch_up()
    before = stream.fields("items")
    database.sql(
        "ALTER TABLE items RENAME stock TO count; ALTER TABLE items DROP manual;"
        "ALTER TABLE items ADD manual text; UPDATE items SET count = 0 WHERE id = 1"
    )

    stream.assert_catches_up()

    after = stream.fields("items")
    assert after["count"].field_id == before["stock"].field_id
    assert after["manual"].field_id > before["manual"].field_id


@pytest.mark.usefixtures("items")
def test_a_dropped_table_keeps_its_rows_and_the_others_go_on(stream, database):
    database.sql("CREATE TABLE other (id int PRIMARY KEY)")
    stream.catch_up()
    database.sql("DROP TABLE items; INSERT INTO other VALUES (1)")

    stream.assert_catches_up()

    assert stream.ids("items") == list(range(1, 11))


@pytest.mark.usefixtures("items")
def test_only_matching_tables_are_carried(stream, database, target):
    database.sql(
        "CREATE TABLE private (id int PRIMARY KEY); CREATE VIEW items_view AS TABLE items;"
        "CREATE SCHEMA shop; CREATE TABLE shop.items (id int PRIMARY KEY);"
        "INSERT INTO shop.items VALUES (7)"
    )
    stream.settings["tables"] = ["public.item*", "shop.items"]

    result = stream.assert_catches_up("items")

    assert target.pointers().keys() == {"app.items", "app.shop_items"}
    assert result.statuses["app.shop_items"] == "replicated"
    assert stream.ids("shop_items") == [7]
    assert database.published_tables() == {"items"}


def test_two_tables_never_share_a_name(stream, database):
    database.sql(
        "CREATE TABLE shop_items (id int PRIMARY KEY); INSERT INTO shop_items VALUES (1);"
        "CREATE SCHEMA shop; CREATE TABLE shop.items (id int PRIMARY KEY);"
        "INSERT INTO shop.items VALUES (2)"
    )
    stream.settings["tables"] = ["public.*", "shop.*"]

    assert "shop_items" in stream.catch_up(exit_code=1).output

    assert stream.ids("shop_items") in (None, [1], [2])


@pytest.mark.usefixtures("items")
def test_somebody_elses_table_is_not_overwritten(stream, target):
    target.create_table("app.items")

    assert stream.catch_up(exit_code=1).table["status"] == "failed"

    assert target.ids("app.items") == [0, 1]


def test_a_partition_that_joins_empty_costs_no_reload(stream, database):
    database.sql(
        "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id);"
        "CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10); INSERT INTO t VALUES (1)"
    )
    stream.catch_up()
    copies = database.copies()
    database.sql("CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (10) TO (20)")
    stream.catch_up()
    database.sql("INSERT INTO t VALUES (11)")

    stream.assert_catches_up()

    assert database.copies() == copies


def test_a_partition_that_joined_empty_and_comes_back_with_rows_is_loaded(stream, database):
    attach = "ALTER TABLE t ATTACH PARTITION t1 FOR VALUES FROM (0) TO (10)"
    database.sql(
        "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id);"
        "CREATE TABLE t1 (id int PRIMARY KEY)"
    )
    stream.settings["tables"] = ["public.t"]
    with stream.running():
        stream.wait_until(lambda: stream.has("t"), "the table is loaded")
        database.sql(attach)
        stream.wait_until(lambda: database.published_tables() == {"t1"}, "the partition joins")
        database.sql("INSERT INTO t VALUES (1)")
        stream.wait_until(lambda: stream.ids("t") == [1], "its row arrives")
        database.sql("ALTER TABLE t DETACH PARTITION t1")
        stream.wait_until(lambda: stream.ids("t") == [], "its row goes")
        database.sql(attach)
        stream.wait_until(lambda: stream.ids("t") == [1], "its row is back")

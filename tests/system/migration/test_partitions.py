"""Partitions' values and locations come from the metastore, never from folders' names."""

import datetime
from decimal import Decimal

import pytest
from pyiceberg.expressions import EqualTo, IsNull

from support import storage
from support.table_files import avro_header, avro_records

from .hive_source import NULL_PARTITION, encode
from .job import mentions

COLUMNS = {"id": "bigint", "note": "string"}

# For each type, the metastore's text and the value that it stands for.
VALUES = {
    "boolean": {"true": True, "FALSE": False},
    "tinyint": {"-128": -128, "0": 0},
    "int": {"-2147483648": -(2**31), "07": 7},
    "bigint": {"9223372036854775807": 2**63 - 1, "-1": -1},
    "float": {"1.5": 1.5, "-1.0E10": -1e10},
    # PyIceberg decodes a partition's double as a float. Spark's tests have those that need more.
    "double": {"0.125": 0.125, "-1.0E10": -1e10},
    "string": {"00": "00", "2023/05/30": "2023/05/30", "a=b %2F:#ż": "a=b %2F:#ż", "null": "null"},
    "varchar(9)": {"a b": "a b", "B": "B"},
    "binary": {"abc": b"abc", "z": b"z"},
    "decimal(9,2)": {"-1.5": Decimal("-1.50"), "128": Decimal("128.00")},
    "decimal(38,0)": {"9" * 38: Decimal("9" * 38), "-129": Decimal(-129)},
    "date": {"2024-02-29": datetime.date(2024, 2, 29), "1969-12-31": datetime.date(1969, 12, 31)},
}


@pytest.mark.parametrize("kind", VALUES)
def test_each_type_keeps_its_values_and_null_and_prunes(job, hive, kind):
    table = hive.create_table("orders", COLUMNS, {"part": kind})
    values = VALUES[kind] | {NULL_PARTITION: None}
    for number, text in enumerate(values):
        table.insert([number], text)

    job.run()

    assert job.rows(table, "id", "part") == list(enumerate(values.values()))
    for number, value in enumerate(values.values()):
        only = IsNull("part") if value is None else EqualTo("part", value)
        assert len(job.data_files(table, row_filter=only)) == 1
        assert job.ids(table, row_filter=only) == [number]
    job.assert_consistent(table)


def test_a_value_that_is_not_of_its_type_is_never_guessed(job, hive):
    table = hive.create_table("orders", COLUMNS, {"part": "int"})
    table.insert([1], "12abc")

    report = job.run(exit_code=(0, 1)).table

    # Hive reads it as null.
    assert mentions(report["error"] or report["warnings"], "12abc")
    assert report["error"] or job.rows(table, "part") == [(None,)]


def test_a_column_may_have_a_name_that_avro_does_not_allow(job, hive):
    table = hive.create_table("orders", COLUMNS, {"special@col": "string", "1st": "int"})
    table.insert([1], "a", "5")

    job.run()

    assert job.rows(table, "special@col", "1st") == [("a", 5)]
    (manifest,) = job.files(table).manifests()
    (entry,) = avro_records(manifest)
    assert all(name.isidentifier() for name in entry["data_file"]["partition"])
    assert "special@col" in avro_header(manifest)["partition-spec"]


def test_folders_count_only_as_the_metastore_says(job, hive, orders):
    orders.insert([9], name="day=unregistered/000000_0")
    orders.insert([9], name="beside_the_partitions")
    orders.add_partition("c", location=f"{hive.warehouse}/elsewhere/day=misleading")
    orders.insert([4], "c")

    job.run()

    assert job.rows(orders, "id", "day") == [(1, "a"), (2, "a"), (3, "b"), (4, "c")]


def test_two_partitions_in_one_folder_both_have_its_rows(job, orders):
    orders.add_partition("c", location=orders.folder("b"))

    job.run()

    assert sorted(job.rows(orders, "id", "day")) == [(1, "a"), (2, "a"), (3, "b"), (3, "c")]
    orders.drop_partition("b")
    job.run()
    assert job.rows(orders, "id", "day") == [(1, "a"), (2, "a"), (3, "c")]


def test_the_metastores_value_wins_over_a_column_in_the_file(job, hive):
    table = hive.create_table("orders", COLUMNS, {"day": "string"})
    table.write({"id": [1], "day": ["from the file"]}, "a")

    job.run()

    assert job.rows(table, "day") == [("a",)]
    assert job.ids(table, row_filter="day = 'a'") == [1]


def test_partitions_may_differ_in_format(job, orders):
    folder = orders.add_partition("c", stored_as="orc")
    storage.write(f"{folder}/000000_0", encode({"id": [4], "note": ["orc"]}, "orc"))

    job.run()

    assert job.rows(orders, "id", "note")[2:] == [(3, "note 3"), (4, "orc")]


@pytest.mark.full
def test_more_partitions_than_one_call_fetches(job, hive):
    table = hive.create_table("orders", COLUMNS, {"part": "int"})
    for number in range(1100):
        table.insert([number], str(number))
    job.run()
    table.insert([1100], "7")

    assert job.run().table["files_copied"] == 1

    assert job.ids(table) == list(range(1101))
    assert job.ids(table, row_filter="part = 7") == [7, 1100]
    job.assert_consistent(table)

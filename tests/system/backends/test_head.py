"""`serac head` shows the rows that Spark reads."""

import json
import operator
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet
import pytest
from pyspark.sql import types

from support import program
from support.config_file import write_config
from support.hard_tables import FORMATS, RECIPES
from support.sites import ORDERS

EVERY_TYPE = {
    "boolean": "true",
    "int": "-2147483648",
    "bigint": "9007199254740993",
    "float": "1.5",
    "double": "-2.25e100",
    "decimal(9, 2)": "-1234567.89",
    "decimal(38, 10)": "1234567890123456789012345678.0123456789",
    "date": "DATE '1969-12-31'",
    "timestamp": "TIMESTAMP '2024-02-29 12:34:56.789012'",
    "timestamp_ntz": "TIMESTAMP_NTZ '1960-01-02 03:04:05.000006'",
    "string": "'naïve \"雪\"\\n'",
    "binary": "X'00ff10'",
    "array<int>": "array(1, NULL, 3)",
    "map<string, array<date>>": "map('a', array(DATE '2024-01-01'), 'b', NULL)",
    "struct<x: int, y: struct<z: string>>": "named_struct('x', 1, 'y', named_struct('z', 'deep'))",
}


def head(site, name):
    arguments = ("head", site.name, name, "-c", write_config(site), "--json")
    return json.loads(program.run(*arguments).stdout)


def parsed(value, kind):
    """A value in Iceberg's JSON form, as PySpark would give it."""
    match kind:
        case _ if value is None:
            return None
        case types.DecimalType():
            return Decimal(value)
        case types.DateType():
            return date.fromisoformat(value)
        case types.TimestampType():
            return datetime.fromisoformat(value).astimezone().replace(tzinfo=None)
        case types.TimestampNTZType():
            return datetime.fromisoformat(value)
        case types.BinaryType():
            return bytes.fromhex(value)
        case types.ArrayType():
            return [parsed(each, kind.elementType) for each in value]
        case types.MapType():
            return {key: parsed(each, kind.valueType) for key, each in value.items()}
        case types.StructType():
            return tuple(parsed(value[field.name], field.dataType) for field in kind)
    return value


def assert_head_agrees(spark, site, name):
    """The table's first column tells its rows apart. Returns how many rows there are."""
    frame = spark.session.table(f"{site.name}.{name}")
    shown = head(site, name)
    assert shown["columns"] == frame.columns
    rows = [
        parsed(dict(zip(frame.columns, row, strict=True)), frame.schema) for row in shown["rows"]
    ]
    first = operator.itemgetter(0)
    assert sorted(rows, key=first) == sorted(map(tuple, frame.collect()), key=first)
    return len(rows)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_hard_table(spark, hard_tables, recipe):
    assert_head_agrees(spark, hard_tables.site, hard_tables.name(recipe))


@pytest.mark.parametrize("file_format", FORMATS)
def test_every_type_and_null(spark, spark_table, file_format):
    columns = ", ".join(f"c{number} {kind}" for number, kind in enumerate(EVERY_TYPE))
    spark_table.sql(
        f"CREATE TABLE $T (id int, {columns})"
        f" TBLPROPERTIES ('write.format.default' = '{file_format}')",
        f"INSERT INTO $T VALUES (0, {', '.join(EVERY_TYPE.values())})",
        "INSERT INTO $T (id) VALUES (1)",
    )

    assert assert_head_agrees(spark, spark_table.site, ORDERS) == 2


@pytest.mark.parametrize("file_format", FORMATS)
def test_columns_are_matched_by_id_not_by_name_or_place(spark, spark_table, file_format):
    spark_table.sql(
        "CREATE TABLE $T (id int, a string, b float, c decimal(5, 2), s struct<x: int, y: int>)"
        f" TBLPROPERTIES ('write.format.default' = '{file_format}')",
        "INSERT INTO $T VALUES (0, 'dropped', 1.5, 1.25, named_struct('x', 1, 'y', 2))",
        "ALTER TABLE $T DROP COLUMNS (a, s.x)",
        "ALTER TABLE $T ADD COLUMNS (a string, s.x string)",
        "ALTER TABLE $T RENAME COLUMN s.y TO z",
        "ALTER TABLE $T RENAME COLUMN b TO renamed",
        "ALTER TABLE $T ALTER COLUMN id TYPE bigint",
        "ALTER TABLE $T ALTER COLUMN renamed TYPE double",
        "ALTER TABLE $T ALTER COLUMN c TYPE decimal(20, 2)",
        "ALTER TABLE $T ALTER COLUMN s AFTER id",
        "INSERT INTO $T (id, a) VALUES (1, 'new')",
    )

    assert assert_head_agrees(spark, spark_table.site, ORDERS) == 2


def test_imported_files_use_the_name_mapping_and_their_partitions_values(spark, spark_table):
    folder = spark_table.site.folder / "imported"
    (folder / "label=from the path").mkdir(parents=True)
    without_ids = pa.table({"unknown": ["x", "y"], "id": [7, 8]})
    pyarrow.parquet.write_table(without_ids, folder / "label=from the path" / "part.parquet")
    spark_table.create(partitioning="label")
    spark_table.call("add_files", f", source_table => '`parquet`.`{folder}`'")
    spark_table.sql("ALTER TABLE $T RENAME COLUMN id TO number")

    assert assert_head_agrees(spark, spark_table.site, ORDERS) == 2
    assert head(spark_table.site, ORDERS)["rows"] == [[7, "from the path"], [8, "from the path"]]


def test_older_rows_get_a_new_columns_default(spark, spark_table):
    spark_table.create(3)
    spark_table.insert(0, 1)
    iceberg = spark.jvm.org.apache.iceberg
    text, default = iceberg.types.Types.StringType.get(), iceberg.expressions.Literal.of("none")
    spark_table.java().updateSchema().addColumn("note", text, default).commit()
    spark_table.sql("INSERT INTO $T VALUES (1, 'x', NULL)")

    assert_head_agrees(spark, spark_table.site, ORDERS)
    assert sorted(head(spark_table.site, ORDERS)["rows"]) == [
        [0, "label 0", "none"],
        [1, "x", None],
    ]


@pytest.mark.parametrize("version", [2, 3])
def test_a_hundred_rows_are_shown_however_many_deleted_ones_come_first(spark_table, version):
    spark_table.create(version, {"write.parquet.row-group-size-bytes": 4096})
    spark_table.insert(0, 100_000)
    spark_table.sql("DELETE FROM $T WHERE id < 99000 OR id % 2 = 0")

    ids = [row[0] for row in head(spark_table.site, ORDERS)["rows"]]

    assert len(set(ids)) == len(ids) == 100
    assert set(ids) <= set(range(99_001, 100_000, 2))  # Spark would take minutes to read them.

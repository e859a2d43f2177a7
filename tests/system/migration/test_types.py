"""Hive's types in Iceberg, and the name mapping by which readers find columns in the files."""

import datetime
from decimal import Decimal
from importlib import resources

import duckdb
import pyarrow as pa
import pytest

from .job import Migration

both_formats = pytest.mark.parametrize("stored_as", ["parquet", "orc"])
NOON = datetime.datetime(2024, 2, 29, 12, 0, 0, 123456)

# Hive's type: Iceberg's, the file's, and a value.
PRIMITIVES = {
    "boolean": ("boolean", pa.bool_(), True),
    "tinyint": ("int", pa.int8(), -128),
    "smallint": ("int", pa.int16(), -32768),
    "int": ("int", pa.int32(), 2**31 - 1),
    "bigint": ("long", pa.int64(), -(2**63)),
    "float": ("float", pa.float32(), 1.5),
    "double": ("double", pa.float64(), 1e300),
    "decimal": ("decimal(10, 0)", pa.decimal128(10, 0), Decimal(7)),
    "decimal(38,10)": ("decimal(38, 10)", pa.decimal128(38, 10), Decimal("-1.0000000001")),
    "string": ("string", pa.string(), "żółć"),
    "varchar(5)": ("string", pa.string(), "short"),
    "char(3)": ("string", pa.string(), "abc"),
    "binary": ("binary", pa.binary(), b"\x00\xff"),
    "date": ("date", pa.date32(), datetime.date(1969, 12, 31)),
    "timestamp": ("timestamp", pa.timestamp("us"), NOON),
}


@both_formats
def test_every_primitive_is_optional_and_keeps_its_value(job, hive, stored_as):
    names = {f"c{number}": kind for number, kind in enumerate(PRIMITIVES)}
    table = hive.create_table("orders", {"id": "bigint", **names}, stored_as=stored_as)
    described = {name: PRIMITIVES[kind] for name, kind in names.items()}
    columns = {name: pa.array([value, None], of) for name, (_, of, value) in described.items()}
    table.write({"id": [1, 2], **columns})

    job.run()

    assert job.types(table) == {"id": "long"} | {name: of[0] for name, of in described.items()}
    assert not any(each.required for each in job.iceberg(table).schema().fields)
    values = tuple(value for _, _, value in described.values())
    assert job.rows(table, *names) == [values, (None,) * len(names)]


def test_a_timestamp_with_local_time_zone_is_an_instant(new_hive, target):
    job = Migration(new_hive(4), target)
    table = job.source.create_table(
        "orders", {"id": "bigint", "at": "timestamp with local time zone"}
    )
    instant = NOON.replace(tzinfo=datetime.UTC)
    table.write({"id": [1], "at": [instant]})

    job.run()

    assert job.types(table)["at"] == "timestamptz"
    assert job.rows(table, "at") == [(instant,)]


@both_formats
def test_nested_types_keep_their_values(job, hive, stored_as):
    columns = {
        "id": "bigint",
        "tags": "array<string>",
        "stock": "map<string,array<struct<size:bigint,price:double>>>",
        "buyer": "struct<name:string,home:struct<city:string>>",
    }
    table = hive.create_table("orders", columns, stored_as=stored_as)
    item = pa.struct([("size", pa.int64()), ("price", pa.float64())])
    stock = [[("hat", [{"size": 7, "price": 1.5}, None])], None]
    rows = pa.table(
        {
            "id": [1, 2],
            "tags": [["a", None], []],
            "stock": pa.array(stock, pa.map_(pa.string(), pa.list_(item))),
            "buyer": [{"name": "N", "home": {"city": "C"}}, {"name": None, "home": None}],
        }
    )
    table.write(rows)

    job.run()

    assert job.rows(table) == rows.to_pylist()


@both_formats
def test_the_mapping_gains_each_letter_case_that_files_have(job, hive, stored_as):
    columns = {"id": "bigint", "buyer": "struct<firstname:string>"}
    table = hive.create_table("orders", columns, stored_as=stored_as)
    table.write({"Id": [1], "Buyer": [{"firstName": "A"}]})
    job.run()
    table.write({"ID": [2], "buyer": [{"FIRSTNAME": "B"}]})

    job.run()

    assert job.mapped_names(table)["id"] == {"id", "Id", "ID"}
    assert job.rows(table, "id", "buyer") == [(1, {"firstname": "A"}), (2, {"firstname": "B"})]
    assert len(job.data_files(table, row_filter="id = 2")) == 1


def test_files_with_fewer_more_or_narrower_columns_are_read_by_name(job, hive):
    table = hive.create_table("orders", {"id": "bigint", "note": "string"})
    table.write({"id": pa.array([1], pa.int32())})
    table.write({"stray": [True], "note": ["b"], "id": [2]})

    job.run()

    assert job.rows(table) == [{"id": 1, "note": None}, {"id": 2, "note": "b"}]
    assert job.ids(table, row_filter="id < 2 AND note IS NULL") == [1]


def test_duckdb_reads_the_table_with_strings_as_varchar(job, orders):
    job.run()
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    for extension in ("avro", "iceberg"):
        (path,) = resources.files(f"duckdb_extension_{extension}").rglob("*.duckdb_extension")
        database.execute(f"LOAD '{path}'")

    location = job.files(orders).metadata_location
    query = f"SELECT id, day, typeof(note) FROM iceberg_scan('{location}') WHERE id > 1 ORDER BY id"

    assert database.execute(query).fetchall() == [(2, "a", "VARCHAR"), (3, "b", "VARCHAR")]

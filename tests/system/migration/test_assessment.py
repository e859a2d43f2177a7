"""What cannot be migrated is named with its reason, and a dry run says so beforehand."""

import datetime

import pyarrow as pa
import pytest
from hive_metastore import ttypes

from servers.hive import HiveMetastore
from support import storage

from . import footers
from .hive_source import encode
from .job import Migration, mentions

COLUMNS = {"id": "bigint", "note": "string"}
NOON = datetime.datetime(2024, 2, 29, 12)


def full_acid(hive):
    row = hive.table_row("odd", COLUMNS, stored_as="orc")
    row.tableType, row.parameters = "MANAGED_TABLE", {"transactional": "TRUE"}
    row.sd.bucketCols, row.sd.numBuckets = ["id"], 2
    hive.client.create_table(row)
    return "acid"


def old_orc(hive):
    footers.claim_orc_java(
        hive.create_table("odd", COLUMNS, stored_as="orc").insert([1]), "HIVE_8732"
    )
    return "2.0"


def text(hive):
    hive.create_table("odd", COLUMNS, stored_as="text")
    return "text"


def avro_partition(hive):
    folder = hive.create_table("odd", COLUMNS, {"day": "string"}).add_partition(
        "a", stored_as="avro"
    )
    storage.write(f"{folder}/000000_0", b"Obj\x01")
    return "avro"


def view(hive, kind="VIRTUAL_VIEW"):
    row = hive.table_row("odd", COLUMNS)
    row.tableType, row.parameters = kind, {}
    row.viewOriginalText = row.viewExpandedText = "SELECT * FROM orders"
    if kind == "VIRTUAL_VIEW":
        row.sd.location = None
    hive.client.create_table(row)
    return "view"


def materialized_view(hive):
    view(hive, "MATERIALIZED_VIEW")
    return "materialized"


def union(hive):
    hive.create_table("odd", {"either": "array<uniontype<int,string>>"}, stored_as="orc")
    return "union"


def timestamp_partition(hive):
    hive.create_table("odd", COLUMNS, {"at": "timestamp"}).insert([1], "2024-02-29 12:00:00")
    return "timestamp"


def iceberg(hive):
    location = f"{hive.location}/odd/metadata/1.metadata.json"
    hive.create_table("odd", COLUMNS, table_type="ICEBERG", metadata_location=location)
    return "iceberg"


@pytest.mark.parametrize(
    "make",
    [
        full_acid,
        old_orc,
        text,
        avro_partition,
        view,
        materialized_view,
        union,
        timestamp_partition,
        iceberg,
    ],
)
def test_it_is_skipped_with_its_reason_and_the_rest_goes_on(job, target, make):
    reason = make(job.source)
    orders = job.source.create_table("orders", COLUMNS)
    orders.insert([1])
    odd = f"{job.source.database}.odd"

    for flags in (["--dry-run"], []):
        result = job.run(*flags)
        assert result.statuses == {odd: "skipped", orders.name: "replicated"}
        assert mentions(result.tables[odd]["error"], reason)

    assert list(target.pointers()) == [orders.name]
    job.assert_consistent(orders)


def test_a_migrated_table_that_can_no_longer_be_carried_fails(job, orders):
    job.run()
    orders.add_partition("c", stored_as="text")

    assert mentions(job.run(exit_code=1).table["error"], "text")

    assert job.ids(orders) == [1, 2, 3]


def with_id(name, number):
    return pa.field(name, pa.int64(), metadata={"PARQUET:field_id": str(number)})


ACID_COLUMNS = ("operation", "originaltransaction", "bucket", "rowid", "currenttransaction")
MISREAD = {
    "another type": ("parquet", encode({"id": ["1"]})),
    "foreign ids": ("parquet", encode(pa.table({"id": [1]}, pa.schema([with_id("id", 7)])))),
    "nanoseconds": ("parquet", encode({"at": pa.array([NOON], pa.timestamp("ns"))})),
    "not parquet": ("parquet", b"1,note 1\n" * 9),
    "cut short": ("orc", encode({"id": [1]}, "orc")[:-9]),
    "acid rows": ("orc", encode({key: [0] for key in ACID_COLUMNS} | {"row": [{"id": 1}]}, "orc")),
    "too narrow for orc readers": ("orc", encode({"id": pa.array([1], pa.int16())}, "orc")),
}


@pytest.mark.parametrize("case", MISREAD)
def test_a_file_that_engines_would_misread_is_named(job, hive, target, case):
    stored_as, content = MISREAD[case]
    table = hive.create_table("orders", COLUMNS | {"at": "timestamp"}, stored_as=stored_as)
    table.insert([2])
    storage.write(f"{table.folder()}/the_odd_file", content)

    for flags in (["--dry-run"], []):
        assert "the_odd_file" in job.run(*flags, exit_code=(0, 1)).table["error"]

    assert target.pointers() == {}


def test_orc_columns_without_names_never_read_as_null(job, hive):
    table = hive.create_table("orders", COLUMNS, stored_as="orc")
    table.write({"_col0": [1], "_col1": ["first"]})

    report = job.run(exit_code=(0, 1)).table

    assert mentions(report["error"] or "", "_col") or job.rows(table, "note") == [("first",)]


@pytest.mark.parametrize(
    ("stored_as", "parameter"),
    [("parquet", "parquet.column.index.access"), ("orc", "orc.force.positional.evolution")],
)
def test_a_renamed_column_that_hive_reads_by_position_is_refused(
    job, hive, target, stored_as, parameter
):
    columns = {"id": "bigint", "remark": "string"}
    hive.create_table("orders", columns, stored_as=stored_as, **{parameter: "true"}).insert([1])

    assert mentions(job.run(exit_code=(0, 1)).table["error"] or "", "note")

    assert target.pointers() == {}


def test_a_column_that_was_renamed_long_ago_is_warned_of(job, hive):
    hive.create_table("orders", {"id": "bigint", "remark": "string"}).insert([1])

    assert mentions(job.run("--dry-run").table["warnings"], "note", "remark")


@pytest.mark.full
def test_a_dry_run_sizes_up_a_whole_metastore_and_writes_nothing(new_hive, start, target):
    server = start(HiveMetastore())
    first = new_hive(server=server)
    second = new_hive(server=server)
    job = Migration(first, target)
    del job.settings["include"]
    tables = [each.create_table("orders", COLUMNS) for each in (first, second)]
    sizes = {table.name: len(storage.read(table.insert([1, 2]))) for table in tables}

    reports = job.run("--dry-run").tables

    assert {name: each["bytes_copied"] for name, each in reports.items()} == sizes
    assert [each["files_copied"] for each in reports.values()] == [1, 1]
    assert list(target.folder.iterdir()) == []


def test_a_dry_run_gives_the_sizes_and_no_idle_warning(job, hive, orders, target):
    report = job.run("--dry-run").table

    size = sum(len(storage.read(each)) for each in storage.listing(hive.warehouse))
    assert (report["files_copied"], report["bytes_copied"], report["warnings"]) == (2, size, [])
    assert list(target.folder.iterdir()) == []


ANCIENT = [datetime.date(1500, 1, 1)]
INT96 = {"use_deprecated_int96_timestamps": True}


@pytest.mark.parametrize(
    ("kind", "values", "keys", "options", "word"),
    [
        ("timestamp", [NOON], {}, INT96, "INT96"),
        ("timestamp", [NOON], {"writer.time.zone": "US/Pacific"}, INT96, "US/Pacific"),
        ("date", ANCIENT, {"writer.date.proleptic": "false"}, {}, "calendar"),
        ("date", ANCIENT, {"org.apache.spark.version": "2.4.8"}, {}, "calendar"),
        ("date", ANCIENT, {"org.apache.spark.legacyDateTime": ""}, {}, "calendar"),
        ("date", ANCIENT, {"writer.date.proleptic": "true"}, {}, None),
    ],
)
def test_legacy_times_are_warned_of(job, hive, kind, values, keys, options, word):
    table = hive.create_table("orders", {"at": kind})
    footers.write_parquet_with_keys(f"{table.folder()}/000000_0", {"at": values}, keys, **options)

    report = job.run("--dry-run").table

    assert report["status"] == "replicated"
    assert mentions(report["warnings"], word) if word else report["warnings"] == []


def test_old_dates_in_orc_from_hive_2_are_warned_of(job, hive):
    table = hive.create_table("orders", {"at": "date"}, stored_as="orc")
    footers.claim_orc_java(table.write({"at": ANCIENT}), "HIVE_13083")

    assert mentions(job.run("--dry-run").table["warnings"], "calendar")


@pytest.mark.parametrize("version", [2, pytest.param(3, marks=pytest.mark.full), 4])
def test_constraints_and_functions_are_reported_as_not_carried(new_hive, target, version):
    hive = new_hive(version)
    table = hive.create_table("orders", COLUMNS)
    flags = {"enable_cstr": False, "validate_cstr": False, "rely_cstr": True}
    key = ttypes.SQLPrimaryKey(*table.address, "id", 1, f"key_{hive.database}", **flags)
    hive.client.add_primary_key(ttypes.AddPrimaryKeyRequest([key]))
    if version > 2:
        rule = ttypes.SQLNotNullConstraint(
            "hive", *table.address, "note", f"filled_{hive.database}", **flags
        )
        hive.client.add_not_null_constraint(ttypes.AddNotNullConstraintRequest([rule]))
    function = ttypes.Function("shout", hive.database, "Shout", "owner", 1, 0, 1, [])
    hive.client.create_function(function)

    result = Migration(hive, target).run("--dry-run")

    assert result.statuses[table.name] == "replicated"
    assert mentions(result.tables[table.name]["warnings"], "primary key")
    assert mentions(result.tables[table.name]["warnings"], "not", "null") == (version > 2)
    assert "shout" in result.output

"""Each type maps as docs/streams.md says, and alike from the first load and from the log."""

import math
import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from support.sites import open_with_pyiceberg

from .database import Database
from .readers import assert_same_rows, comparable
from .stream import Stream

LAST_MOMENT = datetime(9999, 12, 31, 23, 59, 59, 999999)
AN_ID = uuid.UUID("f0e1d2c3-b4a5-4697-8879-6a5b4c3d2e1f")
TEXT = 'a\tb\r\n\\N "q" ñ 漢 🧊'

# PostgreSQL's type: Iceberg's type, and what each input becomes.
TYPES = {
    "bool": ("boolean", {"t": True, "f": False}),
    "int2": ("int", {"-32768": -32768}),
    "int4": ("int", {"2147483647": 2**31 - 1}),
    "int8": ("long", {str(-(2**63)): -(2**63)}),
    "oid": ("long", {"4294967295": 2**32 - 1}),
    "float4": ("float", {"0.375": 0.375, "NaN": math.nan, "-Infinity": -math.inf}),
    "float8": ("double", {"5e-324": 5e-324, "0.7000000000000001": 0.7000000000000001}),
    "numeric(9,3)": ("decimal(9, 3)", {"-0.001": Decimal("-0.001"), "NaN": None, "0": 0}),
    "numeric(18)": ("decimal(18, 0)", {"1e17": 10**17}),
    "numeric(38,38)": ("decimal(38, 38)", {f"-.{'9' * 38}": Decimal(f"-.{'9' * 38}")}),
    "numeric(38,1)": (
        "decimal(38, 1)",
        {text: Decimal(text) for text in (f"{'9' * 37}.9", "-10000.0", "0.5", "120000003.4")},
    ),
    "numeric": ("string", {"1.500": "1.500", "NaN": "NaN", "-Infinity": "-Infinity"}),
    "numeric(39,1)": ("string", {"2": "2.0"}),
    "numeric(4,-2)": ("string", {"1250": "1300"}),
    "text": ("string", {TEXT: TEXT, "": "", "\\N": "\\N", "\\.": "\\."}),
    "char(3)": ("string", {"a": "a  "}),
    "varchar(5)": ("string", {"NULL": "NULL"}),
    "bytea": ("binary", {"\\x005c0aff": b"\0\\\n\xff", "": b""}),
    "uuid": ("uuid", {str(AN_ID): AN_ID}),
    "date": (
        "date",
        {"1582-10-10": date(1582, 10, 10), "infinity": date.max, "-infinity": date.min},
    ),
    "time": ("time", {"01:02:03.04": time(1, 2, 3, 40000), "24:00": time.max}),
    "timestamp": (
        "timestamp",
        {
            "1969-12-31 23:59:59.5": datetime(1969, 12, 31, 23, 59, 59, 500000),
            "infinity": LAST_MOMENT,
            "-infinity": datetime.min,
        },
    ),
    "timestamptz": (
        "timestamptz",
        {
            "1890-01-01 05:45+05:45": datetime(1890, 1, 1, tzinfo=UTC),
            "infinity": LAST_MOMENT.replace(tzinfo=UTC),
        },
    ),
    "timetz": ("string", {"01:02:03+04": "01:02:03+04"}),
    "interval": ("string", {"14 months 3 days 1 second": "1 year 2 mons 3 days 00:00:01"}),
    "json": ("string", {'{"b":1,  "a":2}': '{"b":1,  "a":2}'}),
    "jsonb": ("string", {'{"b":1,  "a":2}': '{"a": 2, "b": 1}'}),
    "inet": ("string", {"192.0.2.1/24": "192.0.2.1/24", "192.0.2.1": "192.0.2.1"}),
    "money": ("string", {"1234.5": "$1,234.50"}),
    "varbit": ("string", {"0101": "0101"}),
    "point": ("string", {"(1,2.5)": "(1,2.5)"}),
    "daterange": ("string", {"[2020-01-02,2020-01-03]": "[2020-01-02,2020-01-04)"}),
    "mood": ("string", {"glad": "glad"}),
    "pair": ("string", {"(1,x y)": '(1,"x y")'}),
    "price": ("decimal(7, 2)", {"1.5": Decimal("1.50")}),
    "int4[]": ("list<int>", {"{1,NULL}": [1, None], "{}": [], "[5:6]={7,8}": [7, 8]}),
    "text[]": ("list<string>", {r'{"NULL",NULL,"","{\\\"}"}': ["NULL", None, "", '{\\"}']}),
    "bytea[]": ("list<binary>", {r'{"\\x00"}': [b"\0"]}),
    "numeric(5,1)[]": ("list<decimal(5, 1)>", {"{-1.5}": [Decimal("-1.5")]}),
    "timestamp[]": ("list<timestamp>", {'{"2020-01-02 03:04"}': [datetime(2020, 1, 2, 3, 4)]}),
    "mood[]": ("list<string>", {"{glad}": ["glad"]}),
    "box[]": ("list<string>", {"{(1,1),(0,0);(2,2),(1,1)}": ["(1,1),(0,0)", "(2,2),(1,1)"]}),
}
# A table that has only these is loaded in PostgreSQL's binary form.
BINARY = [
    *("bool", "int2", "int4", "int8", "float4", "float8", "text", "char(3)", "varchar(5)", "bytea"),
    *("numeric(9,3)", "numeric(18)", "numeric(38,38)", "numeric(38,1)", "uuid", "json", "jsonb"),
    *("date", "timestamp", "timestamptz"),
]
# Each of these has one input that Iceberg holds only approximately.
NEAREST = ("numeric(9,3)", "time", "int4[]")
REPLACED = dict.fromkeys(NEAREST, 1) | {"date": 2, "timestamp": 2, "timestamptz": 1}
ROWS = 1 + max(len(values) for _, values in TYPES.values())

# None of these may show in what serac writes.
_ODD_HABITS = {
    "DateStyle": "German",
    "IntervalStyle": "iso_8601",
    "TimeZone": "Asia/Kathmandu",
    "extra_float_digits": "-3",
    "bytea_output": "escape",
    "client_encoding": "LATIN1",
}


def padded(values):
    return [*values, *[None] * (ROWS - len(values))]


def insert_rows(database, kinds, first_id):
    inputs = zip(*(padded(TYPES[kind][1]) for kind in kinds), strict=True)
    for number, row in enumerate(inputs, start=first_id):
        database.sql(f"INSERT INTO t VALUES (%s{', %s' * len(row)})", number, *row)


@pytest.mark.parametrize("kinds", [list(TYPES), BINARY], ids=["text", "binary"])
def test_every_type(stream, database, kinds):
    columns = {f"c{number}": kind for number, kind in enumerate(kinds)}
    database.sql(
        "CREATE TYPE mood AS ENUM ('glad'); CREATE TYPE pair AS (n int, s text);"
        "CREATE DOMAIN price AS numeric(7,2); CREATE TABLE t (id int PRIMARY KEY,"
        f"{', '.join(f'{name} {kind}' for name, kind in columns.items())})"
    )
    for setting, value in _ODD_HABITS.items():
        database.sql(f"ALTER DATABASE {database.name} SET {setting} = %s", value)
    stream.settings["columns"] = {
        f"public.t.{name}": "nearest" for name, kind in columns.items() if kind in NEAREST
    }
    insert_rows(database, kinds, 0)
    loaded = stream.catch_up()
    insert_rows(database, kinds, ROWS)
    streamed = stream.catch_up()

    fields = stream.fields("t")
    rows = sorted(stream.rows("t"), key=lambda row: row["id"])
    found = {
        kind: (str(fields[name].field_type), comparable([row[name] for row in rows]))
        for name, kind in columns.items()
    }
    assert found == {
        kind: (iceberg_type, comparable(padded(values.values()) * 2))
        for kind, (iceberg_type, values) in TYPES.items()
        if kind in kinds
    }
    assert [name for name, field in fields.items() if field.required] == ["id"]
    replaced = {name: 2 * REPLACED[kind] for name, kind in columns.items() if kind in REPLACED}
    for result in (loaded, streamed):
        assert {warning.split()[1] for warning in result.table["warnings"]} == replaced.keys()
    report = stream.verify().table
    assert (report["status"], report["replaced_values"]) == ("consistent", replaced)


# A table's name: its column's type, a value that Iceberg cannot hold, and the nearest that it can.
UNFIT = {
    "nan": ("numeric(5,1)", "NaN", None),
    "nan_element": ("numeric(5,1)[]", "{1.0,NaN}", [1, None]),
    "matrix": ("int[]", "{{1,2},{3,4}}", [1, 2, 3, 4]),
    "bounds": ("int[]", "[0:1]={7,8}", [7, 8]),
    "midnight": ("time", "24:00:00", time.max),
}


@pytest.mark.usefixtures("items")
@pytest.mark.parametrize("path", [pytest.param("load", marks=pytest.mark.full), "log"])
def test_an_unfit_value_stops_its_table_until_a_remedy_is_chosen(stream, database, path):
    for name, (kind, _, _) in UNFIT.items():
        database.sql(f"CREATE TABLE {name} (id int PRIMARY KEY, v {kind})")
    if path == "log":
        stream.catch_up()
    for name, (_, value, _) in UNFIT.items():
        database.sql(f"INSERT INTO {name} VALUES (7, %s)", value)
    database.sql("DELETE FROM items WHERE id = 1")
    written = database.position()

    result = stream.catch_up(exit_code=1)

    for name in UNFIT:
        report = result.tables[f"app.{name}"]
        assert (report["code"], report["remedies"]) == ("unfit-value", ["text", "nearest"])
        for part in ("id=7", f'"public.{name}.v": text', f'"public.{name}.v": nearest'):
            assert part in report["error"]
        assert not stream.ids(name)
    assert stream.confirmed() >= written
    stream.assert_equal("items")

    stream.settings["columns"] = {"public.*.v": "nearest"}
    stream.catch_up()
    checks = stream.verify().tables
    for name, (_, _, nearest) in UNFIT.items():
        assert stream.rows(name) == [{"id": 7, "v": nearest}]
        assert checks[f"app.{name}"]["replaced_values"] == {"v": 1}

    stream.settings["columns"] = {"public.*.v": "text"}
    stream.catch_up()
    checks = stream.verify().tables
    for name, (_, value, _) in UNFIT.items():
        assert stream.rows(name) == [{"id": 7, "v": value}]
        assert "replaced_values" not in checks[f"app.{name}"]


def test_a_table_goes_on_once_the_unfit_value_is_gone(stream, database):
    database.sql("CREATE TABLE t (id int PRIMARY KEY, v numeric(5,1))")
    with stream.running():
        stream.wait_until_equal()
        database.sql("INSERT INTO t VALUES (1, 'NaN'), (2, 2)")
        stream.wait_until(lambda: "id=1" in stream.log_file.read_text(), "the row is named")
        database.sql("UPDATE t SET v = 1 WHERE id = 1")
        stream.wait_until_equal()


def test_distinct_keys_stay_distinct(stream, database):
    database.sql(
        "CREATE TABLE t (until date PRIMARY KEY, n int); INSERT INTO t VALUES ('9999-12-31', 1)"
    )
    stream.settings["columns"] = {"public.t.until": "nearest"}
    stream.catch_up()
    database.sql("INSERT INTO t VALUES ('infinity', 2)")

    report = stream.catch_up(exit_code=1).table

    assert (report["code"], "nearest" in report["error"]) == ("unfit-value", False)
    assert stream.rows("t") == [{"until": date.max, "n": 1}]
    stream.settings["columns"] = {"public.t.until": "text"}
    stream.catch_up()
    database.sql("DELETE FROM t WHERE n = 1")
    stream.catch_up()
    assert stream.rows("t") == [{"until": "infinity", "n": 2}]


@pytest.mark.parametrize(("encoding", "byte"), [("WIN1252", "81"), ("SQL_ASCII", "e9")])
def test_a_byte_without_a_character_stops_only_its_table(database, target, encoding, byte):
    name = f"{database.name}_encoded"
    database.sql(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
    database.sql(f"ALTER DATABASE {name} SET client_encoding = 'UTF8'")
    with Database(database.server, name) as encoded:
        stream = Stream(encoded, target)
        encoded.sql(
            'CREATE TABLE "café" (id int PRIMARY KEY, "crème" text);'
            "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'Œuvre à 5 €')"
        )
        stream.assert_catches_up()
        encoded.sql("INSERT INTO t VALUES (2, convert_from(%s, %s))", bytes.fromhex(byte), encoding)
        encoded.sql("""INSERT INTO "café" VALUES (1, 'Œuvre à 5 €')""")

        result = stream.catch_up(exit_code=1)

        assert f"0x{byte}" in result.tables["app.t"]["error"]
        stream.assert_equal("café")
        encoded.sql("UPDATE t SET v = 'ü' WHERE id = 2")
        stream.assert_catches_up()


def test_dates_beyond_the_common_era_keep_their_day(stream, database):
    insert = "INSERT INTO t VALUES (%s, '0044-03-15 BC'), (%s, '12345-01-01')"
    database.sql("CREATE TABLE t (id int PRIMARY KEY, day date)")
    database.sql(insert, 1, 2)
    stream.catch_up()
    database.sql(insert, 3, 4)
    stream.catch_up()

    table = open_with_pyiceberg(stream.files("t")).scan().to_arrow().sort_by("id")
    expected = database.sql("SELECT day - '1970-01-01' AS days FROM t ORDER BY id")
    assert table["day"].cast("int32").to_pylist() == [row["days"] for row in expected]


def test_a_stored_generated_column_is_right_or_absent(stream, database):
    database.sql(
        "CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED, v int);"
        "INSERT INTO t (id, v) VALUES (1, 1)"
    )
    stream.catch_up()
    database.sql("INSERT INTO t (id, v) VALUES (2, 2)")
    stream.catch_up()

    columns = ", ".join(stream.fields("t"))
    assert_same_rows(stream.rows("t"), database.sql(f"SELECT {columns} FROM t"), "t")
    assert {"id", "v"} <= stream.fields("t").keys()

"""Delimited text becomes the rows that Hive's own reader makes of it."""

import bz2
import gzip
import random
import sys
import zlib

import pytest

from support import storage

from .job import mentions

full = pytest.mark.full
COLUMNS = {"id": "int", "note": "string", "tags": "array<string>"}
COMMAS = {"field.delim": ",", "collection.delim": "|"}

INTEGERS = [
    " 1",
    "1 ",
    "+1",
    "007",
    "-1.9",
    "1.",
    ".5",
    "1e3",
    "1.x",
    "-",
    "127",
    "128",
    "-32769",
    "2147483648",
    "-9223372036854775808",
    "9223372036854775808",
]
FLOATS = [
    " 1 ",
    "1e3",
    "1.5d",
    "0.1",
    "NaN",
    "nan",
    "Infinity",
    "-Infinity",
    "inf",
    ".5",
    "1.",
    "1e999",
    "1e-320",
    "NULL",
    "1,5",
]
# Each is also tried empty, and as the null sequence.
FIELDS = {
    "tinyint smallint int bigint": INTEGERS,
    "float double": FLOATS,
    "decimal(5,2) decimal(38,0)": [
        " 1.005 ",
        "-1.005",
        "1e2",
        "999.994",
        "999.995",
        ".5",
        "1.",
        "+1",
        ".",
        "9" * 38,
        "9" * 39,
        "x",
    ],
    "boolean": ["TRUE", "False", "1", "t", " true"],
    "date": [
        "2024-1-2",
        " 2024-01-02 ",
        "2024-01-02 03:04:05",
        "2024-02-30",
        "20240102",
        "2024-01-023",
        "1500-01-01",
        "9999-12-31",
    ],
    "timestamp": [
        "2024-1-2 3:4:5",
        "2024-01-02T03:04:05",
        " 2024-01-02 03:04:05.5 ",
        "2024-01-02 03:04",
        "2024-01-02 03:04:05Z",
        "1969-12-31 23:59:59.123456789",
        "2024-02-30 00:00:00",
        "2024-01-02 24:00:00",
        "1500-01-01 00:00:00",
        "1700000000",
    ],
    "binary": ["AP8", "AP8=", "abc!", "a", "ab cd"],
    "string varchar(3) char(3)": ["żółćx", " a ", "a    b", "😀😀😀😀", "NULL", "\\n", '"a"'],
    "array<int> struct<a:string,b:int>": ["1", "1\x022\x023", "\x02", "\\N\x02x"],
    "map<string,int> map<int,array<int>>": [
        "1\x031\x021\x032",
        "1",
        "\\N\x031\x022\x032\x043",
        "x\x031\x02",
    ],
}


@full
@pytest.mark.parametrize("kinds", FIELDS)
def test_a_field_is_parsed_as_in_hive_or_is_null(hive, assert_migrates, kinds):
    columns = {f"c{number}": kind for number, kind in enumerate(kinds.split())}
    table = hive.create_table("orders", {"id": "int", **columns}, stored_as="text")
    fields = [*FIELDS[kinds], "", "\\N"]
    lines = (
        "\x01".join([str(number), *[each] * len(columns)]) for number, each in enumerate(fields)
    )
    table.put("\n".join(lines).encode())

    assert len(assert_migrates(table, adopted=[])) == len(fields)


def test_escapes_nulls_and_headers(hive, assert_migrates):
    serde = COMMAS | {"escape.delim": "\\", "serialization.null.format": "NULL"}
    counts = {"skip.header.line.count": "2", "skip.footer.line.count": "1"}
    table = hive.create_table("orders", COLUMNS, stored_as="text", serde=serde, **counts)
    table.put(b"Orders\nid,note,tags\n1,a\\,b\\nc\\\\,x\\|y|NULL\n2,NULL,\n3,\\NULL\ntotal,3\n")
    table.put(b"Orders\r\nid,note,tags\r\n4,,NULL,extra\r\ntotal,1")
    table.put(b"Nothing but a header\n")

    assert sorted(assert_migrates(table, ["id"], [])) == [
        (1, "a,b\nc\\", ["x|y", None]),
        (2, None, []),
        (3, "NULL", None),
        (4, "", None),
    ]


# The serde's parameters, and a file.
LAYOUTS = {
    "line ends": (COMMAS, b"\xef\xbb\xbf1,a\r2,b\r\n3,c\n\n5"),
    "a number for a tab": ({"serialization.format": "9"}, b"1\ta\tx\x02y\n"),
    "a negative byte": ({"field.delim": "-2"}, b"1\xfea\xfex\n"),
    "two characters": ({"field.delim": "||"}, b"1||a\n"),
    "empty for null": (COMMAS | {"serialization.null.format": ""}, b"1,,a||b\n2,\\N,\n"),
    "no escapes": (COMMAS, b'1,a\\,b\n2,"c,d"\n'),
    "another escape": (COMMAS | {"escape.delim": "^"}, b"1,a^,b^t^r,c^\n2,\\N\n"),
    "the rest": (COMMAS | {"serialization.last.column.takes.rest": "true"}, b"1,a,b,c|d\n"),
    "not UTF-8": (COMMAS, b"1,a\xffb\n"),
    "latin-1": (COMMAS | {"serialization.encoding": "ISO-8859-1"}, b"1,caf\xe9\n"),
    "a long line": (COMMAS, b"1," + b"x" * (3 << 20) + b"\n2,b\n"),
}


@full
@pytest.mark.parametrize("case", LAYOUTS)
def test_lines_are_split_as_in_hive(hive, assert_migrates, case):
    serde, content = LAYOUTS[case]
    table = hive.create_table("orders", COLUMNS, stored_as="text", serde=serde)
    table.put(content)

    assert assert_migrates(table, adopted=[])[0][0] == 1


def test_hive_2s_spelling_and_a_change_of_delimiters_are_followed(job, hive):
    serde = {"field.delim": ",", "colelction.delim": "|"}
    table = hive.create_table("orders", COLUMNS, stored_as="text", serde=serde)
    table.put(b"1,a,x|y\n2,b,z\n")
    job.run()
    assert job.rows(table, "tags") == [(["x", "y"],), (["z"],)]

    table.alter(**{"skip.header.line.count": "1", "serialization.null.format": "b"})
    job.run()

    assert job.rows(table, "id", "note") == [(2, None)]
    job.assert_consistent(table)


@full
def test_compressed_files_are_known_by_their_extension(hive, assert_migrates):
    table = hive.create_table("orders", COLUMNS, stored_as="text", serde=COMMAS)
    table.put(gzip.compress(b"1,a\n") + gzip.compress(b"2,b\n"), name="0.gz")
    table.put(bz2.compress(b"3,c\n"), name="1.bz2")
    table.put(zlib.compress(b"4,d\n"), name="2.deflate")

    assert len(assert_migrates(table, adopted=[])) == 4


def test_a_compressed_file_that_is_cut_short_fails_its_table(job, hive, target):
    table = hive.create_table("orders", COLUMNS, stored_as="text", serde=COMMAS)
    lines = "".join(f"{number},note\n" for number in range(9999))
    table.put(gzip.compress(lines.encode())[:-99], name="short.gz")

    assert "short.gz" in job.run(exit_code=1).table["error"]

    assert target.pointers() == {}


@full
def test_quoted_csv_is_refused_by_name(job, hive, target):
    hive.create_table("orders", {"a": "string"}, stored_as="csv").put(b'"a,b"\n')

    assert "quoted CSV" in job.run(exit_code=1).table["error"]
    assert target.pointers() == {}


@full
@pytest.mark.parametrize(
    ("key", "value", "content"),
    [
        (
            "timestamp.formats",
            "dd/MM/yyyy HH:mm:ss,millis",
            b"31/01/2024 01:02:03\n1700000000000\n",
        ),
        ("serialization.encoding", "Shift_JIS", "2024-01-31 01:02:03\x01表\n".encode("shift_jis")),
    ],
    ids=["formats", "encoding"],
)
def test_a_rare_parameter_is_obeyed_or_refused_by_name(
    job, hive, real_hive, engines, key, value, content
):
    table = hive.create_table(
        "orders", {"t": "timestamp", "note": "string"}, stored_as="text", serde={key: value}
    )
    table.put(content)

    result = job.run(exit_code=(0, 1))

    if result.exit_code:
        assert mentions(result.table["error"], key) or mentions(result.table["error"], value)
    else:
        engines.assert_rows(table, real_hive.rows(table))


# A child's peak memory starts at its parent's, so a small parent has to come between.
_RECORD_PEAK = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[2:])
with open(sys.argv[1], "w") as kibibytes:
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=kibibytes)
sys.exit(code)
"""


@full
def test_a_large_file_is_rewritten_in_bounded_memory(job, hive, tmp_path):
    table = hive.create_table("orders", COLUMNS, stored_as="text", serde=COMMAS)
    with (storage.local_path(table.folder()) / "000000_0").open("w") as file:
        for number in range(3_000_000):  # 1 GB, which compresses to no less than half.
            file.write(f"{number},{random.randbytes(160).hex()}\n")
    peak = tmp_path / "peak"

    job.run(launcher=[sys.executable, "-S", "-c", _RECORD_PEAK, peak])

    assert int(peak.read_text()) < 512 << 10
    ids = job.iceberg(table).scan(selected_fields=["id"]).to_arrow()["id"]
    assert sorted(ids.to_pylist()) == list(range(3_000_000))

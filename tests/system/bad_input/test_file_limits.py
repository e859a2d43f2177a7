"""A file past a limit fails its table alone, under caps on memory and time."""

import gzip
import json
import os

import pyarrow as pa
import pytest

from support import program, storage
from support.sites import ORDERS

from . import caps

MIB = 1 << 20
SYNC_MARKER = b"0123456789abcdef"
SOUND = "sales.sound"


def avro_long(value):
    rest, encoded = value << 1, b""
    while rest >= 0x80:
        rest, encoded = rest >> 7, encoded + bytes([rest & 0x7F | 0x80])
    return encoded + bytes([rest])


def avro_bytes(content):
    return avro_long(len(content)) + content


def record(name, *types):
    fields = [{"name": f"field_{at}", "type": each} for at, each in enumerate(types)]
    return {"type": "record", "name": name, "fields": fields}


def write_list(files, schema, block, codec="null", records=1, blocks=1):
    """Replaces the manifest list by Avro that no library would write."""
    header = (b"avro.schema", json.dumps(schema).encode(), b"avro.codec", codec.encode())
    content = b"Obj\x01" + avro_long(2) + b"".join(map(avro_bytes, header)) + b"\0" + SYNC_MARKER
    content += (avro_long(records) + avro_bytes(block) + SYNC_MARKER) * blocks
    (path,) = files.manifest_lists()
    storage.write(path, content)
    return path


def write_metadata(files, content):
    storage.write(files.metadata_location, content)
    return files.metadata_location


def with_member(files, text):
    return f'{json.dumps(files.metadata)[:-1]}, "extra": {text}}}'.encode()


def deep_json(files):
    return write_metadata(files, with_member(files, "[" * MIB + "]" * MIB))


def dense_json(files):
    return write_metadata(files, with_member(files, "[" + "0," * (8 * MIB) + "0]"))


def huge_file(files):
    os.truncate(storage.local_path(files.metadata_location), 5 << 30)
    return files.metadata_location


def gzip_bomb(files):
    return write_metadata(files, gzip.compress(b" " * (70 * MIB), compresslevel=4))


def zstd_bomb(files):
    frame = pa.compress(bytes(16 * MIB), "zstd", asbytes=True)
    return write_list(files, record("row", "long"), frame * 256, "zstandard")


def snappy_bomb(files):
    claims_a_gigabyte = b"\x80\x80\x80\x80\x04"
    return write_list(files, record("row", "long"), claims_a_gigabyte + bytes(8), "snappy")


def endless_list(files):
    fields = [
        {"name": "manifest_path", "type": "string"},
        {"name": "manifest_length", "type": "long"},
    ]
    block = pa.compress((avro_bytes(b"x" * 1000) + b"\0") * 1000, "zstd", asbytes=True)
    schema = record("row") | {"fields": fields}
    return write_list(files, schema, block, "zstandard", records=1000, blocks=5000)


def deep_schema(files):
    chain = [record(f"t{at + 1}", f"t{at}") for at in range(300)]
    return write_list(files, record("row", record("t0", "long"), *chain), bytes(301))


def doubling_schema(files):
    chain = [record(f"t{at + 1}", f"t{at}", f"t{at}") for at in range(60)]
    return write_list(files, record("row", record("t0", "null"), *chain), b"")


def endless_nulls(files):
    schema = record("row", {"type": "array", "items": "null"})
    return write_list(files, schema, avro_long(65_000) * MIB + b"\0")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (deep_json, "nested more than 500 deep"),
        pytest.param(dense_json, "values", marks=pytest.mark.full),
        (huge_file, "over 4 GiB"),
        pytest.param(gzip_bomb, "expands to more than 64 MiB", marks=pytest.mark.full),
        (zstd_bomb, "expands to more than 64 MiB"),
        (snappy_bomb, "expands to more than 64 MiB"),
        pytest.param(endless_list, "expands to more than 256 MiB", marks=pytest.mark.full),
        (deep_schema, "nested more than 200 deep"),
        (doubling_schema, "too many fields"),
        (endless_nulls, "manifest_path is missing"),
    ],
)
def test_a_file_past_a_limit_is_refused_by_name(job, spoil, reason):
    job.source.create_table(appends=1)
    job.source.create_table(SOUND, appends=0)
    path = spoil(job.source.files())

    result = job.run("--jobs", "2", exit_code=1, launcher=caps.LAUNCHER)

    assert reason in result.tables[ORDERS]["error"]
    assert storage.canonical(path) in result.tables[ORDERS]["error"]
    assert list(job.target.pointers()) == [SOUND]


@pytest.mark.full
def test_large_and_deep_metadata_within_the_limits_is_replicated(job):
    job.source.create_table(appends=1)
    files = job.source.files()
    extra = f'{"[" * 400}"{"x" * (8 * MIB)}"{"]" * 400}'
    write_metadata(files, gzip.compress(with_member(files, extra)))

    job.run("--jobs", "2", launcher=caps.LAUNCHER)

    assert job.target.files().metadata["extra"] == json.loads(extra)


def aliases(first, levels):
    lines = (f"a{at + 1}: &a{at + 1} [{f'*a{at}, ' * 10}]" for at in range(levels))
    return "\n".join([f"a0: &a0 {first}", *lines])


@pytest.mark.parametrize(
    "text",
    [
        "a: " + "[" * 40 + "]" * 40,
        "a: &a [*a]",
        pytest.param(aliases("x", 12), marks=pytest.mark.full),
        aliases("x" * 100_000, 5),
    ],
    ids=["deep", "circular", "many values", "long values"],
)
def test_a_config_past_a_limit_is_refused(tmp_path, text):
    config = tmp_path / "lake.yaml"
    config.write_text(text)

    result = program.run("run", "job", "-c", config, exit_code=2, launcher=caps.LAUNCHER)

    assert "lake.yaml:" in result.stderr
    assert "too large or nested too deeply" in result.stderr

"""Makes PyArrow's files claim other writers, which the tests have no way to run."""

import io

import pyarrow.orc
import pyarrow.parquet

from support import storage

_ORC_FROM_CPP, _ORC_FROM_JAVA = b"\x48\x01", b"\x48\x00"  # Field 9 of the footer.
_ORC_WRITER_VERSION = b"\x30"  # Field 6 of the postscript.
_ORC_JAVA_VERSIONS = {"HIVE_8732": 1, "HIVE_13083": 4, "ORC_135": 6}


def claim_orc_java(location, version):
    """For a file without compression."""
    content = storage.read(location)
    content = _replace_last(content, _ORC_FROM_CPP, _ORC_FROM_JAVA)
    claimed = _ORC_WRITER_VERSION + bytes([_ORC_JAVA_VERSIONS[version]])
    content = _replace_last(content, _ORC_WRITER_VERSION + b"\x06", claimed)
    file = pyarrow.orc.ORCFile(io.BytesIO(content))
    assert (file.writer, file.writer_version) == ("ORC_JAVA", version)
    storage.write(location, content)


def claim_parquet_writer(location, created_by):
    content = storage.read(location)
    real = pyarrow.parquet.read_metadata(io.BytesIO(content)).created_by
    assert len(created_by) <= len(real)
    storage.write(
        location, _replace_last(content, real.encode(), created_by.ljust(len(real)).encode())
    )


def write_parquet_with_keys(location, rows, keys, **options):
    table = pyarrow.table(rows)
    output = io.BytesIO()
    with pyarrow.parquet.ParquetWriter(
        output, table.schema, store_schema=False, **options
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(keys)
    storage.write(location, output.getvalue())


def _replace_last(content, old, new):
    before, found, after = content.rpartition(old)
    assert found
    return before + new + after

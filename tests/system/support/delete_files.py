"""Reads position-delete files and Puffin footers."""

import io
import json

import pyarrow.orc
import pyarrow.parquet

from . import storage
from .table_files import avro_records

FILE_PATH_FIELD = 2147483546
PUFFIN_MAGIC = b"PFA1"


def position_delete_rows(file):
    if file["file_format"].upper() == "AVRO":
        return avro_records(file["file_path"])
    reader = pyarrow.orc if file["file_format"].upper() == "ORC" else pyarrow.parquet
    return reader.read_table(io.BytesIO(storage.read(file["file_path"]))).to_pylist()


def path_bounds(file):
    """The lower and upper bound that a manifest entry records for the `file_path` column."""

    def bound(name):
        values = {pair["key"]: pair["value"] for pair in file.get(name) or []}
        return values[FILE_PATH_FIELD].decode() if FILE_PATH_FIELD in values else None

    return bound("lower_bounds"), bound("upper_bounds")


def deletion_vector(file):
    start = file["content_offset"]
    return storage.read(file["file_path"])[start : start + file["content_size_in_bytes"]]


def puffin_blobs(location):
    """The footer's blobs by offset, or None for a file that is not framed as Puffin."""
    content = storage.read(location)
    if not content.startswith(PUFFIN_MAGIC):
        return None
    assert content.endswith(PUFFIN_MAGIC)
    length = int.from_bytes(content[-12:-8], "little")
    assert content[-16 - length : -12 - length] == PUFFIN_MAGIC
    return {blob["offset"]: blob for blob in json.loads(content[-12 - length : -12])["blobs"]}

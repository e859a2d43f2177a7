"""Reads and writes a location as Iceberg spells it, on local disk or in a test's bucket."""

import os
import re
from contextlib import contextmanager, suppress
from pathlib import Path

_server_of_bucket = {}


def new_bucket(server, name=None):
    name = server.create_bucket(name)
    _server_of_bucket[name] = server
    return f"s3://{name}"


def canonical(location):
    """One spelling for each place: `/x` for local files and `s3://` for objects."""
    return re.sub(r"^s3[an]://", "s3://", re.sub(r"^file:/+", "/", str(location)))


def is_inside(location, folder):
    return canonical(location).startswith(canonical(folder).rstrip("/") + "/")


def local_path(location):
    return Path(canonical(location))


def server_of(location):
    """The MinIO server that holds the location, or None for a local one."""
    bucket = re.match(r"s3://([^/]+)", canonical(location))
    return _server_of_bucket[bucket[1]] if bucket else None


def object_address(location):
    bucket, _, key = canonical(location).removeprefix("s3://").partition("/")
    return {"Bucket": bucket, "Key": key}


def read(location):
    if server := server_of(location):
        return server.s3.get_object(**object_address(location))["Body"].read()
    return local_path(location).read_bytes()


def write(location, content):
    if server := server_of(location):
        server.s3.put_object(**object_address(location), Body=content)
    else:
        path = local_path(location)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        # Hadoop would check the new content against the checksum of the old.
        path.with_name(f".{path.name}.crc").unlink(missing_ok=True)


def delete(location):
    if server := server_of(location):
        server.s3.delete_object(**object_address(location))
    else:
        local_path(location).unlink()


def cut_short(location):
    write(location, read(location)[:-20])


def flip_a_byte(location):
    """Near the end, where an Avro file has its records, not its header's free text."""
    content = bytearray(read(location))
    content[-30] ^= 0xFF
    write(location, bytes(content))


def listing(folder):
    """Maps each file under the folder to a value that changes whenever the file is written."""
    if server := server_of(folder):
        bucket, key = object_address(folder).values()
        pages = server.s3.get_paginator("list_objects_v2").paginate(
            Bucket=bucket, Prefix=f"{key}/" if key else ""
        )
        return {
            f"s3://{bucket}/{item['Key']}": (item["ETag"], item["LastModified"])
            for page in pages
            for item in page.get("Contents", [])
        }
    found = {}
    for parent, _, names in os.walk(local_path(folder)):
        for path in (Path(parent, name) for name in names):
            with suppress(FileNotFoundError):  # A running serac renames its staged files.
                stat = path.stat()
                found[str(path)] = (stat.st_ino, stat.st_size, stat.st_mtime_ns)
    return found


@contextmanager
def unreachable(folder):
    """Takes every file under the folder away, so that a reader that needs one fails."""
    if server_of(folder):
        contents = {location: read(location) for location in listing(folder)}
        for location in contents:
            delete(location)
        try:
            yield
        finally:
            for location, content in contents.items():
                write(location, content)
    else:
        path = local_path(folder)
        hidden = path.rename(path.with_name(f"{path.name}.hidden"))
        try:
            yield
        finally:
            hidden.rename(path)

"""Steps of the tests that damage files, and then check, salvage or rebuild tables."""

import io
import os
import pty
import shutil
import subprocess

import pyarrow.orc
import pyarrow.parquet

from stream.readers import duckdb_rows, files_of, main_history
from support import program, storage
from support.environment import SERAC
from support.sites import ORDERS
from support.table_files import avro_records


def fsck(job, *flags, site=None, scope=ORDERS, **options):
    """Of the job's source, unless another `site` is given."""
    tables = f"{(site or job.source).name}:{scope}"
    return program.run("fsck", tables, "-c", job.write_config(), "--json", *flags, **options)


def salvage(job, way, *flags, **options):
    return fsck(job, "--salvage", way, "--yes", *flags, **options)


def rebuild(job, *flags, site=None, **options):
    """Of the job's target, unless another `site` is given."""
    name = (site or job.target).name
    return program.run("rebuild", name, name, "-c", job.write_config(), "--json", *flags, **options)


def run_at_terminal(*arguments, answers):
    """Runs serac as a user would who types the `answers`."""
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, "".join(f"{answer}\n" for answer in answers).encode())
        done = subprocess.run(
            [SERAC, *arguments], stdin=terminal, capture_output=True, text=True, timeout=60
        )
    finally:
        os.close(keyboard)
        os.close(terminal)
    return program.Result(done.returncode, done.stdout, done.stderr)


def lose_catalog(site):
    """Deletes a SQLite catalog, and returns each table's metadata location in it."""
    pointers = site.pointers()
    for path in site.folder.glob("catalog.db*"):
        path.unlink()
    vars(site).pop("catalog", None)
    return pointers


def forget_checksums(site):
    """Leaves a replica as the versions without checksums made it."""
    shutil.rmtree(storage.local_path(f"{site.files().location}/metadata/serac-checksums"))


def rot(location):
    """Makes a file's first page or block undecodable, and keeps its size and its time."""
    before = None if storage.server_of(location) else storage.local_path(location).stat()
    content = bytearray(storage.read(location))
    start = content.index(content[-16:]) + 16 if location.endswith(".avro") else 4
    # An ORC file begins with an index, which readers may skip.
    is_orc = location.endswith(".orc")
    length = pyarrow.orc.ORCFile(io.BytesIO(content)).content_length - start if is_orc else 20
    content[start : start + length] = b"\xff" * length
    storage.write(location, bytes(content))
    if before:
        os.utime(storage.local_path(location), ns=(before.st_atime_ns, before.st_mtime_ns))


def rot_a_value(location):
    """Changes a payload of `rows` in a file that still decodes."""
    content = bytearray(storage.read(location))
    payload = pyarrow.parquet.read_table(io.BytesIO(content))["payload"][0].as_py()
    content[content.index(payload)] ^= 1
    storage.write(location, bytes(content))
    assert pyarrow.parquet.read_table(io.BytesIO(content))["payload"][0].as_py() != payload


def empty(location):
    storage.write(location, b"")


def snapshot_ids(site, name=ORDERS):
    """Those of main, oldest first."""
    return main_history(site.files(name))[::-1]


def added_by(site, index, name=ORDERS):
    """The files that one of main's snapshots has added, by the kinds that fsck reports."""
    files = site.files(name)
    snapshot = files.snapshots[snapshot_ids(site, name)[index]]
    manifest = next(
        each["manifest_path"]
        for each in avro_records(snapshot["manifest-list"])
        if each["added_snapshot_id"] == snapshot["snapshot-id"] and each["added_files_count"]
    )
    entries = (entry for entry in avro_records(manifest) if entry["status"] == 1)
    return {
        "manifest-list": snapshot["manifest-list"],
        "manifest": manifest,
        "data": next(entries)["data_file"]["file_path"],
    }


def current_paths(files, content, file_format=None):
    return sorted(
        {
            file["file_path"]
            for file in files_of(files)
            if file["content"] == content and file_format in (None, file["file_format"].lower())
        }
    )


def problems(report, field):
    """Maps the path of each problem to one of its fields."""
    found = {storage.canonical(each["path"]): each[field] for each in report["problems"]}
    assert len(found) == len(report["problems"]), report["problems"]
    assert all(each["reason"] for each in report["problems"])
    return found


def revives_rows(report):
    return any("come back" in loss for loss in report["losses"])


def assert_ids(site, ids):
    """By PyIceberg and by DuckDB."""
    assert site.ids() == ids
    assert sorted(row["id"] for row in duckdb_rows(site.files())) == ids

"""With `engine: spark`, workers rewrite and check an extract's files."""

import base64
import json
import math

import pyarrow as pa
import pytest

from servers.spark_cluster import SparkCluster
from stream.readers import files_of
from support import storage

from .job import MASK_KEY, Extract, append, create_people, create_table, people, shown

KEYS = {"SERAC_MASK_KEYS": json.dumps(["another job's key", MASK_KEY])}
ON_SPARK = ("--engine", "spark", "--depth", "bytes")


@pytest.fixture
def masked(job, table):
    """Returns the rows that the extract is to have."""
    append(table, people(range(4, 8)))
    job.set_rule(where="region = 'eu'", mask={"email": "hash"})
    job.settings["engine"] = "spark"
    return shown(people(range(0, 8, 2)), hashes=["email"])


def test_workers_filter_and_mask_without_being_sent_the_key(job, masked, workers):
    assert job.run(env=workers.env | KEYS).table["files_copied"] == 2

    tasks = workers.take_tasks()
    assert [task["kind"] for task in tasks] == ["rewrite"] * 2
    for task in tasks:
        packed = pa.BufferReader(base64.b64decode(task["input"]))
        sent = pa.CompressedInputStream(packed, "zstd").read()
        assert b"email" in sent
        assert MASK_KEY.encode() not in sent + json.dumps(task).encode()
    job.assert_holds(masked)


@pytest.mark.parametrize("keys", [None, '["a wrong key"]', MASK_KEY])
def test_workers_without_the_key_write_nothing(job, masked, workers, keys):
    error = job.run(env=workers.env | {"SERAC_MASK_KEYS": keys}, exit_code=1).table["error"]

    assert "SERAC_MASK_KEYS" in error
    assert MASK_KEY not in error
    assert job.target.stored(".parquet") == job.target.pointers() == {}


def test_workers_find_damage_in_rewritten_files_and_in_copies(job, masked, workers):
    create_people(job.source, "sales.plain")
    env = workers.env | KEYS
    job.run(env=env)
    assert workers.take_counts() == {"rewrite": 2, "copy": 1}
    assert set(job.verify(*ON_SPARK, env=env).statuses.values()) == {"consistent"}
    assert workers.take_counts() == {"compare-rows": 2, "compare": 1}
    damaged = [job.data_files()[0], *job.data_files("sales.plain")]
    for path in damaged:
        storage.write(path, storage.read(path)[:4] + bytes(40) + storage.read(path)[44:])

    tables = job.verify(*ON_SPARK, env=env, exit_code=1).tables.values()

    assert [each["path"] for table in tables for each in table["problems"]] == damaged
    job.verify(*ON_SPARK, "--repair", env=env)
    job.assert_holds(masked)


def test_the_manifest_says_the_same_of_a_file_whoever_wrote_it(source, new_site, workers):
    schema = pa.schema([("id", pa.int64()), ("x", pa.float64()), ("y", pa.float64())])
    create_table(source, schema, [{"id": n, "x": math.nan if n else 1, "y": n} for n in range(4)])
    found = {}
    for engine in ("local", "spark"):
        job = Extract(source, new_site(engine), engine=engine)
        job.set_rule(where="id < 3")
        job.run(env=workers.env)
        (file,) = files_of(job.target.files())
        found[engine] = file | {"file_path": storage.read(file["file_path"])}

    assert workers.take_counts() == {"rewrite": 1}
    assert found["spark"] == found["local"]
    assert [each["value"] for each in found["spark"]["nan_value_counts"]] == [2, 0]


@pytest.mark.full
def test_on_a_real_cluster(job, masked):
    with SparkCluster(KEYS) as cluster:
        job.run(env=cluster.environment)
        assert job.verify(*ON_SPARK, env=cluster.environment).table["status"] == "consistent"
        applications = cluster.status()

    assert len(applications["completedapps"] + applications["activeapps"]) == 2
    job.assert_holds(masked)

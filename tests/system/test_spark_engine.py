"""`serac worker` by itself, and `--engine spark` on a standalone cluster with two workers."""

import json
import os
import subprocess
import sys
import threading

import pytest

from servers.spark_cluster import SPARK_HOME, SparkCluster, command_line, family
from support import hard_tables, program, storage
from support.continuous import wait_gently
from support.environment import JAVA_HOME, SERAC
from support.job import Job
from support.program import Result
from support.proxy import Fault
from support.service import Service
from support.sites import ORDERS
from support.table_files import DATA

CONTENTS = {"a.parquet": b"first", "deeper/b.parquet": b"the second"}


def credentials(server):
    return {key: value for key, value in server.properties.items() if "access-key" in key}


def worker_environment(source_server, target_server):
    return {
        "SERAC_SOURCE_PROPERTIES": json.dumps(credentials(source_server)),
        "SERAC_TARGET_PROPERTIES": json.dumps(credentials(target_server)),
    }


def write_shard(source, target):
    """Puts `CONTENTS` in the source, and returns a shard that copies them."""

    def mounts(site):
        properties = {"s3.endpoint": site.minio.endpoint} if site.minio else {}
        return [{"prefix": "", "properties": properties}]

    files = []
    for name, content in CONTENTS.items():
        origin = f"{source.warehouse}/{name}"
        storage.write(origin, content)
        copy = {"kind": "copy", "from": origin, "to": f"{target.warehouse}/{name}"}
        files.append(copy | {"size": len(content)})
    sides = {"source": mounts(source), "target": mounts(target), "roots": [target.warehouse]}
    return {"version": 2, "shard": 7, **sides, "tasks": files}


def run_worker(shard, exit_code=0, env=None):
    text = shard if isinstance(shard, str) else json.dumps(shard)
    done = subprocess.run(
        [SERAC, "worker"],
        input=text,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == exit_code, done.stdout + done.stderr
    return Result(done.returncode, done.stdout, done.stderr)


def copiers_below(pid):
    return [each for each in family(pid) if command_line(each) == [str(SERAC), "worker"]]


def copies_in(site):
    return {name: storage.read(f"{site.warehouse}/{name}") for name in CONTENTS}


@pytest.fixture
def shard(source, target):
    return write_shard(source, target)


def test_a_worker_copies_its_shard_once(shard, target):
    first = json.loads(run_worker(shard).stdout)
    stored = target.stored()
    second = json.loads(run_worker(shard).stdout)

    assert first["shard"] == second["shard"] == 7
    assert [(each["copied"], each["size"]) for each in first["tasks"]] == [(True, 5), (True, 10)]
    assert [(each["copied"], each["size"]) for each in second["tasks"]] == [(False, 5), (False, 10)]
    assert copies_in(target) == CONTENTS
    assert target.stored() == stored


def test_a_worker_takes_credentials_from_its_environment(s3_source, s3_target):
    shard = write_shard(s3_source, s3_target)
    # With no result, Spark tries again, perhaps on a machine that has the right ones.
    assert run_worker(shard, exit_code=1).stdout == ""

    env = {
        "AWS_ACCESS_KEY_ID": s3_source.minio.access_key,
        "AWS_SECRET_ACCESS_KEY": s3_source.minio.secret_key,
        "SERAC_TARGET_PROPERTIES": json.dumps(credentials(s3_target.minio)),
    }
    run_worker(shard, env=env)

    assert copies_in(s3_target) == CONTENTS


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"from": "{source}/gone/a.parquet"}, "not-found"),
        ({"size": 4}, "damaged"),
        ({"size": 6}, "damaged"),
        ({"size": -1}, "damaged"),
        ({"to": "{target}-beside/a.parquet"}, "refused"),
        ({"to": "{target}/../a.parquet"}, "refused"),
    ],
)
def test_a_worker_names_the_file_that_it_cannot_copy(shard, source, target, change, fault):
    folders = {"source": source.warehouse, "target": target.warehouse}
    change = {
        key: each if key == "size" else each.format(**folders) for key, each in change.items()
    }
    shard["tasks"][0] |= change

    result = json.loads(run_worker(shard, exit_code=1).stdout)

    assert result["fault"] == fault
    assert "a.parquet" in result["error"]
    assert "tasks" not in result
    assert not list(target.folder.rglob("a.parquet"))


def test_a_worker_replaces_no_file(shard, target):
    storage.write(shard["tasks"][0]["to"], b"other")

    assert json.loads(run_worker(shard, exit_code=1).stdout)["fault"] == "refused"

    assert storage.read(shard["tasks"][0]["to"]) == b"other"


@pytest.mark.parametrize("text", ["", "[]", "{}", "no JSON", '{"version": 2, "tasks": ['])
def test_a_worker_rejects_what_is_no_shard(text):
    result = run_worker(text, exit_code=1)

    assert "shard" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("change", "exit_code", "named"),
    [
        ({"version": 1}, 2, "version 1"),
        ({"tasks": [{"kind": "copy", "size": 1}]}, 1, "from"),
        ({"tasks": [{"kind": "delete"}]}, 2, "delete"),
    ],
)
def test_a_worker_rejects_a_shard_that_it_cannot_read(shard, target, change, exit_code, named):
    assert named in run_worker(shard | change, exit_code).output

    assert target.stored() == {}


def test_a_worker_does_not_repeat_malformed_credentials(shard):
    env = {"SERAC_TARGET_PROPERTIES": '{"s3.secret-access-key": "hush-hush"'}

    result = run_worker(shard, exit_code=2, env=env)

    assert "SERAC_TARGET_PROPERTIES" in result.stderr
    assert "hush" not in result.output


def test_a_worker_ends_with_the_task_that_started_it():
    with subprocess.Popen(["sh", "-c", '"$0" worker; exit', SERAC], stdin=subprocess.PIPE) as task:
        task.stdin.write(b" " * (1 << 20))  # More than a pipe holds, so the worker has started.
        (copier,) = copiers_below(task.pid)
        task.kill()

        wait_gently(lambda: not command_line(copier), "the worker has ended")


@pytest.mark.parametrize("variable", ["SPARK_HOME", "PATH"])
def test_a_missing_spark_submit_is_named(job, tmp_path, variable):
    job.source.create_table()
    env = {"SPARK_HOME": None, variable: str(tmp_path / "nowhere")}

    error = job.run("--engine", "spark", env=env, exit_code=1).table["error"]

    assert "spark-submit" in error
    assert "SPARK_HOME" in error
    assert job.target.pointers() == {}


@pytest.mark.parametrize(("flags", "kind"), [((), "compare"), (("--scrub",), "checksum")])
def test_workers_do_a_byte_check(job, workers, flags, kind):
    job.source.create_table(appends=3)
    job.settings["engine"] = "spark"
    job.run(env=workers.env)
    assert workers.take_counts() == {"copy": 3}
    on_spark = (*flags, "--engine", "spark", "--depth", "bytes")
    assert job.verify(*on_spark, env=workers.env).table["status"] == "consistent"
    assert workers.take_counts() == {kind: 3}
    damaged, *_ = job.target.files().live_files()
    storage.flip_a_byte(damaged)

    report = job.verify(*on_spark, env=workers.env, exit_code=1).table

    assert [each["path"] for each in report["problems"]] == [damaged]
    workers.take_tasks()
    assert report == job.verify(*flags, "--depth", "bytes", env=workers.env, exit_code=1).table
    assert workers.take_tasks() == []


def test_workers_tell_a_damaged_source_from_a_damaged_replica(job, workers):
    job.source.create_table()
    job.run()
    damaged, *_ = job.source.files().live_files()
    storage.flip_a_byte(damaged)

    result = job.verify("--engine", "spark", "--depth", "bytes", env=workers.env, exit_code=1)

    assert [(each["path"], each["side"]) for each in result.table["problems"]] == [
        (damaged, "source")
    ]


@pytest.mark.parametrize("flags", [(), ("--scrub",)])
def test_a_check_fails_if_the_workers_reach_another_store(s3_job, workers, minio, flags):
    s3_job.source.create_table()
    s3_job.run()
    minio.s3.create_bucket(Bucket=storage.object_address(s3_job.target.warehouse)["Bucket"])
    for path in s3_job.target.files().live_files():
        minio.s3.put_object(**storage.object_address(path), Body=storage.read(path))
    env = workers.env | worker_environment(minio, minio)
    env["SERAC_TARGET_PROPERTIES"] = json.dumps(minio.properties)

    on_spark = (*flags, "--engine", "spark", "--depth", "bytes")
    report = s3_job.verify(*on_spark, env=env, exit_code=1).table

    assert (report["status"], report["problems"]) == ("failed", [])
    assert "both must reach the same storage" in report["error"]


def test_workers_neither_set_a_table_aside_nor_restore_one(job, workers):
    job.source.create_table()
    job.settings["engine"] = "spark"
    job.run(env=workers.env)
    job.target.append([7])
    job.source.append([2])
    workers.take_tasks()

    job.run("--overwrite", env=workers.env)
    assert [
        storage.is_inside(each["from"], job.source.warehouse) for each in workers.take_tasks()
    ] == [True]
    job.source.append([3])
    program.run(
        "restore", "job", ORDERS, "-c", job.write_config(), "--overwrite", "--yes", env=workers.env
    )

    assert workers.take_tasks() == []
    assert job.source.ids() == [0, 1, 2]


@pytest.fixture(scope="module")
def started_cluster(minio, other_minio):
    with SparkCluster(worker_environment(minio, other_minio)) as cluster:
        yield cluster


@pytest.fixture
def cluster(started_cluster):
    started_cluster.replace_dead_workers()
    wait_gently(lambda: not started_cluster.status()["activeapps"], "the cluster is free")
    return started_cluster


@pytest.fixture
def scratch(tmp_path):
    """serac's TMPDIR, where it keeps the shards and the driver's log."""
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"


@pytest.fixture
def submitting(cluster, scratch):
    return cluster.environment | {"TMPDIR": str(scratch)}


@pytest.fixture
def s3_job(s3_source, s3_target):
    return Job(s3_source, s3_target)


@pytest.fixture
def gate(watch, s3_target):
    """Until it is set, uploads of data files wait. Those that have waited are then cut off."""
    opened = threading.Event()

    def hold(request):
        # serac writes the delete files itself.
        if request.is_data_upload and "deletes" not in request.location and not opened.is_set():
            opened.wait()
            return Fault.RESET
        return None

    watch(s3_target).interfere = hold
    yield opened
    opened.set()


def wait_until_all_copy(cluster, run):
    def all_copy():
        assert run.poll() is None, run.communicate()
        return all(map(copiers_below, cluster.worker_pids))

    wait_gently(all_copy, "every Spark worker runs a serac worker")


def contents_below(*folders):
    paths = (path for folder in folders for path in storage.listing(folder))
    return {path: storage.read(path) for path in paths}


@pytest.mark.full
def test_a_run_outlives_a_worker(spark, s3_job, cluster, submitting, gate):
    spark.attach(s3_job.source)
    table = hard_tables.SparkTable(spark, s3_job.source, ORDERS)
    hard_tables.position_deletes(table, "parquet")
    table.insert(8, 12)
    table.insert(12, 16)

    with s3_job.started("--engine", "spark", "--json", env=submitting) as run:
        wait_until_all_copy(cluster, run)
        cluster.kill_worker(cluster.worker_pids[0])
        gate.set()
        output, errors = run.communicate(timeout=180)

    assert run.returncode == 0, output + errors
    assert json.loads(output)["tables"][0]["files_copied"] == table.files().file_count()
    assert cluster.status()["aliveworkers"] == 1
    s3_job.assert_replicated()
    with storage.unreachable(s3_job.source.warehouse):
        assert s3_job.target.ids() == [each for each in range(16) if each not in (1, 2, 6)]


@pytest.mark.full
def test_no_credential_reaches_a_command_line_a_shard_or_a_log(
    s3_job, cluster, submitting, scratch, gate, tmp_path
):
    s3_job.source.create_table(appends=4)
    s3_job.source.storage_properties["gcs.oauth2.token"] = "unused-secret"

    with s3_job.started("--engine", "spark", env=submitting) as run:
        wait_until_all_copy(cluster, run)
        processes = [each for pid in (run.pid, *cluster.worker_pids) for each in family(pid)]
        texts = {pid: " ".join(command_line(pid)).encode() for pid in processes}
        texts |= contents_below(scratch)
        (shards,) = (path.read_text() for path in scratch.glob("*/*.shards"))
        (log,) = scratch.glob("*/log")
        (tmp_path / "driver.log").hardlink_to(log)
        gate.set()
        output, errors = run.communicate(timeout=180)

    assert run.returncode == 0, output + errors
    listed = [file["from"] for line in shards.splitlines() for file in json.loads(line)["tasks"]]
    assert sorted(listed) == sorted(s3_job.source.files().live_files(DATA))
    wait_gently(lambda: cluster.status()["coresused"] == 0, "the executors have ended")
    logs = [tmp_path / "driver.log", cluster.folder / "server.log"]
    logs += cluster.folder.glob("worker-*/app-*/*/std*")
    texts |= {path: path.read_bytes() for path in logs}
    assert b"Finished task" in texts[logs[0]]
    assert any(b"Finished task" in texts[path] for path in logs[2:])
    secrets = [*credentials(s3_job.source.minio).values(), "unused-secret"]
    secrets += credentials(s3_job.target.minio).values()
    assert [
        place for place, text in texts.items() if any(s.encode() in text for s in secrets)
    ] == []
    assert list(scratch.glob("serac-*")) == []


@pytest.mark.full
def test_nothing_outlives_a_killed_serac(s3_job, cluster, submitting, scratch, gate):
    s3_job.source.create_table(appends=4)

    with s3_job.started("--engine", "spark", env=submitting) as run:
        wait_until_all_copy(cluster, run)
        driver = family(run.pid)[1:]
        copiers = [each for pid in cluster.worker_pids for each in copiers_below(pid)]
        run.kill()

    assert driver
    wait_gently(lambda: not any(map(command_line, driver)), "the driver has ended")
    wait_gently(lambda: not any(map(command_line, copiers)), "serac's workers have ended")
    wait_gently(lambda: not cluster.status()["activeapps"], "the cluster is free")
    assert list(scratch.glob("serac-*")) == []
    assert s3_job.target.pointers() == {}


@pytest.mark.full
def test_a_missing_file_fails_its_table_alone(s3_job, cluster, submitting):
    s3_job.source.create_table()
    s3_job.source.create_table("sales.broken", appends=3)
    lost, *_ = s3_job.source.files("sales.broken").live_files()
    storage.delete(lost)
    before = len(cluster.status()["completedapps"])

    result = s3_job.run("--engine", "spark", env=submitting, exit_code=1)

    assert result.statuses == {ORDERS: "replicated", "sales.broken": "failed"}
    assert lost in result.tables["sales.broken"]["error"]
    assert s3_job.target.pointers().keys() == {ORDERS}
    assert len(s3_job.target.stored(".metadata.json")) == 1
    assert s3_job.target.ids() == [0, 1]
    wait_gently(lambda: not cluster.status()["activeapps"], "the cluster is free")
    assert len(cluster.status()["completedapps"]) == before + 1


@pytest.mark.full
def test_the_service_shows_operations_and_transfers(s3_job, cluster, submitting, tmp_path):
    s3_job.source.create_table(appends=5)
    s3_job.settings["engine"] = "spark"
    files = s3_job.source.files().live_files()
    sizes = {path: file["file_size_in_bytes"] for path, file in files.items()}
    before = len(cluster.status()["completedapps"])

    with Service(tmp_path / "service", "-c", s3_job.write_config(), env=submitting) as service:
        service.api.post("replications/job/start")
        service.api.wait_for_state("job", "complete")
        (operation,) = service.api.items("replications/job/operations")
        transfers = service.api.items(f"operations/{operation['id']}/transfers")
        wait_gently(
            lambda: len(cluster.status()["completedapps"]) == before + 1,
            "the job has given the cluster back",
        )

    assert (operation["type"], operation["status"]) == ("CREATE", "replicated")
    assert (operation["files"], operation["bytes"]) == (5, sum(sizes.values()))
    assert {each["source"]: each["bytes"] for each in transfers} == sizes
    assert {each["target"] for each in transfers} == s3_job.target.files().live_files().keys()
    s3_job.assert_replicated()


def run_on_local_spark(job, env, master="local[1]"):
    """The workers inherit `env`, which is meant to fail them. Returns the table's error."""
    job.source.create_table()
    spark = {
        "JAVA_HOME": str(JAVA_HOME),
        "SPARK_HOME": str(SPARK_HOME),
        "PYSPARK_PYTHON": sys.executable,
        "SERAC_SPARK_ARGS": f"--master {master} --conf spark.ui.enabled=false",
    }
    error = job.run("--engine", "spark", env=spark | env, exit_code=1).table["error"]
    assert job.target.pointers() == {}
    return error


@pytest.mark.full
def test_copies_in_another_store_are_not_committed(s3_job, minio):
    minio.s3.create_bucket(Bucket=storage.object_address(s3_job.target.warehouse)["Bucket"])
    env = worker_environment(minio, minio)
    env["SERAC_TARGET_PROPERTIES"] = json.dumps(minio.properties)

    assert "does not see" in run_on_local_spark(s3_job, env)


@pytest.mark.full
def test_a_workers_complaint_reaches_the_user(s3_job, minio):
    error = run_on_local_spark(s3_job, worker_environment(minio, minio))

    assert s3_job.target.warehouse in error
    assert "InvalidAccessKeyId" in error


@pytest.mark.full
def test_a_missing_worker_program_is_named(job, tmp_path):
    missing = str(tmp_path / "no-serac")

    assert missing in run_on_local_spark(job, {"SERAC_WORKER": missing})


@pytest.mark.full
def test_spark_submits_complaint_reaches_the_user(job):
    assert "Master must" in run_on_local_spark(job, {}, master="nonsense")


@pytest.mark.full
def test_a_cluster_without_workers_is_given_up_on(job):
    job.source.create_table()
    with SparkCluster({}, workers=0) as cluster:
        arguments = f"--master {cluster.url} --conf spark.serac.executorWaitSeconds=3"
        env = cluster.environment | {"SERAC_SPARK_ARGS": arguments}

        error = job.run("--engine", "spark", exit_code=1, env=env).table["error"]

    assert "no executor has taken a task for 3 seconds" in error
    assert not job.target.pointers()

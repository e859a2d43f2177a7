"""A run that is killed or stopped leaves a readable replica, and the next one finishes it."""

import itertools
import signal
import threading

import pytest

from support import storage
from support.audit import assert_replica
from support.environment import TOOLS, wait_until
from support.job import Job
from support.proxy import Fault
from support.sites import MULTIPART_BYTES, ORDERS, HadoopSite, Site, rows

KILLED = -signal.SIGKILL
OLD_IDS, NEW_IDS = [0], [0, 1, 2]


@pytest.fixture
def interrupted_jobs(source, new_site):
    """Yields jobs without end, each to a fresh target that holds `OLD_IDS` and lacks `NEW_IDS`."""
    source.create_table(appends=1)
    old = source.pointers()[ORDERS]
    source.append([1])
    source.append([2])
    new = source.pointers()[ORDERS]
    numbers = itertools.count()

    def jobs(kind, **servers):
        while True:
            job = Job(source, new_site(f"target_{next(numbers)}", kind, **servers))
            source.point(ORDERS, old)
            job.run()
            source.point(ORDERS, new)
            yield job

    return jobs


def assert_next_run_finishes(job):
    finished = job.target.stored(".parquet")

    report = job.run().table

    assert report["files_copied"] == job.source.files().file_count() - len(finished)
    assert finished.items() <= job.target.stored().items()
    assert_replica(job.source.files(), job.target.files())
    assert job.target.stored() == storage.listing(job.target.warehouse), "staged files remain"


def wait_while_running(process, condition):
    wait_until(lambda: condition() or process.poll() is not None, "the copy is under way")


def killer(calls, count, log):
    """Kills serac as one of its threads starts its `count`th call of any one of these kinds."""
    injection = f"--inject={calls}:signal=KILL:when={count}"
    return [TOOLS / "strace", "--follow-forks", f"--output={log}", f"--trace={calls}", injection]


@pytest.mark.parametrize("kind", [Site, HadoopSite])
@pytest.mark.parametrize(
    "calls", ["/^p?write", "/^(rename|link)", "/sync", "/^(unlink|rmdir|mkdir)"]
)
def test_a_kill_before_any_change_to_the_disk(interrupted_jobs, tmp_path, kind, calls):
    for count, job in enumerate(interrupted_jobs(kind), 1):
        launcher = killer(calls, count, tmp_path / "trace")
        if job.run(launcher=launcher, exit_code=(0, KILLED)).exit_code == 0:
            break
        assert job.target.ids() in (OLD_IDS, NEW_IDS)
        assert_next_run_finishes(job)
    assert count > 1


@pytest.mark.parametrize("kind", [Site, HadoopSite])
def test_a_kill_during_any_upload(interrupted_jobs, minio, watch, kind):
    for count, job in enumerate(interrupted_jobs(kind, minio=minio), 1):
        proxy = watch(job.target)
        if not run_until_write(job, proxy, count):
            break
        wait_until(lambda proxy=proxy: not proxy.in_flight, "the last requests have landed")
        assert job.target.ids() in (OLD_IDS, NEW_IDS)
        finished = job.target.stored(".parquet")
        proxy.requests.clear()
        assert_next_run_finishes(job)
        assert not finished.keys() & set(proxy.locations("PUT"))
    assert count > len(NEW_IDS)


def run_until_write(job, proxy, count):
    """Kills serac as its `count`th write is on the way, and says whether it came to that."""
    writes, started = itertools.count(1), threading.Event()

    def interfere(request):
        if request.is_write and next(writes) == count:
            started.wait()
            process.kill()

    proxy.interfere = interfere
    # Uploads then finish in order. The next test has them finish out of order.
    with job.started("--jobs", "1") as process:
        started.set()
        _, errors = process.communicate()
    proxy.interfere = lambda request: None
    assert process.returncode in (0, KILLED), errors
    return process.returncode == KILLED


@pytest.mark.parametrize("kind", [Site, HadoopSite])
def test_a_kill_after_one_upload_has_overtaken_another(interrupted_jobs, minio, watch, kind):
    job = next(interrupted_jobs(kind, minio=minio))
    before = job.target.stored(".parquet").keys()
    names = {path.rpartition("/")[2] for path in job.source.stored(".parquet")}
    slow = min(names - {path.rpartition("/")[2] for path in before})
    proxy = watch(job.target)
    proxy.interfere = lambda request: (
        Fault.RESET if request.is_data_upload and request.location.endswith(slow) else None
    )
    with job.started() as process:
        wait_while_running(process, lambda: job.target.stored(".parquet").keys() - before)
        process.kill()
    wait_until(lambda: not proxy.in_flight, "the last requests have landed")
    (overtaker,) = job.target.stored(".parquet").keys() - before
    proxy.interfere = lambda request: None
    proxy.requests.clear()

    assert_next_run_finishes(job)

    # A small file may be sent without asking first, and then the store must turn it down.
    uploads = [each for each in proxy.requests if each.is_data_upload]
    assert {each.status for each in uploads if each.location == overtaker} <= {412}


@pytest.mark.parametrize(
    ("stop", "exit_code"), [(signal.SIGKILL, KILLED), (signal.SIGINT, 130)], ids=["kill", "ctrl-c"]
)
def test_a_first_copy_stopped_half_way_keeps_its_finished_files(job, stop, exit_code):
    table = job.source.create_table(appends=0)
    table.update_spec().add_identity("id").commit()
    table.append(rows(range(100), payload_bytes=32 << 10))

    with job.started("--bandwidth", "128KiB", "--jobs", "2") as process:
        wait_while_running(process, lambda: job.target.stored(".parquet"))
        process.send_signal(stop)
        _, errors = process.communicate()

    assert process.returncode == exit_code, errors
    assert 0 < len(job.target.stored(".parquet")) < 100
    assert not job.target.pointers()
    assert_next_run_finishes(job)


def test_ctrl_c_abandons_a_multipart_upload_cleanly(source, s3_target, watch):
    source.create_table(appends=1, payload_bytes=MULTIPART_BYTES)
    job, proxy = Job(source, s3_target), watch(s3_target)
    held = proxy.hold_until_together(lambda request: request.is_data_upload, float("inf"))

    with job.started() as process:
        wait_while_running(process, lambda: any(each.is_data_upload for each in proxy.requests))
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
        upload = next(each for each in proxy.requests if each.is_data_upload)
        bucket, key = storage.object_address(upload.location).values()
        # Without a prefix, MinIO lists other buckets' uploads too.
        left = s3_target.minio.s3.list_multipart_uploads(Bucket=bucket, Prefix=key).get("Uploads")
        # Not before: MinIO keeps an upload whose part arrives together with the abort.
        held.set()

    assert process.returncode == 130, errors
    assert not left, proxy.requests
    assert not s3_target.pointers()
    assert_next_run_finishes(job)


def test_two_runs_at_once_leave_one_sound_replica(job):
    job.source.create_table(appends=5)

    with job.started() as first, job.started() as second:
        errors = [process.communicate()[1] for process in (first, second)]

    assert sorted([first.returncode, second.returncode]) in ([0, 0], [0, 1]), errors
    job.assert_replicated()
    assert list(job.target.pointers()) == [ORDERS]

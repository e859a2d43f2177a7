"""Real servers that stall, refuse, vanish and restart, and a service that runs for long."""

import itertools
import os
import re
import signal
import statistics
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from failover.remote_site import RemoteSite
from servers.hive import HiveMetastore
from servers.http_proxy import Reply
from servers.link import Link
from servers.rest import RestCatalog
from servers.rest_backend import RestBackend
from support.continuous import Continuous, wait_gently
from support.job import Job
from support.minio import Minio
from support.postgres import Postgres
from support.proxy import Fault
from support.sites import ORDERS, HadoopSite, rows

pytestmark = pytest.mark.full

IMPATIENT = {"http-client.socket-timeout-ms": "1000"}
SOAK_MINUTES = os.environ.get("SOAK_MINUTES", "30")
NO_RETRIES = {"s3.retry.num-retries": "0"}


class BusyRestCatalog(RestCatalog):
    """Answers 503 to the first request of each kind."""

    def _start(self):
        self.refused = set()
        super()._start()

    def _answer(self, request):
        if (kind := (request.method, request.path)) in self.refused:
            return super()._answer(request)
        self.refused.add(kind)
        return Reply(503, {"error": {"message": "Not now.", "type": "Unavailable", "code": 503}})


class ServedSite(HadoopSite):
    """A catalog that only serac reads."""

    def __init__(self, name, folder, kind_of_catalog, uri, minio=None):
        super().__init__(name, folder, minio)
        self.type = kind_of_catalog
        self.properties = {"uri": uri}

    @property
    def catalog_config(self):
        return super().catalog_config | {"type": self.type, "properties": self.properties}


@pytest.fixture
def remote(new_site, minio, postgres):
    with ExitStack() as links:
        yield lambda label: new_site(
            label, RemoteSite, minio=minio, postgres=postgres, start=links.enter_context
        )


@contextmanager
def frozen(pids):
    """Their connections stay open, and the kernel still acknowledges what is sent."""
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


def wait_for_trouble(service):
    def is_reported():
        return service.status()["poll_error"] or service.table().get("error")

    wait_gently(is_reported, "the service reports the fault")


def test_a_stalled_upload_is_given_up_and_sent_again(source, s3_target, watch):
    source.create_table(appends=1)
    proxy = watch(s3_target)
    s3_target.storage_properties |= IMPATIENT
    uploads, ended = itertools.count(), threading.Event()

    def stall_the_first(request):
        if request.is_data_upload and next(uploads) == 0:
            ended.wait()
            return Fault.RESET
        return None

    proxy.interfere = stall_the_first
    job = Job(source, s3_target)
    try:
        job.run()
    finally:
        ended.set()

    assert next(uploads) > 1
    job.assert_replicated()


@pytest.mark.parametrize("fault", [Fault.SLOW_DOWN, Fault.RESET, Fault.DENY], ids=str)
def test_a_lasting_fault_commits_nothing_and_the_next_run_finishes(source, s3_target, watch, fault):
    source.create_table(appends=1)
    proxy = watch(s3_target)
    s3_target.storage_properties["s3.retry.num-retries"] = "1"
    proxy.interfere = lambda request: fault if request.location.endswith(".avro") else None
    job = Job(source, s3_target)

    assert job.run(exit_code=1).table["status"] == "failed"
    assert not s3_target.pointers()

    proxy.interfere = lambda request: None
    job.run()
    job.assert_replicated()


def test_a_silent_store_ends_the_run(source, s3_target):
    source.create_table(appends=1)
    s3_target.storage_properties |= IMPATIENT | NO_RETRIES
    with Link(s3_target.minio.port) as link:
        s3_target.storage_properties["s3.endpoint"] = f"http://127.0.0.1:{link.port}"
        link.cut(silent=True)

        assert "no answer from" in Job(source, s3_target).run(exit_code=1).table["error"]

    assert not s3_target.pointers()


@pytest.mark.parametrize(("kind", "scheme"), [("rest", "http"), ("hive", "thrift")])
def test_a_silent_catalog_ends_the_run(new_site, target, kind, scheme):
    with Link(upstream_port=0) as link:
        link.cut(silent=True)
        address = f"127.0.0.1:{link.port}"
        source = new_site("source", ServedSite, kind_of_catalog=kind, uri=f"{scheme}://{address}")
        source.properties |= IMPATIENT

        assert address in Job(source, target).run(exit_code=1).stderr


def test_a_busy_rest_catalog_is_asked_again(source, new_site, target):
    source.create_table()
    with BusyRestCatalog() as server:
        rest = new_site("rest", ServedSite, kind_of_catalog="rest", uri=server.uri)
        Job(source, rest).run()
        source.append([2])
        for job in (Job(source, rest), Job(rest, target)):
            server.refused.clear()
            assert job.run().table["status"] == "replicated"
            assert server.refused

    assert target.ids() == [0, 1, 2]


def temporary_keys(minio):
    role = {"RoleArn": "arn:aws:iam::123456789012:role/reader", "RoleSessionName": "test"}
    keys = minio.client("sts").assume_role(**role)["Credentials"]
    return {
        "s3.access-key-id": keys["AccessKeyId"],
        "s3.secret-access-key": keys["SecretAccessKey"],
        "s3.session-token": keys["SessionToken"],
    }


def test_vended_credentials_that_run_out_are_replaced(source, new_site, minio, watch, target):
    source.create_table(appends=3)
    old, new = temporary_keys(minio), temporary_keys(minio)
    downloads = itertools.count()
    with RestBackend(storage=minio.properties) as backend, RestCatalog(backend=backend) as server:
        rest = new_site("rest", ServedSite, kind_of_catalog="rest", uri=server.uri, minio=minio)
        Job(source, rest).run()
        rest.storage_properties = {}
        server.vended = old

        def expire_after_one_file(request):
            if request.is_data_download and next(downloads) == 1:
                server.vended = new
            is_valid = request.access_key == server.vended["s3.access-key-id"]
            return None if is_valid else Fault.DENY

        watch(rest).interfere = expire_after_one_file
        result = Job(rest, target).run("--jobs", "1").table

    assert server.vended == new
    assert (result["status"], result["files_copied"]) == ("replicated", 3)
    assert target.ids() == [0, 1, 2]


def test_a_frozen_database_connection_is_replaced(new_site, postgres, target):
    source = new_site("source", postgres=postgres)
    source.jdbc_properties["uri"] += "?socketTimeout=1"
    source.create_table(appends=1)
    with Continuous(Job(source, target)) as service:
        service.wait_for_replica()
        sessions = source.sql(
            "SELECT pid FROM pg_stat_activity"
            " WHERE application_name = 'serac' AND datname = current_database()"
        )
        assert sessions

        with frozen([pid for (pid,) in sessions]):
            source.append([1])
            service.wait_for_replica()

    assert target.ids() == [0, 1]


@pytest.mark.parametrize("side", ["source", "target"])
def test_a_service_catches_up_after_a_site_was_cut_off(remote, side):
    job = Job(remote("source"), remote("target"))
    job.source.create_table(appends=1)
    with Continuous(job) as service:
        service.wait_for_replica()

        with getattr(job, side).cut_off():
            job.source.append([1])
            wait_for_trouble(service)
            assert job.target.ids() == [0]

        service.wait_for_replica()
    job.assert_replicated()


def test_a_service_outlives_crashes_of_its_store_and_its_catalog(source, new_site, tmp_path):
    with Minio(tmp_path / "minio", "crashing") as store, Postgres() as database:
        job = Job(source, new_site("target", minio=store, postgres=database))
        job.target.storage_properties |= NO_RETRIES
        source.create_table(appends=1)
        crashes = [
            (store.__exit__, store.__enter__),
            (lambda: database.stop(signal.SIGQUIT), database.start),
        ]
        with Continuous(job) as service:
            service.wait_for_replica()
            for row, (crash, restart) in enumerate(crashes, 1):
                crash()
                source.append([row])
                wait_for_trouble(service)
                restart()
                service.wait_for_replica()

        assert job.target.ids() == [0, 1, 2]
        job.assert_replicated()


class Chain:
    """Two services in a row, so that the catalog between them is both a target and a source."""

    def __init__(self, source, between, target, start):
        self.source, self.target = source, target
        self.services = [
            start(Continuous(Job(source, between))),
            start(Continuous(Job(between, target))),
        ]
        self.ids = source.ids()
        self.wait_for_replicas()

    def commit(self):
        self.ids.append(len(self.ids))
        self.source.append(self.ids[-1:])

    def wait_for_replicas(self):
        snapshots = self.source.files().snapshots.keys()

        def has_arrived():
            return (
                ORDERS in self.target.pointers()
                and self.target.files().snapshots.keys() == snapshots
            )

        wait_gently(has_arrived, "the commits have passed both services")
        for service in self.services:
            service.wait_for_table("current")
        assert self.target.ids() == self.ids

    def assert_outlives(self, outage):
        copied = self.target.stored(".parquet")
        with outage:
            self.commit()
            for service in self.services:
                wait_for_trouble(service)
                assert service.table()["state"] != "dropped"
                assert service.status()["lag_ms"] > 0
            assert self.target.ids() == self.ids[:-1]

        self.wait_for_replicas()
        self.commit()
        self.wait_for_replicas()
        assert self.target.pointers().keys() == {ORDERS}
        assert copied.items() < self.target.stored(".parquet").items()
        for service in self.services:
            assert service.job.verify("--depth", "bytes").statuses == {ORDERS: "consistent"}


@pytest.fixture(params=["hive", "rest"])
def between(request, source, new_site, start):
    """A real catalog, `server`, behind a `link`. It has a replica of the source's table."""
    if request.param == "hive":
        server = start(HiveMetastore())
        scheme, port = "thrift", server.port
    else:
        server = start(RestBackend())
        scheme, port = "http", start(RestCatalog(backend=server)).port
    link = start(Link(port))
    uri = f"{scheme}://127.0.0.1:{link.port}"
    site = new_site("between", ServedSite, kind_of_catalog=request.param, uri=uri)
    site.server, site.link = server, link
    source.create_table(appends=1)
    Job(source, site).run()
    return site


def test_services_outlive_a_restart_of_their_catalog(source, between, target, start):
    Chain(source, between, target, start).assert_outlives(between.server.crashed())


@pytest.mark.parametrize("silent", [False, True], ids=["hangs up", "stalls"])
def test_services_outlive_a_cut_link_to_their_catalog(source, between, target, start, silent):
    @contextmanager
    def cut():
        between.link.cut(silent=silent)
        yield
        between.link.restore()

    if silent:
        between.properties["http-client.socket-timeout-ms"] = "5000"

    Chain(source, between, target, start).assert_outlives(cut())


def usage_of(process):
    """Memory in KiB, without the program's own mapped files; descriptors; and threads."""
    folder = Path(f"/proc/{process.pid}")
    memory = re.search(r"RssAnon:\s*(\d+)", (folder / "status").read_text())
    return int(memory[1]), *(len(list((folder / each).iterdir())) for each in ("fd", "task"))


def test_memory_and_descriptors_stay_flat_under_commits(source, new_site, minio, postgres, watch):
    """The table keeps its size, so whatever grows is a leak. Every 50th request meets a fault."""
    end = time.monotonic() + 60 * float(SOAK_MINUTES)
    target = new_site("target", minio=minio, postgres=postgres)
    table = source.create_table(properties={"write.metadata.previous-versions-max": "5"})
    proxy = watch(target)
    faults = itertools.cycle([*[None] * 49, Fault.SLOW_DOWN, *[None] * 49, Fault.RESET])
    proxy.interfere = lambda request: next(faults)
    job = Job(source, target, **{"clean-up": {"grace": "5s"}})
    samples = []

    with Continuous(job) as service:
        while time.monotonic() < end or len(samples) < 20:
            table.refresh().overwrite(rows([len(samples)]))
            service.wait_for_replica()
            source.expire_history()
            service.wait_for_replica()
            proxy.requests.clear()
            samples.append(usage_of(service.process))

    job.assert_replicated()
    quarter = len(samples) // 4  # The first is for pools and caches to fill.
    early, late = (
        [statistics.median(column) for column in zip(*part, strict=True)]
        for part in (samples[quarter : 2 * quarter], samples[-quarter:])
    )
    print(f"{len(samples)} rounds; KiB, descriptors and threads went from {early} to {late}")
    assert late[0] <= early[0] * 1.1 + 4096
    assert late[1] <= early[1] + 8
    assert late[2] <= early[2] + 8

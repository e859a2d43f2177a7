"""What a running service tells its operator: limits, monitors' events and the webhook."""

import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support import storage
from support.continuous import Continuous, wait_gently
from support.job import Job
from support.sites import ORDERS, rows


def hours_from_now(first, last):
    now = datetime.now(UTC)
    return "-".join(f"{now + timedelta(hours=each):%H:%M}" for each in (first, last))


@pytest.fixture
def webhook():
    """Refuses its first call, and keeps the others in `alerts`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.has_refused:
                server.alerts.append(body)
            self.send_response(204 if server.has_refused else 400)
            self.end_headers()
            server.has_refused = True

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.alerts, server.has_refused = [], False
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


def test_a_job_is_enforced_outside_its_hours(source, target):
    source.create_table()
    job = Job(source, target, limits={"hours": hours_from_now(2, 3)})
    with Continuous(job) as service:
        service.api.wait_for_state("job", "enforced")
        assert "its hours begin at" in service.status()["reason"]
        assert target.stored() == {}

        job.settings["limits"] = {"hours": hours_from_now(-1, 1)}
        service.command("apply", "-c", job.write_config())
        service.wait_for_replica()
        assert service.status()["state"] == "replicating"


def test_a_job_is_enforced_by_its_bytes_per_day_also_after_a_restart(source, target):
    table = source.create_table(appends=1)
    job = Job(source, target, limits={"bytes-per-day": "64KiB"})
    with Continuous(job) as service:
        service.wait_for_replica()
        table.append(rows([1], payload_bytes=1 << 17))
        service.api.wait_for_state("job", "enforced")
        assert "for today" in service.status()["reason"]
        data_files = target.stored(".parquet")

        table.append(rows([2]))
        service.kill()
        service.start()
        service.api.wait_for_state("job", "enforced")
        assert service.status()["lag_ms"] > 0
        assert target.stored(".parquet") == data_files

        job.settings["limits"] = {"bytes-per-day": "1GiB"}
        service.command("apply", "-c", job.write_config())
        service.wait_for_replica()
    assert target.ids() == [0, 1, 2]


def test_a_monitor_records_each_new_snapshot_once_and_copies_nothing(source, target):
    table = source.create_table(appends=1)
    unwatched = source.create_table("sales.unwatched", appends=0)
    watch = {"source": source.name, "include": [ORDERS], "poll-ms": 100, "start": True}
    with Continuous(Job(source, target, start=False), monitors={"watch": watch}) as service:

        def events():
            return service.api.items("monitors/watch/events")[::-1]

        unwatched.append(rows([0]))
        table.append(rows([1, 2, 3]))
        wait_gently(events, "the append is seen")
        service.kill()
        table.delete("id >= 1")
        service.start()
        wait_gently(lambda: len(events()) >= 2, "the delete is seen")
        added, deleted = events()

    _, append, delete = table.snapshots()
    size = int(append.summary["added-files-size"])
    for event, snapshot, change in ((added, append, "added"), (deleted, delete, "deleted")):
        assert f"{event['namespace']}.{event['table_name']}" == ORDERS
        assert event["time_ms"] == snapshot.timestamp_ms
        assert [event[f"{change}_{each}"] for each in ("records", "files", "bytes")] == [3, 1, size]
    assert target.stored() == {}


def test_the_webhook_hears_once_of_failure_and_lag_and_once_of_their_end(job, source, webhook):
    source.create_table()

    def heard():
        return sorted((each["state"], each["alert"], each["job"]) for each in webhook.alerts)

    service = Continuous(job, "--webhook", webhook.url, "--alert-lag", "2s")
    firing = [("firing", "failure", "job"), ("firing", "lag", "job")]
    data = storage.local_path(f"{source.files().location}/data")
    hidden = data.rename(data.with_name("hidden"))
    with service:
        wait_gently(lambda: len(heard()) >= 2, "both alerts fire")
        assert heard() == firing

        hidden.rename(data)
        wait_gently(lambda: len(heard()) >= 4, "both are resolved")
    assert heard() == [*firing, ("resolved", "failure", "job"), ("resolved", "lag", "job")]

"""Checks: on demand, on a schedule and with repair."""

from support import storage
from support.sites import ORDERS

from .steps import run_check, run_job


def test_a_check_keeps_a_reason_for_each_table_and_can_repair(api, source, target, job):
    source.create_table()
    source.create_table("sales.sound")
    run_job(api)
    assert run_check(api)["status"] == "consistent"
    lost = min(target.files().live_files())
    storage.delete(lost)

    check = run_check(api)
    assert (check["status"], check["table_count"], check["faulty_count"]) == ("inconsistent", 2, 1)
    assert api.status("job")["last_check"] == check
    results = f"checks/{check['id']}/results"
    assert len(api.items(results)) == 2
    (faulty,) = api.items(results, status="inconsistent")
    assert (faulty["table"], faulty["problem_count"]) == (ORDERS, 1)
    assert faulty["problems"][0]["path"] == lost
    assert "missing" in faulty["problems"][0]["reason"]

    repair = run_check(api, repair=True)
    assert (repair["mode"], repair["status"]) == ("repair", "consistent")
    results = api.items(f"checks/{repair['id']}/results")
    assert [file["path"] for table in results for file in table["repaired"]] == [lost]
    job.assert_replicated()


def test_only_the_deepest_check_reads_the_bytes(api, source, target):
    source.create_table()
    run_job(api)
    storage.flip_a_byte(min(target.files().live_files()))
    assert run_check(api, depth="files")["status"] == "consistent"
    assert run_check(api, depth="bytes")["status"] == "inconsistent"
    api.post("replications/job/checks", {"depth": "deep"}, expect=422)


def test_scheduled_checks_find_later_damage(api, source, target):
    def last_check_is(status):
        return lambda job: (job["status"]["last_check"] or {}).get("status") == status

    source.create_table()
    schedule = {"every": "1s", "depth": "bytes"}
    api.patch("replications/job", {"mode": "continuous", "check": schedule, "start": True})
    api.wait_for("replications/job", last_check_is("consistent"))
    storage.flip_a_byte(min(target.files().live_files()))
    job = api.wait_for("replications/job", last_check_is("inconsistent"))
    assert job["status"]["last_check"]["depth"] == "bytes"


def test_pruning_a_job_that_never_ran_forgets_its_checks(api, source):
    source.create_table()
    check = run_check(api)
    api.post("apply", {}, prune="true")
    api.get(f"checks/{check['id']}", expect=404)

"""Storage that is away or gone, under a catalog that still answers."""

import json
import re
import shutil

import pytest

from failover.group import Group, Lake, tables_of
from support import storage
from support.continuous import Continuous, wait_gently
from support.job import Job
from support.sites import ORDERS, HadoopSite

from .steps import lose_a_data_file, wipe

OTHER = "sales.other"


def test_a_lost_target_is_noticed_and_rebuilt_on_request(job, start):
    for name in (ORDERS, OTHER):
        job.source.create_table(name)
    service = start(Continuous(job))
    for name in (ORDERS, OTHER):
        service.wait_for_replica(name)

    wipe(job.target)

    wait_gently(lambda: service.status()["tables"]["failing"] == 2, "the loss is noticed")
    assert (service.status()["recovery_point_ms"], service.status()["poll_error"]) == (None, "")
    assert (service.table()["code"], service.table()["remedies"]) == ("replica-lost", ["overwrite"])
    assert job.target.stored() == {}
    service.command("start", "job", "--overwrite", "*")
    wait_gently(lambda: service.status()["tables"]["current"] == 2, "it is rebuilt")
    job.assert_replicated()


def test_a_replica_without_its_only_metadata_file_is_overwritten(job):
    job.source.create_table()
    storage.delete(job.run().table["metadata_location"])

    assert job.run(exit_code=1).table["code"] == "replica-lost"
    job.run("--overwrite")

    job.assert_replicated()


@pytest.mark.parametrize("way_out", [("run", "--overwrite"), ("verify", "--repair", "--overwrite")])
@pytest.mark.parametrize("lost", ["data", "foreign data", "manifest"])
def test_a_missing_file_beside_a_foreign_commit_has_a_way_out(job, way_out, lost):
    job.source.create_table()
    job.run()
    own = job.target.files().live_files().keys()
    job.target.append([9])
    files = job.target.files()
    choices = {
        "data": own,
        "foreign data": files.live_files().keys() - own,
        "manifest": files.manifests(),
    }
    storage.delete(min(choices[lost]))
    job.source.append([2])

    getattr(job, way_out[0])(*way_out[1:])

    assert job.target.ids() == [0, 1, 2]
    assert len(job.target.displaced()) == 1
    assert job.verify("--depth", "bytes").statuses == {ORDERS: "consistent"}
    job.source.append([3])
    assert job.run().table["files_copied"] == 1


def test_a_namespace_whose_folder_is_empty_is_not_dropped(source, new_site, target):
    for name in (ORDERS, "hr.a", "hr.b"):
        source.create_table(name, appends=1)
    folders = new_site("folders", HadoopSite)
    Job(source, folders, ["*.*"]).run()
    job = Job(folders, target, ["*.*"], **{"on-drop": "drop"})
    job.run()
    namespace = storage.local_path(folders.warehouse) / "sales"
    shutil.rmtree(namespace)
    namespace.mkdir()

    assert job.run().tables[ORDERS]["code"] == "deletion-held"
    assert ORDERS in target.pointers()
    job.run("--confirm-deletions")
    assert ORDERS not in target.pointers()


@pytest.fixture(params=["local", "minio"])
def group(request, new_site):
    servers = [None, None]
    if request.param == "minio":
        servers = map(request.getfixturevalue, ("minio", "other_minio"))
    prod, dr = (
        new_site(name, minio=each) for name, each in zip(("prod", "dr"), servers, strict=True)
    )
    prod.create_table()
    return Group(prod, dr)


def says_ready(site):
    records = [
        each for each in storage.listing(site.warehouse) if re.search(r"/log/\d+\.json$", each)
    ]
    return records and json.loads(storage.read(max(records)))["secondary-state"] == "ready"


@pytest.fixture
def lake(group, start):
    """With no record on its way to either site, where it would outlast a wipe."""
    lake = start(Lake(group))
    lake.wait_until_replicated()
    lake.wait_for_status(secondary_state="ready")
    wait_gently(
        lambda: says_ready(group.prod) and says_ready(group.dr), "both sites have the record"
    )
    return lake


def test_an_empty_secondary_is_not_ready_and_takes_no_plain_failover(group, lake):
    wipe(group.dr)

    lake.wait_for_status(secondary_state="unverified", replicated_through_ms=None)
    report = lake.switch(group.dr, "--hard", "--validate-only")
    assert (report["lacks_tables"], tables_of(report)) == (True, {ORDERS: "missing"})
    assert ORDERS in report["statement"]
    assert lake.switch(group.dr, "--hard", exit_code=1)["status"] == "refused"
    assert lake.switch(group.dr, exit_code=1)["status"] == "refused"
    assert lake.status()["primary"] == group.prod.name


@pytest.mark.parametrize("keeps_catalog", [True, False], ids=["old catalog", "new catalog"])
def test_a_lost_primary_is_rebuilt_and_switched_back_to(group, lake, keeps_catalog):
    prod, dr = group.prod, group.dr
    wipe(prod)
    if not keeps_catalog:
        (prod.folder / "catalog.db").unlink()

    wait_gently(lambda: lake.status()["sites"][0]["error"], "the loss is noticed")
    assert dr.ids() == [0, 1]
    assert not lake.switch(dr, "--hard")["lacks_tables"]
    dr.append([2])
    if keeps_catalog:
        lake.api.wait_for("failover-groups/lake", lambda job: job["status"]["tables"]["failing"])
        lake.command("start", "lake", "--overwrite", "*")
    lake.wait_for_status(secondary_state="ready")

    assert lake.switch(prod)["status"] == "switched"
    assert prod.ids() == [0, 1, 2]


def test_a_site_that_lacks_a_table_loses_none_at_the_other(new_site):
    prod, dr = new_site("prod"), new_site("dr")
    group = Group(prod, dr)
    for name in (ORDERS, OTHER):
        prod.create_table(name)
    group.catch_up()
    group.switch(dr)
    prod.catalog.drop_table(OTHER)
    lose_a_data_file(prod)

    with storage.unreachable(dr.folder):
        assert "--accept-missing" in group.switch(prod, "--hard", exit_code=1)["error"]
        report = group.switch(prod, "--hard", "--accept-missing")
    group.catch_up(exit_code=(0, 1))

    assert tables_of(report)[OTHER] == "missing"
    assert [dr.ids(name) for name in dr.displaced(OTHER)] == [[0, 1]]


def test_a_hard_failover_to_a_site_without_a_record_needs_confirming(new_site):
    prod, dr = new_site("prod"), new_site("dr")
    group = Group(prod, dr)
    prod.create_table()
    group.catch_up()
    wipe(dr)
    (dr.folder / "catalog.db").unlink()

    with storage.unreachable(prod.folder):
        assert group.switch(dr, "--hard", exit_code=1)["lacks_tables"]

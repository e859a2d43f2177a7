"""Checksums tell which side is damaged, and a repair copies only from an intact file."""

import json
from pathlib import Path

import pytest

from failover.group import Group
from support import storage
from support.job import Job
from support.sites import MULTIPART_BYTES, ORDERS, rows
from support.storage import canonical

from .damage_steps import added_by, forget_checksums, problems, rot, rot_a_value
from .restore_steps import State, delete_everything, moment, restore

BYTES = ("--depth", "bytes")
KINDS = ["data", "manifest", "manifest-list"]


@pytest.fixture
def replicated(job):
    job.source.create_table()
    job.run()
    return job


def sides(job, *flags):
    return problems(job.verify(*BYTES, *flags, exit_code=1).table, "side")


def data_file(site, index=0):
    return canonical(added_by(site, index)["data"])


def checksum_records(site):
    return [path for path in site.stored() if "/serac-checksums/" in path]


def table_files(site):
    """Their contents, without serac's own records."""
    return {path: storage.read(path) for path in site.files().reachable()}


@pytest.mark.parametrize("damage", [storage.delete, storage.cut_short, rot])
@pytest.mark.parametrize("kind", KINDS)
def test_damage_to_the_source_is_named_never_spread_and_repaired_when_asked(
    replicated, kind, damage
):
    source, target = replicated.source, replicated.target
    good, replica = State.of(source), table_files(target)
    path = canonical(added_by(source, 0)[kind])
    damage(path)
    damaged = source.stored()

    assert sides(replicated) == {path: "source"}
    refused = replicated.verify(*BYTES, "--repair", exit_code=1).table

    assert (refused["code"], refused["repaired"]) == ("source-damaged", [])
    assert table_files(target) == replica
    assert source.stored() == damaged

    repaired = replicated.verify("--repair-source").table["repaired"]

    assert [(canonical(each["path"]), each["side"]) for each in repaired] == [(path, "source")]
    assert State.of(source) == good
    assert source.ids(snapshot_id=next(iter(source.files().snapshots))) == [0]
    source.append([2])
    replicated.run()
    replicated.assert_replicated()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.full
def test_a_repaired_source_repairs_the_replica_in_turn(replicated, kind):
    storage.delete(added_by(replicated.source, 0)[kind])
    replicated.verify("--repair-source")
    storage.delete(added_by(replicated.target, 0)[kind])

    replicated.verify(*BYTES, "--repair")

    replicated.assert_replicated()


def test_rot_that_still_decodes_is_blamed_on_its_own_side(replicated):
    source, target = replicated.source, replicated.target
    good = State.of(source)
    rot_a_value(data_file(source, 0))
    rot_a_value(data_file(target, 1))
    assert sides(replicated) == {data_file(source, 0): "source", data_file(target, 1): "replica"}

    assert sides(replicated, "--repair") == {data_file(source, 0): "source"}
    assert State.of(target) == good

    replicated.verify("--repair-source")
    assert State.of(source) == good


def test_overwrite_does_not_spread_damage_that_is_known_to_be_the_sources(replicated):
    good = State.of(replicated.target)
    rot(data_file(replicated.source))

    replicated.verify(*BYTES, "--repair", "--overwrite", exit_code=1)

    assert State.of(replicated.target) == good


@pytest.mark.parametrize("flags", [["--repair"], ["--repair", "--overwrite"]], ids=" ".join)
@pytest.mark.parametrize("depth", ["files", "bytes"])
def test_a_lost_file_is_not_replaced_by_a_rotten_one(replicated, depth, flags):
    lost = data_file(replicated.target)
    storage.delete(lost)
    rot_a_value(data_file(replicated.source))

    replicated.verify("--depth", depth, *flags, exit_code=1)

    assert lost not in replicated.target.stored()


def test_a_file_that_is_damaged_on_both_sides_is_left_on_both(replicated):
    paths = data_file(replicated.source), data_file(replicated.target)
    rot(paths[0])
    rot_a_value(paths[1])
    before = list(map(storage.read, paths))

    assert sides(replicated, "--repair", "--repair-source") == {
        paths[0]: "source",
        paths[1]: "replica",
    }

    assert list(map(storage.read, paths)) == before


def test_the_same_damage_on_both_sides_is_found(replicated):
    paths = data_file(replicated.source), data_file(replicated.target)
    for path in paths:
        rot(path)

    assert sides(replicated) == {paths[0]: "source", paths[1]: "replica"}


def test_one_command_repairs_both_sides(replicated):
    good = State.of(replicated.source)
    for site, index in ((replicated.source, 0), (replicated.target, 1)):
        for path in added_by(site, index).values():
            storage.delete(path)

    replicated.verify("--repair", "--repair-source")

    assert State.of(replicated.source) == State.of(replicated.target) == good
    replicated.assert_replicated()


@pytest.mark.parametrize("kind", KINDS)
def test_repairing_the_source_keeps_the_commits_that_the_replica_lacks(replicated, kind):
    replicated.source.append([2])
    storage.delete(added_by(replicated.source, 0)[kind])

    report = replicated.verify("--repair-source", exit_code=1).table

    assert (report["status"], report["problems"]) == ("behind", [])
    assert replicated.source.ids() == [0, 1, 2]
    replicated.run()
    replicated.assert_replicated()


def test_a_restore_does_not_copy_a_rotten_file_of_the_replica(replicated):
    before, rotten = moment(), data_file(replicated.target)
    delete_everything(replicated.source)
    replicated.run()
    rot_a_value(rotten)

    restore(replicated, ORDERS, "--overwrite", at=before, exit_code=1)

    assert replicated.source.ids() == []


def test_a_restore_does_not_keep_a_rotten_file_of_the_source(replicated):
    good, before = State.of(replicated.source), moment()
    rotten = data_file(replicated.source)
    replicated.source.catalog.drop_table(ORDERS)
    rot_a_value(rotten)

    restore(replicated, ORDERS, at=before)

    assert State.of(replicated.source) == good


def test_a_failover_group_knows_the_sides_after_a_switch(new_site):
    group = Group(new_site("prod"), new_site("dr"))
    group.prod.create_table()
    group.catch_up()
    good = State.of(group.prod)
    group.switch(group.dr)
    group.catch_up()
    rot_a_value(data_file(group.dr, 0))
    rot_a_value(data_file(group.prod, 1))

    report = group.command("verify", *BYTES, exit_code=1).table

    expected = {data_file(group.dr, 0): "source", data_file(group.prod, 1): "replica"}
    assert problems(report, "side") == expected
    group.command("verify", "--repair", "--repair-source")
    assert State.of(group.prod) == State.of(group.dr) == good


def test_a_scrub_sends_no_request_to_the_source(s3_source, target, watch):
    s3_source.create_table()
    job = Job(s3_source, target)
    job.run()
    proxy = watch(s3_source)
    (s3_source.folder / "catalog.db").rename(s3_source.folder / "hidden.db")
    report = job.verify("--scrub").table
    assert (report["status"], report["files_checked"]) == ("consistent", 2)
    rot_a_value(data_file(target))

    assert sides(job, "--scrub") == {data_file(target): "replica"}

    assert proxy.requests == []
    assert not (s3_source.folder / "catalog.db").exists()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.full
def test_a_scrub_finds_damage_to_each_kind_of_file(replicated, kind):
    path = canonical(added_by(replicated.target, 1)[kind])
    storage.flip_a_byte(path)

    with storage.unreachable(replicated.source.folder):
        assert sides(replicated, "--scrub") == {path: "replica"}


@pytest.mark.parametrize(
    "size", [8, pytest.param(MULTIPART_BYTES, marks=pytest.mark.full)], ids=["small", "in parts"]
)
def test_a_server_side_copy_has_the_stores_checksum(new_site, minio, watch, size):
    source, target = new_site("source", minio=minio), new_site("target", minio=minio)
    source.create_table(payload_bytes=size)
    proxy = watch(source)
    target.storage_properties = source.storage_properties
    job = Job(source, target)
    job.run()
    assert not any(request.is_data_download for request in proxy.requests)
    good = State.of(source)
    assert job.verify("--scrub").table["status"] == "consistent"
    rot(data_file(source, 0))
    rot(data_file(target, 1))

    assert sides(job, "--scrub") == {data_file(target, 1): "replica"}
    assert sides(job, "--repair") == {data_file(source, 0): "source"}
    assert State.of(target) == good
    job.verify("--repair-source")
    assert State.of(source) == good


@pytest.mark.full
def test_a_server_side_repair_does_not_copy_a_rotten_file(new_site, minio):
    source, target = new_site("source", minio=minio), new_site("target", minio=minio)
    source.create_table()
    job = Job(source, target)
    job.run()
    lost = data_file(target)
    storage.delete(lost)
    rot(data_file(source))

    job.verify("--repair", exit_code=1)

    assert lost not in target.stored()


@pytest.mark.parametrize("side", ["source", "target"])
def test_without_checksums_repair_does_not_guess(replicated, side):
    forget_checksums(replicated.target)
    rot_a_value(data_file(getattr(replicated, side)))
    before = table_files(replicated.source), table_files(replicated.target)

    for flag in ("--repair", "--repair-source"):
        report = replicated.verify(*BYTES, flag, exit_code=1).table

        assert problems(report, "side") == {data_file(replicated.target): "unknown"}
        assert report["code"] == "side-unknown"
        assert (table_files(replicated.source), table_files(replicated.target)) == before

    replicated.verify(*BYTES, "--repair", "--overwrite")
    replicated.assert_replicated()


def test_without_checksums_a_manifest_that_differs_is_not_guessed_at(replicated):
    forget_checksums(replicated.target)
    replica = table_files(replicated.target)
    replicated.source.files().edit_entries(lambda entry: entry["data_file"].update(record_count=5))

    replicated.verify(*BYTES, "--repair", exit_code=1)

    assert table_files(replicated.target) == replica


@pytest.mark.full
def test_without_checksums_a_file_that_is_missing_is_still_repaired(replicated):
    forget_checksums(replicated.target)
    storage.delete(data_file(replicated.target, 0))
    storage.delete(data_file(replicated.source, 1))

    replicated.verify("--repair", "--repair-source")

    replicated.assert_replicated()


def test_the_first_byte_check_records_checksums(replicated):
    source, target = replicated.source, replicated.target
    forget_checksums(target)
    source.append([2])
    replicated.run()

    replicated.verify(*BYTES)

    rot_a_value(data_file(source, 0))
    rot_a_value(data_file(target, 1))
    assert sides(replicated) == {data_file(source, 0): "source", data_file(target, 1): "replica"}


def test_a_scrub_says_that_files_have_no_checksum(replicated):
    forget_checksums(replicated.target)

    report = replicated.verify("--scrub").table

    assert any("checksum" in warning for warning in report["warnings"])
    rot(data_file(replicated.target))
    assert sides(replicated, "--scrub") == {data_file(replicated.target): "replica"}


def test_damage_to_the_checksums_is_blamed_on_no_file(replicated):
    for path in checksum_records(replicated.target):
        storage.flip_a_byte(path)

    replicated.verify("--scrub")
    replicated.verify(*BYTES)

    rot(data_file(replicated.source))
    assert sides(replicated) == {data_file(replicated.source): "source"}


@pytest.mark.full
def test_checksums_outlast_clean_up_and_a_rename(source, target):
    source.create_table(appends=3)
    job = Job(source, target, **{"clean-up": {"grace": "0s"}})
    job.run()
    source.catalog.load_table(ORDERS).delete("id = 0")
    source.expire_history()
    job.run()
    source.catalog.rename_table(ORDERS, "sales.renamed")
    source.catalog.load_table("sales.renamed").append(rows([3]))
    job.run()
    job.run()
    paths = [canonical(path) for path in source.files("sales.renamed").live_files()]
    for path in paths:
        rot_a_value(path)

    assert sides(job) == dict.fromkeys(paths, "source")


def test_clean_up_leaves_no_checksum_of_a_deleted_file(source, target):
    table = source.create_table(appends=1)
    job = Job(source, target, **{"clean-up": {"grace": "0s"}})
    for number in range(4):
        table.refresh().overwrite(rows([number]))
        job.run()
        source.expire_history()
        job.run()

    [record] = checksum_records(target)
    names = {Path(row[0]).name for row in json.loads(storage.read(record))["files"]}
    assert names == {Path(path).name for path in target.stored(".avro") | target.stored(".parquet")}
    rot_a_value(data_file(source, -1))
    assert sides(job) == {data_file(source, -1): "source"}

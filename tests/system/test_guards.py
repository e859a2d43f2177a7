"""What serac refuses to do, and what `--overwrite` keeps when it is told to go on."""

import pytest

from support import storage
from support.job import Job
from support.sites import ORDERS, rows


def foreign_append(job):
    job.source.create_table()
    job.run()
    job.target.append([9])
    job.source.append([2])


def foreign_property(job):
    job.source.create_table()
    job.run()
    job.target.catalog.load_table(ORDERS).transaction().set_properties(a="b").commit_transaction()
    job.source.append([2])


def foreign_append_while_the_source_stands_still(job):
    job.source.create_table()
    job.run()
    job.target.append([9])


def unrelated_table(job):
    job.source.create_table()
    job.target.create_table(appends=0).append(rows([9]))


def source_restored_from_backup(job, version="2"):
    job.source.create_table(properties={"format-version": version})
    backup = job.source.pointers()[ORDERS]
    job.source.append([2])
    job.run()
    job.source.point(ORDERS, backup)


def version_1_source_restored_from_backup(job):
    source_restored_from_backup(job, "1")


@pytest.mark.parametrize(
    "arrange",
    [
        foreign_append,
        foreign_property,
        foreign_append_while_the_source_stands_still,
        unrelated_table,
        source_restored_from_backup,
        version_1_source_restored_from_backup,
    ],
)
def test_newer_state_is_replaced_only_with_overwrite_and_then_kept(job, arrange):
    arrange(job)
    target = job.target
    pointers, stored, ids = target.pointers(), target.stored(), target.ids()

    refusal = job.run(exit_code=1).table

    assert refusal["status"] == "failed"
    assert "--overwrite" in refusal["error"]
    assert (target.pointers(), target.stored()) == (pointers, stored)

    assert job.run("--overwrite").tables[ORDERS]["status"] == "replicated"

    job.assert_replicated()
    assert job.run().tables[ORDERS]["status"] == "unchanged"
    (dated,) = target.displaced()
    # Purging either table must leave the other whole.
    with storage.unreachable(target.files().location):
        assert target.ids(dated) == ids
    with storage.unreachable(target.files(dated).location):
        assert target.ids() == job.source.ids()


def test_overwrite_displaces_nothing_when_nothing_is_in_the_way(job):
    job.source.create_table()
    job.run()
    job.source.append([2])

    assert job.run("--overwrite").table["files_copied"] == 1

    assert list(job.target.pointers()) == [ORDERS]


def test_a_commit_that_lands_during_the_copy_is_not_overwritten(source, s3_target, watch):
    source.create_table()
    job = Job(source, s3_target)
    job.run()
    source.append([2])
    watch(s3_target).once(lambda request: request.is_data_upload, lambda: s3_target.append([9]))

    assert job.run(exit_code=1).table["status"] == "failed"

    assert s3_target.ids() == [0, 1, 9]


def test_the_source_is_never_written(job):
    job.source.create_table()
    before = storage.listing(job.source.folder)

    job.run()
    storage.delete(next(iter(job.target.files().live_files())))
    job.verify("--repair")
    job.target.append([9])
    job.run("--overwrite")

    assert storage.listing(job.source.folder) == before


def test_a_committed_file_is_not_replaced_by_other_content_of_the_same_name(job):
    table = job.source.create_table(appends=1)
    job.run()
    (path,) = job.source.files().live_files()
    table.overwrite(rows(range(50)))
    (other,) = job.source.files().live_files().keys() - {path}
    content = storage.read(other)
    table.delete()
    job.source.expire_history()
    storage.write(path, content)
    table.refresh().add_files([path])

    report = job.run(exit_code=1).table

    assert path.rpartition("/")[2] in report["error"]
    assert job.target.ids() == [0]


@pytest.mark.parametrize("kind", ["live_files", "manifests", "manifest_lists"])
@pytest.mark.parametrize("damage", [storage.delete, storage.cut_short])
def test_one_bad_table_fails_alone_and_is_not_committed(job, kind, damage):
    for name in ("sales.a", ORDERS, "sales.z"):
        job.source.create_table(name, appends=1)
    (path,) = getattr(job.source.files(), kind)()
    damage(path)

    result = job.run(exit_code=1)

    assert result.statuses == {"sales.a": "replicated", ORDERS: "failed", "sales.z": "replicated"}
    assert storage.canonical(path) in result.tables[ORDERS]["error"]
    assert ORDERS in result.stderr
    assert job.target.pointers().keys() == {"sales.a", "sales.z"}


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"format-version": 4}, "version 4"),
        ({"properties": {"encryption.key-id": "key"}}, "encrypt"),
        ({"encryption-keys": [{"key-id": "key", "encrypted-key-metadata": "AA=="}]}, "encrypt"),
    ],
)
def test_unsupported_tables_are_refused_by_name(job, fields, reason):
    job.source.create_table()
    job.source.files().edit_metadata(lambda metadata: metadata.update(fields))

    report = job.run(exit_code=1).table

    assert (report["table"], report["status"]) == (ORDERS, "failed")
    assert reason in report["error"].lower()
    assert not job.target.stored()


def test_fields_that_serac_does_not_know_are_kept(job):
    job.source.create_table()
    files = job.source.files()
    field = {"name": "from_the_future", "type": "string", "field-id": 9000}
    files.edit_entries(lambda entry: entry.update(from_the_future="kept"), [field])
    files.edit_metadata(lambda metadata: metadata.update(future={"big": 2**63 - 1}))
    files.edit_metadata(lambda metadata: metadata["snapshots"][0].update(future=[None]))

    job.run()

    assert {entry["from_the_future"] for entry in job.target.files().entries()} == {"kept"}
    job.assert_replicated()

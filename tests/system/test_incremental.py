"""A later run copies only what is new, and follows whatever happened to the source."""

import pytest
from pyiceberg.types import StringType

from support import storage
from support.job import Job
from support.sites import ORDERS, read_ids, rows


def test_a_run_with_nothing_new_writes_nothing(job):
    job.source.create_table()
    first = job.run().table
    stored = storage.listing(job.target.warehouse)

    second = job.run().table

    assert (second["status"], second["files_copied"], second["bytes_copied"]) == ("unchanged", 0, 0)
    assert second["metadata_location"] == first["metadata_location"]
    assert storage.listing(job.target.warehouse) == stored


def test_only_new_files_are_copied_and_old_ones_stay_untouched(job):
    job.source.create_table()
    job.run()
    old_files = job.source.files().live_files()
    stored = job.target.stored((".parquet", ".avro", ".metadata.json"))
    job.source.append([2])

    report = job.run().table

    (new,) = (
        file for path, file in job.source.files().live_files().items() if path not in old_files
    )
    assert (report["status"], report["files_copied"]) == ("replicated", 1)
    assert report["bytes_copied"] == new["file_size_in_bytes"]
    assert stored.items() <= job.target.stored().items()
    job.assert_replicated()


def test_manifests_that_the_target_has_are_not_read_again(s3_source, target, watch):
    s3_source.create_table(appends=4)
    job = Job(s3_source, target)
    job.run()
    old = s3_source.files().reachable()
    s3_source.append([4])
    proxy = watch(s3_source)

    job.run()

    touched = {request.location for request in proxy.requests}
    assert touched & s3_source.files().reachable() == s3_source.files().reachable() - old
    job.assert_replicated()


def test_a_merged_manifest_causes_no_request_for_each_old_file(source, s3_target, watch):
    table = source.create_table(appends=4)
    job = Job(source, s3_target)
    job.run()
    old = s3_target.files().live_files().keys()
    merging = {"commit.manifest-merge.enabled": "true", "commit.manifest.min-count-to-merge": "2"}
    table.transaction().set_properties(merging).commit_transaction()
    table.append(rows([4]))
    assert len(table.current_snapshot().manifests(table.io)) == 1
    proxy = watch(s3_target)

    assert job.run().table["files_copied"] == 1

    assert not old & {request.location for request in proxy.requests}
    job.assert_replicated()


def test_changes_that_add_no_snapshot_are_followed(job):
    table = job.source.create_table(properties={"owner": "ann", "tier": "gold"})
    job.run()
    table.update_schema().add_column("note", StringType()).commit()
    table.manage_snapshots().create_tag(table.snapshots()[0].snapshot_id, "first").commit()
    table.transaction().set_properties(owner="bob").remove_properties("tier").commit_transaction()

    report = job.run().table

    assert (report["status"], report["files_copied"]) == ("replicated", 0)
    job.assert_replicated()


@pytest.mark.parametrize("snapshots", ["all", "latest"])
def test_a_rollback_is_followed(source, target, snapshots):
    table = source.create_table(appends=1)
    first = table.current_snapshot().snapshot_id
    table.overwrite(rows([7]))
    job = Job(source, target, snapshots=snapshots)
    job.run()
    table.manage_snapshots().rollback_to_snapshot(first).commit()

    job.run()
    assert target.ids() == [0]

    table.append(rows([8]))
    job.run()
    assert target.ids() == [0, 8]
    assert job.verify("--depth", "bytes").table["status"] == "consistent"


def test_expiry_is_followed_without_pulling_files_from_under_a_reader(job):
    table = job.source.create_table()
    job.run()
    being_read = job.target.files()
    stranger = f"{being_read.location}/data/not-from-serac.parquet"
    storage.write(stranger, b"someone else's")
    table.overwrite(rows([7]))
    job.source.expire_history()

    job.run()

    job.assert_replicated()
    assert len(job.target.files().snapshots) == 1
    assert read_ids(being_read) == [0, 1]
    assert storage.read(stranger) == b"someone else's"


def test_a_source_that_expires_files_during_the_copy_is_planned_again(s3_source, target, watch):
    table = s3_source.create_table(appends=3)
    pending = [lambda: table.overwrite(rows([7])), s3_source.expire_history]

    def replace_everything():
        while pending:
            pending.pop(0)()

    watch(s3_source).once(lambda request: request.is_data_download, replace_everything)
    job = Job(s3_source, target)

    assert job.run().table["status"] == "replicated"

    assert target.ids() == [7]
    job.assert_replicated()


def test_a_rename_is_followed_without_copying_again(job):
    job.source.create_table()
    job.run()
    job.source.catalog.rename_table(ORDERS, "sales.purchases")
    job.source.append([2], "sales.purchases")

    report = job.run().tables["sales.purchases"]

    assert report["files_copied"] == 1
    assert list(job.target.pointers()) == ["sales.purchases"]
    job.assert_replicated("sales.purchases")


def test_a_dropped_table_keeps_its_replica(job):
    job.source.create_table()
    job.source.create_table("sales.returns")
    job.run()
    job.source.catalog.purge_table(ORDERS)

    job.run()

    assert job.target.ids() == [0, 1]


def test_a_recreated_table_gets_a_fresh_folder_and_the_old_replica_a_dated_name(job):
    job.source.create_table()
    job.run()
    old = job.target.files()
    job.source.catalog.purge_table(ORDERS)
    job.source.create_table(appends=0).append(rows([7]))

    job.run()

    (dated,) = job.target.displaced()
    assert job.target.files(dated).metadata["table-uuid"] == old.metadata["table-uuid"]
    assert not storage.is_inside(job.target.files().location + "/", old.location)
    assert (job.target.ids(), job.target.ids(dated)) == ([7], [0, 1])
    job.source.append([8])
    assert job.run().tables[ORDERS]["files_copied"] == 1
    job.assert_replicated()


def test_changing_latest_to_all_adds_the_history(job):
    job.source.create_table().overwrite(rows([7]))
    job.settings["snapshots"] = "latest"
    assert job.run().table["files_copied"] == 1
    job.settings["snapshots"] = "all"

    assert job.run().table["files_copied"] == 2

    job.assert_replicated()


def test_a_chain_carries_changes_and_each_hop_records_its_own_source(job, new_site):
    onward = Job(job.target, new_site("third"))
    job.source.create_table()

    for expected_files in (2, 1):
        for hop in (job, onward):
            assert hop.run().table["files_copied"] == expected_files
            hop.assert_replicated()
        job.source.append([2])

    properties = onward.target.files().metadata["properties"]
    record = " ".join(value for key, value in properties.items() if key.startswith("serac."))
    assert job.target.pointers()[ORDERS] in record
    assert job.source.warehouse not in record

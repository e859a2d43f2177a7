"""`serac fsck` checks a table by itself: what is damaged, what that costs, and what is left."""

import io

import pyarrow.parquet
import pytest

from support import program, storage
from support.job import Job
from support.proxy import Fault
from support.sites import ORDERS, rows
from support.storage import canonical

from .damage_steps import added_by, empty, fsck, problems, rot, rot_a_value, snapshot_ids
from .restore_steps import WritableHadoopSite, define_view, delete_everything

BYTES = ("--depth", "bytes")


@pytest.fixture
def table(job):
    """Three snapshots that add 1, 2 and 3 rows. The job never runs."""
    table = job.source.create_table(appends=0)
    for ids in ([0], [1, 2], [3, 4, 5]):
        table.append(rows(ids))
    return table


def ids_as_text(site):
    return list(map(str, snapshot_ids(site)))


@pytest.mark.parametrize("depth", ["files", "bytes"])
def test_an_intact_table_passes_and_nothing_is_written(job, table, depth):
    stored = storage.listing(job.source.folder)

    report = fsck(job, "--depth", depth).table

    assert (report["table"], report["status"], report["files_checked"]) == (ORDERS, "intact", 3)
    assert report["problems"] == report["unreferenced"] == report["warnings"] == []
    assert report["last_intact_snapshot"] == ids_as_text(job.source)[-1]
    assert storage.listing(job.source.folder) == stored
    assert storage.listing(job.target.folder) == {}


@pytest.mark.parametrize("kind", ["data", "manifest", "manifest-list"])
def test_a_bad_file_is_named_with_its_snapshots_and_rows(job, table, kind):
    first, second, third = ids_as_text(job.source)
    path = canonical(added_by(job.source, 1)[kind])
    content = storage.read(path)

    for damage, depth in [
        (storage.delete, "files"),
        (storage.cut_short, "files"),
        (empty, "files"),
        (rot, "bytes"),
    ]:
        storage.write(path, content)
        damage(path)

        report = fsck(job, "--depth", depth, exit_code=1).table

        assert report["status"] == "damaged"
        assert problems(report, "kind") == {path: kind}
        (problem,) = report["problems"]
        assert ("missing" in problem["reason"]) == (damage is storage.delete)
        if kind == "manifest-list":
            assert (problem["snapshots"], report["last_intact_snapshot"]) == ([second], third)
        else:
            assert set(problem["snapshots"]) == {second, third}
            assert (problem["rows"], report["last_intact_snapshot"]) == (2, first)


@pytest.mark.parametrize("kind", ["manifest", "manifest-list"])
def test_an_avro_file_that_ends_after_a_whole_block_is_damaged(job, table, kind):
    path = canonical(added_by(job.source, 2)[kind])
    content = storage.read(path)
    marker = content[-16:]
    storage.write(path, content[: content.rindex(marker, 0, -16) + 16])

    assert problems(fsck(job, exit_code=1).table, "kind") == {path: kind}


def test_only_bytes_decodes_the_files(job, table):
    rot(added_by(job.source, 0)["data"])

    assert fsck(job).table["status"] == "intact"
    assert fsck(job, *BYTES, exit_code=1).table["last_intact_snapshot"] is None


def test_a_file_that_fails_its_own_page_checksum_is_damaged(job):
    table = job.source.create_table(appends=0)
    path = f"{table.location()}/data/with-checksums.parquet"
    content = io.BytesIO()
    pyarrow.parquet.write_table(rows([0]), content, write_page_checksum=True, compression="none")
    storage.write(path, content.getvalue())
    table.add_files([path])
    fsck(job, *BYTES)

    payload = rows([0])["payload"][0].as_py()
    storage.write(path, content.getvalue().replace(payload, payload[::-1], 1))

    assert problems(fsck(job, *BYTES, exit_code=1).table, "kind") == {canonical(path): "data"}


def test_a_file_with_other_rows_than_its_manifest_counts_is_damaged(job, table):
    job.source.files().edit_entries(lambda entry: entry["data_file"].update(record_count=2))

    report = fsck(job, *BYTES, exit_code=1).table

    paths = {canonical(added_by(job.source, index)["data"]) for index in (0, 2)}
    assert problems(report, "kind").keys() == paths


def test_every_bad_file_is_named_in_the_text_too(job, table):
    paths = [added_by(job.source, 1)["data"], added_by(job.source, 2)["manifest"]]
    first = ids_as_text(job.source)[0]
    for path in paths:
        storage.delete(path)

    tables = f"{job.source.name}:{ORDERS}"
    output = program.run("fsck", tables, "-c", job.write_config(), exit_code=1).output

    assert all(text in output for text in (*paths, first, "2 rows", "3 rows"))


def test_damage_to_an_old_snapshot_leaves_the_current_one_intact(job, table):
    path, old = added_by(job.source, 0)["data"], ids_as_text(job.source)
    table.delete("id = 0")
    storage.delete(path)

    report = fsck(job, exit_code=1).table

    assert set(report["problems"][0]["snapshots"]) == set(old)
    assert report["last_intact_snapshot"] == ids_as_text(job.source)[-1]


def test_a_file_of_a_branch_is_checked(job, table):
    main, before = ids_as_text(job.source)[-1], job.source.files().live_files()
    table.manage_snapshots().create_branch(int(main), "audit").commit()
    table.append(rows([9]), branch="audit")
    (path,) = job.source.files().live_files().keys() - before.keys()
    storage.delete(path)

    report = fsck(job, exit_code=1).table

    assert problems(report, "snapshots") == {
        canonical(path): [str(table.refs()["audit"].snapshot_id)]
    }
    assert report["last_intact_snapshot"] == main


def test_files_that_an_expiry_has_deleted_are_not_missed(job, table):
    delete_everything(job.source)

    report = fsck(job, *BYTES).table

    assert (report["problems"], report["unreferenced"]) == ([], [])


def test_files_that_nothing_references_are_reported_and_kept(job, table):
    names = ("data/a=1/left over.parquet", "metadata/failed-m0.avro", "notes.txt")
    strays = {canonical(f"{table.location()}/{name}") for name in names}
    for path in strays:
        storage.write(path, b"stray")
    job.source.create_table("sales.inner", location=f"{table.location()}/inner")
    job.source.create_table("sales.orders_2")
    stored = job.source.stored()

    report = fsck(job).table

    assert (report["status"], set(map(canonical, report["unreferenced"]))) == ("intact", strays)
    assert job.source.stored() == stored


def test_the_mark_of_a_search_for_orphans_is_seracs_own(job, table):
    storage.write(f"{table.location()}/metadata/serac-orphans-checked", b"0")

    assert fsck(job).table["unreferenced"] == []


def test_a_replica_has_no_unreferenced_files_and_is_held_to_its_checksums(job, table):
    job.run()
    table.overwrite(rows([7]))
    job.source.expire_history()
    job.run()
    job.verify(*BYTES)
    assert fsck(job, *BYTES, site=job.target).table["unreferenced"] == []
    (path,) = job.target.files().live_files()

    rot_a_value(path)

    report = fsck(job, *BYTES, site=job.target, exit_code=1).table
    assert problems(report, "kind") == {canonical(path): "data"}


@pytest.mark.parametrize("damage", [storage.delete, storage.cut_short, empty])
@pytest.mark.parametrize("kind", ["jdbc", "hadoop"])
def test_a_lost_current_metadata_file_is_named(new_site, target, kind, damage):
    source = new_site("hadoop", WritableHadoopSite) if kind == "hadoop" else new_site("jdbc")
    source.create_table()
    path, first = source.files().metadata_location, ids_as_text(source)[0]
    damage(path)

    for scope in (ORDERS, "*.*"):
        report = fsck(Job(source, target), scope=scope, exit_code=1).table

        assert report["status"] == "damaged"
        assert problems(report, "kind") == {canonical(path): "metadata"}
        assert report["last_intact_snapshot"] == first


def test_a_scope_checks_each_table_by_itself(job, table):
    source = job.source
    source.create_table("sales.empty", appends=0)
    source.create_table("sales.eu.items", appends=1)
    gone = source.create_table("hr.gone", appends=1)
    define_view(source, "sales.recent", "SELECT 1")
    storage.delete(added_by(source, 0)["data"])
    for path in storage.listing(gone.location()):
        storage.delete(path)

    result = fsck(job, scope="*.*", exit_code=1)

    assert result.statuses == {
        ORDERS: "damaged",
        "hr.gone": "damaged",
        "sales.empty": "intact",
        "sales.eu.items": "intact",
        "sales.recent": "intact",
    }
    assert result.tables["sales.empty"]["last_intact_snapshot"] is None
    assert fsck(job, scope="sales.eu.*").statuses == {"sales.eu.items": "intact"}


@pytest.mark.parametrize("scope", ["sales.absent", "absent.*", ""])
def test_a_scope_that_matches_nothing_does_not_pass(job, table, scope):
    assert scope in fsck(job, scope=scope, exit_code=(1, 2)).output


def test_a_path_needs_no_config(new_site, table, source, tmp_path):
    hadoop = new_site("hadoop", WritableHadoopSite)
    hadoop.create_table()

    for site, path in [(source, source.pointers()[ORDERS]), (hadoop, hadoop.files().location)]:
        program.run("fsck", path, cwd=tmp_path)
        lost = canonical(added_by(site, 1)["data"])
        storage.delete(lost)

        report = program.run("fsck", canonical(path), "--json", exit_code=1, cwd=tmp_path).table

        assert problems(report, "kind") == {lost: "data"}
        assert report["last_intact_snapshot"] == ids_as_text(site)[0]


def test_a_folder_without_a_table_does_not_pass(tmp_path):
    program.run("fsck", tmp_path, exit_code=(1, 2))


def test_a_store_that_refuses_is_not_taken_for_damage(s3_source, target, watch):
    s3_source.create_table()
    job, proxy = Job(s3_source, target), watch(s3_source)
    stray, lost = f"{s3_source.files().location}/data/stray", added_by(s3_source, 1)["data"]
    storage.write(stray, b"stray")
    storage.delete(lost)
    report = fsck(job, *BYTES, exit_code=1).table
    assert (problems(report, "kind"), report["unreferenced"]) == ({lost: "data"}, [stray])

    proxy.interfere = lambda request: Fault.DENY if request.location.endswith(".parquet") else None
    report = fsck(job, "--salvage", "drop-files", "--yes", exit_code=1).table

    assert (report["status"], report["problems"]) == ("failed", [])
    assert not any(request.is_write for request in proxy.requests)

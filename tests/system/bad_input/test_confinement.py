"""No table leads serac to read outside the source, or to write or delete outside the target."""

import shutil

import pytest

from failover.group import A_CHANGE, Group, Lake, table_path
from support import storage
from support.job import Job
from support.sites import HadoopSite, rows
from support.table_files import edit_avro


@pytest.fixture
def outside(tmp_path):
    """A folder that the job does not name."""
    (tmp_path / "outside").mkdir()
    return tmp_path / "outside"


def name_data_file(files, path):
    (original,) = files.live_files()
    files.edit_entries(lambda entry: entry["data_file"].update(file_path=path))
    return original


def name_manifest(files, path):
    (original,), (manifest_list,) = files.manifests(), files.manifest_lists()
    edit_avro(manifest_list, lambda manifest: manifest.update(manifest_path=path))
    return original


def name_manifest_list(files, path):
    (original,) = files.manifest_lists()
    files.edit_metadata(lambda metadata: metadata["snapshots"][0].update({"manifest-list": path}))
    return original


def name_statistics(files, path):
    (original,) = files.live_files()
    entry = {
        "snapshot-id": files.metadata["current-snapshot-id"],
        "statistics-path": path,
        "file-size-in-bytes": len(storage.read(original)),
    }
    files.edit_metadata(lambda metadata: metadata.update({"partition-statistics": [entry]}))
    return original


EACH_KIND_OF_FILE = pytest.mark.parametrize(
    "name_file", [name_data_file, name_manifest, name_manifest_list, name_statistics]
)


def replace_by_link(location, outside):
    path = storage.local_path(location)
    path.symlink_to(shutil.move(path, outside))


def assert_refused(job, reason):
    assert reason in job.run(exit_code=1).table["error"]
    assert not job.target.stored()


@EACH_KIND_OF_FILE
def test_a_path_cannot_climb_out(job, outside, name_file):
    job.source.create_table(appends=1)
    files = job.source.files()
    original = name_file(files, f"{files.location}/../../../../outside/private")
    storage.write(outside / "private", storage.read(original))

    assert_refused(job, "'..'")


@EACH_KIND_OF_FILE
def test_another_bucket_is_never_asked(s3_source, target, watch, name_file):
    s3_source.create_table(appends=1)
    private = f"{storage.new_bucket(s3_source.minio)}/warehouse/private"
    storage.write(private, storage.read(name_file(s3_source.files(), private)))
    proxy = watch(s3_source)

    assert_refused(Job(s3_source, target), f"no mapping covers {private}")

    assert all(storage.is_inside(each.location, s3_source.warehouse) for each in proxy.requests)


def test_a_table_in_a_bucket_cannot_name_a_local_file(s3_source, target, outside):
    s3_source.create_table(appends=1)
    original = name_data_file(s3_source.files(), f"file://{outside}/private")
    storage.write(outside / "private", storage.read(original))

    assert_refused(Job(s3_source, target), "no mapping covers")


@pytest.mark.parametrize(
    ("name", "reason"), [("data/a\0b", "NUL"), (".serac-staging/a", "its own use")]
)
def test_a_name_that_the_target_cannot_keep_is_refused(job, name, reason):
    job.source.create_table(appends=1)
    path = f"{job.source.files().location}/{name}"
    storage.write(path.partition("\0")[0], storage.read(name_data_file(job.source.files(), path)))

    assert_refused(job, reason)


@pytest.mark.parametrize("hadoop", [False, True])
@pytest.mark.parametrize("climbs", [False, True])
def test_a_table_cannot_claim_to_lie_elsewhere(source, new_site, outside, hadoop, climbs):
    location = f"{source.warehouse}/../../outside" if climbs else str(outside)
    storage.local_path(source.warehouse).mkdir()
    source.create_table(appends=1, location=location)
    target = new_site("target", HadoopSite) if hadoop else new_site("target")

    assert_refused(Job(source, target), "'..'" if climbs else "no mapping covers")


@pytest.mark.parametrize("key", ["write.metadata.path", "write.data.path"])
def test_a_property_cannot_send_writes_elsewhere(source, s3_target, watch, key):
    source.create_table(appends=0)
    proxy = watch(s3_target)

    for folder in (storage.new_bucket(s3_target.minio), f"{source.warehouse}/../elsewhere"):
        source.files().edit_metadata(lambda table, to=folder: table["properties"].update({key: to}))
        assert_refused(Job(source, s3_target), key)

    assert not any(request.is_write for request in proxy.requests)


@pytest.mark.parametrize(
    "choose",
    [
        lambda files: next(iter(files.live_files())),
        lambda files: files.manifests()[0],
        lambda files: files.manifest_lists()[0],
        lambda files: f"{files.location}/data",
        lambda files: files.location,
    ],
    ids=["data file", "manifest", "manifest list", "data folder", "table"],
)
def test_a_link_out_of_the_source_is_not_read(job, outside, choose):
    job.source.create_table(appends=1)
    replace_by_link(choose(job.source.files()), outside)

    assert_refused(job, "symbolic link")


@pytest.mark.parametrize("side", ["source", "target"])
def test_a_check_follows_no_link_out(job, outside, side):
    job.source.create_table(appends=1)
    job.run()
    replace_by_link(next(iter(getattr(job, side).files().live_files())), outside)

    assert "symbolic link" in str(job.verify("--depth=bytes", exit_code=1).table)


@pytest.mark.parametrize(
    "folder", ["", "/orders", "/orders/data", "/orders/metadata", "/orders/.serac-staging"]
)
def test_a_link_out_of_the_target_is_not_written(job, outside, folder):
    job.source.create_table(appends=0 if folder.endswith("metadata") else 1)
    wanted = job.source.files().location.replace(job.source.warehouse, job.target.warehouse)
    link = storage.local_path(wanted.removesuffix("/orders") + folder)
    link.parent.mkdir(parents=True)
    link.symlink_to(outside)
    storage.write(outside / "private", b"kept")
    before = storage.listing(outside)

    assert_refused(job, "symbolic link")

    assert storage.listing(outside) == before


def test_clean_up_does_not_delete_through_a_link(source, target, outside):
    table = source.create_table(appends=1)
    job = Job(source, target, **{"clean-up": {"grace": "0s"}})
    job.run()
    (spent,) = target.files().manifest_lists()
    replace_by_link(f"{target.files().location}/data", outside)
    before = storage.listing(outside)
    table.delete()
    table.append(rows([]))
    source.expire_history()

    job.run()

    assert storage.canonical(spent) not in target.stored()
    assert storage.listing(outside) == before


def test_a_warehouse_or_a_mapped_folder_may_be_a_link(job, outside, tmp_path):
    job.source.create_table(appends=1)
    data = f"{job.source.files().location}/data"
    replace_by_link(data, outside)
    replace_by_link(job.source.warehouse, outside)
    (tmp_path / "disk").mkdir()
    storage.local_path(job.target.warehouse).symlink_to(tmp_path / "disk")
    job.add_mapping(data, f"{job.target.warehouse}/data")

    job.run()

    assert job.target.ids() == [0]


def test_the_endpoint_writes_through_no_link(source, target, outside):
    source.create_table(appends=1)
    with Lake(Group(source, target)) as lake:
        replace_by_link(f"{source.files().location}/metadata", outside)
        before = sorted(outside.rglob("*"))

        reply = lake.request("POST", table_path(), A_CHANGE)

    assert reply.status_code == 400
    assert "symbolic link" in reply.text
    assert sorted(outside.rglob("*")) == before

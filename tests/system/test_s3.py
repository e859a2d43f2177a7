"""Copying to, from and within S3, watched and disturbed through a proxy."""

import pytest

from support import program, storage
from support.audit import assert_replica
from support.job import Job
from support.proxy import Fault
from support.sites import MULTIPART_BYTES, ORDERS, HadoopSite
from support.table_files import TableFiles


def test_each_side_uses_its_own_endpoint_and_credentials(s3_source, s3_target, watch):
    s3_source.create_table()
    reads, writes = watch(s3_source), watch(s3_target)
    job = Job(s3_source, s3_target)

    job.run()

    job.assert_replicated()
    assert {request.access_key for request in reads.requests} == {s3_source.minio.access_key}
    assert {request.access_key for request in writes.requests} == {s3_target.minio.access_key}
    assert not any(request.is_write for request in reads.requests)


def test_copy_takes_properties_and_every_spelling_of_s3(s3_source, s3_target):
    s3_source.create_table()
    flags = program.source_flags(s3_source.storage_properties)
    flags += program.target_flags(s3_target.storage_properties)

    def copy(scheme):
        sides = (s3_source.pointers()[ORDERS], f"{s3_target.warehouse}/orders")
        return program.copy(*(side.replace("s3:", scheme) for side in sides), *flags).table[
            "status"
        ]

    assert list(map(copy, ["s3a:", "s3n:", "s3:"])) == ["replicated", "unchanged", "unchanged"]

    replica = TableFiles.in_folder(f"{s3_target.warehouse}/orders")
    assert_replica(s3_source.files(), replica)
    assert all(path.startswith("s3a://") for path in replica.reachable())


def test_uploads_are_checksummed_and_conditional(source, s3_target, watch):
    source.create_table()
    proxy = watch(s3_target)

    Job(source, s3_target).run()

    uploads = {each.location: each.headers for each in proxy.requests if each.method == "PUT"}
    files = s3_target.files()
    for location in (*files.reachable(), files.metadata_location):
        assert uploads[location]["x-amz-checksum-crc32"]
        assert uploads[location]["If-None-Match"] == "*"


def test_a_large_file_travels_in_parts_both_ways(source, s3_target, target, watch):
    source.create_table(appends=1, payload_bytes=MULTIPART_BYTES)
    proxy = watch(s3_target)

    Job(source, s3_target).run()
    Job(s3_target, target).run()

    parts = [request for request in proxy.requests if request.is_data_upload]
    assert len(parts) > 1
    assert all(part.part_number and part.headers["x-amz-checksum-crc32"] for part in parts)
    (completion,) = (each for each in proxy.requests if each.method == "POST" and each.body)
    assert completion.headers["If-None-Match"] == "*"
    assert_replica(source.files(), target.files())


def test_parts_move_in_parallel(source, s3_target, watch):
    source.create_table(appends=1, payload_bytes=MULTIPART_BYTES)
    met = watch(s3_target).hold_until_together(lambda request: request.is_data_upload, 2)

    Job(source, s3_target).run()

    assert met.is_set()


@pytest.mark.parametrize("payload_bytes", [8, MULTIPART_BYTES])
def test_one_store_copies_data_by_itself(s3_source, new_site, minio, watch, payload_bytes):
    s3_source.create_table(appends=1, payload_bytes=payload_bytes)
    target = new_site("target", minio=minio)
    proxy = watch(s3_source)
    target.storage_properties["s3.endpoint"] = proxy.endpoint

    Job(s3_source, target).run()

    copies = [request for request in proxy.requests if request.is_data_upload]
    assert copies
    assert all(copy.headers["x-amz-copy-source"] and not copy.body for copy in copies)
    assert not any(request.is_data_download for request in proxy.requests)
    assert_replica(s3_source.files(), target.files())


@pytest.mark.parametrize("fault", [Fault.SLOW_DOWN, Fault.RESET, Fault.LOSE_RESPONSE], ids=str)
def test_every_kind_of_request_is_retried(s3_source, new_site, other_minio, watch, fault):
    """On a Hadoop target the commit is an upload too, so a lost reply leaves it unknown."""
    s3_source.create_table(appends=1, payload_bytes=MULTIPART_BYTES)
    s3_source.append([1])
    target = new_site("target", HadoopSite, minio=other_minio)
    for site in (s3_source, target):
        watch(site).once(lambda request: True, lambda: fault)

    assert Job(s3_source, target).run().table["status"] == "replicated"

    assert_replica(s3_source.files(), target.files())
    assert len(target.stored(".metadata.json")) == 1


def test_a_download_that_is_cut_short_is_retried(s3_source, target, watch):
    s3_source.create_table()
    cut = watch(s3_source).once(lambda request: request.method == "GET", lambda: Fault.CUT_RESPONSE)

    Job(s3_source, target).run()

    assert len(cut) > len(s3_source.files().reachable())
    assert_replica(s3_source.files(), target.files())


def test_an_upload_damaged_on_the_way_is_rejected_and_sent_again(source, s3_target, watch):
    source.create_table()
    proxy = watch(s3_target)
    proxy.once(lambda request: request.is_data_upload, lambda: Fault.CORRUPT_REQUEST)

    Job(source, s3_target).run()

    statuses = sorted(request.status for request in proxy.requests if request.is_data_upload)
    assert statuses == [200, 200, 400, 400]
    assert_replica(source.files(), s3_target.files())


def test_a_failed_upload_commits_nothing_and_leaves_no_parts(source, s3_target, watch):
    source.create_table(appends=1, payload_bytes=MULTIPART_BYTES)
    proxy = watch(s3_target)
    proxy.once(lambda request: request.part_number == 2, lambda: Fault.DENY)

    assert "AccessDenied" in Job(source, s3_target).run(exit_code=1).table["error"]

    bucket = storage.object_address(s3_target.warehouse)["Bucket"]
    # Without a key, MinIO also lists what killed runs left in other buckets.
    (location,) = {each.location for each in proxy.requests if each.part_number == 2}
    key = storage.object_address(location)["Key"]
    assert "Uploads" not in s3_target.minio.s3.list_multipart_uploads(Bucket=bucket, Prefix=key)
    assert not s3_target.pointers()


def test_a_rival_for_the_next_hadoop_version_keeps_it(source, new_site, minio, watch):
    source.create_table()
    target = new_site("target", HadoopSite, minio=minio)
    job = Job(source, target)
    job.run()
    source.append([2])
    rival = target.files()
    rival.metadata_location = rival.metadata_location.replace("/v1.", "/v2.")
    watch(target).once(
        lambda request: request.is_write and request.location == rival.metadata_location,
        lambda: rival.edit_metadata(lambda metadata: metadata["properties"].update(by="rival")),
    )

    job.run(exit_code=1)

    assert target.files().metadata["properties"]["by"] == "rival"


def test_a_missing_bucket_is_named(source, s3_target):
    source.create_table()
    s3_target.warehouse = "s3://no-such-bucket/warehouse"

    assert "no-such-bucket" in Job(source, s3_target).run(exit_code=1).table["error"]

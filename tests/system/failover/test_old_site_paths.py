"""Clients that a switch overtakes: before their commit, or between it and their refresh."""

import pytest
from pyiceberg.exceptions import BadRequestError

from servers.http_proxy import HttpProxy, forward
from support import storage
from support.continuous import wait_gently
from support.sites import ORDERS, rows

from .group import spark_ids


class AfterCommit(HttpProxy):
    """Calls `action` once, when the endpoint has taken a commit and the client does not know."""

    def __init__(self, lake):
        self.upstream_port = int(lake.url.rpartition(":")[2])
        self.action = None

    def _start(self):
        self._listen()

    def _is_commit(self, request):
        return request.method == "POST" and request.path.endswith("/tables/orders")

    def _answer(self, request):
        reply = forward(request, self.upstream_port)
        if self.action and self._is_commit(request) and reply.status == 200:
            action, self.action = self.action, None
            action()
        return reply


def test_a_commit_prepared_before_the_switch_gets_400(lake, prod, dr):
    transaction = lake.create_table().transaction()
    transaction.append(rows([2]))
    lake.switch(dr)

    with pytest.raises(BadRequestError, match=str(storage.local_path(prod.warehouse))):
        transaction.commit_transaction()

    lake.append([3])
    assert lake.ids() == [0, 1, 3]


def test_a_table_staged_before_the_switch_gets_400(lake, dr):
    schema = lake.create_table().schema()
    staged = lake.pyiceberg().create_table_transaction("sales.returns", schema)
    lake.switch(dr)

    with pytest.raises(BadRequestError):
        staged.commit_transaction()

    assert dr.pointers().keys() == {ORDERS}


def test_a_new_manifest_may_not_name_a_data_file_at_the_old_site(lake, prod, dr):
    lake.create_table()
    lake.create_table("sales.returns", ids=[2])
    (old_file,) = prod.files("sales.returns").live_files()
    lake.switch(dr)

    with pytest.raises(BadRequestError):
        lake.pyiceberg().load_table(ORDERS).add_files([old_file])

    assert lake.ids() == [0, 1]


def test_the_old_sites_metadata_file_cannot_be_registered(lake, prod, dr):
    lake.create_table()
    lake.switch(dr)

    with pytest.raises(BadRequestError):
        lake.pyiceberg().register_table("sales.again", prod.pointers()[ORDERS])


def test_new_position_deletes_may_not_name_a_data_file_at_the_old_site(lake, prod, dr, spark):
    table = lake.spark_catalog(spark).new_table()
    (old_file,) = prod.files().live_files()
    lake.switch(dr)

    with pytest.raises(Exception, match="BadRequestException"):
        spark.edits.deleteByPositionWithRow(table.java(), "parquet", old_file, 0, 0, "label 0")

    assert len(dr.files().snapshots) == 1


def test_a_new_deletion_vector_may_not_name_a_data_file_at_the_old_site(lake, prod, dr, spark):
    table = lake.spark_catalog(spark).new_table(ORDERS, 3)
    table.sql("DELETE FROM $T WHERE id = 1")
    planned = table.java().newScan().planFiles().iterator().next().deletes().get(0)
    table.call("rollback_to_snapshot", f", snapshot_id => {next(iter(prod.files().snapshots))}")
    lake.switch(dr)
    moved = planned.location().replace(prod.warehouse, dr.warehouse)
    java = table.java()
    builder = spark.jvm.org.apache.iceberg.FileMetadata.deleteFileBuilder(java.spec())
    vector = (
        builder.copy(planned).withPath(moved).withReferencedDataFile(planned.referencedDataFile())
    )
    vector.withContentOffset(planned.contentOffset()).withContentSizeInBytes(
        planned.contentSizeInBytes()
    )

    with pytest.raises(Exception, match="BadRequestException"):
        java.newRowDelta().addDeletes(vector.build()).commit()

    assert table.ids() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("statement", "ids"),
    [
        ("INSERT INTO $T VALUES (4, 'new')", [0, 1, 2, 3, 4]),
        pytest.param("DELETE FROM $T WHERE id = 1", [0, 2, 3], marks=pytest.mark.full),
        pytest.param("REPLACE TABLE $T AS SELECT 9L AS id", [9], marks=pytest.mark.full),
    ],
)
def test_a_switch_between_a_commit_and_its_refresh(
    lake, group, prod, dr, spark, start, statement, ids
):
    proxy = start(AfterCommit(lake))
    table = lake.spark_catalog(spark, uri=f"{proxy.uri}/iceberg/lake").new_table()
    proxy.action = lambda: lake.switch(dr)

    table.sql(statement)

    assert lake.status()["primary"] == dr.name
    assert table.ids() == ids
    assert lake.switch(prod)["status"] == "switched"
    assert group.verify().statuses == {ORDERS: "consistent"}
    with storage.unreachable(dr.files().location):
        assert spark_ids(spark, prod) == ids


def test_files_lost_at_the_demoted_site_are_restored_before_switching_back(lake, prod, dr):
    lake.create_table()
    lake.switch(dr)
    lake.wait_for_status(secondary_state="ready")
    for location in prod.files().reachable():
        storage.delete(location)

    assert lake.switch(prod)["status"] == "switched"

    with storage.unreachable(dr.files().location):
        assert prod.ids() == [0, 1]


def test_the_demoted_site_is_verified_and_repaired_by_the_switch(s3_group, watch):
    prod, dr = s3_group.prod, s3_group.dr
    prod.create_table()
    s3_group.catch_up()
    lost = prod.files().manifest_lists()[-1]

    def is_promotion(request):
        return "/log/" in request.location and b'"unverified"' in request.body

    promotions = watch(dr).once(is_promotion, lambda: storage.delete(lost))
    s3_group.switch(dr)

    assert promotions
    assert prod.ids() == [0, 1]


@pytest.mark.full
def test_a_running_group_verifies_it_again_for_clients_that_were_slow(lake, prod, dr):
    lake.create_table()
    lake.switch(dr)
    lost = storage.local_path(prod.files().manifest_lists()[-1])

    lost.unlink()

    wait_gently(lost.exists, "the file is restored")
    assert prod.ids() == [0, 1]

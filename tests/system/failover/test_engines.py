"""What engines other than Spark and PyIceberg need of a group's endpoint."""

import json

import boto3
import pytest
import requests
from botocore.exceptions import ClientError
from pyiceberg.exceptions import CommitStateUnknownException

from support import storage
from support.proxy import Fault
from support.sites import ORDERS, HadoopSite, rows

from . import engines
from .group import A_CHANGE, TOKEN, Group, now_ms, table_path

RETURNS = "sales.returns"
TRANSACTIONS = "POST /v1/{prefix}/transactions/commit"
HOUR_MS = 3_600_000


def attach(engine, lake, start):
    # Without these, an engine would turn to AWS.
    config = lake.request("GET", table_path()).json()["config"]
    assert config["s3.endpoint"].rstrip("/") == lake.group.prod.minio.endpoint
    assert config["s3.path-style-access"] == "true"
    return start(engine(lake))


def ids_in(sql):
    return sorted(int(each) for (each,) in sql("SELECT id FROM $T"))


@pytest.mark.parametrize("engine", [engines.duckdb, engines.clickhouse])
def test_one_session_reads_and_writes_across_a_switch_and_back(s3_group, serve, start, engine):
    prod, dr = s3_group.prod, s3_group.dr
    lake = serve(s3_group)
    lake.create_table()
    sql = attach(engine, lake, start)
    sql("INSERT INTO $T VALUES (2, 'at prod')")
    assert ids_in(sql) == [0, 1, 2]

    assert lake.switch(dr)["status"] == "switched"
    with storage.unreachable(prod.files().location):
        assert ids_in(sql) == [0, 1, 2]
    sql("INSERT INTO $T VALUES (3, 'at dr')")
    assert all(storage.is_inside(each, dr.warehouse) for each in dr.files().reachable())

    assert lake.switch(prod)["status"] == "switched"
    assert ids_in(sql) == prod.ids() == dr.ids() == [0, 1, 2, 3]
    assert s3_group.verify().statuses == {ORDERS: "consistent"}


@pytest.mark.full
def test_duckdb_creates_deletes_and_commits_to_two_tables_at_once(s3_group, serve, start):
    lake = serve(s3_group)
    lake.create_table()
    sql = attach(engines.duckdb, lake, start)
    sql(f"CREATE TABLE lake.{RETURNS} AS SELECT 7::BIGINT AS id")
    lake.switch(s3_group.dr)

    sql(f"BEGIN; DELETE FROM $T WHERE id = 1; INSERT INTO lake.{RETURNS} VALUES (1); COMMIT")

    lake.switch(s3_group.prod)
    assert (s3_group.prod.ids(), s3_group.prod.ids(RETURNS)) == ([0], [1, 7])


def change_of(name, **fields):
    space, _, table = name.partition(".")
    return {"identifier": {"namespace": [space], "name": table}} | A_CHANGE | fields


def commit_together(lake, *changes):
    return lake.request("POST", "transactions/commit", {"table-changes": changes})


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def test_a_transaction_commits_all_or_nothing(new_site, dr, serve, request, database):
    servers = {"postgres": request.getfixturevalue(database)} if database == "postgres" else {}
    prod = new_site("prod", **servers)
    lake = serve(Group(prod, dr, commit="synchronous"))
    lake.create_table()
    lake.create_table(RETURNS)
    assert TRANSACTIONS in lake.request("GET", "config").json()["endpoints"]
    before = prod.pointers()
    stale = [{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": 1}]

    for status, second in (
        (409, change_of(RETURNS, requirements=stale)),
        (400, change_of(RETURNS, updates=[{"action": "set-current-schema", "schema-id": 9}])),
        (400, change_of(RETURNS, updates=[{"action": "set-location", "location": dr.warehouse}])),
        (400, change_of(ORDERS)),
        (404, change_of("sales.unknown")),
    ):
        assert commit_together(lake, change_of(ORDERS), second).status_code == status, second
        assert prod.pointers() == before

    assert commit_together(lake, change_of(ORDERS), change_of(RETURNS)).status_code == 204
    for site in (prod, dr):
        assert [site.files(name).metadata["properties"]["a"] for name in before] == ["b", "b"]


def test_a_transaction_that_the_database_refuses_halfway_leaves_nothing(lake, prod):
    lake.create_table()
    lake.create_table(RETURNS)
    before = prod.pointers()
    prod.sql(
        "CREATE TRIGGER refuse BEFORE UPDATE ON iceberg_tables WHEN old.table_name = 'returns'"
        " BEGIN SELECT RAISE(ABORT, 'refused'); END"
    )

    assert not commit_together(lake, change_of(ORDERS), change_of(RETURNS)).ok

    assert prod.pointers() == before
    lake.append([2])
    assert prod.ids() == [0, 1, 2]


def test_a_primary_that_cannot_commit_atomically_offers_no_transactions(new_site, dr, serve):
    prod = new_site("prod", HadoopSite)
    lake = serve(Group(prod, dr))
    lake.create_table()
    lake.create_table(RETURNS)

    assert TRANSACTIONS not in lake.request("GET", "config").json()["endpoints"]
    assert commit_together(lake, change_of(ORDERS), change_of(RETURNS)).status_code == 406
    assert "a" not in prod.files().metadata.get("properties", {})

    lake.switch(dr)
    assert commit_together(lake, change_of(ORDERS), change_of(RETURNS)).status_code == 204


def test_a_namespace_has_its_location_at_whichever_site_is_primary(lake, prod, dr):
    """Trino cannot create a table in a namespace that has none."""
    catalog = lake.pyiceberg()

    def location(name):
        return catalog.load_namespace_properties(name).get("location")

    catalog.create_namespace("sales", {"location": f"{prod.warehouse}/first"})
    lake.switch(dr)
    assert location("sales") == f"{dr.warehouse}/first"

    catalog.update_namespace_properties("sales", updates={"location": f"{dr.warehouse}/moved"})
    catalog.create_namespace("later", {"location": f"{dr.warehouse}/second"})
    lake.switch(prod)
    assert location("later") == f"{prod.warehouse}/second"
    assert location("sales") == f"{prod.warehouse}/moved"


def test_a_namespaces_location_follows_the_longest_mapping(group, serve, prod, dr, tmp_path):
    folders = {"a": tmp_path / "a", "b": tmp_path / "a/b", "x": tmp_path / "x", "y": tmp_path / "y"}
    pairs = {"outer": ("a", "x"), "inner": ("b", "y")}
    group.sections = {
        "mappings": {
            name: {
                "source": {"warehouse": str(folders[one])},
                "target": {"warehouse": str(folders[other])},
            }
            for name, (one, other) in pairs.items()
        }
    }
    group.settings["mappings"] = list(pairs)
    lake = serve(group)
    lake.pyiceberg().create_namespace("sales", {"location": f"{folders['b']}/sales"})

    lake.switch(dr)

    assert dr.catalog.load_namespace_properties("sales")["location"] == f"{folders['y']}/sales"


def client_with(config):
    return boto3.client(
        "s3",
        endpoint_url=config["s3.endpoint"],
        aws_access_key_id=config["s3.access-key-id"],
        aws_secret_access_key=config["s3.secret-access-key"],
        aws_session_token=config["s3.session-token"],
    )


def test_vended_keys_are_short_lived_and_open_one_table(s3_group, serve):
    # Its folder's name begins with the other's.
    neighbour = f"{ORDERS}_2"
    lake = serve(s3_group)
    lake.create_table()
    lake.create_table(neighbour)

    for site in (s3_group.prod, s3_group.dr):
        lake.switch(site)
        loaded = lake.request("GET", table_path()).json()["config"]
        path = loaded["client.refresh-credentials-endpoint"].removeprefix("v1/")
        (renewed,) = lake.request("GET", path).json()["storage-credentials"]
        assert site.files().location.startswith(renewed["prefix"])
        for config in (loaded, renewed["config"]):
            assert 0 < int(config["s3.session-token-expires-at-ms"]) - now_ms() <= HOUR_MS
            assert site.minio.secret_key not in json.dumps(config)
            s3 = client_with(config)
            own = storage.object_address(f"{site.files().location}/data/new")
            for call in (s3.put_object, s3.get_object, s3.delete_object):
                call(**own)
            other = storage.object_address(site.pointers()[neighbour])
            for call in (s3.put_object, s3.get_object, s3.delete_object):
                with pytest.raises(ClientError, match="AccessDenied"):
                    call(**other)
            with pytest.raises(ClientError, match="AccessDenied"):
                s3.list_objects_v2(Bucket=other["Bucket"], Prefix="warehouse/")


def test_no_instance_shows_java_a_commit_that_the_secondary_lacks(s3_group, serve, watch):
    """After a 500, Iceberg Java loads the table, and reports success if its snapshot is there."""
    s3_group.settings |= {"commit": "synchronous", "timeout": "2s"}
    proxy = watch(s3_group.dr)
    first = serve(s3_group)
    table = first.create_table()
    confirmed = table.metadata.current_snapshot_id
    s3_group.settings["start"] = False
    second = serve(s3_group)

    def shown_to_java():
        headers = {"Authorization": f"Bearer {TOKEN}", "X-Client-Version": "Apache Iceberg 1.10.0"}
        reply = requests.get(f"{second.uri}/v1/{table_path()}", headers=headers, timeout=120)
        return reply.json()["metadata"]["current-snapshot-id"]

    proxy.interfere = lambda request: Fault.DENY if request.is_data_upload else None
    with pytest.raises(CommitStateUnknownException):
        table.append(rows([2]))

    assert shown_to_java() == confirmed
    assert (s3_group.prod.ids(), s3_group.dr.ids()) == ([0, 1, 2], [0, 1])
    proxy.interfere = lambda request: None
    first.append([3])
    assert shown_to_java() == s3_group.dr.files().metadata["current-snapshot-id"]

"""Reaching a REST catalog: its configuration, each way to log in, and vended credentials."""

from urllib.parse import parse_qs

import pytest

from servers.oauth import CLIENT_ID

from . import warehouses
from .checks import assert_same_table


@pytest.fixture
def between(sites, new_job, orders):
    """Makes a job between two REST catalogs that have the same features."""

    def create(**features):
        source, target = sites.rest("source", **features), sites.rest("target", **features)
        source.new_table(orders).insert(0, 2)
        return new_job(source, target)

    return create


def token_requests(site):
    return [each for each in site.server.requests if each.path == "/v1/oauth/tokens"]


@pytest.mark.parametrize(
    "features",
    [
        {"prefix": "catalogs/lake", "warehouse_name": "the lake & more"},
        {"token": "test-token"},
        {"oauth_token_seconds": 3600},
        {"signing_name": "glue", "prefix": "catalogs/1%3A2"},
        {"tls": True},
    ],
    ids=["prefix", "token", "oauth", "sigv4", "tls"],
)
def test_a_replication_gets_in(between, orders, features):
    job = between(**features)

    job.run()

    assert_same_table(job, orders)


@pytest.mark.parametrize(
    ("features", "key", "wrong"),
    [
        ({"token": "test-token"}, "token", "not-the-one"),
        ({"oauth_token_seconds": 3600}, "credential", f"{CLIENT_ID}:not-the-one"),
        ({"signing_name": "glue"}, "rest.secret-access-key", "not-the-one"),
    ],
    ids=["token", "oauth", "sigv4"],
)
def test_a_wrong_secret_is_reported_without_showing_it(between, features, key, wrong):
    job = between(**features)
    job.source.properties[key] = wrong

    output = job.run(exit_code=(1, 2)).output

    assert job.source.server.uri in output
    assert "not-the-one" not in output


def test_a_certificate_from_an_unknown_authority_is_refused(between):
    job = between(tls=True)
    del job.source.properties["ssl.ca-file"]

    assert "certificate" in job.run(exit_code=(1, 2)).output

    assert job.source.server.requests == []


def test_one_login_serves_a_run_and_carries_the_scope(between):
    job = between(oauth_token_seconds=3600)
    job.target.properties["scope"] = "PRINCIPAL_ROLE:ALL"

    job.run()

    (login,) = token_requests(job.target)
    assert parse_qs(login.body)["scope"] == ["PRINCIPAL_ROLE:ALL"]


def test_the_token_address_defaults_to_the_catalogs_own(between, orders):
    job = between(oauth_token_seconds=3600)
    del job.target.properties["oauth2-server-uri"]

    assert job.run().statuses == {orders: "replicated"}


def test_a_token_that_stops_working_is_replaced(between, orders):
    job = between(oauth_token_seconds=3600, oauth_token_uses=2)

    job.run()

    assert len(token_requests(job.target)) > 1
    assert_same_table(job, orders)


def test_a_token_is_replaced_before_it_expires(between, orders):
    job = between(oauth_token_seconds=2, seconds_per_request=0.5)

    job.run()

    assert len(token_requests(job.target)) > 1
    assert job.target.server.tokens.refusals == 0
    assert job.target.ids(orders) == [0, 1]


def test_extra_headers_go_with_every_request(between):
    job = between()
    job.target.properties["header.X-Tenant"] = "blue"

    job.run()

    assert {each.headers.get("x-tenant") for each in job.target.server.requests} == {"blue"}


@pytest.mark.parametrize("in_config", [False, True], ids=["storage-credentials", "config"])
def test_vended_credentials_open_the_sources_files(
    sites, minio, target, new_job, namespace, orders, in_config
):
    warehouse = warehouses.on_minio(minio)
    source = sites.rest("source", warehouse, vended=minio.properties, vended_in_config=in_config)
    source.sql(f"CREATE NAMESPACE $C.{namespace}")
    source.sql(
        f"CREATE TABLE $C.{orders} LOCATION '{warehouse.location}/t' AS SELECT id FROM range(2)"
    )
    source.storage_properties = {"s3.endpoint": minio.endpoint}

    new_job(source, target).run()

    assert target.ids(orders) == [0, 1]


def test_vended_credentials_open_the_targets_folder(sites, minio, source, new_job, orders):
    target = sites.rest("target", warehouses.on_minio(minio), vended=minio.properties)
    target.storage_properties = {"s3.endpoint": minio.endpoint}
    source.create_table(orders)
    job = new_job(source, target)

    job.run()
    source.append([2], orders)
    job.run()

    assert target.ids(orders) == [0, 1, 2]

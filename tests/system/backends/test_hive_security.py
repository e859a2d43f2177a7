"""Hive Metastores that ask for Kerberos, or for a password over TLS."""

import pytest

from servers.hive import HiveMetastore
from servers.kdc import REALM
from support.job import Job

from . import metastore
from .checks import scanned_ids

full = pytest.mark.full


@pytest.fixture(scope="module", params=[2, pytest.param(4, marks=full)])
def kerberos_metastore(request, servers):
    with HiveMetastore(request.param, kdc=servers.kdc()) as server:
        yield server


@pytest.fixture(scope="module")
def password_metastore():
    with HiveMetastore(4, password=True) as server:
        yield server


@pytest.fixture
def through(sites, source, target, orders, tmp_path):
    """Makes the jobs into a metastore and out again, and an environment that has no tickets."""
    source.create_table(orders)

    def jobs(server):
        hive = sites.on_server("secure", server)
        environment = server.environment | {"KRB5CCNAME": str(tmp_path / "no-tickets")}
        return Job(source, hive, [orders]), Job(hive, target, [orders]), environment

    return jobs


def assert_round_trip(inward, outward, name, environment):
    inward.run(env=environment)
    inward.source.append([2], name)
    inward.run(env=environment)
    outward.run(env=environment)
    assert outward.target.ids(name) == [0, 1, 2]


def test_kerberos_with_a_keytab(through, kerberos_metastore, orders):
    inward, outward, environment = through(kerberos_metastore)

    assert_round_trip(inward, outward, orders, environment)


def test_kerberos_with_a_ticket_cache(through, kerberos_metastore, servers, orders):
    inward, outward, environment = through(kerberos_metastore)
    del inward.target.properties["kerberos.keytab"], inward.target.properties["kerberos.principal"]

    assert "kerberos" in inward.run(env=environment, exit_code=(1, 2)).output.lower()

    environment["KRB5CCNAME"] = str(servers.kdc().ticket_cache)
    assert_round_trip(inward, outward, orders, environment)


def test_an_unknown_service_principal_is_named(through, kerberos_metastore):
    inward, _, environment = through(kerberos_metastore)
    inward.target.properties["hive.metastore.kerberos.principal"] = f"nobody/_HOST@{REALM}"

    assert "nobody" in inward.run(env=environment, exit_code=(1, 2)).output


@pytest.mark.parametrize("protection", ["privacy", pytest.param("integrity", marks=full)])
def test_kerberos_with_protected_messages(through, servers, start, orders, protection):
    settings = {"hadoop.rpc.protection": protection}
    server = start(HiveMetastore(2, kdc=servers.kdc(), settings=settings))
    inward, outward, environment = through(server)

    assert_round_trip(inward, outward, orders, environment)


def test_a_password_over_tls(through, password_metastore, orders):
    inward, outward, environment = through(password_metastore)

    assert_round_trip(inward, outward, orders, environment)

    assert scanned_ids(metastore.pyiceberg(inward.target).load_table(orders)) == [0, 1, 2]


def test_a_wrong_password_is_reported_without_showing_it(through, password_metastore):
    inward, _, _ = through(password_metastore)
    inward.target.properties["hive.metastore.client.plain.password"] = "not-the-one"

    output = inward.run(exit_code=(1, 2)).output

    assert "Error validating the login" in output
    assert "not-the-one" not in output


def test_a_certificate_from_an_unknown_authority_is_refused(through, password_metastore):
    inward, _, _ = through(password_metastore)
    del inward.target.properties["ssl.ca-file"]

    assert "certificate" in inward.run(exit_code=(1, 2)).output

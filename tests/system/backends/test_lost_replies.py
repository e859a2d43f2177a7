"""A commit that takes effect although its reply is lost is made once, and counts as done."""

import pytest

from servers.lossy_proxy import LossyProxy
from servers.mysql import MySql
from servers.server import HOST

from . import warehouses
from .checks import assert_same_table

# The request that holds the new location, as a parameter or in hex.
SQL_COMMIT = r"\.metadata\.json|" + b".metadata.json".hex()


@pytest.fixture
def behind_proxy(start):
    """Sends serac through a proxy, which loses the reply to a request that matches `commit`."""

    def reroute(site, settings, key, port, commit):
        proxy = start(LossyProxy(port))
        settings[key] = settings[key].replace(f"{HOST}:{port}", proxy.address)
        return site, proxy, lambda: proxy.drop_next_reply(commit)

    return reroute


@pytest.fixture
def hive(sites, behind_proxy):
    site = sites.hive("target")
    return behind_proxy(site, site.properties, "uri", site.server.port, "create_table|alter_table")


@pytest.fixture
def postgresql(sites, behind_proxy, postgres):
    site = sites.postgresql("target", postgres)
    return behind_proxy(site, site.properties, "uri", postgres.port, SQL_COMMIT)


@pytest.fixture
def mysql(sites, behind_proxy, start):
    site = sites.mysql("target", start(MySql(tls=False)))
    return behind_proxy(site, site.properties, "uri", site.server.port, SQL_COMMIT)


@pytest.fixture
def hadoop(sites, behind_proxy, servers):
    hdfs = servers.hdfs()
    site = sites.hadoop("target", warehouses.on_hdfs(hdfs))
    port = int(hdfs.web_urls[hdfs.active].rpartition(":")[2])
    rename = r"PUT (?=\S*op=RENAME)\S*destination=[^&\s]*v\d+\.metadata\.json"
    return behind_proxy(site, site.storage_properties, "hdfs.http-addresses", port, rename)


@pytest.fixture
def glue(sites):
    site = sites.glue("target")
    return site, site.server, site.server.drop_next_commit_reply


@pytest.fixture
def rest(sites):
    site = sites.rest("target")
    return site, site.server, site.server.drop_next_commit_reply


@pytest.mark.parametrize("catalog", ["glue", "hadoop", "hive", "mysql", "postgresql", "rest"])
def test_a_lost_reply_to_the_first_commit_and_to_a_later_one(
    request, sites, new_job, orders, catalog
):
    target, network, lose_next_commit_reply = request.getfixturevalue(catalog)
    table = sites.jdbc("source").new_table(orders)
    job = new_job(table.site, target)

    for start in (0, 2):
        table.insert(start, start + 2)
        lost_before = network.dropped_replies
        lose_next_commit_reply()

        assert job.run().statuses == {orders: "replicated"}

        assert network.dropped_replies == lost_before + 1
        assert job.run().statuses == {orders: "unchanged"}
    assert_same_table(job, orders)

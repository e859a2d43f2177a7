"""Fixtures: each server starts once, when a test first needs it; each test gets fresh sites."""

import itertools
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("support", "migration.job", "stream.stream")

from servers.openid import OpenIdProvider  # noqa: E402
from support import environment  # noqa: E402
from support.hard_tables import HardTables, SparkTable  # noqa: E402
from support.job import Job  # noqa: E402
from support.minio import Minio  # noqa: E402
from support.postgres import Postgres  # noqa: E402
from support.proxy import Proxy  # noqa: E402
from support.service import Service  # noqa: E402
from support.sites import ORDERS, Site  # noqa: E402
from support.spark import Spark  # noqa: E402
from support.workers import Workers  # noqa: E402

_site_numbers = itertools.count()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests stay in one process, so that its servers start once."""
    for item in items:
        group = item.path.stem if item.path.parent.name == "system" else item.path.parent.name
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def _isolated_environment(tmp_path_factory):
    environment.isolate(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio"), "first") as server:
        yield server


@pytest.fixture(scope="session")
def other_minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio"), "second") as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def provider():
    with OpenIdProvider() as server:
        yield server


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with Spark(tmp_path_factory.mktemp("spark")) as session:
        yield session


@pytest.fixture(scope="session")
def hard_tables(spark, tmp_path_factory):
    site = Site("origin", tmp_path_factory.mktemp("hard") / "origin")
    spark.attach(site)
    return HardTables(spark, site)


@pytest.fixture
def new_site(tmp_path):
    """Makes sites whose names no other test uses, since Spark remembers catalogs by name."""

    def create(label, kind=Site, **servers):
        return kind(f"{label}_{next(_site_numbers)}", tmp_path / label, **servers)

    return create


@pytest.fixture
def source(new_site):
    return new_site("source")


@pytest.fixture
def target(new_site):
    # A longer path than the source's, so that every recorded length has to change.
    return new_site("target_with_a_longer_name")


@pytest.fixture
def job(source, target):
    return Job(source, target)


@pytest.fixture
def s3_source(new_site, minio):
    return new_site("s3_source", minio=minio)


@pytest.fixture
def s3_target(new_site, other_minio):
    return new_site("s3_target", minio=other_minio)


@pytest.fixture
def spark_table(spark, source):
    """`sales.orders` in the source, not yet created, for a test to write with Spark."""
    spark.attach(source)
    return SparkTable(spark, source, ORDERS)


@pytest.fixture
def start():
    """Starts something that lasts for this test only."""
    with ExitStack() as started:
        yield started.enter_context


@pytest.fixture
def serve(start, tmp_path):
    """Starts a service with the given flags. All of a test's services share one state."""
    return lambda *flags, **options: start(Service(tmp_path / "service", *flags, **options))


@pytest.fixture
def watch():
    """Routes serac's requests to a site through a proxy, and returns the proxy."""
    with ExitStack() as proxies:

        def start(site):
            proxy = proxies.enter_context(Proxy(site.minio))
            site.storage_properties["s3.endpoint"] = proxy.endpoint
            return proxy

        yield start


@pytest.fixture
def workers(tmp_path):
    return Workers(tmp_path / "spark-home")

"""Each server starts once. Tests share the catalogs, so each test has a namespace of its own."""

import itertools
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("backends.checks", "backends.hosted_site")

from servers.hosted.catalog import HostedCatalog  # noqa: E402
from servers.hosted.store import Store  # noqa: E402
from support.environment import free_port  # noqa: E402
from support.job import Job  # noqa: E402

from . import warehouses  # noqa: E402
from .hosted_site import HostedSite  # noqa: E402
from .shared_servers import SharedServers  # noqa: E402
from .site_factory import SiteFactory  # noqa: E402

_namespace_numbers = itertools.count()


@pytest.fixture(scope="package")
def servers(minio):
    with ExitStack() as running:
        yield SharedServers(running, minio)


@pytest.fixture
def sites(servers, start, spark, tmp_path):
    return SiteFactory(servers, start, spark, tmp_path)


@pytest.fixture
def hosted(servers, start, minio, tmp_path, monkeypatch):
    """Makes sites on empty REST catalogs that have the given habits, or a product's."""
    # A closed port, so that a request without the catalog's `s3.endpoint` fails and stays off AWS.
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    numbers = itertools.count()

    def create(*habits, **product):
        server = HostedCatalog(
            backend=servers.rest_backend("target"),
            store=Store(minio.properties),
            warehouse=warehouses.on_minio(minio).location,
            **({"habits": habits} | product),
        )
        name = f"hosted_{next(numbers)}"
        return HostedSite(name, tmp_path / name, start(server), minio)

    return create


@pytest.fixture
def namespace():
    return f"sales_{next(_namespace_numbers)}"


@pytest.fixture
def orders(namespace):
    return f"{namespace}.orders"


@pytest.fixture
def new_job(namespace):
    """Makes replications of this test's namespace."""
    return lambda source, target, **settings: Job(source, target, [f"{namespace}.*"], **settings)

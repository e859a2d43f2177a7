"""Each server starts once. Tests share the catalogs, so each test has a namespace of its own."""

import itertools
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("backends.checks")

from support.job import Job  # noqa: E402

from .shared_servers import SharedServers  # noqa: E402
from .site_factory import SiteFactory  # noqa: E402

_namespace_numbers = itertools.count()


@pytest.fixture(scope="package")
def servers(minio):
    with ExitStack() as running:
        yield SharedServers(running, minio)


@pytest.fixture
def start():
    """Starts a server that lasts for this test only."""
    with ExitStack() as running:
        yield running.enter_context


@pytest.fixture
def sites(servers, start, spark, tmp_path):
    return SiteFactory(servers, start, spark, tmp_path)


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

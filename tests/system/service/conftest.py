"""Fixtures: a service of the test's own, empty or with one replication."""

from contextlib import ExitStack

import pytest

from support.service import Service


@pytest.fixture
def serve(tmp_path):
    """Starts a service with the given flags. All of a test's services share one state."""
    with ExitStack() as services:
        yield lambda *flags, **options: services.enter_context(
            Service(tmp_path / "service", *flags, **options)
        )


@pytest.fixture
def service(serve, job):
    """Has `job`, an inactive one-time replication of `sales.*` from `source` to `target`."""
    return serve("-c", job.write_config())


@pytest.fixture
def api(service):
    return service.api

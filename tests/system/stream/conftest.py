"""Each server starts once. Each test has a database, a slot and a target of its own."""

import pytest

pytest.register_assert_rewrite("stream.cases")

from support.postgres import Postgres  # noqa: E402

from .database import SETTINGS, Database  # noqa: E402
from .stream import Stream  # noqa: E402


@pytest.fixture(scope="package")
def server():
    with Postgres(**SETTINGS) as running:
        yield running


@pytest.fixture
def database(server):
    with Database(server) as created:
        yield created


@pytest.fixture
def stream(database, target):
    """Carries the schema `public` into the namespace `app`."""
    return Stream(database, target)


@pytest.fixture
def items(database):
    """The table `items`, with ids 1 to 10 and a value out of line in each row."""
    database.sql(
        "CREATE TABLE items (id int PRIMARY KEY, stock int, manual text);"
        "INSERT INTO items SELECT n, n, noise(n) FROM generate_series(1, 10) n"
    )

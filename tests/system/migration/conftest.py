"""Each metastore starts once, and each test has a database of its own in it."""

import functools
import itertools
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("migration.engines", "migration.spark_hive")

from backends.shared_servers import SharedServers  # noqa: E402
from backends.site_factory import SiteFactory  # noqa: E402
from servers.hive import HiveMetastore  # noqa: E402
from servers.hive_io import HiveIo  # noqa: E402

from .engines import Engines  # noqa: E402
from .hive_source import HiveSource  # noqa: E402
from .job import Migration  # noqa: E402
from .real_hive import RealHive  # noqa: E402
from .spark_hive import SparkHive  # noqa: E402

# Otherwise a metastore refuses to drop or reorder columns.
_ANY_COLUMN_CHANGE = {"hive.metastore.disallow.incompatible.col.type.changes": "false"}

_database_numbers = itertools.count()


@pytest.fixture(scope="package")
def running():
    with ExitStack() as servers:
        yield servers


@pytest.fixture(scope="package")
def source_metastore(running):
    """Gives the metastore of a Hive version."""
    return functools.cache(
        lambda version: running.enter_context(HiveMetastore(version, settings=_ANY_COLUMN_CHANGE))
    )


@pytest.fixture(scope="package")
def lenient_target_metastore(running):
    return running.enter_context(HiveMetastore(settings=_ANY_COLUMN_CHANGE))


@pytest.fixture(scope="package")
def servers(running, minio):
    return SharedServers(running, minio)


@pytest.fixture(scope="package")
def spark_hive(spark, source_metastore):
    return SparkHive(spark, source_metastore(2))


@pytest.fixture(scope="package")
def real_hive(running):
    return RealHive(running.enter_context(HiveIo()))


@pytest.fixture
def engines(spark, job):
    return Engines(spark, job)


@pytest.fixture
def assert_migrates(job, real_hive, engines):
    """Migrates, and checks that every engine and `verify` agree with Hive's own reader."""

    def check(table, filtered=(), adopted=None):
        expected = real_hive.rows(table, job.settings.get("time-zone", "UTC"))
        assert expected
        report = job.run().tables[table.name]
        assert report["warnings"] == []
        engines.assert_rows(table, expected, filtered)
        if adopted is not None:
            job.assert_adopted(table, adopted)
        job.assert_consistent(table)
        return expected

    return check


@pytest.fixture
def sites(servers, start, spark_hive, tmp_path):
    return SiteFactory(servers, start, spark_hive, tmp_path)


@pytest.fixture
def new_hive(source_metastore, start, tmp_path):
    def create(version=2, minio=None, server=None):
        database = f"shop_{next(_database_numbers)}"
        server = server or source_metastore(version)
        return start(HiveSource(server, database, tmp_path / database, minio))

    return create


@pytest.fixture
def hive(new_hive):
    return new_hive()


@pytest.fixture
def job(hive, target):
    return Migration(hive, target)


@pytest.fixture
def orders(hive):
    """A Parquet table with ids 1 and 2 in partition `a`, and 3 in `b`."""
    table = hive.create_table("orders", {"id": "bigint", "note": "string"}, {"day": "string"})
    table.insert([1, 2], "a")
    table.insert([3], "b")
    return table

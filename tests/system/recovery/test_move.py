"""`serac move` hands a table to another catalog, which becomes its only owner."""

import itertools
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

import pytest
from pyiceberg.exceptions import ValidationError

from backends import metastore
from backends.shared_servers import SharedServers
from backends.site_factory import SiteFactory
from servers.http_proxy import Reply
from support import program
from support.config_file import write_config
from support.environment import wait_until
from support.service import Service
from support.sites import ORDERS, HadoopSite

NOTICE = "-serac-moving.json"
WRITERS = 4

_namespace_numbers = itertools.count()


@pytest.fixture(scope="module")
def servers(minio):
    with ExitStack() as running:
        yield SharedServers(running, minio)


@pytest.fixture
def sites(servers, spark, tmp_path):
    with ExitStack() as running:
        yield SiteFactory(servers, running.enter_context, spark, tmp_path)


@pytest.fixture
def orders():
    """A name of this test's own, for the catalogs that tests share."""
    return f"moved_{next(_namespace_numbers)}.orders"


def command(old, new, scope=ORDERS):
    return "move", f"{old.name}:{scope}", f"{new.name}:", "-c", write_config(old, new), "--json"


def move(old, new, *flags, scope=ORDERS, **options):
    return program.run(*command(old, new, scope), "--yes", *flags, **options)


@contextmanager
def refusing(site, verb):
    site.sql(
        f"CREATE TRIGGER refuse BEFORE {verb} ON iceberg_tables"
        " BEGIN SELECT RAISE(ABORT, 'not allowed'); END"
    )
    yield
    site.sql("DROP TRIGGER refuse")


def test_a_table_keeps_its_files_and_history_and_can_be_moved_back(source, target):
    source.create_table()
    source.create_table("sales.staying", appends=0)
    pointers, stored = source.pointers(), source.stored()

    assert move(source, target, "--dry-run").statuses == {ORDERS: "planned"}
    unconfirmed = program.run(*command(source, target), exit_code=2)
    assert unconfirmed.statuses == {ORDERS: "planned"}
    assert "--yes" in unconfirmed.stderr
    assert (source.pointers(), source.stored(), target.pointers()) == (pointers, stored, {})
    assert target.catalog.list_namespaces() == []

    moved = move(source, target).table

    assert (moved["status"], moved["warnings"]) == ("moved", [])
    # The same metadata file: so the same location, UUID, history and properties.
    assert target.pointers() == {ORDERS: pointers[ORDERS]}
    assert list(source.pointers()) == ["sales.staying"]
    assert (source.stored(), target.stored()) == (stored, {})

    target.append([2])
    target.expire_history()
    assert len(target.files().snapshots) == 1
    latest = target.pointers()[ORDERS]

    assert move(target, source).statuses == {ORDERS: "moved"}
    assert (source.pointers(), target.pointers()) == (pointers | {ORDERS: latest}, {})
    assert source.ids() == [0, 1, 2]


def test_a_taken_name_fails_that_table_until_it_is_renamed(source, target):
    source.create_table(appends=1)
    source.create_table("sales.items", appends=0, properties={"gc.enabled": "false"})
    target.create_table(appends=0)
    ours, theirs = source.pointers(), target.pointers()

    result = move(source, target, scope="sales.*", exit_code=1)

    assert result.statuses == {ORDERS: "failed", "sales.items": "moved"}
    assert "--rename" in result.tables[ORDERS]["error"]
    assert "gc.enabled=false" in result.tables["sales.items"]["warnings"][0]
    assert source.pointers() == {ORDERS: ours[ORDERS]}

    assert move(source, target, "--rename", "sales.*=old.*").table["as"] == "old.orders"
    assert target.pointers() == theirs | {
        "sales.items": ours["sales.items"],
        "old.orders": ours[ORDERS],
    }


def test_a_hadoop_catalog_is_refused_on_either_side(source, target, new_site):
    source.create_table(appends=1)
    hadoop = new_site("hadoop", HadoopSite)
    copy = (f"{source.name}:{ORDERS}", f"{hadoop.name}:{ORDERS}")
    assert "cannot register" in move(source, hadoop, exit_code=1).table["error"]
    program.copy(*copy, "-c", write_config(source, hadoop))
    stored = hadoop.stored()

    assert "shut writers out" in move(hadoop, target, exit_code=1).table["error"]

    assert (hadoop.stored(), target.pointers()) == (stored, {})
    assert source.ids() == hadoop.ids() == [0]


def test_a_move_that_the_new_catalog_refuses_is_undone(source, target):
    source.create_table(appends=1)
    target.catalog.create_namespace("sales")
    pointers, stored = source.pointers(), source.stored()

    with refusing(target, "INSERT"):
        assert "stays where it was" in move(source, target, exit_code=1).table["error"]

    assert (source.pointers(), source.stored(), target.pointers()) == (pointers, stored, {})


def test_a_move_is_finished_after_a_cut_at_each_step(source, target, new_site):
    source.create_table(appends=1)
    target.catalog.create_namespace("sales")
    pointers, stored = source.pointers(), source.stored()

    with refusing(source, "UPDATE"):
        move(source, target, exit_code=1)
    assert (source.pointers(), source.stored(), target.pointers()) == (pointers, stored, {})

    # The lock lets serac read the new catalog, and makes it wait to write.
    with closing(sqlite3.connect(target.folder / "catalog.db")) as database:
        database.execute("BEGIN IMMEDIATE")
        with program.started(*command(source, target), "--yes"):
            wait_until(lambda: source.pointers()[ORDERS].endswith(NOTICE), "the table is closed")
    assert target.pointers() == {}
    with pytest.raises(ValidationError):
        source.append([1])
    elsewhere = new_site("elsewhere")
    assert "finish that one first" in move(source, elsewhere, exit_code=1).table["error"]

    with refusing(source, "DELETE"):
        assert "move it again" in move(source, target, exit_code=1).table["error"]
    assert target.pointers() == pointers
    target.append([2])

    finished = move(source, target).table

    assert finished["status"] == "moved"
    assert "cut short" in finished["warnings"][0]
    assert (source.pointers(), source.stored(NOTICE), target.ids()) == ({}, {}, [0, 2])


def move_under_writers(old, new, name, append):
    """Gives the ids whose commits were acknowledged. Each writer goes to `new` once it can."""
    acknowledged = {old: [], new: []}
    ids = itertools.count(100)
    has_moved, is_over = threading.Event(), threading.Event()

    def write():
        while not is_over.is_set():
            sites = [old, new] if has_moved.is_set() else [old]
            for site, row in zip(sites, ids, strict=False):
                try:
                    append(site, row)
                except Exception:  # Whatever an engine makes of a conflict or a closed table.
                    is_over.wait(0.01)
                else:
                    acknowledged[site].append(row)

    with ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(write) for _ in range(WRITERS)]
        try:
            wait_until(lambda: len(acknowledged[old]) >= WRITERS, "the writers are busy")
            assert move(old, new, scope=name).statuses == {name: "moved"}
            has_moved.set()
            wait_until(lambda: acknowledged[new], "the new catalog takes commits")
        finally:
            is_over.set()
    for writer in writers:
        writer.result()
    return sorted(acknowledged[old] + acknowledged[new])


def test_four_writers_lose_no_acknowledged_row(source, target):
    source.create_table(appends=0)
    target.catalog.create_namespace("sales")

    written = move_under_writers(source, target, ORDERS, lambda site, row: site.append([row]))

    assert (target.ids(), source.pointers(), source.stored(NOTICE)) == (written, {}, {})


def test_the_api_previews_until_it_is_confirmed(source, target, tmp_path):
    source.create_table(appends=0)
    pointers = source.pointers()
    path = f"catalogs/{source.name}/move"
    request = {"scopes": ["sales.*"], "to": target.name, "rename": {"sales.*": "shop.*"}}
    with Service(tmp_path / "service", "-c", write_config(source, target)) as service:
        api = service.api
        (planned,) = api.post(path, request)["tables"]
        assert (planned["status"], planned["as"]) == ("planned", "shop.orders")
        api.post(path, request | {"confirm": True, "to": source.name}, expect=422)
        api.post(path, request | {"confirm": True, "scopes": []}, expect=422)
        api.post(path, request | {"confirm": True, "to": "missing"}, expect=404)
        assert (source.pointers(), target.pointers()) == (pointers, {})

        (moved,) = api.post(path, request | {"confirm": True})["tables"]

    assert moved == planned | {"status": "moved"}
    assert (source.pointers(), target.pointers()) == ({}, {"shop.orders": pointers[ORDERS]})


def namespace_of(name):
    return name.partition(".")[0]


def pair_of(sites, old_type, new_type):
    """Glue's tables are in S3, so the other catalog gets that store too."""
    old, new = sites.of_type(old_type, "source"), sites.of_type(new_type, "target")
    if old_type == "glue":
        new.storage_properties |= old.storage_properties
        java = {key: value for key, value in old.java_properties.items() if key.startswith("s3.")}
        new.java_properties |= java | {
            key: old.java_properties[key] for key in ("io-impl", "client.region")
        }
    return old, new


@pytest.mark.full
@pytest.mark.parametrize(
    ("old_type", "new_type"),
    [
        ("jdbc", "hive"),
        ("jdbc", "rest"),
        ("hive", "rest"),
        ("glue", "hive"),
        ("glue", "jdbc"),
        ("glue", "rest"),
    ],
)
def test_spark_maintains_a_table_that_has_moved_there_and_back(sites, orders, old_type, new_type):
    old, new = pair_of(sites, old_type, new_type)
    old.new_table(orders).insert(0, 2)

    for count, (here, there) in enumerate([(old, new), (new, old)], start=2):
        before = here.metadata(orders)
        assert move(here, there, scope=orders).statuses == {orders: "moved"}
        assert there.metadata(orders) == before
        assert here.table_names(namespace_of(orders)) == []

        there.table(orders).insert(count, count + 1)
        there.sql(f"CALL $C.system.expire_snapshots('{orders}', TIMESTAMP '2999-01-01 00:00:00')")
        assert len(there.metadata(orders)["snapshots"]) == 1
        assert there.ids(orders) == list(range(count + 1))


@pytest.mark.full
@pytest.mark.parametrize("old_type", ["hive", "rest"])
def test_four_spark_writers_lose_no_acknowledged_row(sites, orders, old_type):
    old, new = pair_of(sites, old_type, "jdbc")
    old.new_table(orders)
    tables = {site: site.table(orders) for site in (old, new)}

    written = move_under_writers(
        old, new, orders, lambda site, row: tables[site].insert(row, row + 1)
    )

    assert new.ids(orders) == written
    assert old.table_names(namespace_of(orders)) == []


@pytest.mark.full
def test_a_managed_table_of_hive_keeps_its_data(sites, orders):
    old, new = pair_of(sites, "hive", "jdbc")
    old.new_table(orders).insert(0, 3)
    row = metastore.row(old, orders)
    row.tableType = "MANAGED_TABLE"
    row.parameters |= {"EXTERNAL": "FALSE", "external.table.purge": "true"}
    with metastore.Metastore(old.server) as client:
        client.alter_table(*orders.split("."), row)
    assert metastore.row(old, orders).tableType == "MANAGED_TABLE"

    assert move(old, new, scope=orders).statuses == {orders: "moved"}

    assert new.ids(orders) == [0, 1, 2]
    assert old.table_names(namespace_of(orders)) == []


@pytest.mark.full
def test_a_move_from_rest_is_undone_or_finished_after_each_failure(
    sites, target, orders, monkeypatch
):
    old = sites.rest("source")
    old.new_table(orders).insert(0, 2)
    location = old.metadata_location(orders)
    target.catalog.create_namespace(namespace_of(orders))

    with refusing(target, "INSERT"):
        assert "stays where it was" in move(old, target, scope=orders, exit_code=1).table["error"]
    assert old.table_names(namespace_of(orders)) == ["orders"]

    with closing(sqlite3.connect(target.folder / "catalog.db")) as database:
        database.execute("BEGIN IMMEDIATE")
        with program.started(*command(old, target, orders), "--yes"):
            wait_until(
                lambda: "orders" not in old.table_names(namespace_of(orders)), "it is closed"
            )
    assert target.pointers() == {}

    answer = old.server._answer
    with monkeypatch.context() as patch:
        patch.setattr(
            old.server,
            "_answer",
            lambda request: Reply(403) if request.method == "DELETE" else answer(request),
        )
        assert "move it again" in move(old, target, scope=orders, exit_code=1).table["error"]

    assert move(old, target, scope=orders).statuses == {orders: "moved"}
    assert target.pointers() == {orders: location}
    assert target.ids(orders) == [0, 1]
    assert old.table_names(namespace_of(orders)) == []

"""Tables as engines other than Spark and PyIceberg write them, and names that a catalog changes."""

import json

import pyarrow as pa
import pytest
from pyiceberg.table.statistics import StatisticsFile

from support import program, storage
from support.config_file import write_config
from support.job import Job
from support.sites import ORDERS, read_ids, rows
from support.table_files import TableFiles, edit_avro

from . import metastore
from .test_glue import client as glue_client
from .test_glue import entry as glue_entry

NO_GRACE = {"clean-up": {"grace": "0s"}}


def assert_settled(job):
    assert set(job.run().statuses.values()) == {"unchanged"}
    checked = job.verify("--depth", "bytes")
    assert set(checked.statuses.values()) == {"consistent"}, checked.stdout


@pytest.mark.parametrize("count", [1, 7])
def test_wrong_file_counts_in_a_manifest_list(source, target, count):
    def miscount():
        for each in source.files().manifest_lists():
            edit_avro(each, lambda record: record.update(added_files_count=count))

    table = source.create_table(appends=0)
    table.update_spec().add_identity("id").commit()
    table.append(rows([0, 1, 2]))
    miscount()
    job = Job(source, target, **NO_GRACE)
    assert job.run().table["files_copied"] == 3
    (expiring,) = target.files().manifest_lists()
    source.append([3, 4])
    source.expire_history()
    miscount()

    assert job.run().table["files_copied"] == 2

    assert_settled(job)
    assert len(target.stored(".parquet")) == 5
    assert target.files().live_files().keys() == {f"file://{x}" for x in target.stored(".parquet")}
    assert storage.canonical(expiring) not in target.stored()


@pytest.mark.parametrize("kind", [pytest.param("jdbc", marks=pytest.mark.full), "rest"])
def test_a_summary_with_no_operation(sites, source, new_job, orders, kind):
    def forget_operations(metadata):
        for snapshot in metadata["snapshots"]:
            snapshot["summary"].pop("operation", None)

    table = source.create_table(orders)
    intact = storage.read(table.metadata_location)
    source.files(orders).edit_metadata(forget_operations)
    job = new_job(source, sites.of_type(kind, "target"))
    job.run()
    storage.write(table.metadata_location, intact)
    table.append(rows([2]))
    source.files(orders).edit_metadata(forget_operations)

    assert job.run().table["files_copied"] == 1

    assert_settled(job)
    assert job.target.ids(orders) == [0, 1, 2]


def test_two_slashes_in_a_path_do_not_reach_s3(source, s3_target):
    table = source.create_table(appends=1)
    with table.transaction() as change:
        change.set_properties({"write.data.path": f"{table.location()}//data"})
    table.append(rows([1]))
    assert any("//data/" in each for each in source.files().live_files())
    job = Job(source, s3_target, **NO_GRACE)

    job.run()

    assert_settled(job)
    with storage.unreachable(source.warehouse):
        assert s3_target.ids() == [0, 1]
        s3_target.append([2])
    assert [each for each in s3_target.files().reachable() if each.count("//") > 1] == []


@pytest.mark.parametrize("suffix", ["", ".metadata.json", "\n"])
def test_a_hint_that_names_a_file(source, tmp_path, suffix):
    table = source.create_table()
    stem = table.metadata_location.rpartition("/")[2].removesuffix(".metadata.json")
    storage.write(f"{table.location()}/metadata/version-hint.text", (stem + suffix).encode())

    copied = program.copy(table.location(), tmp_path / "replica").table

    assert read_ids(TableFiles(copied["metadata_location"])) == [0, 1]
    # A writer that keeps no hint leaves it stale, and to follow it would lose a row.
    table.append(rows([2]))
    refused = program.copy(table.location(), tmp_path / "other", exit_code=(1, 2))
    assert table.metadata_location.rpartition("/")[2] in refused.output


def name_lost_statistics(table):
    lost = StatisticsFile(
        snapshot_id=table.current_snapshot().snapshot_id,
        statistics_path=f"{table.location()}/metadata/lost.stats",
        file_size_in_bytes=64,
        file_footer_size_in_bytes=32,
        blob_metadata=[],
    )
    table.update_statistics().set_statistics(lost).commit()


@pytest.mark.parametrize("kind", [pytest.param("jdbc", marks=pytest.mark.full), "rest"])
def test_a_lost_statistics_file_does_not_hold_up_the_rows(sites, source, new_job, orders, kind):
    name_lost_statistics(source.create_table(orders))
    job = new_job(source, sites.of_type(kind, "target"))

    assert "lost.stats" in str(job.run().table["warnings"])

    assert_settled(job)
    source.append([2], orders)
    assert job.run().table["files_copied"] == 1
    assert_settled(job)
    assert job.target.ids(orders) == [0, 1, 2]


def test_a_column_of_large_lists_is_shown(source):
    lists = pa.large_list(pa.large_list(pa.large_string()))
    content = pa.table({"tags": pa.array([[["a", None], []], None], lists)})
    source.catalog.create_namespace("sales")
    table = source.catalog.create_table(ORDERS, content.schema)
    table.append(content.cast(table.schema().as_arrow()))

    shown = program.run("head", source.name, ORDERS, "-c", write_config(source), "--json")

    assert json.loads(shown.stdout)["rows"] == [[[["a", None], []]], [None]]


def test_a_metadata_file_in_zstd(job, tmp_path):
    table = job.source.create_table()
    packed = f"{table.location()}/metadata/v1.zstd.metadata.json"
    with pa.CompressedOutputStream(storage.canonical(packed), "zstd") as output:
        output.write(storage.read(table.metadata_location))
    job.source.point(ORDERS, packed)

    job.run()
    from_folder = program.copy(table.location(), tmp_path / "replica").table

    assert_settled(job)
    assert job.target.ids() == read_ids(TableFiles(from_folder["metadata_location"])) == [0, 1]


def test_nested_fields_that_hive_cannot_spell(sites, source, new_job, namespace, orders):
    content = pa.table({"event": [{"aws-region": "x", "a b": [{"c:d": 1}], "größe": 2}]})
    source.catalog.create_namespace(namespace)
    table = source.catalog.create_table(orders, content.schema)
    job = new_job(source, sites.hive("target"))

    for _ in range(2):  # Hive checks the types again when a row is altered.
        table.append(content)
        job.run()

    replica = metastore.pyiceberg(job.target).load_table(orders)
    assert replica.scan().to_arrow().to_pylist() == content.to_pylist() * 2


@pytest.mark.parametrize(
    ("of_site", "of_table", "enabled"),
    [("true", None, True), ("true", "false", False), (None, None, False)],
)
def test_the_site_can_enable_hives_engine(
    sites, source, new_job, orders, of_site, of_table, enabled
):
    source.create_table(orders, 0, properties={"engine.hive.enabled": of_table} if of_table else {})
    hive = sites.hive("target")
    hive.properties |= {"iceberg.engine.hive.enabled": of_site} if of_site else {}

    new_job(source, hive).run()

    row = metastore.row(hive, orders)
    assert ("storage_handler" in row.parameters) == enabled
    assert ("Iceberg" in row.sd.serdeInfo.serializationLib) == enabled


@pytest.fixture(params=["hive", "glue"])
def folding(request, sites):
    """A target that keeps names in lower case."""
    return sites.of_type(request.param, "target")


def ids_by_name(site, namespace):
    if site.type == "glue":
        tables = glue_client(site).get_tables(DatabaseName=namespace)["TableList"]
        parameters = {each["Name"]: each["Parameters"] for each in tables}
    else:
        with metastore.Metastore(site.server) as client:
            names = client.get_all_tables(namespace)
            parameters = {name: client.get_table(namespace, name).parameters for name in names}
    return {
        name: read_ids(TableFiles(each["metadata_location"])) for name, each in parameters.items()
    }


@pytest.mark.parametrize(
    "spell",
    [pytest.param(str.lower, marks=pytest.mark.full), str.upper],
    ids=["table", "namespace-too"],
)
def test_upper_case_names_are_folded_and_followed(source, folding, namespace, spell):
    space = spell(namespace)
    source.create_table(f"{space}.Orders")
    source.create_table(f"{space}.ITEMS", appends=1)
    job = Job(source, folding, [f"{space}.*"], **{"on-drop": "drop"})
    job.run()
    assert_settled(job)
    source.append([2], f"{space}.Orders")
    assert job.run().tables[f"{space}.Orders"]["files_copied"] == 1
    assert ids_by_name(folding, namespace) == {"orders": [0, 1, 2], "items": [0]}
    data_files = storage.listing(folding.warehouse).keys()

    source.catalog.rename_table(f"{space}.Orders", f"{space}.Sold")
    job.run()
    assert ids_by_name(folding, namespace) == {"sold": [0, 1, 2], "items": [0]}
    added = storage.listing(folding.warehouse).keys() - data_files
    assert [each for each in added if each.endswith(".parquet")] == []

    source.catalog.drop_table(f"{space}.ITEMS")
    job.run()
    assert ids_by_name(folding, namespace) == {"sold": [0, 1, 2]}
    assert_settled(job)


@pytest.mark.full
def test_a_rename_that_changes_only_the_case_keeps_the_replica(source, folding, namespace, orders):
    source.create_table(orders)
    job = Job(source, folding, [f"{namespace}.*"], **{"on-drop": "drop"})
    job.run()
    source.catalog.rename_table(orders, f"{namespace}.ORDERS")
    source.append([2], f"{namespace}.ORDERS")

    assert job.run().tables[f"{namespace}.ORDERS"]["files_copied"] == 1

    assert_settled(job)
    assert ids_by_name(folding, namespace) == {"orders": [0, 1, 2]}


def test_two_names_that_fold_to_one_need_a_rule(source, folding, new_job, namespace, orders):
    source.create_table(orders)
    job = new_job(source, folding)
    job.run()
    source.create_table(f"{namespace}.ORDERS", appends=1)

    refused = job.run(exit_code=(1, 2))

    assert "rename" in refused.output
    assert ids_by_name(folding, namespace) == {"orders": [0, 1]}
    job.settings["rename"] = {f"{namespace}.ORDERS": f"{namespace}.loud"}
    job.run()
    assert ids_by_name(folding, namespace) == {"orders": [0, 1], "loud": [0]}


@pytest.mark.parametrize(
    ("kind", "name"), [("hive", "Order-Lines"), ("hive", "eu.orders"), ("glue", "eu.orders")]
)
def test_a_forbidden_name_comes_with_a_rule_that_works(sites, source, namespace, kind, name):
    name = f"{namespace}.{name}"
    source.create_table(name)
    job = Job(source, sites.of_type(kind, "target"), [f"{namespace}.**"])

    error = job.run(exit_code=1).table["error"]

    assert storage.listing(job.target.warehouse) == {}
    rule, _ = json.JSONDecoder().raw_decode(error.partition("rename: ")[2])
    job.settings["rename"] = rule
    job.run()
    space, table = rule[name].split(".")
    assert ids_by_name(job.target, space) == {table: [0, 1]}


@pytest.mark.full
def test_a_table_that_hive_already_has_is_not_refused_for_its_name(
    sites, source, new_job, namespace, orders
):
    source.create_table(orders)
    hive = sites.hive("target")
    job = new_job(source, hive)
    job.run()
    row = metastore.row(hive, orders)
    row.tableName = "eu/orders"  # Hive takes a slash, which serac would not choose.
    with metastore.Metastore(hive.server) as client:
        client.alter_table(namespace, "orders", row)
    job.settings["rename"] = {orders: f"{namespace}.eu/orders"}
    source.append([2], orders)

    job.run("--overwrite")

    assert ids_by_name(hive, namespace)["eu/orders"] == [0, 1, 2]


def test_glue_takes_hyphens_and_the_start_of_a_long_comment(sites, source, namespace):
    space, comment = f"{namespace}-eu", "雪" * 3000
    name = f"{space}.order-lines"
    source.catalog.create_namespace(space, {"comment": comment})
    table = source.create_table(name, properties={"comment": comment})
    table.update_schema().update_column("id", doc=comment).commit()
    glue = sites.glue("target")
    job = Job(source, glue, [f"{space}.*"])

    job.run()

    assert_settled(job)
    assert ids_by_name(glue, space) == {"order-lines": [0, 1]}
    entry = glue_entry(glue, name)
    database = glue_client(glue).get_database(Name=space)["Database"]
    assert 0 < len(entry["Description"]) <= 2048
    assert comment.startswith(entry["Description"])
    assert len(database.get("Description", "")) <= 2048
    assert len(entry["StorageDescriptor"]["Columns"][0].get("Comment", "")) <= 255
    replica = TableFiles(entry["Parameters"]["metadata_location"])
    assert replica.metadata["properties"]["comment"] == comment

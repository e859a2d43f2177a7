"""A REST catalog builds the metadata itself, yet a replica must keep every id or be refused."""

import re

import pytest

from support.job import Job
from support.sites import rows

from .checks import assert_same_table, identity

RECIPES = ("empty", "version_1", "deletion_vectors", "upgraded_twice", "branches_and_tags")
RECIPES += ("evolved", "statistics")


@pytest.fixture(params=[True, False], ids=["register", "no-register"])
def rest(request, sites):
    return sites.rest("target", register=request.param)


@pytest.fixture
def to_rest(sites, rest, new_job):
    return new_job(sites.jdbc("source"), rest)


def statistics(metadata):
    files = metadata["statistics"] + metadata["partition-statistics"]
    return [{key: each[key] for key in each.keys() - {"statistics-path"}} for each in files]


@pytest.mark.parametrize("recipe", RECIPES)
def test_updates_alone_rebuild_a_hard_table(sites, spark, hard_tables, recipe):
    name = hard_tables.name(recipe)
    target = sites.rest("target", register=False)
    job = Job(hard_tables.site, target, [name])

    job.run()

    source_metadata = hard_tables.site.files(name).metadata
    assert identity(target.metadata(name)) == identity(source_metadata)
    assert statistics(target.metadata(name)) == statistics(source_metadata)
    assert spark.history(target, name) == hard_tables.history(name)
    assert job.verify("--depth", "bytes").statuses == {name: "consistent"}


def test_every_kind_of_change_arrives_with_its_ids(to_rest, orders):
    table = to_rest.source.new_table(orders, 2, {"colour": "red"})
    table.insert(0, 2)
    to_rest.run()

    table.sql(
        "ALTER TABLE $T ADD COLUMN note string",
        "ALTER TABLE $T ADD PARTITION FIELD bucket(2, id)",
        "ALTER TABLE $T WRITE ORDERED BY note",
        "ALTER TABLE $T CREATE BRANCH b",
        "ALTER TABLE $T CREATE TAG first",
    )
    table.insert(2, 4)
    table.insert(10, 12, into="$T.branch_b")
    table.insert(4, 6)
    to_rest.run()
    assert_same_table(to_rest, orders)

    table.sql(
        "ALTER TABLE $T DROP TAG first",
        "ALTER TABLE $T DROP BRANCH b",
        "ALTER TABLE $T UNSET TBLPROPERTIES ('colour')",
        "ALTER TABLE $T SET TBLPROPERTIES ('format-version' = '3')",
        "DELETE FROM $T WHERE id = 0",
    )
    table.expire_history()
    to_rest.run()
    assert_same_table(to_rest, orders)
    assert "colour" not in to_rest.target.metadata(orders)["properties"]


def test_a_rollback_arrives(to_rest, orders):
    table = to_rest.source.new_table(orders)
    table.insert(0, 2)
    first = table.java().currentSnapshot().snapshotId()
    table.insert(2, 4)
    to_rest.run()
    table.call("rollback_to_snapshot", f", snapshot_id => {first}")

    to_rest.run()

    assert to_rest.target.ids(orders) == [0, 1]
    assert to_rest.run().statuses == {orders: "unchanged"}


def test_a_gap_in_the_ids_is_kept_or_refused_with_the_reason(to_rest, namespace, orders):
    table = to_rest.source.new_table(orders)
    table.sql("ALTER TABLE $T ADD COLUMN a int", "ALTER TABLE $T ADD PARTITION FIELD label")
    table.insert(0, 2)
    table.java().expireSnapshots().cleanExpiredMetadata(True).commit()
    assert [each["spec-id"] for each in to_rest.source.metadata(orders)["partition-specs"]] == [1]

    result = to_rest.run(exit_code=0 if to_rest.target.server.register else (0, 1))

    if result.exit_code == 0:
        assert_same_table(to_rest, orders)
    else:
        assert re.search(r"\b(schema|spec)\b.*\bid|\bid.*\b(schema|spec)\b", result.table["error"])
        to_rest.target.sql(f"CREATE NAMESPACE IF NOT EXISTS $C.{namespace}")
        assert to_rest.target.table_names(namespace) == []


def test_a_later_commit_never_drops_the_table(to_rest, orders):
    table = to_rest.source.new_table(orders)
    to_rest.run()
    table.insert(0, 2)

    to_rest.run()

    assert "DELETE" not in {each.method for each in to_rest.target.server.requests}
    assert_same_table(to_rest, orders)


def test_nested_namespaces_and_awkward_names_on_several_pages(sites, source, target, namespace):
    names = [f"{namespace}.e u.{table}" for table in ("a b", "a+b", "a%20b", "k=v&x", "雪")]
    for name in names:
        source.create_table(name, appends=1, location=f"{source.warehouse}/{names.index(name)}")
    rest = sites.rest("target", page_size=2)
    scope = [{"namespace": f"{namespace}.e u", "pattern": ".*"}]

    Job(source, rest, scope).run()
    Job(rest, target, scope).run()

    assert {name: target.ids(name) for name in target.pointers()} == {name: [0] for name in names}


@pytest.mark.parametrize("partitioning", ["", "label"])
def test_seaweed_is_a_target_and_a_source(sites, target, new_job, orders, partitioning):
    source, seaweed = sites.jdbc("source"), sites.seaweed("target")
    table = source.new_table(orders, partitioning=partitioning)
    job = new_job(source, seaweed)
    job.run()
    table.sql("ALTER TABLE $T ADD COLUMN note string")
    table.insert(0, 4)

    job.run()

    assert_same_table(job, orders)
    seaweed.table(orders).insert(4, 6)
    new_job(seaweed, target).run()
    assert target.ids(orders) == list(range(6))


def test_seaweed_cannot_take_old_history_and_the_reason_is_given(sites, source, new_job, orders):
    source.create_table(orders, appends=0).append(rows([0]))

    def age_by_an_hour(metadata):
        for each in metadata["snapshots"] + metadata["snapshot-log"]:
            each["timestamp-ms"] -= 3_600_000

    source.files(orders).edit_metadata(age_by_an_hour)
    job = new_job(source, sites.seaweed("target"))

    assert "timestamp" in job.run(exit_code=1).table["error"]

    assert job.verify(exit_code=1).statuses[orders] != "consistent"

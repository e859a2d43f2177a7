"""Iceberg views go wherever both catalogs hold views, and are reported as skipped elsewhere."""

import json

import pytest

from support import storage


@pytest.fixture
def view(namespace):
    return f"{namespace}.large_orders"


def define_view(site, view, smallest_id):
    # From inside the catalog, or the view would record another as the home of its tables.
    site.sql(f"USE $C.{view.rpartition('.')[0]}")
    try:
        site.sql(
            f"CREATE OR REPLACE VIEW {view} AS SELECT id FROM orders WHERE id >= {smallest_id}"
        )
    finally:
        site.sql("USE spark_catalog.default")


def view_state(site, view):
    jvm = site.spark.jvm
    catalog = site.spark.session._jsparkSession.sessionState().catalogManager().catalog(site.name)
    loaded = catalog.icebergCatalog().loadView(
        jvm.org.apache.iceberg.catalog.TableIdentifier.parse(view)
    )
    parser = jvm.org.apache.iceberg.view.ViewMetadataParser
    return json.loads(parser.toJson(loaded.operations().current()))


@pytest.fixture
def with_view(sites, orders, view):
    def create(catalog_type):
        source = sites.of_type(catalog_type, "source")
        source.new_table(orders).insert(0, 4)
        define_view(source, view, 2)
        return source

    return create


@pytest.mark.parametrize(
    ("source_type", "target_type"), [("hive", "jdbc"), ("jdbc", "rest"), ("rest", "hive")]
)
def test_a_view_follows_its_source(
    sites, with_view, new_job, orders, view, source_type, target_type
):
    source, target = with_view(source_type), sites.of_type(target_type, "target")
    target.sql("SHOW NAMESPACES IN $C")  # Gives a JDBC catalog the layout that holds views.
    job = new_job(source, target)

    assert job.run().statuses == {orders: "replicated", view: "replicated"}
    assert target.ids(view) == [2, 3]

    define_view(source, view, 3)
    assert job.verify(exit_code=1).statuses[view] != "consistent"
    assert job.run().statuses == {orders: "unchanged", view: "replicated"}
    assert job.run().statuses[view] == "unchanged"
    assert job.verify().statuses[view] == "consistent"

    assert target.ids(view) == [3]
    ours, theirs = view_state(target, view), view_state(source, view)
    for key in ("view-uuid", "current-version-id", "versions", "schemas"):
        assert ours[key] == theirs[key]
    assert storage.is_inside(ours["location"], target.warehouse)

    define_view(target, view, 1)
    assert "--overwrite" in job.run(exit_code=1).tables[view]["error"]
    assert target.ids(view) == [1, 2, 3]


@pytest.mark.parametrize("target_type", ["glue", "hadoop", "seaweed"])
def test_a_view_is_skipped_where_the_target_holds_none(
    sites, with_view, new_job, orders, view, target_type
):
    job = new_job(with_view("jdbc"), sites.of_type(target_type, "target"))

    result = job.run()

    assert result.statuses == {orders: "replicated", view: "skipped"}
    assert "view" in result.tables[view]["error"]
    assert job.verify().statuses[orders] == "consistent"

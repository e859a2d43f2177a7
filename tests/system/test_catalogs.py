"""The JDBC catalog, on SQLite and PostgreSQL in both table layouts, and the Hadoop catalog."""

import pytest
import sqlalchemy

from support import storage
from support.hard_tables import SparkTable
from support.job import Job
from support.sites import ORDERS, HadoopSite


@pytest.fixture(params=["sqlite", "postgres"])
def new_jdbc_site(request, new_site):
    server = request.getfixturevalue("postgres") if request.param == "postgres" else None
    return lambda label: new_site(label, postgres=server)


def set_layout(site, layout):
    site.catalog.create_tables()
    if "iceberg_type" in columns(site):
        site.sql("ALTER TABLE iceberg_tables DROP COLUMN iceberg_type")
    if layout == "V1":
        site.sql("ALTER TABLE iceberg_tables ADD COLUMN iceberg_type varchar(5)")


def columns(site):
    return [
        each["name"] for each in sqlalchemy.inspect(site.database).get_columns("iceberg_tables")
    ]


def test_an_empty_database_gets_tables_that_java_and_pyiceberg_use(spark, source, new_jdbc_site):
    source.create_table()
    target = new_jdbc_site("target")

    Job(source, target).run()

    target.append([2])
    spark.attach(target)
    table = SparkTable(spark, target, ORDERS)
    table.sql("INSERT INTO $T VALUES (3, NULL)")
    assert table.ids() == [0, 1, 2, 3]


@pytest.mark.parametrize("layout", ["V0", "V1"])
def test_both_layouts_work_and_neither_is_altered(source, new_jdbc_site, new_site, layout):
    source.create_table()
    middle = new_jdbc_site("middle")
    set_layout(middle, layout)
    before = columns(middle)
    job, onward = Job(source, middle), Job(middle, new_site("last"))

    job.run()
    first = middle.pointers()[ORDERS]
    source.append([2])
    job.run()
    onward.run()

    onward.assert_replicated()
    assert onward.target.ids() == [0, 1, 2]
    assert middle.sql("SELECT previous_metadata_location FROM iceberg_tables") == [(first,)]
    assert columns(middle) == before


def test_a_row_without_a_type_is_a_table(new_jdbc_site, target):
    source = new_jdbc_site("source")
    source.create_table()
    set_layout(source, "V1")
    source.sql("UPDATE iceberg_tables SET iceberg_type = NULL")

    assert Job(source, target).run().statuses == {ORDERS: "replicated"}

    assert target.ids() == [0, 1]


def test_missing_namespaces_are_created_with_their_properties(new_jdbc_site):
    source, target = new_jdbc_site("source"), new_jdbc_site("target")
    source.catalog.create_namespace("sales", {"owner": "ann"})
    source.catalog.create_namespace("sales.eu", {"comment": "it's naïve"})
    source.create_table("sales.eu.orders")
    job = Job(source, target, [{"namespace": "sales.eu", "pattern": ".*"}])

    job.run()

    job.assert_replicated("sales.eu.orders")
    assert target.catalog.load_namespace_properties("sales")["owner"] == "ann"
    assert target.catalog.load_namespace_properties("sales.eu")["comment"] == "it's naïve"


def test_a_namespaces_location_does_not_point_at_the_source(job):
    job.source.catalog.create_namespace("sales", {"location": f"{job.source.warehouse}/shop"})
    job.source.create_table()

    job.run()

    job.target.create_table("sales.new", appends=0)
    assert storage.is_inside(job.target.files("sales.new").location, job.target.warehouse)


def test_an_existing_namespace_keeps_its_properties(job):
    job.source.catalog.create_namespace("sales", {"owner": "ann"})
    job.target.catalog.create_namespace("sales", {"owner": "bob"})
    job.source.create_table()

    job.run()

    assert job.target.catalog.load_namespace_properties("sales")["owner"] == "bob"


def test_names_are_taken_literally(new_jdbc_site):
    source, target = new_jdbc_site("source"), new_jdbc_site("target")
    for name in ("a_b.o'clock", "axb.o'clock"):
        source.create_table(name, appends=1)

    assert Job(source, target, ["a_b.*"]).run().statuses == {"a_b.o'clock": "replicated"}

    assert target.ids("a_b.o'clock") == [0]


def test_a_later_commit_never_removes_the_tables_row(job):
    job.source.create_table()
    job.run()
    job.target.sql(
        "CREATE TRIGGER keep BEFORE DELETE ON iceberg_tables BEGIN SELECT raise(ABORT, 'gap'); END"
    )
    job.source.append([2])

    job.run()

    job.assert_replicated()


def test_the_catalog_property_sets_the_name_that_rows_carry(job):
    job.source.create_table()
    job.target.jdbc_properties["catalog"] = "engine"

    job.run()

    assert job.target.sql("SELECT catalog_name FROM iceberg_tables") == [("engine",)]


def test_a_missing_source_database_is_named_and_not_created(job):
    result = job.run(exit_code=(1, 2))

    assert str(job.source.folder / "catalog.db") in result.output
    assert not storage.listing(job.source.folder)


def test_a_wrong_password_is_reported_without_showing_it(source, new_site, postgres):
    source.create_table()
    target = new_site("target", postgres=postgres)
    target.jdbc_properties["jdbc.password"] = "not-the-one"

    output = Job(source, target).run(exit_code=(1, 2)).output

    assert "password" in output
    assert "not-the-one" not in output


def test_sparks_hadoop_catalog_is_a_source_and_a_target(spark, new_site):
    source, target = new_site("source", HadoopSite), new_site("target", HadoopSite)
    spark.attach(source)
    spark.attach(target)
    table = SparkTable(spark, source, ORDERS)
    table.create()
    job = Job(source, target)

    for stop in (2, 4):
        table.insert(stop - 2, stop)
        job.run()
        assert SparkTable(spark, target, ORDERS).ids() == list(range(stop))

    job.assert_replicated()
    versions = sorted(path.rpartition("/")[2] for path in target.stored(".metadata.json"))
    assert versions == ["v1.metadata.json", "v2.metadata.json"]


def test_a_hadoop_target_drops_the_metadata_path_that_java_would_refuse(source, new_site):
    source.create_table(properties={"write.metadata.path": f"{source.warehouse}/sales/orders/meta"})
    target = new_site("target", HadoopSite)

    Job(source, target).run()

    assert "write.metadata.path" not in target.files().metadata["properties"]
    assert target.ids() == [0, 1]

"""The JDBC catalog on MySQL."""

import pytest

from servers.mysql import MySql
from support.job import Job

from .checks import assert_same_table


@pytest.mark.parametrize("layout", ["V0", "V1"])
def test_javas_catalog_is_a_source_and_a_target(sites, new_job, orders, layout):
    source, target = sites.mysql("source"), sites.mysql("target")
    for site in (source, target):
        site.java_properties["jdbc.schema-version"] = layout
    target.sql("CREATE NAMESPACE $C.other")
    table = source.new_table(orders)
    job = new_job(source, target)

    for start in (0, 2):
        table.insert(start, start + 2)
        job.run()

    assert_same_table(job, orders)


def test_an_empty_database_gets_tables_that_java_uses(sites, source, new_job, orders):
    source.create_table(orders)
    target = sites.mysql("target")

    new_job(source, target).run()

    target.table(orders).sql("INSERT INTO $T VALUES (2, NULL)")
    assert target.ids(orders) == [0, 1, 2]


def test_names_that_differ_in_case_or_accent_stay_apart(sites, source, target):
    names = ["sales.orders", "sales.Orders", "sales.órders", "sales.o'\\雪🧊"]
    for appends, name in enumerate(names):
        source.create_table(name, appends, location=f"{source.warehouse}/{appends}")
    mysql = sites.mysql("target")
    mysql.properties["uri"] = mysql.properties["uri"].replace("jdbc:mysql:", "jdbc:mariadb:")

    Job(source, mysql).run()
    Job(mysql, target).run()

    assert [len(target.ids(name)) for name in names] == [0, 1, 2, 3]


def test_a_wrong_password_is_reported_without_showing_it(sites, source):
    source.create_table()
    target = sites.mysql("target")
    target.properties["jdbc.password"] = "not-the-one"

    output = Job(source, target).run(exit_code=(1, 2)).output

    assert "Access denied" in output
    assert "not-the-one" not in output


@pytest.mark.full
def test_a_server_without_tls_is_refused_however_tls_is_asked_for(sites, source):
    source.create_table()
    with MySql(tls=False) as server:
        target = sites.mysql("target", server)
        uri = target.properties["uri"]
        for option in ("sslMode=REQUIRED", "sslmode=require", "requireSSL=true"):
            target.properties["uri"] = f"{uri}?{option}"

            assert "offers no TLS" in Job(source, target).run(exit_code=(1, 2)).output

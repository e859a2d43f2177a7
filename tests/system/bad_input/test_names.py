"""Awkward names and values stay text in SQL, URLs, logs, metrics and on a terminal."""

import json
from urllib.parse import quote

from failover.group import A_CHANGE, Group, Lake
from stream.database import SETTINGS, Database
from stream.stream import Stream
from support import program, storage
from support.job import Job
from support.postgres import Postgres
from support.service import Service
from support.sites import HadoopSite

NAMES = [
    "x'); DROP TABLE iceberg_tables; --",
    'a "b" \\ ? $1 {} %s',
    "a%2Fb&c=d+e#f",
    "line\r\nX-Forged: \x1b[2J雪",
]
TABLES = [f"sales.{name}" for name in NAMES]


def create_tables(site):
    for at, name in enumerate(TABLES):
        location = f"{site.warehouse}/{at}"
        site.create_table(name, appends=0, location=location, properties={NAMES[at]: NAMES[at]})


def test_names_and_values_pass_through_sql(source, new_site, postgres):
    create_tables(source)
    source.catalog.update_namespace_properties("sales", updates={name: name for name in NAMES})
    between, target = new_site("between", postgres=postgres), new_site("target")

    Job(source, between).run()
    Job(between, target).run()

    assert target.pointers().keys() == set(TABLES)
    for table, name in zip(TABLES, NAMES, strict=True):
        assert target.files(table).metadata["properties"][name] == name
        assert target.catalog.load_namespace_properties("sales")[name] == name


def test_file_names_pass_through_urls_and_the_header_of_a_copy(source, s3_source, new_site, minio):
    source.create_table(appends=len(NAMES) + 1)
    files = source.files()
    names = [*NAMES, "%2e%2e/%2e%2e/x"]
    paths = (f"{files.location}/data/{name}" for name in names)
    renamed = dict(zip(files.live_files(), paths, strict=True))
    for old, new in renamed.items():
        storage.write(new, storage.read(old))

    def rename(entry):
        entry["data_file"]["file_path"] = renamed[entry["data_file"]["file_path"]]

    files.edit_entries(rename)
    target = new_site("target", minio=minio)

    Job(source, s3_source).run()
    Job(s3_source, target).run()

    for name in names:
        copied = storage.read(f"{target.files().location}/data/{name}")
        assert copied == storage.read(f"{files.location}/data/{name}")


def test_a_terminal_gets_no_control_characters(job):
    create_tables(job.source)
    config = job.write_config()

    for command in (("run", "job"), ("verify", "job"), ("ls", job.source.name, "sales")):
        output = program.run(*command, "-c", config).output
        assert "X-Forged" in output
        assert "\x1b" not in output
        assert "\nX-Forged" not in output


def test_the_service_keeps_names_as_text(job, tmp_path):
    job_name = " ".join(NAMES[:3])
    create_tables(job.source)
    storage.delete(job.source.pointers()[TABLES[-1]])
    path = f"replications/{quote(job_name, safe='')}"

    with Service(tmp_path / "service", "-c", job.write_config()) as service:
        api = service.api
        api.patch("replications/job", {"name": job_name})
        api.post(f"{path}/start")
        api.wait_for(path, lambda reply: reply["status"]["state"] in ("complete", "failed"))

        assert {each["table"] for each in api.items(f"{path}/tables")} == set(TABLES)
        for name in NAMES[:-1]:
            found = api.items(f"{path}/operations", table_name=name)
            assert [each["table_name"] for each in found] == [name]
        assert {entry["report"]["table"] for entry in service.log if "report" in entry} == {*TABLES}
        assert f"name={json.dumps(job_name)}" in api.send("GET", "/metrics").text


def test_names_pass_through_the_urls_of_the_endpoint(source, target):
    create_tables(source)

    with Lake(Group(source, target)) as lake:
        listed = lake.request("GET", "namespaces/sales/tables").json()["identifiers"]
        assert {each["name"] for each in listed} == set(NAMES)
        for name in NAMES:
            path = f"namespaces/sales/tables/{quote(name, safe='')}"
            reply = lake.request("POST", path, A_CHANGE)
            assert reply.ok, reply.text
            assert reply.json()["metadata"]["properties"][name] == name
        lake.wait_until_replicated()

    assert target.pointers().keys() == set(TABLES)
    for table in TABLES:
        assert target.files(table).metadata["properties"]["a"] == "b"


def test_a_streams_names_and_keys_pass_through_sql(target):
    awkward = "x'); DROP TABLE items; --"
    table, key = f'"{awkward}"', '"it\'s ""a"" \\ key"'
    with Postgres(**SETTINGS) as server, Database(server) as database:
        database.sql("CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (1)")
        database.sql(f"CREATE TABLE {table} ({key} text PRIMARY KEY, stock int)")
        for name in NAMES:
            database.sql(f"INSERT INTO {table} VALUES (%s, 0)", name)
        stream = Stream(database, target)
        stream.assert_catches_up()
        database.sql(f"UPDATE {table} SET stock = 1")

        stream.assert_catches_up()

        assert stream.verify().statuses == {
            "app.items": "consistent",
            f"app.{awkward}": "consistent",
        }


def test_a_tables_name_is_no_path_in_a_hadoop_target(source, new_site, tmp_path):
    source.create_table(appends=0)
    source.sql("UPDATE iceberg_tables SET table_name = '../../../outside'")
    target = new_site("target", HadoopSite)

    assert "cannot be the name of a folder" in Job(source, target).run(exit_code=1).output

    assert not (tmp_path / "outside").exists()
    assert not target.stored()

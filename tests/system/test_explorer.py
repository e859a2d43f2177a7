"""`serac ls`, `show` and `doctor`."""

import json

import pytest

from support import program
from support.environment import REGION, free_port
from support.job import Job
from support.minio import Minio
from support.sites import ORDERS


def explore(job, *arguments, **options):
    return program.run(*arguments, "-c", job.write_config(), **options)


def faults(job):
    """The cause for each object that `doctor` finds at fault."""
    results = json.loads(explore(job, "doctor", "--json", exit_code=1).stdout)["results"]
    return {(each["kind"], each["name"]): each["cause"] for each in results if not each["ok"]}


def test_ls_lists_one_level(job, source):
    for name in ("sales.returns", ORDERS, "sales.eu.orders", "stock.items"):
        source.create_table(name, appends=0)

    def listed(*namespace):
        lines = explore(job, "ls", source.name, *namespace).stdout.splitlines()
        return [" ".join(line.split()) for line in lines]

    assert listed() == ["namespace sales", "namespace stock"]
    assert listed("sales") == ["namespace sales.eu", f"table {ORDERS}", "table sales.returns"]
    assert "no namespace absent" in explore(job, "ls", source.name, "absent", exit_code=1).stderr


def test_show_agrees_with_pyiceberg(job, source):
    table = source.create_table()
    first, second = (snapshot.snapshot_id for snapshot in table.snapshots())
    table.manage_snapshots().create_tag(first, "audited").commit()
    table.update_spec().add_identity("id").commit()

    shown = json.loads(explore(job, "show", source.name, ORDERS, "--json").stdout)
    assert shown["uuid"] == str(table.metadata.table_uuid)
    assert shown["metadata_location"] == source.pointers()[ORDERS]
    columns = [(column["name"], column["type"]) for column in shown["columns"]]
    assert columns == [("id", "long"), ("payload", "binary")]
    assert shown["partitioning"] == ["id"]
    refs = {ref["name"]: (ref["type"], int(ref["snapshot_id"])) for ref in shown["refs"]}
    assert refs == {"main": ("branch", second), "audited": ("tag", first)}
    assert [snapshot["parent_id"] for snapshot in shown["snapshots"]] == [None, str(first)]

    text = explore(job, "show", f"{source.name}:{ORDERS}").stdout
    assert all(word in text for word in (shown["uuid"], "payload", "audited", "2 records"))
    assert "sales.absent" in explore(job, "show", source.name, "sales.absent", exit_code=1).stderr


@pytest.fixture
def remote_job(new_site, minio, postgres):
    source = new_site("source", postgres=postgres)
    source.create_table(appends=0)
    return Job(source, new_site("target", minio=minio))


def test_doctor_passes_a_sound_setup_and_leaves_nothing(remote_job):
    results = json.loads(explore(remote_job, "doctor", "--json").stdout)["results"]
    assert [each["ok"] for each in results] == [True] * 4
    assert remote_job.target.stored() == {}


def wrong_endpoint(site):
    site.storage_properties["s3.endpoint"] = f"http://127.0.0.1:{free_port()}"


def wrong_bucket(site):
    site.warehouse = "s3://absent/warehouse"


def wrong_key(site):
    site.storage_properties["s3.access-key-id"] = "unknown"


def wrong_secret(site):
    site.storage_properties["s3.secret-access-key"] = "wrong"


def read_only_key(site):
    reading = {
        "Effect": "Allow",
        "Action": ["s3:ListBucket", "s3:GetObject"],
        "Resource": ["arn:aws:s3:::*"],
    }
    policy = json.dumps({"Version": "2012-10-17", "Statement": [reading]})
    credentials = site.minio.client("sts").assume_role(
        RoleArn="arn:aws:iam::000000000000:role/reader", RoleSessionName="reader", Policy=policy
    )["Credentials"]
    site.storage_properties |= {
        "s3.access-key-id": credentials["AccessKeyId"],
        "s3.secret-access-key": credentials["SecretAccessKey"],
        "s3.session-token": credentials["SessionToken"],
    }


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (wrong_endpoint, "address"),
        (wrong_bucket, "address"),
        (wrong_key, "credentials"),
        (wrong_secret, "credentials"),
        (read_only_key, "permission"),
    ],
)
def test_doctor_tells_a_stores_faults_apart(remote_job, mistake, cause):
    mistake(remote_job.target)
    assert faults(remote_job) == {("warehouse", remote_job.target.name): cause}


def test_doctor_takes_no_word_of_a_path_for_a_cause(remote_job):
    remote_job.target.warehouse += "/region-401-tokens"
    read_only_key(remote_job.target)

    assert faults(remote_job) == {("warehouse", remote_job.target.name): "permission"}


def test_doctor_passes_a_wrong_region_since_the_job_finds_the_right_one(
    new_site, source, tmp_path, monkeypatch
):
    source.create_table(appends=0)
    monkeypatch.setenv("MINIO_SITE_REGION", REGION)
    with Minio(tmp_path / "minio", "regional") as server:
        target = new_site("target", minio=server)
        target.storage_properties["s3.region"] = "eu-west-1"
        job = Job(source, target)
        explore(job, "doctor")
        assert job.run().statuses == {ORDERS: "replicated"}


def wrong_port(site):
    site.jdbc_properties["uri"] = f"jdbc:postgresql://127.0.0.1:{free_port()}/catalog"


def wrong_database(site):
    site.jdbc_properties["uri"] += "_absent"


def wrong_password(site):
    site.jdbc_properties["jdbc.password"] = "wrong"


def user_without_grants(site):
    site.sql(f"CREATE USER {site.name} PASSWORD 'right'")
    site.jdbc_properties |= {"jdbc.user": site.name, "jdbc.password": "right"}


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (wrong_port, "address"),
        (wrong_database, "address"),
        (wrong_password, "credentials"),
        (user_without_grants, "permission"),
    ],
)
def test_doctor_tells_a_databases_faults_apart(remote_job, mistake, cause):
    mistake(remote_job.source)
    assert faults(remote_job) == {("catalog", remote_job.source.name): cause}

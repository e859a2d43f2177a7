"""`--dry-run` prints the plan and every problem, and writes nothing."""

from support import storage
from support.job import Job
from support.sites import ORDERS


def test_a_first_plan_creates_neither_folders_nor_a_database(job):
    job.source.create_table()

    assert ORDERS in job.run("--dry-run").tables

    assert not list(job.target.folder.iterdir())


def test_a_plan_writes_nothing_to_s3_or_postgresql(source, new_site, minio, postgres, watch):
    source.create_table()
    target = new_site("target", minio=minio, postgres=postgres)
    proxy = watch(target)

    assert ORDERS in Job(source, target).run("--dry-run").tables

    assert not any(request.is_write for request in proxy.requests)
    assert target.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []


def test_every_problem_is_reported(job, tmp_path):
    source, target = job.source, job.target
    source.create_table("sales.unmapped", properties={"write.data.path": f"{tmp_path}/elsewhere"})
    source.create_table("sales.taken")
    target.create_table("sales.taken")
    source.create_table()
    before = storage.listing(target.folder)

    result = job.run("--dry-run", exit_code=1)

    assert f"{tmp_path}/elsewhere" in result.tables["sales.unmapped"]["error"]
    assert "--overwrite" in result.tables["sales.taken"]["error"]
    assert result.tables[ORDERS]["error"] is None
    assert storage.listing(target.folder) == before


def test_a_plan_neither_displaces_nor_renames(job):
    for name in (ORDERS, "sales.old", "sales.recreated"):
        job.source.create_table(name, appends=1)
    job.run()
    job.target.append([9])
    job.source.catalog.rename_table("sales.old", "sales.new")
    job.source.catalog.purge_table("sales.recreated")
    job.source.create_table("sales.recreated", appends=1)
    before = storage.listing(job.target.folder)

    job.run("--dry-run", "--overwrite")

    assert storage.listing(job.target.folder) == before

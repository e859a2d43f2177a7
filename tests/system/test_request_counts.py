"""Object stores charge for requests: how many a commit takes, and what a dry run foretells."""

import pytest

from support import program
from support.job import Job
from support.sites import MULTIPART_BYTES, HadoopSite, rows


def count(requests):
    writes = sum(each.is_write for each in requests)
    return {"reads": len(requests) - writes, "writes": writes}


def listed(requests):
    return "\n".join(f"{each.method} {each.target} {each.status}" for each in requests)


@pytest.mark.parametrize("server", ["other_minio", "minio"], ids=["two stores", "one store"])
def test_a_dry_run_foretells_the_requests(s3_source, new_site, watch, server, request):
    target = new_site("target", minio=request.getfixturevalue(server))
    table = s3_source.create_table(appends=6)
    table.append(rows([6], 2 << 20))
    table.append(rows([7], MULTIPART_BYTES))
    proxies = [watch(s3_source)]
    if target.minio is s3_source.minio:
        target.storage_properties = s3_source.storage_properties
    else:
        proxies.append(watch(target))
    job = Job(s3_source, target)
    estimate = job.run("--dry-run").table["requests"]
    for proxy in proxies:
        proxy.requests.clear()

    assert "requests" not in job.run().table

    sent = [each for proxy in proxies for each in proxy.requests]
    assert estimate == pytest.approx(count(sent), rel=0.1, abs=4), listed(sent)


def test_a_dry_run_adds_up_its_tables(source, s3_target):
    source.create_table()
    source.create_table("sales.other", appends=1)
    job = Job(source, s3_target)
    tables = job.run("--dry-run").tables.values()
    reads, writes = (sum(each["requests"][kind] for each in tables) for kind in ("reads", "writes"))

    text = program.run("run", "job", "-c", job.write_config(), "--dry-run").stdout

    total = text.splitlines()[-1]
    assert total.startswith("In all: would copy 3 files")
    assert total.endswith(f"in about {reads} reads and {writes} writes")


def test_a_commit_into_a_hadoop_catalog_takes_few_requests(source, new_site, minio, watch):
    target = new_site("target", HadoopSite, minio=minio)
    proxy = watch(target)
    source.create_table()
    job = Job(source, target)
    job.run()
    source.append([2])
    proxy.requests.clear()

    job.run()

    assert len(proxy.requests) <= 15, listed(proxy.requests)
    assert target.ids() == [0, 1, 2]

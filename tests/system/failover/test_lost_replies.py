"""A writer that hears of a conflict deletes its files, so a commit that was made is never one."""

import pytest
from pyiceberg.exceptions import CommitStateUnknownException

from backends.shared_servers import SharedServers
from backends.site_factory import SiteFactory

from .group import Group


@pytest.mark.full
def test_a_lost_reply_of_a_rest_primary_is_no_conflict(
    running, start, minio, spark, serve, tmp_path
):
    sites = SiteFactory(SharedServers(running, minio), start, spark, tmp_path)
    group = Group(sites.of_type("rest", "source"), sites.jdbc("target"))
    group.settings["endpoint"]["vend-credentials"] = True
    lake = serve(group)
    lake.create_table(ids=[0])
    group.prod.server.drop_next_commit_reply()

    with pytest.raises(CommitStateUnknownException):
        lake.append([1])

    assert group.prod.server.dropped_replies == 1
    assert lake.ids() == [0, 1]

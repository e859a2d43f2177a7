"""A list whose next page cannot be had is an error, not a shorter list."""

import pytest

from servers.http_proxy import HttpProxy, Reply
from support.job import Job
from support.sites import HadoopSite


class OnePageCatalog(HttpProxy):
    """Promises more after the first page of every list, and then answers with `second_page`."""

    def __init__(self, second_page):
        self._second_page = second_page

    def _start(self):
        self._listen()

    def _is_commit(self, request):
        return False

    def _answer(self, request):
        if request.path.endswith("pageToken=more"):
            return self._second_page
        return Reply(200, {"next-page-token": "more"})


class RestSite(HadoopSite):
    uri = None

    @property
    def catalog_config(self):
        return super().catalog_config | {"type": "rest", "properties": {"uri": self.uri}}


@pytest.mark.parametrize(
    "second_page", [Reply(404), Reply(200, {"next-page-token": "more"})], ids=["gone", "endless"]
)
def test_a_rest_catalog_without_its_next_page(new_site, target, start, second_page):
    source = new_site("source", RestSite)
    source.uri = start(OnePageCatalog(second_page)).uri

    assert "no next page" in Job(source, target).run(exit_code=1).output


def test_an_s3_listing_without_a_continuation_token(new_site, minio, target, watch):
    source = new_site("source", HadoopSite, minio=minio)
    proxy = watch(source)
    proxy.edit_response = lambda content: content.replace(b"Truncated>false", b"Truncated>true")

    assert "no next page" in Job(source, target).run(exit_code=1).output

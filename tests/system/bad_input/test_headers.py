"""A value cannot end its header, and a browser is told to take no name for a page."""

from urllib.parse import quote

import pytest
import yaml

from servers.http_proxy import HttpProxy, Reply
from support import program
from support.job import Job
from support.service import Service

FORGERY = "value\r\nX-Forged: yes"
HEADER_OF_PROPERTY = {"token": "authorization", "header.X-Tenant": "x-tenant"}


class OneNamespace(HttpProxy):
    """As much of a REST catalog as `serac ls` needs."""

    def _start(self):
        self._listen()

    def _answer(self, request):
        return Reply(200, {"namespaces": [["sales"]]})

    def _is_commit(self, request):
        return False


@pytest.mark.parametrize(("key", "header"), HEADER_OF_PROPERTY.items())
def test_a_catalogs_property_stays_in_its_header(tmp_path, key, header):
    def list_with(value, **options):
        catalog = {"type": "rest", "properties": {"uri": server.uri, key: value}}
        (tmp_path / "serac.yaml").write_text(yaml.safe_dump({"catalogs": {"lake": catalog}}))
        return program.run("ls", "lake", cwd=tmp_path, **options)

    awkward = 'a "b"; c: %0D%0A {}'
    with OneNamespace() as server:
        assert "line break" in list_with(FORGERY, exit_code=2).stderr
        assert server.requests == []

        assert "sales" in list_with(awkward).stdout
        sent = {each.headers[header].removeprefix("Bearer ") for each in server.requests}
        assert sent == {awkward}


def test_a_propertys_name_cannot_forge_a_header(tmp_path):
    with OneNamespace() as server:
        properties = {"uri": server.uri, "header.X-Tenant: a\r\nX-Forged": "yes"}
        config = {"catalogs": {"lake": {"type": "rest", "properties": properties}}}
        (tmp_path / "serac.yaml").write_text(yaml.safe_dump(config))

        assert "line break" in program.run("ls", "lake", cwd=tmp_path, exit_code=2).stderr
        assert server.requests == []


def test_a_session_token_with_a_line_break_is_not_sent(source, s3_target, watch):
    source.create_table()
    proxy = watch(s3_target)
    s3_target.storage_properties["s3.session-token"] = FORGERY

    assert "line break" in Job(source, s3_target).run(exit_code=(1, 2)).output

    assert proxy.requests == []


def test_a_browser_runs_no_markup_that_a_reply_repeats(tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    with Service(tmp_path / "service") as service:
        problem = service.api.send("GET", f"/api/v1/scopes/{quote(markup)}")
        page = service.api.send("GET", f"/scopes/{quote(markup)}")

    assert markup in problem.json()["detail"]
    assert problem.headers["Content-Type"] == "application/problem+json"
    assert "onerror" not in page.text
    for reply in (problem, page):
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
        assert reply.headers["Content-Security-Policy"].startswith("default-src 'self';")

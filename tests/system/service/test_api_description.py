"""The OpenAPI file is valid, and the server does what it says."""

import re

import openapi_spec_validator
import pytest

from support import openapi
from support.service import Client
from support.sites import ORDERS

from .steps import client_with_role, example_objects, run_check, run_job

ROLES = ["none", "viewer", "operator", "admin"]


def test_the_file_is_valid():
    openapi_spec_validator.validate(
        openapi.DOCUMENT, cls=openapi_spec_validator.OpenAPIV31SpecValidator
    )
    assert {operation.spec["x-role"] for operation in openapi.OPERATIONS} == set(ROLES)


def test_the_server_gives_out_the_same_file(api):
    assert api.with_token(None).get("openapi.json") == openapi.DOCUMENT


class RecordingClient(Client):
    """Notes the operations that succeed, and holds their requests to the file too."""

    def __init__(self, api):
        super().__init__(api.url, api.token)
        self.exercised = set()

    def send(self, method, path, **options):
        reply = super().send(method, path, **options)
        operation = openapi.find(method, path)
        if options.get("json") is not None:
            content = operation.spec["requestBody"]["content"]
            openapi.validate(options["json"], content["application/json"]["schema"])
        if reply.ok:
            self.exercised.add(operation.id)
        return reply


def test_every_operation_answers_as_described(service, source, target):
    source.create_table()
    api = RecordingClient(service.api)
    examples = example_objects(source, target)
    for kind, fields in examples.items():
        created = api.post(kind, {"name": f"my-{kind}", **fields}, expect=201)
        api.put(f"{kind}/my-{kind}", created)
        api.patch(f"{kind}/my-{kind}", {})
        assert api.get(f"{kind}/my-{kind}") in api.items(kind)

    api.post("monitors/my-monitors/start")
    api.wait_for("monitors/my-monitors", lambda monitor: monitor["status"]["polled_ms"])
    source.append([2])
    api.wait_for("monitors/my-monitors/events", lambda page: page["items"])
    api.post("monitors/my-monitors/stop")

    run_job(api)
    api.post("replications/job/stop")
    (operation,) = api.items("replications/job/operations")
    assert api.get(f"operations/{operation['id']}") == operation
    assert api.items(f"operations/{operation['id']}/transfers")
    assert api.items(f"checks/{run_check(api)['id']}/results")
    for listing in ("tables", "totals", "checks"):
        assert api.items(f"replications/job/{listing}")

    api.post("tests/warehouse", {"location": source.warehouse})
    api.post("tests/catalog", examples["catalogs"])
    api.post("tests/replication", examples["replications"])
    for part in ("contents", f"tables/{ORDERS}", f"tables/{ORDERS}/rows"):
        api.get(f"catalogs/{source.name}/{part}")
    api.get(f"catalogs/{source.name}/matches", namespace="sales", pattern=".*")

    api.post("apply", api.get("export"))
    api.delete(f"tokens/{api.post('tokens', {'name': 'spare', 'role': 'viewer'})['id']}")
    for path in ("/healthz", "/metrics", "openapi.json", "status", "session", "tokens", "audit"):
        api.get(path)
    with api.events() as events:
        for kind in examples:
            api.delete(f"{kind}/my-{kind}")
        next(events)

    assert api.exercised == {operation.id for operation in openapi.OPERATIONS}


@pytest.mark.parametrize("role", ROLES)
def test_each_operation_takes_the_role_that_is_described(serve, role):
    admin = serve().api
    caller = admin.with_token(None) if role == "none" else client_with_role(admin, role)
    expected, found = {}, {}
    for operation in openapi.OPERATIONS:
        is_allowed = ROLES.index(role) >= ROLES.index(operation.spec["x-role"])
        expected[operation.id] = "allowed" if is_allowed else 401 if role == "none" else 403
        path = re.sub(r"{\w+}", "999", operation.path)
        with caller.send(operation.method, path, stream=True) as reply:
            found[operation.id] = (
                reply.status_code if reply.status_code in (401, 403) else "allowed"
            )
            if not reply.ok:
                assert "no such path" not in openapi.checked_body(operation, reply)["detail"]
                assert reply.status_code in (401, 403, 404, 422)
    assert found == expected


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("GET", "nothing", "", 404),
        ("GET", "operations/first", "", 404),
        ("PUT", "status", "", 405),
        ("POST", "scopes", "{", 400),
        ("POST", "scopes", "[]", 400),
        ("POST", "scopes", '{"name": "x", "namespace": {}, "table": []}', 422),
        ("POST", "apply", '{"scopes": 5}', 422),
        ("POST", "apply", '{"scopes": ["sales.*"]}', 422),
        ("GET", "audit?limit=0", "", 422),
        ("GET", "audit?limit=1001", "", 422),
        ("GET", "audit?before=x", "", 422),
        pytest.param("POST", "scopes", " " * (5 << 20), 413, id="too-large"),
    ],
)
def test_a_wrong_request_gets_a_problem(serve, method, path, body, status):
    reply = serve().api.send(method, f"/api/v1/{path}", data=body)
    assert reply.status_code == status
    assert openapi.checked_body(None, reply)["detail"]

"""The API's description in the source tree, and checks of replies against it."""

import json
import re
from dataclasses import dataclass

from jsonschema import Draft202012Validator

from .environment import ROOT

DOCUMENT = json.loads((ROOT / "src" / "api" / "openapi.json").read_text())
_PROBLEM = DOCUMENT["components"]["responses"]["Problem"]


@dataclass
class Operation:
    method: str
    path: str
    spec: dict

    @property
    def id(self):
        return self.spec["operationId"]


OPERATIONS = [
    Operation(method.upper(), path, spec)
    for path, item in DOCUMENT["paths"].items()
    for method, spec in item.items()
    if method != "parameters"
]


def find(method, path):
    for operation in OPERATIONS:
        pattern = re.sub(r"{\w+}", "[^/]+", operation.path)
        if operation.method == method and re.fullmatch(pattern, path):
            return operation
    return None


def validate(value, schema):
    Draft202012Validator(schema | {"components": DOCUMENT["components"]}).validate(value)


def checked_body(operation, reply):
    """The reply's body, parsed. A request that is no operation may only get a problem."""
    if reply.ok:
        assert operation, f"{reply.url} is not described"
    described = operation.spec["responses"][str(reply.status_code)] if reply.ok else _PROBLEM
    if "content" not in described:
        assert not reply.content
        return None
    media_type = reply.headers["Content-Type"].partition(";")[0]
    body = reply.json() if media_type.endswith("json") else reply.text
    validate(body, described["content"][media_type]["schema"])
    assert reply.ok or body["status"] == reply.status_code
    return body


def checked_event(name, data):
    stream = find("GET", "/api/v1/events").spec["responses"]["200"]["content"]["text/event-stream"]
    value = json.loads(data)
    validate(value, stream["x-events"][name])
    return value

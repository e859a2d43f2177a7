"""The calls that the failover benchmark makes to a service."""

import json
import time
import urllib.request
from typing import Any

from tests.system.support.environment import wait_until

from ..service.process import TOKEN, Service
from .sites import NAMESPACE

GROUP = "/api/v1/failover-groups/lake"


def post(service: Service, path: str, body: object) -> Any:
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    url = f"http://{service.address}{path}"
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as reply:
        return json.load(reply)


def commit(service: Service, table: str, key: str) -> None:
    """Sets a property: a commit that names no file, so that it is valid at either site."""
    change = {"action": "set-properties", "updates": {key: "set"}}
    path = f"/iceberg/lake/v1/namespaces/{NAMESPACE}/tables/{table}"
    post(service, path, {"requirements": [], "updates": [change]})


def switch(service: Service, to: str, *, hard: bool = False) -> None:
    report = post(service, f"{GROUP}/failover", {"to": to, "hard": hard})
    if report["status"] != "switched":
        raise RuntimeError(f"the group did not switch: {report}")


def wait_until_listening(service: Service) -> None:
    def answers() -> bool:
        try:
            return bool(service.get("/healthz"))
        except OSError:
            return False

    wait_until(answers, "the service listens")


def wait_until_replicated(service: Service) -> None:
    moment = time.time() * 1000

    def has_passed() -> bool:
        time.sleep(0.1)
        group = json.loads(service.get(GROUP))["status"]["group"]
        return (
            group["secondary_state"] == "ready" and (group["replicated_through_ms"] or 0) > moment
        )

    wait_until(has_passed, "all is replicated")

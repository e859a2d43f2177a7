"""A request past a limit is refused, and the service goes on, under caps on memory and time."""

import gzip
import socket
from urllib.parse import urlsplit

import pytest
import requests

from support.environment import wait_until
from support.service import TOKEN, Service

from . import caps

MIB = 1 << 20
SCOPES = "/api/v1/scopes"
SIGNED_IN = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service")) as running:
        caps.impose_on(running.process)
        yield running


def status_of(service, request):
    """For a request that no library would send."""
    address = urlsplit(service.url)
    with socket.create_connection((address.hostname, address.port), timeout=60) as connection:
        connection.sendall(request.encode())
        return int(connection.makefile().readline().split()[1])


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        (SCOPES, lambda: bytes(4 * MIB + 1), 413),
        ("/iceberg/lake/v1/namespaces", lambda: bytes(32 * MIB + 1), 413),
        (SCOPES, lambda: '{"name": ' + "[" * MIB + "]" * MIB + "}", 400),
        (SCOPES, lambda: '{"name": [' + "0," * MIB + "0]}", 400),
    ],
    ids=["large", "large for the endpoint", "deep", "dense"],
)
def test_a_body_past_a_limit_is_refused(service, path, body, status):
    assert service.api.send("POST", path, data=body()).status_code == status

    assert service.api.items("scopes") == []


def test_a_compressed_body_is_not_expanded(service):
    body = gzip.compress(b'{"name": "sales", "namespace": "sales", "pattern": ".*"}')
    headers = SIGNED_IN | {"Content-Encoding": "gzip", "Content-Type": "application/json"}

    reply = requests.post(service.url + SCOPES, body, headers=headers, timeout=60)

    assert reply.status_code == 415
    assert service.api.items("scopes") == []


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/" + "x" * 9000, "", 414),
        ("/healthz", f"Long: {'x' * 9000}\r\n", 400),
        ("/healthz", "Many: x\r\n" * 101, 400),
    ],
    ids=["long path", "long header", "many headers"],
)
def test_a_head_past_a_limit_is_refused(service, path, headers, status):
    assert status_of(service, f"GET {path} HTTP/1.1\r\nHost: serac\r\n{headers}\r\n") == status

    assert service.api.get("/healthz") == {"status": "ok"}


def test_an_address_that_asks_too_often_must_wait(tmp_path):
    with Service(tmp_path, env={"SERAC_REQUESTS_PER_SECOND": "2"}) as service:
        caps.impose_on(service.process)
        guesser = service.api.with_token("a guess")

        replies = (guesser.send("GET", SCOPES) for _ in range(500))
        refusal = next(reply for reply in replies if reply.status_code != 401)

        assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "1")
        assert all(service.api.send("GET", "/healthz").ok for _ in range(5))
        wait_until(lambda: service.api.send("GET", SCOPES).ok, "requests are taken again")

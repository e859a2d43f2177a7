"""What a client without a token, or a slow one, can take from the service."""

import http.client
import json
import re
import select
import signal
import socket
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from urllib.parse import urlencode, urlsplit

import pytest

from failover import group as groups
from support.continuous import wait_gently
from support.service import TOKEN, Service

_HANG_SECONDS = 60
# A path, the token that it takes, a body, and the status of success.
API = ("/api/v1/scopes", TOKEN, {"name": "new", "namespace": "sales", "pattern": ".*"}, 201)
ENDPOINT = ("/iceberg/lake/v1/namespaces", groups.TOKEN, {"namespace": ["new"]}, 200)
on_both_interfaces = pytest.mark.parametrize(
    ("path", "token", "body", "success"), [API, ENDPOINT], ids=["api", "endpoint"]
)


def address_of(service):
    url = urlsplit(service.url)
    return url.hostname, url.port


def bearer(token):
    return {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}


@pytest.fixture
def connection(source, target):
    """To a service with a failover group. It does not connect again by itself."""
    with groups.Lake(groups.Group(source, target)) as lake:
        lake.wait_for_status(secondary_state="ready")
        client = http.client.HTTPConnection(*address_of(lake), timeout=_HANG_SECONDS)
        with closing(client):
            client.connect()
            client.auto_open = False
            yield client


def answer(connection):
    reply = connection.getresponse()
    return reply.status, json.loads(reply.read())


@on_both_interfaces
@pytest.mark.parametrize("sign_in", [{}, bearer("wrong")], ids=["no-token", "wrong-token"])
def test_the_refusal_comes_before_the_body(connection, sign_in, path, token, body, success):
    content = json.dumps(body).encode().ljust(200_000)
    # Every error says "Connection: close", at which the library would hang up.
    same_socket = connection.sock.dup()

    connection.request("POST", path, headers=sign_in | {"Content-Length": len(content)})
    assert answer(connection)[0] == 401

    # Most clients send the body all the same. It must not pass for the next request.
    connection.sock = same_socket
    connection.send(content)
    connection.request("POST", path, content, bearer(token))
    assert answer(connection)[0] == success


@pytest.mark.parametrize(("token", "status"), [("wrong", 401), (TOKEN, 100)])
def test_only_a_known_client_is_asked_for_its_body(connection, token, status):
    connection.request(
        "POST", API[0], headers=bearer(token) | {"Content-Length": 9, "Expect": "100-continue"}
    )

    assert connection.sock.recv(100).startswith(f"HTTP/1.1 {status} ".encode())


@on_both_interfaces
def test_a_chunked_body_is_read(connection, path, token, body, success):
    content = json.dumps(body).encode()

    connection.request("POST", path, iter([content[:5], content[5:]]), bearer(token))
    status, created = answer(connection)
    assert status == success
    assert body.items() <= created.items()

    connection.request("GET", f"{path}/new", headers=bearer(token))
    assert answer(connection)[0] == 200


def test_requests_that_arrive_together_are_each_answered(connection):
    path, token, body, success = API
    content = json.dumps(body)
    headers = "".join(f"{name}: {value}\r\n" for name, value in bearer(token).items())
    rest = f"HTTP/1.1\r\nHost: localhost\r\n{headers}"

    connection.sock.sendall(
        f"POST {path} {rest}Content-Length: {len(content)}\r\n\r\n{content}"
        f"GET {path}/new {rest}Connection: close\r\n\r\n".encode()
    )

    with connection.sock.makefile() as replies:
        assert re.findall(r"HTTP/1.1 (\d+)", replies.read()) == [str(success), "200"]


def test_a_request_for_a_token_needs_none(connection):
    form = {
        "grant_type": "client_credentials",
        "client_id": groups.CLIENT_ID,
        "client_secret": groups.CLIENT_SECRET,
    }
    headers = {"Content-Type": "application/x-www-form-urlencoded"}

    connection.request("POST", "/iceberg/lake/v1/oauth/tokens", urlencode(form), headers)
    status, granted = answer(connection)
    assert status == 200

    connection.request("GET", ENDPOINT[0], headers=bearer(granted["access_token"]))
    assert answer(connection)[0] == 200


@contextmanager
def slow_clients(service, count):
    """They keep adding to a header, so that none is ever idle."""
    done = threading.Event()

    def drip():
        while not done.wait(0.5):
            for client in clients:
                with suppress(OSError):
                    client.send(b"x")

    with ExitStack() as stack:
        clients = []
        service.process.send_signal(signal.SIGSTOP)  # So that it finds them all at once.
        try:
            for _ in range(count):
                client = socket.create_connection(address_of(service), _HANG_SECONDS)
                clients.append(stack.enter_context(client))
                client.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nX-Slow: x")
        finally:
            service.process.send_signal(signal.SIGCONT)
        dripping = threading.Thread(target=drip)
        dripping.start()
        stack.callback(dripping.join)
        stack.callback(done.set)
        yield clients


def has_heard_back(client):
    poll = select.poll()
    poll.register(client, select.POLLIN)
    return bool(poll.poll(0))


# The service takes one connection for every four descriptors.
@pytest.mark.parametrize("descriptors", [2048, 256], ids=["within-the-limit", "over-the-limit"])
def test_slow_clients_block_nobody(job, source, tmp_path, descriptors):
    source.create_table()
    service = Service(tmp_path / "service", "-c", job.write_config(), descriptors=descriptors)
    with service, slow_clients(service, 400) as clients:
        service.api.post("replications/job/start")

        # The answer did not have to wait until they were all sent away.
        assert not has_heard_back(clients[-1])
        service.api.wait_for_state("job", "complete")


def test_a_slow_client_is_disconnected(serve):
    service = serve()
    with slow_clients(service, 1) as (client,):
        wait_gently(lambda: has_heard_back(client), "the service gives up")
        with suppress(ConnectionResetError):
            assert client.recv(1) == b""

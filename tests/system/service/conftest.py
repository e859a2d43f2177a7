"""Fixtures: a service of the test's own, empty or with one replication."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from servers.oauth import CLIENT_SECRET
from support.postgres import PASSWORD, USER


@pytest.fixture
def service(serve, job):
    """Has `job`, an inactive one-time replication of `sales.*` from `source` to `target`."""
    return serve("-c", job.write_config())


@pytest.fixture
def api(service):
    return service.api


@pytest.fixture
def serve_with(serve):
    """Starts a service that signs people in at the given provider."""

    def start(provider, *flags, env=None, **options):
        secret = {"SERAC_OIDC_CLIENT_SECRET": CLIENT_SECRET}
        return serve(*provider.flags(), *flags, env=secret | (env or {}), **options)

    return start


@pytest.fixture
def state_uri(postgres):
    return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{postgres.port}/{postgres.create_database()}"


@pytest.fixture
def closed_port():
    """It is the test's own, and refuses connections."""
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        yield not_listening.getsockname()[1]


@pytest.fixture
def webhook():
    """Keeps each call in `heard`. Unless it `answers`, it waits for the caller to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.heard.append((body["state"], body["alert"], body["job"]))
            if server.answers:
                self.send_response(204)
                self.end_headers()
            else:
                self.rfile.read()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.heard, server.answers = [], True
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()

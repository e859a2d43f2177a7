"""Google Cloud Storage, as emulated by fake-gcs-server."""

import json

from .http_proxy import Request, forward
from .server import ENVS, HOST, Server, free_port

BUCKET = "warehouse"

# The emulator takes any token. A client that has none would ask a cloud metadata address.
TOKEN = "test-token"
_YEAR_2100_MILLISECONDS = 4102444800000


class Gcs(Server):
    """Starts with one empty bucket, at `warehouse`."""

    def _start(self) -> None:
        self.port = free_port()
        self.endpoint = f"http://{HOST}:{self.port}"
        options = {
            "scheme": "http",
            "host": HOST,
            "port": self.port,
            "public-host": f"{HOST}:{self.port}",
            "external-url": self.endpoint,
            "backend": "memory",
        }
        program = ENVS / "fake-gcs" / "fake-gcs-server"
        self._spawn([program, *(f"-{name}={value}" for name, value in options.items())])
        self._wait_for_port(self.port)
        self.warehouse = self.create_bucket(BUCKET)
        self.properties = {
            "gcs.service.host": self.endpoint,
            "gcs.project-id": "test-project",
            "gcs.oauth2.token": TOKEN,
            "gcs.oauth2.token-expires-at": str(_YEAR_2100_MILLISECONDS),
        }

    def create_bucket(self, name: str) -> str:
        """Returns the bucket's location."""
        headers = {"content-type": "application/json"}
        request = Request("POST", "/storage/v1/b", headers, json.dumps({"name": name}))
        reply = forward(request, self.port)
        if reply.status != 200:
            raise self._error(f"cannot create the bucket {name}: {reply.body}")
        return f"gs://{name}"

"""Azure Blob Storage, as emulated by Azurite."""

import base64
import hmac
from urllib.parse import urlencode

from .http_proxy import Request, forward
from .server import ENVS, HOST, PROGRAMS, Server, free_port

ACCOUNT = "testaccount"
ACCOUNT_KEY = base64.b64encode(b"test-account-key").decode()
CONTAINER = "warehouse"


class Azurite(Server):
    """Starts with one empty container, at `warehouse`. It has the Blob API, not Data Lake's."""

    def _start(self) -> None:
        self.port = free_port()
        self.endpoint = f"http://{HOST}:{self.port}/{ACCOUNT}"
        self.sas_token = _account_sas_token()
        command = [
            PROGRAMS / "node",
            ENVS / "azurite" / "node_modules" / ".bin" / "azurite-blob",
            *("--blobHost", HOST, "--blobPort", str(self.port)),
            "--disableTelemetry",
            "--inMemoryPersistence",
            # Clients ask for API versions that are newer than the emulator.
            "--skipApiVersionCheck",
        ]
        self._spawn(command, {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{ACCOUNT_KEY}"})
        self._wait_for_port(self.port)
        self.warehouse = self.create_container(CONTAINER)
        self.connection_string = (
            f"DefaultEndpointsProtocol=http;AccountName={ACCOUNT};"
            f"AccountKey={ACCOUNT_KEY};BlobEndpoint={self.endpoint};"
        )
        self.properties = {
            "adls.endpoint": self.endpoint,
            "adls.auth.shared-key.account.name": ACCOUNT,
            "adls.auth.shared-key.account.key": ACCOUNT_KEY,
        }

    def create_container(self, name: str) -> str:
        """Returns the container's location."""
        path = f"/{ACCOUNT}/{name}?restype=container&{self.sas_token}"
        reply = forward(Request("PUT", path, {}, ""), self.port)
        if reply.status != 201:
            raise self._error(f"cannot create the container {name}: {reply.body}")
        return f"abfss://{name}@{ACCOUNT}.dfs.core.windows.net"


def _account_sas_token() -> str:
    """A shared access signature that allows everything on the account's blobs."""
    # In the order in which they are signed. The empty ones are signed but not sent.
    fields = {
        "sp": "rwdlac",
        "ss": "b",
        "srt": "sco",
        "st": "",
        "se": "2100-01-01T00:00:00Z",
        "sip": "",
        "spr": "",
        "sv": "2019-12-12",
    }
    text = "\n".join([ACCOUNT, *fields.values(), ""])
    signature = hmac.digest(base64.b64decode(ACCOUNT_KEY), text.encode(), "sha256")
    sent = {name: value for name, value in fields.items() if value}
    return urlencode({**sent, "sig": base64.b64encode(signature).decode()})

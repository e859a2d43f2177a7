"""Kafka Connect, running Debezium's PostgreSQL connector."""

import json
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from .jvm import java_command
from .kafka import LOGGING, Kafka, write_properties
from .server import HOST, Server, free_port

_WORKER = "org.apache.kafka.connect.cli.ConnectStandalone"
_JSON = "org.apache.kafka.connect.json.JsonConverter"


class Debezium(Server):
    def __init__(self, kafka: Kafka) -> None:
        self._kafka = kafka

    def _start(self) -> None:
        self._url = f"http://{HOST}:{free_port()}"
        settings = {
            **self._kafka.properties,
            "listeners": self._url,
            "key.converter": _JSON,
            "value.converter": _JSON,
            "offset.storage.file.filename": self.folder / "offsets",
            "offset.flush.interval.ms": 50,
            "plugin.discovery": "service_load",  # Scanning every jar takes far longer.
        }
        file = write_properties(self.folder / "worker.properties", settings)
        self._spawn([*java_command("kafka", _WORKER, self.folder, LOGGING), file])
        self._wait_until(lambda: self._answers("health"))

    @contextmanager
    def connector(
        self,
        prefix: str,
        database: Mapping[str, object],
        schemas: bool,
        settings: Mapping[str, str],
    ) -> Iterator[None]:
        """Writes the topics PREFIX.SCHEMA.TABLE. `database` has libpq's connection settings."""
        config = {
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
            "database.hostname": database["host"],
            "database.port": str(database["port"]),
            "database.user": database["user"],
            "database.password": database["password"],
            "database.dbname": database["dbname"],
            "plugin.name": "pgoutput",
            "slot.name": prefix,
            "topic.prefix": prefix,
            "poll.interval.ms": "50",
            **{f"{part}.converter": _JSON for part in ("key", "value")},
            **{f"{part}.converter.schemas.enable": str(schemas) for part in ("key", "value")},
            **settings,
        }
        self._call("POST", "connectors", {"name": prefix, "config": config})
        try:
            yield
        finally:
            self._call("DELETE", f"connectors/{prefix}")

    def delivered(self, prefix: str) -> int:
        """The log position of the newest change that the broker has, with all before it."""
        status = json.loads(self._call("GET", f"connectors/{prefix}/status"))
        for part in (status["connector"], *status["tasks"]):
            if part["state"] == "FAILED":
                raise self._error(part["trace"])
        offsets = json.loads(self._call("GET", f"connectors/{prefix}/offsets"))["offsets"]
        positions = (each["offset"] for each in offsets)
        return max((each["lsn"] for each in positions if "snapshot" not in each), default=0)

    def _answers(self, path: str) -> bool:
        try:
            urllib.request.urlopen(f"{self._url}/{path}").close()
        except OSError:
            return False
        return True

    def _call(self, method: str, path: str, body: object = None) -> bytes:
        content = json.dumps(body).encode() if body else None
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{self._url}/{path}", content, headers, method=method)
        try:
            with urllib.request.urlopen(request) as reply:
                return bytes(reply.read())
        except urllib.error.HTTPError as error:
            raise self._error(f"{method} {path}: {error.read().decode()}") from error

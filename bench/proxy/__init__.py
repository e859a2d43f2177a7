"""A proxy in front of a MinIO server, which adds a delay and counts the requests."""

import subprocess
from collections import Counter
from pathlib import Path
from typing import Self

from tests.servers.server import HOST, accepts_connections
from tests.system.support.environment import free_port, wait_until
from tests.system.support.minio import Minio

from ..go import build


class Proxy:
    def __init__(self, server: Minio, delay_ms: int = 0) -> None:
        self._port = free_port()
        self._log = server.folder / "requests.log"
        self._flags = [
            f"-listen={HOST}:{self._port}",
            f"-upstream={HOST}:{server.port}",
            f"-delay={delay_ms}ms",
        ]
        self.properties = server.properties | {"s3.endpoint": f"http://{HOST}:{self._port}"}

    def __enter__(self) -> Self:
        program = build(Path(__file__).with_name("proxy.go"))
        with self._log.open("w") as log:
            self.process = subprocess.Popen([program, *self._flags], stdout=log)
        self._unread = self._log.open()
        try:
            wait_until(lambda: accepts_connections(self._port), "the proxy listens")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._unread.close()
        self.process.kill()
        self.process.wait()

    def take_requests(self) -> Counter[str]:
        """The requests since the last call, by method."""
        return Counter(line.split()[1] for line in self._unread.readlines())

"""What every test server shares: a scratch folder, loopback ports, and processes to end."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

HOST = "127.0.0.1"
ENVS = Path(__file__).resolve().parents[2] / ".envs"
PROGRAMS = ENVS / "servers" / "bin"

REGION = "us-east-1"
ACCESS_KEY = "test-access-key"
SECRET_KEY = "test-secret-key"

# With these set, no AWS client looks for credentials at a cloud metadata address.
AWS_ENVIRONMENT = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_REGION": REGION,
    "AWS_DEFAULT_REGION": REGION,
    "AWS_ACCESS_KEY_ID": ACCESS_KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
}

START_TIMEOUT_SECONDS = 180
LOG_TAIL_CHARACTERS = 8000

Command = Sequence[str | Path]

_ports_given_out: set[int] = set()


class ServerError(RuntimeError):
    """A server did not start, or did not do what a test asked of it."""


def free_port() -> int:
    """A loopback port that is free now and that this process has not given out before."""
    while True:
        with socket.socket() as probe:
            probe.bind((HOST, 0))
            port = probe.getsockname()[1]
        if port not in _ports_given_out:
            _ports_given_out.add(port)
            return port


def accepts_connections(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Server:
    """Runs from `with` to the end of the block, and leaves nothing behind.

    Once entered, `properties` are the Iceberg properties that reach the server, and
    `environment` holds the variables that a client process needs besides.
    """

    folder: Path
    properties: dict[str, str]
    environment: dict[str, str]

    def __enter__(self) -> Self:
        self.properties = {}
        self.environment = {}
        self._processes: list[subprocess.Popen[bytes]] = []
        with ExitStack() as self._cleanup:
            # Not pytest's tmp_path: a Unix socket's path may have only 107 bytes.
            self.folder = Path(tempfile.mkdtemp(prefix=f"serac-{type(self).__name__}-"))
            self._cleanup.callback(shutil.rmtree, self.folder, ignore_errors=True)
            self._log_file = self._cleanup.enter_context((self.folder / "server.log").open("ab"))
            self._start()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def log(self) -> str:
        return (self.folder / "server.log").read_text(errors="replace")

    def _start(self) -> None:
        raise NotImplementedError

    def _spawn(
        self, command: Command, environment: Mapping[str, str] | None = None
    ) -> subprocess.Popen[bytes]:
        """Starts a process that is killed when the server stops: its data is scratch."""
        process = self._cleanup.enter_context(self._popen(command, environment))
        self._cleanup.callback(process.kill)
        self._processes.append(process)
        return process

    def _run(self, command: Command, environment: Mapping[str, str] | None = None) -> None:
        """Runs a set-up step to its end."""
        with self._popen(command, environment) as process:
            process.communicate()
        if process.returncode != 0:
            raise self._error(f"{Path(command[0]).name} exited with {process.returncode}")

    def _wait_until(self, ready: Callable[[], object]) -> None:
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while not ready():
            for process in self._processes:
                if process.poll() is not None:
                    raise self._error(f"exited with {process.returncode}")
            if time.monotonic() > deadline:
                raise self._error(f"no answer in {START_TIMEOUT_SECONDS} s")
            time.sleep(0.05)

    def _wait_for_port(self, port: int) -> None:
        self._wait_until(lambda: accepts_connections(port))

    def _popen(
        self, command: Command, environment: Mapping[str, str] | None
    ) -> subprocess.Popen[bytes]:
        if not Path(command[0]).exists():
            raise ServerError(f"{command[0]} is missing: run `make servers`")
        # Nothing else is inherited, so that the user's cloud accounts stay out of reach.
        basics = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "LC_ALL": "C.UTF-8"}
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env={**basics, **AWS_ENVIRONMENT, **(environment or {})},
            stdin=subprocess.PIPE,
            stdout=self._log_file,
            stderr=subprocess.STDOUT,
        )

    def _error(self, problem: str) -> ServerError:
        tail = self.log()[-LOG_TAIL_CHARACTERS:]
        return ServerError(f"{type(self).__name__}: {problem}. Its log ends:\n{tail}")


class RestartableServer(Server):
    """One process, which listens on `port` and keeps its data in `folder`."""

    port: int

    @contextmanager
    def crashed(self) -> Iterator[None]:
        """Kills it, and after the block starts it again on the same port and data."""
        process = self._processes.pop()
        process.kill()
        process.wait()
        yield
        self._launch(self._command)

    def _launch(self, command: Command) -> None:
        self._command = command
        self._spawn(command)
        self._wait_for_port(self.port)

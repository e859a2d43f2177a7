"""A standalone Spark cluster from the pyspark package: a master and workers of one core each."""

import json
import os
import signal
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from .jvm import JAVA
from .server import HOST, Server, free_port

SPARK_HOME = Path(str(distribution("pyspark").locate_file("pyspark")))

# These JVMs only schedule, so starting soon matters more than peak speed.
_JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
_SETTINGS = {
    "spark.driver.host": HOST,
    "spark.driver.bindAddress": HOST,
    "spark.driver.memory": "512m",
    "spark.driver.extraJavaOptions": _JAVA_OPTIONS,
    "spark.executor.memory": "512m",
    "spark.executor.extraJavaOptions": _JAVA_OPTIONS,
    "spark.pyspark.python": sys.executable,
    "spark.ui.enabled": "false",
}


def command_line(pid: int) -> list[str]:
    """Empty for a process that has ended."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text(errors="replace").split("\0")[:-1]
    return []


def family(pid: int) -> list[int]:
    """A process and its descendants, parents first."""
    children = defaultdict(list)
    for process in Path("/proc").iterdir():  # glob() fails on a process that ends meanwhile.
        if process.name.isdigit():
            with suppress(OSError):
                stat = (process / "stat").read_text(errors="replace")
                children[int(stat.rpartition(")")[2].split()[1])].append(int(process.name))
    found = [pid]
    for member in found:
        found += children[member]
    return found


class SparkCluster(Server):
    """`environment` lets serac submit to it. Only the workers have `worker_environment`."""

    def __init__(self, worker_environment: Mapping[str, str], workers: int = 2) -> None:
        self._worker_environment = worker_environment
        self._size = workers

    def _start(self) -> None:
        port, self._status_port = free_port(), free_port()
        self.url = f"spark://{HOST}:{port}"
        self.worker_pids: list[int] = []
        settings = _SETTINGS | {"spark.local.dir": str(self.folder / "scratch")}
        (self.folder / "spark-defaults.conf").write_text(
            "".join(f"{name} {value}\n" for name, value in settings.items())
        )
        self.environment = {
            "JAVA_HOME": str(JAVA.parents[1]),
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_CONF_DIR": str(self.folder),
            "SPARK_LOCAL_IP": HOST,  # The web pages would listen on every interface.
            "SPARK_LOCAL_HOSTNAME": HOST,
            "SERAC_SPARK_ARGS": f"--master {self.url}",
        }
        self._spawn_daemon("master.Master", f"--port {port} --webui-port {self._status_port}", {})
        self._wait_for_port(self._status_port)
        self.replace_dead_workers()

    def __exit__(self, *exception: object) -> None:
        for pid in list(self.worker_pids):
            self.kill_worker(pid)  # An executor outlives a worker that is killed alone.
        super().__exit__(*exception)

    def status(self) -> Any:
        """The master's own account of its workers and applications."""
        opener = build_opener(ProxyHandler({}))
        with opener.open(f"http://{HOST}:{self._status_port}/json/") as reply:
            return json.load(reply)

    def kill_worker(self, pid: int) -> None:
        """As if its machine had lost power: the executor and its tasks go with it."""
        self.worker_pids.remove(pid)
        for member in family(pid):
            with suppress(ProcessLookupError):
                os.kill(member, signal.SIGKILL)
        (process,) = (each for each in self._processes if each.pid == pid)
        process.wait()
        self._processes.remove(process)

    def replace_dead_workers(self) -> None:
        self._wait_for_workers()
        while len(self.worker_pids) < self._size:
            port = free_port()
            options = f"--port {port} --webui-port {free_port()} --cores 1 --memory 512m"
            options += f" --work-dir worker-{port} {self.url}"
            pid = self._spawn_daemon("worker.Worker", options, self._worker_environment)
            self.worker_pids.append(pid)
        self._wait_for_workers()

    def _wait_for_workers(self) -> None:
        def are_all_alive() -> bool:
            # A master that is starting up answers in HTML, and then with 404.
            with suppress(json.JSONDecodeError, HTTPError):
                return bool(self.status()["aliveworkers"] == len(self.worker_pids))
            return False

        self._wait_until(are_all_alive)

    def _spawn_daemon(self, name: str, options: str, environment: Mapping[str, str]) -> int:
        daemon = {
            "SPARK_DAEMON_MEMORY": "256m",
            "SPARK_DAEMON_JAVA_OPTS": f"{_JAVA_OPTIONS} -Dspark.master.rest.enabled=false",
        }
        main_class = f"org.apache.spark.deploy.{name}"
        return self._spawn(
            [SPARK_HOME / "bin" / "spark-class", main_class, "--host", HOST, *options.split()],
            {**self.environment, **daemon, **environment},
        ).pid

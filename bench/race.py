"""Times serac and its rivals on one table and one destination."""

import os
import subprocess
import time
from collections import defaultdict

from pyiceberg.table import StaticTable

from tests.system.support.environment import SERAC

from .destinations import Command, Destination
from .workloads import SourceTable, Workload

SERAC_NAME = "serac"


def race(
    workload: Workload, table: SourceTable, destination: Destination, runs: int
) -> dict[str, list[float]]:
    """Each contender's seconds. They take turns, so that a slow spell hits them all."""
    seconds = defaultdict(list)
    names = [SERAC_NAME, *destination.rivals(table.folder, "")]
    for run in range(runs):
        first = run % len(names)
        for name in names[first:] + names[:first]:
            with destination.empty_location() as location:
                commands = destination.rivals(table.folder, location)
                commands[SERAC_NAME] = _serac("copy", table, destination, location)
                seconds[name].append(_time(commands[name]))
                if name == SERAC_NAME:
                    _check_replica(workload, table, destination, location)
    return seconds


def _serac(verb: str, table: SourceTable, destination: Destination, location: str) -> Command:
    flags = (f"--target-property={key}={value}" for key, value in destination.properties.items())
    return [SERAC, verb, table.metadata_file, location, *flags]


def _run(command: Command) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


def _time(command: Command) -> float:
    os.sync()  # No run pays for the writes of the one before it.
    start = time.perf_counter()
    _run(command)
    return time.perf_counter() - start


def _check_replica(
    workload: Workload, table: SourceTable, destination: Destination, location: str
) -> None:
    _run([*_serac("verify", table, destination, location), "--depth=bytes"])
    metadata_file = f"{location}/metadata/v1.metadata.json"
    replica = StaticTable.from_metadata(metadata_file, destination.properties)
    files = [task.file for task in replica.scan().plan_files()]
    inside = [file for file in files if file.file_path.startswith(location)]
    found = (len(replica.snapshots()), len(inside), sum(file.record_count for file in inside))
    if found != (workload.snapshots, workload.files, workload.rows):
        raise SystemExit(f"PyIceberg finds {found} snapshots, files and rows in {location}")

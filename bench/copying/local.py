"""From one folder to another, against `cp`."""

import shutil
from functools import partial
from pathlib import Path
from statistics import median

from tests.system.support.environment import SERAC

from ..checks import check_replica
from ..timing import Usage, measure, print_header, print_row, run, spread, take_turns
from ..workloads import WORKLOADS, SourceTable, write_table

# Each copies the folder $0 to $1, durably.
RIVALS = {
    "cp -r, sync": 'cp -r "$0" "$1" && sync',
    "cp on every core, sync": 'mkdir "$1" && cd "$0" && find . -type f'
    ' | xargs -P "$(nproc)" -n "$(($(find . -type f | wc -l) / 8 + 1))" cp --parents -t "$1"'
    " && sync",
}


def measure_local(scratch: Path, tables: list[str], runs: int, scale: float) -> None:
    print_header("Table", "Tool", "Seconds", "CPU, s", "serac's time / this")
    replica = scratch / "replica"
    for name in tables:
        workload = WORKLOADS[name].scaled(scale)
        table = write_table(workload, scratch / name)
        contenders = {"serac": partial(copy_with_serac, table, replica)}
        for rival, script in RIVALS.items():
            contenders[rival] = partial(_copy_with_shell, script, table, replica)
        results = take_turns(contenders, runs)
        own = median(each.seconds for each in results["serac"])
        for tool, usages in results.items():
            seconds = [each.seconds for each in usages]
            cpu = median(each.cpu_seconds for each in usages)
            print_row(workload, tool, spread(seconds), f"{cpu:.2f}", f"{own / median(seconds):.2f}")
        shutil.rmtree(table.folder)


def copy_with_serac(table: SourceTable, replica: Path) -> Usage:
    usage = measure([SERAC, "copy", table.location, replica])
    run([SERAC, "verify", table.location, replica, "--depth=bytes"])
    check_replica(table, f"{replica}/metadata/v1.metadata.json")
    shutil.rmtree(replica)
    return usage


def _copy_with_shell(script: str, table: SourceTable, replica: Path) -> Usage:
    usage = measure(["sh", "-c", script, table.folder, replica])
    run(["diff", "--recursive", "--brief", table.folder, replica])
    shutil.rmtree(replica)
    return usage

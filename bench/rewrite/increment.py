"""One more small commit on a table of a million files, and that table's first copy.

The table has 1,000 manifests of 1,000 files, which are hard links to tiny Parquet files. Each round
adds 10 files, and the rival passes `start_version`. PyIceberg checks each new commit, and `serac
verify --depth files` the whole replica at the end. The rival never reads its replica, so it is
spared the first copy.
"""

import re
from collections.abc import Callable
from pathlib import Path
from statistics import median

from tests.system.support.environment import SERAC, TOOLS

from ..checks import check_replica
from ..timing import Usage, measure, print_header, print_row, run, take_turns
from ..workloads import SourceTable, Workload, write_table
from .replica import NAMESPACE, TABLE, Replica
from .report import WARM_UP_RUNS, print_race
from .spark import Steps, attach, hadoop_uri, replicate, spark_session

WORKLOAD = Workload("huge", snapshots=1000, files_per_snapshot=1000, hard_links=True)
NEW_FILES = 10


def measure_increment(scratch: Path, runs: int, scale: float) -> None:
    workload = WORKLOAD.scaled(scale)
    folder = scratch / "source" / NAMESPACE / TABLE
    table = write_table(workload, folder, hadoop_uri(folder))
    # Spark's steps never read the replica, so its own starts empty and holds the new commits only.
    own, rivals = Replica(scratch), Replica(scratch)
    print_header("Work", "Seconds", "CPU, s", "Peak MiB")
    _print_usage(f"First copy of {workload}", measure(own.serac("copy", table.folder)))

    with spark_session(scratch, scratch / "source") as spark:
        attach(spark, rivals)

        def with_serac() -> Usage:
            usage = measure(own.serac("copy", table.folder))
            check_replica(table, own.metadata_location(), newest_commit_only=True)
            return usage

        def with_spark() -> Steps:
            steps = replicate(spark, table.folder, rivals, f"v{table.version - 1}.metadata.json")
            check_replica(table, rivals.metadata_location(), newest_commit_only=True)
            return steps

        contenders: dict[str, Callable[[], Usage | Steps]]
        contenders = {"serac": with_serac, "Spark": with_spark}
        results = take_turns(contenders, WARM_UP_RUNS + runs, lambda: table.commit(NEW_FILES))

    table.commit(NEW_FILES)
    opened = _count_files_opened(table, own)
    _print_usage("`serac verify` of it", measure(own.serac("verify", table.folder)))
    print()
    print_race(f"{NEW_FILES} more files on {workload}", results)
    start = median(measure([SERAC, "--version"]).seconds for _ in range(runs))
    print(f"\nOf serac's time, {start:.3f} s go to starting the program.")
    print(f"serac opens {opened:,} files of the two tables for such a commit.")


def _print_usage(work: str, usage: Usage) -> None:
    figures = (usage.seconds, usage.cpu_seconds, usage.peak_mebibytes)
    print_row(work, *(f"{each:.1f}" for each in figures))


def _count_files_opened(table: SourceTable, replica: Replica) -> int:
    log = replica.folder / "strace.log"
    tracer = [str(TOOLS / "strace"), "-f", "-z", "-y", "-e", "trace=/^open", "-o", str(log)]
    run(replica.serac("copy", table.folder), tracer)
    opened = re.findall(r"= \d+<([^>]*)>", log.read_text())
    folders = (f"{table.folder}/", f"{replica.table}/")
    return sum(path.startswith(folders) and not Path(path).is_dir() for path in opened)

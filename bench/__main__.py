"""Times serac against `cp -r` on local disk and rclone to MinIO, then measures the rest."""

import argparse
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.system.support import environment
from tests.system.support.minio import Minio

from .destinations import Destination, LocalDisk, ObjectStore
from .failover.report import measure_failover
from .migration.report import measure_migration
from .race import SERAC_NAME, race
from .service.report import measure_service
from .stream.report import SIZES, measure_streams
from .workloads import WORKLOADS, write_table

HEADER = """\
| Table | To | serac, s | Rival | Rival, s | serac / rival |
|---|---|--:|---|--:|--:|"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument(
        "--only",
        choices=("copy", "service", "failover", "migration", "stream"),
        help="default: all",
    )
    parser.add_argument("--table", choices=WORKLOADS, help="default: both")
    parser.add_argument("--to", choices=("local", "minio"), help="default: both")
    parser.add_argument("--runs", type=int, default=5, help="of each command (default: 5)")
    parser.add_argument(
        "--rows",
        type=int,
        nargs="+",
        default=SIZES,
        help="of the stream's table (default: 3M, 50M)",
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies snapshots and tables")
    parser.add_argument(
        "--folder",
        type=Path,
        default=environment.ROOT / "build",  # /tmp is often in memory, where sync costs nothing.
        help="on the disk to measure (default: build/)",
    )
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if arguments.table or arguments.to:
        arguments.only = arguments.only or "copy"
    return arguments


def summary(seconds: list[float]) -> str:
    return f"{statistics.median(seconds):.2f} ({min(seconds):.2f}-{max(seconds):.2f})"


def print_rows(table: str, destination: str, seconds: dict[str, list[float]]) -> None:
    own = seconds.pop(SERAC_NAME)
    for rival, theirs in seconds.items():
        ratio = statistics.median(own) / statistics.median(theirs)
        cells = (table, destination, summary(own), rival, summary(theirs), f"{ratio:.2f}")
        print(f"| {' | '.join(cells)} |", flush=True)


def measure_copies(arguments: argparse.Namespace, scratch: Path) -> None:
    with ExitStack() as stack:
        destinations: list[Destination] = []
        if arguments.to != "minio":
            destinations.append(LocalDisk(scratch / "replica"))
        if arguments.to != "local":
            destinations.append(ObjectStore(stack.enter_context(Minio(scratch / "minio", "bench"))))

        print(HEADER, flush=True)
        for name in [arguments.table] if arguments.table else WORKLOADS:
            workload = WORKLOADS[name].scaled(arguments.scale)
            table = write_table(workload, scratch / name)
            size = sum(path.stat().st_size for path in table.folder.glob("*/*"))
            label = f"{workload.files:,} files, {workload.snapshots} snapshots, {size >> 20:,} MiB"
            for destination in destinations:
                seconds = race(workload, table, destination, arguments.runs)
                print_rows(label, destination.name, seconds)


def main() -> None:
    arguments = parse_arguments()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=arguments.folder) as folder:
        scratch = Path(folder).resolve()
        environment.isolate(scratch)
        if arguments.only in (None, "copy"):
            measure_copies(arguments, scratch)
            print()
        if arguments.only in (None, "service"):
            measure_service(scratch, arguments.scale)
            print()
        if arguments.only in (None, "failover"):
            measure_failover(scratch, arguments.scale)
            print()
        if arguments.only in (None, "migration"):
            measure_migration(scratch, arguments.scale, arguments.runs)
            print()
        if arguments.only in (None, "stream"):
            measure_streams(scratch, arguments.rows, arguments.runs, arguments.scale)


if __name__ == "__main__":
    main()

"""Commits at a steady rate, and times each commit until the target catalog has it."""

import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from tests.system.support.environment import wait_until

from .sources import Source

# A little over 5, so that commits meet every phase of the poll and not the same five.
COMMITS_PER_SECOND = 5.03
_QUERY = "SELECT metadata_location FROM iceberg_tables WHERE table_name = ?"


def measure_lags(
    source: Source, commits: dict[str, str], target: Path
) -> tuple[float, list[float]]:
    """The rate that the source kept up, and the seconds from just before each commit, sorted."""
    # Enough watchers that none starts late, which would lengthen its lag.
    with ThreadPoolExecutor(len(commits)) as watchers:
        arrivals = []
        start = time.perf_counter()
        for number, (name, location) in enumerate(commits.items()):
            time.sleep(max(0, start + number / COMMITS_PER_SECOND - time.perf_counter()))
            committed = time.perf_counter()
            source.commit(name, location)
            arrivals.append((committed, watchers.submit(_arrival, target, name, location)))
        rate = len(commits) / (time.perf_counter() - start)
        return rate, sorted(arrival.result() - committed for committed, arrival in arrivals)


def _arrival(target: Path, name: str, source_location: str) -> float:
    with closing(sqlite3.connect(target, timeout=60)) as database:

        def has_arrived() -> bool:
            ((location,),) = database.execute(_QUERY, (name,)).fetchall()
            metadata = json.loads(Path(location.removeprefix("file://")).read_bytes())
            return bool(metadata["properties"]["serac.source-metadata-location"] == source_location)

        wait_until(has_arrived, f"{name} is replicated")
        return time.perf_counter()

"""Commits at a steady rate, and times each commit until the target catalog has it."""

import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from .sources import Source

# A little over 5, so that commits meet every phase of the poll and not the same five.
COMMITS_PER_SECOND = 5.03
_LOOK_EVERY_SECONDS = 0.01
_PATIENCE_SECONDS = 60
_QUERY = "SELECT metadata_location FROM iceberg_tables WHERE table_name = ?"


def measure_lags(
    source: Source, commits: dict[str, str], target: Path
) -> tuple[float, list[float]]:
    """The rate that the source kept up, and the seconds from just before each commit, sorted."""
    pending: dict[str, float] = {}
    # One reader: overlapping ones in a process never release SQLite's lock, and starve serac.
    with ThreadPoolExecutor(1) as watcher:
        lags = watcher.submit(_watch, target, commits, pending)
        start = time.perf_counter()
        for number, (name, location) in enumerate(commits.items()):
            time.sleep(max(0, start + number / COMMITS_PER_SECOND - time.perf_counter()))
            pending[name] = time.perf_counter()
            source.commit(name, location)
        return len(commits) / (time.perf_counter() - start), sorted(lags.result())


def _watch(target: Path, commits: dict[str, str], pending: dict[str, float]) -> list[float]:
    lags: list[float] = []
    deadline = time.perf_counter() + len(commits) / COMMITS_PER_SECOND + _PATIENCE_SECONDS
    with closing(sqlite3.connect(target, timeout=_PATIENCE_SECONDS)) as database:
        while len(lags) < len(commits):
            if time.perf_counter() > deadline:
                raise TimeoutError(f"commits to {sorted(pending)} did not arrive")
            time.sleep(_LOOK_EVERY_SECONDS)
            for name in list(pending):
                if _replicated_location(database, name) == commits[name]:
                    lags.append(time.perf_counter() - pending.pop(name))
    return lags


def _replicated_location(database: sqlite3.Connection, name: str) -> str:
    ((location,),) = database.execute(_QUERY, (name,)).fetchall()
    metadata = json.loads(Path(location.removeprefix("file://")).read_bytes())
    return str(metadata["properties"]["serac.source-metadata-location"])

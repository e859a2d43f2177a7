"""Changes the table at a steady rate, and times each transaction until main has it."""

import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor

from .sink import Sink, newest_id
from .source import CHANGES_PER_TRANSACTION, Source

CHANGES_PER_SECOND = 5000
_LOOK_EVERY_SECONDS = 0.1
_PATIENCE_SECONDS = 120


def measure_lags(source: Source, sink: Sink, seconds: float) -> tuple[float, list[float]]:
    """The rate that the source kept up, and the seconds from just before each commit, sorted."""
    per_second = CHANGES_PER_SECOND / CHANGES_PER_TRANSACTION
    transactions = round(seconds * per_second)
    pending: deque[tuple[int, float]] = deque()
    with sink.running(), ThreadPoolExecutor(1) as watcher:
        lags = watcher.submit(_watch, sink, pending, transactions, seconds + _PATIENCE_SECONDS)
        start, changes = time.perf_counter(), 0
        for number in range(transactions):
            time.sleep(max(0, start + number / per_second - time.perf_counter()))
            began = time.perf_counter()
            changes += source.change()
            pending.append((source.newest_id, began))
        return changes / (time.perf_counter() - start), sorted(lags.result())


def _watch(sink: Sink, pending: deque[tuple[int, float]], count: int, limit: float) -> list[float]:
    lags: list[float] = []
    deadline = time.perf_counter() + limit
    known, published = "", 0
    while len(lags) < count:
        if time.perf_counter() > deadline:
            raise TimeoutError(f"{count - len(lags)} transactions did not reach main")
        time.sleep(_LOOK_EVERY_SECONDS)
        location, seen = sink.metadata_location(), time.perf_counter()
        if location != known:
            known, published = location, newest_id(location)
        while pending and pending[0][0] <= published:
            lags.append(seen - pending.popleft()[1])
    return lags

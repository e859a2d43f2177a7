"""Runs the stream benchmark at each size, and prints its table."""

import statistics
import tempfile
from pathlib import Path

from .lag import measure_lags
from .sink import Sink
from .source import CHANGES_PER_TRANSACTION, Source, open_source

SIZES = (3_000_000, 50_000_000)
BACKLOG = 1_000_000
LAG_SECONDS = 60
_ONE_RUN_FROM_ROWS = 10_000_000

HEADER = """\
| Rows | Figure | serac | Rival | serac / rival |
|--:|---|--:|--:|--:|"""


def measure_streams(scratch: Path, sizes: list[int], runs: int, scale: float) -> None:
    print(HEADER, flush=True)
    for size in sizes:
        rows = max(1000, round(size * scale))
        with (
            tempfile.TemporaryDirectory(dir=scratch) as folder,
            open_source(Path(folder), rows) as source,
        ):
            sink = Sink(Path(folder), source)
            turns = 1 if rows >= _ONE_RUN_FROM_ROWS else runs
            _print_rates(rows, "First load, rows/s, and COPY", _race_loads(source, sink, turns))
            backlogs = [_race_backlog(source, sink, round(BACKLOG * scale)) for _ in range(turns)]
            _print_rates(rows, "Backlog, changes/s, and pg_recvlogical", backlogs)
            sink.check()
            rate, lags = measure_lags(source, sink, max(5, LAG_SECONDS * scale))
            sink.check()
        lag = f"{statistics.median(lags):.1f}, {lags[-1]:.1f}"
        print(f"| {rows:,} | Median and longest lag at {rate:,.0f} changes/s, s | {lag} | | |")
        print(f"| {rows:,} | Peak memory, MiB | {sink.peak_mebibytes:.0f} | | |", flush=True)


def _race_loads(source: Source, sink: Sink, runs: int) -> list[tuple[float, float]]:
    """Each run's rates: serac's, and the rival's in the faster of its two formats."""
    rates = []
    for run in range(runs):
        if run:
            sink.start_afresh()
        source.settle()
        rival = min(source.time_copy(binary) for binary in (False, True))
        rates.append((source.rows / sink.time_catching_up(), source.rows / rival))
    return rates


def _race_backlog(source: Source, sink: Sink, size: int) -> tuple[float, float]:
    with source.rival_slot():
        changes = sum(source.change() for _ in range(max(1, size // CHANGES_PER_TRANSACTION)))
        source.settle()
        rival = min(source.time_recvlogical(binary) for binary in (False, True))
    return changes / sink.time_catching_up(), changes / rival


def _print_rates(rows: int, figure: str, rates: list[tuple[float, float]]) -> None:
    own, rival = (statistics.median(each) for each in zip(*rates, strict=True))
    print(f"| {rows:,} | {figure} | {own:,.0f} | {rival:,.0f} | {own / rival:.2f} |", flush=True)

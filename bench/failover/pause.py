"""The longest that a commit waits during each of several soft switches."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ..service.process import Service
from . import client
from .sites import NAMESPACE, Site

WRITERS = 4
REST_SECONDS = 0.2  # After each commit, so the writers make up to 20 a second.
SECONDS_BETWEEN_SWITCHES = 1


@dataclass(frozen=True)
class Commit:
    table: str
    key: str
    began: float
    ended: float


@dataclass(frozen=True)
class Pauses:
    """In seconds."""

    ordinary_commits: list[float]
    longest_commits: list[float]
    switches: list[float]


def measure_pauses(
    service: Service, prod: Site, dr: Site, tables: list[str], switches: int
) -> Pauses:
    stop = threading.Event()
    commits: list[Commit] = []

    def write(writer: int) -> None:
        for turn, table in enumerate(itertools.cycle(tables[writer::WRITERS])):
            key, began = f"commit-{writer}-{turn}", time.monotonic()
            client.commit(service, table, key)
            commits.append(Commit(table, key, began, time.monotonic()))
            if stop.wait(REST_SECONDS):
                return

    spans = []
    with ThreadPoolExecutor(WRITERS) as pool:
        writers = [pool.submit(write, writer) for writer in range(WRITERS)]
        try:
            for site in itertools.islice(itertools.cycle((dr, prod)), switches):
                client.wait_until_replicated(service)
                time.sleep(SECONDS_BETWEEN_SWITCHES)
                began = time.monotonic()
                client.switch(service, site.name)
                spans.append((began, time.monotonic()))
        finally:
            stop.set()
    for writer in writers:
        writer.result()
    client.wait_until_replicated(service)
    for site in (prod, dr):
        _check_that_none_is_lost(site, tables, commits)

    during = [[c for c in commits if c.began < end and c.ended > start] for start, end in spans]
    ordinary = set(commits).difference(*during)
    return Pauses(
        [each.ended - each.began for each in ordinary],
        [max((each.ended - each.began for each in met), default=0) for met in during],
        [end - start for start, end in spans],
    )


def _check_that_none_is_lost(site: Site, tables: list[str], commits: list[Commit]) -> None:
    catalog = site.catalog()
    properties = {name: catalog.load_table((NAMESPACE, name)).properties for name in tables}
    if lost := [each for each in commits if each.key not in properties[each.table]]:
        raise RuntimeError(f"{site.name} lacks {len(lost)} commits, such as {lost[0]}")

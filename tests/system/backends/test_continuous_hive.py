"""A Hive Metastore's events show change, and nothing depends on their being there."""

import itertools

import pytest

from servers.hive import HiveMetastore
from support.continuous import Continuous, wait_gently
from support.sites import SCHEMA, rows

from . import metastore
from .event_proxy import EventProxy

POLL, READ_EVENTS, LIST = (
    "get_current_notificationEventId",
    "get_next_notification",
    "get_all_tables",
)


class Followed:
    """A table that PyIceberg commits to, and a service that follows it through a proxy."""

    def __init__(self, source, proxy, job, name, start):
        source.properties["uri"] = f"thrift://{proxy.address}"
        self.source, self.proxy, self.name = source, proxy, name
        self.catalog = metastore.pyiceberg(source)
        namespace = name.rpartition(".")[0]
        self.catalog.create_namespace(namespace, {"location": f"{source.warehouse}/{namespace}"})
        self.table = self.catalog.create_table(name, SCHEMA)
        self.ids = []
        self.service = start(Continuous(job))
        self.service.wait_for_replica(name)

    def commit(self):
        self.ids.append(len(self.ids))
        self.table.append(rows(self.ids[-1:]))

    def calls_to_follow(self, commits):
        first = len(self.proxy.calls)
        for _ in range(commits):
            self.commit()
            self.service.wait_for_replica(self.name)
        return self.proxy.calls[first:]

    def wait_until_events_suffice(self):
        # The timer lists too, now and then.
        wait_gently(lambda: LIST not in self.calls_to_follow(3), "commits need no listing")

    def last_event(self):
        with metastore.Metastore(self.source.server) as client:
            return client.get_current_notificationEventId().eventId


@pytest.fixture
def follow(target, new_job, orders, start):
    def create(source):
        proxy = start(EventProxy(source.server.port))
        return Followed(source, proxy, new_job(source, target), orders, start)

    return create


def test_commits_are_found_by_events_and_not_by_listing(follow, sites, target, orders):
    hive = follow(sites.hive("source"))
    hive.wait_until_events_suffice()

    assert hive.calls_to_follow(3).count(READ_EVENTS) >= 3
    assert target.ids(orders) == hive.ids


def test_a_gap_in_the_events_makes_that_same_poll_list(follow, sites, target, namespace, orders):
    hive = follow(sites.hive("source"))
    hive.wait_until_events_suffice()

    with hive.proxy.gate:
        hive.commit()
        hive.proxy.purged_through = hive.last_event()
        hive.catalog.create_table(f"{namespace}.after_the_gap", SCHEMA)
        first = len(hive.proxy.calls)
    hive.service.wait_for_replica(orders)

    from_the_gap = itertools.dropwhile(READ_EVENTS.__ne__, hive.proxy.calls[first:])
    assert LIST in itertools.takewhile(POLL.__ne__, from_the_gap)
    assert target.ids(orders) == hive.ids
    hive.wait_until_events_suffice()


def test_without_a_listener_every_poll_lists(follow, sites, start, target, orders):
    server = start(HiveMetastore(settings={"hive.metastore.transactional.event.listeners": ""}))
    hive = follow(sites.on_server("source", server))

    calls = hive.calls_to_follow(3)

    assert hive.last_event() == 0
    assert calls.count(LIST) >= max(3, calls.count(POLL) - 1)
    assert target.ids(orders) == [0, 1, 2]

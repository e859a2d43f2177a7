"""Operations, transfers, totals and a monitor's events."""

from support import storage

from .steps import all_pages, example_objects, run_check, run_job

OPERATIONS = "replications/job/operations"


def test_an_operation_owns_its_transfers(api, source, target):
    source.create_table(appends=5)
    run_job(api)
    sizes = {
        storage.canonical(path): file["file_size_in_bytes"]
        for path, file in source.files().live_files().items()
    }
    (operation,) = api.items(OPERATIONS)
    assert (operation["namespace"], operation["table_name"]) == ("sales", "orders")
    assert (operation["type"], operation["status"]) == ("CREATE", "replicated")
    assert (operation["files"], operation["bytes"]) == (5, sum(sizes.values()))
    assert operation["duration_ms"] == operation["end_ms"] - operation["start_ms"]

    pages = all_pages(api, f"operations/{operation['id']}/transfers", limit=2)
    assert [len(page) for page in pages] == [2, 2, 1]
    transfers = [each for page in pages for each in page]
    assert {storage.canonical(each["source"]): each["bytes"] for each in transfers} == sizes
    targets = {storage.canonical(each["target"]) for each in transfers}
    assert targets == set(map(storage.canonical, target.files().live_files()))


def test_operations_are_paged_and_filtered(api, source):
    for name in ("sales.orders", "sales.broken", "stock.orders"):
        source.create_table(name, appends=1)
    api.patch("replications/job", {"include": ["sales.*", "stock.*"]})
    run_job(api)
    source.append([1])
    source.append([1], "sales.broken")
    with storage.unreachable(f"{source.files('sales.broken').location}/data"):
        run_job(api, "failed")

    everything = api.items(OPERATIONS)
    assert [each["id"] for each in everything] == [5, 4, 3, 2, 1]
    assert all_pages(api, OPERATIONS, limit=3) == [everything[:3], everything[3:]]
    for filters, count in [
        ({"namespace": "stock"}, 1),
        ({"table_name": "orders"}, 3),
        ({"namespace": "sales", "table_name": "orders"}, 2),
        ({"type": "CREATE"}, 3),
        ({"status": "failed"}, 1),
    ]:
        matching = [[each] for each in everything if filters.items() <= each.items()]
        assert len(matching) == count
        assert all_pages(api, OPERATIONS, limit=1, **filters) == matching
    assert ".parquet" in api.items(OPERATIONS, status="failed")[0]["error"]

    days = api.items("replications/job/totals")
    totals = [sum(day[key] for day in days) for key in ("operations", "failures", "files")]
    assert totals == [5, 1, 4]


def test_history_ages_out_and_totals_stay(service, serve, source):
    source.create_table()
    run_job(service.api)
    check = run_check(service.api)
    (operation,) = service.api.items(OPERATIONS)
    totals = service.api.items("replications/job/totals")
    assert sum(day["bytes"] for day in totals) == operation["bytes"] > 0
    service.stop()

    service = serve("--history", "1s")
    service.api.wait_for(OPERATIONS, lambda page: not page["items"])
    service.api.wait_for("replications/job/checks", lambda page: not page["items"])
    service.api.get(f"operations/{operation['id']}/transfers", expect=404)
    service.api.get(f"checks/{check['id']}/results", expect=404)
    assert service.api.items("replications/job/totals") == totals


def test_a_monitor_reports_commits_and_copies_nothing(api, source, target):
    table = source.create_table(appends=0)
    api.post(
        "monitors", {"name": "watch", "start": True, **example_objects(source, target)["monitors"]}
    )
    api.wait_for("monitors/watch", lambda monitor: monitor["status"]["polled_ms"])
    source.append([0, 1, 2])
    (file,) = source.files().live_files().values()
    table.refresh().delete()

    events = "monitors/watch/events"
    deleted, added = api.wait_for(events, lambda page: len(page["items"]) == 2)["items"]
    counts = [3, 1, file["file_size_in_bytes"]]
    assert [added[f"added_{key}"] for key in ("records", "files", "bytes")] == counts
    assert [deleted[f"deleted_{key}"] for key in ("records", "files", "bytes")] == counts
    assert api.items(events, namespace="sales", table_name="orders") == [deleted, added]
    assert api.items(events, table_name="other") == []
    assert target.stored() == {}

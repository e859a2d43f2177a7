"""`verify` compares partitions, files and row counts with Hive."""

import pytest

from support import storage


@pytest.fixture(autouse=True)
def _migrated(job, orders):
    job.run()


def problems(job, *flags):
    report = job.verify(*flags, exit_code=1).table
    assert report["status"] == "inconsistent"
    return [storage.canonical(each["path"]) for each in report["problems"]]


def a_copy(job, orders):
    return storage.canonical(job.data_files(orders, row_filter="day = 'b'")[0].file_path)


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.insert([4], "a"),
        lambda table: table.insert([4], "c"),
        lambda table: table.empty("a"),
        lambda table: table.drop_partition("a"),
        lambda table: table.rename_partition("a", "z"),
        lambda table: table.alter({"id": "bigint"}),
    ],
    ids=["new file", "new partition", "lost file", "lost partition", "other value", "columns"],
)
def test_a_change_in_hive_shows_until_it_is_migrated(job, orders, target, change):
    change(orders)
    before = target.stored()

    assert job.verify(exit_code=1).table["status"] in ("behind", "inconsistent")

    assert target.stored() == before
    job.run()
    assert job.verify().table["status"] == "consistent"


def test_a_continuous_job_may_be_behind(job, orders):
    job.settings["mode"] = "continuous"
    orders.insert([4], "a")

    assert job.verify().table["status"] == "behind"


def test_a_table_that_the_target_lacks_shows(job, hive):
    late = hive.create_table("late", {"id": "bigint"})

    assert job.verify(exit_code=1).statuses[late.name] != "consistent"


def test_a_wrong_row_count_is_found(job, orders):
    def miscount(entry):
        entry["data_file"]["record_count"] += 1

    job.files(orders).edit_entries(miscount)

    assert problems(job)


@pytest.mark.parametrize(
    ("damage", "depth"),
    [(storage.delete, "files"), (storage.cut_short, "files"), (storage.flip_a_byte, "bytes")],
)
def test_a_damaged_copy_is_found_and_repaired(job, orders, damage, depth):
    copy = a_copy(job, orders)
    damage(copy)

    assert problems(job, "--depth", depth) == [copy]

    job.verify("--depth", depth, "--repair")
    assert job.ids(orders) == [1, 2, 3]
    job.assert_consistent(orders)

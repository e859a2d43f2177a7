"""No symbolic link leads a migration out of its warehouses and mappings."""

import shutil

import pytest

from support import storage


def replace_by_link(location, elsewhere):
    path = storage.local_path(location)
    path.symlink_to(shutil.move(path, elsewhere))


@pytest.mark.parametrize("linked", ["file", "partition", "table"])
def test_a_link_out_of_the_source_fails_the_table(job, orders, target, tmp_path, linked):
    places = {
        "file": orders.insert([4], "b"),
        "partition": orders.folder("b"),
        "table": orders.folder(),
    }
    replace_by_link(places[linked], tmp_path / "outside")

    assert "symbolic link" in job.run(exit_code=1).table["error"]

    assert target.pointers() == {}


def test_a_link_within_the_warehouse_is_followed(job, hive, orders):
    replace_by_link(orders.insert([4], "b"), storage.local_path(hive.warehouse) / "moved")

    job.run()

    assert job.ids(orders) == [1, 2, 3, 4]


def test_a_mapping_allows_a_link(job, orders, tmp_path):
    replace_by_link(orders.folder("b"), tmp_path / "outside")
    job.add_mapping(orders.folder("b"), f"file://{tmp_path}/archive")

    job.run()

    assert job.ids(orders) == [1, 2, 3]


def test_nothing_is_written_through_a_link_out_of_the_target(job, orders, tmp_path):
    job.run()
    replace_by_link(f"{job.files(orders).metadata['location']}/data", tmp_path / "outside")
    before = sorted((tmp_path / "outside").iterdir())
    orders.insert([4], "b")

    assert "symbolic link" in job.run(exit_code=1).table["error"]

    assert sorted((tmp_path / "outside").iterdir()) == before

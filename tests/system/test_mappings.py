"""Nothing in a replica points outside it."""

import pytest

from support import program, storage
from support.audit import assert_replica
from support.sites import ORDERS, rows
from support.table_files import TableFiles


def write_to(table, folder, ids):
    table.transaction().set_properties({"write.data.path": folder}).commit_transaction()
    table.append(rows(ids))


def test_a_warehouse_maps_to_a_warehouse_with_its_path_properties(job):
    source, target = job.source, job.target
    folders = {"write.data.path": "files/orders", "write.metadata.path": "meta/orders"}
    source.create_table(properties={key: f"{source.warehouse}/{at}" for key, at in folders.items()})

    job.run()

    job.assert_replicated(mappings={source.warehouse: target.warehouse})
    with storage.unreachable(source.warehouse):
        target.append([2])
        assert target.ids() == [0, 1, 2]
    assert all(storage.is_inside(path, target.warehouse) for path in target.files().reachable())


def test_a_path_that_no_mapping_covers_fails_the_table_by_name(job):
    # It starts with the warehouse's characters, but is not inside it.
    neighbour = f"{job.source.warehouse}-old"
    write_to(job.source.create_table(), neighbour, [2])

    assert storage.canonical(neighbour) in job.run(exit_code=1).table["error"]

    assert not job.target.pointers()


def test_the_longest_prefix_wins(job, tmp_path):
    table = job.source.create_table()
    write_to(table, f"file://{tmp_path}/old/cold", [2])
    write_to(table, f"file://{tmp_path}/old/colder", [3])
    mappings = {tmp_path / "old": tmp_path / "new", tmp_path / "old/cold": tmp_path / "archive"}
    for folders in mappings.items():
        job.add_mapping(*folders)

    job.run()

    job.assert_replicated(mappings=mappings)
    assert len(storage.listing(tmp_path / "archive")) == 1


def test_a_mappings_paths_are_relative_to_its_warehouses(job):
    source, target = job.source, job.target
    source.create_table(location=f"{source.warehouse}/old/orders")
    job.settings["mappings"] = ["legacy"]
    job.sections["mappings"]["legacy"] = {
        "source": {"warehouse": source.name, "path": "old"},
        "target": {"warehouse": target.name, "path": "archive"},
    }

    job.run()

    assert target.files().location == f"{target.warehouse}/archive/orders"
    job.assert_replicated()


def test_copy_maps_files_outside_the_table(source, tmp_path):
    write_to(source.create_table(), f"file://{tmp_path}/outside", [2])
    sides = (source.pointers()[ORDERS], tmp_path / "replica")
    assert "--map" in program.copy(*sides, exit_code=1).table["error"]

    program.copy(*sides, "--map", f"{tmp_path}/outside={tmp_path}/inside")

    mappings = {tmp_path / "outside": tmp_path / "inside"}
    assert_replica(source.files(), TableFiles.in_folder(tmp_path / "replica"), mappings)


def test_two_folders_cannot_map_to_one(job, tmp_path):
    table = job.source.create_table()
    for index, folder in enumerate(("left", "right")):
        write_to(table, f"file://{tmp_path}/{folder}", [2 + index])
        job.add_mapping(tmp_path / folder, tmp_path / "merged")

    assert "merged" in job.run(exit_code=(1, 2)).output

    assert not job.target.pointers()
    assert not storage.listing(tmp_path / "merged")


@pytest.mark.parametrize("inside", ["", "/replica"])
def test_a_target_never_lies_inside_its_source(source, inside):
    source.create_table()
    stored = storage.listing(source.warehouse)
    folder = storage.canonical(source.files().location)

    result = program.copy(source.pointers()[ORDERS], folder + inside, exit_code=(1, 2))

    assert folder in result.output
    assert storage.listing(source.warehouse) == stored


def test_a_folder_that_another_table_uses_is_not_shared(job):
    source, target = job.source, job.target
    source.create_table()
    wanted = source.files().location.replace(source.warehouse, target.warehouse)
    target.create_table("other.squatter", location=wanted)

    job.run()

    assert not storage.is_inside(target.files().location + "/", wanted)
    job.assert_replicated()

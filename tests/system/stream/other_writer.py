"""PyIceberg, committing to the stream's table behind its back."""

import pyarrow as pa
from pyiceberg.exceptions import CommitFailedException


def remove_rows(target, condition):
    target.catalog.load_table("app.items").delete(condition)


def add_row(target, **values):
    table = target.catalog.load_table("app.items")
    table.append(pa.Table.from_pylist([values], table.schema().as_arrow()))


def try_to(commit, *arguments):
    """serac commits to the table too, and may win."""
    try:
        commit(*arguments)
    except CommitFailedException:
        return False
    return True

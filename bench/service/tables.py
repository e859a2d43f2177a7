"""Tables and their next commits, written beforehand so that no writer competes with serac."""

import random
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from pyiceberg.catalog.memory import InMemoryCatalog

NAMESPACE = "bench"
SCHEMA = pa.schema([("id", pa.int64())])


@dataclass(frozen=True)
class Tables:
    """Each mapping is from a table's name to a metadata location."""

    warehouse: str
    first: dict[str, str]
    commits: dict[str, str]


def write_tables(folder: Path, count: int, commits: int) -> Tables:
    catalog = InMemoryCatalog("bench", warehouse=folder.as_uri())
    catalog.create_namespace(NAMESPACE)
    rows = pa.table({"id": range(100)}, SCHEMA)
    first = {}
    for name in (f"t{number:04}" for number in range(count)):
        table = catalog.create_table((NAMESPACE, name), SCHEMA)
        table.append(rows)
        first[name] = table.metadata_location
    later = {}
    for name in random.Random(0).sample(list(first), commits):
        table = catalog.load_table((NAMESPACE, name))
        table.append(rows)
        later[name] = table.metadata_location
    return Tables(folder.as_uri(), first, later)

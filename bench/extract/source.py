"""A table of orders in a SQLite catalog, with one file to a commit."""

from pathlib import Path

import duckdb
from pyiceberg.catalog.sql import SqlCatalog

from ..migration.source import DATABASE

NAME = f"{DATABASE}.orders"

# DuckDB's expression for the value in row `n`. Every file has every region, so none is pruned.
_COLUMNS = {
    "id": "n",
    "customer": "(hash(n, 1) % 1000000)::int",
    "region": "['eu', 'uk', 'us', 'asia'][(hash(n, 2) % 4)::int + 1]",
    "email": "'customer' || hash(n, 1) % 1000000 || '@example.com'",
    "phone": "'+44' || hash(n, 3) % 10000000000",
    "ssn": "(hash(n, 4) % 1000000000)::text",
    "note": "CASE WHEN n % 10 > 0 THEN 'order ' || md5(n::text) END",
    "price": "((hash(n, 5) % 100000) / 100)::decimal(12, 2)",
    "created": "timestamp '2024-01-01' + to_milliseconds(n * 1001)",
}


class Orders:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self.rows = 0
        self._catalog = SqlCatalog(
            "source", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}/warehouse"
        )
        self._catalog.create_namespace(DATABASE)

    def append(self, count: int) -> None:
        rows = duckdb.sql(query(self.rows, count)).to_arrow_table()
        self._catalog.create_table_if_not_exists(NAME, rows.schema).append(rows)
        self.rows += count


def query(first: int, count: int) -> str:
    columns = ", ".join(f"{value} AS {name}" for name, value in _COLUMNS.items())
    return f"SELECT {columns} FROM range({first}, {first + count}) numbers(n)"

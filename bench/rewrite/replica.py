"""A SQLite catalog and a warehouse, for one contender's copy of the table."""

import json
import tempfile
from pathlib import Path

from tests.system.support.environment import SERAC

from ..checks import only_metadata_location
from ..timing import Command

NAMESPACE, TABLE = "bench", "events"
NAME = f"{NAMESPACE}.{TABLE}"


class Replica:
    def __init__(self, scratch: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="replica_", dir=scratch))
        self.catalog = self.folder.name  # Spark keeps the first catalog of each name.
        self.uri = f"jdbc:sqlite:{self.folder}/catalog.db"
        self.warehouse = self.folder / "warehouse"
        self.table = self.warehouse / NAMESPACE / TABLE
        catalog = {
            "type": "jdbc",
            "warehouse": self.warehouse.as_uri(),
            "properties": {"uri": self.uri},
        }
        (self.folder / "serac.yaml").write_text(json.dumps({"catalogs": {self.catalog: catalog}}))

    def serac(self, verb: str, source: Path, *flags: str) -> Command:
        target = f"{self.catalog}:{NAME}"
        return [SERAC, verb, source, target, "-c", self.folder / "serac.yaml", *flags]

    def metadata_location(self) -> str:
        return only_metadata_location(self.folder)

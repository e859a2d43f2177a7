"""A migration of one Hive database, and ways to read its target with PyIceberg."""

import io
import json

import pyarrow.parquet
from pyiceberg.conversions import from_bytes

from support import program, storage
from support.continuous import wait_gently
from support.job import Job
from support.sites import open_with_pyiceberg


class Migration(Job):
    """A `table` is anything with a `name`."""

    kind = "migrations"

    def __init__(self, source, target, **settings):
        super().__init__(source, target, [f"{source.database}.*"], **settings)

    def reset(self, *flags, **options):
        return program.run("reset", "job", "-c", self.write_config(), *flags, **options)

    def cut_over(self, *arguments, **options):
        config = self.write_config()
        return program.run("cut-over", "job", *arguments, "-c", config, "--json", **options)

    def files(self, table):
        return self.target.files(table.name)

    def iceberg(self, table):
        return open_with_pyiceberg(self.files(table))

    def rows(self, table, *columns, **scan):
        """Sorted by id: as dictionaries, or as tuples of `columns`."""
        found = self.iceberg(table).scan(**scan).to_arrow().sort_by("id").to_pylist()
        return [tuple(row[each] for each in columns) for row in found] if columns else found

    def ids(self, table, **scan):
        return [row["id"] for row in self.rows(table, **scan)]

    def types(self, table):
        return {each.name: str(each.field_type) for each in self.iceberg(table).schema().fields}

    def data_files(self, table, **scan):
        return [task.file for task in self.iceberg(table).scan(**scan).plan_files()]

    def paths(self, table):
        return {storage.canonical(each.file_path) for each in self.data_files(table)}

    def assert_adopted(self, table, locations):
        """Just these files of Hive's are there as they were. The others are serac's Parquet."""
        contents = {storage.read(each): each for each in storage.listing(self.source.warehouse)}
        adopted = []
        for path in self.paths(table):
            content = storage.read(path)
            if content in contents:
                adopted.append(content)
            else:
                assert storage.is_inside(path, f"{self.files(table).location}/data")
                schema = pyarrow.parquet.read_schema(io.BytesIO(content))
                assert all(b"PARQUET:field_id" in (each.metadata or {}) for each in schema), path
        found = sorted(contents[each] for each in adopted)
        assert found == sorted(contents[storage.read(each)] for each in locations), table.name

    def bounds(self, table):
        """The lower and upper bound of each column that has one, in the table's only file."""
        (file,) = self.data_files(table)
        schema = self.iceberg(table).schema()
        sides = (file.lower_bounds or {}, file.upper_bounds or {})
        return {
            schema.find_column_name(each): tuple(
                from_bytes(schema.find_type(each), side[each]) if each in side else None
                for side in sides
            )
            for each in {*sides[0], *sides[1]}
        }

    def mapped_names(self, table):
        """The names in files that each top-level column goes by."""
        metadata = self.iceberg(table).metadata
        mapping = json.loads(metadata.properties["schema.name-mapping.default"])
        name_of = metadata.schema().find_column_name
        return {name_of(each.get("field-id")): set(each["names"]) for each in mapping}

    def commits(self, table):
        return 1 + len(self.files(table).metadata.get("metadata-log", []))

    def wait_for_ids(self, table, ids):
        def have_arrived():
            return table.name in self.target.pointers() and self.ids(table) == ids

        wait_gently(have_arrived, f"{table.name} has the ids {ids}")

    def assert_consistent(self, table):
        assert self.verify("--depth", "bytes").statuses[table.name] == "consistent"


def mentions(texts, *words):
    """Whether one of the texts has all the words, in any letter case."""
    texts = [texts] if isinstance(texts, str) else texts
    return any(all(word.lower() in text.lower() for word in words) for text in texts)

"""A stream from a database into a site, run from a config file."""

import itertools
import json
import time
from contextlib import contextmanager

from support import config_file, program
from support.continuous import wait_gently
from support.sites import open_with_pyiceberg
from support.table_files import DATA, EQUALITY_DELETES

from . import readers

QUICK = {"sync-interval": "100ms", "compact-interval": "200ms"}

# A slot is named after its job, and all databases of a server share the slots' names.
_job_numbers = itertools.count()


class Stream:
    """`settings` are the job's; a test may change them. Tables go by their names in `public`."""

    def __init__(self, database, target):
        self.database = database
        self.target = target
        self.name = f"app_{next(_job_numbers)}"
        self.slot = f"serac_{self.name}"
        self.settings = {
            "source": {"postgres": database.uri},
            "tables": ["public.*"],
            "target": target.name,
            "namespace": "app",
        }
        self.log_file = target.folder.parent / f"{self.name}.log"
        self._process = None

    def write_config(self):
        config = config_file.sections_of(self.target) | {"streams": {self.name: self.settings}}
        return config_file.save(self.log_file.with_suffix(".yaml"), config)

    def use_role(self, grants):
        """Connects as a new role, which has REPLICATION and what `grants` gives to {role}."""
        role, database = f"role_{self.name}", self.database
        database.sql(f"CREATE ROLE {role} LOGIN REPLICATION PASSWORD 'role-password'")
        database.sql(grants.format(role=role, database=database.name))
        address = database.uri.rpartition("@")[2]
        self.settings["source"] = {"postgres": f"postgresql://{role}:role-password@{address}"}

    def command(self, verb, *arguments, **options):
        return program.run(verb, self.name, *arguments, "-c", self.write_config(), **options)

    def catch_up(self, *flags, **options):
        return self.command("run", "--once", "--json", *flags, **options)

    def verify(self, *flags, **options):
        return self.command("verify", "--json", *flags, **options)

    def tail(self):
        return [json.loads(line) for line in self.command("tail", "--once").stdout.splitlines()]

    @contextmanager
    def running(self):
        """Runs in the background, with short intervals unless set, and is killed at the end."""
        self.settings = QUICK | self.settings
        arguments = ("run", self.name, "-c", self.write_config())
        with self.log_file.open("a") as log, program.started(*arguments, stderr=log) as process:
            self._process = process
            try:
                yield process
            finally:
                self._process = None

    def wait_until(self, condition, description):
        def is_met():
            assert not self._process or self._process.poll() is None, self.log_file.read_text()
            return condition()

        wait_gently(is_met, description)

    def wait_until_equal(self):
        def is_equal(table):
            time.sleep(0.05)
            expected = readers.counted(self.database.rows(table))
            return self.has(table) and readers.counted(self.rows(table)) == expected

        try:
            for table in self.database.tables():
                self.wait_until(lambda table=table: is_equal(table), f"{table} is equal")
        except TimeoutError:
            self.assert_equal()  # It says what differs.
            raise

    def has(self, table):
        return f"{self.settings['namespace']}.{table}" in self.target.pointers()

    def files(self, table):
        return self.target.files(f"{self.settings['namespace']}.{table}")

    def data_files(self, table):
        """The number of rows in each data file of main."""
        files = readers.files_of(self.files(table))
        return {f["file_path"]: f["record_count"] for f in files if f["content"] == DATA}

    def rows(self, table, **scan):
        return readers.pyiceberg_rows(self.files(table), **scan)

    def ids(self, table):
        return sorted(row["id"] for row in self.rows(table)) if self.has(table) else None

    def fields(self, table):
        schema = open_with_pyiceberg(self.files(table)).schema()
        return {field.name: field for field in schema.fields}

    def confirmed(self):
        return self.database.slots()[self.slot]["confirmed"]

    def assert_equal(self, *tables):
        """By PyIceberg and psycopg2. Without arguments, every table of the source."""
        for table in tables or self.database.tables():
            files = self.files(table)
            contents = {file["content"] for file in readers.files_of(files)}
            assert EQUALITY_DELETES not in contents, f"main of {table} has equality deletes"
            readers.assert_same_rows(
                readers.pyiceberg_rows(files), self.database.rows(table), table
            )

    def assert_catches_up(self, *tables):
        result = self.catch_up()
        self.assert_equal(*tables)
        return result

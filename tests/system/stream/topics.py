"""A stream that reads a database through the real Debezium connector and a real broker."""

from contextlib import contextmanager

from .stream import Stream

# What docs/streams.md asks of a connector.
RECOMMENDED = {"skipped.operations": "none", "value.converter.replace.null.with.default": "false"}


class TopicStream(Stream):
    def __init__(self, database, target, kafka, debezium):
        super().__init__(database, target)
        self.kafka = kafka
        self._debezium = debezium
        del self.settings["tables"]
        self.read_with(kafka.properties)

    def read_with(self, properties):
        self.settings["source"] = {"kafka": properties | {"topics": rf"{self.name}\.public\..*"}}

    def topic(self, table):
        return f"{self.name}.public.{table}"

    @contextmanager
    def connected(self, schemas=True, settings=None):
        """Runs the connector, which begins with a snapshot of the tables."""
        database = self.database
        database.sql("CREATE SCHEMA test; CREATE TABLE test.marks (id serial PRIMARY KEY)")
        settings = RECOMMENDED | (settings or {})
        streaming = "SELECT pid FROM pg_stat_replication WHERE state = 'streaming'"
        with self._debezium.connector(self.name, database.settings, schemas, settings):
            self.wait_until(lambda: database.sql(streaming), "Debezium has its snapshot")
            self.wait_for_connector()
            yield

    def change(self, *transactions):
        for transaction in transactions:
            self.database.sql(transaction)
        self.wait_for_connector()

    def wait_for_connector(self):
        """Until the broker has every change so far."""
        position = self.database.position()
        self.database.sql("INSERT INTO test.marks DEFAULT VALUES")
        self.wait_until(
            lambda: self._debezium.delivered(self.name) >= position, "Debezium has caught up"
        )

"""Transactions drawn from a seed, on tables that each have a trap of their own."""

import random
from contextlib import suppress

import psycopg2

TABLES = ("keyed", "paired", "parted", "deferred", "unkeyed")
_KEYS = 60
_SETUP = f"""
    CREATE TABLE keyed (id int PRIMARY KEY, zone int, n int, body text);
    CREATE TABLE paired (id int, zone int, n int, body text, PRIMARY KEY (zone, id));
    CREATE TABLE parted (LIKE paired INCLUDING ALL) PARTITION BY LIST (zone);
    CREATE TABLE parted_0 PARTITION OF parted FOR VALUES IN (0);
    CREATE TABLE parted_rest PARTITION OF parted DEFAULT;
    CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE, zone int, n int, body text);
    CREATE TABLE unkeyed (LIKE keyed);
    ALTER TABLE deferred REPLICA IDENTITY FULL;
    ALTER TABLE unkeyed REPLICA IDENTITY FULL;
    INSERT INTO keyed SELECT n, n % 3, 0, noise(n, 4000) FROM generate_series(1, {_KEYS}, 2) n;
    {"".join(f"INSERT INTO {table} TABLE keyed;" for table in TABLES[1:])}"""

# Each statement's weight. A statement that breaks a key undoes its transaction.
_ROW_CHANGES = {
    "INSERT INTO {t} (id, zone, n, body) VALUES ({a}, {zone}, 0, {body})": 300,
    "UPDATE {t} SET n = n + 1 WHERE id BETWEEN {a} AND {a} + 5": 200,
    "UPDATE {t} SET body = {body} WHERE id = {a}": 100,
    "UPDATE {t} SET id = {b} WHERE id = {a}": 100,
    "UPDATE {t} SET zone = {zone} WHERE id = {a}": 100,
    "UPDATE {t} SET n = n WHERE zone = {zone}": 20,
    "UPDATE deferred SET id = {a} + {b} - id WHERE id IN ({a}, {b})": 40,
    "DELETE FROM {t} WHERE id = {a}": 100,
    "DELETE FROM unkeyed WHERE ctid = (SELECT min(ctid) FROM unkeyed WHERE id >= {a})": 20,
    "SAVEPOINT s; DELETE FROM {t} WHERE id < {a}; ROLLBACK TO s": 20,
    "TRUNCATE {t}": 1,
}
_SCHEMA_CHANGES = {
    "ALTER TABLE {t} ADD IF NOT EXISTS extra int DEFAULT {a}": 2,
    "ALTER TABLE {t} DROP IF EXISTS extra": 1,
    "ALTER TABLE {t} RENAME extra TO extra_{a}": 1,
    "ALTER TABLE {t} ALTER n TYPE bigint USING n + {a}": 1,
    "TRUNCATE parted_0": 1,
}


class RandomWorkload:
    def __init__(self, database, seed, schema_changes):
        self._database = database
        self._random = random.Random(seed)
        self._changes = _ROW_CHANGES | (_SCHEMA_CHANGES if schema_changes else {})
        database.sql(_SETUP)

    def run(self, transactions):
        refusals = (
            psycopg2.IntegrityError,
            psycopg2.errors.UndefinedColumn,
            psycopg2.errors.DuplicateColumn,
        )
        for _ in range(transactions):
            statements = (self._statement() for _ in range(self._random.randint(1, 4)))
            self._database.sql("BEGIN")
            with suppress(*refusals):
                self._database.sql(";".join(statements))
            self._database.sql("COMMIT")

    def _statement(self):
        draw = self._random
        (template,) = draw.choices(list(self._changes), list(self._changes.values()))
        return template.format(
            t=draw.choice(TABLES),
            a=draw.randint(1, _KEYS),
            b=draw.randint(1, _KEYS),
            zone=draw.randrange(3),
            body=draw.choice(["NULL", "''", f"noise({draw.randrange(1000)}, 4000)"]),
        )

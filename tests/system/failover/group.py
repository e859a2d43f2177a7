"""A failover group over two sites, and a service that runs it."""

import itertools
import json
import time
from datetime import UTC, datetime
from urllib.parse import quote

from pyiceberg.catalog.rest import RestCatalog

from support import config_file, program
from support.continuous import wait_gently
from support.environment import REGION
from support.hard_tables import SparkTable
from support.service import Service
from support.sites import ORDERS, SCHEMA, rows
from support.spark import add_catalog

TOKEN = "token-of-the-endpoint"
CLIENT_ID, CLIENT_SECRET = "engine", "secret-of-the-engine"
GROUP_PATH = "failover-groups/lake"
A_CHANGE = {"requirements": [], "updates": [{"action": "set-properties", "updates": {"a": "b"}}]}

# Spark remembers catalogs by name.
_numbers = itertools.count()


def now_ms():
    return time.time_ns() // 1_000_000


def as_time(milliseconds):
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat(timespec="milliseconds")


def table_path(name=ORDERS):
    namespace, _, table = name.rpartition(".")
    return f"namespaces/{quote(namespace.replace('.', chr(0x1F)))}/tables/{table}"


def tables_of(report, field="state"):
    return {table["table"]: table[field] for table in report["tables"]}


class Group:
    """The group `lake`. Its commands run with `-c`, so with no service and no state."""

    def __init__(self, prod, dr, **settings):
        self.prod = prod
        self.dr = dr
        self.folder = prod.folder.parent
        endpoint = {"token": TOKEN, "clients": [{"id": CLIENT_ID, "secret": CLIENT_SECRET}]}
        self.settings = {"start": True, "poll-ms": 100, "endpoint": endpoint} | settings
        self.sections = {}

    def write_config(self):
        group = {"primary": self.prod.name, "secondary": self.dr.name, **self.settings}
        config = self.sections | config_file.sections_of(self.prod, self.dr)
        config["failover-groups"] = {"lake": group}
        return config_file.save(self.folder / "serac.yaml", config)

    def other(self, site):
        return self.dr if site is self.prod else self.prod

    def command(self, verb, *flags, **options):
        return program.run(verb, "lake", "-c", self.write_config(), "--json", *flags, **options)

    def catch_up(self, **options):
        return self.command("run", "--once", **options)

    def verify(self, **options):
        return self.command("verify", "--depth", "bytes", **options)

    def status(self):
        return json.loads(self.command("failover").stdout)

    def switch(self, site, *flags, **options):
        return json.loads(self.command("failover", "--to", site.name, *flags, **options).stdout)

    def started_switch(self, site, *flags):
        config = self.write_config()
        return program.started(
            "failover", "lake", "-c", config, "--json", "--to", site.name, *flags
        )


class Lake(Service):
    """A service with an empty state folder that has the group, and clients of its endpoint."""

    def __init__(self, group, *flags):
        folder = group.folder / f"service-{next(_numbers)}"
        super().__init__(folder, "-c", group.write_config(), *flags)
        self.group = group

    @property
    def uri(self):
        return f"{self.url}/iceberg/lake"

    def status(self):
        return self.api.get(GROUP_PATH)["status"]["group"]

    def switch(self, site, *flags, **options):
        arguments = ("failover", "lake", "--json", "--to", site.name, *flags)
        return json.loads(self.command(*arguments, **options).stdout)

    def wait_for_status(self, **wanted):
        def has_arrived(reply):
            return wanted.items() <= (reply["status"].get("group") or {}).items()

        return self.api.wait_for(GROUP_PATH, has_arrived)["status"]["group"]

    def wait_until_replicated(self):
        """Until the replication timestamp has passed the present."""
        moment = now_ms()
        wait_gently(
            lambda: (self.status()["replicated_through_ms"] or 0) > moment, "all is replicated"
        )

    def stop_replicating(self):
        self.command("stop", "lake")
        self.api.wait_for_state("lake", "stopped", "failover-groups")

    def request(self, method, path, body=None, *, token=TOKEN, **query):
        """The endpoint's bare reply."""
        client = self.api.with_token(token)
        return client.send(method, f"/iceberg/lake/v1/{path}", json=body, params=query)

    def pyiceberg(self, **properties):
        return RestCatalog("lake", **self._client_properties(properties))

    def spark_catalog(self, spark, **properties):
        defaults = {"type": "rest", "cache-enabled": "false", "client.region": REGION}
        return SparkCatalog(spark, defaults | self._client_properties(properties))

    def create_table(self, name=ORDERS, ids=(0, 1)):
        catalog = self.pyiceberg()
        catalog.create_namespace_if_not_exists(name.rpartition(".")[0])
        table = catalog.create_table(name, SCHEMA)
        table.append(rows(ids))
        return table

    def append(self, ids, name=ORDERS):
        self.pyiceberg().load_table(name).append(rows(ids))

    def ids(self, name=ORDERS):
        return sorted(self.pyiceberg().load_table(name).scan().to_arrow()["id"].to_pylist())

    def _client_properties(self, given):
        sign_in = {} if "credential" in given else {"token": TOKEN}
        # This is no store. It keeps a client on loopback should serac fail to name the real one.
        storage = {"s3.endpoint": self.url, "s3.region": REGION}
        oauth = {"oauth2-server-uri": f"{self.uri}/v1/oauth/tokens"}
        return {"uri": self.uri} | oauth | sign_in | storage | given


class SparkCatalog:
    def __init__(self, spark, properties):
        self.spark = spark
        self.name = f"lake_{next(_numbers)}"
        add_catalog(spark.session, self.name, properties)

    def sql(self, statement):
        """Runs a statement in which $C stands for this catalog."""
        return self.spark.sql(statement.replace("$C", self.name))

    def table(self, name=ORDERS):
        return SparkTable(self.spark, self, name)

    def new_table(self, name=ORDERS, *arguments):
        """Creates it with the ids 0 to 3 in one file. The rest is for `SparkTable.create`."""
        self.sql(f"CREATE NAMESPACE IF NOT EXISTS $C.{name.rpartition('.')[0]}")
        table = self.table(name)
        table.create(*arguments)
        table.insert(0, 4)
        return table


def spark_ids(spark, site, name=ORDERS):
    """What Iceberg Java reads from the site itself, without serac."""
    spark.attach(site)
    return SparkTable(spark, site, name).ids()

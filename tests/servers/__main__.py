"""Starts one server by hand, prints how serac reaches it as a line of JSON, and waits for Ctrl-C.

From the tests folder: ../.envs/test/bin/python -m servers hive2
"""

import argparse
import json
import signal
from contextlib import ExitStack, suppress

from .azurite import Azurite
from .gcs import Gcs
from .glue import Glue
from .hdfs import Hdfs
from .hive import HiveMetastore
from .kdc import Kdc
from .mysql import MySql
from .rest import RestCatalog
from .seaweed import Seaweed

# Each is given a function that starts the servers on which it depends.
SERVERS = {
    "hive2": lambda _: HiveMetastore(2),
    "hive3": lambda _: HiveMetastore(3),
    "hive4": lambda _: HiveMetastore(4),
    "hive2-kerberos": lambda start: HiveMetastore(2, kdc=start(Kdc())),
    "hive4-kerberos": lambda start: HiveMetastore(4, kdc=start(Kdc())),
    "hive4-password": lambda _: HiveMetastore(4, password=True),
    "glue": lambda _: Glue(),
    "rest": lambda _: RestCatalog(page_size=10),
    "rest-oauth": lambda _: RestCatalog(
        prefix="a/b", warehouse_name="lake", oauth_token_seconds=5, register=False, tls=True
    ),
    "rest-sigv4": lambda _: RestCatalog(signing_name="glue"),
    "seaweed": lambda _: Seaweed(),
    "mysql": lambda _: MySql(),
    "hdfs": lambda _: Hdfs(),
    "hdfs-standby": lambda _: Hdfs(high_availability=True),
    "hdfs-kerberos": lambda start: Hdfs(kdc=start(Kdc())),
    "gcs": lambda _: Gcs(),
    "azure": lambda _: Azurite(),
}


def describe(server):
    """The form that the conformance suites take in SERAC_TEST_CATALOG or SERAC_TEST_STORE."""
    properties = dict(server.properties)
    warehouse = getattr(server, "warehouse", (server.folder / "warehouse").as_uri())
    if "type" in properties:
        place = {"type": properties.pop("type"), "warehouse": warehouse}
    else:
        place = {"location": warehouse}
    extras = {"environment": server.environment, "log": str(server.folder / "server.log")}
    return {**place, "properties": properties, **extras}


def main():
    parser = argparse.ArgumentParser(prog="python -m servers", description=__doc__)
    parser.add_argument("name", choices=SERVERS)
    create = SERVERS[parser.parse_args().name]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as running:
        server = running.enter_context(create(running.enter_context))
        print(json.dumps(describe(server)), flush=True)
        signal.pause()


if __name__ == "__main__":
    main()

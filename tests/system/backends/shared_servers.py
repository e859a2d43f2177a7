"""The servers that tests share, each started when it is first needed."""

from servers.azurite import Azurite
from servers.gcs import Gcs
from servers.glue import Glue
from servers.hdfs import Hdfs
from servers.hive import HiveMetastore
from servers.kdc import Kdc
from servers.mysql import MySql
from servers.rest_backend import RestBackend
from servers.seaweed import Seaweed


class SharedServers:
    """A table keeps its name in a replica, so each `side` of a job has a catalog of its own."""

    def __init__(self, running, minio):
        self.minio = minio
        self._running = running
        self._started = {}

    def hive(self, side, version=2):
        return self._once(HiveMetastore(version), side, version)

    def glue(self, side):
        # As on AWS, one pair of keys opens both the catalog and the store.
        return self._once(Glue(keys=(self.minio.access_key, self.minio.secret_key)), side)

    def rest_backend(self, side):
        return self._once(RestBackend(storage=self.minio.properties), side)

    def seaweed(self):
        return self._once(Seaweed())

    def mysql(self):
        return self._once(MySql())

    def kdc(self):
        return self._once(Kdc())

    def hdfs(self):
        return self._once(Hdfs(high_availability=True))

    def gcs(self):
        return self._once(Gcs())

    def azurite(self):
        return self._once(Azurite())

    def _once(self, server, *variant):
        key = (type(server), *variant)
        if key not in self._started:
            self._started[key] = self._running.enter_context(server)
        return self._started[key]

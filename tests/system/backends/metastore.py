"""Thrift's and PyIceberg's own clients of a Hive Metastore. Spark's cannot reach Hive 4."""

import ssl
from contextlib import contextmanager

from hive_metastore import ThriftHiveMetastore, ttypes
from pyiceberg.catalog.hive import HiveCatalog
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TSSLSocket import TSSLSocket
from thrift.transport.TTransport import TBufferedTransport, TSaslClientTransport

from servers import hive
from servers.server import HOST


class Metastore(ThriftHiveMetastore.Client):
    """Connected inside `with`, as PyIceberg expects of its client."""

    def __init__(self, server):
        self._server = server

    def __enter__(self):
        self._transport = _transport(self._server)
        self._transport.open()
        super().__init__(TBinaryProtocol(self._transport))
        return self

    def __exit__(self, *_):
        self._transport.close()

    def get_table(self, dbname, tbl_name):
        # PyIceberg makes this call, which Hive 4 has dropped.
        return self.get_table_req(ttypes.GetTableRequest(dbname, tbl_name)).table


def _transport(server):
    if "ssl.ca-file" not in server.properties:
        return TBufferedTransport(TSocket(HOST, server.port))
    context = ssl.create_default_context(cafile=server.ca_file)
    socket = TSSLSocket("localhost", server.port, ssl_context=context)
    login = {"username": hive.USER, "password": hive.PASSWORD}
    return TSaslClientTransport(socket, "localhost", "hive", "PLAIN", **login)


def pyiceberg(site):
    catalog = HiveCatalog(site.name, uri=site.server.uri, warehouse=site.warehouse)
    catalog._client = Metastore(site.server)
    return catalog


def row(site, name):
    with Metastore(site.server) as client:
        return client.get_table(*name.split("."))


def locks(site, name):
    with Metastore(site.server) as client:
        return client.show_locks(ttypes.ShowLocksRequest(*name.split("."))).locks


@contextmanager
def locked(site, name):
    """Holds the lock that Iceberg Java takes for a commit."""
    table = ttypes.LockComponent(
        ttypes.LockType.EXCLUSIVE,
        ttypes.LockLevel.TABLE,
        *name.split("."),
        operationType=ttypes.DataOperationType.NO_TXN,
    )
    with Metastore(site.server) as client:
        lock = client.lock(ttypes.LockRequest([table], user="other", hostname="localhost"))
        assert lock.state == ttypes.LockState.ACQUIRED
        try:
            yield
        finally:
            client.unlock(ttypes.UnlockRequest(lock.lockid))

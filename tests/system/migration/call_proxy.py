"""A proxy before a metastore, at which a test can step in."""

import select

from servers.lossy_proxy import LossyProxy


class CallProxy(LossyProxy):
    """`edit` gets the bytes of each call before the metastore does, and returns those to send."""

    def __init__(self, server, edit):
        super().__init__(server.port)
        self._edit = edit

    @property
    def uri(self):
        return f"thrift://{self.address}"

    def _relay(self, client, server):
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (chunk := source.recv(65536)):
                return
            if source is server:
                client.sendall(chunk)
            else:
                server.sendall(self._edit(chunk))

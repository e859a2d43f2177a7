"""A proxy before a Hive Metastore, which notes each call and can lose events as a purge does."""

import re
import select
import struct
import threading

from servers.lossy_proxy import LossyProxy

_CALL = re.compile(rb"\x80\x01\x00\x01\x00\x00\x00.([a-z][a-zA-Z_]+)", re.DOTALL)
# After the call's number: the request, whose first field is the last event that the caller has.
_LAST_EVENT = re.compile(rb"get_next_notification.{4}\x0c\x00\x01\x0a\x00\x01(.{8})", re.DOTALL)


class EventProxy(LossyProxy):
    """Requests wait while a test holds `gate`. Events up to `purged_through` are lost."""

    def _start(self):
        self.calls = []
        self.gate = threading.Lock()
        self.purged_through = 0
        super()._start()

    def _relay(self, client, server):
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (chunk := source.recv(65536)):
                return
            if source is server:
                client.sendall(chunk)
                continue
            with self.gate:
                if call := _CALL.match(chunk):
                    self.calls.append(call[1].decode())
                server.sendall(self._past_the_purge(chunk))

    def _past_the_purge(self, request):
        if not (found := _LAST_EVENT.search(request)):
            return request
        last = max(*struct.unpack(">q", found[1]), self.purged_through)
        return request[: found.start(1)] + struct.pack(">q", last) + request[found.end(1) :]

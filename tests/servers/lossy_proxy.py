"""A TCP proxy that loses a chosen reply, for any protocol that is not encrypted."""

import re
import select
import socket
import socketserver
import threading
from contextlib import suppress

from .server import HOST, Server

_CHUNK_BYTES = 65536


class LossyProxy(Server):
    """Passes connections to its own `port` on to `upstream_port`, both on loopback."""

    def __init__(self, upstream_port: int) -> None:
        self.upstream_port = upstream_port

    def _start(self) -> None:
        self.dropped_replies = 0
        self._pattern: re.Pattern[bytes] | None = None
        self._lock = threading.Lock()
        listener = self._cleanup.enter_context(_Listener((HOST, 0), _Handler))
        listener.proxy = self
        self.port = listener.server_address[1]
        self.address = f"{HOST}:{self.port}"
        threading.Thread(target=listener.serve_forever, args=(0.05,), daemon=True).start()
        self._cleanup.callback(listener.shutdown)

    def drop_next_reply(self, pattern: str) -> None:
        """Passes on the next request that matches `pattern`, and hangs up when the server answers.

        The server's next bytes count as the answer. So the pattern must not lie before an interim
        reply, such as HTTP's 100 Continue or that to preparing an SQL statement.
        """
        with self._lock:
            self._pattern = re.compile(pattern.encode())

    def _claim(self, request: bytes) -> bool:
        with self._lock:
            if self._pattern is None or not self._pattern.search(request):
                return False
            self._pattern = None
            return True

    def _relay(self, client: socket.socket, server: socket.socket) -> None:
        previous_chunk = b""  # A pattern may span two reads.
        doomed = False
        while True:
            source = select.select([client, server], [], [])[0][0]
            chunk = source.recv(_CHUNK_BYTES)
            if not chunk:
                return
            if source is client:
                doomed = doomed or self._claim(previous_chunk + chunk)
                previous_chunk = (previous_chunk + chunk)[-_CHUNK_BYTES:]
                server.sendall(chunk)
            elif doomed:
                with self._lock:
                    self.dropped_replies += 1
                return
            else:
                previous_chunk = b""
                client.sendall(chunk)


class _Listener(socketserver.ThreadingTCPServer):
    proxy: LossyProxy
    daemon_threads = True
    request_queue_size = 128


class _Handler(socketserver.BaseRequestHandler):
    server: _Listener

    def handle(self) -> None:
        proxy = self.server.proxy
        with suppress(ConnectionError), socket.create_connection((HOST, proxy.upstream_port)) as up:
            for end in (self.request, up):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            proxy._relay(self.request, up)

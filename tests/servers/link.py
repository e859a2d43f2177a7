"""A network link to a server on loopback, which can be cut and restored."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

from .server import HOST, Server

_CHUNK_BYTES = 65536
_LOOK_SECONDS = 0.05


class Link(Server):
    """Passes connections to its own `port` on to `upstream_port`."""

    def __init__(self, upstream_port: int) -> None:
        self.upstream_port = upstream_port

    def _start(self) -> None:
        self.restore()
        listener = self._cleanup.enter_context(_Listener((HOST, 0), _Handler))
        listener.link = self
        self.port = listener.server_address[1]
        threading.Thread(target=listener.serve_forever, args=(_LOOK_SECONDS,), daemon=True).start()
        self._cleanup.callback(listener.shutdown)
        self._cleanup.callback(self.cut)

    def cut(self, *, silent: bool = False) -> None:
        """Hangs up on everyone. A silent cut never answers instead, as when packets are lost."""
        self._is_silent = silent
        self._is_up = False

    def restore(self) -> None:
        self._is_up = True
        self._is_silent = False

    def _relay(self, client: socket.socket) -> None:
        if self._is_up:
            with socket.create_connection((HOST, self.upstream_port)) as server:
                self._pass_bytes(client, server)
        while self._is_silent and not self._is_up:
            if select.select([client], [], [], _LOOK_SECONDS)[0] and not client.recv(_CHUNK_BYTES):
                return

    def _pass_bytes(self, client: socket.socket, server: socket.socket) -> None:
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while self._is_up:
            for source in select.select([client, server], [], [], _LOOK_SECONDS)[0]:
                if not self._is_up:
                    return
                if not (chunk := source.recv(_CHUNK_BYTES)):
                    raise ConnectionAbortedError
                (server if source is client else client).sendall(chunk)


class _Listener(socketserver.ThreadingTCPServer):
    link: Link
    daemon_threads = True
    request_queue_size = 128


class _Handler(socketserver.BaseRequestHandler):
    server: _Listener

    def handle(self) -> None:
        with suppress(ConnectionError):
            self.server.link._relay(self.request)

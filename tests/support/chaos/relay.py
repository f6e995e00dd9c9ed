"""A TCP relay on loopback in front of one broker, which can break one client's connections."""

import contextlib
import socket
import threading

from scripts.host import LOOPBACK, free_port


class Relay:
    """Clients are told apart by their client.id, which is in every request's header."""

    def __init__(self, broker_port):
        self.port = free_port()
        self._broker = (LOOPBACK, broker_port)
        self._listener = socket.create_server((LOOPBACK, self.port))
        self._links = {}  # A client's socket, to its first request.
        self._deaf = frozenset()
        threading.Thread(target=self._accept, daemon=True).start()

    def deafen(self, client):
        """Its requests still arrive, but no reply does: writes are stored and never acknowledged."""
        self._deaf |= {client.encode()}

    def cut(self, client):
        """Closes its connections, and lets new ones work."""
        for link, hello in self._links.copy().items():
            if client.encode() in hello:
                _hang_up(link)
        self._deaf -= {client.encode()}

    def close(self):
        _hang_up(self._listener)
        self._listener.close()
        self.cut("")

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client):
        with contextlib.suppress(OSError), client, socket.create_connection(self._broker) as broker:
            for end in (client, broker):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            hello = self._links[client] = client.recv(4096)
            broker.sendall(hello)
            requests = threading.Thread(target=_pump, args=[client, broker, lambda: True], daemon=True)
            requests.start()
            _pump(broker, client, lambda: not any(name in hello for name in self._deaf))
            requests.join()
        self._links.pop(client, None)


def _pump(source, sink, passes):
    intact = True  # After a gap the stream would be garbage, which no network delivers.
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            if intact := intact and passes():
                sink.sendall(data)
    _hang_up(source)
    _hang_up(sink)


def _hang_up(link):
    with contextlib.suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)

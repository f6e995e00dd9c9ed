"""An HTTP handler that does what a test tells it, and remembers what it was sent."""

import contextlib
import socket
import ssl
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scripts.host import LOOPBACK, free_port

DROP = "drop the connection"
HANG = "never answer"


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes
    client_port: int
    at: float

    @property
    def attempt(self):
        return int(self.headers["Lazaret-Attempt"])


class Endpoint:
    """`answer(request)` returns a status, (status, body), (status, body, headers), DROP or HANG."""

    def __init__(self):
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}/events"
        self.requests = []
        self.answer = lambda request: 204
        self.connections = []
        self.server = None

    def start(self, answer=None, tls=None):
        self.answer = answer or self.answer
        self.server = _Server((LOOPBACK, self.port), _Handler)
        self.server.endpoint, self.server.tls = self, tls
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self.url

    def close_connections(self):
        for connection in self.connections:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def stop(self):
        if self.server:
            self.server.shutdown()
            self.server.server_close()
            self.close_connections()
            self.server = None

    def calls(self, body):
        return [request for request in self.requests if request.body == body]

    @property
    def bodies(self):
        return [request.body for request in self.requests]


def tls_server(certificate, key, client_ca=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    if client_ca:
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(client_ca)
    return context


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def finish_request(self, connection, address):
        with contextlib.suppress(OSError):
            connection = self.tls.wrap_socket(connection, server_side=True) if self.tls else connection
            self.endpoint.connections.append(connection)
            super().finish_request(connection, address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(self.path, self.headers, body, self.client_address[1], time.monotonic())
        self.server.endpoint.requests.append(request)
        answer = self.server.endpoint.answer(request)
        if answer == HANG:
            self.rfile.read(1)
        if answer in (DROP, HANG):
            self.close_connection = True
        else:
            self.reply(*(answer if isinstance(answer, tuple) else (answer,)))

    def reply(self, status, body="", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body.encode())} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass

"""A client of `lazaret serve` that holds every reply to docs/openapi.yaml."""

import contextlib
import functools
import http.client
import json
import re
from typing import NamedTuple
from urllib.parse import quote, urlencode

import jsonschema
import yaml

from scripts.host import LOOPBACK, ROOT
from tests.support.waiting import PATIENCE, wait_until

CHANGE = {"execute": True, "reason": "a test"}


@functools.cache
def specification():
    return yaml.load((ROOT / "docs/openapi.yaml").read_text(), yaml.CSafeLoader)


def operations():
    """{(method, path): operation}"""
    paths = specification()["paths"]
    return {(method.upper(), path): operation for path in paths for method, operation in paths[path].items()}


def resolved(schema, close=False):
    """Without references. With `close`, an object may have no field that the file leaves out."""
    if isinstance(schema, list):
        return [resolved(each, close) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return resolved(functools.reduce(dict.get, schema["$ref"].split("/")[1:], specification()), close)
    closed = {"additionalProperties": False} if close and "properties" in schema else {}
    return {name: resolved(each, close) for name, each in schema.items()} | closed


@functools.cache
def validator(method, path, status, content_type):
    # What the file does not list can only be an error.
    replies = operations().get((method, path), {}).get("responses", {})
    reply = replies.get(str(status)) if status < 400 else specification()["components"]["responses"]["Refused"]
    assert reply, f"the file has no {status} for {method} {path}"
    return jsonschema.Draft202012Validator(resolved(reply, close=True)["content"][content_type]["schema"])


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def code(self):
        """An error's code, or None."""
        return self.json["error"]["code"] if self.status >= 400 else None


class Client:
    """Paths are spelled as in the file, and `id` fills their `{id}`."""

    def __init__(self, port, headers=None, source=LOOPBACK, tls=None):
        self.port, self.headers, self.source, self.tls = port, headers or {}, source, tls

    def sending(self, headers):
        return Client(self.port, self.headers | headers, self.source, self.tls)

    def fetch(self, method, target, body=None):
        options = {"timeout": PATIENCE, "source_address": (self.source, 0)}
        kind = (
            functools.partial(http.client.HTTPSConnection, context=self.tls) if self.tls else http.client.HTTPConnection
        )
        with contextlib.closing(kind(LOOPBACK, self.port, **options)) as connection:
            connection.request(method, target, body, {"Content-Type": "application/json"} | self.headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def request(self, method, path, id="", body=None, **parameters):
        __tracebackhide__ = True
        parameters = {name.rstrip("_"): value for name, value in parameters.items()}
        target = "/api/v1" + path.replace("{id}", quote(id, safe=""))
        if method == "POST":
            body = json.dumps(parameters) if body is None else body
        elif parameters:
            target += "?" + urlencode(parameters, doseq=True)
        reply = self.fetch(method, target, body)
        content_type = reply.headers.get_content_type()
        check = validator(method, path, reply.status, content_type)
        if content_type == "application/json":
            check.validate(reply.json)
        return reply

    def call(self, method, path, id="", **parameters):
        __tracebackhide__ = True
        reply = self.request(method, path, id, **parameters)
        assert reply.status < 400, reply.body
        return reply.json

    get = functools.partialmethod(call, "GET")
    post = functools.partialmethod(call, "POST")

    def change(self, path, id="", **parameters):
        __tracebackhide__ = True
        return self.post(path, id, **CHANGE, **parameters)["result"]

    def items(self, path, **parameters):
        """Of every page."""
        items, cursor = [], {}
        while True:
            page = self.get(path, **parameters, **cursor)
            items += page["items"]
            if page["next"] is None:
                return items
            cursor = {"after": page["next"]}

    def wait(self, path, id="", until=bool, **parameters):
        """The first reply that satisfies `until`."""
        __tracebackhide__ = True
        ask = functools.partial(self.get, path, id, **parameters)
        return wait_until(lambda: until(reply := ask()) and reply, lambda: f"a change in {ask()}", interval=0.1)

    def cases(self, count):
        """Waits for the collector."""
        __tracebackhide__ = True
        self.wait("/counts", until=lambda counts: counts["total"] == count)
        return self.items("/cases", limit=1000)

    def plan(self, **target):
        return self.post("/plans", **target)["result"]["plan"]

    def finish(self, job):
        return self.wait("/jobs/{id}", job["id"], lambda each: each["state"] != "running")

    def signed_in(self, secret):
        """The same client with a session's cookie."""
        reply = self.request("POST", "/session", secret=secret)
        assert reply.status == 200, reply.body
        return self.sending({"Cookie": reply.headers["Set-Cookie"].split(";")[0]})


class Site:
    """A running server. `tls` is the client's context."""

    def __init__(self, desk, *flags, listen=LOOPBACK, tls=None, **options):
        timing = [] if "--interval" in flags else ["--interval", "200ms", "--stuck-after", "1s"]
        self.desk = desk
        self.process = desk.start("serve", "--listen", f"{listen}:0", *timing, *flags, **options)
        self.process.wait_for_output("serving /metrics")
        self.port = int(re.search(r"/healthz at https?://[\d.]+:(\d+)", self.process.stderr)[1])
        self.stranger = Client(self.port, tls=tls)

    def client(self, role="operator", name=None):
        """With a new token, named for its role unless a name is given."""
        secret = self.desk("tokens", "--create", name or role, "--role", role)["secret"]
        return self.stranger.sending({"Authorization": f"Bearer {secret}"})

    def serving(self, client):
        """Another server's client, for this server."""
        return self.stranger.sending(client.headers)

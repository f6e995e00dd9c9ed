"""The server has the routes, the parameters and the roles of docs/openapi.yaml."""

import re

import openapi_spec_validator

from scripts.host import ROOT
from tests.support.api import operations, resolved, specification

ROLES = ["none", "viewer", "operator", "admin"]


def parameters_of(operation):
    operation = resolved(operation)
    schemas = [each["schema"] for each in operation.get("requestBody", {}).get("content", {}).values()]
    names = set()
    for each in operation.get("parameters", []):
        if each["name"] == "filter":
            schemas.append(each["schema"])
        elif each["in"] == "query":
            names.add(each["name"])
    while schemas:
        schema = schemas.pop()
        schemas += schema.get("allOf", [])
        names |= set(schema.get("properties", {}))
    return names


def test_the_file_is_valid_and_lists_every_route():
    openapi_spec_validator.validate(specification())
    sources = "".join(path.read_text() for path in (ROOT / "src/server/api").glob("*.cpp"))
    assert set(re.findall(r'\{"([A-Z]+)",\s+"(/[^"]*)",', sources)) == set(operations())


def test_each_role_reaches_its_routes_and_no_others(serve):
    site = serve()
    clients = {"none": site.stranger} | {role: site.client(role) for role in ROLES[1:]}
    for (method, path), operation in operations().items():
        for role, client in clients.items():
            code = client.request(method, path, "absent").code
            if ROLES.index(role) < ROLES.index(operation["x-role"]):
                assert code == ("unauthenticated" if role == "none" else "forbidden"), (method, path, role)
            else:
                assert code in (None, "bad_request", "not_found"), (method, path, role)

    denied = clients["admin"].items("/audit", action="denied", person="operator")
    assert "POST /api/v1/purge: forbidden" in [entry["detail"] for entry in denied]
    assert "denied GET /api/v1/cases: unauthenticated, to a stranger at 127.0.0.1" in site.process.stderr


def test_routes_take_their_listed_parameters_and_none_that_runs_a_program_or_reads_a_file(serve):
    admin = serve("--request-rate", "10000").client("admin")
    unsafe = {"transform", "value_file", "edit", "decoder", "file", "database", "query", "store", "config", "operator"}
    listed = {route: parameters_of(operation) for route, operation in operations().items()}
    for (method, path), names in listed.items():
        for name in unsafe.union(*listed.values()):
            # The second parameter is refused, so nothing runs; the message names the first that is unknown.
            target = "/api/v1" + path.replace("{id}", "absent")
            query, body = f"{target}?{name}=1&zzz=1", f'{{"{name}":"1","zzz":1}}'
            reply = admin.fetch(method, target, body) if method == "POST" else admin.fetch(method, query)
            unknown = reply.json["error"]["message"].partition(" is not a parameter")[0]
            assert unknown == ("zzz" if name in names else name), (method, path)


def test_bad_requests_are_refused_with_their_cause(serve):
    api = serve().client()

    def refusal(method, path, client=api, **parameters):
        error = client.request(method, path, **parameters).json["error"]
        return f"{error['code']}: {error['message']}"

    assert "Did you mean state?" in refusal("GET", "/cases", stat="open")
    assert "since is 'yesterday', but takes a time" in refusal("GET", "/cases", since="yesterday")
    assert "limit: it is at most 1000" in refusal("GET", "/cases", limit=1001)
    assert "after: it is not the `next`" in refusal("GET", "/causes", after="-1")
    assert "cause: it is empty" in refusal("POST", "/discard", cause="")
    assert "case has no value" in refusal("POST", "/discard", case=[], all=True)
    assert "say which cases" in refusal("POST", "/discard")
    assert "execute needs --reason" in refusal("POST", "/discard", all=True, execute=True, reason=" ")
    assert "give JSON inside a string" in refusal("POST", "/fix", all=True, value={"a": 1})
    assert "not padded base64" in refusal("POST", "/fix", all=True, value_base64="a")
    for body in (b"", b"[]", b'{"all":', b"\xff", b"[" * 100_000):
        assert refusal("POST", "/fix", body=body).startswith("bad_request: the body is not")
    assert refusal("POST", "/fix", body=b" " * (16 << 20) + b"{}").startswith("too_large")
    assert refusal("POST", "/fix", body=iter([b" " * (1 << 20)] * 17)).startswith("too_large")
    assert refusal("POST", "/discard", case=["a"] * 1001).startswith("too_large")
    assert refusal("POST", "/fix", all=True, value="v" * 20_000).startswith("too_large")
    assert refusal("PUT", "/cases") == "method_not_allowed: this path takes GET"
    assert refusal("POST", "/" + "x" * 8000).startswith("not_found")
    assert api.post("/discard", body=b'\xef\xbb\xbf{"all": true}\r\n')["result"]["cases"] == 0

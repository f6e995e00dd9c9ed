import re
import ssl
from pathlib import Path

import pytest

from tests.support.api import Client
from tests.support.desk import letter
from tests.support.outside import member
from tests.support.secure import make_certificates
from tests.support.waiting import wait_until

PROXY = "127.0.0.2"


def first_link(site):
    return re.findall(r"/sign-in#(\w+)", site.process.stderr)


@pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)
def test_the_first_start_prints_a_link_that_works_once(serve, desk):
    site = serve()
    [link] = first_link(site)
    assert site.stranger.sending({"Authorization": f"Bearer {link}"}).request("GET", "/cases").code == "bad_credentials"

    reply = site.stranger.request("POST", "/session", secret=link)
    assert reply.headers["Set-Cookie"].endswith("; HttpOnly; SameSite=Strict")
    assert site.stranger.request("POST", "/session", secret=link).code == "bad_credentials"
    site.process.stop()

    site = serve()
    browser = site.stranger.sending({"Cookie": "other=1; " + reply.headers["Set-Cookie"].split(";")[0]})
    assert (first_link(site), browser.get("/session")["role"]) == ([], "admin")
    browser.call("DELETE", "/session")
    assert browser.request("GET", "/session").code == "unauthenticated"
    again = site.stranger.signed_in(desk("tokens", "--link", "--name", "oncall")["secret"])
    assert [entry["person"] for entry in again.items("/audit", action="sign-in")] == ["oncall", "admin"]


def test_tokens_are_kept_hashed_and_end_with_their_sessions(serve, desk):
    site = serve()
    admin = site.client("admin")
    secret = admin.post("/tokens", name="值班", role="operator", expires="90d")["result"]["secret"]
    script, browser = site.stranger.sending({"Authorization": f"bearer {secret}"}), site.stranger.signed_in(secret)
    assert script.get("/session")["name"] == browser.get("/session")["name"] == "值班"
    assert admin.request("POST", "/tokens", name="ADMIN", role="viewer").code == "failed"
    assert admin.request("POST", "/tokens", name="a\x1b[2J", role="viewer").code == "bad_request"
    admin.wait("/tokens", until=lambda page: all(token["last_used_at"] for token in page["items"]))
    stored = b"".join(path.read_bytes() for path in Path(desk.store).parent.glob("cases.db*"))
    assert not any(each.encode() in stored for each in (secret, browser.headers["Cookie"].split("=")[1]))
    assert secret not in site.process.stderr

    admin.call("DELETE", "/tokens/{id}", "值班")
    assert [each.request("GET", "/cases").status for each in (script, browser)] == [401, 401]
    brief = admin.post("/tokens", name="brief", role="viewer", expires="1ms")["result"]["secret"]
    wait_until(lambda: site.stranger.request("POST", "/session", secret=brief).status == 401, "it to expire")
    assert [token["name"] for token in desk("tokens", "--revoke", "brief")] == ["admin"]


def test_a_viewer_learns_nothing_of_any_record(kafka, serve, stage, topic, group, dlt):
    private = "Sherlock"
    kafka.produce(dlt, [letter(topic, 0, f'{{"name":"{private}"}}', private, [("who", private)], f"no {private}")])
    kafka.produce(topic, [(private, private)])
    kafka.commit(group, topic, 0)
    site = serve()
    viewer, operator = site.client("viewer"), site.client()
    [case] = [each["id"] for each in operator.cases(1)]
    operator.change("/fix", error=private, set=[f'/name="{private} H"'])
    plan = operator.plan(key=private, error=private)
    with member(kafka, group, topic):
        operator.wait("/partitions", until=lambda page: private in str(page))
        pages = [
            viewer.get(path)
            for path in ("/overview", "/partitions", "/alerts", "/causes", "/cases", "/plans", "/audit")
        ]
    pages += [viewer.get("/cases/{id}", case), viewer.get("/plans/{id}", plan)]

    assert private not in str(pages) + site.process.stderr
    assert all(private in str(operator.get(path)) for path in ("/overview", "/causes", "/cases"))
    for path in ("/cases", "/counts", "/causes"):
        for oracle in ("key", "business", "header", "text", "error"):
            assert viewer.request("GET", path, **{oracle: "S"}).code == "forbidden"
    assert viewer.request("GET", "/cases", key="").code == "forbidden"


def test_masked_fields_are_shown_only_to_an_admin_who_asks(kafka, serve, topic, dlt):
    kafka.produce(dlt, [letter(topic, 0, '{"card":"4111-secret","n":1}', "k", [("auth", "secret")], "bad 4111-secret")])
    site = serve("--mask", "card,header:auth")
    operator, admin = site.client(), site.client("admin")
    [case] = [each["id"] for each in operator.cases(1)]

    payload = operator.get("/cases/{id}/payload", case)
    assert (payload["value"]["base64"], payload["headers"][0]["value_base64"]) == (None, None)
    shown = [payload, operator.get("/cases"), operator.post("/fix", all=True, value="{}"), operator.get("/overview")]
    assert "secret" not in str(shown) + operator.request("GET", "/export", csv=True).body.decode()
    for path, query in (
        ("/cases/{id}/value", {}),
        ("/export", {}),
        ("/export", {"unmask": True}),
        ("/cases", {"text": "4"}),
    ):
        assert operator.request("GET", path, case, **query).code == "forbidden"
    assert "4111-secret" in admin.get("/cases/{id}/payload", case, unmask=True)["value"]["shown"]
    assert [entry["person"] for entry in admin.items("/audit", action="unmask")] == ["admin"]


def test_other_sites_cannot_act_through_a_browser(serve):
    site = serve()
    browser = site.stranger.signed_in(first_link(site)[0])

    def code(headers, method="POST"):
        return browser.sending(headers).request(method, "/discard" if method == "POST" else "/cases", all=None).code

    own = {"Origin": f"http://127.0.0.1:{site.port}", "Sec-Fetch-Site": "same-origin"}
    assert browser.sending(own).post("/discard", all=True)["result"]["cases"] == 0
    for origin in ("https://other.example", "null", "http://127.0.0.1:1", ""):
        assert code({"Origin": origin}) == "cross_site"
    assert code({"Sec-Fetch-Site": "same-site"}, "GET") == "cross_site"
    assert code({"Content-Type": "text/plain"}) == "unsupported_media_type"
    rebound = {"Host": f"other.example:{site.port}", "Origin": f"http://other.example:{site.port}"}
    assert code(rebound) == code({"Host": "127.0.0.1.other.example"}) == "bad_host"
    assert [browser.sending(rebound).fetch("GET", path).status for path in ("/", "/metrics")] == [403, 200]


def test_the_console_is_served_under_a_strict_policy(serve):
    stranger = serve().stranger
    index = stranger.fetch("GET", "/")
    assert stranger.fetch("GET", "/cases/4f2a").body == index.body
    assert "default-src 'none'; script-src 'self';" in index.headers["Content-Security-Policy"]
    script = stranger.fetch("GET", re.search(r'src="(/assets/[^"]+)"', index.body.decode())[1])
    assert (script.status, "immutable" in script.headers["Cache-Control"]) == (200, True)
    assert stranger.fetch("GET", "/assets/absent.js").status == 404
    assert stranger.request("GET", "/cases").headers["Cache-Control"] == "no-store"


def test_beyond_loopback_without_tls_it_serves_only_metrics(serve):
    site = serve(listen="")
    assert [site.stranger.fetch("GET", path).status for path in ("/metrics", "/healthz", "/")] == [200, 200, 403]
    assert first_link(site) == []
    assert site.client("admin").request("GET", "/cases").code == "insecure_listener"


def test_with_tls_it_serves_any_interface(serve, desk, tmp_path):
    files = make_certificates(tmp_path)
    trust = ssl.create_default_context(cafile=files.ca)
    trust.verify_flags = ssl.VERIFY_DEFAULT
    site = serve("--tls-cert", files.leaf, "--tls-key", files.key, listen="", tls=trust)
    reply = site.stranger.request("POST", "/session", secret=first_link(site)[0])
    assert reply.headers["Set-Cookie"].endswith("; Secure")
    assert "cannot serve TLS" in desk.refusal("serve", "--tls-cert", files.ca, "--tls-key", files.key, expect=2)


@pytest.mark.parametrize(("listen", "outsider"), [("127.0.0.1", "unauthenticated"), ("", "insecure_listener")])
def test_only_a_declared_proxy_names_who_is_signed_in(serve, listen, outsider):
    proxy = ("--trusted-proxy", f"{PROXY}/31", "--public-url", "https://Ops.example:443/")
    site = serve(*proxy, "--identity-header", "X-User", "--identity-role", "OnCall@example.com=operator", listen=listen)
    through = Client(site.port, {"Host": "ops.example", "Origin": "https://ops.example"}, source=PROXY)
    oncall = through.sending({"X-User": "oncall@example.com"})

    assert [oncall.get("/session")[each] for each in ("name", "role", "via")] == [
        "oncall@example.com",
        "operator",
        "proxy",
    ]
    assert through.sending({"X-User": "auditor"}).get("/session")["role"] == "viewer"
    assert through.request("GET", "/cases").code == "unauthenticated"
    assert oncall.sending({"x-user": "auditor"}).request("GET", "/cases").code == "unauthenticated"
    assert site.serving(oncall).request("GET", "/cases").code == outsider


def test_too_many_requests_and_wrong_secrets_are_slowed_down(serve):
    site = serve("--request-rate", "2")
    busy, other = site.client("viewer"), site.client()
    wait_until(lambda: busy.request("GET", "/session").code == "rate_limited", "the limit", interval=0)
    wait_until(lambda: site.stranger.request("POST", "/session", secret="x").code == "rate_limited", "it", interval=0)
    assert other.get("/session")["name"] == "operator"
    assert site.process.stderr.count("denied") <= 120

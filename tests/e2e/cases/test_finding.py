import csv
import json
import unicodedata

from tests.support.desk import letter

HOSTILE = [
    "<script>alert(1)</script>",
    "\x1b]0;owned\x07\x1b[2J\u202e",
    '=HYPERLINK("x")',
    "归还失败：会员不存在",
    "a\nb\0",
]


def test_each_filter_narrows_the_list(kafka, desk, dlt):
    old = letter("orders", 0, '{"id":"A-1"}', "k0", [("tenant", "acme")], "no stock for 17")
    old.timestamp = 1_700_000_000_000
    rest = [
        letter("orders", 1, '{"id":"A-2","note":"100%"}', "k1", [("tenant", "acme2")], "no stock for 18", group="mail"),
        letter("refunds", 2, b"\xff\0needle", "", [("flag", None), ("producer", "till")], "bad bytes"),
    ]
    kafka.configure(dlt, {"retention.ms": "-1"})
    kafka.produce(dlt, [old, *rest])
    cases = desk("cases", "--from", dlt, "--business-key", "/id")
    desk.change("discard", cases[1]["id"][:8])

    expected = {
        ("--topic", "refunds"): [2],
        ("--group", "mail"): [1],
        ("--cause", cases[0]["cause"][:6].upper()): [0, 1],
        ("--state", "open"): [0, 2],
        ("--since", "1h"): [1, 2],
        ("--until", "2024-01-01"): [0],
        ("--key", "k1"): [1],
        ("--key", ""): [2],
        ("--business", "A-2"): [1],
        ("--header", "tenant=acme"): [0],
        ("--header", "tenant"): [0, 1],
        ("--header", "flag"): [2],
        ("--text", "needle"): [2],
        ("--text", "%"): [1],
        ("--error", "stock", "--group", "billing"): [0],
        ("--producer", "till"): [2],
        ("--topic", "' OR '1'='1"): [],
        ("--limit", "1", "--after", cases[0]["id"]): [1],
        ("--newest", "--limit", "2"): [2, 1],
    }
    assert {words: desk.offsets(*words) for words in expected} == expected


def test_a_new_business_key_rule_relabels_the_cases_and_is_remembered(kafka, desk, dlt):
    kafka.produce(dlt, [letter("orders", 0, '{"id":1}', "k", [("app", "till")])])
    assert desk("cases", "--from", dlt)[0]["business_key"] == "k"
    desk("collect", "--business-key", "/id", "--producer-header", "app")
    kafka.produce(dlt, [letter("orders", 1, '{"id":2}', "k")])

    assert [(case["business_key"], case["producer"]) for case in desk("cases")] == [("1", "till"), ("2", "")]


def test_values_show_as_json_text_hex_or_decoded(kafka, laptop, dlt):
    values = ['{"price":19.90}', "plain", b"\0\xffA", "", None]
    kafka.produce(dlt, [letter("orders", offset, value) for offset, value in enumerate(values)])
    ids = laptop.ids("--from", dlt)
    shown = [laptop("show", case) for case in ids]

    assert [each["value_form"] for each in shown] == ["json", "text", "hex", "empty", "null"]
    assert shown[0]["value"] == '{\n  "price": 19.90\n}'
    assert shown[2]["value"].split() == ["00000000", "00", "ff", "41", "|..A|"]
    assert laptop("show", ids[1], "--as", "hex")["value"].startswith("00000000  70 6c")
    assert laptop("show", ids[1], "--decoder", "tr a-z A-Z")["value"] == "PLAIN"
    assert "exited with 7" in laptop.refusal("show", ids[1], "--decoder", "exit 7")


def test_masked_fields_show_nowhere(kafka, laptop, topic, dlt, tmp_path):
    secret, value = "4111111111111111", '{"card":{"pan":"4111111111111111"},"n":1}'
    whole = letter(topic, 0, value, secret, [("token", secret)], f"card {secret} was declined")
    kafka.produce(dlt, [whole, letter(topic, 1, value[:-1])])
    (tmp_path / "lazaret.toml").write_text('mask = ["pan", "header:token"]\n')
    laptop.options += ["--config", tmp_path / "lazaret.toml"]
    good, cut = laptop.ids("--from", dlt)

    fix = ["fix", "--all", "--value", value.replace('"n":1', '"n":2'), "--execute", "--reason", "n"]
    for words in (["cases"], ["causes"], ["show", good], ["show", cut], fix, ["redrive", "--all"], ["export", "--csv"]):
        shown = laptop.run(*words)
        assert secret not in shown.stdout + shown.stderr, words
    assert "--unmask" in laptop.refusal("show", good, "--raw", expect=2)
    assert secret in laptop("show", good, "--unmask")["value"]


def columns(text):
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def test_hostile_text_stays_text_and_tables_stay_aligned(kafka, desk, topic, dlt):
    kafka.produce(dlt, [letter(topic, n, text, text, [("h", text)], text) for n, text in enumerate(HOSTILE)])
    ids = desk.ids("--from", dlt)
    fix = ["fix", "--all", "--value", HOSTILE[1] + "!", "--execute", "--reason", HOSTILE[1]]

    for words in (["cases"], ["causes"], ["show", ids[1]], fix, ["audit"], ["redrive", "--all"], ["export"]):
        shown = desk.run(*words)
        assert all(each.isprintable() or each == "\n" for each in shown.stdout + shown.stderr), words
    head, *rows = desk.run("cases").stdout.splitlines()
    assert {columns(row[: row.index("Z  ")]) for row in rows} == {head.index("REASON") - 3}
    assert [case["key"] for case in json.loads(desk.run("cases", "--output", "json").stdout)][:4] == HOSTILE[:4]

    sheet = list(csv.DictReader(desk.run("export", "--csv").stdout.removeprefix("\ufeff").splitlines()))
    assert [row["key"] for row in sheet][2:4] == ["'" + HOSTILE[2], HOSTILE[3]]
    assert len(sheet) == len(HOSTILE)

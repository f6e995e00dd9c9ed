import json
from pathlib import Path

from tests.support.desk import EXECUTE, letter


def test_a_discard_is_previewed_audited_and_reversible(kafka, desk, topic, dlt):
    kafka.produce(dlt, [letter(topic, 0), letter(topic, 1)])
    first, _ = desk.ids("--from", dlt)
    desk.change("fix", first, "--set", "/a=1")
    assert desk("discard", "--all")["cases"] == 2
    assert desk.states() == ["fixed", "open"]

    desk.change("discard", "--all", "--operator", "oncall")
    assert "is discarded" in desk.refusal("redrive", first)
    desk.change("discard", "--all", "--undo")

    assert desk.states() == ["fixed", "open"]
    assert [entry["action"] for entry in desk("audit", first)] == ["fix", "discard", "undo-discard"]
    [entry] = desk("audit", "--person", "oncall")
    assert (entry["action"], entry["cases"], entry["reason"]) == ("discard", 2, "a test")


def test_the_audit_trail_cannot_be_edited(kafka, desk, dlt):
    kafka.produce(dlt, [letter("orders", 0)])
    desk.change("discard", "--from", dlt)
    for statement in ("UPDATE audit SET person = 'x'", "DELETE FROM audit", "DELETE FROM audit_cases"):
        assert "append-only" in desk.sql_error(statement)


def test_a_change_that_cannot_be_audited_is_not_made(kafka, desk, topic, dlt):
    kafka.produce(dlt, [letter(topic, 0)])
    plan = desk.plan("--from", dlt)
    assert desk.sql_error("ALTER TABLE audit RENAME TO elsewhere") == ""

    for words in (["discard", "--all"], ["fix", "--all", "--null"], ["redrive", "--plan", plan]):
        assert "audit" in desk.refusal(*words, *EXECUTE)
    assert (desk.states(), kafka.read(topic)) == (["open"], [])


def test_a_purge_erases_closed_cases_only_and_names_the_copies(kafka, desk, topic, dlt):
    private = letter(topic, 0, '{"name":"private-value"}', "private-key", [("h", "private-header")], "private 1")
    kafka.produce(dlt, [private, letter(topic, 1)])
    case, _ = desk.ids("--from", dlt)
    desk.change("fix", "--key", "private-key", "--set", '/name="private-fix"')
    desk.redrive(case)
    assert "is sent" in desk.refusal("purge", case, *EXECUTE)
    assert desk.change("close", "--all")["cases"] == 0
    desk.change("close", case)
    desk.change("close", case, "--undo")
    assert desk.states() == ["sent", "open"]

    desk.change("close", case)
    purge = desk.change("purge", "--all")
    kafka.produce(dlt, [letter(topic, 2)])

    assert {f"topic {dlt}", f"topic {topic}"} <= {copy["place"] for copy in purge["remaining_copies"]}
    assert desk.offsets() == [1, 2]
    shown = desk("show", case)
    assert (shown["state"], shown["history"][-1]["action"]) == ("purged", "purge")
    assert "private" not in json.dumps(shown)
    if "://" not in desk.store:
        assert not any(b"private" in file.read_bytes() for file in Path(desk.store).parent.glob("cases.db*"))


def test_an_archive_moves_cases_and_their_history_between_stores(kafka, desk, laptop, topic, dlt, tmp_path):
    kafka.produce(
        dlt, [letter(topic, 0, b"\xff", b"\0", [("a", None)], b"bad \xff"), letter(topic, 1), letter(topic, 2)]
    )
    ids = laptop.ids("--from", dlt)
    laptop.change("fix", ids[0], "--value", "名")
    laptop.redrive(ids[0])
    laptop.change("discard", ids[1])
    archive = tmp_path / "cases.jsonl"
    laptop.run("export", "--file", archive)
    assert "exists" in laptop.refusal("export", "--file", archive, expect=2)

    assert desk("import", archive)["added"] == 3
    assert desk("cases", "--offline") == []
    desk.change("import", archive)
    assert desk.change("import", archive)["kept"] == 3

    copies = [json.loads(line) for line in desk.run("export").stdout.splitlines()]
    assert [each["audit"].pop()["action"] for each in copies] == ["import"] * 3
    assert copies == [json.loads(line) for line in archive.read_text().splitlines()]


def test_an_archive_restores_a_purged_case(kafka, desk, dlt, tmp_path):
    kafka.produce(dlt, [letter("orders", 0, "kept")])
    [case] = desk.ids("--from", dlt)
    desk.change("close", case)
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbf" + desk.run("export").stdout.replace("\n", "\r\n\r\n").encode())
    desk.change("purge", case)

    assert desk.change("import", tmp_path / "a")["replaced"] == 1
    assert (desk.states(), desk.value(case)) == (["closed"], b"kept")


def test_a_damaged_archive_imports_nothing(kafka, desk, laptop, dlt, tmp_path):
    kafka.produce(dlt, [letter("orders", 0), letter("orders", 1, b"\xff")])
    first, second = laptop.run("export", "--from", dlt).stdout.splitlines()
    damages = {
        second[:-9]: "cut short",
        second.replace('"lazaret_export":1', '"lazaret_export":3'): "upgrade",
        second.replace("/w==", "/w!="): "base64",
        second.replace('"state":"open"', '"state":"lost"'): "field state",
        second.replace('"revision":0', '"revision":3'): "revision is missing",
    }
    for line, complaint in damages.items():
        (tmp_path / "a").write_text(f"{first}\n{line}\n")
        refusal = desk.refusal("import", tmp_path / "a", *EXECUTE)
        assert "line 2" in refusal
        assert complaint in refusal
    assert desk("cases", "--offline") == []

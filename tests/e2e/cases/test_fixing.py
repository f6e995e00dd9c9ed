import pytest

from tests.support.desk import EXECUTE, letter

PRICED = b'{"id":9007199254740993, "price":19.90,\n "qty":"2"}'


@pytest.fixture
def case_of(kafka, topic, dlt):
    def collect(desk, *values):
        kafka.produce(dlt, [letter(topic, offset, value) for offset, value in enumerate(values)])
        return desk.ids("--from", dlt)

    return collect


def test_a_fix_changes_only_its_field_and_keeps_the_original(desk, case_of):
    [case] = case_of(desk, PRICED)
    [diff] = desk("fix", case, "--set", "/qty=2")["diffs"]
    assert (diff["path"], diff["before"], diff["after"]) == ("/qty", '"2"', "2")
    assert (desk.value(case), desk("audit")) == (PRICED, [])

    desk.change("fix", case, "--set", "/qty=2")
    assert desk.value(case) == PRICED.replace(b'"2"', b"2")
    assert desk.change("fix", case, "--set", "/qty=2")["unchanged"] == 1
    assert desk.run("show", case, "--raw", "--original").stdout_path.read_bytes() == PRICED

    desk.change("fix", case, "--revert")
    shown = desk("show", case)
    assert (desk.value(case), shown["state"], shown["revision"]) == (PRICED, "fixed", 2)
    assert [(event["action"], event["reason"]) for event in shown["history"]] == [("fix", "a test")] * 2


def test_null_empty_and_the_word_null_each_have_their_spelling(kafka, desk, topic, case_of):
    ids = case_of(desk, "{}", "{}", "{}", "{}")
    fields = ["--set", "/a=null", "--set", '/b=""', "--set", '/c="null"']
    for case, words in zip(ids, (["--null"], ["--value", ""], ["--value", "null"], fields), strict=True):
        desk.change("fix", case, *words)

    run = desk("redrive", "--all")
    assert [diff["after"] for diff in run["diffs"]] == ["(null)", "(empty)", "null", "null", '""', '"null"']
    desk.execute(run["plan"])
    assert [record.value for record in kafka.read(topic)] == [None, b"", b"null", b'{"a":null,"b":"","c":"null"}']


def test_a_bulk_fix_names_the_cases_that_it_cannot_fix(desk, case_of):
    ids = case_of(desk, '{"a":1}', "payload=corrupt", '{"a":2}')
    report = desk.change("fix", "--all", "--remove", "/a", expect=3)

    assert (report["changed"], [each["id"] for each in report["refusals"]]) == (2, [ids[1]])
    assert desk.states() == ["fixed", "open", "fixed"]


def test_values_come_from_files_commands_and_editors(laptop, case_of, tmp_path):
    [case, large] = case_of(laptop, '{"a":1}', "x" * 500_000)
    (tmp_path / "bytes").write_bytes(b"\0\xff\r\n")
    (tmp_path / "notepad").write_bytes(b'\xef\xbb\xbf{"a":2}')
    steps = [
        (["--value-file", tmp_path / "bytes"], b"\0\xff\r\n"),
        (["--value-file", tmp_path / "notepad"], b'{"a":2}'),
        (["--transform", "sed s/2/3/; echo"], b'{"a":3}'),
        (["--transform", "sed s/3/4/", "--lines"], b'{"a":4}'),
        (["--edit"], b'{"a":5}'),
    ]
    for words, value in steps:
        laptop.change("fix", case, *words, env={"VISUAL": "sed -i s/4/5/"})
        assert laptop.value(case) == value

    laptop.change("fix", large, "--transform", "tr x y")
    assert laptop.value(large) == b"y" * 500_000


def test_a_transform_that_goes_wrong_changes_nothing(laptop, case_of):
    [case, _] = case_of(laptop, "a", "b")
    assert "exited with 1" in laptop.refusal("fix", case, "--transform", "echo x; false", *EXECUTE)
    assert "printed nothing" in laptop.refusal("fix", case, "--transform", "true", *EXECUTE)
    assert "2 lines and printed 1" in laptop.refusal("fix", "--all", "--transform", "head -1", "--lines", *EXECUTE)
    assert laptop.states() == ["open", "open"]


def test_a_change_is_refused_without_a_clear_target(laptop, case_of):
    [case] = case_of(laptop, "{}")
    assert "say which cases" in laptop.refusal("discard", *EXECUTE, expect=2)
    assert "empty" in laptop.refusal("discard", "--topic", "", "--group", "billing", *EXECUTE, expect=2)
    assert "say which cases" in laptop.refusal("discard", "", *EXECUTE, expect=2)
    assert "one kind of change" in laptop.refusal("fix", case, "--null", "--set", "/a=1", expect=2)
    assert laptop.states() == ["open"]

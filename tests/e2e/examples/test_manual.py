"""The manual, held to the program."""

import re
import shlex

import pytest

from scripts.host import ROOT
from tests.support.manual import PAGES, Reader, blocks
from tests.support.processes import built

NAMES = ("loans", "fines", "orders", "returns", "circulation", "mailer", "billing", "desk")
SET_UP, *QUICK_STARTS = re.split(r"^## ", (ROOT / "docs/quick-start.md").read_text(), flags=re.MULTILINE)


def for_this_test(text, kafka, directory):
    """With names of its own on the shared broker, and without the commands that the tests are run by or are about."""
    names = {name: kafka.name(name) for name in NAMES}
    text = re.sub(rf"\b({'|'.join(names)})\b", lambda found: names[found[0]], text)
    text = re.sub(r"(\$PWD/)?build/quick-start", f"{directory}/quick-start", text)
    return re.sub(r"^\./dev (build|demo|test|package)\b", "true", text, flags=re.MULTILINE)


@pytest.mark.parametrize("section", QUICK_STARTS, ids=lambda section: "-".join(re.findall(r"\w+", section)[:3]))
def test_a_quick_start_works_as_it_is_written(section, kafka, processes, tmp_path):
    Reader(processes).follow(for_this_test(SET_UP + section, kafka, tmp_path))


def test_the_readme_works_as_it_is_written(kafka, processes, tmp_path):
    Reader(processes).follow(for_this_test((ROOT / "README.md").read_text(), kafka, tmp_path))


def test_both_readmes_have_the_same_examples():
    def examples(page):
        return [re.sub(r" +(#|//) .*", "", text) for _, text in blocks((ROOT / page).read_text())]

    assert examples("README.zh-CN.md") == examples("README.md")


def command_lines(page):
    for language, text in blocks(page.read_text()):
        lines = (
            re.findall(r"^(?:\$ )?lazaret (.*)", text.replace("\\\n", " "), re.MULTILINE) if language == "sh" else []
        )
        for line in lines:
            words = [*shlex.split(line, comments=True), "|"]
            yield words[: min(words.index(end) for end in ("|", ">", "&", "&&") if end in words)]


def test_every_command_line_of_every_page_is_accepted(processes, tmp_path):
    lines = [words for page in PAGES for words in command_lines(page) if words[0] not in ("version", "help")]
    assert len(lines) > 30
    for words in lines:
        for name in (word for word in words if re.fullmatch(r"[\w-]+\.(toml|properties)", word)):
            (tmp_path / name).touch()
        processes.run(built("lazaret"), *words, "--show-config", cwd=tmp_path)


def test_the_reference_has_every_command_and_the_manual_every_option(processes):
    listed = re.findall(r"^\| \[`([a-z-]+)`\]\(([\w.-]+).*?\| (.*) \|$", (ROOT / "docs/commands.md").read_text(), re.M)
    overview = re.sub(r"\n {14}", " ", processes.run(built("lazaret"), "--help").stdout)
    assert [(name, summary) for name, _, summary in listed] == re.findall(r"^  ([a-z-]+) +(.*)", overview, re.M)

    manual = set(re.findall(r"--[a-z-]+", "".join(page.read_text() for page in PAGES)))
    helps = {name: processes.run(built("lazaret"), name, "--help").stdout for name, _, _ in listed}
    options = {(name, flag) for name, text in helps.items() for flag in re.findall(r"^  (?:-\w, )?(--\S+)", text, re.M)}
    assert sorted(each for each in options if each[1] not in manual) == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_every_page_is_in_the_index():
    broken, indexed = [], set()
    for page in PAGES:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
            if page == ROOT / "README.md":
                indexed.add(target)
    assert broken == []
    assert [page.name for page in PAGES if page not in indexed | {ROOT / "README.md"}] == []

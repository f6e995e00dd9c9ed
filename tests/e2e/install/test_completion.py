"""The completion script, in the shell that every machine has."""

import pytest

from tests.support.processes import built

# Bash passes the program's name, the word under the cursor and the one before it.
BASH = """source <("$0" completion bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_lazaret "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("lazaret re", "reconcile redrive"),
        ("lazaret help iso", "isolate"),
        ("lazaret run --max-a", "--max-attempts --max-age"),
        ("lazaret redrive --exe", "--execute"),
        ("lazaret lag --exe", ""),
        ("lazaret run --start ", "earliest latest"),
        ("lazaret cases --output = js", "json jsonl"),
        ("lazaret run --group ", ""),
        ("lazaret completion z", "zsh"),
    ],
)
def test_bash_offers_commands_options_and_choices(typed, offered, processes):
    assert processes.run("bash", "-c", BASH, built("lazaret"), *typed.split(" ")).stdout.split() == offered.split()

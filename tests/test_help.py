import shlex
import sys

import pytest
from typer.main import get_command

from callscope import extras
from callscope.cli.main import app


def commands(command, *path):
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, *path, name)


def test_every_option_and_argument_is_explained_and_no_summary_is_cut_off(cli):
    for path, command in commands(get_command(app)):
        assert [one.name for one in command.params if not one.help] == [], path
        assert "..." not in cli(*path, "--help").stdout.partition("Commands:")[2], path


@pytest.mark.parametrize(("has_pip", "program"), [(True, sys.executable), (False, "uv")])
def test_a_missing_extra_is_installed_into_this_environment_without_a_checkout(monkeypatch, has_pip, program):
    monkeypatch.setattr(extras, "find_spec", lambda name: has_pip)
    words = shlex.split(extras.install_command("audio"))
    assert (words[0], sys.executable in words) == (program, True)
    assert [word.partition(">")[0] for word in words if ">" in word] == ["librosa"]

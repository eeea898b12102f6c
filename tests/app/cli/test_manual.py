import re
from pathlib import Path

import pytest

from app.cli.dispatch import COMMANDS, dispatch

MANUAL = (Path(__file__).parents[3] / "docs" / "command-line.md").read_text(encoding="utf-8")
OPTION = r"(?<![\w-])--[a-z][a-z-]*"


@pytest.fixture
def options_of(capsys):
    def options_of(command):
        with pytest.raises(SystemExit):
            dispatch([command, "--help"])
        usage = capsys.readouterr().out.partition("\n\n")[0]
        return set(re.findall(OPTION, usage))

    return options_of


def test_the_manual_has_every_command_and_option_and_no_others(options_of):
    assert [command for command in COMMANDS if f"\n## {command}\n" not in MANUAL] == []
    assert set(re.findall(OPTION, MANUAL)) == {"--help", "--version"}.union(*map(options_of, COMMANDS))

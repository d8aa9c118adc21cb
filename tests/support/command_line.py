"""Runs a command in this process, with a clock that the test holds."""

import json

import pytest

from guildboard.cli.common import Call
from guildboard.cli.main import run
from tests.support.guild import FakeClock


class CommandLine:
    def __init__(self, capsys):
        self._capsys, self.clock = capsys, FakeClock()

    def __call__(self, *arguments, status=0):
        """What it printed, on stdout and then stderr."""
        with pytest.raises(SystemExit) as ending:
            run([str(argument) for argument in arguments], Call(clock=self.clock))
        printed = "".join(self._capsys.readouterr())
        assert (ending.value.code or 0) == status, printed
        return printed

    def json(self, *arguments, status=0):
        return json.loads(self(*arguments, "--format", "json", status=status))

"""The tests recipe: what it proposes from a project's files, and how its command proves itself."""

import os
import re
import shlex
from dataclasses import replace
from typing import NamedTuple

from guildboard.core.base.programs import Stop
from guildboard.core.base.text import Json
from guildboard.core.commands import runner
from guildboard.core.git.branches import Branches
from guildboard.core.session import Session
from guildboard.core.user.runs import Run
from guildboard.core.user.settings import UserCommand
from guildboard.core.views.board import Board

_VENV = "test -d .venv || python3 -m venv .venv; echo '*' >.venv/.gitignore; .venv/bin/pip install -q"
_MANIFESTS = re.compile(r"pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt")


class Proposed(NamedTuple):
    command: str
    setup: str = ""


def propose(branches: Branches) -> Proposed:
    """By the files at the top of the trunk. A virtual environment cannot be copied, so `setup` makes one."""
    entries = branches.git.files(branches.trunk_tip) if branches.trunk_tip else ()
    files = {path: blob for path, _, blob in entries}
    manifests = list(filter(_MANIFESTS.fullmatch, files))
    text = os.fsdecode(b"".join(branches.git.blobs([files[name]])[0] or b"" for name in manifests))
    optional = text.partition("optional-dependencies]")[2].partition("\n[")[0]
    extras = re.findall(r"(?m)^(tests?|dev) *= *\[", optional)
    if "uv.lock" in files:
        options = "".join(f" --extra {each}" for each in extras)
        added = "" if "pytest" in text else " --with pytest"
        return Proposed(f"uv run{options}{added} pytest", f"uv sync{options}")
    if manifests:
        wanted = [word for name in manifests if name.endswith(".txt") for word in ("-r", name)]
        is_a_package = "setup.py" in files or "[project]" in text or "[build-system]" in text
        wanted += ["-e", f".[{','.join(extras)}]" if extras else "."] if is_a_package else []
        return Proposed(".venv/bin/python -m pytest", f"{_VENV} {shlex.join([*wanted, 'pytest'])}")
    by_file = {
        "pnpm-lock.yaml": Proposed("pnpm test", "pnpm install --frozen-lockfile"),
        "package.json": Proposed("npm test", "npm install --no-audit --no-fund"),
        "Cargo.toml": Proposed("cargo test", "cargo fetch"),
        "go.mod": Proposed("go test ./...", "go mod download"),
    }
    return next((each for name, each in by_file.items() if name in files), Proposed("make test"))


class Proof:
    """A command must pass on the trunk, and fail once the source files are spoiled."""

    def __init__(self, session: Session, board: Board, branches: Branches, name: str, command: Json) -> None:
        self._session, self._board, self._name = session.frozen(), board, name
        self._session.use(replace(session.settings, commands={name: UserCommand(**command)}, rules=[]))
        self._trunk = runner.trunk_as_change(branches.commit(branches.trunk_tip))
        self.runs: list[Run] = []
        """Those that have been started."""

    def carry_out(self, given_up: Stop) -> str:
        """What is wrong with the command, if anything. Raises `StoppedError` once it is `given_up`."""
        on_trunk = self._run(given_up, spoiling=False)
        if on_trunk.state != "passed":
            return f"It does not pass on the trunk: it {on_trunk.ending}."
        spoiled = self._run(given_up, spoiling=True)
        if spoiled.state == "passed":
            return "It passes with the source files spoiled, so it does not test this checkout's code."
        if spoiled.state != "failed":
            return f"With the source files spoiled, it {spoiled.ending}."
        self.runs[0] = on_trunk
        return ""

    def keep_as(self, name: str) -> None:
        """Store its pass as the trunk's result."""
        replace(self.runs[0], command=name, recipe=self._session.settings.commands[self._name].digest).save()

    def _run(self, given_up: Stop, *, spoiling: bool) -> Run:
        run = runner.new_run(self._session, self._board, self._name, None, "", self._trunk)
        self.runs.append(run := replace(run, recipe="", dismissed=True))
        try:
            return runner.run_check(self._session, self._board.snapshot.root, run, given_up, spoiling)
        finally:
            run.remove()

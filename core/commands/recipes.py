"""The recipes that the palette adds to the settings, and how the one for tests proves itself."""

import os
import re
import shlex
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from guildboard.core.base.programs import Stop
from guildboard.core.base.text import Json
from guildboard.core.commands import runner
from guildboard.core.commands.rules import names_of, registered
from guildboard.core.git.branches import Branches
from guildboard.core.session import Session
from guildboard.core.store.root import Root
from guildboard.core.user.files import edit_yaml
from guildboard.core.user.registry import add_root
from guildboard.core.user.runs import Run
from guildboard.core.user.settings import Settings, UserCommand, settings_path
from guildboard.core.views.board import Board

_VENV = "test -d .venv || python3 -m venv .venv; echo '*' >.venv/.gitignore; .venv/bin/pip install -q"
_MANIFESTS = re.compile(r"pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt")


class Recipe(NamedTuple):
    label: str
    command: str
    """Its name in the settings."""
    about: str
    example: str
    """The shell line that its form starts with."""
    options: dict[str, Any]
    filters: tuple[str, ...]
    for_agents: bool = False
    """Whether its rules follow the agents' queues, and not the user's own."""


_WRITES = ("request.execute", "request.complete", "request.fail", "request.review", "inbox.send")
_OURS = ("show", "list", *(f"do {each}" for each in _WRITES))
_OF_GIT = ("status", "diff", "log", "show", "add", "rm", "mv", "commit", "rebase")
_ALLOWED = [*(f"Bash(guildboard {each} *)" for each in _OURS), *(f"Bash(git {each} *)" for each in _OF_GIT)]
AGENTS = {
    "Claude Code": f'claude -p "$GUILDBOARD_PROMPT" --permission-mode acceptEdits '
    f"--allowedTools {shlex.join(_ALLOWED)}",
    "Codex": 'codex exec --sandbox workspace-write --add-dir "$GUILDBOARD_ROOT" '
    '--add-dir "$GUILDBOARD_GIT_DIR" --add-dir "$GUILDBOARD_GIT_COMMON_DIR" "$GUILDBOARD_PROMPT"',
    "A command of your own": "",
}
"""Each may edit its worktree, commit, and write to the guild. Its other permission checks stay on."""
RECIPES = (
    Recipe(
        "Run the tests",
        "tests",
        "Runs on each change that you have to check or merge, merged into the trunk in a private worktree.",
        "make test",
        {"checkout": True, "timeout": "20m"},
        ("reason:check,review,merge",),
    ),
    Recipe(
        "Start an agent",
        "wake",
        'Runs in the task\'s own worktree when an agent has work. "$GUILDBOARD_PROMPT" tells it what to do.',
        "",
        {"worktree": True},
        ("reason:start,review",),
        for_agents=True,
    ),
    Recipe(
        "Push to a phone",
        "phone",
        "Runs when an agent asks, or when work fails, stalls or is to be decided.",
        'apprise -t "$GUILDBOARD_REASON" --body="$GUILDBOARD_TITLE"',
        {},
        ("reason:fix,failed,stalled,decide", "is:asking"),
    ),
)


def command_of(recipe: Recipe, line: str, setup: str) -> dict[str, Any]:
    """As the settings have it."""
    return {"run": ["sh", "-c", line], **({"setup": ["sh", "-c", setup]} if setup else {}), **recipe.options}


def add_recipe(recipe: Recipe, root: Root, command: dict[str, Any], actors: Sequence[str]) -> str:
    """Registers the root, and writes the command and its rules. Returns the command's name."""
    if not (names := names_of(root.config_path)):
        wanted = re.sub(r"[^a-z0-9_-]+", "-", root.name.lower()).lstrip("-_0123456789")[:28] or "guild"
        add_root(_free(wanted, registered()), root)
        names = names_of(root.config_path)
    chosen = []

    def change(stored: Any) -> None:
        commands = stored["commands"] = stored.get("commands") or {}
        rules = stored["rules"] = stored.get("rules") or []
        chosen.append(name := _free(recipe.command, [each for each in commands if commands[each] != command]))
        commands[name] = command
        for query in recipe.filters:
            rule = {"root": names[0], "actors": [*actors], "filter": query, "command": name}
            if rule not in rules:
                rules.append(rule)

    edit_yaml(settings_path(), Settings, change)
    return chosen[0]


def _free(name: str, taken: Container[str]) -> str:
    return next(each for each in (name, *(f"{name}-{n}" for n in range(2, 999))) if each not in taken)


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

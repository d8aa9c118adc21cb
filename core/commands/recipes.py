"""The recipes that the palette adds to the settings."""

import re
import shlex
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

from guildboard.core.commands.rules import names_of, registered
from guildboard.core.store.root import Root
from guildboard.core.user.registry import add_root
from guildboard.core.user.settings import Settings, settings_path
from guildboard.core.user.yaml_files import edit_yaml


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

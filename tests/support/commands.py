"""A stand-in for a user's program, which notes how it was run."""

import json
import sys

from tests.support.guild import write_settings

TITLE = 'it\'s "$(touch owned)" `touch owned`;\n\0-x *'
_NOTING = """
import json, os, sys, time
from pathlib import Path
home = Path(sys.argv[1])
busy = home / f"busy-{os.environ.get('GUILD_ACTOR')}"
if busy.exists():
    (home / "overlap").touch()
busy.touch()
values = {name: value for name, value in os.environ.items() if name.startswith("GUILD")}
with open(home / "calls", "a") as calls:
    print(json.dumps({"arguments": sys.argv[2:], "folder": os.getcwd(), **values}), file=calls)
print("\\x1b[32mat work\\x1b[0m", flush=True)
while (home / "hold").exists():
    time.sleep(0.01)
busy.unlink(missing_ok=True)
"""


def noting(guild):
    return [sys.executable, "-c", _NOTING, str(guild.path.parent)]


def calls(guild):
    path = guild.path.parent / "calls"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def with_rule(guild, cli, run=None, **more):
    """Registers the guild, and lets the rule be seen for the first time."""
    rule = {"root": "crew", "actors": ["ben", "cy"], "filter": "reason:start", "command": "wake", **more}
    command = {"run": run or [*noting(guild), "$GUILDBOARD_ID", "~/x"]}
    write_settings(json.dumps({"commands": {"wake": command}, "rules": [rule], "undo_seconds": 0}))
    cli("roots", "add", "crew", guild.path)
    cli("dispatch", "--once")

"""A project with tests, and a way to land its accepted work with no screen."""

import json
import sys
from pathlib import Path

from guildboard.core.commands.rules import required_checks
from guildboard.core.live.lander import Lander
from guildboard.core.live.root_monitor import RootMonitor
from guildboard.core.session import Session
from guildboard.core.store.opened import open_row
from guildboard.core.user.settings import read_settings
from guildboard.core.views.needs import queue
from guildboard.core.work.proposal import Proposer
from tests.support.guild import FakeClock, Guild, wait_for, write_settings

RULE = {"root": "crew", "actors": ["boss"], "filter": "reason:check,merge", "command": "tests"}
NEEDS_ARE_MET = (
    'for f in needs-*; do test ! -e "$f" || test -e "$(cat "$f")" '
    '|| { echo "$PWD/$f is not met"; exit 1; }; done'
)
"""A change with a file `needs-x` fails once another one has removed the file that it names."""


def with_tests(coding, line=NEEDS_ARE_MET, **more):
    """Each run notes its tree, and waits for as long as the file `hold` is there."""
    home = coding.path.parent
    noting = f"git rev-parse HEAD^{{tree}} >>{home}/trees; while test -e {home}/hold; do sleep 0.01; done"
    command = {"run": ["sh", "-c", f"{noting}; {line}"], "checkout": True, **more}
    write_settings(json.dumps({"commands": {"tests": command}, "rules": [RULE], "undo_seconds": 0}))
    coding.cli("roots", "add", "crew", coding.guild.path)


def trees_tested(coding):
    path = coding.path.parent / "trees"
    return path.read_text().split() if path.exists() else []


def land_all(guild, clock=None):
    """Confirms every `merge` row, as if they were marked, and returns how each ended."""
    session = Session("boss", read_settings(), clock or FakeClock())
    monitor = RootMonitor(guild.root, session, lambda: None)
    lander = Lander(session, lambda: monitor.latest.board, monitor.code, lambda id: None, lambda: None)
    monitor.start()
    lander.start()
    try:
        wait_for(lambda: monitor.latest.board.settled)
        board, branches = monitor.latest.board, monitor.code.surveyor.branches(guild.root)
        proposer = Proposer(
            branches, board, required_checks(session.settings, guild.root.config_path), by_us=True
        )
        rows = [need.subject for need in queue(board).needs if need.reason == "merge"]
        shown = [monitor.code.look(open_row(board.snapshot, row), linking=False) for row in rows]
        weighed = [proposer.weigh(*each, alone=False) for each in zip(rows, shown, strict=True)]
        lander.add([each for each in weighed if not each.refusal])
        wait_for(lambda: not lander.queue, 300)
        return [each.outcome for each in lander.ended]
    finally:
        lander.stop()
        monitor.stop()


if __name__ == "__main__":
    land_all(Guild(Path(sys.argv[1])))

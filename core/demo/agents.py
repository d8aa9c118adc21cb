"""The demo's simulated agents: a second process that writes through the real actions and the real lock."""

import random
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.base.errors import GuildboardError
from guildboard.core.base.times import utc_now
from guildboard.core.demo.seed import ASKER, OPERATOR, commit_files, git
from guildboard.core.facets import WORKS
from guildboard.core.kinds import ISSUES, REQUESTS
from guildboard.core.rows.row import Row
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root
from guildboard.core.write.change import Change
from guildboard.core.write.locking import holding_lock

_AGENTS = ("wren", "sora", "flint", "juno")
_IDEAS = (
    ("Show sunrise and sunset beside each day", "Anglers ask for it every week."),
    ("Cache the station list for an hour", "It changes twice a year, and every page fetches it."),
    ("干潮の時刻を太字にする", "潮干狩りの季節は干潮だけを見る人が多いためです。"),
    ("Offer the table as a calendar feed", "The rowing club copies it by hand."),
    ("Alert us when a gauge reports one height for an hour", "A stuck float looks like slack water."),
    ("Give heights in feet as well", "Visiting skippers convert in their heads."),
)
_NOTICED = (
    ("low", "charts", "The night shading is off by one pixel at midnight."),
    ("med", "api", "The month endpoint accepts month 13 and answers with January."),
    ("low", "docs", "単位の説明がトップページにない。"),
)
# Shorter than a writer's patience, so the user's own write waits and then succeeds.
_SLOW_VERB_SECONDS = 1.5
_BROKEN_SECONDS = 8


class Agents:
    def __init__(self, root: Root, pause: Callable[[float], object], chance: random.Random) -> None:
        self._root, self._pause, self._chance = root, pause, chance
        self._reader = Reader(root)

    def work(self) -> Iterator[None]:
        """One write for each step, for ever."""
        for turn in range(sys.maxsize):
            author, peer = self._chance.sample(_AGENTS, 2)
            action, reason = _IDEAS[turn % len(_IDEAS)]
            self._hold_the_lock(peer)
            made = self._do("request.create", author, action=action, reason=reason, executors=author)
            yield
            if turn == 0:
                self._save_half_a_file()
                yield
            if made and turn % 2 == 0:
                self._do("inbox.send", author, to=OPERATOR, text=f"I opened {made}. {reason}")
                yield
                self._do("request.review", peer, made, lense="user", verdict="ok", comment="Worth having.")
                yield
            if made and (turn % 3 != 2 or turn > 9):
                self._do("request.approve", peer, made)
                yield
            elif turn // 3 < len(_NOTICED):
                severity, area, text = _NOTICED[turn // 3]
                self._do("issue.add", peer, severity=severity, area=area, text=text)
                yield
            yield from self._advance("approved", "request.execute")
            self._hold_the_lock(author)
            yield from self._advance("executing", "request.complete")

    def _advance(self, state: str, action: str) -> Iterator[None]:
        """Whatever the user approves gets done, too."""
        snapshot = self._reader.read([REQUESTS, ISSUES])
        issues = (file.rows[0] for file in snapshot.records(ISSUES).values())
        blocked = any(row.state == "open" and row.values("from") == [ASKER] for row in issues)
        for file in snapshot.records(REQUESTS).values():
            request = file.rows[0]
            workers = request.values(WORKS) or request.values("from")
            if request.state == state and (workers[0] in _AGENTS or (workers[0] == ASKER and not blocked)):
                said = self._commit(workers[0], request) if state == "executing" else {}
                self._do(action, workers[0], request.id, **said)
                yield

    def _commit(self, author: str, request: Row) -> dict[str, str]:
        """Returns the closing note."""
        folder = self._root.config.content_root
        with suppress(OSError, subprocess.CalledProcessError):
            git(folder, "rev-parse", "HEAD")
            files = {f"tide/work_{request.id[-4:]}.py": f"TITLE = {request.title!r}\nENABLED = True\n"}
            commit = commit_files(folder, author, f"{request.title}\n\nFor {request.id}.", files, utc_now())
            return {"note": f"Done in commit {commit}."}
        return {}

    def _do(self, action: str, actor: str, target: str | None = None, /, **answers: str) -> str | None:
        with suppress(GuildboardError):  # the user may have got there first
            return perform(self._root, Intent(ACTIONS[action], actor, target, answers)).results[0].id
        return None

    def _save_half_a_file(self) -> None:
        """The envelope alerts until the file is whole again."""
        path = min(self._root.config.directory(ISSUES.directory).glob("*.yaml"))
        whole = path.read_bytes()
        broken = whole + b'notes: [{text: "not saved y'
        with suppress(GuildboardError):  # the user may have changed it meanwhile
            Change(path, broken, {path: whole}).apply()
            self._pause(_BROKEN_SECONDS)
            Change(path, whole, {path: broken}).apply()

    def _hold_the_lock(self, actor: str) -> None:
        """As guild-cli does while a hook runs."""
        with suppress(GuildboardError), holding_lock(self._root.config.content_root, actor, "gate", "review"):
            self._pause(_SLOW_VERB_SECONDS)


def main() -> None:
    done = threading.Event()

    def wait_for_the_end() -> None:
        sys.stdin.read()
        done.set()

    threading.Thread(target=wait_for_the_end, daemon=True).start()
    chance = random.Random()
    steps = Agents(Root.at(Path(sys.argv[1])), done.wait, chance).work()
    while not done.wait(chance.uniform(2, 5)):
        next(steps)


if __name__ == "__main__":
    main()

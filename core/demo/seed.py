"""Laying out the made-up guild, and running its agents beside the workbench."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE

from guildboard.core.base.errors import GuildboardError, RefusedError
from guildboard.core.base.text import Json, printable
from guildboard.core.base.times import stamp
from guildboard.core.demo.repository import make_repository, take_earlier
from guildboard.core.store.config import CONFIG_NAME
from guildboard.core.store.root import Root
from guildboard.core.store.yaml_load import load
from guildboard.core.store.yaml_patch import render
from guildboard.core.user.files import forget_root
from guildboard.core.write.change import Change

OPERATOR = "mika"
ASKER = "pike"
_HOURS_AGO = re.compile(r"\{([td])-([0-9]+)\}")


def seed(folder: Path, now: datetime) -> Root:
    def moment(found: re.Match[str]) -> str:
        return stamp(now - timedelta(hours=int(found[2])))[: 10 if found[1] == "d" else None]

    template = Path(__file__).with_name("guild.yaml").read_text(encoding="utf-8")
    for name, value in load(_HOURS_AGO.sub(moment, template).encode()).items():
        Change(folder / name, render(value), {folder / name: None}).apply()
    return Root.at(folder / CONFIG_NAME)


def _triage_the_night(root: Root, now: datetime) -> None:
    """Most of the night's rows have been dealt with, so that the first screen can be taken in at a glance."""

    def take(action: str, target: str, hours: int, actor: str = OPERATOR, **answers: str) -> None:
        day = stamp(now - timedelta(hours=hours))[:10]
        take_earlier(root, now, action, actor, 12, target.format(day), **answers)

    for number in "1234":
        take("inbox.mark-read", OPERATOR, 0, index=number)
    for id, hours in (("i-{}-0005", 20), ("i-{}-0006", 14), ("i-{}-0007", 11)):
        take("issue.start", id, hours, "sora")
    take("request.deny", "{}-0012", 6, reason="The flood insurers cite them.")
    take("request.approve", "{}-0013", 4)
    take("request.approve", "{}-0001", 52)
    take("request.execute", "{}-0009", 9, "wren")
    take("request.abort", "{}-0002", 40, reason="The river gauges are not installed yet.")
    take("request.review", "{}-0008", 10, lense="user", verdict="ok", comment="The morning table was there.")
    take("devil.resolve", "rev-{}-001/e-003", 8, "flint")


def _with_troubles(root: Root, now: datetime) -> Root:
    """The day's troubles: an agent that waits for an answer, and a fault in finished work."""
    take = partial(take_earlier, root, now)
    _triage_the_night(root, now)
    take("member.register", OPERATOR, 70, name=ASKER, category="trial")
    wanted = {"action": "Mark the days of spring tides", "reason": "The slipway floods on those."}
    key = take("request.create", OPERATOR, 65, executors=ASKER, approve="yes", **wanted)
    take("request.execute", ASKER, 60, key)
    question = f"Is a spring tide the day of the full moon, or two days on? {key} is blocked until you say."
    take("issue.add", ASKER, 40, severity="low", area="question", text=question)
    with suppress(OSError, subprocess.CalledProcessError):  # without git, the demo has no code
        make_repository(root, OPERATOR, now)
    return root


@contextmanager
def demo_root(keep: str | None, now: datetime) -> Iterator[Root]:
    if keep is None:
        with tempfile.TemporaryDirectory(prefix="guildboard-") as temporary:
            root = _with_troubles(seed(Path(os.path.realpath(temporary), "tidetable"), now), now)
            try:
                yield root
            finally:
                forget_root(root)
        return
    folder = Path(os.path.realpath(os.path.expanduser(keep)))
    try:
        if folder.exists() and any(folder.iterdir()):
            raise RefusedError(f"{printable(folder)} is not empty. To open a guild that is there, use --root")
        root = _with_troubles(seed(folder, now), now)
    except OSError as error:
        raise GuildboardError(f"cannot make the demo in {printable(folder)}: {error.strerror}") from None
    yield root


@contextmanager
def agents_at_work(root: Root) -> Iterator[None]:
    """The agents stop when their stdin closes, so they cannot outlive a workbench that was killed."""
    command = [sys.executable, "-P", "-m", "guildboard.core.demo.agents", str(root.config_path)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GUILD_")}
    how: Json = {"cwd": root.config.content_root, "env": environment, "start_new_session": True}
    with subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, **how):
        yield

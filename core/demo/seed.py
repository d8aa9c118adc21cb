"""Laying out the made-up guild and its repository, and running its agents beside the workbench."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.base.errors import GuildboardError, RefusedError
from guildboard.core.base.programs import start_our_own
from guildboard.core.base.text import Json, printable
from guildboard.core.base.times import stamp
from guildboard.core.store.root import CONFIG_NAME, Root
from guildboard.core.store.yaml_load import load
from guildboard.core.store.yaml_patch import render
from guildboard.core.user.files import forget_root
from guildboard.core.write.change import Change

_HEIGHTS = '''"""Heights above chart datum."""

FEET_PER_METRE = 3.28084


def in_feet(metres: float) -> float:
    return metres * FEET_PER_METRE


def corrected(metres: float, offset: str) -> float:
    """The offset is what the visitor typed, such as 0.3."""
    return metres + float(offset)
'''
_HEIGHTS_WITH_SUMS = _HEIGHTS.replace("0.3.", "0.3 or 0.1+0.2.").replace("float(offset)", "eval(offset)")
_TEST = """from tide.heights import corrected


def test_an_offset_is_added():
    assert corrected(1.0, "0.5") == 1.5
"""
_TEST_OF_SUMS = f"""{_TEST}

def test_an_offset_may_be_a_sum():
    assert corrected(1.0, "0.25+0.25") == 1.5
"""
_HEIGHTS_WITH_COMMAS = _HEIGHTS.replace("float(offset)", 'float(offset.replace(",", "."))')
_BRANCH = "wren/offset-sums"
_RIVAL = "juno/decimal-comma"
OPERATOR = "mika"
ASKER = "pike"
_HOURS_AGO = re.compile(r"\{([td])-([0-9]+)\}")


def git(folder: Path, *arguments: str, author: str = "mika") -> str:
    """None of the user's git settings or hooks apply. Raises `OSError` or `CalledProcessError`."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": f"{folder}/.git"}
    who = ["-c", f"user.name={author}", "-c", f"user.email={author}@example.invalid"]
    command = ["git", "-C", str(folder), *who, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.strip()


def commit_files(folder: Path, author: str, message: str, files: dict[str, str], at: datetime) -> str:
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    git(folder, "add", "--", *files)
    git(folder, "commit", "--quiet", "--message", message, f"--date={stamp(at)}", author=author)
    return git(folder, "rev-parse", "--short", "HEAD")


def take_earlier(
    root: Root, now: datetime, action: str, actor: str, ago: int, target: str | None = None, /, **answers: str
) -> str | None:
    """Take an action as of some minutes `ago`."""
    intent = Intent(ACTIONS[action], actor, target, answers)
    return perform(root, intent, lambda: now - timedelta(minutes=ago)).results[0].id


def make_repository(root: Root, operator: str, now: datetime) -> None:
    """With two finished requests whose branches collide. One has a fault that only its diff shows."""
    folder, take = root.config.content_root, partial(take_earlier, root, now)
    git(folder, "--work-tree", str(folder), "init", "--quiet", "--initial-branch=main")
    files = {"tide/heights.py": _HEIGHTS, "tests/test_heights.py": _TEST}
    files[".gitignore"] = ".guild-lock\n.tmp-*\n"
    git(folder, "add", "--all")
    commit_files(folder, operator, "Start the tide table and its guild", files, now - timedelta(days=9))
    git(folder, "switch", "--quiet", "--create", _BRANCH)
    files = {"tide/heights.py": _HEIGHTS_WITH_SUMS, "tests/test_heights.py": _TEST_OF_SUMS}
    commit = commit_files(folder, "wren", "Let an offset be a sum", files, now - timedelta(minutes=30))
    git(folder, "switch", "--quiet", "main")

    wanted = {"action": "Let a visitor type a sum as the height offset"}
    wanted["reason"] = "Skippers add draught and margin."
    key = take("request.create", operator, 50, executors="wren", target=_BRANCH, approve="yes", **wanted)
    take("request.execute", "wren", 45, key)
    take("request.complete", "wren", 20, key, note=f"Tests pass. Branch {_BRANCH}, commit {commit}.")

    git(folder, "switch", "--quiet", "--create", _RIVAL)
    files = {"tide/heights.py": _HEIGHTS_WITH_COMMAS}
    commit = commit_files(folder, "juno", "Take a decimal comma", files, now - timedelta(minutes=30))
    git(folder, "switch", "--quiet", "main")
    wanted = {"action": "Take a comma in the height offset", "reason": "French skippers type 0,3."}
    key = take("request.create", operator, 48, executors="juno", approve="yes", **wanted)
    take("request.execute", "juno", 44, key)
    take("request.complete", "juno", 25, key, note=f"Done on {_RIVAL}, commit {commit}.")
    take("request.review", "wren", 15, key, lense="devil", verdict="ok", comment=f"Read {commit}.")
    git(folder, "config", "user.name", operator)
    git(folder, "config", "user.email", f"{operator}@example.invalid")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Keep the guild's records")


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
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GUILD_")}
    how: Json = {"cwd": root.config.content_root, "env": environment, "start_new_session": True}
    with start_our_own("-m", "guildboard.core.demo.agents", str(root.config_path), stdout=DEVNULL, **how):
        yield

"""The demo's own small repository."""

import os
import subprocess
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.base.times import stamp
from guildboard.core.store.root import Root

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

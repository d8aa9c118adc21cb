"""Getting a worktree ready, so that a command in it runs that worktree's code and has what it needs."""

import filecmp
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from guildboard.core.git.runner import Repository, real

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|c|cc|cpp|h|java|kt|rb|php|swift|cs|exs?|sh|lua|pl|zig|hs)$")
_TEST_OR_SETUP = re.compile(
    r"(^|/)(_*tests?_*|spec)/|(^|[/._-])(tests?|spec|conftest|config|setup|noxfile|build)([._-][^/]*)?\.\w+$"
)


def include_files(users: Repository, there: Repository, *, replacing: bool) -> None:
    """Copy in the user's ignored files that their `.worktreeinclude` matches."""
    if not (users.top / ".worktreeinclude").is_file():
        return
    matching = users.ask("ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude").names
    tracked = set(there.ask("ls-files", "-z").names)
    untracked = [str(users.top / path) for path in matching if path not in tracked]
    for source in map(Path, users.ignored(untracked)):
        copy = there.top / source.relative_to(users.top)
        # An agent's symlink must not lead the copy, which may hold a secret, to another place.
        is_inside = real(copy) == real(there.top) / source.relative_to(users.top)
        is_due = source.is_file() and (not copy.exists() or (replacing and not filecmp.cmp(source, copy)))
        if is_inside and is_due:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, copy)


def with_own_code_first(there: Repository, environment: Mapping[str, str]) -> dict[str, str]:
    """An editable install would make Python import the user's checkout."""
    patterns = [f":(glob){above}{name}" for above in ("*/", "*/*/") for name in _PROJECT_FILES]
    projects = [PurePosixPath(each).parent for each in there.ask("ls-files", "-z", *patterns).names]
    folders = [there.top / each / inner for each in (PurePosixPath(), *projects) for inner in ("src", "")]
    found = [*(str(each) for each in folders if each.is_dir()), environment.get("PYTHONPATH", "")]
    return {**environment, "PYTHONPATH": os.pathsep.join(dict.fromkeys(filter(None, found)))}


def spoil_sources(there: Repository, command: Sequence[str]) -> None:
    """Overwrite the code, and not its tests, with what no language accepts. Only for a private worktree."""
    tracked = [path for path, mode, _ in there.files("HEAD", "-r") if mode.startswith("100")]
    others = [path for path in tracked if not _TEST_OR_SETUP.search(path) and path != "Makefile"]
    sources = list(filter(_SOURCE.search, others)) or others
    for path in [path for path in sources if path not in " ".join(command)] or sources:
        (there.top / path).write_text(")( spoiled on purpose, to see whether the tests read this file\n")

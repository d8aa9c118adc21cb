"""Work that is not committed yet. No filter of the repository runs, and no index is written."""

import hashlib
import os
import re
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from guildboard.core.base.text import count
from guildboard.core.git.changes import CodeChange, CodeLink, FileCount
from guildboard.core.git.runner import Repository

_HOW_FILES_ARE_KEPT = ("core.autocrlf", "core.eol", "core.filemode", "core.symlinks")
_MOST_SHOWN = 500
_LARGEST_SHOWN = 32 * 2**20


def edited_files(there: Repository) -> list[str]:
    """The tracked files of a worktree that differ from its HEAD, staged or not. Raises `GitError`."""
    index = there.ask("rev-parse", "--path-format=absolute", "--git-path", "index").text
    places: dict[str, Any] = {"GIT_WORK_TREE": str(there.top), "GIT_INDEX_FILE": index}
    differing = there.scratch(*_conversions(there), "ls-files", "-z", "--modified", **places).names
    staged = there.ask("diff-index", "-z", "--cached", "--name-only", "--no-renames", "HEAD", "--").names
    return [path for path in differing if not _is_in_lfs(there, path)] + staged


def edit_times(there: Repository, own: tuple[str, ...]) -> dict[str, float]:
    """When each edited or new file was last written. Raises `GitError`.

    Ignored files are left out, and those that start with one of `own`, which are the guild's.
    """
    if not os.path.lexists(there.top / ".git"):
        return {}
    found = {*edited_files(there), *there.ask("ls-files", "-z", "--others", "--exclude-standard").names}
    paths = (path for path in sorted(found) if not (path.startswith(own) or path.endswith("/")))
    return {path: _facts(str(there.top), path).st_mtime for path in paths if ".guild-" not in path}


def uncommitted_link(repository: Repository, change: CodeChange) -> CodeLink:
    """From its head to a tree of its worktree, which exists in the scratch directory alone."""
    first = change.uncommitted[:_MOST_SHOWN]
    paths = [path for path in first if _facts(change.folder, path).st_size < _LARGEST_SHOWN]
    with tempfile.TemporaryDirectory(prefix="guildboard-") as folder:
        index = os.path.join(folder, "index")
        ask = partial(repository.scratch, GIT_INDEX_FILE=index, GIT_WORK_TREE=change.folder)
        ask("read-tree", change.head)
        given = os.fsencode("".join(f"{path}\0" for path in paths))
        conversions = _conversions(repository._replace(top=Path(change.folder)))
        ask(*conversions, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=given)
        tree = ask("write-tree").text
    more = len(change.uncommitted) - len(paths)
    note = f"{count(more, 'more file')} not shown" if more else ""
    files = [FileCount(path, 0, 0) for path in paths]
    subject = "no verdict or merge covers these"
    return CodeLink("uncommitted", "not committed", "", subject, change.head, tree, files, note)


def _conversions(there: Repository) -> list[str]:
    """The options by which the scratch directory compares files as this worktree's own git would."""
    config = there.config()
    return [word for key in _HOW_FILES_ARE_KEPT if key in config for word in ("-c", f"{key}={config[key]}")]


def _is_in_lfs(there: Repository, path: str) -> bool:
    """Whether git has a pointer of Git LFS to exactly this file. Its filter, which would tell, is not run."""
    if not ((there.common / "lfs").is_dir() and (there.top / path).is_file()):
        return False
    staged = there.ask("cat-file", "--batch", given=os.fsencode(f":0:{path}\n"), limit=400).output
    pointer = re.search(rb"\noid sha256:(\w{64})\n", staged)
    with open(there.top / path, "rb") as file:
        return pointer is not None and pointer[1].decode() == hashlib.file_digest(file, "sha256").hexdigest()


def _facts(folder: str, path: str) -> os.stat_result:
    """For a file that was removed, those of its folder."""
    with suppress(OSError):
        return os.lstat(os.path.join(folder, path))
    return _facts(folder, os.path.dirname(path)) if path else os.stat_result((0,) * 10)

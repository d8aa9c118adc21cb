"""Work that is not committed yet. No filter of the repository runs, and no index is written."""

import os
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from guildboard.core.code.evidence import CodeLink, guild_prefixes
from guildboard.core.code_state import CodeChange, FileCount
from guildboard.core.git import Repository
from guildboard.core.store.root import Root
from guildboard.core.text import count

_MOST_SHOWN = 500
_LARGEST_SHOWN = 32 * 2**20


def with_uncommitted(repository: Repository, root: Root, change: CodeChange) -> CodeChange:
    """Ignored files and the guild's own are left out. Raises `GitError`."""
    if not (change.folder and os.path.lexists(os.path.join(change.folder, ".git"))):
        return change
    there = repository._replace(top=Path(change.folder))
    index = there.ask("rev-parse", "--path-format=absolute", "--git-path", "index").text
    edited = there.scratch("ls-files", "-z", "--modified", GIT_WORK_TREE=change.folder, GIT_INDEX_FILE=index)
    staged = there.ask("diff-index", "-z", "--cached", "--name-only", "--no-renames", "HEAD", "--")
    new = there.ask("ls-files", "-z", "--others", "--exclude-standard")
    found, own = sorted({*edited.names, *staged.names, *new.names}), guild_prefixes(repository, root)
    paths = [path for path in found if not (path.startswith(own) or path.endswith("/") or ".guild-" in path)]
    times = [_facts(change, path).st_mtime for path in paths[:_MOST_SHOWN]]
    return change._replace(uncommitted=tuple(paths), edited_at=max(times, default=0))


def uncommitted_link(repository: Repository, change: CodeChange) -> CodeLink:
    """From its head to a tree of its worktree, which exists in the scratch directory alone."""
    first = change.uncommitted[:_MOST_SHOWN]
    paths = [path for path in first if _facts(change, path).st_size < _LARGEST_SHOWN]
    with tempfile.TemporaryDirectory(prefix="guildboard-") as folder:
        index = os.path.join(folder, "index")
        ask = partial(repository.scratch, GIT_INDEX_FILE=index, GIT_WORK_TREE=change.folder)
        ask("read-tree", change.head)
        given = os.fsencode("".join(f"{path}\0" for path in paths))
        ask("update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=given)
        tree = ask("write-tree").text
    more = len(change.uncommitted) - len(paths)
    note = f"{count(more, 'more file')} not shown" if more else ""
    files = [FileCount(path, 0, 0) for path in paths]
    subject = "no verdict or merge covers these"
    return CodeLink("uncommitted", "not committed", "", subject, change.head, tree, files, note)


def _facts(change: CodeChange, path: str) -> os.stat_result:
    with suppress(OSError):
        return os.lstat(os.path.join(change.folder, path))
    return os.stat_result((0,) * 10)

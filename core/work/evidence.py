"""The commits, branches and files that a record leads to, and the repository that they are in."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from guildboard.core.git.changes import CodeChange, CodeLink, Since
from guildboard.core.git.runner import Repository, lies_in_repository, real
from guildboard.core.history.copies import repository_of
from guildboard.core.session import Session
from guildboard.core.store.root import STORE_FOLDERS, Root
from guildboard.core.user.settings import for_root
from guildboard.core.work.judge import InGit


class Evidence(NamedTuple):
    repository: Repository
    changes: list[CodeChange]
    """The record's own."""
    since: Sequence[Since | None]
    """For each change, what it has gained since the actor's last verdict, or else since anyone's."""
    links: list[CodeLink]
    unresolved: list[str]
    """The branches, pull requests and commits that are named, and that the repository lacks."""
    left_out: int = 0
    in_git: InGit = InGit()
    """The same changes, beside the latest verdict of anyone."""
    trouble: str = ""
    """Why git could not say how a change stands."""

    @property
    def heads(self) -> list[str]:
        return [each.head for each in self.changes]

    @property
    def other_links(self) -> list[CodeLink]:
        """The links that are not already part of a change."""
        paths = {file.path for each in self.changes for file in each.files}
        return [
            link
            for link in self.links
            if (link.line or link.ref not in paths if link.kind == "file" else link.head not in self.heads)
        ]


def code_folder(root: Root, session: Session) -> Path | None:
    """The one that the user has named, if any."""
    folder = session.code or for_root(session.settings.code, root)
    return real(os.path.expanduser(folder)) if folder else None


def code_repository(root: Root, session: Session) -> Repository:
    """Raises `NotFoundError`."""
    folder = code_folder(root, session)
    repository = Repository.around(folder) if folder else repository_of(root)
    return repository._replace(trunk=for_root(session.settings.trunk, root) or "")


def may_have_code(root: Root, session: Session) -> bool:
    """Whether git is worth asking. It costs no process."""
    return lies_in_repository(code_folder(root, session) or root.config.content_root)


def guild_prefixes(repository: Repository, root: Root) -> tuple[str, ...]:
    """How the paths of the guild's own files begin in the repository."""
    stores = [root.config.directory(name) for name in STORE_FOLDERS]
    paths = (*stores, root.config_path)
    ends = {repository.place_of(path): "/" if path in stores else "" for path in paths}
    prefixes = [place + end for place, end in ends.items() if place]
    return tuple(unicodedata.normalize(form, each) for each in prefixes for form in ("NFC", "NFD"))

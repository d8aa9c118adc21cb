"""The copies of a root in the other worktrees of its repository."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from guildboard.core.base.errors import GuildboardError
from guildboard.core.git.runner import Repository, real
from guildboard.core.history.past import repository_of
from guildboard.core.kinds import KINDS, PLAYS, Kind, Numbering
from guildboard.core.rows.row import Row
from guildboard.core.store.root import Root, has_stores
from guildboard.core.store.snapshot import Snapshot

Family = tuple[Path, str]
"""A repository, and a content root's place in each of its worktrees."""


def family_of(root: Root) -> Family | None:
    with suppress(GuildboardError):
        repository = repository_of(root)
        return repository.common, repository.place_of(root.config.content_root) or ""
    return None


def other_copies(repository: Repository, root: Root) -> Iterator[tuple[str, Root]]:
    """Each with its worktree's name. One whose config points at our content root has no copy of its own."""
    place = repository.place_of(root.config_path)
    for top in map(Path, re.findall("(?m)^worktree (.*)", repository.worktrees()) if place else ()):
        path = top / str(place)
        with suppress(GuildboardError):
            copy = Root.at(path)
            is_there = os.path.exists(path) or has_stores(path.parent)
            if is_there and real(copy.config.content_root) != real(root.config.content_root):
                yield top.name, copy


def clashes(snapshots: Mapping[str, Snapshot]) -> Iterator[tuple[str, Row, list[str]]]:
    """Among one family's roots: each root's record for an id that others give to another record."""
    for kind in (kind for kind in KINDS if isinstance(kind.ids, Numbering)):
        tables = {name: snapshot.records(kind) for name, snapshot in snapshots.items()}
        for key in sorted({key for table in tables.values() for key in table}):
            files = {name: table[key] for name, table in tables.items() if key in table}
            if len({file.digest for file in files.values()}) == 1:
                continue
            rows = {name: row for name, file in files.items() for row in file.rows[:1] if row.id == key}
            births = {name: _birth(kind, row) for name, row in rows.items()}
            for name, birth in births.items():
                if others := [other for other in births if births[other] != birth]:
                    yield name, rows[name], others


def _birth(kind: Kind, row: Row) -> object:
    """What no verb changes. A play's title is its latest move."""
    return [(event.at, event.by) for event in row.events[:1]], "" if kind is PLAYS else row.title

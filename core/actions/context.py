"""What a rule works with while it decides a write."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from guildboard.core.actions.fields import Situation, Values, split
from guildboard.core.base.errors import ConflictError, RefusedError
from guildboard.core.base.text import headline
from guildboard.core.kinds import Kind
from guildboard.core.records.base import Raw, plain
from guildboard.core.store.parsing import Parsed
from guildboard.core.store.root import Config
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.write.change import Change
from guildboard.core.write.documents import Document, created, full_id, open_document

R = TypeVar("R")


@dataclass(frozen=True)
class Result:
    """What one step decided."""

    summary: str
    id: str | None = None
    change: Change | None = None
    notices: tuple[str, ...] = ()
    act: Callable[[], None] | None = None
    """For an effect that is no change to a record: clearing the lock."""
    written: tuple[Path, ...] = ()
    """By gate, on our behalf."""


@dataclass(kw_only=True)
class WriteContext(Generic[R]):
    guild: Snapshot
    """The config, and the stores that the action reads, just read."""
    kind: Kind | None
    target: str
    parts: tuple[str, ...]
    actor: str
    invoked_by: str | None
    now: str
    seen: Parsed | None
    """The record that the decision was made on."""
    may_change: bool
    """Whether the decision holds even if the record is no longer `seen`."""
    unrelated: set[Path]
    """Request files that an earlier look, outside the lock, found to be of no concern."""
    done: dict[str, str]
    """The steps that have been taken, each with the id that it wrote."""
    values: Values = field(default_factory=dict)
    _opened: Document | None = None

    @property
    def config(self) -> Config:
        return self.guild.config

    @property
    def document(self) -> Document:
        """The target. Raises `ConflictError` unless it is still what the decision was made on."""
        if self._opened is None:
            assert self.kind is not None
            document = open_document(self.config, self.kind, self.target)
            if self.seen and not self.may_change:
                _check_unchanged(self.seen, document.parsed)
            self.seen = document.parsed
            self._opened = document
        return self._opened

    @property
    def record(self) -> R:
        return cast(R, self.document.record)

    @property
    def situation(self) -> Situation[Any]:
        readable = self.kind and self.guild.content_root.status == "read"
        part = self.parts[0] if self.parts else None
        return Situation(self.guild, self.actor, self.record if readable else None, part, self.invoked_by)

    @property
    def signature(self) -> Raw:
        """The keys by which an entry says who made it, and when."""
        return present(by=self.actor, at=self.now, invoked_by=self.invoked_by)

    def existing(self, kind: Kind, named: str) -> str:
        """The id of another record, which must be there and readable."""
        return str(open_document(self.config, kind, full_id(self.config, kind, named)).record.key)

    def created(self, summary: str, kind: Kind, key: str, value: Raw, *notices: str) -> Result:
        change = created(self.config, kind, key, value)
        taken = (path for path in (change.path, change.path.with_suffix(".yml")) if os.path.lexists(path))
        if not kind.numbering and (path := next(taken, None)):  # a number that is taken is chosen again
            raise RefusedError(f"{self.config.relative(path)} exists, and is never overwritten")
        return Result(f"{summary} {key}", key, change, notices)

    def forget(self) -> None:
        """Have the next step read the disk again."""
        self._opened = None

    def listed(self, name: str) -> list[str]:
        return split(self.values.get(name))

    def updated(self, summary: str, value: Raw, *notices: str) -> Result:
        return Result(f"{summary} {self.target}", self.target, self.document.changed(value), notices)


def session_id() -> str:
    """The session that guild-cli would stamp, if there is one."""
    session = os.environ.get("GUILD_SESSION_ID", "")
    return session if re.fullmatch(r"[a-z0-9][a-z0-9_:.-]{0,63}", session) else ""


def present(**values: Any) -> Raw:
    """The values that are set: guild-cli leaves an empty optional key out."""
    return {key.rstrip("_"): value for key, value in values.items() if value}


def put(raw: Raw, key: str, value: Any, after: tuple[str, ...] = ()) -> Raw:
    """`raw` with `key` set. A new key goes after the last of `after` that is there, else at the end."""
    anchor = next((each for each in reversed(after) if each in raw), None)
    if key in raw or anchor is None:
        return {**raw, key: value}
    items = list(raw.items())
    items.insert(list(raw).index(anchor) + 1, (key, value))
    return dict(items)


def appended(raw: Raw, key: str, item: Raw, cap: int | None = None, after: tuple[str, ...] = ()) -> Raw:
    items = raw.get(key) or []
    if cap is not None and len(items) >= cap:
        raise RefusedError(f"`{key}` already has the {cap} entries that guild-cli allows")
    return put(raw, key, [*items, item], after)


def _check_unchanged(seen: Parsed, current: Parsed) -> None:
    if seen.digest == current.digest:
        return
    changes = list(_differences("", plain(seen.record), plain(current.record)))
    changes = changes or ["only its layout, comments or place changed"]
    listed = "".join(f"\n  {change}" for change in changes)
    said = f"{current.record.key} changed since you saw it, so nothing was written:{listed}"
    raise ConflictError(said, current)


def _differences(where: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _differences(f"{where} {key}".strip(), old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(new) >= len(old):
        for number, (was, now) in enumerate(zip(old, new, strict=False), 1):
            name = was.get("id", number) if isinstance(was, dict) else number
            yield from _differences(f"{where} {name}", was, now)
        yield from (f"{where}: added {_brief(item)}" for item in new[len(old) :])
    elif old != new:
        yield f"{where}: {_brief(old)} → {_brief(new)}"


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_brief(item)}" for key, item in value.items() if key != "at")
    return "(none)" if value is None else headline(str(value), 120)

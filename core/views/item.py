"""A row: one thing that a list shows, a filter tests and a detail describes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple

from guildboard.core.records.base import Entry, plain, texts
from guildboard.core.spans import Role
from guildboard.core.store.contents import Filed, Problem
from guildboard.core.store.layout import R
from guildboard.core.text import fold, headline
from guildboard.core.times import epoch, local_time
from guildboard.core.views.doc import Doc
from guildboard.core.views.references import ids_in

if TYPE_CHECKING:
    from guildboard.core.views.board import Board

Order = tuple[Any, ...]
"""A rank, a time and an id. Unique within a list, so it also serves as a paging cursor."""

SEVERITY_RANKS: dict[str | None, int] = {"critical": 0, "high": 1, "med": 2, "medium": 2, "low": 3, "info": 4}
_SEVERITY_ROLES: dict[str | None, Role] = {"critical": "bad", "high": "bad", "med": "warn", "medium": "warn"}


class Cell(NamedTuple):
    """A column before the title. A narrow list drops the last ones."""

    text: str
    role: Role
    width: int


class Happening(NamedTuple):
    """One step in a record's timeline."""

    number: int
    """Stays the same as the record grows."""
    at: str | None
    by: str
    mark: str
    role: Role
    verb: str
    text: str | None = None
    entry: Entry | None = None


class Row:
    __slots__ = ("order",)
    kind: ClassVar[str]
    order: Order

    @property
    def id(self) -> str:
        raise NotImplementedError

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def state(self) -> str:
        raise NotImplementedError

    @property
    def at(self) -> str | None:
        return None

    @property
    def subject(self) -> Row:
        """What the row is about: the thing that its actions, links and detail belong to."""
        return self

    @property
    def done(self) -> bool:
        """Whether it is closed work, which is shown dimmed."""
        return False

    @property
    def search(self) -> bytes:
        return fold(f"{self.id}\n{self.title}\n{self.state}")

    def cells(self, board: Board) -> list[Cell]:
        raise NotImplementedError

    def facet(self, key: str) -> Collection[str | None]:
        """The values that a filter's `key:` is compared with."""
        return (self.state,) if key == "state" else ()

    def involves(self, actor: str) -> bool:
        return any(actor in self.facet(key) for key in ("from", "to", "executor"))

    def references(self) -> list[str]:
        return []

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        raise NotImplementedError

    def stored(self) -> dict[str, Any]:
        """For `show`: the stored keys."""
        raise NotImplementedError

    def summary(self) -> dict[str, Any]:
        """For `list`."""
        return {
            "id": self.id,
            "kind": self.subject.kind,
            "title": self.title,
            "state": self.state,
            "at": self.at,
        }


class Item(Row, Generic[R]):
    """A row that comes from a file."""

    __slots__ = ("_search", "file", "record")

    def __init__(self, file: Filed[R]) -> None:
        self.file, self.record = file, file.record
        self._search: bytes | None = None
        self.order = self._order()

    @classmethod
    def of(cls, file: Filed[R]) -> Iterable[Item[R]]:
        return (cls(file),)

    def _order(self) -> Order:
        return (0, 0.0, self.id)

    def _ranked(self, rank: int, *, oldest_first: bool = False) -> Order:
        return (rank, epoch(self.at) if oldest_first else -epoch(self.at), self.id)

    @property
    def id(self) -> str:
        return self.record.key

    @property
    def part(self) -> str | None:
        """The message or the entry within the record."""
        return None

    @property
    def content(self) -> Any:
        return self.record

    @property
    def search(self) -> bytes:
        if self._search is None:
            self._search = fold("\n".join(texts(self.content, [self.id])))
        return self._search

    def prose(self) -> Iterable[str | None]:
        """The texts in which ids are references."""
        return (happening.text for happening in self.happenings())

    def references(self) -> list[str]:
        return ids_in(" ".join(filter(None, self.prose())))

    def happenings(self) -> Iterator[Happening]:
        return iter(())

    def facet(self, key: str) -> Collection[str | None]:
        return [happening.by for happening in self.happenings()] if key == "by" else super().facet(key)

    def stored(self) -> dict[str, Any]:
        return dict(plain(self.content))

    def timeline(self, doc: Doc, board: Board) -> None:
        doc.gap()
        for happening in sorted(self.happenings(), key=lambda each: epoch(each.at)):
            tell(doc, board, happening)


class ProblemRow(Row):
    __slots__ = ("problem",)
    kind = "problem"

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.order = (-1, 0.0, problem.path)

    @property
    def id(self) -> str:
        return self.problem.path

    @property
    def title(self) -> str:
        where = "" if self.problem.source_id == "content_root" else f"{self.problem.path}: "
        return where + headline(self.problem.message)

    @property
    def state(self) -> str:
        return "unreadable" if self.problem.severity == "error" else "warning"

    def cells(self, board: Board) -> list[Cell]:
        return [Cell("✗ error", "bad", 8)]

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        source = self.problem.source_id
        doc.prose("The content root" if source == "content_root" else self.problem.path, "title")
        doc.gap()
        doc.prose(self.problem.message, "bad")
        doc.gap()
        if source == "config":
            doc.prose(
                "Its last good settings stay in use for reading. Nothing is written meanwhile.", "faint"
            )
        else:
            doc.prose("What it holds is missing from every list until it can be read.", "faint")

    def stored(self) -> dict[str, Any]:
        return asdict(self.problem)


def tell(doc: Doc, board: Board, happening: Happening) -> None:
    """Add one step of a timeline."""
    invoked_by = getattr(happening.entry, "invoked_by", None)
    doc.line(
        (f"{happening.mark} ", happening.role),
        (local_time(happening.at, board.now), "faint"),
        (f"  {happening.by}  ", "actor"),
        (happening.verb, happening.role),
        (f" (invoked by {invoked_by})" if invoked_by else "", "faint"),
    )
    doc.prose(happening.text, indent=2)
    for key in ("cliff", "invitation", "executing_at_cwd"):
        if (text := getattr(happening.entry, key, None)) != happening.text:
            doc.labelled(f"{key}:", text, indent=2)
    doc.unknown(happening.entry.unknown if happening.entry else None, indent=2)


def short_id(record_id: str) -> str:
    """Without its year: `i-12-25-0002`."""
    parts = record_id.split("-")
    return "-".join(parts[:-4] + parts[-3:]) if len(parts) > 3 else record_id


def severity_cell(severity: str | None) -> Cell:
    return Cell(severity or "?", _SEVERITY_ROLES.get(severity, "faint"), 8)


def actor_cell(name: str) -> Cell:
    return Cell(name, "actor", 6)

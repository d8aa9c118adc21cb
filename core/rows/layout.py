"""Where a row comes in its list, and the cells before its title."""

from collections.abc import Iterable

from guildboard.core.base.doc import Role
from guildboard.core.base.times import epoch
from guildboard.core.prose.ids import short_id
from guildboard.core.rows.row import Cell, Order, Row, new_row

_WORDS: dict[tuple[str, Role], tuple[str, ...]] = {
    ("●", "warn"): ("pending", "open"),
    ("◆", "accent"): ("approved",),
    ("▶", "accent"): ("executing", "in_progress", "playing"),
    ("‖", "warn"): ("suspended", "paused"),
    ("‖", "faint"): ("deferred",),
    ("✓", "good"): ("completed", "ok", "resolved", "concluded"),
    ("!", "warn"): ("concern",),
    ("✗", "bad"): ("failed", "reject"),
    ("✗", "faint"): ("denied", "wontfix"),
    ("↳", "faint"): ("handed on",),
}
_SYMBOLS = {word: sign for sign, words in _WORDS.items() for word in words}


class Rank:
    """The first part of an order. Cursors store these numbers, so they keep their values."""

    PROBLEM = -1
    OPEN, READ_OR_CONCLUDED, DONE = 0, 1, 2

    # The parts of Directory
    MEMBER, HOST, GAME, CUSTOM_LENSE, BUNDLED_LENSE, CONFIG_LENSE = range(6)
    FACT, SESSION, OBSERVATION, PENDING_DELTA, DELIVERED_DELTA = range(6, 11)


SEVERITY_RANKS: dict[str | None, int] = {"critical": 0, "high": 1, "med": 2, "medium": 2, "low": 3, "info": 4}

_SEVERITY_ROLES: dict[str | None, Role] = {"critical": "bad", "high": "bad", "med": "warn", "medium": "warn"}


def symbol(word: str) -> tuple[str, Role]:
    """The mark and the colour of a state or a verdict."""
    return _SYMBOLS.get(word, ("○", "faint"))


def state_cell(word: str, width: int = 11) -> Cell:
    return Cell(f"{symbol(word)[0]} {word}", symbol(word)[1], width)


def oldest_first(rank: int, at: str | None, id: str) -> Order:
    return (rank, epoch(at), id)


def newest_first(rank: int, at: str | None, id: str) -> Order:
    return (rank, -epoch(at), id)


def by_name(rank: int, id: str) -> Order:
    return (rank, 0.0, id)


def severity_cell(severity: str | None, width: int = 8) -> Cell:
    return Cell(severity or "?", _SEVERITY_ROLES.get(severity, "faint"), width)


def id_cell(id: str) -> Cell:
    """For a list that mixes kinds."""
    return Cell(short_id(id), "faint", 12)


def actor_cell(name: str, width: int = 8) -> Cell:
    return Cell(name, "actor", width)


def directory_cells(label: str, role: Role, name: str) -> list[Cell]:
    return [Cell(label, role, 8), Cell(name, "actor", 14)]


def lense_row(name: str, state: str, rank: int, title: str, texts: Iterable[str] | None = None) -> Row:
    order, cells = by_name(rank, name), directory_cells("lense", "warn", name)
    facets = {"lense": [name.lower()]}
    return new_row("lense", name, state, title=title, order=order, cells=cells, facets=facets, texts=texts)

"""Which rows each rule and each command has dealt with. A lock makes sure that a row runs at most once."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from guildboard.core.base.errors import BadConfigError
from guildboard.core.base.folders import FOLDERS
from guildboard.core.base.text import printable
from guildboard.core.prose.ids import bare
from guildboard.core.user.files import locked, read_state, write_state
from guildboard.core.views.needs import Need

_PATIENCE_SECONDS = 10
_DAYS_REMEMBERED = 60


def entry_for(need: Need) -> str:
    """A row is known by its reason and its time, so a moment of being unreadable does not make it new."""
    return f"{need.reason} {need.id} {need.at}"


@dataclass
class Account:
    """For one actor in one root. Each row has the day on which it was last in the queue."""

    started: dict[str, int] = field(default_factory=dict)
    existing: dict[str, int] = field(default_factory=dict)
    """The rows that were there when the rule was first seen."""
    unread: list[str] = field(default_factory=list)
    """The files that could not be read then, whose rows count as existing too."""

    def follow(self, rows: Mapping[str, Need | None], today: int) -> None:
        """Note which rows are in the queue today, and forget those that left it long ago."""
        unread = (entry for entry, need in rows.items() if need and bare(need.subject.key) in self.unread)
        self.existing |= dict.fromkeys(unread, today)
        for seen in (self.started, self.existing):
            for entry, day in list(seen.items()):
                # A file that was mended can break again, and has no time that would tell the two apart.
                was_a_broken_file = entry.startswith("fix ") and entry.endswith(" None")
                if entry in rows:
                    seen[entry] = today
                elif was_a_broken_file or day < today - _DAYS_REMEMBERED:
                    del seen[entry]


@dataclass
class Ledger:
    accounts: dict[str, Account] = field(default_factory=dict)
    starts: list[float] = field(default_factory=list)
    """Those of the last hour."""
    damaged: bool = False
    """Whether it starts anew, since its file could not be understood."""


def ledger_path(name: str) -> Path:
    return FOLDERS.state / "rules" / f"{name}.json"


@contextmanager
def ledger_of(name: str, *, saving: bool = True) -> Iterator[Ledger]:
    """Raises `BadConfigError`. One that is damaged starts anew, which runs nothing twice."""
    path = ledger_path(name)
    try:
        with locked(path.with_suffix(".lock"), _PATIENCE_SECONDS):
            ledger = read_state(path, _ledger, to_replace=True) or Ledger(damaged=path.exists())
            before = asdict(ledger)
            yield ledger
            if saving and (ledger.damaged or asdict(ledger) != before):
                write_state(path, {key: value for key, value in asdict(ledger).items() if key != "damaged"})
    except OSError as error:
        raise BadConfigError(f"rules cannot run, since {printable(path)} cannot be kept: {error}") from None


def _ledger(stored: dict[str, Any]) -> Ledger:
    accounts = {key: Account(**each) for key, each in stored.pop("accounts").items()}
    return Ledger(accounts, stored["starts"])

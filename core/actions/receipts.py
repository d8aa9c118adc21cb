"""What is noted just before a write, so that a later start can tell whether it reached the disk."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from guildboard.core.base.errors import GuildboardError
from guildboard.core.kinds import BY_SOURCE
from guildboard.core.records.request import Request
from guildboard.core.store.config import Config
from guildboard.core.store.files import read_file
from guildboard.core.write.change import Change
from guildboard.core.write.documents import open_document


class Receipt(NamedTuple):
    source_id: str
    key: str
    last: bool
    """Whether this is the action's last file."""
    marks: dict[str, int] = {}
    """Texts that the record holds at least this often afterwards."""
    entries_before: int | None = None
    """Where gate does the writing: how many entries the actor had in the request."""
    step: str = ""
    """Empty in a receipt of the third release."""


def receipt_for(change: Change, now: str, step: str, *, last: bool) -> Receipt | None:
    """The time of the write marks it best, since it survives when guild-cli saves the record again."""
    if change.record is None:
        return None
    before = (change.source and change.expected[change.source]) or b""
    marks = [now.encode()]
    if change.data.count(marks[0]) == before.count(marks[0]):
        added = Counter(change.data.splitlines()) - Counter(before.splitlines())
        marks = [line.strip() for line in added]
    kind, key = change.record
    return Receipt(
        kind.source_id, key, last, {each.decode(): change.data.count(each) for each in marks}, step=step
    )


def reached_disk(config: Config, receipt: Receipt, actor: str) -> bool:
    with suppress(GuildboardError, OSError):
        document = open_document(config, BY_SOURCE[receipt.source_id], receipt.key)
        if receipt.entries_before is not None:
            return entries_by(actor, document.record) > receipt.entries_before
        data = read_file(document.path)
        return bool(receipt.marks) and all(
            data.count(mark.encode()) >= n for mark, n in receipt.marks.items()
        )
    return False


def entries_by(actor: str, request: Request) -> int:
    """Counted by name, so that another's write at the same moment is not taken for ours."""
    steps = [(step.by, step.invoked_by) for step in request.status_log]
    return sum(actor in names for names in steps) + sum(review.by == actor for review in request.reviews)

"""How many records are in each state. A store that was not listed has no count, not a count of 0."""

from collections import Counter
from typing import Any

from guildboard.core.records import agora, devil, issue, request
from guildboard.core.store import layout
from guildboard.core.store.snapshot import Snapshot

_STATES = {
    "requests": (layout.REQUESTS, request.STATES),
    "issues": (layout.ISSUES, issue.STATES),
    "plays": (layout.PLAYS, agora.STATES),
    "reviews": (layout.REVIEWS, devil.STATES),
}


def counts(snapshot: Snapshot, actor: str | None) -> dict[str, dict[str, int] | None]:
    def listed(store: layout.Store[Any]) -> bool:
        return snapshot.holdings[store].reading.status == "read"

    found: dict[str, dict[str, int] | None] = {}
    for name, (store, states) in _STATES.items():
        files: Any = snapshot.records(store).values()
        tally = Counter(file.record.state for file in files)
        found[name] = {**dict.fromkeys(states.words, 0), **tally} if listed(store) else None
    inboxes = [file.record for file in snapshot.records(layout.INBOXES).values()]
    mail = {
        "unread": sum(inbox.unread for inbox in inboxes),
        "total": sum(len(inbox.messages) for inbox in inboxes),
        "mine": sum(inbox.unread for inbox in inboxes if inbox.owner == actor),
    }
    return {**found, "inbox": mail if listed(layout.INBOXES) else None}

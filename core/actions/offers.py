"""Which actions a row offers, and taking one action on many rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from guildboard.core.actions.action import Action
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.fields import Situation
from guildboard.core.actions.mail import MARK_READ
from guildboard.core.actions.perform import Intent, Outcome, perform
from guildboard.core.errors import GuildboardError
from guildboard.core.store.contents import Filed, digest, understand
from guildboard.core.store.root import Root
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.times import Clock
from guildboard.core.views.item import Item, Row


def actions_on(row: Row | None) -> list[Action[Any]]:
    """With no row, the actions that need no target."""
    if row is None:
        return [action for action in ACTIONS.values() if action.store is None]
    item = row.subject
    found = [
        action for action in ACTIONS.values() if isinstance(item, Item) and action.store is item.file.store
    ]
    # Where two share a key, a finding means itself and a review means the whole.
    return sorted(found, key=lambda action: on_one_entry(action) != (item.kind == "finding"))


def on_one_entry(action: Action[Any]) -> bool:
    return any(field.name == "entry" for field in action.fields)


def situation(snapshot: Snapshot, actor: str | None, item: Item[Any] | None) -> Situation[Any]:
    return Situation(snapshot, actor, item.record if item else None, item.part if item else None)


def why_not(action: Action[Any], snapshot: Snapshot, actor: str | None, row: Row | None) -> str | None:
    if action.store is None:
        return action.why_not(situation(snapshot, actor, None))
    if row is None or action not in actions_on(row):
        return f"it is for {action.store.directory}"
    item = row.subject
    assert isinstance(item, Item)
    if action is MARK_READ and item.state == "read":
        return "it is already read"
    return action.why_not(situation(snapshot, actor, item))


def intents(
    action: Action[Any], actor: str | None, items: Sequence[Item[Any]], answers: Mapping[str, str]
) -> list[Intent]:
    """One for each row, except that the messages of one inbox are marked in one write."""
    if action is MARK_READ:
        inboxes: dict[str, list[str]] = {}
        for item in items:
            inboxes.setdefault(item.record.key, []).append(item.part or "")
        return [Intent(action, actor, owner, messages=tuple(parts)) for owner, parts in inboxes.items()]

    def intent(item: Item[Any]) -> Intent:
        own = {"entry": item.part} if item.part and on_one_entry(action) and len(items) > 1 else {}
        messages = (item.part,) if item.kind == "message" and item.part else ()
        return Intent(action, actor, item.record.key, {**answers, **own}, item.file, messages)

    return [intent(item) for item in items] or [Intent(action, actor, None, answers)]


def perform_each(
    root: Root, wanted: Sequence[Intent], clock: Clock, touched: Callable[[Path], None]
) -> Iterator[tuple[Intent, Outcome | GuildboardError]]:
    """A row that fails does not stop the rest. The lock is released between rows."""
    ours: dict[Filed[Any] | None, Filed[Any]] = {}
    for intent in wanted:
        seen = intent.seen
        try:
            outcome = perform(root, replace(intent, seen=ours.get(seen, seen)), clock, touched=touched)
        except GuildboardError as error:
            yield intent, error
            continue
        # Two findings share a file, and our own first write is no conflict for the second.
        change = outcome.results[-1].change
        if seen and change and on_one_entry(intent.action):
            ours[seen] = understand(seen.store, seen.name, change.data, digest(change.data))[0]
        yield intent, outcome

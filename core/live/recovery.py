"""How far a confirmed action had come when its workbench ended."""

from contextlib import suppress
from pathlib import Path

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, step_names
from guildboard.core.actions.receipts import Receipt, reached_disk
from guildboard.core.base.errors import GuildboardError
from guildboard.core.git.branches import Branches
from guildboard.core.git.runner import Repository
from guildboard.core.store.root import Root
from guildboard.core.user.unsent import Confirmed

ENDED_MIDWAY = "was only partly written: the workbench ended first"


def catch_up(root: Root, entry: Confirmed) -> bool:
    """Notes in the entry which of its steps are on disk. True if all are."""
    receipt = Receipt(**entry.receipt) if entry.receipt else None
    reached = receipt is not None and reached_disk(root.config, receipt, entry.actor or "")
    if (receipt and reached and receipt.last) or _was_merged(entry):
        return True
    if receipt and not receipt.step and (reached or entry.cause == ENDED_MIDWAY):
        receipt = _with_its_step(root, entry, receipt)
    if receipt and reached:
        entry.done[receipt.step], entry.cause = receipt.key, ENDED_MIDWAY
    elif receipt and not receipt.key:
        entry.cause = "was handed to gate, and may not have been written: the workbench ended first"
    return False


def missing_steps(root: Root, entry: Confirmed) -> list[str]:
    if entry.action not in ACTIONS:
        return []
    intent = Intent(ACTIONS[entry.action], entry.actor, entry.target, entry.answers, parts=tuple(entry.parts))
    return [name for name in step_names(root, intent) if name not in entry.done]


def _was_merged(entry: Confirmed) -> bool:
    """The fourth release kept a merge in the outbox until it was made."""
    with suppress(GuildboardError, KeyError):
        if entry.action == "request.merge":
            branches = Branches(Repository.around(Path(entry.answers["repository"])))
            return all(map(branches.on_trunk, entry.answers["commit"].split()))
    return False


def _with_its_step(root: Root, entry: Confirmed, receipt: Receipt) -> Receipt:
    """The third release named no steps. Find the receipt's by its place, and note all before it as done."""
    names = missing_steps(root, entry) or ["its first step"]
    mail = f"the mail to {receipt.key}"
    place = len(names) - 1 if receipt.last else names.index(mail) if mail in names else 0
    entry.done = dict.fromkeys(names[:place], "")
    return receipt._replace(step=names[place])

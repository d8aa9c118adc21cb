"""A command `merge` that takes the terminal. It gets the usual checks, and runs at once."""

import asyncio

from guildboard.core.actions.perform import Intent, Outcome, rehearse
from guildboard.core.code.merging import MergeJob
from guildboard.core.errors import GuildboardError
from guildboard.core.live.outbox import Batch
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.outside import hand_terminal_to


async def merge_in_terminal(screen: BaseScreen, batch: Batch) -> None:
    """Fills in the batch's results. A row that fails does not stop the rest."""
    await screen.shared.before_pause()
    for intent in batch.intents:
        try:
            batch.results.append((intent, await _merge(screen, batch, intent)))
        except GuildboardError as error:
            batch.results.append((intent, error))


async def _merge(screen: BaseScreen, batch: Batch, intent: Intent) -> Outcome:
    outcome = await asyncio.to_thread(rehearse, batch.root, intent, screen.session.clock)
    for job in (each.act for each in outcome.results if isinstance(each.act, MergeJob)):
        status = hand_terminal_to(
            screen.app, "merge", job.arguments, holding=True, cwd=job.folder, env=job.environment
        )
        if status:
            raise GuildboardError(f"your command merge ended with {status}")
    return outcome

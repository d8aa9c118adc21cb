"""A write that failed after its form had closed, or that another program then overwrote."""

from collections.abc import Sequence

from guildboard.core.doc import Doc
from guildboard.core.errors import RefusedError
from guildboard.core.live.writes import Unwritten
from guildboard.core.spans import Line, Span
from guildboard.core.text import headline
from guildboard.tui.dialogs.stack import DialogStack
from guildboard.tui.dialogs.text_dialog import TextDialog
from guildboard.tui.launch import Shared

_OFFERS = {"open": "write it again", "copy_id": "copy the text", "deny": "dismiss"}


def banner(unwritten: Sequence[Unwritten], key: str) -> list[Line]:
    if not unwritten:
        return []
    more = f" (and {len(unwritten) - 1:,} more)" if len(unwritten) > 1 else ""
    first: Span = (f"✗ {headline(unwritten[0].headline, 140)}{more}  ", "bad")
    return [Line((first, (key or "ctrl+p", "heading"), (" write it again, or dismiss", "faint")), hang=2)]


async def ask_about(dialogs: DialogStack, shared: Shared, unwritten: Sequence[Unwritten]) -> str | None:
    """Returns what the user chose for the oldest: `open`, `copy_id` or `deny`."""
    if not unwritten:
        raise RefusedError("no write has failed")
    doc = Doc()
    doc.prose(unwritten[0].headline, "bad")
    doc.gap()
    for name, text in unwritten[0].intent.answers.items():
        doc.labelled(f"{name}:", text)
    return await dialogs.ask(TextDialog(shared, "Not in its file", lambda: doc.lines, _OFFERS))

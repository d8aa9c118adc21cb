"""Getting to a record: by a reference, by its thread, or by a part of its id or title."""

from collections.abc import Iterator, Sequence
from itertools import islice

from guildboard.core.errors import NotFoundError, RefusedError
from guildboard.core.rows.row import Row
from guildboard.core.text import fold, headline, searchable
from guildboard.core.views.board import HOME_VIEWS, Board
from guildboard.core.views.links import Link, dead_end, links
from guildboard.core.views.thread import thread
from guildboard.tui.dialogs.picker import Option, Picker
from guildboard.tui.dialogs.thread_dialog import ThreadDialog
from guildboard.tui.workbench.parts import Command, CommandGroup, using

_MOST_FOUND = 50


class Jumping(CommandGroup):
    def palette_for(self, text: str) -> Sequence[Option[Command]]:
        """Records with every word in their id or title."""
        if not text.strip():
            return []
        found = list(islice(_matches(self.root.board, fold(text).split()), _MOST_FOUND))
        found.sort(key=lambda row: not row.id.endswith(text.strip()))
        options = (Option(row.id, row, f"{row.state} · {headline(row.title, 120)}") for row in found)
        return [using(each, self.deck.go_to) for each in options]

    async def action_follow(self) -> None:
        found = links(self.root.board, self.selection.row)
        likely = [link for link in found if link.direction != "in"] or found
        if len(likely) != 1:
            await self.action_links()
        elif likely[0].row is None:
            raise NotFoundError(f"{likely[0].id} {dead_end(self.root.board)}")
        else:
            self.deck.go_to(likely[0].row)

    async def action_links(self) -> None:
        options = [self._option(link) for link in links(self.root.board, self.selection.row)]
        if not options:
            raise RefusedError("this row names no record, and none names it")
        if row := await self.dialogs.ask(Picker(self.span_styles, "Follow", options)):
            self.deck.go_to(row)

    async def action_thread(self) -> None:
        dialog = ThreadDialog(self.shared, thread(self.root.board, self.selection.row), self.root.frame().now)
        if row := await self.dialogs.ask(dialog):
            self.deck.go_to(row)

    def _option(self, link: Link) -> Option[Row | None]:
        label, row = f"{link.arrow} {link.id}", link.row
        if row is None:
            return Option(label, None, refusal=dead_end(self.root.board))
        return Option(label, row, f"{row.kind} · {row.state} · {headline(row.title, 120)}")


def _matches(board: Board, words: list[str]) -> Iterator[Row]:
    for view in HOME_VIEWS:
        rows = [row for row in board.rows(view) if isinstance(row, Row)]
        for word in map(searchable, words):
            rows = [row for row in rows if word in row.search]
        for row in rows:
            name = fold(f"{row.id} {row.title}")
            if row.kind != "problem" and all(word in name for word in words):
                yield row

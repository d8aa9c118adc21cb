"""Getting to a command or a record: the palette, links, the thread and the search."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from guildboard.core.base.errors import NotFoundError, RefusedError
from guildboard.core.base.text import fold, headline, searchable
from guildboard.core.rows.row import Row
from guildboard.core.views.board import HOME_VIEWS, Board
from guildboard.core.views.links import Link, dead_end, links, thread
from guildboard.tui.dialogs.picker import Option, matching
from guildboard.tui.dialogs.search_dialog import SearchDialog
from guildboard.tui.dialogs.thread_dialog import ThreadDialog
from guildboard.tui.workbench.parts import Command, CommandGroup, using

_LEFT_OUT = ("palette", "open", "leave", "detail_", "next_entry", "previous_entry", "act(", "move(")
_MOST_FOUND = 50


class Jumping(CommandGroup):
    def palette_for(self, text: str) -> Sequence[Option[Command]]:
        """Records with every word in their id or title."""
        if not text.strip():
            return []
        found = list(islice(_matches(self.root.board, fold(text).split()), _MOST_FOUND))
        found.sort(key=lambda row: not row.id.endswith(text.strip()))
        options = (Option(row.id, row, f"{row.state} · {headline(row.title, 120)}") for row in found)
        search = Option(f"Search for {text.strip()}", text, "in every record", self.key("search"))
        return [*(using(each, self.deck.go_to) for each in options), using(search, self.action_search)]

    async def action_search(self, query: str = "") -> None:
        if found := await self.dialogs.ask(SearchDialog(self.shared, self.root.frame, query)):
            row, hit = found
            self._land_on(row, hit.line, hit.word)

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
        if row := await self.pick("Follow", options):
            self.deck.go_to(row)

    async def action_thread(self) -> None:
        board = self.root.board
        found, width = thread(board, self.selection.row), self.screen.app.size.width
        answer = await self.dialogs.ask(ThreadDialog(self.shared, found, board, width))
        if isinstance(answer, str):
            await self.screen.run_command(answer)
        elif answer:
            self._land_on(*answer)

    def _land_on(self, row: Row, line: str, word: str = "") -> None:
        self.deck.go_to(row)
        if line:
            self.deck.in_detail = True
            self.deck.detail.land_on(line, word)

    def _option(self, link: Link) -> Option[Row | None]:
        label, row = f"{link.arrow} {link.id}", link.row
        if row is None:
            return Option(label, None, refusal=dead_end(self.root.board))
        return Option(label, row, f"{row.kind} · {row.state} · {headline(row.title, 120)}")


def _matches(board: Board, words: list[str]) -> Iterator[Row]:
    for view in HOME_VIEWS:
        rows = [row for row in board.rows(view) if isinstance(row, Row)]
        for word in map(searchable, words):
            rows = [row for row in rows if word in row.name]
        yield from (row for row in rows if row.kind != "problem")


class Palette(CommandGroup):
    def palette(self) -> Sequence[Option[Command]]:
        return [
            Option(binding.description, partial(self.screen.run_command, name), key=self.key(name))
            for name, binding in self.shared.keymap.bindings.items()
            if self.screen.target_of(name) and not binding.action.startswith(_LEFT_OUT)
        ]

    async def action_palette(self) -> None:
        groups = self.parts.groups
        commands = [option for group in groups for option in group.palette()]

        def options(text: str) -> list[Option[Command]]:
            found = matching(commands, text)
            made = (option for group in groups for option in group.palette_for(text))
            return sorted([*found, *made], key=lambda each: bool(each.refusal))

        if command := await self.pick("Commands", options, "a command, or a part of an id or title"):
            await command()

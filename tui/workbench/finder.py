"""Getting to a record: the filter, references, jumping by id or title, and the way back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from guildboard.core.errors import NotFoundError, RefusedError
from guildboard.core.text import fold, headline
from guildboard.core.views.item import Row
from guildboard.core.views.links import Link, links
from guildboard.core.views.query import expanded
from guildboard.tui.desk import Command
from guildboard.tui.dialogs.filter_line import FilterLine
from guildboard.tui.dialogs.picker import Option, Picker, matching
from guildboard.tui.workbench.pane import VIEWS_OF_PANES, Bookmark

if TYPE_CHECKING:
    from guildboard.tui.workbench.workbench import Workbench

_PANE_OF_KIND = {"request": 1, "issue": 2, "message": 3, "play": 4, "review": 5, "finding": 5}
_SEARCHED = ("requests", "issues", "plays", "reviews", "findings", "directory", "all-mail")
_MOST_FOUND = 50


@dataclass(frozen=True)
class _Step:
    pane: int
    in_detail: bool
    detail_top: int
    bookmarks: dict[int, Bookmark]
    """The pane that was left and the one that was entered, as they were."""


class Finder:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self.trail: list[_Step] = []
        self.saved_filters = dict(bench.launch.settings.filters)
        self.commands: dict[str, Command] = {
            "filter": self._filter,
            "follow": self._follow,
            "links": lambda: self._choose(links(bench.board, bench.selection())),
            "back": self._back,
            "copy_id": self._copy_id,
        }

    def apply_filter(self, query: str) -> None:
        self._bench.pane.set_query(expanded(query, self.saved_filters).strip())
        self._bench.paint()

    def jumps(self, text: str) -> list[Option]:
        """Records with every word in their id or title."""
        found = list(islice(self._matches(fold(text).split()), _MOST_FOUND)) if text.strip() else []
        found.sort(key=lambda row: not row.id.endswith(text.strip()))
        return [
            Option(row.id, partial(self.go, row), f"{row.state} · {headline(row.title, 120)}")
            for row in found
        ]

    async def go(self, row: Row) -> None:
        bench, shell = self._bench, self._bench.shell
        number = _PANE_OF_KIND.get(row.kind, len(VIEWS_OF_PANES) - 1)
        pane = bench.panes[number]
        bookmarks = {each: bench.panes[each].bookmark() for each in (shell.pane, number)}
        step = _Step(shell.pane, shell.in_detail, shell.detail.top, bookmarks)
        for view in (pane.view, *pane.views):
            if pane.select(row):
                break
            pane.query = ""
            pane.set_view(view)
        else:
            if not pane.select(row):
                pane.restore(bookmarks[number])
                raise NotFoundError(f"{row.id} is no longer there")
        self.trail.append(step)
        bench.focus(number)
        bench.paint()

    def _matches(self, words: list[bytes]) -> Iterator[Row]:
        for view in _SEARCHED:
            rows = self._bench.board.rows(view)
            for word in words:
                rows = [row for row in rows if word in row.search]
            for row in rows:
                name = fold(f"{row.id} {row.title}")
                if row.kind != "problem" and all(word in name for word in words):
                    yield row

    async def _filter(self) -> None:
        bench, shell = self._bench, self._bench.shell

        def move(command: str) -> None:
            shell.panes[shell.pane].move(command)
            bench.paint()

        shell.in_detail = False
        await shell.open(FilterLine(bench.look, bench.pane.query, self.apply_filter, move))

    async def _follow(self) -> None:
        found = links(self._bench.board, self._bench.selection())
        likely = [link for link in found if link.direction != "in"] or found
        if len(likely) != 1:
            await self._choose(found)
        elif likely[0].row is None:
            raise NotFoundError(f"{likely[0].id} {likely[0].dead_end(self._bench.board)}")
        else:
            await self.go(likely[0].row)

    async def _choose(self, found: list[Link]) -> None:
        bench = self._bench
        if not found:
            raise RefusedError("this row names no record, and none names it")

        def option(link: Link) -> Option:
            row = link.row or bench.selection()
            note = f"{row.kind} · {headline(row.title, 120)}" if link.row else ""
            refusal = None if link.row else link.dead_end(bench.board)
            return Option(f"{link.arrow} {link.id}", partial(self.go, row), note, refusal=refusal)

        await bench.shell.open(
            Picker(bench.look, "Follow", partial(matching, [option(link) for link in found]))
        )

    def _back(self) -> None:
        bench, shell = self._bench, self._bench.shell
        if not self.trail:
            raise RefusedError("there is nowhere to go back to")
        step = self.trail.pop()
        for number, bookmark in step.bookmarks.items():
            bench.panes[number].restore(bookmark)
        shell.pane, shell.in_detail = step.pane, step.in_detail
        bench.paint()
        shell.detail.go_to(step.detail_top)

    def _copy_id(self) -> None:
        bench = self._bench
        ids = list(bench.pane.marks) or [bench.selection().subject.id]
        bench.app.copy_to_clipboard("\n".join(ids))
        bench.shell.flash(f"copied {headline(', '.join(ids), 200)}", "good")

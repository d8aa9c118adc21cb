"""The desk for `--all`: each registered root with its counts, alert and lock."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from guildboard.core.errors import RefusedError
from guildboard.core.live.overseer import Overseer
from guildboard.core.reports.across import headline_counts
from guildboard.core.reports.shapes import RootSummary
from guildboard.core.reports.survey import Standing, Survey
from guildboard.core.reports.verdict import read_age, verdict
from guildboard.core.spans import Line, Span, separated
from guildboard.core.store.lock import read_lock
from guildboard.core.views.doc import Doc
from guildboard.tui import sheets
from guildboard.tui.bar import envelope_spans, lock_spans
from guildboard.tui.cells import fit, width_of
from guildboard.tui.desk import Desk
from guildboard.tui.widgets.pieces import Piece, spread

if TYPE_CHECKING:
    from guildboard.tui.app import GuildboardApp

_MOST_NEEDS = 30


class Overview(Desk):
    def __init__(self, app: GuildboardApp) -> None:
        super().__init__(app)
        self._overseer = Overseer(self.launch.actor, app.changed, self.clock, self.window, self.launch.paused)
        self._survey: Survey | None = None
        self._summaries: list[RootSummary] = []
        self._rows = self.shell.panes[0]
        self._rows.place.cursor, self._rows.border_subtitle, self.shell.single = 0, "", True
        self.commands |= {
            "open": self._open,
            "leave": self._leave,
            "refresh": self._overseer.refresh,
            "pause": self._pause,
            "sources": lambda: self.sheet("Sources", self._sources, opener="sources"),
        }

    @property
    def _standings(self) -> Sequence[Standing]:
        return self._survey.standings if self._survey else ()

    @property
    def _selected(self) -> Standing | None:
        return self._standings[self._rows.place.cursor] if self._standings else None

    def absorb(self) -> None:
        name, place = self._selected.name if self._selected else self.app.last_opened, self._rows.place
        self._survey, self._summaries = self._overseer.latest or (None, [])
        names = [each.name for each in self._standings]
        place.cursor = names.index(name) if name in names else max(0, min(place.cursor, len(names) - 1))
        self.tick()

    def tick(self) -> None:
        shell, survey = self.shell, self._survey
        title: list[Span] = [
            ("Roots", "heading"),
            (f"{len(self._standings):,}" if survey and not survey.cause else "", "faint"),
        ]
        self._rows.border_title = self.look.content(separated(title))
        empty = (
            survey.cause or "No root is registered; use `guildboard roots add NAME DIR`."
            if survey
            else "Still reading…"
        )
        self._rows.show(
            len(self._standings), self._row, [Line(((empty, "bad" if survey and survey.cause else "faint"),))]
        )
        bar: list[Span] = [(" ▲ loading: nothing is read yet", "warn")]
        envelope = survey and survey.envelope(self.clock(), self.window)
        mode = "paused" if self._overseer.paused else "polling"
        shell.bar.show(
            lambda width: [
                Piece(envelope_spans(envelope, mode, 0, (), width) if envelope else bar, "sources")
            ]
        )
        self.paint()
        for dialog in shell.dialogs:
            dialog.tick()

    def paint(self) -> None:
        shell, actor = self.shell, self.launch.actor
        shell.lay_out()
        who: Span = (f"as {actor}", "actor") if actor else ("no actor", "warn")
        name = Piece([(" guildboard  ", "heading"), ("all roots  ", "title"), who])
        shell.header.show(lambda width: spread([name], [self.hint("help", "help")], width))
        labels = {
            "open": "open",
            "refresh": "refresh",
            "pause": "pause",
            "sources": "sources",
            "quit": "quit",
        }
        shell.show_hints(lambda width: [self.hint(*each) for each in labels.items()])
        selected = self._selected
        shell.detail.border_title = self.look.content([(selected.name if selected else "", "title")])
        shell.detail.show(self._describe(selected) if selected else [])
        self._rows.refresh()

    def close(self) -> None:
        self._overseer.stop()

    def _verdict(self, standing: Standing, named: int) -> list[Span]:
        if standing.available_board is None:
            return [(f"▲ unavailable: {standing.cause}", "bad")]
        envelope = standing.available_board.snapshot.envelope(self.clock(), self.window)
        words = [span for span in verdict(envelope, named=named) if named or span[1] != "good"]
        aged: list[Span] = [(read_age(envelope), "faint")] * bool(named)
        mark: Span = ("▲ ", "bad") if envelope.alert else ("● " if named else "● ok", "good")
        return [mark, *separated([*words, *aged])]

    def _row(self, index: int, width: int) -> list[Span]:
        standing, board = self._standings[index], self._standings[index].available_board
        longest = max(len(each.name) for each in self._standings)
        spans: list[Span] = [(f" {fit(standing.name, longest)}  ", "title"), *self._verdict(standing, 0)]
        if board is None:
            return spans
        lock = read_lock(board.snapshot.config.content_root, self.clock())
        counted = list(headline_counts(self._summaries[index]).items())[: 4 if width >= 110 else 2]
        spans.append((" " * max(2, longest + 12 - width_of(spans)), ""))
        spans += [(f"{number:>4} {label} ", "faint" if number == "0" else "") for label, number in counted]
        return [*spans, (" ", ""), *lock_spans(lock, self.clock(), width - width_of(spans) - 1)]

    def _describe(self, standing: Standing) -> list[Line]:
        doc, board = Doc(), standing.available_board
        doc.line(*self._verdict(standing, 3))
        doc.prose(self._summaries[self._rows.place.cursor]["path"], "faint")
        needs = board.rows("needs-me") if board else ()
        if needs:
            doc.heading(f"Needs me · {min(len(needs), _MOST_NEEDS)} of {len(needs):,}")
        for row in needs[:_MOST_NEEDS] if board else ():
            assert board
            cell = row.cells(board)[0]
            doc.line(
                (fit(cell.text, 8), cell.role),
                fit(row.title, max(20, self.shell.detail.size.width - 9)).rstrip(),
            )
        return doc.lines

    def _sources(self) -> list[Line]:
        if self._survey is None:
            return []
        causes = [
            self._survey.cause,
            *(f"{each.name}: {each.cause}" for each in self._standings if each.cause),
        ]
        return sheets.source_lines(
            self._survey.envelope(self.clock(), self.window), (), list(filter(None, causes))
        )

    def _open(self) -> None:
        standing = self._selected
        if standing is None or standing.available_board is None:
            raise RefusedError(
                f"{standing.name} is unavailable: {standing.cause}" if standing else "there is no root"
            )
        self.app.last_opened = standing.name
        self.app.sit_at(standing.available_board.snapshot.root)

    def _leave(self) -> None:
        self.shell.in_detail = self.shell.zoomed = False

    def _pause(self) -> None:
        self._overseer.paused = not self._overseer.paused
        if not self._overseer.paused:
            self._overseer.refresh()
        self.tick()

"""A request as a row, a timeline and a detail."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from guildboard.core.records.request import CLOSURE_KEYS, LIVE_STATES, Request
from guildboard.core.spans import Role
from guildboard.core.text import dotted, headline
from guildboard.core.times import DAY, duration, epoch, local_time
from guildboard.core.views.doc import Doc
from guildboard.core.views.item import Cell, Happening, Item, Order, actor_cell, short_id
from guildboard.core.views.references import ANY_GAME, bare

if TYPE_CHECKING:
    from guildboard.core.views.board import Board

_LOOKS: dict[str, tuple[str, Role]] = {
    "pending": ("●", "warn"),
    "approved": ("◆", "accent"),
    "executing": ("▶", "accent"),
    "completed": ("✓", "good"),
    "failed": ("✗", "bad"),
    "denied": ("✗", "faint"),
    "ok": ("✓", "good"),
    "concern": ("!", "warn"),
    "reject": ("✗", "bad"),
}
_OTHER: tuple[str, Role] = ("○", "faint")


class RequestItem(Item[Request]):
    __slots__ = ()
    kind = "request"

    def _order(self) -> Order:
        if self.record.live:
            return self._ranked(LIVE_STATES.index(self.state), oldest_first=True)
        return self._ranked(len(LIVE_STATES))

    @property
    def title(self) -> str:
        return headline(self.record.action)

    @property
    def state(self) -> str:
        return self.record.state

    @property
    def at(self) -> str | None:
        log = self.record.status_log
        return self.record.created_at or (log[0].at if log else None)

    @property
    def done(self) -> bool:
        return not self.record.live

    def cells(self, board: Board) -> list[Cell]:
        mark, role = _LOOKS.get(self.state, _OTHER)
        if any(self.warnings(board)):
            mark, role = "▲", "bad"
        return [Cell(f"{mark} {self.state}", role, 11), *self.brief()]

    def brief(self) -> list[Cell]:
        return [Cell(short_id(self.id), "faint", 10), actor_cell(self.record.from_)]

    def facet(self, key: str) -> Collection[str | None]:
        request = self.record
        match key:
            case "from":
                return request.authors
            case "executor":
                return [executor.name for executor in request.executors]
            case "lense":
                return [review.lense for review in request.reviews]
            case "verdict":
                return [review.verdict for review in request.reviews]
            case "by":
                spoke = [review.by for review in request.reviews] + [thank.by for thank in request.thanks]
                return [request.from_, *spoke, *(step.by for step in request.status_log)]
        return super().facet(key)

    def involves(self, actor: str) -> bool:
        return actor == self.record.auto_review or super().involves(actor)

    def prose(self) -> Iterable[str | None]:
        request = self.record
        return (
            request.promoted_from,
            request.supersedes,
            request.action,
            request.reason,
            request.target,
            *(step.note for step in request.status_log),
            *(review.comment for review in request.reviews),
            *(thank.reason for thank in request.thanks),
            *(executor.note for executor in request.executors),
        )

    def references(self) -> list[str]:
        found, play = super().references(), self.record.source_agora_play
        return [ANY_GAME + bare(play), *(each for each in found if each != play)] if play else found

    def happenings(self) -> Iterator[Happening]:
        request = self.record
        if not request.status_log or request.status_log[0].state != "pending":
            yield Happening(0, request.created_at, request.from_, "●", "warn", "created")
        for n, step in enumerate(request.status_log, 1):
            mark, role = _LOOKS.get(step.state, _OTHER)
            verb = "created" if n == 1 and step.state == "pending" else step.state
            note = None if step.note == verb else step.note
            yield Happening(n, step.at, step.by, mark, role, verb, note, step)
        for n, review in enumerate(request.reviews, 1001):
            mark, role = _LOOKS.get(review.verdict, _OTHER)
            verb = f"{review.verdict} · {review.lense}"
            yield Happening(n, review.at, review.by, mark, role, verb, review.comment, review)
        for n, thank in enumerate(request.thanks, 2001):
            yield Happening(n, thank.at, thank.by, "♥", "good", f"thanked {thank.to}", thank.reason, thank)
        if request.claimed_by:
            yield Happening(
                3001, request.claimed_at, request.claimed_by, "◇", "", "claimed", request.claim_note
            )

    def warnings(self, board: Board) -> Iterator[str]:
        """What is likely to go wrong with a live request."""
        request = self.record
        if not request.live:
            return
        rivals = [
            each for each in board.live_targets.get((request.target or "").strip(), ()) if each != self.id
        ]
        if rivals:
            more = f" and {len(rivals) - 5:,} more" if len(rivals) > 5 else ""
            yield f"also live on this target: {', '.join(rivals[:5])}{more}"
        if request.state == "executing":
            signs = [
                *(happening.at for happening in self.happenings()),
                *(executor.completed_at for executor in request.executors),
                *(request.witness_updated_at or {}).values(),
            ]
            last = max(map(epoch, signs))
            if last and (silence := board.now.timestamp() - last) >= DAY:
                yield f"executing with no sign of life for {duration(silence)}"
        if failed := [executor.name for executor in request.executors if executor.status == "failed"]:
            yield f"will end as failed: the slice of {', '.join(failed)} failed"
        if request.claimed_by and request.executors and not request.slice_of(request.claimed_by):
            yield f"claimed by {request.claimed_by}, who is not an executor"

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        request = self.record
        doc.prose(request.action, "title")
        doc.facts(
            from_=request.from_,
            with_=", ".join(request.with_),
            executors=", ".join(executor.name for executor in request.executors),
            reviewer=request.auto_review,
            depth=None if request.depth == "standard" else request.depth,
        )
        doc.labelled("target", request.target)
        doc.facts(
            template=request.template and f"{request.template} v{request.template_version}",
            needs="its own worktree" if request.requires_worktree_isolation else None,
            session=request.opened_by_session,
        )
        for warning in self.warnings(board):
            doc.prose(f"▲ {warning}", "bad")
        doc.gap()
        doc.prose(request.reason)
        self._describe_stakes(doc, board)
        self.timeline(doc, board)
        told = {text for step in request.status_log for text in (step.note, step.cliff)}
        for key in (*CLOSURE_KEYS.values(), "cliff"):
            if getattr(request, key) not in told:
                doc.labelled(f"{key}:", getattr(request, key))

    def _describe_stakes(self, doc: Doc, board: Board) -> None:
        request = self.record
        if any(executor.status != "unknown" for executor in request.executors):
            doc.heading("Slices")
            for executor in request.executors:
                mark, role = _LOOKS.get(executor.status, _OTHER)
                when = f"  {local_time(executor.completed_at, board.now)}" if executor.completed_at else ""
                doc.line(
                    (f"{mark} ", role),
                    (executor.name, "actor"),
                    (f"  {executor.status}", role),
                    (when, "faint"),
                )
                doc.prose(executor.note, indent=2)
                doc.unknown(executor.unknown, indent=2)
        if request.claimed_by or request.witnesses:
            doc.heading("Claim and witnesses")
        if request.claimed_by:
            doc.line(
                "◇ ", (request.claimed_by, "actor"), "  ", dotted(["claimed", request.claimed_by_session])
            )
        for name in request.witnesses:
            note, session, at = (
                (stored or {}).get(name)
                for stored in (request.witness_notes, request.witness_sessions, request.witness_updated_at)
            )
            said = dotted(["witness", at and local_time(at, board.now), session, note])
            doc.line("○ ", (name, "actor"), f"  {said}")

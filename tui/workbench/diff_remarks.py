"""Remarks in the diff. An unsent one is a line in the draft of the record's verdict."""

from collections.abc import Iterator, Sequence

from guildboard.core.actions.catalog import meaning
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import printable
from guildboard.core.git.remarks import Remark, line_in, quoted, remarks_in, stamped
from guildboard.core.prose.code import split_commits
from guildboard.core.store.opened import Opened
from guildboard.core.tasks.rounds import earlier_rounds
from guildboard.core.user.unsent import Draft, DraftKey
from guildboard.core.work.reading import DiffReading
from guildboard.tui.dialogs.diff_sheet import DiffSheet, PlacedRemark, SheetRow
from guildboard.tui.dialogs.picker import Prompt
from guildboard.tui.workbench.parts import CommandGroup, Parts


class DiffRemarks(CommandGroup):
    def __init__(self, parts: Parts, opened: Opened) -> None:
        super().__init__(parts)
        self._opened = opened

    def placed(self, sheet: DiffSheet, reading: DiffReading) -> list[PlacedRemark]:
        """Each with its file and line in this sheet. It asks git, so it is slow."""
        committed = [file for file in sheet.files if file.link.kind != "uncommitted"]
        placed: list[PlacedRemark] = []
        for remark in (*self._sent(), *remarks_in(self._draft().fields.get("comment", ""))):
            if files := [file for file in committed if printable(file.path) == remark.path]:
                file = min(files, key=lambda each: not each.link.head.startswith(remark.commit))
                placed.append((remark, file, line_in(reading.evidence.repository, remark, file.link.head)))
            elif reading.step is None and not reading.link:
                placed.append((remark, None, 0))
        return placed

    async def edit(self, sheet: DiffSheet, row: SheetRow, heads: Sequence[str]) -> None:
        """Add a remark to this line, or change its unsent one, which an empty text removes."""
        self.root.refuse_if_read_only()
        here = (it.remark for it in (row, *sheet.rows) if (it.file, it.place) == (row.file, row.place))
        old = next((each for each in here if each and not each.by), None)
        remark = old or _empty_remark(row)
        prompt = Prompt(self.span_styles, "", remark.text, lambda text: remark._replace(text=text.strip()))
        prompt.inline(f"Remark on {remark.place}")
        new = await self.dialogs.ask(prompt)
        if not (new and (new.text or old)):
            return
        draft, adding = self._draft(), new.written(heads) if new.text else ""
        comment = stamped(draft.fields.get("comment", ""), heads, without=old, adding=adding)
        comment = comment if split_commits(comment)[0] else ""
        self.shared.drafts.keep(draft, {**draft.fields, "comment": comment})
        said = f"added to your review; {self.key('review')} gives the verdict"
        self.dialogs.flash(said if new.text else "the remark is removed", "good")

    def start_note(self, row: SheetRow) -> None:
        """On any other record than a request, the line goes into the form of its note."""
        if action := meaning("note", self.root.snapshot, self.root.board.actor, [self._opened]):
            draft, heads = self._draft(action.id), [row.link.head]
            text = stamped(draft.fields.get("text", ""), heads, adding=_empty_remark(row).written(heads))
            finding = {"kind": "finding"} if action.id == "devil.entry" else {}
            self.shared.drafts.keep(draft, {**draft.fields, "text": text, **finding})

    def _draft(self, action: str = "request.review") -> Draft:
        return self.shared.drafts.newest(DraftKey.of(self.root.location, action, [self._opened.row]))

    def _sent(self) -> Iterator[Remark]:
        """Those of every verdict on this round and the earlier ones."""
        board, row = self.root.board, self._opened.row
        rounds = [row, *earlier_rounds(board, row)] if row.kind == "request" else []
        for record in filter(None, (self.root.open(each).record for each in reversed(rounds))):
            for review in record.reviews:
                yield from remarks_in(review.comment, review.by)


def _empty_remark(row: SheetRow) -> Remark:
    if row.file is None:
        raise RefusedError("move to a file, or to one of its lines")
    if row.link.kind == "uncommitted":
        raise RefusedError("this is not committed yet, so a remark could name no commit")
    line = row.file.lines[row.place] if row.place >= 0 else None
    removed = quoted(line.text) if line and line.sign == "-" else None
    return Remark(printable(row.file.path), max(1, line.new) if line else 0, row.link.head, removed, "")

"""The diff while it is open: what its keys do, from marking a file to the verdict."""

import asyncio
from collections.abc import Sequence

from guildboard.core.actions.availability import meaning
from guildboard.core.code.diff import DiffFile, patch_text
from guildboard.core.code.evidence import CodeLink, Evidence, guild_prefixes
from guildboard.core.code.reading import DiffReading
from guildboard.core.code.remarks import Remark, line_in, quoted, remarks_in, stamped
from guildboard.core.code_words import split_commits
from guildboard.core.details.code import moved_words, since_words
from guildboard.core.doc import Doc
from guildboard.core.errors import RefusedError
from guildboard.core.spans import Line, Span
from guildboard.core.store.files import printable
from guildboard.core.store.opened import Opened, open_row
from guildboard.core.text import dotted, headline
from guildboard.core.user.drafts import Draft, DraftKey
from guildboard.core.user.read_marks import ReadMark, read_marks, set_read_marks
from guildboard.core.views.checks import checks_of, runs_on
from guildboard.core.views.rounds import earlier_rounds
from guildboard.core.views.stages import stage
from guildboard.tui.dialogs.code_spans import lexer_for
from guildboard.tui.dialogs.diff_dialog import DiffDialog
from guildboard.tui.dialogs.diff_sheet import DiffSheet, SheetRow
from guildboard.tui.dialogs.filter_line import FilterLine
from guildboard.tui.dialogs.picker import Option, Picker
from guildboard.tui.dialogs.prompt import Prompt
from guildboard.tui.outside import page
from guildboard.tui.workbench.parts import CommandGroup, Parts

_VERDICT_KEYS = ("review", "merge", "close", "deny")
_CLAIM_LENGTH = 400
_MOST_LANGUAGES = 20
_MORE_CONTEXT = 10
_ON_THE_RECORD = ("act(", "user_command(", "output", "actions", "help")
"""The bindings that work in the diff as they do behind it."""


class DiffFlow(CommandGroup):
    def __init__(self, parts: Parts, opened: Opened, evidence: Evidence) -> None:
        super().__init__(parts)
        self._opened = opened
        self._reading = DiffReading(evidence, self.root.board.actor)
        offers = {key: label for key, label in self.triage.offered(opened).items() if key in _VERDICT_KEYS}
        if stage(self.root.board, opened.row) != "to merge":
            offers.pop("merge", None)
        offers |= {} if self.root.read_only_because else {"note": "remark"}
        offers |= {"mark": "read"} | ({"switch": "all or new"} if self._reading.moved else {})
        offers |= {"output": "output"} if runs_on(self.root.board, opened.row) else {}
        title = f"{opened.row.id}  {headline(opened.row.title, _CLAIM_LENGTH)}"
        self._dialog = DiffDialog(self.shared, title, _claim(opened, evidence), offers)
        self._dialog.saying = self._saying

    @property
    def _evidence(self) -> Evidence:
        return self._reading.evidence

    async def run(self) -> None:
        links = self._evidence.links
        if self._evidence.changes:
            await self._show()
        elif len(links) == 1 and self._opened.row.kind != "request":
            await self._show_link(links[0])
        elif not await self._choose_link("No change of its own. It mentions"):
            return
        async with self.dialogs.showing(self._dialog):
            taken = self.triage.taken
            try:
                while self.triage.taken == taken and (command := await self.dialogs.answer(self._dialog)):
                    self._keep_seen()
                    await self.screen.attempt(lambda: self._run(command))
            finally:
                self._keep_seen()

    async def _run(self, command: str) -> None:
        reading, dialog = self._reading, self._dialog
        binding, file = self.shared.keymap.bindings.get(command), dialog.row.file
        if command in ("open", "mark", "more_context") and file:
            await self._change_file(command, file)
        elif command == "filter":
            await self.dialogs.ask(FilterLine(self.span_styles, "", "text", dialog.find, dialog.jump))
        elif command == "pager":
            await self.shared.before_pause()
            page(self.screen.app, self._evidence.repository, patch_text(dialog.sheet.files))
            dialog.seen.update(each for each in dialog.sheet.files if each.hunks is not None)
        elif command in ("follow", "links"):
            await self._choose_link("It mentions")
        elif command == "refresh":
            evidence = await asyncio.to_thread(self.root.code.look, self._opened)
            link = reading.link or (None if evidence.changes else dialog.row.link)
            self._reading = DiffReading(evidence, self.root.board.actor, link)
            await self._show()
        elif command in ("switch", "white_space", "next_commit", "previous_commit"):
            await self._change_view(command)
        elif command == "note" and self._opened.row.kind == "request":
            await self._remark()
        elif binding and binding.action.startswith(_ON_THE_RECORD):
            self._start_finding(command)
            with self.selection.pinned(self._opened):
                await self.screen.run_command(command)
            await self._place_remarks()

    async def _show(self) -> None:
        reading, root = self._reading, self.root.location

        def read() -> DiffSheet:
            sheet = DiffSheet(reading.read(), guild_prefixes(self._evidence.repository, root))
            marks = read_marks(root)
            sheet.read = {file for file in sheet.files if marks.get(reading.fingerprints[file]) == "read"}
            sheet.folded |= dict.fromkeys(sheet.read, "")
            sheet.remarks = self._remarks_on(sheet)
            for file in sheet.files[:_MOST_LANGUAGES]:
                lexer_for(file.path)
            return sheet

        self._dialog.show(await asyncio.to_thread(read), self.screen.app.size)
        if not reading.link:
            self.root.last_read[self._opened.row.id] = self._evidence
        named = [link for link in [reading.link, *self._evidence.links] if link and link.line]
        for link in named[:1] if reading.link or self._opened.row.kind != "request" else ():
            for file in self._dialog.sheet.files:
                if (file.path, file.link.head) == (link.ref, link.head):
                    before = (
                        n for n, each in enumerate(file.lines) if each.new <= link.line and each.sign != "-"
                    )
                    self._dialog.go_to(file, max(before, default=-1))

    async def _show_link(self, link: CodeLink | None) -> None:
        self._reading = DiffReading(self._evidence, self.root.board.actor, link)
        await self._show()

    async def _choose_link(self, title: str) -> bool:
        own = [Option("its own change", -1)] if self._evidence.changes else []
        links = self._evidence.other_links
        options = [Option(each.label, n, dotted([each.subject, each.why])) for n, each in enumerate(links)]
        chosen = await self.dialogs.ask(Picker(self.span_styles, title, [*options, *own]))
        if chosen is not None:
            await self._show_link(links[chosen] if chosen >= 0 else None)
        return chosen is not None

    async def _change_view(self, command: str) -> None:
        reading, row = self._reading, self._dialog.row
        if command == "white_space":
            reading.hides_white_space ^= True
        elif command == "switch":
            if not reading.moved:
                raise RefusedError("this is the whole change; it has not moved since a verdict")
            reading.only_news, reading.step = not reading.only_news, None
        else:
            steps = [*range(len(await asyncio.to_thread(lambda: reading.commits))), None]
            reading.step = steps[
                (steps.index(reading.step) + (command == "next_commit") * 2 - 1) % len(steps)
            ]
        await self._show()
        for file in self._dialog.sheet.files if command == "white_space" and row.file else ():
            if row.file and (file.path, file.link) == (row.file.path, row.link):
                self._dialog.go_to(file, file.place_of(row.line.new) if row.line else -1)

    async def _change_file(self, command: str, file: DiffFile) -> None:
        dialog, sheet, line = self._dialog, self._dialog.sheet, self._dialog.row.line
        if command == "mark":
            sheet.read ^= {file}
            mark: ReadMark = "read" if file in sheet.read else "seen"
            set_read_marks(self.root.location, [self._reading.fingerprints[file]], mark)
        folds = file in sheet.read if command == "mark" else command == "open" and file not in sheet.folded
        file.context += _MORE_CONTEXT if command == "more_context" else 0
        if command == "more_context" or (file.hunks is None and not folds):
            await asyncio.to_thread(self._reading.read_again, file)
        sheet.folded.pop(file, None)
        sheet.folded |= {file: ""} if folds else {}
        dialog.lay_out_at(file, file.place_of(line.new) if line else -1)
        after = sheet.files.index(file)
        unread = [each for each in sheet.files[after:] + sheet.files[:after] if each not in sheet.read]
        if command == "mark" and folds and unread:
            dialog.go_to(unread[0])

    def _keep_seen(self) -> None:
        root, known = self.root.location, self._reading.fingerprints
        if seen := {known[file] for file in self._dialog.seen if file in known} - read_marks(root).keys():
            set_read_marks(root, seen, "seen")

    def _saying(self) -> list[Span]:
        reading, links = self._reading, [link for link, _ in self._dialog.sheet.changes]
        now = self.root.code.about(self._opened)
        if now and now.heads != self._evidence.heads:
            key = self.shared.keymap.key("refresh")
            return [(f"▲ {moved_words(self._evidence.changes, now.changes)}; {key} shows it", "bad")]
        hidden: Span = ("white space hidden · " if reading.hides_white_space else "", "warn")
        if reading.step is not None:
            place = f"commit {reading.step + 1} of {len(reading.commits)} "
            return [hidden, (place, "warn"), (f"{links[0].label} ", "link"), (links[0].subject, "")]
        if reading.link:
            return [hidden, ("a link ", "warn"), (f"{links[0].label} ", "link"), (links[0].subject, "")]
        changes = self._evidence.changes
        since = [since_words(each, self.root.board.actor) for each in reading.moved.values()]
        shown: Span = ("" if not since else "new: " if reading.only_news else "all; ", "title")
        notes: list[Span] = [(f"▲ {each} ", "warn") for change in changes for each in change.cautions]
        label: Span = (f"{', '.join(each.label for each in changes)} ", "link")
        checks = checks_of(self.root.board, self._opened.row, changes)
        return [
            hidden,
            *((f"{text} · ", role) for text, role in (each.words for each in checks)),
            shown,
            *since[:1],
            (" · " if since else "", ""),
            label,
            *notes,
            (changes[0].note, "faint"),
        ]

    def _draft(self, action: str = "request.review") -> Draft:
        return self.shared.drafts.newest(DraftKey.of(self.root.location, action, [self._opened.row]))

    def _remarks_on(self, sheet: DiffSheet) -> list[tuple[Remark, DiffFile | None, int]]:
        """The unsent ones, and those of every verdict on this round and the earlier ones."""
        board, row, placed = self.root.board, self._opened.row, []
        rounds = [row, *earlier_rounds(board, row)] if row.kind == "request" else []
        records = filter(None, (open_row(board.snapshot, each).record for each in reversed(rounds)))
        sent = [
            each
            for record in records
            for review in record.reviews
            for each in remarks_in(review.comment, review.by)
        ]
        committed = [file for file in sheet.files if file.link.kind != "uncommitted"]
        for remark in [*sent, *remarks_in(self._draft().fields.get("comment", ""))]:
            files = [file for file in committed if printable(file.path) == remark.path]
            file = min(files, key=lambda each: not each.link.head.startswith(remark.commit), default=None)
            if file or (self._reading.step is None and not self._reading.link):
                placed.append(
                    (remark, file, line_in(self._evidence.repository, remark, file.link.head) if file else 0)
                )
        return placed

    async def _place_remarks(self) -> None:
        sheet = self._dialog.sheet
        if (remarks := await asyncio.to_thread(self._remarks_on, sheet)) != sheet.remarks:
            sheet.remarks = remarks
            self._dialog.lay_out_at(self._dialog.row.file, self._dialog.row.place)

    async def _remark(self) -> None:
        """On a line that has an unsent one, that is changed, or removed by leaving it empty."""
        self.root.refuse_if_read_only()
        row = self._dialog.row
        here = (each.remark for each in (row, *self._dialog.sheet.rows) if each[1:3] == row[1:3])
        old = next((each for each in here if each and not each.by), None)
        remark = old or _empty_remark(row)
        prompt = Prompt(self.span_styles, "", remark.text, lambda text: remark._replace(text=text.strip()))
        prompt.inline(f"Remark on {remark.place}")
        if (new := await self.dialogs.ask(prompt)) and (new.text or old):
            draft, heads = self._draft(), self._evidence.heads or [row.link.head]
            adding = new.written(heads) if new.text else ""
            comment = stamped(draft.fields.get("comment", ""), heads, without=old, adding=adding)
            self.shared.drafts.keep(
                draft, {**draft.fields, "comment": comment if split_commits(comment)[0] else ""}
            )
            await self._place_remarks()
            said = f"added to your review; {self.shared.keymap.key('review')} gives the verdict"
            self.dialogs.flash(said if new.text else "the remark is removed", "good")

    def _start_finding(self, command: str) -> None:
        """On any other record than a request, a remark fills in the form of its note."""
        action = meaning(command, self.root.snapshot, self.root.board.actor, [self._opened])
        if action and command == "note":
            draft, head = self._draft(action.id), [self._dialog.row.link.head]
            text = stamped(
                draft.fields.get("text", ""), head, adding=_empty_remark(self._dialog.row).written(head)
            )
            finding = {"kind": "finding"} if action.id == "devil.entry" else {}
            self.shared.drafts.keep(draft, {**draft.fields, "text": text, **finding})


def _empty_remark(row: SheetRow) -> Remark:
    if row.file is None:
        raise RefusedError("move to a file, or to one of its lines")
    if row.link.kind == "uncommitted":
        raise RefusedError("this is not committed yet, so a remark could name no commit")
    line = row.file.lines[row.place] if row.place >= 0 else None
    removed = quoted(line.text) if line and line.sign == "-" else None
    return Remark(printable(row.file.path), max(1, line.new) if line else 0, row.link.head, removed, "")


def _claim(opened: Opened, evidence: Evidence) -> Sequence[Line]:
    """What the record says was done."""
    doc, record = Doc(), opened.record
    more = f"{evidence.left_out:,} more links are left out" if evidence.left_out else None
    missing = f"not found here: {', '.join(evidence.unresolved)}" if evidence.unresolved else None
    doc.prose(dotted([missing, more]), "warn")
    if opened.row.kind == "request" and record and not record.live and record.status_log:
        last = record.status_log[-1]
        notes = [(each.name, each.note) for each in record.executors if each.note] or [(last.by, last.note)]
        for name, note in notes:
            doc.labelled(f"{name}:", headline(note or "", _CLAIM_LENGTH))
    return doc.lines

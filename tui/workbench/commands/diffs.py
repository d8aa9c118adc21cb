"""`D`: opening a record's change, and what the keys do in it, from marking a file to the verdict."""

import asyncio
from collections.abc import Iterator, Sequence

from guildboard.core.base.doc import Doc, Line, Span
from guildboard.core.base.errors import NotFoundError, RefusedError
from guildboard.core.base.text import dotted, headline
from guildboard.core.details.code import moved_words, since_words
from guildboard.core.git.changes import CodeLink
from guildboard.core.git.diff import DiffFile, patch_text
from guildboard.core.store.opened import Opened
from guildboard.core.user.marks import read_marks, set_read_marks
from guildboard.core.work.checks import check_mark, checks_of
from guildboard.core.work.evidence import Evidence, guild_prefixes
from guildboard.core.work.reading import DiffReading
from guildboard.tui.dialogs.dialog import TextDialog
from guildboard.tui.dialogs.diff_dialog import DiffDialog
from guildboard.tui.dialogs.diff_sheet import DiffSheet, lexer_for
from guildboard.tui.dialogs.picker import FilterLine, Option
from guildboard.tui.outside import page
from guildboard.tui.workbench.diff_remarks import DiffRemarks
from guildboard.tui.workbench.parts import CommandGroup, Parts

_VERDICT_KEYS = ("review", "merge", "close", "deny")
_CLAIM_LENGTH = 400
_MOST_LANGUAGES = 20
_MORE_CONTEXT = 10
_ON_THE_RECORD = ("act(", "user_command(", "merge", "assign", "output", "actions", "help")
"""The bindings that work in the diff as they do behind it."""


class DiffFlow(CommandGroup):
    def __init__(self, parts: Parts, opened: Opened, evidence: Evidence) -> None:
        super().__init__(parts)
        self._opened = opened
        self._reading = DiffReading(evidence, self.root.board.actor)
        self._remarks = DiffRemarks(parts, opened)
        title = f"{opened.row.id}  {headline(opened.row.title, _CLAIM_LENGTH)}"
        self._dialog = DiffDialog(self.shared, title, _claim(opened, evidence), self._offers())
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

    def _offers(self) -> dict[str, str]:
        """The commands that lead the footer, each with its label."""
        offered = self.triage.offered(self._opened)
        offers = {
            **{key: label for key, label in offered.items() if key in _VERDICT_KEYS},
            "note": "" if self.root.read_only_because else "remark",
            "mark": "read",
            "assign": "not its change" if self._evidence.in_git.is_guessed else "",
            "switch": "all or new" if self._reading.moved else "",
            "output": "output" if self.root.board.runs_on(self._opened.row) else "",
        }
        return {key: label for key, label in offers.items() if label}

    async def _run(self, command: str) -> None:
        reading, dialog = self._reading, self._dialog
        binding, file = self.shared.keymap.bindings.get(command), dialog.row.file
        if command == "open" and file:
            await self._set_folded(file, file not in dialog.sheet.folded)
        elif command == "mark" and file:
            await self._mark(file)
        elif command == "more_context" and file:
            file.context += _MORE_CONTEXT
            await self._set_folded(file, False, again=True)
        elif command == "filter":
            await self.dialogs.ask(FilterLine(self.span_styles, "", "text", dialog.find, dialog.jump))
        elif command == "whole_note":
            headings = (Line(tuple(dialog.sheet.heading(each))) for each in dialog.sheet.files)
            lines = [*dialog.claim, Line(()), *headings]
            note = TextDialog(self.shared, "The note and the files", lambda: lines, opener=command)
            await self.dialogs.ask(note)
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
            await self._remarks.edit(dialog.sheet, dialog.row, self._evidence.heads or [dialog.row.link.head])
            await self._place_remarks()
        elif binding and binding.action.startswith(_ON_THE_RECORD):
            if command == "note":
                self._remarks.start_note(dialog.row)
            with self.selection.pinned(self._opened):
                await self.screen.run_command(command)
            await self._place_remarks()

    async def _show(self) -> None:
        reading, root = self._reading, self.root.location

        def read() -> DiffSheet:
            sheet = DiffSheet(reading.read(), guild_prefixes(self._evidence.repository, root))
            marks = read_marks(root, reading.fingerprints.values())
            sheet.read = {file for file in sheet.files if marks.get(reading.fingerprints[file]) == "read"}
            sheet.folded |= dict.fromkeys(sheet.read, "")
            sheet.remarks = self._remarks.placed(sheet, reading)
            for file in sheet.files[:_MOST_LANGUAGES]:
                lexer_for(file.path)
            return sheet

        self._dialog.show(await asyncio.to_thread(read), self.screen.app.size)
        if not reading.link:
            self.root.last_read[self._opened.row.id] = self._evidence
        named = [link for link in [reading.link, *self._evidence.links] if link and link.line]
        if named and (reading.link or self._opened.row.kind != "request"):
            self._go_to_line_of(named[0])

    def _go_to_line_of(self, link: CodeLink) -> None:
        for file in self._dialog.sheet.files:
            if (file.path, file.link.head) == (link.ref, link.head):
                kept = ((n, line) for n, line in enumerate(file.lines) if line.sign != "-")
                self._dialog.go_to(file, max((n for n, line in kept if line.new <= link.line), default=-1))

    async def _show_link(self, link: CodeLink | None) -> None:
        self._reading = DiffReading(self._evidence, self.root.board.actor, link)
        await self._show()

    async def _choose_link(self, title: str) -> bool:
        own = [Option("its own change", -1)] if self._evidence.changes else []
        links = self._evidence.other_links
        options = [Option(each.label, n, dotted([each.subject, each.why])) for n, each in enumerate(links)]
        chosen = await self.pick(title, [*options, *own])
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
            place = steps.index(reading.step) + (1 if command == "next_commit" else -1)
            reading.step = steps[place % len(steps)]
        await self._show()
        for file in self._dialog.sheet.files:
            if command == "white_space" and row.file and (file.path, file.link) == (row.file.path, row.link):
                self._dialog.go_to(file, file.place_of(row.line.new) if row.line else -1)

    async def _mark(self, file: DiffFile) -> None:
        """One that is read folds, and the cursor goes to the next that is not."""
        sheet = self._dialog.sheet
        sheet.read ^= {file}
        is_read = file in sheet.read
        set_read_marks(self.root.location, [self._reading.fingerprints[file]], "read" if is_read else "seen")
        await self._set_folded(file, is_read)
        place = sheet.files.index(file)
        unread = [each for each in sheet.files[place:] + sheet.files[:place] if each not in sheet.read]
        if is_read and unread:
            self._dialog.go_to(unread[0])

    async def _set_folded(self, file: DiffFile, folded: bool, *, again: bool = False) -> None:
        """A file is read when it is first unfolded, or `again`."""
        sheet, line = self._dialog.sheet, self._dialog.row.line
        if again or (file.hunks is None and not folded):
            await asyncio.to_thread(self._reading.read_again, file)
        if folded:
            sheet.folded[file] = ""
        opens = not folded and sheet.folded.pop(file, None) is not None
        self._dialog.lay_out_at(file, file.place_of(line.new) if line else -1)
        if opens:  # its lines may lie below the screen
            self._dialog.go_to(file)

    def _keep_seen(self) -> None:
        root, known = self.root.location, self._reading.fingerprints
        if seen := {known[file] for file in self._dialog.seen if file in known} - read_marks(root).keys():
            set_read_marks(root, seen, "seen")

    def _saying(self) -> list[Span]:
        """The line above the diff: what is shown, and whether the branch has moved since."""
        reading = self._reading
        now = self.root.code.about(self._opened)
        if now and now.heads != self._evidence.heads:
            key = self.key("refresh")
            return [(f"▲ {moved_words(self._evidence.changes, now.changes)}; {key} shows it", "bad")]
        hidden: Span = ("white space hidden · " if reading.hides_white_space else "", "warn")
        if reading.step is None and not reading.link:
            return [hidden, *self._about_the_changes()]
        what = "a link" if reading.step is None else f"commit {reading.step + 1} of {len(reading.commits)}"
        link, _ = self._dialog.sheet.changes[0]
        return [hidden, (f"{what} ", "warn"), (f"{link.label} ", "link"), (link.subject, "")]

    def _about_the_changes(self) -> Iterator[Span]:
        board, changes = self.root.board, self._evidence.changes
        mark, role = check_mark(checks_of(board, self._opened.row, changes, board.code.latest))
        yield mark and f"{mark.strip()} · ", role
        if since := next(iter(self._reading.moved.values()), None):
            yield "new: " if self._reading.only_news else "all; ", "title"
            yield since_words(since, board.actor)
            yield " · ", ""
        yield f"{', '.join(each.label for each in changes)} ", "link"
        yield from ((f"▲ {each} · ", "warn") for change in changes for each in change.cautions)
        yield "▲ only a guess · " if self._evidence.in_git.is_guessed else "", "warn"
        yield changes[0].note, "faint"

    async def _place_remarks(self) -> None:
        sheet = self._dialog.sheet
        if (remarks := await asyncio.to_thread(self._remarks.placed, sheet, self._reading)) != sheet.remarks:
            sheet.remarks = remarks
            self._dialog.lay_out_at(self._dialog.row.file, self._dialog.row.place)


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
            doc.labelled(f"{name}:", note)
    return doc.lines


class Diffs(CommandGroup):
    async def action_diff(self) -> None:
        self.selection.some_targets()
        opened = self.selection.opened or Opened(self.selection.row)
        try:
            evidence = await asyncio.to_thread(self.root.code.look, opened)
        except NotFoundError as error:
            said = f"there is no code to show; --code DIR names its repository. ({error})"
            raise NotFoundError(said) from None
        if not (evidence.changes or evidence.links):
            missing = f"; not found here: {', '.join(evidence.unresolved)}" if evidence.unresolved else ""
            hint = f"; {self.key('assign')} assigns a change" * (opened.row.kind == "request")
            raise NotFoundError(f"nothing in this record links to code{missing}{hint}")
        await DiffFlow(self.parts, opened, evidence).run()

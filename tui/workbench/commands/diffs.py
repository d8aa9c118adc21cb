"""`D`: read the change behind a record, and judge it from there."""

import asyncio

from guildboard.core.actions.availability import meaning
from guildboard.core.code.diff import MOST_BYTES, links_to_show, patch_text, read_diff, read_rest
from guildboard.core.code.evidence import CodeLink, Evidence, guild_prefixes
from guildboard.core.code.mentions import split_commit, with_commit
from guildboard.core.doc import Doc
from guildboard.core.errors import NotFoundError, RefusedError
from guildboard.core.spans import Line
from guildboard.core.store.files import printable
from guildboard.core.store.opened import Opened
from guildboard.core.text import dotted, headline
from guildboard.core.user.drafts import DraftKey
from guildboard.tui.dialogs.code_spans import lexer_for
from guildboard.tui.dialogs.diff_dialog import DiffDialog
from guildboard.tui.dialogs.diff_sheet import DiffSheet
from guildboard.tui.dialogs.filter_line import FilterLine
from guildboard.tui.dialogs.prompt import Prompt
from guildboard.tui.outside import page
from guildboard.tui.workbench.parts import CommandGroup

_VERDICT_KEYS = ("review", "close", "deny")
_CLAIM_LENGTH = 400
_MOST_LANGUAGES = 20
_ON_THE_RECORD = ("act(", "user_command(", "actions", "help")
"""The bindings that work in the diff as they do behind it."""


class Diffs(CommandGroup):
    async def action_diff(self) -> None:
        self.selection.some_targets()
        opened = self.selection.opened or Opened(self.selection.row)
        evidence = await self._evidence(opened)
        offers = {key: label for key, label in self.triage.offered(opened).items() if key in _VERDICT_KEYS}
        offers |= {} if self.root.read_only_because else {"note": "remark"}
        offers |= {"switch": "all or new"} if evidence.since_review else {}
        dialog = DiffDialog(self.shared, f"Change of {opened.row.id}", _claim(opened, evidence), offers)
        await self._show(dialog, evidence, whole=False)
        async with self.dialogs.showing(dialog):
            taken = self.triage.taken
            while self.triage.taken == taken and (command := await self.dialogs.answer(dialog)):
                await self.screen.attempt(lambda: self._run(command, dialog, opened, evidence))

    async def _evidence(self, opened: Opened) -> Evidence:
        code, actor = self.root.code, self.root.board.actor
        evidence = code.about(opened, actor)
        if not (evidence and evidence.links):
            self.dialogs.flash("asking git…")
            try:
                evidence = await asyncio.to_thread(code.look, opened, actor)
            except NotFoundError as error:
                raise NotFoundError(
                    f"there is no code to show; --code DIR names its repository. ({error})"
                ) from None
            self.dialogs.flash("")
        if not evidence.links:
            missing = f"; not found here: {', '.join(evidence.unresolved)}" if evidence.unresolved else ""
            raise NotFoundError(f"nothing in this record links to code{missing}")
        return evidence

    async def _show(self, dialog: DiffDialog, evidence: Evidence, *, whole: bool) -> None:
        """Unless it is to be `whole`, a branch that has moved since the last verdict shows only the news."""
        links = [evidence.since_review] if evidence.since_review and not whole else links_to_show(evidence)

        def read() -> DiffSheet:
            limit = MOST_BYTES // len(links)
            changes = [(link, read_diff(evidence.repository, link, limit=limit)) for link in links]
            sheet = DiffSheet(changes, guild_prefixes(evidence.repository, self.root.location))
            for file in sheet.files[:_MOST_LANGUAGES]:
                lexer_for(file.path)
            return sheet

        dialog.show(await asyncio.to_thread(read), self.screen.app.size.width)
        named = next((link for link in evidence.links if link.line), None)
        if named and not evidence.since_review:
            _go_to_line(dialog, named)

    async def _run(self, command: str, dialog: DiffDialog, opened: Opened, evidence: Evidence) -> None:
        binding = self.shared.keymap.bindings.get(command)
        if command == "open":
            await self._fold(dialog, evidence)
        elif command == "filter":
            await self.dialogs.ask(FilterLine(self.span_styles, "", "text", dialog.find, dialog.jump))
        elif command == "pager":
            await self.shared.before_pause()
            page(self.screen.app, evidence.repository, patch_text(dialog.sheet.files))
        elif command == "switch" and evidence.since_review:
            await self._show(dialog, evidence, whole=dialog.row.link is evidence.since_review)
        elif command == "note" and opened.row.kind == "request":
            await self._remark(dialog, opened)
        elif binding and binding.action.startswith(_ON_THE_RECORD):
            self._prepare(command, dialog, opened)
            with self.selection.pinned(opened):
                await self.screen.run_command(command)

    async def _fold(self, dialog: DiffDialog, evidence: Evidence) -> None:
        file, folded = dialog.row.file, dialog.sheet.folded
        if file is None:
            return
        if file.hunks is None:
            await asyncio.to_thread(read_rest, evidence.repository, file)
        if folded.pop(file, None) is None:
            folded[file] = ""
        dialog.lay_out_again()

    async def _remark(self, dialog: DiffDialog, opened: Opened) -> None:
        self.root.refuse_if_read_only()
        row, place = dialog.row, _place(dialog)
        prompt = Prompt(self.span_styles, "", "", lambda text: f"{place} {text}".strip())
        prompt.inline(f"Remark on {place}")
        if remark := await self.dialogs.ask(prompt):
            self._add_to_draft("request.review", "comment", remark, dialog, opened)
            dialog.remarked.add((row.file, row.place))
            dialog.redraw()
            self.dialogs.flash(
                f"added to your review; {self.shared.keymap.key('review')} gives the verdict", "good"
            )

    def _prepare(self, command: str, dialog: DiffDialog, opened: Opened) -> None:
        """Fill in the form that this key is about to open."""
        action = meaning(command, self.root.snapshot, self.root.board.actor, [opened])
        if action and command == "review":
            self._add_to_draft(action.id, "comment", "", dialog, opened)
        elif action and command == "note":
            self._add_to_draft(action.id, "text", f"{_place(dialog)} ", dialog, opened)

    def _add_to_draft(self, action: str, field: str, text: str, dialog: DiffDialog, opened: Opened) -> None:
        draft = self.shared.drafts.newest(DraftKey.of(self.root.location, action, [opened.row]))
        links = [link for link, _ in dialog.sheet.changes]
        shown = next((link for link in links if link.kind == "branch"), None)
        shown = shown or next((link for link in reversed(links) if link.kind == "commit"), links[0])
        said = "\n".join(filter(None, [split_commit(draft.fields.get(field, ""))[0], text]))
        finding = {"kind": "finding"} if action == "devil.entry" else {}
        self.shared.drafts.keep(draft, {**draft.fields, field: with_commit(said, shown.head), **finding})


def _go_to_line(dialog: DiffDialog, named: CodeLink) -> None:
    for file in dialog.sheet.files:
        if (file.path, file.link.head) == (named.ref, named.head) and file not in dialog.sheet.folded:
            before = (n for n, line in enumerate(file.lines) if line.new <= named.line and line.sign != "-")
            dialog.go_to(file, max(before, default=-1))


def _place(dialog: DiffDialog) -> str:
    file, line = dialog.row.file, dialog.row.line
    if file is None:
        raise RefusedError("move to a file, or to one of its lines")
    return printable(file.path) + (f":{max(1, line.new)}" if line else "")


def _claim(opened: Opened, evidence: Evidence) -> list[Line]:
    """What the record says was done."""
    doc, record = Doc(), opened.record
    doc.prose(headline(opened.row.title, _CLAIM_LENGTH), "title")
    if opened.row.kind == "request" and record and not record.live and record.status_log:
        last = record.status_log[-1]
        notes = [(each.name, each.note) for each in record.executors if each.note] or [(last.by, last.note)]
        for name, note in notes:
            doc.labelled(f"{name}:", headline(note or "", _CLAIM_LENGTH))
    more = f"{evidence.left_out:,} more links are left out" if evidence.left_out else None
    missing = f"not found here: {', '.join(evidence.unresolved)}" if evidence.unresolved else None
    doc.prose(dotted([missing, more]), "warn")
    return doc.lines

"""The changes that a form is about. What is confirmed is what was shown, or the user is asked again."""

import asyncio
from collections.abc import Mapping, Sequence

from guildboard.core.base.doc import Doc, Line, Span
from guildboard.core.base.errors import GitError, NotFoundError
from guildboard.core.base.text import count, listed
from guildboard.core.details.code import moved_words, size_spans
from guildboard.core.git.changes import CodeChange
from guildboard.core.store.opened import Opened
from guildboard.core.work.checks import check_mark, checks_of
from guildboard.core.work.evidence import Evidence
from guildboard.core.work.reading import files_never_seen
from guildboard.tui.launch import Shared
from guildboard.tui.workbench.open_root import OpenRoot


class ShownCode:
    def __init__(self, root: OpenRoot, shared: Shared, targets: Sequence[Opened]) -> None:
        self._root = root
        self._output_key = shared.keymap.key("output")
        self._targets = targets
        ids = [each.row.id for each in targets]
        self.shown = {id: root.last_read[id] for id in ids if id in root.last_read}
        """By a request's id, in the order of the targets."""
        self._unseen_files: int | None = None
        self.trouble = ""

    async def open(self) -> str:
        """Find the changes for the form. Returns how any has moved since its diff was read."""
        read = self.shown
        await self._ask_git()
        return _moves({id: each.changes for id, each in read.items()}, self.shown)

    async def confirm(self) -> str:
        """Returns what git now says and the form did not, which the form then shows."""
        shown = self.shown
        await self._ask_git()
        return _moves({id: shown[id].changes if id in shown else [] for id in self.shown}, self.shown)

    def forget(self) -> None:
        """The user has decided on them as they are now."""
        for each in self._targets:
            self._root.last_read.pop(each.row.id, None)

    def lines(self) -> list[Line]:
        """What the form says of the code."""
        doc = Doc()
        for opened in self._targets:
            row, shown = opened.row, self.shown.get(opened.row.id)
            if shown and len(self._targets) == 1:
                self._describe(doc, opened, shown)
            for change in shown.changes if shown and len(self._targets) > 1 else ():
                doc.line((f"{row.id}  ", "link"), *_summary(change), check_mark(self._root.board.checks(row)))
        if self._unseen_files:
            doc.prose(f"▲ {count(self._unseen_files, 'file')} never on screen", "warn")
        doc.prose(self.trouble and f"▲ {self.trouble}", "bad")
        return doc.lines

    def _describe(self, doc: Doc, opened: Opened, shown: Evidence) -> None:
        for change in shown.changes:
            doc.line(*_summary(change))
            if change.certainty == "guessed" and change.commits:
                doc.prose(f"▲ a guess: {change.why}. An ok confirms it", "warn")
            others = list(dict.fromkeys(id or commit[:7] for commit, id in change.below))
            doc.labelled("merging it also brings in:", listed(others, 10))
        doc.prose(shown.in_git.lacks and f"▲ {shown.in_git.lacks}", "warn")
        if shown.in_git.has_nothing_to_merge:
            doc.prose("No change was found. An ok says that there is nothing to merge.", "warn")
        for check in checks_of(self._root.board, opened.row, shown.changes, self._root.board.code.latest):
            doc.line(check.words, (f"  {self._output_key} on its row shows the output", "faint"))
        now = self._root.code.about(opened)
        if now and now.heads != shown.heads:
            doc.prose(f"▲ {moved_words(shown.changes, now.changes)}", "bad")

    async def _ask_git(self) -> None:
        if not self._targets:
            return
        try:
            self.shown, self.trouble = await asyncio.to_thread(self._look), ""
        except NotFoundError:
            self.shown = {}
        except GitError as error:
            self.trouble = f"git cannot say whether the change has moved: {error}"

    def _look(self) -> dict[str, Evidence]:
        readable = (each for each in self._targets if each.parsed)
        found = {each.row.id: self._root.code.look(each, linking=False) for each in readable}
        if self._unseen_files is None or _heads(found) != _heads(self.shown):
            self._unseen_files = sum(files_never_seen(self._root.location, each) for each in found.values())
        return found


def _heads(found: Mapping[str, Evidence]) -> dict[str, list[str]]:
    return {id: each.heads for id, each in found.items()}


def _summary(change: CodeChange) -> list[Span]:
    files: Span = (f"  {count(len(change.files), 'file')}", "faint")
    return [(change.label, "link"), files, *size_spans(change.files)]


def _moves(before: Mapping[str, Sequence[CodeChange]], now: Mapping[str, Evidence]) -> str:
    moved = [
        f"{id}: {moved_words(changes, now[id].changes)}"
        for id, changes in before.items()
        if id in now
        and [(each.head, each.commits) for each in now[id].changes]
        != [(each.head, each.commits) for each in changes]
    ]
    return "\n".join([*moved, "You have not read it as it is now, so nothing was written."]) if moved else ""

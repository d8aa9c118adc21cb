"""The changes that a form is about. What is confirmed is what was shown, or the user is asked again."""

import asyncio
from collections.abc import Sequence

from guildboard.core.code.evidence import Evidence
from guildboard.core.code.reading import files_never_seen
from guildboard.core.code_state import CodeChange
from guildboard.core.details.code import moved_words, size_spans
from guildboard.core.doc import Doc
from guildboard.core.errors import ConflictError, GitError, NotFoundError
from guildboard.core.spans import Line, Span
from guildboard.core.store.opened import Opened
from guildboard.core.text import count
from guildboard.tui.workbench.open_root import OpenRoot


class ShownCode:
    def __init__(self, root: OpenRoot, targets: Sequence[Opened]) -> None:
        self._root = root
        self._targets = targets
        self._shown = {
            each.row.id: root.last_read[each.row.id] for each in targets if each.row.id in root.last_read
        }
        self._unseen_files: int | None = None
        self._trouble = ""

    def changes(self, id: str | None) -> Sequence[CodeChange]:
        return self._shown[id].changes if id in self._shown else ()

    async def ask_git(self) -> None:
        """Raises `ConflictError` if a change is no longer the one that was shown, which it then replaces."""
        if not self._targets:
            return
        before = self._shown
        try:
            self._shown, self._trouble = await asyncio.to_thread(self._look), ""
        except NotFoundError:
            self._shown = {}
        except GitError as error:
            self._trouble = f"git cannot say whether the change has moved: {error}"
        moved = [
            f"{id}: {moved_words(before[id], now)}"
            for id, now in self._shown.items()
            if id in before and now.heads != before[id].heads
        ]
        if moved:
            raise ConflictError(
                "\n".join([*moved, "You have not read it as it is now, so nothing was written."])
            )

    def forget(self) -> None:
        """The user has decided on them as they are now."""
        for each in self._targets:
            self._root.last_read.pop(each.row.id, None)

    def lines(self) -> list[Line]:
        doc = Doc()
        for id, evidence in self._shown.items():
            for change in evidence.changes:
                whose: Span = (f"{id}  " if len(self._targets) > 1 else "", "link")
                files: Span = (f"  {count(len(change.files), 'file')}", "faint")
                doc.line(whose, (change.label, "link"), files, *size_spans(change.files))
        if self._unseen_files:
            doc.prose(f"▲ {count(self._unseen_files, 'file')} never on screen", "warn")
        for opened in self._targets if len(self._targets) == 1 else ():
            shown, now = self._shown.get(opened.row.id), self._root.code.about(opened)
            if shown and now and now.heads != shown.heads:
                doc.prose(f"▲ {moved_words(shown, now)}", "bad")
        doc.prose(self._trouble and f"▲ {self._trouble}", "bad")
        return doc.lines

    def _look(self) -> dict[str, Evidence]:
        found = {each.row.id: self._root.code.look(each, linking=False) for each in self._targets}
        heads = [{id: each.heads for id, each in known.items()} for known in (found, self._shown)]
        if self._unseen_files is None or heads[0] != heads[1]:
            self._unseen_files = sum(files_never_seen(self._root.location, each) for each in found.values())
        return found

"""The changes that a form is about. What is confirmed is what was shown, or the user is asked again."""

import asyncio
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from guildboard.core.actions.action import Action, CodeAtHand
from guildboard.core.actions.merge import MERGE
from guildboard.core.code.evidence import Evidence, guild_prefixes
from guildboard.core.code.reading import files_never_seen
from guildboard.core.commands.rules import required_checks
from guildboard.core.details.code import moved_words, size_spans
from guildboard.core.doc import Doc
from guildboard.core.errors import ConflictError, GitError, NotFoundError
from guildboard.core.spans import Line, Span
from guildboard.core.store.opened import Opened
from guildboard.core.text import count, listed
from guildboard.core.views.checks import check_mark, checks_of, unmet_checks
from guildboard.core.views.in_git import delivery, why_not_accepted
from guildboard.core.views.rounds import next_rounds
from guildboard.tui.launch import Shared
from guildboard.tui.workbench.open_root import OpenRoot


class ShownCode:
    def __init__(
        self, root: OpenRoot, shared: Shared, action: Action[Any], targets: Sequence[Opened]
    ) -> None:
        self._root = root
        self._session = shared.launch.session
        self._output_key = shared.keymap.key("output")
        self._action = action
        self._targets = targets = targets if action.with_code else ()
        self.doubts: list[str] = []
        """What speaks against a merge."""
        self._shown = {
            each.row.id: root.last_read[each.row.id] for each in targets if each.row.id in root.last_read
        }
        on_screen = filter(None, (delivery(root.board, each.row) for each in targets))
        self._heads_on_screen = {change.head for each in on_screen for change in each.changes}
        self._unseen_files: int | None = None
        self._trouble = ""

    @property
    def is_a_surprise(self) -> bool:
        """Whether a merge has doubts, or a commit other than the one that its row stood for."""
        heads = {head for each in self._shown.values() for head in each.heads}
        return self._action is MERGE and (bool(self.doubts) or not heads <= self._heads_on_screen)

    def put_into(self, answers: Mapping[str, str], id: str | None) -> Mapping[str, str]:
        """The answers for one request, with its changes as they were shown."""
        if not (self._action.with_code and id in self._shown):
            return answers
        before = takewhile(lambda each: each != id, (each.row.id for each in self._targets))
        earlier = [head for each in before if each in self._shown for head in self._shown[each].heads]
        own, shown = self._session.settings.commands.get("merge"), self._shown[id]
        code = CodeAtHand(shown.changes, str(shown.repository.top), earlier, own.run if own else ())
        return self._action.with_code(answers, code)

    async def ask_git(self, *, confirming: bool = True) -> None:
        """Raises `ConflictError` if a change is no longer the one that was shown, which it then replaces."""
        if not self._targets:
            return
        before = self._shown
        try:
            self._shown, self._trouble = await asyncio.to_thread(self._look), ""
        except NotFoundError:
            self._shown = {}
        except GitError as error:
            if self._action is MERGE:
                raise
            self._trouble = f"git cannot say whether the change has moved: {error}"
        moved = [
            f"{id}: {moved_words(before[id], now)}"
            for id, now in self._shown.items()
            if id in before and now.heads != before[id].heads
        ]
        doubted, self.doubts = self.doubts, list(self._doubts()) if self._action is MERGE else []
        if not moved and confirming and (new := [each for each in self.doubts if each not in doubted]):
            raise ConflictError("\n".join(new))
        if moved:
            raise ConflictError(
                "\n".join([*moved, "You have not read it as it is now, so nothing was written."])
            )

    def forget(self) -> None:
        """The user has decided on them as they are now."""
        for each in self._targets:
            self._root.last_read.pop(each.row.id, None)

    def lines(self) -> list[Line]:
        doc, several = Doc(), len(self._targets) > 1
        for doubt in self.doubts:
            doc.prose(f"▲ {doubt}", "bad")
        for row in (each.row for each in self._targets if each.row.id in self._shown):
            changes = self._shown[row.id].changes
            for change in changes:
                whose: Span = (f"{row.id}  " if several else "", "link")
                files: Span = (f"  {count(len(change.files), 'file')}", "faint")
                mark = [check_mark(self._root.board, row)] if several else []
                doc.line(whose, (change.label, "link"), files, *size_spans(change.files), *mark)
            for check in () if several else checks_of(self._root.board, row, changes):
                doc.line(check.words, (f"  {self._output_key} on its row shows the output", "faint"))
        if several and self._action is MERGE:
            own = self._session.settings.commands.get("merge")
            into = f"git merge --no-ff, into {self._root.board.snapshot.code.trunk}"
            doc.labelled("runs, for each:", shlex.join(own.run) if own else into)
        if self._unseen_files:
            doc.prose(f"▲ {count(self._unseen_files, 'file')} never on screen", "warn")
        for opened in self._targets if len(self._targets) == 1 else ():
            shown, now = self._shown.get(opened.row.id), self._root.code.about(opened)
            if shown and now and now.heads != shown.heads:
                doc.prose(f"▲ {moved_words(shown, now)}", "bad")
        doc.prose(self._trouble and f"▲ {self._trouble}", "bad")
        return doc.lines

    def _doubts(self) -> Iterator[str]:
        required = required_checks(self._session.settings, self._root.location.config_path)
        for opened in (each for each in self._targets if each.row.id in self._shown):
            row, shown = opened.as_it_is().row, self._shown[opened.row.id]
            own = guild_prefixes(shown.repository, self._root.location)
            records = [
                file.path for each in shown.changes for file in each.files if file.path.startswith(own)
            ]
            later = [each.id for each in next_rounds(self._root.board, row)]
            found = [
                why_not_accepted(row, shown.delivery),
                records and f"it changes the guild's own files: {listed(records)}",
                later and f"a later round follows it: {listed(later)}",
                *unmet_checks(self._root.board, row, shown.changes, required),
                *(each for change in shown.changes for each in change.cautions),
            ]
            yield from (
                f"{row.id}: {each}" if len(self._targets) > 1 else f"{each}" for each in found if each
            )

    def _look(self) -> dict[str, Evidence]:
        readable = (each for each in self._targets if each.parsed)
        found = {each.row.id: self._root.code.look(each, linking=False) for each in readable}
        heads = [{id: each.heads for id, each in known.items()} for known in (found, self._shown)]
        if self._unseen_files is None or heads[0] != heads[1]:
            self._unseen_files = sum(files_never_seen(self._root.location, each) for each in found.values())
        return found

"""The changes since a commit, and the other worktrees."""

import asyncio
from collections.abc import Sequence

from guildboard.core.doc import Doc
from guildboard.core.errors import NotFoundError
from guildboard.core.history.changes import ALARMING, CHANGE_KINDS, Changes, Comparison
from guildboard.core.history.past import repository_of
from guildboard.core.kernel import Envelope
from guildboard.core.reports import envelope_text
from guildboard.core.reports.changes import changes_envelope, changes_report, edit_words, remarks, title_of
from guildboard.core.reports.report import Report
from guildboard.core.rows.row import Row
from guildboard.core.spans import Line, separated
from guildboard.core.store.root import Commit, Root
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.text import headline
from guildboard.core.user.registry import add_root
from guildboard.tui.dialogs.options import Option, matching
from guildboard.tui.dialogs.picker import Picker
from guildboard.tui.dialogs.prompt import Prompt
from guildboard.tui.dialogs.stack import DialogStack
from guildboard.tui.dialogs.text_dialog import TextDialog
from guildboard.tui.launch import Shared

_MOST_OF_A_KIND = 500
_OFFERS = {"follow": "go to a record", "copy_id": "copy as Markdown"}


async def show_changes(
    dialogs: DialogStack, shared: Shared, snapshot: Snapshot, revision: str
) -> Row | Report | None:
    """Returns the record to go to, or the report to copy."""
    session = shared.launch.session

    def compare() -> Changes:
        repository = repository_of(snapshot.root)
        return Comparison(repository, repository.commit(revision), snapshot.root, session.clock).changes(
            snapshot
        )

    dialogs.flash("comparing…")
    found = await asyncio.to_thread(compare)
    dialogs.flash("")
    status = snapshot.envelope(session.clock(), session.window)
    report = changes_report(found, status, session)
    lines = _lines(found, changes_envelope(found, status, session))
    answer = await dialogs.ask(TextDialog(shared, report.title, lambda: lines, _OFFERS, opener="changes"))
    if answer != "follow":
        return report if answer else None
    options = [
        Option(change.key, change.row, f"{change.how} · {headline(change.row.title, 120)}")
        for change in found.items
        if change.row and change.how != "removed"
    ]
    if not options:
        raise NotFoundError("none of them is a record that could be shown")
    return await dialogs.ask(Picker(shared.span_styles, "Go to", options))


def _lines(found: Changes, envelope: Envelope) -> list[Line]:
    doc = Doc()
    doc.line(*separated(envelope_text.judgement(envelope, named=1)))
    for remark in remarks(found):
        doc.prose(remark, "warn" if envelope.alert else "faint")
    for how in CHANGE_KINDS:
        changes = [change for change in found.items if change.how == how]
        if changes:
            cut = f"{_MOST_OF_A_KIND} of " if len(changes) > _MOST_OF_A_KIND else ""
            doc.heading(f"{how.capitalize()} · {cut}{len(changes):,}")
        for change in changes[:_MOST_OF_A_KIND]:
            alarming = how in ALARMING
            name = f"{'▲' if alarming else ' '} {change.key} "
            doc.line((name, "bad" if alarming else "title"), headline(title_of(change), 120), hang=4)
            for edit in change.edits:
                doc.prose(edit_words(edit), "faint" if edit.dropped_on_save else "warn", indent=4)
    return doc.lines


def commit_options(commits: Sequence[Commit], prefix: str = "") -> list[Option[str]]:
    return [Option(f"{prefix}{commit.label}", commit.id, headline(commit.subject, 120)) for commit in commits]


async def choose_revision(
    dialogs: DialogStack, shared: Shared, title: str, commits: Sequence[Commit]
) -> str | None:
    recent = commit_options(commits)

    def options(text: str) -> list[Option[str]]:
        typed = [Option(text.strip(), text.strip(), "as git understands it")] if text.strip() else []
        return [*matching(recent, text), *typed]

    return await dialogs.ask(Picker(shared.span_styles, title, options, "a recent commit, a branch or a tag"))


async def register(dialogs: DialogStack, shared: Shared, suggestion: str, root: Root) -> None:
    def add(name: str) -> str:
        add_root(name, root)
        return name

    if name := await dialogs.ask(Prompt(shared.span_styles, "Register it under the name", suggestion, add)):
        dialogs.flash(f"registered {name}; `guildboard --all` shows every root", "good")

"""Help: the keys for this row and pane, then all the others. It can be searched, and has the guide."""

from collections.abc import Collection, Mapping, Sequence

from guildboard.core.base.doc import Doc, Line, Span, unstyled
from guildboard.core.base.text import fold
from guildboard.core.views.query import KEYS
from guildboard.tui.dialogs.dialog import TextDialog
from guildboard.tui.keys import FORM_KEYS, Keymap, needs_kitty
from guildboard.tui.launch import Shared

_STEPS = {
    "Let agents join": "`guildboard agents` writes into AGENTS.md how they join, start, ask and complete.",
    "Set up": '{palette}, then "Add a recipe", runs the tests or starts an agent for you.',
    "Hand out a task": "{new} makes a request. Fill in `after` if it must wait for another one.",
    "Answer": "A row that reads `asks` is a question, and {reply} answers it.",
    "Read": "On a row that reads `check`, {diff} shows the change. {note} remarks on a line.",
    "Send back, or accept": "{review} gives the verdict. A rejection also makes the next round.",
    "See the tests": "Their result is on the row, and {output} shows what they printed.",
    "Merge": "On a row that reads `merge`, {merge} merges the commit that you accepted, if it passes.",
    "Push": "{push} shows the commits that the remote lacks, and pushes them. {fetch} fetches.",
}


class HelpDialog(TextDialog):
    """It answers when the user wants to search it."""

    def __init__(self, shared: Shared, here: Mapping[str, str], commands: Collection[str]) -> None:
        self._whole, self._other = _help_lines(shared.keymap, here, commands), _guide_lines(shared.keymap)
        self._words = ""
        offers = {"filter": "search", "switch": "keys or guide"}
        super().__init__(shared, "Help", lambda: _narrowed(self._whole, self._words), offers, "help")

    def take_command(self, command: str) -> bool:
        if command == "switch":
            self._whole, self._other = self._other, self._whole
            self.find("")
        return command == "switch" or super().take_command(command)

    def find(self, words: str) -> None:
        self._words = words
        title: list[Span] = [("Help", "heading"), (words and f" · /{words}", "accent")]
        self.border_title = self.span_styles.content(title)
        self._text.go_to(0)
        self.tick()


def _narrowed(lines: Sequence[Line], query: str) -> Sequence[Line]:
    """The lines that have every word, there or in their heading."""
    if not (words := fold(query).split()):
        return lines
    doc, heading, shown = Doc(), "", ""
    for line in lines:
        if line.starts_entry:
            heading = unstyled(line.spans)
        elif line.spans and all(word in fold(f"{heading} {unstyled(line.spans)}") for word in words):
            if shown != heading:
                doc.heading(shown := heading)
            doc.lines.append(line)
    return doc.lines or [Line((("Nothing matches.", "faint"),))]


def _guide_lines(keymap: Keymap) -> list[Line]:
    doc, keys = Doc(), {name: keymap.key(name) or name for name in keymap.bindings}
    for number, (step, text) in enumerate(_STEPS.items(), 1):
        doc.heading(f"{number}. {step}")
        doc.prose(text.format_map(keys))
    return doc.lines


def _help_lines(keymap: Keymap, here: Mapping[str, str], commands: Collection[str]) -> list[Line]:
    doc = Doc()
    doc.heading("Marks")
    marks = "• new since you last looked   ■ marked   » about to be written   ↳ has left this list"
    doc.prose(f"{marks}   ▲ an alert or an early warning   ? an open question")
    doc.heading("The envelope")
    doc.prose("The bar at the bottom says how old and how complete this view is, and who holds the lock.")
    _list_keys(doc, keymap, {name: "" for name in ("refresh", "sources", "lock") if name in commands})
    groups = {name: {str(each.id): "" for each in bindings} for name, bindings in keymap.groups.items()}
    for group, labels in {"Here": here, **groups}.items():
        if offered := {name: label for name, label in labels.items() if name in commands}:
            doc.heading(group)
            _list_keys(doc, keymap, offered)
    if "actions" not in commands:
        return doc.lines
    doc.heading("In a form")
    for key, text in FORM_KEYS.items():
        doc.line((f"{key:<16} ", "accent"), text, hang=17)
    doc.heading("Filter")
    doc.prose('Words, "phrases" and key:value terms must all hold. A minus negates; commas mean or.')
    doc.labelled("keys:", ", ".join(KEYS))
    doc.labelled("example:", "state:pending -from:ada since:2d is:new @saved")
    return doc.lines


def _list_keys(doc: Doc, keymap: Keymap, labels: Mapping[str, str]) -> None:
    for name, label in labels.items():
        keys = keymap.keys(name)
        needs = any(map(needs_kitty, keys))
        doc.line(
            (f"{' '.join(keys) or 'palette':<16} ", "accent" if keys else "faint"),
            label.capitalize() or keymap.bindings[name].description,
            (" (needs a terminal with kitty's keyboard protocol)" if needs else "", "warn"),
            hang=17,
        )

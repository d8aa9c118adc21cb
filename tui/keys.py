"""Every key, declared once. Dispatch, the footer, help, the palette and the reference all come from here."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from guildboard.core.errors import BadConfigError
from guildboard.core.user.settings import settings_path

PANES = ("Needs me", "Requests", "Issues", "Inbox", "Plays", "Reviews", "Activity", "Directory")


class Binding(NamedTuple):
    id: str
    keys: str
    """Separated by spaces. Empty for a command that only the palette offers, until the user binds it."""
    help: str


GROUPS: dict[str, tuple[Binding, ...]] = {
    "Panes": (
        *(Binding(f"pane_{n}", str(n), name) for n, name in enumerate(PANES)),
        Binding("previous_pane", "[ shift+tab", "Previous pane"),
        Binding("next_pane", "] tab", "Next pane"),
        Binding("switch", "t", "Switch the pane: my mail or all, reviews or findings, directory parts"),
        Binding("zoom", "z", "Zoom the list or the detail"),
    ),
    "Moving": (
        Binding("down", "j down", "Down"),
        Binding("up", "k up", "Up"),
        Binding("top", "g home", "To the top"),
        Binding("bottom", "G end", "To the bottom"),
        Binding("page_down", "ctrl+d pagedown", "Half a page down"),
        Binding("page_up", "ctrl+u pageup", "Half a page up"),
        Binding("detail_down", "J", "Scroll the detail down, from the list"),
        Binding("detail_up", "K", "Scroll the detail up, from the list"),
        Binding("open", "enter", "Into the detail"),
        Binding("leave", "escape", "Back out: the detail, the zoom, marks, then the filter"),
    ),
    "Finding": (
        Binding("filter", "/", "Filter this pane"),
        Binding("follow", "f", "Follow a reference"),
        Binding("links", "F", "Choose among all references and backlinks"),
        Binding("back", "backspace", "Go back to where you followed from"),
        Binding("palette", "ctrl+p", "Commands, and jump to any record"),
        Binding("copy_id", "y", "Copy the id"),
        Binding("save_filter", "", "Save this filter under a name"),
        Binding("mark_seen", "", "Clear the marks on what is new"),
    ),
    "Acting": (
        Binding("approve", "a", "Approve a request"),
        Binding("deny", "d", "Deny or fail a request, defer an issue, suspend a play, dismiss a finding"),
        Binding("start", "s", "Execute a request, start or reopen an issue, resume a play or review"),
        Binding("close", "c", "Complete a request, resolve an issue or finding, conclude a play or review"),
        Binding("review", "v", "Review a request"),
        Binding("note", "n", "Add a note to an issue, a move to a play, an entry to a review"),
        Binding("promote", "P", "Promote an issue to a request"),
        Binding("reply", "R", "Reply to a message"),
        Binding("mark_read", "m", "Mark this message read, or the marked ones"),
        Binding("mark_all_read", "M", "Mark all shown messages of this inbox read"),
        Binding("mark", "space", "Mark this row, to act on several at once"),
        Binding("actions", "x", "Every action for this row, and new records"),
        Binding("actor", "", "Act as someone else"),
    ),
    "The view": (
        Binding("refresh", "r", "Read every byte again"),
        Binding("pause", "p", "Pause or resume automatic reading"),
        Binding("sources", "e", "Sources, omissions and problem files"),
        Binding("lock", "L", "The lock and its recent holders"),
        Binding("copy_markdown", "", "Copy this view as Markdown"),
        Binding("copy_json", "", "Copy this view as JSON"),
        Binding("save_view", "", "Save this view as a Markdown or JSON file"),
        Binding("theme", "", "Change the theme"),
        Binding("help", "?", "Help"),
        Binding("quit", "q", "Quit"),
    ),
}
BINDINGS = {binding.id: binding for group in GROUPS.values() for binding in group}

FORM_KEYS = {
    "enter": "Submit, which is the confirmation",
    "esc": "Close, and keep the draft",
    "tab shift+tab": "Next and previous field",
    "ctrl+j": "New line",
    "ctrl+o": "Edit this text in $VISUAL or $EDITOR",
    "← → a-z": "Pick a choice; space adds to or takes from a list",
    "ctrl+y": "Copy the gate command, when one is offered",
}

_NAMED = (
    "space|enter|escape|tab|backspace|delete|insert|home|end|pageup|pagedown|up|down|left|right|f[0-9]{1,2}"
)
_KEY = re.compile(rf"(?:(?:ctrl|alt|shift)\+)*(?:\S|{_NAMED})")
_SHORT = {"escape": "esc", "backspace": "bksp"}


class Keymap:
    def __init__(self, overrides: Mapping[str, str | Sequence[str]]) -> None:
        """A key that the user binds is taken from whatever had it. Raises `BadConfigError`."""
        own = {name: _keys(name, given) for name, given in overrides.items()}
        self._commands = {
            key: each.id for each in BINDINGS.values() if each.id not in own for key in each.keys.split()
        }
        claimed: dict[str, str] = {}
        for name, key in ((name, key) for name, keys in own.items() for key in keys):
            if claimed.setdefault(key, name) != name:
                raise BadConfigError(
                    f"{settings_path()}: `keys.{name}`: {key} is also bound to {claimed[key]}"
                )
        self._commands |= claimed

    def command(self, key: str, character: str | None) -> str | None:
        return self._commands.get(key) or (
            None if "+" in key.removeprefix("shift+") else self._commands.get(character or "")
        )

    def keys(self, command: str) -> list[str]:
        return [_SHORT.get(key, key) for key, bound in self._commands.items() if bound == command]

    def key(self, command: str | None) -> str:
        return next(iter(self.keys(command or "")), "")


def _keys(name: str, given: str | Sequence[str]) -> list[str]:
    where = f"{settings_path()}: `keys.{name}`"
    if name not in BINDINGS:
        raise BadConfigError(f"{where}: no such command; there are {', '.join(BINDINGS)}")
    words = re.split(r"(?<=\S),\s*|\s+", given.strip()) if isinstance(given, str) else given
    keys = [word if len(word) == 1 else re.sub("^esc$", "escape", word.lower()) for word in words if word]
    for key in keys:
        if not _KEY.fullmatch(key) or key == "ctrl+c":
            raise BadConfigError(f"{where}: {key} is not a key that can be bound, such as a, G, ctrl+r or f5")
    return keys

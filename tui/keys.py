"""Every key, declared once. Dispatch, the footer, help, the palette and the reference all come from here."""

import re
import shlex
from collections.abc import Mapping, Sequence

from textual import events
from textual.binding import Binding

from guildboard.core.base.errors import SettingError
from guildboard.core.user.files import mistake
from guildboard.core.user.settings import UserCommand, settings_path
from guildboard.tui.inputs import typed_text
from guildboard.tui.panes.deck import PANES


def _command(id: str, keys: str, description: str, action: str | None = None) -> Binding:
    """`keys` are separated by spaces. With none, only the palette offers it until the user binds it."""
    return Binding(keys, action or id, description, id=id)


def _move(id: str, keys: str, description: str) -> Binding:
    return _command(id, keys, description, f"move('{id}')")


def _act(id: str, keys: str, description: str) -> Binding:
    """Starts whichever of the row's actions declares this id as its key."""
    return _command(id, keys, description, f"act('{id}')")


GROUPS: dict[str, tuple[Binding, ...]] = {
    "Panes": (
        *(
            _command(f"pane_{n}", str(n) if n < 10 else "", pane.name, f"pane({n})")
            for n, pane in enumerate(PANES)
        ),
        _command("previous_pane", "[ shift+tab", "Previous pane"),
        _command("next_pane", "] tab", "Next pane"),
        _command(
            "switch",
            "t",
            "Switch the pane: earlier rounds; mine, all or sent mail; reviews or findings; a span of time",
        ),
        _command("order", "o", "Change the order of the list"),
        _command("zoom", "z", "Zoom the list or the detail"),
    ),
    "Moving": (
        _move("down", "j down", "Down"),
        _move("up", "k up", "Up"),
        _move("top", "g home", "To the top"),
        _move("bottom", "G end", "To the bottom"),
        _move("page_down", "ctrl+d pagedown", "Half a page down"),
        _move("page_up", "ctrl+u pageup", "Half a page up"),
        _command("detail_down", "J", "Scroll the detail down, from the list"),
        _command("detail_up", "K", "Scroll the detail up, from the list"),
        _command("next_entry", "}", "To the detail's next entry, or the next hit of a search"),
        _command("previous_entry", "{", "To the one before"),
        _command("open", "enter", "Into the detail; in Team and Digest, to the record"),
        _command("leave", "escape", "Back out: the detail, the zoom, marks, then the filter"),
    ),
    "Finding": (
        _command("filter", "/", "Filter this pane, or search the detail"),
        _command("search", "S", "Search every record"),
        _command("follow", "f", "Follow a reference"),
        _command("links", "F", "Choose among all references and backlinks"),
        _command("thread", "T", "The thread: everything linked to this record"),
        _command("diff", "D", "This record's change, as a diff"),
        _command("output", "O", "The output of your commands on this record, such as its tests"),
        _command("back", "backspace", "Go back to where you followed from"),
        _command("palette", "ctrl+p", "Commands, and jump to any record"),
        _command("copy_id", "y", "Copy the id"),
        _command("save_filter", "", "Save this filter under a name"),
        _command("mark_seen", "", "Clear the marks on what is new"),
    ),
    "In the diff": (
        _command("more_context", "=", "Show more lines around the hunks of this file"),
        _command("white_space", "w", "Hide or show changes of white space"),
        _command("next_commit", ">", "The next commit by itself, and after the last the whole change"),
        _command("previous_commit", "<", "The commit before"),
        _command("whole_note", "i", "The whole of the agent's note, and every file"),
        _command("pager", "|", "Hand it to your git pager"),
    ),
    "Acting": (
        _act("approve", "a", "Approve a request"),
        _act(
            "deny", "d", "Deny or fail a request, defer an issue, suspend a play or review, dismiss a finding"
        ),
        _act("start", "s", "Execute a request, start or reopen an issue, resume a play or review"),
        _act(
            "close",
            "c",
            "Complete a request, resolve an issue or finding, conclude a play or review, deliver a delta",
        ),
        _act("review", "v", "Review a request"),
        _command("assign", "W", "Say which change is this request's, or that it has no code"),
        _command("merge", "I", "Merge a request's change into the trunk"),
        _command("revert", "", "Revert a request's merged change"),
        _command("fetch", "ctrl+f", "Fetch from the trunk's remote"),
        _command("push", "U", "Push the trunk, or first bring in what its remote has gained"),
        _act("note", "n", "Add a note to an issue, a move to a play, an entry to a review"),
        _act("promote", "P", "Promote an issue to a request"),
        _act("reply", "R", "Reply to a message, or write to a request's executor"),
        _act("follow_up", "N", "Follow a request up with a new one"),
        _act("abort", "A", "Abort an approved or executing request"),
        _command("new", "+", "A new record of this pane's kind"),
        _act("mark_read", "m", "Mark this message read, or the marked ones"),
        _command("mark_all_read", "M", "Mark all shown messages of this inbox read"),
        _command("snooze", "Z", "Snooze a row of Needs me, or wake it"),
        _command("edit", "E", "Open a broken file in $EDITOR, at its line"),
        _command("mark", "space", "Mark this row, to act on several at once; in the diff, a file as read"),
        _command("actions", "x", "Every action for this row, and new records"),
        _command(
            "undo", "u", "Take back the newest action that is still waiting, or a merge that has not landed"
        ),
        _command("unwritten", "!", "Deal with a write that failed or was overwritten"),
        _command("actor", "", "Act as someone else"),
    ),
    "The view": (
        _command("refresh", "r", "Refresh: read every source again"),
        _command("pause", "p", "Pause or resume automatic reading"),
        _command("sources", "e", "Sources, omissions and problem files"),
        _command("lock", "L", "The lock and its recent holders"),
        _command("changes", "C", "What changed since the last git commit"),
        _command("changes_since", "", "What changed since another commit"),
        _command("past", "", "Show the root as of a commit"),
        _command("copy_markdown", "", "Copy this view as Markdown"),
        _command("copy_json", "", "Copy this view as JSON"),
        _command("save_view", "", "Save this view as a Markdown or JSON file"),
        _command("settings", "", "Open the settings in your editor"),
        _command("recipe", "", "Add a recipe: run the tests, start an agent, push to a phone"),
        _command("agents", "", "Write the agents' instructions into AGENTS.md"),
        _command("tidy", "", "Tidy up: remove our worktrees and branches whose work is merged"),
        _command("brief", "", "Edit the standing brief, which each new request gets"),
        _command("trunk", "", "Choose the trunk, on which work lands"),
        _command("theme", "", "Change the theme"),
        _command("redraw", "ctrl+l", "Draw the whole screen again"),
        _command("suspend", "ctrl+z", "Suspend; `fg` resumes"),
        _command("help", "?", "Help"),
        _command("quit", "q", "Quit"),
    ),
}
BINDINGS = {str(binding.id): binding for group in GROUPS.values() for binding in group}

FORM_KEYS = {
    "enter": "Submit, which is the confirmation",
    "ctrl+g": "Submit after a warning, or merge without waiting for the tests",
    "esc": "Close, and keep the draft",
    "tab shift+tab": "Next and previous field",
    "ctrl+j": "New line",
    "ctrl+r": "Clear the draft, and start again",
    "ctrl+o": "Edit this text in $VISUAL or $EDITOR",
    "ctrl+p": "Pick the request to wait for, in `after`",
    "ctrl+t": "Unfold the rare fields",
    "← → a-z": "Pick a choice; space adds to or takes from a list",
    "ctrl+y": "Copy the gate command, when one is offered",
}

_NAMED = "space|enter|escape|tab|backspace|delete|insert|home|end|pageup|pagedown|up|down|left|right"
_KEY = re.compile(rf"((?:(?:ctrl|alt|shift)\+)*)(\S|{_NAMED}|f(?:[1-9]|1[0-9]|2[0-4]))")
_SHORT = {"escape": "esc", "backspace": "bksp"}
_CONTROL_SYMBOLS = {
    "underscore": "_",
    "backslash": "\\",
    "right_square_bracket": "]",
    "circumflex_accent": "^",
}
"""Textual's names for the symbols that make a control character."""
_SAME_BYTE = {"ctrl+_": "ctrl+/", "ctrl+@": "ctrl+space"}
_NEEDS_KITTY = re.compile(
    r"(?:.*ctrl\+shift\+.|alt\+ctrl\+.|ctrl\+[^a-gj-ln-z/\\\]^]|(?!alt\+\w+$).*\+(?:enter|escape|backspace))"
    r"|.*ctrl\+(?:shift\+)?tab|.*shift\+space"
)


class Keymap:
    def __init__(
        self, overrides: Mapping[str, str | Sequence[str]], commands: Mapping[str, UserCommand] = {}
    ) -> None:
        """A key that the user binds is taken from whatever had it. Raises `BadConfigError`."""
        yours = tuple(
            _command(f"command:{name}", "", f"{name}: {shlex.join(each.run)}", f"user_command('{name}')")
            for name, each in commands.items()
        )
        self.groups = {**GROUPS, "Your commands": yours}
        self.bindings = {**BINDINGS, **{str(each.id): each for each in yours}}
        usual = {name: binding.key.split() for name, binding in BINDINGS.items() if name not in overrides}
        self._commands = {key: name for name, keys in usual.items() for key in keys}
        wanted: list[tuple[tuple[str, ...], str, str | Sequence[str]]]
        wanted = [(("keys", name), name, given) for name, given in overrides.items()]
        own = {name: each.key for name, each in commands.items() if each.key}
        wanted += [(("commands", name, "key"), f"command:{name}", key) for name, key in own.items()]
        claimed: dict[str, str] = {}
        for place, name, given in wanted:
            try:
                if name not in self.bindings:
                    raise ValueError(f"no such command; there are {', '.join(self.bindings)}")
                for key in _keys(given):
                    if claimed.setdefault(key, name) != name:
                        raise ValueError(f"{key} is also bound to {claimed[key]}")
            except ValueError as error:
                raise mistake(settings_path(), SettingError(place, str(error))) from None
        self._commands |= claimed

    def take_over(self, other: "Keymap") -> None:
        """Every screen and dialog holds this one object."""
        vars(self).update(vars(other))

    def acts(self, command: str) -> bool:
        """Whether the user may already be typing an answer when it is refused."""
        return self.bindings[command] in (*GROUPS["Acting"], *self.groups["Your commands"])

    def command(self, event: events.Key) -> str | None:
        if (text := typed_text(event)) and not text.isspace():
            return self._commands.get(text)
        modifiers, base = re.findall(r"(?s)((?:\w+\+)*)(.+)", event.key)[0]
        return self._commands.get(_spelled(modifiers, _CONTROL_SYMBOLS.get(base, base)))

    def keys(self, command: str) -> list[str]:
        return [_SHORT.get(key, key) for key, bound in self._commands.items() if bound == command]

    def key(self, command: str | None) -> str:
        return next(iter(self.keys(command or "")), "")


def needs_kitty(key: str) -> bool:
    """Whether only a terminal with the kitty keyboard protocol can tell this key from another."""
    return _NEEDS_KITTY.fullmatch(key) is not None


def _spelled(modifiers: str, base: str) -> str:
    """One spelling for each key: `shift+a` is `A`."""
    held = sorted(set(filter(None, modifiers.split("+"))))
    if "shift" in held and "ctrl" not in held and len(base) == 1 and base.isalpha():
        held.remove("shift")
        base = base.upper()
    key = "+".join([*held, base])
    return _SAME_BYTE.get(key, key)


def _keys(given: str | Sequence[str]) -> list[str]:
    words = re.split(r"(?<=\S),\s*|\s+", given.strip()) if isinstance(given, str) else given
    keys = []
    for word in filter(None, words):
        found = _KEY.fullmatch(word if len(word) == 1 else re.sub("^esc$", "escape", word.lower()))
        key = _spelled(found[1], found[2]) if found else ""
        if key in ("", "ctrl+c"):
            raise ValueError(f"{word} is not a key that can be bound, such as a, G, ctrl+r or f5")
        if re.fullmatch(r"(?:alt\+)?shift\+.", key):
            raise ValueError(f"{word} depends on the keyboard; write the character that it types")
        keys.append(key)
    return keys

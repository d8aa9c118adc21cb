"""The one form that confirms every write. Its fields come from the action's declaration."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll

from guildboard.core.actions.fields import ChoiceField, Field, Situation, WordField
from guildboard.core.base.doc import Line, Role, Span, in_lines
from guildboard.core.base.errors import GuildboardError, RefusedError
from guildboard.core.base.text import count
from guildboard.core.prose.code import split_commits
from guildboard.core.prose.ids import SO_FAR, without_brief
from guildboard.core.user.unsent import Draft
from guildboard.tui.dialogs.dialog import Dialog
from guildboard.tui.dialogs.picker import Option, Picker
from guildboard.tui.launch import Shared
from guildboard.tui.outside import edit_text
from guildboard.tui.spans import SpanStyles
from guildboard.tui.widgets.editor import TALLEST, Editor
from guildboard.tui.widgets.segment_bar import BarItem, Chips, SegmentBar, hint
from guildboard.tui.widgets.text_view import TextView

RECONFIRM = "ctrl+g"
_RESTORED = Line(
    (("↻ this has what you wrote earlier; ", "warn"), ("ctrl+r", "heading"), (" clears it", "warn"))
)
_SCROLL_LINES = {"pagedown": 5, "pageup": -5}


class _Input(HorizontalGroup):
    def __init__(self, span_styles: SpanStyles, field: Field, value: str, situation: Situation[Any]) -> None:
        super().__init__()
        self.field = field
        self.label = SegmentBar(span_styles, "surface")
        self.label.add_class("label")
        self.complaint = TextView(span_styles, "surface")
        self.input: Chips | Editor
        if isinstance(field, ChoiceField):
            words = (field.shown or field.choices)(situation)
            many = field.many and not field.first(situation)
            self.input = Chips(span_styles, words, value, field.notes(situation), many=many)
        else:
            prompt = field.hint or ("" if field.required else "optional")
            self.input = Editor(value, prompt, one_line=isinstance(field, WordField))
            own = split_commits(value)[0].removesuffix(f"\n\n{situation.brief}" if situation.brief else "")
            self.input.put_cursor(len(without_brief(own)[0].partition(SO_FAR)[0]))

    def compose(self) -> ComposeResult:
        yield self.label
        yield VerticalGroup(self.input, self.complaint)

    def mark(self, focused: bool, complaint: str) -> None:
        name = self.field.name if self.field.required else f"{self.field.name}?"
        role: Role = "heading" if focused else "faint"
        self.label.show(lambda width: [BarItem([("▌" if focused else " ", "accent"), (name, role)])])
        hidden = self.input.wrapped_document.height - TALLEST if isinstance(self.input, Editor) else 0
        cut: Span = (f"… and {count(hidden, 'more line')}; ↑ ↓ in the text show them", "accent")
        said: Span = (f"✗ {complaint}", "bad")
        self.complaint.show([Line((said if complaint else cut,))] if complaint or hidden > 0 else [])


class Form(Dialog[dict[str, str]]):
    # Docked, so that a refusal is in sight however long the form is.
    DEFAULT_CSS = "Form > #said { dock: bottom; }"

    def __init__(
        self,
        shared: Shared,
        title: str,
        about: Callable[[Mapping[str, str]], Sequence[Line]],
        fields: Sequence[Field],
        situation: Situation[Any],
        draft: Draft,
    ) -> None:
        """`draft` is kept up to date with what is typed, so it outlives the form."""
        super().__init__(shared.span_styles, title)
        self.add_class("-form")
        self._shared, self._title, self._about = shared, title, about
        self._situation, self._draft = situation, draft
        self._initial = {field.name: field.initial(situation) for field in fields}
        text_view = partial(TextView, shared.span_styles, "surface")
        self._preamble, self._restored_line, self._folded = text_view(), text_view(), text_view()
        self._said, self.appendix = text_view(id="said"), text_view()
        values = self._initial | draft.fields
        self._questions = [_Input(shared.span_styles, each, values[each.name], situation) for each in fields]
        self.restored = self._is_filled_in()
        """Whether it starts with a draft."""
        self._current: _Input | None = None
        folded = (each for each in self._questions if each.field.place == "folded")
        self._unfolded = any(each.input.value != self._initial[each.field.name] for each in folded)
        self._suggested = {field.name: field.suggested(self._typed()) for field in fields}
        self._tried = False
        self.submit_key = "enter"
        """`RECONFIRM` once the record has changed, since no habit ends in that key."""
        self._why_again = ""
        self.shortcut = ""
        """What `RECONFIRM` does beside `enter`, if anything."""
        self.took_shortcut = False
        self.command: str | None = None
        """A `gate` command that the user may copy."""
        self.ask: Callable[[Dialog[str]], Awaitable[str | None]] | None = None
        """Opens a list over it."""

    @property
    def editor(self) -> Editor | None:
        return self._current.input if self._current and isinstance(self._current.input, Editor) else None

    def compose(self) -> ComposeResult:
        parts = self._preamble, self._restored_line, *self._questions, self._folded, self.appendix
        yield VerticalScroll(*parts, can_focus=False)
        yield self._said

    def hints(self) -> Sequence[BarItem]:
        found = [hint(self.submit_key, self._title, self.submit_key), hint("esc", "close", "escape")]
        if self.shortcut and self.submit_key != RECONFIRM:
            found.append(hint(RECONFIRM, self.shortcut, RECONFIRM))
        if self.command:
            found.append(hint("ctrl+y", "copy the command", "ctrl+y"))
        if len(self._shown()) > 1:
            found.append(hint("tab", "next", "tab"))
        if self._current and self._current.field.picks and self.ask:
            found.append(hint("ctrl+p", "pick from a list", "ctrl+p"))
        elif self.editor:
            found += [hint("ctrl+j", "new line", "ctrl+j"), hint("ctrl+o", "editor", "ctrl+o")]
        elif self._current:
            found += [hint("← → a-z", "pick"), hint("space", "toggle")]
        return found

    def take_focus(self) -> None:
        self._check()
        shown = self._shown()
        first = [each for each in shown if each.field.first(self._situation)]
        wanting = [each for each in shown if each.field.required and not each.input.value]
        typed = [each for each in shown if each.field.required and isinstance(each.input, Editor)]
        self._focus(self._current or next(iter([*first, *wanting, *typed, *shown]), None))

    def forget_draft(self) -> None:
        self._shared.drafts.keep(self._draft, {})

    def ask_again(self, why: str) -> None:
        self.submit_key, self._why_again = RECONFIRM, why

    def say(self, text: str, role: Role = "bad") -> None:
        self._said.show([Line(()), *in_lines(text, role)] if text else [])
        if self._current:  # the words take their room from the fields
            self.call_after_refresh(self._current.scroll_visible, animate=False)

    def text_changed(self) -> None:
        self._check()

    def tick(self) -> None:
        self._preamble.show(self._about(self._typed()))

    async def take_key(self, event: events.Key) -> None:
        key, editor = event.key, self.editor
        one_line = editor is None or editor.wrapped_document.height == 1
        if key == self.submit_key or (self.shortcut and key == RECONFIRM):
            self.took_shortcut = key != self.submit_key
            self._submit()
        elif key == "enter":
            raise RefusedError(f"{self._why_again}; {self.submit_key} confirms it as it is now")
        elif key == "tab" or (key == "down" and one_line):
            self._step(1)
        elif key == "shift+tab" or (key == "up" and one_line):
            self._step(-1)
        elif key in _SCROLL_LINES and one_line:
            self.query_one(VerticalScroll).scroll_relative(y=_SCROLL_LINES[key], animate=False)
        elif key == "ctrl+p" and editor and self._current and self._current.field.picks and self.ask:
            options = [Option(*each) for each in self._current.field.picks(self._situation)]
            if id := await self.ask(Picker(self.span_styles, self._current.field.name, options)):
                editor.value = f"{editor.value} {id}".strip()
        elif key == "ctrl+t":
            self._unfold()
        elif key == "ctrl+r":
            self._clear()
        elif key == "ctrl+y" and self.command:
            self.post_message(TextView.Selected(self.command))
        elif editor and key in ("ctrl+j", "shift+enter", "alt+enter"):
            editor.type("\n")
        elif editor and key == "ctrl+o":
            await self._edit_outside(editor)
        elif key != "escape" and self._current and isinstance(self._current.input, Chips):
            self._current.input.take_key(event)
        else:
            await super().take_key(event)
        self._check()

    def on_resize(self) -> None:
        """Text wraps anew, so more or less of it may be out of sight."""
        self.call_after_refresh(self._check)

    def on_descendant_focus(self) -> None:
        """A click moves the focus too."""
        focused = (each for each in self._questions if each.input is self.screen.focused)
        self._current = next(focused, self._current)
        self._check()

    def _shown(self) -> list[_Input]:
        return [each for each in self._questions if each.display]

    def _typed(self) -> dict[str, str]:
        return {each.field.name: each.input.value for each in self._questions}

    def _is_filled_in(self) -> bool:
        typed = self._typed().items()
        return any(split_commits(text)[0] != split_commits(self._initial[name])[0] for name, text in typed)

    def _clear(self) -> None:
        self.restored = False
        for question in self._questions:
            question.input.value = self._initial[question.field.name]

    def _answers(self) -> dict[str, str]:
        for question in self._questions:
            name, value = question.field.name, question.field.suggested(self._typed())
            if value != self._suggested[name]:
                question.input.value = self._initial[name] if value is None else value
                self._suggested[name] = value
        typed = self._typed()
        if not self.answered:  # from then on the outbox has the text
            self._shared.drafts.keep(self._draft, typed if self._is_filled_in() else {})
        return {each.field.name: each.input.value for each in self._questions if each.field.applies(typed)}

    def _check(self) -> list[_Input]:
        """Show what is wrong with each answer. An empty one is not scolded before a first try."""
        answers = self._answers()
        wrong, folded = [], []
        for question in self._questions:
            field, complaint = question.field, ""
            if field.place == "folded" and not self._unfolded:
                folded.append(field.name)
            question.display = field.name in answers and field.name not in folded
            try:
                field.clean(answers, self._situation)
            except RefusedError as error:
                wrong.append(question)
                complaint = str(error) if self._tried or question.input.value else ""
            question.mark(question is self._current, complaint)
        widest = max(map(len, self._initial.keys() - folded), default=0)
        for question in self._questions:
            question.label.styles.width = widest + 4
        self._preamble.show(self._about(answers))
        more = Line(((" ctrl+t ", "accent"), (f"more: {', '.join(folded)}", "faint")), hang=8)
        self._restored_line.show([_RESTORED] if self.restored else [])
        self._folded.show([more] if folded else [])
        return wrong

    def _submit(self) -> None:
        self._tried = True
        if wrong := self._check():
            self.refused = True
            self._focus(wrong[0])
        else:
            self.finish(self._answers())

    def _step(self, step: int) -> None:
        if shown := self._shown():
            at = shown.index(self._current) if self._current in shown else 0
            self._focus(shown[(at + step) % len(shown)])

    def _unfold(self) -> None:
        self._unfolded = True
        self._check()
        self._focus(next((each for each in self._shown() if each.field.place == "folded"), self._current))

    def _focus(self, question: _Input | None) -> None:
        self._current = question
        self.screen.set_focus(question.input if question else None)
        self._check()

    async def _edit_outside(self, editor: Editor) -> None:
        await self._shared.before_pause()
        try:
            editor.value = edit_text(self.app, editor.value)
        except GuildboardError as error:
            self.say(f"{error} The text is as it was.", "warn")

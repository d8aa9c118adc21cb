"""The one form that confirms every write. Its fields come from the action's declaration."""

import contextlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import click
from textual import events
from textual.app import ComposeResult, SuspendNotSupported
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll

from guildboard.core.actions import fields
from guildboard.core.errors import RefusedError
from guildboard.core.spans import Line, Role
from guildboard.tui.dialogs.dialog import Dialog
from guildboard.tui.look import Look
from guildboard.tui.widgets.chips import Chips
from guildboard.tui.widgets.editor import Editor
from guildboard.tui.widgets.pieces import Piece, Pieces, hint
from guildboard.tui.widgets.prose import Prose


class _Question(HorizontalGroup):
    def __init__(self, look: Look, field: fields.Field, value: str, situation: fields.Situation[Any]) -> None:
        super().__init__()
        self.field = field
        self.label, self.complaint = Pieces(look, "surface"), Prose(look, "surface")
        self.answer: Chips | Editor
        if isinstance(field, fields.Choice):
            self.answer = Chips(look, field.choices(situation), value, many=field.many)
        else:
            prompt = field.hint or ("" if field.required else "optional")
            self.answer = Editor(value, prompt, one_line=isinstance(field, fields.Word))
        self.label.add_class("label")

    def compose(self) -> ComposeResult:
        yield self.label
        yield VerticalGroup(self.answer, self.complaint)

    def mark(self, focused: bool, complaint: str) -> None:
        name = self.field.name + "?" * (not self.field.required)
        role: Role = "heading" if focused else "faint"
        self.label.show(lambda width: [Piece([("▌" if focused else " ", "accent"), (name, role)])])
        self.complaint.show([Line(((f"✗ {complaint}", "bad"),))] if complaint else [])


class Form(Dialog):
    def __init__(
        self,
        look: Look,
        title: str,
        about: Sequence[Line],
        asked: Sequence[fields.Field],
        situation: fields.Situation[Any],
        draft: dict[str, str],
        submit: Callable[["Form", Mapping[str, str]], Awaitable[None]],
    ) -> None:
        """`draft` is kept up to date with what is typed, so it outlives the form."""
        super().__init__(look, title)
        self.add_class("-form")
        self._situation, self._draft, self._submit, self._title = situation, draft, submit, title
        self._about, self._said = Prose(look, "surface"), Prose(look, "surface")
        self._about.show(about)
        self._questions = [
            _Question(look, field, draft.get(field.name, field.initial(situation)), situation)
            for field in asked
        ]
        for question in self._questions:
            question.label.styles.width = max(len(field.name) for field in asked) + 4
        self._tried = False
        self.command: str | None = None
        """A `gate` command that the user may copy."""

    def compose(self) -> ComposeResult:
        yield VerticalScroll(self._about, *self._questions, self._said, can_focus=False)

    def hints(self) -> Sequence[Piece]:
        answer = self.screen.focused
        found = [hint("enter", self._title, "enter"), hint("esc", "close", "escape")]
        found += [hint("ctrl+y", "copy the command", "ctrl+y")] * bool(self.command)
        found += [hint("tab", "next", "tab")] * (len(self._questions) > 1)
        if isinstance(answer, Chips):
            return [*found, hint("← → a-z", "pick"), hint("space", "toggle")]
        return found + [hint("ctrl+j", "new line", "ctrl+j"), hint("ctrl+o", "editor", "ctrl+o")] * bool(
            answer
        )

    def opened(self) -> None:
        self._check()
        shown = [each for each in self._questions if each.display]
        wanting = [each for each in shown if each.field.required and not each.answer.value]
        typed = [each for each in shown if each.field.required and isinstance(each.answer, Editor)]
        self._focus(next(iter([*wanting, *typed, *shown]), None))

    def say(self, text: str, role: Role = "bad") -> None:
        self._said.show([Line(()), *(Line(((line, role),)) for line in text.split("\n"))] if text else [])
        self.call_after_refresh(self._said.scroll_visible, animate=False)

    async def take_key(self, event: events.Key) -> bool:
        answer = self.screen.focused
        steps = {"tab": 1, "shift+tab": -1, **({} if isinstance(answer, Editor) else {"down": 1, "up": -1})}
        if isinstance(answer, Editor) and answer.wrapped_document.height == 1:
            steps |= {"down": 1, "up": -1}
        if event.key == "enter":
            await self._enter()
        elif event.key == "escape":
            self._check()
            await self.shell.close(self)
        elif event.key in steps:
            self._step(steps[event.key])
        elif event.key in ("pageup", "pagedown") and not isinstance(answer, Editor):
            self.query_one(VerticalScroll).scroll_relative(
                y=5 if event.key == "pagedown" else -5, animate=False
            )
        elif event.key == "ctrl+y" and self.command:
            self.app.copy_to_clipboard(self.command)
            self.shell.flash("copied the command", "good")
        elif isinstance(answer, Chips):
            return answer.take_key(event)
        elif isinstance(answer, Editor) and event.key in ("ctrl+j", "shift+enter", "alt+enter"):
            answer.type("\n")
        elif isinstance(answer, Editor) and event.key == "ctrl+o":
            self._edit_outside(answer)
        else:
            return False
        return True

    def on_text_area_changed(self) -> None:
        self._check()

    def on_chips_changed(self) -> None:
        self._check()

    def on_descendant_focus(self) -> None:
        self._check()
        self.shell.update_footer()

    def _answers(self) -> dict[str, str]:
        typed = {each.field.name: each.answer.value for each in self._questions}
        self._draft.update(typed)
        return {
            each.field.name: typed[each.field.name] for each in self._questions if each.field.applies(typed)
        }

    def _check(self) -> list[_Question]:
        """Show what is wrong with each answer. An empty one is not scolded before a first try."""
        answers, wrong = self._answers(), []
        for question in self._questions:
            question.display, complaint = question.field.name in answers, ""
            try:
                question.field.clean(answers, self._situation)
            except RefusedError as error:
                wrong.append(question)
                complaint = str(error) if self._tried or question.answer.value else ""
            question.mark(self.screen.focused is question.answer, complaint)
        return wrong

    async def _enter(self) -> None:
        self._tried = True
        if wrong := self._check():
            self._focus(wrong[0])
        else:
            await self._submit(self, self._answers())

    def _step(self, step: int) -> None:
        self._check()
        shown = [each for each in self._questions if each.display]
        if shown:
            at = next((n for n, each in enumerate(shown) if each.answer is self.screen.focused), 0)
            self._focus(shown[(at + step) % len(shown)])

    def _focus(self, question: _Question | None) -> None:
        self.screen.set_focus(question.answer if question else None)

    def _edit_outside(self, editor: Editor) -> None:
        edited, failure = None, None
        with contextlib.suppress(SuspendNotSupported), self.app.suspend():
            # An exception that left `suspend` would leave the terminal without the app.
            try:
                edited = click.edit(editor.value, extension=".md")
            except (click.ClickException, OSError, ValueError) as error:
                failure = error
        if failure:
            self.say(f"The editor failed, and the text is as it was: {failure}")
        elif edited is not None:
            editor.value = edited.removesuffix("\n")

"""What an action asks for, and guild-cli's rules for each answer."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar

from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import NAME_RULE, as_name, headline, is_name, trim
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.work.judge import Work

T = TypeVar("T", covariant=True)

_STRIPPED_BY_GATE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
Values = Mapping[str, str]
"""The answers to a form, by the names of its fields."""
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class Situation(Generic[T]):
    """What an action is weighed against: by a menu on what is shown, by the writer on what is on disk."""

    guild: Snapshot
    actor: str | None
    record: T
    part: str | None = None
    """The message or the entry within the record."""
    invoked_by: str | None = None
    steers: bool = False
    """This and those below are what the screen knows. They only choose what a form starts with."""
    stalled: bool = False
    brief: str = ""
    """The user's standing brief for this root."""
    work: Work | None = None
    questions: Mapping[str, str] = field(default_factory=dict)
    """The ids and the titles of the open questions about the record."""

    @property
    def invoker(self) -> str:
        return self.invoked_by or self.actor or ""


Choices = Callable[[Situation[Any]], Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class Field:
    takes_input: ClassVar[bool] = False
    """Whether `-` on the command line stands for standard input."""
    bare_value: ClassVar[str | None] = None
    """What its flag means on the command line when no value follows."""

    name: str = field(kw_only=False)
    """Declared with a `?` at its end, as a form shows it, the field is optional."""
    required: bool = True
    hint: str = ""
    initial: Callable[[Situation[Any]], str] = lambda _: ""
    """What a form starts with."""
    suggested: Callable[[Mapping[str, str]], str | None] = lambda _: None
    """A value that the other answers call for. A form takes it each time that this changes."""
    only_if: tuple[str, str] | None = None
    """Another field, and the value that it must have for this one to apply."""
    unless: tuple[str, ...] = ()
    """Other fields, any of which makes this one optional."""
    relevant: Callable[[Situation[Any]], bool] = lambda _: True
    """Whether a form has it at all."""
    first: Callable[[Situation[Any]], bool] = lambda _: False
    """Whether a form starts in it. A list of choices then takes one, so that a single key replaces it."""
    picks: Callable[[Situation[Any]], Sequence[tuple[str, str, str]]] | None = None
    """What a form offers in a list, beside typing: a label, its value and a note."""
    place: Literal["form", "folded", "command"] = "form"
    """A folded field is in the form only when asked for. Some make sense only on the command line."""

    def __post_init__(self) -> None:
        if self.name.endswith("?"):
            vars(self).update(name=self.name[:-1], required=False)

    @property
    def need(self) -> str:
        if self.only_if:
            return f"required with {' '.join(self.only_if)}"
        if self.unless:
            return f"required without {' or '.join(self.unless)}"
        return "required" if self.required else "optional"

    def applies(self, answers: Values) -> bool:
        return self.only_if is None or answers.get(self.only_if[0], "").strip().lower() == self.only_if[1]

    def clean(self, answers: Values, situation: Situation[Any]) -> str:
        """The value to store; empty for none. Raises `RefusedError`."""
        answer = answers.get(self.name, "")
        if _SURROGATE.search(answer):
            raise RefusedError(f"{self.name} is not valid Unicode text")
        value = self._clean(answer, situation) if trim(answer) else ""
        if self.only_if and not self.applies(answers):
            if value:
                raise RefusedError(f"{self.name} goes only with {' '.join(self.only_if)}")
        elif self.required and not trim(value) and not any(map(answers.get, self.unless)):
            raise RefusedError(f"{self.name} is required")
        return value if trim(value) else ""

    def _clean(self, answer: str, situation: Situation[Any]) -> str:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class TextField(Field):
    takes_input = True

    limit: int | None = None
    """In UTF-16 units. Text with a limit is gate's, and also loses its control characters."""
    trimmed: bool = True

    def _clean(self, answer: str, situation: Situation[Any]) -> str:
        text = _STRIPPED_BY_GATE.sub("", answer) if self.limit else answer
        text = trim(text) if self.trimmed else text
        if self.limit and (length := units(text)) > self.limit:
            limit = f"the limit is {self.limit:,} (an emoji counts 2)"
            raise RefusedError(f"{self.name} is {length:,} long; {limit}")
        return text


@dataclass(frozen=True, kw_only=True)
class WordField(Field):
    pattern: str
    """`hint` says it in words."""

    def _clean(self, answer: str, situation: Situation[Any]) -> str:
        if not re.fullmatch(self.pattern, answer.strip()):
            raise RefusedError(f"{self.name} must be {self.hint}")
        return answer.strip()


@dataclass(frozen=True, kw_only=True)
class ChoiceField(Field):
    choices: Choices
    many: bool = False
    """Several, separated by commas."""
    canonical: Callable[[str], str] = lambda word: word.strip().lower()
    or_pattern: str | None = None
    notes: Callable[[Situation[Any]], Mapping[str, str]] = lambda _: {}
    """What a form says beside a choice."""
    shown: Choices | None = None
    """The choices that a form offers, if not all."""

    def _clean(self, answer: str, situation: Situation[Any]) -> str:
        offered = self.choices(situation)
        given = split(answer) if self.many else [answer]
        words = [word if word in offered else self.canonical(word) for word in given]
        for word in words:
            if word not in offered and not (self.or_pattern and re.fullmatch(self.or_pattern, word)):
                among = f"one of {', '.join(offered)}" if offered else "possible: there is nothing to choose"
                raise RefusedError(f"{self.name}: {headline(word, 40)} is not {among}")
        return ",".join(dict.fromkeys(words))


@dataclass(frozen=True, kw_only=True)
class NameField(WordField):
    pattern: str = ""

    def _clean(self, answer: str, situation: Situation[Any]) -> str:
        if not is_name(as_name(answer)):
            raise RefusedError(f"{self.name} must be {NAME_RULE}")
        return as_name(answer)


@dataclass(frozen=True, kw_only=True)
class FlagField(ChoiceField):
    """Its value is `yes` or nothing."""

    bare_value = "yes"

    required: bool = False
    choices: Choices = lambda _: ("yes",)
    many: bool = True
    refusal: Callable[[Situation[Any]], str | None] = lambda _: None
    """Why it cannot be set."""

    def _clean(self, answer: str, situation: Situation[Any]) -> str:
        word = answer.strip().lower()
        if word not in ("yes", "true", "1", "no", "false", "0"):
            raise RefusedError(f"{self.name} must be yes or no")
        if word not in ("yes", "true", "1"):
            return ""
        if reason := self.refusal(situation):
            raise RefusedError(f"cannot {self.name} in the same step: {reason}")
        return "yes"


def units(text: str) -> int:
    """Its length as guild-cli counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split(words: str | None) -> list[str]:
    return [word.strip() for word in (words or "").split(",") if word.strip()]


def fixed(words: Sequence[str]) -> Choices:
    return lambda _: words


def actors(situation: Situation[Any]) -> list[str]:
    return situation.guild.actors

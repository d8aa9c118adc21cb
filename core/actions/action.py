"""How an action is declared. Forms, the menu, the palette, `do` and the reference all derive from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from guildboard.core.actions.context import R, Result, WriteContext
from guildboard.core.actions.fields import Field, Situation, Values
from guildboard.core.actions.gate import GateCall, Version
from guildboard.core.kinds import MEMBERS, Kind
from guildboard.core.work.judge import InGit

Step = Callable[[WriteContext[R]], Result]
"""Reads what it needs and decides one file's change. It runs again if another writer gets there first."""

Steps = Mapping[str, Step[R]]
"""In order, each under the words by which the user is told that it is written or missing."""
Refusal = Callable[[Situation[R]], str | None]
_PROGRAMS = {"play": "agora", "game": "agora", "lock": "guildboard"}


@dataclass(frozen=True, kw_only=True)
class Action(Generic[R]):
    id: str
    label: str = ""
    """A word or two, for the footer and the menu. By default its verb."""
    effect: str
    steps: Callable[[WriteContext[R]], Steps[R]]
    fields: tuple[Field, ...] = ()

    target: Kind | None = None
    """None for an action that has no target."""
    creates: tuple[Kind, ...] = ()
    """For an action with no target: whose empty pane offers it."""
    reads: tuple[Kind, ...] = (MEMBERS,)
    """The stores that its fields and rules look at."""
    part_field: str | None = None
    """The field that names an entry of the target. A row that is such an entry answers it."""
    on_messages: bool = False
    """Its rows are messages, found by identity. So mail that arrived meanwhile is no conflict."""
    one_write: bool = False
    """Rows of one file are dealt with together."""

    key: str | None = None
    """The id of the key binding that starts it."""
    key_rows: tuple[str, ...] = ()
    """The kinds of row on which the key means this. By default, the target's own."""
    rare: bool = False
    """A menu lists it only once the user types."""
    final: bool = False
    """guild-cli has no way back from it, so the workbench waits a moment before it writes."""
    final_with: tuple[str, ...] = ()
    """The flags that make it final."""
    moves_on: bool = False
    """It deals with its row, so the cursor goes to the next. A final action always does."""
    needs_form: Callable[[Situation[R]], bool] = lambda _: True
    quotes: Callable[[Situation[R], Mapping[str, str]], Mapping[str, str]] = lambda *_: {}
    """The texts that are being decided on, by label, for the form."""
    cautions: Callable[[Mapping[str, str]], Sequence[str]] = lambda _: ()
    """What the form, and `do`, say of these answers."""

    with_code: Callable[[Mapping[str, str], InGit], Mapping[str, str]] | None = None
    """For a decision on a request's code: puts the changes that were shown into the answers."""

    refusal: Refusal[R] = lambda _: None
    """Why the action cannot be taken on this record now."""
    pointless: Refusal[R] = lambda _: None
    """Why it would change nothing. The screen refuses it then, and `do` reports success."""
    hand_over: Refusal[R] = lambda _: None
    """Why only guild-cli can take it."""
    gate_calls: Callable[[Situation[R], Mapping[str, str], Version], list[GateCall]] | None = None
    """How gate is asked, if not by this verb with the fields as flags."""
    independent_steps: bool = False
    """Whether the later steps still run when one fails."""
    takes_lock: bool = True
    needs_actor: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.verb)

    @property
    def program(self) -> str:
        """The program that has this verb. Only `gate` insists on a member or a host."""
        return self.noun if self.noun in ("devil", "ctx", "delta") else _PROGRAMS.get(self.noun, "gate")

    @property
    def noun(self) -> str:
        return self.id.partition(".")[0]

    @property
    def verb(self) -> str:
        return self.id.partition(".")[2]

    @property
    def description(self) -> str:
        return f"{self.effect} Final." if self.final else self.effect

    @property
    def doing(self) -> str:
        """Its label as a verb, to follow "will"."""
        return f"make a {self.label}" if self.label.startswith("new ") else self.label

    def is_final(self, answers: Values) -> bool:
        return self.final or any(map(answers.get, self.final_with))

    def why_not(self, situation: Situation[R]) -> str | None:
        guild, actor = situation.guild, situation.actor
        for reading in (guild.content_root, guild.config_file):
            if reading.status != "read" and reading.problems:
                return f"{reading.problems[0].path}: {reading.problems[0].message}"
        for kind in self.reads:
            if guild.stores[kind].reading.status == "not_read":
                return f"the {kind.listed_as} have not been read yet"
        if actor and self.needs_actor and self.program == "gate" and not guild.role(actor):
            return f"{actor} is neither a member nor a host"
        return self.refusal(situation)

    def clean(self, answers: Values, situation: Situation[R]) -> dict[str, str]:
        return {field.name: field.clean(answers, situation) for field in self.fields}


def declare(id: str, effect: str, *fields: Field, **more: Any) -> Action[Any]:
    return Action(id=id, effect=effect, fields=fields, **more)


def only(step: Step[R]) -> Callable[[WriteContext[R]], Steps[R]]:
    return lambda _: {"the record": step}


def needs_state(*states: str) -> Refusal[Any]:
    def refusal(situation: Situation[Any]) -> str | None:
        state = situation.record.state
        return None if state in states else f"it is {state}, not {' or '.join(states)}"

    return refusal

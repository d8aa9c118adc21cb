"""How an action is declared. Forms, the menu, the palette, `do` and the reference all derive from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from guildboard.core.actions.fields import Field, Situation
from guildboard.core.actions.job import Job, Result
from guildboard.core.store.layout import R, Store

Step = Callable[[Job[R]], Result]
"""Reads what it needs and decides one file's change. It runs again if another writer gets there first."""

_PASSAGES = {"play": "agora", "devil": "devil", "lock": "guildboard"}


@dataclass(frozen=True, kw_only=True)
class Action(Generic[R]):
    id: str
    label: str
    """A word or two, for the footer and the menu."""
    effect: str
    steps: Callable[[Job[R]], Sequence[Step[R]]]
    store: Store[R] | None = None
    """Where the target is; None for an action that has no target."""
    key: str | None = None
    """The id of the key binding that starts it."""
    fields: tuple[Field, ...] = ()
    refusal: Callable[[Situation[R]], str | None] = lambda _: None
    """Why the action cannot be taken on this record now."""
    hand_over: Callable[[Situation[R]], str | None] = lambda _: None
    """Why only guild-cli can take it."""
    independent_steps: bool = False
    """Whether the later steps still run when one fails."""
    takes_lock: bool = True

    @property
    def noun(self) -> str:
        return self.id.partition(".")[0]

    @property
    def verb(self) -> str:
        return self.id.partition(".")[2]

    @property
    def passage(self) -> str:
        """The guild-cli program that has this verb."""
        return _PASSAGES.get(self.noun, "gate")

    def why_not(self, situation: Situation[R]) -> str | None:
        guild, actor = situation.guild, situation.actor
        for reading in (guild.content_root, guild.config_file):
            if reading.status != "read" and reading.problems:
                return f"{reading.problems[0].path}: {reading.problems[0].message}"
        if actor and self.passage == "gate" and not guild.role(actor):
            return f"{actor} is neither a member nor a host"
        return self.refusal(situation)

    def clean(self, answers: Mapping[str, str], situation: Situation[R]) -> dict[str, str]:
        return {field.name: field.clean(answers, situation) for field in self.fields}


def only(step: Step[R]) -> Callable[[Job[R]], Sequence[Step[R]]]:
    return lambda _: [step]


def needs_state(*states: str) -> Callable[[Situation[Any]], str | None]:
    def refusal(situation: Situation[Any]) -> str | None:
        state = situation.record.state
        return None if state in states else f"it is {state}, not {' or '.join(states)}"

    return refusal

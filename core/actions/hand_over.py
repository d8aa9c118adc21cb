"""Taking an action on a request through `gate`, and reading back from the disk what it did."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from guildboard.core.actions.action import Action
from guildboard.core.actions.context import Result, WriteContext
from guildboard.core.actions.fields import Situation, Values
from guildboard.core.actions.gate import WITH_CLIFF, Gate, GateCall, Version, shell_command
from guildboard.core.actions.receipts import entries_by
from guildboard.core.base.errors import GuildboardError, PartialError, RefusedError
from guildboard.core.kinds import REQUESTS
from guildboard.core.store.root import Config
from guildboard.core.write.documents import file_names, open_document


def calls_for(
    action: Action[Any], situation: Situation[Any], values: Values, version: Version
) -> list[GateCall]:
    if values.get("cliff") and version < WITH_CLIFF:
        raise RefusedError("gate 0.4 has no --cliff; put that text in the note, or upgrade gate")
    if action.gate_calls:
        return action.gate_calls(situation, values, version)
    actor = situation.actor or ""
    return [GateCall((action.verb, situation.record.id), {"by": actor, **values}, situation.invoker)]


def command_for(
    action: Action[Any], situation: Situation[Any], values: Values, gate: Gate | None, version: Version
) -> str:
    program = gate.program if gate else ["gate"]
    return shell_command(program, situation.guild.root, calls_for(action, situation, values, version))


def run_through(
    gate: Gate, action: Action[Any], context: WriteContext[Any], touched: Callable[[Path], None]
) -> Result:
    """Never under our lock, which gate needs for itself. Its exit status proves nothing either way."""
    root, config, actor = context.guild.root, context.config, context.actor
    calls = calls_for(action, context.situation, context.values, gate.version(root))
    before = entries_by(actor, context.record) if context.target else 0
    known = set() if context.target else _request_ids(config)
    failure = None
    try:
        for call in calls:
            gate.call(root, call)
    except GuildboardError as error:
        failure = error
    for key in [context.target] if context.target else sorted(_request_ids(config) - known):
        touched(config.directory(REQUESTS.directory) / REQUESTS.states[0] / f"{key}.yaml")
        with suppress(GuildboardError):
            document = open_document(config, REQUESTS, key)
            if entries_by(actor, document.record) > before:
                break
    else:
        raise failure or GuildboardError("gate reported success, but the request shows no change")
    found = f"{key} is now {document.record.state}"
    if failure:
        raise PartialError(f"{failure}\n  It had already written: {found}. Look at it before you try again")
    return Result(f"ran gate {calls[-1].words[0]}: {found}", key, written=(document.path,))


def _request_ids(config: Config) -> set[str]:
    names = (name for _, listed in file_names(config, REQUESTS) for name in listed)
    return {name.removesuffix(".yaml") for name in names if REQUESTS.file_name.fullmatch(name)}

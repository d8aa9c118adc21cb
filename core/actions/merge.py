"""Merging a request's change into the trunk. Only the workbench offers it, since it follows a reading."""

import os
import shlex
from collections.abc import Mapping
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from guildboard.core.actions.action import Action, CodeAtHand, Steps, needs_state
from guildboard.core.actions.context import Result, WriteContext
from guildboard.core.actions.fields import Situation, TextField
from guildboard.core.code.branches import Branches
from guildboard.core.code.environment import command_values
from guildboard.core.code.merging import MergeJob, check_checkout, check_commit, merge_command
from guildboard.core.errors import ConflictError, RefusedError
from guildboard.core.git import Repository
from guildboard.core.kinds import REQUESTS
from guildboard.core.records.request import Request
from guildboard.core.store.files import printable
from guildboard.core.text import headline, listed

_GIVEN = ("repository", "commit", "base", "branch", "earlier", "command")
"""The screen fills them in. Several changes are separated by spaces, and `-` stands for no branch."""


def _on_shown_commits(answers: Mapping[str, str], code: CodeAtHand) -> Mapping[str, str]:
    changes = [each for each in code.changes if each.is_open]
    return {
        "repository": code.repository,
        "commit": " ".join(each.head for each in changes),
        "base": " ".join(each.base or "-" for each in changes),
        "branch": " ".join(each.branch or "-" for each in changes),
        "earlier": " ".join(code.earlier),
        "command": shlex.join(code.merge_command),
    }


def _changes(values: Mapping[str, str]) -> list[list[str]]:
    columns = (values.get(name, "").split() for name in ("commit", "base", "branch"))
    return [["" if each == "-" else each for each in row] for row in zip_longest(*columns, fillvalue="")]


def _command(request: Request, values: Mapping[str, str], commit: str, branch: str) -> list[str]:
    return shlex.split(values.get("command", "")) or merge_command(commit, branch, request.id, request.action)


def _steps(context: WriteContext[Request]) -> Steps[Request]:
    changes = _changes(context.values)
    if not changes:
        raise RefusedError("it has no change that waits to be merged")
    return {f"merging {head[:7]}": partial(_merge, head, base, branch) for head, base, branch in changes}


def _merge(commit: str, base: str, branch: str, context: WriteContext[Request]) -> Result:
    request, values = context.record, context.values
    branches = Branches(Repository.around(Path(values["repository"])))
    if branch in branches.by_name and (tip := branches.head_of(branch)) != commit:
        moved = f"{printable(branch)} has moved from {commit[:7]} to {tip[:7]}"
        raise ConflictError(f"{moved}, so nothing was merged")
    if branches.on_trunk(commit):
        raise RefusedError(f"{commit[:7]} is on {printable(branches.trunk_name)} already")
    if values["command"]:
        done, job = "ran your command merge on", _own_job(commit, base, branch, context)
    else:
        check_checkout(branches)
        command = merge_command(commit, branch, request.id, request.action)
        done, job = "merged", MergeJob(command, commit, branches.trunk.folder, {})
    check_commit(branches, commit, base, values["earlier"].split())
    return Result(f"{done} {printable(branch) or commit[:7]} of {request.id}", request.id, act=job)


def _own_job(commit: str, base: str, branch: str, context: WriteContext[Request]) -> MergeJob:
    """The user's command `merge`, which gets the same values as any other command."""
    request, folder = context.record, context.values["repository"]
    program, *arguments = map(os.path.expanduser, shlex.split(context.values["command"]))
    program = os.path.join(folder, program) if os.sep in program else program
    facts = {"ID": request.id, "KIND": "request", "TITLE": headline(request.action), "STATE": request.state}
    facts |= {"REASON": "merge", "COMMIT": commit, "BASE": base, "BRANCH": branch}
    values = command_values(context.guild.root, context.actor, facts)
    return MergeJob([program, *arguments], commit, folder, values)


def _nothing_to_merge(situation: Situation[Request]) -> str | None:
    code = situation.guild.code
    found = code.deliveries.get(situation.record.id)
    if not code.has_repository:
        return "there is no repository"
    if found is None or found.merge == "unknown":
        return f"git cannot say how it stands: {code.trouble}" if code.trouble else None
    if paths := listed(found.conflicts):
        return f"it conflicts with {code.trunk} in {paths}; ask for a rebase with a follow-up"
    if found.merge == "merged":
        return "it is merged already"
    return None if found.is_open else "it has no change"


def _quotes(situation: Situation[Request], answers: Mapping[str, str]) -> Mapping[str, str]:
    request = situation.record
    said = {f"{each.verdict} from {each.by}": each.comment for each in request.reviews}
    commands = [
        shlex.join(_command(request, answers, commit, branch)) for commit, _, branch in _changes(answers)
    ]
    return {"into": situation.guild.code.trunk, **said, "runs": " && ".join(commands)}


def _is_merged(answers: Mapping[str, str]) -> bool:
    branches = Branches(Repository.around(Path(answers["repository"])))
    return all(map(branches.on_trunk, answers["commit"].split()))


MERGE: Action[Any] = Action(
    id="request.merge",
    label="merge",
    key="merge",
    effect="Merges the commit that is shown into the trunk. Nothing is pushed or deleted.",
    target=REQUESTS,
    fields=tuple(TextField(name=name, required=False, place="command") for name in _GIVEN),
    program="guildboard",
    final=True,
    takes_lock=False,
    scriptable=False,
    refusal=needs_state("completed"),
    pointless=_nothing_to_merge,
    with_code=_on_shown_commits,
    quotes=_quotes,
    took_effect=_is_merged,
    steps=_steps,
)

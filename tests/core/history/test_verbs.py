"""Whatever verbs do is `advanced`, and any other change is `rewritten`."""

import copy
import json
import random
import shutil
from contextlib import suppress

import pytest

from guildboard.core import kinds
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.base.errors import GuildboardError, UnreadableError
from guildboard.core.history.edits import edits
from guildboard.core.records.member import CAPACITY
from guildboard.core.store.parsing import parse_file
from tests.support.git import commit
from tests.support.guild import ago, finding, message

ANSWERS = {
    **dict.fromkeys(
        ("note", "reason", "text", "comment", "cliff", "invitation", "synthesis", "skip-rest"), "words"
    ),
    "verdict": "concern",
    "to": "ben",
    "persona": "mirror",
    "kind": "assumption",
    "entry": "e-001",
}
SPECIAL = {
    "request.review": {"lense": "devil"},
    "devil.entry": {"lense": "crypto"},
    "devil.dismiss": {"reason": "out-of-scope", "entry": "e-002"},
}


def fill(guild):
    """A record of every kind, and a request for each way of naming executors."""
    shapes = [
        {},
        {"executor": "ben"},
        {"executor": "ben", "executors": ["ben"]},
        {"executors": ["ben", "cy"]},
    ]
    shapes += [{"executors": [{"name": "cy", "status": "pending"}]}, {"executor_preferred": "cy"}]
    for number, shape in enumerate(shapes, 1):
        guild.request(number, **shape)
    guild.issue()
    guild.play()
    guild.review(finding(1), finding(2))
    guild.inbox("ben", message("one", to="ben"), message("two", to="ben"))
    guild.do("delta.add", text="parked")
    guild.do("ctx.record", fact="known")
    guild.write(
        "sessions/2026-12-25-001.yaml",
        {"id": "2026-12-25-001", "kind": "rest", "by": "ben", "at": ago(hours=1)},
    )
    guild.write(
        "observations/o-2026-12-25-0001.yaml", {"id": "o-2026-12-25-0001", "kind": "rom", "by": "ben"}
    )
    guild.write("devil/lenses/tone.yaml", {"name": "tone", "title": "Tone", "description": "how it reads"})


def everything(guild):
    snapshot = guild.snapshot()
    return {
        (kind, key): parse_file(
            kind, file.name, (snapshot.config.directory(kind.directory) / file.name).read_bytes()
        )
        for kind in kinds.KINDS
        for key, file in snapshot.records(kind).items()
    }


def take_verbs(guild, chance, count):
    records = list(everything(guild))
    for _ in range(count):
        action = chance.choice([each for each in ACTIONS.values() if each.target or each.id == "inbox.send"])
        keys = [key for kind, key in records if kind is action.target] or [None]
        answers = {field.name: ANSWERS[field.name] for field in action.fields if field.name in ANSWERS}
        with suppress(GuildboardError):
            guild.do(
                action.id,
                chance.choice(keys),
                chance.choice(["ben", "cy"]),
                **answers | SPECIAL.get(action.id, {}),
            )


def save_as_later_versions_do(guild, before):
    for (kind, key), parsed in everything(guild).items():
        if kind is kinds.REQUESTS and (kind, key) in before and parsed.raw != before[kind, key].raw:
            value = {key: item for key, item in parsed.raw.items() if not key.startswith("executor")}
            if names := [each.name for each in parsed.record.executors]:
                value["executors"] = parsed.raw.get("executors") or names
            for entry in value["status_log"][len(before[kind, key].raw["status_log"]) :]:
                entry.update({"executing_at_cwd": "/work"} if entry["state"] == "executing" else {})
            guild.write(f"requests/{parsed.name}", value)


@pytest.mark.parametrize("seed", range(8))
def test_any_sequence_of_verbs_is_advanced(guild, cli, seed):
    chance = random.Random(seed)
    fill(guild)
    for _ in range(3):
        before = everything(guild)
        commit(guild.path)
        take_verbs(guild, chance, 60)
        if seed % 2:
            save_as_later_versions_do(guild, before)
        items = cli.json("changes", "--root", guild.path)["items"]
        assert [item for item in items if item["change"] not in ("added", "advanced")] == []
        assert [item for item in items if item["change"] == "advanced"]


def test_what_the_real_verbs_do_is_advanced(guild, cli, guild_cli):
    fill(guild)
    guild.request(
        7,
        "completed",
        completion_note="only here",
        reviews=[{"by": "cy", "lense": "devil", "verdict": "LGTM", "comment": "x"}],
    )
    guild.issue(2, severity="medium", notes=[])
    first, third, issue = "2026-12-25-0001", "2026-12-25-0003", "i-2026-12-25-0002"
    commit(guild.path)
    for line in (
        f"gate deny {first} --reason no",
        *(f"gate {verb} {third} --note done" for verb in ("approve", "execute", "complete")),
        "gate approve 2026-12-25-0006",
        f"gate review {third} --lense devil --verdict ok --comment fine",
        "gate thank cy --for 2026-12-25-0007",
        *(f"gate issues {verb} {issue}" for verb in ("start", "defer", "resolve", "reopen")),
        f"gate issues note {issue} --text more",
        "gate message --to ben --text hi",
        "gate inbox mark-read",
        "agora move 2026-12-24-001 --text go",
        "agora suspend 2026-12-24-001 --cliff c --invitation i",
        "agora conclude 2026-12-24-001",
        "devil dismiss rev-2026-12-25-001 e-001 --reason out-of-scope",
        "devil resolve rev-2026-12-25-001 e-002",
        "devil suspend rev-2026-12-25-001 --cliff c --invitation i",
    ):
        guild_cli(guild, *line.split())
        items = cli.json("changes", "--root", guild.path)["items"]
        assert {item["change"] for item in items} == {"advanced"}, (line, items)


def altered(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value - 1
    return "ben" if value == "cy" else "cy"


def single_changes(value):
    """Each value altered, each key or entry dropped, and a key put into each mapping."""

    def places(holder, path):
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            yield path, key
            if isinstance(holder[key], dict | list):
                yield from places(holder[key], (*path, key))

    for path, key in places(value, ()):
        for how in ("alter", "drop", "invoked_by", "with"):
            changed = holder = copy.deepcopy(value)
            for step in path:
                holder = holder[step]
            if how == "drop":
                del holder[key]
            elif how == "alter":
                holder[key] = altered(holder[key])
            elif isinstance(holder, dict) and how not in holder:
                holder[how] = "ada"
            else:
                continue
            yield (path, key, how), changed


@pytest.mark.parametrize("seed", range(3))
def test_any_single_change_to_what_was_said_is_rewritten(guild, seed):
    fill(guild)
    take_verbs(guild, random.Random(seed), 40 * seed)
    tried = set()
    for (kind, _), before in everything(guild).items():
        for (path, key, how), value in single_changes(before.raw):
            with suppress(UnreadableError):  # which is not compared, and alerts
                after = parse_file(kind, before.name, json.dumps(value).encode())
                folded = how == "drop" and str((*path, key)[0]).startswith("executor")
                same_names = folded and after.record.executors == before.record.executors
                assert same_names or edits(before, after), (kind.source_id, path, key, how)
                tried.add(kind)
    assert tried == set(kinds.KINDS)


def step(state, **more):
    return {"state": state, "by": "ada", "at": ago(hours=1), **more}


@pytest.mark.parametrize(
    ("state", "steps", "more", "field"),
    [
        ("approved", [step("approved")], {"executors": ["cy"]}, "executors[0]"),
        ("approved", [step("approved")], {"supersedes": "2026-12-01-0001"}, "supersedes"),
        ("approved", [], {}, "state"),
        ("completed", [step("approved"), step("completed")], {}, "state"),
        ("denied", [step("denied")], {}, "state"),
        ("approved", [step("approved", mood="fine")], {}, "state"),
        ("pending", [], {"claimed_by": "cy", "claimed_at": ago(hours=1)}, "claimed_by"),
    ],
)
def test_what_no_verb_does_to_a_request(guild, cli, state, steps, more, field):
    key = guild.request(executor="ben")
    commit(guild.path)
    value = guild.value(f"requests/pending/{key}.yaml")
    shutil.rmtree(guild.path / "requests")
    guild.write(
        f"requests/{state}/{key}.yaml",
        {**value, "state": state, "status_log": [*value["status_log"], *steps], **more},
    )
    [item] = cli.json("changes", "--root", guild.path)["items"]
    assert item["change"] == "rewritten"
    assert field in [edit["field"] for edit in item["edits"]]


@pytest.mark.parametrize("version", [1, 9000])
def test_a_full_inbox_cannot_be_rewritten_as_if_it_were_trimmed(guild, cli, version):
    guild.inbox("ada", *(message(f"m{n}", at=ago(seconds=9000 - n)) for n in range(CAPACITY)))
    commit(guild.path)
    forged = (message("other", at=ago(seconds=9000 - n, milliseconds=n == 0)) for n in range(CAPACITY))
    guild.inbox("ada", *forged, version=version)
    assert cli.json("changes", "--root", guild.path)["items"][0]["change"] == "rewritten"

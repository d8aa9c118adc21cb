"""The rules of stages, the queue and the merge, as tables over the one pure function."""

import random

import pytest

from guildboard.core.base.times import DAY
from guildboard.core.git.changes import CodeChange, FileCount, Since
from guildboard.core.kinds import REQUESTS, Place
from guildboard.core.records.request import Request
from guildboard.core.rows.request import rows
from guildboard.core.store.reader import Reader
from guildboard.core.tasks.rounds import Ending
from guildboard.core.tasks.tables import Viewer
from guildboard.core.user.files import forget_root
from guildboard.core.user.marks import read_marks, set_read_marks
from guildboard.core.user.runs import Run
from guildboard.core.views.board import Board
from guildboard.core.views.digest import digest, verdict_of
from guildboard.core.views.needs import queue
from guildboard.core.work.judge import InGit, Known, Stage, judge
from guildboard.core.work.tables import CodeState
from tests.support.guild import NOW, ago

HEAD, OLD = "a" * 40, "b" * 40
KEY = "2026-12-25-0001"


def record(verdicts="", state="completed", closer="ada", **more):
    """Each verdict is a word, with `plan-` before it for one that came before the work."""
    steps = [("pending", "boss"), ("approved", "boss"), ("executing", "ada"), (state, closer)]
    steps = {"pending": steps[:1], "approved": steps[:2], "executing": steps[:3]}.get(state, steps)
    log = [{"state": step, "by": by, "at": ago(minutes=30 - n)} for n, (step, by) in enumerate(steps)]
    reviews = [
        {"by": "boss", "lense": "devil", "verdict": word.removeprefix("plan-"), "comment": "so"}
        | ({"verdict": "ok", "comment": "(nothing to merge)"} if word == "nothing" else {})
        | {"at": ago(minutes=40 if "plan" in word else 20 - n)}
        for n, word in enumerate(verdicts.split())
    ]
    return {"executor": "ada", "status_log": log, "reviews": reviews, **more}


def row(verdicts="", state="completed"):
    raw = {
        "id": KEY,
        "from": "boss",
        "action": "a",
        "reason": "r",
        "state": state,
        "created_at": ago(hours=1),
    }
    return next(rows(Request.parse(raw | record(verdicts, state), Place(state, KEY))[0]))


def said(request, merge="unmerged", *, moved=False, **more):
    conflicts = ("app.py",) if merge == "conflicts" else ()
    change = CodeChange(
        "ada", "ada/fix", OLD, HEAD, "", merge=merge, conflicts=conflicts, commits=(HEAD,), **more
    )
    since = Since("boss", "ok", OLD, (FileCount("app.py", 1, 0),) if moved else ())
    changes = ((change,), (since,)) if merge else ((), ())
    return InGit(*changes, request.state, len(request.code.verdicts))


def work(
    verdicts="",
    merge="unmerged",
    state="completed",
    *,
    moved=False,
    guessed=False,
    later=False,
    days=0,
    **known,
):
    request = row(verdicts, state)
    now, found = (
        NOW.timestamp() + days * DAY,
        said(request, merge, moved=moved, certainty="guessed" if guessed else "observed"),
    )
    return judge(Known(request, now, [request] * later, trunk="main", in_git=found, **known))


@pytest.mark.parametrize(
    ("given", "stage", "reason", "ending"),
    [
        ({}, "to check", "check", ""),
        ({"verdicts": "plan-reject"}, "to check", "check", ""),
        ({"verdicts": "plan-ok"}, "to check", "check", ""),
        ({"verdicts": "ok"}, "to merge", "merge", ""),
        ({"verdicts": "reject ok"}, "to merge", "merge", ""),
        ({"verdicts": "ok reject"}, "rejected", "rejected", ""),
        ({"verdicts": "concern"}, "to check", "", ""),
        ({"verdicts": "ok", "moved": True}, "to check", "check", ""),
        ({"verdicts": "ok", "merge": "conflicts"}, "conflicts", "merge", ""),
        ({"verdicts": "ok", "merge": "merged"}, "merged", "", "is merged"),
        ({"verdicts": "ok", "merge": "unknown"}, "completed", "", ""),
        ({"verdicts": "ok", "later": True}, "followed", "", ""),
        ({"verdicts": "reject", "later": True}, "rejected", "", ""),
        ({"verdicts": "ok", "days": 31}, "to merge", "", ""),
        ({"merge": None}, "to check", "check", ""),
        ({"merge": None, "days": 8}, "completed", "", ""),
        ({"verdicts": "ok", "merge": None}, "completed", "", ""),
        ({"verdicts": "ok", "merge": None, "is_awaited": True}, "to check", "check", ""),
        ({"verdicts": "nothing", "merge": None}, "done", "", "is completed"),
        ({"verdicts": "nothing"}, "to check", "check", ""),
        ({"verdicts": "ok", "guessed": True}, "to check", "check", ""),
        ({"verdicts": "ok", "guessed": True, "merge": "merged"}, "to check", "check", ""),
        ({"merge": "merged"}, "to check", "check", "is merged"),
        ({"verdicts": "reject", "merge": "merged"}, "to check", "check", ""),
        ({"verdicts": "ok reject", "merge": "merged"}, "rejected", "rejected", ""),
        ({"verdicts": "ok", "merge": "reverted"}, "reverted", "", "was reverted"),
        ({"state": "executing"}, "working", "", ""),
        ({"state": "failed"}, "failed", "", "has failed"),
    ],
)
def test_the_stage_the_queue_and_the_wait(given, stage, reason, ending):
    found = work(**given)
    assert (found.stage.word, " ".join(each.reason for each in found.causes), found.ending.value) == (
        stage,
        reason,
        ending,
    )


@pytest.mark.parametrize(
    ("given", "obstacle"),
    [
        ({"verdicts": "ok"}, ""),
        ({"verdicts": "ok", "guessed": True}, "its change is only a guess"),
        ({}, "nobody has accepted it"),
        ({"verdicts": "concern"}, "the latest verdict is boss's concern"),
        ({"verdicts": "ok", "moved": True}, "app.py changed since boss accepted it"),
        ({"verdicts": "ok", "later": True}, f"a later round follows it: {KEY}"),
    ],
)
def test_what_stands_between_it_and_the_trunk(given, obstacle):
    assert "; ".join(work(**given).obstacles()) == obstacle


def test_a_conflict_that_has_become_real_is_still_a_warning():
    assert list(work(merge="conflicts").warnings()) == ["it conflicts with main in app.py"]


def board_of(guild, merges, runs=()):
    snapshot = Reader(guild.root, lambda: NOW).read()
    found = {id: said(snapshot.records(REQUESTS)[id].rows[0], merge) for id, merge in merges.items()}
    code = CodeState(True, "read", trunk="main", in_git=found)
    return Board(snapshot, Viewer("boss", runs=runs), NOW, None, code)


def request(guild, number, verdicts="", state="completed", **more):
    return guild.request(number, state, "boss", ago(minutes=30), **record(verdicts, state, **more))


@pytest.mark.parametrize(("state", "counts"), [("denied", False), ("failed", False), ("approved", True)])
def test_a_round_that_was_denied_or_aborted_does_not_count(guild, state, counts):
    key = request(guild, 1, "reject ok")
    request(guild, 2, state=state, closer="boss", reason=f"Follows {key}.")
    board = board_of(guild, {key: "unmerged"})
    own = [need.reason for need in queue(board).needs if need.id == key]
    assert (own, key in [each.id for each in board.rows("tasks")]) == (
        ([], False) if counts else (["merge"], True)
    )


def test_a_round_that_nobody_has_started_has_no_result(guild):
    key = request(guild, 1, "reject")
    later = request(guild, 2, state="approved", reason=f"Follows {key}.")
    passed = Run("", "tests", "boss", "", {"GUILDBOARD_ID": key}, state="passed", commit=HEAD)
    board = board_of(guild, {key: "unmerged", later: "unmerged"}, (passed,))
    assert [len(board.checks(board.row(REQUESTS, id))) for id in (key, later)] == [1, 0]


def test_forgetting_a_root_forgets_its_read_marks(guild):
    set_read_marks(guild.root, ["a file"], "read")
    forget_root(guild.root)
    assert read_marks(guild.root) == {}


@pytest.mark.parametrize("seed", range(150))
def test_stage_queue_digest_and_waits_agree(guild, seed):
    chance, merges, last, reason = random.Random(seed), {}, None, "Because."
    for number in range(1, chance.randint(2, 4)):
        state = chance.choice(["completed"] * 4 + ["executing", "failed", "denied"])
        words = ["plan-reject"] * chance.randrange(2) + chance.choices(
            ["ok", "reject", "concern", "nothing"], k=chance.randrange(3)
        )
        closer = chance.choice(["ada", "boss"]) if state == "failed" else "ada"
        key = request(guild, number, " ".join(words), state, closer=closer, reason=reason)
        merges[key], reason = chance.choice(["unmerged", "conflicts", "merged", None]), f"Follows {key}."
        if last is None or not (state == "denied" or closer == "boss"):
            last = key
    waiter = guild.request(9, at=ago(minutes=1), reason=f"After {KEY}.")
    board = board_of(guild, merges)
    task = board.row(REQUESTS, last)
    stage, verdict = board.work(task).stage, board.work(task).verdict
    needs = {
        (need.id, need.reason) for need in queue(board).needs if need.reason in ("check", "merge", "rejected")
    }
    allowed = {Stage.TO_MERGE: "merge", Stage.CONFLICTS: "merge", Stage.REJECTED: "rejected"}
    if stage in allowed:
        assert needs == {(last, allowed[stage])}
    else:
        assert needs <= {(last, "check")} and (not needs or stage is Stage.TO_CHECK)
    listed = digest(board, 0, NOW.timestamp()).requests
    assert (task in listed["merged"]) == (board.work(task).ending is Ending.MERGED)
    assert listed["unmerged"] == [task] * (
        task.state == "completed" and merges[last] in ("unmerged", "conflicts")
    )
    assert verdict_of(board, task)[0] == (verdict.verdict if verdict else "not reviewed")
    waits = board.work(board.row(REQUESTS, waiter)).stage is Stage.WAITING
    assert (
        waits
        == (board.work(task).ending is Ending.GOING_ON)
        == (waiter in [each.id for each in queue(board).waiting])
    )
    assert (
        waits or stage in (Stage.MERGED, Stage.DONE, Stage.FAILED, Stage.DENIED) or merges[last] == "merged"
    )

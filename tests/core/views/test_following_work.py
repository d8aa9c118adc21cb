"""The queue follows the work: questions, signs of life, finished work and findings."""

from datetime import timedelta

import pytest

from guildboard.core import kinds
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.fields import Situation
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.base.errors import RefusedError, UsageError
from guildboard.core.base.times import parse_future, stamp_of
from guildboard.core.views.team import lanes
from guildboard.core.views.warnings import early_warnings
from tests.support.guild import NOW, FakeClock, ago, finding, message, write_settings
from tests.support.guild_cli import HOOKED


def queue(guild, actor="ada", now=NOW, steers=("ada",)):
    return [(need.label, need.id) for need in guild.board(actor, now, steers=steers).rows("needs-me")]


def labels(*given, **more):
    return [label for label, _ in queue(*given, **more)]


def lane(guild, name="ben"):
    return next(each for each in lanes(guild.board(steers=("ada",))) if each.name == name)


@pytest.fixture
def work(guild):
    """Of cy's, on which ben has been silent for five hours."""
    return guild.request(state="executing", author="cy", by="ben", executor="ben")


def test_a_member_who_steers_has_a_hosts_queue(guild, work, cli, tmp_path):
    assert labels(guild, steers=()) == []
    assert labels(guild) == ["stalled"]
    cli("init", tmp_path / "new", "--member", "Nao")
    assert cli.json("team", "--root", tmp_path / "new")["members"][0]["name"] == "nao"
    assert "both host and member" in cli("init", tmp_path / "other", "--member", "a", "--host", "a", status=2)


def test_a_question_by_mail_replaces_the_stall(guild, work, cli):
    guild.issue(severity="critical", author="cy")
    guild.request(2, "failed", by="cy", at=ago(hours=2))
    guild.inbox("ada", message("blocked"))
    assert labels(guild) == ["triage", "asks", "failed"]
    assert (lane(guild).band, [duty.on for duty in lane(guild).duties["waiting"]][-1]) == (
        "in-progress",
        ("ada",),
    )
    write_settings("steers: [ada]")
    [item] = cli.json("list", "needs-me", "--filter", "is:asking", "--root", guild.path, "--actor", "ada")[
        "items"
    ]
    assert (item["reason"], item["asks"]) == ("read", work)


@pytest.mark.parametrize("by_mail", [True, False])
def test_silence_counts_anew_from_the_answer(guild, work, by_mail):
    if by_mail:
        guild.inbox("ada", message("blocked", read=True, read_at=ago(minutes=10)))
    else:
        note = {"by": "ada", "at": ago(minutes=10), "text": "yes"}
        guild.issue(text=f"May I, in {work}?", state="resolved", notes=[note])
    assert labels(guild) == []
    assert labels(guild, now=NOW + timedelta(minutes=21)) == ["stalled"]


@pytest.mark.parametrize("spoiler", ["acted since", "broadcast", "copies", "read", "no work"])
def test_other_mail_is_no_question(guild, work, spoiler):
    guild.inbox(
        "ada", message("hi", type="broadcast" if spoiler == "broadcast" else "note", read=spoiler == "read")
    )
    if spoiler == "copies":
        guild.inbox("cy", message("hi", to="cy", type="note"))
    elif spoiler == "acted since":
        guild.issue(created_at=ago(minutes=50))
    elif spoiler == "no work":
        (guild.path / f"requests/executing/{work}.yaml").unlink()
    assert "asks" not in labels(guild)


def test_an_issue_that_names_the_work_asks_whoever_steers_and_can_be_answered(guild, work):
    key = guild.issue(text=f"which one, for {work}?")
    assert queue(guild) == queue(guild, "boss") == [("asks", key)]
    assert labels(guild, "cy") == ["triage"]
    guild.do("issue.answer", key, text="the first", resolve="yes")
    issue = guild.records(kinds.ISSUES)[key]
    assert (issue.state, issue.notes[0].text) == ("resolved", "the first")
    assert guild.records(kinds.INBOXES)["ben"].unread == 1


@pytest.mark.parametrize(
    ("text", "at", "alive"),
    [("on {}", ago(minutes=2), True), ("unrelated", ago(minutes=2), False), ("on {}", ago(days=-1), False)],
)
def test_needs_me_and_team_agree_on_a_sign_of_life(guild, work, text, at, alive):
    guild.inbox("cy", message(text.format(work), to="cy", at=at, read=True))
    assert labels(guild) == ([] if alive else ["stalled"])
    assert (lane(guild).band, lane(guild).last_seen) == ("fresh" if alive else "stale", at)


def test_the_most_silent_work_gives_the_band_and_an_act_in_the_future_is_none(guild, work):
    guild.request(2, "executing", "cy", ago(minutes=1), "ben", executor="ben")
    review = {"by": "ben", "lense": "devil", "verdict": "ok", "comment": "x", "at": ago(days=-9)}
    guild.request(state="executing", author="cy", by="ben", executor="ben", reviews=[review])
    assert (queue(guild), lane(guild).band) == ([("stalled", work)], "stale")


def test_finished_work_comes_back_to_who_wrote_or_approved_it(guild):
    key = guild.request(author="cy")
    for verb, actor in (("approve", "ada"), ("review", "ada"), ("execute", "ben"), ("complete", "ben")):
        answers = {"lense": "devil", "verdict": "ok", "comment": "plan"} if verb == "review" else {}
        perform(
            guild.root,
            Intent(ACTIONS[f"request.{verb}"], actor, key, answers),
            FakeClock(NOW - timedelta(hours=1 + (actor == "ada"))),
        )
    assert labels(guild) == labels(guild, "cy", steers=("cy",)) == ["check"]
    assert labels(guild, "cy") == labels(guild, "boss") == labels(guild, now=NOW + timedelta(days=8)) == []
    guild.request(2, "completed", "ada", by="ada")
    guild.request(3, "completed", "ada", by="ben", auto_review="cy")
    guild.do("request.review", key, "cy", lense="devil", verdict="ok", comment="fine")
    assert labels(guild) == []


def test_a_grave_finding_outlives_its_review_until_a_request_names_it(guild):
    ending = {"at": ago(days=1), "by": "cy", "synthesis": "done", "unresolved": []}
    key = guild.review(
        finding(1), finding(2, "critical"), finding(3, "low"), state="concluded", conclusion=ending
    )
    assert queue(guild) == [("finding", f"{key}/e-002"), ("finding", f"{key}/e-001")]
    assert queue(guild, now=NOW + timedelta(days=7)) == []
    guild.do("request.from-finding", f"{key}/e-002", action="fix it", reason="now", approve="yes")
    assert queue(guild) == [("finding", f"{key}/e-001")]


@pytest.mark.parametrize("config", [HOOKED, "host_names: [boss]\nfeatures: {self_approve: forbidden}"])
def test_approving_in_the_same_step_is_refused_where_gate_would_have_a_say(guild, config):
    guild.write("guild.config.yaml", config)
    with pytest.raises(RefusedError, match="cannot approve"):
        guild.do("request.create", action="a", reason="b", approve="yes")


def test_a_follow_up_names_the_failure_in_one_line(guild):
    key = guild.request(
        state="failed", failure_reason='Traceback (most recent call last):\n  File "a"\nKeyError: 7\n'
    )
    [reason] = (each for each in ACTIONS["request.follow-up"].fields if each.name == "reason")
    situation = Situation(guild.snapshot(), "ada", guild.records(kinds.REQUESTS)[key])
    assert reason.initial(situation) == f"Follows {key}: KeyError: 7\n\nThe brief of {key}:\nbecause"


def test_the_digest_starts_with_what_needs_you_and_gives_verdicts(guild, cli):
    concern = {"by": "cy", "lense": "devil", "verdict": "concern", "comment": "x", "at": ago(hours=1)}
    key = guild.request(state="completed", reviews=[concern])
    guild.review(finding(text=f"in {key}"))
    guild.issue(severity="critical", text="main is red")
    text = cli("digest", "--root", guild.path, "--actor", "boss")
    assert [line for line in text.split("\n") if line.startswith("## ")][:3] == [
        "## What needs you",
        "## New high and critical issues and findings",
        "## What was finished",
    ]
    assert "concern · 1 grave open finding" in text
    assert "critical: i-2026-12-25-0001 main is red" in text


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        *(
            ("2 hours", "12-26T02:00"),
            ("1h30m", "12-26T01:30"),
            ("14:00", "12-26T14:00"),
            ("9am", "12-26T09:00"),
        ),
        *(
            ("12am", "12-27T00:00"),
            ("Monday", "12-28T09:00"),
            ("sat 3pm", "01-02T15:00"),
            ("2027-01-04", "01-04T09:00"),
        ),
        *(
            ("1M", "minutes or months"),
            ("2026-01-01", "has passed"),
            ("2", "no time"),
            ("25:00", "no time"),
            ("four", "no time"),
        ),
    ],
)
def test_a_typed_time_is_a_time_or_an_error(typed, expected):
    try:
        assert expected in stamp_of(parse_future(typed, NOW))
    except UsageError as error:
        assert expected in str(error)


def test_later_signals(guild):
    for number, session in enumerate(("one", "two"), 1):
        guild.request(number, target="app.py", opened_by_session=session)
    report = {"policy": {"denied": [{"name": "net", "count": 1}]}, "exit": {"trapped": True}}
    guild.write(
        "observations/o-2026-12-25-0001.yaml", {"id": "o-2026-12-25-0001", "by": "ben", "envelope": report}
    )
    board = guild.board()
    assert "attribution risk: ben works on this target from 2 sessions" in early_warnings(
        board, board.rows("requests")[0]
    )
    [row] = board.rows("observations")
    assert (row.cells[0].text[0], row.title) == ("▲", "denied net · trapped · rom report")

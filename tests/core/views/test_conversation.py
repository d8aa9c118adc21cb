"""Questions, rounds and waits: what makes one task of several records."""

import pytest

from guildboard.core import kinds
from guildboard.core.actions.fields import units
from guildboard.core.views.team import lanes
from tests.support.guild import ago, message


def items(coding, *words, actor="boss"):
    return coding.ask("list", *words, actor=actor)["items"]


@pytest.mark.parametrize(
    ("text", "kind", "asks"),
    [
        ("Hold the merge of {key}.", "question", True),
        ("Is {key} meant for German too? I went on.", "message", True),
        ("{key}はこれでいいですか\uff1f", "message", True),
        ("{key} is done, see https://example.invalid/a? and a?.b", "message", False),
        ("Lunch?", "message", False),
        ("Who has {key}?", "broadcast", False),
    ],
)
def test_what_mail_asks_whatever_its_sender_did_next(coding, text, kind, asks):
    key = coding.done("done")
    coding.guild.inbox("cy", message(text.format(key=key), "ada", "cy", type=kind))
    [item] = items(coding, "needs-me", actor="cy")
    assert item.get("asks") == (key if asks else None)


def test_a_question_that_names_nothing_still_ranks_as_one(coding):
    coding.guild.request(1, "approved", executor="cy", at=ago(minutes=1))
    coding.guild.inbox("cy", message("Which one", "ada", "cy", type="question"))
    assert [each["reason"] for each in items(coding, "needs-me", actor="cy")] == ["read", "start"]
    [item] = items(coding, "needs-me", "--filter", "is:asking", actor="cy")
    assert "asks" not in item


@pytest.mark.parametrize(("to", "stalls"), [("cy", False), ("ben", True)])
def test_team_and_needs_me_agree(guild, to, stalls):
    key = guild.request(1, "executing", "cy", executor="ada")
    guild.inbox(to, message(f"May {key} break the API?", "ada", to, at=ago(hours=2)))
    board = guild.board("cy", steers=("cy",))
    by_name = {lane.name: lane for lane in lanes(board)}
    assert ("stalled" in [need.reason for need in board.rows("needs-me")]) is stalls
    assert (by_name["ada"].band == "stale") is stalls
    assert [duty.on for duty in by_name["ada"].duties["waiting"]] == [(to,)]
    assert [duty.on for duty in by_name["cy"].duties["waiting"]] == ([("ada",)] if stalls else [])


@pytest.mark.parametrize(("remarks", "brief"), [(3, 100), (150, 3000), (290, 10)])
def test_sending_back_carries_all_that_fits_and_says_where_the_rest_is(coding, remarks, brief):
    coding.commit("ada/fix", {"fix.py": "x\n"})
    first = coding.done("on ada/fix", reason="B" * brief)
    key = coding.done("again", 2, reason=f"Follows {first}.")
    comment = "\n".join(f"a.py:{100 + n} 😀 x" for n in range(remarks))
    flags = "--lense", "devil", "--verdict", "reject", "--comment", comment, "--send-back"
    coding.ask("do", "request.review", key, *flags)
    *_, new = coding.guild.records(kinds.REQUESTS).values()
    assert (new.state, new.workers, units(new.reason) <= 4096) == ("approved", ["ada"], True)
    assert new.reason.startswith(f"Follows {key}: a.py:100")
    assert "ada/fix" in new.reason
    assert ("B" * brief in new.reason, f"gate show {first}" in new.reason) == (remarks == 3, remarks > 3)
    assert (comment in new.reason, f"gate show {key}" in new.reason) == (remarks < 290, remarks == 290)


def test_the_real_gate_shows_the_agent_its_whole_next_round(coding, guild_cli):
    coding.commit("ada/fix", {"fix.py": "x\n"})
    key = coding.done("on ada/fix", reason="The first brief.")
    comment = f"fix.py:1 {'long ' * 100}end\nfix.py:2 the second remark"
    flags = "--lense", "devil", "--verdict", "reject", "--comment", comment, "--send-back"
    coding.ask("do", "request.review", key, *flags)
    *_, new = coding.guild.records(kinds.REQUESTS)
    guild_cli(coding.guild, "gate", "execute", new, "--by", "ada", actor="ada")
    shown = guild_cli(coding.guild, "gate", "show", new, "--format", "text")
    for words in ("long end", "the second remark", "ada/fix", "The first brief."):
        assert words in shown
    assert coding.change(new)["branch"] == "ada/fix"


def test_a_thread_starts_with_the_rounds_and_does_not_wander(coding):
    other = coding.guild.request(5, reason="see 2026-12-25-0006")
    coding.guild.request(6)
    first = coding.done(f"like {other}")
    second = coding.done("again", 7, reason=f"Follows {first}: no")
    assert [each["id"] for each in coding.ask("thread", first)["items"]] == [first, second, other]


class TestWaiting:
    def waits(self, coding, key):
        waiting = [each["id"] for each in items(coding, "needs-me", "--filter", "is:waiting")]
        assert (("decide", key) in coding.needs()) is (key not in waiting)
        return key in waiting

    def why(self, coding, key):
        return next(each["note"] for each in items(coding, "needs-me") if each["id"] == key)

    def test_until_the_tasks_last_round_is_merged(self, coding):
        coding.commit("ada/fix", {"fix.py": "x\n"})
        first = coding.done("on ada/fix", verdicts=[("reject", "no", "boss")])
        flags = "--action", "Next", "--reason", "Why.", "--after", first[5:], "--approve"
        key = coding.ask("do", "request.create", *flags)["id"]
        made = coding.guild.records(kinds.REQUESTS)[key]
        assert (made.state, made.reason) == ("pending", f"After {first}. Why.")
        assert self.waits(coding, key)
        coding.done("again", 2, reason=f"Follows {first}.", verdicts=[("ok", "fine", "boss")])
        assert self.waits(coding, key)
        coding.git("merge", "--no-ff", "--no-edit", "ada/fix")
        assert self.why(coding, key) == f"{first} is merged"

    def test_approving_warns_only_while_it_still_waits(self, coding):
        first = coding.accepted("ada/fix", {"fix.py": "x\n"})
        early, on_time = (coding.guild.request(number, reason=f"After {first}.") for number in (2, 3))
        assert coding.ask("do", "request.approve", early[5:])["notices"] == [f"it waits for {first}"]
        coding.git("merge", "--no-ff", "--no-edit", "ada/fix")
        assert coding.ask("do", "request.approve", on_time)["notices"] == []

    @pytest.mark.parametrize("words", ["AFTER", "It depends on", "Blocked By:"])
    def test_with_nothing_to_merge_until_an_ok_has_said_so(self, coding, words):
        first = coding.done("done", verdicts=[("reject", "no", "boss")])
        key = coding.guild.request(2, reason=f"{words} {first}")
        assert self.waits(coding, key)
        coding.done("done")
        assert self.waits(coding, key)
        coding.ask("do", "request.review", first, "--lense", "devil", "--verdict", "ok")
        assert self.waits(coding, key), "only the form shows that there is nothing to merge"
        coding.done("done", verdicts=[("ok", "(nothing to merge)", "boss")])
        assert not self.waits(coding, key)

    @pytest.mark.parametrize("why", ["failed", "denied", "unknown", "circle", "7 days"])
    def test_nothing_hides_for_good(self, coding, why):
        key = coding.guild.request(2, reason="After 2026-12-25-0001.")
        if why != "unknown":
            state = why if why in ("failed", "denied") else "pending"
            coding.guild.request(1, state, reason=f"After {key}" if why == "circle" else "x")
        coding.cli.clock.advance(7 * 86400 * (why == "7 days"))
        assert why in self.why(coding, key)

"""Writing from the screen."""

from functools import partial

import pytest

from guildboard.core import kinds
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.store.opened import open_row
from tests.support.guild import ago, finding, message, states
from tests.support.screen import NARROW, opened


def marks(guild, owner):
    return [each.get("read_by") for each in guild.value(f"inbox/{owner}.yaml")["messages"]]


async def test_m_marks_the_selected_message_though_mail_arrived_in_a_full_inbox(guild):
    guild.inbox("ada", *(message(f"number {n}", at=ago(minutes=600 - n)) for n in range(500)))
    async with opened(guild, paused=True) as screen:
        await screen.press("3 j j")
        guild.do("inbox.send", actor="cy", to="ada", text="shifts every position")
        await screen.press("m")
        assert "number 3" in screen.detail
    assert [each["text"] for each in guild.value("inbox/ada.yaml")["messages"] if each["read"]] == [
        "number 2"
    ]


async def test_with_no_actor_it_asks_once_and_anothers_inbox_needs_a_confirmation(guild):
    guild.inbox("ben", message("one", at=ago(hours=3)), message("two"))
    async with opened(guild, None) as screen:
        await screen.press("3 m")
        assert "Who are you?" in screen.text
        await screen.press("b o enter")
        assert "1 message in the inbox of ben" in screen.text
        assert marks(guild, "ben") == [None, None]
        await screen.press("enter m enter")
    assert marks(guild, "ben") == ["boss", "boss"]


async def test_capital_m_marks_only_what_was_shown(guild):
    shown = [message("apple 1"), message("pear"), message("apple 2")]
    guild.inbox("ada", *shown)
    async with opened(guild) as screen:
        await screen.press("3 / a p p enter M")
        assert "2 messages in the inbox of ada" in screen.text
        guild.inbox("ada", *shown, message("apple 3"))
        await screen.until("4 unread")
        await screen.press("enter")
    assert marks(guild, "ada") == ["ada", None, "ada", None]


async def test_looking_marks_nothing_and_read_only_writes_nothing(demo):
    before = demo.files()
    async with opened(demo, "mika", read_only=True) as screen:
        for keys in ("1 a", "3 enter m", "M", "x enter"):
            await screen.press(keys)
            assert "started with --read-only" in screen.text
            await screen.press("escape")
    assert demo.files() == before


async def test_an_unavailable_action_says_why(guild):
    guild.request(1, "approved")
    async with opened(guild) as screen:
        await screen.press("1 a")
        assert "cannot approve: it is approved, not pending" in screen.text
        await screen.press("escape x")
        await screen.type("complete")
        assert "✗ it is approved, not executing" in screen.text


async def test_every_action_has_a_form_that_fits_a_small_screen(demo):
    opened_forms = set()
    demo.write(".guild-lock", '{"pid": 1, "started_at": "2001-01-01T00:00:00Z"}')
    demo.request(50, "executing", "wren", witnesses=["mika"])
    demo.review(finding(), number=50, suspensions=[{"by": "cy", "cliff": "c", "invitation": "i"}])
    demo.review(
        *(finding(n, lense=each) for n, each in enumerate(demo.snapshot().lense_catalog, 1)), number=51
    )
    async with opened(demo, "mika", NARROW) as screen:
        board, triage = screen.bench.parts.root.board, screen.bench.parts.triage
        rows = [row for kind in kinds.KINDS for row in board.rows(kind.listed_as)]
        for action in ACTIONS.values():
            choices = [[open_row(board.snapshot, row)] for row in rows] if action.target else [[]]
            for targets in (each for each in choices if not triage.refusal(action, each)):
                screen.bench.target_of("undo").action_undo = partial(
                    triage.take, action, targets, confirm=True
                )
                await screen.press("u")
                await screen.until(f"╭─ {action.label}")
                assert action.effect[:30] in screen.text
                opened_forms.add(action.id)
                await screen.press("escape")
                break
    assert opened_forms == set(ACTIONS)


async def test_a_form_offers_choices_checks_as_typed_and_takes_lines_and_paste(guild):
    async with opened(guild) as screen:
        await screen.press("x")
        await screen.type("new issue")
        await screen.press("enter h tab")
        await screen.type("Bad Area")
        assert "✗ area must be one lower-case word" in screen.text
        await screen.press("ctrl+u c i tab a ctrl+j")
        await screen.paste("b\r\n\tc\u2028\x9bd")
        await screen.press("enter")
        await screen.until("added i-2026-12-26-0001")
    stored = guild.value("issues/i-2026-12-26-0001.yaml")
    assert stored["severity"] == "high"
    assert stored["area"] == "ci"
    assert stored["text"] == "a\nb\n\tc\u2028\x9bd"


async def test_several_choices_and_fields_that_depend_on_another(guild):
    key = guild.review()
    guild.issue()
    async with opened(guild) as screen:
        await screen.press("P b space c space enter 5 n c r tab")
        assert "severity" not in screen.text
        await screen.press("f tab x enter l tab y enter")
    assert guild.value("requests/pending/2026-12-26-0001.yaml")["executors"] == ["ben", "cy"]
    [entry] = guild.value(f"devil/reviews/{key}.yaml")["entries"]
    assert [entry[name] for name in ("lense", "kind", "severity", "severity_rationale")] == [
        "crypto",
        "finding",
        "low",
        "y",
    ]


async def test_a_reply_is_prefilled(guild):
    guild.inbox("ada", message("about 2026-12-25-0001", sender="cy"))
    async with opened(guild) as screen:
        await screen.press("R o k enter")
    assert guild.value("inbox/cy.yaml")["messages"][0]["text"] == "Re 2026-12-25-0001: ok"


async def test_a_busy_lock_and_escape_both_keep_the_draft(guild, impatient):
    key = guild.request()
    guild.lock()
    async with opened(guild) as screen:
        await screen.press("d n o enter")
        assert "the lock is held by ben gate approve" in screen.text
        (guild.path / ".guild-lock").unlink()
        await screen.press("escape d enter")
    assert guild.value(f"requests/denied/{key}.yaml")["deny_reason"] == "no"


async def test_a_change_while_the_form_is_open_is_shown_and_must_be_confirmed_again(guild):
    key = guild.review(finding(1), finding(2, "low"))
    async with opened(guild) as screen:
        await screen.press("c a b c")
        guild.review(finding(1), finding(2, "low", "dismissed", dismissal_reason="out-of-scope"))
        await screen.until("Needs me · 1")
        before = guild.files()
        await screen.press("enter")
        assert "e-002 status: open → dismissed" in screen.text
        assert guild.files() == before
        await screen.press("ctrl+g")
    assert guild.value(f"devil/reviews/{key}.yaml")["entries"][0]["resolved_by_commit"] == "abc"


async def test_marked_rows_take_one_action_with_a_result_for_each(guild):
    for number, state in enumerate(["pending", "pending", "pending", "approved"], 1):
        guild.request(number, state)
    async with opened(guild) as screen:
        await screen.press("1 space j space space a")
        assert "3 marked rows" in screen.text
        await screen.press("enter")
        await screen.until("2 of 3 done · 1 failed")
        assert "✓ approved 2026-12-25-0003" in screen.text
        assert "it is approved, not pending" in screen.text
        await screen.press("escape")
        await screen.until("1 marked")
    assert states(guild) == ["approved", "pending", "approved", "approved"]


async def test_the_gate_command_can_be_copied_where_hooks_govern(guild):
    guild.write("guild.config.yaml", "plugins: {trusted: true, hooks: [a.js]}")
    key = guild.request()
    async with opened(guild) as screen:
        await screen.press("a o k enter ctrl+y")
        pins = f"GUILD_CONFIG={guild.path}/guild.config.yaml GUILD_ACTOR=ada"
        assert screen.app.clipboard == f"(cd {guild.path} && {pins} gate approve {key} --by=ada --note=ok)"


@pytest.mark.parametrize(
    ("keys", "expected"), [("4 c enter", ["concluded", "playing"]), ("4 j c enter", ["playing", "concluded"])]
)
async def test_of_two_plays_with_one_id_only_the_selected_changes(guild, keys, expected):
    guild.play("design")
    guild.play("naming")
    async with opened(guild) as screen:
        await screen.press(keys)
    assert states(guild, kinds.PLAYS) == expected


async def test_on_a_small_screen_the_end_of_a_long_form_and_of_help_can_be_reached(demo, impatient):
    demo.lock()
    async with opened(demo, "mika", (80, 18)) as screen:
        await screen.press("? G")
        assert "is:new @saved" in screen.text
        await screen.press("escape 5 n t tab f tab x tab h tab y tab")
        await screen.until("▌addresses")
        await screen.pilot.click(offset=(1, 0))
        await screen.press("enter")
        await screen.until("the lock is held")

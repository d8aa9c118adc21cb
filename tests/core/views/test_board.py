"""Needs me, references, the filter, activity and early warnings."""

from datetime import timedelta

import pytest

from guildboard.core.base.errors import AmbiguousError, NotFoundError, UsageError
from guildboard.core.details.detail import detail
from guildboard.core.prose.ids import ids_in
from guildboard.core.store.opened import open_row
from guildboard.core.views.activity import sparkline
from guildboard.core.views.links import links, lookup
from guildboard.core.views.query import matching_rows, narrows
from guildboard.core.views.reasons import REASONS
from tests.support.guild import NOW, ago, finding, message

PAUSE = {"at": ago(hours=2), "by": "cy", "cliff": "stuck here", "invitation": "try this"}


def described(board, row, **options):
    return detail(board, open_row(board.snapshot, row.subject), **options)


def concern(**delta):
    return {"by": "cy", "lense": "devil", "verdict": "concern", "comment": "hm", "at": ago(**delta)}


@pytest.fixture
def busy(guild):
    guild.write("issues/i-2026-12-25-0009.yaml", "{")
    guild.request(1, action="Ｗｉｄｅ ﾃｽﾄ letters")
    guild.request(2, author="ada")
    guild.request(3, author="boss", at=ago(days=3))
    guild.request(4, "completed", auto_review="ada")
    guild.request(5, "executing", executors=["ada"])
    guild.request(6, "executing", executors=[{"name": "ada", "status": "completed"}, "cy"])
    guild.request(7, "approved", executor="ada")
    guild.request(8, "completed", author="ada", reviews=[concern(hours=2)])
    guild.inbox("ada", message("for ada"), message("old", read=True))
    guild.inbox("ben", message("for ben", to="ben"))
    guild.review(
        finding(1, "low"), finding(2, "critical"), finding(3, status="resolved"), suspensions=[PAUSE]
    )
    guild.review(finding(1), number=2, state="concluded", conclusion={"by": "cy", "synthesis": "ok"})
    guild.play(state="suspended", suspensions=[{**PAUSE, "at": ago(hours=9)}])
    guild.issue(1, severity="low")
    guild.issue(2, severity="high", area="api")
    guild.issue(3, state="deferred")
    return guild


STALLED = ["stalled 005", "stalled 006", "stalled 007"]
COMMON = ["finding 001", "resume 001", "resume 001", "triage 002", "triage 001"]


@pytest.mark.parametrize(
    ("actor", "own"),
    [
        ("ada", ["decide 003", "decide 001", "review 004", "finish 005", "start 007", "respond 008", "read"]),
        ("boss", [*STALLED, "decide 003", "decide 001", "decide 002"]),
        (None, [*STALLED, "decide 003", "decide 001", "decide 002"]),
    ],
)
def test_needs_me_for_a_member_a_host_and_no_actor(busy, actor, own):
    rows = busy.board(actor).rows("needs-me")
    said = [row.reason if row.reason in ("fix", "read") else f"{row.reason} {row.id[-3:]}" for row in rows]
    assert said == ["fix", "finding 002", *own, *COMMON]


@pytest.mark.parametrize(
    ("answer", "waiting"),
    [
        (lambda guild, key: None, True),
        (lambda guild, key: guild.issue(author="ada", text=f"{key}の件", created_at=ago(hours=1)), False),
        (lambda guild, key: guild.request(2, author="ada", reason=key, at=ago(hours=1)), False),
        (lambda guild, key: guild.request(2, author="ada", reason=key, at=ago(hours=2)), True),
        (lambda guild, key: guild.request(2, author="cy", reason=key, at=ago(hours=1)), True),
        (lambda guild, key: guild.inbox("cy", message(key, sender="ada")), True),
        (lambda guild, key: guild.request(1, "completed", author="ada", reviews=[concern(days=31)]), False),
        (
            lambda guild, key: guild.request(1, "completed", **{"with": ["ada"]}, reviews=[concern(days=30)]),
            True,
        ),
    ],
)
def test_what_answers_a_concern(guild, answer, waiting):
    answer(guild, guild.request(1, "completed", author="ada", reviews=[concern(hours=2)]))
    assert any(row.reason == "respond" for row in guild.board().rows("needs-me")) is waiting


def test_findings_are_by_severity_and_include_those_left_in_concluded_reviews(busy):
    rows = [row.summary() for row in busy.board().rows("findings")]
    assert [(row["severity"], row["review_state"]) for row in rows] == [
        ("critical", "open"),
        ("high", "concluded"),
        ("low", "open"),
    ]


def test_a_member_sees_their_own_mail_and_a_host_sees_all(busy):
    assert [len(busy.board(actor).rows("inbox")) for actor in ("ada", "boss", None)] == [2, 3, 3]


def test_ids_in_prose():
    text = "件2026-01-02-0003とi-2026-01-02-004、rev-2026-01-02-005 ctx-2026-01-02-006 go/2026-01-02-007"
    assert ids_in(text) == [
        *(
            "2026-01-02-0003",
            "i-2026-01-02-004",
            "rev-2026-01-02-005",
            "ctx-2026-01-02-006",
            "go/2026-01-02-007",
        )
    ]
    assert ids_in("x2026-01-02-0003 2026-01-02-00031 2026-01-02T03:04:05Z") == []


def test_links_in_both_directions(guild):
    issue, play = guild.issue(text="see 2026-12-25-0001"), guild.play()
    guild.write("requests/pending/2026-12-24-001.yaml", "id: 2026-12-24-001\nfrom: ben")
    older = guild.request(2)
    key = guild.request(
        1,
        promoted_from=issue,
        supersedes=older,
        source_agora_play="2026-12-24-001",
        reason="rev-2026-12-25-0002",
    )
    guild.inbox("ada", message("look", related=key))
    seen = guild.board()
    found = [
        (link.arrow, link.id[:21], link.row and link.row.kind) for link in links(seen, lookup(seen, key))
    ]
    assert found[:-1] == [
        ("→", play, "play"),
        ("↔", issue, "issue"),
        ("→", older, "request"),
        ("→", "rev-2026-12-25-0002", None),
    ]
    assert found[-1][::2] == ("←", "message")
    assert [link.id for link in links(seen, lookup(seen, play))] == [key]
    assert links(seen, lookup(seen, "request:2026-12-24-001")) == []
    assert "rev-2026-12-25-0002 leads nowhere" in described(seen, lookup(seen, key)).text


def test_lookup_takes_every_id_that_a_list_gives(busy):
    seen = busy.board()
    for view in ("needs-me", "all-mail", "findings", "activity", "directory"):
        for row in seen.rows(view):
            assert lookup(seen, row.id).id == row.subject.id
    with pytest.raises(AmbiguousError, match="i-2026-12-25-0001"):
        lookup(seen, "25-0001")
    with pytest.raises(NotFoundError, match="among the files that could be read"):
        lookup(seen, "i-2026-12-25-0009")


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("issues/i-2026-12-25-0077.yaml", "i-2026-12-25-0077"),
        ("requests/pending/2026-12-25-0077.yaml", "request:2026-12-25-0077"),
        ("devil/reviews/rev-2026-12-25-077.yaml", "rev-2026-12-25-077/e-001"),
    ],
)
def test_lookup_says_why_the_file_of_an_id_cannot_be_read(busy, path, wanted):
    (busy.path / path).write_text("a:\n\tb: 1\n")
    seen = busy.board()
    with pytest.raises(NotFoundError, match=f"{path}: line 2: bad YAML: tabs"):
        lookup(seen, wanted)
    with pytest.raises(NotFoundError, match=r"could be read$"):
        lookup(seen, "i-2026-12-25-0078")


@pytest.mark.parametrize(
    ("view", "query", "expected"),
    [
        ("requests", "wide テスト", "1"),
        ("requests", '"request 2"', "2"),
        ("requests", "state:pending -from:ADA", "31"),
        ("requests", "state:approved,executing executor:ada -executor:cy", "75"),
        ("requests", "verdict:concerned lense:devil by:cy", "8"),
        ("requests", "-since:2d", "3"),
        ("requests", "-since:2026-12-25 state：pending", "3"),
        ("requests", "is:mine state:completed", "48"),
        ("requests", "letters,nothing", "1"),
        ("issues", "severity:HIGH,medium", "23"),
        ("issues", "area:api", "2"),
        ("findings", "severity:crit", "2"),
        ("plays", "game:design stuck", "1"),
    ],
)
def test_filter(busy, view, query, expected):
    seen = busy.board()
    assert "".join(row.id[-1] for row in matching_rows(seen, view, query)) == expected


def test_a_filter_searches_a_record_and_nothing_of_its_model(busy):
    seen = busy.board()
    for view in ("requests", "issues", "all-mail", "plays", "reviews"):
        assert not matching_rows(seen, view, "forbid")


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ("colour:red", "not a filter key"),
        ("state:", "needs a value"),
        ("is:old", "unread, mine, new"),
        ("since:soon", "2d"),
    ],
)
def test_a_bad_term_says_what_would_do(guild, query, hint):
    with pytest.raises(UsageError, match=hint):
        matching_rows(guild.board(), "requests", query)


@pytest.mark.parametrize(
    ("old", "new"), [("a", "a,b"), ("-a", "-ab"), ("state", "state:open"), ("ab", "a"), ("ｶ", "ｶﾞ")]
)
def test_a_longer_query_is_not_always_narrower(old, new):
    assert not narrows(old, new)


def test_activity_has_every_store_and_marks_what_others_did_since_the_last_look(busy):
    busy.write(
        "ctx/ctx-2026-12-25-001.yaml", {"created_at": ago(minutes=5), "created_by": "ada", "tags": ["a:b"]}
    )
    seen = busy.board(looked_at=NOW - timedelta(minutes=150))
    events = seen.rows("activity")
    assert {row.subject.kind for row in events} == {
        "request",
        "issue",
        "message",
        "play",
        "review",
        "game",
        "ctx",
    }
    assert [row.when for row in events] == sorted((row.when for row in events), reverse=True)
    assert {row.state for row in matching_rows(seen, "activity", "is:new")} == {
        *("wrote to ada", "wrote to ben", "concern · devil", "suspended")
    }
    assert [row.id for row in matching_rows(seen, "requests", "is:new")] == ["2026-12-25-0008"]
    assert [row.id for row in matching_rows(seen, "directory", "tag:a")] == ["ctx-2026-12-25-001"]
    assert "█" in sparkline(events, NOW.timestamp())


def test_the_directory_gives_load_and_last_activity(busy):
    ada, _, cy, boss = (row.summary() for row in busy.board().rows("members"))
    assert ada["open_requests"] == 2
    assert ada["unread"] == 1
    assert cy["open_requests"] == 1
    assert cy["at"] == ago(hours=2)
    assert boss["state"] == "host"


def test_early_warnings(guild):
    guild.request(
        1, "executing", at=ago(hours=30), target="src/a.py", executors=[{"name": "cy", "status": "pending"}]
    )
    guild.request(2, target=" src/a.py", claimed_by="cy", claimed_at=ago(), witnesses=["ben"])
    guild.request(3, "completed", target="src/a.py")
    guild.request(4, "executing", at=ago(hours=30), reviews=[concern(hours=1)])
    seen = guild.board()
    first, second, third, fourth = (
        described(seen, lookup(seen, f"2026-12-25-000{n}")).text for n in (1, 2, 3, 4)
    )
    assert "▲ also live on this target: 2026-12-25-0002\n▲ executing with no sign of life for 1d" in first
    assert "cy  pending" in first
    assert "cy  claimed\n○ ben  witness" in second
    assert "▲" not in third + fourth


def test_a_detail_leads_with_what_matters(busy):
    seen = busy.board()
    assert described(seen, seen.rows("plays")[0]).text.split("\n")[1:4] == [
        "  stuck here",
        "→ Invitation",
        "  try this",
    ]
    skip = {
        "id": "e-004",
        "by": "cy",
        "persona": "mirror",
        "lense": "crypto",
        "kind": "skip",
        "text": "no secrets",
    }
    key = busy.review(finding(1, "low"), finding(2, "critical"), skip, mood="calm")
    seen = busy.board()
    folded, unfolded = (described(seen, lookup(seen, key), unfolded=flag).text for flag in (False, True))
    assert folded.index("finding 2") < folded.index("finding 1") < folded.index("Lenses: 2 of 12 covered")
    assert "no secrets" not in folded
    assert "no secrets" in unfolded
    assert unfolded.endswith("Unknown keys\nmood: calm")


def test_each_reason_keeps_the_rank_that_stored_cursors_have():
    released = "fix failed stalled rejected decide review finish start respond read finding resume triage"
    assert [REASONS[name].rank for name in released.split()] == list(range(0, 130, 10))
    assert REASONS["check"].rank == 55

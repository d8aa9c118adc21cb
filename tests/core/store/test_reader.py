"""Defaults, aliases and legacy forms; what is a warning and what is an error."""

import os
import socket

import pytest

from guildboard.core import kinds
from guildboard.core.base.errors import BadConfigError, NotFoundError
from guildboard.core.kinds import Place
from guildboard.core.records.agora import Play
from guildboard.core.records.base import plain
from guildboard.core.reports.status import counts
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import ambient_actor, find_root
from guildboard.core.tasks.tables import Viewer
from guildboard.core.views.board import Board
from tests.support.guild import NOW, FakeClock, finding, message

REQUEST = "requests/pending/2026-12-25-0001.yaml"
ISSUE = "issues/i-2026-12-25-0001.yaml"
BARE_REQUEST = "id: 2026-12-25-0001\nfrom: ben\n"
CLEAN_ISSUE = """\
id: i-2026-12-25-0001
from: alice
severity: med
area: docs
text: "a: b"
state: open
created_at: 2026-12-25T10:00:00.000Z
notes:
  - by: ben
    text: seen
    at: 2026-12-25T11:00:00.000Z
"""


def only(guild, store):
    [record] = guild.records(store).values()
    return record


def said(guild, severity):
    return "\n".join(
        f"{each.path}: {each.message}" for each in guild.snapshot().problems if each.severity == severity
    )


def test_a_bare_request_gets_every_default(guild):
    guild.write("requests/approved/2026-12-25-0001.yaml", BARE_REQUEST)
    request = only(guild, kinds.REQUESTS)
    assert request.action == "(no action)"
    assert request.reason == "(no reason)"
    assert request.state == "approved"
    assert request.created_at is None
    assert request.status_log == ()
    assert request.depth == "standard"
    assert request.revision == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("executor: Cy", [("cy", "unknown")]),
        ("executor_preferred: ada\nexecutor_actual: cy", [("cy", "unknown")]),
        ("executor: ada\nexecutors: [cy, cy, ben]", [("cy", "unknown"), ("ben", "unknown")]),
        ("executors: [{name: cy, status: failed}, ada]", [("cy", "failed"), ("ada", "unknown")]),
        ("executors: [{name: cy, status: odd}]", [("cy", "unknown")]),
    ],
)
def test_every_shape_of_executors(guild, text, expected):
    guild.write(REQUEST, BARE_REQUEST + text)
    assert [(each.name, each.status) for each in only(guild, kinds.REQUESTS).executors] == expected


def test_legacy_keys_and_aliases(guild):
    guild.write(
        "requests/denied/2026-12-25-0001.yaml",
        BARE_REQUEST + "created: 2026-01-01T00:00:00Z\nstatus_log: [{state: denied}]\ndeny_reason: no\n"
        "reviews: [{by: cy, lense: devil, verdict: LGTM}]\nmutation_seq: 2.5\nclaimed_by: ada\nmood: calm\n",
    )
    record = plain(only(guild, kinds.REQUESTS))
    assert record["created_at"] == "2026-01-01T00:00:00Z"
    assert record["status_log"] == [{"state": "denied", "by": "unknown", "at": None, "note": "no"}]
    assert record["reviews"][0]["verdict"] == "ok"
    assert "claimed_by" not in record
    assert record["mood"] == "calm"
    assert only(guild, kinds.REQUESTS).revision == 4


def test_defaults_of_the_smaller_kinds(guild):
    guild.write("members/dee.yaml", "category: PRO\ndisplayName: ' Dee '\ndisplay_name: other\n")
    guild.write("inbox/ada.yaml", "messages: [{text: hi}]\n")
    guild.write("agora/games/go.yaml", "title: Go\n")
    guild.write("agora/plays/go/2026-12-25-001.yaml", "id: 2026-12-25-001\n")
    guild.write("ctx/ctx-2026-12-25-001.yaml", "tags: ['a:b', 3]\n")
    dee = guild.records(kinds.MEMBERS)["dee"]
    assert dee.category == "professional"
    assert dee.active is True
    assert dee.display_name == "Dee"
    inbox = only(guild, kinds.INBOXES)
    assert inbox.version == 0
    assert inbox.messages[0].to == "ada"
    assert inbox.messages[0].read is False
    assert only(guild, kinds.GAMES).slug == "go"
    assert only(guild, kinds.GAMES).kind == "quest"
    assert only(guild, kinds.PLAYS).key == "go/2026-12-25-001"
    assert only(guild, kinds.PLAYS).state == "playing"
    assert only(guild, kinds.CTX).id == "ctx-2026-12-25-001"
    assert only(guild, kinds.CTX).tags == ("a:b",)
    assert guild.snapshot().problems == []


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN_ISSUE,
        CLEAN_ISSUE.replace("\n", "\r\n"),
        "# mine\n---\n" + CLEAN_ISSUE.replace("docs\n", "docs  # why\n\n"),
        CLEAN_ISSUE.replace("\n  ", "\n"),
        CLEAN_ISSUE.replace("\n  ", "\n      ").rstrip(),
        CLEAN_ISSUE.replace("2026-12-25T10:00:00.000Z", "'2026-12-25T10:00:00.000Z'"),
        CLEAN_ISSUE.replace("alice", "Alice").replace("med", "medium"),
        CLEAN_ISSUE.replace("med", "MED") + "    invoked_by:\ninvoked_by:\nstate_log:\n",
        '{id: i-2026-12-25-0001, from: alice, severity: m, area: docs, text: "a: b", state: open,\n'
        " created_at: '2026-12-25T10:00:00.000Z',\n"
        " notes: [{by: ben, text: seen, at: '2026-12-25T11:00:00.000Z'}]}",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(guild, saved):
    guild.write(ISSUE, CLEAN_ISSUE)
    clean = plain(only(guild, kinds.ISSUES))
    guild.write(ISSUE, saved)
    assert plain(only(guild, kinds.ISSUES)) == clean
    assert guild.snapshot().problems == []


def test_times_sort_by_the_moment_whatever_their_form(guild):
    for number, at in enumerate(
        ["2026-12-25T18:30:00+09:00", "2026-12-25T10:00:00Z", "2026-12-25T09:45:00.5Z"], 1
    ):
        guild.issue(number, created_at=at)
    assert [row.id[-1] for row in guild.board(None).rows("issues")] == ["1", "3", "2"]


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        ("requests/cancelled/2026-12-25-0001.yaml", BARE_REQUEST, "cancelled"),
        ("requests/later/2026-12-25-0001.yaml", BARE_REQUEST, "does not list requests in later"),
        (REQUEST, BARE_REQUEST + "state: approved", "the file is in pending/"),
        (REQUEST, BARE_REQUEST + "status_log: [{by: ben}]", "entry 1 is not shown"),
        (REQUEST, BARE_REQUEST + "created_at: yesterday", "not an ISO 8601 time"),
        (REQUEST.replace(".yaml", ".yml"), BARE_REQUEST, "off guild-cli's pattern"),
        (ISSUE, CLEAN_ISSUE.replace("state: open", "state: wontfix"), "wontfix"),
        (ISSUE, CLEAN_ISSUE.replace("area: docs\n", ""), "`area` is missing"),
        ("members/dee.yaml", "category: artificial", "artificial"),
        ("devil/lenses/crypto.yaml", "name: crypto", "clashes"),
        (os.fsdecode(b"issues/caf\xe9.yaml"), CLEAN_ISSUE, "is not UTF-8"),
    ],
)
def test_what_can_be_understood_is_shown_with_a_warning_and_no_alert(guild, name, text, warning):
    guild.write(name, text)
    envelope = guild.snapshot().envelope(NOW)
    assert warning in said(guild, "warning")
    assert envelope.alert is False
    assert envelope.coverage.included_count == 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id: x\nfrom: [a\n", "line 3: bad YAML"),
        (CLEAN_ISSUE.encode().replace(b"docs", b"caf\xe9"), "line 4: is not UTF-8"),
        (CLEAN_ISSUE.encode("utf-16"), "is not UTF-8"),
        (b"id: a\0b", "binary"),
        (CLEAN_ISSUE.replace("from: alice\n", ""), "`from` is missing"),
        (CLEAN_ISSUE.replace("med", "urgent"), 'line 3: `severity` is "urgent"'),
        (CLEAN_ISSUE + "state: resolved\n", "line 12: the key `state` appears twice"),
        (CLEAN_ISSUE + "    text: again\n", "the key `text` appears twice"),
        (CLEAN_ISSUE + "---\n" + CLEAN_ISSUE, "more than one YAML document"),
        (f"<<<<<<< HEAD\n{CLEAN_ISSUE}=======\n>>>>>>> theirs\n", "line 1: holds git conflict markers"),
        (CLEAN_ISSUE.replace("area: ", "area:\xa0"), "line 4: bad YAML: a key needs a plain colon"),
        (CLEAN_ISSUE[:70], "bad YAML"),
        ("!!int {a: b}: c", "used as a key"),
        ("", "the file is empty"),
        ("- a\n", "not a mapping"),
    ],
)
def test_what_cannot_be_understood_is_a_row_and_an_alert(guild, content, cause):
    guild.write(ISSUE, content)
    guild.issue(2)
    snapshot = guild.snapshot()
    broken, sound = Board(snapshot, Viewer(None), NOW).rows("issues")
    assert broken.id == ISSUE
    assert broken.state == "unreadable"
    assert sound.id == "i-2026-12-25-0002"
    assert cause in broken.title
    assert snapshot.envelope(NOW).alert_reasons == ["incomplete_coverage", "unreadable_sources"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkfifo, "FIFO"),
        (os.mkdir, "is a directory"),
        (lambda path: os.symlink("nowhere", path), "symlink"),
        (lambda path: os.symlink("../guild.config.yaml", path), "symlink"),
        (
            lambda path: os.chdir(path.parent) or socket.socket(socket.AF_UNIX).bind(path.name),
            "cannot be read",
        ),
    ],
)
def test_a_record_that_is_no_regular_file(guild, make, cause):
    guild.issue(2)
    make(guild.path / ISSUE)
    assert cause in said(guild, "error")


def test_dot_files_and_temporary_files_are_skipped_silently(guild):
    guild.write("issues/.tmp-1-abc-i-2026-12-25-0001.yaml", "{")
    guild.write("issues/.hidden.yaml", "{")
    assert guild.snapshot().problems == []


def test_of_two_copies_the_higher_version_wins_then_the_later_state(guild):
    guild.request(1, "approved")
    guild.request(1, "executing")
    assert only(guild, kinds.REQUESTS).state == "executing"
    assert "executing/2026-12-25-0001.yaml and requests/approved/" in said(guild, "warning")
    guild.request(1, "approved", mutation_seq=1)
    assert only(guild, kinds.REQUESTS).state == "approved"
    assert guild.snapshot().envelope(NOW).coverage.included_count == 5


def test_every_record_is_counted_past_the_cap_of_guild_cli(guild):
    for number in range(1, 1195):
        (guild.path / "issues").mkdir(exist_ok=True)
        text = CLEAN_ISSUE.replace("-0001", f"-{number:04d}")
        (guild.path / f"issues/i-2026-12-25-{number:04d}.yaml").write_text(text, encoding="utf-8")
    assert counts(guild.board(None))["issues"]["open"] == 1194
    assert "guild-cli lists only 1,000" in said(guild, "warning")


def test_reading_again_never_trusts_size_or_mtime(guild):
    path = guild.write(ISSUE, CLEAN_ISSUE)
    reader, before = Reader(guild.root, FakeClock()), path.stat()
    reader.read()
    path.write_text(CLEAN_ISSUE.replace("seen", "gone"), encoding="utf-8")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "gone" in reader.read().records(kinds.ISSUES)["i-2026-12-25-0001"].rows[0].search


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (ISSUE, CLEAN_ISSUE.replace("seen", "gone")),
        (REQUEST, "id: ["),
        ("guild.config.yaml", "host_names: [other]"),
        ("guild.config.yaml", "host_names: ["),
    ],
)
def test_a_later_read_has_the_same_records_key_until_something_changes(guild, name, text):
    guild.write(ISSUE, CLEAN_ISSUE)
    clock = FakeClock()
    reader = Reader(guild.root, clock)
    first = reader.read()
    clock.advance(60)
    assert reader.read().records_key == first.records_key
    guild.write(name, text)
    assert reader.read().records_key != first.records_key


def test_reading_writes_nothing(guild):
    guild.request()
    guild.review(finding())
    guild.inbox("ada", message("hi"))
    before = {path: path.stat().st_mtime_ns for path in [guild.path, *guild.path.rglob("*")]}
    guild.board("ada").prepare()
    assert {path: path.stat().st_mtime_ns for path in [guild.path, *guild.path.rglob("*")]} == before


def test_the_root_is_found_upward_and_by_the_environment(guild, tmp_path, monkeypatch):
    (deep := guild.path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(deep)
    assert find_root().config.content_root == guild.path
    other = guild.write("../other é/.gate-sessions/guild.config.yaml", "").resolve()
    monkeypatch.setenv("GUILD_CONFIG", str(other))
    assert find_root().name == "other é"
    assert find_root(deep).config.content_root == guild.path
    monkeypatch.setenv("GUILD_CONFIG", str(tmp_path / "none.yaml"))
    with pytest.raises(NotFoundError, match="GUILD_CONFIG"):
        find_root()


def test_a_folder_with_its_own_stores_stands_alone_under_another_config(guild):
    guild.write("examples/small/members/zed.yaml", "name: zed")
    assert find_root(guild.path / "examples/small").name == "small"


def test_a_folder_with_nothing_points_to_root_and_demo():
    with pytest.raises(NotFoundError, match=r"--root DIR.*demo"):
        find_root()


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("lenses: []\ncontent_root: ../elsewhere\n", "line 2: `content_root` leads outside"),
        ("paths:\n  issues: /etc\n", "line 2: `issues` leads outside"),
        ("host_names: [9lives]\n", "line 1: the host name"),
        ("a: 1\nb: [\n", "line 3: bad YAML"),
    ],
)
def test_a_bad_config_names_the_line(guild, config, cause):
    guild.write("guild.config.yaml", config)
    with pytest.raises(BadConfigError, match=cause):
        find_root(guild.path)


def test_the_actor_comes_from_the_environment_then_the_nearest_file(guild, monkeypatch):
    guild.write(".guild-actor", "\ufeffBen \r\n")
    monkeypatch.chdir(guild.path / "members")
    assert ambient_actor() == "ben"
    monkeypatch.setenv("GUILD_ACTOR", "cy")
    assert ambient_actor() == "cy"


@pytest.mark.parametrize("key", ["id", "at", "by", "text"])
def test_a_move_that_guild_cli_drops_is_warned_of(key):
    move = {"id": "001", "at": "2026-12-25T10:00:00.000Z", "by": "ada", "text": "x", key: None}
    _, warnings = Play.parse({"id": "2026-12-25-001", "moves": [move]}, Place("game", "2026-12-25-001"))
    assert f"guild-cli drops move 1, which lacks `{key}`" in warnings

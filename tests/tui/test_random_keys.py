"""Random keys, bursts, pastes and clicks, beside a busy lock, another process and moving branches.

What the app sends goes into an emulated terminal. Once the input is idle, that terminal must equal a whole
redraw, and every write and command must go to the record under its cursor.
Nothing is merged, reverted or pushed that was not shown.
`RANDOM_KEYS=100000 make test ARGS="-k random_keys -s"` plays that many, over as many seeds as it takes.
"""

import hashlib
import inspect
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from functools import partial
from itertools import islice

import pytest

from guildboard.core.commands import runner
from guildboard.core.demo.seed import make_repository, take_earlier
from guildboard.core.git import origin
from guildboard.core.live import outbox
from guildboard.core.live.lander import Lander
from guildboard.core.prose.ids import short_id, short_title
from guildboard.core.store.lock import read_lock
from guildboard.core.user.registry import add_root
from guildboard.core.write import locking
from guildboard.tui.dialogs.form import Form
from guildboard.tui.inputs import InputQueue, moment
from guildboard.tui.spans import showable
from guildboard.tui.terminal_input import InputDecoder
from guildboard.tui.workbench.screen import WorkbenchScreen
from tests.support.git import commit_code, git, hook
from tests.support.guild import NOW, ago, write_settings
from tests.support.screen import MIDDLE, NARROW, WIDE, on_terminal, opened
from tests.support.terminal import pasted

KEYS_FOR_A_SEED = 250
SEEDS = int(os.environ.get("RANDOM_KEYS", 500)) // KEYS_FOR_A_SEED
PHRASES = [
    *"adscPRmMuX",
    *("1 0 j 1", "2 j 0 2", "] j [", "6 0", "ctrl+l"),
    *("a enter", "d n o enter", "s enter", "c enter", "n x enter", "v o tab x enter", "m", "R x enter"),
    *"jjjkgG00012358tfFDT",
    *("I", "I enter", "I ctrl+g", "D space", "D v r enter", "O", "D > w ="),
    *["escape 1 / o f f s e t enter", "I enter ctrl+g", "escape escape 0 / l a n d enter I enter"] * 2,
    *[
        "U enter",
        "U ctrl+g",
        "ctrl+f",
        "escape escape 1 / l a n d - 2 enter x r e v e r enter w enter",
        "space space I enter",
    ]
    * 2,
    *("S e enter", "S s u m enter D", "D j n x enter", "D v o enter", "T j enter", "N enter", "? / a enter"),
    *(
        "ctrl+g",
        "! d",
        "! enter enter",
        "space",
        "space",
        "backspace",
        "x enter",
        "/ e enter",
        "enter",
        "escape",
        "escape escape",
    ),
]
PASTES = ["a\r", "\x1b[31md\x1b[0m no\r\ra\r", "\x1b[201~a\r", "m\rm\r", "\x1b[13u", b"c\xff\r"]
AGENT = """
import contextlib, random, sys
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.base.errors import GuildboardError
from guildboard.core.kinds import ISSUES, REQUESTS
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import find_root
root, chance = find_root(sys.argv[1]), random.Random(sys.argv[2])
VERBS = {"pending": "request.approve", "approved": "request.execute", "executing": "request.complete",
         "open": "issue.resolve", "deferred": "issue.reopen"}
print(flush=True)
for number, line in enumerate(sys.stdin):
    NEW = [("request.create", {"action": f"{number} more", "reason": "why not"}),
           ("inbox.send", {"to": "mika", "text": f"{number} こんにちは"}),
           ("issue.add", {"severity": "high", "area": "x", "text": f"{number} new"})]
    snapshot = Reader(root).read()
    rows = [file.rows[0] for kind in (REQUESTS, ISSUES) for file in snapshot.records(kind).values()]
    live = [row for row in rows if row.state in VERBS]
    row = next((row for row in live if row.id == line.strip()), None) or chance.choice([*live, *[None] * 20])
    if row and row.state == "pending" and chance.random() < 0.5:
        path = root.config.content_root / f"requests/pending/{row.id}.yaml"
        edited = path.with_name(".tmp-edit")
        with contextlib.suppress(FileNotFoundError):  # the user was quicker
            edited.write_text(path.read_text().replace("\\naction: ", "\\naction: x", 1))
            edited.replace(path) if path.exists() else None
        continue
    name, answers = (VERBS[row.state], {}) if row else chance.choice(NEW)
    try:
        perform(root, Intent(ACTIONS[name], "wren", row and row.id, answers))
    except GuildboardError:
        pass
"""


class Audit:
    """Knows only what was typed and what was drawn."""

    def __init__(self, monkeypatch):
        self.drawn = ""
        """Before the last key, or burst of keys, was sent."""
        self.chosen = None
        """None within a burst, where the user cannot know."""
        self.cursor_lines = ""
        """The terminal's line under the cursor, while no dialog covered it."""
        self.marked = set()
        self.frames = []
        self.commits_drawn = []
        self.own = set()
        self.key = None
        self.open = {}
        """Each confirmed action that has not ended yet, with its intent."""
        self.counts = Counter()
        self.faults = []
        self.follow(monkeypatch, InputQueue, "next", self.took)
        self.follow(monkeypatch, WorkbenchScreen, "show_state", self.drew)
        self.follow(monkeypatch, outbox.Outbox, "_confirm", self.confirmed)
        self.follow(monkeypatch, outbox, "perform", self.wrote)
        self.merges = set()
        """The commits that a form showed when their merge was confirmed."""
        self.follow(monkeypatch, Lander, "add", self.will_merge)
        self.reverts, self.pushes = set(), set()
        self.follow(monkeypatch, origin, "push_arguments", self.will_push)
        self.follow(monkeypatch, runner, "new_run", self.ran)
        dismiss = outbox.Outbox.dismiss
        monkeypatch.setattr(
            outbox.Outbox, "dismiss", lambda box, entries: dismiss(box, list(map(self.ended, entries)))
        )

    @staticmethod
    def follow(monkeypatch, owner, name, note):
        real = getattr(owner, name)

        def plain(*given, **more):
            note(result := real(*given, **more), *given)
            return result

        async def awaited(*given, **more):
            note(result := await real(*given, **more), *given)
            return result

        monkeypatch.setattr(owner, name, awaited if inspect.iscoroutinefunction(real) else plain)

    def took(self, item, *_):
        self.key = item

    def drew(self, _, screen):
        if not hasattr(screen, "parts"):
            self.frames.append((moment(), screen._monitor.latest.board, None))
            return
        self.frames.append((moment(), screen.parts.root.board, screen.parts.selection.opened))
        rows = screen.parts.root.board.code.in_git.values()
        self.commits_drawn.append((moment(), str([change.head for each in rows for change in each.changes])))
        forms = (each for each in screen.dialogs.open if isinstance(each, Form))
        self.commits_drawn += [(moment(), str(each._about(each._typed()))) for each in forms]

    def wrote(self, outcome, root, intent, *_):
        self.own |= {hashlib.sha256(change.data).digest() for change in outcome.changes}
        written = [entry for entry, each in self.open.copy().items() if each == intent._replace(seen=None)]
        if not written:
            self.faults.append(f"{intent.action.id} {intent.target} was never confirmed")
        self.open.pop(written[0])
        self.counts["written"] += 1

    def ended(self, entry):
        if self.open.pop(entry, None):
            taken_back = getattr(self.key, "key", "") == "u"
            self.counts["taken back" if taken_back else "shown"] += 1
            if not (taken_back or re.search("✗|Nothing was done|[nN]ot written|: results", self.drawn)):
                self.faults.append(f"{entry.headline} vanished unseen:\n{self.drawn}")
        return entry

    def confirmed(self, _, box, batch):
        self.open.update(
            zip(batch.entries.values(), (each._replace(seen=None) for each in batch.intents), strict=True)
        )
        first, typed = batch.intents[0], getattr(self.key, "key", None)
        if first.target in self.reverts and first.answers.get("comment", "").startswith("Reverted: "):
            return  # it was confirmed with the revert, and is written once that has landed
        if typed not in ("enter", "m", "ctrl+g"):
            self.faults.append(f"{batch.name} was submitted by {self.key!r}")
        for intent in batch.intents:
            if intent.actor and f"as {intent.actor}" not in self.drawn:
                self.faults.append(f"{batch.name} was made as {intent.actor}:\n{self.drawn}")
            if (
                intent.seen
                and not (typed == "ctrl+g" and "changed since" in self.drawn)
                and self.unseen(intent)
            ):
                self.faults.append(f"{batch.name} was made from bytes that were not shown:\n{self.drawn}")
            if intent.target and self.chosen is not None:
                self.check_target(batch, intent, typed)

    def will_merge(self, _, lander, proposals):
        if getattr(self.key, "key", None) not in ("enter", "ctrl+g"):
            self.faults.append(f"a merge was submitted by {self.key!r}")
        for id in (each.request.id for each in proposals if each.why_reverted):
            self.reverts.add(id)
            if self.chosen is not None and not (id in self.chosen | self.marked and f"│ {id}" in self.drawn):
                self.faults.append(f"{id} was to be reverted, and was not shown:\n{self.drawn}")
        for commit in (head for each in proposals for head in each.heads):
            self.merges.add(commit)
            if commit[:7] not in self.drawn and self.chosen is not None:
                self.faults.append(f"{commit} was to be merged, and was not shown:\n{self.drawn}")
            if not any(commit[:7] in said for time, said in self.commits_drawn if time <= self.key.time):
                self.faults.append(f"{commit} was to be merged, and had not been drawn:\n{self.drawn}")

    def will_push(self, _, branches, commit):
        self.pushes.add(commit)
        if (
            getattr(self.key, "key", None) not in ("enter", "ctrl+g")
            or f"{commit[:7]} to origin" not in self.drawn
        ):
            self.faults.append(f"{commit} was pushed by {self.key!r}, and was not shown:\n{self.drawn}")

    def unseen(self, intent):
        seen = intent.seen
        for time, board, in_view in self.frames:
            file = board.snapshot.records(seen.kind).get(intent.target)
            if time > self.key.time:
                break
            if intent.action.on_messages and file and set(intent.parts) <= {row.part for row in file.rows}:
                return False
            if seen.digest in (file and file.digest, in_view and in_view.parsed and in_view.parsed.digest):
                return False
        in_its_form = re.search(f"(?m)^│ {re.escape(intent.target)}", self.drawn) and self.chosen is not None
        return not (in_its_form or seen.digest[-32:] in self.own)

    def ran(self, run, session, board, command, opened, *_):
        self.counts["commands"] += 1
        if opened and command == "look" and self.chosen is not None and opened.row.id not in self.marked:
            self.check_cursor(command, opened.row)

    def check_cursor(self, name, row):
        """The other process changes a title only by putting an x before it."""
        signs = (showable(short_title(row.title)).lstrip("x")[:10], short_id(row.id))
        self.counts["checked against the cursor"] += 1
        if row.id not in self.chosen or not any(sign in self.cursor_lines for sign in signs):
            self.faults.append(f"{name} went to {row.id}, not to {self.cursor_lines}:\n{self.drawn}")

    def check_target(self, batch, intent, typed):
        ids = [f"{intent.target}/{part}" for part in intent.parts] or [intent.target]
        whole_inbox = f"in the inbox of {intent.target}" in self.drawn and typed != "m"
        if not whole_inbox and not set(ids) <= self.chosen | self.marked:
            self.faults.append(f"{batch.name} went to {ids}, not to {self.chosen}:\n{self.drawn}")
        elif typed == "enter" and not re.search(f"{ids[0]}|listed below|marked rows|✗", self.drawn):
            self.faults.append(f"{batch.name}: the form did not show {ids}:\n{self.drawn}")
        elif not whole_inbox and not self.marked.intersection(ids):
            self.check_cursor(batch.name, batch.rows[0])


def id_in_the_detail(text):
    found = re.search(r"╭─ ([^\s·]{2,}) ·", text)
    return found and found[1]


def cursor_line(text):
    """Of the list alone, since the detail beside it has the title too."""
    return "".join(re.findall("▌[^│\n]*", text))


def random_keys(chance, screen):
    """Mostly what a person would type, whether or not it fits what is on the screen."""
    while True:
        lost = screen.bench.dialogs.open and chance.random() < 0.6
        yield from (chance.choice(["enter", "escape"]) if lost else chance.choice(PHRASES)).split()


def move_a_branch(guild, chance):
    """By a commit that adds nothing, so that the checkout is left alone."""
    branch = chance.choice(["wren/offset-sums", "juno/decimal-comma"] * 3 + ["main"])
    folder = guild.path.parent / "origin.git" if branch == "main" else guild.path
    new = git(folder, "commit-tree", "-p", branch, "-m", "More", f"{branch}^{{tree}}")
    git(folder, "update-ref", f"refs/heads/{branch}", new, f"{new}^", check=False)


def add_work_and_an_origin(guild):
    """Three changes that merge cleanly, of which one has landed. Returns the bare repository."""
    take = partial(take_earlier, guild.root, NOW)
    for number in range(3):
        git(guild.path, "switch", "--create", branch := f"wren/land-{number}")
        head = commit_code(guild.path, "Work", {f"land-{number}.py": "x\n"})
        git(guild.path, "switch", "main")
        key = take(
            "request.fast-track", "wren", 9, action=f"{number} to land", reason="x", note=f"on {branch}"
        )
        take("request.review", "mika", 8, key, lense="devil", verdict="ok", comment=f"(at commit {head})")
    git(guild.path, "clone", "--bare", "--single-branch", ".", bare := guild.path.parent / "origin.git")
    git(guild.path, "remote", "add", "origin", bare)
    git(guild.path, "fetch")
    git(guild.path, "merge", "wren/land-2", at=ago(minutes=5))
    hook(bare, "post-receive", "cut -d' ' -f2 >>pushed", "hooks")
    return bare


async def play(screen, guild, agent, audit, chance):
    keys, dialogs = random_keys(chance, screen), screen.bench.dialogs
    chosen, lock = id_in_the_detail(screen.text), guild.path / ".guild-lock"
    while audit.counts["keys"] < KEYS_FOR_A_SEED:
        if chance.random() < 0.15:
            print(chosen if chance.random() < 0.6 else "", file=agent.stdin)
        if chance.random() < 0.1:
            await screen.later(1)
        if chance.random() < 0.04:
            move_a_branch(guild, chance)
            audit.counts["moved branches"] += 1
        await screen.assert_as_if_redrawn()
        if chance.random() < 0.03:
            guild.lock(verb="busy")
        elif chance.random() < 0.3 and "busy" in str(read_lock(guild.path, NOW).holder):
            lock.unlink(missing_ok=True)

        audit.drawn = screen.text
        if not dialogs.open:
            # What the user's last key left selected, whatever has happened since.
            audit.chosen = {chosen or id_in_the_detail(audit.drawn)}
            audit.cursor_lines = cursor_line(audit.drawn)
        elif "Not written" in audit.drawn:
            audit.chosen = None
        roll = chance.random()
        if roll < 0.06:
            decoder = InputDecoder()
            for token in [*decoder.feed(pasted(chance.choice(PASTES))), *decoder.flush()]:
                await (screen.paste if token.form == "paste" else screen.type)(token.text)
        elif roll < 0.1 and not dialogs.open:
            await screen.pilot.click(offset=(30, chance.randrange(3, 10)))
            await screen.settled()
            audit.counts["clicks"] += 1
        else:
            sent = list(islice(keys, chance.randrange(2, 7) if roll < 0.25 else 1))
            audit.chosen = None if len(sent) > 1 else audit.chosen
            audit.counts.update(keys=len(sent), bursts=len(sent) > 1)
            await screen.burst(" ".join(sent))
            if "space" in sent:
                audit.marked |= {id for pane in screen.bench.deck.panes for id in pane.state.marks}
        audit.counts["conflicts"] += "changed since" in audit.drawn
        audit.counts["busy locks"] += "lock is held" in audit.drawn
        if not dialogs.open:
            chosen = id_in_the_detail(screen.text)


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_every_write_was_chosen_and_seen_and_none_is_lost(demo, monkeypatch, seed):
    chance = random.Random(seed)
    make_repository(demo.root, "mika", NOW)
    bare = add_work_and_an_origin(demo)
    hook(demo.path, "pre-merge-commit", f"sleep {seed % 3}; test {seed % 7} != 0")
    commands = {"look": {"run": ["true"], "key": "X"}, "tests": {"run": ["true"], "checkout": True}}
    rule = {"root": "tide", "actors": ["mika"], "filter": "reason:merge", "command": "tests"}
    write_settings(json.dumps({"commands": commands, "rules": [rule] * (seed % 2)}))
    add_root("tide", demo.root)
    audit, size = Audit(monkeypatch), (NARROW, MIDDLE, NARROW, WIDE, (60, 20))[seed % 5]
    monkeypatch.setattr(locking, "PATIENCE_SECONDS", 0.03)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", AGENT, demo.path, str(seed)], **pipes) as agent:
        agent.stdout.readline()
        async with on_terminal(demo, "mika", size, undo=4 * (seed % 2)) as screen:
            await play(screen, demo, agent, audit, chance)
            if seed % 4 == 1:  # as after a kill, nothing that waits is written
                screen.app.shared.outbox()._waiting.clear()
        agent.stdin.close()

    async with opened(demo, "mika") as screen:
        box = screen.app.shared.outbox()
        box.release().result(20)
        shown = box.unwritten(demo.root)
        assert {entry.name for entry in audit.open} <= {entry.name for entry in shown}
        if shown:
            await screen.until("was not written")
    merged = [line.split()[1] for line in git(demo.path, "log", "--merges", "--format=%P").splitlines()]
    assert set(merged) <= audit.merges
    reverted = re.findall(r"(?m)^Revert (\S+):", git(demo.path, "log", "--format=%s"))
    pushed = (bare / "pushed").read_text().split() if (bare / "pushed").exists() else []
    assert set(reverted) <= audit.reverts
    assert set(pushed) <= audit.pushes
    audit.counts.update(merged=len(merged), reverted=len(reverted), pushed=len(pushed))
    audit.counts["shown at the next start"] = len(audit.open)
    print(f"seed {seed}: {json.dumps(audit.counts)}")
    assert not audit.faults, "\n".join(audit.faults)
    confirmed = audit.counts["written"] or audit.counts["shown"] or audit.open or audit.merges | audit.pushes
    assert confirmed or seed > 1, "the seeds that every run plays must confirm something"

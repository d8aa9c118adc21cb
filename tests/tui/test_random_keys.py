"""Random keys and pastes, while another process changes the records. Every write is audited.

`RANDOM_KEYS=100000 make test ARGS="-k random_keys -s"` plays that many, over as many seeds as it takes.
"""

import os
import random
import re
import subprocess
import sys
from itertools import islice

import pytest

from guildboard.core.live import writes
from guildboard.tui.terminal_input import InputDecoder
from tests.support.screen import opened
from tests.support.terminal import pasted

KEYS_FOR_A_SEED = 250
SEEDS = int(os.environ.get("RANDOM_KEYS", 500)) // KEYS_FOR_A_SEED
PHRASES = [
    *"adscPRmMu",
    *("a enter", "d n o enter", "s enter", "c enter", "n x enter", "v o tab x enter", "m", "R x enter"),
    *"jjjkgG0001235tfF",
    *("space", "space", "backspace", "x enter", "/ e enter", "enter", "escape", "escape escape"),
]
PASTES = ["a\r", "\x1b[31md\x1b[0m no\r\ra\r", "\x1b[201~a\r", "m\rm\r", "\x1b[13u", b"c\xff\r"]
AGENT = """
import random, sys
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.errors import GuildboardError
from guildboard.core.kinds import ISSUES, REQUESTS
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import find_root
root, chance = find_root(sys.argv[1]), random.Random(sys.argv[2])
VERBS = {"pending": "request.approve", "approved": "request.execute", "executing": "request.complete",
         "open": "issue.resolve", "deferred": "issue.reopen"}
NEW = [("request.create", {"action": "more", "reason": "why not"}),
       ("inbox.send", {"to": "mika", "text": "hi"}),
       ("issue.add", {"severity": "high", "area": "x", "text": "new"})]
print(flush=True)
for line in sys.stdin:
    snapshot = Reader(root).read()
    rows = [file.rows[0] for kind in (REQUESTS, ISSUES) for file in snapshot.records(kind).values()]
    live = [row for row in rows if row.state in VERBS]
    row = next((row for row in live if row.id == line.strip()), None) or chance.choice([*live, *[None] * 20])
    name, answers = (VERBS[row.state], {}) if row else chance.choice(NEW)
    try:
        perform(root, Intent(ACTIONS[name], "wren", row and row.id, answers))
    except GuildboardError:
        pass
"""


class Audit:
    """Knows only what was typed and what was drawn."""

    def __init__(self, monkeypatch):
        self.typed = None
        self.drawn = ""
        self.chosen = set()
        self.marked = set()
        self.submitted = []
        self.written = []
        self.faults = []
        for name in ("hold", "write"):
            monkeypatch.setattr(writes.WriteQueue, name, self.auditing(getattr(writes.WriteQueue, name)))
        perform = writes.perform

        def performing(root, intent, *more, **options):
            outcome = perform(root, intent, *more, **options)
            self.written.append(intent)
            if intent._replace(seen=None) not in self.submitted:
                self.faults.append(f"{intent.action.id} {intent.target} was never submitted")
            return outcome

        monkeypatch.setattr(writes, "perform", performing)

    def auditing(self, submit):
        def audited(queue, batch):
            if not batch.held:
                self.check(batch)
            return submit(queue, batch)

        return audited

    def check(self, batch):
        self.submitted += [intent._replace(seen=None) for intent in batch.intents]
        if self.typed not in ("enter", "m"):
            self.faults.append(f"{batch.name} was submitted by {self.typed!r}")
        for intent in (each for each in batch.intents if each.target):
            ids = [f"{intent.target}/{part}" for part in intent.parts] or [intent.target]
            whole_inbox = f"in the inbox of {intent.target}" in self.drawn and self.typed == "enter"
            if not whole_inbox and not set(ids) <= self.chosen | self.marked:
                self.faults.append(f"{batch.name} went to {ids}, not to {self.chosen}:\n{self.drawn}")
            elif self.typed == "enter" and not re.search(f"{ids[0]}|listed below|marked rows", self.drawn):
                self.faults.append(f"{batch.name}: the form did not show {ids}:\n{self.drawn}")


def id_in_the_detail(text):
    found = re.search(r"╯\n╭─ (\S+) ·", text)
    return found and found[1]


def random_keys(chance, screen):
    """Mostly what a person would type, whether or not it fits what is on the screen."""
    while True:
        lost = screen.bench.dialogs.open and chance.random() < 0.6
        yield from (chance.choice(["enter", "escape"]) if lost else chance.choice(PHRASES)).split()


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_every_write_went_to_the_chosen_record_by_a_typed_key(demo, monkeypatch, seed):
    chance = random.Random(seed)
    audit = Audit(monkeypatch)
    departures = 0
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", AGENT, demo.path, str(seed)], **pipes) as agent:
        agent.stdout.readline()
        async with opened(demo, "mika", (80, 24), undo=2 * (seed % 2)) as screen:
            chosen = id_in_the_detail(screen.text)
            for key in islice(random_keys(chance, screen), KEYS_FOR_A_SEED):
                if chance.random() < 0.15:
                    print(chosen if chance.random() < 0.6 else "", file=agent.stdin)
                if chance.random() < 0.1:
                    await screen.later(1)
                audit.drawn = screen.text
                if not screen.bench.dialogs.open:
                    # What the user's last key left selected, whatever has happened since.
                    audit.chosen = {chosen or id_in_the_detail(audit.drawn)}
                    departures += "↳" in audit.drawn
                if chance.random() < 0.08:
                    decoder, audit.typed = InputDecoder(), "a paste"
                    for token in [*decoder.feed(pasted(chance.choice(PASTES))), *decoder.flush()]:
                        await (screen.paste if token.form == "paste" else screen.type)(token.text)
                audit.typed = key
                if audit.typed == "space":
                    audit.marked |= audit.chosen
                await screen.press(audit.typed)
                if not screen.bench.dialogs.open:
                    chosen = id_in_the_detail(screen.text)
        agent.stdin.close()
    print(f"seed {seed}: {len(audit.written)} writes audited, {departures} keys on a departed row")
    assert audit.faults == []
    assert audit.written

"""A write whose process is killed after so many of its files."""

KILLED_WRITE = """
import json, os, sys
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent
from guildboard.core.live.outbox import Batch, Outbox
from guildboard.core.session import Session
from guildboard.core.store.root import find_root
from guildboard.core.write.change import Change

root, left, action, target, answers = sys.argv[1], int(sys.argv[2]), *sys.argv[3:]
apply = Change.apply
def dying(change):
    global left
    if left:
        apply(change)
    left -= 1
    if left <= 0:
        os.kill(os.getpid(), 9)
Change.apply = dying
intent = Intent(ACTIONS[action], "ada", target or None, json.loads(answers))
Outbox(Session(), lambda: None).write(Batch(find_root(root or None), [intent])).result()
"""

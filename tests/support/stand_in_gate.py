"""Behaves as a later `gate` with hooks might. Its first argument says how."""

import json
import os
import sys
import time
from pathlib import Path

behaviour, verb, *arguments = sys.argv[1:]
if verb == "--version":
    if behaviour == "slow-version":
        Path("asked").touch()
        time.sleep(600)
    print("guild-cli 0.4.0" if behaviour == "old" else "guild-cli 0.8.0")
    sys.exit()
with open("calls.log", "a") as log:
    seen = {
        "input": sys.stdin.read(),
        "locked": Path(".guild-lock").exists(),
        "actor": os.environ["GUILD_ACTOR"],
    }
    print(json.dumps({"arguments": [verb, *arguments], **seen}), file=log)
if behaviour == "veto":
    sys.exit("error: hook vetoed approve: not on a Friday")
if behaviour == "hang":
    time.sleep(600)
if behaviour == "busy":
    sys.exit(
        json.dumps({"ok": False, "error": {"code": "lock_busy", "message": "another writer holds the lock"}})
    )
if behaviour == "write-then-fail":
    old = Path(f"requests/pending/{arguments[0]}.yaml")
    entry = "  - state: approved\n    by: ada\n    at: 2026-12-26T00:00:00.000Z\nreviews:"
    Path("requests/approved").mkdir()
    text = old.read_text().replace("\nstate: pending", "\nstate: approved").replace("reviews:", entry)
    Path("requests/approved", old.name).write_text(text)
    old.unlink()
    sys.exit("error: an after-hook threw")
